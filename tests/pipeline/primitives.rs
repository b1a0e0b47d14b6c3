//! Topologies, instances, lines, points and depth bias.

use fastrand::Rng;
use rastile::glam::{DVec2, DVec4, UVec2, Vec4, dvec2, uvec2};
use rastile::pipeline::{Antialiasing, Blend, Compare, Cull, Draw, Pass, PolygonMode, Topology};

use crate::shaders::Probe;
use crate::{
    SAMPLINGS, any_color, anywhere, assert_near, at, between, centres, colors, render, same_bits,
};

const SIZE: UVec2 = uvec2(141, 75);
const TOPOLOGIES: [Topology; 6] = [
    Topology::Points,
    Topology::Lines,
    Topology::LineStrip,
    Topology::Triangles,
    Topology::TriangleStrip,
    Topology::TriangleFan,
];

fn cloud(rng: &mut Rng, count: usize) -> Probe<'static> {
    let vertex = |_| (at(SIZE, anywhere(rng, SIZE, 20.0), rng.f64()), any_color(rng));
    let (positions, colors) = (0..count).map(vertex).unzip();
    Probe { positions, colors, ..Probe::default() }
}

/// State under which order and winding both show.
fn telling(draw: Draw) -> Draw {
    draw.blend(Blend::ALPHA).depth_test(Compare::Always).cull(Cull::Back).point_size(3.0)
}

fn same_picture(first: &[Draw], second: &[Draw]) -> bool {
    same_bits(&render(SIZE, &Pass::new(), first), &render(SIZE, &Pass::new(), second))
}

/// The separate primitives that a topology stands for (OpenGL 4.6, section 10.1).
fn listed(topology: Topology, order: &[u32]) -> (Topology, Vec<u32>) {
    let threes = order.windows(3);
    match topology {
        Topology::LineStrip => (Topology::Lines, order.windows(2).flatten().copied().collect()),
        Topology::TriangleStrip => {
            let triangles = threes.enumerate().flat_map(|(n, v)| [v[n % 2], v[1 - n % 2], v[2]]);
            (Topology::Triangles, triangles.collect())
        }
        Topology::TriangleFan => {
            (Topology::Triangles, threes.flat_map(|v| [order[0], v[1], v[2]]).collect())
        }
        _ => (topology, order.to_vec()),
    }
}

#[test]
fn every_topology_indexed_or_not_draws_its_list_of_primitives() {
    let rng = &mut Rng::with_seed(1);
    for topology in TOPOLOGIES {
        for count in [0, 1, 2, 3, 4, 17, 50, 400] {
            let probe = cloud(rng, count);
            let mut order: Vec<u32> = (0..count as u32).collect();
            for indexed in [false, true] {
                let mut draw = telling(probe.draw()).topology(topology);
                if indexed {
                    rng.shuffle(&mut order);
                    draw = draw.indices(&order);
                }
                let (simple, list) = listed(topology, &order);
                let take = |from: &[Vec4]| Vec::from_iter(list.iter().map(|&n| from[n as usize]));
                let expanded = Probe::new(take(&probe.positions), take(&probe.colors));
                let expected = telling(expanded.draw()).topology(simple);
                assert!(same_picture(&[draw], &[expected]), "{topology:?} {count} {indexed}");
            }
        }
    }
}

#[test]
fn instances_are_the_same_draw_repeated() {
    let rng = &mut Rng::with_seed(2);
    for topology in TOPOLOGIES {
        for (vertices, instances) in [(7, 0), (3, 100), (7, 9), (40, 3)] {
            let offsets = (0..instances).map(|_| (any_color(rng) - 0.5).with_w(0.0)).collect();
            let probe = Probe { offsets, ..cloud(rng, vertices) };
            let copy = |&offset| Probe { offsets: vec![offset], ..probe.clone() };
            let copies: Vec<Probe> = probe.offsets.iter().map(copy).collect();
            let draws = copies.iter().map(|copy| telling(copy.draw()).topology(topology));
            let instanced = telling(probe.draw()).topology(topology).instances(instances);
            assert!(same_picture(&[instanced], &draws.collect::<Vec<_>>()), "{topology:?}");
        }
    }
}

#[test]
fn polygon_modes_cover_the_edges_and_the_corners() {
    let probe = Probe::plain(cloud(&mut Rng::with_seed(3), 60).positions, Vec4::ONE);
    let edges: Vec<u32> = (0..20).flat_map(|n| [0, 1, 1, 2, 2, 0].map(|v| 3 * n + v)).collect();
    let draw = probe.draw().line_width(2.5).point_size(4.0);
    let lines = draw.topology(Topology::Lines).indices(&edges);
    assert!(same_picture(&[draw.polygon_mode(PolygonMode::Line)], &[lines]));
    let points = draw.topology(Topology::Points);
    assert!(same_picture(&[draw.polygon_mode(PolygonMode::Point)], &[points]));
}

#[test]
fn a_line_fills_its_width_in_each_column_or_row() {
    let rng = &mut Rng::with_seed(4);
    for width in [1.0, 1.0, 2.0, 3.5, 40.0].repeat(12) {
        let [from, to] = [(); 2].map(|()| anywhere(rng, SIZE, 25.0));
        let probe = Probe::plain([from, to].map(|end| at(SIZE, end, 0.5)), Vec4::ONE);
        let draw = probe.draw().topology(Topology::Lines).line_width(width as f32);
        let found =
            colors(&render(SIZE, &Pass::new(), &[draw.blend(Blend::ADD).depth_write(false)]));
        let major = (to - from).abs().max_position();
        for (place, found) in centres(SIZE).zip(found) {
            let along = ((place - from) / (to - from))[major];
            let aside = (place - from.lerp(to, along))[1 - major].abs();
            let inside =
                (width / 2.0 - aside).min(along.min(1.0 - along) * (to - from)[major].abs());
            assert!(
                inside.abs() < 0.01 || found.x == f64::from(inside > 0.0),
                "{from} {to} {place}"
            );
        }
    }
}

#[test]
fn a_multisampled_line_has_the_area_of_its_rectangle() {
    let pass = Pass::new().antialiasing(Antialiasing::Msaa4);
    for step in 0..20 {
        let (half, width) =
            (DVec2::from_angle(0.2 + f64::from(step)) * 30.0, 1.0 + step as f32 / 2.0);
        let ends = [-half, half].map(|end| at(SIZE, dvec2(66.3, 37.1) + end, 0.5));
        let probe = Probe::plain(ends, Vec4::ONE);
        let target =
            render(SIZE, &pass, &[probe.draw().topology(Topology::Lines).line_width(width)]);
        let area = colors(&target).iter().map(|color| color.x).sum::<f64>();
        assert!((area / (60.0 * f64::from(width)) - 1.0).abs() < 0.04, "{area} at {step}");
    }
}

#[test]
fn a_line_interpolates_with_perspective_and_stops_at_the_near_plane() {
    let ends = [(dvec2(1.0, 30.5), -0.25, 0.5), (dvec2(141.0, 30.5), 0.75, 4.0)];
    let probe = Probe::new(ends.map(|(end, z, w)| at(SIZE, end, z) * w), [Vec4::X, Vec4::Y]);
    let target =
        render(SIZE, &Pass::new(), &[probe.draw().topology(Topology::Lines).line_width(3.0)]);
    let found = colors(&target).into_iter().zip(target.depths().unwrap());
    for (place, (color, &depth)) in centres(SIZE).zip(found) {
        let along = (place.x - 1.0) / 140.0;
        if along > 0.25 && (place.y - 30.5).abs() < 1.5 {
            let weights = DVec4::X * (1.0 - along) / 0.5 + DVec4::Y * along / 4.0;
            assert_near(color, weights / weights.element_sum(), 1e-4, place);
            assert!((f64::from(depth) - (along - 0.25)).abs() < 1e-4);
        } else {
            assert_eq!((color, depth), (DVec4::ZERO, 1.0), "{place}");
        }
    }
}

#[test]
fn a_point_is_a_square_even_if_its_centre_is_outside_the_view() {
    let rng = &mut Rng::with_seed(5);
    for side in [0.0, 1.0, 2.0, 7.5, 100.0, 512.0].repeat(8) {
        let (centre, color) = (anywhere(rng, SIZE, side / 2.0), any_color(rng));
        let probe = Probe::plain([at(SIZE, centre, 0.5) * between(rng, 0.1, 9.0) as f32], color);
        let draw = probe.draw().topology(Topology::Points).point_size(side as f32);
        for (antialiasing, slack) in SAMPLINGS.into_iter().zip([0.01, 0.4]) {
            let found = colors(&render(SIZE, &Pass::new().antialiasing(antialiasing), &[draw]));
            for (place, found) in centres(SIZE).zip(found) {
                let inside = side / 2.0 - (place - centre).abs().max_element();
                let expected = color.as_dvec4() * f64::from(inside > 0.0);
                assert!(inside.abs() < slack || found == expected, "{side} {centre} {place}");
            }
        }
    }
}

#[test]
fn depth_bias_adds_a_constant_and_a_share_of_the_steepest_slope() {
    let depth = |place: DVec2| 0.5 + place.x * 0.001 - place.y * 0.002;
    let corners = [dvec2(0.0, 0.0), dvec2(300.0, 0.0), dvec2(0.0, 200.0)];
    let probe = Probe::plain(corners.map(|place| at(SIZE, place, depth(place))), Vec4::ONE);
    for (constant, slope) in [(0.01, 0.0), (0.0, 3.0), (-0.02, -1.5), (0.5, 0.0), (-0.5, 0.0)] {
        let draw = probe.draw().depth_bias(constant, slope).depth_test(Compare::Always);
        let target = render(SIZE, &Pass::new(), &[draw]);
        for (place, found) in centres(SIZE).zip(target.depths().unwrap()) {
            let expected = (depth(place) as f32 + constant + slope * 0.002).clamp(0.0, 1.0);
            assert!((found - expected).abs() < 1e-6, "{found} is not {expected}");
        }
    }
}

#[test]
fn drawing_again_gives_equal_depths_whatever_is_drawn_beside() {
    let rng = &mut Rng::with_seed(6);
    let mut probe = cloud(rng, 90);
    probe.positions.iter_mut().for_each(|corner| *corner *= between(rng, 0.2, 5.0) as f32);
    probe.positions[7].z = -1.0;
    let triangles: Vec<[u32; 3]> = (0..30).map(|n| [3 * n, 3 * n + 1, 3 * n + 2]).collect();
    let again = |triangle| probe.draw().indices(triangle).depth_test(Compare::Equal);
    let mut draws = vec![probe.draw().color_mask([false; 4])];
    draws.extend(triangles.iter().map(|triangle| again(triangle)));
    assert!(same_picture(&draws, &[probe.draw()]));
}
