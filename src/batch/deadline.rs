//! A time limit for work that watches a [`Progress`].

use std::time::{Duration, Instant};

use crate::load::timed_out;
use crate::pool::Progress;
use crate::{Error, ErrorKind};

/// Cancels a [`Progress`] when time is up.
pub(super) struct Deadline {
    progress: Progress,
    timeout: Option<Duration>,
}

impl Deadline {
    /// Starts the clock. With no `timeout`, nothing is ever cancelled.
    pub fn start(timeout: Option<Duration>) -> Self {
        let end = timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        Self { progress: Progress::until(end), timeout }
    }

    /// What to give to [`Request::progress`](crate::renderer::Request::progress).
    pub fn progress(&self) -> &Progress {
        &self.progress
    }

    /// Turns the cancellation that it caused into an [`ErrorKind::Limit`] that names the time.
    pub fn explain(&self, error: Error) -> Error {
        let is_cause = error.kind() == ErrorKind::Cancelled && self.progress.is_cancelled();
        self.timeout.filter(|_| is_cause).map_or(error, timed_out)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_deadline_cancels_and_says_why() {
        let deadline = Deadline::start(Some(Duration::ZERO));
        let cancelled = deadline.progress().sleep(Duration::from_secs(60)).unwrap_err();
        assert_eq!(deadline.explain(cancelled).kind(), ErrorKind::Limit);
    }
}
