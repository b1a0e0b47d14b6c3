//! Surfaces that are seen through: blended and transmissive ones.

use rastile::Target;
use rastile::glam::{DVec3, Vec3};
use rastile::renderer::{Antialiasing, Background};
use serde_json::json;

use crate::scenes::{Gltf, Shape, blended, extended, glass, single, unlit};
use crate::{SIZE, Studio, assert_near, flat_view};

#[test]
fn blended_layers_go_from_far_to_near_in_one_mesh_or_in_many() {
    let layers = [(0.5, Vec3::X), (-0.5, Vec3::Z), (0.0, Vec3::Y)]
        .map(|(z, color)| Shape::square(z, 1.0).painted(color.extend(1.0).into()));
    let mut material = blended(unlit([1.0; 3]), 0.5);
    material["doubleSided"] = true.into();
    let many =
        layers.iter().fold(Gltf::new(), |gltf, layer| gltf.with(layer.clone(), material.clone()));
    let one = single(layers.into_iter().fold(Shape::default(), Shape::join), material);
    let studio = &mut Studio::new();
    studio.settings.background = Background::Color([0; 3]);
    for model in [many.model(), one] {
        for (side, expected) in [(1.0, [0.5, 0.25, 0.125]), (-1.0, [0.125, 0.25, 0.5])] {
            studio.camera = flat_view(DVec3::Z * side);
            assert_near(studio.draw(&model).at(0.3, 0.1, 0.0), expected, 1e-6);
        }
    }
}

#[test]
fn the_solid_parts_of_blended_surfaces_hide_each_other_where_they_cross() {
    let slanted = |slope: f32, color| {
        Shape::panel(Vec3::ZERO, Vec3::X + Vec3::Z * slope, Vec3::Y).painted(color)
    };
    let cross = slanted(1.0, [1.0, 0.0, 0.0, 1.0]).join(slanted(-1.0, [0.0, 1.0, 0.0, 1.0]));
    let picture = Studio::new().draw(&single(cross, blended(unlit([1.0; 3]), 1.0)));
    for y in [-0.8, 0.0, 0.8] {
        assert_near(picture.at(0.5, y, 0.0), Vec3::X, 1e-6);
        assert_near(picture.at(-0.5, y, 0.0), Vec3::Y, 1e-6);
    }
}

#[test]
fn edges_and_veils_over_nothing_keep_their_colour() {
    let (studio, target) = (&mut Studio::new(), &mut Target::new(SIZE, SIZE).unwrap());
    studio.settings.antialiasing = Antialiasing::Msaa4;
    for material in [unlit([1.0, 0.216, 0.0]), blended(unlit([1.0, 0.216, 0.0]), 0.4)] {
        studio.draw_into(&single(Shape::ball(Vec3::ZERO, 1.5), material), target);
        let image = target.to_image();
        let partial = || image.pixels().map(|pixel| pixel.0).filter(|pixel| pixel[3] % 255 != 0);
        assert!(partial().count() > 50);
        for [red, green, blue, _] in partial() {
            assert!(red >= 252 && green.abs_diff(128) <= 3 && blue == 0, "{red} {green} {blue}");
        }
    }
}

#[test]
fn glass_tints_what_is_behind_it_blended_or_not() {
    let model = Gltf::new()
        .with(Shape::square(1.0, 1.0), glass([1.0, 0.5, 1.0], 0.0))
        .with(Shape::square(0.0, 2.0), blended(unlit([0.0, 1.0, 0.0]), 0.5))
        .with(Shape::square(-1.0, 2.0), unlit([1.0, 0.0, 0.0]))
        .model();
    assert_near(Studio::dark().draw(&model).middle(), Vec3::new(0.5, 0.25, 0.0) * 0.96, 2e-3);
}

#[test]
fn glass_shows_a_colour_background_at_any_exposure_and_else_the_sky() {
    let (studio, model) =
        (&mut Studio::dark(), single(Shape::square(0.0, 1.0), glass([1.0; 3], 0.0)));
    assert_near(studio.draw(&model).middle(), [0.96; 3], 5e-3);
    (studio.settings.background, studio.settings.exposure) =
        (Background::Color([255, 0, 255]), 3.0);
    assert_near(studio.draw(&model).middle(), [0.96, 0.0, 0.96], 5e-3);
}

#[test]
fn a_volume_absorbs_by_its_thickness_in_the_world() {
    let volume = json!({"thicknessFactor": 1, "attenuationDistance": 1.5, "attenuationColor": [1, 0.5, 0.1]});
    let model = Gltf::new()
        .with(Shape::square(0.0, 0.5), extended(glass([1.0; 3], 0.0), "volume", volume))
        .edit(|json| json["nodes"][0]["scale"] = json!([3, 3, 3]))
        .model();
    assert_near(Studio::dark().draw(&model).middle(), Vec3::new(1.0, 0.25, 0.01) * 0.96, 5e-3);
}

#[test]
fn glass_shows_the_glass_behind_it() {
    let model = Gltf::new()
        .with(Shape::square(1.0, 1.0), glass([1.0, 0.5, 1.0], 0.0))
        .with(Shape::square(0.0, 1.5), glass([0.25, 1.0, 1.0], 0.0))
        .with(Shape::square(-1.0, 2.0), unlit([1.0; 3]))
        .model();
    let expected = Vec3::new(0.25, 0.5, 1.0) * 0.96 * 0.96;
    assert_near(Studio::dark().draw(&model).middle(), expected, 5e-3);
}

#[test]
fn blended_surfaces_that_cross_are_in_order_on_both_sides() {
    let slanted = |slope: f32, color| {
        Shape::panel(Vec3::ZERO, Vec3::X + Vec3::Z * slope, Vec3::Y).painted(color)
    };
    let cross = slanted(0.5, [1.0, 0.0, 0.0, 1.0]).join(slanted(-0.5, [0.0, 1.0, 0.0, 1.0]));
    let studio = &mut Studio::new();
    studio.settings.background = Background::Color([0; 3]);
    let picture = studio.draw(&single(cross, blended(unlit([1.0; 3]), 0.5)));
    assert_near(picture.at(0.1, 0.3, 0.0), [0.5, 0.25, 0.0], 1e-6);
    assert_near(picture.at(-0.1, 0.3, 0.0), [0.25, 0.5, 0.0], 1e-6);
}
