//! `rastile._core`, the compiled half of the Python package.
//!
//! The Python half checks arguments, brings arrays into the one layout that is taken here, and has
//! the docstrings. This half only passes them to the library's public API, and to
//! `rastile::bindings`.

mod arrays;
mod camera;
mod command;
mod errors;
mod export;
mod first_use;
mod material;
mod model;
mod pyrender;
mod renderer;
mod sky;
mod threads;
mod warnings;
mod world;

use pyo3::prelude::*;

#[pymodule(gil_used = true)]
mod _core {
    use pyo3::prelude::*;

    #[pymodule_export]
    use super::{
        camera::Camera,
        command::{render_files, run_command},
        export::{encode_png, save_output},
        material::{Image, Material},
        model::Model,
        pyrender::{PyrenderMaps, pyrender_draw, pyrender_normals},
        renderer::{Renderer, outputs, settings},
        sky::Sky,
        threads::{after_fork_in_child, after_fork_in_parent, before_fork, cores},
        world::{Handle, World},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    const MAX_SIZE: u32 = rastile::MAX_SIZE;

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        crate::first_use::fill_cells(module)
    }
}
