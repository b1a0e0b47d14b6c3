//! Who runs what, who sleeps and who wakes them.
//!
//! One lock guards all state. A worker is *working*, *spinning* or *sleeping*. These are the races:
//!
//! - *Work arrives as a worker falls asleep.* A worker looks for work and starts to wait within one
//!   hold of the lock, so it either finds the work or is counted as a sleeper and woken.
//! - *Nobody is woken because a worker is spinning, and it takes only part of the work.* Whoever
//!   takes work announces what is left, so wake-ups spread while there is a use for them.
//! - *A loop ends as a worker joins it.* Joining and closing both hold the lock. A worker that got
//!   in is counted and waited for. Any other never sees the loop.
//! - *A nested loop opens as the owner of the outer one falls asleep.* The owner looks for such a
//!   loop and starts to wait within one hold of the lock. Work that finds no idle worker wakes it.
//! - *The last helper or task ends as its waiter falls asleep.* The count falls under the lock, and
//!   the waiter reads it again under the lock before it waits.
//! - *The pool closes while paused.* Closing also resumes, and a worker exits only on finding the
//!   queue empty.
//! - *Two outside threads need an id, and the one that has it waits for the other.* An outside
//!   thread, a *guest*, borrows an id for each task of its scope that it runs. Say A has the first
//!   guest id, its task waits for B, and B is in a scope too. If the workers are paused or busy,
//!   only B can run that scope's tasks. It cannot wait for A's id. Nor can it share that id or a
//!   busy worker's: the pool does not see what a task waits for, so the holder may be using its
//!   scratch. Hence the spare guest ids, of which B takes one once its scope has stalled. A stall
//!   is judged by that scope's own tasks alone, so other work cannot put it off. Judging too early
//!   is harmless, since ids are taken and returned under the lock.
//! - *A guest id comes free as another guest falls asleep.* The id is returned in the same hold of
//!   the lock that ends its task and wakes all waiters.

use std::cell::Cell;
use std::sync::Arc;

use crossbeam_utils::CachePadded;

use super::loops::Loop;
use super::queue::{Priority, Queue, Seat, Task, Work};
use super::scope::Group;
use super::sync::{self, AtomicUsize, Condvar, Mutex, MutexGuard, Ordering};
use super::unwind::{self, unpoisoned};
use crate::{Error, ErrorKind, Result};

/// How many outside threads can run tasks at once. Their ids follow those of the workers.
///
/// The spare ids, all but the first, are a last resort: the workers and one guest already fill the
/// cores, and scratch that is never used costs less.
pub(super) const GUESTS: usize = 8;

/// What the current thread is doing for a pool.
#[derive(Clone, Copy, Default)]
struct Role {
    /// The scheduler's address, or zero.
    scheduler: usize,
    id: usize,
    priority: Priority,
}

sync::thread_local! {
    static ROLE: Cell<Role> = Cell::default();
}

/// Loops and scopes inherit the priority of the work that starts them.
pub(super) fn current_priority() -> Priority {
    ROLE.with(Cell::get).priority
}

struct State {
    queue: Queue,
    running: usize,
    spinners: usize,
    sleepers: usize,
    /// Threads asleep on `Scheduler::finished`.
    waiters: usize,
    /// Which guest ids are in use.
    guests: [bool; GUESTS],
    paused: bool,
    closing: bool,
    /// The first panic of a spawned task that nobody has been told of.
    failure: Option<Error>,
}

type Locked<'a> = MutexGuard<'a, State>;

/// Values of `Scheduler::recall`: which helpers should leave their loop after the current item.
const RECALL_NONE: usize = 0;
const RECALL_BACKGROUND: usize = 1;
const RECALL_ALL: usize = 2;

pub(super) struct Scheduler {
    state: Mutex<State>,
    work_arrived: Condvar,
    /// Signalled when a task or a loop's helper ends, and when a waiter may have something to do.
    finished: Condvar,
    /// Changes whenever spinning workers should look at the state again.
    news: CachePadded<AtomicUsize>,
    recall: CachePadded<AtomicUsize>,
    threads: usize,
    cores: usize,
}

impl Scheduler {
    pub(super) fn new(threads: usize) -> Self {
        let state = State {
            queue: Queue::new(threads),
            running: 0,
            spinners: 0,
            sleepers: 0,
            waiters: 0,
            guests: [false; _],
            paused: false,
            closing: false,
            failure: None,
        };
        Self {
            state: Mutex::new(state),
            work_arrived: Condvar::new(),
            finished: Condvar::new(),
            news: CachePadded::new(AtomicUsize::new(0)),
            recall: CachePadded::new(AtomicUsize::new(RECALL_NONE)),
            threads,
            // Counting cores reads several files, and a pool of one has no use for the answer.
            cores: if threads == 1 { 1 } else { sync::cores() },
        }
    }

    pub(super) fn threads(&self) -> usize {
        self.threads
    }

    pub(super) fn queued(&self) -> usize {
        self.lock().queue.task_count()
    }

    pub(super) fn running(&self) -> usize {
        self.lock().running
    }

    pub(super) fn is_paused(&self) -> bool {
        self.lock().paused
    }

    /// The current thread's id, if it is working for this pool.
    pub(super) fn current_id(&self) -> Option<usize> {
        let role = ROLE.with(Cell::get);
        (role.scheduler == std::ptr::from_ref(self).addr()).then_some(role.id)
    }

    pub(super) fn push(&self, task: Task) {
        let mut state = self.lock();
        if task.group.is_some() {
            self.wake_waiters(&state);
        }
        state.queue.push(task);
        self.announce(state);
    }

    pub(super) fn set_paused(&self, paused: bool) {
        let mut state = self.lock();
        state.paused = paused;
        self.wake_waiters(&state);
        self.announce(state);
    }

    /// Tells the workers to empty the queue and exit.
    pub(super) fn close(&self) {
        let mut state = self.lock();
        state.paused = false;
        state.closing = true;
        self.announce(state);
        self.work_arrived.notify_all();
    }

    pub(super) fn wait_finish(&self) -> Result<()> {
        if self.current_id().is_some() {
            let cause = "a task cannot wait for its own pool to finish";
            return Err(Error::new(ErrorKind::Thread, cause));
        }
        let mut state = self.lock();
        while state.running > 0 || (!state.paused && state.queue.task_count() > 0) {
            state = self.wait(state);
        }
        state.failure.take().map_or(Ok(()), Err)
    }

    /// Works through a loop with whichever workers join, and returns when they have all left.
    /// Meanwhile it helps with the loops that they start in their items, which it waits for anyway.
    pub(super) fn run_loop(&self, shared: &Loop<'_>) {
        let mut state = self.lock();
        // SAFETY: the loop is closed below, and nothing in between unwinds.
        unsafe { state.queue.open(shared.address()) };
        self.announce(state);

        shared.work(0, || false);

        let mut state = self.lock();
        state.queue.close(shared.address());
        self.update_recall(&state);
        drop(state);
        let is_empty = || shared.helpers() == 0;
        if is_empty() || sync::spin_until(is_empty) {
            return;
        }
        let mut state = self.lock();
        while !is_empty() {
            let nested = if state.paused { None } else { state.queue.join_inside(shared) };
            state = match nested {
                Some(seat) => self.help(state, seat, None),
                None => self.wait(state),
            };
        }
    }

    /// Runs a scope's tasks, and waits for those that other threads have taken.
    pub(super) fn finish_group(&self, group: &Arc<Group>) {
        let own_id = self.current_id();
        let (mut state, mut is_stalled) = (self.lock(), false);
        while !group.is_finished() {
            let on_offer = &state.guests[..if is_stalled { GUESTS } else { 1 }];
            let id =
                own_id.or_else(|| Some(self.threads + on_offer.iter().position(|used| !used)?));
            if let Some(id) = id
                && let Some(task) = state.queue.take_from(group)
            {
                state = match own_id {
                    Some(_) => self.run_task(state, task, id),
                    None => self.run_as_guest(state, task, id),
                };
            } else if id.is_none() && !is_stalled {
                (state, is_stalled) = self.wait_for_progress(state, group);
            } else {
                (state, is_stalled) = (self.wait(state), false);
            }
        }
    }

    /// The whole life of a worker thread.
    pub(super) fn serve(&self, id: usize) {
        let mut state = self.lock();
        let mut expects_work = false;
        loop {
            if let Some(work) = Self::take_work(&mut state, id) {
                state = match work {
                    Work::Task(task) => self.run_task(state, task, id),
                    Work::Loop(seat) => self.help(state, seat, Some(id)),
                };
                expects_work = true;
            } else if state.closing {
                return;
            } else if expects_work && state.spinners + 1 < self.threads.min(self.cores) {
                // One core is left for the thread that will bring the work.
                (state, expects_work) = self.spin(state);
            } else {
                state.sleepers += 1;
                state = unpoisoned(self.work_arrived.wait(state));
                state.sleepers -= 1;
                expects_work = true;
            }
        }
    }

    fn take_work(state: &mut State, id: usize) -> Option<Work> {
        if state.paused {
            return None;
        }
        let queue = &mut state.queue;
        queue.take(Priority::Frame, id).or_else(|| queue.take(Priority::Background, id))
    }

    fn run_task<'a>(&'a self, mut state: Locked<'a>, task: Task, id: usize) -> Locked<'a> {
        state.running += 1;
        self.announce(state);
        let Task { body, priority, group } = task;
        let failure = self.in_role(id, priority, || match &group {
            Some(group) => {
                group.panic.catch(|| body(id));
                None
            }
            None => unwind::catch("a task", || body(id)).err(),
        });

        let mut state = self.lock();
        state.running -= 1;
        state.failure = state.failure.take().or(failure);
        if let Some(group) = group {
            group.finish_one();
        }
        self.wake_waiters(&state);
        state
    }

    fn run_as_guest<'a>(&'a self, mut state: Locked<'a>, task: Task, id: usize) -> Locked<'a> {
        state.guests[id - self.threads] = true;
        let mut state = self.run_task(state, task, id);
        state.guests[id - self.threads] = false;
        state
    }

    /// An idle worker gives its `id`. The owner of an outer loop keeps the role that it has.
    fn help(&self, state: Locked<'_>, seat: Seat, id: Option<usize>) -> Locked<'_> {
        self.announce(state);
        let Seat { address, number: seat } = seat;
        // SAFETY: with the seat this thread was counted as a helper, which keeps the loop alive.
        let shared = unsafe { address.0.as_ref() };
        let limit = match shared.priority() {
            Priority::Frame => RECALL_ALL,
            Priority::Background => RECALL_BACKGROUND,
        };
        let work = || shared.work(seat, || self.recall.load(Ordering::Relaxed) >= limit);
        match id {
            Some(id) => self.in_role(id, shared.priority(), work),
            None => work(),
        }

        let mut state = self.lock();
        state.queue.free_seat(address, seat);
        // SAFETY: this thread is a helper, and has finished with `shared`.
        unsafe { Loop::remove_helper(address) };
        self.wake_waiters(&state);
        state
    }

    fn in_role<T>(&self, id: usize, priority: Priority, work: impl FnOnce() -> T) -> T {
        let scheduler = std::ptr::from_ref(self).addr();
        let before = ROLE.with(|role| role.replace(Role { scheduler, id, priority }));
        let result = work();
        ROLE.with(|role| role.set(before));
        result
    }

    /// Watches for news without the lock for a moment, and says whether there was any.
    fn spin(&self, mut state: Locked<'_>) -> (Locked<'_>, bool) {
        state.spinners += 1;
        let seen = self.news.load(Ordering::Relaxed);
        drop(state);
        let has_news = sync::spin_until(|| self.news.load(Ordering::Relaxed) != seen);
        let mut state = self.lock();
        state.spinners -= 1;
        (state, has_news)
    }

    /// Unlocks, and makes sure that some worker will look at any work on offer.
    fn announce(&self, state: Locked<'_>) {
        let has_frame_work = self.update_recall(&state);
        let has_work = has_frame_work || state.queue.offers(Priority::Background);
        if !state.closing && (state.paused || !has_work) {
            return;
        }
        let (spinners, sleepers) = (state.spinners, state.sleepers);
        if spinners + sleepers == 0 {
            // No worker is idle, but the owner of an outer loop may be.
            self.wake_waiters(&state);
        }
        // Unlock first, so that those who hear the news do not find the lock held.
        drop(state);
        if spinners > 0 {
            self.news.fetch_add(1, Ordering::Relaxed);
            return;
        }
        // Two each makes wake-ups spread as a tree, which only pays while there are cores to fill.
        let fan_out = if (3..=self.cores).contains(&self.threads) { 2 } else { 1 };
        for _ in 0..sleepers.min(fan_out) {
            self.work_arrived.notify_one();
        }
    }

    /// Says whether frame work is on offer.
    fn update_recall(&self, state: &State) -> bool {
        let has_frame_work = state.queue.offers(Priority::Frame);
        let recall = match (state.paused, has_frame_work) {
            (true, _) => RECALL_ALL,
            (false, true) => RECALL_BACKGROUND,
            (false, false) => RECALL_NONE,
        };
        self.recall.store(recall, Ordering::Relaxed);
        has_frame_work
    }

    fn wait<'a>(&self, mut state: Locked<'a>) -> Locked<'a> {
        state.waiters += 1;
        state = unpoisoned(self.finished.wait(state));
        state.waiters -= 1;
        state
    }

    /// Waits for the first guest id, or for a scope to advance, and says whether it has stalled.
    fn wait_for_progress<'a>(&self, mut state: Locked<'a>, group: &Group) -> (Locked<'a>, bool) {
        let unfinished = group.unfinished();
        let is_stuck = |state: &mut State| state.guests[0] && group.unfinished() == unfinished;
        state.waiters += 1;
        let (mut state, is_stalled) = sync::wait_briefly_while(&self.finished, state, is_stuck);
        state.waiters -= 1;
        (state, is_stalled)
    }

    fn wake_waiters(&self, state: &State) {
        if state.waiters > 0 {
            self.finished.notify_all();
        }
    }

    fn lock(&self) -> Locked<'_> {
        unpoisoned(self.state.lock())
    }
}
