//! The lists of numbers in a file, and the accessors that cut them into records.

use std::collections::HashMap;
use std::rc::Rc;

use glam::{DAffine3, DMat4, DVec3};

use super::document::Element;
use crate::Result;
use crate::load::context::Context;
use crate::load::soup::{Words, parse_in_order, quoted};

const PIECE_BYTES: usize = 1 << 18;

/// Records of one or more numbers.
#[derive(Clone)]
pub(super) struct Source {
    numbers: Rc<Vec<f64>>,
    offset: usize,
    pub stride: usize,
    /// How many whole records there are, whatever the file claims.
    pub count: usize,
}

impl Source {
    pub fn get(&self, index: usize) -> Option<&[f64]> {
        (index < self.count)
            .then(|| &self.numbers[self.offset + index * self.stride..][..self.stride])
    }

    pub fn records(&self) -> impl Iterator<Item = &[f64]> {
        (0..self.count).filter_map(|index| self.get(index))
    }
}

/// Parses each array once, however many accessors read it.
#[derive(Default)]
pub(super) struct Sources(HashMap<usize, Source>, HashMap<usize, Rc<Vec<f64>>>);

impl Sources {
    /// The `<source>` that an `<input>` names.
    pub fn of(&mut self, input: Element, context: &Context) -> Result<Source> {
        let Self(sources, arrays) = self;
        let source = input.require("source", "source")?;
        if let Some(known) = sources.get(&source.index) {
            return Ok(known.clone());
        }
        let accessor = source.descendant("accessor");
        let array = ["float_array", "int_array"]
            .into_iter()
            .find_map(|name| source.child(name).or_else(|| accessor?.follow("source", name)))
            .ok_or_else(|| source.error("it holds no numbers"))?;
        let numbers = match arrays.get(&array.index) {
            Some(known) => Rc::clone(known),
            None => Rc::new(parse_list(array, context, |words| words.number())?),
        };
        arrays.insert(array.index, Rc::clone(&numbers));
        let setting = |name, default| accessor.map_or(Ok(default), |a| a.count(name, default));
        let (offset, stride) = (setting("offset", 0)?, setting("stride", 1)?.max(1));
        let count = numbers.len().saturating_sub(offset) / stride;
        Ok(sources.entry(source.index).or_insert(Source { numbers, offset, stride, count }).clone())
    }
}

/// The `<input>` of an element that has this meaning.
pub(super) fn input<'a>(element: Element<'a>, semantic: &str) -> Option<Element<'a>> {
    element.all("input").find(|input| input.get("semantic") == Some(semantic))
}

/// The names in the `<source>` of an `<input>`.
pub(super) fn names<'a>(input: Element<'a>, context: &Context) -> Result<Vec<&'a str>> {
    let source = input.require("source", "source")?;
    let array = source.children().find(|child| child.name().ends_with("_array"));
    let text = array.map_or("", Element::text);
    context.reserve((text.len() + source.size()) as u64)?;
    let words: Vec<_> = text.split_whitespace().collect();
    let stated = array.and_then(|array| array.count("count", words.len()).ok());
    Ok(if stated < Some(words.len()) { spaced_names(&words, text, input) } else { words })
}

/// Autodesk's exporter writes names that have spaces in them. Each is then the longest run of the
/// `words` of `text` that is a node's id.
fn spaced_names<'a>(mut words: &[&str], text: &'a str, near: Element) -> Vec<&'a str> {
    const MOST_WORDS: usize = 8;
    let offset = |word: &str| word.as_ptr().addr() - text.as_ptr().addr();
    let mut names = Vec::new();
    while let Some(first) = words.first() {
        let run = |last: usize| &text[offset(first)..offset(words[last]) + words[last].len()];
        let is_node = |&last: &usize| near.find("node", run(last)).is_some();
        let last = (0..words.len().min(MOST_WORDS)).rfind(is_node).unwrap_or(0);
        names.push(run(last));
        words = &words[last + 1..];
    }
    names
}

/// Whole numbers. One that is negative or huge becomes `u32::MAX`.
pub(super) fn indices(element: Element, context: &Context) -> Result<Vec<u32>> {
    parse_list(element, context, |words| Some(words.integer()?.try_into().unwrap_or(u32::MAX)))
}

/// The first numbers in a short element, such as a colour or a matrix.
pub(super) fn numbers(element: Element) -> Vec<f64> {
    let mut words = Words::new(element.text().as_bytes());
    let next = || {
        words.skip_blank_lines();
        words.number()
    };
    std::iter::from_fn(next).take(16).collect()
}

/// The number in the first element of this name inside `parent`.
pub(super) fn number(parent: Element, name: &'static str) -> Option<f64> {
    numbers(parent.descendant(name)?).first().copied()
}

/// Missing coordinates are zero.
pub(super) fn vector(numbers: &[f64]) -> DVec3 {
    DVec3::from_array(std::array::from_fn(|axis| numbers.get(axis).copied().unwrap_or(0.0)))
}

/// The file lists a matrix row by row.
pub(super) fn matrix(numbers: &[f64]) -> DAffine3 {
    let whole = numbers.first_chunk().map(DMat4::from_cols_array);
    whole.map_or(DAffine3::IDENTITY, |rows| DAffine3::from_mat4(rows.transpose()))
}

fn parse_list<T: Send>(
    element: Element,
    context: &Context,
    next: impl Fn(&mut Words) -> Option<T> + Sync,
) -> Result<Vec<T>> {
    let parse = |piece: &&[u8]| {
        let (mut words, mut list) = (Words::new(piece), Vec::new());
        while !words.is_done() {
            words.skip_blank_lines();
            let before = words;
            match next(&mut words) {
                Some(number) => list.push(number),
                None if before.is_done() => break,
                None => return Err(element.error(quoted(before.peek()) + " is not a number")),
            }
        }
        context.reserve(size_of_val(&list[..]) as u64)?;
        Ok(list)
    };
    let mut rest = element.text().as_bytes();
    if rest.len() <= PIECE_BYTES {
        return parse(&rest);
    }
    let (mut pieces, mut list) = (Vec::new(), Vec::new());
    while !rest.is_empty() {
        let gap = rest.iter().skip(PIECE_BYTES).position(u8::is_ascii_whitespace);
        let (piece, after) = rest.split_at(gap.map_or(rest.len(), |gap| PIECE_BYTES + gap));
        pieces.push(piece);
        rest = after;
    }
    parse_in_order(&pieces, context, parse, |piece| {
        list.extend(piece);
        Ok(())
    })?;
    Ok(list)
}
