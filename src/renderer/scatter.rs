//! Points spread evenly over all the solid surfaces of a world, hidden ones too.

use std::array::from_fn;
use std::ops::Range;

use glam::{DMat4, UVec2, Vec2, Vec3};

use super::pass::{Selection, WorldPass};
use super::summary::Summary;
use super::view::{Stage, View};
use super::{Request, Settings};
use crate::Result;
use crate::math::{F32, I32, Simd, vec2};
use crate::pipeline::Pipeline;
use crate::shading::{MaterialShader, Uniforms};
use crate::simd::{LANES, dispatch};

/// The most triangles of one task.
const RUN: usize = 8192;
/// Steps of the golden ratio fill the range from 0 to 1 evenly, however many are taken.
pub(super) const GOLDEN_STEP: f64 = 0.618_033_988_749_895;

/// A point of a surface, in the sphere around the objects.
#[derive(Clone, Copy)]
pub(super) struct Sample {
    pub position: Vec3,
    pub normal: Vec3,
    pub is_two_sided: bool,
    pub albedo: Vec3,
    pub emission: Vec3,
    pub opacity: f32,
}

/// Some triangles of one instance.
struct Run<'a> {
    shader: &'a MaterialShader<'a>,
    triangles: Range<usize>,
    area: f64,
    /// Of all the runs before.
    area_before: f64,
}

/// A sample before it has its colours.
struct Spot {
    triangle: usize,
    /// Of the second and the third corner.
    weights: Vec2,
    /// The share of the triangle's sides that lies between samples.
    extent: f32,
}

/// `spacing` is given the whole area, and says how far apart the samples are to be.
pub(super) fn scatter(
    (request, summary): (&Request, &Summary),
    pipeline: &Pipeline,
    spacing: impl FnOnce(f64) -> f64,
) -> Result<Vec<Vec<Sample>>> {
    let (pool, simd) = (pipeline.pool(), pipeline.simd());
    let view = View::of(Stage::around(summary.sums.bounds), DMat4::ZERO, UVec2::ONE)?;
    let settings = Settings { clay: request.settings.clay, ..Settings::default() };
    let what = WorldPass::new((request.world, summary), &view, &Uniforms::DARK, &settings);
    let (what, mut shaders) = (WorldPass { selection: Selection::ShadowCasters, ..what }, vec![]);
    for part in summary.parts(request.world, 0..summary.sums.instances) {
        what.list(&part, pool, &mut |_, item| shaders.push(item.shader));
    }
    let mut runs = Vec::from_iter(shaders.iter().flat_map(|shader| {
        let count = shader.mesh.indices.len() / 3;
        let triangles = (0..count).step_by(RUN).map(move |first| first..count.min(first + RUN));
        triangles.map(move |triangles| Run { shader, triangles, area: 0.0, area_before: 0.0 })
    }));
    pool.for_each_chunk(&mut runs, 1, |_, runs| {
        let run = &mut runs[0];
        run.area = run.triangles.clone().map(|triangle| run.area_of(triangle)).sum();
    });
    let mut area = 0.0;
    for run in &mut runs {
        (run.area_before, area) = (area, area + run.area);
    }
    let spacing = spacing(area);
    let shows_backs = !request.settings.culling || request.settings.clip.is_some();
    Ok(pool.map(&runs, |run| {
        let spots = run.spots(spacing * spacing);
        dispatch!(simd, |simd| run.paint(simd, &spots, shows_backs))
    }))
}

impl Run<'_> {
    /// Its first corner, and the ways from there to the other two.
    fn sides(&self, triangle: usize) -> [Vec3; 3] {
        let mesh = &self.shader.mesh;
        let [a, b, c] = from_fn(|at| mesh.positions[mesh.indices[3 * triangle + at] as usize]);
        let [across, down] = [b - a, c - a].map(|side| mesh.to_offset.transform_vector3(side));
        [mesh.to_offset.transform_point3(a) + mesh.middle, across, down]
    }

    fn area_of(&self, triangle: usize) -> f64 {
        let [_, across, down] = self.sides(triangle);
        // No triangle in the unit sphere is larger.
        let area = across.cross(down).length() / 2.0;
        if area < 2.0 { area.into() } else { 0.0 }
    }

    /// One falls wherever the running sum of the areas passes a multiple of `share`.
    fn spots(&self, share: f64) -> Vec<Spot> {
        let (mut spots, mut owed) = (Vec::new(), (self.area_before / share).fract());
        for triangle in self.triangles.clone() {
            let count = self.area_of(triangle) / share;
            owed += count;
            while owed >= 1.0 {
                let across = (GOLDEN_STEP * (spots.len() + 1) as f64).fract() as f32;
                // Strips of equal area from the first corner outward, with a point in each.
                let along = ((owed - 1.0) / count).min(1.0).sqrt() as f32;
                let weights = Vec2::new(across, 1.0 - across) * along;
                spots.push(Spot { triangle, weights, extent: (0.5 / count).sqrt() as f32 });
                owed -= 1.0;
            }
        }
        spots
    }

    #[inline(always)]
    fn paint<S: Simd>(&self, _: S, spots: &[Spot], shows_backs: bool) -> Vec<Sample> {
        let (shader, mut samples) = (self.shader, Vec::with_capacity(spots.len()));
        let is_two_sided = shows_backs || shader.material.factors.double_sided;
        for spots in spots.chunks(LANES) {
            let lanes: [_; LANES] = from_fn(|lane| &spots[lane % spots.len()]);
            let paint = shader.paint(
                I32::<S>::load(&lanes.map(|spot| spot.triangle as i32)),
                vec2(
                    F32::load(&lanes.map(|spot| spot.weights.x)),
                    F32::load(&lanes.map(|spot| spot.weights.y)),
                ),
                F32::load(&lanes.map(|spot| spot.extent)),
            );
            let (albedos, emissions) = (paint.albedo.to_lanes(), paint.emission.to_lanes());
            for (lane, opacity) in (0..spots.len()).zip(paint.opacity.to_array()) {
                let Spot { triangle, weights, .. } = spots[lane];
                let [corner, across, down] = self.sides(triangle);
                let normal = across.cross(down).normalize_or(Vec3::Y);
                samples.push(Sample {
                    position: corner + across * weights.x + down * weights.y,
                    normal: if shader.mesh.mirrored { -normal } else { normal },
                    is_two_sided,
                    albedo: albedos[lane],
                    emission: emissions[lane],
                    opacity,
                });
            }
        }
        samples
    }
}
