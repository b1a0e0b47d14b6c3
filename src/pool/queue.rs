//! The work on offer, and the order in which workers take it. Nothing here blocks.

use std::collections::VecDeque;
use std::ptr::NonNull;
use std::sync::Arc;

use super::loops::Loop;
use super::scope::Group;

pub(super) const MAX_THREADS: usize = 1024;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Priority {
    #[default]
    Frame,
    Background,
}

pub(super) struct Task {
    pub(super) body: Box<dyn FnOnce(usize) + Send>,
    pub(super) priority: Priority,
    /// The scope that waits for this task, if any.
    pub(super) group: Option<Arc<Group>>,
}

/// The address of a loop on its owner's stack.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct LoopAddress(pub(super) NonNull<Loop<'static>>);

// SAFETY: a `Loop` is `Sync`, and the address is only used to make shared references.
unsafe impl Send for LoopAddress {}
// SAFETY: as above.
unsafe impl Sync for LoopAddress {}

pub(super) enum Work {
    Task(Task),
    Loop(Seat),
}

/// A helper's place in a loop.
pub(super) struct Seat {
    pub(super) address: LoopAddress,
    pub(super) number: usize,
}

/// A loop that workers may join. Each thread in it holds one seat, which is its scratch slot.
struct OpenLoop {
    address: LoopAddress,
    seats: usize,
    taken: [u64; MAX_THREADS / 64],
}

impl OpenLoop {
    fn get(&self) -> &Loop<'_> {
        // SAFETY: `Queue::open` requires that the loop outlive its entry.
        unsafe { self.address.0.as_ref() }
    }

    fn wants_help(&self, priority: Priority) -> bool {
        let open = self.get();
        open.priority() == priority && open.helpers() + 1 < self.seats && open.has_items()
    }

    /// Prefers the seat numbered like the worker, so that scratch stays in one core's cache. The
    /// loop counts the thread among its helpers from here on.
    fn take_seat(&mut self, worker: usize) -> Option<Seat> {
        let is_free = |seat: &usize| self.taken[seat / 64] & (1 << (seat % 64)) == 0;
        let number = (worker..self.seats).chain(0..worker).find(is_free)?;
        self.flip(number);
        self.get().add_helper();
        Some(Seat { address: self.address, number })
    }

    fn flip(&mut self, seat: usize) {
        self.taken[seat / 64] ^= 1 << (seat % 64);
    }
}

pub(super) struct Queue {
    threads: usize,
    /// One queue for each priority.
    tasks: [VecDeque<Task>; 2],
    loops: Vec<OpenLoop>,
}

impl Queue {
    pub(super) fn new(threads: usize) -> Self {
        // Room for every thread to nest a few loops, so that opening one does not allocate.
        let loops = Vec::with_capacity(4 * (threads + 1));
        Self { threads, tasks: Default::default(), loops }
    }

    pub(super) fn task_count(&self) -> usize {
        self.tasks.iter().map(VecDeque::len).sum()
    }

    pub(super) fn push(&mut self, task: Task) {
        self.tasks[task.priority as usize].push_back(task);
    }

    /// Offers a loop, whose owner holds seat 0.
    ///
    /// # Safety
    ///
    /// The loop must live until [`close`](Self::close) has been called for it.
    pub(super) unsafe fn open(&mut self, address: LoopAddress) {
        let mut open = OpenLoop { address, seats: self.threads, taken: [0; _] };
        open.flip(0);
        self.loops.push(open);
    }

    pub(super) fn close(&mut self, address: LoopAddress) {
        self.loops.retain(|open| open.address != address);
    }

    pub(super) fn free_seat(&mut self, address: LoopAddress, seat: usize) {
        if let Some(open) = self.loops.iter_mut().find(|open| open.address == address) {
            open.flip(seat);
        }
    }

    pub(super) fn offers(&self, priority: Priority) -> bool {
        !self.tasks[priority as usize].is_empty()
            || self.loops.iter().any(|open| open.wants_help(priority))
    }

    /// The oldest work of one priority.
    pub(super) fn take(&mut self, priority: Priority, worker: usize) -> Option<Work> {
        if let Some(task) = self.tasks[priority as usize].pop_front() {
            return Some(Work::Task(task));
        }
        let open = self.loops.iter_mut().find(|open| open.wants_help(priority))?;
        open.take_seat(worker).map(Work::Loop)
    }

    /// A seat in the oldest loop that is nested in `outer`, however deeply.
    pub(super) fn join_inside(&mut self, outer: &Loop<'_>) -> Option<Seat> {
        let suits =
            |open: &OpenLoop| open.wants_help(outer.priority()) && open.get().is_inside(outer);
        self.loops.iter_mut().find(|open| suits(open))?.take_seat(0)
    }

    /// The oldest task of one scope.
    pub(super) fn take_from(&mut self, group: &Arc<Group>) -> Option<Task> {
        let tasks = &mut self.tasks[group.priority() as usize];
        let belongs = |task: &Task| task.group.as_ref().is_some_and(|g| Arc::ptr_eq(g, group));
        tasks.remove(tasks.iter().position(belongs)?)
    }
}
