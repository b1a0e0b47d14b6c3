//! The blurred skies, laid out so that a lookup between two roughnesses takes two gathers.

use super::shared_exponent::{Shared, Sum};
use super::sphere_map::{SphereMap, fold, locate, row_len};
use crate::math::{F32, I32, Simd, Vec3};
use crate::simd::Buffer;

/// Level `n` is for a roughness of `n` over this.
pub const ROUGHNESS_STEPS: usize = 8;

/// For each step from one level to the next, both at the size of the first, texel by texel.
#[derive(Clone)]
pub struct GlossyMap {
    words: Buffer,
    cells: [i32; ROUGHNESS_STEPS],
    starts: [i32; ROUGHNESS_STEPS],
}

/// Where in the map some lobes are. Finding that and reading there are separate, so that a shader
/// can do each in a short loop.
#[derive(Clone, Copy)]
pub struct GlossyLookup<S: Simd> {
    offsets: [I32<S>; 2],
    /// Whether all lanes have one cell, as on most of a surface that is flat or rough.
    shared: bool,
    fraction: [F32<S>; 2],
    rougher: F32<S>,
}

impl GlossyMap {
    /// Takes the two single levels of each step.
    pub fn new(steps: &[[SphereMap; 2]]) -> Self {
        let words =
            Buffer::zeroed(steps.iter().map(|[sharper, _]| 2 * sharper.words().len()).sum());
        let mut map = Self { words, cells: [0; _], starts: [0; _] };
        let mut start = 0;
        for (step, [sharper, rougher]) in steps.iter().enumerate() {
            (map.cells[step], map.starts[step]) = (sharper.cells(), start as i32);
            let pairs = sharper.words().iter().zip(rougher.words());
            map.words.as_chunks_mut().0[start..]
                .iter_mut()
                .zip(pairs)
                .for_each(|(texel, (&a, &b))| *texel = [a, b]);
            start += sharper.words().len();
        }
        map
    }

    #[inline(always)]
    pub fn aim<S: Simd>(&self, direction: Vec3<S>, roughness: F32<S>) -> GlossyLookup<S> {
        let level = roughness.saturate() * ROUGHNESS_STEPS as f32;
        let step = level.to_i32().min(ROUGHNESS_STEPS as i32 - 1);
        let cells = step.lookup_short(self.cells);
        let ([x, y], fraction) = locate(fold(direction), cells.to_f32());
        let row_len = cells + row_len(0);
        let upper = y * row_len + x + step.lookup_short(self.starts);
        GlossyLookup {
            offsets: [upper << 1, (upper + row_len) << 1],
            shared: upper.is_uniform(),
            fraction,
            rougher: level - step.to_f32(),
        }
    }

    /// A curved surface reflects a different part of the sky in every pixel.
    #[inline(always)]
    pub fn prefetch<S: Simd>(&self, lookup: &GlossyLookup<S>) {
        if !lookup.shared {
            for row in &lookup.offsets {
                row.prefetch(&self.words, [[0, 3]]);
            }
        }
    }

    #[inline(always)]
    pub fn read<S: Simd>(&self, lookup: &GlossyLookup<S>) -> Vec3<S> {
        let GlossyLookup { ref offsets, fraction, rougher, .. } = *lookup;
        let mut sum = Sum::zero();
        if lookup.shared
            && let Some(cell) = self.first_cell(offsets)
        {
            sum.add_shared((&cell, [0, 2, 4, 6]), fraction, 1.0 - rougher);
            sum.add_shared((&cell, [1, 3, 5, 7]), fraction, rougher);
        } else {
            let (upper, lower) = (offsets[0].gather(&self.words), offsets[1].gather(&self.words));
            sum.add_bilinear([upper[0], upper[2], lower[0], lower[2]], fraction, 1.0 - rougher);
            sum.add_bilinear([upper[1], upper[3], lower[1], lower[3]], fraction, rougher);
        }
        sum.light()
    }

    /// The upper and then the lower four words of the first lane.
    #[inline(always)]
    fn first_cell<S: Simd>(&self, [upper, lower]: &[I32<S>; 2]) -> Option<Shared> {
        let row = |offset: i32| self.words.get(offset as usize..)?.first_chunk::<4>().copied();
        let cell = [row(upper.to_array()[0])?, row(lower.to_array()[0])?];
        Some(Shared::new(I32::<S>::load(&bytemuck::must_cast([cell; 2]))))
    }
}
