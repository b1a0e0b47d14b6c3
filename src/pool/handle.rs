//! The pool's threads, from their start to their end.

use std::fmt;
use std::sync::Arc;

use super::queue::{MAX_THREADS, Priority, Task};
use super::scheduler::Scheduler;
use super::sync::{self, thread};
use crate::{Error, ErrorKind, Result};

/// A fixed set of threads for parallel loops, scopes and background tasks.
///
/// Loops and scopes are *frame work*, which goes first. [Spawned](Self::spawn) tasks are
/// *background work*, and so is any loop or scope started inside one. Idle threads sleep.
///
/// Dropping the pool runs what is still queued, even when paused, and then joins the threads.
pub struct Pool {
    scheduler: Arc<Scheduler>,
    workers: Vec<thread::JoinHandle<()>>,
}

impl Pool {
    /// The most threads that a pool can have.
    pub const MAX_THREADS: usize = MAX_THREADS;

    /// Starts a pool in which `threads` threads, the caller included, work on each loop.
    ///
    /// # Errors
    ///
    /// If `threads` is zero or above [`MAX_THREADS`](Self::MAX_THREADS), or the system refuses to
    /// start a thread.
    pub fn new(threads: usize) -> Result<Self> {
        if !(1..=MAX_THREADS).contains(&threads) {
            let cause = format!("a pool needs from 1 to {MAX_THREADS} threads, not {threads}");
            return Err(Error::new(ErrorKind::Misuse, cause));
        }
        let mut pool = Self { scheduler: Arc::new(Scheduler::new(threads)), workers: Vec::new() };
        for id in 0..threads {
            let scheduler = Arc::clone(&pool.scheduler);
            let builder = thread::Builder::new().name(format!("rastile-{id}"));
            pool.workers.push(builder.spawn(move || scheduler.serve(id)).map_err(|cause| {
                Error::new(ErrorKind::Thread, format!("cannot start {threads} threads: {cause}"))
            })?);
        }
        Ok(pool)
    }

    /// How many threads work on one loop, and how many spawned tasks run at once.
    pub fn threads(&self) -> usize {
        self.scheduler.threads()
    }

    /// How many thread ids there are: the length for scratch that tasks index by their id.
    ///
    /// Tasks that run at the same moment have different ids. The pool's own threads have those
    /// below [`threads`](Self::threads), and the last is lent to an outside thread while it helps
    /// with its scope. A task that waits for a nested scope lends its id to that scope's tasks.
    pub fn thread_ids(&self) -> usize {
        self.threads() + 1
    }

    /// Queues a background task, which receives its [thread id](Self::thread_ids).
    ///
    /// Tasks start in the order in which they were queued. If one panics, the pool lives on and
    /// [`wait_finish`](Self::wait_finish) reports it.
    pub fn spawn(&self, task: impl FnOnce(usize) + Send + 'static) {
        let body = Box::new(task);
        self.scheduler.push(Task { body, priority: Priority::Background, group: None });
    }

    /// Stops the pool's threads from starting anything until [`resume`](Self::resume).
    ///
    /// Running tasks finish. Whoever starts a loop or a scope still completes it, alone.
    pub fn pause(&self) {
        self.scheduler.set_paused(true);
    }

    /// Ends a [`pause`](Self::pause).
    pub fn resume(&self) {
        self.scheduler.set_paused(false);
    }

    /// Whether the pool is paused.
    pub fn is_paused(&self) -> bool {
        self.scheduler.is_paused()
    }

    /// How many tasks are waiting to start. The items of a loop are not tasks.
    pub fn queued(&self) -> usize {
        self.scheduler.queued()
    }

    /// How many tasks have started and not ended.
    pub fn running(&self) -> usize {
        self.scheduler.running()
    }

    /// Waits until no task is queued or running or, while paused, until none is running.
    ///
    /// # Errors
    ///
    /// If a spawned task has panicked since the last call. Also, at once, if called by one of the
    /// pool's own threads or tasks, which would wait for itself.
    pub fn wait_finish(&self) -> Result<()> {
        self.scheduler.wait_finish()
    }

    pub(super) fn scheduler(&self) -> &Scheduler {
        &self.scheduler
    }
}

impl Default for Pool {
    /// Starts a pool with a thread for each logical core available.
    ///
    /// # Panics
    ///
    /// If the system refuses to start a thread.
    fn default() -> Self {
        Self::new(sync::cores().min(MAX_THREADS)).expect("the system should start threads")
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.scheduler.close();
        // A task may hold the last reference to its pool. Its thread exits by itself afterwards.
        let this_thread = thread::current().id();
        for worker in self.workers.drain(..).filter(|w| w.thread().id() != this_thread) {
            // Workers catch every panic, so there is nothing to report.
            let _ = worker.join();
        }
    }
}

impl fmt::Debug for Pool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pool").field("threads", &self.threads()).finish_non_exhaustive()
    }
}
