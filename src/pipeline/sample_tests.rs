//! The tests that each sample must pass, a block at a time: scissor and depth.

use super::Compare;
use super::call::Call;
use super::depth::DepthTest;
use super::visibility::{Samples, Span};
use crate::math::{F32, I32, Mask, Simd};
use crate::raster::{BLOCK, BlockVisitor, PixelRect, TILE_BLOCKS};
use crate::simd::{LANES, Lanes, first_bits};

/// A depth test, and what a sample that passes writes.
#[derive(Clone, Copy)]
pub(super) struct Rule {
    test: DepthTest,
    write_depth: bool,
    write_owner: bool,
}

impl Rule {
    pub fn of(call: &Call) -> Self {
        let test = DepthTest::new(call.draw.depth_test);
        Self { test, write_depth: call.draw.depth_write, write_owner: call.plan.hides }
    }

    /// A test that is safe against depths which earlier fragments have yet to update.
    pub fn early(call: &Call) -> Self {
        let compare = match call.draw.depth_test {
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
        let mut passed_samples = 0;
        for sample in 0..SAMPLES {
            let at = usize::from(span.block) * SAMPLES + sample;
            let stored = I32::load(&samples.depths[at]);
            let passed = inside[sample] & self.test.passes(depths[sample], stored);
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
        let span = Span { samples: 0, owner: self.owners[lane], block: block as u8 };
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
