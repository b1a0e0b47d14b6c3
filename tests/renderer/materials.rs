//! Materials against the laws of energy, and geometry that is turned inside out.

use std::f32::consts::PI;

use rastile::glam::{DVec3, Vec2, Vec3, vec2, vec3};
use rastile::renderer::{Light, Shading};
use serde_json::json;

use crate::scenes::{Gltf, Shape, extended, layers, pbr, single, unlit};
use crate::{Studio, assert_near, flat_view};

fn ball() -> Shape {
    Shape::ball(Vec3::ZERO, 1.9)
}

#[test]
fn a_white_ball_vanishes_in_a_white_furnace() {
    let studio = &mut Studio::new();
    for metallic in [0.0, 1.0] {
        for roughness in [0.0, 0.2, 0.5, 0.8, 1.0] {
            let picture = studio.draw(&single(ball(), pbr([1.0; 3], metallic, roughness)));
            assert!(picture.covered().count() > 2500);
            for light in picture.covered() {
                assert!(light.abs_diff_eq(Vec3::ONE, 0.01), "{light}: {metallic}, {roughness}");
            }
        }
    }
}

#[test]
fn no_layer_makes_light_or_loses_much() {
    let studio = &mut Studio::new();
    for (metallic, roughness) in [(0.0, 0.1), (0.0, 0.9), (1.0, 0.4)] {
        for (name, material) in layers(&pbr([1.0; 3], metallic, roughness)) {
            let picture = studio.draw(&single(ball(), material));
            let most = picture.covered().map(Vec3::max_element).fold(0.0, f32::max);
            let mean = picture.covered().sum::<Vec3>() / picture.covered().count() as f32;
            assert!(most < 1.02 && mean.min_element() > 0.9, "{name}: {most}, {mean}");
        }
    }
}

#[test]
fn lights_from_all_sides_add_up_to_the_sky() {
    const COUNT: usize = 1000;
    let (mut sky, mut lamps) = (Studio::new(), Studio::dark());
    lamps.settings.lights = (0..COUNT)
        .map(|index| {
            let z = (index as f32 + 0.5) / COUNT as f32;
            let from = (Vec2::from_angle(index as f32 * 2.399963) * (1.0 - z * z).sqrt()).extend(z);
            Light::directional(-from.as_dvec3(), Vec3::splat(2.0 * PI / COUNT as f32))
        })
        .collect();
    (sky.camera, lamps.camera) = [flat_view(DVec3::new(0.6, 0.0, 0.8)); 2].into();
    let sheen = json!({"sheenColorFactor": [1, 0.5, 0], "sheenRoughnessFactor": 0.6});
    let coat = json!({"clearcoatFactor": 1, "clearcoatRoughnessFactor": 0.6});
    for material in [
        pbr([0.9, 0.5, 0.1], 0.0, 0.6),
        pbr([0.9, 0.5, 0.1], 1.0, 0.6),
        pbr([1.0; 3], 1.0, 1.0),
        extended(pbr([0.1; 3], 0.0, 0.8), "sheen", sheen),
        extended(pbr([0.1; 3], 0.0, 0.8), "clearcoat", coat),
    ] {
        let model = single(Shape::square(0.0, 0.2), material);
        assert_near(lamps.draw(&model).middle(), sky.draw(&model).middle().truncate(), 0.015);
    }
}

#[test]
fn a_black_mirror_reflects_what_its_index_of_refraction_says() {
    for ior in [1.0f32, 1.33, 1.5, 2.42] {
        let material = extended(pbr([0.0; 3], 0.0, 0.0), "ior", json!({"ior": ior}));
        let found = Studio::new().draw(&single(Shape::square(0.0, 1.0), material)).middle();
        assert_near(found, [((ior - 1.0) / (ior + 1.0)).powi(2); 3], 2e-3);
    }
}

#[test]
fn emitted_and_unlit_colours_need_no_light() {
    let mut glowing =
        extended(pbr([1.0; 3], 0.0, 1.0), "emissive_strength", json!({"emissiveStrength": 4}));
    glowing["emissiveFactor"] = json!([1, 0.5, 0]);
    for (material, expected) in
        [(glowing, [4.0, 2.0, 0.0]), (unlit([0.2, 0.4, 0.6]), [0.2, 0.4, 0.6])]
    {
        assert_near(Studio::dark().draw(&single(ball(), material)).middle(), expected, 1e-6);
    }
}

#[test]
fn a_channel_that_never_changes_acts_as_a_factor() {
    let studio = &mut Studio::dark();
    studio.settings.lights = vec![Light::directional(DVec3::new(0.3, 0.0, -1.0), Vec3::ONE)];
    let (square, color) = (Shape::square(0.0, 2.5), [0.9, 0.5, 0.1]);
    let mut material = pbr(color, 1.0, 1.0);
    material["pbrMetallicRoughness"]["metallicRoughnessTexture"] = json!({"index": 0});
    let texels = [[0, 102, 0, 255], [0, 102, 255, 255]];
    let mapped =
        studio.draw(&Gltf::new().with_texture(&texels).with(square.clone(), material).model());
    for (x, metallic) in [(-1.0, 0.0), (1.0, 1.0)] {
        let plain = studio.draw(&single(square.clone(), pbr(color, metallic, 0.4)));
        assert_near(mapped.at(x, 0.0, 0.0), plain.at(x, 0.0, 0.0).truncate(), 1e-3);
    }
}

#[test]
fn a_level_normal_map_bends_nothing() {
    let studio = &mut Studio::new();
    studio.settings.shading = Shading::Normals;
    let plain = studio.draw(&single(ball(), json!({})));
    for middle in [127, 128] {
        let mapped = Gltf::new()
            .with_texture(&[[middle, middle, 255, 255]; 2])
            .with(ball(), json!({"normalTexture": {"index": 0}}));
        assert!(studio.draw(&mapped.model()).pixels == plain.pixels, "{middle}");
    }
}

#[test]
fn a_normal_map_leans_along_its_texture_however_that_is_mirrored() {
    let studio = &mut Studio::new();
    studio.settings.shading = Shading::Normals;
    let lean = vec3(204.0, 166.0, 230.0) / 127.5 - 1.0;
    let (same, flipped) = (Vec3::ONE, vec3(-1.0, 1.0, 1.0));
    for (uv_scale, scale, side, expected) in [
        (Vec2::ONE, same, 1.0, same),
        (vec2(-1.0, 1.0), same, 1.0, flipped),
        (vec2(1.0, -1.0), same, 1.0, vec3(1.0, -1.0, 1.0)),
        (Vec2::ONE, flipped, 1.0, flipped),
        (vec2(-1.0, 1.0), flipped, 1.0, same),
        (Vec2::ONE, same, -1.0, -same),
    ] {
        let mut shape = Shape::square(0.0, 2.5);
        shape.uvs.iter_mut().for_each(|uv| *uv *= uv_scale);
        let model = Gltf::new()
            .with_texture(&[[204, 166, 230, 255]])
            .with(shape, json!({"normalTexture": {"index": 0}, "doubleSided": side < 0.0}))
            .edit(|json| json["nodes"][0]["scale"] = json!(scale.to_array()))
            .model();
        let camera = flat_view(DVec3::Z * side);
        let truth =
            studio.renderer.ground_truth(&model, &camera, &studio.settings, (1, 1)).unwrap();
        assert_near(truth.normals()[0].extend(0.0), lean.normalize() * expected, 0.01);
    }
}
