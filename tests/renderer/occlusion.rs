//! Ambient occlusion against shapes whose view of the sky is known.

use rastile::glam::{Vec3, dvec3, vec3};
use rastile::renderer::{Model, Shading};

use crate::scenes::{Gltf, Shape, matte, pbr, single};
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
fn a_closed_room_gets_neither_sky_nor_ambient_light() {
    let studio = &mut studio();
    (studio.camera, studio.settings.ambient) = (perspective_view(dvec3(0.0, 0.0, 0.9)), Vec3::ONE);
    for material in [matte(0.5), pbr([0.5; 3], 1.0, 0.1)] {
        let model = Gltf::new().with(Shape::room(1.0), material).model();
        assert!(studio.draw(&model).covered().all(|light| light.x < 1e-3));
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
