use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::*;

/// `model/m.gltf` with its buffer, whose texture is at `uri`, and an image at `stored`.
fn saved(uri: &str, stored: &str) -> (TempDir, PathBuf) {
    let root = TempDir::new().unwrap();
    let mut file = Builder::triangle();
    let uri = uri.replace("ROOT", &root.path().to_string_lossy());
    file.painted().set("", json!({"buffers": [{"uri": "m.bin"}], "textures": [{"source": 0}], "images": [{"uri": uri}]}));
    let text = file.json.to_string().into_bytes();
    for (name, bytes) in [("m.gltf", text), ("m.bin", file.binary), (stored, png())] {
        let path = root.path().join("model").join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    let model = root.path().join("model/m.gltf");
    (root, model)
}

fn has_texture(model: &Path, confine: bool) -> bool {
    let scene = loader().confine(confine).model(model).unwrap();
    assert_eq!(scene.warnings.len() + scene.images.len(), 1, "{:?}", scene.warnings);
    scene.warnings.is_empty()
}

#[test]
fn a_texture_is_found_however_its_name_was_written() {
    let cases = [
        ("my%20paint.png", "my paint.png"),
        ("100%25.png", "100%.png"),
        ("a%20b.png", "a%20b.png"),
        ("Maps\\Paint.PNG", "maps/paint.png"),
        ("D:\\work\\skins\\paint.png", "skins/paint.png"),
        ("/home/someone/else/paint.png", "paint.png"),
        ("file:///C:/work/paint.png", "paint.png"),
        ("file://ROOT/model/deep/paint.png", "deep/paint.png"),
        ("paint.png", "Textures/paint.png"),
        ("fa\u{E7}ade.png", "fac\u{327}ade.png"),
        ("paint.tif", "paint.png"),
        ("paint.jpg", "paint.jpg"),
    ];
    for (uri, stored) in cases {
        let (_root, model) = saved(uri, stored);
        assert!(has_texture(&model, false) && has_texture(&model, true), "{uri}");
    }
}

#[test]
fn the_files_read_are_listed_with_the_model_first() {
    let (_root, model) = saved("a.png", "a.png");
    let expected = ["m.gltf", "a.png", "m.bin"].map(|name| model.with_file_name(name));
    assert_eq!(loader().model(&model).unwrap().files, expected);
}

#[test]
fn confinement_keeps_reads_inside_the_folder() {
    for uri in ["../secret.png", "..\\secret.png", "%2E%2E%2Fsecret.png", "ROOT/secret.png"] {
        let (_root, model) = saved(uri, "../secret.png");
        assert!(has_texture(&model, false) && !has_texture(&model, true), "{uri}");
    }
}

#[cfg(unix)]
#[test]
fn confinement_resolves_links() {
    for (stored, inside) in [("../secret.png", false), ("real.png", true)] {
        let (_root, model) = saved("link.png", stored);
        std::os::unix::fs::symlink(stored, model.with_file_name("link.png")).unwrap();
        assert_eq!([false, true].map(|confine| has_texture(&model, confine)), [true, inside]);
    }
}

#[cfg(unix)]
#[test]
fn only_regular_files_are_opened() {
    let (_root, model) = saved("socket", "unused.png");
    let socket = model.with_file_name("socket");
    let _listener = std::os::unix::net::UnixListener::bind(&socket).unwrap();
    assert!(!has_texture(&model, false));
    assert_says(loader().model(socket).unwrap_err(), "not a regular file");
}

#[test]
fn a_url_is_not_fetched() {
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    server.set_nonblocking(true).unwrap();
    let (_root, model) = saved(&format!("http://{}/a.png", server.local_addr().unwrap()), "b.png");
    assert_says(&loader().model(model).unwrap().warnings[0], "network address");
    assert!(server.accept().is_err());
}

#[test]
fn a_missing_or_placeholder_buffer_is_an_error_that_names_both_files() {
    let (_root, model) = saved("a.png", "a.png");
    fs::write(model.with_file_name("m.bin"), "version https://git-lfs.github.com/spec/v1\n")
        .unwrap();
    assert_says(loader().model(&model).unwrap_err(), "m.bin: this is a Git LFS pointer");
    fs::remove_file(model.with_file_name("m.bin")).unwrap();
    assert_says(loader().model(&model).unwrap_err(), "m.gltf: buffer 0: m.bin: no such file");
}

#[test]
fn bytes_reach_side_files_only_through_a_folder() {
    let (_root, model) = saved("a.png", "a.png");
    let bytes = fs::read(&model).unwrap();
    assert_says(loader().model_from_bytes(&bytes, &model).unwrap_err(), "no folder");
    let loader = loader().folder(model.parent().unwrap());
    assert_eq!(loader.model_from_bytes(&bytes, "").unwrap().images.len(), 1);
}

#[test]
fn json_as_people_save_it_reads_the_same() {
    let mut file = Builder::with_positions(&[0u8, 0, 0, 1, 0, 0, 0, 1, 0]);
    file.set("/buffers/0", json!({"uri": "data:application/octet-stream;base64,AAAAAQAAAAEA"}));
    file.set("/accessors/0", json!({"count": 3.0}))
        .set(PRIMITIVE, json!({"material": -1, "indices": null}));
    let text = format!("\u{FEFF}{:#}\0\0", file.json).replace('\n', "\r\n");
    let utf16: Vec<_> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), &utf16] {
        let scene = loader().model_from_bytes(bytes, "misnamed.obj").unwrap();
        assert_eq!(corners(&scene), [Vec3::ZERO, Vec3::X, Vec3::Y]);
    }
}

#[test]
fn the_decoded_uri_comes_before_any_guess_and_before_its_own_spelling() {
    for decoy in ["paint.png", "textures/paint.png", "new%20set/paint.png"] {
        let (root, model) = saved("new%20set/paint.png", decoy);
        let meant = root.path().join("model/new set/paint.png");
        fs::create_dir(meant.parent().unwrap()).unwrap();
        fs::write(&meant, png()).unwrap();
        assert!(loader().model(&model).unwrap().files.contains(&meant), "{decoy}");
    }
}
