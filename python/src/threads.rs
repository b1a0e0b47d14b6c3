//! The process's pools, and work that is done without the interpreter's lock.
//!
//! A forked child has only the thread that forked. A lock that another thread held at that moment
//! would stay shut for ever, and a pool would wait for threads that are gone. So a fork first waits
//! until no thread is inside [`detached`], which is the only place where locks are taken, and the
//! child starts pools of its own. The library's lazy tables are filled only in there too, so a child
//! finds each either whole or not begun. PyO3's own are the job of [`first_use`](crate::first_use).

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use pyo3::prelude::*;
use rastile::Result;
use rastile::pool::Pool;

use crate::errors::exception;

/// How many threads are inside [`detached`], and how many are about to fork. Each side raises its
/// own count before it reads the other's, so at least one of them sees the other.
static WORKING: AtomicUsize = AtomicUsize::new(0);
static FORKING: AtomicUsize = AtomicUsize::new(0);
const PAUSE: Duration = Duration::from_micros(200);

/// One pool for each number of threads, so that a new renderer starts none.
static POOLS: Mutex<Vec<Arc<Pool>>> = Mutex::new(Vec::new());

/// Runs `work` while other Python threads run, and never across a fork.
pub fn detached<T: Send>(py: Python<'_>, work: impl FnOnce() -> Result<T> + Send) -> PyResult<T> {
    let result = py.detach(|| {
        let _working = Working::begin();
        work()
    });
    result.map_err(exception)
}

/// The pool with this many threads. Call it inside [`detached`].
pub fn pool(threads: usize) -> Result<Arc<Pool>> {
    let mut pools = lock(&POOLS);
    if let Some(pool) = pools.iter().find(|pool| pool.threads() == threads) {
        return Ok(Arc::clone(pool));
    }
    let pool = Arc::new(Pool::new(threads)?);
    pools.push(Arc::clone(&pool));
    Ok(pool)
}

/// How many cores the process may use, a container's limit included.
#[pyfunction]
pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from).min(Pool::MAX_THREADS)
}

/// Takes a lock, also after a panic under it, which has reached Python as an exception.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

struct Working;

impl Working {
    fn begin() -> Self {
        loop {
            WORKING.fetch_add(1, SeqCst);
            if FORKING.load(SeqCst) == 0 {
                return Self;
            }
            WORKING.fetch_sub(1, SeqCst);
            std::thread::sleep(PAUSE);
        }
    }
}

impl Drop for Working {
    fn drop(&mut self) {
        WORKING.fetch_sub(1, SeqCst);
    }
}

/// Waits for the work in hand, which needs no interpreter to end, and holds back any more.
#[pyfunction]
pub fn before_fork() {
    FORKING.fetch_add(1, SeqCst);
    while WORKING.load(SeqCst) > 0 {
        std::thread::sleep(PAUSE);
    }
}

#[pyfunction]
pub fn after_fork_in_parent() {
    // The package may have been imported, and this hook registered, since the fork began.
    let _ = FORKING.fetch_update(SeqCst, SeqCst, |count| count.checked_sub(1));
}

#[pyfunction]
pub fn after_fork_in_child() {
    WORKING.store(0, SeqCst);
    FORKING.store(0, SeqCst);
    // Dropping a pool would join its threads.
    std::mem::forget(std::mem::take(&mut *lock(&POOLS)));
}
