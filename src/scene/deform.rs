//! Morphing and skinning.

use glam::{Affine3A, Mat3A, Vec3, Vec3A};

use super::Primitive;
use super::pose::VERTICES_PER_TASK;
use crate::pool::Pool;

/// A primitive's vertices after morphing and skinning. An array that it lacks is empty here too.
#[derive(Clone, Debug)]
pub(crate) struct Deformed {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub tangents: Vec<[f32; 4]>,
}

/// Returns `None` if neither `weights` nor `joints` move anything.
pub(super) fn deform(
    primitive: &Primitive,
    weights: &[f32],
    joints: &[Affine3A],
    pool: &Pool,
) -> Option<Deformed> {
    let weights = &weights[..weights.len().min(primitive.morph_targets.len())];
    if joints.is_empty() && weights.iter().all(|&weight| weight == 0.0) {
        return None;
    }
    let mut deformed = Deformed {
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
        run[0].morph(primitive, weights);
        if !joints.is_empty() {
            run[0].skin(primitive, joints);
        }
        run[0].normals.iter_mut().for_each(|normal| *normal = normal.normalize_or(Vec3::Z));
    });
    Some(deformed)
}

/// Consecutive vertices, deformed in place by one task.
struct Run<'a> {
    first: usize,
    positions: &'a mut [Vec3],
    normals: &'a mut [Vec3],
    tangents: &'a mut [[f32; 4]],
}

impl Run<'_> {
    fn morph(&mut self, primitive: &Primitive, weights: &[f32]) {
        let active = primitive.morph_targets.iter().zip(weights).filter(|(_, w)| **w != 0.0);
        for (target, &weight) in active {
            let [positions, normals, tangents] =
                [&target.positions, &target.normals, &target.tangents]
                    .map(|offsets| offsets.get(self.first..).unwrap_or_default());
            add_scaled(self.positions, positions, weight);
            add_scaled(self.normals, normals, weight);
            for (tangent, &offset) in self.tangents.iter_mut().zip(tangents) {
                *tangent = (Vec3::from_slice(tangent) + offset * weight).extend(tangent[3]).into();
            }
        }
    }

    fn skin(&mut self, primitive: &Primitive, joints: &[Affine3A]) {
        for (index, position) in self.positions.iter_mut().enumerate() {
            let matrix = blend(primitive, self.first + index, joints);
            *position = matrix.transform_point3(*position);
            if let Some(normal) = self.normals.get_mut(index) {
                *normal = cofactor(&matrix.matrix3) * *normal;
            }
            if let Some(tangent) = self.tangents.get_mut(index) {
                let turned = (matrix.matrix3 * Vec3::from_slice(tangent)).normalize_or(Vec3::X);
                *tangent = turned.extend(tangent[3]).into();
            }
        }
    }
}

fn add_scaled(values: &mut [Vec3], offsets: &[Vec3], weight: f32) {
    let values: &mut [f32] = bytemuck::cast_slice_mut(values);
    for (value, offset) in values.iter_mut().zip(bytemuck::cast_slice::<_, f32>(offsets)) {
        *value += offset * weight;
    }
}

/// The weighted mean of a vertex's joints. With no weight at all it follows the first joint.
fn blend(primitive: &Primitive, vertex: usize, joints: &[Affine3A]) -> Affine3A {
    let (mut linear, mut translation, mut total) = (Mat3A::ZERO, Vec3A::ZERO, 0.0);
    for set in &primitive.influences {
        for (joint, weight) in set.joints[vertex].into_iter().zip(set.weights[vertex]) {
            if let Some(joint) = joints.get(usize::from(joint)).filter(|_| weight > 0.0) {
                linear += joint.matrix3 * weight;
                translation += joint.translation * weight;
                total += weight;
            }
        }
    }
    if total > 0.0 {
        Affine3A { matrix3: linear * total.recip(), translation: translation * total.recip() }
    } else {
        joints[0]
    }
}

/// Transforms normals: the inverse transpose, up to scale.
fn cofactor(&Mat3A { x_axis: x, y_axis: y, z_axis: z }: &Mat3A) -> Mat3A {
    Mat3A::from_cols(y.cross(z), z.cross(x), x.cross(y))
}
