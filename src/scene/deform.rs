//! Morphs and skins a primitive's vertices, on the pool.

use bytemuck::{cast_slice, cast_slice_mut, cast_vec};
use glam::{Vec2, Vec3};

use super::Primitive;
use super::mesh::{MorphTarget, Offsets};
use super::skin::{Joint, Run, Skinning};
use crate::pool::Pool;
use crate::simd::Level;

/// Vertices in one task of a parallel loop.
pub(super) const VERTICES_PER_TASK: usize = 1 << 14;

/// A primitive's vertices after morphing and skinning. An array that it lacks is empty here too.
#[derive(Clone, Debug)]
pub(crate) struct Deformed {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub tangents: Vec<[f32; 4]>,
    /// Few targets change these, so they are only copied if one does.
    pub uvs: [Option<Vec<Vec2>>; 2],
    pub colors: Option<Vec<[f32; 4]>>,
}

/// Returns `None` if neither `weights` nor `joints` move anything.
pub(super) fn deform(
    primitive: &Primitive,
    weights: &[f32],
    joints: &[Joint],
    pool: &Pool,
) -> Option<Deformed> {
    let weights = &weights[..weights.len().min(primitive.morph_targets.len())];
    if joints.is_empty() && weights.iter().all(|&weight| weight == 0.0) {
        return None;
    }
    let active = || primitive.morph_targets.iter().zip(weights.iter().copied());
    let uvs = |set: usize| morphed(cast_slice(&primitive.uvs[set]), active(), |it| &it.uvs[set]);
    let mut colors = morphed(&primitive.colors, active(), |target| &target.colors);
    colors.iter_mut().flatten().flatten().for_each(|channel| *channel = channel.clamp(0.0, 1.0));
    let mut deformed = Deformed {
        uvs: std::array::from_fn(|set| uvs(set).map(cast_vec::<[f32; 2], _>)),
        colors,
        positions: primitive.positions.clone(),
        normals: primitive.normals.clone(),
        tangents: primitive.tangents.clone(),
    };
    let mut normals = deformed.normals.chunks_mut(VERTICES_PER_TASK);
    let mut tangents = deformed.tangents.chunks_mut(VERTICES_PER_TASK);
    let mut runs: Vec<_> = (deformed.positions.chunks_mut(VERTICES_PER_TASK).enumerate())
        .map(|(index, positions)| Run {
            first: index * VERTICES_PER_TASK,
            positions,
            normals: normals.next().unwrap_or_default(),
            tangents: tangents.next().unwrap_or_default(),
        })
        .collect();
    pool.for_each_chunk(&mut runs, 1, |_, run| {
        let run = &mut run[0];
        run.morph(primitive, weights);
        if joints.is_empty() {
            run.normals.iter_mut().for_each(|normal| *normal = normal.normalize_or(Vec3::Z));
        } else {
            Level::default().run(Skinning { run, influences: &primitive.influences, joints });
        }
    });
    Some(deformed)
}

/// A copy of an attribute with the `offsets` of the weighted targets added, if there are any.
fn morphed<'a, const N: usize>(
    rest: &[[f32; N]],
    targets: impl Iterator<Item = (&'a MorphTarget, f32)>,
    offsets: impl Fn(&MorphTarget) -> &Offsets,
) -> Option<Vec<[f32; N]>> {
    let mut values = None;
    for (target, weight) in targets.filter(|&(it, weight)| weight != 0.0 && offsets(it).is_some()) {
        add_scaled(values.get_or_insert_with(|| rest.to_vec()), 0, offsets(target), weight);
    }
    values
}

impl Run<'_> {
    fn morph(&mut self, primitive: &Primitive, weights: &[f32]) {
        let active = primitive.morph_targets.iter().zip(weights).filter(|(_, w)| **w != 0.0);
        for (target, &weight) in active {
            add_scaled::<3>(cast_slice_mut(self.positions), self.first, &target.positions, weight);
            add_scaled::<3>(cast_slice_mut(self.normals), self.first, &target.normals, weight);
            add_scaled(self.tangents, self.first, &target.tangents, weight);
        }
    }
}

/// Moves `values`, which are those of the vertices from `first` on.
fn add_scaled<const N: usize>(
    values: &mut [[f32; N]],
    first: usize,
    offsets: &Offsets,
    weight: f32,
) {
    let Some(list) = offsets else { return };
    let add = |values: &mut [f32], offsets: &[f32]| {
        values.iter_mut().zip(offsets).for_each(|(value, offset)| *value += offset * weight);
    };
    let from = |index: usize| list.values.get(index * list.width..).unwrap_or_default();
    match &list.vertices {
        None if list.width == N => add(values.as_flattened_mut(), from(first)),
        None => {
            let pairs = values.iter_mut().zip(from(first).chunks_exact(list.width));
            pairs.for_each(|(value, offset)| add(value, offset));
        }
        Some(vertices) => {
            let start = vertices.partition_point(|&vertex| (vertex as usize) < first);
            for (&vertex, offset) in vertices[start..].iter().zip(from(start).chunks(list.width)) {
                let Some(value) = values.get_mut(vertex as usize - first) else { break };
                add(value, offset);
            }
        }
    }
}
