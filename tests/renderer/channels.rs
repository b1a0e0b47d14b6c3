//! One property of the surfaces at a time, and hiding nodes.

use rastile::glam::{Vec3, Vec4, vec3};
use rastile::pool::Pool;
use rastile::renderer::{Model, Shading};
use serde_json::json;

use crate::scenes::{Gltf, Shape, matte, pbr, single};
use crate::{SIZE, Studio, assert_near};

/// The pixel at a place, as an 8-bit picture holds it but from 0 to 1.
fn stored(shading: Shading, model: &Model, [x, y]: [f64; 2]) -> Vec4 {
    let mut studio = Studio::new();
    // A channel takes no exposure.
    (studio.settings.shading, studio.settings.exposure) = (shading, 3.0);
    let encode = |c: f32| if c < 0.0031308 { 12.92 * c } else { 1.055 * c.powf(1.0 / 2.4) - 0.055 };
    studio.draw(model).at(x, y, 0.0).map(encode)
}

/// Three squares, each smaller and nearer than the last.
fn stack() -> Model {
    let add = |gltf: Gltf, (z, reach)| gltf.with(Shape::square(z, reach), matte(0.5));
    [(-1.0, 1.5), (0.0, 1.0), (1.0, 0.5)].into_iter().fold(Gltf::new(), add).model()
}

#[test]
fn a_channel_is_its_map_times_its_factor() {
    let mut material = pbr([0.2, 0.4, 0.6], 0.5, 0.8);
    material["pbrMetallicRoughness"]["metallicRoughnessTexture"] = json!({"index": 0});
    material["occlusionTexture"] = json!({"index": 0});
    let textured = Gltf::new().with_texture(&[[51, 102, 204, 255], [255; 4]]);
    let model = textured.with(Shape::square(0.0, 2.0), material).model();
    for (shading, left, right) in [
        (Shading::Occlusion, 0.2, 1.0),
        (Shading::Roughness, 0.32, 0.8),
        (Shading::Metallic, 0.4, 0.5),
    ] {
        assert_near(stored(shading, &model, [-1.0, 0.0]), [left; 3], 0.005);
        assert_near(stored(shading, &model, [1.0, 0.0]), [right; 3], 0.005);
    }
    assert_near(stored(Shading::BaseColor, &model, [0.0; 2]), [0.485, 0.665, 0.798], 0.005);
    assert_near(stored(Shading::Uvs, &model, [1.0, 1.0]), [0.75, 0.25, 0.0], 0.01);
}

#[test]
fn the_occlusion_channel_takes_in_ambient_occlusion() {
    let mut studio = Studio::new();
    (studio.settings.shading, studio.settings.ambient_occlusion) = (Shading::Occlusion, true);
    assert_near(studio.draw(&single(Shape::square(0.0, 1.0), matte(0.5))).middle(), [1.0; 3], 0.05);
    assert!(studio.draw(&stack()).at(0.6, 0.0, 0.0).x < 0.9);
}

#[test]
fn depth_runs_through_the_sphere_around_the_model() {
    let radius = vec3(1.5, 1.5, 1.0).length();
    for (x, z) in [(1.2, -1.0), (0.7, 0.0), (0.0, 1.0)] {
        assert_near(stored(Shading::Depth, &stack(), [x, 0.0]), [0.5 + 0.5 * z / radius; 3], 0.005);
    }
}

#[test]
fn overdraw_counts_hidden_surfaces_too() {
    let mut studio = Studio::new();
    studio.settings.shading = Shading::Overdraw;
    let picture = studio.draw(&stack());
    for (x, layers) in [(1.8, 0.0), (1.2, 1.0), (0.7, 2.0), (0.0, 3.0)] {
        assert_near(picture.at(x, 0.0, 0.0), Vec3::splat(layers) / vec3(8.0, 32.0, 128.0), 1e-4);
    }
}

#[test]
fn a_hidden_node_shows_what_is_behind_it_and_renumbers_nothing() {
    let (mut model, pool, mut studio) = (stack(), Pool::new(1).unwrap(), Studio::new());
    let [back, middle, front] = [1.2, 0.7, 0.0].map(|x| stored(Shading::Ids, &model, [x, 0.0]));
    assert!(back.distance(middle).min(middle.distance(front)).min(front.distance(back)) > 0.2);

    assert!(model.set_hidden_nodes([3], &pool).is_err());
    model.set_hidden_nodes([0, 2], &pool).unwrap();
    assert_eq!(stored(Shading::Ids, &model, [0.0; 2]), middle);
    assert_eq!(model.pose().bounds().size().to_array(), [2.0, 2.0, 0.0]);
    let truth =
        studio.renderer.ground_truth(&model, &studio.camera, &studio.settings, (SIZE, SIZE));
    assert_eq!(truth.unwrap().ids().iter().max(), Some(&2));

    model.set_hidden_nodes([], &pool).unwrap();
    assert_eq!(stored(Shading::Ids, &model, [0.0; 2]), front);
}
