//! How a frame's time and working memory grow with triangles, draws, pixels and threads.
#![allow(missing_docs)]

use std::f32::consts::{PI, TAU};
use std::sync::Arc;
use std::time::Instant;

use rastile::camera::Framing;
use rastile::environment::Environment;
use rastile::glam::Vec3;
use rastile::load::Loader;
use rastile::pool::Pool;
use rastile::renderer::{Antialiasing, Model, Renderer, Settings};
use rastile::{Result, Target, assets};
use serde_json::json;

/// A GLB with `copies` spheres in a square, each of `4 * rings * rings` triangles.
fn spheres(rings: u32, copies: u32) -> Vec<u8> {
    let around = 2 * rings + 1;
    let point = |index: u32| {
        let (down, turn) =
            ((index / around) as f32 / rings as f32, (index % around) as f32 / (around - 1) as f32);
        Vec3::new(
            (PI * down).sin() * (TAU * turn).sin(),
            (PI * down).cos(),
            (PI * down).sin() * (TAU * turn).cos(),
        )
    };
    let points: Vec<Vec3> = (0..around * (rings + 1)).map(point).collect();
    let corners = (0..around * rings).filter(|index| index % around != around - 1);
    let indices: Vec<u32> = corners
        .flat_map(|at| [at, at + around, at + 1, at + 1, at + around, at + around + 1])
        .collect();
    let binary = [bytemuck::cast_slice::<_, u8>(&points), bytemuck::cast_slice(&indices)].concat();

    let side = copies.isqrt();
    let node =
        |copy: u32| json!({"mesh": 0, "translation": [2 * (copy % side), 2 * (copy / side), 0]});
    let mut text = json!({
        "asset": {"version": "2.0"},
        "nodes": (0..copies).map(node).collect::<Vec<_>>(),
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "NORMAL": 0}, "indices": 1}]}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": points.len()},
            {"bufferView": 0, "byteOffset": 12 * points.len(), "componentType": 5125, "type": "SCALAR", "count": indices.len()},
        ],
        "bufferViews": [{"buffer": 0, "byteLength": binary.len()}],
        "buffers": [{"byteLength": binary.len()}],
    })
    .to_string()
    .into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let word = |value: usize| (value as u32).to_le_bytes();
    let length = word(28 + text.len() + binary.len());
    [
        &b"glTF"[..],
        &word(2),
        &length,
        &word(text.len()),
        b"JSON",
        &text,
        &word(binary.len()),
        b"BIN\0",
        &binary,
    ]
    .concat()
}

/// The best time of a frame in milliseconds, and the share of it that no other thread could help with.
fn time_frame(
    renderer: &mut Renderer,
    model: &Model,
    sky: &Environment,
    target: &mut Target,
) -> Result<(f64, f64)> {
    let camera =
        Framing::new(target.width(), target.height()).fit(model.scene(), model.pose()).camera();
    let (mut settings, mut best) = (Settings::default(), (f64::MAX, 0.0));
    settings.antialiasing = Antialiasing::None;
    for _ in 0..12 {
        let start = Instant::now();
        renderer.render(model, sky, &camera, &settings, target)?;
        let seconds = start.elapsed().as_secs_f64();
        if 1e3 * seconds < best.0 {
            best = (1e3 * seconds, 1.0 - renderer.stats().parallel_time.as_secs_f64() / seconds);
        }
    }
    Ok(best)
}

fn main() -> Result<()> {
    let pool = Pool::default();
    let (loader, cores) = (Loader::new(&pool), pool.threads());
    let sky = Environment::new(&assets::studio(&loader)?, &pool);
    println!(
        "{:>10} {:>7} {:>10} {:>7} {:>8} {:>7} {:>8}",
        "triangles", "draws", "pixels", "threads", "ms", "serial", "MiB"
    );
    for (rings, copies, scale, threads) in [
        (474, 1, 1, cores),
        (1500, 1, 1, cores),
        (3, 10_000, 1, cores),
        (3, 100_000, 1, cores),
        (474, 1, 4, cores),
        (474, 1, 1, 64),
    ] {
        let model =
            Model::new(loader.model_from_bytes(&spheres(rings, copies), "spheres.glb")?, &pool)?;
        let mut target = Target::new(1920 * scale, 1080 * scale)?;
        let (ms, serial) = time_frame(
            &mut Renderer::new(Arc::new(Pool::new(threads)?)),
            &model,
            &sky,
            &mut target,
        )?;

        // Allocations are counted per thread, so memory is measured on one.
        let mut alone = Renderer::new(Arc::new(Pool::new(1)?));
        let memory =
            allocation_counter::measure(|| drop(time_frame(&mut alone, &model, &sky, &mut target)));
        let (triangles, mib) =
            (model.scene().triangle_count(), memory.bytes_max as f64 / f64::from(1 << 20));
        let size = format!("{}x{}", target.width(), target.height());
        println!(
            "{triangles:>10} {copies:>7} {size:>10} {threads:>7} {ms:>8.1} {:>6.1}% {mib:>8.1}",
            100.0 * serial
        );
    }
    Ok(())
}
