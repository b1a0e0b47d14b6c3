//! `info`, `bench`, completions and exit statuses.

use serde_json::{Value, json};

use crate::fixtures::Folder;

#[test]
fn info_counts_instances_and_lists_names() {
    let folder = Folder::new();
    let info: Value = serde_json::from_slice(&folder.run("info slide.gltf --json")).unwrap();
    assert_eq!(info["triangles"], 2);
    assert_eq!(info["bounds"]["max"], json!([1.0, 1.25, 0.5]));
    assert_eq!(info["animations"], json!([{"name": "slide", "seconds": 2.0}]));
    assert_eq!((&info["cameras"], &info["variants"]), (&json!(["plan"]), &json!(["green"])));
    let table = String::from_utf8(folder.run("info box.obj --up z")).unwrap();
    assert!(
        table.contains("triangles   12\n") && table.contains("2.0000, 0.5000, 1.0000"),
        "{table}"
    );
}

#[test]
fn the_first_timed_frame_is_what_render_writes() {
    let folder = Folder::new();
    for flags in ["box.obj --eye -1,2,3 --target=-0.1,0,0", "slide.gltf --time 1 --variant green"] {
        let bench =
            format!("bench {flags} --size 64x48 --frames 3 --threads 1,3 --json -o first.png");
        let result: Value = serde_json::from_slice(&folder.run(&bench)).unwrap();
        assert_eq!(result["runs"][1]["threads"], 3);
        assert!(result["runs"][1]["median_ms"].as_f64() > Some(0.0));
        assert_eq!(folder.picture("first.png"), folder.draw(flags));
    }
}

#[test]
fn bench_has_a_model_of_its_own() {
    let table = String::from_utf8(Folder::new().run("bench --size 32 --frames 2")).unwrap();
    assert!(table.contains("median ms") && table.contains("shading"), "{table}");
}

#[test]
fn completions_know_the_flags() {
    for shell in ["bash", "zsh", "fish"] {
        let script = String::from_utf8(Folder::new().run(&format!("completions {shell}"))).unwrap();
        assert!(script.contains("turntable") && script.contains("msaa4"), "{shell}");
    }
}

#[test]
fn wrong_usage_is_status_2_with_the_reason() {
    let folder = Folder::new();
    for (flags, reason) in [
        ("", "--output"),
        ("-o a.tiff", "extension"),
        ("-o a.png --size 16385x1", "16384"),
        ("-o a.png --size 9000 --supersample 2", "supersampling"),
        ("-o a.png --threads 0", "above 0"),
        ("-o a.png --fov 180", "180"),
        ("-o a.png --eye 1,1,1 --target 1,1,1", "apart"),
        ("-o a.png --eye 1,1,1 --view top", "--view"),
        ("-o a.png --turntable 3", "{frame}"),
        ("-o a.gif --turntable 3 --frames 4", "3 views"),
        ("-o a.png slide.gltf", "{name}"),
        ("-o a.png --depth a.png", "two outputs"),
        ("--depth a.jpg", "JPEG cannot hold depth"),
        ("-o - --depth -", "standard output"),
        ("-o - --report -", "standard output"),
        ("-o a.png --shard 5/4", "share 5 of 4"),
    ] {
        let message = folder.message(2, &format!("render box.obj {flags}"));
        assert!(message.contains(reason), "{flags}: {message}");
    }
}

#[test]
fn bad_input_is_status_1_and_keeps_the_earlier_output() {
    let folder = Folder::new();
    folder.write("cut.gltf", "{\"asset\":");
    folder.write("out.png", "earlier");
    for (arguments, words) in [
        ("missing.glb", "missing.glb"),
        ("cut.gltf", "cut.gltf"),
        ("box.obj --skybox missing.hdr", "missing.hdr"),
        ("box.obj --cameras cut.gltf", "cut.gltf"),
        ("box.obj --max-triangles 11", "limit of 11"),
        ("slide.gltf --animation run", "0 \"slide\""),
        ("slide.gltf --camera 1", "0 \"plan\""),
        ("slide.gltf --variant blue", "0 \"green\""),
        ("box.obj --depth d.png --depth-scale 1e6", "16 bits"),
    ] {
        let message = folder.message(1, &format!("render {arguments} --size 8 -o out.png"));
        assert!(message.contains(words), "{arguments}: {message}");
        assert_eq!(folder.read("out.png"), b"earlier");
    }
    assert!(folder.message(1, "render box.obj --size 8 -o out.png/a.png").contains("out.png"));
}
