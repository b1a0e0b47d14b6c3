//! Linear blend skinning.
//!
//! One wide value holds a whole 4 × 4 matrix, so blending in a joint is one multiply-add. A lane
//! for each vertex measured slower: it spends its time gathering and transposing matrices.

use glam::{DAffine3, DMat4, Mat3, Mat4, Vec3};

use super::Influences;
use super::deform::Run;
use crate::simd::{F32, Kernel, Lanes, Simd};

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

pub(super) struct Skinning<'a, 'b> {
    pub run: &'a mut Run<'b>,
    pub influences: &'a [Influences],
    /// Not empty.
    pub joints: &'a [Joint],
}

impl Kernel for Skinning<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self) {
        let Self { run, influences, joints } = self;
        for (index, position) in run.positions.iter_mut().enumerate() {
            let matrix = blend::<S>(influences, run.first + index, joints);
            let linear = Mat3::from_mat4(matrix);
            // The last element is the sum of the weights.
            let moved = matrix * position.extend(1.0);
            *position = (moved / moved.w).truncate();
            if let Some(normal) = run.normals.get_mut(index) {
                *normal = (cofactors(linear) * *normal).normalize_or(Vec3::Z);
            }
            if let Some(tangent) = run.tangents.get_mut(index) {
                let turned = (linear * Vec3::from_slice(tangent)).normalize_or(Vec3::X);
                turned.write_to_slice(tangent);
            }
        }
    }
}

/// The weighted sum of a vertex's joints. With no weight at all it follows the first joint.
#[inline(always)]
fn blend<S: Simd>(influences: &[Influences], vertex: usize, joints: &[Joint]) -> Mat4 {
    let mut sum = F32::<S>::splat(0.0);
    for set in influences {
        for (joint, weight) in set.joints[vertex].into_iter().zip(set.weights[vertex]) {
            if let Some(Joint(matrix)) = joints.get(usize::from(joint)) {
                sum = F32::load(matrix).mul_add(weight, sum);
            }
        }
    }
    let sum = Mat4::from_cols_array(&sum.to_array());
    if sum.w_axis.w > 0.0 { sum } else { Mat4::from_cols_array(&joints[0].0) }
}

/// Transforms normals: the inverse transpose, up to scale.
#[inline(always)]
fn cofactors(Mat3 { x_axis: x, y_axis: y, z_axis: z }: Mat3) -> Mat3 {
    Mat3::from_cols(y.cross(z), z.cross(x), x.cross(y))
}

#[cfg(test)]
mod tests {
    use glam::{DQuat, DVec3};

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
