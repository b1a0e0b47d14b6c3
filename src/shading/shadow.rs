//! Looking up shadow maps with percentage-closer filtering.

use super::DepthMap;
use crate::math::{F32, Mask, Simd, Transform, Vec3};
use crate::simd::outlined;

/// A point is looked up this many texels off its surface, which must clear the whole filter.
const NORMAL_OFFSET: f32 = 2.5;

/// What a light sees: one view if the model is all to one side of it, or else six that overlap.
#[derive(Default)]
pub struct ShadowMap {
    pub faces: Vec<DepthMap>,
    /// As [`StageLight::place`](super::StageLight::place).
    pub light: glam::Vec4,
    /// The width of a texel at a distance of 1 from the light.
    pub texel: f32,
}

impl ShadowMap {
    /// How much of the light reaches each point, from 0 to 1.
    #[inline(always)]
    pub fn visibility<S: Simd>(&self, position: Vec3<S>, normal: Vec3<S>) -> F32<S> {
        outlined!(S, {
            let distance = position.mul_add(-self.light.w, self.light.truncate()).length();
            let position = normal.mul_add(distance * (self.texel * NORMAL_OFFSET), position);
            let (mut visibility, mut open) = (F32::splat(1.0), Mask::splat(true));
            for face in &self.faces {
                let projected = face.stage_to_texel.apply(position);
                let place = projected.xyz() / projected.w;
                let room = (place.xy() - 1.0).min(-place.xy() + (face.size() - 2.0));
                let inside = open & projected.w.gt(0.0) & room.min_element().gt(0.0);
                if inside.any() {
                    let lit = filtered(face, place.if_else(inside, 1.0));
                    visibility = lit.if_else(inside, visibility);
                    open &= !inside;
                }
            }
            visibility
        })
    }
}

/// The mean of three by three bilinear tests, which span four by four texels.
#[inline(always)]
fn filtered<S: Simd>(face: &DepthMap, place: Vec3<S>) -> F32<S> {
    let (corner, depth, one) = (place.xy().floor(), place.z.max(0.0), F32::splat(1.0));
    let (part, x, y) = (place.xy() - corner, corner.x.to_i32() - 1, corner.y.to_i32() - 1);
    let (width, mut sum) = (face.depths.width() as i32, F32::splat(0.0));
    for (row, weight) in [(0, 1.0 - part.y), (1, one), (2, one), (3, part.y)] {
        let [a, b, c, d] = ((y + row) * width + x).gather(&face.depths.depth);
        let [a, b, c, d] = [a.as_f32_bits(), b.as_f32_bits(), c.as_f32_bits(), d.as_f32_bits()];
        let ends = (1.0 - part.x).if_else(depth.ge(a), 0.0) + part.x.if_else(depth.ge(d), 0.0);
        let middle = one.if_else(depth.ge(b), 0.0) + one.if_else(depth.ge(c), 0.0);
        sum = (ends + middle).mul_add(weight, sum);
    }
    sum * (1.0 / 9.0)
}
