use glam::{Vec2, Vec4};

use super::*;
use crate::scene::{AlphaMode, Map, Material};
use crate::texture::{Filter, Sampler, Wrap};

fn read(material: Value) -> Material<usize> {
    let mut file = Builder::triangle();
    file.texture(&png());
    file.material(material).load().materials.remove(0)
}

#[test]
fn layers_that_change_nothing_are_left_out() {
    let extensions = json!({
        "KHR_materials_specular": {}, "KHR_materials_clearcoat": {"clearcoatTexture": {"index": 0}},
        "KHR_materials_sheen": {}, "KHR_materials_anisotropy": {}, "KHR_materials_iridescence": {},
        "KHR_materials_transmission": {}, "KHR_materials_volume": {"thicknessFactor": 1},
    });
    assert_eq!(
        read(json!({"emissiveTexture": {"index": 0}, "extensions": extensions})),
        Material { thickness: 1.0, ..Material::default() }
    );
}

#[test]
fn core_factors_are_read_and_clamped() {
    let material = read(json!({
        "pbrMetallicRoughness": {"baseColorFactor": [2, 0.5, -1, 0.25], "metallicFactor": 0.5, "roughnessFactor": 1e99},
        "normalTexture": {"index": 0, "scale": -2}, "occlusionTexture": {"index": 0, "strength": 0.75},
        "emissiveFactor": [1, 0.5, 0], "alphaMode": "MASK",
        "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 4}},
    }));
    assert_eq!(
        (material.base_color, material.emissive),
        (Vec4::new(1.0, 0.5, 0.0, 0.25), Vec3::new(4.0, 2.0, 0.0))
    );
    assert_eq!(
        [material.metallic, material.roughness, material.normal_scale, material.occlusion_strength],
        [0.5, 1.0, -2.0, 0.75]
    );
    assert_eq!(material.alpha_mode, AlphaMode::Mask(0.5));
}

/// Every extension at once, with every texture.
pub fn layered() -> Value {
    let map = json!({"index": 0});
    json!({"normalTexture": map, "extensions": {
        "KHR_materials_ior": {"ior": 1.25},
        "KHR_materials_dispersion": {"dispersion": 0.5},
        "KHR_materials_specular": {"specularFactor": 0.5, "specularColorFactor": [2, 1, 1], "specularTexture": map, "specularColorTexture": map},
        "KHR_materials_clearcoat": {"clearcoatFactor": 0.25, "clearcoatRoughnessFactor": 0.5, "clearcoatTexture": map, "clearcoatRoughnessTexture": map, "clearcoatNormalTexture": {"index": 0, "scale": 3}},
        "KHR_materials_sheen": {"sheenColorFactor": [0, 1, 0], "sheenRoughnessFactor": 0.75, "sheenColorTexture": map, "sheenRoughnessTexture": map},
        "KHR_materials_anisotropy": {"anisotropyStrength": 0.5, "anisotropyRotation": 2, "anisotropyTexture": map},
        "KHR_materials_iridescence": {"iridescenceFactor": 1, "iridescenceThicknessMaximum": 900, "iridescenceTexture": map, "iridescenceThicknessTexture": map},
        "KHR_materials_transmission": {"transmissionFactor": 0.5, "transmissionTexture": map},
        "KHR_materials_volume": {"thicknessFactor": 3, "attenuationColor": [1, 0, 0], "thicknessTexture": map},
    }})
}

#[test]
fn every_layer_is_read_with_its_defaults() {
    let m = read(layered());
    assert_eq!(m.textures.len(), 13);
    assert_eq!([m.ior, m.dispersion, m.specular, m.specular_color.x], [1.25, 0.5, 0.5, 2.0]);
    assert_eq!([m.clearcoat, m.clearcoat_roughness, m.clearcoat_normal_scale], [0.25, 0.5, 3.0]);
    assert_eq!((m.sheen_color, m.sheen_roughness), (Vec3::Y, 0.75));
    assert_eq!([m.anisotropy, m.anisotropy_rotation], [0.5, 2.0]);
    assert_eq!((m.iridescence_ior, m.iridescence_thickness), (1.3, [100.0, 900.0]));
    assert_eq!([m.transmission, m.thickness, m.attenuation_distance], [0.5, 3.0, f32::INFINITY]);
    assert_eq!(m.attenuation_color, Vec3::X);
}

#[test]
fn specular_glossiness_wins_over_its_fallback() {
    let glossy = json!({"diffuseFactor": [0, 0, 1, 1], "specularFactor": [1, 0, 0], "glossinessFactor": 0.75});
    let material = read(json!({
        "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}},
        "extensions": {"KHR_materials_pbrSpecularGlossiness": glossy},
    }));
    assert_eq!((material.base_color.truncate(), material.textures.len()), (Vec3::Z, 0));
    assert_eq!((material.specular_color, material.glossiness), (Vec3::X, Some(0.75)));
}

#[test]
fn a_texture_transform_scales_then_turns_then_moves() {
    // The example of KHR_texture_transform, which shows the lower left quarter turned clockwise.
    let transform =
        json!({"offset": [0, 1], "rotation": std::f32::consts::FRAC_PI_2, "scale": [0.5, 0.5]});
    let texture = json!({"index": 0, "extensions": {"KHR_texture_transform": transform}});
    let transform = read(json!({"occlusionTexture": texture})).textures[&Map::Occlusion].transform;
    assert!(transform.transform_point2(Vec2::X).abs_diff_eq(Vec2::new(0.0, 0.5), 1e-6));
    assert!(transform.transform_point2(Vec2::Y).abs_diff_eq(Vec2::new(0.5, 1.0), 1e-6));
}

#[test]
fn samplers_and_high_coordinate_sets_are_honoured() {
    let mut file = Builder::triangle();
    file.texture(&png());
    file.push(
        "samplers",
        json!({"magFilter": 9728, "minFilter": 9985, "wrapS": 33648, "wrapT": 33071}),
    );
    file.set("/textures/0", json!({"sampler": 0})).attribute("TEXCOORD_3", "VEC2", &[0.5f32; 6]);
    let scene = file.material(json!({"occlusionTexture": {"index": 0, "texCoord": 3}})).load();
    let texture = scene.materials[0].textures[&Map::Occlusion];
    let filters = Sampler::TRILINEAR.filters(Filter::Nearest, Filter::Linear);
    assert_eq!(
        texture.sampler,
        filters.mipmaps(Some(Filter::Nearest)).wrap(Wrap::Mirror, Wrap::Edge)
    );
    assert_eq!(scene.primitives[0].uvs(texture.uv_set), [Vec2::splat(0.5); 3]);
}

#[test]
fn generated_tangents_make_green_point_up_the_image() {
    let mut file = Builder::triangle();
    file.texture(&png());
    file.attribute("NORMAL", "VEC3", &[0f32, 0., 1.].repeat(3));
    file.attribute("TEXCOORD_0", "VEC2", &[0f32, 1., 1., 1., 0., 0.]);
    let scene = file.material(json!({"normalTexture": {"index": 0}})).load();
    assert_eq!(scene.primitives[0].tangents, [[1.0, 0.0, 0.0, 1.0]; 3]);
}

#[test]
fn only_images_in_use_are_decoded_and_variants_count_as_use() {
    let mut file = Builder::triangle();
    for (index, image) in [b"damaged".to_vec(), png()].iter().enumerate() {
        file.texture(image);
        file.push("materials", json!({"occlusionTexture": {"index": index}}));
    }
    let variants = json!({"variants": [{"name": "plain"}, {"name": "worn"}]});
    let mappings = json!({"mappings": [{"material": 1, "variants": [1]}]});
    file.set("", json!({"extensions": {"KHR_materials_variants": variants}}));
    let scene =
        file.set(PRIMITIVE, json!({"extensions": {"KHR_materials_variants": mappings}})).load();
    assert_eq!((scene.texture_sizes(), scene.warnings.len()), (&[(2, 2)][..], 0));
    assert_eq!(scene.variants, ["plain", "worn"]);
    assert_eq!([None, Some(0), Some(1)].map(|v| scene.primitives[0].material_in(v)), [2, 2, 1]);
}

#[test]
fn a_damaged_image_is_one_warning_and_a_plain_surface() {
    let mut file = Builder::triangle();
    file.texture(&png()[..40]);
    file.texture(&png());
    let scene = file
        .material(json!({
            "pbrMetallicRoughness": {"metallicRoughnessTexture": {"index": 0}},
            "emissiveFactor": [1, 1, 1], "emissiveTexture": {"index": 0}, "occlusionTexture": {"index": 1},
        }))
        .load();
    let material = &scene.materials[0];
    assert_eq!((material.metallic, material.emissive), (0.0, Vec3::ZERO));
    assert_eq!(
        scene.images[material.textures[&Map::Occlusion].image].pixels().as_bytes()[..3],
        [200, 100, 50]
    );
    assert_eq!(scene.warnings.len(), 1);
    assert_says(&scene.warnings[0], "image 0");
}
