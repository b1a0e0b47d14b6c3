//! A draw's settings, checked and turned into what the stages need.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU8, AtomicU64, AtomicUsize};

use super::attachment::Framebuffer;
use super::{ColorTarget, Compare, Cull, Draw, PolygonMode, Topology, Winding};
use crate::pool::Pool;
use crate::raster::{PixelRect, Rules, SUBPIXELS, Shape, Viewport};
use crate::simd::LANES;
use crate::target::MAX_SIZE;
use crate::{Error, Result};

/// How many draws one task plans.
const DRAWS_PER_TASK: usize = 512;
/// Counts up to here can be rounded up to whole groups within an `i32`.
const MAX_COUNT: u64 = i32::MAX as u64 - LANES as u64;

/// What is worth knowing of a draw beforehand. It is small, since each stage reads one per draw.
#[derive(Clone, Copy, Default)]
pub(super) struct Plan {
    /// The primitives of one instance, and of all.
    pub per_instance: u32,
    pub primitives: u32,
    /// The number, in the whole pass, of the draw's first group of sixteen primitives.
    pub first_group: u32,
    /// A bit for each attachment that the draw writes.
    pub written: u16,
    /// Those of them that it also reads, by blending or by masking channels.
    pub combined: u16,
    /// Whether it replaces every attachment, so that what lies under it need not be shaded.
    pub hides: bool,
    pub discards: bool,
    pub writes_depth: bool,
    /// Whether its samples are tested after coverage, by the general path, and not during it.
    pub tests_late: bool,
    pub sorted: bool,
}

/// What the draws of a pass have between them.
#[derive(Clone, Copy)]
pub(super) struct Summary {
    pub primitives: u64,
    features: u8,
}

impl Summary {
    const STENCIL: u8 = 1;
    const SORTED: u8 = 2;
    /// Sorted with a depth test for which the smaller depth is nearer, or the greater.
    const SORTED_LESS: u8 = 4;
    const SORTED_GREATER: u8 = 8;

    fn features(draw: &Draw) -> u8 {
        let sorted = match draw.depth_test {
            _ if !draw.sorted => 0,
            Compare::Less | Compare::LessEqual => Self::SORTED | Self::SORTED_LESS,
            Compare::Greater | Compare::GreaterEqual => Self::SORTED | Self::SORTED_GREATER,
            _ => Self::SORTED,
        };
        sorted | if draw.stencil.is_some() { Self::STENCIL } else { 0 }
    }

    fn has(self, features: u8) -> bool {
        self.features & features == features
    }

    pub fn uses_stencil(self) -> bool {
        self.has(Self::STENCIL)
    }

    pub fn sorts(self) -> bool {
        self.has(Self::SORTED)
    }

    /// Whether sorting takes the smaller depth for the farther. The depth tests of the sorted
    /// draws tell, or else the depth that the pass starts from.
    pub fn is_reversed(self, clear_depth: Option<f32>) -> bool {
        self.has(Self::SORTED_GREATER) || (!self.has(Self::SORTED_LESS) && clear_depth == Some(0.0))
    }
}

impl Plan {
    fn new(draw: &Draw, framebuffer: &Framebuffer) -> Result<Self> {
        let vertices = draw.indices.map_or(draw.vertex_count as usize, <[u32]>::len);
        let per_instance = draw.topology.primitives(vertices) as u64;
        let primitives = per_instance.saturating_mul(draw.instances.into());
        if primitives.max(vertices as u64).max(draw.vertex_count.into()) > MAX_COUNT {
            return Err(too_many());
        }
        draw.check_coverage()?;
        draw.check_tests(framebuffer)?;
        let (discards, writes_depth) =
            (draw.program.has_keep_stage(), draw.program.has_depth_stage());
        let (written, combined) = draw.color_effects(framebuffer)?;
        Ok(Self {
            per_instance: per_instance as u32,
            primitives: primitives as u32,
            first_group: 0,
            written,
            combined,
            hides: written == framebuffer.colors && written != 0 && combined == 0 && !draw.sorted,
            discards,
            writes_depth,
            tests_late: discards
                || writes_depth
                || draw.alpha_to_coverage
                || draw.stencil.is_some(),
            sorted: draw.sorted,
        })
    }

    /// The number of the first group after this draw's.
    #[inline]
    pub fn end_group(&self) -> u32 {
        self.first_group.saturating_add(self.primitives.div_ceil(LANES as u32))
    }
}

fn too_many() -> Error {
    Error::limit("more than 2³¹ vertices or primitives")
}

/// The plans of a pass.
#[derive(Default)]
pub(super) struct Plans {
    /// At least one for each draw. It never shrinks, so that no pass fills it on one thread.
    plans: Vec<Plan>,
    /// The first group of each task's draws.
    starts: Vec<u32>,
}

impl Plans {
    /// Plans every draw on the pool.
    pub fn make(
        &mut self,
        draws: &[Draw],
        framebuffer: &Framebuffer,
        pool: &Pool,
    ) -> Result<(&[Plan], Summary)> {
        self.plans.resize(draws.len().max(self.plans.len()), Plan::default());
        let plans = &mut self.plans[..draws.len()];
        let (first_bad, primitives) = (AtomicUsize::new(usize::MAX), AtomicU64::new(0));
        let features = AtomicU8::new(0);
        pool.for_each_chunk(plans, DRAWS_PER_TASK, |task, plans| {
            let (mut first_group, mut sum, mut used) = (0, 0, 0);
            for (number, plan) in (task * DRAWS_PER_TASK..).zip(plans) {
                let Ok(new) = Plan::new(&draws[number], framebuffer) else {
                    first_bad.fetch_min(number, Relaxed);
                    return;
                };
                *plan = Plan { first_group, ..new };
                (first_group, sum) = (plan.end_group(), sum + u64::from(plan.primitives));
                used |= Summary::features(&draws[number]);
            }
            features.fetch_or(used, Relaxed);
            primitives.fetch_add(sum, Relaxed);
        });
        let number = first_bad.into_inner();
        if let Some(Err(error)) = draws.get(number).map(|draw| Plan::new(draw, framebuffer)) {
            return Err(error.at(format_args!("draw {number}")));
        }
        let summary =
            Summary { primitives: primitives.into_inner(), features: features.into_inner() };
        if summary.has(Summary::SORTED_LESS | Summary::SORTED_GREATER) {
            return Err(Error::misuse("draws that sort by depth test it in opposite directions"));
        }

        // Each task numbered its groups from 0; a sum over the tasks moves them into place.
        self.starts.clear();
        let mut groups = 0u32;
        for plans in plans.chunks(DRAWS_PER_TASK) {
            self.starts.push(groups);
            groups = groups.saturating_add(plans.last().map_or(0, Plan::end_group));
        }
        if u64::from(groups) > MAX_COUNT {
            return Err(too_many());
        }
        pool.for_each_chunk(plans, DRAWS_PER_TASK, |task, plans| {
            plans.iter_mut().for_each(|plan| plan.first_group += self.starts[task]);
        });
        Ok((plans, summary))
    }
}

impl Draw<'_> {
    /// The attachments that it writes, and those of them that it also reads.
    fn color_effects(&self, framebuffer: &Framebuffer) -> Result<(u16, u16)> {
        if self.targets.is_some() && self.color != ColorTarget::REPLACE {
            return Err(Error::misuse("`targets` cannot be used with `blend` or `color_mask`"));
        }
        let (targets, slots) = (self.color_targets(), &framebuffer.slots);
        if targets.len() > slots.len() {
            let (targets, slots) = (targets.len(), slots.len());
            return Err(Error::misuse(format!("{targets} targets for {slots} attachments")));
        }
        let (mut written, mut combined) = (0, 0);
        for (index, (target, slot)) in targets.iter().zip(slots).enumerate() {
            let format = slot.format;
            if target.blend.is_some() && format.is_integer() {
                return Err(Error::misuse(format!(
                    "attachment {index} is {format:?}, which cannot blend"
                )));
            }
            let channels = if format.is_bytes() { 4 } else { format.color_words() };
            let mask = &target.write_mask[..channels];
            written |= u16::from(mask.contains(&true)) << index;
            combined |= u16::from(mask.contains(&false) || target.blend.is_some()) << index;
        }
        Ok((written, combined & written))
    }

    fn check_tests(&self, framebuffer: &Framebuffer) -> Result<()> {
        if self.alpha_to_coverage && framebuffer.samples == 1 {
            Err(Error::misuse("alpha to coverage needs a multisampled pass"))
        } else if self.alpha_to_coverage && framebuffer.integers & 1 == 1 {
            Err(Error::misuse("alpha to coverage needs an alpha, but attachment 0 holds integers"))
        } else if self.sorted && self.stencil.is_some_and(|stencil| stencil.writes()) {
            Err(Error::misuse("a draw that sorts by depth cannot write stencil values"))
        } else {
            Ok(())
        }
    }

    fn check_coverage(&self) -> Result<()> {
        if let Some(viewport) = self.viewport {
            let pixels @ PixelRect { min, max } = viewport.pixels();
            if pixels.is_empty() || min.abs().max(max - min + 1).max_element() > MAX_SIZE as i32 {
                return Err(Error::misuse(format!(
                    "the viewport is empty, or its corner or a side is over {MAX_SIZE}"
                )));
            }
        }
        let width = self.shape().1;
        if !(0.0..=Self::MAX_WIDTH).contains(&width) {
            return Err(Error::misuse(format!(
                "a width of {width} is not in 0 to {}",
                Self::MAX_WIDTH
            )));
        }
        Ok(())
    }

    /// What is drawn for each primitive, and its width in pixels.
    #[inline(always)]
    fn shape(&self) -> (Shape, f32) {
        match (self.topology.corners(), self.polygon_mode) {
            (1, _) => (Shape::Point, self.point_size),
            (2, _) => (Shape::Line, self.line_width),
            (_, PolygonMode::Point) => (Shape::Corners, self.point_size),
            (_, PolygonMode::Line) => (Shape::Edges, self.line_width),
            (_, PolygonMode::Fill) => (Shape::Triangle, 0.0),
        }
    }

    /// The rules of its coverage, given those of a draw over the `whole` target. They are quicker
    /// to derive again than to fetch from memory.
    #[inline(always)]
    pub(super) fn rules(&self, whole: &Rules) -> Rules {
        let culls = |winding| match self.cull {
            Cull::None => false,
            Cull::Front => winding == self.front_face,
            Cull::Back => winding != self.front_face,
        };
        let (shape, width) = self.shape();
        let mut rules = Rules {
            shape,
            radius: (width * (SUBPIXELS / 2) as f32 + 0.5) as i32,
            cull_clockwise: culls(Winding::Clockwise),
            cull_counterclockwise: culls(Winding::CounterClockwise),
            ..*whole
        };
        if let Some(viewport) = self.viewport {
            rules.viewport = Viewport::new(viewport.pixels());
            rules.scissor = rules.scissor.intersect(viewport.pixels());
        }
        if let Some(scissor) = self.scissor {
            rules.scissor = rules.scissor.intersect(scissor.pixels());
        }
        rules
    }
}

impl Topology {
    #[inline]
    pub(super) fn corners(self) -> usize {
        match self {
            Self::Points => 1,
            Self::Lines | Self::LineStrip => 2,
            Self::Triangles | Self::TriangleStrip | Self::TriangleFan => 3,
        }
    }

    fn primitives(self, vertices: usize) -> usize {
        match self {
            Self::Points => vertices,
            Self::Lines => vertices / 2,
            Self::Triangles => vertices / 3,
            _ => vertices.saturating_sub(self.corners() - 1),
        }
    }
}
