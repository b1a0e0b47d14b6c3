use super::*;

const POINTS: &str = "0 0 0\n1 0 0\n0 1 0\n";
const TRIANGLE: [[f64; 3]; 3] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];

#[test]
fn the_header_takes_every_usual_form() {
    for header in [
        "OFF\n3 1 0",
        "OFF3 1 0",
        "OFF 3 1",
        "# by\nOFF # hand\n\n3 1 3",
        "3 1 0",
        "nOFF\n3\n3 1 0",
    ] {
        assert_corners(&load("m.off", format!("{header}\n{POINTS}3 0 1 2")), None, &TRIANGLE);
    }
    assert_corners(
        &load("m.off", "4OFF\n3 1 0\n0 0 0 1\n2 0 0 2\n0 4 0 4\n3 0 1 2"),
        None,
        &TRIANGLE,
    );
}

#[test]
fn a_faces_colour_wins_over_its_vertices() {
    let scene = load("m.off", include_str!("seeds/rich.off"));
    assert_eq!(area(&scene), DVec3::Z * 5.0);
    assert_eq!(colors(&scene)[..2], [Vec4::new(1.0, 0.0, 0.0, 1.0), Vec4::new(0.0, 1.0, 0.0, 1.0)]);
    assert!(colors(&scene)[8].abs_diff_eq(Vec4::new(1.0, 0.2159, 0.0, 1.0), 1e-3));
    assert_eq!(scene.primitives()[0].uvs(0)[1], Vec2::ONE);
    assert_eq!(corners_of(&scene, Topology::Lines, None), [DVec3::ZERO, DVec3::new(1.0, 3.0, 0.0)]);
}

#[test]
fn a_colour_index_is_no_colour_and_vertices_alone_are_points() {
    assert!(
        load("m.off", format!("OFF\n3 1 0\n{POINTS}3 0 1 2 7")).primitives()[0].colors().is_empty()
    );
    let cloud = load("m.off", format!("OFF\n3 0 0\n{POINTS}"));
    assert_eq!(corners_of(&cloud, Topology::Points, None), TRIANGLE.map(DVec3::from));
}

#[test]
fn damage_is_refused_with_its_line() {
    assert_refused("m.off", format!("OFF\n3 1 0\n{POINTS}3 0 1 3"), "line 6: 3 is out of range");
    assert_refused("m.off", format!("OFF\n3 1 0\n{POINTS}4 0 1 2\n"), "line 6: expected a vertex");
    assert_refused(
        "m.off",
        format!("OFF\n900000000 0 0\n{POINTS}"),
        "after 3 of 900000000 vertices",
    );
    assert_refused("m.off", "OFF BINARY\n", "binary OFF");
}
