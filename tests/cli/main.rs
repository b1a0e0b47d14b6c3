//! The `rastile` program, run as its users run it.

mod batches;
mod commands;
mod fixtures;
mod json;
#[cfg(unix)]
mod manual;
mod pictures;
mod truth;
mod views;
