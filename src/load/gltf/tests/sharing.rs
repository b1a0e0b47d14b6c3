//! What a file states once is unpacked once, however often it is used.

use super::*;
use crate::ErrorKind;
use crate::load::Limits;

const VERTICES: usize = 30_000;

fn ramp() -> Builder {
    let positions: Vec<_> = (0..VERTICES).flat_map(|index| [index as f32, 0.0, 0.0]).collect();
    Builder::with_positions(&positions)
}

/// Loads a file that may unpack to only a few times the size of the ramp.
fn load_frugally(file: &Builder) -> Scene {
    let limits = Limits { decompressed_bytes: 40 * VERTICES as u64, ..Limits::default() };
    loader().limits(limits).model_from_bytes(&file.glb(), "m.glb").unwrap()
}

fn sparse_target(file: &mut Builder, rows: &[u32], offset: [f32; 3]) -> Value {
    let indices = file.view(bytemuck::cast_slice(rows));
    let values = file.view(bytemuck::cast_slice(&offset.repeat(rows.len())));
    let sparse = json!({
        "count": rows.len(),
        "indices": {"bufferView": indices, "componentType": u32::CODE},
        "values": {"bufferView": values},
    });
    let accessor =
        json!({"componentType": f32::CODE, "type": "VEC3", "count": VERTICES, "sparse": sparse});
    json!({"POSITION": file.push("accessors", accessor)})
}

#[test]
fn sparse_morph_targets_stay_sparse() {
    let mut file = ramp();
    let target = |n| sparse_target(&mut file, &[n, 20_000 + n], [0.0, n as f32, 0.0]);
    let targets: Vec<_> = (0..50).map(target).collect();
    file.set(PRIMITIVE, json!({"targets": targets}));
    let scene = load_frugally(file.set("/meshes/0", json!({"weights": vec![2; 50]})));
    for (index, vertex) in vertices(&scene, None).iter().enumerate() {
        let lift = if index % 20_000 < 50 { 2 * (index % 20_000) } else { 0 };
        assert_eq!(vertex.y, lift as f64, "{index}");
    }
}

#[test]
fn sparse_offsets_follow_vertices_that_are_dropped_or_split() {
    let mut file = ramp();
    let target = sparse_target(&mut file, &[3, 7, 900], [0.0, 1.0, 0.0]);
    // Tangents for a flat surface give each corner a vertex of its own.
    let texture = file.texture(&png());
    file.attribute("TEXCOORD_0", "VEC2", &[0f32; 2 * VERTICES]).indices(&[900u16, 5, 7, 7, 5, 8]);
    file.material(json!({"normalTexture": {"index": texture}}));
    file.set(PRIMITIVE, json!({"targets": [target]})).set("/meshes/0", json!({"weights": [1]}));
    let posed: Vec<_> = vertices(&file.load(), None).iter().map(|v| [v.x, v.y]).collect();
    assert_eq!(posed, [[900., 1.], [5., 0.], [7., 1.], [7., 1.], [5., 0.], [8., 0.]]);
}

#[test]
fn targets_and_meshes_that_name_the_same_data_share_it() {
    let mut file = ramp();
    let alias = file.json["accessors"][0].clone();
    let target = |_| json!({"POSITION": file.push("accessors", alias.clone())});
    let targets: Vec<_> = (0..20).map(target).collect();
    let mesh = file.set(PRIMITIVE, json!({"targets": targets})).json["meshes"][0].clone();
    let nodes: Vec<_> = (0..20).map(|mesh| json!({"mesh": mesh})).collect();
    file.set("", json!({"meshes": vec![mesh; 20], "nodes": nodes, "scenes": []}));
    assert_eq!(load_frugally(&file).triangle_count(), 20 * VERTICES as u64 / 3);
}

#[test]
fn copies_are_counted_over_all_nodes_as_they_are_read() {
    let instancing = json!({"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 0}}});
    let mut file = ramp();
    let nodes = vec![json!({"mesh": 0, "extensions": instancing}); 1000];
    file.set("", json!({"nodes": nodes, "scenes": []}));
    let limits = Limits { instances: 50_000, decompressed_bytes: 1 << 24, ..Limits::default() };
    let error = loader().limits(limits).model_from_bytes(&file.glb(), "m.glb").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Limit);
    assert_says(error, "instances");
}
