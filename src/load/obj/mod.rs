//! Reads Wavefront OBJ, with its MTL materials.
//!
//! An index may count back from the latest vertex, so the pieces of a file are first skimmed for
//! how many vertices come before each, and only then parsed.

mod library;
mod maps;
mod material;
mod mtl;
mod parse;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::path::Path;

use super::context::Context;
use super::repair;
use super::soup::{
    Corner, Mark, Soup, Style, Words, check_elements, check_vertices, parse_in_order,
};
use crate::scene::Scene;
use crate::{Error, Result};
use parse::{Piece, Statement, Tally};

pub(super) fn read(bytes: &[u8], path: &Path, context: &Context) -> Result<Scene> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    let pieces = Words::new(text.as_bytes())
        .pieces(|word| word.first().is_some_and(u8::is_ascii_alphabetic));
    let mut total = Tally::default();
    let tallies = context.pool.map(&pieces, |&piece| Tally::of(piece));
    let before = tallies.into_iter().map(|tally| total.add(tally));
    let pieces: Vec<_> = pieces.into_iter().zip(before).collect();
    check_vertices(total.positions.max(total.uvs).max(total.normals) as u64)?;
    check_elements(total.faces as u64, context)?;

    let mut model = Model { has_objects: total.objects > 0, ..Model::default() };
    parse_in_order(
        &pieces,
        context,
        |&(piece, before)| Piece::parse(piece, before, &total, context),
        |piece| model.append(piece, context),
    )?;
    // The skim does not follow continued lines, so one of those can hide a vertex that it counted.
    if model.soup.positions.len() != total.positions {
        return Err(Error::malformed("a line that ends in a backslash runs into a vertex"));
    }
    model.finish(path, context)
}

/// Numbers names in the order of their first use, from 1. Number 0 is for what has no name.
#[derive(Default)]
struct Names<'a> {
    numbers: HashMap<&'a [u8], usize>,
    list: Vec<&'a [u8]>,
}

impl<'a> Names<'a> {
    fn number(&mut self, name: &'a [u8]) -> usize {
        *self.numbers.entry(name).or_insert_with(|| {
            self.list.push(name);
            self.list.len()
        })
    }
}

#[derive(Default)]
struct Model<'a> {
    soup: Soup,
    style: Style,
    /// Without any `o`, each group counts as an object.
    has_objects: bool,
    objects: Names<'a>,
    materials: Names<'a>,
    libraries: Names<'a>,
    /// Each vertex that could not be read, and the place where that showed.
    unreadable: Vec<(u32, Words<'a>)>,
}

impl<'a> Model<'a> {
    fn append(&mut self, piece: Piece<'a>, context: &Context) -> Result<()> {
        let start = self.soup.mark();
        // The indices are those of the whole file already.
        self.soup.append(&piece.soup, Corner::default(), context)?;
        self.unreadable.extend(piece.unreadable);
        for (mark, statement) in piece.statements {
            match statement {
                Statement::Group(_) if self.has_objects => {}
                Statement::Object(name) | Statement::Group(name) => {
                    self.style.object = self.objects.number(name);
                }
                Statement::Material(name) => self.style.material = self.materials.number(name),
                Statement::Smoothing(smoothing) => self.style.smoothing = smoothing,
                Statement::Library(names) => _ = self.libraries.number(names),
            }
            self.soup.restyle(start + mark, self.style);
        }
        Ok(())
    }

    fn finish(mut self, path: &Path, context: &Context) -> Result<Scene> {
        let soup = &mut self.soup;
        if soup.positions.is_empty() {
            return Err(Error::malformed("there are no vertices: this is not an OBJ model"));
        }
        // Scanners write a normal beside each point, with no face to pair the two.
        if soup.mark() == Mark::default() && soup.normals.indexed.len() == soup.positions.len() {
            soup.normals.per_vertex = std::mem::take(&mut soup.normals.indexed);
        }
        soup.default_to_points();
        self.check_unreadable(context)?;

        let mut scene = Scene { materials: vec![self.soup.default_material()], ..Scene::default() };
        let names = self.objects.list.iter().map(|name| String::from_utf8_lossy(name).into_owned());
        let names: Vec<_> = [String::new()].into_iter().chain(names).collect();
        self.soup.add_to(&mut scene, &names, context)?;

        let used = keep_used_materials(&mut scene, &self.materials.list);
        let definitions = library::look_up(&used, &self.libraries.list, path, context)?;
        material::add_all(&mut scene, &used, &definitions, context)?;
        repair::finish(&mut scene, context)?;
        Ok(scene)
    }

    /// A vertex that cannot be read is an error if anything uses it.
    fn check_unreadable(&self, context: &Context) -> Result<()> {
        let Some((_, first)) = self.unreadable.first() else { return Ok(()) };
        let soup = &self.soup;
        let used = [&soup.triangles, &soup.lines, &soup.points].map(|corners| &corners.positions);
        let find = |vertex| self.unreadable.binary_search_by_key(vertex, |&(bad, _)| bad).ok();
        if let Some(found) = used.into_iter().flatten().find_map(find) {
            return Err(self.unreadable[found].1.expected("a number"));
        }
        context.warn(format_args!("an unused vertex is ignored: {}", first.expected("a number")));
        Ok(())
    }
}

/// Renumbers the materials that primitives use, and returns their names in the new order.
fn keep_used_materials<'a>(scene: &mut Scene, names: &[&'a [u8]]) -> Vec<Option<&'a [u8]>> {
    let mut used: Vec<_> = scene.primitives.iter().map(|primitive| primitive.material).collect();
    used.sort_unstable();
    used.dedup();
    for primitive in &mut scene.primitives {
        primitive.material = used.partition_point(|&number| number < primitive.material);
    }
    used.into_iter().map(|number| number.checked_sub(1).map(|index| names[index])).collect()
}
