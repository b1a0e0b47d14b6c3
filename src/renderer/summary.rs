//! What must be known of a whole world before any of it is drawn. It is kept until an object changes.

use std::ops::Range;

use super::Settings;
use crate::pool::Pool;
use crate::scene::{Bounds, Light};
use crate::world::{Placed, Totals, World};

/// How many objects one task sums up.
const BLOCK: usize = 512;

#[derive(Default)]
pub(super) struct Summary {
    /// The revision of the world that was summed up.
    pub revision: u64,
    pub sums: Sums,
    blocks: Vec<Block>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Sums {
    /// Nodes are counted in hidden objects too, so that hiding one renumbers no other.
    pub totals: Totals,
    pub instances: usize,
    /// A box around the objects as they are posed, though not always a tight one.
    pub bounds: Bounds,
    /// A box around them with their models at rest, which an animation does not change.
    pub rest_bounds: Bounds,
}

#[derive(Default)]
struct Block {
    sums: Sums,
    /// The sums of all the blocks before.
    before: Sums,
    /// The models' own lights, in the world's coordinates, each with the factor that dims it.
    lights: Vec<(Light, f32)>,
}

/// Some of an object's instances.
pub(super) struct Part<'a> {
    pub object: Placed<'a>,
    pub instances: Range<usize>,
    /// How many nodes the objects before it have.
    pub nodes_before: u32,
}

impl Summary {
    /// Returns whether there was enough to do for the pool to share it.
    pub fn update(&mut self, world: &World, pool: &Pool) -> bool {
        if self.revision == world.revision() {
            return false;
        }
        self.blocks.resize_with(world.places().div_ceil(BLOCK), Block::default);
        pool.for_each_chunk(&mut self.blocks, 1, |index, block| {
            block[0].sum_up(world.placed(index * BLOCK, BLOCK));
        });
        (self.revision, self.sums) = (world.revision(), Sums::default());
        for block in &mut self.blocks {
            block.before = self.sums;
            self.sums.add(&block.sums);
        }
        self.blocks.len() > 1
    }

    /// The lights that the models came with.
    pub fn lights(&self, settings: &Settings) -> impl Iterator<Item = Light> + Clone {
        let blocks = self.blocks.iter().filter(|_| settings.model_lights);
        blocks.flat_map(|block| &block.lights).map(|&(light, gain)| {
            let gain = if settings.is_guarded() { gain } else { 1.0 };
            Light { intensity: light.intensity * gain, ..light }
        })
    }

    /// The instances with these numbers, counting through all the visible objects.
    pub fn parts<'a>(
        &self,
        world: &'a World,
        range: Range<usize>,
    ) -> impl Iterator<Item = Part<'a>> {
        let block = self.blocks.partition_point(|block| block.before.instances <= range.start);
        let block = block.saturating_sub(1);
        let before = self.blocks.get(block).map(|block| block.before).unwrap_or_default();
        let (mut first, mut nodes) = (before.instances, before.totals.nodes);
        world.placed(block * BLOCK, usize::MAX).map_while(move |object| {
            let (start, nodes_before, sums) = (first, nodes, Sums::counts(&object));
            (first, nodes) = (first + sums.instances, nodes.wrapping_add(sums.totals.nodes));
            let within = |number: usize| number.clamp(start, first) - start;
            let instances = within(range.start)..within(range.end);
            (start < range.end).then_some(Part { object, instances, nodes_before })
        })
    }
}

impl Block {
    fn sum_up<'a>(&mut self, objects: impl Iterator<Item = Placed<'a>>) {
        self.sums = Sums::default();
        self.lights.clear();
        for object @ Placed { model, to_world, .. } in objects {
            let mut sums = Sums::counts(&object);
            if object.shown {
                sums.bounds = model.loose_bounds().transformed(to_world);
                sums.rest_bounds = model.scene().bounds().transformed(to_world);
                let lights = model.unmeasured_pose().lights.iter();
                self.lights
                    .extend(lights.map(|light| (light.transformed(to_world), model.lamp_gain())));
            }
            self.sums.add(&sums);
        }
    }
}

impl Sums {
    fn counts(object: &Placed) -> Self {
        let (totals, instances) =
            (object.model.totals(), object.model.unmeasured_pose().instances.len());
        if object.shown {
            Self { totals, instances, ..Self::default() }
        } else {
            Self { totals: Totals { nodes: totals.nodes, ..Totals::default() }, ..Self::default() }
        }
    }

    fn add(&mut self, other: &Self) {
        self.totals += other.totals;
        self.instances += other.instances;
        self.bounds = self.bounds.union(other.bounds);
        self.rest_bounds = self.rest_bounds.union(other.rest_bounds);
    }
}
