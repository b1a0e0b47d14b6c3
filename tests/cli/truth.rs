//! Depth, normals and ids, checked against the geometry with none of the program's own cameras.

use rastile::glam::{DMat3, DMat4, DVec3, dvec3};
use rastile::image;
use serde_json::{Value, json};

use crate::fixtures::Folder;

const HALF_SIZE: DVec3 = dvec3(1.0, 0.5, 0.25);

fn numbers(value: &Value) -> Vec<f64> {
    match value.as_array() {
        Some(items) => items.iter().flat_map(numbers).collect(),
        None => vec![value.as_f64().unwrap()],
    }
}

/// Checks that each pixel with a depth lies on the face of the box that its normal names.
fn assert_on_box(folder: &Folder, frame: usize, unproject: impl Fn(f64, f64, f64) -> DVec3) {
    let depths: Vec<f32> = folder.array(&format!("d{frame}.npy"), "<f4", "(60, 80)");
    let normals: Vec<[f32; 3]> = folder.array(&format!("n{frame}.npy"), "<f4", "(60, 80, 3)");
    assert!(depths.iter().filter(|&&depth| depth > 0.0).count() > 100);
    for (index, (depth, normal)) in depths.into_iter().zip(normals).enumerate() {
        let normal = DVec3::from(normal.map(f64::from));
        if depth == 0.0 {
            assert_eq!(normal, DVec3::ZERO);
            continue;
        }
        let point = unproject((index % 80) as f64, (index / 80) as f64, depth.into());
        // A pixel is about 0.04 wide, so a shift of half of one would be far outside this.
        assert!((point.abs() - HALF_SIZE).max_element() < 1e-3, "{point}");
        assert!((point.dot(normal) - HALF_SIZE.dot(normal.abs())).abs() < 1e-3, "{point} {normal}");
    }
}

const TRUTH: &str = "--depth d{frame:1}.npy --normals n{frame:1}.npy";

#[test]
fn depth_unprojects_onto_the_mesh_through_nerf_cameras() {
    let folder = Folder::new();
    folder.run(&format!("render box.obj --size 80x60 --sphere 5 {TRUTH} --save-cameras c.json"));
    let file = folder.json("c.json");
    let [fx, fy, cx, cy] = ["fl_x", "fl_y", "cx", "cy"].map(|key| numbers(&file[key])[0]);
    for frame in 0..5 {
        let rows = numbers(&file["frames"][frame]["transform_matrix"]);
        let pose = DMat4::from_cols_slice(&rows).transpose();
        assert_on_box(&folder, frame, |x, y, depth| {
            pose.transform_point3(dvec3((x + 0.5 - cx) / fx, (cy - y - 0.5) / fy, -1.0) * depth)
        });
    }
}

#[test]
fn an_off_centre_opencv_camera_is_obeyed() {
    let folder = Folder::new();
    let camera = json!({
        "width": 80, "height": 60, "K": [[110, 0, 31.25], [0, 85, 36.5], [0, 0, 1]],
        "rvec": [2.6, 0.4, -0.5], "t": [0.2, -0.1, 4],
    });
    folder.write("in.json", json!({"cameras": [camera]}).to_string());
    let save = "--save-cameras out.json --camera-format opencv";
    folder
        .run(&format!("render box.obj --cameras in.json {TRUTH} {save} -o a.png --supersample 2"));
    let saved = &folder.json("out.json")["cameras"][0];
    assert_eq!(numbers(&saved["K"]), numbers(&camera["K"]));
    let to_world = DMat3::from_cols_slice(&numbers(&saved["R"]));
    assert_on_box(&folder, 0, |x, y, depth| {
        let local = dvec3((x - 31.25) / 110.0, (y - 36.5) / 85.0, 1.0) * depth;
        to_world * (local - dvec3(0.2, -0.1, 4.0))
    });
}

#[test]
fn every_depth_format_holds_the_same_distances() {
    let folder = Folder::new();
    for name in ["d.npy", "d.exr", "d.png"] {
        folder
            .run(&format!("render box.obj --size 16 --eye 0,0,3 --depth-scale 100 --depth {name}"));
    }
    let depths: Vec<f32> = folder.array("d.npy", "<f4", "(16, 16)");
    assert!(depths[0] == 0.0 && (depths[8 * 16 + 8] - 2.75).abs() < 1e-5);
    let open = |name| image::load_from_memory(&folder.read(name)).unwrap();
    assert!(open("d.exr").into_rgb32f().pixels().map(|pixel| pixel[0]).eq(depths.clone()));
    let hundredths = depths.iter().map(|depth| (depth * 100.0).round() as u16);
    assert!(open("d.png").into_luma16().iter().copied().eq(hundredths));
}

#[test]
fn ids_are_never_blended_and_have_names() {
    let folder = Folder::new();
    folder.run("render slide.gltf --size 48 --camera plan -o a.png --ids ids.npy --depth d.npy");
    let ids: Vec<u32> = folder.array("ids.npy", "<u4", "(48, 48)");
    let depths: Vec<f32> = folder.array("d.npy", "<f4", "(48, 48)");
    for (&id, depth) in ids.iter().zip(depths) {
        assert!((depth - [0.0, 3.0, 3.5][id as usize]).abs() < 1e-4, "{id} at {depth}");
    }
    assert!(ids.contains(&1) && ids.contains(&2));
    let names = json!([{"id": 1, "name": "moving \"one\""}, {"id": 2, "name": "still"}]);
    assert_eq!(folder.json("ids.json"), json!({"version": 1, "objects": names}));
}
