//! Each term against its published formula in double precision, and against the laws that it obeys.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, DVec3, dvec2, dvec3};

use super::brdf::*;
use super::iridescence::film_reflectance;
use super::layers::Film;
use crate::math::{F32, Vec2, Vec3};
use crate::simd::Portable;

const COSINES: [f64; 7] = [0.02, 0.1, 0.3, 0.49, 0.7, 0.95, 1.0];
const ALPHAS: [f64; 5] = [0.01, 0.09, 0.25, 0.6, 1.0];

fn wide(value: f64) -> F32<Portable> {
    F32::splat(value as f32)
}

fn wide3(value: DVec3) -> Vec3<Portable> {
    Vec3::splat(value.as_vec3())
}

fn cases() -> impl Iterator<Item = (f64, f64)> {
    COSINES.into_iter().flat_map(|cosine| ALPHAS.map(|alpha| (cosine, alpha)))
}

fn direction(cosine: f64, turn: f64) -> DVec3 {
    (DVec2::from_angle(turn) * (1.0 - cosine * cosine).sqrt()).extend(cosine)
}

#[track_caller]
fn assert_close(found: F32<Portable>, expected: f64) {
    let found = f64::from(found.first());
    assert!((found - expected).abs() <= 2e-4 * expected.abs() + 1e-6, "{found} is not {expected}");
}

fn over_hemisphere(function: impl Fn(DVec3) -> F32<Portable>) -> f64 {
    let (rings, sectors) = (200, 48);
    let cell = |index: i32| {
        let angle = (f64::from(index / sectors) + 0.5) / f64::from(rings) * PI / 2.0;
        let turn = (f64::from(index % sectors) + 0.5) / f64::from(sectors) * TAU;
        f64::from(function(direction(angle.cos(), turn)).first()) * angle.sin()
    };
    (0..rings * sectors).map(cell).sum::<f64>() * PI * PI / f64::from(rings * sectors)
}

fn schlick(f0: f64, cosine: f64) -> f64 {
    f0 + (1.0 - f0) * (1.0 - cosine).powi(5)
}

/// Smith's masking of both directions over `4·n_l·n_v`.
fn smith(light: DVec3, view: DVec3, alpha: DVec2) -> f64 {
    let lambda =
        |w: DVec3| ((1.0 + (w.truncate() * alpha / w.z).length_squared()).sqrt() - 1.0) / 2.0;
    1.0 / ((1.0 + lambda(light) + lambda(view)) * 4.0 * light.z * view.z)
}

fn ggx(half: DVec3, alpha: DVec2) -> f64 {
    let slope = (half.truncate() / alpha / half.z).length_squared();
    1.0 / (PI * alpha.x * alpha.y * half.z.powi(4) * (1.0 + slope).powi(2))
}

#[test]
fn fresnel_follows_schlick() {
    assert!((f0_of_ior(1.5) - 0.04).abs() < 1e-7 && f0_of_ior(0.0) == 1.0);
    for (cosine, f0) in cases() {
        assert_close(
            fresnel_schlick(wide3(DVec3::splat(f0)), wide(1.0), wide(cosine)).x,
            schlick(f0, cosine),
        );
    }
}

#[test]
fn ggx_follows_walter_and_heitz() {
    for (cosine, alpha) in cases() {
        let (one, even, stretched) =
            (direction(cosine, 1.0), DVec2::splat(alpha), dvec2(0.7, alpha));
        let wide_alpha = Vec2::splat(stretched.as_vec2());
        assert_close(distribution_ggx(wide(1.0 - cosine * cosine), wide(alpha)), ggx(one, even));
        assert_close(distribution_ggx_anisotropic(wide3(one), wide_alpha), ggx(one, stretched));
        for other in COSINES.map(|cosine| direction(cosine, 2.5)) {
            assert_close(
                visibility_smith_ggx(wide(one.z), wide(other.z), wide(alpha)),
                smith(one, other, even),
            );
            let found = visibility_smith_ggx_anisotropic(wide3(one), wide3(other), wide_alpha);
            assert_close(found, smith(one, other, stretched));
        }
    }
}

#[test]
fn sheen_follows_estevez_and_kulla() {
    for (cosine, alpha) in cases() {
        let sine = (1.0 - cosine * cosine).sqrt();
        let expected = (2.0 + 1.0 / alpha) * sine.powf(1.0 / alpha) / TAU;
        assert_close(distribution_charlie(wide(sine * sine), wide(alpha)), expected);

        let fit = [
            (25.3245, 21.5473),
            (3.32435, 3.82987),
            (0.16801, 0.19823),
            (-1.27393, -1.9776),
            (-4.85967, -4.32054),
        ];
        let smoothness = (1.0 - alpha).powi(2);
        let [a, b, c, d, e] =
            fit.map(|(smooth, rough)| smooth * smoothness + rough * (1.0 - smoothness));
        let l = |x: f64| a / (1.0 + b * x.powf(c)) + d * x + e;
        let lambda = |x: f64| if x < 0.5 { l(x) } else { 2.0 * l(0.5) - l(1.0 - x) }.exp();
        for other in COSINES {
            let expected = 1.0 / ((1.0 + lambda(cosine) + lambda(other)) * 4.0 * cosine * other);
            assert_close(visibility_charlie(wide(cosine), wide(other), wide(alpha)), expected);
        }
    }
}

#[test]
fn microfacets_cover_their_surface_once() {
    for alpha in &ALPHAS[1..] {
        let stretched = Vec2::splat(glam::vec2(0.5, *alpha as f32));
        let sine_squared = |half: DVec3| wide(1.0 - half.z * half.z);
        for area in [
            over_hemisphere(|half| {
                distribution_ggx(sine_squared(half), wide(*alpha)) * wide(half.z)
            }),
            over_hemisphere(|half| {
                distribution_charlie(sine_squared(half), wide(*alpha)) * wide(half.z)
            }),
            over_hemisphere(|half| {
                distribution_ggx_anisotropic(wide3(half), stretched) * wide(half.z)
            }),
        ] {
            assert!((area - 1.0).abs() < 5e-3, "{area} at {alpha}");
        }
    }
}

#[test]
fn blinns_highlight_keeps_its_energy() {
    for shininess in [2.0, 20.0, 500.0] {
        for cosine in COSINES {
            let expected = (shininess + 8.0) / (8.0 * PI) * cosine.powf(shininess);
            assert_close(highlight_blinn_phong(wide(cosine), wide(shininess)), expected);
        }
        let energy = over_hemisphere(|light| {
            highlight_blinn_phong(wide((light + DVec3::Z).normalize().z), wide(shininess))
                * wide(light.z)
        });
        assert!((0.99..1.08).contains(&energy), "{energy} at {shininess}");
    }
}

#[test]
fn absorption_follows_beer_and_lambert() {
    for (color, distance) in cases() {
        let found = beer_lambert(glam::Vec3::splat(color as f32), 0.4, wide(distance));
        assert_close(found.x, color.powf(distance / 0.4));
    }
    assert_close(beer_lambert(glam::Vec3::ZERO, f32::INFINITY, wide(3.0)).x, 1.0);
}

/// The sum of `KHR_materials_iridescence`, over a grey base.
fn thin_film(ior: f64, nanometres: f64, f0: f64, cosine: f64) -> DVec3 {
    let between = |a: f64, b: f64| ((a - b) / (a + b)).powi(2);
    let inner = (1.0 - (1.0 - cosine * cosine) / (ior * ior)).sqrt();
    let base_ior = (1.0 + f0.sqrt()) / (1.0 - f0.sqrt());
    let (r12, r23) = (schlick(between(ior, 1.0), cosine), schlick(between(base_ior, ior), inner));
    let phi = PI + if base_ior < ior { PI } else { 0.0 };
    let rest = (1.0 - r12).powi(2) * r23 / (1.0 - r12 * r23);
    let order = |m: f64| {
        let phase = TAU * m * 2.0 * ior * nanometres * inner * 1e-9;
        let lobe = |height: f64, centre: f64, variance: f64| {
            let wave = (centre * phase + m * phi).cos() * (-variance * phase * phase).exp();
            height * (TAU * variance).sqrt() * wave / 1.0685e-7
        };
        let x = lobe(5.4856e-13, 1.681e6, 4.3278e9) + lobe(9.747e-14, 2.2399e6, 4.5282e9);
        let xyz =
            dvec3(x, lobe(4.4201e-13, 1.7953e6, 9.3046e9), lobe(5.2481e-13, 2.2084e6, 6.6121e9));
        let rgb = dvec3(
            xyz.dot(dvec3(3.2404542, -1.5371385, -0.4985314)),
            xyz.dot(dvec3(-0.969266, 1.8760108, 0.041556)),
            xyz.dot(dvec3(0.0556434, -0.2040259, 1.0572252)),
        );
        2.0 * (rest - (1.0 - r12)) * (r12 * r23).sqrt().powf(m) * rgb
    };
    (r12 + rest + order(1.0) + order(2.0)).clamp(DVec3::ZERO, DVec3::ONE)
}

#[test]
fn a_thin_film_follows_belcour_and_barla() {
    for (ior, nanometres, f0) in
        [(1.3, 400.0, 0.04), (1.8, 250.0, 0.04), (1.5, 900.0, 0.7), (2.0, 60.0, 0.3)]
    {
        let film = Film { weight: wide(1.0), ior: ior as f32, nanometres: wide(nanometres) };
        for cosine in COSINES {
            let found = film_reflectance(&film, wide3(DVec3::splat(f0)), wide(cosine)).first();
            let expected = thin_film(ior, nanometres, f0, cosine);
            assert!(found.as_dvec3().abs_diff_eq(expected, 1e-3), "{found} is not {expected}");
        }
    }
}
