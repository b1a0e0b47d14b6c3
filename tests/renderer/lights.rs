//! Punctual lights and their shadows, in both lit models.

use std::f32::consts::PI;

use rastile::glam::{DVec3, Vec3, dvec3, vec3};
use rastile::renderer::{Light, Shading};
use serde_json::json;

use crate::scenes::{Gltf, Shape, blended, glass, matte, single};
use crate::{Studio, assert_near, perspective_view};

const LIT: [Shading; 2] = [Shading::Pbr, Shading::Phong];

#[test]
fn lights_follow_the_cosine_the_square_of_the_distance_and_their_cone() {
    let (studio, model) = (&mut Studio::dark(), single(Shape::square(0.0, 2.0), matte(0.5)));
    let (place, power) = (dvec3(0.0, 3.0, 4.0), Vec3::splat(2.0 * PI));
    let off_axis = 0.8f32.acos();
    let spot = |cone| Light::spot(place, DVec3::NEG_Z, power * 25.0, cone);
    for (light, expected) in [
        (Light::directional(-place, power), 0.8),
        (Light::directional(place, power), 0.0),
        (Light::point(place, power * 25.0), 0.8),
        (Light::point(place * 2.0, power * 25.0), 0.2),
        (spot([off_axis + 0.1, off_axis + 0.2]), 0.8),
        (spot([0.9f32.acos(), 0.7f32.acos()]), 0.2),
        (spot([0.0, off_axis - 0.1]), 0.0),
    ] {
        studio.settings.lights = vec![light];
        for shading in LIT {
            studio.settings.shading = shading;
            // Phong keeps a faint highlight.
            let tolerance = if shading == Shading::Pbr { 1e-3 } else { 0.08 };
            assert_near(studio.draw(&model).middle(), [expected; 3], tolerance);
        }
    }
}

#[test]
fn a_files_own_light_fades_toward_its_range() {
    let light = json!({"type": "point", "intensity": 4.0 * PI, "color": [1, 0.5, 0], "range": 4});
    let model = Gltf::new().with(Shape::square(0.0, 2.0), matte(1.0)).edit(|json| {
        json["extensions"]["KHR_lights_punctual"] = json!({"lights": [light]});
        let node =
            json!({"translation": [0, 0, 2], "extensions": {"KHR_lights_punctual": {"light": 0}}});
        json["nodes"].as_array_mut().unwrap().push(node);
        json["scenes"][0]["nodes"] = json!([0, 1]);
    });
    assert_near(
        Studio::dark().draw(&model.model()).middle(),
        vec3(1.0, 0.5, 0.0) * 15.0 / 16.0,
        1e-3,
    );
}

#[test]
fn a_shadow_falls_where_the_light_is_blocked() {
    let scene = |blocker| {
        let gltf = Gltf::new().with(Shape::square(0.0, 2.0), matte(1.0));
        gltf.with(Shape::panel(vec3(1.0, 0.0, 1.0), Vec3::X * 0.3, Vec3::Y * 0.3), blocker).model()
    };
    let (studio, power) = (&mut Studio::dark(), Vec3::splat(100.0));
    let slant = dvec3(1.0, 0.0, 1.0);
    let (near, far) = (Light::point(slant * 1.5, power), Light::point(slant * 6.0, power));
    for (blocker, passes) in [
        (matte(1.0), 0.0..=0.0),
        (glass([1.0; 3], 0.0), 0.5..=0.9),
        (blended(matte(1.0), 0.2), 0.5..=0.9),
        (blended(matte(1.0), 0.02), 0.98..=1.001),
    ] {
        let model = scene(blocker);
        for (light, shading) in [Light::directional(-slant, power), near, far]
            .into_iter()
            .flat_map(|light| LIT.map(|lit| (light, lit)))
        {
            (studio.settings.lights, studio.settings.shading) = (vec![light], shading);
            let [plain, picture] = studio.without_and_with_shadows(&model);
            let passed = picture.middle().x / plain.middle().x;
            assert!(passes.contains(&passed), "{passed} of {light:?}");
            assert!(picture.at(0.0, 1.5, 0.0).x > 0.1, "{light:?}");
        }
    }
}

#[test]
fn nothing_shadows_itself_where_it_is_flat_or_convex() {
    let (studio, power) = (&mut Studio::dark(), Vec3::splat(3.0));
    studio.camera = perspective_view(dvec3(0.2, 0.3, 0.9));
    let inside =
        [dvec3(0.0, 0.0, 0.0), dvec3(0.8, -0.7, -0.5)].map(|place| Light::point(place, power));
    let outside = [
        Light::point(dvec3(2.0, 0.5, 0.7), power),
        Light::directional(dvec3(-1.0, -0.2, -0.1), power),
    ];
    for (shape, lights) in [
        (Shape::room(1.0), inside),
        (Shape::square(0.0, 1.0), outside),
        (Shape::ball(Vec3::ZERO, 0.3), outside),
    ] {
        let model = single(shape, matte(1.0));
        for light in lights {
            studio.settings.lights = vec![light];
            let [plain, shadowed] = studio.without_and_with_shadows(&model);
            assert!(plain.covered().any(|light| light.x > 0.01));
            let pairs = plain.covered().zip(shadowed.covered());
            let darker = pairs.filter(|(plain, shadowed)| plain.x - shadowed.x > 0.01).count();
            // Right in a crease of the room, the filter can reach the next wall.
            assert!(darker <= 2, "{darker} pixels under {light:?}");
        }
    }
}

#[test]
fn no_light_leaks_into_a_closed_room() {
    let (studio, model) = (&mut Studio::dark(), single(Shape::room(1.0), matte(1.0)));
    studio.settings.shadows = true;
    studio.camera = perspective_view(dvec3(0.9, 0.8, 0.7));
    for place in [dvec3(3.0, 4.0, 5.0), dvec3(0.2, 1.3, 0.1)] {
        studio.settings.lights =
            vec![Light::point(place, Vec3::splat(50.0)), Light::directional(-place, Vec3::ONE)];
        assert!(studio.draw(&model).covered().all(|light| light.x < 1e-3));
    }
}

/// Many lamps are culled against each batch, and one alone never is.
#[test]
fn many_short_lamps_add_up() {
    let lamp = |n: u32| {
        let place = dvec3(f64::from(n % 10) * 0.4 - 1.8, f64::from(n / 10) * 0.4 - 1.8, 0.2);
        Light::point(place, Vec3::splat(0.05)).with_range(if n < 20 { 0.5 } else { 3.0 })
    };
    let (studio, model) = (&mut Studio::dark(), single(Shape::square(0.0, 2.0), matte(0.5)));
    let mut sums = vec![Vec3::ZERO; (crate::SIZE * crate::SIZE) as usize];
    for n in 0..100 {
        studio.settings.lights = vec![lamp(n)];
        sums.iter_mut()
            .zip(studio.draw(&model).pixels)
            .for_each(|(sum, one)| *sum += one.truncate());
    }
    studio.settings.lights = (0..100).map(lamp).collect();
    for (found, sum) in studio.draw(&model).pixels.into_iter().zip(sums) {
        assert_near(found, sum, 1e-4);
    }
}
