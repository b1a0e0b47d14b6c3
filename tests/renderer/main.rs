//! The renderer through its public API, on scenes that are built here.

mod channels;
mod coplanar;
mod cuts;
mod edges;
mod exposure;
mod frames;
mod glass;
mod gltf;
mod lights;
mod materials;
mod occlusion;
mod scenes;
mod shadows;
mod textures;
mod views;

use std::sync::Arc;

use rastile::camera::{Camera, Lens};
use rastile::environment::Environment;
use rastile::glam::{DVec3, Vec3, Vec4};
use rastile::pool::Pool;
use rastile::renderer::{Antialiasing, Background, Model, Renderer, Settings, ToneMap};
use rastile::{Format, Target};

/// Odd, so that one pixel's centre is on the view axis.
const SIZE: u32 = 65;

/// All that a picture takes. It starts as a view down -Z of the square from -2 to 2, under a sky
/// of 1, in scene light over nothing.
struct Studio {
    renderer: Renderer,
    sky: Environment,
    camera: Camera,
    settings: Settings,
}

impl Studio {
    fn new() -> Self {
        let pool = Arc::new(Pool::new(2).unwrap());
        let mut settings = Settings::default();
        (settings.tone_map, settings.antialiasing) = (ToneMap::None, Antialiasing::None);
        settings.background = Background::Transparent;
        Self {
            sky: white_sky().clone(),
            renderer: Renderer::new(pool),
            camera: flat_view(DVec3::Z),
            settings,
        }
    }

    /// With no light at all.
    fn dark() -> Self {
        let mut studio = Self::new();
        studio.settings.image_light = false;
        studio
    }

    fn draw_into(&mut self, model: &Model, target: &mut Target) {
        self.renderer.render(model, &self.sky, &self.camera, &self.settings, target).unwrap();
    }

    fn draw(&mut self, model: &Model) -> Picture {
        let mut target = Target::with_format(SIZE, SIZE, Format::Float).unwrap();
        self.draw_into(model, &mut target);
        let pixels = target.to_float_image().pixels().map(|pixel| Vec4::from(pixel.0)).collect();
        Picture { pixels, camera: self.camera }
    }

    fn without_and_with_shadows(&mut self, model: &Model) -> [Picture; 2] {
        [false, true].map(|shadows| {
            self.settings.shadows = shadows;
            self.draw(model)
        })
    }
}

fn white_sky() -> &'static Environment {
    static SKY: std::sync::OnceLock<Environment> = std::sync::OnceLock::new();
    SKY.get_or_init(|| Environment::uniform(Vec3::ONE, &Pool::default()))
}

fn flat_view(from: DVec3) -> Camera {
    Camera::look_at(from * 10.0, DVec3::ZERO, Lens::Orthographic { height: 4.0 }).unwrap()
}

fn perspective_view(eye: DVec3) -> Camera {
    Camera::look_at(eye, DVec3::ZERO, Lens::Perspective { vertical_angle: 0.8 }).unwrap()
}

struct Picture {
    pixels: Vec<Vec4>,
    camera: Camera,
}

impl Picture {
    /// The pixel that a point of the world falls in.
    fn at(&self, x: f64, y: f64, z: f64) -> Vec4 {
        let pixel = self.camera.project(DVec3::new(x, y, z), SIZE, SIZE);
        self.pixels[pixel.y as usize * SIZE as usize + pixel.x as usize]
    }

    fn middle(&self) -> Vec4 {
        self.pixels[self.pixels.len() / 2]
    }

    fn covered(&self) -> impl Iterator<Item = Vec3> {
        self.pixels.iter().filter(|pixel| pixel.w > 0.0).map(|pixel| pixel.truncate())
    }
}

#[track_caller]
fn assert_near(found: Vec4, expected: impl Into<Vec3>, tolerance: f32) {
    let expected = expected.into();
    assert!(found.truncate().abs_diff_eq(expected, tolerance), "{found} is not {expected}");
}
