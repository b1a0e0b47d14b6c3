//! Seeing what a model is made of.

use rastile::image::RgbImage;

use crate::desktop::Desktop;
use crate::{BLUE, GREEN, RED, RED_PAINT, UNIT, area, numbers, open, pixel};

const OUTLINE: [u8; 3] = [255, 160, 40];

fn shows(desktop: &Desktop, what: &str, hinge: bool, door: bool) {
    let has = |shown: &RgbImage, color| area(shown, color) > 1000;
    desktop
        .wait_until_it_shows(what, |shown| (has(shown, RED), has(shown, GREEN)) == (hinge, door));
}

#[test]
#[ignore = "needs Xvfb"]
fn a_click_selects_a_part_outlines_it_and_shows_its_card() {
    let mut desktop = open(&["pair.obj"]);
    let [x, y] = pixel(-1.0, -1.0);
    desktop.click(x, y);
    desktop.wait_for_title("pair.obj - Hinge - ");
    let shown = desktop.wait_until_it_shows("the outline and the card", |shown| {
        area(shown, OUTLINE) > 4 * UNIT as usize - 20 && shown[(530, 150)].0 != BLUE
    });
    for (across, down, _) in shown.enumerate_pixels().filter(|(.., color)| color.0 == OUTLINE) {
        assert!(across.abs_diff(x).max(down.abs_diff(y)).abs_diff(UNIT as u32 / 2) <= 3);
    }
    desktop.click(400, 200);
    desktop.wait_for_title("pair.obj - rastile");
    desktop.click(x, y);
    desktop.wait_for_title("pair.obj - Hinge - ");
    desktop.press("Escape");
    desktop.wait_until_it_shows("no outline", |shown| area(shown, OUTLINE) == 0);
    desktop.press("Escape");
    assert_eq!(desktop.wait_for_exit(), "");
}

#[test]
#[ignore = "needs Xvfb"]
fn the_tree_hides_isolates_and_frames_and_the_command_owns_up_to_hidden_parts() {
    let desktop = open(&["pair.obj"]);
    desktop.click(82, 210);
    // The eye of the first part, and the name of the second.
    desktop.click(265, 327);
    shows(&desktop, "the door alone", false, true);
    desktop.command();
    desktop.wait_for_message("hidden");
    desktop.press_and_wait("a");
    desktop.click(150, 349);
    desktop.wait_for_title("pair.obj - Door - ");
    desktop.press("v");
    shows(&desktop, "the hinge alone", true, false);
    desktop.press("i");
    shows(&desktop, "the door isolated", false, true);
    desktop.press("i");
    shows(&desktop, "both", true, true);
    desktop.press("z");
    desktop.wait_for_command("the door's middle", |command| {
        numbers(command, "--target")[..2] == [1.0, -0.5]
    });
}

#[test]
#[ignore = "needs Xvfb"]
fn one_of_100_000_parts_is_found_by_name() {
    let part = |n| format!("o part{n}\nv {n} 0 0\nv {n}.5 0 0\nv {n} 1 0\nf -3 -2 -1\n");
    let parts = String::from_iter((0..100_000).map(part));
    let model = format!("mtllib paint.mtl\nusemtl paint\n{parts}");
    let flags = Vec::from_iter(
        "many.obj --shading unlit --tonemap none --no-refine --view front".split(' '),
    );
    let desktop = Desktop::open(&[("many.obj", &model), ("paint.mtl", RED_PAINT)], &flags);
    desktop.wait_for_title("many.obj");
    let before = desktop.look();
    desktop.press("slash");
    desktop
        .wait_until_it_shows("the search field", |shown| shown[(270, 248)] != before[(270, 248)]);
    desktop.enter("T76543");
    desktop.wait_for_title("many.obj - part76543 - ");
    desktop.press("i z h");
    desktop.wait_until_it_shows("the part", |shown| area(shown, RED) > 50_000);
    assert_eq!(numbers(&desktop.command(), "--target")[0], 76543.25);
}

#[test]
#[ignore = "needs Xvfb"]
fn c_goes_through_the_channels_and_the_command_draws_each() {
    let desktop = open(&["pair.obj"]);
    let [hinge, door] = [pixel(-1.0, -1.0), pixel(1.0, -1.0)];
    for (channel, expected) in [
        ("base-color", Some([RED, GREEN])),
        ("roughness", Some([[51; 3], [153; 3]])),
        ("metallic", Some([[255; 3], [0; 3]])),
        ("normals", None),
        ("uvs", Some([[0; 3]; 2])),
        ("occlusion", Some([[255; 3]; 2])),
        ("depth", None),
        ("ids", None),
        ("overdraw", Some([[99, 49, 22]; 2])),
    ] {
        desktop.press("c");
        let command = desktop.command();
        assert!(command.contains(&format!(" --shading {channel}")), "{command}");
        let drawn = desktop.render(&command);
        let drawn = [hinge, door].map(|[x, y]| drawn[(x - 300, y)].0);
        assert_eq!(drawn, expected.unwrap_or(drawn), "{channel}");
        desktop.wait_until_it_shows(channel, |shown| {
            [hinge, door].map(|[x, y]| shown[(x, y)].0) == drawn
        });
    }
}

#[test]
#[ignore = "needs Xvfb"]
fn two_clicks_measure_a_distance() {
    let desktop = open(&["pair.obj"]);
    desktop.press_and_wait("m");
    // 240 pixels across and 180 up are 300 apart.
    let [x, y] = pixel(-0.7, -1.0);
    desktop.click(x, y);
    desktop.click(x + 240, y - 180);
    desktop.wait_for_title(&format!("pair.obj - {:.3} - ", 300.0 / UNIT));
    desktop.wait_until_it_shows("the line", |shown| area(shown, OUTLINE) > 200);
}
