use super::*;
use crate::load::Up;
use crate::scene::{Lens, LightKind, Topology};

#[test]
fn every_mode_expands_as_the_specification_says() {
    let expected: [(Topology, &[u32]); 7] = [
        (Topology::Points, &[0, 1, 2, 3, 4]),
        (Topology::Lines, &[0, 1, 2, 3]),
        (Topology::Lines, &[0, 1, 1, 2, 2, 3, 3, 4, 4, 0]),
        (Topology::Lines, &[0, 1, 1, 2, 2, 3, 3, 4]),
        (Topology::Triangles, &[0, 1, 2]),
        (Topology::Triangles, &[0, 1, 2, 1, 3, 2, 2, 3, 4]),
        (Topology::Triangles, &[1, 2, 0, 2, 3, 0, 3, 4, 0]),
    ];
    for (mode, (topology, indices)) in expected.into_iter().enumerate() {
        let scene =
            Builder::with_positions(&[0f32; 15]).set(PRIMITIVE, json!({"mode": mode})).load();
        assert_eq!(
            (scene.primitives[0].topology, scene.primitives[0].indices()),
            (topology, indices)
        );
    }
}

#[test]
fn integer_positions_are_fractions_only_when_normalized() {
    fn first<T: Number>(values: [T; 3], normalized: bool) -> [f32; 3] {
        let mut file = Builder::with_positions(&values);
        file.set(PRIMITIVE, json!({"mode": 0}))
            .set("/accessors/0", json!({"normalized": normalized}));
        corners(&file.load())[0].into()
    }
    assert_eq!(first([-128i8, 127, 0], true), [-1.0, 1.0, 0.0]);
    assert_eq!(first([255u8, 51, 0], true), [1.0, 0.2, 0.0]);
    assert_eq!(first([-32768i16, -32767, 32767], true), [-1.0, -1.0, 1.0]);
    assert_eq!(first([65535u16, 13107, 0], true), [1.0, 0.2, 0.0]);
    assert_eq!(first([-300i16, 7, 0], false), [-300.0, 7.0, 0.0]);
}

#[test]
fn every_index_width_gives_the_same_triangle() {
    let mut files = [(); 3].map(|()| Builder::triangle());
    files[0].indices(&[2u8, 0, 1]);
    files[1].indices(&[2u16, 0, 1]);
    files[2].indices(&[2u32, 0, 1]);
    assert!(files.iter().all(|file| corners(&file.load()) == [Vec3::Y, Vec3::ZERO, Vec3::X]));
}

#[test]
fn interleaved_attributes_need_no_padding_after_the_last() {
    let mut file = Builder::with_positions(&[
        0f32, 0., 0., 0., 0., 1., 1., 0., 0., 0., 1., 0., 0., 1., 0., 1., 0., 0.,
    ]);
    file.set("/bufferViews/0", json!({"byteStride": 24})).set("/accessors/0", json!({"count": 3}));
    file.push("accessors", json!({"bufferView": 0, "byteOffset": 12, "componentType": 5126, "type": "VEC3", "count": 3}));
    let scene = file.set(PRIMITIVE, json!({"attributes": {"POSITION": 0, "NORMAL": 1}})).load();
    assert_eq!(corners(&scene), [Vec3::ZERO, Vec3::X, Vec3::Y]);
    assert_eq!(scene.primitives[0].normals, [Vec3::Z, Vec3::Y, Vec3::X]);
}

#[test]
fn sparse_values_replace_dense_ones_or_zeros_in_any_subset() {
    let mut file = Builder::with_positions(&[1f32; 30]);
    let (rows, values) =
        (file.view(&[4, 8]), file.view(bytemuck::cast_slice(&[5f32, 5., 5., 7., 7., 7.])));
    let sparse = json!({"count": 2, "indices": {"bufferView": rows, "componentType": 5121}, "values": {"bufferView": values}});
    file.indices(&[8u8, 2, 9]).set("/accessors/0", json!({"sparse": sparse}));
    assert_eq!(corners(&file.load()), [7.0, 1.0, 1.0].map(Vec3::splat));
    assert_eq!(file.load().vertex_count(), 3);
    file.set("/accessors/0", json!({"bufferView": null}));
    assert_eq!(corners(&file.load()), [7.0, 0.0, 0.0].map(Vec3::splat));
}

#[test]
fn colours_without_alpha_are_opaque() {
    let scene = Builder::triangle().attribute("COLOR_0", "VEC3", &[51u8; 9]).load();
    assert_eq!(scene.primitives[0].colors, [[0.2, 0.2, 0.2, 1.0]; 3]);
}

#[test]
fn useless_normals_are_replaced_or_dropped() {
    let normals = |values: [f32; 9]| {
        Builder::triangle().attribute("NORMAL", "VEC3", &values).load().primitives.remove(0).normals
    };
    assert_eq!(normals([0., 0., 0., f32::NAN, 0., 0., 0., 9., 0.]), [Vec3::Z, Vec3::Z, Vec3::Y]);
    assert_eq!(normals([0.0; 9]), []);
}

#[test]
fn bounds_come_from_finite_vertices_in_use() {
    let stray = [f32::NAN, 0.0, 0.0, 50.0, 50.0, 50.0];
    let mut file = Builder::with_positions(&[&TRIANGLE[..], &stray].concat());
    let scene =
        file.indices(&[0u8, 1, 2, 0, 1, 3]).set("/accessors/0", json!({"max": [9, 9, 9]})).load();
    assert_eq!((scene.triangle_count(), scene.bounds.size()), (2, DVec3::new(1.0, 1.0, 0.0)));
    assert_says(&scene.warnings[0], "not finite");
}

#[test]
fn transforms_compose_in_double_precision_whatever_the_order_of_nodes() {
    let nodes = json!([
        {"mesh": 0, "rotation": [0, 0, 1, 1], "scale": [0.001, 1, 1]},
        {"children": [0], "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 5, 40123456.3, 0, 1]},
    ]);
    let mut file = Builder::triangle();
    let scene = file.set("", json!({"nodes": nodes, "scenes": [{"nodes": [1]}]})).load();
    assert_near(vertices(&scene, None)[1], [5.0, 40123456.301, 0.0]);
    assert_near(scene.bounds.min, [4.0, 40123456.3, 0.0]);
}

#[test]
fn the_default_scene_is_the_named_one_or_the_first_or_everything() {
    let mut file = Builder::triangle();
    let hidden =
        json!({"children": [3], "extensions": {"KHR_node_visibility": {"visible": false}}});
    let nodes = json!([{"mesh": 0, "name": "a"}, {"mesh": 0, "name": "b"}, hidden, {"mesh": 0}]);
    let mut shown = |change| file.set("", change).load().object_names().collect::<String>();
    assert_eq!(shown(json!({"nodes": nodes, "scenes": [{"nodes": [0, 2]}, {"nodes": [1]}]})), "a");
    assert_eq!(shown(json!({"scene": 1})), "b");
    assert_eq!(shown(json!({"scenes": []})), "ab");
    assert_eq!(file.set("", json!({"nodes": []})).load().triangle_count(), 1);
    assert_says(&file.set("", json!({"meshes": []})).load().warnings[0], "nothing to draw");
}

#[test]
fn instances_sit_inside_their_node() {
    let mut file = Builder::triangle();
    let attributes = json!({"TRANSLATION": file.accessor("VEC3", &[0f32, 0., 0., 0., 0., 3.])});
    let extensions = json!({"EXT_mesh_gpu_instancing": {"attributes": attributes}});
    let scene = file.set("/nodes/0", json!({"scale": [2, 2, 2], "extensions": extensions})).load();
    assert_eq!(scene.triangle_count(), 2);
    assert_near(scene.bounds.max, [2.0, 2.0, 6.0]);
}

#[test]
fn a_sheet_faces_its_front_through_mirrors_and_up_axes() {
    let facing = |scene: Scene| scene.pose(None, &POOL).unwrap().facing(&scene);
    let mut file = Builder::triangle();
    assert_near(
        facing(loader().up(Up::Z).model_from_bytes(&file.glb(), "").unwrap()),
        [0.0, 1.0, 0.0],
    );
    assert_near(facing(file.set("/nodes/0", json!({"scale": [-1, 1, 1]})).load()), [0.0, 0.0, 1.0]);
    assert_near(
        facing(file.set("/nodes/0", json!({"scale": [1, 1, -1]})).load()),
        [0.0, 0.0, -1.0],
    );
    assert_near(facing(file.material(json!({"doubleSided": true})).load()), [0.0; 3]);
}

#[test]
fn lights_and_cameras_look_down_their_nodes_negative_z() {
    let light = json!({"type": "spot", "color": [1, 0.5, 0], "intensity": 8, "spot": {"outerConeAngle": 0.5}});
    let mut file = Builder::triangle();
    file.set(
        "",
        json!({
            "extensions": {"KHR_lights_punctual": {"lights": [light]}},
            "cameras": [{"orthographic": {"xmag": 4, "ymag": 2, "znear": 1, "zfar": 9}}],
        }),
    );
    file.set(
        "/nodes/0",
        json!({
            "name": "rig", "translation": [1, 2, 3], "rotation": [0, 1, 0, 1], "scale": [5, 5, 5],
            "camera": 0, "extensions": {"KHR_lights_punctual": {"light": 0}},
        }),
    );
    let pose = file.load().pose(None, &POOL).unwrap();
    let (light, camera) = (pose.lights[0], &pose.cameras[0]);
    assert_eq!(
        (light.kind, light.intensity),
        (LightKind::Spot { inner: 0.0, outer: 0.5 }, Vec3::new(8.0, 4.0, 0.0))
    );
    assert_eq!((&*camera.name, camera.lens), ("rig", Lens::Orthographic { height: 4.0 }));
    for (place, direction) in [(light.position, light.direction), (camera.eye, camera.forward)] {
        assert_near(place, [1.0, 2.0, 3.0]);
        assert_near(direction, [-1.0, 0.0, 0.0]);
    }
}

#[test]
fn the_last_of_two_equal_keys_counts() {
    let mut file = Builder::triangle();
    file.set("/nodes/0", json!({"name": "first", "namf": "last"}));
    let mut bytes = file.glb();
    let at = bytes.windows(4).position(|key| key == b"namf").unwrap();
    bytes[at + 3] = b'e';
    assert!(load(&bytes).unwrap().object_names().eq(["last"]));
}

#[test]
fn opposite_faces_are_twins_only_where_they_are_drawn_in_one_place() {
    let two_sided_with = |back: Value| {
        let mut file = Builder::triangle();
        file.material(json!({"doubleSided": true}));
        let mut mesh = file.json["meshes"][0].clone();
        mesh["primitives"][0]["indices"] = file.accessor("SCALAR", &[2u8, 1, 0]).into();
        file.push("meshes", mesh);
        file.set("", json!({"nodes": [{"mesh": 0, "scale": [2, 2, 2]}, back], "scenes": []}));
        file.load().materials[0].double_sided
    };
    assert!(!two_sided_with(json!({"mesh": 1, "scale": [2, 2, 2]})));
    assert!(two_sided_with(json!({"mesh": 1})));
}

#[test]
fn vertex_colours_that_are_all_black_get_a_warning() {
    let warnings = |last: f32| {
        let colors = [[0.0; 3], [0.0; 3], [0.0, 0.0, last]];
        Builder::triangle().attribute("COLOR_0", "VEC3", colors.as_flattened()).load().warnings
    };
    assert_says(warnings(0.0).concat(), "vertex colours");
    assert_eq!(warnings(0.01), [""; 0]);
}
