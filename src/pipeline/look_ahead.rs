//! Asking the memory for the indices and vertices that a tile is about to read.
//!
//! A tile takes short runs from all over a large mesh, which the CPU's own prefetching cannot
//! foresee. Each run would wait twice: for its indices, and then for their vertices.

use super::call::Call;
use crate::raster::BinEntry;
use crate::simd::{LANES, prefetch};

/// Fewer primitives than this stay in the caches.
const FEWEST_PRIMITIVES: u32 = 1 << 14;
/// Vertices are asked for this many entries ahead, and indices twice as many.
const DISTANCE: usize = 16;

/// The first `taken` of a tile's `entries` are about to be drawn as triangles.
#[inline]
pub(super) fn look_ahead(call: &Call, entries: &[BinEntry], taken: usize) {
    let Some(indices) = call.draw.indices.filter(|_| call.plan.primitives >= FEWEST_PRIMITIVES)
    else {
        return;
    };
    // Where the indices of the first and the last triangle start, for each of some entries.
    let ends = |skipped: usize| {
        let entries = entries.iter().skip(skipped).take(taken);
        entries.filter(|entry| entry.draw as usize == call.number && entry.lanes != 0).map(
            |entry| {
                let first = (entry.group - call.plan.first_group) as usize * LANES;
                [entry.lanes.trailing_zeros(), entry.lanes.ilog2()]
                    .map(|lane| 3 * (first + lane as usize))
            },
        )
    };
    for [first, last] in ends(2 * DISTANCE) {
        for at in [first, first.midpoint(last), last + 2] {
            prefetch(indices, at);
        }
    }
    let arrays = call.draw.program.hints().arrays;
    for [first, last] in ends(DISTANCE) {
        for at in [first, first + 1, last + 1, last + 2] {
            let Some(&vertex) = indices.get(at) else { return };
            for array in arrays.iter().filter(|array| !array.is_empty()) {
                prefetch(array, vertex as usize);
            }
        }
    }
}
