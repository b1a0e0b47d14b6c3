//! Opening files from the window, and showing several as one scene.

use rastile::image::{Rgb, RgbImage};

use crate::desktop::Desktop;
use crate::{BLUE, GREEN, RED, WELL, area, open};

/// The browser's list is darker than the panel, and covers the middle of the window.
pub fn wait_for_browser(desktop: &Desktop) {
    desktop.wait_until_it_shows("the browser", |shown| shown[(600, 440)].0 == WELL);
}

#[test]
#[ignore = "needs Xvfb"]
fn the_browser_opens_a_model_and_adds_another() {
    let desktop = open(&["square.obj"]);
    desktop.press("l");
    wait_for_browser(&desktop);
    desktop.enter("pair.obj");
    desktop.wait_for_title("pair.obj");

    desktop.click(260, 147);
    wait_for_browser(&desktop);
    // The folder is the first row, and then so is its only file.
    desktop.click(400, 152);
    desktop.wait_until_it_shows("one file", |shown| (166..300).all(|y| shown[(165, y)].0 == WELL));
    desktop.click(400, 152);
    desktop.click(510, 504);
    desktop.wait_for_title("pair.obj and 1 more");
    let command = desktop.command();
    assert!(command.contains("/more/sliding.gltf --together "), "{command}");
    assert!(area(&desktop.render(&command), GREEN) > 1000);
}

#[test]
#[ignore = "needs Xvfb"]
fn the_browser_opens_a_sky() {
    let desktop = Desktop::open(&[], &["--no-refine"]);
    desktop.wait_for_title("Rocket");
    RgbImage::from_pixel(64, 32, Rgb(GREEN)).save(desktop.path("lawn.png")).unwrap();
    desktop.click(260, 175);
    wait_for_browser(&desktop);
    desktop.enter("lawn.png");
    desktop.wait_until_it_shows("a green sky", |shown| {
        shown[(790, 300)][1] > 200 && shown[(790, 300)][0] < 90
    });
}

#[test]
#[ignore = "needs Xvfb"]
fn models_are_shown_together_in_a_given_colour_over_a_photograph() {
    let folder = tempfile::tempdir().unwrap();
    let photograph = folder.path().join("wall.png");
    RgbImage::from_pixel(8, 8, Rgb(BLUE)).save(&photograph).unwrap();
    let files = [("bare.obj", crate::BARE), ("sliding.gltf", crate::SLIDING)];
    let flags = "bare.obj sliding.gltf --together --color #f00 --metallic 1 --roughness 0.25 \
        --shading unlit --tonemap none --view front --background";
    let flags = Vec::from_iter(flags.split(' ').chain(photograph.to_str()));
    let desktop = Desktop::open(&files, &flags);
    let has_all =
        |shown: &RgbImage| [RED, GREEN, BLUE].iter().all(|&color| area(shown, color) > 5000);
    desktop.wait_until_it_shows("both over the photograph", has_all);
    let command = desktop.command();
    assert!(command.contains(" --metallic 1 --roughness 0.25 "), "{command}");
    assert!(has_all(&desktop.render(&command)));
    // The second model's animation is offered too.
    desktop.press("space");
    assert!(desktop.command().contains(" --animation 0 "));
}
