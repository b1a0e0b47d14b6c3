//! What the formats share: concave polygons, computed normals and far-away coordinates.

use std::f64::consts::TAU;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rastile::glam::{DQuat, DVec2, DVec3, Vec3};
use rastile::scene::{Scene, Topology};

use crate::{corners, load, per_corner, samples, triangles};

fn vertices(points: impl IntoIterator<Item = DVec3>) -> String {
    points.into_iter().map(|p| format!("v {} {} {}\n", p.x, p.y, p.z)).collect()
}

/// The triangles must all face the polygon's way, and add up to its area.
fn assert_filled(outline: &[DVec2], turn: DQuat) {
    let face: String = (1..=outline.len()).map(|index| format!(" {index}")).collect();
    let text = vertices(outline.iter().map(|p| turn * p.extend(0.0))) + "f" + &face;
    let triangles = triangles(&load("m.obj", text));
    assert_eq!(triangles.len(), outline.len() - 2);
    let next = outline.iter().cycle().skip(1);
    let shoelace: f64 = outline.iter().zip(next).map(|(a, b)| a.perp_dot(*b)).sum();
    let areas = triangles.iter().map(|&[a, b, c]| (b - a).cross(c - a).dot(turn * DVec3::Z));
    assert!(areas.clone().all(|area| area > -1e-4));
    assert!((areas.sum::<f64>() - shoelace).abs() < 1e-3);
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_star_is_filled_exactly(
        radii in prop::collection::vec(0.1..2.0, 4..40),
        axis in prop::array::uniform3(-3.0..3.0),
    ) {
        let step = TAU / radii.len() as f64;
        let tips = radii.iter().zip(0..).map(|(r, i)| DVec2::from_angle(f64::from(i) * step) * *r);
        assert_filled(&tips.collect::<Vec<_>>(), DQuat::from_scaled_axis(axis.into()));
    }
}

#[test]
fn a_keyhole_with_corners_in_line_is_filled_exactly() {
    let frame = [[0, 0], [2, 0], [4, 0], [4, 4], [0, 4], [0, 0]];
    let hole = [[1, 1], [1, 3], [3, 3], [3, 1], [1, 1]];
    let outline: Vec<_> = frame.iter().chain(&hole).map(|p| p.map(f64::from).into()).collect();
    assert_filled(&outline, DQuat::IDENTITY);
}

/// A capped prism about Z. `sides` and `caps` are the statements before those faces.
fn prism(count: usize, scale: f64, [sides, caps]: [&str; 2]) -> Scene {
    let ring =
        |z| (0..count).map(move |i| DVec2::from_angle(TAU * i as f64 / count as f64).extend(z));
    let mut text = vertices(ring(0.0).chain(ring(1.0)).map(|p| p * scale)) + sides;
    for (this, next) in (1..=count).map(|i| (i, i % count + 1)) {
        text += &format!("\nf {this} {next} {} {}", next + count, this + count);
    }
    let top: String = (1..=count).map(|i| format!(" {}", i + count)).collect();
    load("m.obj", format!("{text}\n{caps}\nf{top}\n"))
}

/// How many corners have a normal that points away from the axis, and how many along it.
fn round_and_cap_corners(scene: &Scene) -> (usize, usize) {
    let primitive = &scene.primitives()[0];
    let positions = per_corner(scene, primitive.positions());
    let normals = per_corner(scene, primitive.normals());
    let is_radial = |(p, n): &(&Vec3, &Vec3)| {
        n.abs_diff_eq(p.as_dvec3().with_z(0.0).normalize().as_vec3(), 1e-3)
    };
    let along = normals.iter().filter(|normal| normal.abs_diff_eq(Vec3::Z, 1e-5)).count();
    (positions.iter().zip(&normals).filter(is_radial).count(), along)
}

#[test]
fn normals_are_smooth_below_the_crease_angle_at_any_scale() {
    for scale in [1e-12, 1.0, 1e12] {
        assert_eq!(round_and_cap_corners(&prism(12, scale, [""; 2])), (72, 30));
        assert_eq!(round_and_cap_corners(&prism(6, scale, [""; 2])), (0, 12));
    }
    assert_eq!(round_and_cap_corners(&prism(200, 1.0, [""; 2])), (1200, 594));
}

#[test]
fn smoothing_groups_override_the_angle() {
    assert_eq!(round_and_cap_corners(&prism(6, 1.0, ["s 1", "s 2"])), (36, 12));
    assert_eq!(round_and_cap_corners(&prism(6, 1.0, ["s 1", "s 1"])).1, 0);
    assert_eq!(round_and_cap_corners(&prism(12, 1.0, ["s off", "s 1"])), (0, 30));
    assert!(prism(12, 1.0, ["s off", "s 0"]).primitives()[0].normals().is_empty());
}

#[test]
fn only_missing_and_zero_normals_are_computed() {
    let text = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvn 0 0 0\nvn 1 0 0\nf 1//1 2//2 3\n";
    let scene = load("m.obj", text);
    assert_eq!(scene.primitives()[0].normals(), [Vec3::Z, Vec3::X, Vec3::Z]);
}

#[test]
fn the_two_sides_of_a_sheet_keep_their_normals() {
    let scene = load("m.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\ns 1\nf 1 2 3\nf 3 2 1\n");
    let normals = per_corner(&scene, scene.primitives()[0].normals());
    assert_eq!(normals, [[Vec3::Z; 3], [Vec3::NEG_Z; 3]].concat());
}

#[test]
fn survey_coordinates_keep_their_detail() {
    let mut mesh = samples::terrain(4);
    mesh.points.iter_mut().for_each(|p| *p = *p * 0.01 + DVec3::new(512_345.1, 40_123_456.3, 7.0));
    // A vertex that nothing uses must not drag the centre away.
    mesh.points.push(DVec3::ZERO);
    for (name, text) in
        [("m.obj", mesh.obj()), ("m.stl", mesh.stl_text()), ("m.ply", mesh.ply_text())]
    {
        let (found, expected) = (triangles(&load(name, text)).concat(), mesh.triangles().concat());
        assert_eq!(found.len(), expected.len());
        assert!(found.iter().zip(expected).all(|(a, b)| a.distance(b) < 1e-7), "{name}");
    }
}

#[test]
fn a_vertex_that_is_not_a_number_loses_only_its_own_faces() {
    for number in ["nan", "-1.#IND00", "inf", "1e300"] {
        let scene =
            load("m.obj", format!("v 0 0 0\nv 1 0 0\nv 0 1 0\nv {number} 0 0\nf 1 2 3\nf 1 2 4"));
        assert_eq!(scene.bounds().size(), DVec3::new(1.0, 1.0, 0.0), "{number}");
        assert_eq!(scene.warnings().len(), 1);
    }
}

#[test]
fn a_model_with_no_area_shows_its_edges() {
    let sliver = "v 0 0 0\nv 1 0 0\nv -1 0 0\nv 0 1 0\nf 1 2 3\n";
    let scene = load("m.obj", sliver);
    assert_eq!(corners(&scene, Topology::Lines), [DVec3::ZERO, DVec3::X, DVec3::X, DVec3::NEG_X]);
    assert_eq!((scene.triangle_count(), scene.warnings().len()), (1, 1));
    assert_eq!(corners(&load("m.obj", format!("{sliver}f 1 2 4")), Topology::Lines), []);
}

#[test]
fn a_bare_cloud_gets_the_normals_of_its_surface() {
    let mut random = fastrand::Rng::with_seed(7);
    let on_sphere = |_| {
        let point = rastile::glam::Vec3::from([(); 3].map(|()| random.f32() - 0.5)).normalize();
        format!("v {} {} {}\n", point.x, point.y, point.z)
    };
    let points: String = (0..20_001).map(on_sphere).collect();
    let scene = load("m.obj", &points);
    let cloud = &scene.primitives()[0];
    let pairs = cloud.positions().iter().zip(cloud.normals());
    assert!(pairs.filter(|(point, normal)| point.dot(**normal) > 0.99).count() > 19_900);

    let colored = load("m.obj", points.replace('\n', " 1 0 0\n"));
    assert_eq!(colored.primitives()[0].normals(), []);
    let heap = load("m.obj", "v 1 2 3\n".repeat(100));
    assert!(heap.primitives()[0].normals().iter().all(|normal| normal.is_normalized()));
}
