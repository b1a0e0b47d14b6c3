//! A chequered floor, drawn in two ways side by side.

use rastile::image::{Rgb, RgbImage};
use rastile::math::{Simd, Transform, Vec2, Vec4, vec3};
use rastile::pipeline::{Antialiasing, Draw, Pass, Pipeline, Rect, Topology};
use rastile::shader::{Fragment, Linear, Shader, Vertex};
use rastile::texture::{Coords, Sampler, Texture};
use rastile::{Format, Result, Target, glam};

#[derive(Clone, Copy)]
struct Floor<'a> {
    texture: &'a Texture,
    sampler: Sampler,
    /// Half the floor's side, in repeats of the texture.
    reach: f32,
    eye: glam::Vec3,
    perspective: bool,
}

impl Shader for Floor<'_> {
    type Varyings<S: Simd> = (Vec2<S>, Linear<Vec2<S>>);

    #[inline(always)]
    fn vertex<S: Simd>(&self, vertex: Vertex<S>) -> (Vec4<S>, Self::Varyings<S>) {
        let view = glam::camera::rh::view::look_at_mat4(self.eye, glam::Vec3::ZERO, glam::Vec3::Y);
        let projection = glam::camera::rh::proj::directx::perspective(1.0, 4.0 / 3.0, 0.1, 100.0);
        let uv = vertex.read(&[[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, 1.0]]) * self.reach;
        ((projection * view).apply(vec3(uv.x, 0.0, uv.y)), (uv, Linear(uv)))
    }

    #[inline(always)]
    fn fragment<S: Simd>(&self, fragment: &Fragment<S, Self>) -> Vec4<S> {
        let coords: Coords<S> = if self.perspective {
            fragment.coords(|(uv, _)| uv)
        } else {
            fragment.coords(|(_, Linear(uv))| uv)
        };
        self.texture.sample(&self.sampler, coords)
    }
}

fn chequers(pipeline: &Pipeline) -> Result<Texture> {
    let colors = [Rgb([0x26, 0x32, 0x3e]), Rgb([0xe4, 0xe8, 0xec])];
    let image = RgbImage::from_fn(256, 256, |x, y| colors[(x / 64 + y / 64) as usize % 2]);
    Texture::from_image(&image.into(), Format::Srgba8, pipeline.pool())
}

fn side_by_side(pipeline: &mut Pipeline, floors: [Floor; 2]) -> Result<Target> {
    let draws = [0, 1].map(|side| {
        let draw = Draw::new(&floors[side], 4).topology(Topology::TriangleStrip);
        draw.viewport(Rect::new(324 * side as i32, 0, 316, 240))
    });
    let pass = Pass::new().clear_color(glam::Vec4::ONE).antialiasing(Antialiasing::Msaa4);
    let mut target = Target::new(640, 240)?;
    pipeline.render(&mut target, &pass, &draws)?;
    Ok(target)
}

pub fn perspective(pipeline: &mut Pipeline) -> Result<Target> {
    let (texture, eye) = (&chequers(pipeline)?, glam::vec3(0.0, 1.5, 2.0));
    let right = Floor { texture, sampler: Sampler::TRILINEAR, reach: 1.0, eye, perspective: true };
    side_by_side(pipeline, [Floor { perspective: false, ..right }, right])
}

pub fn mipmaps(pipeline: &mut Pipeline) -> Result<Target> {
    let (texture, eye) = (&chequers(pipeline)?, glam::vec3(0.6, 1.0, 2.2));
    let right = Floor { texture, sampler: Sampler::TRILINEAR, reach: 60.0, eye, perspective: true };
    side_by_side(pipeline, [Floor { sampler: Sampler::LINEAR, ..right }, right])
}
