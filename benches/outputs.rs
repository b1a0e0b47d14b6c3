//! What ground truth adds to a frame of 1080p, on the embedded model and on `$RASTILE_MODEL`.
#![allow(missing_docs)]

use std::sync::Arc;
use std::time::Instant;

use rastile::camera::Framing;
use rastile::environment::Environment;
use rastile::load::Loader;
use rastile::pool::Pool;
use rastile::renderer::OutputKind::{Color, Depth, Ids, Normals};
use rastile::renderer::{Antialiasing, Framebuffer, OutputKind, Renderer, Request, Settings};
use rastile::world::{Model, World};
use rastile::{Result, assets};

const WIDTH: u32 = 1920;
const HEIGHT: u32 = 1080;
const CASES: [(&str, &[OutputKind]); 4] = [
    ("colour", &[Color]),
    ("colour, depth, normals and ids", &[Color, Depth, Normals, Ids]),
    ("everything", OutputKind::ALL),
    ("depth", &[Depth]),
];

fn main() -> Result<()> {
    let pool = Arc::new(Pool::default());
    let loader = Loader::new(&pool);
    let path = std::env::var_os("RASTILE_MODEL");
    let scene = path.map_or_else(|| assets::model(&loader), |path| loader.model(path))?;
    let sky = Environment::new(&assets::outdoors(&loader)?, &pool);
    let mut world = World::new();
    world.add(Model::new(scene, &pool)?);
    let camera = Framing::new(WIDTH, HEIGHT).fit_points(world.vertices()).camera();
    let (mut renderer, mut settings) = (Renderer::new(pool.clone()), Settings::default());

    for antialiasing in [Antialiasing::None, Antialiasing::Msaa4] {
        settings.antialiasing = antialiasing;
        let request = Request::new(&world, &settings).sky(&sky);
        let frames = CASES.map(|(_, outputs)| Framebuffer::new(WIDTH, HEIGHT, outputs));
        let mut frames = frames.into_iter().collect::<Result<Vec<_>>>()?;
        // The cases take turns, so that all meet the same noise.
        let mut best = [f64::MAX; CASES.len()];
        for _ in 0..40 {
            for (frame, best) in frames.iter_mut().zip(&mut best) {
                let start = Instant::now();
                renderer.render_world(&request, &camera, frame)?;
                *best = best.min(1e3 * start.elapsed().as_secs_f64());
            }
        }
        println!("anti-aliasing: {antialiasing:?}");
        for ((name, _), ms) in CASES.iter().zip(best) {
            println!("{name:>32} {ms:>7.1} ms {:>5.2}×", ms / best[0]);
        }
    }
    Ok(())
}
