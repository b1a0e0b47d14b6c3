//! The viewer, through its real window.
//!
//! These need Xvfb, xdotool and ImageMagick: `cargo test --test viewer -- --include-ignored`.

#![cfg(target_os = "linux")]

mod desktop;
mod displays;
mod files;
mod inspecting;
mod looks;
mod moving;
mod resting;

use std::fs;
use std::process::Command;

use desktop::{Desktop, PANEL_WIDTH, wait_for};
use rastile::image::{self, RgbImage};

const SQUARE: &str = "mtllib paint.mtl\nusemtl paint\n\
    v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nf 1 2 3 4\n";
const TRIANGLE: &str = "mtllib paint.mtl\nusemtl paint\nv -1 -1 0\nv 1 -1 0\nv 0 1 0\nf 1 2 3\n";
const CUBE: &str = "mtllib paint.mtl\nusemtl paint\n\
    v -1 -1 -1\nv 1 -1 -1\nv 1 1 -1\nv -1 1 -1\nv -1 -1 1\nv 1 -1 1\nv 1 1 1\nv -1 1 1\n\
    f 4 3 2 1\nf 5 6 7 8\nf 1 2 6 5\nf 2 3 7 6\nf 3 4 8 7\nf 4 1 5 8\n";
/// It has no material.
const BARE: &str = "v -1 0 0\nv 0 0 0\nv 0 1 0\nf 1 2 3\n";
const RED_PAINT: &str = "newmtl paint\nKd 1 0 0\n";
const GREEN_PAINT: &str = "newmtl paint\nKd 0 1 0\n";
const BROKEN: &str = "{\"asset\": {\"version\": \"2.0\"}, \"scenes\": [";
/// One green triangle that slides along X for a second.
const SLIDING: &str = r#"{"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}],
  "nodes": [{"mesh": 0}], "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
  "materials": [{"pbrMetallicRoughness": {"baseColorFactor": [0, 1, 0, 1]}}],
  "animations": [{"channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}],
    "samplers": [{"input": 1, "output": 2}]}],
  "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"},
    {"bufferView": 0, "byteOffset": 8, "componentType": 5126, "count": 2, "type": "SCALAR"},
    {"bufferView": 0, "componentType": 5126, "count": 2, "type": "VEC3"}],
  "bufferViews": [{"buffer": 0, "byteLength": 36}],
  "buffers": [{"byteLength": 36, "uri": "data:;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA"}]}"#;

const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];
const BLUE: [u8; 3] = [0, 0, 255];
/// Of text fields and lists.
const WELL: [u8; 3] = [15, 17, 21];

/// Two parts: a red square of side 1 on the left, and one of twice the height in green on the right.
const PAIR: &str = "mtllib both.mtl\no Hinge\nusemtl red\n\
    v -1.5 -1.5 0\nv -0.5 -1.5 0\nv -0.5 -0.5 0\nv -1.5 -0.5 0\nf 1 2 3 4\no Door\nusemtl green\n\
    v 0.5 -1.5 0\nv 1.5 -1.5 0\nv 1.5 0.5 0\nv 0.5 0.5 0\nf 5 6 7 8\n";
const BOTH_PAINTS: &str =
    "newmtl red\nKd 1 0 0\nPr 0.2\nPm 1\nnewmtl green\nKd 0 1 0\nPr 0.6\nPm 0\n";

/// How many pixels a unit spans where Z is 0, in the view that [`open`] starts with.
const UNIT: f64 = 144.853;

/// Shows the models head on, in flat colours over blue, and waits for the first.
fn open(models: &[&str]) -> Desktop {
    let files = [
        ("square.obj", SQUARE),
        ("it's a triangle.obj", TRIANGLE),
        ("paint.mtl", RED_PAINT),
        ("broken.gltf", BROKEN),
        ("sliding.gltf", SLIDING),
        ("pair.obj", PAIR),
        ("cube.obj", CUBE),
        ("bare.obj", BARE),
        ("both.mtl", BOTH_PAINTS),
        ("more/sliding.gltf", SLIDING),
    ];
    let flags = "--shading unlit --tonemap none --background #00f --eye 0,0,5 --target 0,0,0 \
        --no-refine";
    let desktop = Desktop::open(&files, &[models, &Vec::from_iter(flags.split(' '))].concat());
    desktop.wait_until_it_shows("the first model", |shown| area(shown, BLUE) > 0);
    desktop
}

fn area(picture: &RgbImage, color: [u8; 3]) -> usize {
    picture.pixels().filter(|pixel| pixel.0 == color).count()
}

/// Whether the window shows a picture, in the part where nothing floats over it.
fn holds(shown: &RgbImage, picture: &RgbImage) -> bool {
    let clear = picture.enumerate_pixels().filter(|&(_, y, _)| y >= 130);
    let differs = |&(x, y, pixel): &(u32, u32, &image::Rgb<u8>)| {
        (0..3).any(|channel| shown[(PANEL_WIDTH + x, y)][channel].abs_diff(pixel[channel]) > 2)
    };
    // The printed camera is rounded.
    clear.filter(differs).count() < 300
}

/// Where a point with a Z of 0 is in the window, in the view that [`open`] starts with.
fn pixel(x: f64, y: f64) -> [u32; 2] {
    [550.0 + x * UNIT, 300.0 - y * UNIT].map(|place| place.round() as u32)
}

/// The numbers after a flag of a printed command.
fn numbers(command: &str, flag: &str) -> Vec<f64> {
    let value = command.split(' ').skip_while(|word| *word != flag).nth(1).expect(flag);
    value.split([',', 'x']).map(|number| number.parse().unwrap()).collect()
}

#[test]
fn without_a_display_it_points_to_render() {
    let mut viewer = Command::new(env!("CARGO_BIN_EXE_rastile"));
    let output = viewer.arg("view").env_remove("DISPLAY").output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(1));
    assert!(message.contains("no display") && message.contains("rastile render"), "{message}");
}

#[test]
#[ignore = "needs Xvfb"]
fn it_opens_on_the_embedded_model_and_closes() {
    let mut desktop = Desktop::open(&[], &[]);
    desktop.wait_for_title("Rocket");
    let is_red = |&&image::Rgb([red, green, _]): &&_| red > 120 && green < red / 2;
    desktop.wait_until_it_shows("red paint", |shown| shown.pixels().filter(is_red).count() > 1000);
    assert!(desktop.command().starts_with("rastile render --embedded "));
    desktop.press("Escape");
    assert_eq!(desktop.wait_for_exit(), "");
}

#[test]
#[ignore = "needs Xvfb"]
fn the_mouse_orbits_pans_and_zooms() {
    let desktop = open(&["square.obj"]);
    let (start, head_on) = (desktop.command(), area(&desktop.look(), RED));

    // A quarter of the height is an eighth of a turn.
    desktop.drag(1, [600, 300], [450, 300]);
    desktop.wait_until_it_shows("a turned square", |shown| area(shown, RED) < head_on * 9 / 10);
    let eye = numbers(&desktop.command(), "--eye");
    assert!((eye[0] - 12.5f64.sqrt()).abs() < 1e-3 && (eye[2] - eye[0]).abs() < 1e-3, "{eye:?}");
    desktop.press("r");
    assert_eq!(desktop.command(), start);

    desktop.drag(3, [500, 300], [560, 300]);
    let panned = desktop.command();
    let tenth_of_the_view = 22.5f64.to_radians().tan();
    assert!((numbers(&panned, "--target")[0] + tenth_of_the_view).abs() < 1e-3, "{panned}");
    desktop.press_and_wait("r");
    desktop.xdotool("keydown Shift_L");
    desktop.drag(1, [500, 300], [560, 300]);
    desktop.xdotool("keyup Shift_L");
    assert_eq!(desktop.command(), panned);

    desktop.press_and_wait("r");
    desktop.xdotool("click --repeat 4 5");
    desktop.wait_until_it_shows("a smaller square", |shown| area(shown, RED) < head_on / 2);
    desktop.wait_until_it_shows("a framed square", |shown| {
        desktop.press("f");
        area(shown, RED) > head_on * 3 / 2
    });
}

#[test]
#[ignore = "needs Xvfb"]
fn the_picture_follows_the_windows_size_and_the_panel() {
    let mut desktop = open(&["square.obj"]);
    for (width, height) in [(40, 30), (1100, 700)] {
        desktop.resize(width, height);
        desktop.wait_until_it_shows("the new size", |shown| shown.dimensions() == (width, height));
    }
    desktop.wait_until_it_shows("a full picture", |shown| shown[(1099, 699)].0 == BLUE);
    assert_eq!(numbers(&desktop.command(), "--size"), [800.0, 700.0]);
    desktop.press("h");
    desktop.wait_until_it_shows("no panel", |shown| shown[(0, 0)].0 == BLUE);
    desktop.press("Escape");
    assert_eq!(desktop.wait_for_exit(), "");
}

#[test]
#[ignore = "needs Xvfb"]
fn the_picker_switches_models() {
    let desktop = open(&["square.obj", "sliding.gltf"]);
    let before = desktop.look();
    desktop.click(200, 147);
    desktop.wait_until_it_shows("the list", |shown| shown[(200, 168)] != before[(200, 168)]);
    desktop.click(200, 200);
    desktop.wait_for_title("sliding.gltf");
    desktop.wait_until_it_shows("the other model", |shown| area(shown, GREEN) > 1000);
}

#[test]
#[ignore = "needs Xvfb"]
fn a_broken_file_is_reported_keeps_the_scene_and_loads_once_mended() {
    let desktop = open(&["square.obj", "broken.gltf"]);
    let before = desktop.look();
    desktop.press("n");
    desktop.wait_for_message("broken.gltf: ");
    let has_card = |shown: &RgbImage| area(shown, BLUE) + 10_000 < area(&before, BLUE);
    assert_eq!(area(&desktop.wait_until_it_shows("the error", has_card), RED), area(&before, RED));

    fs::write(desktop.path("broken.gltf"), SLIDING).unwrap();
    desktop.wait_until_it_shows("the mended model", |shown| area(shown, GREEN) > 1000);
}

#[test]
#[ignore = "needs Xvfb"]
fn changed_files_are_reloaded_and_the_camera_stays() {
    let desktop = open(&["square.obj"]);
    desktop.drag(1, [600, 300], [550, 320]);
    let view = desktop.command();
    let square = area(&desktop.render(&view), RED) / 2;
    fs::remove_file(desktop.path("view.png")).unwrap();

    fs::write(desktop.path("paint.mtl"), GREEN_PAINT).unwrap();
    desktop.wait_until_it_shows("new paint", |shown| area(shown, GREEN) > square * 3 / 2);
    fs::rename(desktop.path("it's a triangle.obj"), desktop.path("square.obj")).unwrap();
    desktop.wait_until_it_shows("a triangle", |shown| {
        (1..square * 5 / 4).contains(&area(shown, GREEN))
    });
    assert_eq!(desktop.command(), view);
}

#[test]
#[ignore = "needs Xvfb"]
fn a_changed_sky_is_reloaded() {
    let folder = tempfile::tempdir().unwrap();
    let sky = folder.path().join("sky.png");
    let paint = |color| RgbImage::from_pixel(64, 32, image::Rgb(color)).save(&sky).unwrap();
    paint(BLUE);
    let desktop = Desktop::open(&[], &["--skybox", sky.to_str().unwrap()]);
    desktop.wait_until_it_shows("a blue sky", |shown| shown[(790, 300)][2] > 200);
    paint(GREEN);
    desktop.wait_until_it_shows("a green sky", |shown| shown[(790, 300)][1] > 200);
}

#[test]
#[ignore = "needs Xvfb"]
fn space_plays_and_pauses_an_animation() {
    let desktop = open(&["sliding.gltf"]);
    assert!(!desktop.command().contains("--time"));
    desktop.press("space");
    let first = desktop.command();
    wait_for("time to pass", || (desktop.command() != first).then_some(()));
    desktop.press_and_wait("space");
    assert_eq!(desktop.command(), desktop.command());
}

#[test]
#[ignore = "needs Xvfb"]
fn it_closes_in_the_middle_of_a_load() {
    let mut desktop = open(&["square.obj", "large.obj"]);
    let strip = "v 0 0 0\nv 1 0 0\nv 0 1 1\nf -1 -2 -3\n".repeat(3_000_000);
    fs::write(desktop.path("large.obj"), strip).unwrap();
    desktop.press("n");
    desktop.wait_for_title("Loading large.obj");
    desktop.press("Escape");
    assert_eq!(desktop.wait_for_exit(), "");
}

#[test]
#[ignore = "needs Xvfb"]
fn a_paused_pool_holds_loads_and_screenshots_but_not_frames_or_closing() {
    let mut desktop = open(&["square.obj", "sliding.gltf"]);
    let head_on = area(&desktop.look(), RED);
    desktop.click(262, 210);
    desktop.click(130, 293);
    desktop.press_and_wait("n s");
    desktop.drag(1, [600, 400], [450, 400]);
    desktop.wait_until_it_shows("the old model", |shown| (1..head_on).contains(&area(shown, RED)));
    desktop.wait_for_title("Loading sliding.gltf");
    assert!(!desktop.path("square-001.png").exists());

    desktop.press("Escape");
    desktop.wait_for_exit();
    let saved = image::open(desktop.path("square-001.png")).unwrap().into_rgb8();
    assert_eq!((saved.dimensions(), area(&saved, RED)), ((800 - PANEL_WIDTH, 600), head_on));
}

#[test]
#[ignore = "needs Xvfb"]
fn the_printed_command_draws_what_a_screenshot_holds() {
    let flags = "--skybox outdoors --sky-rotation -40 --sky-blur 0.2 --tonemap aces --exposure 1.5 \
        --aa fxaa --ambient 0.1:#f80 --point-light 1,2,3:9 --directional-light -1,-1,0:2 \
        --spot-light 0,3,3:0,0,0:12:40 --shadows --floor --axes --no-culling --up z";
    let files = [("it's a triangle.obj", TRIANGLE), ("paint.mtl", RED_PAINT)];
    let desktop = Desktop::open(&files, &Vec::from_iter(flags.split(' ').chain([files[0].0])));
    desktop.wait_until_it_shows("the sky", |shown| shown[(790, 110)][2] > 40);
    desktop.drag(1, [600, 300], [550, 320]);
    fs::write(desktop.path("it's a triangle-001.png"), "taken").unwrap();
    desktop.press("s");

    let script = desktop.command();
    let (drawn, saved) = (desktop.render(&script), desktop.path("it's a triangle-002.png"));
    let saved = wait_for("the screenshot", || image::open(&saved).ok()).into_rgb8();
    assert_eq!(drawn.dimensions(), saved.dimensions());
    let differing = drawn.iter().zip(saved.iter()).filter(|(a, b)| a.abs_diff(**b) > 2).count();
    assert!(differing < drawn.len() / 1000, "{differing} values differ: {script}");
    assert_eq!(fs::read(desktop.path("it's a triangle-001.png")).unwrap(), b"taken");
}
