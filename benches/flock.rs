//! One frame of the flock example, simulated and drawn: 10,000 boids at 720p, by thread count.

#[allow(dead_code, reason = "the mouse is not needed here")]
#[path = "../examples/flock/picture.rs"]
mod picture;
#[path = "../examples/flock/simulation.rs"]
mod simulation;

use std::sync::Arc;
use std::time::{Duration, Instant};

use criterion::Criterion;
use rastile::Target;
use rastile::pipeline::Pipeline;
use rastile::pool::Pool;
use simulation::{Flock, SETTLING_STEPS};

fn main() -> rastile::Result<()> {
    let mut criterion = Criterion::default().sample_size(20).configure_from_args();
    let (all, mut settled) = (Pool::default(), Flock::new(10_000));
    (0..SETTLING_STEPS).for_each(|_| settled.step(None, &all));
    let mut target = Target::new(1280, 720)?;

    let doublings = (0..).map(|power| 1 << power).take_while(|&threads| threads < all.threads());
    for threads in doublings.chain([all.threads()]) {
        let mut pipeline = Pipeline::new(Arc::new(Pool::new(threads)?));
        // Every frame is the same one, so that thread counts are compared on equal work.
        let mut frame = || -> Duration {
            let (mut flock, start) = (settled.clone(), Instant::now());
            flock.step(None, pipeline.pool());
            picture::draw(&flock, &mut pipeline, &mut target).expect("the flock should draw");
            start.elapsed()
        };
        criterion.bench_function(&format!("flock/{threads}"), |bencher| {
            bencher.iter_custom(|frames| (0..frames).map(|_| frame()).sum());
        });
    }
    criterion.final_summary();
    Ok(())
}
