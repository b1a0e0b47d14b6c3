//! A time limit for work that watches a [`Progress`].

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

use crate::load::timed_out;
use crate::pool::Progress;
use crate::{Error, ErrorKind, Result};

/// Cancels a [`Progress`] when time is up, unless it is dropped before.
///
/// ```
/// # use std::time::Duration;
/// let deadline = rastile::batch::Deadline::start(Some(Duration::from_millis(1)))?;
/// let slept = deadline.progress().sleep(Duration::from_secs(60));
/// assert_eq!(deadline.explain(slept.unwrap_err()).kind(), rastile::ErrorKind::Limit);
/// # Ok::<(), rastile::Error>(())
/// ```
#[derive(Debug)]
pub struct Deadline {
    progress: Progress,
    /// Dropping the sender ends the thread that waits.
    timer: Option<(Duration, Sender<()>)>,
}

impl Deadline {
    /// Starts the clock. With no `timeout`, nothing is ever cancelled.
    ///
    /// # Errors
    /// The system refuses a thread.
    pub fn start(timeout: Option<Duration>) -> Result<Self> {
        let progress = Progress::default();
        let Some(timeout) = timeout else { return Ok(Self { progress, timer: None }) };
        let (watched, (sender, receiver)) = (progress.clone(), mpsc::channel());
        std::thread::Builder::new().name("deadline".into()).spawn(move || {
            if receiver.recv_timeout(timeout) == Err(RecvTimeoutError::Timeout) {
                watched.cancel();
            }
        })?;
        Ok(Self { progress, timer: Some((timeout, sender)) })
    }

    /// What to give to [`Request::progress`](crate::renderer::Request::progress).
    pub fn progress(&self) -> &Progress {
        &self.progress
    }

    /// Turns the cancellation that it caused into an [`ErrorKind::Limit`] that names the time.
    pub fn explain(&self, error: Error) -> Error {
        let is_cause = error.kind() == ErrorKind::Cancelled && self.progress.is_cancelled();
        self.timer.as_ref().filter(|_| is_cause).map_or(error, |&(timeout, _)| timed_out(timeout))
    }
}
