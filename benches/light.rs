//! What shadows and occlusion cost at 1080p, on the embedded model or on `$RASTILE_MODEL`: in the
//! first frame, after an object has moved, and after the camera has.
#![allow(missing_docs)]

use std::sync::Arc;
use std::time::Instant;

use rastile::camera::Framing;
use rastile::environment::Environment;
use rastile::glam::{DAffine3, DVec3};
use rastile::load::Loader;
use rastile::pool::Pool;
use rastile::renderer::{Framebuffer, OutputKind, Renderer, Request, Settings};
use rastile::world::{Model, World};
use rastile::{Result, assets};

const WIDTH: u32 = 1920;
const HEIGHT: u32 = 1080;
const TURNS: usize = 6;
/// Each with whether it has shadows, and occlusion.
const CASES: [(&str, bool, bool); 3] =
    [("plain", false, false), ("shadows", true, false), ("occlusion", false, true)];

fn main() -> Result<()> {
    let pool = Arc::new(Pool::default());
    let loader = Loader::new(&pool);
    let path = std::env::var_os("RASTILE_MODEL");
    let scene = path.map_or_else(|| assets::model(&loader), |path| loader.model(path))?;
    let (panorama, mut world) = (assets::outdoors(&loader)?, World::new());
    let object = world.add(Model::new(scene, &pool)?);
    let camera = Framing::new(WIDTH, HEIGHT).fit_points(world.vertices()).camera();
    let step = DVec3::X * world.bounds().size().x / 100.0;
    let mut frame = Framebuffer::new(WIDTH, HEIGHT, &[OutputKind::Color])?;

    // The cases take turns, so that all meet the same noise.
    let mut best = [[f64::MAX; 3]; CASES.len()];
    for (turn, next) in
        camera.turntable(world.bounds().center(), 12).skip(1).take(TURNS).enumerate()
    {
        for (&(_, shadows, occlusion), best) in CASES.iter().zip(&mut best) {
            let mut settings = Settings::default();
            (settings.floor, settings.shadows, settings.ambient_occlusion) =
                (true, shadows, occlusion);
            // Both keep what they have found of the light, so a first frame needs new ones.
            let (sky, mut renderer) =
                (Environment::new(&panorama, &pool), Renderer::new(pool.clone()));
            let mut time = |world: &World, camera, best: &mut f64| -> Result<()> {
                let start = Instant::now();
                renderer.render_world(
                    &Request::new(world, &settings).sky(&sky),
                    camera,
                    &mut frame,
                )?;
                *best = best.min(1e3 * start.elapsed().as_secs_f64());
                Ok(())
            };
            time(&world, &camera, &mut best[0])?;
            world.set_pose(object, DAffine3::from_translation(step * turn as f64))?;
            time(&world, &camera, &mut best[1])?;
            time(&world, &next, &mut best[2])?;
        }
    }
    println!("{:>10} {:>14} {:>14} {:>14}", "ms", "first frame", "object moved", "camera moved");
    for ((name, ..), [first, object, camera]) in CASES.iter().zip(best) {
        println!("{name:>10} {first:>14.1} {object:>14.1} {camera:>14.1}");
    }
    Ok(())
}
