//! Where the time of a pass went.

use std::ops::AddAssign;
use std::time::{Duration, Instant};

/// Measurements of one or more passes.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Stats {
    /// How many primitives were submitted.
    pub primitives: u64,
    /// The time during which the pool had work: from the start to the end of each parallel stage.
    pub parallel_time: Duration,
    /// What each thread did, by its number in the pool.
    pub threads: Vec<ThreadStats>,
    /// The tiles of the last pass, in no order.
    pub tiles: Vec<TileStats>,
}

/// One thread's work, or the sum of all.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct ThreadStats {
    /// Time spent placing, culling and binning primitives.
    pub geometry: Duration,
    /// Time spent on coverage, depth tests and alpha tests.
    pub visibility: Duration,
    /// Time spent shading and blending fragments.
    pub shading: Duration,
    /// Time spent on the clear colour or the backdrop.
    pub background: Duration,
    /// Time spent resolving samples and writing tiles to the target.
    pub output: Duration,
    /// How many primitives survived culling.
    pub binned: u64,
    /// How many fragments passed the depth test when they arrived.
    pub passed: u64,
    /// How many fragments were shaded; `passed / shaded` is the overdraw that was avoided.
    pub shaded: u64,
    /// How many lanes the shaders ran; `shaded / lanes` is their occupancy.
    pub lanes: u64,
}

/// One tile's work.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct TileStats {
    /// Its top left pixel.
    pub corner: glam::UVec2,
    /// Its side in pixels. Tiles at the right and the bottom may reach past the target.
    pub size: u32,
    /// The number of the thread that drew it.
    pub thread: usize,
    /// How long it took.
    pub time: Duration,
}

impl Stats {
    /// The work of all threads together.
    pub fn total(&self) -> ThreadStats {
        let mut total = ThreadStats::default();
        self.threads.iter().for_each(|&thread| total += thread);
        total
    }

    /// Forgets everything, and keeps the memory.
    pub(super) fn clear(&mut self) {
        (self.primitives, self.parallel_time) = (0, Duration::ZERO);
        self.threads.fill(ThreadStats::default());
        self.tiles.clear();
    }
}

impl AddAssign for ThreadStats {
    fn add_assign(&mut self, other: Self) {
        self.geometry += other.geometry;
        self.visibility += other.visibility;
        self.shading += other.shading;
        self.background += other.background;
        self.output += other.output;
        self.binned += other.binned;
        self.passed += other.passed;
        self.shaded += other.shaded;
        self.lanes += other.lanes;
    }
}

/// Measures the time from each reading to the next.
pub(super) struct Stopwatch(Instant);

impl Stopwatch {
    pub fn start() -> Self {
        Self(Instant::now())
    }

    pub fn lap(&mut self) -> Duration {
        let start = std::mem::replace(&mut self.0, Instant::now());
        self.0 - start
    }
}
