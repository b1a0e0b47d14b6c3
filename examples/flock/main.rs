//! A flock that follows the mouse. Space adds a thousand boids, and Esc closes the window.
//!
//! `cargo run --example flock -- -o flock.png` writes one frame instead, with no window.

mod picture;
mod simulation;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::{Duration, Instant};

use clap::Parser;
use minifb::{Key, KeyRepeat, MouseMode, Window, WindowOptions};
use rastile::pipeline::Pipeline;
use rastile::pool::Pool;
use rastile::{Target, export};
use simulation::Flock;

const MAX_BOIDS: usize = 200_000;
const WIDTH: u32 = 1280;
const HEIGHT: u32 = 720;

/// A flock that follows the mouse. Space adds a thousand boids, and Esc closes the window.
#[derive(Parser)]
struct Arguments {
    /// Write one frame to this file instead of opening a window
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// How many boids to start with
    #[arg(long, default_value_t = 10_000, value_parser = clap::value_parser!(u32).range(..=MAX_BOIDS as i64))]
    boids: u32,
    /// Threads that simulate and draw [default: the logical cores]
    #[arg(long)]
    threads: Option<usize>,
}

fn main() -> ExitCode {
    let Err(error) = run(Arguments::parse()) else { return ExitCode::SUCCESS };
    eprintln!("error: {error}");
    ExitCode::FAILURE
}

fn run(arguments: Arguments) -> Result<(), Box<dyn Error>> {
    let pool = arguments.threads.map_or_else(|| Ok(Pool::default()), Pool::new)?;
    let (flock, pipeline) = (Flock::new(arguments.boids as usize), Pipeline::new(Arc::new(pool)));
    match arguments.output {
        Some(path) => Ok(write_frame(flock, pipeline, &path)?),
        None => show(flock, pipeline),
    }
}

fn write_frame(mut flock: Flock, mut pipeline: Pipeline, path: &Path) -> rastile::Result<()> {
    (0..simulation::SETTLING_STEPS).for_each(|_| flock.step(None, pipeline.pool()));
    let mut target = Target::new(WIDTH, HEIGHT)?;
    picture::draw(&flock, &mut pipeline, &mut target)?;
    export::save(&target.to_image(), path)
}

fn show(mut flock: Flock, mut pipeline: Pipeline) -> Result<(), Box<dyn Error>> {
    let options = WindowOptions { resize: true, ..WindowOptions::default() };
    let mut window = Window::new("flock", WIDTH as usize, HEIGHT as usize, options)
        .map_err(|cause| format!("no display ({cause}); `-o FILE` writes a frame without one"))?;
    window.set_target_fps(60);
    let (mut target, mut pixels) = (Target::new(WIDTH, HEIGHT)?, Vec::new());
    let mut titled = Instant::now();

    while window.is_open() && !window.is_key_down(Key::Escape) {
        let start = Instant::now();
        if window.is_key_pressed(Key::Space, KeyRepeat::Yes) {
            flock.add((MAX_BOIDS - flock.boids.len()).min(1000));
        }
        let (width, height) = window.get_size();
        target.resize(width.max(1) as u32, height.max(1) as u32)?;
        let mouse = window.get_mouse_pos(MouseMode::Discard);
        flock.step(mouse.map(|pixel| picture::point_at(pixel.into(), &target)), pipeline.pool());
        picture::draw(&flock, &mut pipeline, &mut target)?;
        target.copy_to_0rgb(&mut pixels);

        if titled.elapsed() > Duration::from_millis(250) {
            let (boids, time) = (flock.boids.len(), start.elapsed());
            window
                .set_title(&format!("flock: {boids} boids, {time:.1?} a frame (Space adds more)"));
            titled = Instant::now();
        }
        window.update_with_buffer(&pixels, target.width() as usize, target.height() as usize)?;
    }
    Ok(())
}
