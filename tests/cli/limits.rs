//! One model cannot end a batch, by its memory or by its time.

use serde_json::{Value, json};

use crate::fixtures::Folder;

/// Writes a changed copy of `slide.gltf`.
fn write_slide(folder: &Folder, name: &str, change: impl FnOnce(&mut Value)) {
    let mut model = folder.json("slide.gltf");
    change(&mut model);
    folder.write(name, model.to_string());
}

/// A small file that draws its triangle `count` times: each of some nodes draws up to 1000.
fn write_crowd(folder: &Folder, name: &str, count: usize) {
    write_slide(folder, name, |model| {
        let mesh =
            |count| json!({"primitives": vec![json!({"attributes": {"POSITION": 0}}); count]});
        model["meshes"] = json!([mesh(1000), mesh(1)]);
        let nodes =
            [vec![json!({"mesh": 0}); count / 1000], vec![json!({"mesh": 1}); count % 1000]]
                .concat();
        model["scenes"] = json!([{"nodes": Vec::from_iter(0..nodes.len())}]);
        model["nodes"] = nodes.into();
    });
}

/// Each model with its status, in the order that they ended.
fn outcomes(report: &[u8]) -> Vec<String> {
    let records =
        str::from_utf8(report).unwrap().lines().map(|line| line.parse::<Value>().unwrap());
    records
        .map(|record| format!("{} {}", record["model"], record["status"]).replace('"', ""))
        .collect()
}

#[test]
fn a_large_model_waits_for_the_others_and_one_that_cannot_fit_fails_alone() {
    let folder = Folder::new();
    write_crowd(&folder, "large.gltf", 40_000);
    write_crowd(&folder, "huge.gltf", 400_000);
    let models = "large.gltf huge.gltf box.obj slide.gltf";
    let flags = "--size 8 --threads 4 --max-memory 100M -o {name}.png --report r.jsonl";
    let message = folder.message(1, &format!("render {models} {flags}"));
    assert!(message.contains("huge.gltf: it needs an estimated"), "{message}");
    let mut ended = outcomes(&folder.read("r.jsonl"));
    ended.chunks_mut(2).for_each(<[_]>::sort);
    assert_eq!(ended, ["box.obj ok", "slide.gltf ok", "huge.gltf failed", "large.gltf ok"]);
    assert!(folder.picture("large.png") == folder.draw("large.gltf --size 8"));
}

#[test]
fn pictures_count_toward_the_memory() {
    let message = Folder::new().message(1, "render box.obj --size 8000 --max-memory 200M -o a.png");
    assert!(message.contains("MiB of memory"), "{message}");
}

#[test]
fn a_model_that_takes_too_long_is_given_up() {
    let folder = Folder::new();
    let message = folder.message(1, "info box.obj --timeout 1e-9");
    assert!(message.contains("box.obj: it takes longer than"), "{message}");

    // Half a million frames of the one, and a single frame of the other.
    let flags = "--play --time -500 --fps 1000 --size 64 --supersample 16 --threads 1 --timeout 3";
    let render = format!("render slide.gltf box.obj {flags} -o {{name}}.apng --report r.jsonl");
    assert!(
        folder.message(1, &render).contains("slide.gltf: it takes longer than the limit of 3 s")
    );
    assert_eq!(outcomes(&folder.read("r.jsonl")), ["slide.gltf failed", "box.obj ok"]);
    assert!(!folder.path("slide.apng").exists());
}

/// Runs the program with 512 MiB of address space and ten seconds of CPU time.
#[cfg(target_os = "linux")]
fn refusal_under_a_cap(folder: &Folder, arguments: &str) -> String {
    let script = format!(
        "ulimit -v 524288; ulimit -t 10; exec \"$0\" render --threads 1 --size 8 {arguments}"
    );
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", &script, env!("CARGO_BIN_EXE_rastile")]).current_dir(folder.path(""));
    let output = shell.output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr).into_owned();
    assert_eq!(output.status.code(), Some(1), "{arguments}: {message}");
    message
}

#[cfg(target_os = "linux")]
#[test]
fn the_memory_limit_follows_that_of_the_process() {
    let folder = Folder::new();
    write_crowd(&folder, "huge.gltf", 5_000_000);
    let message = refusal_under_a_cap(&folder, "huge.gltf box.obj -o {name}.png");
    assert!(
        message.contains("huge.gltf: it needs") && folder.path("box.png").exists(),
        "{message}"
    );
}

#[cfg(target_os = "linux")]
#[test]
fn uploads_just_past_each_limit_are_refused_in_little_time_and_memory() {
    let folder = Folder::new();
    let sparse =
        |name, length| std::fs::File::create(folder.path(name)).unwrap().set_len(length).unwrap();
    sparse("long.stl", (256 << 20) + 1);
    sparse("long.bin", (1 << 30) + 1);
    write_slide(&folder, "unpacks.gltf", |model| model["buffers"][0]["uri"] = "long.bin".into());
    let faces = "element face 10000001\nproperty list uchar uchar vertex_indices\nend_header\n";
    let vertex = "element vertex 1\nproperty uchar x\nproperty uchar y\nproperty uchar z\n";
    let header = format!("ply\nformat binary_little_endian 1.0\n{vertex}{faces}");
    folder.write(
        "dense.ply",
        [header.as_bytes(), &[0; 3], &[3, 0, 0, 0].repeat(10_000_001)].concat(),
    );
    write_crowd(&folder, "crowd.gltf", 100_001);
    write_slide(&folder, "deep.gltf", |model| {
        let chain = (1..257).map(|child| json!({"children": [child]})).chain([json!({"mesh": 0})]);
        (model["nodes"], model["scenes"]) = (chain.collect(), json!([{"nodes": [0]}]));
    });
    // A TGA header for 8193 × 8192 pixels.
    folder.write("wide.tga", [0, 0, 10, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 32, 0, 32, 24, 0]);
    folder.write("wide.mtl", "newmtl wide\nmap_Kd wide.tga\n");
    folder.write(
        "wide.obj",
        "mtllib wide.mtl\nusemtl wide\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n",
    );
    write_slide(&folder, "inner/escapes.gltf", |model| {
        model["buffers"][0]["uri"] = "../slide.bin".into()
    });
    for (model, cause) in [
        ("long.stl", "limit of 268435456"),
        ("unpacks.gltf", "limit of 1073741824"),
        ("dense.ply", "limit of 10000000"),
        ("crowd.gltf", "limit of 100000"),
        ("deep.gltf", "limit of 256"),
        ("wide.obj", "limit of 67108864"),
        ("inner/escapes.gltf", "inside the model's folder"),
    ] {
        let message = refusal_under_a_cap(&folder, &format!("{model} --untrusted -o a.png"));
        assert!(message.contains(cause), "{model}: {message}");
    }
    folder.write("upload.obj", crate::fixtures::BOX);
    assert!(folder.draw("upload.obj --untrusted") == folder.draw("upload.obj"));
    folder.draw("deep.gltf --max-node-depth 257 --untrusted");
}

#[cfg(target_os = "linux")]
#[test]
fn a_large_picture_takes_little_more_than_its_pixels() {
    // 64 MiB each of colour and depth, in an address space that has no room for copies of both.
    let script = "ulimit -v 262144; exec \"$0\" render box.obj --threads 1 --size 4096 -o a.png --depth d.npy";
    let (folder, mut shell) = (Folder::new(), std::process::Command::new("sh"));
    shell.args(["-c", script, env!("CARGO_BIN_EXE_rastile")]).current_dir(folder.path(""));
    let output = shell.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert_eq!(folder.read("d.npy").len(), 128 + (64 << 20));
}
