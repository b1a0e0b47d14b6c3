//! Text STL: any number of solids, each a list of facets.

use glam::DVec3;

use super::facets::Facets;
use crate::Result;
use crate::load::context::Context;
use crate::load::soup::{Corner, Soup, Words, parse_in_order};

/// Returns the name of the first solid.
pub(super) fn read(text: Words, soup: &mut Soup, context: &Context) -> Result<String> {
    let pieces = text.pieces(|word| word.eq_ignore_ascii_case(b"facet"));
    let mut is_closed = false;
    parse_in_order(
        &pieces,
        context,
        |&piece| parse(piece),
        |(piece, ends_solid)| {
            is_closed = ends_solid;
            soup.append(&piece, soup.next_indices(), context)
        },
    )?;
    if !is_closed {
        context.warn("there is no `endsolid`, so the file may be cut short");
    }
    let mut first = text;
    first.skip_blank_lines();
    let has_name = first.word().eq_ignore_ascii_case(b"solid");
    Ok(String::from_utf8_lossy(if has_name { name(&mut first) } else { b"" }).into_owned())
}

/// Also returns whether the piece ends with a solid's end.
fn parse(mut text: Words) -> Result<(Soup, bool)> {
    let mut facets = Facets::new();
    let mut corners = Vec::new();
    let mut is_closed = false;
    loop {
        text.skip_blank_lines();
        let before = text;
        let word = text.word();
        let is = |keyword: &[u8]| word.eq_ignore_ascii_case(keyword);
        if word.is_empty() {
            return Ok((facets.soup, is_closed));
        }
        is_closed = is(b"endsolid") || is(b"end");
        if is(b"facet") {
            read_facet(&mut text, &mut facets, &mut corners)?;
        } else if is(b"solid") || is(b"color") || is_closed {
            name(&mut text);
        } else {
            return Err(before.expected("`solid` or `facet`"));
        }
    }
}

fn read_facet(text: &mut Words, facets: &mut Facets, corners: &mut Vec<Corner>) -> Result<()> {
    corners.clear();
    loop {
        text.skip_blank_lines();
        let before = *text;
        let word = text.word();
        let is = |keyword: &[u8]| word.eq_ignore_ascii_case(keyword);
        if is(b"vertex") {
            let mut number = || {
                text.skip_blank_lines();
                text.expect_number()
            };
            let position = DVec3::new(number()?, number()?, number()?);
            corners.push(Corner::at(facets.vertex(position)));
        } else if is(b"endfacet") && corners.len() >= 3 {
            facets.soup.add_polygon(corners);
            return Ok(());
        } else if word.is_empty() || is(b"endfacet") || is(b"facet") || is(b"endsolid") {
            return Err(before.expected(if corners.len() < 3 { "`vertex`" } else { "`endfacet`" }));
        }
    }
}

/// Reads to the end of the line, or to a facet, for files that are all one line.
fn name<'a>(text: &mut Words<'a>) -> &'a [u8] {
    let line = text.unread();
    loop {
        let mut ahead = *text;
        let word = ahead.word();
        let starts_facet =
            word.eq_ignore_ascii_case(b"facet") && ahead.peek().eq_ignore_ascii_case(b"normal");
        if word.is_empty() || starts_facet {
            return line[..line.len() - text.unread().len()].trim_ascii();
        }
        *text = ahead;
    }
}
