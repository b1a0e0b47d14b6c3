//! Meshes from slices. They go the way of a file's, so they get the same repairs.

use std::sync::Arc;

use glam::{DVec3, Vec2, Vec3, Vec4};

use super::context::Context;
use super::soup::{
    ABSENT, Attribute, Corner, Corners, Mark, Smoothing, Soup, Style, check_elements,
};
use super::{Loader, finish, prepare_primitives, repair};
use crate::pool::Pool;
use crate::scene::{Material, Scene, Topology};
use crate::{Error, Result};

/// What an attribute has one value for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Per {
    /// Each position.
    Vertex,
    /// Each triangle, line or point.
    Face,
    /// Each index, so that faces can differ where they meet.
    Corner,
}

type Values<T> = Option<(Per, Arc<[T]>)>;

/// Geometry made by a program, for [`Model::from_mesh`](crate::world::Model::from_mesh), which
/// checks it. Clones share their arrays.
///
/// Positions are `Vec3`, or `DVec3` or `[f64; 3]`, which keep their detail far from the origin.
#[derive(Clone, Debug)]
#[must_use]
pub struct Mesh {
    topology: Topology,
    positions: Arc<[DVec3]>,
    indices: Arc<[u32]>,
    normals: Values<Vec3>,
    uvs: Values<Vec2>,
    colors: Values<Vec4>,
    smoothing: Smoothing,
    material: Option<Material>,
}

impl Mesh {
    /// Triangles, which are counterclockwise seen from the front.
    pub fn triangles(positions: &[impl Copy + Into<DVec3>], faces: &[[u32; 3]]) -> Self {
        Self::new(Topology::Triangles, positions, faces.as_flattened().into())
    }

    /// Line segments.
    pub fn lines(positions: &[impl Copy + Into<DVec3>], lines: &[[u32; 2]]) -> Self {
        Self::new(Topology::Lines, positions, lines.as_flattened().into())
    }

    /// A point at each position.
    pub fn points(positions: &[impl Copy + Into<DVec3>]) -> Self {
        Self::new(Topology::Points, positions, (0..positions.len() as u32).collect())
    }

    fn new(topology: Topology, positions: &[impl Copy + Into<DVec3>], indices: Arc<[u32]>) -> Self {
        let (positions, smoothing) = (converted(positions), Smoothing::ByAngle);
        let (normals, uvs, colors, material) = Default::default();
        Self { topology, positions, indices, normals, uvs, colors, smoothing, material }
    }

    /// Replaces the positions.
    pub fn positions(self, positions: &[impl Copy + Into<DVec3>]) -> Self {
        Self { positions: converted(positions), ..self }
    }

    /// Gives it normals, of any length. Without them, they follow from the triangles.
    pub fn normals(self, per: Per, normals: &[impl Copy + Into<Vec3>]) -> Self {
        let units = normals.iter().map(|&normal| normal.into().normalize_or_zero());
        Self { normals: Some((per, units.collect())), ..self }
    }

    /// Gives it texture coordinates, with the origin at the top left of the image.
    pub fn uvs(self, per: Per, uvs: &[impl Copy + Into<Vec2>]) -> Self {
        Self { uvs: Some((per, converted(uvs))), ..self }
    }

    /// Gives it colours in linear light, with straight alpha. They multiply the material's.
    pub fn colors(self, per: Per, colors: &[impl Copy + Into<Vec4>]) -> Self {
        Self { colors: Some((per, converted(colors))), ..self }
    }

    /// Shades a mesh that has no normals as one smooth surface, or as flat faces. By default it is
    /// smooth except where faces meet at over 40°.
    pub fn smooth(self, smooth: bool) -> Self {
        Self { smoothing: if smooth { Smoothing::Group(0) } else { Smoothing::Flat }, ..self }
    }

    /// Gives it a material. By default it shows its colours, or else a light grey.
    pub fn material(self, material: Material) -> Self {
        Self { material: Some(material), ..self }
    }

    /// The number of positions.
    pub(crate) fn vertex_count(&self) -> usize {
        self.positions.len()
    }

    /// The mesh as a scene of one node.
    pub(crate) fn to_scene(&self, pool: &Pool) -> Result<Scene> {
        let loader = Loader::new(pool);
        let context = Context::new(&loader, None);
        let soup = self.soup(&context)?;
        let mut scene = Scene { format: "mesh", ..Scene::default() };
        match &self.material {
            Some(material) => scene.add_material(material),
            None => scene.materials.push(soup.default_material()),
        }
        soup.add_to(&mut scene, &[], &context)?;
        repair::finish(&mut scene, &context)?;
        prepare_primitives(&mut scene, &context)?;
        finish(&mut scene, &context)?;
        (scene.warnings, _) = context.into_record();
        Ok(scene)
    }

    fn soup(&self, context: &Context) -> Result<Soup> {
        let (per_face, vertices) = (self.topology.corners(), self.positions.len());
        check_elements((self.indices.len() / per_face) as u64, context)?;
        if let Some(at) = self.indices.iter().position(|&index| index as usize >= vertices) {
            return Err(Error::misuse(format!(
                "face {} has the vertex index {}, but there are {vertices} vertices",
                at / per_face,
                self.indices[at]
            )));
        }
        let (mut soup, mut corners) = (Soup::default(), Corners::default());
        soup.positions = self.positions.to_vec();
        soup.normals = self.attribute("normals", &self.normals)?;
        soup.uvs = self.attribute("uvs", &self.uvs)?;
        soup.colors = self.attribute("colors", &self.colors)?;
        for (at, &position) in self.indices.iter().enumerate() {
            let (normal, uv) = (self.index(&self.normals, at), self.index(&self.uvs, at));
            corners.push(Corner { position, normal, uv, color: self.index(&self.colors, at) });
        }
        soup.colors_are_linear = true;
        soup.restyle(Mark::default(), Style { smoothing: self.smoothing, ..Style::default() });
        match self.topology {
            Topology::Triangles => soup.triangles = corners,
            Topology::Lines => soup.lines = corners,
            Topology::Points => soup.points = corners,
        }
        Ok(soup)
    }

    /// Which of the values a corner has of its own.
    fn index<T>(&self, values: &Values<T>, corner: usize) -> u32 {
        match values {
            Some((Per::Face, _)) => (corner / self.topology.corners()) as u32,
            Some((Per::Corner, _)) => corner as u32,
            _ => ABSENT,
        }
    }

    fn attribute<T: Copy + Default>(&self, name: &str, values: &Values<T>) -> Result<Attribute<T>> {
        let Some((per, values)) = values else { return Ok(Attribute::default()) };
        let (corners, per_face) = (self.indices.len(), self.topology.corners());
        let (count, things) = match per {
            Per::Vertex => (self.positions.len(), "vertices"),
            Per::Face => (corners / per_face, "faces"),
            Per::Corner => (corners, "corners"),
        };
        if values.len() != count {
            let cause = format!("there are {} {name} for {count} {things}", values.len());
            return Err(Error::misuse(cause));
        }
        if *per == Per::Vertex {
            return Ok(Attribute { per_vertex: values.to_vec(), indexed: Vec::new() });
        }
        Ok(Attribute { per_vertex: Vec::new(), indexed: values.to_vec() })
    }
}

fn converted<T>(values: &[impl Copy + Into<T>]) -> Arc<[T]> {
    values.iter().map(|&value| value.into()).collect()
}
