//! Closures that any thread posts and one thread runs.

use std::fmt;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, Weak};
use std::time::{Duration, Instant};

use super::unwind::{self, unpoisoned};
use crate::Error;

/// Runs posted closures on its owner's thread, each with the owner's state `S`.
///
/// ```
/// use rastile::pool::MainQueue;
///
/// let mut queue = MainQueue::<Vec<&str>>::new();
/// let poster = queue.poster();
/// std::thread::spawn(move || poster.post(|log| log.push("hello"))).join().unwrap();
///
/// let mut log = Vec::new();
/// let panics = queue.run(&mut log);
/// assert!(panics.is_empty());
/// assert_eq!(log, ["hello"]);
/// ```
pub struct MainQueue<S>(Arc<Shared<S>>);

/// Posts to a [`MainQueue`] from any thread.
///
/// Each method says whether the post was accepted. None is once the queue has been dropped.
pub struct Poster<S>(Weak<Shared<S>>);

struct Shared<S> {
    /// What has yet to run, in the order of posting.
    pending: Mutex<Vec<Post<S>>>,
    posted: Condvar,
}

struct Post<S> {
    name: Option<String>,
    /// A start and a delay rather than their sum, which can overflow.
    posted: Instant,
    delay: Duration,
    body: Box<dyn FnOnce(&mut S) + Send>,
}

impl<S> Post<S> {
    fn time_left(&self, now: Instant) -> Duration {
        self.delay.saturating_sub(now.saturating_duration_since(self.posted))
    }
}

impl<S> Shared<S> {
    fn lock(&self) -> MutexGuard<'_, Vec<Post<S>>> {
        unpoisoned(self.pending.lock())
    }
}

impl<S> MainQueue<S> {
    /// Makes an empty queue.
    pub fn new() -> Self {
        Self(Arc::new(Shared { pending: Mutex::default(), posted: Condvar::new() }))
    }

    /// A handle for other threads to post with.
    pub fn poster(&self) -> Poster<S> {
        Poster(Arc::downgrade(&self.0))
    }

    /// Takes one turn: runs the posts that are due, in the order in which they fell due.
    ///
    /// What they post in turn waits for the next call. One that panics does not stop the rest.
    /// Gives an error for each that did.
    pub fn run(&mut self, state: &mut S) -> Vec<Error> {
        let mut pending = self.0.lock();
        let now = Instant::now();
        let mut due: Vec<_> = pending.extract_if(.., |p| p.time_left(now).is_zero()).collect();
        drop(pending);
        due.sort_by_key(|post| post.posted + post.delay);
        let run = |post: Post<S>| unwind::catch("a posted closure", || (post.body)(state)).err();
        due.into_iter().filter_map(run).collect()
    }

    /// Sleeps until a post is due, for at most `timeout`, and says whether one is.
    pub fn wait_timeout(&self, timeout: Duration) -> bool {
        let start = Instant::now();
        let mut pending = self.0.lock();
        loop {
            let now = Instant::now();
            let next = pending.iter().map(|p| p.time_left(now)).min().unwrap_or(Duration::MAX);
            let nap = next.min(timeout.saturating_sub(now - start));
            if nap.is_zero() {
                return next.is_zero();
            }
            pending = unpoisoned(self.0.posted.wait_timeout(pending, nap)).0;
        }
    }
}

impl<S> Poster<S> {
    /// Posts `body` for the owner's next turn.
    pub fn post(&self, body: impl FnOnce(&mut S) + Send + 'static) -> bool {
        self.post_after(Duration::ZERO, body)
    }

    /// Posts `body` for the owner's first turn after `delay`.
    pub fn post_after(&self, delay: Duration, body: impl FnOnce(&mut S) + Send + 'static) -> bool {
        self.push(Post { name: None, posted: Instant::now(), delay, body: Box::new(body) })
    }

    /// Like [`post_after`](Self::post_after), but dropped while a post of this name is pending.
    ///
    /// A post stops being pending when the turn that runs it begins.
    pub fn post_named(
        &self,
        name: impl Into<String>,
        delay: Duration,
        body: impl FnOnce(&mut S) + Send + 'static,
    ) -> bool {
        let name = Some(name.into());
        self.push(Post { name, posted: Instant::now(), delay, body: Box::new(body) })
    }

    fn push(&self, post: Post<S>) -> bool {
        let Some(shared) = self.0.upgrade() else { return false };
        let mut pending = shared.lock();
        if post.name.is_some() && pending.iter().any(|other| other.name == post.name) {
            return false;
        }
        pending.push(post);
        shared.posted.notify_all();
        true
    }
}

impl<S> Default for MainQueue<S> {
    fn default() -> Self {
        Self::new()
    }
}

impl<S> Clone for Poster<S> {
    fn clone(&self) -> Self {
        Self(Weak::clone(&self.0))
    }
}

impl<S> fmt::Debug for MainQueue<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MainQueue").field("pending", &self.0.lock().len()).finish()
    }
}

impl<S> fmt::Debug for Poster<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Poster").finish_non_exhaustive()
    }
}
