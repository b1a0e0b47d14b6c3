//! The default model's textures.

use std::f32::consts::TAU;

use rastile::glam::{FloatExt, Vec2, Vec3, vec2, vec3};
use rastile::image::{Rgb, RgbImage};

use crate::pattern::{fractal, ramp, repeat};
use crate::rocket::{PORTHOLES, hull_profile};

pub const RED: Vec3 = vec3(0.62, 0.035, 0.022);
const CREAM: Vec3 = vec3(0.8, 0.73, 0.58);
const TEAL: Vec3 = vec3(0.012, 0.17, 0.22);
const TIN: Vec3 = vec3(0.74, 0.75, 0.77);

const SIZE: u32 = 1024;
/// About one texel, in model units.
const SOFT: f32 = 0.002;
/// The heights at which the hull's plates meet.
const SEAMS: [f32; 3] = [0.36, 0.8, 1.68];

pub struct HullMaps {
    pub colour: RgbImage,
    /// Occlusion, roughness and metalness.
    pub surface: RgbImage,
    pub normal: RgbImage,
}

pub fn hull() -> HullMaps {
    let at = |x, y| vec2(x as f32 + 0.5, (SIZE - y) as f32 - 0.5) / SIZE as f32;
    let map =
        |texel: fn(Vec2) -> Vec3| RgbImage::from_fn(SIZE, SIZE, |x, y| bytes(texel(at(x, y))));
    HullMaps {
        colour: map(|uv| srgb(Spot::at(uv).colour())),
        surface: map(|uv| Spot::at(uv).surface()),
        normal: map(|uv| normal(uv) * 0.5 + 0.5),
    }
}

fn normal(uv: Vec2) -> Vec3 {
    let slope = |step: Vec2| {
        let (ahead, behind) = (Spot::at(uv + step), Spot::at(uv - step));
        (ahead.relief() - behind.relief()) / ahead.position().distance(behind.position())
    };
    let step = 0.5 / SIZE as f32;
    vec3(-slope(Vec2::X * step), -slope(Vec2::Y * step), 1.0).normalize()
}

/// A place on the hull.
struct Spot {
    /// The angle from the front, in turns.
    angle: f32,
    radius: f32,
    height: f32,
}

impl Spot {
    fn at(uv: Vec2) -> Self {
        let profile = hull_profile(uv.y);
        Self { angle: uv.x - 0.5, radius: profile.x, height: profile.y }
    }

    fn position(&self) -> Vec3 {
        let around = Vec2::from_angle(self.angle * TAU) * self.radius;
        vec3(around.y, self.height, around.x)
    }

    /// The distance around the hull to the nearest of `count` meridians, turned by `phase` steps.
    fn beside_meridian(&self, count: f32, phase: f32) -> f32 {
        repeat(self.angle + phase / count, 1.0 / count).abs() * TAU * self.radius
    }

    fn between(&self, low: f32, high: f32) -> f32 {
        inside((low - self.height).max(self.height - high))
    }

    fn beside_ring_seam(&self) -> f32 {
        SEAMS.iter().map(|seam| (self.height - seam).abs()).fold(f32::MAX, f32::min)
    }

    fn beside_long_seam(&self) -> f32 {
        let plated = (SEAMS[1]..SEAMS[2]).contains(&self.height);
        if plated { self.beside_meridian(6.0, 0.5) } else { f32::MAX }
    }

    fn beside_seam(&self) -> f32 {
        self.beside_ring_seam().min(self.beside_long_seam())
    }

    /// The distance to the edge of the nearest rivet.
    fn beside_rivet(&self) -> f32 {
        let ring = vec2(self.beside_meridian(36.0, 0.5), self.beside_ring_seam() - 0.034);
        let row =
            vec2(self.beside_long_seam().min(1.0) - 0.03, repeat(self.height - SEAMS[1], 0.088));
        let row = if self.beside_ring_seam() > 0.06 { row.length() } else { f32::MAX };
        ring.length().min(row) - 0.012
    }

    fn relief(&self) -> f32 {
        let groove = ramp(0.009, 0.0, self.beside_seam());
        let rivet = ramp(0.003, -0.012, self.beside_rivet());
        let rib = ramp(0.022, 0.0, self.beside_meridian(36.0, 0.0));
        let ribbed = ramp(0.04, 0.06, self.height) * ramp(0.3, 0.28, self.height);
        0.007 * rivet - 0.005 * groove - 0.008 * rib * ribbed
    }

    /// How much metal shows: on the tail, on rivets and where the paint has chipped.
    fn bare(&self) -> f32 {
        let wear = fractal(self.position() * 22.0, 3) * 0.035 - 0.003;
        let chipped = inside(self.beside_seam() - wear);
        inside(self.height - SEAMS[0]).max(inside(self.beside_rivet())).max(chipped)
    }

    fn grime(&self) -> f32 {
        let from_frame = |(v, radius): (f32, f32)| {
            let offset = vec2(self.beside_meridian(2.0, 0.0), self.height - hull_profile(v).y);
            ramp(0.075, 0.02, offset.length() - radius)
        };
        let frames = PORTHOLES.map(from_frame).into_iter().fold(0.0, f32::max);
        let rivets = ramp(0.008, 0.0, self.beside_rivet().abs());
        ramp(0.007, 0.001, self.beside_seam()).max(0.6 * frames).max(0.4 * rivets)
    }

    fn colour(&self) -> Vec3 {
        let star = star(vec2(self.beside_meridian(12.0, 0.0), self.height - 0.58), 0.075);
        let teal = self.between(0.46, 0.7) * inside(-star)
            + self.between(0.425, 0.44)
            + self.between(0.72, 0.735);
        let paint = CREAM.lerp(TEAL, teal).lerp(RED, inside(SEAMS[2] - self.height));
        paint.lerp(TIN, self.bare()) * (1.0 - 0.55 * self.grime())
    }

    fn surface(&self) -> Vec3 {
        let roughness = 0.2.lerp(0.3, self.bare()).lerp(0.6, self.grime());
        vec3(1.0 - 0.5 * self.grime(), roughness, self.bare())
    }
}

/// Coverage from a signed distance that is negative inside.
fn inside(distance: f32) -> f32 {
    ramp(SOFT, -SOFT, distance)
}

/// The signed distance to the nearest edge of a five-pointed star.
fn star(point: Vec2, radius: f32) -> f32 {
    let from_tip = repeat(libm::atan2f(point.x, point.y), TAU / 5.0).abs();
    let folded = Vec2::from_angle(from_tip) * point.length();
    (folded - vec2(radius, 0.0)).dot(Vec2::from_angle(TAU / 5.0))
}

pub fn walnut() -> RgbImage {
    RgbImage::from_fn(512, 512, |x, y| {
        let point = vec3(x as f32, y as f32, 0.0) / 512.0;
        let rings = point.y * 17.0 + 3.0 * fractal(point * vec3(1.3, 3.5, 1.0), 3);
        let late_wood = ramp(0.4, 0.0, repeat(rings, 1.0).abs());
        let pores = fractal(point * vec3(9.0, 170.0, 1.0), 2);
        let colour = vec3(0.21, 0.085, 0.032).lerp(vec3(0.095, 0.036, 0.015), late_wood);
        bytes(srgb(colour * (1.0 + 0.5 * pores)))
    })
}

fn srgb(linear: Vec3) -> Vec3 {
    linear.map(|value| match value {
        ..=0.003_130_8 => 12.92 * value,
        _ => 1.055 * libm::powf(value, 1.0 / 2.4) - 0.055,
    })
}

fn bytes(value: Vec3) -> Rgb<u8> {
    Rgb((value * 255.0).round().to_array().map(|channel| channel as u8))
}
