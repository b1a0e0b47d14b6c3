//! Ambient occlusion: which patches of the sky a point sees, by a depth map for each.
//!
//! Every point asks the same maps, so there is no noise, and the camera plays no part in what is
//! hidden, so there are no halos around silhouettes.

use super::surface::Surface;
use super::{PatchMap, Uniforms};
use crate::math::{F32, Simd, Vec3, vec2};
use crate::simd::outlined;

/// A point is looked up this many texels off its surface.
const NORMAL_OFFSET: f32 = 0.5;
/// The share of the surfaces around a point that face it, rather than the way that it does.
const FACING: f32 = 0.35;

/// A part of the sky, as a distant light.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SkyPatch {
    pub toward: glam::Vec3,
    pub solid_angle: f32,
    /// Radiance times solid angle.
    pub power: glam::Vec3,
    /// Of the power.
    pub luminance: f32,
}

/// Patches that cover the sky, and the model as seen from each.
#[derive(Default)]
pub struct Occlusion {
    pub patches: Vec<SkyPatch>,
    pub maps: Vec<PatchMap>,
    /// The side of a texel, which is the same in all maps.
    pub texel: f32,
}

/// What the model does to the sky's light at a point.
#[derive(Clone, Copy)]
pub struct Surroundings<S: Simd> {
    /// The shares of the sky's light that reach a matte surface, and a glossy one.
    pub matte: Vec3<S>,
    glossy: F32<S>,
    /// The share of a matte surface's view that the model fills.
    blocked: F32<S>,
    /// What the model gives off toward the point.
    bounced: Vec3<S>,
}

impl<S: Simd> Surroundings<S> {
    /// What becomes of [`Uniforms::diffuse_light`].
    #[inline(always)]
    pub fn diffuse_light(&self, open: Vec3<S>) -> Vec3<S> {
        open.mul_add(self.matte, self.bounced * self.blocked)
    }

    /// What becomes of [`Uniforms::glossy_light`].
    #[inline(always)]
    pub fn glossy_light(&self, open: Vec3<S>) -> Vec3<S> {
        self.bounced.mix(open, self.glossy)
    }
}

impl Occlusion {
    /// `normal` is that of the geometry. What is found here is taken out of the surface's own
    /// occlusion, so that a crease does not darken twice.
    #[inline(always)]
    pub(super) fn surroundings<S: Simd>(
        &self,
        frame: &Uniforms,
        surface: &mut Surface<S>,
        normal: Vec3<S>,
    ) -> Surroundings<S> {
        outlined!(S, {
            let position =
                normal.mul_add(self.texel * NORMAL_OFFSET, frame.in_bounds(surface.position));
            let alpha = surface.roughness * surface.roughness;
            let mirror = (-frame.view(surface.position)).reflect(surface.normal);
            let mirror = mirror.mix(normal, alpha).normalize();
            // The lobe ends this far from its axis, in 1 - cosine. It always spans several patches.
            let lobe_width = (alpha * 3.0).clamp(32.0 / self.patches.len() as f32, 1.5);
            let sharpness = 1.0 / lobe_width;

            let (mut lit, mut light) = (Vec3::splat(1e-20), Vec3::splat(1e-20));
            let (mut seen, mut all) = (vec2(0.0, 0.0), vec2(1e-20, 1e-20));
            for (patch, map) in self.patches.iter().zip(&self.maps) {
                let cosine = normal.dot(patch.toward).max(0.0);
                if !cosine.gt(0.0).any() {
                    continue;
                }
                let visibility = map.visibility(position, normal, cosine);
                let lobe = (mirror.dot(patch.toward) - 1.0).mul_add(sharpness, 1.0).max(0.0);
                let weights = vec2(patch.solid_angle, lobe * lobe * patch.luminance);
                seen = weights.mul_add(cosine * visibility, seen);
                all = weights.mul_add(cosine, all);
                lit = Vec3::splat(patch.power).mul_add(cosine * visibility, lit);
                light = Vec3::splat(patch.power).mul_add(cosine, light);
            }
            let open = seen.x / all.x;
            surface.occlusion = (surface.occlusion / open.max(1e-3)).min(1.0);
            Surroundings {
                matte: lit / light,
                glossy: open.mul_add(1e-20, seen.y) / all.y,
                blocked: 1.0 - open,
                bounced: bounced(frame, surface, 1.0 - open),
            }
        })
    }
}

/// The light of the surfaces around a point: the sum of all bounces between them. They are taken to
/// have its colour, to be somewhat less hidden, and partly to face it.
#[inline(always)]
fn bounced<S: Simd>(frame: &Uniforms, surface: &Surface<S>, blocked: F32<S>) -> Vec3<S> {
    let sky = frame.diffuse_light(surface.normal).mix(frame.diffuse_light(-surface.normal), FACING);
    let (albedo, blocked) = (surface.color.saturate(), (blocked * blocked).min(0.9999));
    sky * albedo * (1.0 - blocked) / albedo.mul_add(-blocked, 1.0)
}
