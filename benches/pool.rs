//! The pool beside rayon: tile-sized tasks, an empty fork-join, and waking after idle.

use std::hint::black_box;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use criterion::Criterion;
use rastile::pool::Pool;
use rayon::prelude::*;

/// A 1080p frame in tiles of 64 pixels.
const TILES: usize = 510;

type Body<'a> = &'a (dyn Fn(usize) + Sync);
type ForEach<'a> = &'a dyn Fn(usize, Body<'_>);

/// Dependent arithmetic that takes very roughly this many microseconds.
fn work(seed: usize, microseconds: usize) {
    let step = |x: u64, _| (x ^ (x >> 29)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    black_box((0..microseconds * 700).fold(black_box(seed as u64), step));
}

/// The time from starting a loop on sleeping threads until two threads are inside it.
fn wake_up(for_each: ForEach<'_>) -> Duration {
    std::thread::sleep(Duration::from_millis(2));
    let (arrived, start) = (AtomicUsize::new(0), Instant::now());
    for_each(2, &|_| {
        arrived.fetch_add(1, Ordering::Relaxed);
        while arrived.load(Ordering::Relaxed) < 2 {
            std::thread::yield_now();
        }
    });
    start.elapsed()
}

fn measure(criterion: &mut Criterion, name: &str, threads: usize, for_each: ForEach<'_>) {
    for microseconds in [2, 20] {
        criterion.bench_function(&format!("tiles of {microseconds} us/{name}/{threads}"), |b| {
            b.iter(|| for_each(TILES, &|tile| work(tile, microseconds)));
        });
    }
    criterion.bench_function(&format!("empty fork-join/{name}/{threads}"), |b| {
        b.iter(|| for_each(threads, &|index| _ = black_box(index)));
    });
    if threads > 1 {
        criterion.bench_function(&format!("wake-up/{name}/{threads}"), |b| {
            b.iter_custom(|runs| (0..runs).map(|_| wake_up(for_each)).sum());
        });
    }
}

fn main() {
    let mut criterion = Criterion::default()
        .sample_size(30)
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(2))
        .configure_from_args();
    let cores = Pool::default().threads();
    // The second count is far more threads than cores, which should cost little.
    for threads in [cores, (32 * cores).min(Pool::MAX_THREADS)] {
        let ours = Pool::new(threads).expect("threads should start");
        measure(&mut criterion, "rastile", threads, &|count, body| ours.for_each(count, body));

        let theirs = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        let theirs = theirs.expect("threads should start");
        measure(&mut criterion, "rayon", threads, &|count, body| {
            theirs.install(|| (0..count).into_par_iter().for_each(body));
        });
    }
    criterion.final_summary();
}
