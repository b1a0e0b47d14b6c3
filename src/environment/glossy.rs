//! The blurred skies, laid out so that a lookup between two roughnesses takes two gathers.

use super::shared_exponent::{Shared, Sum};
use super::sphere_map::{SphereMap, locate, row_len};
use crate::math::{F32, I32, Simd, Vec2, Vec3};
use crate::simd::Buffer;

/// Level `n` is for a roughness of `n` over this.
pub const ROUGHNESS_STEPS: usize = 8;

/// With more cells on a side than this, a level is too large to stay in the first cache.
const MAX_CACHED_CELLS: i32 = 32;

/// For each step from one level to the next, both at the size of the first, texel by texel. The
/// steps lie one below the other, in rows as long as the largest needs.
#[derive(Clone)]
pub struct GlossyMap {
    words: Buffer,
    row_len: usize,
    cells: [i32; ROUGHNESS_STEPS],
    first_rows: [i32; ROUGHNESS_STEPS],
}

/// Where in the map some lobes are. Finding that and reading there are separate, so that a shader
/// can do each in a short loop.
#[derive(Clone, Copy)]
pub struct GlossyLookup<S: Simd> {
    offset: I32<S>,
    fraction: [F32<S>; 2],
    rougher: F32<S>,
    /// Whether all lanes have one cell, as on most of a surface that is flat or rough.
    shared: bool,
    is_sharp: bool,
}

impl GlossyMap {
    /// Takes the two single levels of each step.
    pub fn new(steps: &[[SphereMap; 2]]) -> Self {
        let rows = |level: &SphereMap| level.words().len() / row_len(level.cells()) as usize;
        let longest = steps.iter().map(|[level, _]| row_len(level.cells())).max().unwrap_or(0);
        let len = 2 * longest as usize;
        let words = Buffer::zeroed(steps.iter().map(|[level, _]| rows(level) * len).sum());
        let mut map = Self { words, row_len: len, cells: [0; _], first_rows: [0; _] };
        let mut first_row = 0;
        for (step, [sharper, rougher]) in steps.iter().enumerate() {
            (map.cells[step], map.first_rows[step]) = (sharper.cells(), first_row as i32);
            let width = row_len(sharper.cells()) as usize;
            let from = sharper.words().chunks(width).zip(rougher.words().chunks(width));
            for (row, (sharper, rougher)) in map.words.chunks_mut(len).skip(first_row).zip(from) {
                let texels = row.as_chunks_mut().0.iter_mut().zip(sharper.iter().zip(rougher));
                texels.for_each(|(texel, (&a, &b))| *texel = [a, b]);
            }
            first_row += rows(sharper);
        }
        map
    }

    /// `place` is where the lobe's direction [folds](super::fold) to.
    #[inline(always)]
    pub fn aim<S: Simd>(&self, place: Vec2<S>, roughness: F32<S>) -> GlossyLookup<S> {
        let level = roughness.saturate() * ROUGHNESS_STEPS as f32;
        let step = level.to_i32().min(ROUGHNESS_STEPS as i32 - 1);
        let cells = step.lookup_short(self.cells);
        let ([x, y], fraction) = locate(place, cells.to_f32());
        let offset = (y + step.lookup_short(self.first_rows)) * self.row_len as i32 + (x << 1);
        GlossyLookup {
            offset,
            fraction,
            rougher: level - step.to_f32(),
            shared: offset.is_uniform(),
            is_sharp: cells.gt(MAX_CACHED_CELLS).any(),
        }
    }

    /// A curved mirror reflects a different part of the sky in every pixel.
    #[inline(always)]
    pub fn prefetch<S: Simd>(&self, lookup: &GlossyLookup<S>) {
        if lookup.is_sharp && !lookup.shared {
            lookup.offset.prefetch(&self.words, [0, 3, self.row_len, self.row_len + 3]);
        }
    }

    #[inline(always)]
    pub fn read<S: Simd>(&self, lookup: &GlossyLookup<S>) -> Vec3<S> {
        let GlossyLookup { ref offset, fraction, rougher, .. } = *lookup;
        let mut sum = Sum::zero();
        if lookup.shared
            && let Some(cell) = self.first_cell(offset)
        {
            sum.add_shared((&cell, [0, 2, 4, 6]), fraction, 1.0 - rougher);
            sum.add_shared((&cell, [1, 3, 5, 7]), fraction, rougher);
        } else {
            let [upper, lower] = offset.gather_at(&self.words, [0, self.row_len]);
            sum.add_bilinear([upper[0], upper[2], lower[0], lower[2]], fraction, 1.0 - rougher);
            sum.add_bilinear([upper[1], upper[3], lower[1], lower[3]], fraction, rougher);
        }
        sum.light()
    }

    /// The upper and then the lower four words of the first lane.
    #[inline(always)]
    fn first_cell<S: Simd>(&self, offset: &I32<S>) -> Option<Shared> {
        let words = self.words.get(offset.to_array()[0] as usize..)?;
        let cell = [*words.first_chunk::<4>()?, *words.get(self.row_len..)?.first_chunk()?];
        Some(Shared::new(I32::<S>::load(&bytemuck::must_cast([cell; 2]))))
    }
}
