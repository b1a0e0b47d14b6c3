//! The `rastile` command.

use std::ffi::OsString;
use std::process::ExitCode;
use std::sync::Mutex;

use pyo3::prelude::*;
use rastile::batch::{Event, Outcome};
use rastile::bindings::RenderOptions;

use crate::errors::{bad_option, exception};
use crate::threads::{detached, lock};
use crate::warnings::collecting;

/// Runs the command, and returns its exit status.
#[pyfunction]
pub fn run_command(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    let status = py.detach(|| rastile::cli::main(arguments));
    // An `ExitCode` can only be compared.
    (0..=u8::MAX).find(|&number| ExitCode::from(number) == status).unwrap_or(1)
}

/// Runs `rastile render` in silence, and returns its warnings.
#[pyfunction]
pub fn render_files(py: Python<'_>, arguments: Vec<OsString>) -> PyResult<Vec<String>> {
    let options = RenderOptions::parse(arguments).map_err(bad_option)?;
    let failure = Mutex::new(None);
    let observe = |event: Event| {
        let Event::Finished(report) = event else { return };
        for warning in &report.warnings {
            log::warn!("{}: {warning}", report.model.display());
        }
        if let Outcome::Failed(error) = &report.outcome {
            lock(&failure).get_or_insert_with(|| exception(error));
        }
    };
    let ((), warnings) = detached(py, || collecting(|| options.run(observe)))?;
    lock(&failure).take().map_or(Ok(warnings), Err)
}
