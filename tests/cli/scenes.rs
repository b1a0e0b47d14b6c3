//! Several models at once, their materials and surroundings, and the views that fit them.

use std::fmt::Write;

use rastile::export::{self, Format};
use rastile::image::{Rgba, RgbaImage};
use serde_json::json;

use crate::fixtures::{BOX, Folder, decode, extent, has_margin};

/// A triangle at z = 1 to the right of the box, with its right angle at (2, 0).
const SAIL: &str = "o sail\nv 2 0 1\nv 3 0 1\nv 2 1 1\nvt 0 1\nvt 1 1\nvt 0 0\nf 1/1 2/2 3/3\n";

#[test]
fn models_together_keep_their_places_and_have_ids_of_their_own() {
    let folder = Folder::new();
    folder.write("sail.obj", SAIL);
    assert!(has_margin(&folder.draw("box.obj sail.obj --together --background transparent")));
    // Ten pixels to a unit, with the origin in the middle.
    let camera = "--size 80 --eye 0,0,5 --target 0,0,0 --ortho-height 8";
    let outputs = "--ids n.npy --object-ids o.npy --depth d.npy --faces f.npy --barycentrics b.npy --uvs u.npy";
    folder.run(&format!("render slide.gltf box.obj sail.obj --together {camera} {outputs}"));
    let (on_box, on_sail) = (42 * 80 + 32, 38 * 80 + 62);
    let at = |name, kind| {
        let values: Vec<i32> = folder.array(name, kind, "(80, 80)");
        [0, on_box, on_sail].map(|pixel| values[pixel])
    };
    assert_eq!((at("o.npy", "<u4"), at("n.npy", "<u4")), ([0, 2, 3], [0, 3, 4]));
    assert_eq!(at("f.npy", "<i4"), [-1, 0, 0]);
    assert_eq!(
        folder.json("n.json")["objects"][3],
        json!({"id": 4, "name": "sail", "model": "sail.obj"})
    );
    assert_eq!(folder.json("o.json")["objects"][1]["name"], "box");

    let depths: Vec<f32> = folder.array("d.npy", "<f4", "(80, 80)");
    let weights: Vec<[f32; 3]> = folder.array("b.npy", "<f4", "(80, 80, 3)");
    let uvs: Vec<[f32; 2]> = folder.array("u.npy", "<f4", "(80, 80, 2)");
    let got = [&[depths[on_box], depths[on_sail]][..], &weights[on_sail], &uvs[on_sail]].concat();
    let wanted = [4.75, 4.0, 0.6, 0.25, 0.15, 0.25, 0.15];
    assert!(got.iter().zip(wanted).all(|(got, wanted)| (got - wanted).abs() < 1e-3), "{got:?}");
}

#[test]
fn an_animation_is_taken_from_the_model_that_has_it_and_motion_from_the_view_before() {
    let folder = Folder::new();
    folder.write("sail.obj", SAIL);
    let render = "render sail.obj slide.gltf --together --animation slide --frames 4 --size 80 \
        --eye 0,0,-5 --target 0,0,0 --ortho-height 8 --ids i{frame:1}.npy --motion m{frame:1}.npy";
    for shard in ["0/2", "1/2"] {
        folder.run(&format!("{render} --shard {shard}"));
    }
    for frame in 0..3 {
        let ids: Vec<u32> = folder.array(&format!("i{frame}.npy"), "<u4", "(80, 80)");
        let motion: Vec<[f32; 2]> = folder.array(&format!("m{frame}.npy"), "<f4", "(80, 80, 2)");
        assert!(ids.contains(&2) && ids.contains(&3));
        for (id, [right, down]) in ids.into_iter().zip(motion) {
            // A unit along +X in each frame, which from behind is ten pixels to the left.
            let wanted = if id == 2 && frame > 0 { -10.0 } else { 0.0 };
            assert!((right - wanted).abs() < 1e-2 && down.abs() < 1e-2, "{id}: {right}, {down}");
        }
    }
}

#[test]
fn only_a_model_with_no_material_takes_the_given_one() {
    let folder = Folder::new();
    let flat = folder.draw("box.obj --color 2080c0 --shading unlit --tonemap none");
    assert_eq!(flat[(32, 24)].0, [0x20, 0x80, 0xc0, 255]);
    for flag in ["--metallic 1", "--roughness 0.05"] {
        assert!(folder.draw(&format!("box.obj {flag}")) != folder.draw("box.obj"), "{flag}");
    }
    assert!(
        folder.draw("slide.gltf --color 00f --metallic 0 --roughness 0")
            == folder.draw("slide.gltf")
    );
    folder.run("bench box.obj --size 64x48 --frames 1 --threads 1 --color f00 -o first.png");
    assert!(folder.picture("first.png") == folder.draw("box.obj --color f00"));
}

#[test]
fn a_photograph_lies_behind_the_model_unless_a_later_flag_replaces_it() {
    let folder = Folder::new();
    let photo = RgbaImage::from_fn(64, 48, |x, y| Rgba([4 * x as u8, 5 * y as u8, 90, 255]));
    folder.write("photo.png", export::encode(&photo, Format::Png, 0).unwrap());
    let (over, alone) = (
        folder.draw("box.obj --background photo.png"),
        folder.draw("box.obj --background transparent"),
    );
    for (x, y, pixel) in alone.enumerate_pixels().filter(|(.., pixel)| pixel[3] % 255 == 0) {
        assert_eq!(over[(x, y)], if pixel[3] == 0 { photo[(x, y)] } else { *pixel }, "{x}, {y}");
    }
    assert!(folder.draw("box.obj --background photo.png --background transparent") == alone);
    assert!(
        folder.message(1, "render box.obj --background none.jpg -o a.png").contains("none.jpg")
    );
    folder.message(2, "render box.obj --background reed -o a.png");
}

#[test]
fn a_spinning_model_is_lit_as_one_that_was_turned() {
    let folder = Folder::new();
    folder.write(
        "turned.obj",
        BOX.lines()
            .map(|line| match line.split(' ').collect::<Vec<_>>()[..] {
                // A quarter turn about +Y, against the camera's way round.
                ["v", x, y, z] => format!("v {} {y} {x}\n", -z.parse::<f64>().unwrap()),
                _ => format!("{line}\n"),
            })
            .collect::<String>(),
    );
    let flags = "--size 64x48 --eye 1,2,4 --target 0,0,0 --skybox outdoors --point-light 2,1,2:9";
    folder.run(&format!("render box.obj {flags} --spin 4 -o {{frame:1}}.png"));
    let (spun, turned) = (folder.picture("1.png"), folder.draw(&format!("turned.obj {flags}")));
    assert!(spun.iter().zip(turned.iter()).filter(|(a, b)| a.abs_diff(**b) > 2).count() < 40);
    folder.run(&format!("render box.obj {flags} --turntable 4 --spin -o again{{frame:1}}.png"));
    assert!(folder.picture("again1.png") == spun);
}

#[test]
fn a_spheres_views_stay_in_their_band_and_follow_their_seed() {
    let folder = Folder::new();
    let heights = |flags: &str| {
        folder.run(&format!(
            "render box.obj --sphere 50 --elevations 0,30 {flags} --save-cameras c.json"
        ));
        let frames = folder.json("c.json")["frames"].as_array().unwrap().clone();
        // The camera's backward axis rises by the sine of its elevation.
        Vec::from_iter(frames.iter().map(|frame| frame["transform_matrix"][1][2].as_f64().unwrap()))
    };
    let all = ["", "--seed 1", "--seed 2"].map(heights);
    for heights in &all {
        assert!(heights.iter().all(|height| (0.0..=0.5).contains(height)));
        assert!((heights.iter().sum::<f64>() / 50.0 - 0.25).abs() < 0.005);
    }
    assert!(all[0] != all[1] && all[1] != all[2] && all[1] == heights("--seed 1"));
    folder.message(2, "render box.obj --sphere 5 --elevations 30,0 --save-cameras c.json");
}

#[test]
fn the_margin_is_free_on_each_side() {
    let picture =
        Folder::new().draw("box.obj --size 100 --view front --margin 0.2 --background transparent");
    assert_eq!(extent(&picture), [20, 35, 80, 65]);
}

/// A sheet of 30 × 30 vertices, one unit wide, with or without faces.
fn sheet(has_faces: bool) -> String {
    let mut text = String::new();
    for index in 0..900 {
        writeln!(text, "v {} {} 0", f64::from(index % 30) / 29.0, f64::from(index / 30) / 29.0)
            .unwrap();
    }
    for corner in (1..870).filter(|corner| has_faces && corner % 30 != 0) {
        writeln!(text, "f {corner} {} {} {}", corner + 1, corner + 31, corner + 30).unwrap();
    }
    text
}

fn camera(folder: &Folder, model: &str, flags: &str) -> (Vec<u8>, String) {
    folder.write("m.obj", model);
    let message = folder.message(0, &format!("render m.obj {flags} --save-cameras c.json"));
    (folder.read("c.json"), message)
}

#[test]
fn stray_points_and_specks_are_left_out_of_the_fit() {
    let folder = Folder::new();
    let specks = "v 90 0 0\nv 90.1 0 0\nv 90 0.1 0\n";
    for (clean, strays) in [
        (sheet(false), format!("v -7 30 2\nv 0 0 -500\n{specks}")),
        (sheet(true), format!("{specks}f -1 -2 -3\n")),
    ] {
        for flags in ["--view iso", "--turntable 3", "--sphere 2"] {
            let (fitted, warning) = camera(&folder, &(clean.clone() + &strays), flags);
            assert!(fitted == camera(&folder, &clean, flags).0, "{strays} {flags}");
            assert!(warning.contains("outliers") && warning.contains("--fit all"), "{warning}");
        }
        folder.write("m.obj", clean + &strays);
        let all = folder
            .with_input("render m.obj --fit all --point-size 3 --background transparent -o -", b"");
        assert!(
            !String::from_utf8_lossy(&all.stderr).contains("outliers")
                && has_margin(&decode(&all.stdout))
        );
    }
}

#[test]
fn what_is_far_but_can_be_seen_is_no_outlier() {
    let folder = Folder::new();
    for part in [
        "v -50 0 -50\nv -50 0 50\nv 50 0 50\nv 50 0 -50\nf -4 -3 -2 -1\n",
        "v 0 20 0\nf 1 2 -1\n",
        "v 0 90 0\nl 1 -1\n",
    ] {
        let model = sheet(true) + part;
        assert!(camera(&folder, &model, "") == camera(&folder, &model, "--fit all"), "{part}");
    }
}

#[test]
fn a_scene_is_chosen_by_name_or_index() {
    let folder = Folder::new();
    let mut model = folder.json("slide.gltf");
    model["scenes"] = serde_json::json!([{"nodes": [0, 1]}, {"name": "alone", "nodes": [1]}]);
    folder.write("two.gltf", model.to_string());
    let info = |arguments: &str| -> serde_json::Value {
        serde_json::from_slice(&folder.run(&format!("info --json {arguments}"))).unwrap()
    };
    assert_eq!(info("two.gltf")["scenes"], serde_json::json!(["", "alone"]));
    for (flag, triangles) in [("", 2), ("--scene alone", 1), ("--scene 1", 1), ("--scene 0", 2)] {
        assert_eq!(info(&format!("two.gltf {flag}"))["triangles"], triangles, "{flag}");
    }
    assert_eq!(info("box.obj --scene 1")["triangles"], 12);
    let message = folder.message(1, "info two.gltf --scene 2");
    assert!(message.contains(r#"the model has 0 "", 1 "alone""#), "{message}");
}
