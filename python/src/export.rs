//! Pictures as files.

use std::path::PathBuf;

use pyo3::prelude::*;
use rastile::export::{self, Format};

use crate::arrays::Array;
use crate::material::to_image;
use crate::threads::detached;

/// Writes one output of one picture, from the bytes of its array.
#[pyfunction]
pub fn save_output(
    py: Python<'_>,
    output: &str,
    size: (u32, u32),
    bytes: Array<'_, u8>,
    path: PathBuf,
) -> PyResult<()> {
    let bytes = bytes.as_slice()?;
    detached(py, || export::save_output(output.parse()?, size, bytes, path))
}

#[pyfunction]
pub fn encode_png(py: Python<'_>, color: Array<'_, u8>) -> PyResult<Vec<u8>> {
    let picture = to_image(&color)?.into_rgba8();
    detached(py, || export::encode(&picture, Format::Png, 100))
}
