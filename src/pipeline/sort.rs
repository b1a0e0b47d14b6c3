//! Ordering spans so that each sample gets its fragments from far to near.
//!
//! Blocks are independent, and most need nothing: their spans do not overlap, or came in order.
//! In any other, the spans are sorted by the depth of one sample each, which is right unless
//! surfaces cross. Where they do, the samples that would come too early are split off and wait.
//!
//! Shading is fast only for many spans of one draw at a time. So the result is cut into waves,
//! within which the order of submission is good enough, and the tile is shaded wave by wave.

use super::spans::{Span, Spans};
use crate::math::{I32, Mask, Simd};
use crate::raster::BLOCKS;
use crate::simd::{LANES, Lanes, outlined};

const NONE: u32 = u32::MAX;
/// So many layers in one plane keep their order, if their draws have a depth tolerance.
const MAX_RANK: i32 = 8;

/// Some samples of a span that have yet to find their place.
#[derive(Clone, Copy)]
struct Part {
    /// The distance of one of the span's samples.
    distance: i32,
    span: u32,
    samples: u64,
    /// Those with a fragment later in the list that must be drawn before them.
    blocked: u64,
}

/// Some samples of a span that are shaded after the first wave.
#[derive(Clone, Copy)]
struct Deferred {
    /// The wave, and below it the span.
    order: u64,
    samples: u64,
}

/// The depths of a list of spans, as numbers that grow with the distance.
#[derive(Clone, Copy)]
struct Distances<'a, const SAMPLES: usize> {
    depths: &'a [[Lanes<i32>; SAMPLES]],
    flipped_bits: i32,
}

impl<const SAMPLES: usize> Distances<'_, SAMPLES> {
    #[inline(always)]
    fn get<S: Simd>(&self, span: u32, sample: usize) -> I32<S> {
        I32::load(&self.depths[span as usize][sample]) ^ self.flipped_bits
    }

    /// That of the first of `samples`.
    #[inline(always)]
    fn first(&self, span: u32, samples: u64) -> i32 {
        let bit = samples.trailing_zeros() as usize;
        self.depths[span as usize][bit / LANES % SAMPLES][bit % LANES] ^ self.flipped_bits
    }
}

/// For sixteen samples, the fragment that must be drawn first of those seen so far.
#[derive(Clone, Copy)]
struct Leader<S: Simd> {
    distance: I32<S>,
    span: I32<S>,
}

impl<S: Simd> Leader<S> {
    #[inline(always)]
    fn none() -> Self {
        Self { distance: I32::splat(-1), span: I32::splat(0) }
    }

    /// The samples in which a span's fragment must be drawn before the leader. It takes the lead
    /// in those of them that are `present`.
    #[inline(always)]
    fn challenge(&mut self, span: u32, distance: I32<S>, present: u16) -> u16 {
        let span = I32::splat(span as i32);
        let first = distance.gt(self.distance) | (distance.eq(self.distance) & span.lt(self.span));
        let leads = first & Mask::from_bits(present);
        self.distance = distance.if_else(leads, self.distance);
        self.span = span.if_else(leads, self.span);
        first.to_bits()
    }
}

/// The wave that a block is in, the samples that it has there, and its last span there.
#[derive(Default)]
struct Wave {
    number: u32,
    samples: u64,
    last_span: u32,
}

#[derive(Default)]
pub(super) struct Sorter {
    /// For each span, the one before it in its block.
    previous: Vec<u32>,
    parts: Vec<Part>,
    deferred: Vec<Deferred>,
}

impl Sorter {
    /// Reorders spans that have their depths. With `reversed`, the smaller depth is the farther.
    #[inline(always)]
    pub fn sort<S: Simd, const SAMPLES: usize>(&mut self, spans: &mut Spans, reversed: bool) {
        outlined!(S, {
            let (mut last, mut seen, mut overlaps) = ([NONE; BLOCKS], [0; BLOCKS], [0; BLOCKS]);
            let depths = spans.depths.as_chunks_mut::<SAMPLES>().0;
            self.previous.clear();
            for ((index, span), depths) in (0..).zip(&spans.items[..spans.len]).zip(depths) {
                let block = usize::from(span.block);
                overlaps[block] += i32::from(seen[block] & span.samples != 0);
                seen[block] |= span.samples;
                self.previous.push(std::mem::replace(&mut last[block], index));
                // Each layer counts as nearer than the last by its slack, so that rounding does
                // not decide between layers in one plane.
                let lead = overlaps[block].min(MAX_RANK) * i32::from(span.slack);
                if lead != 0 {
                    for depths in depths {
                        (I32::<S>::load(depths) + lead).max(0).store(depths);
                    }
                }
            }

            let flipped_bits = if reversed { i32::MAX } else { 0 };
            let distances =
                Distances::<SAMPLES> { depths: spans.depths.as_chunks().0, flipped_bits };
            self.deferred.clear();
            for block in 0..BLOCKS {
                if overlaps[block] > 0
                    && !self.is_in_order::<S, SAMPLES>(last[block], &spans.items, distances)
                {
                    self.list_parts(last[block], &mut spans.items, distances);
                    self.place_parts::<S, SAMPLES>(&mut spans.items, distances);
                }
            }
        });
        self.append_deferred(spans);
    }

    /// Whether no span of a block, from the last one back, has a farther fragment after its own.
    #[inline(always)]
    fn is_in_order<S: Simd, const SAMPLES: usize>(
        &self,
        mut span: u32,
        spans: &[Span],
        distances: Distances<SAMPLES>,
    ) -> bool {
        let mut farthest = [I32::<S>::splat(0); SAMPLES];
        while span != NONE {
            let mut too_early = Mask::splat(false);
            for sample in 0..SAMPLES {
                let present = Mask::from_bits(spans[span as usize].sample(sample));
                let distance = distances.get(span, sample).if_else(present, farthest[sample]);
                too_early |= distance.lt(farthest[sample]);
                farthest[sample] = distance;
            }
            if too_early.any() {
                return false;
            }
            span = self.previous[span as usize];
        }
        true
    }

    /// Moves all samples of a block from its spans to `parts`, roughly from far to near.
    #[inline(always)]
    fn list_parts<const SAMPLES: usize>(
        &mut self,
        mut span: u32,
        spans: &mut [Span],
        distances: Distances<SAMPLES>,
    ) {
        self.parts.clear();
        while span != NONE {
            let samples = std::mem::take(&mut spans[span as usize].samples);
            let distance = distances.first(span, samples);
            self.parts.push(Part { distance, span, samples, blocked: 0 });
            span = self.previous[span as usize];
        }
        sort_parts(&mut self.parts);
    }

    /// Takes the parts in rounds. A sample is placed once nothing that is left must come before
    /// it: nothing later in the list, which a backward sweep finds, and nothing earlier that waits.
    /// Each sample's farthest fragment is always free, so the rounds end.
    #[inline(always)]
    fn place_parts<S: Simd, const SAMPLES: usize>(
        &mut self,
        spans: &mut [Span],
        distances: Distances<SAMPLES>,
    ) {
        let mut wave = Wave::default();
        while !self.parts.is_empty() {
            let mut later = [Leader::<S>::none(); SAMPLES];
            for part in self.parts.iter_mut().rev() {
                part.blocked = part.samples & !part.challenge(&mut later, distances, part.samples);
            }
            let (mut waiting, mut stalled, mut left) = ([Leader::<S>::none(); SAMPLES], 0, 0);
            for index in 0..self.parts.len() {
                let part = self.parts[index];
                let mut free = part.samples & !part.blocked;
                stalled |= part.blocked;
                if stalled & part.samples != 0 {
                    free &= part.challenge(&mut waiting, distances, part.blocked);
                }
                if free != 0 {
                    match wave.add(part.span, free) {
                        0 => spans[part.span as usize].samples |= free,
                        wave => self.deferred.push(Deferred {
                            order: u64::from(wave) << 32 | u64::from(part.span),
                            samples: free,
                        }),
                    }
                }
                self.parts[left] = Part { samples: part.samples & !free, ..part };
                left += usize::from(part.samples != free);
            }
            self.parts.truncate(left);
        }
    }

    /// Adds the later waves to the list, each in the order of submission.
    fn append_deferred(&mut self, spans: &mut Spans) {
        self.deferred.sort_unstable_by_key(|deferred| deferred.order);
        let (first_runs, mut draw, mut range) = (spans.runs.len(), 0, 0..0);
        spans.spare::<0>(self.deferred.len(), false);
        for &Deferred { order, samples } in &self.deferred {
            let index = order as u32 as usize;
            if !range.contains(&index) {
                let run = spans.runs[..first_runs].partition_point(|&(_, end)| end <= index);
                let start = run.checked_sub(1).map_or(0, |before| spans.runs[before].1);
                (draw, range) = (spans.runs[run].0, start..spans.runs[run].1);
                spans.runs.push((draw, 0));
            }
            spans.items[spans.len] = Span { samples, ..spans.items[index] };
            spans.len += 1;
            spans.end_run(draw);
        }
    }
}

fn sort_parts(parts: &mut [Part]) {
    parts.sort_unstable_by_key(|part| i64::from(!part.distance) << 32 | i64::from(part.span));
}

impl Part {
    /// [`Leader::challenge`] at every sample position.
    #[inline(always)]
    fn challenge<S: Simd, const SAMPLES: usize>(
        &self,
        leaders: &mut [Leader<S>; SAMPLES],
        distances: Distances<SAMPLES>,
        present: u64,
    ) -> u64 {
        let mut first = 0;
        for sample in 0..SAMPLES {
            let (distance, shift) = (distances.get(self.span, sample), LANES * sample);
            let bits = leaders[sample].challenge(self.span, distance, (present >> shift) as u16);
            first |= u64::from(bits) << shift;
        }
        first
    }
}

impl Wave {
    /// Returns the wave for the next samples of a block. A new one begins if they might otherwise
    /// be shaded before samples that they must follow.
    #[inline(always)]
    fn add(&mut self, span: u32, samples: u64) -> u32 {
        if self.samples & samples != 0 && span < self.last_span {
            *self = Self { number: self.number + 1, ..Self::default() };
        }
        (self.samples, self.last_span) = (self.samples | samples, self.last_span.max(span));
        self.number
    }
}
