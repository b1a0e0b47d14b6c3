//! Tasks that borrow from the caller's stack.

use std::marker::PhantomData;
use std::sync::Arc;

use super::handle::Pool;
use super::queue::{Priority, Task};
use super::scheduler::current_priority;
use super::sync::{AtomicUsize, Ordering};
use super::unwind::FirstPanic;

/// What the tasks of one scope share.
pub(super) struct Group {
    priority: Priority,
    /// Tasks queued or running. Reaches zero only under the scheduler's lock.
    unfinished: AtomicUsize,
    pub(super) panic: FirstPanic,
}

impl Group {
    pub(super) fn priority(&self) -> Priority {
        self.priority
    }

    pub(super) fn unfinished(&self) -> usize {
        self.unfinished.load(Ordering::Acquire)
    }

    pub(super) fn is_finished(&self) -> bool {
        self.unfinished() == 0
    }

    pub(super) fn finish_one(&self) {
        self.unfinished.fetch_sub(1, Ordering::Release);
    }
}

/// Starts tasks that may borrow anything that outlives the call to [`Pool::scope`].
pub struct Scope<'scope, 'env: 'scope> {
    pool: &'scope Pool,
    group: Arc<Group>,
    /// Both lifetimes are invariant, or a task could borrow something shorter-lived.
    lifetimes: PhantomData<(&'scope mut &'scope (), &'env mut &'env ())>,
}

impl<'scope> Scope<'scope, '_> {
    /// Queues `task`, which receives its [thread id](Pool::thread_ids).
    pub fn spawn(&'scope self, task: impl FnOnce(usize) + Send + 'scope) {
        let body: Box<dyn FnOnce(usize) + Send + 'scope> = Box::new(task);
        // SAFETY: only the lifetime changes, and `Pool::scope` does not return, even by a panic,
        // until the task has run and been dropped.
        let body: Box<dyn FnOnce(usize) + Send> = unsafe { std::mem::transmute(body) };
        self.group.unfinished.fetch_add(1, Ordering::Relaxed);
        let group = Some(Arc::clone(&self.group));
        self.pool.push(Task { body, priority: self.group.priority, group });
    }
}

impl std::fmt::Debug for Scope<'_, '_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Scope").finish_non_exhaustive()
    }
}

impl Pool {
    /// Calls `body`, then waits for every task that was spawned in the scope.
    ///
    /// The caller runs the scope's tasks too, so a scope ends even when the pool is busy or paused.
    /// Scopes may nest. Up to eight threads from outside the pool run tasks at once, and a ninth
    /// waits for one of those tasks to end.
    ///
    /// ```
    /// let pool = rastile::pool::Pool::new(2)?;
    /// let (mut left, mut right) = (0, 0);
    /// pool.scope(|scope| {
    ///     scope.spawn(|_| left = 1);
    ///     scope.spawn(|_| right = 2);
    /// });
    /// assert_eq!(left + right, 3);
    /// # Ok::<(), rastile::Error>(())
    /// ```
    ///
    /// # Panics
    ///
    /// If `body` or a task panics, the first panic continues in the caller once all have ended.
    pub fn scope<'env, R>(
        &'env self,
        body: impl for<'scope> FnOnce(&'scope Scope<'scope, 'env>) -> R,
    ) -> R {
        let group = Arc::new(Group {
            priority: current_priority(),
            unfinished: AtomicUsize::new(0),
            panic: FirstPanic::default(),
        });
        let scope = Scope { pool: self, group, lifetimes: PhantomData };
        let result = scope.group.panic.catch(|| body(&scope));
        self.scheduler().finish_group(&scope.group);
        scope.group.panic.resume();
        result.expect("a body that did not panic has a result")
    }
}
