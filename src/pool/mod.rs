//! The thread pool that rastile draws and loads on, and ways to coordinate with it.
//!
//! | Type | For |
//! |---|---|
//! | [`Pool`] | Parallel loops, scopes and background tasks |
//! | [`Job`] | Background work with a result, [`Progress`] and cancellation |
//! | [`MainQueue`] | Getting closures run on one particular thread |
//! | [`Worker`] | A thread with state of its own, driven by messages |
//! | [`Event`] | Gates and wake-up calls |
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
mod grid;
mod handle;
mod job;
mod loops;
mod main_queue;
mod port;
mod progress;
mod queue;
mod scheduler;
mod scope;
mod sync;
mod unwind;
mod worker;

pub use event::Event;
pub(crate) use grid::{Cell, Grid, Ledger};
pub use handle::Pool;
pub use job::Job;
pub use main_queue::{MainQueue, Poster};
pub use port::{Message, Port};
pub use progress::Progress;
pub use scope::Scope;
pub(crate) use unwind::unpoisoned;
pub use worker::{Service, Worker};
