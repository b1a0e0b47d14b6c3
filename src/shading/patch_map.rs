//! An orthographic depth map, packed so that a filtered test takes one gather.

use crate::math::{F32, I32, Simd, Transform, Vec2, Vec3, vec2};

/// Surfaces that are turned further from the light than this cosine are tested as if they were not.
const MIN_COSINE: f32 = 0.05;
const DEPTH_STEPS: f32 = u16::MAX as f32;

#[derive(Default)]
pub struct PatchMap {
    /// Each holds the 16-bit depths of a texel and of the one below it.
    words: Vec<u32>,
    width: i32,
    /// Lookups end up no further than this from the first texel.
    last: glam::Vec2,
    stage_to_texel: glam::Affine3,
    /// Their dot products with a plane's normal, over its cosine to the light, are how its depth
    /// changes from texel to texel, across and down.
    slopes: [glam::Vec3; 2],
    /// The length of one step of depth.
    depth_step: f32,
}

impl PatchMap {
    /// Takes on reversed depths whose outer four texels are empty. `to_texel` puts the corners of
    /// texels at whole x and y, and the depth in z.
    pub fn pack(&mut self, depths: &[f32], size: glam::UVec2, to_texel: glam::DMat4) {
        let width = size.x;
        // In a float from 2²³ on, the low bits count whole numbers.
        let steps = |depth: f32| (depth * DEPTH_STEPS + 8_388_608.0).to_bits() & 0xffff;
        let pairs = depths.iter().zip(&depths[width as usize..]);
        self.words.clear();
        self.words.extend(pairs.map(|(&upper, &lower)| steps(upper) | steps(lower) << 16));
        (self.width, self.last) = (width as i32, size.as_vec2() - 3.0);

        let to_centres = glam::DMat4::from_translation(glam::dvec3(-0.5, -0.5, 0.0));
        let to_steps = glam::DMat4::from_scale(glam::dvec3(1.0, 1.0, DEPTH_STEPS.into()));
        let to_texel = (to_steps * to_centres * to_texel).as_mat4();
        let [across, down, up] = [0, 1, 2].map(|row| to_texel.row(row).truncate());
        self.slopes = [across, down].map(|axis| axis * (-up.length() / axis.length_squared()));
        self.stage_to_texel = glam::Affine3::from_mat4(to_texel);
        self.depth_step = 1.0 / up.length();
    }

    /// Asks for the memory that [`blockers`](Self::blockers) will read.
    #[inline(always)]
    pub(super) fn prefetch<S: Simd>(&self, position: Vec3<S>) {
        let place = self.stage_to_texel.apply(position).xy().max(0.0).min(self.last);
        (place.y.to_i32() * self.width + place.x.to_i32()).prefetch(&self.words, [0, 1]);
    }

    /// How much of the patch is hidden, and by something how far away; `None` if all lanes see it.
    /// The four nearest texels are tested against a surface's plane, so it never hides itself.
    #[inline(always)]
    pub(super) fn blockers<S: Simd>(
        &self,
        position: Vec3<S>,
        normal: Vec3<S>,
        cosine: F32<S>,
    ) -> Option<Vec2<S>> {
        let place = self.stage_to_texel.apply(position);
        let within = place.xy().max(0.0).min(self.last);
        if !(within.x.eq(place.x) & within.y.eq(place.y)).any() {
            return None;
        }
        let (x, y, part) = (within.x.to_i32(), within.y.to_i32(), within - within.floor());
        let [left, right, ..] = (y * self.width + x).gather(&self.words);
        let slope = vec2(normal.dot(self.slopes[0]), normal.dot(self.slopes[1]))
            * (1.0 / cosine.max(MIN_COSINE));
        // One step up makes good the rounding of the stored depths.
        let depth = place.z + 1.0 - slope.dot(part);
        let (a, b) = (left & 0xffff, right & 0xffff);
        let (c, d) = (left.shr_unsigned(16), right.shr_unsigned(16));
        let upper = fails(depth, a).mix(fails(depth + slope.x, b), part.x);
        let lower = fails(depth + slope.y, c).mix(fails(depth + slope.y + slope.x, d), part.x);
        if !(upper + lower).gt(0.0).any() {
            return None;
        }
        let distance = (a.max(b).max(c.max(d)).to_f32() - place.z).max(0.0) * self.depth_step;
        Some(vec2(upper.mix(lower, part.y), distance))
    }
}

#[inline(always)]
fn fails<S: Simd>(depth: F32<S>, stored: I32<S>) -> F32<S> {
    F32::splat(1.0).if_else(depth.max(0.0).lt(stored.to_f32()), 0.0)
}
