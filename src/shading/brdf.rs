//! The terms of the reflection models, one to a function. `alpha` is roughness squared, and names
//! such as `n_h` are cosines between the normal, the half vector, the light and the view.

use std::f32::consts::{LOG2_E, PI, TAU};

use crate::math::{F32, Simd, Vec2, Vec3};
use crate::simd::outlined;

/// Reflectance at normal incidence between air and a medium.
pub fn f0_of_ior(ior: f32) -> f32 {
    let ratio = (ior - 1.0) / (ior + 1.0);
    ratio * ratio
}

/// How far reflectance has risen toward its grazing value (Schlick 1994).
#[inline(always)]
pub fn schlick_weight<S: Simd>(cosine: F32<S>) -> F32<S> {
    let x = (1.0 - cosine).saturate();
    (x * x) * (x * x) * x
}

#[inline(always)]
pub fn fresnel_schlick<S: Simd>(f0: Vec3<S>, f90: F32<S>, v_h: F32<S>) -> Vec3<S> {
    f0.mix(f90, schlick_weight(v_h))
}

/// Walter et al., "Microfacet Models for Refraction through Rough Surfaces", 2007. It takes the
/// squared sine, as `1 - n_h²` would cancel to nothing in a narrow lobe.
#[inline(always)]
pub fn distribution_ggx<S: Simd>(sine_squared: F32<S>, alpha: F32<S>) -> F32<S> {
    let root = alpha / sine_squared.mix(1.0, alpha * alpha);
    root * root * (1.0 / PI)
}

/// Height-correlated masking over `4·n_l·n_v` (Heitz, "Understanding the Masking-Shadowing
/// Function", 2014).
#[inline(always)]
pub fn visibility_smith_ggx<S: Simd>(n_l: F32<S>, n_v: F32<S>, alpha: F32<S>) -> F32<S> {
    let view = n_l * (n_v * n_v).mix(1.0, alpha * alpha).sqrt();
    let light = n_v * (n_l * n_l).mix(1.0, alpha * alpha).sqrt();
    0.5 / (view + light).max(1e-7)
}

/// Burley, "Physically Based Shading at Disney", 2012. `half` is in the frame of the anisotropy.
#[inline(always)]
pub fn distribution_ggx_anisotropic<S: Simd>(half: Vec3<S>, alpha: Vec2<S>) -> F32<S> {
    let stretched = half / alpha.extend(1.0);
    let length_squared = stretched.dot(stretched);
    1.0 / (alpha.x * alpha.y * length_squared * length_squared * PI).max(1e-20)
}

/// Heitz 2014, with `light` and `view` in the frame of the anisotropy.
#[inline(always)]
pub fn visibility_smith_ggx_anisotropic<S: Simd>(
    light: Vec3<S>,
    view: Vec3<S>,
    alpha: Vec2<S>,
) -> F32<S> {
    let stretch = alpha.extend(1.0);
    0.5 / light.z.mul_add((view * stretch).length(), view.z * (light * stretch).length()).max(1e-7)
}

/// Estevez and Kulla, "Production Friendly Microfacet Sheen BRDF", 2017.
#[inline(always)]
pub fn distribution_charlie<S: Simd>(sine_squared: F32<S>, alpha: F32<S>) -> F32<S> {
    let sharpness = 1.0 / alpha;
    (sharpness + 2.0) * sine_squared.pow(sharpness * 0.5) * (1.0 / TAU)
}

/// Estevez and Kulla 2017, over `4·n_l·n_v`.
#[inline(always)]
pub fn visibility_charlie<S: Simd>(n_l: F32<S>, n_v: F32<S>, alpha: F32<S>) -> F32<S> {
    let hidden = 1.0 + lambda_charlie(n_l, alpha) + lambda_charlie(n_v, alpha);
    1.0 / (hidden * n_l * n_v * 4.0).max(1e-7)
}

/// The paper's fit of Smith's Λ, whose logarithm is mirrored about a cosine of one half.
#[inline(always)]
fn lambda_charlie<S: Simd>(cosine: F32<S>, alpha: F32<S>) -> F32<S> {
    outlined!(S, {
        let smoothness = (1.0 - alpha) * (1.0 - alpha);
        let near = log_lambda_charlie(cosine.min(1.0 - cosine), smoothness);
        let mirrored = log_lambda_charlie(F32::splat(0.5), smoothness) * 2.0 - near;
        (near.if_else(cosine.lt(0.5), mirrored) * LOG2_E).exp2()
    })
}

#[inline(always)]
fn log_lambda_charlie<S: Simd>(cosine: F32<S>, smoothness: F32<S>) -> F32<S> {
    let abc = Vec3::splat(glam::vec3(21.5473, 3.82987, 0.19823))
        .mix(glam::vec3(25.3245, 3.32435, 0.16801), smoothness);
    let line =
        Vec2::splat(glam::vec2(-1.9776, -4.32054)).mix(glam::vec2(-1.27393, -4.85967), smoothness);
    abc.x / abc.y.mul_add(cosine.pow(abc.z), 1.0) + line.x.mul_add(cosine, line.y)
}

/// Blinn's highlight, scaled to keep its energy as it narrows.
#[inline(always)]
pub fn highlight_blinn_phong<S: Simd>(n_h: F32<S>, shininess: F32<S>) -> F32<S> {
    (shininess + 8.0) * n_h.pow(shininess) * (1.0 / (8.0 * PI))
}

/// What is left of light after `distance` in a medium that leaves `color` after `reference`.
#[inline(always)]
pub fn beer_lambert<S: Simd>(color: glam::Vec3, reference: f32, distance: F32<S>) -> Vec3<S> {
    let color = Vec3::<S>::splat(color);
    (Vec3 { x: color.x.log2(), y: color.y.log2(), z: color.z.log2() } * (distance / reference))
        .exp2()
}
