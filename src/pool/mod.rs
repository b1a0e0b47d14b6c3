//! The thread pool that rastile draws and loads on, and ways to coordinate with it.
//!
//! ```
//! use rastile::pool::Pool;
//!
//! let pool = Pool::new(4)?;
//! let squares = pool.map(&[1, 2, 3], |n| n * n);
//! assert_eq!(squares, [1, 4, 9]);
//! # Ok::<(), rastile::Error>(())
//! ```

mod event;
mod handle;
mod loops;
mod progress;
mod queue;
mod scheduler;
mod scope;
mod sync;
mod unwind;

pub use event::Event;
pub use handle::Pool;
pub use progress::Progress;
pub use scope::Scope;
