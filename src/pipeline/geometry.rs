//! The first stage: placing every primitive, and binning those that may show.

use std::ops::Range;

use bytemuck::Zeroable;

use super::assemble::assemble;
use super::frame::Work;
use super::{Draw, ThreadStats, Topology};
use crate::Error;
use crate::math::{F32, I32, Mask, Simd};
use crate::raster::{BinEntry, Bins, Estimate, ProxyView, Rules, SUBPIXELS, Shape};
use crate::shader::{ClipCorners, Corners};
use crate::simd::{LANES, Lanes, Level, Stack, dispatch, first_bits, set_bits};

/// How many groups of sixteen primitives go to the vertex shader in one call.
pub(super) const GROUPS_PER_CALL: usize = 8;

/// Room for primitives on their way through the vertex shader.
#[derive(Zeroable)]
pub(super) struct Placing {
    pub corners: [Corners; GROUPS_PER_CALL],
    pub positions: [ClipCorners; GROUPS_PER_CALL],
    point_sizes: [Lanes<f32>; GROUPS_PER_CALL],
}

impl Placing {
    /// Runs the vertex shader for the positions of the first `groups`.
    #[inline(always)]
    pub fn place(&mut self, draw: &Draw, level: Level, groups: usize) {
        let corners = &self.corners[..groups];
        draw.program.place(level, corners, &mut self.positions);
        if draw.topology == Topology::Points {
            draw.program.size_points(level, corners, draw.point_size, &mut self.point_sizes);
        }
    }

    /// Half the width of each primitive of a group, in subpixels.
    #[inline(always)]
    pub fn radii<S: Simd>(&self, group: usize, rules: &Rules) -> I32<S> {
        if rules.shape == Shape::Point {
            F32::load(&self.point_sizes[group]).mul_add((SUBPIXELS / 2) as f32, 0.5).to_i32()
        } else {
            I32::splat(rules.radius)
        }
    }
}

/// One thread's part of the stage.
pub(super) struct Binner {
    pub bins: Bins,
    /// Whether `bins` are of this pass. A thread that gets no task never clears them.
    pub active: bool,
    /// The first draw in which this thread met an index out of range.
    pub bad_draw: Option<usize>,
    pub stats: ThreadStats,
    placing: Box<Placing>,
}

impl Binner {
    pub fn new() -> Self {
        let (bins, stats, placing) =
            (Bins::default(), ThreadStats::default(), bytemuck::zeroed_box());
        Self { bins, active: false, bad_draw: None, stats, placing }
    }

    pub fn begin_pass(&mut self) {
        (self.active, self.bad_draw, self.stats) = (false, None, ThreadStats::default());
    }

    /// Bins the groups with these numbers. Later calls must bring later groups.
    pub fn bin(&mut self, work: &Work, groups: Range<u32>) {
        if !std::mem::replace(&mut self.active, true) {
            self.bins.reset(work.grid);
        }
        dispatch!(work.level, |simd| self.bin_groups(simd, work, groups.clone()));
    }

    #[inline(always)]
    fn bin_groups<S: Simd>(&mut self, _: S, work: &Work, mut groups: Range<u32>) {
        let mut draw = work.plans.partition_point(|plan| plan.end_group() <= groups.start);
        while !groups.is_empty() {
            let end = groups.end.min(work.plans[draw].end_group());
            let rules = work.draws[draw].rules(&work.rules);
            let proxy = work.draws[draw].proxy.map(|proxy| proxy.view(&rules));
            while groups.start < end {
                let part = groups.start..end.min(groups.start + GROUPS_PER_CALL as u32);
                groups.start = part.end;
                self.bin_part_of_draw::<S>(work, (draw, &rules, proxy.as_ref()), part);
            }
            draw += 1;
        }
    }

    /// A group is binned by its proxy if that suffices, and otherwise by its vertices.
    #[inline(always)]
    fn bin_part_of_draw<S: Simd>(
        &mut self,
        work: &Work,
        (number, rules, proxy): (usize, &Rules, Option<&ProxyView>),
        groups: Range<u32>,
    ) {
        let (draw, plan) = (&work.draws[number], &work.plans[number]);
        let first = (groups.start - plan.first_group) as usize;
        let mut estimates = Stack::<Estimate<S>, GROUPS_PER_CALL>::new();
        match proxy {
            Some(proxy) => proxy.estimate(first..first + groups.len(), &mut estimates),
            None => {
                for _ in groups.clone() {
                    estimates.push(Estimate::unknown());
                }
            }
        }
        let (mut placed, mut shown) = (0, 0);
        for index in 0..estimates.len() {
            let (place, estimate) = (first + index, &mut estimates[index]);
            estimate.shown &= first_bits(plan.primitives as usize - place * LANES);
            shown |= u16::from(estimate.shown != 0) << index;
            if !estimate.suffices() {
                let primitives = I32::<S>::lane_index() + (place * LANES) as i32;
                let corners = &mut self.placing.corners[placed];
                assemble(draw, plan, primitives.min(plan.primitives as i32 - 1), corners);
                if !are_in_range::<S>(corners, draw.vertex_count) {
                    self.bad_draw.get_or_insert(number);
                    return;
                }
                placed += 1;
            }
        }
        if placed > 0 {
            self.placing.place(draw, work.level, placed);
        }

        let mut next = 0;
        for index in set_bits(shown) {
            let estimate @ Estimate { mut bounds, shown: mut lanes, .. } = estimates[index];
            let group = groups.start + index as u32;
            if !estimate.suffices() {
                let (positions, radii) =
                    (&self.placing.positions[next], self.placing.radii(next, rules));
                (bounds, lanes) = rules
                    .reach((&positions.wide::<S>(), radii), lanes, |lane| positions.lane(lane));
                next += 1;
            }
            self.bins.add(BinEntry { group, draw: number as u32, lanes }, &bounds);
            self.stats.binned += u64::from(lanes.count_ones());
        }
    }
}

#[inline(always)]
fn are_in_range<S: Simd>(corners: &Corners, vertex_count: u32) -> bool {
    let mut valid = Mask::splat(vertex_count > 0);
    for vertices in &corners.vertices {
        valid &= I32::<S>::load(vertices).le_unsigned(vertex_count as i32 - 1);
    }
    valid.all()
}

/// The error for a draw that a [`Binner`] found to have an index out of range.
pub(super) fn index_error(draw: &Draw) -> Error {
    let largest = draw.indices.unwrap_or_default().iter().max().unwrap_or(&0);
    Error::misuse(format!("index {largest} is out of range for {} vertices", draw.vertex_count))
}
