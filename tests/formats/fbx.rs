use rastile::scene::{AlphaMode, Map};

use super::*;

const RICH: &str = include_str!("seeds/rich.fbx");

/// A triangle along the X and Y axes, with more properties for its node.
fn triangle(properties: &str) -> String {
    let points = vec![DVec3::ZERO, DVec3::X, DVec3::Y];
    let text = writers::fbx(&samples::Mesh { points, faces: vec![[0, 1, 2]] });
    let model = "\"Model::m\", \"Mesh\" {\n";
    text.replace(model, &format!("{model}Properties70: {{\n{properties}\n}}\n"))
}

#[test]
fn a_skin_and_a_blend_shape_play_from_time_zero() {
    let scene = load_with("m.fbx", RICH, &[("my map.png", &png(&[[255; 4]; 2]))]);
    assert_is_rich(&scene);
    assert_eq!((scene.animations()[0].name(), scene.light_count()), ("wave", 1));
    assert_corners(&scene, Some(1.0), &[[0.0, 0.0, 8.0], [1.0, 1.0, 0.0], [0.0, 2.0, 0.0]]);
}

#[test]
fn a_texture_replaces_the_diffuse_colour_only_if_it_is_there() {
    let material = only_material(&load_with("m.fbx", RICH, &[("my map.png", &png(&[[255; 4]]))]));
    assert_eq!(material.base_color, Vec4::new(1.0, 1.0, 1.0, 0.75));
    assert!(
        material.textures.contains_key(&Map::BaseColor) && material.alpha_mode == AlphaMode::Blend
    );
    let bare = load("m.fbx", RICH);
    assert_eq!(only_material(&bare).base_color, Vec4::new(1.0, 0.0, 0.0, 0.75));
    assert_warns(&bare, "my map.png");
}

#[test]
fn a_node_turns_about_its_pivot() {
    let scene = load(
        "m.fbx",
        triangle(
            "P: \"RotationPivot\", \"Vector3D\", \"Vector\", \"\",1,0,0\n\
         P: \"Lcl Rotation\", \"Lcl Rotation\", \"\", \"A\",0,0,90\n\
         P: \"GeometricTranslation\", \"Vector3D\", \"Vector\", \"\",0,0,3",
        ),
    );
    assert_corners(&scene, None, &[[1.0, -1.0, 3.0], [1.0, 0.0, 3.0], [0.0, -1.0, 3.0]]);
}

#[test]
fn the_up_axis_is_turned_and_centimetres_become_metres() {
    let axes = "1\nP: \"UpAxis\", \"int\", \"\", \"\",2\nP: \"FrontAxis\", \"int\", \"\", \"\",1\n";
    let scene = load("m.fbx", triangle("").replace("100\n", axes));
    assert_corners(&scene, None, &[[0.0; 3], [0.01, 0.0, 0.0], [0.0, 0.0, -0.01]]);
}

#[test]
fn instances_share_a_mesh_and_hidden_nodes_are_left_out() {
    let twice = |text: String| {
        let text =
            text.replace("Objects: {\n", "Objects: {\nModel: 3, \"Model::n\", \"Mesh\" {\n}\n");
        load("m.fbx", text.replace("C: \"OO\",1,2", "C: \"OO\",1,2\nC: \"OO\",1,3\nC: \"OO\",3,0"))
    };
    let both = twice(triangle(""));
    assert_eq!((both.triangle_count(), both.primitives().len()), (2, 1));
    let one = twice(triangle("P: \"Visibility\", \"Visibility\", \"\", \"A\",0"));
    assert_eq!(one.object_names().collect::<Vec<_>>(), ["n"]);
}

#[test]
fn damage_is_refused() {
    assert_refused("m.fbx", &RICH[..RICH.len() / 2], "FBX data");
    assert_refused("m.fbx", b"Kaydara FBX Binary  \0\x1A\0\xE8\x1C\0\0\x09", "FBX data");
}

#[test]
fn parsing_keeps_to_the_limit_on_memory() {
    // ufbx keeps each of these properties, though none reaches the scene.
    let unused = (0..20_000).map(|at| format!("P: \"unused{at}\", \"int\", \"\", \"\",1\n"));
    let padded = triangle(&unused.collect::<String>());
    let load_within = |text: &str, bytes| {
        let mut limits = Limits::default();
        limits.memory_bytes = Some(bytes);
        Loader::new(&POOL).limits(limits).model_from_bytes(text.as_bytes(), "m.fbx")
    };
    assert_eq!(load_within(&padded, 1 << 30).unwrap().triangle_count(), 1);
    // A comment of the same length needs no memory, so the file's size is not what is refused.
    assert_eq!(
        load_within(&padded.replace("P: \"unused", ";: \"unused"), 4 << 20)
            .unwrap()
            .triangle_count(),
        1
    );
    let error = load_within(&padded, 4 << 20).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Limit);
    assert!(error.to_string().ends_with("4 MiB may be used"), "{error}");
}
