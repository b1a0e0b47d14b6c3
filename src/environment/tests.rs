use std::f64::consts::{PI, TAU};

use ::image::{DynamicImage, Rgb32FImage};
use glam::{DVec3, dvec3};

use super::image::{FACES, Projection};
use super::*;
use crate::math::{I32, vec3};
use crate::simd::Portable;

fn direction(u: f64, v: f64) -> DVec3 {
    let (longitude, from_top) = ((u - 0.5) * TAU, v * PI);
    dvec3(longitude.cos() * from_top.sin(), from_top.cos(), longitude.sin() * from_top.sin())
}

fn picture(width: u32, height: u32, light: impl Fn(f64, f64) -> DVec3) -> DynamicImage {
    let centre = |at: u32, size: u32| (f64::from(at) + 0.5) / f64::from(size);
    let pixel = |x, y| light(centre(x, width), centre(y, height)).as_vec3().to_array().into();
    Rgb32FImage::from_fn(width, height, pixel).into()
}

fn panorama(light: impl Fn(DVec3) -> DVec3) -> Environment {
    let image = picture(512, 256, |u, v| light(direction(u, v)));
    Environment::new(&SkyImage(Projection::Panorama(image)), &Pool::default())
}

fn probes() -> impl Iterator<Item = DVec3> {
    let spiral = (0..40).map(|n| direction(f64::from(n) * 0.618, (f64::from(n) + 0.5) / 40.0));
    spiral.chain(DVec3::AXES).chain(DVec3::AXES.map(|axis| -axis))
}

fn assert_near(got: Vec3<Portable>, wanted: DVec3, tolerance: f64) {
    let error = (got.first().as_dvec3() - wanted).abs().max_element();
    assert!(error <= tolerance * wanted.max_element(), "{} is not {wanted}", got.first());
}

#[test]
fn a_panorama_and_a_cube_put_each_direction_in_its_place() {
    let light = |direction: DVec3| direction + 1.5;
    let faces = FACES.map(|face| {
        let through = |u: f64, v: f64| face.direction(glam::vec2(u as f32, v as f32));
        picture(64, 64, |u, v| light(through(u, v).as_dvec3().normalize()))
    });
    let cube = Environment::new(&SkyImage(Projection::Cube(faces.into())), &Pool::default());
    for environment in [panorama(light), cube] {
        for probe in probes() {
            assert_near(environment.sky(Vec3::splat(probe.as_vec3() * 3.0)), light(probe), 0.01);
            // The cosine lobe keeps two thirds of a linear term.
            assert_near(
                environment.diffuse(Vec3::splat(probe.as_vec3())),
                probe * 2.0 / 3.0 + 1.5,
                0.01,
            );
        }
    }
}

#[test]
fn uniform_light_is_the_same_at_every_roughness() {
    let light = dvec3(0.5, 2.0, 1.0);
    let environment = Environment::uniform(light.as_vec3(), &Pool::default());
    for (step, probe) in probes().enumerate() {
        assert_near(
            environment.radiance(Vec3::splat(probe.as_vec3()), step as f32 / 40.0),
            light,
            0.005,
        );
    }
}

#[test]
fn a_sun_beyond_half_floats_keeps_its_energy_and_becomes_the_key_light() {
    let (sun, radius) = (dvec3(0.3, 0.8, -0.5).normalize(), 0.06f64);
    let environment =
        panorama(|to| DVec3::splat(if to.angle_between(sun) < radius { 3e5 } else { 0.0 }));
    let facing = DVec3::splat(3e5 * radius * radius);
    assert_near(environment.diffuse(Vec3::splat(sun.as_vec3())), facing, 0.05);
    assert!(environment.key().toward.as_dvec3().angle_between(sun) < 0.03);
    assert_near(Vec3::splat(environment.key().irradiance), facing * PI, 0.05);
}

#[test]
fn a_lookup_gives_the_same_bits_whether_its_neighbours_are_near_or_far() {
    let environment = panorama(|to| (to * 9.0).map(f64::sin).map(|wave| (6.0 * wave).exp()));
    let lane = I32::<Portable>::lane_index();
    let block = vec3((lane & 3).to_f32(), (lane >> 2).to_f32(), 0.0);
    for (step, probe) in probes().enumerate() {
        let roughness = step as f32 / 45.0;
        let lights = |directions: Vec3<Portable>| {
            [environment.sky(directions), environment.radiance(directions, roughness)]
        };
        for spread in [1e-4, 2e-3] {
            let near = block * spread + probe.as_vec3();
            let scattered = (-near).if_else(lane.eq(9), near);
            for (near, scattered) in lights(near).into_iter().zip(lights(scattered)) {
                assert!(((near - scattered).abs().max_element().eq(0.0) | lane.eq(9)).all());
            }
        }
    }
}
