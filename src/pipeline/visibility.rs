//! Finding the samples of a tile that each primitive covers and that pass their tests.

use std::ops::Range;

use bytemuck::Zeroable;

use super::Winding;
use super::assemble::assemble_list;
use super::call::Call;
use super::depth::slacks;
use super::geometry::{GROUPS_PER_CALL, Placing};
use super::look_ahead::look_ahead;
use super::sample_tests::{EarlyTests, Rule, Scissor, late_tests};
use super::shade::Shading;
use super::spans::{Spans, room};
use crate::math::{I32, Simd};
use crate::raster::{
    BLOCKS, BinEntry, PieceQueue, Setup, Shape, TILE_BLOCKS, Triangles, Walk, cover,
    for_each_piece, is_clockwise,
};
use crate::simd::{LANES, Lanes, first_bits, outlined};

const NO_OWNER: i32 = -1;

/// One value per sample: block by block, and within a block by sample position.
pub(super) type Plane = [Lanes<i32>; 4 * BLOCKS];

#[derive(Zeroable)]
pub(super) struct Samples {
    pub depths: Plane,
    /// The last primitive that hides whatever is under it.
    pub owners: Plane,
    /// Set only if the pass uses or keeps them.
    pub stencil: Plane,
}

/// Gives every sample of a plane one value.
#[inline(always)]
pub(super) fn clear_plane<S: Simd, const SAMPLES: usize>(plane: &mut Plane, value: i32) {
    for samples in &mut plane[..SAMPLES * BLOCKS] {
        I32::<S>::splat(value).store(samples);
    }
}

pub(super) struct Visibility {
    pub samples: Box<Samples>,
    pub spans: Spans,
    /// Every primitive that the tile has seen, by its number in its draw, and room for more.
    pub primitives: Vec<i32>,
    pub primitive_count: usize,
    /// Spans that await the late tests.
    candidates: Spans,
    placing: Box<Placing>,
    pieces: PieceQueue,
    setup: Setup,
    walk: Box<Walk>,
}

impl Visibility {
    pub fn new() -> Self {
        Self {
            samples: bytemuck::zeroed_box(),
            spans: Spans::default(),
            primitives: Vec::new(),
            primitive_count: 0,
            candidates: Spans::default(),
            placing: bytemuck::zeroed_box(),
            pieces: PieceQueue::default(),
            setup: Setup::default(),
            walk: bytemuck::zeroed_box(),
        }
    }

    /// Forgets the last tile, but for its depths and stencil values.
    #[inline(always)]
    pub fn begin_tile<S: Simd, const SAMPLES: usize>(&mut self) {
        clear_plane::<S, SAMPLES>(&mut self.samples.owners, NO_OWNER);
        self.primitive_count = 0;
        self.candidates.clear();
        self.spans.clear();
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

    /// Adds the spans of the first few entries, all of the call's draw, and returns how many
    /// entries that was. The spans belong to no run yet.
    #[inline(always)]
    pub fn add<S: Simd, const SAMPLES: usize>(
        &mut self,
        call: &Call,
        entries: &[BinEntry],
        shading: &mut Shading,
    ) -> usize {
        let first = self.primitive_count;
        let taken = self.list_primitives::<S>(call, entries);
        let (end, count) = (self.primitive_count, self.primitive_count - first);

        let list = (&self.primitives[first..], count);
        assemble_list::<S>((call.draw, call.plan), list, &mut self.placing.corners);
        self.placing.place(call.draw, call.level, count.div_ceil(LANES));
        let groups = count.div_ceil(LANES);
        for group in 0..groups {
            // A few at a time, so that the memory works while this thread does.
            let share = taken.div_ceil(groups);
            look_ahead(call, &entries[taken.min(group * share)..], share);
            let start = first + group * LANES;
            self.add_group::<S, SAMPLES>(call, group, start..end.min(start + LANES));
            if self.candidates.len > BLOCKS || (self.candidates.len > 0 && start + LANES >= end) {
                if call.plan.discards || call.plan.writes_depth || call.draw.alpha_to_coverage {
                    shading.amend::<S, SAMPLES>(call, &mut self.candidates, &self.primitives);
                }
                late_tests::<S, SAMPLES>(
                    call,
                    &mut self.samples,
                    &self.candidates,
                    &mut self.spans,
                );
                self.candidates.clear();
            }
        }
        taken
    }

    #[inline(always)]
    fn list_primitives<S: Simd>(&mut self, call: &Call, entries: &[BinEntry]) -> usize {
        const ROOM: usize = GROUPS_PER_CALL * LANES;
        let list = room(&mut self.primitives, self.primitive_count, ROOM + LANES);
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
        self.primitive_count += count;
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
        let (mut rules, radii) = (*rules, self.placing.radii::<S>(group, rules).to_array());
        for (lane, owner) in owners.clone().enumerate() {
            rules.radius = radii[lane];
            for_each_piece(&rules, positions.lane(lane), &mut |piece| {
                self.pieces.push(piece, owner as i32)
            });
        }
        let first_new = self.candidates.len;
        for group in 0..self.pieces.groups() {
            self.cover_triangles::<S, SAMPLES>(call, &self.pieces.group(group));
        }
        if call.draw.stencil.is_some() && rules.shape != Shape::Triangle {
            self.face_outlines(call, (group, owners.start), first_new);
        }
    }

    /// The pieces of a line or a point wind any way. It shows its front, unless it stands for a
    /// triangle, whose winding then counts.
    fn face_outlines(&mut self, call: &Call, (group, first_owner): (usize, usize), first: usize) {
        for span in &mut self.candidates.items[first..self.candidates.len] {
            let corners = self.placing.positions[group].lane(span.owner as usize - first_owner);
            span.back = matches!(call.rules.shape, Shape::Edges | Shape::Corners)
                && is_clockwise(corners) != (call.draw.front_face == Winding::Clockwise);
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

            let list = if plan.tests_late { &mut self.candidates } else { &mut self.spans };
            let (spans, depths) =
                list.spare::<SAMPLES>(LANES * BLOCKS + 1, plan.tests_late || plan.sorted);
            // A stencil needs each span's winding too, so its spans first get their lane as owner.
            let marks = if draw.stencil.is_some() { I32::lane_index() } else { *owners };
            let mut tests = EarlyTests {
                samples: &mut self.samples,
                rule: if plan.tests_late { Rule::early(call) } else { Rule::of(call) },
                scissor: (limit != call.tile).then(|| Scissor::new(limit, call.tile)),
                owners: &marks.to_array(),
                slacks: &slacks(draw, &self.setup, triangles).to_array(),
                spans,
                count: 0,
                depths,
            };
            cover::<S, SAMPLES>(&self.setup, &mut self.walk, &mut tests);
            let count = tests.count;
            if draw.stencil.is_some() {
                let backs = triangles.area().gt(0.0) ^ (draw.front_face == Winding::Clockwise);
                let (backs, owners) = (backs.to_bits(), owners.to_array());
                for span in &mut list.items[list.len..][..count] {
                    let lane = span.owner as usize % LANES;
                    (span.owner, span.back) = (owners[lane], backs >> lane & 1 == 1);
                }
            }
            list.len += count;
        });
    }
}
