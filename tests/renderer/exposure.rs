//! Automatic exposure, and what guards a picture when none is given.

use std::f32::consts::PI;

use rastile::environment::Environment;
use rastile::glam::{DVec3, Vec3, dvec3};
use rastile::pool::Pool;
use rastile::renderer::{Light, Model, Request, ToneMap};
use rastile::world::World;
use serde_json::json;

use crate::scenes::{Gltf, Shape, matte, single, unlit};
use crate::{Studio, assert_near, flat_view, perspective_view};

#[test]
fn auto_shows_a_surfaces_own_colour_under_any_sky_from_any_side() {
    let mut studio = Studio::new();
    studio.settings.set("exposure", "auto").unwrap();
    for grey in [0.1, 0.8] {
        let ball = single(Shape::ball(Vec3::ZERO, 1.0), matte(grey));
        for (light, side) in [(0.002, DVec3::Z), (300.0, DVec3::Z), (300.0, DVec3::X)] {
            studio.sky = Environment::uniform(Vec3::splat(light), &Pool::new(1).unwrap());
            studio.camera = flat_view(side);
            assert_near(studio.draw(&ball).middle(), [grey; 3], 0.03 * grey);
        }
    }
}

#[test]
fn auto_opens_up_inside_a_dim_room() {
    let mut studio = Studio { camera: perspective_view(dvec3(0.0, 0.0, 0.5)), ..Studio::dark() };
    studio.settings.lights = vec![Light::point(DVec3::ZERO, Vec3::splat(0.01))];
    studio.settings.set("exposure", "auto").unwrap();
    let wall = studio.draw(&single(Shape::room(1.0), matte(0.5))).middle().x;
    assert!((0.5..0.9).contains(&wall), "{wall}");
}

/// A white wall under a lamp of its own, which lights it this many times over.
fn lit_wall(light: f32) -> Model {
    let lamp = json!({"type": "point", "intensity": 1e4 * PI * light});
    let gltf = Gltf::new().with(Shape::square(0.0, 2.0), matte(1.0)).edit(|json| {
        json["extensions"]["KHR_lights_punctual"] = json!({"lights": [lamp]});
        let node =
            json!({"translation": [0, 0, 100], "extensions": {"KHR_lights_punctual": {"light": 0}}});
        json["nodes"].as_array_mut().unwrap().push(node);
        json["scenes"][0]["nodes"] = json!([0, 1]);
    });
    gltf.model()
}

#[test]
fn lamps_that_burn_are_dimmed_with_a_warning_unless_an_exposure_is_given() {
    for (light, change, expected, warnings) in [
        (300.0, None, 1.0, 1),
        (2.0, None, 2.0, 0),
        (300.0, Some(("exposure", "1")), 300.0, 0),
        (300.0, Some(("no-model-lights", "true")), 0.0, 0),
    ] {
        let (mut studio, mut world, model) = (Studio::dark(), World::new(), lit_wall(light));
        change.into_iter().for_each(|(name, text)| studio.settings.set(name, text).unwrap());
        assert_near(studio.draw(&model).middle(), [expected; 3], 0.01 * expected);
        world.add(model);
        assert_eq!(Request::new(&world, &studio.settings).warnings().len(), warnings);
    }
}

#[test]
fn a_plain_part_stands_out_from_a_background_of_its_own_colour() {
    let shown = |grey, background, exposure: Option<&str>| {
        let mut studio = Studio::new();
        studio.settings.tone_map = ToneMap::Neutral;
        studio.settings.set("background", background).unwrap();
        exposure.into_iter().for_each(|text| studio.settings.set("exposure", text).unwrap());
        studio.draw(&single(Shape::square(0.0, 1.0), matte(grey))).middle().x
    };
    assert!(shown(1.0, "#fff", None) < 0.7 && shown(1.0, "#fff", Some("1")) > 0.85);
    assert!(shown(0.03, "#000", None) > 0.04 && shown(0.03, "#000", Some("1")) < 0.01);
    assert_eq!(shown(1.0, "#000", None), shown(1.0, "#000", Some("1")));
    assert_eq!(shown(0.5, "#fff", None), shown(0.5, "#fff", Some("1")));
}

#[test]
fn clay_is_the_same_whatever_the_material() {
    let mut studio = Studio::new();
    studio.settings.clay = true;
    let red = Shape::ball(Vec3::ZERO, 1.0).painted([1.0, 0.0, 0.0, 1.0]);
    let plain = studio.draw(&single(Shape::ball(Vec3::ZERO, 1.0), matte(0.1))).middle();
    assert_near(studio.draw(&single(red, unlit([0.0, 1.0, 0.0]))).middle(), plain.truncate(), 1e-5);
    assert!(plain.min_element() > 0.3);
}
