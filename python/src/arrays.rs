//! NumPy's arrays as the library's types, and back.

use bytemuck::Pod;
use numpy::{Element, PyArray1, PyArrayDyn, PyArrayMethods, PyReadonlyArrayDyn};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use rastile::glam::{DAffine3, DMat4, DVec4};
use rastile::scene::Bounds;

/// A borrowed array in C order.
pub type Array<'py, T> = PyReadonlyArrayDyn<'py, T>;

/// An array's numbers, taken as rows of the type `Row`.
pub fn rows<'a, T: Element + Pod, Row: Pod>(array: &'a Array<'_, T>) -> PyResult<&'a [Row]> {
    match array.as_slice()? {
        [] => Ok(&[]),
        numbers => bytemuck::try_cast_slice(numbers)
            .map_err(|_| PyValueError::new_err("an array has rows of the wrong length")),
    }
}

/// As [`rows`], and none where there is no array.
pub fn rows_of_optional<'a, T: Element + Pod, Row: Pod>(
    array: &'a Option<Array<'_, T>>,
) -> PyResult<&'a [Row]> {
    array.as_ref().map_or(Ok(&[]), rows)
}

/// A matrix from its numbers in NumPy's order, which is row by row.
pub fn matrix(numbers: &[f64; 16]) -> DMat4 {
    DMat4::from_cols_array(numbers).transpose()
}

/// A 4×4 array of `float64`.
#[derive(Clone, Copy)]
pub struct Matrix(pub DMat4);

impl<'py> FromPyObject<'_, 'py> for Matrix {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        match rows(&object.extract::<Array<f64>>()?)? {
            [numbers] => Ok(Self(matrix(numbers))),
            _ => Err(PyValueError::new_err("a matrix must be 4×4")),
        }
    }
}

/// Gives a vector's memory to NumPy, without a copy.
pub fn hand_over<'py, T: Element>(
    py: Python<'py>,
    numbers: Vec<T>,
    shape: &[usize],
) -> PyResult<Bound<'py, PyArrayDyn<T>>> {
    PyArray1::from_vec(py, numbers).reshape(shape)
}

impl<'py> IntoPyObject<'py> for Matrix {
    type Target = PyArrayDyn<f64>;
    type Output = Bound<'py, Self::Target>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        hand_over(py, self.0.transpose().to_cols_array().into(), &[4, 4])
    }
}

/// A [`Matrix`] whose last row is 0, 0, 0, 1.
pub struct Pose(pub DAffine3);

impl<'py> FromPyObject<'_, 'py> for Pose {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let Matrix(matrix) = object.extract()?;
        let last = matrix.row(3);
        if !last.abs_diff_eq(DVec4::W, 1e-5) {
            let cause = format!("the last row of a pose must be [0, 0, 0, 1], not {last}");
            return Err(PyValueError::new_err(cause));
        }
        Ok(Self(DAffine3::from_mat4(matrix)))
    }
}

/// The lowest and the highest corner of a box, unless it is empty.
pub fn corners(bounds: Bounds) -> Option<[[f64; 3]; 2]> {
    (!bounds.is_empty()).then(|| [bounds.min.into(), bounds.max.into()])
}
