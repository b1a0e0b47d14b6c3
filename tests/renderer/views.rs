//! Backgrounds, cameras, ground truth, and what is drawn besides filled triangles.

use rastile::camera::{Camera, Lens};
use rastile::environment::Environment;
use rastile::glam::{DQuat, DVec3, Vec3, Vec4, dvec3, vec3};
use rastile::load::Loader;
use rastile::pool::Pool;
use rastile::renderer::{Antialiasing, Background, Light, Shading, ToneMap};
use rastile::{Format, Target, assets};

use crate::scenes::{Gltf, Shape, blended, matte, single, unlit};
use crate::{SIZE, Studio, assert_near, flat_view, perspective_view};

#[test]
fn a_colour_background_comes_out_as_typed() {
    let (studio, model) = (&mut Studio::new(), single(Shape::square(0.0, 0.5), matte(1.0)));
    (studio.settings.tone_map, studio.settings.exposure) = (ToneMap::Aces, 3.0);
    let target = &mut Target::new(8, 8).unwrap();
    for antialiasing in [Antialiasing::None, Antialiasing::Msaa4, Antialiasing::Fxaa] {
        for byte in 0..=255u8 {
            let color = [byte, !byte, byte.wrapping_mul(7)];
            studio.settings.antialiasing = antialiasing;
            studio.settings.background = Background::Color(color);
            studio.draw_into(&model, target);
            assert_eq!(target.as_bytes()[..4], [color[0], color[1], color[2], 255]);
        }
    }
}

#[test]
fn ground_truth_is_where_rays_meet_the_scene() {
    let (right, up) = (vec3(1.0, 0.0, 0.5), Vec3::Y);
    let model = Gltf::new()
        .with(Shape::panel(Vec3::ZERO, right * 1.5, up * 1.5), matte(1.0))
        .with(Shape::square(1.0, 0.3), blended(matte(1.0), 0.3))
        .model();
    let planes = [(right.cross(up).normalize(), 0.0), (Vec3::Z, 1.0)];
    let Studio { mut renderer, mut settings, .. } = Studio::new();
    settings.floor = true;
    for camera in [flat_view(DVec3::Z), perspective_view(dvec3(1.0, 2.0, 6.0))] {
        let truth = renderer.ground_truth(&model, &camera, &settings, (SIZE, 40)).unwrap();
        assert!((0..=2).all(|id| truth.ids().contains(&id)));
        for (index, &id) in truth.ids().iter().enumerate() {
            let (depth, normal) = (truth.depths()[index], truth.normals()[index]);
            let Some(&(expected, offset)) = planes.get((id as usize).wrapping_sub(1)) else {
                assert_eq!((id, depth, normal), (0, 0.0, Vec3::ZERO));
                continue;
            };
            let (x, y) = (index as u32 % SIZE, index as u32 / SIZE);
            let pixel = dvec3(f64::from(x) + 0.5, f64::from(y) + 0.5, depth.into());
            assert!(
                (camera.unproject(pixel, SIZE, 40).as_vec3().dot(expected) - offset).abs() < 5e-3
            );
            assert!(normal.abs_diff_eq(expected, 1e-5));
        }
    }
}

#[test]
fn the_nearer_surface_wins_with_either_depth_range_and_the_later_with_no_test() {
    let model = Gltf::new()
        .with(Shape::square(0.01, 1.0), unlit([1.0, 0.0, 0.0]))
        .with(Shape::square(0.0, 1.0), unlit([0.0, 1.0, 0.0]))
        .model();
    let studio = &mut Studio::new();
    for camera in
        [flat_view(DVec3::Z), perspective_view(DVec3::Z * 0.1), perspective_view(DVec3::Z * 50.0)]
    {
        for (reverse_z, depth_test) in [(true, true), (false, true), (true, false)] {
            studio.camera = camera;
            (studio.settings.reverse_z, studio.settings.depth_test) = (reverse_z, depth_test);
            assert_near(
                studio.draw(&model).middle(),
                if depth_test { Vec3::X } else { Vec3::Y },
                0.0,
            );
        }
    }
}

#[test]
fn normals_are_shown_as_bytes() {
    let (studio, target) = (&mut Studio::new(), &mut Target::new(1, 1).unwrap());
    (studio.settings.shading, studio.settings.tone_map) = (Shading::Normals, ToneMap::Aces);
    studio.draw_into(
        &single(Shape::panel(Vec3::ZERO, vec3(0.8, 0.0, 0.6), Vec3::Y), matte(1.0)),
        target,
    );
    let expected = [51, 128, 230, 255];
    assert!(
        target
            .as_bytes()
            .iter()
            .zip(expected)
            .all(|(found, expected)| found.abs_diff(expected) <= 1)
    );
}

#[test]
fn a_wireframe_is_hollow_but_its_floor_is_not() {
    let (studio, model) = (&mut Studio::new(), single(Shape::square(0.0, 1.0), unlit([1.0; 3])));
    studio.settings.wireframe = true;
    let picture = studio.draw(&model);
    assert_eq!((picture.at(1.0, 0.3, 0.0), picture.at(0.5, 0.3, 0.0)), (Vec4::ONE, Vec4::ZERO));
    (studio.camera, studio.settings.floor) = (flat_view(DVec3::Y), true);
    assert!(studio.draw(&model).covered().count() > 4000);
}

#[test]
fn axes_and_markers_show_even_below_the_floor() {
    let (studio, model) = (&mut Studio::new(), single(Shape::square(0.0, 1.0), matte(1.0)));
    let raised = Gltf::new().with(Shape::panel(vec3(-1.0, 2.0, 0.0), Vec3::X, Vec3::Y), matte(1.0));
    studio.camera = flat_view(DVec3::Y);
    (studio.settings.axes, studio.settings.floor, studio.settings.light_markers) =
        (true, true, true);
    studio.settings.lights = vec![Light::point(dvec3(-1.0, 0.0, 1.0), vec3(4.0, 2.0, 0.0))];
    for picture in [studio.draw(&model), studio.draw(&raised.model())] {
        assert_near(picture.at(1.5, 0.0, 0.0), Vec3::X, 0.11);
        assert_near(picture.at(0.0, 0.0, 1.5), Vec3::Z, 0.11);
        assert_near(picture.at(-1.0, 0.0, 1.0), [1.0, 0.5, 0.0], 1e-5);
    }
}

#[test]
fn points_and_lines_without_normals_keep_their_colour() {
    let ends = Shape { positions: vec![Vec3::NEG_X, Vec3::X], ..Shape::default() };
    let studio = &mut Studio::dark();
    studio.settings.point_size = Some(3.0);
    for (mode, pixels) in [(0, 18..=18), (1, 32..=34)] {
        let gltf = Gltf::new().with(ends.clone(), matte(0.5));
        let model =
            gltf.edit(|json| json["meshes"][0]["primitives"][0]["mode"] = mode.into()).model();
        let picture = studio.draw(&model);
        assert!(pixels.contains(&picture.covered().count()));
        assert!(picture.covered().all(|light| light == Vec3::splat(0.5)));
    }
}

/// Bytes are shaded coarsely where the sky is magnified, and floats never.
#[test]
fn a_magnified_sky_keeps_its_colours() {
    let pool = Pool::default();
    let image = assets::studio(&Loader::new(&pool)).unwrap();
    let mut studio = Studio { sky: Environment::new(&image, &pool), ..Studio::new() };
    studio.settings.background = Background::Sky;
    let model = single(Shape::ball(Vec3::ZERO, 0.2), unlit([0.5; 3]));
    for turn in 0..12 {
        let eye = DQuat::from_rotation_y(f64::from(turn) / 2.0) * dvec3(0.0, -2.0, 5.0);
        let lens = Lens::Perspective { vertical_angle: 0.2 };
        studio.camera = Camera::look_at(eye, DVec3::ZERO, lens).unwrap();
        let [coarse, full] = [Format::Rgba8, Format::Float].map(|format| {
            let mut target = Target::with_format(301, 299, format).unwrap();
            studio.draw_into(&model, &mut target);
            target.to_image().into_raw()
        });
        let errors = || coarse.iter().zip(&full).map(|(a, b)| usize::from(a.abs_diff(*b)));
        assert!(errors().filter(|&error| error > 4).count() < full.len() / 2000);
        assert!(errors().sum::<usize>() < full.len() / 2);
    }
}
