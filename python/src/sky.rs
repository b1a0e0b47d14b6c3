//! Skies, prepared for lighting.

use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use rastile::assets;
use rastile::environment::Environment;
use rastile::load::Loader;
use rastile::pool::Pool;

use crate::threads::detached;
use crate::warnings::collecting;

#[pyclass(frozen, module = "rastile._core")]
pub struct Sky(pub Environment);

#[derive(FromPyObject)]
enum Source {
    /// The name and the content of a file.
    File(PathBuf, PyBackedBytes),
    /// An embedded sky's name, or else a path.
    Path(PathBuf),
    Uniform([f32; 3]),
}

#[pymethods]
impl Sky {
    /// Returns the sky and its warnings.
    #[staticmethod]
    fn load(py: Python<'_>, source: Source, threads: usize) -> PyResult<(Self, Vec<String>)> {
        let load = || {
            let pool = Pool::new(threads)?;
            let loader = Loader::new(&pool);
            let image = match &source {
                Source::File(name, bytes) => loader.sky_from_bytes(bytes, name),
                Source::Path(name) if name.as_os_str() == "studio" => assets::studio(&loader),
                Source::Path(name) if name.as_os_str() == "outdoors" => assets::outdoors(&loader),
                Source::Path(path) => loader.sky(path),
                Source::Uniform(light) => {
                    return Ok(Self(Environment::uniform((*light).into(), &pool)));
                }
            };
            Ok(Self(Environment::new(&image?, &pool)))
        };
        detached(py, || collecting(load))
    }

    /// The files that are read for a path.
    #[staticmethod]
    fn files(path: PathBuf) -> Vec<PathBuf> {
        rastile::bindings::sky_files(&path)
    }
}
