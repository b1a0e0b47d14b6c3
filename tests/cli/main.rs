//! The `rastile` program, run as its users run it.

mod batches;
mod commands;
mod fixtures;
#[cfg(unix)]
mod manual;
mod pictures;
mod truth;
mod views;
