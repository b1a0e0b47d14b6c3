//! Light through a surface, looked up in a picture of what is behind it.

use super::brdf::beer_lambert;
use super::material::MaterialShader;
use super::surface::Surface;
use crate::math::{F32, Mask, Simd, Transform, Vec3, Vec4, vec3};
use crate::simd::outlined;
use crate::target::Target;
use crate::texture::{Coords, Sampler, Texture, Wrap};

/// The scene without its nearest transmissive surfaces, in scene light.
#[derive(Clone, Copy)]
pub struct TransmissionMap<'a> {
    pub picture: &'a Texture,
    pub stage_to_clip: glam::Mat4,
    /// World units per unit of stage space.
    pub stage_radius: f32,
}

/// The depths of a pass's nearest surfaces, which it then leaves out (Everitt, "Interactive
/// Order-Independent Transparency", 2001).
#[derive(Clone, Copy)]
pub struct Peel<'a> {
    pub nearest: &'a Target,
    pub reverse_z: bool,
}

impl Peel<'_> {
    /// `fragment` is as [`Fragment::position`](crate::shader::Fragment::position).
    #[inline(always)]
    pub(super) fn is_behind<S: Simd>(&self, fragment: Vec4<S>) -> Mask<S> {
        // A fragment's depth is found by other arithmetic than the stored one.
        const ROUNDING: f32 = 1e-5;
        let index = fragment.y.to_i32() * self.nearest.width() as i32 + fragment.x.to_i32();
        let nearest = index.gather(&self.nearest.depth)[0].as_f32_bits();
        let beyond = if self.reverse_z { nearest - fragment.z } else { fragment.z - nearest };
        beyond.gt(nearest * ROUNDING)
    }
}

pub struct Transmission<S: Simd> {
    /// The share of the diffuse light that goes through instead.
    pub weight: F32<S>,
    /// What comes out, before the surface tints it.
    pub light: Vec3<S>,
}

impl MaterialShader<'_> {
    /// `thickness` is the value of the thickness map.
    #[inline(always)]
    pub(super) fn transmission<S: Simd>(
        &self,
        surface: &Surface<S>,
        weight: F32<S>,
        thickness: F32<S>,
    ) -> Transmission<S> {
        let factors = &self.material.factors;
        let axes = self.mesh.to_offset.matrix3;
        let scale = (axes.x_axis.length() + axes.y_axis.length() + axes.z_axis.length()) / 3.0;
        let distance = thickness * (factors.thickness * scale);

        let ior = factors.ior.max(1.0);
        let mut light = self.refracted(surface, ior, distance);
        if factors.thickness == 0.0 {
            return Transmission { weight, light };
        }
        if factors.dispersion > 0.0 {
            let spread = (ior - 1.0) * 0.025 * factors.dispersion;
            let red = self.refracted(surface, (ior - spread).max(1.0), distance).x;
            light = vec3(red, light.y, self.refracted(surface, ior + spread, distance).z);
        }
        if let Some(behind) = &self.frame.behind {
            light *= beer_lambert(
                factors.attenuation_color,
                factors.attenuation_distance,
                distance * behind.stage_radius,
            );
        }
        Transmission { weight, light }
    }

    /// What is seen along a ray that bends at the surface and leaves after `distance`.
    #[inline(always)]
    fn refracted<S: Simd>(&self, surface: &Surface<S>, ior: f32, distance: F32<S>) -> Vec3<S> {
        outlined!(S, {
            let ray = (-self.frame.view(surface.position)).refract(surface.normal, 1.0 / ior);
            // A surface that does not bend light cannot blur it either.
            let roughness = surface.roughness * (2.0 * ior - 2.0).clamp(0.0, 1.0);
            let Some(TransmissionMap { picture, stage_to_clip, .. }) = &self.frame.behind else {
                return self.frame.glossy_light(ray, roughness);
            };
            let exit = stage_to_clip.apply(ray.mul_add(distance, surface.position));
            let uv = (exit.xy() / exit.w).mul_add(glam::vec2(0.5, -0.5), 0.5);
            let level = roughness * (picture.levels() - 1) as f32;
            picture
                .sample(
                    &Sampler::TRILINEAR.wrap(Wrap::Edge, Wrap::Edge),
                    Coords::at_level(uv, level),
                )
                .xyz()
        })
    }
}
