//! One property of a surface as its colour, for seeing what a model is made of.

use super::MaterialShader;
use super::maps::{CoreValues, MapSet, MapValues};
use super::material::Pixels;
use super::mesh::Attributes;
use crate::color::decode_srgb;
use crate::math::{F32, Simd, Vec3, vec3};
use crate::scene::Map;
use crate::shader::Batch;
use crate::simd::outlined;

/// What one surface adds. Red is full after 8 of them, green after 32 and blue after 128.
const LAYER: glam::Vec3 = glam::vec3(1.0 / 8.0, 1.0 / 32.0, 1.0 / 128.0);

/// See [`Shading`](crate::renderer::Shading) for what each shows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Channel {
    BaseColor,
    Roughness,
    Metallic,
    Uvs,
    Occlusion,
    Depth,
    Ids,
    Overdraw,
}

impl Channel {
    #[inline(always)]
    pub(super) fn maps(self) -> MapSet {
        match self {
            Self::BaseColor => const { MapSet::of(&[Map::BaseColor]) },
            Self::Roughness => const { MapSet::of(&[Map::Roughness]) },
            Self::Metallic => const { MapSet::of(&[Map::Metallic]) },
            Self::Occlusion => const { MapSet::of(&[Map::Occlusion, Map::Normal]) },
            Self::Uvs | Self::Depth | Self::Ids | Self::Overdraw => MapSet::NONE,
        }
    }
}

impl MaterialShader<'_> {
    /// `maps` is read only for a channel that is made from [maps](Channel::maps).
    #[inline(always)]
    pub(super) fn write_channel<S: Simd>(
        &self,
        channel: Channel,
        batch: &mut Batch<S, Self>,
        maps: &[CoreValues<S>],
    ) {
        let factors = &self.material.factors;
        outlined!(
            S,
            for index in 0..batch.len() {
                let pixels = &batch.fragment(index);
                let color = match channel {
                    Channel::BaseColor => {
                        MapValues(&maps[index]).vector(Map::BaseColor) * self.tint(pixels).xyz()
                    }
                    Channel::Roughness => grey(self.given_roughness(MapValues(&maps[index]))),
                    Channel::Metallic => {
                        grey(MapValues(&maps[index]).number(Map::Metallic) * factors.metallic)
                    }
                    Channel::Uvs => {
                        let uv = pixels.field(Attributes::uv0);
                        decode_srgb(vec3(uv.x - uv.x.floor(), uv.y - uv.y.floor(), 0.0))
                    }
                    Channel::Occlusion => grey(self.openness(pixels, MapValues(&maps[index]))),
                    Channel::Depth => grey(self.nearness(pixels)),
                    Channel::Ids => decode_srgb(Vec3::splat(color_of_id(self.labels.node))),
                    Channel::Overdraw => Vec3::splat(LAYER),
                };
                // Layers are added to an opaque background, whose alpha is full already.
                let alpha = if channel == Channel::Overdraw { 0.0 } else { 1.0 };
                batch.set_color(index, color.extend(alpha));
            }
        );
    }

    /// The share of the sky's light that reaches a black, matte surface.
    #[inline(always)]
    fn openness<S: Simd>(&self, pixels: &Pixels<S>, maps: MapValues<S>) -> F32<S> {
        let surface = self.surface(pixels, maps, (self.geometric_normal(pixels), F32::splat(1.0)));
        match self.surroundings(&surface) {
            Some(around) => around.matte.y * around.occlusion,
            None => surface.occlusion,
        }
    }

    /// 0 at the back of the sphere around the objects, and 1 at its front, or at an eye inside it.
    #[inline(always)]
    fn nearness<S: Simd>(&self, pixels: &Pixels<S>) -> F32<S> {
        let (frame, to_eye) = (self.frame, self.frame.to_camera.row(2));
        let eye = frame.eye.truncate() * frame.to_bounds.w + frame.to_bounds.truncate();
        let front = if frame.eye.w == 0.0 { 1.0 } else { eye.dot(to_eye).clamp(-0.999, 1.0) };
        (frame.in_bounds(self.stage_position(pixels)).dot(to_eye) + 1.0) / (front + 1.0)
    }
}

/// The colour that an 8-bit picture stores as 255 times `value`.
#[inline(always)]
fn grey<S: Simd>(value: F32<S>) -> Vec3<S> {
    let value = value.saturate();
    decode_srgb(vec3(value, value, value))
}

/// Each channel steps on by an irrational share of its range, so near numbers look far apart.
fn color_of_id(id: u32) -> glam::Vec3 {
    let steps: [u32; 3] = [0x9e37_79b9, 0x6a09_e667, 0xbb67_ae85];
    steps.map(|step| 0.15 + 0.85 * (id.wrapping_mul(step) >> 24) as f32 / 255.0).into()
}
