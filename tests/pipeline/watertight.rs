//! A mesh that tiles the screen touches every sample exactly once.

use fastrand::Rng;
use rastile::glam::camera::rh::proj::directx::perspective;
use rastile::glam::{DMat4, DQuat, DVec2, DVec4, UVec2, Vec3, Vec4, dvec2, uvec2};
use rastile::pipeline::{Blend, BlendEquation, BlendFactor, Compare, Pass};

use crate::shaders::Probe;
use crate::{SAMPLINGS, any_color, anywhere, at, between, centres, colors, render};

/// Colour counts the layers and alpha says whether there is any. Both are averaged over a pixel's
/// samples, and both are 1 only if each sample has exactly one layer.
fn assert_covered_once(size: UVec2, positions: Vec<Vec4>, indices: &[u32]) {
    let probe = Probe::plain(positions, Vec4::ONE);
    let count = Blend::ADD.alpha(BlendFactor::One, BlendEquation::Max, BlendFactor::One);
    let draw = probe.draw().indices(indices).depth_test(Compare::Always).blend(count);
    for antialiasing in SAMPLINGS {
        let layers = colors(&render(size, &Pass::new().antialiasing(antialiasing), &[draw]));
        let wrong = centres(size).zip(layers).find(|(_, layers)| *layers != DVec4::ONE);
        assert_eq!(wrong, None, "{size} {antialiasing:?}");
    }
}

/// The triangles of a grid of vertices, with any diagonal, winding and order.
fn triangulate(rng: &mut Rng, cells: UVec2) -> Vec<u32> {
    let mut triangles = Vec::new();
    for cell in centres(cells).map(|centre| centre.as_uvec2()) {
        let first = cell.y * (cells.x + 1) + cell.x;
        let mut quad = [first, first + 1, first + cells.x + 2, first + cells.x + 1];
        quad.rotate_left(rng.usize(..4));
        triangles.extend([[quad[0], quad[1], quad[2]], [quad[0], quad[2], quad[3]]]);
    }
    triangles.iter_mut().for_each(|triangle| rng.shuffle(triangle));
    rng.shuffle(&mut triangles);
    triangles.into_flattened()
}

/// A shaken grid over the target, whose vertices are then moved by `adjust`.
fn check_grid(rng: &mut Rng, size: UVec2, spacing: DVec2, adjust: impl Fn(DVec2) -> DVec2) {
    let cells = (size.as_dvec2() / spacing).as_uvec2() + 2;
    let positions = centres(cells + 1).map(|node| {
        let place = adjust((node - 1.0 + anywhere(rng, UVec2::ZERO, 0.2)) * spacing);
        at(size, place, rng.f64()) * between(rng, 0.1, 10.0) as f32
    });
    assert_covered_once(size, positions.collect(), &triangulate(rng, cells));
}

#[test]
fn grids_of_any_fineness() {
    let rng = &mut Rng::with_seed(1);
    for size in [uvec2(1, 1), uvec2(64, 64), uvec2(65, 63), uvec2(203, 131)] {
        for spacing in [dvec2(0.7, 0.7), dvec2(3.0, 90.0), dvec2(17.0, 9.0), dvec2(150.0, 150.0)] {
            check_grid(rng, size, spacing, |place| place);
        }
    }
}

#[test]
fn grids_with_edges_and_corners_exactly_on_samples() {
    let rng = &mut Rng::with_seed(2);
    for offset in [DVec2::ZERO, dvec2(0.5, 0.5), dvec2(0.375, 0.125), dvec2(0.125, 0.625)] {
        check_grid(rng, uvec2(150, 90), dvec2(8.0, 8.0), |place| place.floor() + offset);
    }
}

#[test]
fn grids_on_the_widest_target() {
    let rng = &mut Rng::with_seed(3);
    for spacing in [dvec2(400.0, 11.0), dvec2(16_000.0, 20.0)] {
        check_grid(rng, uvec2(16_384, 70), spacing, |place| place);
    }
}

#[test]
fn fans_that_reach_far_past_the_guard_band() {
    let (rng, size) = (&mut Rng::with_seed(4), uvec2(203, 131));
    for _ in 0..30 {
        let (hub, spokes) = (anywhere(rng, size, 0.0), rng.u32(5..60));
        let rim = (0..spokes).map(|spoke| {
            let turn = (f64::from(spoke) + rng.f64() / 2.0) / f64::from(spokes);
            hub + DVec2::from_angle(turn * std::f64::consts::TAU) * between(rng, 9.0, 26.0).exp2()
        });
        let positions = rim.chain([hub]).map(|place| at(size, place, 0.5)).collect();
        let triangles = (0..spokes).flat_map(|spoke| [spokes, spoke, (spoke + 1) % spokes]);
        assert_covered_once(size, positions, &triangles.collect::<Vec<_>>());
    }
}

#[test]
fn closed_meshes_around_the_eye() {
    let rng = &mut Rng::with_seed(5);
    let octahedron: Vec<u32> =
        (0..8).flat_map(|face| [face & 1, 2 + (face >> 1 & 1), 4 + (face >> 2)]).collect();
    for _ in 0..60 {
        let turn = DQuat::from_vec4((any_color(rng) - 0.5).as_dvec4().normalize());
        let turn = DMat4::from_quat(turn).as_mat4();
        let to_clip = perspective(between(rng, 0.01, 2.5) as f32, 1.5, 0.01, 1e3) * turn;
        let tips = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
        let tips = tips.map(|tip| to_clip * (tip * between(rng, 0.5, 50.0) as f32).extend(1.0));
        assert_covered_once(uvec2(203, 131), tips.collect(), &octahedron);
    }
}
