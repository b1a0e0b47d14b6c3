//! A reflection that the stencil keeps inside a round mirror, written to `mirror.png`.

#[path = "custom_shader/knot.rs"]
mod knot;

use std::f32::consts::TAU;
use std::sync::Arc;

use rastile::math::{Simd, Transform, Vec2, Vec3, Vec4, vec3};
use rastile::pipeline::{Antialiasing, Blend, Compare, Cull, Draw, Pass, Pipeline, Topology};
use rastile::pipeline::{Stencil, StencilFace, StencilOperation, Winding};
use rastile::shader::{Fragment, Shader, Vertex};
use rastile::texture::{Sampler, Texture};
use rastile::{Format, Target, export, glam, pool::Pool};

const SIDES: usize = 128;

struct Knot<'a> {
    mesh: &'a knot::Mesh,
    texture: &'a Texture,
    model_to_clip: glam::Mat4,
}

impl Knot<'_> {
    fn draw(&self) -> Draw<'_> {
        Draw::new(self, self.mesh.positions.len()).indices(&self.mesh.indices).cull(Cull::Back)
    }
}

impl Shader for Knot<'_> {
    type Varyings<S: Simd> = (Vec3<S>, Vec2<S>);

    #[inline(always)]
    fn vertex<S: Simd>(&self, vertex: Vertex<S>) -> (Vec4<S>, Self::Varyings<S>) {
        let knot::Mesh { positions, normals, uvs, .. } = self.mesh;
        (self.model_to_clip.apply(vertex.read(positions)), (vertex.read(normals), vertex.read(uvs)))
    }

    #[inline(always)]
    fn fragment<S: Simd>(&self, fragment: &Fragment<S, Self>) -> Vec4<S> {
        let paint = self.texture.sample(&Sampler::TRILINEAR, fragment.coords(|(_, uv)| uv));
        let sun = fragment.varyings().0.normalize().dot(glam::vec3(-0.36, 0.48, 0.8));
        (paint.xyz() * (sun.max(0.0) * 0.85 + 0.15)).extend(1.0)
    }
}

/// A disc of one colour on the ground.
struct Disc {
    world_to_clip: glam::Mat4,
    radius: f32,
    color: glam::Vec4,
}

impl Disc {
    fn draw(&self) -> Draw<'_> {
        Draw::new(self, SIDES).topology(Topology::TriangleFan).depth_write(false)
    }
}

impl Shader for Disc {
    type Varyings<S: Simd> = ();

    #[inline(always)]
    fn vertex<S: Simd>(&self, vertex: Vertex<S>) -> (Vec4<S>, ()) {
        let angle = vertex.index().to_f32() * (TAU / SIDES as f32);
        (self.world_to_clip.apply(vec3(angle.cos(), 0.0, angle.sin()) * self.radius), ())
    }

    #[inline(always)]
    fn fragment<S: Simd>(&self, _: &Fragment<S, Self>) -> Vec4<S> {
        Vec4::splat(self.color)
    }
}

fn main() -> rastile::Result<()> {
    use glam::{Mat4, Vec3, camera::rh, vec3, vec4};
    let pool = Arc::new(Pool::default());
    let mesh = &knot::mesh(256, 32);
    let texture = &Texture::from_image(&knot::tiles().into(), Format::Srgba8, &pool)?;
    let view = rh::view::look_at_mat4(vec3(5.0, 11.0, 17.0), vec3(0.0, 1.3, 0.0), Vec3::Y);
    let world_to_clip = rh::proj::directx::perspective(0.62, 4.0 / 3.0, 1.0, 60.0) * view;

    let (lift, flip) = (Mat4::from_translation(vec3(0.0, 3.4, -1.0)), vec3(1.0, -1.0, 1.0));
    let [knot, reflection] = [lift, Mat4::from_scale(flip) * lift].map(|pose| Knot {
        mesh,
        texture,
        model_to_clip: world_to_clip * pose,
    });
    let frame = Disc { world_to_clip, radius: 6.3, color: vec4(0.45, 0.28, 0.09, 1.0) };
    let glass = Disc { world_to_clip, radius: 6.0, color: vec4(0.07, 0.11, 0.16, 0.45) };

    let mark = StencilFace::new(Compare::Always).pass_op(StencilOperation::Replace);
    let [inside, outside] =
        [Compare::Equal, Compare::NotEqual].map(|test| Stencil::new(StencilFace::new(test), 1));
    let draws = [
        glass.draw().color_mask([false; 4]).stencil(Stencil::new(mark, 1)),
        frame.draw().stencil(outside),
        // A mirror turns the winding of every triangle round.
        reflection.draw().front_face(Winding::Clockwise).stencil(inside),
        glass.draw().blend(Blend::ALPHA),
        knot.draw(),
    ];

    let night = vec4(0.01, 0.012, 0.02, 1.0);
    let pass = Pass::new().clear_color(night).antialiasing(Antialiasing::Msaa8);
    let mut target = Target::new(1024, 768)?;
    Pipeline::new(pool).render(&mut target, &pass, &draws)?;
    export::save(&target.to_image(), "mirror.png")
}
