//! Every kind of state, alone and mixed, gives what drawing in order gives.

use fastrand::Rng;
use rastile::Format;
use rastile::glam::{DVec4, UVec2, uvec2};
use rastile::pipeline::BlendEquation::{self, Add};
use rastile::pipeline::BlendFactor::{self, *};
use rastile::pipeline::{Antialiasing, Compare};

use crate::model::{Formula, Frame, Layer, Triangle};
use crate::shaders::Picture;
use crate::{COMPARES, SAMPLINGS, anywhere, assert_near, colors, pick, pipeline};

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
const OVER: Formula = (SourceAlpha, Add, OneMinusSourceAlpha);

fn layer(rng: &mut Rng, size: UVec2, count: usize, reach: f64) -> Layer {
    Layer::new(size, (0..count).map(|_| Triangle::random(rng, size, reach)).collect())
}

fn frame(rng: &mut Rng, size: UVec2, antialiasing: Antialiasing, layers: Vec<Layer>) -> Frame {
    Frame { backdrop: Picture::noise(rng, size), depth: 0.75, antialiasing, layers }
}

/// Draws with all their state chosen at random.
pub fn mixture(rng: &mut Rng, size: UVec2, antialiasing: Antialiasing) -> Frame {
    let area = |rng: &mut Rng| {
        (anywhere(rng, size / 2, 20.0).as_ivec2(), anywhere(rng, size * 2, 0.0).as_uvec2() + 1)
    };
    let layers = (0..rng.usize(4..16)).map(|_| {
        let (count, reach) = pick(rng, &[(0, 0.0), (2, 300.0), (20, 30.0), (150, 4.0)]);
        let plain = layer(rng, size, count, reach);
        let formula = pick(rng, &[OVER, (One, Add, OneMinusSourceAlpha), (Zero, Add, Source)]);
        Layer {
            viewport: if rng.u8(..4) == 0 { area(rng) } else { plain.viewport },
            scissor: if rng.u8(..4) == 0 { area(rng) } else { plain.scissor },
            depth_test: if rng.bool() { pick(rng, &COMPARES) } else { Compare::LessEqual },
            depth_write: rng.u8(..4) != 0,
            color_mask: if rng.u8(..4) == 0 {
                [(); 4].map(|()| rng.u8(..3) == 0)
            } else {
                [true; 4]
            },
            blend: (rng.u8(..3) == 0).then_some([formula; 2]),
            holes: rng.u8(..4) == 0,
            ..plain
        }
    });
    let layers = layers.collect();
    frame(rng, size, antialiasing, layers)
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
        let layers = vec![Layer { blend, depth_test, ..layer(rng, size, 6, 8.0) }];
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
        let layers = vec![first, Layer { color_mask, ..masked }, last];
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
                (layer.blend, layer.depth_test) = (Some([OVER; 2]), Compare::Always);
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
    for antialiasing in SAMPLINGS {
        let blended = Layer { blend: Some([OVER; 2]), ..layer(rng, size, 10, 30.0) };
        let layers = vec![layer(rng, size, 10, 30.0), blended];
        let frame = frame(rng, size, antialiasing, layers);
        for (format, step) in [(Format::Rgba8, 1.0 / 255.0), (Format::Srgba8, 2.3 / 255.0)] {
            let found: Vec<DVec4> = colors(&frame.render(pipeline, format));
            for (found, (expected, _)) in found.into_iter().zip(frame.expected()) {
                assert_near(found, expected, 1.5 * step, (format, antialiasing));
            }
        }
    }
}

#[test]
fn a_depth_target_gets_the_depths_that_a_colour_target_gets() {
    let (rng, pipeline) = (&mut Rng::with_seed(6), &mut pipeline(2));
    for antialiasing in [Antialiasing::None, Antialiasing::Msaa4, Antialiasing::Fxaa] {
        let frame = mixture(rng, uvec2(131, 70), antialiasing);
        let expected: Vec<f32> = frame.expected().map(|(_, depth)| depth as f32).collect();
        for format in [Format::Depth, Format::Srgba8] {
            assert_eq!(frame.render(pipeline, format).depths().unwrap(), expected);
        }
    }
}
