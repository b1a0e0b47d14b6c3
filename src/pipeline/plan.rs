//! A draw's settings, checked and turned into what the stages need.

use glam::{IVec2, UVec2};

use super::depth::DepthTest;
use super::{Compare, Cull, Draw, Pass, PolygonMode, Rect, Topology, Winding};
use crate::raster::{PixelRect, Rules, SUBPIXELS, Shape, TILE, Viewport};
use crate::shader::Projection;
use crate::simd::LANES;
use crate::target::{Format, MAX_SIZE, Target};
use crate::{Error, Result};

/// What a draw does to the colours under it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ColorEffect {
    None,
    /// It hides them, so they need not be shaded.
    Replace,
    /// It reads them, by blending or by masking channels.
    Combine,
}

#[derive(Clone, Copy)]
pub(super) struct Plan {
    pub rules: Rules,
    /// The primitives of one instance, and of all.
    pub per_instance: u32,
    pub primitives: u32,
    /// The number, in the whole pass, of the draw's first group of sixteen primitives.
    pub first_group: u32,
    pub color: ColorEffect,
    pub discards: bool,
    pub depth_test: DepthTest,
    /// A test that is safe against depths which earlier fragments have yet to update.
    pub early_depth_test: DepthTest,
}

impl Plan {
    pub fn new(draw: &Draw, pass: &Pass, target: &Target, first_group: u32) -> Result<Self> {
        let vertices = draw.indices.map_or(draw.vertex_count, <[u32]>::len);
        let per_instance = draw.topology.primitives(vertices);
        let primitives = per_instance.saturating_mul(draw.instances);
        let groups = primitives.div_ceil(LANES).saturating_add(first_group as usize);
        if primitives.max(vertices).max(draw.vertex_count).max(groups) > i32::MAX as usize - LANES {
            return Err(Error::limit("more than 2³¹ vertices or primitives"));
        }
        let color = match (draw.color_mask, draw.blend) {
            _ if target.format() == Format::Depth => ColorEffect::None,
            ([false, false, false, false], _) => ColorEffect::None,
            ([true, true, true, true], None) => ColorEffect::Replace,
            _ => ColorEffect::Combine,
        };
        let early =
            if draw.depth_test == Compare::NotEqual { Compare::Always } else { draw.depth_test };
        Ok(Self {
            rules: rules(draw, pass, UVec2::new(target.width(), target.height()))?,
            per_instance: per_instance as u32,
            primitives: primitives as u32,
            first_group,
            color,
            discards: draw.program.has_keep_stage(),
            depth_test: DepthTest::new(draw.depth_test),
            early_depth_test: DepthTest::new(early),
        })
    }

    /// The number of the first group after this draw's.
    pub fn end_group(&self) -> u32 {
        self.first_group + self.primitives.div_ceil(LANES as u32)
    }

    pub fn projection(&self, draw: &Draw, tile: PixelRect) -> Projection {
        let Viewport { scale, centre, .. } = self.rules.viewport;
        Projection {
            scale: scale / SUBPIXELS as f32,
            offset: (centre - tile.min * SUBPIXELS).as_vec2() / SUBPIXELS as f32,
            tile_origin: tile.min.as_vec2(),
            tile_size: TILE as f32,
            corners: draw.topology.corners(),
            front_winding: if draw.front_face == Winding::Clockwise { 1.0 } else { -1.0 },
        }
    }
}

fn rules(draw: &Draw, pass: &Pass, size: UVec2) -> Result<Rules> {
    let whole = Rect::new(0, 0, size.x, size.y);
    let viewport = draw.viewport.unwrap_or(whole);
    let Rect { corner, size } = viewport;
    let extent = corner.as_i64vec2().abs().max(size.as_i64vec2()).max_element();
    if size.min_element() == 0 || extent > MAX_SIZE.into() {
        return Err(Error::misuse(format!(
            "a viewport of {size} at {corner} is empty or too large"
        )));
    }
    let (shape, width) = match (draw.topology.corners(), draw.polygon_mode) {
        (1, _) => (Shape::Point, draw.point_size),
        (2, _) => (Shape::Line, draw.line_width),
        (_, PolygonMode::Point) => (Shape::Corners, draw.point_size),
        (_, PolygonMode::Line) => (Shape::Edges, draw.line_width),
        (_, PolygonMode::Fill) => (Shape::Triangle, 0.0),
    };
    if !(0.0..=Draw::MAX_WIDTH).contains(&width) {
        return Err(Error::misuse(format!(
            "a width of {width} is not in 0 to {}",
            Draw::MAX_WIDTH
        )));
    }
    let culls = |winding| match draw.cull {
        Cull::None => false,
        Cull::Front => winding == draw.front_face,
        Cull::Back => winding != draw.front_face,
    };
    Ok(Rules {
        viewport: Viewport::new(pixels(viewport)),
        scissor: pixels(whole)
            .intersect(pixels(viewport))
            .intersect(pixels(draw.scissor.unwrap_or(whole))),
        samples: pass.samples(),
        shape,
        radius: (width * (SUBPIXELS / 2) as f32).round() as i32,
        cull_clockwise: culls(Winding::Clockwise),
        cull_counterclockwise: culls(Winding::CounterClockwise),
    })
}

fn pixels(rect: Rect) -> PixelRect {
    let end = rect.corner.saturating_add_unsigned(rect.size);
    PixelRect { min: rect.corner, max: end.saturating_sub(IVec2::ONE) }
}

impl Topology {
    fn corners(self) -> usize {
        match self {
            Self::Points => 1,
            Self::Lines | Self::LineStrip => 2,
            Self::Triangles | Self::TriangleStrip | Self::TriangleFan => 3,
        }
    }

    fn primitives(self, vertices: usize) -> usize {
        match self {
            Self::Points | Self::Lines | Self::Triangles => vertices / self.corners(),
            _ => vertices.saturating_sub(self.corners() - 1),
        }
    }
}
