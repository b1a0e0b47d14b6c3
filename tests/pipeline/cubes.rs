//! Cube textures.

use fastrand::Rng;
use rastile::Format;
use rastile::glam::camera::rh::proj::directx::perspective;
use rastile::glam::{DVec2, DVec3, DVec4, UVec2, Vec3, Vec4, Vec4Swizzles, dvec3};
use rastile::image::{DynamicImage, Rgba32FImage};
use rastile::pipeline::{Cull, Pass, Winding};
use rastile::pool::Pool;
use rastile::texture::{CubeFace, CubeTexture, Sampler};

use crate::sampling::{Lookup, Source};
use crate::shaders::{Picture, Probe};
use crate::{any_color, assert_near, between, centres, pick, render};

/// The direction of a place in a face, by OpenGL 4.6, table 8.19.
fn direction(face: usize, uv: DVec2) -> DVec3 {
    let DVec2 { x: s, y: t } = uv * 2.0 - 1.0;
    [
        dvec3(1.0, -t, -s),
        dvec3(-1.0, -t, s),
        dvec3(s, 1.0, t),
        dvec3(s, -1.0, -t),
        dvec3(s, -t, 1.0),
        dvec3(-s, -t, -1.0),
    ][face]
}

fn noisy(rng: &mut Rng, size: u32) -> (CubeTexture, [Picture; 6]) {
    let faces = [(); 6].map(|()| Picture::noise(rng, UVec2::splat(size)));
    let images = faces.each_ref().map(|face| {
        let floats = bytemuck::cast_slice(&face.pixels).to_vec();
        Rgba32FImage::from_raw(size, size, floats).unwrap().into()
    });
    (CubeTexture::from_images(&images, Format::Float, &Pool::default()).unwrap(), faces)
}

fn any_direction(rng: &mut Rng) -> Vec3 {
    (any_color(rng).xyz() - 0.5).normalize()
}

#[test]
fn faces_lie_as_in_opengl() {
    for size in [1, 2, 5, 16] {
        let (cube, faces) = noisy(&mut Rng::with_seed(1), size);
        for (face, picture) in faces.iter().enumerate() {
            let toward = |centre| (direction(face, centre / f64::from(size)) * 7.0).extend(0.0);
            let places: Vec<Vec4> = centres(picture.size).map(|at| toward(at).as_vec4()).collect();
            for sampler in [Sampler::NEAREST, Sampler::TRILINEAR] {
                let found = Lookup::new(Source::Cube(&cube), sampler).at(&places);
                for (found, expected) in found.into_iter().zip(&picture.pixels) {
                    assert_near(found, expected.as_dvec4(), 1e-5, (size, face));
                }
            }
        }
    }
}

#[test]
fn filtering_has_no_seams_at_edges_or_corners() {
    let rng = &mut Rng::with_seed(2);
    for size in [1, 2, 7, 32] {
        let (cube, _) = noisy(rng, size);
        let (mut here, mut there) = (Vec::new(), Vec::new());
        for _ in 0..500 {
            let along = if rng.u8(..4) == 0 { 1.0 } else { rng.f32() };
            let mut point = [1.0, 1.0, along].map(|size| size * pick(rng, &[-1.0, 1.0]));
            rng.shuffle(&mut point);
            let (nudge, level) = (any_direction(rng) * 1e-5, between(rng, -2.0, 5.0) as f32);
            here.push((Vec3::from(point) + nudge).extend(level));
            there.push((Vec3::from(point) - nudge).extend(level));
        }
        let lookup = Lookup::new(Source::Cube(&cube), Sampler::TRILINEAR);
        for ((near, far), place) in lookup.at(&here).into_iter().zip(lookup.at(&there)).zip(here) {
            assert_near(near, far, 2e-3, (size, place));
        }
    }
}

#[test]
fn gradients_choose_the_level() {
    let (rng, pool) = (&mut Rng::with_seed(3), Pool::default());
    let mut cube = CubeTexture::new(64, Format::Float).unwrap();
    for level in 0..7 {
        let number = Picture::from_fn(UVec2::splat(64 >> level), |_| Vec4::splat(level as f32));
        let target = number.to_target(Format::Float);
        CubeFace::ALL
            .into_iter()
            .for_each(|face| cube.copy_from(&target, face, level, &pool).unwrap());
    }
    for _ in 0..200 {
        let toward = any_direction(rng) * between(rng, 0.1, 10.0) as f32;
        let gradients =
            [(); 2].map(|()| any_direction(rng) * between(rng, -7.0, 1.0).exp2() as f32);
        let on_face = |point: DVec3| point / point[toward.abs().max_position()] * 32.0;
        let [across, down] = gradients.map(|gradient| {
            let moved = toward.as_dvec3() + gradient.as_dvec3() * 1e-6;
            on_face(moved).distance(on_face(toward.as_dvec3())) * 1e6
        });
        let lookup = Lookup::new(Source::Cube(&cube), Sampler::TRILINEAR);
        let found = Lookup { gradients: Some(gradients), ..lookup }.at(&[toward.extend(0.0)])[0];
        assert_near(found, DVec4::splat(across.max(down).log2().clamp(0.0, 6.0)), 2e-3, toward);
    }
}

#[test]
fn a_room_drawn_into_the_faces_is_found_again_in_each_direction() {
    // An octahedron whose colour is its position, wound counterclockwise as seen from inside.
    let tips = (0..8).flat_map(|face| {
        let signs = Vec3::from([1, 2, 4].map(|bit| if face & bit == 0 { 1.0 } else { -1.0 }));
        let [x, y, z] = Vec3::AXES.map(|axis| (axis * signs).extend(1.0));
        if signs.element_product() > 0.0 { [x, z, y] } else { [x, y, z] }
    });
    let (tips, pool): (Vec<Vec4>, _) = (tips.collect(), Pool::default());
    let mut cube = CubeTexture::new(96, Format::Float).unwrap();
    for face in CubeFace::ALL {
        let to_clip = perspective(std::f32::consts::FRAC_PI_2, 1.0, 0.1, 10.0) * face.view();
        let room = Probe::new(Vec::from_iter(tips.iter().map(|&tip| to_clip * tip)), &tips[..]);
        let draw = room.draw().cull(Cull::Back).front_face(Winding::Clockwise);
        cube.copy_from(&render(UVec2::splat(96), &Pass::new(), &[draw]), face, 0, &pool).unwrap();
    }
    cube.make_mipmaps(&pool);

    let rng = &mut Rng::with_seed(4);
    let places: Vec<Vec4> = (0..500).map(|_| any_direction(rng).extend(rng.f32())).collect();
    let found = Lookup::new(Source::Cube(&cube), Sampler::TRILINEAR).at(&places);
    for (place, found) in places.iter().zip(found) {
        let wall = place.xyz() / place.xyz().abs().element_sum();
        assert_near(found, wall.extend(1.0).as_dvec4(), 0.025, place);
    }
}

#[test]
fn a_direction_that_is_zero_or_not_finite_gives_a_colour_of_the_cube() {
    let rng = &mut Rng::with_seed(5);
    let (cube, _) = noisy(rng, 5);
    let wild = [f32::NAN, f32::INFINITY, f32::MIN, 0.0, 0.0, 1e-44, 1.0];
    let places = [(); 200].map(|()| Vec4::from([(); 4].map(|()| pick(rng, &wild))));
    for found in Lookup::new(Source::Cube(&cube), Sampler::TRILINEAR).at(&places) {
        assert_near(found, DVec4::splat(0.5), 0.5, ());
    }
}

#[test]
fn faces_must_be_squares_of_one_allowed_size() {
    let mut faces = [(); 6].map(|()| DynamicImage::new_rgb8(4, 4));
    faces[5] = DynamicImage::new_rgb8(4, 3);
    assert!(CubeTexture::from_images(&faces, Format::Srgba8, &Pool::default()).is_err());
    for size in [0, rastile::MAX_SIZE] {
        assert!(CubeTexture::new(size, Format::Float).is_err());
    }
}
