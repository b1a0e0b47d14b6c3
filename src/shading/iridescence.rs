//! Thin-film interference (Belcour and Barla, "A Practical Extension to Microfacet Theory for the
//! Modeling of Varying Iridescence", 2017), in the form that `KHR_materials_iridescence` gives.

use std::f32::consts::{LOG2_E, PI, TAU};

use glam::Mat3;

use super::brdf::{fresnel_schlick, schlick_weight};
use super::layers::Film;
use crate::math::{F32, Simd, Vec3, vec3};
use crate::simd::outlined;

/// The eye's response as Gaussians over wave number: the XYZ axis, height, centre and variance.
const RESPONSE: [(glam::Vec3, f32, f32, f32); 4] = [
    (glam::Vec3::X, 5.4856e-13, 1.6810e6, 4.3278e9),
    (glam::Vec3::X, 9.7470e-14, 2.2399e6, 4.5282e9),
    (glam::Vec3::Y, 4.4201e-13, 1.7953e6, 9.3046e9),
    (glam::Vec3::Z, 5.2481e-13, 2.2084e6, 6.6121e9),
];
const RESPONSE_TOTAL: f32 = 1.0685e-7;
const XYZ_TO_RGB: Mat3 = Mat3::from_cols_array(&[
    3.2404542, -0.969266, 0.0556434, -1.5371385, 1.8760108, -0.2040259, -0.4985314, 0.041556,
    1.0572252,
]);

/// The `f0` with which Schlick's formula gives the film's colour at this view angle.
#[inline(always)]
pub fn iridescent_f0<S: Simd>(film: &Film<S>, f0: Vec3<S>, n_v: F32<S>) -> Vec3<S> {
    let rise = schlick_weight(n_v).min(0.9999);
    let equivalent = (film_reflectance(film, f0, n_v) - rise) / (1.0 - rise);
    f0.mix(equivalent, film.weight.if_else(film.nanometres.gt(0.0), 0.0))
}

/// The reflectance of a film over a base whose own is `f0`.
#[inline(always)]
pub fn film_reflectance<S: Simd>(film: &Film<S>, f0: Vec3<S>, cosine: F32<S>) -> Vec3<S> {
    outlined!(S, {
        let one = F32::splat(1.0);
        let ior = one.mix(film.ior, film.nanometres.smoothstep(0.0, 0.03));
        let inner_cosine = (1.0 - (1.0 - cosine * cosine) / (ior * ior)).max(0.0).sqrt();

        let top = fresnel_schlick(f0_between(Vec3::splat(ior), one), one, cosine);
        let root = f0.max(0.0).min(0.9999).sqrt();
        let base_ior = (1.0 + root) / (1.0 - root);
        let bottom = fresnel_schlick(f0_between(base_ior, ior), one, inner_cosine);
        let shift = vec3(phase(base_ior.x, ior), phase(base_ior.y, ior), phase(base_ior.z, ior));

        let (through, round_trip) = (1.0 - top, (top * bottom).max(1e-5).min(0.9999));
        let inner = through * through * bottom / (1.0 - round_trip);
        let (mut light, mut amplitude) = (top + inner, inner - through);
        for order in [1.0, 2.0] {
            amplitude *= round_trip.sqrt();
            let path = ior * film.nanometres * inner_cosine * (2.0 * order);
            light += amplitude * 2.0 * sensitivity(path, shift * order);
        }
        light.saturate()
    })
}

#[inline(always)]
fn f0_between<S: Simd>(inner: Vec3<S>, outer: F32<S>) -> Vec3<S> {
    let ratio = (inner - outer) / (inner + outer);
    ratio * ratio
}

/// The phase that both reflections add together.
#[inline(always)]
fn phase<S: Simd>(base_ior: F32<S>, film_ior: F32<S>) -> F32<S> {
    F32::splat(TAU).if_else(base_ior.lt(film_ior), PI)
}

/// The colour that a path difference in nanometres is seen as.
#[inline(always)]
fn sensitivity<S: Simd>(path: F32<S>, shift: Vec3<S>) -> Vec3<S> {
    let (phase, mut xyz) = (path * (TAU * 1e-9), Vec3::splat(0.0));
    for (axis, height, centre, variance) in RESPONSE {
        let wave = phase.mul_add(centre, shift.dot(axis)).cos()
            * (phase * phase * (-variance * LOG2_E)).exp2();
        xyz += Vec3::splat(axis * height * (TAU * variance).sqrt() / RESPONSE_TOTAL) * wave;
    }
    XYZ_TO_RGB * xyz
}
