//! Loading, drawing, resizing, cancelling and changing the thread count, thousands of times over.
//!
//! It is a program of its own, so that no other test's memory or threads are counted.
#![cfg(target_os = "linux")]

use std::sync::Arc;

use rastile::camera::Framing;
use rastile::environment::Environment;
use rastile::glam::Vec3;
use rastile::load::Loader;
use rastile::pool::{Job, Pool};
use rastile::renderer::{Model, Renderer, Settings};
use rastile::{ErrorKind, Target};

const TETRAHEDRON: &[u8] =
    b"v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";

fn status(field: &str) -> u64 {
    let text = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = text.lines().find_map(|line| line.strip_prefix(field)).unwrap();
    line.split_whitespace().next().unwrap().parse().unwrap()
}

fn round(random: &mut fastrand::Rng, sky: &Environment, target: &mut Target) {
    let pool = Arc::new(Pool::new(random.usize(1..6)).unwrap());
    let load = || {
        let shared = Arc::clone(&pool);
        Job::start(&pool, move |progress| {
            let loader = Loader::new(&shared).progress(progress.clone());
            Model::new(loader.model_from_bytes(TETRAHEDRON, "shape.obj")?, &shared)
        })
    };
    let (abandoned, wanted) = (load(), load());
    abandoned.cancel();
    assert!(abandoned.wait().err().is_none_or(|error| error.kind() == ErrorKind::Cancelled));
    let model = wanted.wait().unwrap();

    let mut renderer = Renderer::new(pool);
    for _ in 0..2 {
        let (width, height) = (random.u32(1..200), random.u32(1..200));
        target.resize(width, height).unwrap();
        let camera = Framing::new(width, height).fit(model.scene(), model.pose()).camera();
        renderer.render(&model, sky, &camera, &Settings::default(), target).unwrap();
    }
}

#[test]
#[ignore = "takes some ten seconds"]
fn memory_and_threads_stay_level() {
    let (mut random, mut target) = (fastrand::Rng::with_seed(1), Target::new(1, 1).unwrap());
    let sky = Environment::uniform(Vec3::ONE, &Pool::default());
    let mut rounds = |count: usize| {
        (0..count).for_each(|_| round(&mut random, &sky, &mut target));
        (status("VmRSS:"), status("Threads:"))
    };
    let ((early_kib, early_threads), (late_kib, late_threads)) = (rounds(500), rounds(3000));
    // The last pool's threads may still be on their way out.
    assert!(late_threads <= early_threads + 6, "{early_threads} threads became {late_threads}");
    assert!(late_kib < early_kib + 32 * 1024, "{early_kib} KiB became {late_kib}");
}
