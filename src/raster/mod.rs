//! Which samples a primitive covers. Nothing here knows about shading.
//!
//! Corners are snapped to 1/256 pixel, and coverage is then exact integer arithmetic with the
//! top-left rule, so triangles that share an edge cover each sample on it once.

mod bin;
mod clip;
mod cover;
mod pieces;
mod project;
mod proxy;
mod setup;

pub use bin::{BinEntry, Bins, TileGrid, merge_entries};
pub use cover::{BlockVisitor, Walk, cover};
pub use pieces::{PieceQueue, for_each_piece, is_clockwise};
pub use project::{Bounds, Rules, Shape, Triangles, Viewport};
pub use proxy::{Estimate, LazyProxy, PlacedProxy, Proxy, ProxyView};
pub use setup::Setup;

/// The side of a tile in pixels.
pub const TILE: i32 = 64;
/// The side of a block, whose sixteen pixels fill the lanes row by row.
pub const BLOCK: i32 = 4;
/// A tile has this many blocks on a side.
pub const TILE_BLOCKS: usize = (TILE / BLOCK) as usize;
/// A tile has this many blocks in all.
pub const BLOCKS: usize = TILE_BLOCKS * TILE_BLOCKS;

/// The steps per pixel of a snapped coordinate.
pub const SUBPIXELS: i32 = 256;

/// Where four samples lie, in subpixels from the pixel's centre. Code for one sample puts it at
/// the centre, and reads none of these.
pub type SampleOffsets = [[i32; 2]; 4];

/// The pixels from `min` to `max`, both included. Empty if `min` is past `max`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PixelRect {
    pub min: glam::IVec2,
    pub max: glam::IVec2,
}

impl PixelRect {
    #[inline]
    pub fn intersect(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    pub fn is_empty(self) -> bool {
        self.min.cmpgt(self.max).any()
    }
}
