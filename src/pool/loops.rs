//! Parallel loops. A loop lives on its caller's stack, and idle workers join it.

use std::cell::Cell;
use std::ptr::NonNull;

use crossbeam_utils::CachePadded;

use super::handle::Pool;
use super::queue::{LoopAddress, Priority};
use super::scheduler::current_priority;
use super::sync::{self, AtomicUsize, Ordering};
use super::unwind::FirstPanic;

/// Called with a seat and an index.
type Body<'a> = &'a (dyn Fn(usize, usize) + Sync);

sync::thread_local! {
    /// The innermost loop of which the current thread is running an item.
    static CURRENT: Cell<Option<LoopAddress>> = Cell::default();
}

pub(super) struct Loop<'a> {
    body: Body<'a>,
    count: usize,
    priority: Priority,
    /// The loop in whose item this one was started.
    outer: Option<LoopAddress>,
    next: CachePadded<AtomicUsize>,
    /// Workers that have joined and not yet left. Changes only under the scheduler's lock.
    helpers: AtomicUsize,
    panic: FirstPanic,
}

impl Loop<'_> {
    pub(super) fn address(&self) -> LoopAddress {
        LoopAddress(NonNull::from(self).cast())
    }

    pub(super) fn priority(&self) -> Priority {
        self.priority
    }

    pub(super) fn is_inside(&self, other: &Loop<'_>) -> bool {
        // SAFETY: a loop outlives its items, and so the loops that they start.
        let further_out = |address: &LoopAddress| unsafe { address.0.as_ref() }.outer;
        std::iter::successors(self.outer, further_out).any(|address| address == other.address())
    }

    pub(super) fn has_items(&self) -> bool {
        self.next.load(Ordering::Relaxed) < self.count
    }

    pub(super) fn helpers(&self) -> usize {
        self.helpers.load(Ordering::Acquire)
    }

    pub(super) fn add_helper(&self) {
        self.helpers.fetch_add(1, Ordering::Relaxed);
    }

    /// Lets the owner return, so the loop may be gone before this function is.
    ///
    /// # Safety
    ///
    /// The calling thread must be one of the loop's helpers, and must not use the loop again.
    pub(super) unsafe fn remove_helper(address: LoopAddress) {
        // SAFETY: the owner keeps the loop alive while it has helpers. Only the atomic is borrowed.
        unsafe { &(*address.0.as_ptr()).helpers }.fetch_sub(1, Ordering::Release);
    }

    /// Runs items until none is left or `should_leave` says so. Never unwinds.
    pub(super) fn work(&self, seat: usize, should_leave: impl Fn() -> bool) {
        let before = CURRENT.with(|current| current.replace(Some(self.address())));
        let finished = self.panic.catch(|| {
            while let Some(index) = self.claim() {
                (self.body)(seat, index);
                if should_leave() {
                    break;
                }
            }
        });
        CURRENT.with(|current| current.set(before));
        if finished.is_none() {
            self.next.fetch_max(self.count, Ordering::Relaxed);
        }
    }

    fn claim(&self) -> Option<usize> {
        Some(self.next.fetch_add(1, Ordering::Relaxed)).filter(|&index| index < self.count)
    }
}

/// A slice whose parts are lent to different threads.
struct Parts<T>(NonNull<T>);

// SAFETY: each part is used by one thread at a time, which amounts to sending it there.
unsafe impl<T: Send> Sync for Parts<T> {}

impl<T> Parts<T> {
    fn new(slice: &mut [T]) -> Self {
        Self(NonNull::from(slice).cast())
    }

    /// # Safety
    ///
    /// The range must lie in the slice, and nothing else may use it while the result lives.
    unsafe fn get<'a>(&self, start: usize, len: usize) -> &'a mut [T] {
        // SAFETY: as the caller promises.
        unsafe { std::slice::from_raw_parts_mut(self.0.as_ptr().add(start), len) }
    }
}

impl Pool {
    /// Calls `body` with every index below `count`, in parallel, and returns when all have ended.
    ///
    /// Indices are claimed in increasing order by at most [`threads`](Self::threads) threads. The
    /// caller is one of them, so a loop advances even when the pool is busy or paused. Loops may
    /// nest. They allocate nothing, but for the thread that the first nested one starts.
    ///
    /// # Panics
    ///
    /// If `body` panics, unclaimed indices are skipped and the panic continues in the caller.
    pub fn for_each(&self, count: usize, body: impl Fn(usize) + Sync) {
        self.run_loop(count, &|_, index| body(index));
    }

    /// Like [`for_each`](Self::for_each), giving each thread one element of `scratch` to itself.
    ///
    /// The caller uses element 0. Each element sees its indices in increasing order. To learn which
    /// thread ran an index, store each element's position in it.
    ///
    /// # Panics
    ///
    /// If `scratch` has fewer elements than the pool has [`threads`](Self::threads).
    pub fn for_each_with<T: Send>(
        &self,
        scratch: &mut [T],
        count: usize,
        body: impl Fn(&mut T, usize) + Sync,
    ) {
        assert!(scratch.len() >= self.threads(), "scratch needs one element for each thread");
        let scratch = Parts::new(scratch);
        self.run_loop(count, &|seat, index| {
            // SAFETY: seats are below `threads`, and pass between threads only under a lock.
            body(&mut unsafe { scratch.get(seat, 1) }[0], index);
        });
    }

    /// Calls `body` in parallel with the number and the contents of each chunk of `items`.
    ///
    /// The last chunk may be short. A `chunk_len` of zero counts as one.
    pub fn for_each_chunk<T: Send>(
        &self,
        items: &mut [T],
        chunk_len: usize,
        body: impl Fn(usize, &mut [T]) + Sync,
    ) {
        let (len, chunk_len) = (items.len(), chunk_len.max(1));
        let items = Parts::new(items);
        self.for_each(len.div_ceil(chunk_len), |chunk| {
            let start = chunk * chunk_len;
            // SAFETY: chunks are disjoint and end within the slice, and each is claimed once.
            body(chunk, unsafe { items.get(start, chunk_len.min(len - start)) });
        });
    }

    /// Applies `body` to each item in parallel, and gives the results in the items' order.
    pub fn map<'a, T: Sync, R: Send>(
        &self,
        items: &'a [T],
        body: impl Fn(&'a T) -> R + Sync,
    ) -> Vec<R> {
        let mut results: Vec<Option<R>> = items.iter().map(|_| None).collect();
        self.for_each_chunk(&mut results, 1, |index, slot| slot[0] = Some(body(&items[index])));
        results.into_iter().flatten().collect()
    }

    /// Appends `count` items to `list`, in parallel. `items_from` gives those from a number on.
    ///
    /// # Panics
    ///
    /// If `items_from` gives too few items.
    pub(crate) fn extend<T: Copy + Send, I: Iterator<Item = T>>(
        &self,
        list: &mut Vec<T>,
        count: usize,
        chunk_len: usize,
        items_from: impl Fn(usize) -> I + Sync,
    ) {
        list.reserve(count);
        self.for_each_chunk(&mut list.spare_capacity_mut()[..count], chunk_len, |chunk, slots| {
            let mut items = items_from(chunk * chunk_len.max(1));
            for slot in slots {
                slot.write(items.next().expect("there is an item for each slot"));
            }
        });
        // SAFETY: the loop has written `count` items after the end, or it would have panicked.
        unsafe { list.set_len(list.len() + count) };
    }

    fn run_loop(&self, count: usize, body: Body<'_>) {
        if count <= 1 || self.threads() == 1 {
            return (0..count).for_each(|index| body(0, index));
        }
        let outer = CURRENT.with(Cell::get);
        if outer.is_some() {
            self.start_last_worker();
        }
        let shared = Loop {
            body,
            // Leaves `next` room to overshoot. No loop lives to see this index.
            count: count.min(usize::MAX / 2),
            priority: current_priority(),
            outer,
            next: CachePadded::new(AtomicUsize::new(0)),
            helpers: AtomicUsize::new(0),
            panic: FirstPanic::default(),
        };
        self.scheduler().run_loop(&shared);
        shared.panic.into_resumed();
    }
}
