//! Spans: what coverage leaves for shading.

use std::ops::Range;

use crate::simd::Lanes;

/// The samples of one block that one primitive reached.
#[derive(Clone, Copy, Default)]
pub(super) struct Span {
    /// Sixteen bits, one per pixel, for each sample position.
    pub samples: u64,
    /// The primitive's place in the tile's list.
    pub owner: i32,
    /// Is added to the bits of its depths when they are tested. See `Draw::depth_tolerance`.
    pub slack: i16,
    pub block: u8,
    /// Whether the primitive shows its back. It is set only for the stencil test.
    pub back: bool,
}

impl Span {
    #[inline(always)]
    pub fn sample(&self, sample: usize) -> u16 {
        (self.samples >> (16 * sample)) as u16
    }

    /// The pixels with any sample.
    #[inline(always)]
    pub fn pixels<const SAMPLES: usize>(&self) -> u16 {
        (0..SAMPLES).fold(0, |pixels, sample| pixels | self.sample(sample))
    }
}

/// The part of `items` from `start` on, made at least `count` long. Lists are written past their
/// end, so that adding to them needs no branch.
#[inline(always)]
pub(super) fn room<T: Clone + Default>(items: &mut Vec<T>, start: usize, count: usize) -> &mut [T] {
    if items.len() < start + count {
        items.resize(start + start / 2 + 2 * count, T::default());
    }
    &mut items[start..]
}

/// Spans in the order of drawing.
#[derive(Default)]
pub(super) struct Spans {
    pub len: usize,
    pub items: Vec<Span>,
    /// The bits of each span's depths, one entry for each sample position. Only spans that await
    /// a late test or sorting have them.
    pub depths: Vec<Lanes<i32>>,
    /// The draw of each run of spans, and where the run ends.
    pub runs: Vec<(usize, usize)>,
}

impl Spans {
    pub fn clear(&mut self) {
        self.len = 0;
        self.runs.clear();
    }

    /// Room for `count` more spans, and for their depths if those are to be kept.
    #[inline(always)]
    pub fn spare<const SAMPLES: usize>(
        &mut self,
        count: usize,
        with_depths: bool,
    ) -> (&mut [Span], Option<&mut [Lanes<i32>]>) {
        let depths =
            with_depths.then(|| room(&mut self.depths, self.len * SAMPLES, count * SAMPLES));
        (room(&mut self.items, self.len, count), depths)
    }

    /// Gives the spans that were added since the last run to a draw.
    #[inline(always)]
    pub fn end_run(&mut self, draw: usize) {
        self.runs.pop_if(|(last, _)| *last == draw);
        self.runs.push((draw, self.len));
    }

    /// The spans of each draw, in order.
    pub fn runs(&self) -> impl Iterator<Item = (usize, &[Span])> {
        let starts = std::iter::once(0).chain(self.runs.iter().map(|&(_, end)| end));
        self.runs.iter().zip(starts).map(|(&(draw, end), start)| (draw, &self.items[start..end]))
    }

    /// Drops, with their depths, the spans from `first` on that lie outside `blocks`.
    pub fn retain(&mut self, first: usize, blocks: Range<usize>, samples: usize) {
        let first_run = self.runs.partition_point(|&(_, end)| end <= first);
        let (mut next, mut kept, mut runs) = (first, first, first_run);
        for run in first_run..self.runs.len() {
            let (draw, end) = self.runs[run];
            for index in next..end {
                if blocks.contains(&self.items[index].block.into()) {
                    self.items[kept] = self.items[index];
                    self.depths.copy_within(index * samples..(index + 1) * samples, kept * samples);
                    kept += 1;
                }
            }
            let start = runs.checked_sub(1).map_or(0, |last| self.runs[last].1);
            (self.runs[runs], next) = ((draw, kept), end);
            runs += usize::from(kept > start);
        }
        self.runs.truncate(runs);
        self.len = kept;
    }
}
