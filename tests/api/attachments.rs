//! `pipeline`, `shader` and `texture`: several attachments, the stencil, and more kinds of texture.

use std::sync::Arc;

use rastile::glam::{self, UVec3};
use rastile::image::{DynamicImage, RgbaImage};
use rastile::math::{F32, I32, Simd, Vec2, Vec3, Vec4, vec2, vec3, vec4};
use rastile::pipeline::{
    Antialiasing, Attachment, Blend, ColorTarget, Compare, Draw, Pass, Pipeline, PixelData,
    Stencil, StencilFace, StencilOperation, Topology,
};
use rastile::shader::{
    Batch, Center, Flat, Fragment, FragmentOutputs, Linear, OutputValue, Shader, Vertex,
};
use rastile::texture::{Coords, CubeTexture, Sampler, Texture3d, TextureArray, Wrap};
use rastile::{Format, Result, Target, pool::Pool};

/// White points, two pixels wide at a depth of a quarter, that also write a 7.
struct Dots;

impl Shader for Dots {
    type Varyings<S: Simd> = (Flat<I32<S>>, Linear<F32<S>>, Center<Vec2<S>>);

    #[inline(always)]
    fn vertex<S: Simd>(&self, _: Vertex<S>) -> (Vec4<S>, Self::Varyings<S>) {
        let varyings = (Flat(I32::splat(7)), Linear(F32::splat(0.25)), Center(vec2(0.0, 0.0)));
        (vec4(0.0, 0.0, 0.5, 1.0), varyings)
    }

    #[inline(always)]
    fn point_size<S: Simd>(&self, _: Vertex<S>) -> Option<F32<S>> {
        Some(F32::splat(2.0))
    }

    #[inline(always)]
    fn fragment<S: Simd>(&self, _: &Fragment<S, Self>) -> Vec4<S> {
        Vec4::splat(1.0)
    }

    #[inline(always)]
    fn outputs<S: Simd>(&self, fragment: &Fragment<S, Self>, outputs: &mut FragmentOutputs) {
        outputs.set(1, fragment.varyings().0.0);
    }

    fn writes_depth(&self) -> bool {
        true
    }

    #[inline(always)]
    fn depth<S: Simd>(&self, fragment: &Fragment<S, Self>) -> F32<S> {
        fragment.varyings().1.0
    }
}

fn attachment(pixels: &mut [impl PixelData], format: Format) -> Result<Attachment<'_>> {
    Attachment::new(pixels, 4, 4, format)
}

#[test]
fn a_pass_writes_several_attachments_and_a_stencil() -> Result<()> {
    use StencilOperation::*;
    let marking = StencilFace::new(Compare::Always).fail_op(Keep).depth_fail_op(Zero);
    let stencil = Stencil::new(marking.pass_op(Replace), 3).back(marking.pass_op(Replace));
    let _ = [Invert, IncrementClamp, DecrementClamp, IncrementWrap, DecrementWrap];
    let red = ColorTarget::blend(Blend::ADD).write_mask([true, false, false, false]);
    let targets = [red, ColorTarget::REPLACE, ColorTarget::UNTOUCHED, ColorTarget::UNTOUCHED];
    let draw = Draw::new(&Dots, 1).topology(Topology::Points).targets(&targets);
    let draw = draw.stencil(stencil.read_mask(255).write_mask(1));

    let mut target = Target::with_format(4, 4, Format::Rgba8)?.with_depth().with_stencil();
    let (mut numbers, mut kept, mut cleared) = ([0i32; 16], [0.5f32; 16], [glam::Vec2::ZERO; 16]);
    let mut attachments = [
        Attachment::from(&mut target),
        attachment(&mut numbers, Format::R32Sint)?.clear_integer(-1),
        attachment(&mut kept, Format::R32Float)?.keep(),
        attachment(&mut cleared, Format::Rg32Float)?.clear(glam::Vec4::ONE),
    ];
    assert!(attachments.len() <= Attachment::MAX);
    let mut pipeline = Pipeline::new(Arc::new(Pool::new(1)?));
    let pass = Pass::new().clear_stencil(4).count_samples(true);
    pipeline.render_to(&mut attachments, &pass, &[draw])?;

    let (outside, inside) = (0, 5);
    assert_eq!(pipeline.samples_passed(0), Some(4));
    assert_eq!([numbers[outside], numbers[inside]], [-1, 7]);
    assert_eq!((kept, cleared), ([0.5; 16], [glam::Vec2::ONE; 16]));
    assert_eq!(target.as_bytes()[4 * inside..][..4], [255, 0, 0, 0]);
    assert!(target.depths().is_some_and(|depths| (depths[inside] - 0.25).abs() < 1e-6));
    pipeline.render(&mut target, &Pass::new().keep_stencil(), &[])?;
    assert_eq!(target.stencil_values().map(|all| [all[outside], all[inside]]), Some([4, 5]));
    Ok(())
}

#[test]
fn a_target_keeps_its_samples() -> Result<()> {
    let mut pipeline = Pipeline::new(Arc::new(Pool::new(1)?));
    let draw = Draw::new(&Dots, 1).topology(Topology::Points);
    for (count, antialiasing) in [(2, Antialiasing::Msaa2), (8, Antialiasing::Msaa8)] {
        let mut target = Target::new(4, 4)?.with_samples(count)?;
        let draws = [draw.alpha_to_coverage(true).sort_by_depth(false)];
        pipeline.render(&mut target, &Pass::new().antialiasing(antialiasing), &draws)?;
        assert_eq!(target.to_image()[(1, 1)].0, [255; 4]);
    }
    assert_eq!(Target::with_format(1, 1, Format::Rgb32Float)?.as_bytes().len(), 12);
    assert_eq!(Target::with_format(1, 1, Format::R32Uint)?.as_bytes().len(), 4);
    Ok(())
}

#[test]
fn textures_have_layers_or_slices() -> Result<()> {
    let (pool, format) = (Pool::new(1)?, Format::Rgba8);
    let images = [(); 3].map(|()| DynamicImage::from(RgbaImage::new(4, 2)));
    assert_eq!(TextureArray::from_images(&images, format, &pool)?.layers(), 3);
    let mut array = TextureArray::new(4, 2, 3, format)?;
    array.copy_from(&Target::with_format(4, 2, format)?, 2, 0, &pool)?;
    array.make_mipmaps(&pool);

    let volume = Texture3d::from_fn(array.size().extend(3), format, &pool, |_| glam::Vec4::ONE)?;
    assert_eq!(volume.size(), UVec3::new(4, 2, 3));
    assert_eq!(Texture3d::from_images(&images, format, &pool)?.size(), volume.size());
    Ok(())
}

/// Only compiled: a function that nothing instantiates costs no build time.
#[expect(dead_code)]
fn lookups<S: Simd>(
    (array, volume, cube, target): (&TextureArray, &Texture3d, &CubeTexture, &Target),
    batch: &mut Batch<S, Dots>,
) {
    fn values<S: Simd>(_: impl OutputValue<S>, _: impl OutputValue<S>, _: impl OutputValue<S>) {}

    let (fragment, sampler) = (batch.fragment(0), Sampler::LINEAR.wrap_w(Wrap::Edge));
    let (uv, weights): (Vec2<S>, Vec3<S>) = (fragment.point_coord(), fragment.barycentrics());
    let (coords, number): (_, I32<S>) = (Coords::at_level(uv, 0.0), fragment.primitive_index());
    let color = array.sample(&sampler, coords, 0)
        + volume.sample(&sampler, weights, [vec3(0.0, 0.0, 0.0); 2])
        + volume.sample_level(&sampler, weights, 0.0)
        + target.fetch_depths(number, target.fetch_integer(number, number));
    let lit = array.compare(&sampler, coords, number, uv.x) * cube.compare(&sampler, weights, uv.x);
    values::<S>(lit, uv, weights);
    batch.outputs(0).set(1, color);
}
