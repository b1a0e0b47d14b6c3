//! What holds for every frame: the same bits anywhere, no allocation, and recovery from failure.

use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;
use rastile::glam::{UVec2, Vec4, uvec2};
use rastile::pipeline::{Antialiasing, Blend, Draw, Pass, Pipeline, PolygonMode, Rect};
use rastile::pool::Pool;
use rastile::simd::Level;
use rastile::texture::{Sampler, Texture};
use rastile::{ErrorKind, Format, MAX_SIZE, Target};

use crate::order::{everything, mixture};
use crate::shaders::{Picture, Probe, Show};
use crate::{
    ALL_SAMPLINGS, COLOR_FORMATS, any_color, anywhere, at, between, pipeline, same_bits, target,
};

const SIZE: UVec2 = uvec2(150, 100);
const ANTIALIASINGS: [Antialiasing; 4] =
    [Antialiasing::None, Antialiasing::Msaa4, Antialiasing::Msaa8, Antialiasing::Fxaa];

/// Calls `with` on textured, clipped, blended, sorted and discarding draws of thousands of triangles.
fn with_busy_scene(with: impl FnOnce(&[Draw])) {
    let rng = &mut Rng::with_seed(1);
    let noise = Picture::noise(rng, uvec2(37, 50)).to_target(Format::Srgba8);
    let texture = Texture::from_target(&noise, &Pool::default()).unwrap();
    let mut probe = Probe::default();
    for _ in 0..1500 {
        let (middle, reach) = (anywhere(rng, SIZE, 0.0), between(rng, 0.0, 4.5).exp2());
        for _ in 0..3 {
            let place = middle + anywhere(rng, UVec2::ZERO, reach);
            let depth = between(rng, -0.1, 1.1);
            probe.positions.push(at(SIZE, place, depth) * between(rng, 0.3, 3.0) as f32);
            probe.colors.push(any_color(rng));
        }
    }
    let show = Show::Texture(&texture, Sampler::TRILINEAR.anisotropy(4));
    let textured = Probe { show, holes: true, ..probe.clone() };
    with(&[
        textured.draw(),
        probe.draw().blend(Blend::ALPHA).depth_write(false).depth_bias(-0.01, 0.5),
        Draw::new(&probe, 1500).blend(Blend::ALPHA).sort_by_depth(true),
        Draw::new(&probe, 300).polygon_mode(PolygonMode::Line).line_width(1.5),
    ]);
}

/// The busy scene in every format and with every kind of anti-aliasing, and mixtures of all features.
fn pictures(mut pipeline: Pipeline) -> Vec<Target> {
    let mut pictures = Vec::new();
    with_busy_scene(|draws| {
        for format in COLOR_FORMATS {
            for antialiasing in ANTIALIASINGS {
                let pass = Pass::new().antialiasing(antialiasing).straight_alpha(true);
                let mut target = target(SIZE, format);
                pipeline.render(&mut target, &pass, draws).unwrap();
                pictures.push(target);
            }
        }
    });
    for (seed, antialiasing) in (0..8).zip(ALL_SAMPLINGS.into_iter().cycle()) {
        let frame = everything(&mut Rng::with_seed(seed), uvec2(70, 66), antialiasing);
        pictures.extend(frame.render_all(&mut pipeline, Format::Srgba8).0);
    }
    pictures
}

#[test]
fn the_bits_depend_on_neither_thread_count_nor_simd_level() {
    let expected = pictures(pipeline(1));
    let by_level = Level::available().map(|level| pipeline(2).with_simd(level));
    for pipeline in by_level.chain([7, 64].map(pipeline)) {
        let case = (pipeline.simd(), pipeline.pool().threads());
        for (number, (found, expected)) in pictures(pipeline).iter().zip(&expected).enumerate() {
            assert!(same_bits(found, expected), "picture {number} with {case:?}");
        }
    }
}

#[test]
fn a_steady_frame_allocates_nothing() {
    // The counter sees only this thread, so it must do all the work.
    let pipeline = &mut pipeline(1);
    with_busy_scene(|draws| {
        for antialiasing in ANTIALIASINGS {
            let (mut shadow, mut color) =
                (target(SIZE / 3, Format::Depth), target(SIZE, Format::Srgba8));
            let mut frame = || {
                pipeline.render(&mut shadow, &Pass::new(), draws).unwrap();
                pipeline
                    .render(&mut color, &Pass::new().antialiasing(antialiasing), draws)
                    .unwrap();
            };
            frame();
            assert_eq!(allocation_counter::measure(frame).count_total, 0, "{antialiasing:?}");
        }
    });
}

#[test]
fn a_size_of_zero_or_over_the_limit_is_an_error() {
    let mut target = Target::new(MAX_SIZE, 1).unwrap();
    let cases = [
        (0, 5, ErrorKind::Misuse),
        (5, 0, ErrorKind::Misuse),
        (1, MAX_SIZE + 1, ErrorKind::Limit),
        (u32::MAX, u32::MAX, ErrorKind::Limit),
    ];
    for (width, height, kind) in cases {
        assert_eq!(Target::new(width, height).unwrap_err().kind(), kind);
        assert_eq!(target.resize(width, height).unwrap_err().kind(), kind);
        assert_eq!(Texture::new(width, height, Format::Rgba8).err().unwrap().kind(), kind);
    }
    assert_eq!((target.width(), target.height()), (MAX_SIZE, 1));
}

#[test]
fn a_bad_draw_is_named_and_leaves_the_target_alone() {
    let probe = Probe::everywhere(0.5, Vec4::ONE);
    let (good, late) = (probe.draw(), [[0, 1, 2].repeat(5000), vec![0, 3, 1]].concat());
    let bad = [
        good.indices(&[0, 1, 3]),
        good.indices(&[u32::MAX, 1, 2]),
        good.indices(&late),
        Draw::new(&probe, 0).indices(&[0, 0, 0]),
        Draw::new(&probe, usize::MAX),
        good.instances(usize::MAX),
        good.viewport(Rect::new(0, 0, 0, 10)),
        good.viewport(Rect::new(i32::MIN, 0, 10, 10)),
        good.viewport(Rect::new(0, 0, u32::MAX, 10)),
        good.polygon_mode(PolygonMode::Line).line_width(-1.0),
        good.polygon_mode(PolygonMode::Line).line_width(f32::NAN),
        good.polygon_mode(PolygonMode::Point).point_size(513.0),
    ];
    let before = Picture::noise(&mut Rng::with_seed(2), SIZE).to_target(Format::Srgba8);
    let (pipeline, mut target) = (&mut pipeline(2), before.clone());
    for (number, draw) in bad.into_iter().enumerate() {
        for antialiasing in ANTIALIASINGS {
            let pass = Pass::new().antialiasing(antialiasing);
            let error = pipeline.render(&mut target, &pass, &[good, draw, good]).unwrap_err();
            assert!(error.to_string().contains("draw 1"), "{number}: {error}");
            assert!(same_bits(&target, &before), "{number}");
        }
    }
    mixture(&mut Rng::with_seed(3), SIZE, Antialiasing::None).check(pipeline, ());
}

#[test]
fn keeping_depths_that_the_target_lacks_is_an_error() {
    let result =
        pipeline(1).render(&mut Target::new(4, 4).unwrap(), &Pass::new().keep_depth(), &[]);
    assert_eq!(result.unwrap_err().kind(), ErrorKind::Misuse);
}

#[test]
fn any_scissor_is_allowed() {
    let probe = Probe::everywhere(0.5, Vec4::ONE);
    let cases = [
        (Rect::new(i32::MIN, i32::MIN, u32::MAX, u32::MAX), SIZE.element_product()),
        (Rect::new(i32::MAX, i32::MAX, u32::MAX, u32::MAX), 0),
        (Rect::new(i32::MIN, i32::MIN, 0, 0), 0),
        (Rect::new(10, 10, 0, 5), 0),
        (Rect::new(63, 63, 2, 2), 4),
    ];
    for (scissor, area) in cases {
        let found =
            crate::colors(&crate::render(SIZE, &Pass::new(), &[probe.draw().scissor(scissor)]));
        assert_eq!(found.iter().map(|color| color.x as u32).sum::<u32>(), area, "{scissor:?}");
    }
}

#[test]
fn a_panic_in_a_shader_reaches_the_caller_and_leaves_the_pipeline_usable() {
    let rng = &mut Rng::with_seed(4);
    for pipeline in &mut [1, 4].map(pipeline) {
        for (show, message) in
            [(Show::PanicInVertex, "a vertex"), (Show::PanicInFragment, "a fragment")]
        {
            let probe = Probe { show, holes: true, ..Probe::everywhere(0.5, Vec4::ONE) };
            let mut target = target(SIZE, Format::Srgba8);
            let render = || pipeline.render(&mut target, &Pass::new(), &[probe.draw()]);
            let payload = catch_unwind(AssertUnwindSafe(render)).unwrap_err();
            assert_eq!(payload.downcast_ref::<&str>(), Some(&message));
            mixture(rng, SIZE, Antialiasing::Msaa4).check(pipeline, message);
        }
    }
}
