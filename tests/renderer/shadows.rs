//! Soft shadows and the floor, against the geometry of discs and balls.

use std::f32::consts::PI;

use rastile::environment::Environment;
use rastile::glam::{DVec3, Vec3, dvec3, vec3};
use rastile::load::Loader;
use rastile::pool::Pool;
use rastile::renderer::{Light, Model, Shading};
use rastile::scene::Moment;
use rastile::{Format, Target};
use serde_json::json;

use crate::scenes::{Gltf, Shape, extended, matte, pbr, single};
use crate::{Studio, assert_near, flat_view, perspective_view};

/// A ground, and a roof over its left half. The roof faces down, so a camera above sees through it.
fn half_roofed(height: f32) -> Model {
    let roof = Shape::panel(vec3(-1.0, 0.0, height), Vec3::X, Vec3::NEG_Y * 2.0);
    single(Shape::square(0.0, 2.0).join(roof), matte(1.0))
}

/// The share of a unit disc that is left of `x`.
fn segment(x: f32) -> f32 {
    let x = x.clamp(-1.0, 1.0);
    0.5 + (x * (1.0 - x * x).sqrt() + x.asin()) / PI
}

/// The middles of the pixels on the X axis, in the studio's first view.
fn along_x() -> impl Iterator<Item = f32> {
    (-20..=20).map(|pixel| pixel as f32 * 4.0 / 65.0)
}

#[test]
fn a_penumbra_is_as_wide_as_the_light_looks_from_the_edge() {
    let studio = &mut Studio::dark();
    (studio.settings.light_degrees, studio.settings.light_radius) = (16.0, Some(0.5));
    for height in [0.2, 1.0, 2.5] {
        for (light, radius) in [
            (Light::directional(DVec3::NEG_Z, Vec3::ONE), height * 8f32.to_radians().tan()),
            (Light::point(DVec3::Z * 6.0, Vec3::ONE), height * 0.5 / (6.0 - height)),
        ] {
            studio.settings.lights = vec![light];
            let [plain, shadowed] = studio.without_and_with_shadows(&half_roofed(height));
            for x in along_x() {
                let lit = shadowed.at(x.into(), 0.0, 0.0).x / plain.at(x.into(), 0.0, 0.0).x;
                let expected = segment(x / radius);
                assert!((lit - expected).abs() < 0.12, "{lit} for {expected} at {x}, {height}");
            }
        }
    }
}

#[test]
fn a_small_ball_keeps_its_shadow_on_a_ground_of_any_size() {
    let studio = &mut Studio::dark();
    (studio.camera, studio.settings.shadows) = (perspective_view(dvec3(0.0, -0.1, 0.4)), true);
    studio.settings.lights = vec![Light::directional(dvec3(1.0, 0.0, -1.0), Vec3::splat(PI))];
    for reach in [1.0, 30.0, 1000.0] {
        let shape = Shape::square(0.0, reach).join(Shape::ball(Vec3::Z * 0.05, 0.05));
        let picture = studio.draw(&single(shape, matte(1.0)));
        // The shadow is an ellipse around (0.05, 0), with half axes of 0.071 and 0.05.
        for (x, y, lit) in
            [(0.1, 0.0, 0.0), (0.07, -0.03, 0.0), (0.14, 0.0, 1.0), (0.07, -0.07, 1.0)]
        {
            assert_near(picture.at(x, y, 0.0), [lit * 0.5f32.sqrt(); 3], 0.03);
        }
    }
}

/// The share of a level floor's light that a unit ball at the origin takes, under an even sky.
fn form_factor(place: DVec3) -> f32 {
    (-place.y / place.length().powi(3)) as f32
}

#[test]
fn the_floor_loses_the_light_that_a_ball_hides_at_any_height() {
    let (studio, model) = (&mut Studio::new(), single(Shape::ball(Vec3::ZERO, 1.0), matte(0.0)));
    studio.camera = flat_view(DVec3::Y + DVec3::Z * 1e-3);
    for height in [None, Some(-1.6)] {
        (studio.settings.floor_height, studio.settings.floor) = (height, true);
        let places = [1.23, 1.54, 1.85].map(|x| dvec3(x, height.unwrap_or(-1.0), 0.0));
        for shading in [Shading::Pbr, Shading::Phong] {
            (studio.settings.shading, studio.settings.shadow_catcher) = (shading, false);
            let [plain, shadowed] = studio.without_and_with_shadows(&model);
            (studio.settings.shadow_catcher, studio.settings.shadows) = (true, false);
            let caught = studio.draw(&model);
            for place @ DVec3 { x, y, z } in places {
                let (lost, pixel) = (form_factor(place), caught.at(x, y, z));
                assert!(
                    pixel.truncate() == Vec3::ZERO && (pixel.w - lost).abs() < 0.035,
                    "{pixel} for {lost}"
                );
                // The floor that shows gets some of that back from the ball.
                let kept = shadowed.at(x, y, z).x / plain.at(x, y, z).x;
                assert!((1.0 - lost - 0.05..1.0 - lost / 4.0).contains(&kept), "{kept} at {place}");
            }
        }
    }
}

#[test]
fn a_faded_shadow_ends_before_the_edges_and_is_whole_in_the_middle() {
    let (studio, model) = (&mut Studio::new(), single(Shape::ball(Vec3::ZERO, 1.0), matte(0.0)));
    (studio.camera, studio.settings.shadow_catcher) = (flat_view(DVec3::Y + DVec3::Z * 1e-3), true);
    let [whole, faded] = [false, true].map(|fades| {
        studio.settings.fade_shadow = fades;
        studio.draw(&model)
    });
    for (x, z) in [(1.97, 0.0), (-1.97, 0.5), (0.0, 1.97), (1.0, -1.97)] {
        assert!(whole.at(x, -1.0, z).w > 0.04 && faded.at(x, -1.0, z).w < 0.002, "{x}, {z}");
    }
    assert_eq!(faded.at(1.1, -1.0, 0.0), whole.at(1.1, -1.0, 0.0));
}

/// A material with a layer is shaded in full, pixel by pixel, even if the layer changes nothing.
#[test]
fn wide_penumbras_that_are_shaded_coarsely_stay_near_the_exact_ones() {
    let studio = &mut Studio::new();
    let pool = Pool::default();
    studio.sky = Environment::new(&rastile::assets::studio(&Loader::new(&pool)).unwrap(), &pool);
    (studio.camera, studio.settings.shadows) = (flat_view(dvec3(0.3, 1.0, 1.0)), true);
    let ground = Shape::panel(Vec3::ZERO, Vec3::X * 3.0, Vec3::NEG_Z * 3.0);
    let shape = ground.join(Shape::ball(Vec3::Y * 1.5, 0.6));
    let core = pbr([0.8; 3], 0.0, 1.0);
    let layered = extended(core.clone(), "specular", json!({"specularFactor": 0.99999}));
    let [coarse, exact] = [core, layered].map(|material| {
        let mut target = Target::with_format(768, 768, Format::Float).unwrap();
        studio.draw_into(&single(shape.clone(), material), &mut target);
        target.to_float_image().into_raw()
    });
    let errors = Vec::from_iter(coarse.iter().zip(exact).map(|(a, b)| (a - b).abs() / (b + 0.01)));
    let share_over = |limit| errors.iter().filter(|&&it| it > limit).count() * 1000 / errors.len();
    assert!(share_over(1e-4) > 10, "nothing was shaded coarsely");
    assert!(share_over(0.01) == 0 && errors.iter().all(|&error| error < 0.05));
}

#[test]
fn the_floor_stays_under_the_lowest_moment_of_an_animation() {
    // The animation reads its times and its moves from the UVs and the normals of an unused shape.
    let keys = Shape {
        positions: vec![Vec3::ZERO; 3],
        normals: vec![Vec3::ZERO, Vec3::NEG_Y * 0.5, Vec3::Y],
        uvs: vec![[0.0, 1.0].into(), [2.0, 0.0].into(), [0.0, 0.0].into()],
        colors: vec![],
    };
    let gltf = Gltf::new().with(keys, matte(1.0)).with(Shape::ball(Vec3::ZERO, 0.5), matte(1.0));
    let gltf = gltf.edit(|json| {
        (json["accessors"][2]["type"], json["scenes"][0]["nodes"]) = ("SCALAR".into(), json!([1]));
        json["meshes"][0] = json["meshes"][1].clone();
        let channel = json!({"sampler": 0, "target": {"node": 1, "path": "translation"}});
        json["animations"] =
            json!([{"samplers": [{"input": 2, "output": 1}], "channels": [channel]}]);
    });
    let (studio, mut model) = (&mut Studio::new(), gltf.model());
    (studio.camera, studio.settings.floor) = (flat_view(dvec3(0.0, 0.3, 1.0)), true);
    for time in [0.0, 1.0, 1.9] {
        model.set_time(Some(Moment::new(0, time)), &Pool::default()).unwrap();
        let [found, set] = [None, Some(-1.0)].map(|height| {
            studio.settings.floor_height = height;
            studio.draw(&model).pixels
        });
        assert!(found.iter().zip(&set).all(|(a, b)| a.abs_diff_eq(*b, 1e-3)), "{time}");
    }
}

#[test]
fn a_new_camera_draws_no_map_again() {
    let (studio, model) = (&mut Studio::new(), single(Shape::ball(Vec3::ZERO, 1.0), matte(1.0)));
    (studio.settings.shadows, studio.settings.ambient_occlusion) = (true, true);
    studio.settings.lights = vec![Light::point(DVec3::splat(3.0), Vec3::ONE)];
    let [first, second] = [DVec3::X, DVec3::Z].map(|from| {
        studio.camera = flat_view(from);
        studio.draw(&model);
        studio.renderer.stats().primitives / (48 * 24 * 2)
    });
    // The picture, and small ones for its probes and its cascades.
    assert!(first > 64 && second <= 3, "{first} passes, then {second}");
}
