//! Framing, named views, turntables, animations and camera files.

use std::io::Cursor;

use rastile::image::codecs::gif::GifDecoder;
use rastile::image::codecs::png::PngDecoder;
use rastile::image::{AnimationDecoder, Frame};

use crate::fixtures::{Folder, decode, extent, has_margin};

const CLEAR: &str = "--background transparent";

#[test]
fn the_automatic_view_fills_any_picture_and_finds_the_front() {
    let folder = Folder::new();
    for model in ["box.obj", "slide.gltf", "slide.gltf --time 2"] {
        for (width, height) in [(200, 40), (40, 200), (90, 90)] {
            let picture = folder.draw(&format!("{model} {CLEAR} --size {width}x{height}"));
            let [left, top, right, bottom] = extent(&picture);
            let fills = 10 * (right - left) > 8 * width || 10 * (bottom - top) > 8 * height;
            assert!(fills && has_margin(&picture), "{model} at {width}x{height}");
        }
    }
}

#[test]
fn orthographic_sides_show_true_lengths() {
    let folder = Folder::new();
    for (side, edges) in [
        ("--view front", [16, 16, 48, 32]),
        ("--view top", [16, 20, 48, 28]),
        ("--view left", [28, 16, 36, 32]),
        ("--azimuth -90 --elevation 0", [28, 16, 36, 32]),
    ] {
        let picture = folder.draw(&format!("box.obj {CLEAR} --ortho-height 3 {side}"));
        assert_eq!(extent(&picture), edges, "{side}");
    }
}

#[test]
fn series_keep_the_model_in_the_picture() {
    let folder = Folder::new();
    for (name, series, count) in [
        ("turn", "box.obj --turntable 7", 7),
        ("sphere", "box.obj --sphere 9 --ortho", 9),
        ("sides", "box.obj --view front,top,iso", 3),
        ("play", "slide.gltf --play --fps 3", 6),
    ] {
        folder.run(&format!("render {series} {CLEAR} --size 80x60 -o {name}/{{frame}}.png"));
        let frames = folder.contents(name);
        assert_eq!(frames.keys().next_back(), Some(&format!("000{}.png", count - 1)));
        assert!(frames.values().all(|bytes| has_margin(&decode(bytes))), "{series}");
    }
}

#[test]
fn a_turntable_goes_round_the_target() {
    let folder = Folder::new();
    let flags = "box.obj --target 0.5,0,0 --size 64x48";
    folder.run(&format!("render {flags} --eye 0.5,1,4 --turntable 4 -o {{frame:1}}.png"));
    assert!(folder.picture("1.png") == folder.draw(&format!("{flags} --eye 4.5,1,0")));
}

#[test]
fn playing_shows_the_moments_that_time_does() {
    let folder = Folder::new();
    let flags = "slide.gltf --camera plan --size 64x48";
    folder.run(&format!("render {flags} --frames 4 -o {{frame}}.png"));
    assert!(folder.picture("0001.png") == folder.draw(&format!("{flags} --time 0.5")));
    assert!(folder.picture("0001.png") != folder.picture("0000.png"));
}

#[test]
fn animations_and_pipes_hold_the_frames_in_order() {
    let folder = Folder::new();
    let render = |output| {
        folder.run(&format!("render box.obj --size 32 --turntable 5 --fps 10 -o {output}"))
    };
    let [.., piped] = ["f/{frame}.png", "a.apng", "a.gif", "-"].map(render);
    let files = Vec::from_iter(folder.contents("f").into_values());
    assert!(piped == files.concat());

    let apng = PngDecoder::new(Cursor::new(folder.read("a.apng"))).unwrap().apng().unwrap();
    let frames = apng.into_frames().map(|frame| frame.unwrap().into_buffer());
    assert!(frames.eq(files.iter().map(|bytes| decode(bytes))));

    let gif = GifDecoder::new(Cursor::new(folder.read("a.gif"))).unwrap().into_frames();
    let delays = gif.map(|frame| Frame::delay(&frame.unwrap()).numer_denom_ms());
    assert_eq!(Vec::from_iter(delays), [(100, 1); 5]);
}

#[test]
fn saved_cameras_give_the_same_pictures_again() {
    for flags in ["--camera-format nerf", "--camera-format opencv", "--ortho"] {
        let folder = Folder::new();
        let save = "--save-cameras meta/c.json -o a/{frame}.png";
        folder.run(&format!("render box.obj --size 60x40 --sphere 3 {flags} {save}"));
        folder.run("render box.obj --cameras meta/c.json -o b/{frame}.png");
        assert!(folder.contents("a") == folder.contents("b"), "{flags}");
        assert!(folder.json("meta/c.json").to_string().contains("\"../a/0002.png\""));
    }
}

#[test]
fn a_camera_with_no_size_takes_that_of_its_image() {
    let folder = Folder::new();
    folder.run("render box.obj --size 30x20 -o set/r_0.png");
    let pose = "[[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 9], [0, 0, 0, 1]]";
    let frame = format!(r#"{{"file_path": "./r_0", "transform_matrix": {pose}}}"#);
    folder.write("set/c.json", format!(r#"{{"camera_angle_x": 0.7, "frames": [{frame}]}}"#));
    folder.run("render box.obj --cameras set/c.json -o again.png");
    assert_eq!(folder.picture("again.png").dimensions(), (30, 20));
}
