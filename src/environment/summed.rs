//! A wide lobe, summed over every texel of a small copy of the sky.
//!
//! Far from its peak a lobe is low and smooth, so there a block of texels counts as one light, as in
//! Walter et al., "Lightcuts", 2005.

use super::sphere_map::{Field, SphereMap, unfold};
use crate::color::LUMINANCE;
use crate::math::{F32, Simd, Vec2, Vec3, vec2};
use crate::simd::{Level, dispatch};

/// The cosine of the angle from a lobe's peak beyond which a cluster counts as one light.
const FAR: f32 = 0.7;

/// A patch of sky.
#[derive(Clone, Copy)]
pub struct Texel {
    pub direction: glam::Vec3,
    pub solid_angle: f32,
    /// Radiance times solid angle.
    pub power: glam::Vec3,
}

/// Row by row.
pub fn texels(map: &SphereMap) -> Vec<Texel> {
    dispatch!(Level::default(), |simd| list_texels(simd, map))
}

#[inline(always)]
fn list_texels<S: Simd>(_: S, map: &SphereMap) -> Vec<Texel> {
    let (cells, step, mut texels) = (map.cells(), 2.0 / map.cells() as f32, Vec::new());
    for index in 0..(cells + 1) * (cells + 1) {
        let (x, y) = (index % (cells + 1), index / (cells + 1));
        let place = vec2::<S>(x as f32, y as f32).mul_add(step, -1.0);
        let point = unfold(place).first();
        // A texel on the square's edge has a twin, which takes half of its area.
        let share = |at: i32| if at % cells == 0 { 0.5 } else { 1.0 };
        let solid_angle =
            share(x) * share(y) * step * step / (point.length_squared() * point.length());
        let power = map.light(place).first() * solid_angle;
        texels.push(Texel { direction: point.normalize(), solid_angle, power });
    }
    texels
}

/// A square of texels.
pub struct Cluster {
    /// All their light, from where most of it is. So a sun stays in its place.
    whole: Texel,
    parts: Vec<Texel>,
}

/// Cuts the [`texels`] of a map into squares with this many on a side.
pub fn clusters(texels: &[Texel], side: usize) -> Vec<Cluster> {
    let (width, mut clusters) = (texels.len().isqrt(), Vec::new());
    for band in texels.chunks(width * side) {
        for left in (0..width).step_by(side) {
            let rows = band.chunks(width).flat_map(|row| row[left..].iter().take(side));
            let parts = Vec::from_iter(rows.copied());
            let pull = parts.iter().map(|part| part.direction * part.power.dot(LUMINANCE));
            let whole = Texel {
                direction: pull.sum::<glam::Vec3>().normalize_or(parts[0].direction),
                solid_angle: parts.iter().map(|part| part.solid_angle).sum(),
                power: parts.iter().map(|part| part.power).sum(),
            };
            clusters.push(Cluster { whole, parts });
        }
    }
    clusters
}

pub struct Summed<'a> {
    pub clusters: &'a [Cluster],
    pub alpha: f32,
}

impl Field for Summed<'_> {
    #[inline(always)]
    fn light<S: Simd>(&self, place: Vec2<S>) -> Vec3<S> {
        let (normal, slope) = (unfold(place).normalize(), (self.alpha * self.alpha - 1.0) / 2.0);
        let (mut light, mut total) = (Vec3::splat(0.0), F32::splat(0.0));
        for Cluster { whole, parts } in self.clusters {
            let is_near = parts.len() > 1 && normal.dot(whole.direction).gt(FAR).any();
            for texel in if is_near { parts } else { std::slice::from_ref(whole) } {
                // With the view along the normal, the half vector's squared cosine is (1 + cosine) / 2.
                let cosine = normal.dot(texel.direction).max(0.0);
                let root = cosine.mul_add(slope, slope + 1.0);
                let weight = cosine / (root * root);
                light = Vec3::splat(texel.power).mul_add(weight, light);
                total = weight.mul_add(texel.solid_angle, total);
            }
        }
        light / total
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::environment::{Environment, prefilter::pyramid};
    use crate::pool::Pool;
    use crate::{assets, load::Loader, simd::Portable};

    #[test]
    fn clusters_give_nearly_the_sum_over_all_texels() {
        let (pool, mut random) = (Pool::default(), fastrand::Rng::with_seed(1));
        let loader = Loader::new(&pool);
        for image in [assets::studio(&loader), assets::outdoors(&loader)] {
            let sky = Environment::new(&image.unwrap(), &pool);
            let texels = texels(&pyramid(&sky.sharp, &pool)[3]);
            let [single, clustered] = [1, 4].map(|side| clusters(&texels, side));
            let mut worst = 0f32;
            for alpha in [4.0 / 64.0, 9.0 / 64.0] {
                for _ in 0..100 {
                    let place = vec2::<Portable>(random.f32(), random.f32()) * 2.0 - 1.0;
                    let light = |clusters| Summed { clusters, alpha }.light(place).first();
                    worst =
                        worst.max((light(&clustered) / light(&single) - 1.0).abs().max_element());
                }
            }
            assert!(worst < 0.015, "{worst}");
        }
    }
}
