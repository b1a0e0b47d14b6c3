//! One textured, lit shader on rastile and on the euc crate, at 1920×1080.
//!
//! Both filter the same image bilinearly, light it in linear floats and write sRGB bytes. euc has
//! no textures and no threads, so it is given a sampler here, and one band of rows for each thread.
#![allow(clippy::disallowed_types, reason = "euc is given the fastest vectors")]

#[path = "../examples/custom_shader/knot.rs"]
mod knot;

use std::sync::Arc;

use criterion::Criterion;
use euc::buffer::Buffer2d;
use euc::rasterizer::{BackfaceCullingEnabled, Triangles};
use euc::{Pipeline as _, Target as _};
use rastile::color::linear_from_srgb8;
use rastile::image::RgbImage;
use rastile::math::{Simd, Transform, Vec2, Vec3, Vec4};
use rastile::pipeline::{Cull, Draw, Pass, Pipeline};
use rastile::pool::Pool;
use rastile::shader::{Fragment, Shader, Vertex};
use rastile::texture::{Sampler, Texture};
use rastile::{Format, Target, glam};

const WIDTH: usize = 1920;
const HEIGHT: usize = 1080;
const EYE: glam::Vec3 = glam::vec3(0.0, 0.0, 8.0);
const TO_SUN: glam::Vec3 = glam::vec3(-0.48, 0.64, 0.6);
const AMBIENT: f32 = 0.1;
const SHININESS: f32 = 40.0;

struct BlinnPhong<'a, T> {
    mesh: &'a knot::Mesh,
    texture: &'a T,
    world_to_clip: glam::Mat4,
}

impl Shader for BlinnPhong<'_, Texture> {
    type Varyings<S: Simd> = (Vec3<S>, Vec3<S>, Vec2<S>);

    #[inline(always)]
    fn vertex<S: Simd>(&self, vertex: Vertex<S>) -> (Vec4<S>, Self::Varyings<S>) {
        let position = vertex.read(&self.mesh.positions);
        let (normal, uv) = (vertex.read(&self.mesh.normals), vertex.read(&self.mesh.uvs));
        (self.world_to_clip.apply(position), (-position + EYE, normal, uv))
    }

    #[inline(always)]
    fn fragment<S: Simd>(&self, fragment: &Fragment<S, Self>) -> Vec4<S> {
        let (to_eye, normal, _) = fragment.varyings();
        let paint = self.texture.sample(&Sampler::LINEAR, fragment.coords(|(.., uv)| uv)).xyz();
        let (halfway, normal) = ((to_eye.normalize() + TO_SUN).normalize(), normal.normalize());
        let glint = halfway.dot(normal).pow(SHININESS);
        (paint * (normal.dot(TO_SUN).max(0.0) + AMBIENT) + glint).extend(1.0)
    }
}

/// A square texture whose side is a power of two, and tables in place of the sRGB formulas.
struct PlainTexture {
    image: RgbImage,
    to_linear: [f32; 256],
    to_srgb: [u8; 4096],
}

impl PlainTexture {
    fn new(image: RgbImage) -> Self {
        let to_linear = std::array::from_fn(|byte| linear_from_srgb8([byte as u8; 3]).x);
        let byte = |step| to_linear.partition_point(|&linear| linear < step as f32 / 4095.0) as u8;
        Self { image, to_linear, to_srgb: std::array::from_fn(byte) }
    }

    fn sample(&self, uv: glam::Vec2) -> glam::Vec3A {
        let side = self.image.width();
        // Kept positive, so that a cast rounds down.
        let place = (uv + 1.0) * side as f32 - 0.5;
        let (first, share) = (place.as_uvec2(), place - place.as_uvec2().as_vec2());
        let texel = |x: u32, y: u32| {
            let bytes = self.image[((first.x + x) & (side - 1), (first.y + y) & (side - 1))];
            glam::Vec3A::from(bytes.0.map(|byte| self.to_linear[usize::from(byte)]))
        };
        texel(0, 0).lerp(texel(1, 0), share.x).lerp(texel(0, 1).lerp(texel(1, 1), share.x), share.y)
    }
}

#[derive(Clone)]
struct Surface(glam::Vec3A, glam::Vec3A, glam::Vec2);

// euc's own interpolation calls `mul_add`, which is slow unless the build targets FMA.
impl euc::Interpolate for Surface {
    fn lerp2(a: Self, b: Self, x: f32, y: f32) -> Self {
        Self(a.0 * x + b.0 * y, a.1 * x + b.1 * y, a.2 * x + b.2 * y)
    }

    fn lerp3(a: Self, b: Self, c: Self, x: f32, y: f32, z: f32) -> Self {
        Self::lerp2(Self::lerp2(a, b, x, y), c, 1.0, z)
    }
}

impl euc::Pipeline for BlinnPhong<'_, PlainTexture> {
    type Vertex = u32;
    type VsOut = Surface;
    type Pixel = [u8; 4];

    fn vert(&self, &index: &u32) -> ([f32; 4], Surface) {
        let (mesh, index) = (self.mesh, index as usize);
        let position = mesh.positions[index];
        let surface = Surface((EYE - position).into(), mesh.normals[index].into(), mesh.uvs[index]);
        ((self.world_to_clip * position.extend(1.0)).into(), surface)
    }

    fn frag(&self, &Surface(to_eye, normal, uv): &Surface) -> [u8; 4] {
        let (paint, to_sun) = (self.texture.sample(uv), glam::Vec3A::from(TO_SUN));
        let (halfway, normal) = ((to_eye.normalize() + to_sun).normalize(), normal.normalize());
        let glint = halfway.dot(normal).max(0.0).powf(SHININESS);
        let light = paint * (normal.dot(to_sun).max(0.0) + AMBIENT) + glint;
        let byte = |linear: f32| self.texture.to_srgb[((linear * 4095.0) as usize).min(4095)];
        [byte(light.x), byte(light.y), byte(light.z), 255]
    }
}

type Band = (Buffer2d<[u8; 4]>, Buffer2d<f32>);

fn draw_with_euc(pool: &Pool, shader: &BlinnPhong<PlainTexture>, bands: &mut [Band]) {
    let count = bands.len() as f32;
    pool.for_each_chunk(bands, 1, |number, band| {
        let (color, depth) = &mut band[0];
        let crop =
            glam::Mat4::from_translation(glam::Vec3::Y * (2.0 * number as f32 + 1.0 - count))
                * glam::Mat4::from_scale(glam::vec3(1.0, count, 1.0));
        color.clear([0; 4]);
        depth.clear(1.0);
        BlinnPhong { world_to_clip: crop * shader.world_to_clip, ..*shader }.draw::<Triangles<
            _,
            BackfaceCullingEnabled,
        >, _>(
            &shader.mesh.indices,
            color,
            Some(depth),
        );
    });
}

/// The mean difference between the two pictures, in steps of a byte.
fn difference(target: &Target, bands: &[Band]) -> f64 {
    let theirs = bands.iter().flat_map(|(color, _)| color.as_ref().as_flattened());
    let steps = target.as_bytes().iter().zip(theirs).map(|(a, &b)| f64::from(a.abs_diff(b)));
    steps.sum::<f64>() / target.as_bytes().len() as f64
}

fn main() -> rastile::Result<()> {
    let mut criterion = Criterion::default().sample_size(20).configure_from_args();
    let mesh = &knot::mesh(512, 48);
    let aspect = WIDTH as f32 / HEIGHT as f32;
    let world_to_clip = glam::camera::rh::proj::directx::perspective(0.7, aspect, 1.0, 30.0)
        * glam::Mat4::from_translation(-EYE);
    let texture = &Texture::from_image(&knot::tiles().into(), Format::Srgba8, &Pool::default())?;
    let ours = BlinnPhong { mesh, texture, world_to_clip };
    let theirs = BlinnPhong { mesh, texture: &PlainTexture::new(knot::tiles()), world_to_clip };
    let draws = [Draw::new(&ours, mesh.positions.len()).indices(&mesh.indices).cull(Cull::Back)];

    for threads in [1, 2] {
        let pool = Arc::new(Pool::new(threads)?);
        let mut pipeline = Pipeline::new(pool.clone());
        let mut target = Target::new(WIDTH as u32, HEIGHT as u32)?;
        let size = [WIDTH, HEIGHT / threads];
        let mut bands = vec![(Buffer2d::new(size, [0; 4]), Buffer2d::new(size, 1.0)); threads];

        pipeline.render(&mut target, &Pass::new(), &draws)?;
        draw_with_euc(&pool, &theirs, &mut bands);
        let difference = difference(&target, &bands);
        assert!(difference < 0.5, "the pictures differ by {difference} steps");

        criterion.bench_function(&format!("blinn-phong/rastile/{threads}"), |b| {
            b.iter(|| pipeline.render(&mut target, &Pass::new(), &draws));
        });
        criterion.bench_function(&format!("blinn-phong/euc/{threads}"), |b| {
            b.iter(|| draw_with_euc(&pool, &theirs, &mut bands));
        });
    }
    criterion.final_summary();
    Ok(())
}
