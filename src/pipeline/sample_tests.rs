//! The tests that each sample must pass, a block at a time: scissor, stencil and depth.
//!
//! Most draws are tested as they are covered. One with a stencil, or whose shader has a say in the
//! outcome, only has its hopeless samples dropped then. The rest wait for the late tests.

use super::call::Call;
use super::depth::DepthTest;
use super::spans::{Span, Spans};
use super::visibility::Samples;
use super::{Compare, Stencil};
use crate::math::{F32, I32, Mask, Simd};
use crate::raster::{BLOCK, BlockVisitor, PixelRect, TILE_BLOCKS};
use crate::simd::{LANES, Lanes, first_bits, outlined};

/// A depth test, and what a sample that passes writes.
#[derive(Clone, Copy)]
pub(super) struct Rule {
    test: DepthTest,
    write_depth: bool,
    write_owner: bool,
}

impl Rule {
    #[inline]
    pub fn of(call: &Call) -> Self {
        let test = DepthTest::new(call.draw.depth_test);
        Self {
            test,
            write_depth: call.draw.depth_write && !call.plan.sorted,
            write_owner: call.plan.hides,
        }
    }

    /// A test that is safe against depths which earlier fragments have yet to update.
    #[inline]
    pub fn early(call: &Call) -> Self {
        let failures_count = call.draw.stencil.is_some_and(|stencil| stencil.writes_on_failure());
        let compare = match call.draw.depth_test {
            _ if failures_count || call.plan.writes_depth => Compare::Always,
            Compare::NotEqual => Compare::Always,
            compare => compare,
        };
        Self { test: DepthTest::new(compare), write_depth: false, write_owner: false }
    }

    /// Returns `span` with the samples that passed.
    #[inline(always)]
    pub fn apply<S: Simd, const SAMPLES: usize>(
        self,
        samples: &mut Samples,
        span: Span,
        inside: [Mask<S>; SAMPLES],
        depths: [I32<S>; SAMPLES],
    ) -> Span {
        let (test, mut passed_samples) = (self.test.with_slack(span.slack), 0);
        for sample in 0..SAMPLES {
            let at = usize::from(span.block) * SAMPLES + sample;
            let stored = I32::load(&samples.depths[at]);
            let passed = test.passes(depths[sample], stored) & inside[sample];
            if self.write_depth {
                depths[sample].store_where(passed, &mut samples.depths[at]);
            }
            if self.write_owner {
                I32::splat(span.owner).store_where(passed, &mut samples.owners[at]);
            }
            passed_samples |= u64::from(passed.to_bits()) << (16 * sample);
        }
        Span { samples: passed_samples, ..span }
    }
}

/// A rectangle within a tile, as the pixels that it takes from a block in each column and row.
pub(super) struct Scissor {
    columns: [u16; TILE_BLOCKS],
    rows: [u16; TILE_BLOCKS],
}

impl Scissor {
    pub fn new(limit: PixelRect, tile: PixelRect) -> Self {
        let (min, end) = (limit.min - tile.min, limit.max - tile.min + 1);
        let before =
            |pixel: i32, block: usize| (pixel - block as i32 * BLOCK).clamp(0, BLOCK) as usize;
        let between = |first, end| first_bits(end) & !first_bits(first);
        Self {
            columns: std::array::from_fn(|x| between(before(min.x, x), before(end.x, x)) * 0x1111),
            rows: std::array::from_fn(|y| between(4 * before(min.y, y), 4 * before(end.y, y))),
        }
    }
}

/// Tests each block of a triangle before any shader has run, and lists the spans that pass.
pub(super) struct EarlyTests<'a> {
    pub samples: &'a mut Samples,
    pub rule: Rule,
    pub scissor: Option<Scissor>,
    pub owners: &'a [i32; LANES],
    pub slacks: &'a [i32; LANES],
    pub spans: &'a mut [Span],
    pub count: usize,
    /// Where to keep each span's depths, if they are needed again.
    pub depths: Option<&'a mut [Lanes<i32>]>,
}

impl<S: Simd, const SAMPLES: usize> BlockVisitor<S, SAMPLES> for EarlyTests<'_> {
    #[inline(always)]
    fn visit(
        &mut self,
        (lane, block): (usize, usize),
        mut signs: [I32<S>; SAMPLES],
        depths: [F32<S>; SAMPLES],
    ) {
        let (owner, slack) = (self.owners[lane], self.slacks[lane] as i16);
        let span = Span { owner, slack, block: block as u8, ..Span::default() };
        let block = usize::from(span.block);
        if let Some(Scissor { columns, rows }) = &self.scissor {
            let within = Mask::from_bits(columns[block % TILE_BLOCKS] & rows[block / TILE_BLOCKS]);
            for signs in &mut signs {
                *signs = signs.if_else(within, -1);
            }
        }
        let (mut inside, mut bits) = ([Mask::splat(false); SAMPLES], [I32::splat(0); SAMPLES]);
        for sample in 0..SAMPLES {
            inside[sample] = signs[sample].gt(-1);
            bits[sample] = depths[sample].saturate().to_bits();
            if let Some(kept) = &mut self.depths {
                bits[sample].store(&mut kept[self.count * SAMPLES + sample]);
            }
        }
        let span = self.rule.apply(self.samples, span, inside, bits);
        self.spans[self.count] = span;
        self.count += usize::from(span.samples != 0);
    }
}

/// Runs the stencil and depth tests on `candidates`, in order, and adds what passes to `spans`.
#[inline(always)]
pub(super) fn late_tests<S: Simd, const SAMPLES: usize>(
    call: &Call,
    samples: &mut Samples,
    candidates: &Spans,
    spans: &mut Spans,
) {
    let (rule, mut count) = (Rule::of(call), 0);
    let (passed, mut kept_depths) = spans.spare::<SAMPLES>(candidates.len + 1, call.plan.sorted);
    let all_depths = candidates.depths.as_chunks::<SAMPLES>().0;
    for (span, stored) in candidates.items[..candidates.len].iter().zip(all_depths) {
        let (mut inside, mut depths) =
            ([Mask::splat(false); SAMPLES], [I32::<S>::splat(0); SAMPLES]);
        for sample in 0..SAMPLES {
            inside[sample] = Mask::from_bits(span.sample(sample));
            depths[sample] = I32::load(&stored[sample]);
        }
        if let Some(stencil) = &call.draw.stencil {
            inside = test_stencil(stencil, rule, samples, span, stored);
        }
        if let Some(kept) = &mut kept_depths {
            kept[count * SAMPLES..][..SAMPLES].copy_from_slice(stored);
        }
        passed[count] = rule.apply(samples, *span, inside, depths);
        count += usize::from(passed[count].samples != 0);
    }
    spans.len += count;
}

/// Updates the stencil values under a span, and returns the samples that pass.
#[inline(always)]
fn test_stencil<S: Simd, const SAMPLES: usize>(
    stencil: &Stencil,
    rule: Rule,
    samples: &mut Samples,
    span: &Span,
    depths: &[Lanes<i32>; SAMPLES],
) -> [Mask<S>; SAMPLES] {
    outlined!(S, {
        let mut passed = [Mask::splat(false); SAMPLES];
        for sample in 0..SAMPLES {
            let at = usize::from(span.block) * SAMPLES + sample;
            let near = rule.test.passes(I32::load(&depths[sample]), I32::load(&samples.depths[at]));
            let covered = Mask::from_bits(span.sample(sample));
            passed[sample] = stencil.apply(!span.back, (covered, near), &mut samples.stencil[at]);
        }
        passed
    })
}
