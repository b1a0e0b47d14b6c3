//! Dividing the sky into patches, which are smaller where it is brighter (after Debevec, "A Median
//! Cut Algorithm for Light Probe Sampling", 2005).

use std::f32::consts::PI;

use glam::{Vec2, Vec3};

use crate::color::LUMINANCE;
use crate::math::{F32, Simd, vec3};
use crate::shading::{SkyPatch, Uniforms};
use crate::simd::{LANES, Level, dispatch};

const SAMPLES: usize = 4096;
const SOLID_ANGLE: f32 = 4.0 * PI / SAMPLES as f32;
/// The sky is read at a roughness whose lobe is wider than the gaps between samples.
const BLUR: f32 = 0.25;

pub(super) struct Sample {
    toward: Vec3,
    light: Vec3,
    /// Each patch gets an equal share of this.
    importance: f32,
}

/// Replaces `patches` with `count` new ones, which must be a power of two. `samples` is scratch.
pub(super) fn divide_sky(
    frame: &Uniforms,
    count: usize,
    samples: &mut Vec<Sample>,
    patches: &mut Vec<SkyPatch>,
) {
    samples.clear();
    dispatch!(Level::best(), |simd| sample_sky(simd, frame, samples));
    // Even the darkest part needs patches: it is all that some surfaces face.
    let mean = samples.iter().map(|sample| sample.importance).sum::<f32>() / SAMPLES as f32;
    for sample in samples.iter_mut() {
        sample.importance = 0.5 + sample.importance / mean.max(f32::MIN_POSITIVE);
    }
    patches.clear();
    cut(samples, count, patches);
}

#[inline(always)]
fn sample_sky<S: Simd>(_: S, frame: &Uniforms, samples: &mut Vec<Sample>) {
    for first in (0..SAMPLES).step_by(LANES) {
        let directions: [Vec3; LANES] = std::array::from_fn(|lane| spiral(first + lane));
        let [x, y, z] = [0, 1, 2].map(|axis| directions.map(|direction| direction[axis]));
        let wide = vec3::<S>(F32::load(&x), F32::load(&y), F32::load(&z));
        let light = frame.glossy_light(wide, F32::splat(BLUR));
        let (red, green, blue) = (light.x.to_array(), light.y.to_array(), light.z.to_array());
        samples.extend(directions.into_iter().enumerate().map(|(lane, toward)| {
            let light = Vec3::new(red[lane], green[lane], blue[lane]);
            Sample { toward, light, importance: light.dot(LUMINANCE) }
        }));
    }
}

/// One of the directions of a Fibonacci spiral, which are evenly spread.
fn spiral(index: usize) -> Vec3 {
    const GOLDEN_TURN: f64 = 0.381_966_011_250_105;
    let y = 1.0 - (2 * index + 1) as f32 / SAMPLES as f32;
    let angle = 2.0 * PI * (index as f64 * GOLDEN_TURN).fract() as f32;
    let around = Vec2::from_angle(angle) * (1.0 - y * y).sqrt();
    Vec3::new(around.x, y, around.y)
}

fn cut(samples: &mut [Sample], count: usize, patches: &mut Vec<SkyPatch>) {
    if count == 1 {
        let middle: Vec3 = samples.iter().map(|sample| sample.toward * sample.importance).sum();
        let power: Vec3 = samples.iter().map(|sample| sample.light * SOLID_ANGLE).sum();
        return patches.push(SkyPatch {
            toward: middle.normalize_or(Vec3::Y),
            solid_angle: samples.len() as f32 * SOLID_ANGLE,
            power,
            luminance: power.dot(LUMINANCE),
        });
    }
    let directions = || samples.iter().map(|sample| sample.toward);
    let extent = directions().fold(-Vec3::ONE, Vec3::max) - directions().fold(Vec3::ONE, Vec3::min);
    let axis = extent.max_position();
    // No two samples are equally high, so the order is complete.
    samples.sort_unstable_by(|a, b| {
        a.toward[axis].total_cmp(&b.toward[axis]).then(a.toward.y.total_cmp(&b.toward.y))
    });
    let mut left = samples.iter().map(|sample| sample.importance).sum::<f32>() / 2.0;
    let median = samples.iter().position(|sample| {
        left -= sample.importance;
        left < 0.0
    });
    let half = count / 2;
    let (low, high) = samples.split_at_mut(median.unwrap_or(0).clamp(half, samples.len() - half));
    cut(low, half, patches);
    cut(high, half, patches);
}
