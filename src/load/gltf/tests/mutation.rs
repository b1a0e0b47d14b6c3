//! Damaged files either fail or give a scene that keeps its promises. None may panic.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use super::compression::{draco_file, ktx2_file, meshopt_file};
use super::*;
use crate::load::Limits;

static SAMPLES: LazyLock<[Builder; 4]> =
    LazyLock::new(|| [rich_file(), draco_file(), meshopt_file(), ktx2_file()]);

fn rich_file() -> Builder {
    let mut file = Builder::triangle();
    file.texture(&png());
    file.indices(&[0u8, 1, 2]).material(super::materials::layered()).morphed(3);
    file.attribute("NORMAL", "VEC3", &[1f32; 9]).attribute("TEXCOORD_0", "VEC2", &TRIANGLE[1..7]);
    file.animate("weights", "CUBICSPLINE", &[0.5; 12])
        .skinned()
        .animate("rotation", "LINEAR", &[0.5; 8]);
    let sparse = json!({"count": 2, "indices": {"bufferView": 2, "componentType": 5121}, "values": {"bufferView": 0}});
    file.set("/accessors/2", json!({"sparse": sparse, "byteOffset": 0, "normalized": false}));
    file.set("/bufferViews/0", json!({"byteStride": 12})).set(PRIMITIVE, json!({"mode": 4}));
    file.set("", json!({
        "cameras": [{"perspective": {"yfov": 1, "znear": 1}}],
        "extensions": {"KHR_lights_punctual": {"lights": [{"type": "spot", "spot": {"outerConeAngle": 1}}]}},
    }));
    file.set(
        "/nodes/0",
        json!({"camera": 0, "scale": [1, 1, 1], "extensions": {
            "KHR_lights_punctual": {"light": 0},
            "EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 0}},
        }}),
    );
    file
}

fn check(bytes: &[u8]) {
    let limits = Limits { triangles: 1 << 16, decompressed_bytes: 1 << 24, ..Limits::default() };
    let Ok(scene) = loader().limits(limits).model_from_bytes(bytes, "model.glb") else {
        return;
    };
    for primitive in &scene.primitives {
        let count = primitive.positions.len();
        let lengths = [
            primitive.normals.len(),
            primitive.tangents.len(),
            primitive.colors.len(),
            primitive.uvs[0].len(),
        ];
        assert!(lengths.iter().all(|&length| length == 0 || length == count));
        assert!(primitive.indices.iter().all(|&index| (index as usize) < count));
        assert!(primitive.indices.len().is_multiple_of(primitive.topology.corners()));
        assert!(primitive.positions.iter().all(|position| position.is_finite()));
        assert!(primitive.material < scene.materials.len());
    }
    let mut textures = scene.materials.iter().flat_map(|material| material.textures.values());
    assert!(textures.all(|texture| texture.image < scene.images.len() && texture.uv_set < 4));
    for animation in 0..scene.animations.len() {
        let pose = scene.pose(Some(Moment::new(animation, 1.5)), &POOL).unwrap();
        assert!(pose.bounds().center().is_finite() && pose.facing(&scene).is_finite());
    }
}

/// The JSON pointer of every value below `value`.
fn pointers(value: &Value, path: &str) -> Vec<String> {
    let children: Vec<_> = match value {
        Value::Object(members) => {
            members.iter().map(|(key, v)| (format!("{path}/{key}"), v)).collect()
        }
        Value::Array(items) => {
            items.iter().enumerate().map(|(i, v)| (format!("{path}/{i}"), v)).collect()
        }
        _ => Vec::new(),
    };
    children
        .into_iter()
        .flat_map(|(path, child)| [pointers(child, &path), vec![path]].concat())
        .collect()
}

#[test]
fn any_one_json_value_may_be_wrong() {
    let wrong = json!([null, -1, 0, 1, 2, 5, 16, 5122, 4e9, 1.8e19, 1e308, "VEC4", [], {}]);
    for sample in &*SAMPLES {
        assert_eq!(sample.load().warnings, [""; 0]);
        for pointer in pointers(&sample.json, "") {
            for value in wrong.as_array().unwrap() {
                let mut file = sample.clone();
                *file.json.pointer_mut(&pointer).unwrap() = value.clone();
                check(&file.glb());
            }
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 4000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn any_bytes_may_be_wrong(
        sample: Index,
        only_binary: bool,
        damage in prop::collection::vec((any::<Index>(), prop_oneof![any::<u8>(), 0x7Fu8..=0x80, Just(0xFF)]), 1..5),
    ) {
        let sample = sample.get(&*SAMPLES);
        let mut glb = sample.glb();
        let start = if only_binary { glb.len() - sample.binary.len() } else { 0 };
        for (place, byte) in damage {
            *place.get_mut(&mut glb[start..]) = byte;
        }
        check(&glb);
    }
}
