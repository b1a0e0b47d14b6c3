//! Cuts, presets, lights, paint and backgrounds, from the panel.

use rastile::image::{Rgb, RgbImage};

use crate::desktop::Desktop;
use crate::files::wait_for_browser;
use crate::{BLUE, GREEN, RED, WELL, area, holds, open, pixel};

/// How much of the model the printed cut keeps, in percent, if it removes this side.
fn kept(command: &str, side: &str) -> Option<f64> {
    command.split_once(&format!(" --clip {side}:"))?.1.split_once('%')?.0.parse().ok()
}

fn wait_for_cut(desktop: &Desktop, side: &str, percent: f64) -> String {
    desktop.wait_for_command("the cut", |command| {
        kept(command, side).is_some_and(|kept| (kept - percent).abs() < 0.5)
    })
}

#[test]
#[ignore = "needs Xvfb"]
fn a_section_plane_is_dragged_turned_and_flipped() {
    let desktop = open(&["cube.obj", "--cap-color", "#0f0"]);
    desktop.press("x");
    desktop.wait_until_it_shows("the cap", |shown| area(shown, GREEN) > 50_000);
    let hollow = desktop.render(&(desktop.command() + " --no-caps"));
    assert_eq!(hollow[(250, 300)].0, RED, "the inside of a one-sided wall");
    // Head on, an eighth of the height pushes it through a quarter of the cube.
    desktop.drag(1, pixel(0.0, 0.0), [550, 225]);
    wait_for_cut(&desktop, "z", 25.0);

    desktop.click(500, 54);
    wait_for_cut(&desktop, "x", 50.0);
    let [left, right] = [pixel(-0.3, -0.5), pixel(0.3, -0.5)].map(<(u32, u32)>::from);
    desktop.wait_until_it_shows("half", |shown| [shown[left].0, shown[right].0] == [RED, BLUE]);
    // From the side, the knob stays under the pointer.
    desktop.drag(1, pixel(0.0, 0.0), pixel(0.6, 0.0));
    wait_for_cut(&desktop, "x", 80.0);
    desktop.wait_until_it_shows("more", |shown| shown[right].0 == RED);

    desktop.click(420, 82);
    let command = wait_for_cut(&desktop, "-x", 20.0);
    let drawn = desktop.render(&command);
    assert!(area(&drawn, GREEN) > 5000 && drawn[(left.0 - 300, left.1)].0 == BLUE, "{command}");
    desktop.press("x");
    assert!(!desktop.command().contains("--clip"));
}

#[test]
#[ignore = "needs Xvfb"]
fn a_preset_draws_edges_as_its_command_does() {
    let desktop = open(&["cube.obj"]);
    desktop.click(217, 210);
    desktop.click(219, 268);
    let command =
        desktop.wait_for_command("the preset", |command| command.contains("--preset cad"));
    let drawn = desktop.render(&command);
    let dark = drawn.pixels().filter(|pixel| pixel[0] < 200).count();
    assert!(dark > 1000 && drawn[(5, 300)].0 == [255; 3], "{command}");
    desktop.wait_until_it_shows("the same lines", |shown| holds(shown, &drawn));
}

#[test]
#[ignore = "needs Xvfb"]
fn a_bare_model_is_painted_and_laid_over_a_photograph() {
    let desktop = open(&["bare.obj", "--color", "#f00"]);
    RgbImage::from_pixel(8, 8, Rgb(GREEN)).save(desktop.path("lawn.png")).unwrap();
    desktop.click(127, 210);
    desktop.click(200, 485);
    desktop.wait_for_command("the paint", |command| command.contains(" --metallic "));

    desktop.click(125, 268);
    wait_for_browser(&desktop);
    desktop.enter("lawn.png");
    desktop.wait_until_it_shows("the photograph", |shown| area(shown, GREEN) > 100_000);
    let drawn = desktop.render(&desktop.command());
    assert!(area(&drawn, GREEN) > 100_000 && area(&drawn, RED) > 5000);
}

#[test]
#[ignore = "needs Xvfb"]
fn a_light_is_typed_in_and_removed() {
    let desktop = open(&["square.obj"]);
    desktop.resize(800, 800);
    desktop.wait_for_command("the new size", |command| command.contains(" 500x800 "));
    desktop.click(172, 210);
    desktop.click(80, 540);
    desktop.wait_until_it_shows("the fields", |shown| shown[(270, 686)].0 == WELL);
    desktop.click(150, 594);
    desktop.enter("0,0,-1:2");
    desktop.wait_until_it_shows("one more row", |shown| shown[(270, 714)].0 == WELL);
    desktop.wait_for_command("the light", |command| command.contains(" --directional-light "));
    desktop.click(275, 575);
    desktop.wait_for_command("no light", |command| !command.contains("-light "));
}
