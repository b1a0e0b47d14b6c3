//! Gates and wake-up calls between threads.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use super::sync::{Condvar, Mutex, MutexGuard};
use super::unwind::unpoisoned;

/// A flag that threads can wait for. Clones refer to the same event, which starts unset.
#[derive(Clone, Debug)]
pub struct Event(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    resets_itself: bool,
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Debug, Default)]
struct State {
    is_set: bool,
    /// One ticket for each waiter, oldest first. `set` releases a waiter by removing its ticket,
    /// so a `reset` or a second `set` that comes before the waiter wakes cannot undo that.
    tickets: VecDeque<u64>,
    next_ticket: u64,
}

impl Event {
    /// A gate: once set, it lets every waiter through until it is reset.
    pub fn manual_reset() -> Self {
        Self::new(false)
    }

    /// A wake-up call: each `set` lets one waiter through, the longest waiting or the next to come.
    pub fn auto_reset() -> Self {
        Self::new(true)
    }

    fn new(resets_itself: bool) -> Self {
        Self(Arc::new(Shared { resets_itself, state: Mutex::default(), changed: Condvar::new() }))
    }

    /// Sets the event. Setting one that is already set does nothing.
    pub fn set(&self) {
        let mut state = self.lock();
        if self.0.resets_itself {
            state.is_set = state.tickets.pop_front().is_none();
        } else {
            state.tickets.clear();
            state.is_set = true;
        }
        drop(state);
        self.0.changed.notify_all();
    }

    /// Unsets the event.
    pub fn reset(&self) {
        self.lock().is_set = false;
    }

    /// Whether a wait would return at once.
    pub fn is_set(&self) -> bool {
        self.lock().is_set
    }

    /// Waits until the event is set.
    pub fn wait(&self) {
        self.wait_unless(None, || false);
    }

    /// Waits at most `timeout` for the event, and says whether it was set.
    pub fn wait_timeout(&self, timeout: Duration) -> bool {
        self.wait_unless(Some(timeout), || false)
    }

    /// Also gives up when `interrupted` is true. Whoever makes it true must call `nudge`.
    pub(super) fn wait_unless(
        &self,
        timeout: Option<Duration>,
        interrupted: impl Fn() -> bool,
    ) -> bool {
        let start = std::time::Instant::now();
        let mut state = self.lock();
        if state.is_set {
            state.is_set = !self.0.resets_itself;
            return true;
        }
        let ticket = state.next_ticket;
        state.next_ticket += 1;
        state.tickets.push_back(ticket);
        while state.tickets.contains(&ticket) {
            let left = timeout.map(|timeout| timeout.saturating_sub(start.elapsed()));
            if left == Some(Duration::ZERO) || interrupted() {
                state.tickets.retain(|&other| other != ticket);
                return false;
            }
            state = match left {
                Some(left) => unpoisoned(self.0.changed.wait_timeout(state, left)).0,
                None => unpoisoned(self.0.changed.wait(state)),
            };
        }
        true
    }

    /// Makes waiters ask again whether they are interrupted.
    pub(super) fn nudge(&self) {
        // Holding the lock, we cannot be between a waiter's question and its sleep.
        let _state = self.lock();
        self.0.changed.notify_all();
    }

    pub(super) fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        unpoisoned(self.0.state.lock())
    }
}
