//! No output replaces an input, and no line of a report is lost.

#[cfg(unix)]
use std::fs;

use rastile::export::{self, Format};
use rastile::image::{Rgba, RgbaImage};
use serde_json::Value;

use crate::fixtures::{BOX, Folder};

const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n";
const PLY: &str = "ply\nformat ascii 1.0\ncomment TextureFile a.png\nelement vertex 3\n\
    property float x\nproperty float y\nproperty float z\nproperty float s\nproperty float t\n\
    element face 1\nproperty list uchar int vertex_indices\nend_header\n\
    0 0 0 0 0\n1 0 0 1 0\n0 1 0 0 1\n3 0 1 2\n";

fn png(width: u32, height: u32) -> Vec<u8> {
    let picture = RgbaImage::from_pixel(width, height, Rgba([200, 100, 50, 255]));
    export::encode(&picture, Format::Png, 0).unwrap()
}

/// The run must fail, name both `roles`, and leave `m` as it was.
#[track_caller]
fn assert_refused(folder: &Folder, arguments: &str, roles: [&str; 2]) {
    let before = folder.contents("m");
    let output = folder.with_input(&format!("{arguments} --size 8"), b"");
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(matches!(output.status.code(), Some(1 | 2)), "{arguments}: {message}");
    assert!(roles.iter().all(|role| message.contains(role)), "{arguments}: {message}");
    assert!(folder.contents("m") == before, "{arguments}");
}

#[test]
fn a_later_models_texture_is_safe_from_an_earlier_models_picture() {
    let gltf = r#"{"asset": {"version": "2.0"}, "images": [{"uri": "%61.png"}]}   "#;
    let length = |bytes: usize| (bytes as u32).to_le_bytes();
    let glb = [
        &b"glTF"[..],
        &length(2),
        &length(20 + gltf.len()),
        &length(gltf.len()),
        b"JSON",
        gltf.as_bytes(),
    ];
    let obj = format!("mtllib paint.mtl\r\nusemtl red\r\n{TRIANGLE}");
    for (name, model) in [
        ("z.obj", obj.as_bytes()),
        ("z.ply", PLY.as_bytes()),
        ("z.gltf", gltf.as_bytes()),
        ("z.glb", &glb.concat()),
    ] {
        let folder = Folder::new();
        folder.write(&format!("m/{name}"), model);
        folder.write("m/paint.mtl", "newmtl red\nmap_Kd -s 1 1 1 A.PNG\n");
        folder.write("m/a.png", png(2, 2));
        ["m/0.obj", "m/a.obj"].iter().for_each(|name| folder.write(name, BOX));
        for flags in ["", "--shard 1/3"] {
            assert_refused(
                &folder,
                &format!("render m -o m/{{name}}.png {flags}"),
                ["the picture", name],
            );
        }
    }
}

#[test]
fn what_fbx_collada_and_usd_name_is_guarded_and_confined() {
    let models = [
        (true, "z.dae", include_str!("../formats/seeds/rich.dae")),
        (cfg!(feature = "fbx"), "z.fbx", include_str!("../formats/seeds/rich.fbx")),
        (cfg!(feature = "usd"), "z.usda", include_str!("../formats/seeds/rich.usda")),
        (cfg!(feature = "usd"), "z.usd", "#usda 1.0\n(subLayers = [@../layer.usda@])\n"),
    ];
    for (_, name, model) in models.into_iter().filter(|&(is_built, ..)| is_built) {
        let folder = Folder::new();
        folder.write(&format!("m/{name}"), model);
        folder.write("layer.usda", models[2].2);
        folder.write("m/my map.png", png(2, 2));
        ["m/0.obj", "m/my map.obj"].iter().for_each(|name| folder.write(name, BOX));
        assert_refused(&folder, "render m -o m/{name}.png", ["the picture", name]);

        #[cfg(unix)]
        {
            fs::rename(folder.path("m/my map.png"), folder.path("private.png")).unwrap();
            std::os::unix::fs::symlink("../private.png", folder.path("m/my map.png")).unwrap();
            let textures = |flag| {
                let info = folder.run(&format!("info m/{name} --json {flag}"));
                serde_json::from_slice::<Value>(&info).unwrap()["textures"][0].is_object()
            };
            assert!(textures("") && !textures("--confine"), "{name}");
        }
    }
}

#[test]
fn every_kind_of_output_spares_every_kind_of_input() {
    let folder = Folder::new();
    for name in ["slide.gltf", "slide.bin", "box.obj"] {
        folder.write(&format!("m/{name}"), folder.read(name));
    }
    folder.write("m/sky.png", png(8, 4));
    folder.write("m/0003.png", png(8, 4));
    for face in ["px", "nx", "py", "ny", "pz", "nz"] {
        folder.write(&format!("m/{face}.png"), png(2, 2));
    }
    folder.run("render box.obj --save-cameras m/c.json");
    for (arguments, roles) in [
        ("render m/slide.gltf -o a.png --report m/slide.bin", ["the report", "slide.gltf reads"]),
        ("render m/slide.gltf --save-cameras m/slide.bin", ["saved cameras", "slide.gltf reads"]),
        ("render m/box.obj -o m/new/../box.obj --format png", ["the picture", "the model"]),
        ("render -o a.png --report m/box.obj m/slide.gltf", ["the report", "a model"]),
        ("render box.obj --skybox m/sky.png --depth m/sky.png", ["depth", "the skybox"]),
        ("render box.obj --skybox m/px.png -o m/nz.png", ["the picture", "the skybox"]),
        ("render box.obj --skybox m -o m/ny.png", ["the picture", "the skybox"]),
        ("render box.obj --background m/sky.png -o m/sky.png", ["the picture", "the background"]),
        ("render box.obj --cameras m/c.json --ids m/c.npy", ["the names", "the camera file"]),
        ("render slide.gltf --play --skybox m/0003.png -o m/{frame}.png", ["picture", "skybox"]),
        ("render box.obj -o m/a.png --report m/x/../a.png", ["the report", "the picture"]),
        (
            "render box.obj --sphere 3 -o m/{frame:1}.png --save-cameras m/2.png",
            ["cameras", "picture"],
        ),
        ("bench box.obj --skybox m/sky.png -o m/sky.png", ["the picture", "the skybox"]),
    ] {
        assert_refused(&folder, arguments, roles);
    }
}

#[cfg(unix)]
#[test]
fn files_are_compared_through_links() {
    let folder = Folder::new();
    folder.write("m/sky.png", png(8, 4));
    std::os::unix::fs::symlink("m", folder.path("alias")).unwrap();
    std::os::unix::fs::symlink("m/sky.png", folder.path("soft.png")).unwrap();
    fs::hard_link(folder.path("m/sky.png"), folder.path("hard.png")).unwrap();
    for name in ["alias/sky.png", "soft.png", "hard.png"] {
        let arguments = format!("render box.obj --skybox m/sky.png -o {name}");
        assert_refused(&folder, &arguments, ["the picture", "the skybox"]);
    }
    assert_refused(&folder, "render box.obj -o m/a.png --depth alias/a.png", ["picture", "depth"]);
}

#[test]
fn earlier_outputs_beside_the_models_are_replaced() {
    let folder = Folder::new();
    ["m/a.obj", "m/b.obj"].iter().for_each(|name| folder.write(name, BOX));
    for size in [8, 16] {
        folder.run(&format!("render m --size {size} -o m/{{name}}.png --report m/report.jsonl"));
        assert_eq!(folder.picture("m/b.png").width(), size);
        assert_eq!(records(&folder, "m/report.jsonl").len(), 2);
    }
}

fn records(folder: &Folder, name: &str) -> Vec<Value> {
    str::from_utf8(&folder.read(name)).unwrap().lines().map(|line| line.parse().unwrap()).collect()
}

#[test]
fn shards_keep_each_others_lines_and_replace_their_own() {
    let folder = Folder::new();
    (0..12).for_each(|index| folder.write(&format!("m/{index}.obj"), BOX));
    let shard =
        |index| format!("render m --size 8 -o o/{{name}}.png --report r.jsonl --shard {index}/3");
    let models = || {
        let mut models =
            Vec::from_iter(records(&folder, "r.jsonl").iter().map(|r| r["model"].to_string()));
        models.sort();
        models
    };
    for mut child in [1, 2, 3].map(|index| folder.command(&shard(index)).spawn().unwrap()) {
        assert!(child.wait().unwrap().success());
    }
    let all = models();
    assert!(all.len() == 12 && all.windows(2).all(|pair| pair[0] != pair[1]));
    folder.run(&shard(0));
    let mut again = models();
    if cfg!(windows) {
        again.dedup();
    }
    assert_eq!(again, all);
    folder.run("render box.obj --size 8 -o a.png --report r.jsonl");
    assert_eq!(models().len(), 1);
}

#[cfg(target_os = "linux")]
#[test]
fn odd_names_stay_apart_and_never_control_the_terminal() {
    use std::os::unix::ffi::OsStrExt;
    let folder = Folder::new();
    fs::create_dir(folder.path("m")).unwrap();
    for name in [&b"\xe8.obj"[..], b"\xe9.obj", "\x1b[2J\u{9b}.obj".as_bytes()] {
        fs::write(folder.path("m").join(std::ffi::OsStr::from_bytes(name)), "broken").unwrap();
    }
    let output = folder.with_input("render m --threads 1 -o o/{name}.png --report -", b"");
    let slip = folder.with_input("render --\x1b[2J", b"");
    for text in [&output.stdout, &output.stderr, &slip.stderr] {
        assert!(!str::from_utf8(text).unwrap().contains(['\x1b', '\u{9b}']));
    }
    folder.write("r.jsonl", output.stdout);
    let records = records(&folder, "r.jsonl");
    let names = Vec::from_iter(records.iter().map(|record| record["model"].as_str().unwrap()));
    assert_eq!(names, ["m/\x1b[2J\u{9b}.obj", "m/\\xe8.obj", "m/\\xe9.obj"]);
    assert_eq!(records[2]["model_bytes"], Value::from(&b"m/\xe9.obj"[..]));
}
