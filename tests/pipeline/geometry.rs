//! Single triangles in perspective, against a rasterizer in f64 that neither clips nor snaps.

use fastrand::Rng;
use rastile::glam::{DMat3, DVec2, DVec3, DVec4, UVec2, Vec4, Vec4Swizzles, dvec2, uvec2};
use rastile::pipeline::{Antialiasing, Cull, Pass, Pipeline, PolygonMode, Topology, Winding};
use rastile::{Format, Target};

use crate::shaders::{Probe, Show};
use crate::{
    SAMPLINGS, any_color, anywhere, assert_near, at, between, centres, colors, pick, pipeline,
    render, same_bits, target,
};

/// How far, in pixels, snapping and rounding may move an edge.
const SLACK: f64 = 1.0 / 128.0;

/// Rasterizes in homogeneous coordinates, where corners behind the eye need no special care.
struct Reference {
    size: DVec2,
    corners: [DVec4; 3],
    colors: [DVec4; 3],
    /// From (x, y, 1) on the screen to each corner's weight over w.
    to_weights: DMat3,
}

impl Reference {
    fn new(size: UVec2, probe: &Probe) -> Self {
        let corners = [0, 1, 2].map(|corner| probe.positions[corner].as_dvec4());
        let colors = [0, 1, 2].map(|corner| probe.colors[corner].as_dvec4());
        let [a, b, c] = corners.map(|corner| corner.xyw());
        let to_weights = DMat3::from_cols(a, b, c).inverse();
        Self { size: size.as_dvec2(), corners, colors, to_weights }
    }

    fn weights(&self, place: DVec2) -> DVec3 {
        self.to_weights * ((place / self.size * 2.0 - 1.0) * dvec2(1.0, -1.0)).extend(1.0)
    }

    /// As `gl_FragCoord`.
    fn position(&self, place: DVec2) -> DVec4 {
        let weights = self.weights(place);
        let depth = weights.dot(self.corners.map(|corner| corner.z).into());
        place.extend(depth).extend(weights.element_sum())
    }

    fn color(&self, place: DVec2) -> DVec4 {
        let (weights, [a, b, c]) = (self.weights(place), self.colors);
        (a * weights.x + b * weights.y + c * weights.z) / weights.element_sum()
    }

    fn derivative(&self, place: DVec2, axis: DVec2) -> DVec4 {
        (self.color(place + axis * 1e-3) - self.color(place - axis * 1e-3)) / 2e-3
    }

    /// `None` if the place is too close to an edge, or to the near or far plane, to tell.
    fn covers(&self, place: DVec2) -> Option<bool> {
        let sides = around(place).map(|place| {
            let (weights, depth) = (self.weights(place), self.position(place).z);
            [weights.x, weights.y, weights.z, depth, 1.0 - depth].map(|side| side > 0.0)
        });
        let outside = (0..5).any(|side| sides.iter().all(|inside| !inside[side]));
        (outside || sides == [[true; 5]; 4]).then_some(!outside)
    }
}

fn around(place: DVec2) -> [DVec2; 4] {
    [(-1.0, -1.0), (1.0, -1.0), (-1.0, 1.0), (1.0, 1.0)].map(|(x, y)| place + dvec2(x, y) * SLACK)
}

/// Whether `found` is what `exact` gives somewhere within the slack, give or take `rounding`.
fn fits(found: DVec4, exact: impl Fn(DVec2) -> DVec4, place: DVec2, rounding: f64) -> bool {
    let values = around(place).map(exact);
    let low = values.into_iter().fold(DVec4::MAX, DVec4::min);
    let high = values.into_iter().fold(DVec4::MIN, DVec4::max);
    found.abs_diff_eq(found.clamp(low, high), rounding * (1.0 + found.abs().max_element()))
}

/// Draws the triangle once for each thing that a fragment can tell. Returns the pixels compared.
fn compare(pipeline: &mut Pipeline, size: UVec2, probe: &Probe) -> usize {
    let reference = Reference::new(size, probe);
    let shown = [Show::Color, Show::Ddx, Show::Ddy, Show::Position, Show::Facing].map(|show| {
        let (probe, mut target) = (Probe { show, ..probe.clone() }, target(size, Format::Float));
        pipeline.render(&mut target, &Pass::new(), &[probe.draw()]).unwrap();
        target
    });
    let [color, ddx, ddy, position, facing] = shown.each_ref().map(colors);
    let mut compared = 0;
    for (pixel, place) in centres(size).enumerate() {
        let Some(covered) = reference.covers(place) else { continue };
        let check = |holds: bool, what: &str, found: DVec4| {
            assert!(holds, "{what} is {found} at {place} of {size}: {:?}", probe.positions);
        };
        check(covered == (facing[pixel].x != 0.0), "coverage", facing[pixel]);
        if !covered {
            continue;
        }
        let value = |what, found, exact: &dyn Fn(DVec2) -> DVec4, rounding| {
            check(fits(found, exact, place, rounding), what, found);
        };
        let depth = DVec4::splat(shown[0].depths().unwrap()[pixel].into());
        value("depth", depth, &|place| reference.position(place).zzzz(), 1e-5);
        value("colour", color[pixel], &|place| reference.color(place), 1e-4);
        value("ddx", ddx[pixel], &|place| reference.derivative(place, DVec2::X), 1e-4);
        value("ddy", ddy[pixel], &|place| reference.derivative(place, DVec2::Y), 1e-4);
        let found = position[pixel];
        value("position", found.zwzw(), &|place| reference.position(place).zwzw(), 1e-3);
        check(found.xy() == place, "position", found);
        check(facing[pixel].x == reference.to_weights.determinant().signum(), "side", found);
        compared += 1;
    }
    compared
}

fn compare_many(size: UVec2, count: u64, corners: impl Fn(&mut Rng) -> [Vec4; 3]) {
    let mut pipeline = pipeline(1);
    let compared = (0..count).map(|seed| {
        let rng = &mut Rng::with_seed(seed);
        let probe = Probe::new(corners(rng), [(); 3].map(|()| any_color(rng)));
        compare(&mut pipeline, size, &probe)
    });
    assert!(compared.sum::<usize>() as u64 > count / 2, "the triangles hardly showed");
}

/// A corner at a place on the screen, at any visible depth and any w.
fn corner(rng: &mut Rng, size: UVec2, place: DVec2) -> Vec4 {
    at(size, place, between(rng, 0.01, 0.99)) * between(rng, 0.2, 5.0) as f32
}

fn scattered(rng: &mut Rng, size: UVec2, margin: f64) -> [Vec4; 3] {
    [(); 3].map(|()| anywhere(rng, size, margin)).map(|place| corner(rng, size, place))
}

const SIZE: UVec2 = uvec2(141, 75);

#[test]
fn ordinary_triangles() {
    compare_many(SIZE, 60, |rng| scattered(rng, SIZE, 30.0));
}

#[test]
fn triangles_of_a_few_pixels() {
    compare_many(SIZE, 100, |rng| {
        let middle = anywhere(rng, SIZE, 0.0);
        let places = [(); 3].map(|()| middle + anywhere(rng, UVec2::ZERO, 2.5));
        places.map(|place| corner(rng, SIZE, place))
    });
}

#[test]
fn slivers() {
    compare_many(SIZE, 100, |rng| {
        let (from, to) = (anywhere(rng, SIZE, 50.0), anywhere(rng, SIZE, 50.0));
        let thickness = pick(rng, &[1e-4, 0.01, 0.3, 1.0]);
        let third = from.lerp(to, rng.f64()) + anywhere(rng, UVec2::ZERO, thickness);
        [from, to, third].map(|place| corner(rng, SIZE, place))
    });
}

#[test]
fn huge_triangles() {
    for margin in [3e3, 2e4, 1e6, 1e9] {
        compare_many(SIZE, 20, |rng| {
            let mut corners = scattered(rng, SIZE, margin);
            let on_screen = rng.usize(..3);
            corners[..on_screen].copy_from_slice(&scattered(rng, SIZE, 0.0)[..on_screen]);
            rng.shuffle(&mut corners);
            corners
        });
    }
}

#[test]
fn triangles_through_the_near_and_far_planes_and_behind_the_eye() {
    let projection = rastile::glam::camera::rh::proj::directx::perspective(1.2, 1.9, 0.5, 4.0);
    compare_many(SIZE, 100, |rng| {
        [(); 3].map(|()| {
            projection * (any_color(rng).xyz() * 8.0 - 4.0 - DVec3::Z.as_vec3()).extend(1.0)
        })
    });
}

#[test]
fn triangles_on_the_widest_and_the_tallest_target() {
    for size in [uvec2(16_384, 70), uvec2(9, 16_384)] {
        compare_many(size, 2, |rng| scattered(rng, size, 20.0));
    }
}

#[test]
fn triangles_on_the_smallest_targets() {
    for size in [uvec2(1, 1), uvec2(1, 5), uvec2(3, 2), uvec2(65, 1)] {
        compare_many(size, 40, |rng| {
            let turn = DVec2::from_angle(between(rng, 0.0, 7.0)) * 3.0;
            let places = [turn, turn.perp(), -turn - turn.perp()];
            places.map(|place| corner(rng, size, place))
        });
    }
}

#[test]
fn multisampled_varyings_stay_within_their_triangle() {
    let pass = Pass::new().antialiasing(Antialiasing::Msaa4);
    for seed in 0..40 {
        let corners = scattered(&mut Rng::with_seed(seed), SIZE, 0.0);
        let weights = [Vec4::X, Vec4::Y, Vec4::Z].map(|axis| axis + Vec4::W);
        for color in colors(&render(SIZE, &pass, &[Probe::new(corners, weights).draw()])) {
            assert!(color.min_element() > -0.02 && color.xyz().max_element() < color.w + 0.02);
        }
    }
}

#[test]
fn a_primitive_with_a_corner_that_is_not_finite_vanishes_alone() {
    let rng = &mut Rng::with_seed(1);
    let (before, after) = (scattered(rng, SIZE, 0.0), scattered(rng, SIZE, 0.0));
    for (topology, corners) in
        [(Topology::Triangles, 3), (Topology::Lines, 2), (Topology::Points, 1)]
    {
        let picture = |middle: &[Vec4]| -> Target {
            let probe =
                Probe::plain([&before[..corners], middle, &after[..corners]].concat(), Vec4::ONE);
            render(SIZE, &Pass::new(), &[probe.draw().topology(topology)])
        };
        let expected = picture(&[]);
        for value in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
            for component in 0..4 * corners {
                let mut bad = scattered(rng, SIZE, 0.0);
                bad[component / 4][component % 4] = value;
                assert!(same_bits(&picture(&bad[..corners]), &expected), "{topology:?} {bad:?}");
            }
        }
    }
}

#[test]
fn extreme_corners_give_valid_depths_and_colours() {
    let rng = &mut Rng::with_seed(2);
    let extremes = [0.0, 1e-45, 1e-38, 1e-20, 0.3, 1.0, 1.0, 1e4, 1e19, f32::MAX];
    let mut extreme = || pick(rng, &extremes) * pick(rng, &[1.0, 1.0, -1.0]);
    let corners: Vec<Vec4> = (0..9000).map(|_| [(); 4].map(|()| extreme()).into()).collect();
    let probe = Probe::plain(corners, Vec4::ONE);
    for mode in [PolygonMode::Fill, PolygonMode::Line, PolygonMode::Point] {
        for antialiasing in SAMPLINGS {
            let draw = probe.draw().polygon_mode(mode).line_width(3.0).point_size(512.0);
            let pass = Pass::new().clear_color(Vec4::ONE).antialiasing(antialiasing);
            let target = render(SIZE, &pass, &[draw]);
            assert!(target.depths().unwrap().iter().all(|depth| (0.0..=1.0).contains(depth)));
            colors(&target).into_iter().for_each(|color| assert_near(color, DVec4::ONE, 0.0, mode));
        }
    }
}

#[test]
fn culling_and_front_facing_agree_on_the_winding_even_behind_the_eye() {
    for seed in 0..40 {
        let rng = &mut Rng::with_seed(seed);
        let mut corners = scattered(rng, SIZE, 0.0);
        corners[0] *= pick(rng, &[1.0, -1.0]);
        let probe = Probe { show: Show::Facing, ..Probe::plain(corners, Vec4::ONE) };
        let counterclockwise = Reference::new(SIZE, &probe).to_weights.determinant() > 0.0;
        let front_face = pick(rng, &[Winding::Clockwise, Winding::CounterClockwise]);
        let front = counterclockwise == (front_face == Winding::CounterClockwise);
        for mode in [PolygonMode::Fill, PolygonMode::Line, PolygonMode::Point] {
            let draw = probe.draw().front_face(front_face).polygon_mode(mode);
            let [all, fronts, backs] = [Cull::None, Cull::Back, Cull::Front].map(|cull| {
                let picture = colors(&render(SIZE, &Pass::new(), &[draw.cull(cull)]));
                picture.iter().map(|color| color.x).sum::<f64>()
            });
            assert!(all != 0.0 && (all > 0.0) == front, "{seed} {mode:?}");
            assert_eq!([fronts, backs], if front { [all, 0.0] } else { [0.0, all] });
        }
    }
}
