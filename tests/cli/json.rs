//! The names in the program's JSON, which scripts rely on. Fields may be added, and none removed.

use serde_json::Value;

use crate::fixtures::Folder;

#[track_caller]
fn assert_has(object: &Value, fields: &str) {
    for field in fields.split_whitespace() {
        assert!(object.get(field).is_some(), "no {field} in {object}");
    }
}

fn printed(folder: &Folder, arguments: &str) -> Value {
    serde_json::from_slice(&folder.run(arguments)).unwrap()
}

#[test]
fn info_keeps_its_fields() {
    let folder = Folder::new();
    folder.write("rocket.glb", include_bytes!("../../assets/rocket.glb"));
    let info = printed(&folder, "info rocket.glb --json");
    assert_has(&info, "version format triangles vertices bounds objects materials textures");
    assert_has(&info, "animations cameras lights variants extensions files warnings");
    assert_has(&info["bounds"], "min max");
    assert_has(&info["textures"][0], "width height");
}

#[test]
fn bench_keeps_its_fields() {
    let bench = printed(&Folder::new(), "bench box.obj --size 8 --frames 1 --threads 1 --json");
    assert_has(&bench, "version triangles width height frames simd runs");
    let run = &bench["runs"][0];
    assert_has(run, "threads median_ms min_ms max_ms serial_share longest_tile_ms");
    assert_has(run, "culled_share overdraw lane_occupancy");
    for stages in [&run["stages_ms"], &run["threads_ms"][0]] {
        assert_has(stages, "geometry visibility shading background output");
    }
}

#[test]
fn reports_and_camera_files_keep_their_fields() {
    let folder = Folder::new();
    let render = "render box.obj --size 8 -o a.png --depth a.npy --save-cameras c.json";
    let report = printed(&folder, &format!("{render} --report -"));
    assert_has(&report, "version model status error outputs warnings triangles seconds");
    let nerf = folder.json("c.json");
    assert_has(&nerf, "version camera_model camera_angle_x camera_angle_y fl_x fl_y cx cy w h");
    assert_has(&nerf["frames"][0], "transform_matrix file_path depth_file_path");

    folder.run(&format!("{render} --camera-format opencv"));
    let opencv = folder.json("c.json");
    assert_has(&opencv, "version");
    assert_has(&opencv["cameras"][0], "width height K R t image depth");
}
