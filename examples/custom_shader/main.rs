//! A textured, lit shader on an indexed mesh, written to `custom_shader.png`.

mod knot;

use std::sync::Arc;

use rastile::color::ToneMap;
use rastile::math::{Simd, Transform, Vec2, Vec3, Vec4, vec3};
use rastile::pipeline::{Antialiasing, Cull, Draw, Pass, Pipeline};
use rastile::pool::Pool;
use rastile::shader::{Fragment, Shader, Vertex};
use rastile::texture::{Sampler, Texture};
use rastile::{Format, Target, export, glam};

struct Glazed<'a> {
    mesh: &'a knot::Mesh,
    texture: &'a Texture,
    world_to_clip: glam::Mat4,
    eye: glam::Vec3,
    to_sun: glam::Vec3,
}

rastile::varyings! {
    struct Surface<S> {
        to_eye: Vec3<S>,
        normal: Vec3<S>,
        uv: Vec2<S>,
    }
}

impl Shader for Glazed<'_> {
    type Varyings<S: Simd> = Surface<S>;

    #[inline(always)]
    fn vertex<S: Simd>(&self, vertex: Vertex<S>) -> (Vec4<S>, Surface<S>) {
        let position = vertex.read(&self.mesh.positions);
        let surface = Surface {
            to_eye: -position + self.eye,
            normal: vertex.read(&self.mesh.normals),
            uv: vertex.read(&self.mesh.uvs),
        };
        (self.world_to_clip.apply(position), surface)
    }

    #[inline(always)]
    fn fragment<S: Simd>(&self, fragment: &Fragment<S, Self>) -> Vec4<S> {
        let Surface { to_eye, normal, .. } = fragment.varyings();
        let (to_eye, normal) = (to_eye.normalize(), normal.normalize());
        let coords = fragment.coords(|surface| surface.uv);
        let paint = self.texture.sample(&Sampler::TRILINEAR.anisotropy(4), coords).xyz();

        let sky = vec3(0.12, 0.17, 0.28) * (normal.y + 1.3);
        let sun = vec3(1.15, 1.0, 0.8) * normal.dot(self.to_sun).max(0.0);
        let glint = (to_eye + self.to_sun).normalize().dot(normal).pow(150.0) * 1.5;
        let rim = (1.0 - normal.dot(to_eye)).pow(4.0) * 2.0;
        ToneMap::Neutral.apply(paint * (sky + sun) + sun * glint + sky * rim).extend(1.0)
    }
}

fn main() -> rastile::Result<()> {
    let pool = Arc::new(Pool::default());
    let mesh = knot::mesh(512, 48);
    let texture = Texture::from_image(&knot::tiles().into(), Format::Srgba8, &pool)?;

    let eye = glam::vec3(1.5, -2.0, 11.0);
    let view = glam::camera::rh::view::look_at_mat4(eye, glam::Vec3::ZERO, glam::Vec3::Y);
    let projection = glam::camera::rh::proj::directx::perspective(0.7, 4.0 / 3.0, 1.0, 30.0);
    let to_sun = glam::vec3(-0.5, 0.7, 0.6).normalize();
    let shader =
        Glazed { mesh: &mesh, texture: &texture, world_to_clip: projection * view, eye, to_sun };

    let draw = Draw::new(&shader, mesh.positions.len()).indices(&mesh.indices).cull(Cull::Back);
    let night = glam::vec4(0.01, 0.012, 0.02, 1.0);
    let pass = Pass::new().clear_color(night).antialiasing(Antialiasing::Msaa4);
    let mut target = Target::new(1024, 768)?;
    Pipeline::new(pool).render(&mut target, &pass, &[draw])?;
    export::save(&target.to_image(), "custom_shader.png")
}
