//! The parts of glTF that change more than a node's place: each is compared with a plain file that
//! says the same.

use rastile::camera::Camera;
use rastile::glam::{DVec3, Vec3};
use rastile::pool::Pool;
use rastile::renderer::{Light, Model};
use rastile::scene::Moment;
use serde_json::{Value, json};

use crate::scenes::*;
use crate::{Studio, assert_near};

const TEXELS: [[u8; 4]; 3] = [[250, 40, 20, 255], [30, 240, 90, 140], [90, 60, 230, 40]];

/// A ball with every layer, before a wall, under a spot light, and seen by a camera.
fn stage() -> Gltf {
    let uv = json!({"KHR_texture_transform": {"rotation": 0.25, "scale": [2, 3]}});
    let mut material = json!({
        "pbrMetallicRoughness": {
            "baseColorTexture": {"index": 0, "extensions": uv},
            "metallicFactor": 0.25, "roughnessFactor": 0.25,
        },
        "normalTexture": {"index": 0, "scale": 0.25},
        "occlusionTexture": {"index": 0},
        "emissiveFactor": [0.25, 0, 0],
        "alphaMode": "MASK", "alphaCutoff": 0.125,
    });
    for (name, fields) in [
        ("emissive_strength", json!({"emissiveStrength": 2})),
        ("transmission", json!({"transmissionFactor": 0.25})),
        ("volume", json!({"thicknessFactor": 1, "attenuationDistance": 1})),
        // Its texture has no effect until the factor is animated.
        ("clearcoat", json!({"clearcoatTexture": {"index": 0}})),
    ] {
        material = extended(material, name, fields);
    }
    let file = Gltf::new().with_texture(&TEXELS).with(Shape::ball(Vec3::ZERO, 1.0), material);
    file.with(Shape::square(-2.0, 2.0), matte(0.5)).edit(|json| {
        let light = json!({"type": "spot", "color": [1, 0.5, 1], "intensity": 8, "spot": {}});
        json["extensions"]["KHR_lights_punctual"]["lights"] = json!([light]);
        json["cameras"] = json!([{"perspective": {"yfov": 0.75, "znear": 1, "zfar": 20}}]);
        let holder = json!({
            "translation": [0, 0, 4], "camera": 0,
            "extensions": {"KHR_lights_punctual": {"light": 0}},
        });
        json["nodes"].as_array_mut().unwrap().push(holder);
        json["nodes"][0]["children"] = json!([2]);
        json["extensionsRequired"] = json!(["KHR_animation_pointer"]);
    })
}

fn at(mut model: Model, seconds: Option<f64>) -> Model {
    model.set_time(seconds.map(|it| Moment::new(0, it)), &Pool::new(1).unwrap()).unwrap();
    model
}

fn assign(json: &mut Value, pointer: &str, value: Value) {
    let member = pointer.split('/').skip(1).fold(json, |json, key| match key.parse::<usize>() {
        Ok(index) => &mut json[index],
        Err(_) => &mut json[key],
    });
    *member = value;
}

#[test]
fn an_animated_property_looks_like_a_file_that_has_its_value() {
    let mut studio = Studio::new();
    let mut picture = |model: &Model| {
        studio.camera = Camera::from_viewpoint(&model.pose().cameras()[0]).unwrap();
        studio.draw(model).pixels
    };
    let at_rest = picture(&stage().model());
    let material = |path: &str| format!("/materials/0/{path}");
    let layer = |path: &str| material(&format!("extensions/KHR_materials_{path}"));
    let uv = material("pbrMetallicRoughness/baseColorTexture/extensions/KHR_texture_transform");
    let light = "/extensions/KHR_lights_punctual/lights/0";
    let cases: [(String, &[f32]); _] = [
        ("/nodes/1/translation".into(), &[1.0, 0.5, 0.0]),
        ("/nodes/0/extensions/KHR_node_visibility/visible".into(), &[0.0]),
        ("/cameras/0/perspective/yfov".into(), &[0.5]),
        ("/cameras/0/perspective/zfar".into(), &[5.0]),
        (format!("{light}/color"), &[0.0, 1.0, 0.5]),
        (format!("{light}/intensity"), &[32.0]),
        (format!("{light}/range"), &[4.0]),
        (format!("{light}/spot/outerConeAngle"), &[0.25]),
        (format!("{uv}/offset"), &[0.5, 0.25]),
        (format!("{uv}/rotation"), &[1.0]),
        (format!("{uv}/scale"), &[0.5, 4.0]),
        (material("pbrMetallicRoughness/baseColorFactor"), &[0.5, 1.0, 0.25, 1.0]),
        (material("pbrMetallicRoughness/roughnessFactor"), &[0.75]),
        (material("normalTexture/scale"), &[1.0]),
        (material("occlusionTexture/strength"), &[0.25]),
        (material("alphaCutoff"), &[0.75]),
        (material("emissiveFactor"), &[0.0, 0.5, 1.0]),
        (layer("emissive_strength/emissiveStrength"), &[4.0]),
        (layer("clearcoat/clearcoatFactor"), &[1.0]),
        (layer("sheen/sheenColorFactor"), &[1.0, 0.5, 0.0]),
        (layer("ior/ior"), &[2.0]),
        (layer("volume/attenuationColor"), &[0.25, 0.5, 1.0]),
        (layer("diffuse_transmission/diffuseTransmissionFactor"), &[0.5]),
    ];
    for (pointer, value) in cases {
        let plain = match value {
            _ if pointer.ends_with("visible") => json!(false),
            [one] => json!(one),
            _ => json!(value),
        };
        let expected = picture(&stage().edit(|json| assign(json, &pointer, plain)).model());
        let animated = at(stage().animating(&pointer, value).model(), Some(0.5));
        assert_eq!(animated.scene().warnings(), [""; 0], "{pointer}");
        let found = picture(&animated);
        assert!(expected != at_rest, "{pointer} changes nothing");
        assert!(found.iter().zip(&expected).all(|(a, b)| a.abs_diff_eq(*b, 1e-3)), "{pointer}");
        assert!(picture(&at(animated, None)) == at_rest, "{pointer}");
    }
}

#[test]
fn an_animation_can_show_a_hidden_node_and_warns_of_what_it_cannot_reach() {
    let visible = "/nodes/0/extensions/KHR_node_visibility/visible";
    let file = || Gltf::new().with(Shape::square(0.0, 1.0), unlit([1.0; 3]));
    let model = file().edit(|json| assign(json, visible, json!(false)));
    let model = model.animating(visible, &[1.0]).model();
    assert_eq!(Studio::new().draw(&model).covered().count(), 0);
    assert_near(Studio::new().draw(&at(model, Some(0.0))).middle(), [1.0; 3], 1e-6);

    let model = file().animating("/materials/0/extras/heat", &[1.0]).model();
    assert!(model.scene().warnings()[0].contains("/materials/*/extras/heat"));
}

#[test]
fn morph_targets_move_texture_coordinates_and_colours() {
    let mut material = unlit([1.0; 3]);
    material["pbrMetallicRoughness"]["baseColorTexture"] = json!({"index": 0});
    let mut file = Gltf::new().with_texture(&[[0, 0, 0, 255], [0, 0, 0, 255], [255; 4]]);
    file = file.with(Shape::square(0.0, 1.0).painted([1.0, 0.5, 0.0, 1.0]), material);
    let target = json!({
        "TEXCOORD_0": file.accessor(&[0.6, 0.0].repeat(6), 2),
        "COLOR_0": file.accessor(&[-1.0, 0.0, 0.5].repeat(6), 3),
    });
    let file = file.edit(|json| json["meshes"][0]["primitives"][0]["targets"] = json!([target]));
    let model = file.animating("/nodes/0/weights", &[0.5]).model();
    assert_near(Studio::new().draw(&model).middle(), [0.0; 3], 1e-6);
    assert_near(Studio::new().draw(&at(model, Some(0.0))).middle(), [0.5, 0.5, 0.25], 2e-3);
}

#[test]
fn a_material_reads_four_sets_of_texture_coordinates() {
    let texture = |set: usize| json!({"index": 0, "texCoord": set});
    let material = |sets: [usize; 4]| {
        json!({
            "pbrMetallicRoughness": {
                "baseColorTexture": texture(sets[0]), "metallicRoughnessTexture": texture(sets[1]),
            },
            "occlusionTexture": texture(sets[2]),
            "emissiveTexture": texture(sets[3]), "emissiveFactor": [1, 1, 1],
        })
    };
    // Each set lies on one texel.
    let places = [0.125, 0.375, 0.625, 0.875];
    let texels = [TEXELS[0], TEXELS[1], TEXELS[2], [10, 200, 250, 255]];
    let mut file = Gltf::new().with_texture(&texels);
    file = file.with(Shape::square(0.0, 1.0), material([5, 2, 1, 3]));
    for (set, u) in [5, 2, 1, 3].into_iter().zip(places) {
        let accessor = file.accessor(&[u, 0.5].repeat(6), 2);
        let pointer = format!("/meshes/0/primitives/0/attributes/TEXCOORD_{set}");
        file = file.edit(|json| assign(json, &pointer, accessor.into()));
    }
    // The same texels, reached from one set by transforms.
    let mut shifted = material([0; 4]);
    let slots = [
        "/pbrMetallicRoughness/baseColorTexture",
        "/pbrMetallicRoughness/metallicRoughnessTexture",
        "/occlusionTexture",
        "/emissiveTexture",
    ];
    for (slot, u) in slots.into_iter().zip(places) {
        let transform = json!({"offset": [u, 0.5], "scale": [0, 0]});
        assign(&mut shifted, &format!("{slot}/extensions/KHR_texture_transform"), transform);
    }
    let twin = Gltf::new().with_texture(&texels).with(Shape::square(0.0, 1.0), shifted).model();
    let (model, expected) = (file.model(), Studio::new().draw(&twin).middle());
    assert_eq!(model.scene().warnings(), [""; 0]);
    assert_near(Studio::new().draw(&model).middle(), expected.truncate(), 1e-4);
}

#[test]
fn a_translucent_sheet_divides_the_light_between_its_sides() {
    let fields =
        json!({"diffuseTransmissionFactor": 0.25, "diffuseTransmissionColorFactor": [1, 0.5, 0]});
    let sheet =
        single(Shape::square(0.0, 1.0), extended(matte(1.0), "diffuse_transmission", fields));
    let mut studio = Studio::dark();
    for (way, expected) in [(DVec3::NEG_Z, [0.75; 3]), (DVec3::Z, [0.25, 0.125, 0.0])] {
        studio.settings.lights = vec![Light::directional(way, Vec3::splat(std::f32::consts::PI))];
        assert_near(studio.draw(&sheet).middle(), expected, 1e-3);
    }
    assert_near(Studio::new().draw(&sheet).middle(), [1.0, 0.875, 0.75], 0.01);
}
