//! Lines along silhouettes and creases, and other sizes that are given in pixels.

use std::f32::consts::TAU;

use rastile::glam::{Vec3, dvec3, vec3};
use rastile::pool::Pool;
use rastile::renderer::{Model, Settings};
use rastile::world::Mesh;

use crate::scenes::{Shape, single, unlit};
use crate::{SIZE, Studio, flat_view, perspective_view};

const PIXELS_PER_UNIT: f32 = SIZE as f32 / 4.0;

/// The length of all red lines on a black shape, in units, from the ink that they take.
fn length(studio: &mut Studio, shape: Shape) -> f32 {
    (studio.settings.edges, studio.settings.edge_color) = (true, [255, 0, 0]);
    let pixels = studio.draw(&single(shape, unlit([0.0; 3]))).pixels;
    let ink: f32 = pixels.iter().map(|pixel| pixel.x * pixel.w).sum();
    ink / studio.settings.edge_width / PIXELS_PER_UNIT
}

#[track_caller]
fn assert_about(found: f32, expected: f32) {
    assert!((found / expected - 1.0).abs() < 0.1, "{found} is not {expected}");
}

#[test]
fn a_ball_has_only_its_outline_at_any_width() {
    let mut studio = Studio::new();
    for width in [1.5, 3.0, 6.0] {
        studio.settings.edge_width = width;
        assert_about(length(&mut studio, Shape::ball(Vec3::ZERO, 1.5)), TAU * 1.5);
    }
}

#[test]
fn a_cube_shows_nine_of_its_edges_or_six_without_creases() {
    let mut studio = Studio { camera: flat_view(dvec3(1.0, 1.0, 1.0)), ..Studio::new() };
    let edge = 2.0 * (2.0f32 / 3.0).sqrt();
    assert_about(length(&mut studio, Shape::cube(1.0)), 9.0 * edge);
    studio.settings.set("crease-angle", "100").unwrap();
    assert_about(length(&mut studio, Shape::cube(1.0)), 6.0 * edge);
}

#[test]
fn a_step_has_a_line_but_what_is_hidden_or_merely_slanted_has_none() {
    let (studio, wall) = (&mut Studio::new(), || Shape::square(0.0, 3.0));
    assert_about(length(studio, wall().join(Shape::square(0.3, 1.0))), 8.0);
    assert_eq!(length(studio, wall().join(Shape::square(-0.3, 1.0))), 0.0);
    studio.camera = perspective_view(dvec3(0.0, 0.0, 1.0));
    let slope = Shape::panel(Vec3::ZERO, Vec3::X * 99.0, vec3(0.0, 45.0, -99.0));
    assert_eq!(length(studio, slope), 0.0);
}

#[test]
fn the_pixel_ratio_scales_points_and_lines() {
    let (pool, ends) = (Pool::new(1).unwrap(), [vec3(-1.0, 0.0, 0.0), vec3(1.0, 0.0, 0.0)]);
    let mut studio = Studio::new();
    studio.settings.point_size = Some(3.0);
    for (mesh, growth) in [(Mesh::points(&ends), 9), (Mesh::lines(&ends, &[[0, 1]]), 3)] {
        let model = Model::from_mesh(&mesh, &pool).unwrap();
        let [plain, dense] = [1.0, 3.0].map(|ratio| {
            studio.settings.pixel_ratio = ratio;
            studio.draw(&model).covered().count()
        });
        assert_about(dense as f32, (growth * plain) as f32);
    }
}

#[test]
fn a_preset_leaves_nothing_of_the_last_and_yields_to_later_settings() {
    let after = |changes: &[(&str, &str)]| {
        let mut settings = Settings::default();
        changes.iter().for_each(|(name, text)| settings.set(name, text).unwrap());
        settings
    };
    for name in ["product", "cad", "clay"] {
        assert_ne!(after(&[("preset", name)]), Settings::default());
        assert_eq!(after(&[("preset", name), ("preset", "none")]), Settings::default());
    }
    assert!(after(&[("preset", "cad")]).edges);
    assert!(!after(&[("preset", "cad"), ("edges", "false")]).edges);
}
