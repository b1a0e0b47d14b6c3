//! Ambient occlusion against shapes whose view of the sky is known.

use std::f32::consts::PI;

use rastile::glam::{DVec3, Vec3, dvec3, vec3};
use rastile::renderer::{Light, Model, Shading};

use crate::scenes::{Gltf, Shape, matte, pbr, single, unlit};
use crate::{SIZE, Studio, assert_near, flat_view, perspective_view};

/// So dark that next to nothing bounces.
const SOOT: f32 = 0.001;

fn studio() -> Studio {
    let mut studio = Studio::new();
    studio.settings.ambient_occlusion = true;
    studio
}

fn ball_over_ground(grey: f32) -> Model {
    let shape = Shape::square(0.0, 2.0).join(Shape::ball(vec3(0.0, 0.0, 0.6), 0.5));
    single(shape, matte(grey))
}

#[test]
fn a_ball_hides_its_form_factor_of_the_sky() {
    let studio = &mut studio();
    studio.camera = flat_view(dvec3(1.0, 0.0, 0.25));
    let model = ball_over_ground(SOOT);
    for shading in [Shading::Pbr, Shading::Phong] {
        studio.settings.shading = shading;
        let picture = studio.draw(&model);
        for y in [0.0, 0.31, 0.62, 0.92, 1.54] {
            let hidden = 0.5 * 0.5 * 0.6 / (y * y + 0.6 * 0.6f32).powf(1.5);
            assert_near(picture.at(0.0, y.into(), 0.0) / SOOT, [1.0 - hidden; 3], 0.06);
        }
    }
}

#[test]
fn flat_and_convex_shapes_stay_as_they_are() {
    for shape in
        [Shape::ball(Vec3::ZERO, 1.9), Shape::panel(Vec3::ZERO, vec3(1.0, 0.3, 0.7), Vec3::Y)]
    {
        let model = single(shape, pbr([0.2; 3], 0.0, 0.4));
        let (plain, occluded) = (Studio::new().draw(&model), studio().draw(&model));
        for (plain, occluded) in plain.pixels.into_iter().zip(occluded.pixels) {
            assert_near(occluded, plain.truncate(), 0.02 * plain.x + 1e-6);
        }
    }
}

#[test]
fn bounces_keep_a_white_furnace_white() {
    let studio = &mut studio();
    studio.camera = flat_view(dvec3(1.0, 0.0, 0.25));
    let picture = studio.draw(&ball_over_ground(1.0));
    assert!(picture.covered().all(|light| light.abs_diff_eq(Vec3::ONE, 0.02)));
}

#[test]
fn a_glowing_ball_lights_the_ground_by_its_form_factor() {
    let studio = &mut studio();
    (studio.camera, studio.settings.image_light) = (flat_view(dvec3(1.0, 0.0, 0.25)), false);
    studio.settings.ambient = Vec3::splat(1e-3);
    let ball = Shape::ball(vec3(0.0, 0.0, 0.6), 0.5);
    let scene = Gltf::new().with(Shape::square(0.0, 2.0), matte(0.5));
    let picture = studio.draw(&scene.with(ball, unlit([1.0, 0.5, 0.0])).model());
    for y in [0.31, 0.62, 0.92, 1.54] {
        let seen = 0.5 * 0.5 * 0.6 / (y * y + 0.6 * 0.6f32).powf(1.5);
        assert_near(picture.at(0.0, y.into(), 0.0) / 0.5, [seen, seen / 2.0, 0.0], 0.06);
    }
}

/// A dark ground, and on it a wall at x = 0 that faces +X and is 2 high.
fn wall_on_ground(grey: f32) -> Model {
    let wall = Shape::panel(Vec3::Z, Vec3::Y * 6.0, Vec3::Z);
    Gltf::new().with(Shape::square(0.0, 6.0), matte(SOOT)).with(wall, matte(grey)).model()
}

#[test]
fn a_lit_wall_passes_its_light_on_to_the_ground() {
    let studio = &mut studio();
    studio.settings.image_light = false;
    // The light skims the ground, which gets none of it directly.
    studio.settings.lights = vec![Light::directional(DVec3::NEG_X, vec3(PI, 0.0, PI / 2.0))];
    let picture = studio.draw(&wall_on_ground(0.8));
    for x in [0.62, 1.23, 1.85] {
        // Hottel's crossed strings, for a wall that is long.
        let seen = (1.0 - x / f32::hypot(x, 2.0)) / 2.0;
        assert_near(picture.at(x.into(), 0.0, 0.0) / SOOT, vec3(0.8, 0.0, 0.4) * seen, 0.04);
    }
}

#[test]
fn bounced_light_follows_every_change_of_the_light() {
    let (used, model) = (&mut studio(), wall_on_ground(0.8));
    let changes: [fn(&mut Studio); 6] = [
        |it| it.settings.lights = vec![Light::point(dvec3(1.0, 0.0, 1.0), Vec3::ONE)],
        |it| it.settings.lights = vec![Light::point(dvec3(1.0, 0.0, 1.0), Vec3::X)],
        |it| it.settings.shadows = true,
        |it| it.settings.ambient = Vec3::Y,
        |it| it.settings.image_light = false,
        |it| it.settings.clay = true,
    ];
    for (number, change) in changes.into_iter().enumerate() {
        used.draw(&model);
        change(used);
        let mut fresh = Studio { settings: used.settings.clone(), ..studio() };
        assert!(used.draw(&model).pixels == fresh.draw(&model).pixels, "change {number}");
    }
}

#[test]
fn a_closed_room_gets_neither_sky_nor_ambient_light() {
    let studio = &mut studio();
    (studio.camera, studio.settings.ambient) = (perspective_view(dvec3(0.0, 0.0, 0.9)), Vec3::ONE);
    for material in [matte(0.5), pbr([0.5; 3], 1.0, 0.1)] {
        let model = Gltf::new().with(Shape::room(1.0), material).model();
        let brightest = studio.draw(&model).covered().fold(0.0, |most, light| light.x.max(most));
        // Outside it is 2. The maps let a trace in at the corners, and that bounces.
        assert!(brightest < 6e-3, "{brightest}");
    }
}

#[test]
fn the_strength_scales_what_is_hidden() {
    let (studio, model) = (&mut studio(), ball_over_ground(SOOT));
    studio.camera = flat_view(dvec3(1.0, 0.0, 0.25));
    let [none, half, whole, double] = [0.0, 0.5, 1.0, 2.0].map(|strength| {
        studio.settings.occlusion_strength = strength;
        1.0 - studio.draw(&model).at(0.0, 0.62, 0.0).x / SOOT
    });
    assert!(whole > 0.15);
    for (found, expected) in [(none, 0.0), (half, whole / 2.0), (double, whole * 2.0)] {
        assert!((found - expected).abs() < 2e-3, "{found} is not {expected}");
    }
}

#[test]
fn a_round_scene_looks_the_same_all_through_a_turntable() {
    let ground = Shape::panel(Vec3::ZERO, Vec3::X * 4.0, Vec3::NEG_Z * 4.0);
    let model = single(ground.join(Shape::ball(Vec3::Y * 1.2, 1.0)), matte(SOOT));
    let studio = &mut studio();
    let pictures = [0.0, 0.01, 0.7, 2.0, 4.0].map(|angle: f64| {
        studio.camera = flat_view(dvec3(angle.sin(), 0.6, angle.cos()).normalize());
        studio.draw(&model)
    });
    // These rows show nothing but the ground, from under the ball outward.
    let rows = 34 * SIZE as usize..50 * SIZE as usize;
    for (picture, tolerance) in pictures[1..].iter().zip([0.01, 0.06, 0.06, 0.06]) {
        for pixel in rows.clone() {
            let first = pictures[0].pixels[pixel].truncate();
            assert_near(picture.pixels[pixel] / SOOT, first / SOOT, tolerance);
        }
    }
}
