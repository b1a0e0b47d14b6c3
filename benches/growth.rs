//! How a frame's time and working memory grow with triangles, draws, pixels and threads, and what it
//! costs to move every object.
#![allow(missing_docs)]

use std::f32::consts::{PI, TAU};
use std::sync::Arc;
use std::time::Instant;

use rastile::camera::Framing;
use rastile::environment::Environment;
use rastile::glam::{DAffine3, DQuat, DVec3, Vec3};
use rastile::load::Loader;
use rastile::pool::Pool;
use rastile::renderer::{Antialiasing, Renderer, Request, Settings};
use rastile::world::{Mesh, Model, Per, World};
use rastile::{Result, Target, assets};

/// A sphere of `4 * rings * rings` triangles.
fn sphere(rings: u32) -> Mesh {
    let around = 2 * rings + 1;
    let point = |index: u32| {
        let down = PI * (index / around) as f32 / rings as f32;
        let turn = TAU * (index % around) as f32 / (around - 1) as f32;
        Vec3::new(down.sin() * turn.sin(), down.cos(), down.sin() * turn.cos())
    };
    let points: Vec<Vec3> = (0..around * (rings + 1)).map(point).collect();
    let corners = (0..around * rings).filter(|index| index % around != around - 1);
    let cell = |at| [[at, at + around, at + 1], [at + 1, at + around, at + around + 1]];
    let mesh = Mesh::triangles(&points, &Vec::from_iter(corners.flat_map(cell)));
    mesh.normals(Per::Vertex, &points).material(Default::default())
}

/// Lays the objects out in a square, each turned by `angle`.
fn arrange(world: &mut World, angle: f64) -> Result<()> {
    let (objects, turn) = (Vec::from_iter(world.objects()), DQuat::from_rotation_y(angle));
    let side = objects.len().isqrt();
    objects.into_iter().enumerate().try_for_each(|(index, object)| {
        let place = DVec3::new((index % side) as f64, (index / side) as f64, 0.0) * 2.0;
        world.set_pose(object, DAffine3::from_rotation_translation(turn, place))
    })
}

/// The best time of a frame in milliseconds, and the share of it that no other thread could help
/// with: at rest, and with the time to move every object first. The two take turns.
fn time_frames(
    threads: usize,
    (world, sky): (&mut World, &Environment),
    target: &mut Target,
    turns: u32,
) -> Result<[(f64, f64); 2]> {
    let mut renderer = Renderer::new(Arc::new(Pool::new(threads)?));
    let camera =
        Framing::new(target.width(), target.height()).fit_points(world.vertices()).camera();
    let (mut settings, mut best) = (Settings::default(), [(f64::MAX, 0.0); 2]);
    settings.antialiasing = Antialiasing::None;
    for frame in 0..2 * turns {
        let (start, moves) = (Instant::now(), frame % 2 == 1);
        if moves {
            arrange(world, 1e-3 * f64::from(frame))?;
        }
        renderer.render_world(&Request::new(world, &settings).sky(sky), &camera, &mut *target)?;
        let (seconds, best) = (start.elapsed().as_secs_f64(), &mut best[usize::from(moves)]);
        if 1e3 * seconds < best.0 {
            *best = (1e3 * seconds, 1.0 - renderer.stats().parallel_time.as_secs_f64() / seconds);
        }
    }
    Ok(best)
}

fn main() -> Result<()> {
    let pool = Pool::default();
    let (sky, cores) =
        (Environment::new(&assets::studio(&Loader::new(&pool))?, &pool), pool.threads());
    println!(" triangles   draws     pixels threads       ms  serial      MiB  moving");
    for (rings, copies, scale, threads) in [
        (474, 1, 1, cores),
        (1500, 1, 1, cores),
        (3, 10_000, 1, cores),
        (3, 100_000, 1, cores),
        (474, 1, 4, cores),
        (474, 1, 1, 64),
    ] {
        let (model, mut world) = (Model::from_mesh(&sphere(rings), &pool)?, World::new());
        (0..copies).for_each(|_| _ = world.add(model.clone()));
        arrange(&mut world, 0.0)?;
        let mut target = Target::new(1920 * scale, 1080 * scale)?;
        let [(ms, serial), (moving, _)] =
            time_frames(threads, (&mut world, &sky), &mut target, 12)?;

        // Allocations are counted per thread, so memory is measured on one.
        let alone = || drop(time_frames(1, (&mut world, &sky), &mut target, 1));
        let mib = allocation_counter::measure(alone).bytes_max as f64 / f64::from(1 << 20);
        let triangles = model.scene().triangle_count() * copies;
        let size = format!("{}x{}", target.width(), target.height());
        println!(
            "{triangles:>10} {copies:>7} {size:>10} {threads:>7} {ms:>8.1} {:>6.1}% {mib:>8.1} {:>6.2}×",
            100.0 * serial,
            moving / ms
        );
    }
    Ok(())
}
