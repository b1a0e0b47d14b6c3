//! Draws that sort by depth, beyond what random mixtures reach.

use fastrand::Rng;
use rastile::glam::{DVec2, DVec4, UVec2, Vec4, dvec2, uvec2};
use rastile::pipeline::{Blend, Compare, Pass};

use crate::model::{Layer, sample_places};
use crate::order::{BLENDED, frame, layer};
use crate::shaders::Probe;
use crate::{
    ALL_SAMPLINGS, SAMPLINGS, any_color, assert_near, at, between, centres, colors, pipeline,
    render, same_bits,
};

#[test]
fn planes_that_cross_are_blended_from_far_to_near_in_every_sample() {
    let (rng, size) = (&mut Rng::with_seed(1), uvec2(70, 40));
    let slope = |rng: &mut Rng| dvec2(between(rng, -1e-3, 1e-3), between(rng, -1e-3, 1e-3));
    let planes: Vec<_> =
        (0..9).map(|_| (between(rng, 0.48, 0.52), slope(rng), any_color(rng))).collect();
    let depth = |plane: &(f64, DVec2, Vec4), place: DVec2| plane.0 + plane.1.dot(place - 30.0);
    for (antialiasing, reversed) in ALL_SAMPLINGS.into_iter().zip([false, true, true, false]) {
        let probe = |plane| {
            let corner = |place| {
                let depth = depth(plane, place);
                at(size, place, if reversed { 1.0 - depth } else { depth })
            };
            Probe::plain(
                [dvec2(-5.0, -5.0), dvec2(160.0, -5.0), dvec2(-5.0, 100.0)].map(corner),
                plane.2,
            )
        };
        let probes: Vec<_> = planes.iter().map(probe).collect();
        // This test tells no direction, so the clear depth must.
        let draws = probes.iter().map(|probe| probe.draw().depth_test(Compare::Always));
        let draws: Vec<_> =
            draws.map(|draw| draw.blend(Blend::ALPHA).sort_by_depth(true)).collect();
        let pass = Pass::new().antialiasing(antialiasing).clear_depth(f32::from(!reversed));

        let (places, mut checked) = (sample_places(antialiasing), 0);
        for (centre, found) in centres(size).zip(colors(&render(size, &pass, &draws))) {
            let (mut sum, mut is_clear) = (DVec4::ZERO, true);
            for place in places.iter().map(|offset| centre.floor() + offset) {
                let mut layers: Vec<_> =
                    planes.iter().map(|it| (depth(it, place), it.2.as_dvec4())).collect();
                layers.sort_by(|a, b| b.0.total_cmp(&a.0));
                is_clear &= layers.windows(2).all(|pair| pair[0].0 - pair[1].0 > 1e-6);
                let over = |under: DVec4, &(_, color): &(f64, DVec4)| {
                    under.lerp(color.with_w(1.0), color.w)
                };
                sum += layers.iter().fold(DVec4::ZERO, over);
            }
            if is_clear {
                assert_near(found, sum / places.len() as f64, 1e-5, (antialiasing, centre));
                checked += 1;
            }
        }
        assert!(checked > size.element_product() * 9 / 10);
    }
}

#[test]
fn layers_that_come_in_order_keep_their_bits_and_are_shaded_once() {
    let (rng, size) = (&mut Rng::with_seed(2), uvec2(90, 70));
    let mut probe = Probe::default();
    for (number, triangle) in layer(rng, size, 60, 30.0).triangles.iter().enumerate() {
        probe
            .positions
            .extend(triangle.corners.map(|it| at(size, it, 0.9 - number as f64 / 100.0)));
        probe.colors.extend([(); 3].map(|()| any_color(rng)));
    }
    let backward: Vec<u32> =
        (0..60).rev().flat_map(|it| [3 * it, 3 * it + 1, 3 * it + 2]).collect();
    for antialiasing in SAMPLINGS {
        let (pass, draw) =
            (Pass::new().antialiasing(antialiasing), probe.draw().blend(Blend::ALPHA));
        let draws = [draw.depth_write(false), draw.sort_by_depth(true)];
        let [plain, forward, backward] =
            [draws[0], draws[1], draws[1].indices(&backward)].map(|draw| {
                let (mut pipeline, mut target) =
                    (pipeline(1), crate::target(size, rastile::Format::Float));
                pipeline.render(&mut target, &pass, &[draw]).unwrap();
                (target, pipeline.stats().total().shaded)
            });
        for sorted in [forward, backward] {
            assert!(same_bits(&sorted.0, &plain.0));
            assert_eq!(sorted.1, plain.1);
        }
    }
}

#[test]
fn a_tile_with_more_fragments_than_are_sorted_at_once() {
    let (rng, size, pipeline) = (&mut Rng::with_seed(3), UVec2::splat(64), &mut pipeline(1));
    for antialiasing in SAMPLINGS {
        let layers = (0..8).map(|number| {
            let mut layer = layer(rng, size, if number == 3 { 3 } else { 300 }, 70.0);
            // Faint, so that every one of them still counts at the end.
            layer.triangles.iter_mut().for_each(|triangle| triangle.color.w *= 0.02);
            let (sorted, holes, ripples) = (number != 3, number % 3 == 0, number % 2 == 0);
            Layer { color: BLENDED, depth_test: Compare::Always, sorted, holes, ripples, ..layer }
        });
        let layers = layers.collect();
        pipeline.clear_stats();
        frame(rng, size, antialiasing, layers).check(pipeline, ());
        assert!(pipeline.stats().total().passed > 16 * 2 * 32_768, "too few to split the tile");
    }
}

#[test]
fn past_the_limit_for_one_block_no_fragment_is_lost() {
    let probe = Probe::everywhere(0.5, Vec4::ONE);
    let draw = probe.draw().instances(70_000).blend(Blend::ADD).sort_by_depth(true);
    let target = render(uvec2(6, 2), &Pass::new(), &[draw]);
    assert_eq!(colors(&target), [DVec4::splat(70_000.0); 12]);
}
