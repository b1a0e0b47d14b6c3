//! The pool's threads, from their start to their end.
//!
//! The caller of a loop is one of its threads, so a loop needs only `threads - 1` workers, and those
//! start with the pool. The last worker starts once it has a use: for a task, which runs beside
//! whoever queued it, or for a nested loop, where it stands in for a thread that is
//! blocked in the outer one.

use std::fmt;
use std::sync::Arc;

use super::queue::{MAX_THREADS, Priority, Task};
use super::scheduler::{GUESTS, Scheduler};
use super::sync::{self, Mutex, thread};
use super::unwind::unpoisoned;
use crate::{Error, ErrorKind, Result};

/// A fixed set of threads for parallel loops, scopes and background tasks.
///
/// Loops and scopes are *frame work*, which goes first. [Spawned](Self::spawn) tasks are
/// *background work*, and so is any loop or scope started inside one. Idle threads sleep.
///
/// Dropping the pool runs what is still queued, even when paused, and then joins the threads.
///
/// Threads do not survive `fork`. A child process must neither use nor drop a pool that it has
/// inherited: it [forgets](std::mem::forget) that one, and makes a new one.
pub struct Pool {
    scheduler: Arc<Scheduler>,
    workers: Mutex<Vec<thread::JoinHandle<()>>>,
}

impl Pool {
    /// The most threads that a pool can have.
    pub const MAX_THREADS: usize = MAX_THREADS;

    /// Starts a pool in which `threads` threads, the caller included, work on each loop.
    ///
    /// That takes `threads - 1` new threads. One more starts with the first task or nested loop.
    /// A pool of one that only runs loops never starts any.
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
        let scheduler = Arc::new(Scheduler::new(threads));
        let pool = Self { scheduler, workers: Mutex::new(Vec::with_capacity(threads)) };
        pool.start_workers(threads - 1)?;
        Ok(pool)
    }

    /// How many threads work on one loop, and how many spawned tasks run at once.
    pub fn threads(&self) -> usize {
        self.scheduler.threads()
    }

    /// How many thread ids there are: the length for scratch that tasks index by their id.
    ///
    /// Tasks that run at the same moment have different ids. The pool's own threads have those
    /// below [`threads`](Self::threads), and the rest are lent to outside threads while they help
    /// with their scopes. A task that waits for a nested scope lends its id to that scope's tasks.
    pub fn thread_ids(&self) -> usize {
        self.threads() + GUESTS
    }

    /// Queues a background task, which receives its [thread id](Self::thread_ids).
    ///
    /// Tasks start in the order in which they were queued. If one panics, the pool lives on and
    /// [`wait_finish`](Self::wait_finish) reports it.
    pub fn spawn(&self, task: impl FnOnce(usize) + Send + 'static) {
        let body = Box::new(task);
        self.push(Task { body, priority: Priority::Background, group: None });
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
    /// pool's own threads or tasks, which would wait for itself, or if tasks are queued and the
    /// system refuses to start the thread that they need.
    pub fn wait_finish(&self) -> Result<()> {
        if self.queued() > 0 {
            self.start_workers(self.threads())?;
        }
        self.scheduler.wait_finish()
    }

    pub(super) fn scheduler(&self) -> &Scheduler {
        &self.scheduler
    }

    pub(super) fn push(&self, task: Task) {
        self.start_last_worker();
        self.scheduler.push(task);
    }

    pub(super) fn start_last_worker(&self) {
        // A refusal loses nothing: the next call tries again, `wait_finish` reports it, and a loop's
        // caller, a task's scope or the pool's drop runs what no worker has.
        let _ = self.start_workers(self.threads());
    }

    /// Starts workers until there are `count`.
    fn start_workers(&self, count: usize) -> Result<()> {
        let (threads, mut workers) = (self.threads(), unpoisoned(self.workers.lock()));
        while workers.len() < count {
            // Worker 0 comes last, since in a loop the seat of that number is the caller's.
            let (id, scheduler) = ((workers.len() + 1) % threads, Arc::clone(&self.scheduler));
            let builder = sync::named_thread(format!("rastile-{id}"));
            workers.push(builder.spawn(move || scheduler.serve(id)).map_err(|cause| {
                Error::new(ErrorKind::Thread, format!("cannot start {threads} threads: {cause}"))
            })?);
        }
        Ok(())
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
        let workers = std::mem::take(&mut *unpoisoned(self.workers.lock()));
        if workers.is_empty() {
            // Anything queued is there because the system refused the only worker.
            self.scheduler.serve(0);
        }
        // A task may hold the last reference to its pool. Its thread exits by itself afterwards.
        let this_thread = thread::current().id();
        for worker in workers.into_iter().filter(|w| w.thread().id() != this_thread) {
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
