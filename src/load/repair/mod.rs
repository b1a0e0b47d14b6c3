//! Brings a freshly read primitive to the state that [`Primitive`] promises.

mod cloud;
mod twins;

use glam::{Vec2, Vec3};

use super::context::Context;
use super::tangents;
use crate::scene::{Bounds, Map, Material, Primitive, Scene, Topology};
use crate::{Error, Result};

pub(super) fn prepare(
    primitive: &mut Primitive,
    materials: &[Material<usize>],
    context: &Context,
) -> Result<()> {
    let whole = primitive.indices.len() - primitive.indices.len() % primitive.topology.corners();
    primitive.indices.truncate(whole);
    check_indices(&primitive.indices, primitive.positions.len())?;
    if !all_finite(&primitive.positions) {
        context.warn("some vertex positions are not finite numbers; what uses them is left out");
        collapse_non_finite(primitive);
    }
    drop_unused_vertices(primitive);
    repair_normals(primitive);
    repair_tangents(primitive);
    for uvs in primitive.uvs.iter_mut().filter(|uvs| !all_finite(uvs)) {
        uvs.iter_mut().filter(|uv| !uv.is_finite()).for_each(|uv| *uv = Vec2::ZERO);
    }
    if !all_finite(&primitive.colors) {
        let channels = primitive.colors.as_flattened_mut();
        channels.iter_mut().filter(|value| !value.is_finite()).for_each(|value| *value = 1.0);
    }
    primitive.bounds = Bounds::of_positions(&primitive.positions);
    if materials[primitive.material].is_stand_in {
        cloud::add_missing_normals(primitive, context)?;
    }
    tangents::add_missing(primitive, materials);
    Ok(())
}

/// The repairs that need the whole scene, with its nodes and materials. The primitives may be
/// prepared before or after, but their indices must be in range.
pub(super) fn finish(scene: &mut Scene, context: &Context) -> Result<()> {
    warn_of_black_colors(scene, context);
    twins::make_one_sided(scene, context)
}

/// Exporters write an empty colour layer as black. One black part among coloured ones is no such
/// accident, unless it blots out a texture.
fn warn_of_black_colors(scene: &Scene, context: &Context) {
    let colored = || scene.primitives.iter().filter(|primitive| !primitive.colors.is_empty());
    let is_black = |p: &&Primitive| p.colors.iter().all(|color| color[..3] == [0.0; 3]);
    let is_textured = |p: &Primitive| scene.materials[p.material].texture(Map::BaseColor).is_some();
    let all_black = colored().all(|primitive| is_black(&primitive));
    if colored().filter(|p| all_black || is_textured(p)).any(|primitive| is_black(&primitive)) {
        context.warn(
            "a mesh is black because its vertex colours, which multiply its material, all are",
        );
    }
}

pub(super) fn check_indices(indices: &[u32], vertices: usize) -> Result<()> {
    match indices.iter().copied().max() {
        Some(index) if index as usize >= vertices => Err(Error::malformed(format!(
            "vertex index {index} is out of range: there are {vertices} vertices"
        ))),
        _ => Ok(()),
    }
}

/// Does not stop early, which lets it run on vectors.
fn all_finite<T: bytemuck::Pod>(values: &[T]) -> bool {
    bytemuck::cast_slice::<T, f32>(values).iter().fold(true, |all, value| all & value.is_finite())
}

/// Shrinks each element with a bad corner to a point, which keeps the triangle count.
fn collapse_non_finite(Primitive { indices, positions, topology, .. }: &mut Primitive) {
    let is_sound = |&index: &u32| positions[index as usize].is_finite();
    let Some(sound) = indices.iter().copied().find(is_sound) else { return indices.clear() };
    for corners in indices.chunks_exact_mut(topology.corners()) {
        if !corners.iter().all(is_sound) {
            corners.fill(sound);
        }
    }
}

fn drop_unused_vertices(primitive: &mut Primitive) {
    let mut used = vec![false; primitive.positions.len()];
    primitive.indices.iter().for_each(|&index| used[index as usize] = true);
    if !used.contains(&false) {
        return;
    }
    let kept: Vec<_> = (0..used.len() as u32).filter(|&index| used[index as usize]).collect();
    let mut new_index = vec![0; used.len()];
    kept.iter().zip(0..).for_each(|(&old, new)| new_index[old as usize] = new);
    primitive.indices.iter_mut().for_each(|index| *index = new_index[*index as usize]);
    primitive.select_vertices(&kept);
}

/// A copy of `primitive` that has only these triangles, and the vertices that they use. `faces`
/// has the number of each.
pub(super) fn with_triangles(
    primitive: &Primitive,
    indices: Vec<u32>,
    faces: Vec<u32>,
) -> Primitive {
    let mut part = Primitive { indices, faces, ..primitive.clone() };
    drop_unused_vertices(&mut part);
    Primitive { bounds: Bounds::of_positions(&part.positions), ..part }
}

/// If every normal is useless there are none. If only some are, the faces around them decide.
fn repair_normals(Primitive { normals, indices, positions, topology, .. }: &mut Primitive) {
    const TOLERANCE: f32 = 1e-3;
    let mut useless = 0;
    for normal in normals.iter_mut() {
        let is_unit = (normal.length_squared() - 1.0).abs() < TOLERANCE;
        if !is_unit {
            *normal = normal.normalize_or_zero();
            useless += usize::from(*normal == Vec3::ZERO);
        }
    }
    if useless == normals.len() {
        *normals = Vec::new();
    } else if useless > 0 {
        let mut sums = vec![glam::DVec3::ZERO; normals.len()];
        let triangles = if *topology == Topology::Triangles { &indices[..] } else { &[] };
        for corners in triangles.as_chunks::<3>().0 {
            let [a, b, c] = corners.map(|index| positions[index as usize].as_dvec3());
            corners.iter().for_each(|&index| sums[index as usize] += (b - a).cross(c - a));
        }
        for (normal, sum) in normals.iter_mut().zip(sums).filter(|(n, _)| **n == Vec3::ZERO) {
            *normal = sum.normalize_or(glam::DVec3::Y).as_vec3();
        }
    }
}

/// If most tangents are useless there are none, so that they are generated afresh.
fn repair_tangents(Primitive { tangents, normals, .. }: &mut Primitive) {
    let mut useless = 0;
    for (tangent, normal) in tangents.iter_mut().zip(&*normals) {
        let direction = Vec3::from_slice(tangent).try_normalize();
        useless += usize::from(direction.is_none());
        let sign = if tangent[3] < 0.0 { -1.0 } else { 1.0 };
        *tangent = direction.unwrap_or_else(|| normal.any_orthonormal_vector()).extend(sign).into();
    }
    if normals.is_empty() || 2 * useless > tangents.len() {
        *tangents = Vec::new();
    }
}
