//! Sorting primitives into the tiles that they may touch.

use glam::{IVec2, UVec2};

use super::{Bounds, PixelRect, TILE};
use crate::math::Simd;

/// How a target is cut into tiles, which are numbered row by row.
#[derive(Clone, Copy)]
pub struct TileGrid {
    pub columns: usize,
    pub rows: usize,
}

impl TileGrid {
    pub fn new(pixels: UVec2) -> Self {
        let tiles = |pixels: u32| pixels.div_ceil(TILE as u32) as usize;
        Self { columns: tiles(pixels.x), rows: tiles(pixels.y) }
    }

    pub fn len(self) -> usize {
        self.columns * self.rows
    }

    /// A tile's pixels, which may reach past the target.
    pub fn rect(self, tile: usize) -> PixelRect {
        let min = IVec2::new((tile % self.columns) as i32, (tile / self.columns) as i32) * TILE;
        PixelRect { min, max: min + (TILE - 1) }
    }
}

/// Some of sixteen consecutive primitives of a draw. Bins hold nothing else: running the vertex
/// shader again in the tile is cheaper than writing its results to memory and reading them back.
#[derive(Clone, Copy)]
pub struct BinEntry {
    /// The group's number in the whole pass, which is its place in submission order.
    pub group: u32,
    pub draw: u32,
    pub lanes: u16,
}

/// One thread's entries for every tile, each list in submission order.
#[derive(Default)]
pub struct Bins {
    tiles: Vec<Vec<BinEntry>>,
    columns: usize,
}

impl Bins {
    pub fn reset(&mut self, grid: TileGrid) {
        self.columns = grid.columns;
        // A smaller pass must not drop the lists that the next larger one needs.
        self.tiles.resize_with(grid.len().max(self.tiles.len()), Vec::new);
        self.tiles[..grid.len()].iter_mut().for_each(Vec::clear);
    }

    pub fn tile(&self, tile: usize) -> &[BinEntry] {
        &self.tiles[tile]
    }

    /// Adds one entry to each tile that any of the group's lanes touches.
    #[inline(always)]
    pub fn add<S: Simd>(&mut self, group: BinEntry, bounds: &Bounds<S>) {
        let shift = TILE.ilog2() as i32;
        let (left, top) = (bounds.min[0] >> shift, bounds.min[1] >> shift);
        let (right, bottom) = (bounds.max[0] >> shift, bounds.max[1] >> shift);
        let sides = [left.to_array(), top.to_array(), right.to_array(), bottom.to_array()];
        let mut waiting = group.lanes;
        while waiting != 0 {
            let lane = waiting.trailing_zeros() as usize % 16;
            let [x0, y0, x1, y1] = [sides[0][lane], sides[1][lane], sides[2][lane], sides[3][lane]];
            for y in y0..y1 + 1 {
                let in_row = !(top.gt(y) | bottom.lt(y)).to_bits() & group.lanes;
                for x in x0..x1 + 1 {
                    let lanes = !(left.gt(x) | right.lt(x)).to_bits() & in_row;
                    // If a lane that is done touches this tile, the tile has its entry already.
                    if lanes & !waiting == 0 {
                        self.tiles[y as usize * self.columns + x as usize]
                            .push(BinEntry { lanes, ..group });
                    }
                }
            }
            waiting &= (left.lt(x0) | top.lt(y0) | right.gt(x1) | bottom.gt(y1)).to_bits();
        }
    }
}

/// Merges one thread's entries for a tile into those of others, keeping submission order.
pub fn merge_entries(merged: &mut Vec<BinEntry>, more: &[BinEntry]) {
    let (mut old, mut new) = (merged.len(), more.len());
    merged.extend_from_slice(more);
    while old > 0 && new > 0 {
        let free = old + new - 1;
        if merged[old - 1].group > more[new - 1].group {
            old -= 1;
            merged[free] = merged[old];
        } else {
            new -= 1;
            merged[free] = more[new];
        }
    }
    merged[..new].copy_from_slice(&more[..new]);
}
