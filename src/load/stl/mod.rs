//! Reads STL, binary or text. Stored normals are ignored: facets are flat, and lit on both sides.

mod binary;
mod text;

use glam::DVec3;

use super::context::Context;
use super::detect::head;
use super::repair;
use super::soup::{ABSENT, Mark, Smoothing, Soup, Style, Words};
use crate::Result;
use crate::scene::Scene;
pub(super) use binary::has_exact_length;

pub(super) fn read(bytes: &[u8], context: &Context) -> Result<Scene> {
    let mut soup = Soup::default();
    soup.restyle(Mark::default(), Style { smoothing: Smoothing::Flat, ..Style::default() });
    let mut names = Vec::new();
    if !has_exact_length(bytes) && is_text(bytes) {
        let (text, ..) = encoding_rs::UTF_8.decode(bytes);
        names.push(text::read(Words::new(text.as_bytes()), &mut soup, context)?);
    } else {
        binary::read(bytes, &mut soup, context)?;
    }
    let mut scene = Scene { materials: vec![soup.default_material()], ..Scene::default() };
    soup.add_to(&mut scene, &names, context)?;
    repair::finish(&mut scene, context)?;
    Ok(scene)
}

/// A binary header may start with `solid` too, but the numbers after it hold control characters.
fn is_text(bytes: &[u8]) -> bool {
    head(bytes).chars().take(134).all(|letter| letter >= '\t')
}

/// One piece of the file. STL repeats each vertex for every facet, about six times, and the
/// repeats are nearly always close together, so a small cache finds them.
struct Facets {
    soup: Soup,
    recent: Vec<u32>,
}

impl Facets {
    const CACHE_BITS: u32 = 14;

    fn new() -> Self {
        Self { soup: Soup::default(), recent: vec![ABSENT; 1 << Self::CACHE_BITS] }
    }

    /// The index of a position.
    fn vertex(&mut self, position: DVec3) -> u32 {
        const GOLDEN_RATIO: u64 = 0x9E37_79B9_7F4A_7C15;
        let mix =
            |hash: u64, x: f64| (hash ^ x.to_bits()).rotate_left(32).wrapping_mul(GOLDEN_RATIO);
        let hash = position.to_array().into_iter().fold(0, mix);
        let slot = &mut self.recent[(hash >> (64 - Self::CACHE_BITS)) as usize];
        if self.soup.positions.get(*slot as usize) != Some(&position) {
            *slot = self.soup.positions.len() as u32;
            self.soup.positions.push(position);
        }
        *slot
    }
}
