//! Blurring the sky for each roughness: the first half of the split sum (Karis, "Real Shading in
//! Unreal Engine 4", 2013).
//!
//! Wide lobes are [summed](super::summed), which leaves no noise even around a sun. Only the
//! narrowest lobe is sampled.

use std::f32::consts::{PI, TAU};

use super::glossy::{GlossyMap, ROUGHNESS_STEPS};
use super::irradiance::Irradiance;
use super::resample::MIN_CELLS;
use super::sphere_map::{Field, SphereMap, fold, unfold};
use super::summed::{Summed, Texel, clusters, texels};
use crate::color::LUMINANCE;
use crate::math::{Simd, Vec2, Vec3, vec3};
use crate::pool::Pool;

/// The cells on a side of each level from 2 on.
const SUMMED_CELLS: [i32; ROUGHNESS_STEPS - 1] = [128, 64, 32, 32, 32, 32, 32];
const NARROW_SAMPLES: usize = 32;

/// The sky's strongest light as a distant one, which is what casts its shadows.
#[derive(Clone, Copy, Debug)]
pub(crate) struct KeyLight {
    pub toward: glam::Vec3,
    /// The light that it gives a surface which faces it.
    pub irradiance: glam::Vec3,
}

/// The sky as the lighting needs it.
pub struct Prefiltered {
    pub glossy: GlossyMap,
    pub irradiance: Irradiance,
    pub key: KeyLight,
}

pub fn prefilter(sharp: &SphereMap, pool: &Pool) -> Prefiltered {
    let pyramid = pyramid(sharp, pool);
    let (fine, coarse) = (texels(&pyramid[3]), texels(&pyramid[4]));
    let alpha = |level: usize| (level * level) as f32 / (ROUGHNESS_STEPS * ROUGHNESS_STEPS) as f32;

    let mut levels =
        vec![pyramid[0].clone(), SphereMap::new(256, &Sampled::new(&pyramid, alpha(1)), pool)];
    // The widest lobes have no far side on which texels could be merged.
    let (for_narrow, for_wide) = (clusters(&fine, 4), clusters(&coarse, 1));
    for (level, cells) in (2..).zip(SUMMED_CELLS) {
        let clusters = if cells > 32 { &for_narrow } else { &for_wide };
        levels.push(SphereMap::new(cells, &Summed { clusters, alpha: alpha(level) }, pool));
    }
    let step =
        |pair: &[SphereMap]| [pair[0].clone(), SphereMap::new(pair[0].cells(), &pair[1], pool)];

    // At full roughness the GGX lobe is the cosine lobe.
    let (key, diffuse) = (key_light(&fine), texels(&levels[ROUGHNESS_STEPS]));
    let diffuse = diffuse
        .iter()
        .map(|texel| (texel.direction, texel.power / texel.solid_angle, texel.solid_angle));
    Prefiltered {
        glossy: GlossyMap::new(&levels.windows(2).map(step).collect::<Vec<_>>()),
        irradiance: Irradiance::fit(diffuse, key.toward),
        key,
    }
}

/// The sky at [`MIN_CELLS`], and halved down to 32.
pub(super) fn pyramid(sharp: &SphereMap, pool: &Pool) -> Vec<SphereMap> {
    let halve = |map: &SphereMap| {
        (map.cells() > 32).then(|| SphereMap::new(map.cells() / 2, &Halved(map), pool))
    };
    let small_enough = |map: &SphereMap| map.cells() <= MIN_CELLS as i32;
    let whole = small_enough(sharp).then(|| sharp.clone());
    whole
        .into_iter()
        .chain(std::iter::successors(halve(sharp), halve).filter(small_enough))
        .collect()
}

/// A tent filter over three by three texels.
struct Halved<'a>(&'a SphereMap);

impl Field for Halved<'_> {
    #[inline(always)]
    fn light<S: Simd>(&self, place: Vec2<S>) -> Vec3<S> {
        let (half_cell, mut sum) = (1.0 / self.0.cells() as f32, Vec3::splat(0.0));
        for [x, y] in [[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, 1.0]] {
            sum += self.0.light(fold(unfold(place + glam::vec2(x, y) * half_cell)));
        }
        sum * 0.25
    }
}

/// A lobe by filtered importance sampling (Křivánek and Colbert, 2008).
struct Sampled<'a> {
    /// Directions around +Z, each with the sky whose texels are as far apart as the samples are there.
    samples: [(glam::Vec3, &'a SphereMap); NARROW_SAMPLES],
}

impl<'a> Sampled<'a> {
    fn new(pyramid: &'a [SphereMap], alpha: f32) -> Self {
        let texel_angle = 4.0 * PI / (MIN_CELLS * MIN_CELLS) as f32;
        let samples = std::array::from_fn(|index| {
            let half = ggx_half_vector(hammersley(index, NARROW_SAMPLES), alpha);
            let root = half.z * half.z * (alpha * alpha - 1.0) + 1.0;
            let sample_angle = 4.0 * PI * root * root / (alpha * alpha * NARROW_SAMPLES as f32);
            let level = 0.5 * libm::log2f(sample_angle / texel_angle) + 1.0;
            (glam::Vec3::NEG_Z.reflect(half), &pyramid[(level as usize).min(pyramid.len() - 1)])
        });
        Self { samples }
    }
}

impl Field for Sampled<'_> {
    #[inline(always)]
    fn light<S: Simd>(&self, place: Vec2<S>) -> Vec3<S> {
        let normal = unfold(place).normalize();
        let at_pole = normal.y.abs().gt(0.999_999);
        let east = vec3(1.0, 0.0, 0.0).if_else(at_pole, normal.cross(glam::Vec3::Y).normalize());
        let (north, mut sum) = (east.cross(normal), Vec3::splat(0.0));
        for (local, sky) in self.samples {
            let direction = east.mul_add(local.x, north.mul_add(local.y, normal * local.z));
            sum += sky.light(fold(direction));
        }
        sum * (1.0 / NARROW_SAMPLES as f32)
    }
}

/// One of `count` points that are evenly spread over the unit square.
pub fn hammersley(index: usize, count: usize) -> glam::Vec2 {
    let reversed = (index as u32).reverse_bits() as f32 / (1u64 << 32) as f32;
    glam::vec2((index as f32 + 0.5) / count as f32, reversed)
}

/// Turns a point of the unit square into a half vector around +Z, with the density of GGX.
pub fn ggx_half_vector(point: glam::Vec2, alpha: f32) -> glam::Vec3 {
    let tangent = alpha * (point.x / (1.0 - point.x)).sqrt();
    (glam::Vec2::from_angle(TAU * point.y) * tangent).extend(1.0).normalize()
}

/// Finds the brightest region above the horizon, and how much more light comes from its side.
fn key_light(texels: &[Texel]) -> KeyLight {
    let pull = |texel: &Texel| {
        let brightness = texel.power.dot(LUMINANCE) / texel.solid_angle;
        texel.direction * texel.direction.y.max(0.0) * brightness * brightness * texel.solid_angle
    };
    let toward = texels.iter().map(pull).sum::<glam::Vec3>().normalize_or(glam::Vec3::Y);
    let net = texels.iter().map(|texel| texel.power * texel.direction.dot(toward));
    KeyLight { toward, irradiance: net.sum::<glam::Vec3>().max(glam::Vec3::ZERO) }
}
