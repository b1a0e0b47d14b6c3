//! Where the floor lies, and the sky's shadows on it.

use glam::UVec2;

use super::Request;
use super::occlusion::OcclusionMaps;
use super::summary::Summary;
use super::view::{REACH, Stage};
use crate::math::{I32, Simd, Vec3, vec2, vec3};
use crate::pipeline::Pipeline;
use crate::pool::Pool;
use crate::shading::{FLOOR_WARP, FloorLight, ProbeSites, Probes};

/// How many radii of the objects the floor reaches from its middle, at most.
pub(super) const FLOOR_REACH: f64 = REACH - 0.25;
/// Probes on a side.
const SIDE: u32 = 384;

#[derive(Default)]
pub(super) struct Floor {
    /// The revision of a world, and how low its objects get.
    lowest: Option<(u64, f64)>,
    probes: Probes,
    /// The floor that `probes` are on, and the revision of their maps.
    traced: Option<(Stage, u64)>,
}

impl Floor {
    /// The middle of the floor, with the radius of the objects, if there is a floor. Both follow the
    /// models at rest, so that an animation does not move them.
    pub fn place(&mut self, request: &Request, summary: &Summary, pool: &Pool) -> Option<Stage> {
        let (Request { world, settings, .. }, bounds) = (request, summary.sums.rest_bounds);
        if !(settings.floor || settings.shadow_catcher) || bounds.is_empty() {
            return None;
        }
        let height = settings.floor_height.unwrap_or_else(|| {
            self.lowest.take_if(|(revision, _)| *revision != summary.revision);
            let find = || {
                let objects = world.placed(0, usize::MAX).filter(|object| object.shown);
                let swept = objects.map(|it| it.model.swept_bounds(pool).transformed(it.to_world));
                (summary.revision, swept.fold(bounds.min.y, |low, bounds| low.min(bounds.min.y)))
            };
            self.lowest.get_or_insert_with(find).1
        });
        let Stage { centre, radius } = Stage::around(bounds);
        // A hair lower, so that a flat base does not fight with it.
        Some(Stage { centre: centre.with_y(height - 1e-3 * radius), radius })
    }

    /// `objects` is the sphere that the maps are in.
    pub fn trace(
        &mut self,
        floor: Stage,
        maps: &OcclusionMaps,
        objects: &Stage,
        pipeline: &Pipeline,
    ) -> &Probes {
        if self.traced != Some((floor, maps.revision)) {
            let (sites, to_bounds) =
                ((UVec2::splat(SIDE), &WarpedGrid), grid_space(floor).to(objects));
            self.probes.fill(sites, (&maps.maps, to_bounds), pipeline.pool(), pipeline.simd());
            self.traced = Some((floor, maps.revision));
        }
        &self.probes
    }
}

/// The floor's probes on a camera's stage.
pub(super) fn floor_light<'a>(probes: &'a Probes, floor: Stage, stage: &Stage) -> FloorLight<'a> {
    FloorLight { probes, to_floor: stage.to(&grid_space(floor)) }
}

/// Where the outermost probes are at the floor's rim.
fn grid_space(floor: Stage) -> Stage {
    Stage { radius: floor.radius * FLOOR_REACH * f64::from(1.0 - FLOOR_WARP), ..floor }
}

struct WarpedGrid;

impl ProbeSites for WarpedGrid {
    const IS_FLAT: bool = true;

    #[inline(always)]
    fn shapes<S: Simd>(&self, x: I32<S>, y: usize) -> [Vec3<S>; 2] {
        let even = vec2(x.to_f32(), y as f32).mul_add(2.0 / (SIDE - 1) as f32, -1.0);
        let place = even / even.abs().mul_add(-FLOOR_WARP, 1.0);
        [vec3(place.x, 0.0, place.y), Vec3::splat(glam::Vec3::Y)]
    }

    /// The floor's light must not depend on the camera.
    #[inline(always)]
    fn toward_eye<S: Simd>(&self, _: Vec3<S>) -> Vec3<S> {
        Vec3::splat(0.0)
    }
}
