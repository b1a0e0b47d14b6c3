//! Culling and listing the draws of a pass on the pool, and handing them to the pipeline.

use std::time::Instant;

use super::order::near_to_far;
use super::pass::{Item, Queue, WorldPass};
use super::summary::Part;
use crate::Result;
use crate::pipeline::{Attachment, Draw, Pass, Pipeline};

/// With fewer instances than this, a task is not worth another thread's waking.
const INSTANCES_PER_TASK: usize = 256;

/// The items that one task found, for each [`Queue`].
type Queues<'a> = [Vec<Item<'a>>; 5];

/// A pipeline, and the memory of the lists that feed it, which are empty between passes.
pub(super) struct DrawList {
    pub pipeline: Pipeline,
    tasks: Vec<Queues<'static>>,
    draws: Vec<Draw<'static>>,
}

/// Empties a list, so that its memory can serve items that borrow from something else.
fn recycled<Old, New>(mut list: Vec<Old>) -> Vec<New> {
    list.clear();
    list.into_iter().filter_map(|_| None).collect()
}

fn recycled_tasks<'a>(tasks: Vec<Queues>) -> Vec<Queues<'a>> {
    tasks.into_iter().map(|queues| queues.map(recycled)).collect()
}

/// The `len` opaque items from near to far, if they have enough triangles to repay the sorting.
fn sorted<'a, 'b>(
    what: &WorldPass,
    items: impl Iterator<Item = &'b Item<'a>> + Clone,
    len: usize,
) -> Option<Vec<&'b Item<'a>>> {
    const MOST_ITEMS: usize = 4096;
    const FEWEST_TRIANGLES: usize = 100_000;
    if !what.may_reorder() || !(2..=MOST_ITEMS).contains(&len) {
        return None;
    }
    let triangles: usize = items.clone().map(Item::triangle_count).sum();
    if triangles < FEWEST_TRIANGLES.max(512 * len) {
        return None;
    }
    let (items, extents): (Vec<_>, Vec<_>) = items.map(|item| (item, what.extent(item))).unzip();
    Some(near_to_far(&extents, triangles / 64)?.into_iter().map(|number| items[number]).collect())
}

impl DrawList {
    pub fn new(pipeline: Pipeline) -> Self {
        Self { pipeline, tasks: Vec::new(), draws: Vec::new() }
    }

    /// Starts from the furthest depth.
    pub fn draw(
        &mut self,
        what: &WorldPass,
        pass: Pass,
        attachments: &mut [Attachment],
    ) -> Result<()> {
        self.draw_over(
            what,
            pass.clear_depth(if what.view.reverse_z { 0.0 } else { 1.0 }),
            attachments,
        )
    }

    /// Starts from the depths that `pass` says.
    pub fn draw_over(
        &mut self,
        what: &WorldPass,
        pass: Pass,
        attachments: &mut [Attachment],
    ) -> Result<()> {
        let (pool, start) = (self.pipeline.pool(), Instant::now());
        let instances = match what.only {
            Some(object) => object.model.unmeasured_pose().instances.len(),
            None => what.summary.sums.instances,
        };
        let per_task = instances.div_ceil(8 * pool.threads()).max(INSTANCES_PER_TASK);
        let count = instances.div_ceil(per_task).max(1);
        let mut tasks = recycled_tasks(std::mem::take(&mut self.tasks));
        tasks.resize_with(count.max(tasks.len()), Queues::default);
        pool.for_each_chunk(&mut tasks[..count], 1, |task, queues| {
            let instances = task * per_task..instances.min((task + 1) * per_task);
            let add = &mut |queue, item| queues[0][queue as usize].push(item);
            match what.only {
                Some(object) => what.list(&Part { object, instances, nodes_before: 0 }, pool, add),
                None => {
                    what.summary
                        .parts(what.world, instances)
                        .for_each(|p| what.list(&p, pool, add));
                }
            }
        });
        tasks[0][Queue::Overlay as usize].extend(what.overlay_items());

        // Each queue runs through the tasks in order, so the list is the same however it was cut.
        let mut draws = recycled(std::mem::take(&mut self.draws));
        for queue in [Queue::Inside, Queue::Opaque, Queue::CutOut, Queue::Overlay, Queue::Blended] {
            if queue == Queue::Blended {
                draws.extend_from_slice(what.own_draws);
            }
            let lists = || tasks[..count].iter().map(|queues| &queues[queue as usize]);
            let len = lists().map(Vec::len).sum();
            if queue == Queue::Opaque
                && let Some(items) = sorted(what, lists().flatten(), len)
            {
                draws.extend(items.into_iter().map(|item| what.draw(queue, item)));
                continue;
            }
            pool.extend(&mut draws, len, per_task, |first| {
                lists().flatten().skip(first).map(|item| what.draw(queue, item))
            });
        }
        draws.extend(what.last_draw);
        if count > 1 {
            self.pipeline.stats_mut().parallel_time += start.elapsed();
        }

        let result = self.pipeline.render_to(attachments, &pass, &draws);
        self.draws = recycled(draws);
        self.tasks = recycled_tasks(tasks);
        result
    }
}
