//! Drawing the depth maps of ambient occlusion, and keeping them while model and sky stay still.

use glam::{DVec2, DVec3, UVec2, Vec3, Vec3Swizzles};

use super::draw_list::DrawList;
use super::sky_patches::{Sample, divide_sky};
use super::summary::Summary;
use super::view::Stage;
use crate::Result;
use crate::camera::{Camera, Lens};
use crate::scene::Bounds;
use crate::shading::{DepthMap, Occlusion, PatchMap, Uniforms};
use crate::world::World;

/// Large models get fewer maps, so that all together draw about this many triangles at most.
const TRIANGLE_BUDGET: u64 = 48_000_000;
const MAP_COUNTS: std::ops::RangeInclusive<u64> = 64..=256;
/// How many texels the model's box covers in the average map.
const TEXELS: f64 = 45_000.0;
/// Empty texels around the model, where lookups beside it end up.
const MARGIN: f64 = 4.0;

#[derive(Default)]
pub(super) struct OcclusionMaps {
    occlusion: Occlusion,
    samples: Vec<Sample>,
    /// The model's revision and the direction that each map shows.
    drawn: Vec<(u64, Vec3)>,
    /// Where each map is drawn before it is packed.
    scratch: Option<DepthMap>,
}

impl OcclusionMaps {
    /// Brings the maps up to date for the sky and the ambient light of `frame`.
    pub fn update(
        &mut self,
        objects @ (_, summary): (&World, &Summary),
        frame: &Uniforms,
        list: &mut DrawList,
    ) -> Result<&Occlusion> {
        let Occlusion { patches, maps, texel } = &mut self.occlusion;
        let affordable = TRIANGLE_BUDGET / summary.sums.totals.triangles.max(1);
        let count = 1 << affordable.clamp(*MAP_COUNTS.start(), *MAP_COUNTS.end()).ilog2();
        divide_sky(frame, count, &mut self.samples, patches);
        maps.resize_with(count, PatchMap::default);
        self.drawn.resize(count, (0, Vec3::ZERO));

        let grid = Grid::around(summary.sums.bounds);
        *texel = grid.texel as f32;
        let scratch = self.scratch.take().map_or_else(DepthMap::empty, Ok)?;
        let scratch = self.scratch.insert(scratch);
        for ((patch, map), drawn) in patches.iter().zip(maps).zip(&mut self.drawn) {
            if *drawn != (summary.revision, patch.toward) {
                let (camera, size) = grid.view_from(patch.toward)?;
                scratch.depths.resize(size.x, size.y)?;
                list.draw_depths(objects, &camera, 0.0, scratch)?;
                map.pack(scratch);
                *drawn = (summary.revision, patch.toward);
            }
        }
        Ok(&self.occlusion)
    }
}

/// The model's box in stage space, and the side of the texels that are laid over it.
struct Grid {
    half_size: DVec3,
    texel: f64,
}

impl Grid {
    fn around(bounds: Bounds) -> Self {
        let half_size = bounds.size() / (2.0 * Stage::around(bounds).radius);
        let half_size = half_size.max(DVec3::ZERO).min(DVec3::ONE);
        // The mean outline of a box is a quarter of its surface. A needle has next to none.
        let outline = (2.0 * half_size.dot(half_size.yzx())).max(0.1);
        Self { half_size, texel: (outline / TEXELS).sqrt() }
    }

    /// A camera that takes in the box, and the size of its picture.
    fn view_from(&self, toward: Vec3) -> Result<(Camera, UVec2)> {
        let eye = toward.as_dvec3() * 2.0;
        let camera = |height| Camera::look_at(eye, -eye, Lens::Orthographic { height });
        let axes = camera(1.0)?.pose().matrix3;
        let reach = [axes.x_axis, axes.y_axis].map(|axis| axis.abs().dot(self.half_size));
        let size = ((DVec2::from(reach) / self.texel).ceil() + MARGIN) * 2.0;
        Ok((camera(size.y * self.texel)?, size.as_uvec2()))
    }
}
