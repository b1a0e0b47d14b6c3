//! `rastile._core`, the compiled half of the Python package.
//!
//! The Python half checks arguments, brings arrays into the one layout that is taken here, and has
//! the docstrings. This half only passes them to the library's public API.

mod arrays;
mod errors;
mod pyrender;
mod threads;

use std::ffi::OsString;
use std::process::ExitCode;

use pyo3::prelude::*;

#[pymodule(gil_used = true)]
mod _core {
    #[pymodule_export]
    use super::pyrender::{PyrenderMaps, pyrender_draw, pyrender_normals};
    #[pymodule_export]
    use super::run_command;
    #[pymodule_export]
    use super::threads::{after_fork_in_child, after_fork_in_parent, before_fork, cores};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}

/// Runs the `rastile` command, and returns its exit status.
#[pyfunction]
fn run_command(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    let status = py.detach(|| rastile::cli::main(arguments));
    // An `ExitCode` can only be compared.
    (0..=u8::MAX).find(|&number| ExitCode::from(number) == status).unwrap_or(1)
}
