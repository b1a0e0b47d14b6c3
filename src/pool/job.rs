//! Background work with a result, progress and cancellation.

use std::fmt;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::unwind::{self, unpoisoned};
use super::{Event, Pool, Progress};
use crate::Result;

type Work<T> = Box<dyn FnOnce(&Progress) -> Result<T> + Send>;

/// A handle to background work on a [`Pool`]. Dropping it cancels the work.
///
/// ```
/// use rastile::pool::{Job, Pool};
///
/// let pool = Pool::new(2)?;
/// let job = Job::start(&pool, |progress| {
///     progress.add_total(100);
///     let mut sum = 0;
///     for n in 1..=100 {
///         progress.check()?;
///         sum += n;
///         progress.advance(1);
///     }
///     Ok(sum)
/// });
/// assert_eq!(job.wait()?, 5050);
/// # Ok::<(), rastile::Error>(())
/// ```
#[must_use = "dropping a job cancels it"]
pub struct Job<T>(Arc<Shared<T>>);

struct Shared<T> {
    /// Present until some thread starts it.
    work: Mutex<Option<Work<T>>>,
    /// Present from the end of the work until it is handed over.
    result: Mutex<Option<Result<T>>>,
    progress: Progress,
    done: Event,
}

impl<T> Shared<T> {
    fn run_unless_started(&self) {
        let Some(work) = unpoisoned(self.work.lock()).take() else { return };
        let run = || self.progress.check().and_then(|()| work(&self.progress));
        let result = unwind::catch("the job", run).flatten();
        *unpoisoned(self.result.lock()) = Some(result);
        self.done.set();
    }

    fn take_result(&self) -> Option<Result<T>> {
        unpoisoned(self.result.lock()).take()
    }
}

impl<T: Send + 'static> Job<T> {
    /// Queues `work` as a background task. If it panics, the job's result is an error.
    pub fn start(pool: &Pool, work: impl FnOnce(&Progress) -> Result<T> + Send + 'static) -> Self {
        let shared = Arc::new(Shared {
            work: Mutex::new(Some(Box::new(work))),
            result: Mutex::new(None),
            progress: Progress::default(),
            done: Event::manual_reset(),
        });
        let job = Self(Arc::clone(&shared));
        pool.spawn(move |_| shared.run_unless_started());
        job
    }
}

impl<T> Job<T> {
    /// Whether the work has ended, well or badly.
    pub fn is_done(&self) -> bool {
        self.0.done.is_set()
    }

    /// How far the work says it has come, from 0 to 1. A job that is done gives 1.
    pub fn progress(&self) -> f32 {
        if self.is_done() { 1.0 } else { self.0.progress.fraction() }
    }

    /// Asks the work to stop, and interrupts any wait that it makes through its [`Progress`].
    ///
    /// Work that has not started never will, and the job is done at once.
    pub fn cancel(&self) {
        self.0.progress.cancel();
        self.0.run_unless_started();
    }

    /// Waits at most `timeout`, and says whether the job is done.
    pub fn wait_timeout(&self, timeout: Duration) -> bool {
        self.0.done.wait_timeout(timeout)
    }

    /// Waits for the result.
    ///
    /// Work that has not started runs on this thread, so a busy or paused pool cannot block it.
    ///
    /// # Errors
    ///
    /// The work's own error, or one that tells of its panic or cancellation, or that
    /// [`poll`](Self::poll) has already handed the result over.
    pub fn wait(self) -> Result<T> {
        self.0.run_unless_started();
        self.0.done.wait();
        let taken = || Err(crate::Error::misuse("the job's result has already been taken"));
        self.0.take_result().unwrap_or_else(taken)
    }

    /// Says whether the job is done, without waiting.
    ///
    /// The first poll to find it done calls `on_finish` with the result, on this thread.
    pub fn poll(&mut self, on_finish: impl FnOnce(Result<T>)) -> bool {
        let is_done = self.is_done();
        if is_done && let Some(result) = self.0.take_result() {
            on_finish(result);
        }
        is_done
    }
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        if !self.is_done() {
            self.cancel();
        }
    }
}

impl<T> fmt::Debug for Job<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Job").field("progress", &self.progress()).finish_non_exhaustive()
    }
}
