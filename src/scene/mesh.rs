//! Geometry, in the coordinates of its own mesh.

use std::ops::Range;

use glam::{Vec2, Vec3};

use super::Bounds;

/// What a [`Primitive`]'s indices describe. Strips, fans and loops are expanded at load.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Topology {
    /// Three indices each, counter-clockwise seen from the front.
    #[default]
    Triangles,
    /// Two indices each.
    Lines,
    /// One index each.
    Points,
}

impl Topology {
    pub(crate) fn corners(self) -> usize {
        match self {
            Self::Triangles => 3,
            Self::Lines => 2,
            Self::Points => 1,
        }
    }
}

/// Indexed geometry with one material.
///
/// Each attribute is either empty or as long as [`positions`](Self::positions). Positions are
/// finite, every index is in range and every vertex is used.
#[derive(Clone, Debug, Default)]
pub struct Primitive {
    pub(crate) topology: Topology,
    pub(crate) indices: Vec<u32>,
    pub(crate) positions: Vec<Vec3>,
    pub(crate) normals: Vec<Vec3>,
    pub(crate) tangents: Vec<[f32; 4]>,
    pub(crate) uvs: [Vec<Vec2>; 2],
    pub(crate) colors: Vec<[f32; 4]>,
    /// One entry for each set of four joints that a vertex can follow.
    pub(crate) influences: Vec<Influences>,
    pub(crate) morph_targets: Vec<MorphTarget>,
    /// The number that its source gives each triangle, line or point. If there are none, they count
    /// up from `first_face`.
    pub(crate) faces: Vec<u32>,
    pub(crate) first_face: u32,
    /// Around `positions`. The loader fills it in.
    pub(crate) bounds: Bounds,
    /// Always a valid index into `Scene::materials`.
    pub(crate) material: usize,
    /// Pairs of a variant and the material that it selects.
    pub(crate) variant_materials: Vec<(usize, usize)>,
}

impl Primitive {
    /// What the indices describe.
    pub fn topology(&self) -> Topology {
        self.topology
    }

    /// The corners of each triangle, line or point.
    pub fn indices(&self) -> &[u32] {
        &self.indices
    }

    /// Vertex positions. An [`Instance`](super::Instance) places them in the world.
    pub fn positions(&self) -> &[Vec3] {
        &self.positions
    }

    /// Unit normals. Empty for a surface that is to be shaded flat.
    pub fn normals(&self) -> &[Vec3] {
        &self.normals
    }

    /// Tangents, with the sign of the bitangent last.
    pub fn tangents(&self) -> &[[f32; 4]] {
        &self.tangents
    }

    /// Texture coordinates of set 0 or 1, with the origin at the top left of the image.
    pub fn uvs(&self, set: usize) -> &[Vec2] {
        self.uvs.get(set).map_or(&[], Vec::as_slice)
    }

    /// Vertex colours in linear light, with straight alpha.
    pub fn colors(&self) -> &[[f32; 4]] {
        &self.colors
    }

    /// How many triangles, lines or points it has.
    pub(crate) fn face_count(&self) -> usize {
        self.indices.len() / self.topology.corners()
    }

    pub(crate) fn triangle_count(&self) -> usize {
        if self.topology == Topology::Triangles { self.indices.len() / 3 } else { 0 }
    }

    pub(crate) fn material_in(&self, variant: Option<usize>) -> usize {
        let mapping = self.variant_materials.iter().find(|(mapped, _)| Some(*mapped) == variant);
        mapping.map_or(self.material, |&(_, material)| material)
    }
}

/// Four joints for each vertex, and how much it follows each.
#[derive(Clone, Debug, Default)]
pub(crate) struct Influences {
    pub joints: Vec<[u16; 4]>,
    pub weights: Vec<[f32; 4]>,
}

/// Offsets to add to the vertices. Each array is empty or has one offset for each vertex.
#[derive(Clone, Debug, Default)]
pub(crate) struct MorphTarget {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub tangents: Vec<Vec3>,
}

/// The primitives that a node draws: a range of `Scene::primitives`.
pub(crate) type Mesh = Range<usize>;
