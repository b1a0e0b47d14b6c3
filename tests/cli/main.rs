//! The `rastile` program, run as its users run it.

mod batches;
mod commands;
mod fixtures;
mod json;
mod limits;
#[cfg(unix)]
mod manual;
mod pictures;
mod safety;
mod scenes;
mod snapshots;
mod stored;
mod truth;
mod views;
