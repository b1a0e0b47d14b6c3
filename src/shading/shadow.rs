//! Looking up shadow maps with percentage-closer filtering.

use crate::math::{F32, Mask, Simd, Transform, Vec2, Vec3};
use crate::simd::outlined;
use crate::texture::{Compare, Coords, Sampler, Texture, Wrap};

/// A point is looked up this many texels off its surface, which must clear the whole filter.
const NORMAL_OFFSET: f32 = 2.5;

/// What a light sees: one view if the model is all to one side of it, or else six.
pub struct ShadowMap {
    pub faces: Vec<ShadowFace>,
    /// As [`StageLight::place`](super::StageLight::place).
    pub light: glam::Vec4,
    /// The width of a texel at a distance of 1 from the light.
    pub texel: f32,
}

/// Depths are reversed: nearer is greater.
pub struct ShadowFace {
    pub stage_to_clip: glam::Mat4,
    pub depths: Texture,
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
                let clip = face.stage_to_clip.apply(position);
                let inside = open & clip.xy().abs().max_element().le(clip.w);
                if inside.any() {
                    let device = clip.xyz() / clip.w;
                    let uv = device.xy().mul_add(glam::vec2(0.5, -0.5), 0.5);
                    visibility = face.filtered(uv, device.z.max(0.0)).if_else(inside, visibility);
                    open &= !inside;
                }
            }
            visibility
        })
    }
}

impl ShadowFace {
    /// The mean of three by three bilinear tests. Where the corners agree, so will the rest.
    #[inline(always)]
    fn filtered<S: Simd>(&self, uv: Vec2<S>, depth: F32<S>) -> F32<S> {
        const TAPS: [[i32; 2]; 9] =
            [[-1, -1], [1, -1], [-1, 1], [1, 1], [0, -1], [-1, 0], [0, 0], [1, 0], [0, 1]];
        let sampler = Sampler::LINEAR.wrap(Wrap::Edge, Wrap::Edge).compare(Compare::GreaterEqual);
        let mut sum = F32::splat(0.0);
        for (done, offset) in TAPS.into_iter().enumerate() {
            if done == 4 && (sum.lt(1e-3) | sum.gt(4.0 - 1e-3)).all() {
                return sum * 0.25;
            }
            sum += self.depths.compare(
                &sampler,
                Coords::at_level(uv, 0.0).offset(offset.into()),
                depth,
            );
        }
        sum * (1.0 / 9.0)
    }
}
