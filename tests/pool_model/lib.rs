//! Checks the pool's own source files under loom, which tries every way to interleave the threads
//! with a bounded number of preemptions. A lost wake-up shows as a deadlock, and missing
//! synchronisation as a race on a `Witness`.
//!
//! Run it with `cargo test --manifest-path tests/pool_model/Cargo.toml`.

#![cfg(test)]
#![allow(dead_code, reason = "the models use only part of the pool")]

#[path = "../../src/error.rs"]
mod error;
#[path = "../../src/pool/event.rs"]
mod event;
#[path = "../../src/pool/handle.rs"]
mod handle;
#[path = "../../src/pool/loops.rs"]
mod loops;
#[path = "../../src/pool/progress.rs"]
mod progress;
#[path = "../../src/pool/queue.rs"]
mod queue;
#[path = "../../src/pool/scheduler.rs"]
mod scheduler;
#[path = "../../src/pool/scope.rs"]
mod scope;
mod sync;
#[path = "../../src/pool/unwind.rs"]
mod unwind;

use std::sync::Arc;

use error::{Error, ErrorKind, Result};
use event::Event;
use handle::Pool;
use loom::cell::UnsafeCell;
use loom::thread;
use progress::Progress;

fn model(preemptions: usize, scenario: impl Fn() + Send + Sync + 'static) {
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound.get_or_insert(preemptions);
    builder.check(scenario);
}

/// A counter with no synchronisation of its own.
#[derive(Clone, Default)]
struct Witness(Arc<UnsafeCell<usize>>);

// SAFETY: loom runs one thread at a time, and fails the test on any access that could race.
unsafe impl Send for Witness {}
// SAFETY: as above.
unsafe impl Sync for Witness {}

impl Witness {
    fn add(&self, n: usize) -> usize {
        // SAFETY: as above.
        self.0.with_mut(|count| unsafe {
            *count += n;
            *count
        })
    }

    fn get(&self) -> usize {
        self.add(0)
    }

    fn task(&self) -> impl FnOnce(usize) + Send + 'static {
        let witness = self.clone();
        move |_| _ = witness.add(1)
    }
}

#[test]
fn a_task_wakes_a_worker_however_far_it_has_got_to_sleep() {
    model(3, || {
        let (pool, ran) = (Pool::new(2).unwrap(), Witness::default());
        for round in 1..=2 {
            pool.spawn(ran.task());
            pool.wait_finish().unwrap();
            assert_eq!(ran.get(), round);
        }
    });
}

#[test]
fn two_tasks_that_need_each_other_both_get_a_worker() {
    model(2, || {
        let (pool, gate) = (Pool::new(2).unwrap(), Event::manual_reset());
        // Leaves a worker spinning, which the next two tasks must not both rely on.
        pool.spawn(|_| ());
        pool.wait_finish().unwrap();
        let opener = gate.clone();
        pool.spawn(move |_| gate.wait());
        pool.spawn(move |_| opener.set());
        pool.wait_finish().unwrap();
        assert_eq!((pool.queued(), pool.running()), (0, 0));
    });
}

#[test]
fn nothing_starts_while_paused() {
    model(3, || {
        let (pool, ran) = (Pool::new(2).unwrap(), Witness::default());
        pool.spawn(ran.task());
        pool.pause();
        pool.wait_finish().unwrap();
        assert_eq!(ran.get() + pool.queued(), 1);
        pool.resume();
        pool.wait_finish().unwrap();
        assert_eq!(ran.get(), 1);
    });
}

#[test]
fn a_pause_from_another_thread_ends_wait_finish() {
    model(4, || {
        let pool = Arc::new(Pool::new(1).unwrap());
        let other = Arc::clone(&pool);
        pool.spawn(|_| ());
        let pauser = thread::spawn(move || other.pause());
        pool.wait_finish().unwrap();
        assert_eq!(pool.running(), 0);
        pauser.join().unwrap();
    });
}

#[test]
fn drop_drains_a_paused_pool() {
    model(3, || {
        let (pool, ran) = (Pool::new(2).unwrap(), [Witness::default(), Witness::default()]);
        pool.spawn(ran[0].task());
        pool.pause();
        pool.spawn(ran[1].task());
        drop(pool);
        assert_eq!(ran.map(|witness| witness.get()), [1, 1]);
    });
}

#[test]
fn a_loop_runs_each_index_once_and_lends_each_slot_to_one_thread() {
    model(3, || {
        let pool = Pool::new(2).unwrap();
        let mut scratch = [Witness::default(), Witness::default()];
        let items = [Witness::default(), Witness::default()];
        pool.for_each_with(&mut scratch, 2, |slot, index| _ = slot.add(items[index].add(1)));
        assert_eq!(scratch[0].get() + scratch[1].get(), 2);
        assert_eq!(items.map(|witness| witness.get()), [1, 1]);
    });
}

#[test]
fn a_seat_changes_hands_safely_across_a_pause() {
    model(2, || {
        let pool = Pool::new(2).unwrap();
        let mut scratch = [Witness::default(), Witness::default()];
        pool.for_each_with(&mut scratch, 3, |slot, index| {
            slot.add(1);
            if index == 0 {
                pool.pause();
                pool.resume();
            }
        });
        assert_eq!(scratch[0].get() + scratch[1].get(), 3);
    });
}

#[test]
fn a_frame_loop_and_a_background_loop_both_end() {
    model(2, || {
        let pool = Arc::new(Pool::new(2).unwrap());
        let (inner, sum) = (Arc::clone(&pool), Witness::default());
        let total = sum.clone();
        pool.spawn(move |_| _ = total.add(inner.map(&[1, 2], |n| n * 2).iter().sum()));
        assert_eq!(pool.map(&[1, 2], |n| n + 1), [2, 3]);
        pool.wait_finish().unwrap();
        assert_eq!(sum.get(), 6);
    });
}

#[test]
fn a_nested_loop_wakes_the_owner_of_an_outer_one() {
    /// Each level takes one more thread, and the third finds no worker left.
    fn nest_on_the_helper(pool: &Pool, levels: usize, ran: &Witness) {
        let (joined, owner) = (Event::manual_reset(), thread::current().id());
        pool.for_each(2, |_| {
            if thread::current().id() == owner {
                joined.wait();
            } else if !joined.is_set() {
                joined.set();
                ran.add(1);
                if levels > 1 {
                    nest_on_the_helper(pool, levels - 1, ran);
                }
            }
        });
    }
    model(1, || {
        let ran = Witness::default();
        nest_on_the_helper(&Pool::new(2).unwrap(), 3, &ran);
        assert_eq!(ran.get(), 3);
    });
}

#[test]
fn a_scope_waits_for_tasks_spawned_by_its_tasks_even_when_paused() {
    model(4, || {
        let (pool, ran) = (Pool::new(1).unwrap(), Witness::default());
        pool.scope(|scope| {
            scope.spawn(|_| {
                ran.add(1);
                pool.pause();
                scope.spawn(|_| _ = ran.add(1));
            });
        });
        assert_eq!(ran.get(), 2);
    });
}

/// Two outside threads each run a scope, and each task waits until the other has started.
fn meet_in_two_scopes(pool: &Arc<Pool>) {
    let scratch = Vec::from_iter((0..pool.thread_ids()).map(|_| Witness::default()));
    let started = [Event::manual_reset(), Event::manual_reset()];
    let [first, second] = [0, 1].map(|side| {
        let (pool, scratch, started) = (Arc::clone(pool), scratch.clone(), started.clone());
        move || {
            pool.scope(|scope| {
                scope.spawn(|id| {
                    assert!(id >= pool.threads(), "the workers are paused or busy");
                    scratch[id].add(1);
                    started[side].set();
                    started[1 - side].wait();
                    assert_eq!(scratch[id].get(), 1);
                });
            });
        }
    });
    let other = thread::spawn(second);
    first();
    other.join().unwrap();
}

#[test]
fn outside_threads_that_need_each_other_both_get_an_id_while_paused() {
    model(3, || {
        let pool = Arc::new(Pool::new(1).unwrap());
        pool.pause();
        meet_in_two_scopes(&pool);
    });
}

#[test]
fn outside_threads_that_need_each_other_both_get_an_id_while_busy() {
    model(2, || {
        let pool = Arc::new(Pool::new(1).unwrap());
        let (busy, release) = (Event::manual_reset(), Event::manual_reset());
        let (signal, gate) = (busy.clone(), release.clone());
        pool.spawn(move |_| {
            signal.set();
            gate.wait();
        });
        busy.wait();
        meet_in_two_scopes(&pool);
        release.set();
    });
}

#[test]
fn cancelling_interrupts_a_wait() {
    model(4, || {
        let progress = Progress::default();
        let other = progress.clone();
        let canceller = thread::spawn(move || other.cancel());
        let error = progress.wait(&Event::manual_reset()).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Cancelled);
        canceller.join().unwrap();
    });
}
