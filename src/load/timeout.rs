//! A load's progress, together with its time limit.

use std::ops::Deref;
use std::time::{Duration, Instant};

use crate::pool::Progress;
use crate::{Error, Result};

/// A [`Progress`] that also says to stop when time is up. Cancelling the real one instead would
/// stop the loader's later models too.
pub(super) struct TimedProgress<'a> {
    progress: &'a Progress,
    timeout: Option<(Instant, Duration)>,
}

impl<'a> TimedProgress<'a> {
    pub fn start(progress: &'a Progress, timeout: Option<Duration>) -> Self {
        Self { progress, timeout: timeout.map(|timeout| (Instant::now(), timeout)) }
    }

    pub fn check(&self) -> Result<()> {
        match self.timeout {
            Some((start, timeout)) if start.elapsed() > timeout => Err(timed_out(timeout)),
            _ => self.progress.check(),
        }
    }
}

impl Deref for TimedProgress<'_> {
    type Target = Progress;

    fn deref(&self) -> &Progress {
        self.progress
    }
}

pub(crate) fn timed_out(timeout: Duration) -> Error {
    Error::limit(format!("it takes longer than the limit of {} s", timeout.as_secs_f64()))
}
