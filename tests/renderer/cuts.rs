//! The clip plane, against the geometry of boxes and balls.

use std::f32::consts::PI;

use rastile::glam::{DAffine3, DVec3, Vec3, dvec3, vec3};
use rastile::renderer::{ClipPlane, Framebuffer, GroundTruth, Light, Model, OutputKind, Request};
use rastile::world::World;

use crate::scenes::{Gltf, Shape, matte, single};
use crate::{SIZE, Studio, assert_near, flat_view};

fn truth(studio: &mut Studio, model: &Model, clip: &str) -> GroundTruth {
    studio.settings.set("clip", clip).unwrap();
    studio.renderer.ground_truth(model, &studio.camera, &studio.settings, (400, 400)).unwrap()
}

/// The area, in a view that is 4 high, of what faces the eye from 10 away less `z`.
fn area_at(truth: &GroundTruth, z: f32) -> f32 {
    let pixels = truth.depths().iter().zip(truth.normals());
    pixels.filter(|&(depth, normal)| (10.0 - z - depth).abs() < 1e-3 && normal.z > 0.999).count()
        as f32
        / 1e4
}

#[test]
fn a_cut_ball_shows_a_disc_unless_it_has_no_cap() {
    let (studio, ball) = (&mut Studio::new(), single(Shape::ball(Vec3::ZERO, 1.5), matte(1.0)));
    for (clip, z) in [("z", 0.0), ("z:0.9", 0.9), ("0,0,7:25%", -0.75)] {
        let ratio = area_at(&truth(studio, &ball, clip), z) / (PI * (1.5 * 1.5 - z * z));
        assert!((0.98..1.005).contains(&ratio), "{clip}: {ratio}");
    }
    studio.settings.caps = false;
    assert_eq!(area_at(&truth(studio, &ball, "z"), 0.0), 0.0);
}

#[test]
fn caps_leave_cavities_open_join_overlaps_and_skip_open_shells() {
    let cube = |middle, reach| Shape::cube(reach).moved(middle);
    let mut tube = Shape::cube(1.0);
    tube.positions.truncate(30);
    (tube.normals, tube.uvs) = Default::default();
    let mut unwound = Shape::cube(1.0);
    unwound.positions.swap(0, 1);
    let mut diamond = Shape::cube(0.5f32.sqrt());
    let turn = |at: &mut Vec3| *at = vec3(at.x - at.y, at.x + at.y, 2.0 * at.z) / 2f32.sqrt();
    diamond.positions.iter_mut().for_each(turn);
    for (shape, area) in [
        (Shape::cube(1.5).join(Shape::room(0.5)), 8.0),
        (cube(Vec3::splat(0.5), 1.0).join(cube(Vec3::splat(-0.5), 1.0)), 7.0),
        (cube(-Vec3::X, 1.0).join(diamond.moved(Vec3::X * 0.5)), 4.0 + 2.0 - 0.25),
        (unwound, 4.0),
        (tube, 0.0),
    ] {
        let found = area_at(&truth(&mut Studio::new(), &single(shape, matte(1.0)), "z:0.1"), 0.1);
        assert!((found - area).abs() < 0.03, "{found} is not {area}");
    }
}

#[test]
fn the_cut_follows_an_objects_pose_and_id() {
    let (mut world, mut studio) = (World::new(), Studio::new());
    let cube = world.add(single(Shape::cube(1.0), matte(1.0)));
    studio.settings.clip = Some(ClipPlane::new(dvec3(1.0, 0.0, 1.0), 0.0));
    let mut frame = Framebuffer::new(SIZE, SIZE, &[OutputKind::Depth, OutputKind::Ids]).unwrap();
    for (scale, id) in [(dvec3(-2.0, 1.0, 0.5), 1), (DVec3::ONE, 7), (DVec3::ONE, 9)] {
        if world.pose(cube).unwrap() != DAffine3::from_scale(scale) {
            world.set_pose(cube, DAffine3::from_scale(scale)).unwrap();
        }
        world.set_id(cube, id).unwrap();
        let request = Request::new(&world, &studio.settings);
        studio.renderer.render_world(&request, &studio.camera, &mut frame).unwrap();
        // Four pixels right of the middle, the plane has fallen as far as it has gone.
        let pixel = (SIZE * SIZE / 2 + 4) as usize;
        let depth = frame.get::<f32>(OutputKind::Depth)[pixel];
        assert!((depth - 10.0 - 16.0 / SIZE as f32).abs() < 1e-3, "{depth}");
        assert_eq!(frame.get::<u32>(OutputKind::Ids)[pixel], id);
    }
}

#[test]
fn what_is_cut_away_casts_no_shadow() {
    let roof = Shape::panel(Vec3::Z, Vec3::X * 0.4, Vec3::Y);
    let model =
        Gltf::new().with(Shape::square(0.0, 2.0), matte(1.0)).with(roof, matte(1.0)).model();
    let mut studio = Studio { camera: flat_view(DVec3::Z), ..Studio::dark() };
    studio.settings.lights = vec![Light::directional(dvec3(1.0, 0.0, -1.0), Vec3::splat(PI))];
    studio.settings.shadows = true;
    assert_near(studio.draw(&model).at(1.0, 0.0, 0.0), [0.0; 3], 0.02);
    studio.settings.set("clip", "z:0.5").unwrap();
    assert_near(studio.draw(&model).at(1.0, 0.0, 0.0), [0.5f32.sqrt(); 3], 0.02);
}

#[test]
fn a_cut_lays_open_the_inside_of_a_one_sided_shell() {
    let (studio, cube) = (&mut Studio::new(), single(Shape::cube(1.0), matte(1.0)));
    studio.settings.caps = false;
    let area = area_at(&truth(studio, &cube, "z"), -1.0);
    assert!((area - 4.0).abs() < 0.03, "{area}");
}
