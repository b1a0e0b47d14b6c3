//! The second stage: one tile from its bins to the target, in memory that fits the cache.
//!
//! Visibility comes first. It leaves a list of spans, and in each sample the number of the last
//! primitive that hides what is under it. Shading then takes the spans in order, less the samples
//! that a later primitive hid. That one rule serves opaque and blended draws in any mixture.

use crossbeam_utils::CachePadded;

use super::frame::Work;
use super::geometry::Binner;
use super::resolve::{Colors, load_depths, store_depths};
use super::shade::Shading;
use super::stats::Stopwatch;
use super::visibility::{Call, Visibility};
use super::{ThreadStats, TileStats};
use crate::math::Simd;
use crate::pool::Cell;
use crate::raster::{BinEntry, PixelRect, TILE, TileGrid, merge_entries};
use crate::simd::dispatch;

/// With more spans than this, what is known so far is shaded, to bound the memory.
const MAX_SPANS: usize = 16_384;

/// A tile's part of the target.
pub(super) struct Destination<'a> {
    pub color: Option<Cell<'a>>,
    pub depth: Option<Cell<'a>>,
}

/// One thread's part of the stage.
pub(super) struct Painter {
    pub stats: ThreadStats,
    pub tiles: Vec<TileStats>,
    entries: Vec<BinEntry>,
    visibility: Visibility,
    shading: Shading,
    colors: Colors,
    stopwatch: Stopwatch,
}

impl Painter {
    pub fn new() -> Self {
        Self {
            stats: ThreadStats::default(),
            tiles: Vec::new(),
            entries: Vec::new(),
            visibility: Visibility::new(),
            shading: Shading::new(),
            colors: Colors::default(),
            stopwatch: Stopwatch::start(),
        }
    }

    pub fn begin_pass(&mut self, grid: TileGrid) {
        self.stats = ThreadStats::default();
        self.tiles.clear();
        self.tiles.reserve(grid.len());
    }

    pub fn draw_tile(
        &mut self,
        work: &Work,
        binners: &[CachePadded<Binner>],
        tile: usize,
        mut to: Destination,
    ) {
        let mut whole = Stopwatch::start();
        self.stopwatch = Stopwatch::start();
        self.entries.clear();
        for binner in binners.iter().filter(|binner| binner.active) {
            merge_entries(&mut self.entries, binner.bins.tile(tile));
        }
        let rect = work.grid.rect(tile);
        if work.pass.samples() == 1 || self.entries.is_empty() {
            dispatch!(work.level, |simd| self.draw::<_, 1>(simd, work, rect, &mut to));
        } else {
            dispatch!(work.level, |simd| self.draw::<_, 4>(simd, work, rect, &mut to));
        }
        let (corner, size) = (rect.min.as_uvec2(), TILE as u32);
        self.tiles.push(TileStats { corner, size, thread: 0, time: whole.lap() });
    }

    #[inline(always)]
    fn draw<S: Simd, const SAMPLES: usize>(
        &mut self,
        _: S,
        work: &Work,
        tile: PixelRect,
        to: &mut Destination,
    ) {
        self.visibility.begin_tile::<S, SAMPLES>(work.pass.clear_depth.unwrap_or(0.0));
        if let (None, Some(depths)) = (work.pass.clear_depth, &mut to.depth) {
            load_depths::<SAMPLES>(depths, &mut self.visibility.samples.depths);
        }
        self.colors.begin_tile(work.format);

        let mut next = 0;
        loop {
            while next < self.entries.len() && self.visibility.spans().len() < MAX_SPANS {
                let call = Call::new(work, self.entries[next].draw as usize, tile);
                next += self.visibility.add::<S, SAMPLES>(
                    &call,
                    &self.entries[next..],
                    &mut self.shading,
                );
            }
            self.stats.visibility += self.stopwatch.lap();
            if let Some(cell) = &mut to.color {
                self.shade::<S, SAMPLES>(work, tile, cell);
            }
            self.visibility.forget_spans();
            if next == self.entries.len() {
                break;
            }
        }

        if let Some(cell) = &mut to.color {
            self.colors.resolve::<S, SAMPLES>(work.pass.straight_alpha);
            self.colors.store::<SAMPLES>(cell);
        }
        if let Some(cell) = &mut to.depth {
            store_depths::<SAMPLES>(&self.visibility.samples.depths, cell);
        }
        self.stats.output += self.stopwatch.lap();
    }

    #[inline(always)]
    fn shade<S: Simd, const SAMPLES: usize>(
        &mut self,
        work: &Work,
        tile: PixelRect,
        cell: &mut Cell,
    ) {
        if !self.colors.started {
            let bare = self.visibility.bare_blocks::<S, SAMPLES>();
            self.colors.start::<S, SAMPLES>((work, tile), &bare, cell, &mut self.shading.batch);
            self.stats.background += self.stopwatch.lap();
        }
        for (draw, spans) in self.visibility.runs() {
            let call = Call::new(work, draw, tile);
            let source = (&self.visibility, spans);
            self.shading.shade::<S, SAMPLES>(&call, source, &mut self.colors, &mut self.stats);
        }
        self.stats.shading += self.stopwatch.lap();
    }
}
