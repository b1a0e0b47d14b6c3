//! Cameras. A lens crosses the boundary as its kind and its numbers.

use numpy::PyArrayDyn;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use rastile::camera::{self, Intrinsics, Lens};
use rastile::glam::DVec3;

use crate::arrays::{Array, Matrix, Pose, hand_over, matrix, rows};
use crate::errors::exception;

#[pyclass(frozen, from_py_object, module = "rastile._core")]
#[derive(Clone)]
pub struct Camera(pub camera::Camera);

pub type Description = (String, Vec<f64>);

pub fn lens((kind, numbers): &Description) -> PyResult<Lens> {
    Ok(match (kind.as_str(), &numbers[..]) {
        ("perspective", &[vertical_angle]) => Lens::Perspective { vertical_angle },
        ("orthographic", &[height]) => Lens::Orthographic { height },
        ("pinhole", &[fx, fy, cx, cy, width, height]) => {
            Lens::Pinhole(Intrinsics { fx, fy, cx, cy, width: width as u32, height: height as u32 })
        }
        ("projection", numbers) if let Ok(numbers) = numbers.try_into() => {
            Lens::Projection(matrix(numbers))
        }
        _ => {
            return Err(PyValueError::new_err(format!(
                "there is no such lens: {kind} {numbers:?}"
            )));
        }
    })
}

#[pymethods]
impl Camera {
    #[new]
    fn new(pose: Pose, description: Description, clip: Option<(f64, f64)>) -> PyResult<Self> {
        let camera = camera::Camera::new(pose.0, lens(&description)?);
        let clipped = match clip {
            Some((near, far)) => camera.and_then(|camera| camera.with_clip(near, far)),
            None => camera,
        };
        clipped.map(Self).map_err(exception)
    }

    /// The pose of a camera with +Y up.
    #[staticmethod]
    fn aim(eye: [f64; 3], target: [f64; 3]) -> PyResult<Matrix> {
        let camera = camera::Camera::look_at(eye.into(), target.into(), Lens::default());
        Ok(Self(camera.map_err(exception)?).pose())
    }

    fn pose(&self) -> Matrix {
        Matrix(self.0.pose().into())
    }

    fn lens(&self) -> PyResult<(&str, Vec<f64>)> {
        Ok(match self.0.lens() {
            Lens::Perspective { vertical_angle } => ("perspective", vec![vertical_angle]),
            Lens::Orthographic { height } => ("orthographic", vec![height]),
            Lens::Pinhole(Intrinsics { fx, fy, cx, cy, width, height }) => {
                ("pinhole", vec![fx, fy, cx, cy, width.into(), height.into()])
            }
            Lens::Projection(matrix) => ("projection", matrix.transpose().to_cols_array().into()),
            other => return Err(PyValueError::new_err(format!("cannot describe {other:?}"))),
        })
    }

    fn clip(&self) -> Option<(f64, f64)> {
        self.0.clip().map(Into::into)
    }

    /// The left, right, bottom and top of a perspective view, at a distance of 1.
    fn window(&self, width: u32, height: u32) -> Option<[f64; 4]> {
        let window = self.0.window(width, height);
        (!self.0.is_orthographic()).then_some([
            window.left,
            window.right,
            window.bottom,
            window.top,
        ])
    }

    /// Takes points to pixel coordinates and depth, or with `back` the other way.
    fn project<'py>(
        &self,
        py: Python<'py>,
        points: Array<'py, f64>,
        size: (u32, u32),
        back: bool,
    ) -> PyResult<Bound<'py, PyArrayDyn<f64>>> {
        let map = if back { camera::Camera::unproject } else { camera::Camera::project };
        let points: &[DVec3] = rows(&points)?;
        let mapped =
            points.iter().flat_map(|&point| map(&self.0, point, size.0, size.1).to_array());
        hand_over(py, mapped.collect(), &[points.len(), 3])
    }
}
