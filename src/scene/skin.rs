//! Linear blend skinning.
//!
//! One wide value holds a whole 4 × 4 matrix, so blending in a joint is one multiply-add. Sixteen
//! blended matrices are then transposed, and the rest has a lane for each vertex.

use bytemuck::{cast_slice, cast_slice_mut};
use glam::{DAffine3, DMat4, Mat4};

use super::Influences;
use crate::math::{Vec3, Vec4, vec4};
use crate::shader::Attribute;
use crate::simd::{F32, I32, Kernel, LANES, Lanes, Simd};

/// The columns of a joint's matrix.
#[derive(Clone, Copy)]
pub(super) struct Joint(Lanes<f32>);

impl Joint {
    /// A matrix that is not finite is replaced, since even a weight of zero would spread it.
    pub fn new(matrix: DAffine3) -> Self {
        let matrix = DMat4::from(matrix).as_mat4();
        Self(Lanes(if matrix.is_finite() { matrix } else { Mat4::IDENTITY }.to_cols_array()))
    }
}

/// Consecutive vertices, deformed in place by one task.
pub(super) struct Run<'a> {
    pub first: usize,
    pub positions: &'a mut [glam::Vec3],
    pub normals: &'a mut [glam::Vec3],
    pub tangents: &'a mut [[f32; 4]],
}

pub(super) struct Skinning<'a, 'b> {
    pub run: &'a mut Run<'b>,
    pub influences: &'a [Influences],
    /// There is at least one joint.
    pub joints: &'a [Joint],
}

impl Kernel for Skinning<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self) {
        let Self { run, influences, joints } = self;
        let mut blended = [joints[0].0; LANES];
        for start in (0..run.positions.len()).step_by(LANES) {
            for lane in 0..LANES.min(run.positions.len() - start) {
                blended[lane] = blend::<S>(influences, run.first + start + lane, joints);
            }
            let mut columns = [Vec4::<S>::splat(0.0); 4];
            for column in 0..4 {
                let offsets = I32::<S>::lane_index() * LANES as i32 + 4 * column as i32;
                let [x, y, z, w] = offsets.gather(cast_slice(&blended));
                columns[column] =
                    vec4(x.as_f32_bits(), y.as_f32_bits(), z.as_f32_bits(), w.as_f32_bits());
            }
            let (x, y, z) = (columns[0].xyz(), columns[1].xyz(), columns[2].xyz());
            let vertices = I32::<S>::lane_index() + start as i32;

            // The last element is the sum of the weights.
            let moved =
                apply([x, y, z], glam::Vec3::gather(run.positions, vertices)) + columns[3].xyz();
            write::<S, 3>(moved / columns[3].w, cast_slice_mut(&mut run.positions[start..]));
            if !run.normals.is_empty() {
                // Cofactors are the inverse transpose, up to scale.
                let normal = glam::Vec3::gather(run.normals, vertices);
                let normal =
                    unit_or(apply([y.cross(z), z.cross(x), x.cross(y)], normal), glam::Vec3::Z);
                write::<S, 3>(normal, cast_slice_mut(&mut run.normals[start..]));
            }
            if !run.tangents.is_empty() {
                let tangent = <[f32; 4]>::gather(run.tangents, vertices).xyz();
                write(
                    unit_or(apply([x, y, z], tangent), glam::Vec3::X),
                    &mut run.tangents[start..],
                );
            }
        }
    }
}

/// The weighted sum of a vertex's joints. With no weight at all it follows the first joint.
#[inline(always)]
fn blend<S: Simd>(influences: &[Influences], vertex: usize, joints: &[Joint]) -> Lanes<f32> {
    let mut sum = F32::<S>::splat(0.0);
    for set in influences {
        let (numbers, weights) = (&set.joints[vertex], &set.weights[vertex]);
        for slot in 0..4 {
            if let Some(Joint(matrix)) = joints.get(usize::from(numbers[slot])) {
                sum = F32::load(matrix).mul_add(weights[slot], sum);
            }
        }
    }
    let has_weight = sum.gt(0.0).to_bits() >> 15 == 1;
    if has_weight { Lanes(sum.to_array()) } else { joints[0].0 }
}

#[inline(always)]
fn apply<S: Simd>([x, y, z]: [Vec3<S>; 3], vector: Vec3<S>) -> Vec3<S> {
    x.mul_add(vector.x, y.mul_add(vector.y, z * vector.z))
}

#[inline(always)]
fn unit_or<S: Simd>(vector: Vec3<S>, fallback: glam::Vec3) -> Vec3<S> {
    let length = vector.length();
    (vector * (1.0 / length)).if_else(length.gt(0.0) & length.lt(f32::INFINITY), fallback)
}

/// Overwrites the first three numbers of up to sixteen values.
#[inline(always)]
fn write<S: Simd, const N: usize>(vectors: Vec3<S>, values: &mut [[f32; N]]) {
    let (x, y, z) = (vectors.x.to_array(), vectors.y.to_array(), vectors.z.to_array());
    for lane in 0..LANES.min(values.len()) {
        (values[lane][0], values[lane][1], values[lane][2]) = (x[lane], y[lane], z[lane]);
    }
}

#[cfg(test)]
mod tests {
    use glam::{DQuat, DVec3, Vec3};

    use super::*;
    use crate::simd::Level;

    #[test]
    fn every_level_gives_the_same_bits_and_agrees_with_double_precision() {
        const COUNT: usize = 37;
        let matrices = [0.0, 1.0, 2.0].map(|n| {
            let (scale, turn) = (DVec3::new(1.0 + n, 2.0, 0.5), DQuat::from_rotation_y(0.4 * n));
            DAffine3::from_scale_rotation_translation(scale, turn, DVec3::new(n, -n, 3.0))
        });
        let joints = matrices.map(Joint::new);
        // Joint 3 does not exist, and vertex 0 has no weight at all.
        let influences = [0, 1].map(|set| Influences {
            joints: (0..COUNT as u16).map(|v| [0, 1, 2, 3].map(|j| (v + j + set) % 4)).collect(),
            weights: (0..COUNT).map(|v| [1, 2, 3, 5].map(|j| (v * j % 7) as f32)).collect(),
        });
        let rest: Vec<_> = (0..COUNT).map(|v| Vec3::new(v as f32 / 9.0, 1.0, -2.0)).collect();
        let skin = |level: Level| {
            let (mut positions, mut normals) = (rest.clone(), rest.clone());
            let mut tangents: Vec<_> = rest.iter().map(|v| v.extend(-1.0).to_array()).collect();
            let run = &mut Run {
                first: 0,
                positions: &mut positions,
                normals: &mut normals,
                tangents: &mut tangents,
            };
            level.run(Skinning { run, influences: &influences, joints: &joints });
            (positions, normals, tangents)
        };
        let best = skin(Level::best());
        assert!(Level::available().all(|level| skin(level) == best));

        for (v, vertex) in rest.iter().map(|vertex| vertex.as_dvec3()).enumerate() {
            let pairs =
                influences.iter().flat_map(|set| set.joints[v].into_iter().zip(set.weights[v]));
            let terms = pairs
                .filter_map(|(j, w)| Some(DMat4::from(*matrices.get(j as usize)?) * f64::from(w)));
            let sum: DMat4 = terms.sum();
            let mean = if sum.w_axis.w > 0.0 { sum / sum.w_axis.w } else { matrices[0].into() };
            let near = |ours: Vec3, exact| ours.as_dvec3().abs_diff_eq(exact, 1e-5);
            assert!(near(best.0[v], mean.transform_point3(vertex)));
            assert!(near(
                best.1[v],
                mean.inverse().transpose().transform_vector3(vertex).normalize()
            ));
            assert!(near(Vec3::from_slice(&best.2[v]), mean.transform_vector3(vertex).normalize()));
            assert_eq!(best.2[v][3], -1.0);
        }
    }
}
