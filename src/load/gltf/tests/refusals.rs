use super::*;
use crate::ErrorKind;
use crate::load::Limits;
use crate::pool::Progress;

#[test]
fn an_inconsistent_file_is_refused_with_the_place_and_the_cause() {
    let cases = [
        (
            "/accessors/0",
            json!({"count": 2}),
            "mesh 0, primitive 0: vertex index 2 is out of range",
        ),
        ("/accessors/0", json!({"count": 4e9}), "accessor 0: 4000000000 elements do not fit"),
        ("/accessors/0", json!({"count": 4e9, "bufferView": null}), "has no data"),
        ("/accessors/0", json!({"count": 2.5}), "2.5 is not a count"),
        ("/accessors/0", json!({"type": "VEC2"}), "the type `VEC2` does not fit"),
        ("/accessors/0", json!({"componentType": 1}), "unknown component type 1"),
        ("/accessors/1", json!({"componentType": 5126, "count": 1}), "indices must be integers"),
        ("/bufferViews/0", json!({"byteStride": 4}), "a stride of 4"),
        ("/bufferViews/0", json!({"byteLength": 999}), "buffer 0 is cut short"),
        (PRIMITIVE, json!({"mode": 7}), "unknown mode 7"),
        (PRIMITIVE, json!({"material": 3}), "material 3 does not exist"),
        ("/nodes/0", json!({"mesh": 1}), "node 0: mesh 1 does not exist"),
        ("/nodes/0", json!({"children": [0]}), "node 0 is its own ancestor"),
        ("", json!({"nodes": [{}, {"children": [0]}, {"children": [0]}]}), "two parents"),
        ("", json!({"scene": 2}), "scene 2 does not exist"),
        ("", json!({"asset": null}), "not glTF"),
        ("", json!({"asset": {"version": "1.0"}, "nodes": {}}), "glTF version 1.0"),
        ("", json!({"extensionsRequired": ["ACME_mesh"]}), "not supported: ACME_mesh"),
    ];
    for (place, change, cause) in cases {
        let error = Builder::triangle().indices(&[0u16, 1, 2]).set(place, change).refusal();
        assert_says(&error, cause);
        assert_says(&error, "model.glb: ");
    }
}

#[test]
fn an_attribute_shorter_than_the_positions_is_refused() {
    let error = Builder::triangle().attribute("NORMAL", "VEC3", &[1f32; 6]).refusal();
    assert_says(error, "NORMAL: accessor 1: it has 2 elements of 3");
}

#[test]
fn every_truncation_is_refused() {
    let glb = Builder::triangle().glb();
    for length in 4..glb.len() {
        assert_says(load(&glb[..length]).unwrap_err(), "cut short");
    }
    assert_says(load(b"{\"asset\": {\n").unwrap_err(), "cut short");
}

#[test]
fn a_file_of_another_kind_is_named_for_what_it_is() {
    let cases: [(&[u8], _); 5] = [
        (b"", "empty"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
        (b"\n<!DOCTYPE html>\n<html>", "web page"),
        (b"Kaydara FBX Binary  \0", "FBX"),
        (&png(), "PNG image"),
    ];
    for (bytes, kind) in cases {
        assert_says(load(bytes).unwrap_err(), kind);
    }
}

#[test]
fn an_unknown_optional_extension_is_a_warning() {
    let used = json!({"extensionsUsed": ["ACME_glow", "KHR_materials_unlit"]});
    let scene = Builder::triangle().set("", used).load();
    assert_eq!((scene.extensions.len(), scene.warnings.len()), (2, 1));
    assert_says(&scene.warnings[0], "ACME_glow");
}

#[test]
fn each_limit_admits_its_own_value_and_no_more() {
    let mut file = Builder::triangle();
    file.texture(&png());
    file.painted().set("", json!({"nodes": [{"mesh": 0, "children": [1]}, {"mesh": 0}]}));
    let glb = file.glb();
    type Field = fn(&mut Limits) -> &mut u64;
    let needs: [(Field, u64); 6] = [
        (|limits| &mut limits.file_bytes, glb.len() as u64),
        (|limits| &mut limits.triangles, 2),
        (|limits| &mut limits.instances, 2),
        (|limits| &mut limits.texture_pixels, 4),
        (|limits| &mut limits.node_depth, 2),
        // Positions, indices and pixels.
        (|limits| &mut limits.decompressed_bytes, 36 + 12 + 12),
    ];
    for (field, need) in needs {
        let outcome = [need, need - 1].map(|value| {
            let mut limits = Limits::default();
            *field(&mut limits) = value;
            loader().limits(limits).model_from_bytes(&glb, "").err().map(|error| error.kind())
        });
        assert_eq!(outcome, [None, Some(ErrorKind::Limit)], "at {need}");
    }
}

#[test]
fn progress_reaches_the_end_and_cancelling_stops_the_load() {
    let (progress, glb) = (Progress::default(), Builder::triangle().glb());
    let loader = loader().progress(progress.clone());
    loader.model_from_bytes(&glb, "").unwrap();
    assert_eq!(progress.fraction(), 1.0);
    progress.cancel();
    assert_eq!(loader.model_from_bytes(&glb, "").unwrap_err().kind(), ErrorKind::Cancelled);
}
