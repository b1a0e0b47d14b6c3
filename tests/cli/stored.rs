//! A sample of each format that a release writes, which every later one must read. Never make them anew: a new version
//! of a format gets a sample of its own.

use std::path::Path;

use crate::fixtures::Folder;

/// The views that the camera files were saved from.
const VIEWS: &str = "--size 32x24 --eye 2,1,4 --target 0,0,0 --turntable 2";

fn stored(name: &str) -> Vec<u8> {
    std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli/stored").join(name))
        .unwrap()
}

#[test]
fn camera_files_give_the_views_that_they_were_saved_from() {
    for (name, lens) in [
        ("nerf-1.json", "--fov 40"),
        ("nerf-synthetic-1.json", "--fov 40"),
        ("instant-ngp-1.json", "--fov 40"),
        ("opencv-1.json", "--fov 40"),
        ("orthographic-1.json", "--ortho-height 3"),
    ] {
        let folder = Folder::new();
        // A lopsided triangle looks different in the two views, and in a mirror.
        folder.write("flag.obj", "v 0 0 0\nv 1.2 0.1 0.3\nv 0.2 0.9 -0.4\nf 1 2 3\n");
        folder.write(name, stored(name));
        folder.run(&format!("render flag.obj {VIEWS} {lens} --depth flags{{frame:1}}.npy"));
        folder.run(&format!("render flag.obj --cameras {name} --depth file{{frame:1}}.npy"));
        for frame in 0..2 {
            let [expected, found] = ["flags", "file"]
                .map(|from| folder.array::<f32>(&format!("{from}{frame}.npy"), "<f4", "(24, 32"));
            assert!(expected.iter().filter(|&&depth| depth > 0.0).count() > 10);
            assert!(expected.iter().zip(found).all(|(a, b)| (a - b).abs() < 1e-4), "{name}");
        }
    }
}

#[test]
fn a_shard_keeps_the_line_that_another_wrote_in_the_report() {
    let (folder, line) = (Folder::new(), stored("report-1.jsonl"));
    folder.write("report.jsonl", &line);
    folder.run("render box.obj --size 8 -o box.png --shard 1/2 --report report.jsonl");
    let report = folder.read("report.jsonl");
    assert!(report.starts_with(&line) && report.len() > line.len());
}
