//! One draw in one tile.

use super::frame::Work;
use super::multisample::Pattern;
use super::plan::Plan;
use super::{Draw, Topology, Winding};
use crate::raster::{PixelRect, Rules, SUBPIXELS, TILE, Viewport};
use crate::shader::Projection;
use crate::simd::Level;

pub(super) struct Call<'a> {
    pub level: Level,
    pub number: usize,
    pub draw: &'a Draw<'a>,
    pub plan: &'a Plan,
    pub rules: Rules,
    pub pattern: &'a Pattern,
    pub tile: PixelRect,
}

impl<'a> Call<'a> {
    #[inline(always)]
    pub fn new(work: &Work<'a>, number: usize, tile: PixelRect) -> Self {
        let (draw, plan) = (&work.draws[number], &work.plans[number]);
        Self {
            level: work.level,
            number,
            draw,
            plan,
            rules: draw.rules(&work.rules),
            pattern: work.pattern,
            tile,
        }
    }

    #[inline(always)]
    pub fn projection(&self) -> Projection {
        let (Self { draw, tile, .. }, Viewport { scale, centre, .. }) = (self, self.rules.viewport);
        Projection {
            scale: scale / SUBPIXELS as f32,
            offset: (centre - tile.min * SUBPIXELS).as_vec2() / SUBPIXELS as f32,
            tile_origin: tile.min.as_vec2(),
            tile_size: TILE as f32,
            corners: draw.topology.corners(),
            strip: draw.topology == Topology::TriangleStrip,
            fan: draw.topology == Topology::TriangleFan,
            point_size: draw.point_size,
            front_winding: if draw.front_face == Winding::Clockwise { 1.0 } else { -1.0 },
        }
    }
}
