//! The two embedded skies, as radiance by direction.

use std::f32::consts::{PI, TAU};

use rastile::glam::{FloatExt, Vec3, vec2, vec3};
use rastile::image::{Rgb, Rgb32FImage};

use crate::pattern::{fractal, ramp};

/// Samples a sky four times a pixel into a panorama of this height.
pub fn panorama(height: u32, sky: fn(Vec3) -> Vec3) -> Rgb32FImage {
    Rgb32FImage::from_fn(2 * height, height, |x, y| {
        let samples = [(0.375, 0.125), (0.875, 0.375), (0.125, 0.625), (0.625, 0.875)].map(|at| {
            let (u, v) =
                ((x as f32 + at.0) / height as f32 / 2.0, (y as f32 + at.1) / height as f32);
            let (around, down) = (libm::sincosf((u - 0.5) * TAU), libm::sincosf(v * PI));
            sky(vec3(around.1 * down.0, down.1, around.0 * down.0))
        });
        Rgb((samples.into_iter().sum::<Vec3>() / 4.0).to_array())
    })
}

/// The direction at an azimuth from +Z toward +X and an elevation, both in degrees.
fn toward(azimuth: f32, elevation: f32) -> Vec3 {
    let (around, up) = (libm::sincosf(azimuth.to_radians()), libm::sincosf(elevation.to_radians()));
    vec3(around.0 * up.1, up.0, around.1 * up.1)
}

/// A seamless grey room with soft boxes, arranged for a camera at an azimuth of 35°.
///
/// The top, the front and the right side of a box each get a clearly different amount of light.
/// The lamps hang well above the horizon, so that level and raised views see only the backdrop,
/// which is dark enough to set off white and grey models and light enough for black ones.
pub fn studio(direction: Vec3) -> Vec3 {
    let room = 0.15.lerp(0.27, ramp(-0.75, -0.05, direction.y));
    let room = room.lerp(0.14, ramp(0.2, 0.55, direction.y));
    let halo = 0.07 * ramp(0.86, 1.01, direction.dot(toward(215.0, -19.0)));
    let front = ramp(-0.3, 0.9, direction.dot(toward(25.0, 5.0)));
    let bounce = 0.45 * front * ramp(-0.25, 0.15, direction.y) * ramp(0.7, 0.3, direction.y);
    // What the front and the top of a polished box mirror, or it would vanish into the backdrop.
    let pools = 0.2 * ramp(0.75, 1.0, direction.dot(toward(-35.0, -24.0)))
        + 0.4 * ramp(0.93, 1.0, direction.dot(toward(215.0, 27.0)));
    let key = 8.5 * soft_box(direction, toward(-12.0, 39.0), [0.33, 0.25]);
    let fill = 2.4 * soft_box(direction, toward(85.0, 33.0), [0.3, 0.2]);
    let rim = 6.0 * soft_box(direction, toward(190.0, 50.0), [0.52, 0.15]);
    let side = 3.8 * soft_box(direction, toward(-100.0, 35.0), [0.24, 0.22]);
    vec3(0.95, 1.0, 1.08) * (room + halo) + bounce + pools + key + fill + rim + side
}

/// A rounded rectangle of light that is brightest in the middle. Its half size is at unit distance.
fn soft_box(direction: Vec3, centre: Vec3, half_size: [f32; 2]) -> f32 {
    let right = Vec3::Y.cross(centre).normalize();
    let on_plane = direction / direction.dot(centre).max(1e-3);
    let place = vec2(on_plane.dot(right), on_plane.dot(centre.cross(right))).abs();
    let outside = (place - vec2(half_size[0], half_size[1]) + 0.08).max(vec2(0.0, 0.0)).length();
    let facing = ramp(0.0, 0.1, direction.dot(centre));
    facing * ramp(0.11, 0.05, outside) * (1.0 - 0.6 * place.length_squared()).max(0.0)
}

/// An afternoon on a calm lake among hills.
pub fn outdoors(direction: Vec3) -> Vec3 {
    if direction.y >= 0.0 {
        return above_water(direction);
    }
    let on_water = direction / (0.02 - direction.y);
    let ripple = 0.02 * fractal(on_water * 5.0, 2) * ramp(0.0, -0.2, direction.y);
    let mirrored = vec3(direction.x, (ripple - direction.y).abs(), direction.z).normalize();
    let reflectance = 0.22.lerp(0.85, libm::powf(1.0 + direction.y, 3.0));
    vec3(0.035, 0.1, 0.11).lerp(above_water(mirrored).min(Vec3::splat(4.0)), reflectance)
}

const HAZE: Vec3 = vec3(0.74, 0.8, 0.86);

fn above_water(direction: Vec3) -> Vec3 {
    let sun = toward(-15.0, 38.0);
    let from_sun = direction.distance(sun);
    let blue = vec3(0.1, 0.25, 0.66).lerp(HAZE, libm::expf(-4.5 * direction.y));
    let sunlight = 1.3 * libm::expf(-7.0 * from_sun) + 900.0 * ramp(0.034, 0.026, from_sun);
    let clear = blue + vec3(1.0, 0.9, 0.74) * sunlight;
    let (cloud, cover) = clouds(direction, sun);
    let sky = clear.lerp(cloud, cover * ramp(0.05, 0.25, from_sun));
    // From the farthest range to the nearest: its height, how rugged it is, and its haze.
    let ranges = [(0.075, 2.2, 0.55), (0.04, 3.4, 0.28), (0.012, 5.0, 0.1)];
    ranges.into_iter().fold(sky, |behind, (height, rugged, haze)| {
        let around = direction.with_y(0.0).normalize_or_zero() * rugged;
        let ridge = height * (1.0 + 1.7 * fractal(around, 5));
        let land = vec3(0.05, 0.09, 0.045) * (1.0 + fractal(direction * 45.0, 3));
        let hill = land.lerp(HAZE * vec3(0.62, 0.72, 0.9), haze);
        behind.lerp(hill, ramp(0.002, -0.002, direction.y - ridge))
    })
}

/// The colour of the cloud layer, and how much of the sky it covers.
fn clouds(direction: Vec3, sun: Vec3) -> (Vec3, f32) {
    let place = (direction / (direction.y + 0.18)).with_y(3.7) * 1.5;
    let density = fractal(place, 6);
    let shade = ramp(0.05, 0.6, fractal(place + sun.with_y(0.0) * 0.12, 4));
    let colour = vec3(1.2, 1.16, 1.1).lerp(vec3(0.58, 0.63, 0.72), shade);
    (colour, ramp(0.04, 0.3, density) * ramp(0.02, 0.16, direction.y))
}
