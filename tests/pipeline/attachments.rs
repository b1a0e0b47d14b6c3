//! Several attachments in one pass, in every format, in targets and in plain slices.

use fastrand::Rng;
use rastile::glam::{self, UVec2, Vec3, dvec2, uvec2};
use rastile::math::{Simd, Vec4};
use rastile::pipeline::{
    Antialiasing, Attachment, Blend, ColorTarget, Compare, Draw, Pass, Stencil, StencilFace,
    StencilOperation, Topology,
};
use rastile::shader::{Fragment, FragmentOutputs, Shader, Vertex};
use rastile::{Format, Target};

use crate::shaders::Probe;
use crate::{anywhere, at, between, centres, pipeline};

const SIZE: UVec2 = uvec2(135, 70);
const PIXELS: usize = (SIZE.x * SIZE.y) as usize;

/// Writes white, then each fragment's primitive and weights, and nothing for a fourth attachment.
struct Faces(Vec<glam::Vec4>);

impl Shader for Faces {
    type Varyings<S: Simd> = ();

    #[inline(always)]
    fn vertex<S: Simd>(&self, vertex: Vertex<S>) -> (Vec4<S>, ()) {
        (vertex.read(&self.0), ())
    }

    #[inline(always)]
    fn fragment<S: Simd>(&self, _: &Fragment<S, Self>) -> Vec4<S> {
        Vec4::splat(1.0)
    }

    #[inline(always)]
    fn outputs<S: Simd>(&self, fragment: &Fragment<S, Self>, outputs: &mut FragmentOutputs) {
        outputs.set(1, fragment.primitive_index());
        outputs.set(2, fragment.barycentrics());
        outputs.set(99, fragment.barycentrics());
    }
}

fn slice<T: rastile::pipeline::PixelData>(pixels: &mut [T], format: Format) -> Attachment<'_> {
    Attachment::new(pixels, SIZE.x, SIZE.y, format).unwrap()
}

#[test]
fn index_and_weights_lead_back_to_the_pixel() {
    let rng = &mut Rng::with_seed(1);
    let corner = |_| {
        let (place, depth) = (anywhere(rng, SIZE, -10.0), between(rng, -0.1, 1.0));
        at(SIZE, place, depth) * between(rng, 0.5, 3.0) as f32
    };
    let shader = Faces((0..60).map(corner).collect());
    let mut indices: Vec<u32> = (0..60).collect();
    rng.shuffle(&mut indices);
    for topology in [Topology::Triangles, Topology::TriangleStrip, Topology::TriangleFan] {
        let (mut color, mut faces) = (vec![[0u8; 4]; PIXELS], vec![0; PIXELS]);
        let (mut weights, mut unset) = (vec![Vec3::ZERO; PIXELS], vec![[9.0f32; 2]; PIXELS]);
        let mut depths = vec![0.0f32; PIXELS];
        let mut attachments = [
            slice(&mut color, Format::Rgba8),
            slice(&mut faces, Format::R32Sint).clear_integer(-1),
            slice(&mut weights, Format::Rgb32Float).clear(glam::vec4(1.0, 2.0, 3.0, 4.0)),
            slice(&mut unset, Format::Rg32Float).keep(),
            slice(&mut depths, Format::Depth),
        ];
        // The second instance wins every tie, and must number its primitives from 0 too.
        let draw = Draw::new(&shader, 60).indices(&indices).topology(topology).instances(2);
        let draw = draw.depth_test(Compare::LessEqual);
        let draw = draw.targets(&[ColorTarget::REPLACE; 4]);
        pipeline(2).render_to(&mut attachments, &Pass::new(), &[draw]).unwrap();

        assert!(faces.iter().filter(|&&face| face >= 0).count() > PIXELS / 4);
        for (pixel, centre) in centres(SIZE).enumerate() {
            let Ok(face) = usize::try_from(faces[pixel]) else {
                let found = (color[pixel], weights[pixel], unset[pixel], depths[pixel]);
                assert_eq!(found, ([0; 4], glam::vec3(1.0, 2.0, 3.0), [9.0; 2], 1.0));
                continue;
            };
            let corners = match topology {
                Topology::Triangles => [3 * face, 3 * face + 1, 3 * face + 2],
                Topology::TriangleStrip => [face, face + 1, face + 2],
                _ => [0, face + 1, face + 2],
            };
            let corners = corners.map(|corner| shader.0[indices[corner] as usize]);
            let clip: glam::Vec4 = (0..3).map(|at| corners[at] * weights[pixel][at]).sum();
            let device = (clip / clip.w).as_dvec4();
            let place = (dvec2(device.x, -device.y) + 1.0) * SIZE.as_dvec2() / 2.0;
            assert!(place.distance(centre) < 0.2, "{topology:?}: {place} is not {centre}");
            assert!((device.z - f64::from(depths[pixel])).abs() < 0.02);
            assert_eq!((color[pixel], unset[pixel]), ([255; 4], [0.0; 2]));
        }
    }
}

#[test]
fn thousands_of_draws_keep_their_order_and_their_numbers() {
    let rng = &mut Rng::with_seed(2);
    let dot = |number: usize| {
        let place = anywhere(rng, SIZE, 0.0).floor() + 0.5;
        (place, Probe::plain([at(SIZE, place, 0.5)], glam::Vec4::splat(number as f32)))
    };
    let dots: Vec<_> = (1..5000).map(dot).collect();
    let (mut expected, mut draws) = (vec![0u32; PIXELS], Vec::new());
    for (number, (place, probe)) in (1..).zip(&dots) {
        let instances = rng.usize(..40).saturating_sub(10);
        let draw = probe.draw().topology(Topology::Points).depth_write(false);
        draws.push(draw.instances(instances));
        if instances > 0 {
            expected[place.y as usize * SIZE.x as usize + place.x as usize] = number;
        }
    }
    let (pipeline, mut found) = (&mut pipeline(3), vec![7u32; PIXELS]);
    pipeline.render_to(&mut [slice(&mut found, Format::R32Uint)], &Pass::new(), &draws).unwrap();
    assert_eq!(found, expected);

    for number in [4000, 1500] {
        draws[number] = draws[number].point_size(-1.0);
    }
    let error = pipeline.render_to(&mut [slice(&mut found, Format::R32Uint)], &Pass::new(), &draws);
    assert!(error.unwrap_err().to_string().starts_with("draw 1500:"));
}

#[test]
fn a_wrong_combination_is_an_error_that_names_it() {
    let probe = Probe::everywhere(0.5, glam::Vec4::ONE);
    let (draw, pass) = (probe.draw(), Pass::new());
    let message = |formats: &[Format], pass: Pass, draw: Draw| {
        let new = |&format| Target::with_format(4, 4, format).unwrap();
        let mut targets: Vec<Target> = formats.iter().map(new).collect();
        let mut attachments: Vec<Attachment> = targets.iter_mut().map(Attachment::from).collect();
        pipeline(1).render_to(&mut attachments, &pass, &[draw]).unwrap_err().to_string()
    };
    let (msaa, sorted) = (pass.antialiasing(Antialiasing::Msaa4), draw.sort_by_depth(true));
    let marking =
        Stencil::new(StencilFace::new(Compare::Always).pass_op(StencilOperation::Zero), 0);
    let two = [ColorTarget::REPLACE; 2];
    for (found, expected) in [
        (message(&[], pass, draw), "needs an attachment"),
        (message(&[Format::Rgba8; 17], pass, draw), "more than 16"),
        (message(&[Format::Depth; 2], pass, draw), "holds depths"),
        (message(&[Format::Rgba8], pass, draw.targets(&two)), "2 targets for 1"),
        (message(&[Format::R32Sint], pass, draw.blend(Blend::ADD)), "cannot blend"),
        (message(&[Format::Rgba8; 2], pass, draw.blend(Blend::ADD).targets(&two)), "`blend`"),
        (message(&[Format::R32Uint], pass.antialiasing(Antialiasing::Fxaa), draw), "FXAA"),
        (message(&[Format::Rgba8], pass.keep_stencil(), draw), "keeps stencil values"),
        (message(&[Format::Rgba8], pass, draw.alpha_to_coverage(true)), "multisampled"),
        (message(&[Format::R32Uint], msaa, draw.alpha_to_coverage(true)), "holds integers"),
        (message(&[Format::Rgba8], pass, sorted.stencil(marking)), "cannot write stencil"),
    ] {
        assert!(found.contains(expected), "{found}");
    }

    let (mut small, mut large) = (Target::new(4, 4).unwrap(), Target::new(4, 5).unwrap());
    let error = pipeline(1).render_to(&mut [(&mut small).into(), (&mut large).into()], &pass, &[]);
    assert!(error.unwrap_err().to_string().contains("4×5"));
    let error =
        pipeline(1).render(&mut small, &pass, &[sorted, sorted.depth_test(Compare::Greater)]);
    assert!(error.unwrap_err().to_string().contains("opposite directions"));
    let error = pipeline(1).render(&mut small.with_samples(8).unwrap(), &msaa, &[]);
    assert!(error.unwrap_err().to_string().contains("keeps 8 samples, but the pass has 4"));
    assert!(large.with_samples(3).unwrap_err().to_string().contains("not 3"));
    let error = Attachment::new(&mut [0.0f32; 16], 4, 4, Format::Rg32Float).unwrap_err();
    assert!(error.to_string().contains("128 bytes, not 64"));
}
