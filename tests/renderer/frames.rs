//! What holds for every frame: the same bits anywhere, nothing left over, and no allocation.

use std::sync::Arc;

use rastile::environment::Environment;
use rastile::glam::{Vec3, dvec3, vec3};
use rastile::load::Loader;
use rastile::pool::Pool;
use rastile::renderer::{Antialiasing, Background, Light, Model, Renderer, Settings, Shading};
use rastile::simd::Level;
use rastile::{Format, Target, assets};
use serde_json::{Value, json};

use crate::scenes::{Gltf, Shape, blended, extended, layers, pbr, single, unlit};
use crate::{Studio, perspective_view};

/// A ball of every material, in front of a wall.
fn gallery() -> Model {
    let base = pbr([0.8, 0.5, 0.3], 0.3, 0.3);
    let materials = layers(&base).into_iter().map(|(_, material)| material);
    let materials = materials.chain([blended(base.clone(), 0.5), unlit([0.2; 3])]);
    let wall = Gltf::new().with(Shape::square(-0.6, 2.0), base.clone());
    let add = |gltf: Gltf, (index, material)| {
        let middle = vec3((index % 4) as f32 - 1.5, (index / 4) as f32 - 1.0, 0.0);
        gltf.with(Shape::ball(middle, 0.45), material)
    };
    materials.enumerate().fold(wall, add).model()
}

fn outdoors() -> Studio {
    let pool = Pool::default();
    let sky = Environment::new(&assets::outdoors(&Loader::new(&pool)).unwrap(), &pool);
    Studio { sky, camera: perspective_view(dvec3(1.0, 1.5, 5.0)), ..Studio::new() }
}

/// The default look, and then more and more of the others.
fn looks() -> Vec<Settings> {
    let changes: [fn(&mut Settings); 6] = [
        |_| {},
        |look| (look.shadows, look.floor, look.axes, look.light_markers) = [true; 4].into(),
        |look| {
            let inside = Light::point(dvec3(0.0, 0.5, 1.0), Vec3::ONE);
            look.lights = vec![
                inside,
                Light::spot(
                    dvec3(3.0, 4.0, 5.0),
                    -dvec3(3.0, 4.0, 5.0),
                    Vec3::splat(50.0),
                    [0.1, 0.3],
                ),
            ];
        },
        |look| (look.ambient_occlusion, look.antialiasing) = (true, Antialiasing::None),
        |look| (look.shading, look.background) = (Shading::Phong, Background::Transparent),
        |look| {
            (look.edges, look.clay, look.auto_exposure) = [true; 3].into();
            look.set("clip", "z:0.1").unwrap();
        },
    ];
    let apply = |look: &mut Settings, change: fn(&mut Settings)| {
        change(look);
        Some(look.clone())
    };
    changes.into_iter().scan(Settings::default(), apply).collect()
}

fn renderer(threads: usize) -> Renderer {
    Renderer::new(Arc::new(Pool::new(threads).unwrap()))
}

fn bits(studio: &mut Studio, model: &Model) -> Vec<u8> {
    let mut target = Target::with_format(100, 70, Format::Float).unwrap();
    studio.draw_into(model, &mut target);
    assert!(target.to_float_image().iter().all(|value| value.is_finite()));
    target.as_bytes().to_vec()
}

#[test]
fn the_bits_depend_on_neither_thread_count_nor_simd_level() {
    let (studio, model) = (&mut outdoors(), gallery());
    let mut pictures = |renderer| {
        studio.renderer = renderer;
        let draw = |look| {
            studio.settings = look;
            bits(studio, &model)
        };
        looks().into_iter().map(draw).collect::<Vec<_>>()
    };
    let expected = pictures(renderer(1));
    assert!(expected.windows(2).all(|pair| pair[0] != pair[1]));
    assert!(pictures(renderer(7)) == expected);
    for level in Level::available() {
        assert!(pictures(renderer(2).with_simd(level)) == expected, "{level}");
    }
}

#[test]
fn the_core_materials_shortcuts_change_nothing_on_flat_or_curved_faces() {
    let draw = |material: Value| {
        let floor = Shape::panel(-Vec3::Y, 2.0 * Vec3::X, -2.0 * Vec3::Z);
        let shape = Shape::square(-0.6, 2.0).join(floor).join(Shape::ball(Vec3::ZERO, 0.5));
        outdoors().draw(&single(shape, material)).pixels
    };
    let core = pbr([0.8, 0.5, 0.3], 0.3, 0.3);
    // A layer takes the general path. One with no effect at all would be dropped on loading.
    let layered = extended(core.clone(), "specular", json!({"specularFactor": 0.999999}));
    for (quick, general) in draw(core).into_iter().zip(draw(layered)) {
        assert!(
            quick.abs_diff_eq(general, 1e-5 * general.max_element()),
            "{quick} is not {general}"
        );
    }
}

#[test]
fn kept_maps_never_outlive_their_model_sky_or_light() {
    let (gallery, ball) =
        (gallery(), single(Shape::ball(Vec3::ZERO, 1.0), pbr([0.5; 3], 0.0, 0.5)));
    let (used, fresh) = (&mut outdoors(), &mut outdoors());
    for look in &looks()[2..4] {
        used.settings = look.clone();
        for (model, turn, height) in [(&gallery, 0.0, 0.5), (&ball, 0.0, 0.5), (&ball, 1.0, 9.0)] {
            used.settings.sky_rotation = turn;
            used.settings.lights[0] = Light::point(dvec3(0.0, height, 1.1), Vec3::ONE);
            (fresh.renderer, fresh.settings) = (renderer(2), used.settings.clone());
            assert!(bits(used, model) == bits(fresh, model));
        }
    }
}

#[test]
fn a_steady_frame_allocates_nothing() {
    // The counter sees only this thread, so it must do all the work.
    let (studio, model) = (&mut Studio { renderer: renderer(1), ..outdoors() }, gallery());
    let target = &mut Target::new(100, 70).unwrap();
    for look in looks() {
        studio.settings = look;
        // Meshes get their proxies in the third.
        (0..3).for_each(|_| studio.draw_into(&model, target));
        let count = allocation_counter::measure(|| studio.draw_into(&model, target)).count_total;
        assert_eq!(count, 0, "{:?}", studio.settings);
    }
}

#[test]
fn a_setting_out_of_range_is_an_error_that_names_it() {
    type Change = fn(&mut Settings);
    let changes: [(&str, Change); 5] = [
        ("exposure", |settings| settings.exposure = f32::NAN),
        ("ambient", |settings| settings.ambient.y = -1.0),
        ("sky_rotation", |settings| settings.sky_rotation = f32::INFINITY),
        ("sky_blur", |settings| settings.sky_blur = 1.5),
        ("anisotropy", |settings| settings.anisotropy = 0),
    ];
    let (model, mut target) = (gallery(), Target::new(8, 8).unwrap());
    for (name, change) in changes {
        let Studio { mut renderer, sky, camera, mut settings } = Studio::new();
        change(&mut settings);
        let error = renderer.render(&model, &sky, &camera, &settings, &mut target).unwrap_err();
        assert!(error.to_string().contains(name), "{error}");
    }
}

#[test]
fn a_light_at_any_great_distance_adds_nothing() {
    let (model, mut studio) = (gallery(), Studio::new());
    studio.settings.shadows = true;
    let unlit = studio.draw(&model).pixels;
    for distance in [1e9, 1e15, 1e19, 1e25, 1e300, f64::INFINITY] {
        studio.settings.lights = vec![Light::point(dvec3(distance, 0.0, 0.0), Vec3::ONE)];
        let lit = studio.draw(&model).pixels;
        assert!(lit.iter().zip(&unlit).all(|(a, b)| a.abs_diff_eq(*b, 1e-6)), "{distance}");
    }
}
