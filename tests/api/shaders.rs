//! `simd`, `math`, `color`, `texture`, `shader` and `pipeline`.

use std::sync::Arc;

use rastile::color::{self, ToneMap};
use rastile::environment::Environment;
use rastile::glam::{self, Mat4};
use rastile::image::{DynamicImage, Rgba, RgbaImage};
use rastile::math::{F32, I32, Mask, Simd, Transform, Vec2, Vec3, Vec4, vec2, vec3, vec4};
use rastile::pipeline::{
    Antialiasing, Blend, BlendEquation, BlendFactor, Compare, Cull, Draw, Pass, Pipeline,
    PolygonMode, Rect, Topology, Winding,
};
use rastile::shader::{Fragment, ScreenShader, Shader, Vertex};
use rastile::simd::{Kernel, LANES, Level};
use rastile::texture::{Coords, CubeFace, CubeTexture, Sampler, StackBuilder, Texture, Wrap};
use rastile::{Format, Result, Target, pool::Pool};

struct Arithmetic;

impl Kernel for Arithmetic {
    type Output = ([f32; LANES], glam::Vec3, glam::Vec3);

    #[inline(always)]
    fn run<S: Simd>(self) -> Self::Output {
        let lane = I32::<S>::lane_index().to_f32();
        let point = vec3::<S>(0.0, 3.0, 4.0);
        let moved = Mat4::from_translation(glam::Vec3::X).apply(point * point.length()).xyz();
        let white = color::encode_srgb(ToneMap::None.apply(Vec3::<S>::splat(1.0)));
        (
            (lane * 2.0).if_else(lane.lt(2.0), F32::splat(9.0)).to_array(),
            moved.first(),
            white.first(),
        )
    }
}

#[test]
fn a_kernel_runs_on_every_level() -> Result<()> {
    for level in Level::available() {
        let (lanes, moved, white) = level.to_string().parse::<Level>()?.run(Arithmetic);
        assert_eq!((&lanes[..3], moved), (&[0.0, 2.0, 9.0][..], glam::vec3(1.0, 15.0, 20.0)));
        assert!(white.abs_diff_eq(color::linear_from_srgb8([255; 3]), 0.01));
    }
    Ok(())
}

rastile::varyings! {
    struct Surface<S> {
        uv: Vec2<S>,
    }
}

/// Covers the left half of the view with a texture.
struct Decal<'a>(&'a Texture);

impl Shader for Decal<'_> {
    type Varyings<S: Simd> = Surface<S>;

    #[inline(always)]
    fn vertex<S: Simd>(&self, vertex: Vertex<S>) -> (Vec4<S>, Surface<S>) {
        let uv = vertex.read(&[[0f32, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]]);
        ((uv * 2.0 - 1.0).extend(0.5).extend(1.0), Surface { uv })
    }

    #[inline(always)]
    fn fragment<S: Simd>(&self, fragment: &Fragment<S, Self>) -> Vec4<S> {
        let sampler = Sampler::NEAREST.wrap(Wrap::Edge, Wrap::Mirror);
        self.0.sample(&sampler, fragment.coords(|surface| surface.uv))
    }

    fn discards(&self) -> bool {
        true
    }

    #[inline(always)]
    fn keep<S: Simd>(&self, fragment: &Fragment<S, Self>) -> Mask<S> {
        fragment.field(Surface::uv).x.lt(0.5) & fragment.front_facing()
    }
}

struct Blue;

impl ScreenShader for Blue {
    #[inline(always)]
    fn color<S: Simd>(&self, _: Vec2<S>) -> Vec4<S> {
        vec4(0.0, 0.0, 1.0, 1.0)
    }
}

fn red() -> DynamicImage {
    RgbaImage::from_pixel(1, 1, Rgba([255, 0, 0, 255])).into()
}

#[test]
fn a_pipeline_draws_with_a_users_shaders() -> Result<()> {
    let mut pipeline = Pipeline::new(Arc::new(Pool::new(2)?)).with_simd(Level::best());
    let texture = Texture::from_image(&red(), Format::Srgba8, pipeline.pool())?;
    let decal = Decal(&texture);
    let draw = Draw::new(&decal, 4)
        .indices(&[0, 1, 2, 3])
        .instances(1)
        .topology(Topology::TriangleStrip)
        .polygon_mode(PolygonMode::Fill)
        .front_face(Winding::CounterClockwise)
        .cull(Cull::Back)
        .scissor(Rect::new(0, 0, 4, 2))
        .depth_test(Compare::Less)
        .blend(Blend::new(BlendFactor::One, BlendEquation::Max, BlendFactor::One));
    let pass = Pass::new().backdrop(&Blue).clear_depth(1.0).antialiasing(Antialiasing::None);
    let mut target = Target::with_format(4, 4, Format::Rgba8)?.with_depth();
    pipeline.render(&mut target, &pass, &[draw])?;

    let mut pixels = Vec::new();
    target.copy_to_0rgb(&mut pixels);
    assert_eq!([pixels[0], pixels[3], pixels[12]], [0xff00ff, 0x0000ff, 0x0000ff]);
    assert_eq!(target.to_float_image()[(3, 0)].0, [0.0, 0.0, 1.0, 1.0]);
    assert!(target.depths().is_some_and(|depths| depths[0] < 0.51 && depths[3] == 1.0));
    assert_eq!(pipeline.stats().primitives, 2);

    assert_eq!(Texture::from_target(&target, pipeline.pool())?.levels(), 3);
    CubeTexture::new(4, Format::Rgba8)?.copy_from(&target, CubeFace::PositiveX, 0, pipeline.pool())
}

/// Only compiled: a function that nothing instantiates costs no build time.
#[expect(dead_code)]
fn lookups<S: Simd>(cube: &CubeTexture, sky: &Environment, target: &Target) -> Result<Vec3<S>> {
    let (image, mut builder) = (red(), StackBuilder::default());
    let (paint, gloss) = (builder.color(&image).unwrap(), builder.data(&image, 1).unwrap());
    let coords = Coords::at_level(vec2::<S>(0.5, 0.5), 0.0);
    let stack = builder.build(&Pool::default())?;
    let maps = stack.sample(&Sampler::TRILINEAR, coords);
    stack.add_samples(&Sampler::LINEAR, |_| coords, &[0; 16], &mut [[maps.data(gloss)]; 4]);
    let up = vec3::<S>(0.0, 1.0, 0.0);
    let light = sky.sky(up) + sky.diffuse(up) + sky.radiance(up, maps.data(gloss));
    let earlier = target.fetch(I32::<S>::splat(0), I32::splat(0));
    Ok(maps.color(paint) * light + (cube.sample(&Sampler::LINEAR, up, [up; 2]) + earlier).xyz())
}
