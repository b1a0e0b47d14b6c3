//! Models from files and from arrays. An edit gives a new model, which shares what it left alone.

use std::ffi::OsString;
use std::path::PathBuf;

use bytemuck::Pod;
use numpy::PyUntypedArrayMethods;
use pyo3::prelude::*;
use rastile::bindings::LoadOptions;
use rastile::glam::{DVec3, Vec2, Vec3, Vec4};
use rastile::pool::Pool;
use rastile::scene::Moment;
use rastile::world::{self, Mesh, Per};
use rastile::{Result, camera};

use crate::arrays::{Array, Matrix, Pose, corners, rows};
use crate::camera::Camera;
use crate::errors::{bad_option, exception, misuse};
use crate::first_use::from_attributes;
use crate::material::Material;
use crate::threads::detached;

#[pyclass(frozen, module = "rastile._core")]
pub struct Model(pub world::Model);

/// What an attribute has a value for, and the values.
type Values<'py> = Option<(String, Array<'py, f32>)>;

/// A node's name, parent, pose at rest and number of morph targets.
type Node<'a> = (&'a str, Option<usize>, Matrix, usize);

from_attributes! {
    /// The arrays of a `rastile.Mesh`.
    struct Arrays<'py> {
        vertices: Array<'py, f64>,
        faces: Option<Array<'py, u32>>,
        normals: Values<'py>,
        uvs: Values<'py>,
        colors: Values<'py>,
        smooth: Option<bool>,
        material: Option<Bound<'py, Material>>,
    }
}

#[pymethods]
impl Model {
    /// Reads the file at `path`, or `content` under that name, with the command's options.
    #[staticmethod]
    fn load(
        py: Python<'_>,
        path: PathBuf,
        content: Option<&[u8]>,
        options: Vec<OsString>,
        threads: usize,
    ) -> PyResult<Self> {
        let options = LoadOptions::parse(options).map_err(bad_option)?;
        made(py, threads, |pool| {
            let loader = options.loader(pool);
            let scene = match content {
                Some(bytes) => loader.model_from_bytes(bytes, path),
                None => loader.model(path),
            };
            world::Model::new(scene?, pool)
        })
    }

    #[staticmethod]
    fn from_arrays(py: Python<'_>, arrays: Arrays<'_>, threads: usize) -> PyResult<Self> {
        let positions: &[DVec3] = rows(&arrays.vertices)?;
        let mut mesh = match &arrays.faces {
            None => Mesh::points(positions),
            Some(lines) if lines.shape().last() == Some(&2) => Mesh::lines(positions, rows(lines)?),
            Some(faces) => Mesh::triangles(positions, rows(faces)?),
        };
        if let Some((per, normals)) = values::<Vec3>(&arrays.normals)? {
            mesh = mesh.normals(per, normals);
        }
        if let Some((per, uvs)) = values::<Vec2>(&arrays.uvs)? {
            mesh = mesh.uvs(per, uvs);
        }
        if let Some((per, colors)) = values::<[f32; 4]>(&arrays.colors)? {
            mesh = mesh.colors(per, &Vec::from_iter(colors.iter().copied().map(Vec4::from)));
        }
        if let Some(smooth) = arrays.smooth {
            mesh = mesh.smooth(smooth);
        }
        if let Some(material) = &arrays.material {
            mesh = mesh.material(material.get().0.clone());
        }
        made(py, threads, |pool| world::Model::from_mesh(&mesh, pool))
    }

    fn with_vertices(
        &self,
        py: Python<'_>,
        vertices: Array<'_, f64>,
        threads: usize,
    ) -> PyResult<Self> {
        let positions: &[DVec3] = rows(&vertices)?;
        self.edited(py, threads, |model, pool| model.set_positions(positions, pool))
    }

    fn with_material(&self, py: Python<'_>, material: Option<&Material>) -> PyResult<Self> {
        self.edited(py, 1, |model, pool| model.set_material(material.map(|it| &it.0), pool))
    }

    fn with_variant(&self, py: Python<'_>, variant: Option<usize>) -> PyResult<Self> {
        self.edited(py, 1, |model, _| model.set_variant(variant))
    }

    /// `moment` is an animation's index and the seconds into it.
    fn with_moment(&self, py: Python<'_>, moment: Option<(usize, f64)>) -> PyResult<Self> {
        let moment = moment.map(|(animation, seconds)| Moment::new(animation, seconds));
        self.edited(py, 1, |model, pool| model.set_time(moment, pool))
    }

    fn with_node_poses(&self, py: Python<'_>, poses: Vec<(usize, Option<Pose>)>) -> PyResult<Self> {
        let poses = poses.into_iter().map(|(node, pose)| (node, pose.map(|pose| pose.0)));
        self.edited(py, 1, |model, pool| model.set_node_poses(poses, pool))
    }

    fn with_morph_weights(
        &self,
        py: Python<'_>,
        node: usize,
        weights: Option<Vec<f32>>,
    ) -> PyResult<Self> {
        self.edited(py, 1, |model, pool| model.set_morph_weights(node, weights.as_deref(), pool))
    }

    fn triangle_count(&self) -> u64 {
        self.0.scene().triangle_count()
    }

    fn bounds(&self) -> Option<[[f64; 3]; 2]> {
        corners(self.0.scene().bounds())
    }

    fn warnings(&self) -> &[String] {
        self.0.scene().warnings()
    }

    fn files(&self) -> &[PathBuf] {
        self.0.scene().files()
    }

    fn variants(&self) -> &[String] {
        self.0.scene().variants()
    }

    /// Each one's name and duration.
    fn animations(&self) -> Vec<(&str, f64)> {
        self.0.scene().animations().iter().map(|it| (it.name(), it.duration())).collect()
    }

    fn nodes(&self) -> PyResult<Vec<Node<'_>>> {
        let scene = self.0.scene();
        let describe = |(node, name)| {
            let pose = Matrix(scene.node_rest_pose(node)?.into());
            Ok((name, scene.node_parent(node)?, pose, scene.morph_target_count(node)?))
        };
        scene.node_names().enumerate().map(describe).collect::<Result<_>>().map_err(exception)
    }

    fn part_names(&self) -> Vec<&str> {
        self.0.scene().object_names().collect()
    }

    /// From a node's coordinates to the model's.
    fn node_transform(&self, py: Python<'_>, node: usize) -> PyResult<Matrix> {
        let pose = || self.0.pose().node_transform(node).ok_or_else(|| misuse("no such node"));
        detached(py, pose).map(|pose| Matrix(pose.into()))
    }

    fn camera_names(&self) -> Vec<&str> {
        self.0.scene().camera_names().collect()
    }

    fn camera(&self, py: Python<'_>, index: usize) -> PyResult<Camera> {
        let own = || self.0.pose().cameras().get(index).ok_or_else(|| misuse("no such camera"));
        detached(py, || camera::Camera::from_viewpoint(own()?)).map(Camera)
    }
}

impl Model {
    fn edited(
        &self,
        py: Python<'_>,
        threads: usize,
        edit: impl FnOnce(&mut world::Model, &Pool) -> Result<()> + Send,
    ) -> PyResult<Self> {
        let mut model = self.0.clone();
        made(py, threads, move |pool| edit(&mut model, pool).map(|()| model))
    }
}

/// Its threads end with the work, so that only a renderer leaves any running.
fn made(
    py: Python<'_>,
    threads: usize,
    make: impl FnOnce(&Pool) -> Result<world::Model> + Send,
) -> PyResult<Model> {
    detached(py, || make(&Pool::new(threads)?)).map(Model)
}

fn values<'a, Row: Pod>(values: &'a Values) -> PyResult<Option<(Per, &'a [Row])>> {
    let Some((per, array)) = values else { return Ok(None) };
    let per = match per.as_str() {
        "face" => Per::Face,
        "corner" => Per::Corner,
        _ => Per::Vertex,
    };
    Ok(Some((per, rows(array)?)))
}
