//! The second stage: one tile from its bins to the target, in memory that fits the cache.
//!
//! Visibility comes first. It leaves a list of spans, and in each sample the number of the last
//! primitive that hides what is under it. Shading then takes the spans in order, less the samples
//! that a later primitive hid. That one rule serves opaque and blended draws in any mixture.
//!
//! Draws that sort by depth come last, in the same two steps with the sorting between them.

use std::sync::atomic::Ordering;

use crossbeam_utils::CachePadded;

use super::call::Call;
use super::frame::Work;
use super::geometry::Binner;
use super::occlusion::cull_hidden;
use super::resolve::Colors;
use super::shade::Shading;
use super::sort::Sorter;
use super::stats::Stopwatch;
use super::transfer::{Destination, fill, store};
use super::visibility::{Samples, Visibility, clear_plane};
use super::{ThreadStats, TileStats};
use crate::math::Simd;
use crate::raster::{BLOCKS, BinEntry, PixelRect, Rules, TILE, TileGrid, merge_entries};
use crate::shader::MAX_ATTACHMENTS;
use crate::simd::{dispatch, outlined, set_bits};

/// With more spans than this, what is known so far is shaded, to bound the memory.
const MAX_SPANS: usize = 16_384;
/// With more spans than this to sort, the tile is sorted a part at a time.
const MAX_SORTED_SPANS: usize = 32_768;

/// A tile's two lists of entries.
const IN_ORDER: usize = 0;
const SORTED: usize = 1;

/// One thread's part of the stage.
pub(super) struct Painter {
    pub stats: ThreadStats,
    pub tiles: Vec<TileStats>,
    entries: [Vec<BinEntry>; 2],
    sorter: Sorter,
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
            entries: Default::default(),
            sorter: Sorter::default(),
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
        let [in_order, sorted] = &mut self.entries;
        in_order.clear();
        sorted.clear();
        for binner in binners.iter().filter(|binner| binner.active) {
            merge_entries(in_order, binner.bins.tile(tile));
        }
        let is_idle = in_order.is_empty() && !to.keeps_samples();
        if work.summary.sorts() {
            sorted.extend(in_order.extract_if(.., |entry| work.plans[entry.draw as usize].sorted));
        }
        let rect = work.grid.rect(tile);
        if work.pass.samples() == 1 || is_idle {
            dispatch!(work.level, |simd| self.draw::<_, 1>(simd, (work, rect), is_idle, &mut to));
        } else {
            // The first samples come last, since theirs is the round that overwrites the pixels.
            for pattern in work.pass.antialiasing.patterns().iter().rev() {
                let rules = Rules { offsets: &pattern.offsets, ..work.rules };
                let work = &Work { pattern, rules, ..*work };
                dispatch!(work.level, |simd| self.draw::<_, 4>(simd, (work, rect), false, &mut to));
            }
        }
        let (corner, size) = (rect.min.as_uvec2(), TILE as u32);
        self.tiles.push(TileStats { corner, size, thread: 0, time: whole.lap() });
    }

    /// Draws one round of samples. An idle tile has nothing to draw, and needs no planes.
    #[inline(always)]
    fn draw<S: Simd, const SAMPLES: usize>(
        &mut self,
        _: S,
        place @ (work, tile): (&Work, PixelRect),
        is_idle: bool,
        to: &mut Destination,
    ) {
        self.shading.batch.output.integers = work.framebuffer.integers;
        for (colors, slot) in self.colors.iter_mut().zip(&work.framebuffer.slots) {
            colors.begin_tile(slot.format);
        }
        self.load_depth_stencil::<S, SAMPLES>(work, is_idle, to);
        if !is_idle {
            self.visibility.begin_tile::<S, SAMPLES>();
            self.draw_in_order::<S, SAMPLES>(place, to);
            self.draw_sorted::<S, SAMPLES>(place, to);
            self.store_depth_stencil::<S, SAMPLES>(work, to);
        }

        for (index, surface) in to.colors.iter_mut().enumerate() {
            let Some(surface) = surface else { continue };
            let (colors, slot) = (&mut self.colors[index], &work.framebuffer.slots[index]);
            if !colors.started {
                let is_whole =
                    is_idle || (work.pattern.count <= SAMPLES && !surface.keeps_samples());
                if is_whole && colors.bypass::<S>(slot, surface) {
                    continue;
                }
                self.stats.output += self.stopwatch.lap();
                let scratch = &mut self.shading.batch;
                colors.start::<S, SAMPLES>((work, slot, tile), &[u16::MAX; _], surface, scratch);
                self.stats.background += self.stopwatch.lap();
            }
            colors.finish::<S, SAMPLES>(work, slot, surface);
        }
        self.stats.output += self.stopwatch.lap();
    }

    /// Clears or loads the depths and the stencil values. An idle tile clears the target's at once.
    #[inline(always)]
    fn load_depth_stencil<S: Simd, const SAMPLES: usize>(
        &mut self,
        work: &Work,
        is_idle: bool,
        to: &mut Destination,
    ) {
        let (Samples { depths, stencil, .. }, pass) = (&mut *self.visibility.samples, work.pass);
        for (plane, clear, surface, is_tested) in [
            (depths, pass.clear_depth.map(|depth| depth.to_bits() as i32), &mut to.depth, true),
            (
                stencil,
                pass.clear_stencil.map(i32::from),
                &mut to.stencil,
                work.summary.uses_stencil(),
            ),
        ] {
            match (clear, surface) {
                (Some(value), Some(surface)) if is_idle => fill::<S>(surface, &[value]),
                _ if is_idle => {}
                (None, Some(surface)) => {
                    surface.load(std::slice::from_mut(plane), SAMPLES, work.pattern.round);
                }
                (Some(value), surface) if is_tested || surface.is_some() => {
                    clear_plane::<S, SAMPLES>(plane, value);
                }
                _ => {}
            }
        }
    }

    #[inline(always)]
    fn store_depth_stencil<S: Simd, const SAMPLES: usize>(
        &self,
        work: &Work,
        to: &mut Destination,
    ) {
        let Samples { depths, stencil, .. } = &*self.visibility.samples;
        for (plane, surface) in [(depths, &mut to.depth), (stencil, &mut to.stencil)] {
            let (Some(surface), planes) = (surface, std::slice::from_ref(plane)) else { continue };
            surface.save(planes, work.pattern.round);
            if work.pattern.round == 0 {
                store::<S>(planes, SAMPLES, surface);
            }
        }
    }

    #[inline(always)]
    fn draw_in_order<S: Simd, const SAMPLES: usize>(
        &mut self,
        place: (&Work, PixelRect),
        to: &mut Destination,
    ) {
        let (mut next, end) = (0, self.entries[IN_ORDER].len());
        let mut culled_up_to = 0;
        self.shading.batch.is_reproducible = true;
        while next < end {
            if next >= culled_up_to {
                culled_up_to = self.cull_next_draw::<S, SAMPLES>(place, next);
            }
            next += self.cover::<S, SAMPLES>(place, (IN_ORDER, next), true);
            let is_full = self.visibility.spans.len >= MAX_SPANS;
            self.shading.batch.is_reproducible &= !is_full;
            if next == end || is_full {
                self.shade::<S, SAMPLES>(place, to);
            }
        }
    }

    /// Culls what is hidden of the draw whose entries start at `next`, and returns where they end.
    #[inline(always)]
    fn cull_next_draw<S: Simd, const SAMPLES: usize>(
        &mut self,
        (work, tile): (&Work, PixelRect),
        next: usize,
    ) -> usize {
        let entries = &mut self.entries[IN_ORDER][next..];
        let draw = entries[0].draw;
        let count = entries.iter().take_while(|entry| entry.draw == draw).count();
        // A second round of samples would need the entries whole.
        if next > 0 && work.draws[draw as usize].proxy.is_some() && work.pattern.count <= 4 {
            let call = Call::new(work, draw as usize, tile);
            cull_hidden::<S, SAMPLES>(
                &call,
                &self.visibility.samples.depths,
                &mut entries[..count],
            );
        }
        next + count
    }

    /// Sorting needs all spans of a block at once. If the tile has too many, the later half of its
    /// blocks is dropped, as often as it takes, and the draws are covered again for those. They
    /// change no depths, so that gives the same spans.
    #[inline(always)]
    fn draw_sorted<S: Simd, const SAMPLES: usize>(
        &mut self,
        place: (&Work, PixelRect),
        to: &mut Destination,
    ) {
        let (end, primitives) = (self.entries[SORTED].len(), self.visibility.primitive_count);
        let reversed = place.0.summary.is_reversed(place.0.pass.clear_depth);
        let mut blocks = 0..BLOCKS;
        self.shading.batch.is_reproducible = false;
        while end > 0 && !blocks.is_empty() {
            self.visibility.primitive_count = primitives;
            let mut next = 0;
            while next < end {
                let first_new = self.visibility.spans.len;
                next += self.cover::<S, SAMPLES>(place, (SORTED, next), blocks.start == 0);
                let spans = &mut self.visibility.spans;
                if blocks.len() < BLOCKS {
                    spans.retain(first_new, blocks.clone(), SAMPLES);
                }
                while spans.len > MAX_SORTED_SPANS && blocks.len() > 1 {
                    blocks.end -= blocks.len() / 2;
                    spans.retain(0, blocks.clone(), SAMPLES);
                }
                if next == end || spans.len > MAX_SORTED_SPANS {
                    self.sorter.sort::<S, SAMPLES>(spans, reversed);
                    self.shade::<S, SAMPLES>(place, to);
                }
            }
            blocks = blocks.end..BLOCKS;
        }
    }

    /// Finds the spans of a few entries of one list, from `next` on, and returns how many entries
    /// that was. Their samples are counted if the pass asks for it and they are `fresh`.
    #[inline(always)]
    fn cover<S: Simd, const SAMPLES: usize>(
        &mut self,
        (work, tile): (&Work, PixelRect),
        (list, next): (usize, usize),
        fresh: bool,
    ) -> usize {
        outlined!(S, {
            let (entries, first) = (&self.entries[list][next..], self.visibility.spans.len);
            let call = Call::new(work, entries[0].draw as usize, tile);
            let taken = self.visibility.add::<S, SAMPLES>(&call, entries, &mut self.shading);
            let spans = &mut self.visibility.spans;
            if fresh && let Some(total) = work.samples_passed.get(call.number) {
                let (new, distinct) = (&spans.items[first..spans.len], work.pattern.distinct());
                let counts =
                    new.iter().map(|span| u64::from((span.samples & distinct).count_ones()));
                total.fetch_add(counts.sum(), Ordering::Relaxed);
            }
            if call.plan.written == 0 {
                spans.len = first;
            } else if spans.len > first {
                spans.end_run(call.number);
            }
            taken
        })
    }

    /// Shades the spans that were found so far, and forgets them.
    #[inline(always)]
    fn shade<S: Simd, const SAMPLES: usize>(
        &mut self,
        (work, tile): (&Work, PixelRect),
        to: &mut Destination,
    ) {
        outlined!(S, {
            self.stats.visibility += self.stopwatch.lap();
            let runs = self.visibility.spans.runs();
            let mut bare = None;
            for index in set_bits(runs.fold(0, |all, (draw, _)| all | work.plans[draw].written)) {
                if let (colors @ Colors { started: false, .. }, Some(surface)) =
                    (&mut self.colors[index], &mut to.colors[index])
                {
                    let blocks = match bare {
                        Some(blocks) => blocks,
                        None => *bare.insert(self.visibility.bare_blocks::<S, SAMPLES>()),
                    };
                    let place = (work, &work.framebuffer.slots[index], tile);
                    colors.start::<S, SAMPLES>(place, &blocks, surface, &mut self.shading.batch);
                }
            }
            self.stats.background += self.stopwatch.lap();
            for (draw, spans) in self.visibility.spans.runs() {
                let (call, source) = (Call::new(work, draw, tile), (&self.visibility, spans));
                self.shading.shade::<S, SAMPLES>(&call, source, &mut self.colors, &mut self.stats);
            }
            self.visibility.spans.clear();
            self.stats.shading += self.stopwatch.lap();
        });
    }
}
