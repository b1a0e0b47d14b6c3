//! Worlds that are built from code and edited, through the public API.

mod cameras;
mod culling;
mod edits;
mod meshes;
mod models;
mod outputs;
mod rays;

use std::sync::{Arc, LazyLock};

use fastrand::Rng;
use rastile::camera::{Camera, Lens};
use rastile::environment::Environment;
use rastile::glam::{DAffine3, DQuat, DVec3, Vec3, dvec3};
use rastile::load::Loader;
use rastile::pool::Pool;
use rastile::renderer::{Antialiasing, Framebuffer, OutputKind, Renderer, Request, Settings};
use rastile::world::{Mesh, Model, World};

const WIDTH: u32 = 96;
const HEIGHT: u32 = 72;

static POOL: LazyLock<Arc<Pool>> = LazyLock::new(|| Pool::new(2).unwrap().into());
static SKY: LazyLock<Environment> = LazyLock::new(|| {
    Environment::new(&rastile::assets::studio(&Loader::new(&POOL)).unwrap(), &POOL)
});

/// Triangles, as a ray caster takes them.
#[derive(Clone)]
struct Solid {
    positions: Vec<DVec3>,
    faces: Vec<[u32; 3]>,
}

impl Solid {
    /// A lumpy octahedron. Its faces are shuffled and start at any corner, and vertex 0 is unused.
    fn random(rng: &mut Rng) -> Self {
        let tips = DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
        let tips = tips.map(|tip| tip * (0.6 + 0.4 * rng.f64()));
        let positions = [DVec3::splat(9.0)].into_iter().chain(tips).collect();
        let face = |bits: u32| {
            let mut face = [1 + (bits & 1), 3 + (bits >> 1 & 1), 5 + (bits >> 2)];
            if bits.count_ones() % 2 == 1 {
                face.swap(0, 1);
            }
            face.rotate_left(bits as usize % 3);
            face
        };
        let mut faces = Vec::from_iter((0..8).map(face));
        rng.shuffle(&mut faces);
        Self { positions, faces }
    }

    fn mesh(&self) -> Mesh {
        Mesh::triangles(&self.positions, &self.faces)
    }

    fn model(&self) -> Model {
        model(self.mesh())
    }
}

fn model(mesh: Mesh) -> Model {
    Model::from_mesh(&mesh, &POOL).unwrap()
}

/// From -1 to 1 in X and Y, facing +Z.
fn square() -> Mesh {
    let corners = [[-1.0, -1.0, 0.0], [1.0, -1.0, 0.0], [1.0, 1.0, 0.0], [-1.0, 1.0, 0.0]];
    Mesh::triangles(&corners, &[[0, 1, 2], [0, 2, 3]])
}

fn world_of(model: Model) -> World {
    let mut world = World::new();
    world.add(model);
    world
}

fn random_vector(rng: &mut Rng) -> DVec3 {
    dvec3(rng.f64(), rng.f64(), rng.f64()) * 2.0 - 1.0
}

/// One in four mirrors.
fn random_pose(rng: &mut Rng) -> DAffine3 {
    let scale = (random_vector(rng) * 0.3 + 0.9) * if rng.u8(..4) == 0 { -1.0 } else { 1.0 };
    let turn = DQuat::from_scaled_axis(random_vector(rng) * 3.0);
    DAffine3::from_scale_rotation_translation(scale, turn, random_vector(rng))
}

fn looking_from(eye: DVec3) -> Camera {
    Camera::look_at(eye, DVec3::ZERO, Lens::Perspective { vertical_angle: 0.7 }).unwrap()
}

/// Shows Y from -1.5 to 1.5, so a unit is 24 pixels.
fn plan_view() -> Camera {
    Camera::look_at(DVec3::Z * 5.0, DVec3::ZERO, Lens::Orthographic { height: 3.0 }).unwrap()
}

fn aliased() -> Settings {
    let mut settings = Settings::default();
    settings.antialiasing = Antialiasing::None;
    settings
}

fn draw_with(
    renderer: &mut Renderer,
    request: Request,
    camera: &Camera,
    of: &[OutputKind],
) -> Framebuffer {
    let mut frame = Framebuffer::new(WIDTH, HEIGHT, of).unwrap();
    renderer.render_world(&request.sky(&SKY), camera, &mut frame).unwrap();
    frame
}

fn draw(request: Request, camera: &Camera, outputs: &[OutputKind]) -> Framebuffer {
    draw_with(&mut Renderer::new(POOL.clone()), request, camera, outputs)
}

fn draw_all(world: &World, camera: &Camera) -> Framebuffer {
    draw(Request::new(world, &aliased()), camera, OutputKind::ALL)
}

/// The number of the pixel in which the [`plan_view`] shows a point.
fn at(x: f64, y: f64) -> usize {
    let pixel = plan_view().project(dvec3(x, y, 0.0), WIDTH, HEIGHT);
    pixel.y as usize * WIDTH as usize + pixel.x as usize
}

#[track_caller]
fn assert_same(a: &Framebuffer, b: &Framebuffer, outputs: &[OutputKind]) {
    for &output in outputs {
        assert!(!a.get::<u32>(output).is_empty(), "{output:?} is missing");
        assert!(a.get::<u32>(output) == b.get::<u32>(output), "{output:?} differs");
    }
}

#[track_caller]
fn assert_near(found: Vec3, expected: impl Into<Vec3>, tolerance: f32) {
    let expected = expected.into();
    assert!(found.abs_diff_eq(expected, tolerance), "{found} is not {expected}");
}

#[track_caller]
fn assert_says<T: std::fmt::Debug>(result: rastile::Result<T>, words: &str) {
    let error = result.unwrap_err();
    assert!(error.kind() == rastile::ErrorKind::Misuse, "{error}");
    assert!(error.to_string().contains(words), "{error}");
}
