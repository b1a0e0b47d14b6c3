//! Clip planes, projection matrices, and draws that share the world's depth.

use rastile::glam::dcamera::rh::proj::opengl;
use rastile::glam::{self, DMat4};
use rastile::math::{self, Simd, Transform};
use rastile::pipeline::Draw;
use rastile::scene::Material;
use rastile::shader::{Fragment, Shader, Vertex};

use super::*;

/// One-sided squares at Z = 1, 0 and -1, whose ids are 1, 2 and 3.
fn three_squares() -> World {
    let (mut world, square) = (World::new(), model(square().material(Material::default())));
    for z in [1.0, 0.0, -1.0] {
        let object = world.add(square.clone());
        world.set_pose(object, DAffine3::from_translation(DVec3::Z * z)).unwrap();
    }
    world
}

#[test]
fn near_and_far_planes_clip_whichever_way_they_are_given() {
    let (world, pose) = (three_squares(), plan_view().pose());
    for (near, far, id) in
        [(0.1, 1e12, 1), (4.5, 5.5, 2), (5.5, 99.0, 3), (4.2, 4.8, 0), (900.0, 999.0, 0)]
    {
        let matrices = [
            opengl::perspective(0.7, 1.0, near, far),
            opengl::orthographic(-2.0, 2.0, -2.0, 2.0, near, far.min(1e3)),
        ];
        let given = matrices.map(|matrix| Camera::new(pose, Lens::Projection(matrix)));
        let clipped = [looking_from(pose.translation), plan_view()].map(|c| c.with_clip(near, far));
        for camera in given.into_iter().chain(clipped) {
            let frame = draw_all(&world, &camera.unwrap());
            let depth = frame.get::<f32>(OutputKind::Depth)[at(0.0, 0.0)];
            assert_eq!(frame.get::<u32>(OutputKind::Ids)[at(0.0, 0.0)], id);
            assert!((depth - if id == 0 { 0.0 } else { 3.0 + id as f32 }).abs() < 1e-3, "{depth}");
        }
    }
    assert_says(looking_from(DVec3::Z).with_clip(0.0, 1.0), "near plane");
    assert_says(Camera::new(pose, Lens::Projection(DMat4::ZERO)), "invertible");
}

#[test]
fn a_matrix_draws_what_its_lens_does_and_a_mirrored_one_the_mirror_image() {
    let (world, camera) = (three_squares(), looking_from(dvec3(2.0, 1.0, 5.0)));
    let expected = draw_all(&world, &camera).to_image();
    let matrix = opengl::perspective(0.7, f64::from(WIDTH) / f64::from(HEIGHT), 0.1, 100.0);
    for flip in [1.0, -1.0] {
        let lens = Lens::Projection(DMat4::from_scale(dvec3(1.0, flip, 1.0)) * matrix * 7.0);
        let mut found = draw_all(&world, &Camera::new(camera.pose(), lens).unwrap()).to_image();
        if flip < 0.0 {
            rastile::image::imageops::flip_vertical_in_place(&mut found);
        }
        assert!(
            found.iter().zip(expected.iter()).filter(|(a, b)| a.abs_diff(**b) > 1).count() < 12
        );
    }
}

/// A magenta triangle.
struct Own([Vec3; 3], glam::Mat4);

impl Shader for Own {
    type Varyings<S: Simd> = ();

    #[inline(always)]
    fn vertex<S: Simd>(&self, vertex: Vertex<S>) -> (math::Vec4<S>, ()) {
        (self.1.apply(vertex.read(&self.0)), ())
    }

    #[inline(always)]
    fn fragment<S: Simd>(&self, _: &Fragment<S, Self>) -> math::Vec4<S> {
        math::vec4(1.0, 0.0, 1.0, 1.0)
    }
}

#[test]
fn a_draw_of_ones_own_hides_and_is_hidden_but_is_no_ground_truth() {
    let (world, renderer) = (world_of(model(square())), &mut Renderer::new(POOL.clone()));
    // It pierces the square along the Y axis, and is in front on the right.
    let corners = [[-1.0, -1.0, -0.5], [1.0, -1.0, 0.5], [0.0, 2.0, 0.0]].map(Vec3::from);
    for (camera, reverse_z) in
        [(plan_view(), true), (looking_from(DVec3::Z * 4.0), true), (plan_view(), false)]
    {
        let mut settings = aliased();
        settings.reverse_z = reverse_z;
        let request = Request::new(&world, &settings);
        let space = renderer.clip_space(&request, &camera, (WIDTH, HEIGHT)).unwrap();
        let own = Own(corners, space.world_to_clip.as_mat4());
        let draws = [Draw::new(&own, 3).depth_test(space.depth_test)];
        let frame = draw_with(renderer, request.draws(&draws), &camera, OutputKind::ALL);
        let is_own = |x| frame.get::<[u8; 4]>(OutputKind::Color)[at(x, 0.0)] == [255, 0, 255, 255];
        assert!(is_own(0.3) && !is_own(-0.3));
        assert_same(&frame, &draw_all(&world, &camera), &OutputKind::ALL[1..]);
    }
}
