//! The measurements of a benchmark, as JSON and as tables.

use std::time::Duration;

use serde_json::{Value, json};

use crate::pipeline::{Stats, ThreadStats};

const STAGES: [&str; 5] = ["geometry", "visibility", "shading", "background", "output"];

/// The frames that were timed at one thread count. All but `frames` are sums over them.
#[derive(Default)]
pub(super) struct Timings {
    /// The time of each frame in milliseconds, shortest first.
    frames: Vec<f64>,
    threads: Vec<ThreadStats>,
    total: ThreadStats,
    primitives: u64,
    parallel: Duration,
    longest_tile: Duration,
}

impl Timings {
    pub fn new(threads: usize) -> Self {
        Self { threads: vec![ThreadStats::default(); threads], ..Self::default() }
    }

    pub fn add(&mut self, time: Duration, stats: &Stats) {
        let time = time.as_secs_f64() * 1e3;
        self.frames.insert(self.frames.partition_point(|&other| other < time), time);
        self.threads.iter_mut().zip(&stats.threads).for_each(|(sum, &one)| *sum += one);
        self.total += stats.total();
        self.primitives += stats.primitives;
        self.parallel += stats.parallel_time;
        self.longest_tile += stats.tiles.iter().map(|tile| tile.time).max().unwrap_or_default();
    }

    pub fn as_json(&self) -> Value {
        let stages =
            |work: &ThreadStats| Value::from_iter(STAGES.into_iter().zip(self.stages(work)));
        json!({
            "threads": self.threads.len(),
            "median_ms": self.median(),
            "min_ms": self.frames.first(),
            "max_ms": self.frames.last(),
            "stages_ms": stages(&self.total),
            "threads_ms": Value::from_iter(self.threads.iter().map(stages)),
            "serial_share": self.serial_share(),
            "longest_tile_ms": self.mean(self.longest_tile),
            "culled_share": self.culled_share(),
            "overdraw": self.overdraw(),
            "lane_occupancy": self.lane_occupancy(),
        })
    }

    pub fn as_tables(runs: &[Self]) -> String {
        let mut lines = vec![row([
            "threads",
            "median ms",
            "min ms",
            "max ms",
            "frames/s",
            "speed-up",
            "serial",
        ])];
        lines.extend(runs.iter().map(|run| run.summary(runs[0].median())));
        let Some(last) = runs.last() else { return lines.concat() };
        lines.push("\nMilliseconds of a mean frame in the last run:".into());
        lines.push(row(["thread"].into_iter().chain(STAGES)));
        let labels = (0..last.threads.len()).map(|thread| thread.to_string()).chain(["all".into()]);
        for (label, work) in labels.zip(last.threads.iter().chain([&last.total])) {
            lines.push(row([label]
                .into_iter()
                .chain(last.stages(work).map(|ms| format!("{ms:.2}")))));
        }
        lines.push(format!(
            "\n{:.0}% of primitives culled, overdraw {:.2}, {:.0}% of lanes used, longest tile {:.2} ms",
            100.0 * last.culled_share(),
            last.overdraw(),
            100.0 * last.lane_occupancy(),
            last.mean(last.longest_tile),
        ));
        lines.join("\n")
    }

    fn summary(&self, first_median: f64) -> String {
        let median = self.median();
        row([
            self.threads.len().to_string(),
            format!("{median:.2}"),
            format!("{:.2}", self.frames[0]),
            format!("{:.2}", self.frames[self.frames.len() - 1]),
            format!("{:.1}", 1e3 / median),
            format!("{:.2}×", first_median / median),
            format!("{:.1}%", 100.0 * self.serial_share()),
        ])
    }

    fn median(&self) -> f64 {
        let count = self.frames.len();
        self.frames[(count - 1) / 2].midpoint(self.frames[count / 2])
    }

    /// Milliseconds a frame.
    fn mean(&self, sum: Duration) -> f64 {
        sum.as_secs_f64() * 1e3 / self.frames.len() as f64
    }

    fn stages(&self, work: &ThreadStats) -> [f64; 5] {
        [work.geometry, work.visibility, work.shading, work.background, work.output]
            .map(|sum| self.mean(sum))
    }

    /// The share of the time that was spent outside parallel stages.
    fn serial_share(&self) -> f64 {
        1.0 - self.parallel.as_secs_f64() * 1e3 / self.frames.iter().sum::<f64>()
    }

    fn culled_share(&self) -> f64 {
        ratio(self.primitives.saturating_sub(self.total.binned), self.primitives)
    }

    /// Fragments that passed the depth test for each one that was shaded.
    fn overdraw(&self) -> f64 {
        ratio(self.total.passed, self.total.shaded)
    }

    fn lane_occupancy(&self) -> f64 {
        ratio(self.total.shaded, self.total.lanes)
    }
}

fn ratio(part: u64, whole: u64) -> f64 {
    part as f64 / whole.max(1) as f64
}

fn row(cells: impl IntoIterator<Item: std::fmt::Display>) -> String {
    cells.into_iter().map(|cell| format!("{cell:>11}")).collect()
}
