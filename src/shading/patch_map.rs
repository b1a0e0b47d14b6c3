//! An orthographic depth map, packed so that a filtered test takes one gather.

use super::DepthMap;
use crate::math::{F32, I32, Simd, Transform, Vec3, vec2};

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
}

impl PatchMap {
    /// Takes on a map whose outer four texels are empty.
    pub fn pack(&mut self, map: &DepthMap) {
        let (depths, width) = (map.depths.depths().unwrap_or_default(), map.depths.width());
        // In a float from 2²³ on, the low bits count whole numbers.
        let steps = |depth: f32| (depth * DEPTH_STEPS + 8_388_608.0).to_bits() & 0xffff;
        let pairs = depths.iter().zip(&depths[width as usize..]);
        self.words.clear();
        self.words.extend(pairs.map(|(&upper, &lower)| steps(upper) | steps(lower) << 16));
        (self.width, self.last) = (width as i32, map.size() - 3.0);

        let to_texel =
            glam::Mat4::from_scale(glam::vec3(1.0, 1.0, DEPTH_STEPS)) * map.stage_to_texel;
        let [across, down, up] = [0, 1, 2].map(|row| to_texel.row(row).truncate());
        self.slopes = [across, down].map(|axis| axis * (-up.length() / axis.length_squared()));
        self.stage_to_texel = glam::Affine3::from_mat4(to_texel);
    }

    /// Tests the four nearest texels against the plane of a surface, which so never hides itself.
    #[inline(always)]
    pub(super) fn visibility<S: Simd>(
        &self,
        position: Vec3<S>,
        normal: Vec3<S>,
        cosine: F32<S>,
    ) -> F32<S> {
        let place = self.stage_to_texel.apply(position);
        let within = place.xy().max(0.0).min(self.last);
        if !(within.x.eq(place.x) & within.y.eq(place.y)).any() {
            return F32::splat(1.0);
        }
        let (x, y, part) = (within.x.to_i32(), within.y.to_i32(), within - within.floor());
        let [left, right, ..] = (y * self.width + x).gather(&self.words);
        let slope = vec2(normal.dot(self.slopes[0]), normal.dot(self.slopes[1]))
            * (1.0 / cosine.max(MIN_COSINE));
        // One step up makes good the rounding of the stored depths.
        let depth = place.z + 1.0 - slope.dot(part);
        let upper =
            passes(depth, left & 0xffff).mix(passes(depth + slope.x, right & 0xffff), part.x);
        let (depth, left, right) = (depth + slope.y, left.shr_unsigned(16), right.shr_unsigned(16));
        upper.mix(passes(depth, left).mix(passes(depth + slope.x, right), part.x), part.y)
    }
}

#[inline(always)]
fn passes<S: Simd>(depth: F32<S>, stored: I32<S>) -> F32<S> {
    F32::splat(1.0).if_else(depth.max(0.0).ge(stored.to_f32()), 0.0)
}
