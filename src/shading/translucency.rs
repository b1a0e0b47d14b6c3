//! Light that a thin surface, such as a leaf, scatters out of its other side.

use std::f32::consts::PI;

use super::Uniforms;
use super::surface::Surface;
use crate::math::{F32, Simd, Vec3};
use crate::simd::outlined;

/// glTF's diffuse transmission.
pub struct Translucency<S: Simd> {
    /// The share of the diffuse light that goes through instead.
    pub weight: F32<S>,
    /// What comes out on the side that is seen, with its tint.
    pub light: Vec3<S>,
}

/// What a white Lambertian surface would reflect on the side that is not seen.
#[inline(always)]
pub fn light_behind<S: Simd>(frame: &Uniforms, surface: &Surface<S>) -> Vec3<S> {
    outlined!(S, {
        let (normal, geometric_normal) = (-surface.normal, -surface.geometric_normal);
        let back = Surface { normal, geometric_normal, ..*surface };
        let mut light = frame.diffuse_light(back.normal) * back.occlusion;
        for number in 0..frame.lights.len() {
            if let Some((toward, irradiance)) = frame.incoming(number, &back) {
                light += irradiance * (back.normal.dot(toward).saturate() * (1.0 / PI));
            }
        }
        light
    })
}
