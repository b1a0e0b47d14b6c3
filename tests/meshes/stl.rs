use crate::samples::terrain;
use crate::{assert_refused, load, triangles};

#[test]
fn text_is_read_in_its_many_shapes() {
    let (mesh, text) = (terrain(2), terrain(2).stl_text());
    for variant in [
        text.replace(" part", ""),
        text.replace("part", "vertex of a facet"),
        text.replace('\n', " "),
        text.replace("normal 0 0 0", "normal -1.#IND nan"),
        text.replacen("endfacet\n", "endfacet\nendsolid\nsolid empty\nendsolid\nsolid rest\n", 1),
    ] {
        let scene = load("m.stl", &variant);
        assert_eq!(triangles(&scene), mesh.triangles(), "{variant}");
        assert!(scene.primitives()[0].normals().is_empty() && scene.warnings().is_empty());
    }
    assert!(load("m.stl", text).object_names().eq(["part"]));
}

#[test]
fn binary_is_known_whatever_its_header_says() {
    let mut bytes = terrain(2).stl_binary();
    bytes[..24].copy_from_slice(b"solid part\nfacet normal ");
    let padded = [&bytes[..], &[0; 7]].concat();
    let uncounted = [&bytes[..80], &[0; 4], &bytes[84..]].concat();
    for variant in [bytes, padded, uncounted] {
        assert_eq!(triangles(&load("m.stl", variant)), terrain(2).triangles());
    }
}

#[test]
fn every_kind_of_facet_colour_is_read() {
    let first_color = |header: &[u8], bits: u16| {
        let mut bytes = terrain(1).stl_binary();
        bytes[..header.len()].copy_from_slice(header);
        bytes[132..134].copy_from_slice(&bits.to_le_bytes());
        load("m.stl", bytes).primitives()[0].colors().first().copied()
    };
    let magics = b"COLOR=\0\xFF\0\xFF";
    assert_eq!(first_color(b"", 0x2020), None);
    assert_eq!(first_color(b"", 0x801F), Some([0.0, 0.0, 1.0, 1.0]));
    assert_eq!(first_color(magics, 0x001F), Some([1.0, 0.0, 0.0, 1.0]));
    assert_eq!(first_color(magics, 0x801F), Some([0.0, 1.0, 0.0, 1.0]));
    let meshlab = b"COLOR=\x7F\x7F\x7F MATERIAL=\x7F\x7F\x7F \x7F\x7F\x7F \x7F\x7F\x7F";
    assert_eq!(first_color(meshlab, 0x801F), Some([1.0, 0.0, 0.0, 1.0]));
    assert_eq!(first_color(meshlab, 0), None);
}

#[test]
fn faults_are_refused_with_their_place() {
    let (text, bytes) = (terrain(1).stl_text(), terrain(1).stl_binary());
    assert_refused("m.stl", &bytes[..150], "byte 80: the header promises 2 triangles");
    assert_refused("m.stl", [&bytes[..80], &[0xFF; 4], &bytes[84..]].concat(), "4294967295");
    assert_refused(
        "m.stl",
        &text[..text.find("endloop").unwrap()],
        "line 7: the file is cut short",
    );
    assert_refused("m.stl", text.replacen("vertex 0 0 0\n", "", 1), "line 7: expected `vertex`");
    assert_refused("m.stl", text.replacen("vertex 0", "vertex O", 1), "line 4: expected a number");
    assert_refused("m.stl", "Not found\n", "line 1: expected `solid` or `facet`");
}

#[test]
fn a_missing_end_is_a_warning() {
    let scene = load("m.stl", terrain(1).stl_text().replace("endsolid part\n", ""));
    assert_eq!((scene.triangle_count(), scene.warnings().len()), (2, 1));
}
