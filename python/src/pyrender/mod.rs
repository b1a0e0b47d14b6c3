//! The drawing behind `rastile.pyrender`: pyrender's pictures, from the public pipeline.
//!
//! Nothing of a scene is kept between frames but its textures. Vertices are read from NumPy's
//! memory, where they lie.

mod frame;
mod job;
mod light;
mod maps;
mod normals;
mod read_back;
mod shader;
mod shadow;
mod solid;

use numpy::PyArrayDyn;
use pyo3::prelude::*;

pub use maps::PyrenderMaps;
pub use normals::pyrender_normals;

use crate::arrays::hand_over;
use crate::threads::detached;

type ColorAndDepth<'py> = (Option<Bound<'py, PyArrayDyn<u8>>>, Bound<'py, PyArrayDyn<f32>>);

/// Draws one picture. There is no colour with `DEPTH_ONLY`.
#[pyfunction]
pub fn pyrender_draw<'py>(py: Python<'py>, job: job::Job<'py>) -> PyResult<ColorAndDepth<'py>> {
    let (meshes, options) = (job.meshes()?, &job.options);
    let nodes = job.nodes(&meshes)?;
    let (color, depth) = detached(py, || frame::draw(options, nodes))?;
    let (width, height) = (options.size.0 as usize, options.size.1 as usize);
    let color = color.map(|bytes| hand_over(py, bytes, &[height, width, options.channels()]));
    Ok((color.transpose()?, hand_over(py, depth, &[height, width])?))
}
