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
