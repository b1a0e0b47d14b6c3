//! The second stage: one tile from its bins to the target, in memory that fits the cache.
//!
//! Visibility comes first. It leaves a list of spans, and in each sample the number of the last
//! primitive that hides what is under it. Shading then takes the spans in order, less the samples
//! that a later primitive hid. That one rule serves opaque and blended draws in any mixture.

use crossbeam_utils::CachePadded;

use super::call::Call;
use super::frame::Work;
use super::geometry::Binner;
use super::resolve::Colors;
use super::shade::Shading;
use super::stats::Stopwatch;
use super::transfer::{Destination, fill, load, store};
use super::visibility::Visibility;
use super::{ThreadStats, TileStats};
use crate::math::Simd;
use crate::raster::{BinEntry, PixelRect, TILE, TileGrid, merge_entries};
use crate::shader::MAX_ATTACHMENTS;
use crate::simd::{dispatch, set_bits};

/// With more spans than this, what is known so far is shaded, to bound the memory.
const MAX_SPANS: usize = 16_384;

/// One thread's part of the stage.
pub(super) struct Painter {
    pub stats: ThreadStats,
    pub tiles: Vec<TileStats>,
    entries: Vec<BinEntry>,
    visibility: Visibility,
    shading: Shading,
    colors: [Colors; MAX_ATTACHMENTS],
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
            colors: Default::default(),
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
        self.shading.batch.output.integers = work.framebuffer.integers;
        for (colors, slot) in self.colors.iter_mut().zip(&work.framebuffer.slots) {
            colors.begin_tile(slot.format);
        }
        if !self.entries.is_empty() {
            self.draw_entries::<S, SAMPLES>(work, tile, to);
        } else if let (Some(depth), Some(cell)) = (work.pass.clear_depth, &mut to.depth) {
            fill::<S>(cell, &[depth.to_bits() as i32]);
        }

        for (index, cell) in to.colors.iter_mut().enumerate() {
            let Some(cell) = cell else { continue };
            let (colors, slot) = (&mut self.colors[index], &work.framebuffer.slots[index]);
            if !colors.started {
                if colors.bypass::<S>(slot, cell) {
                    continue;
                }
                self.stats.output += self.stopwatch.lap();
                let (place, scratch) = ((work.level, slot, tile), &mut self.shading.batch);
                colors.start::<S, SAMPLES>(place, &[u16::MAX; _], cell, scratch);
                self.stats.background += self.stopwatch.lap();
            }
            colors.resolve::<S, SAMPLES>(slot.straight_alpha);
            colors.store::<S, SAMPLES>(cell);
        }
        self.stats.output += self.stopwatch.lap();
    }

    #[inline(always)]
    fn draw_entries<S: Simd, const SAMPLES: usize>(
        &mut self,
        work: &Work,
        tile: PixelRect,
        to: &mut Destination,
    ) {
        self.visibility.begin_tile::<S, SAMPLES>(work.pass.clear_depth.unwrap_or(0.0));
        if let (None, Some(cell)) = (work.pass.clear_depth, &mut to.depth) {
            load(cell, std::slice::from_mut(&mut self.visibility.samples.depths), SAMPLES);
        }
        let mut next = 0;
        while next < self.entries.len() {
            while next < self.entries.len() && self.visibility.spans().len() < MAX_SPANS {
                let call = Call::new(work, self.entries[next].draw as usize, tile);
                next += self.visibility.add::<S, SAMPLES>(
                    &call,
                    &self.entries[next..],
                    &mut self.shading,
                );
            }
            self.stats.visibility += self.stopwatch.lap();
            self.shade::<S, SAMPLES>(work, tile, to);
            self.visibility.forget_spans();
        }
        if let Some(cell) = &mut to.depth {
            store::<S>(std::slice::from_ref(&self.visibility.samples.depths), SAMPLES, cell);
        }
    }

    #[inline(always)]
    fn shade<S: Simd, const SAMPLES: usize>(
        &mut self,
        work: &Work,
        tile: PixelRect,
        to: &mut Destination,
    ) {
        let written =
            self.visibility.runs().fold(0, |all, (draw, _)| all | work.plans[draw].written);
        let mut bare = None;
        for index in set_bits(written) {
            if let (colors @ Colors { started: false, .. }, Some(cell)) =
                (&mut self.colors[index], &mut to.colors[index])
            {
                let blocks = match bare {
                    Some(blocks) => blocks,
                    None => *bare.insert(self.visibility.bare_blocks::<S, SAMPLES>()),
                };
                let place = (work.level, &work.framebuffer.slots[index], tile);
                colors.start::<S, SAMPLES>(place, &blocks, cell, &mut self.shading.batch);
            }
        }
        self.stats.background += self.stopwatch.lap();
        for (draw, spans) in self.visibility.runs() {
            let call = Call::new(work, draw, tile);
            let source = (&self.visibility, spans);
            self.shading.shade::<S, SAMPLES>(&call, source, &mut self.colors, &mut self.stats);
        }
        self.stats.shading += self.stopwatch.lap();
    }
}
