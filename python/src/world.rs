//! The objects of a scene.

use std::sync::Arc;

use pyo3::prelude::*;
use rastile::Result;
use rastile::camera::{Direction, Framing};
use rastile::world::{self, ObjectHandle};

use crate::arrays::{Matrix, Pose, corners};
use crate::camera::{Camera, Description, lens};
use crate::errors::exception;
use crate::model::Model;
use crate::threads::detached;

/// A world that is copied if it is edited while a picture of it is being drawn. So it needs no lock.
#[pyclass(from_py_object, module = "rastile._core")]
#[derive(Clone, Default)]
pub struct World(pub Arc<world::World>);

#[pyclass(frozen, eq, hash, from_py_object, module = "rastile._core")]
#[derive(Clone, Copy, PartialEq, Hash)]
pub struct Handle(pub ObjectHandle);

#[pymethods]
impl World {
    #[new]
    fn new() -> Self {
        Self::default()
    }

    fn copy(&self) -> Self {
        self.clone()
    }

    /// Adds a model, or a group.
    fn add(&mut self, model: Option<&Model>) -> Handle {
        let world = Arc::make_mut(&mut self.0);
        Handle(match model {
            Some(model) => world.add(model.0.clone()),
            None => world.add_group(),
        })
    }

    fn remove(&mut self, object: Handle) -> PyResult<()> {
        self.edit(|world| world.remove(object.0))
    }

    fn has(&self, object: Handle) -> bool {
        self.0.id(object.0).is_ok()
    }

    fn model(&self, object: Handle) -> PyResult<Model> {
        self.0.model(object.0).cloned().map(Model).map_err(exception)
    }

    fn set_model(&mut self, object: Handle, model: &Model) -> PyResult<()> {
        self.edit(|world| world.model_mut(object.0).map(|own| *own = model.0.clone()))
    }

    fn pose(&self, object: Handle) -> PyResult<Matrix> {
        self.0.pose(object.0).map(|pose| Matrix(pose.into())).map_err(exception)
    }

    fn world_pose(&self, object: Handle) -> PyResult<Matrix> {
        self.0.world_pose(object.0).map(|pose| Matrix(pose.into())).map_err(exception)
    }

    fn set_pose(&mut self, object: Handle, pose: Pose) -> PyResult<()> {
        self.edit(|world| world.set_pose(object.0, pose.0))
    }

    fn parent(&self, object: Handle) -> PyResult<Option<Handle>> {
        self.0.parent(object.0).map(|parent| parent.map(Handle)).map_err(exception)
    }

    fn set_parent(&mut self, object: Handle, parent: Option<Handle>) -> PyResult<()> {
        self.edit(|world| world.set_parent(object.0, parent.map(|parent| parent.0)))
    }

    fn is_visible(&self, object: Handle) -> PyResult<bool> {
        self.0.is_visible(object.0).map_err(exception)
    }

    fn set_visible(&mut self, object: Handle, visible: bool) -> PyResult<()> {
        self.edit(|world| world.set_visible(object.0, visible))
    }

    fn id(&self, object: Handle) -> PyResult<u32> {
        self.0.id(object.0).map_err(exception)
    }

    fn set_id(&mut self, object: Handle, id: u32) -> PyResult<()> {
        self.edit(|world| world.set_id(object.0, id))
    }

    fn bounds(&self, py: Python<'_>) -> PyResult<Option<[[f64; 3]; 2]>> {
        detached(py, || Ok(corners(self.0.bounds())))
    }

    /// The nearest camera that sees it all. The angles are the azimuth and the elevation.
    fn fit(
        &self,
        py: Python<'_>,
        size: (u32, u32),
        description: Description,
        angles: (f64, f64),
        margin: f64,
    ) -> PyResult<Camera> {
        let framing = Framing::new(size.0, size.1).lens(lens(&description)?).margin(margin);
        let framing = framing.direction(Direction::new(angles.0, angles.1));
        detached(py, || Ok(Camera(framing.fit_points(self.0.vertices()).camera())))
    }
}

impl World {
    fn edit(&mut self, edit: impl FnOnce(&mut world::World) -> Result<()>) -> PyResult<()> {
        edit(Arc::make_mut(&mut self.0)).map_err(exception)
    }
}
