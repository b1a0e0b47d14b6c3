//! Geometry, in the coordinates of its own mesh.

use std::cell::LazyCell;
use std::collections::HashMap;
use std::ops::{Deref, Range};
use std::sync::Arc;

use glam::{Vec2, Vec3};

use super::Bounds;
use crate::raster::LazyProxy;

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
    /// A third and a fourth set. They take the place of `colors` in a shader, so that other meshes
    /// pay nothing for them, and a primitive has only one of the two.
    pub(crate) more_uvs: Vec<[f32; 4]>,
    pub(crate) colors: Vec<[f32; 4]>,
    /// One entry for each set of four joints that a vertex can follow.
    pub(crate) influences: Vec<Influences>,
    pub(crate) morph_targets: Vec<MorphTarget>,
    /// The number that its source gives each triangle, line or point. If there are none, they count
    /// up from `first_face`.
    pub(crate) faces: Vec<u32>,
    pub(crate) first_face: u32,
    /// The box around `positions`. The loader fills it in.
    pub(crate) bounds: Bounds,
    /// Always a valid index into `Scene::materials`.
    pub(crate) material: usize,
    /// Pairs of a variant and the material that it selects.
    pub(crate) variant_materials: Vec<(usize, usize)>,
    pub(crate) proxy: LazyProxy,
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

    /// The number that its source gives the triangle, line or point at this index.
    pub(crate) fn face_number(&self, index: usize) -> u32 {
        self.faces.get(index).copied().unwrap_or(self.first_face + index as u32)
    }

    pub(crate) fn triangle_count(&self) -> usize {
        if self.topology == Topology::Triangles { self.indices.len() / 3 } else { 0 }
    }

    /// Replaces every attribute by its values at `vertices`. The indices are left as they are.
    pub(crate) fn select_vertices(&mut self, vertices: &[u32]) {
        fn select<T: Copy>(values: &mut Vec<T>, vertices: &[u32]) {
            if !values.is_empty() {
                *values = vertices.iter().map(|&vertex| values[vertex as usize]).collect();
            }
        }
        select(&mut self.positions, vertices);
        select(&mut self.normals, vertices);
        select(&mut self.tangents, vertices);
        select(&mut self.colors, vertices);
        select(&mut self.more_uvs, vertices);
        self.uvs.iter_mut().for_each(|uvs| select(uvs, vertices));
        for set in &mut self.influences {
            select(&mut set.joints, vertices);
            select(&mut set.weights, vertices);
        }
        MorphTarget::select_vertices(&mut self.morph_targets, vertices);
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

/// What a morph target adds to each attribute, at a weight of 1.
#[derive(Clone, Debug, Default)]
pub(crate) struct MorphTarget {
    pub positions: Offsets,
    pub normals: Offsets,
    pub tangents: Offsets,
    pub uvs: [Offsets; 2],
    pub colors: Offsets,
}

impl MorphTarget {
    /// Offsets for every vertex.
    pub fn dense<const N: usize>(values: Vec<[f32; N]>) -> Offsets {
        Some(Arc::new(OffsetList { vertices: None, width: N, values: values.into_flattened() }))
    }

    /// Offsets for some vertices, listed in any order. Of two for one vertex, the last counts.
    pub fn sparse<const N: usize>(mut moved: Vec<(u32, [f32; N])>) -> Offsets {
        moved.reverse();
        moved.sort_by_key(|&(vertex, _)| vertex);
        moved.dedup_by_key(|&mut (vertex, _)| vertex);
        let (vertices, values): (_, Vec<_>) = moved.into_iter().unzip();
        let values = values.into_flattened();
        Some(Arc::new(OffsetList { vertices: Some(vertices), width: N, values }))
    }

    /// Makes `targets` fit a new list of vertices, each a copy of one of the old `sources`.
    pub fn select_vertices(targets: &mut [Self], sources: &[u32]) {
        let copies = LazyCell::new(|| {
            let mut copies: Vec<_> = sources.iter().copied().zip(0..).collect();
            copies.sort_unstable();
            copies
        });
        // What was shared stays shared. The old list is held so that its address is not used again.
        let mut done = HashMap::new();
        for list in targets.iter_mut().flat_map(Self::lists) {
            let select = || (Arc::clone(list), Arc::new(list.selected(sources, &copies)));
            *list = if Arc::strong_count(list) == 1 {
                select().1
            } else {
                Arc::clone(&done.entry(Arc::as_ptr(list)).or_insert_with(select).1)
            };
        }
    }

    fn lists(&mut self) -> impl Iterator<Item = &mut Arc<OffsetList>> {
        let Self { positions, normals, tangents, uvs, colors } = self;
        [positions, normals, tangents, colors].into_iter().chain(uvs).flatten()
    }
}

/// `None` for an attribute that stays as it is. Targets may share a list.
pub(crate) type Offsets = Option<Arc<OffsetList>>;

/// A face rig has hundreds of targets that each move a few vertices, so a list may be sparse.
#[derive(Debug)]
pub(crate) struct OffsetList {
    /// The vertices that move, in increasing order. `None` means all.
    pub vertices: Option<Vec<u32>>,
    /// The numbers in one offset.
    pub width: usize,
    pub values: Vec<f32>,
}

impl OffsetList {
    /// `copies` pairs each old vertex with the new ones that are made of it, in order.
    fn selected(&self, sources: &[u32], copies: &impl Deref<Target = Vec<(u32, u32)>>) -> Self {
        let width = self.width;
        let offset = |index: usize| self.values[index * width..][..width].iter().copied();
        let Some(vertices) = &self.vertices else {
            let values = sources.iter().flat_map(|&source| offset(source as usize)).collect();
            return Self { vertices: None, width, values };
        };
        let mut moved = Vec::new();
        for (index, &vertex) in vertices.iter().enumerate() {
            let rest = &copies[copies.partition_point(|&(old, _)| old < vertex)..];
            let own = rest.iter().take_while(|&&(old, _)| old == vertex);
            moved.extend(own.map(|&(_, new)| (new, index)));
        }
        moved.sort_unstable();
        let values = moved.iter().flat_map(|&(_, index)| offset(index)).collect();
        Self { vertices: Some(moved.iter().map(|&(new, _)| new).collect()), width, values }
    }
}

/// The primitives that a node draws: a range of `Scene::primitives`.
pub(crate) type Mesh = Range<usize>;
