//! Getting anywhere.

use rastile::glam::{DVec3, dvec3};

use crate::desktop::wait_for;
use crate::{RED, UNIT, area, numbers, open, pixel};

fn point(command: &str, flag: &str) -> DVec3 {
    DVec3::from_slice(&numbers(command, flag))
}

#[test]
#[ignore = "needs Xvfb"]
fn the_wheel_zooms_toward_the_pointer_and_a_double_click_puts_the_pivot_there() {
    let desktop = open(&["square.obj"]);
    let ([x, y], corner) = (pixel(-0.8, -0.6), dvec3(-0.8, -0.6, 0.0));
    desktop.xdotool(&format!("mousemove {x} {y} click --repeat 6 4"));
    // Six notches halve the distance.
    let zoomed = desktop.wait_for_command("the zoom", |command| point(command, "--eye").z < 2.501);
    let eye = point(&zoomed, "--eye");
    assert!(eye.abs_diff_eq(corner.midpoint(DVec3::Z * 5.0), 1.0 / UNIT), "{zoomed}");

    // A slow machine can take two clicks for single ones, which move nothing.
    desktop.press_and_wait("h");
    wait_for("the pivot", || {
        desktop.xdotool(&format!("mousemove {} {y} click --repeat 2 --delay 1 1", x - 150));
        let target = point(&desktop.command(), "--target");
        target.abs_diff_eq(corner, 1.0 / UNIT).then_some(())
    });
}

#[test]
#[ignore = "needs Xvfb"]
fn it_flies_and_the_keys_get_their_meaning_back() {
    let desktop = open(&["square.obj"]);
    desktop.press_and_wait("g");
    for (key, way) in
        [("w", -DVec3::Z), ("s", DVec3::Z), ("a", -DVec3::X), ("d", DVec3::X), ("e", DVec3::Y)]
    {
        let start = point(&desktop.command(), "--eye");
        desktop.xdotool(&format!("keydown {key}"));
        desktop.wait_for_command(key, |command| point(command, "--eye").distance(start) > 0.05);
        desktop.xdotool(&format!("keyup {key}"));
        desktop.command();
        let moved = point(&desktop.command(), "--eye") - start;
        assert!(moved.normalize().abs_diff_eq(way, 1e-3), "{key}: {moved}");
    }
    let eye = point(&desktop.command(), "--eye");
    desktop.drag(1, [450, 400], [750, 400]);
    let turned = desktop.command();
    assert!(point(&turned, "--eye").abs_diff_eq(eye, 1e-4), "{turned}");
    let ahead = (point(&turned, "--target") - eye).normalize();
    assert!(ahead.abs_diff_eq(dvec3(1.0, 0.0, -1.0).normalize(), 1e-3), "{turned}");

    assert!(!desktop.path("square-001.png").exists());
    desktop.press("Escape s");
    wait_for("a screenshot", || desktop.path("square-001.png").exists().then_some(()));
}

#[test]
#[ignore = "needs Xvfb"]
fn keys_the_panel_and_the_gizmo_set_the_lens_and_the_side() {
    let desktop = open(&["square.obj"]);
    let wait_for_side = |side: DVec3| {
        desktop.wait_for_command("a side", |command| {
            let way = (point(command, "--eye") - point(command, "--target")).normalize();
            way.abs_diff_eq(side, 1e-5)
        })
    };
    desktop.press("bracketright");
    assert_eq!(numbers(&desktop.command(), "--fov"), [50.0]);
    desktop.press("o");
    let height = numbers(&desktop.command(), "--ortho-height")[0];
    assert!((height - 10.0 * 25f64.to_radians().tan()).abs() < 1e-4, "{height}");
    desktop.click(150, 268);
    assert_eq!(numbers(&desktop.command(), "--fov"), [50.0]);

    // The end of X.
    desktop.click(781, 49);
    wait_for_side(DVec3::X);
    desktop.click(258, 324);
    wait_for_side(DVec3::Y);
    for (key, side) in (1..).zip([DVec3::Z, -DVec3::Z, -DVec3::X, DVec3::X, DVec3::Y, -DVec3::Y]) {
        desktop.press(&format!("{key}"));
        wait_for_side(side);
    }
}

#[test]
#[ignore = "needs Xvfb"]
fn another_up_axis_turns_the_model() {
    let desktop = open(&["square.obj"]);
    desktop.press("u");
    desktop.wait_for_command("the axis", |command| command.contains(" --up z "));
    desktop.wait_until_it_shows("the square's edge", |shown| area(shown, RED) == 0);
    desktop.press("5");
    desktop.wait_until_it_shows("the square from above", |shown| area(shown, RED) > 100_000);
}
