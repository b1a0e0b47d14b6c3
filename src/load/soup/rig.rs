//! Skin weights and morph targets, which belong to positions and follow them through welding.

use glam::{DVec3, Vec3};

use super::Soup;
use crate::Result;
use crate::load::context::Context;
use crate::load::limits::check_limit;
use crate::scene::{Influences, MorphTarget, Primitive};

/// A vertex follows this many joints at most, the strongest.
const MOST_JOINTS: usize = 8;

/// A soup's skin weights and morph targets. Both are indexed by the soup's positions.
#[derive(Default)]
pub(crate) struct Rig {
    influences: Vec<Influences>,
    morph_targets: Vec<MorphTarget>,
    /// The average normals of the surface before any morphing.
    rest_normals: Vec<Vec3>,
}

impl Rig {
    pub(super) fn is_skinned(&self) -> bool {
        !self.influences.is_empty()
    }

    /// Gives a primitive the values of the `positions` that its vertices were made from.
    pub(super) fn apply(
        &self,
        primitive: &mut Primitive,
        positions: impl Iterator<Item = u32> + Clone,
    ) {
        fn pick<T: Copy>(values: &[T], at: impl Iterator<Item = u32>) -> Vec<T> {
            at.map_while(|at| values.get(at as usize).copied()).collect()
        }
        primitive.influences.extend(self.influences.iter().map(|set| Influences {
            joints: pick(&set.joints, positions.clone()),
            weights: pick(&set.weights, positions.clone()),
        }));
        if !self.morph_targets.is_empty() {
            let mut targets = self.morph_targets.clone();
            if primitive.normals.is_empty() {
                targets.iter_mut().for_each(|target| target.normals = None);
            }
            MorphTarget::select_vertices(&mut targets, &positions.collect::<Vec<_>>());
            primitive.morph_targets = targets;
        }
    }
}

impl Soup {
    /// Binds each position to the joints, of `joint_count`, and weights that `of` lists for it.
    /// One that has none follows joint number `joint_count`, which the caller adds to the skin.
    pub fn set_influences<I: Iterator<Item = (usize, f64)>>(
        &mut self,
        joint_count: usize,
        context: &Context,
        mut of: impl FnMut(usize) -> I,
    ) -> Result<()> {
        check_limit(joint_count as u64, u16::MAX.into(), "joints in one skin")?;
        let count = self.positions.len();
        context.reserve(count as u64 * 6 * MOST_JOINTS as u64)?;
        let mut listed = Vec::new();
        for position in 0..count {
            listed.clear();
            listed.extend(of(position).filter(|&(joint, weight)| {
                joint < joint_count && weight > 0.0 && weight.is_finite()
            }));
            listed.sort_by(|a, b| b.1.total_cmp(&a.1));
            listed.truncate(MOST_JOINTS);
            if listed.is_empty() {
                listed.push((joint_count, 1.0));
            }
            let sum: f64 = listed.iter().map(|(_, weight)| weight).sum();
            for (place, &(joint, weight)) in listed.iter().enumerate() {
                if self.rig.influences.len() <= place / 4 {
                    let (joints, weights) = (vec![[0; 4]; count], vec![[0.0; 4]; count]);
                    self.rig.influences.push(Influences { joints, weights });
                }
                let set = &mut self.rig.influences[place / 4];
                set.joints[position][place % 4] = joint as u16;
                set.weights[position][place % 4] = (weight / sum) as f32;
            }
        }
        Ok(())
    }

    /// Adds a morph target that moves some positions, once all the faces are there. Few exporters
    /// say how the normals turn, so that is found from the faces.
    pub fn add_morph_target(
        &mut self,
        offsets: impl Iterator<Item = (usize, DVec3)>,
        context: &Context,
    ) -> Result<()> {
        let mut positions = vec![Vec3::ZERO; self.positions.len()];
        if self.rig.rest_normals.is_empty() {
            self.rig.rest_normals = self.average_normals(&positions);
        }
        for (position, offset) in offsets.filter(|(_, offset)| offset.as_vec3().is_finite()) {
            positions.get_mut(position).into_iter().for_each(|slot| *slot = offset.as_vec3());
        }
        let mut normals = self.average_normals(&positions);
        normals.iter_mut().zip(&self.rig.rest_normals).for_each(|(normal, rest)| *normal -= rest);
        let [positions, normals] = [positions, normals].map(|offsets| {
            let moved = (0..).zip(offsets).filter(|&(_, offset)| offset != Vec3::ZERO);
            moved.map(|(position, offset)| (position, offset.to_array())).collect::<Vec<_>>()
        });
        // Welding may make a vertex of every corner, and a position has about six.
        let bytes = (positions.len() + normals.len()) * 6 * size_of::<(u32, Vec3)>();
        context.reserve((bytes + size_of::<MorphTarget>()) as u64)?;
        self.rig.morph_targets.push(MorphTarget {
            positions: MorphTarget::sparse(positions),
            normals: MorphTarget::sparse(normals),
            ..MorphTarget::default()
        });
        Ok(())
    }

    fn average_normals(&self, offsets: &[Vec3]) -> Vec<Vec3> {
        let mut sums = vec![DVec3::ZERO; self.positions.len()];
        for triangle in self.triangles.positions.as_chunks::<3>().0 {
            let triangle = triangle.map(|vertex| vertex as usize);
            let [a, b, c] = triangle.map(|at| self.positions[at] + offsets[at].as_dvec3());
            triangle.into_iter().for_each(|at| sums[at] += (b - a).cross(c - a));
        }
        sums.into_iter().map(|sum| sum.normalize_or_zero().as_vec3()).collect()
    }
}
