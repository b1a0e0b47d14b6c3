//! The pipeline and its textures against independent answers, through the public API.

mod attachments;
mod cubes;
mod frames;
mod geometry;
mod model;
mod order;
mod passes;
mod primitives;
mod replay;
mod sampling;
mod shaders;
mod sorting;
mod textures;
mod varyings;
mod volumes;
mod watertight;

use std::sync::Arc;

use fastrand::Rng;
use rastile::glam::{DVec2, DVec4, UVec2, Vec4, dvec2, vec4};
use rastile::pipeline::{Antialiasing, Draw, Pass, Pipeline};
use rastile::pool::Pool;
use rastile::texture::Compare;
use rastile::{Format, Target};

const COLOR_FORMATS: [Format; 3] = [Format::Srgba8, Format::Rgba8, Format::Float];
const SAMPLINGS: [Antialiasing; 2] = [Antialiasing::None, Antialiasing::Msaa4];
const ALL_SAMPLINGS: [Antialiasing; 4] =
    [Antialiasing::None, Antialiasing::Msaa2, Antialiasing::Msaa4, Antialiasing::Msaa8];
const COMPARES: [Compare; 8] = [
    Compare::Never,
    Compare::Less,
    Compare::Equal,
    Compare::LessEqual,
    Compare::Greater,
    Compare::NotEqual,
    Compare::GreaterEqual,
    Compare::Always,
];

fn pipeline(threads: usize) -> Pipeline {
    Pipeline::new(Arc::new(Pool::new(threads).unwrap()))
}

fn target(size: UVec2, format: Format) -> Target {
    Target::with_format(size.x, size.y, format).unwrap().with_depth()
}

/// One pass into a new float target.
fn render(size: UVec2, pass: &Pass, draws: &[Draw]) -> Target {
    let mut target = target(size, Format::Float);
    pipeline(2).render(&mut target, pass, draws).unwrap();
    target
}

fn colors(target: &Target) -> Vec<DVec4> {
    target.to_float_image().pixels().map(|pixel| Vec4::from(pixel.0).as_dvec4()).collect()
}

fn same_bits(a: &Target, b: &Target) -> bool {
    a.as_bytes() == b.as_bytes()
        && a.depths() == b.depths()
        && a.stencil_values() == b.stencil_values()
}

/// The centre of every pixel, row by row.
fn centres(size: UVec2) -> impl Iterator<Item = DVec2> {
    (0..size.y).flat_map(move |y| (0..size.x).map(move |x| dvec2(x.into(), y.into()) + 0.5))
}

/// The clip position, with w = 1, of a place given in pixels.
fn at(size: UVec2, place: DVec2, depth: f64) -> Vec4 {
    let device = (place / size.as_dvec2() * 2.0 - 1.0) * dvec2(1.0, -1.0);
    device.extend(depth).extend(1.0).as_vec4()
}

fn between(rng: &mut Rng, low: f64, high: f64) -> f64 {
    low + rng.f64() * (high - low)
}

/// A place in a target, or up to `margin` pixels outside it.
fn anywhere(rng: &mut Rng, size: UVec2, margin: f64) -> DVec2 {
    size.as_dvec2().map(|side| side + 2.0 * margin) * dvec2(rng.f64(), rng.f64()) - margin
}

fn any_color(rng: &mut Rng) -> Vec4 {
    vec4(rng.f32(), rng.f32(), rng.f32(), rng.f32())
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

fn passes(compare: Compare, new: f64, stored: f64) -> bool {
    match compare {
        Compare::Never => false,
        Compare::Less => new < stored,
        Compare::Equal => new == stored,
        Compare::LessEqual => new <= stored,
        Compare::Greater => new > stored,
        Compare::NotEqual => new != stored,
        Compare::GreaterEqual => new >= stored,
        Compare::Always => true,
    }
}

fn to_srgb(linear: f64) -> f64 {
    if linear <= 0.0031308 { linear * 12.92 } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
}

fn from_srgb(encoded: f64) -> f64 {
    if encoded <= 0.04045 { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).powf(2.4) }
}

#[track_caller]
fn assert_near(found: DVec4, expected: DVec4, tolerance: f64, case: impl std::fmt::Debug) {
    assert!(found.abs_diff_eq(expected, tolerance), "{found} is not {expected}: {case:?}");
}
