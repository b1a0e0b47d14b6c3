//! Sharing the vertices that STL repeats.

use glam::DVec3;

use crate::load::soup::{ABSENT, Soup};

/// One piece of the file. STL repeats each vertex for every facet, about six times, and the
/// repeats are nearly always close together, so a small cache finds them.
pub(super) struct Facets {
    pub soup: Soup,
    recent: Vec<u32>,
}

impl Facets {
    const CACHE_BITS: u32 = 14;

    pub fn new() -> Self {
        Self { soup: Soup::default(), recent: vec![ABSENT; 1 << Self::CACHE_BITS] }
    }

    /// The index of a position.
    pub fn vertex(&mut self, position: DVec3) -> u32 {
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
