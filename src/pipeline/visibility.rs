//! Coverage, depth tests and alpha tests within a tile.

use std::ops::Range;

use bytemuck::Zeroable;

use super::assemble::assemble_list;
use super::call::Call;
use super::geometry::{GROUPS_PER_CALL, Placing};
use super::sample_tests::{EarlyTests, Rule, Scissor};
use super::shade::Shading;
use crate::math::{F32, I32, Mask, Simd};
use crate::raster::{
    BLOCKS, BinEntry, PieceQueue, Setup, Shape, TILE_BLOCKS, Triangles, cover, for_each_piece,
};
use crate::simd::{LANES, Lanes, first_bits, outlined};

const NO_OWNER: i32 = -1;

/// The samples of one block that one primitive reached.
#[derive(Clone, Copy, Default)]
pub(super) struct Span {
    /// Sixteen bits, one per pixel, for each sample position.
    pub samples: u64,
    /// The primitive's place in the tile's list.
    pub owner: i32,
    pub block: u8,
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

/// One value per sample: block by block, and within a block by sample position.
pub(super) type Plane = [Lanes<i32>; 4 * BLOCKS];

#[derive(Zeroable)]
pub(super) struct Samples {
    pub depths: Plane,
    /// The last primitive that hides whatever is under it.
    pub owners: Plane,
}

/// A list that is written past its end, so that adding to it needs no branch.
#[derive(Default)]
struct Overrun<T> {
    items: Vec<T>,
    len: usize,
}

impl<T: Clone + Default> Overrun<T> {
    /// The room after the end, at least `count` long.
    #[inline(always)]
    fn spare(&mut self, count: usize) -> &mut [T] {
        if self.items.len() < self.len + count {
            self.items.resize(2 * (self.len + count), T::default());
        }
        &mut self.items[self.len..]
    }
}

pub(super) struct Visibility {
    pub samples: Box<Samples>,
    /// Every primitive that the tile has seen, by its number in its draw.
    primitives: Overrun<i32>,
    spans: Overrun<Span>,
    /// The draw of each run of spans, and where the run ends.
    runs: Vec<(usize, usize)>,
    /// Spans that await their alpha test, and their depths.
    candidates: Overrun<Span>,
    candidate_depths: Overrun<Lanes<i32>>,
    placing: Box<Placing>,
    pieces: PieceQueue,
    setup: Setup,
}

impl Visibility {
    pub fn new() -> Self {
        Self {
            samples: bytemuck::zeroed_box(),
            primitives: Overrun::default(),
            spans: Overrun::default(),
            runs: Vec::new(),
            candidates: Overrun::default(),
            candidate_depths: Overrun::default(),
            placing: bytemuck::zeroed_box(),
            pieces: PieceQueue::default(),
            setup: Setup::default(),
        }
    }

    #[inline(always)]
    pub fn begin_tile<S: Simd, const SAMPLES: usize>(&mut self, depth: f32) {
        let Samples { depths, owners } = &mut *self.samples;
        for (depths, owners) in depths.iter_mut().zip(owners).take(SAMPLES * BLOCKS) {
            F32::<S>::splat(depth).to_bits().store(depths);
            I32::<S>::splat(NO_OWNER).store(owners);
        }
        (self.primitives.len, self.candidates.len, self.candidate_depths.len) = (0, 0, 0);
        self.forget_spans();
    }

    pub fn forget_spans(&mut self) {
        self.spans.len = 0;
        self.runs.clear();
    }

    pub fn spans(&self) -> &[Span] {
        &self.spans.items[..self.spans.len]
    }

    pub fn primitives(&self) -> &[i32] {
        &self.primitives.items
    }

    /// The spans of each draw, in order.
    pub fn runs(&self) -> impl Iterator<Item = (usize, &[Span])> {
        let starts = std::iter::once(0).chain(self.runs.iter().map(|&(_, end)| end));
        self.runs
            .iter()
            .zip(starts)
            .map(|(&(draw, end), start)| (draw, &self.spans.items[start..end]))
    }

    /// For each row of blocks, those in which the background can show.
    #[inline(always)]
    pub fn bare_blocks<S: Simd, const SAMPLES: usize>(&self) -> [u16; TILE_BLOCKS] {
        let mut rows = [0; TILE_BLOCKS];
        for (block, owners) in
            self.samples.owners.as_chunks::<SAMPLES>().0[..BLOCKS].iter().enumerate()
        {
            let mut signs = I32::<S>::splat(0);
            for owners in owners {
                signs |= I32::load(owners);
            }
            rows[block / TILE_BLOCKS] |= u16::from(signs.lt(0).any()) << (block % TILE_BLOCKS);
        }
        rows
    }

    /// Draws the first few entries, all of the call's draw, and returns how many that was.
    #[inline(always)]
    pub fn add<S: Simd, const SAMPLES: usize>(
        &mut self,
        call: &Call,
        entries: &[BinEntry],
        shading: &mut Shading,
    ) -> usize {
        let (first, first_span) = (self.primitives.len, self.spans.len);
        let taken = self.list_primitives::<S>(call, entries);
        let count = self.primitives.len - first;

        let Placing { corners, positions } = &mut *self.placing;
        assemble_list::<S>(
            (call.draw, call.plan),
            (&self.primitives.items[first..], count),
            corners,
        );
        call.draw.program.place(call.level, &corners[..count.div_ceil(LANES)], positions);
        for group in 0..count.div_ceil(LANES) {
            let start = first + group * LANES;
            self.add_group::<S, SAMPLES>(
                call,
                group,
                start..self.primitives.len.min(start + LANES),
            );
            if self.candidates.len > BLOCKS
                || (self.candidates.len > 0 && start + LANES >= first + count)
            {
                self.test_candidates::<S, SAMPLES>(call, shading);
            }
        }

        if call.plan.written == 0 {
            self.spans.len = first_span;
        } else if self.spans.len > first_span {
            self.runs.pop_if(|(draw, _)| *draw == call.number);
            self.runs.push((call.number, self.spans.len));
        }
        taken
    }

    #[inline(always)]
    fn list_primitives<S: Simd>(&mut self, call: &Call, entries: &[BinEntry]) -> usize {
        const ROOM: usize = GROUPS_PER_CALL * LANES;
        let list = self.primitives.spare(ROOM + LANES);
        let (mut count, mut taken) = (0, 0);
        for entry in entries {
            let more = entry.lanes.count_ones() as usize;
            if entry.draw as usize != call.number || count + more > ROOM {
                break;
            }
            let first = (entry.group - call.plan.first_group) as i32 * LANES as i32;
            (I32::<S>::lane_index() + first).compress(entry.lanes, &mut list[count..]);
            (count, taken) = (count + more, taken + 1);
        }
        self.primitives.len += count;
        taken
    }

    /// Covers one group of placed primitives, which have these places in the tile's list.
    #[inline(always)]
    fn add_group<S: Simd, const SAMPLES: usize>(
        &mut self,
        call: &Call,
        group: usize,
        owners: Range<usize>,
    ) {
        let (rules, positions) = (&call.rules, &self.placing.positions[group]);
        let (triangles, inside) = Triangles::<S>::project(&positions.wide(), &rules.viewport);
        let live = first_bits(owners.len());
        if rules.shape == Shape::Triangle && live & !inside.to_bits() == 0 {
            let owners = I32::lane_index() + owners.start as i32;
            return self.cover_triangles::<S, SAMPLES>(call, &(triangles, owners, live));
        }
        self.pieces.clear();
        for (lane, owner) in owners.enumerate() {
            for_each_piece(rules, positions.lane(lane), &mut |piece| {
                self.pieces.push(piece, owner as i32)
            });
        }
        for group in 0..self.pieces.groups() {
            self.cover_triangles::<S, SAMPLES>(call, &self.pieces.group(group));
        }
    }

    #[inline(always)]
    fn cover_triangles<S: Simd, const SAMPLES: usize>(
        &mut self,
        call: &Call,
        group: &(Triangles<S>, I32<S>, u16),
    ) {
        outlined!(S, {
            let (Call { draw, plan, rules, .. }, (triangles, owners, live)) = (call, group);
            let limit = call.tile.intersect(rules.scissor);
            self.setup.prepare::<S, SAMPLES>((triangles, *live), rules, limit, draw.depth_bias);

            let most = LANES * BLOCKS;
            let list = if plan.discards { &mut self.candidates } else { &mut self.spans };
            let mut tests = EarlyTests {
                samples: &mut self.samples,
                rule: if plan.discards { Rule::early(call) } else { Rule::of(call) },
                scissor: (limit != call.tile).then(|| Scissor::new(limit, call.tile)),
                owners: &owners.to_array(),
                spans: list.spare(most + 1),
                count: 0,
                depths: plan.discards.then(|| self.candidate_depths.spare((most + 1) * SAMPLES)),
            };
            cover::<S, SAMPLES>(&self.setup, &mut tests);
            list.len += tests.count;
            self.candidate_depths.len = self.candidates.len * SAMPLES;
        });
    }

    /// Runs the alpha test on the candidates, then the depth test proper on what is left.
    #[inline(always)]
    fn test_candidates<S: Simd, const SAMPLES: usize>(
        &mut self,
        call: &Call,
        shading: &mut Shading,
    ) {
        let candidates = &mut self.candidates.items[..self.candidates.len];
        shading.discard::<S, SAMPLES>(call, candidates, &self.primitives.items);
        let (rule, spans, mut count) = (Rule::of(call), self.spans.spare(candidates.len() + 1), 0);
        for (candidate, stored) in
            candidates.iter().zip(self.candidate_depths.items.as_chunks::<SAMPLES>().0)
        {
            let (mut inside, mut depths) =
                ([Mask::splat(false); SAMPLES], [I32::<S>::splat(0); SAMPLES]);
            for sample in 0..SAMPLES {
                (inside[sample], depths[sample]) =
                    (Mask::from_bits(candidate.sample(sample)), I32::load(&stored[sample]));
            }
            spans[count] = rule.apply(&mut self.samples, *candidate, inside, depths);
            count += usize::from(spans[count].samples != 0);
        }
        self.spans.len += count;
        (self.candidates.len, self.candidate_depths.len) = (0, 0);
    }
}
