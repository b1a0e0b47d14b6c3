//! Everything the scheduler takes from `std` that involves threads.
//!
//! The model check in `tests/pool_model` compiles the scheduler against loom by replacing this file.

pub(super) use std::sync::atomic::{AtomicUsize, Ordering};
pub(super) use std::sync::{Condvar, Mutex, MutexGuard};
pub(super) use std::{thread, thread_local};

use std::time::{Duration, Instant};

use super::unwind::unpoisoned;

/// Long enough to bridge the gap between two loops of a frame.
const SPIN_TIME: Duration = Duration::from_micros(200);
/// Longer than the tasks of a frame take.
const STALL_TIME: Duration = Duration::from_millis(100);

/// A thread's stack is only reserved until it is used. Without optimisation, a shader's takes
/// several MiB, which is more than threads get by default.
pub(super) fn named_thread(name: String) -> thread::Builder {
    let builder = thread::Builder::new().name(name);
    match std::env::var_os("RUST_MIN_STACK") {
        Some(_) => builder,
        None => builder.stack_size(16 << 20),
    }
}

/// The logical cores that this process may use.
pub(super) fn cores() -> usize {
    thread::available_parallelism().map_or(1, usize::from)
}

/// Polls `done` for a moment, and says whether it came true.
pub(super) fn spin_until(done: impl Fn() -> bool) -> bool {
    let start = Instant::now();
    while start.elapsed() < SPIN_TIME {
        for _ in 0..64 {
            if done() {
                return true;
            }
            std::hint::spin_loop();
        }
        // The thread that we wait for may need this very core.
        thread::yield_now();
    }
    false
}

/// Sleeps while `is_stuck`, but not for long, and says whether the time ran out.
pub(super) fn wait_briefly_while<'a, T>(
    signal: &Condvar,
    guard: MutexGuard<'a, T>,
    is_stuck: impl FnMut(&mut T) -> bool,
) -> (MutexGuard<'a, T>, bool) {
    let (guard, wait) = unpoisoned(signal.wait_timeout_while(guard, STALL_TIME, is_stuck));
    (guard, wait.timed_out())
}
