//! Pictures as files.

use std::path::PathBuf;

use numpy::{Element, PyUntypedArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use rastile::export::{self, Format};
use rastile::image::{ImageBuffer, Pixel, Rgba};

use crate::arrays::Array;
use crate::threads::detached;

#[derive(FromPyObject)]
pub enum Color<'py> {
    Srgb(Array<'py, u8>),
    Linear(Array<'py, f32>),
}

#[pyfunction]
pub fn save_color(py: Python<'_>, color: Color<'_>, path: PathBuf) -> PyResult<()> {
    match color {
        Color::Srgb(bytes) => {
            let picture = picture(&bytes)?;
            detached(py, || export::save(&picture, path))
        }
        Color::Linear(floats) => {
            let picture = picture(&floats)?;
            let encode = || export::encode_linear(&picture, Format::of(&path)?);
            detached(py, || export::write(&path, &encode()?))
        }
    }
}

#[pyfunction]
pub fn encode_png(py: Python<'_>, color: Array<'_, u8>) -> PyResult<Vec<u8>> {
    let picture = picture(&color)?;
    detached(py, || export::encode(&picture, Format::Png, 100))
}

fn picture<T: Element + Copy>(array: &Array<T>) -> PyResult<ImageBuffer<Rgba<T>, Vec<T>>>
where
    Rgba<T>: Pixel<Subpixel = T>,
{
    let picture = match *array.shape() {
        [height, width, 4] => {
            ImageBuffer::from_raw(width as u32, height as u32, array.as_slice()?.to_vec())
        }
        _ => None,
    };
    picture.ok_or_else(|| PyValueError::new_err("a picture must be H×W×4"))
}
