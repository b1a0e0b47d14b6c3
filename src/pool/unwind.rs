//! Carrying panics from the thread where they happen to the one that waits.

use std::any::Any;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{LockResult, Mutex, PoisonError};

use crate::{Error, ErrorKind, Result};

/// Ignores poisoning: no lock in this crate is held across a panic with its data half updated.
pub(crate) fn unpoisoned<T>(result: LockResult<T>) -> T {
    result.unwrap_or_else(PoisonError::into_inner)
}

/// Runs `work`, turning a panic into an error that says what (`who`) panicked and why.
pub(super) fn catch<T>(who: &str, work: impl FnOnce() -> T) -> Result<T> {
    panic::catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
        let owned = payload.downcast_ref::<String>().map(String::as_str);
        let text = owned.or(payload.downcast_ref::<&str>().copied()).unwrap_or("no message");
        let error = Error::new(ErrorKind::Thread, format!("{who} panicked: {text}"));
        discard(payload);
        error
    })
}

/// Drops a panic's payload, whose destructor may itself panic.
fn discard(payload: Box<dyn Any + Send>) {
    if let Err(again) = panic::catch_unwind(AssertUnwindSafe(|| drop(payload))) {
        std::mem::forget(again);
    }
}

/// The first panic among the parts of a loop or scope.
#[derive(Default)]
pub(super) struct FirstPanic(Mutex<Option<Box<dyn Any + Send>>>);

impl FirstPanic {
    /// Runs `work` and never unwinds. Gives `None` if it panicked.
    pub(super) fn catch<T>(&self, work: impl FnOnce() -> T) -> Option<T> {
        let caught = panic::catch_unwind(AssertUnwindSafe(work));
        caught.map_err(|payload| self.keep(payload)).ok()
    }

    fn keep(&self, payload: Box<dyn Any + Send>) {
        match &mut *unpoisoned(self.0.lock()) {
            Some(_) => discard(payload),
            first => *first = Some(payload),
        }
    }

    /// Continues the panic on this thread, if there was one.
    pub(super) fn resume(&self) {
        let first = unpoisoned(self.0.lock()).take();
        if let Some(payload) = first {
            panic::resume_unwind(payload);
        }
    }

    /// Like [`resume`](Self::resume), without locking, which allocates on some platforms.
    pub(super) fn into_resumed(self) {
        if let Some(payload) = unpoisoned(self.0.into_inner()) {
            panic::resume_unwind(payload);
        }
    }
}
