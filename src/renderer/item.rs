//! One placed primitive in a pass, and the draws that it takes.

use std::cmp::Ordering;

use super::content::Content;
use crate::pipeline::{Blend, Compare, Cull, Draw, PolygonMode, Topology, Winding};
use crate::scene::{self, Primitive};
use crate::shading::MaterialShader;

/// The phases of a pass, in their order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Phase {
    Opaque,
    CutOut,
    Floor,
    /// After the floor, which would cover any that lie below it.
    Guides,
    Blended,
}

#[derive(Clone, Copy)]
pub(super) struct Item<'a> {
    pub shader: MaterialShader<'a>,
    pub primitive: &'a Primitive,
    pub phase: Phase,
    /// Within a phase, items go from far to near, and then by their number.
    pub distance: f64,
    pub number: usize,
    pub polygon_mode: PolygonMode,
    /// Of its lines or points, in pixels.
    pub width: f32,
}

impl Item<'_> {
    pub fn order(&self, other: &Self) -> Ordering {
        let by_distance = other.distance.total_cmp(&self.distance);
        self.phase.cmp(&other.phase).then(by_distance).then(self.number.cmp(&other.number))
    }

    pub fn needs_sorting(&self) -> bool {
        self.phase == Phase::Blended && self.primitive.topology == scene::Topology::Triangles
    }

    pub fn add_draws<'a>(
        &'a self,
        indices: &'a [u32],
        content: &Content,
        draws: &mut Vec<Draw<'a>>,
    ) {
        let (shader, settings) = (&self.shader, content.settings);
        let topology = match self.primitive.topology {
            scene::Topology::Triangles => Topology::Triangles,
            scene::Topology::Lines => Topology::Lines,
            scene::Topology::Points => Topology::Points,
        };
        let front =
            if shader.mesh.mirrored { Winding::Clockwise } else { Winding::CounterClockwise };
        let depth_test = match (settings.depth_test, content.view.reverse_z) {
            (false, _) => Compare::Always,
            (true, true) => Compare::GreaterEqual,
            (true, false) => Compare::LessEqual,
        };
        let draw = Draw::new(shader, shader.mesh.positions.len())
            .indices(indices)
            .topology(topology)
            .polygon_mode(self.polygon_mode)
            .line_width(self.width)
            .point_size(self.width)
            .front_face(front)
            .depth_test(depth_test)
            .depth_bias(0.0, content.slope_bias);
        let one_sided = settings.culling && !shader.material.factors.double_sided;
        if !shader.blends() {
            return draws.push(draw.cull(if one_sided { Cull::Back } else { Cull::None }));
        }
        let draw = draw.blend(Blend::PREMULTIPLIED).depth_write(false);
        // The far side of a closed shape goes under its near side, however large its triangles are.
        if !one_sided && topology == Topology::Triangles {
            draws.push(draw.cull(Cull::Front));
        }
        draws.push(draw.cull(Cull::Back));
    }
}
