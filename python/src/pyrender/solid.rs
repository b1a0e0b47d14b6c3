//! The pass for labels, depths and shadow maps, which needs no light.

use rastile::glam::{self, DMat4, DVec4};
use rastile::math::{Simd, Transform, Vec4};
use rastile::pipeline::{Compare, Cull, Draw, Pass, Pipeline, Winding};
use rastile::shader::{Fragment, Shader, Vertex};
use rastile::{Result, Target};

use super::job::{Node, Primitive};

/// OpenGL's clip space to ours: y is negated, and z goes from `-w..=w` to `w..=0`.
pub const FROM_OPENGL: DMat4 = DMat4::from_cols(
    DVec4::X,
    DVec4::NEG_Y,
    DVec4::new(0.0, 0.0, -0.5, 0.0),
    DVec4::new(0.0, 0.0, 0.5, 1.0),
);

/// Draws the fronts of the nodes in their labels' colours, with one sample a pixel.
pub fn draw_solid(
    pipeline: &mut Pipeline,
    target: &mut Target,
    nodes: &[Node],
    to_clip: DMat4,
    point_size: f32,
) -> Result<()> {
    let shaders = Vec::from_iter(nodes.iter().flat_map(|node| {
        node.instances().map(move |(primitive, pose)| Solid {
            primitive,
            to_clip: (to_clip * pose).as_mat4(),
            color: node.label,
        })
    }));
    let draws = shaders.iter().map(|shader| shader.primitive.draw(shader, point_size));
    let draws = Vec::from_iter(draws.map(|draw| as_in_opengl(draw).cull(Cull::Back)));
    pipeline.render(target, &Pass::new().clear_depth(0.0).clear_color(glam::Vec4::W), &draws)
}

pub fn as_in_opengl(draw: Draw) -> Draw {
    draw.front_face(Winding::Clockwise).depth_test(Compare::Greater)
}

/// One colour, or only depth.
struct Solid<'a> {
    primitive: &'a Primitive<'a>,
    to_clip: glam::Mat4,
    color: glam::Vec4,
}

impl Shader for Solid<'_> {
    type Varyings<S: Simd> = ();

    #[inline(always)]
    fn vertex<S: Simd>(&self, vertex: Vertex<S>) -> (Vec4<S>, ()) {
        (self.to_clip.apply(vertex.read(self.primitive.positions)), ())
    }

    #[inline(always)]
    fn fragment<S: Simd>(&self, _: &Fragment<S, Self>) -> Vec4<S> {
        Vec4::splat(self.color)
    }
}
