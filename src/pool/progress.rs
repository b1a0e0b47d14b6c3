//! How far some work has come, and whether it is still wanted.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::event::Event;
use super::sync::{AtomicUsize, Mutex, Ordering};
use super::unwind::unpoisoned;
use crate::{Error, ErrorKind, Result};

/// Links long work to whoever watches it: progress goes one way and cancellation the other.
///
/// Clones refer to the same work.
#[derive(Clone, Debug, Default)]
pub struct Progress(Arc<Shared>);

#[derive(Debug, Default)]
struct Shared {
    done: AtomicUsize,
    total: AtomicUsize,
    cancellations: AtomicUsize,
    /// From then on it counts as cancelled.
    deadline: Option<Instant>,
    /// The events that the work is waiting for, which `cancel` must interrupt.
    waits: Mutex<Vec<Event>>,
}

impl Progress {
    /// For work that is cancelled at `deadline`. It reads the clock, so that no thread need wait.
    pub(crate) fn until(deadline: Option<Instant>) -> Self {
        Self(Arc::new(Shared { deadline, ..Shared::default() }))
    }

    /// Adds to the number of steps that the work is known to have.
    pub fn add_total(&self, steps: usize) {
        self.0.total.fetch_add(steps, Ordering::Relaxed);
    }

    /// Counts steps as done.
    pub fn advance(&self, steps: usize) {
        self.0.done.fetch_add(steps, Ordering::Relaxed);
    }

    /// The share of the known steps that is done, from 0 to 1. It falls when more become known.
    pub fn fraction(&self) -> f32 {
        let done = self.0.done.load(Ordering::Relaxed);
        let total = self.0.total.load(Ordering::Relaxed);
        done.min(total) as f32 / total.max(1) as f32
    }

    /// Asks the work to stop, and interrupts its [`wait`](Self::wait) or [`sleep`](Self::sleep).
    pub fn cancel(&self) {
        self.0.cancellations.fetch_add(1, Ordering::Release);
        unpoisoned(self.0.waits.lock()).iter().for_each(Event::nudge);
    }

    /// Whether [`cancel`](Self::cancel) has been called.
    pub fn is_cancelled(&self) -> bool {
        self.0.cancellations.load(Ordering::Acquire) > 0 || self.time_left() == Some(Duration::ZERO)
    }

    /// Fails with [`ErrorKind::Cancelled`] if the work should stop. Call it between steps.
    pub fn check(&self) -> Result<()> {
        if self.is_cancelled() {
            Err(Error::new(ErrorKind::Cancelled, "cancelled"))
        } else {
            Ok(())
        }
    }

    /// Waits for `event`, or fails as soon as the work is cancelled.
    pub fn wait(&self, event: &Event) -> Result<()> {
        self.wait_for(event, None).map(drop)
    }

    /// Like [`wait`](Self::wait), for at most `timeout`. Says whether the event was set.
    pub fn wait_timeout(&self, event: &Event, timeout: Duration) -> Result<bool> {
        self.wait_for(event, Some(timeout))
    }

    /// Sleeps for `duration`, or fails as soon as the work is cancelled.
    pub fn sleep(&self, duration: Duration) -> Result<()> {
        self.wait_timeout(&Event::manual_reset(), duration).map(drop)
    }

    fn time_left(&self) -> Option<Duration> {
        self.0.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()))
    }

    fn wait_for(&self, event: &Event, timeout: Option<Duration>) -> Result<bool> {
        self.check()?;
        unpoisoned(self.0.waits.lock()).push(event.clone());
        let timeout = timeout.into_iter().chain(self.time_left()).min();
        let was_set = event.wait_unless(timeout, || self.is_cancelled());
        let mut waits = unpoisoned(self.0.waits.lock());
        if let Some(position) = waits.iter().position(|other| other.is_same(event)) {
            waits.swap_remove(position);
        }
        // An auto-reset event that let us through is used up, so the caller must hear of it.
        if was_set { Ok(true) } else { self.check().map(|()| false) }
    }
}
