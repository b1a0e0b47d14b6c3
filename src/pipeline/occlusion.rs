//! Occlusion culling: dropping the triangles of a draw that a tile's earlier draws hide.
//!
//! A block is open to a draw if any of its samples is further off than the draw's nearest point.
//! A triangle whose bounds touch no open block would fail every depth test.

use super::Compare;
use super::call::Call;
use super::geometry::GROUPS_PER_CALL;
use super::visibility::Plane;
use crate::math::{I32, Mask, Simd};
use crate::raster::{BLOCK, BLOCKS, BinEntry, Bounds, Estimate, PixelRect, Rules, TILE_BLOCKS};
use crate::simd::{Stack, outlined};

/// With fewer entries than this, looking through the depths costs more than it can save.
const FEWEST_ENTRIES: usize = 8;
/// In units in the last place: twice the most that a draw's depth tolerance lets through.
const MARGIN: i32 = 1 << 16;

/// Clears the lanes of the hidden triangles in the `entries`, which are all of one draw.
#[inline(always)]
pub(super) fn cull_hidden<S: Simd, const SAMPLES: usize>(
    call: &Call,
    depths: &Plane,
    entries: &mut [BinEntry],
) {
    outlined!(S, {
        let Some(proxy) = call.draw.proxy.filter(|_| entries.len() >= FEWEST_ENTRIES) else {
            return;
        };
        // Depths order like their bits. Flipping all bits reverses that, so greater is further.
        let (nearest, flip) = match (proxy.depth_range(), call.draw.depth_test) {
            (Some([least, _]), Compare::Less | Compare::LessEqual) => (least.min(1.0), 0),
            (Some([_, most]), Compare::Greater | Compare::GreaterEqual) => (most.max(0.0), -1),
            _ => return,
        };
        let nearest = (nearest.max(0.0).to_bits() as i32 ^ flip) - MARGIN;
        let mut open = [0; TILE_BLOCKS];
        for (block, samples) in depths.as_chunks::<SAMPLES>().0[..BLOCKS].iter().enumerate() {
            let mut further = Mask::splat(false);
            for samples in samples {
                further |= (I32::<S>::load(samples) ^ flip).gt(nearest);
            }
            open[block / TILE_BLOCKS] |= i32::from(further.any()) << (block % TILE_BLOCKS);
        }
        if open == [0xffff; TILE_BLOCKS] {
            return;
        }
        if open == [0; TILE_BLOCKS] {
            return entries.iter_mut().for_each(|entry| entry.lanes = 0);
        }

        let rows = OpenRows::new(open);
        let view =
            proxy.view(&Rules { scissor: call.rules.scissor.intersect(call.tile), ..call.rules });
        for entries in entries.chunks_mut(GROUPS_PER_CALL) {
            let mut estimates = Stack::<Estimate<S>, GROUPS_PER_CALL>::new();
            let groups = entries.iter().map(|entry| (entry.group - call.plan.first_group) as usize);
            view.estimate(groups, &mut estimates);
            for (index, estimate) in estimates.iter().enumerate() {
                let touches = rows.touched(&estimate.bounds, call.tile).to_bits();
                entries[index].lanes &= estimate.shown & (touches | !estimate.known);
            }
        }
    });
}

/// For each row of blocks, the columns that are open in it, or in the 2, 4 or 8 rows from it on.
/// Any run of rows is two of those, which may overlap.
struct OpenRows([[i32; TILE_BLOCKS]; 2]);

impl OpenRows {
    /// Two lengths share a word, the shorter in its lower half.
    fn new(open: [i32; TILE_BLOCKS]) -> Self {
        let doubled = |runs: [i32; TILE_BLOCKS], len: usize| {
            std::array::from_fn(|row| runs[row] | runs.get(row + len).unwrap_or(&0))
        };
        let twos = doubled(open, 1);
        let fours = doubled(twos, 2);
        let pairs = [[open, twos], [fours, doubled(fours, 4)]];
        Self(pairs.map(|[short, long]| std::array::from_fn(|row| short[row] | long[row] << 16)))
    }

    /// Which of some rectangles in the tile touch an open block. Empty ones give anything.
    #[inline(always)]
    fn touched<S: Simd>(&self, Bounds { min, max }: &Bounds<S>, tile: PixelRect) -> Mask<S> {
        let shift = BLOCK.ilog2() as i32;
        let (left, right) = ((min[0] - tile.min.x) >> shift, (max[0] - tile.min.x) >> shift);
        let (top, bottom) = ((min[1] - tile.min.y) >> shift, (max[1] - tile.min.y) >> shift);
        let power = (((bottom - top + 1).to_f32().to_bits() >> 23) - 127).clamp(0, 3);
        let last = bottom + 1 - (I32::splat(1) << power);
        let short = top.lookup(&self.0[0]) | last.lookup(&self.0[0]);
        let long = top.lookup(&self.0[1]) | last.lookup(&self.0[1]);
        let open = short.if_else(power.lt(2), long) >> ((power & 1) << 4);
        !(open & ((I32::splat(2) << right) - (I32::splat(1) << left))).eq(0)
    }
}
