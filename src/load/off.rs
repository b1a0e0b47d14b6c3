//! Reads Geomview's OFF, as text: a keyword, three counts, a line for each vertex and each face.

use glam::{DVec3, Vec4};

use super::context::Context;
use super::soup::{
    Corner, NO_COLOR, Soup, Words, check_elements, check_vertices, flip_uv, parse_in_order,
};
use crate::Result;
use crate::scene::Scene;

const LINES_PER_BATCH: usize = 8192;

/// What the letters before `OFF` say that a vertex has after its position.
#[derive(Clone, Copy, Default)]
pub(super) struct Layout {
    has_uv: bool,
    has_normal: bool,
    is_homogeneous: bool,
    /// Whether the number of dimensions comes before the counts.
    names_dimensions: bool,
}

impl Layout {
    /// Reads `[ST][C][N][4][n]OFF`, and returns its length too: in ModelNet, the first count
    /// follows with no space.
    pub fn of_keyword(word: &[u8]) -> Option<(Self, usize)> {
        let at = word.windows(3).take(7).position(|three| three.eq_ignore_ascii_case(b"OFF"))?;
        let (letters, rest) = (&word[..at], &word[at + 3..]);
        let is_keyword = letters.iter().all(|letter| b"STCN4stcn".contains(letter))
            && rest.first().is_none_or(|&next| next.is_ascii_digit() || next == b'#');
        let layout = Self {
            has_uv: letters.starts_with(b"ST"),
            has_normal: letters.contains(&b'N'),
            is_homogeneous: letters.contains(&b'4'),
            names_dimensions: letters.ends_with(b"n"),
        };
        is_keyword.then_some((layout, at + 3))
    }
}

pub(super) fn read(bytes: &[u8], context: &Context) -> Result<Scene> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    let mut words = Words::new(text.as_bytes());
    let (layout, [vertices, faces]) = read_header(&mut words)?;
    check_vertices(vertices)?;
    check_elements(faces, context)?;

    // Skimming proves that the lines are there, and finds where each batch starts.
    let mut batches = Vec::new();
    for (total, is_face) in [(vertices as usize, false), (faces as usize, true)] {
        for line in 0..total {
            words.skip_blank_lines();
            if words.is_done() {
                let what = if is_face { "faces" } else { "vertices" };
                let cause = format!("the file is cut short after {line} of {total} {what}");
                return Err(words.error(cause));
            }
            if line % LINES_PER_BATCH == 0 {
                context.progress.check()?;
                batches.push((words, LINES_PER_BATCH.min(total - line), is_face));
            }
            words.next_line();
        }
    }
    let parse = |&(mut words, count, is_face): &(Words, usize, bool)| {
        let (mut piece, mut corners) = (Soup::default(), Vec::new());
        for _ in 0..count {
            words.skip_blank_lines();
            if is_face {
                read_face(&mut words, vertices, &mut corners, &mut piece)?;
            } else {
                read_vertex(&mut words, layout, &mut piece)?;
            }
            words.next_line();
        }
        Ok(piece)
    };
    let mut soup = Soup::default();
    parse_in_order(&batches, context, parse, |piece| {
        soup.append(&piece, Corner { position: 0, ..soup.next_indices() }, context)
    })?;
    soup.default_to_points();
    let mut scene = Scene { materials: vec![soup.default_material()], ..Scene::default() };
    soup.add_to(&mut scene, &[], context)?;
    Ok(scene)
}

/// The keyword is optional, and so is the count of edges, which nothing needs.
fn read_header(words: &mut Words) -> Result<(Layout, [u64; 2])> {
    words.skip_blank_lines();
    let (layout, length) = Layout::of_keyword(words.peek()).unwrap_or_default();
    words.peek()[..length].iter().for_each(|&letter| _ = words.skip(letter));
    if words.peek().eq_ignore_ascii_case(b"BINARY") {
        return Err(crate::Error::unsupported("binary OFF is not supported; save it as text"));
    }
    let mut count = |what| {
        words.skip_blank_lines();
        let before = *words;
        words.integer().and_then(|n| u64::try_from(n).ok()).ok_or_else(|| before.expected(what))
    };
    if layout.names_dimensions && count("the number of dimensions")? != 3 {
        return Err(crate::Error::unsupported("only OFF files of three dimensions are read"));
    }
    let counts = [count("the number of vertices")?, count("the number of faces")?];
    words.next_line();
    Ok((layout, counts))
}

fn read_vertex(words: &mut Words, layout: Layout, soup: &mut Soup) -> Result<()> {
    let vector = |words: &mut Words| -> Result<_> {
        Ok(DVec3::new(words.expect_number()?, words.expect_number()?, words.expect_number()?))
    };
    let mut position = vector(words)?;
    if layout.is_homogeneous {
        position /= words.expect_number()?;
    }
    if layout.has_normal {
        soup.normals.per_vertex.push(vector(words)?.normalize_or_zero().as_vec3());
    }
    let mut rest = Tail::read(words);
    if layout.has_uv {
        let (Some(v), Some(u)) = (rest.numbers.pop(), rest.numbers.pop()) else {
            return Err(words.expected("texture coordinates"));
        };
        soup.uvs.per_vertex.push(flip_uv(u, v));
    }
    if let Some(color) = rest.color() {
        soup.colors.per_vertex.resize(soup.positions.len(), NO_COLOR);
        soup.colors.per_vertex.push(color);
    }
    soup.positions.push(position);
    Ok(())
}

fn read_face(
    words: &mut Words,
    vertices: u64,
    corners: &mut Vec<Corner>,
    soup: &mut Soup,
) -> Result<()> {
    let mut below = |bound: u64, what: &str| {
        words.at_line_end();
        let before = *words;
        let number = words.integer().filter(|_| !words.skip(b'.'));
        match number.ok_or_else(|| before.expected(what))? {
            number if (number as u64) < bound => Ok(number as u32),
            number => Err(before.error(format_args!("{number} is out of range for {what}"))),
        }
    };
    corners.clear();
    for _ in 0..below(u32::MAX.into(), "a number of corners")? {
        corners.push(Corner::at(below(vertices, "a vertex index")?));
    }
    if let Some(color) = Tail::read(words).color() {
        let color = soup.colors.add(color);
        corners.iter_mut().for_each(|corner| corner.color = color);
    }
    match corners[..] {
        [point] => soup.points.push(point),
        [_, _] => soup.add_polyline(corners),
        _ => soup.add_polygon(corners),
    }
    Ok(())
}

/// The numbers that end a line.
struct Tail {
    numbers: arrayvec::ArrayVec<f64, 6>,
}

impl Tail {
    fn read(words: &mut Words) -> Self {
        let numbers =
            std::iter::from_fn(|| if words.at_line_end() { None } else { words.number() });
        Self { numbers: numbers.take(6).collect() }
    }

    /// One number alone is an index into a colour map that the file does not hold. Without alpha
    /// the colour is opaque, on the scale of 1 or of 255.
    fn color(&self) -> Option<Vec4> {
        let (&[red, green, blue], rest) = self.numbers.split_first_chunk()?;
        let alpha = rest.first().map_or(f32::NAN, |&alpha| alpha as f32);
        Some(Vec4::new(red as f32, green as f32, blue as f32, alpha))
    }
}
