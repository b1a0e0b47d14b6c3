//! Every kind of state, alone and mixed, gives what drawing in order gives.

use fastrand::Rng;
use rastile::Format;
use rastile::glam::{DVec4, UVec2, uvec2};
use rastile::pipeline::BlendEquation::{self, Add};
use rastile::pipeline::BlendFactor::{self, *};
use rastile::pipeline::{Antialiasing, Compare, StencilOperation, Winding};

use crate::model::{Formula, Frame, Layer, StencilState, Triangle, Writing};
use crate::shaders::Picture;
use crate::{ALL_SAMPLINGS, COMPARES, SAMPLINGS, anywhere, assert_near, colors, pick, pipeline};

const FACTORS: [BlendFactor; 10] = [
    Zero,
    One,
    Source,
    OneMinusSource,
    Destination,
    OneMinusDestination,
    SourceAlpha,
    OneMinusSourceAlpha,
    DestinationAlpha,
    OneMinusDestinationAlpha,
];
const EQUATIONS: [BlendEquation; 5] = [
    Add,
    BlendEquation::Subtract,
    BlendEquation::ReverseSubtract,
    BlendEquation::Min,
    BlendEquation::Max,
];
const OPERATIONS: [StencilOperation; 8] = [
    StencilOperation::Keep,
    StencilOperation::Zero,
    StencilOperation::Replace,
    StencilOperation::Invert,
    StencilOperation::IncrementClamp,
    StencilOperation::DecrementClamp,
    StencilOperation::IncrementWrap,
    StencilOperation::DecrementWrap,
];
const OVER: Formula = (SourceAlpha, Add, OneMinusSourceAlpha);
pub const BLENDED: Writing = Writing { blend: Some([OVER; 2]), ..Writing::ALL };

pub fn layer(rng: &mut Rng, size: UVec2, count: usize, reach: f64) -> Layer {
    Layer::new(size, (0..count).map(|_| Triangle::random(rng, size, reach)).collect())
}

pub fn frame(rng: &mut Rng, size: UVec2, antialiasing: Antialiasing, layers: Vec<Layer>) -> Frame {
    let backdrop = Picture::noise(rng, size);
    Frame {
        backdrop,
        depth: 0.75,
        stencil: 1,
        reversed: false,
        antialiasing,
        layers,
        second_pass: None,
    }
}

fn any_writing(rng: &mut Rng) -> Writing {
    let formula = pick(rng, &[OVER, (One, Add, OneMinusSourceAlpha), (Zero, Add, Source)]);
    Writing {
        mask: if rng.u8(..4) == 0 { [(); 4].map(|()| rng.u8(..3) == 0) } else { [true; 4] },
        blend: (rng.u8(..3) == 0).then_some([formula; 2]),
    }
}

fn any_stencil(rng: &mut Rng) -> StencilState {
    let operation = |rng: &mut Rng| if rng.bool() { pick(rng, &OPERATIONS) } else { OPERATIONS[0] };
    let mask = |rng: &mut Rng| if rng.bool() { rng.u8(..) } else { 255 };
    StencilState {
        faces: [(); 2].map(|()| (pick(rng, &COMPARES), [(); 3].map(|()| operation(rng)))),
        reference: pick(rng, &[0, 1, 2, 170, 255]),
        read_mask: mask(rng),
        write_mask: mask(rng),
    }
}

/// Draws into one attachment, with their basic state chosen at random.
pub fn mixture(rng: &mut Rng, size: UVec2, antialiasing: Antialiasing) -> Frame {
    let area = |rng: &mut Rng| {
        (anywhere(rng, size / 2, 20.0).as_ivec2(), anywhere(rng, size * 2, 0.0).as_uvec2() + 1)
    };
    let layers = (0..rng.usize(4..16)).map(|_| {
        let (count, reach) = pick(rng, &[(0, 0.0), (2, 300.0), (20, 30.0), (150, 4.0)]);
        let plain = layer(rng, size, count, reach);
        Layer {
            viewport: if rng.u8(..4) == 0 { area(rng) } else { plain.viewport },
            scissor: if rng.u8(..4) == 0 { area(rng) } else { plain.scissor },
            depth_test: if rng.bool() { pick(rng, &COMPARES) } else { Compare::LessEqual },
            depth_write: rng.u8(..4) != 0,
            color: any_writing(rng),
            holes: rng.u8(..4) == 0,
            ..plain
        }
    });
    let layers = layers.collect();
    frame(rng, size, antialiasing, layers)
}

/// A [`mixture`] with every other feature thrown in at random.
pub fn everything(rng: &mut Rng, size: UVec2, antialiasing: Antialiasing) -> Frame {
    let mut frame = mixture(rng, size, antialiasing);
    let has_extras = rng.bool();
    frame.reversed = rng.bool();
    frame.depth = if frame.reversed { 0.0 } else { 0.75 };
    frame.second_pass = rng.bool().then(|| rng.usize(..=frame.layers.len()));
    for layer in &mut frame.layers {
        let mut sometimes = || rng.u8(..4) == 0;
        (layer.points, layer.ripples, layer.sorted) = (sometimes(), sometimes(), sometimes());
        layer.alpha_to_coverage = sometimes() && antialiasing != Antialiasing::None;
        layer.front_face = pick(rng, &[Winding::Clockwise, Winding::CounterClockwise]);
        layer.stencil = (rng.u8(..3) == 0).then(|| any_stencil(rng));
        layer.extras =
            (has_extras && rng.u8(..4) != 0).then(|| (rng.u8(..4) != 0, any_writing(rng)));
        if layer.sorted || layer.depth_test == Compare::LessEqual {
            let nearer =
                [[Compare::Less, Compare::LessEqual], [Compare::Greater, Compare::GreaterEqual]];
            layer.depth_test = pick(rng, &nearer[usize::from(frame.reversed)]);
        }
        if layer.sorted {
            layer.stencil = layer.stencil.map(|stencil| StencilState { write_mask: 0, ..stencil });
        }
    }
    frame
}

#[test]
fn every_feature_in_combination() {
    let pipeline = &mut pipeline(3);
    for seed in 0..160 {
        let size = [(3, 2), (30, 21), (70, 9), (13, 67), (66, 66)][seed % 5].into();
        let antialiasing = ALL_SAMPLINGS[seed % 4];
        everything(&mut Rng::with_seed(seed as u64), size, antialiasing).check(pipeline, seed);
    }
}

#[test]
fn every_stencil_test_with_every_operation_for_each_outcome() {
    let (rng, size, pipeline) = (&mut Rng::with_seed(7), uvec2(12, 9), &mut pipeline(1));
    for compare in COMPARES {
        for (operation, outcome) in
            OPERATIONS.into_iter().flat_map(|it| [0, 1, 2].map(|at| (it, at)))
        {
            let mut stencil = any_stencil(rng);
            let face = &mut stencil.faces[rng.usize(..2)];
            (face.0, face.1[outcome]) = (compare, operation);
            let layers = vec![Layer { stencil: Some(stencil), ..layer(rng, size, 12, 10.0) }];
            let (antialiasing, stencil) = (pick(rng, &ALL_SAMPLINGS), pick(rng, &[0, 1, 254, 255]));
            Frame { stencil, ..frame(rng, size, antialiasing, layers) }
                .check(pipeline, (compare, operation));
        }
    }
}

#[test]
fn every_depth_function_with_and_without_writes_and_discards() {
    let (rng, size, pipeline) = (&mut Rng::with_seed(1), uvec2(70, 21), &mut pipeline(2));
    for depth_test in COMPARES {
        for (depth_write, holes) in [(true, false), (true, true), (false, false), (false, true)] {
            for antialiasing in SAMPLINGS {
                let tested = Layer { depth_test, depth_write, holes, ..layer(rng, size, 40, 25.0) };
                let layers = vec![layer(rng, size, 10, 25.0), tested];
                frame(rng, size, antialiasing, layers).check(pipeline, (depth_test, holes));
            }
        }
    }
}

#[test]
fn every_blend_formula_for_colour_and_for_alpha() {
    let (rng, size, pipeline) = (&mut Rng::with_seed(2), uvec2(7, 5), &mut pipeline(1));
    let pairs = FACTORS.into_iter().flat_map(|first| FACTORS.map(|second| (first, second)));
    let for_color: Vec<Formula> =
        pairs.flat_map(|(first, second)| EQUATIONS.map(|how| (first, how, second))).collect();
    let mut for_alpha = for_color.clone();
    rng.shuffle(&mut for_alpha);
    for (color, alpha) in for_color.into_iter().zip(for_alpha) {
        let (blend, depth_test) = (Some([color, alpha]), Compare::Always);
        let layers = vec![Layer {
            color: Writing { blend, ..Writing::ALL },
            depth_test,
            ..layer(rng, size, 6, 8.0)
        }];
        let antialiasing = pick(rng, &SAMPLINGS);
        frame(rng, size, antialiasing, layers).check(pipeline, blend);
    }
}

#[test]
fn every_colour_mask() {
    let (rng, size, pipeline) = (&mut Rng::with_seed(3), uvec2(20, 9), &mut pipeline(1));
    for bits in 0..16 {
        let color_mask = [1, 2, 4, 8].map(|channel| bits & channel != 0);
        let [first, masked, last] = [(); 3].map(|()| layer(rng, size, 8, 12.0));
        let layers =
            vec![first, Layer { color: Writing { mask: color_mask, blend: None }, ..masked }, last];
        frame(rng, size, Antialiasing::None, layers).check(pipeline, color_mask);
    }
}

#[test]
fn mixed_draws_on_targets_of_any_size() {
    let pipeline = &mut pipeline(3);
    let sizes = [(1, 1), (2, 3), (5, 4), (1, 130), (63, 17), (64, 64), (65, 66), (131, 70)];
    for seed in 0..64 {
        let size = sizes[seed % sizes.len()].into();
        let antialiasing = SAMPLINGS[seed / sizes.len() % 2];
        mixture(&mut Rng::with_seed(seed as u64), size, antialiasing).check(pipeline, seed);
    }
}

#[test]
fn a_tile_with_far_more_fragments_than_are_shaded_at_once() {
    let (rng, size, pipeline) = (&mut Rng::with_seed(4), uvec2(64, 64), &mut pipeline(2));
    for antialiasing in SAMPLINGS {
        let layers = (0..12).map(|number| {
            let mut layer = layer(rng, size, if number % 2 == 0 { 3 } else { 200 }, 60.0);
            if number % 2 == 1 {
                // Faint, so that every one of them still counts at the end.
                layer.triangles.iter_mut().for_each(|triangle| triangle.color.w *= 0.01);
                (layer.color, layer.depth_test) = (BLENDED, Compare::Always);
            }
            Layer { holes: number % 3 == 0, ..layer }
        });
        let layers = layers.collect();
        pipeline.clear_stats();
        frame(rng, size, antialiasing, layers).check(pipeline, ());
        assert!(pipeline.stats().total().passed > 16 * 2 * 16_384, "too few to need a flush");
    }
}

#[test]
fn byte_targets_blend_and_resolve_in_linear_light() {
    let (rng, size, pipeline) = (&mut Rng::with_seed(5), uvec2(70, 21), &mut pipeline(2));
    for antialiasing in ALL_SAMPLINGS {
        let blended = Layer { color: BLENDED, ..layer(rng, size, 10, 30.0) };
        let layers = vec![layer(rng, size, 10, 30.0), blended];
        let frame = frame(rng, size, antialiasing, layers);
        for (format, step) in [(Format::Rgba8, 1.0 / 255.0), (Format::Srgba8, 2.3 / 255.0)] {
            let found: Vec<DVec4> = colors(&frame.render(pipeline, format));
            for (found, expected) in found.into_iter().zip(frame.expected().0) {
                assert_near(found, expected.color, 1.5 * step, (format, antialiasing));
            }
        }
    }
}

#[test]
fn a_depth_target_gets_the_depths_that_a_colour_target_gets() {
    let (rng, pipeline) = (&mut Rng::with_seed(6), &mut pipeline(2));
    for antialiasing in [Antialiasing::None, Antialiasing::Msaa4, Antialiasing::Fxaa] {
        let frame = mixture(rng, uvec2(131, 70), antialiasing);
        let expected: Vec<f32> =
            frame.expected().0.iter().map(|pixel| pixel.depth as f32).collect();
        for format in [Format::Depth, Format::Srgba8] {
            assert_eq!(frame.render(pipeline, format).depths().unwrap(), expected);
        }
    }
}
