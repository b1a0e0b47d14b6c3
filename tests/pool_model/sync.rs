//! Stands in for `src/pool/sync.rs`, with loom's primitives.

pub(crate) use loom::sync::atomic::{AtomicUsize, Ordering};
pub(crate) use loom::sync::{Condvar, Mutex, MutexGuard};
pub(crate) use loom::{thread, thread_local};

pub(crate) fn cores() -> usize {
    2
}

/// One look covers both ends of a spin: loom tries it before and after every other thread's step.
pub(crate) fn spin_until(done: impl Fn() -> bool) -> bool {
    done()
}

/// loom has no clock, so the time is always up. That puts spare ids to use as early as can be.
pub(crate) fn wait_briefly_while<'a, T>(
    _: &Condvar,
    mut guard: MutexGuard<'a, T>,
    mut is_stuck: impl FnMut(&mut T) -> bool,
) -> (MutexGuard<'a, T>, bool) {
    let is_stalled = is_stuck(&mut guard);
    (guard, is_stalled)
}

pub(crate) fn named_thread(name: String) -> thread::Builder {
    thread::Builder::new().name(name)
}
