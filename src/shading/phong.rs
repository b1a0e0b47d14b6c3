//! The Blinn-Phong model, with its parameters derived from the glTF material.

use std::f32::consts::PI;

use super::Uniforms;
use super::brdf::highlight_blinn_phong;
use super::light::NearLights;
use super::surface::Surface;
use super::surroundings::Surroundings;
use crate::math::{Simd, Vec3};

/// The light that leaves a surface toward the eye. The sky gives ambient light and one highlight.
#[inline(always)]
pub fn shade<S: Simd>(
    (frame, lights): (&Uniforms, &NearLights),
    surface: &Surface<S>,
    surroundings: Option<Surroundings<S>>,
) -> Vec3<S> {
    let (view, mut ambient) = (frame.view(surface.position), frame.diffuse_light(surface.normal));
    let (mut gloss, mut open) = (Vec3::splat(0.0), surface.occlusion);
    if let Some(sky) = &frame.sky {
        let (key, toward) = (sky.key(), Vec3::splat(sky.key().toward));
        gloss =
            highlight(surface, view, toward) * key.irradiance * surface.normal.dot(toward).max(0.0);
    }
    if let Some(surroundings) = surroundings {
        (ambient, gloss) = (surroundings.diffuse_light(ambient), gloss * surroundings.matte);
        open = surroundings.occlusion;
    }
    let mut light = surface.color.mul_add(ambient, gloss) * open;
    for place in 0..lights.len() {
        let Some((toward, irradiance)) = frame.incoming(lights.number(place), surface) else {
            continue;
        };
        let reflectance = surface.color.mul_add(1.0 / PI, highlight(surface, view, toward));
        light += reflectance * irradiance * surface.normal.dot(toward).max(0.0);
    }
    light + surface.emissive
}

#[inline(always)]
fn highlight<S: Simd>(surface: &Surface<S>, view: Vec3<S>, toward_light: Vec3<S>) -> Vec3<S> {
    // The exponent whose lobe is as wide as that of GGX.
    let alpha = surface.roughness * surface.roughness;
    let shininess = (2.0 / (alpha * alpha) - 2.0).clamp(2.0, 2048.0);
    let n_h = surface.normal.dot((view + toward_light).normalize());
    Vec3::splat(0.04).mix(surface.color, surface.metallic) * highlight_blinn_phong(n_h, shininess)
}
