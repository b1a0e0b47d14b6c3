//! Ground truth: each [`OutputKind`] but colour and depth, at a batch of fragments.

use super::maps::{CoreValues, MapSet, MapValues};
use super::material::{MaterialShader, Pixels};
use super::mesh::Attributes;
use super::{Mesh, OutputKind};
use crate::math::{F32, I32, Simd, Transform, Vec2, Vec3, Vec4, vec2};
use crate::scene::Map;
use crate::shader::{Attribute, Batch};
use crate::simd::outlined;

/// What a draw knows of itself, beyond how it looks.
#[derive(Clone, Copy, Default)]
pub struct Labels<'a> {
    pub object: u32,
    pub node: u32,
    /// As in [`Primitive`](crate::scene::Primitive).
    pub faces: &'a [u32],
    pub first_face: u32,
    /// The same faces in the previous picture.
    pub previous: Placement<'a>,
}

/// Where the faces of a primitive are in some picture.
#[derive(Clone, Copy, Default)]
pub struct Placement<'a> {
    pub positions: &'a [glam::Vec3],
    pub indices: &'a [u32],
    pub to_clip: glam::Mat4,
}

impl OutputKind {
    /// The maps that it is made from.
    #[inline(always)]
    pub(super) fn maps(self) -> MapSet {
        match self {
            Self::Normals | Self::CameraNormals => const { MapSet::of(&[Map::Normal]) },
            Self::Albedo => const { MapSet::of(&[Map::BaseColor]) },
            _ => MapSet::NONE,
        }
    }
}

impl MaterialShader<'_> {
    /// `normals` are the batch's unit normals, or one for all of it; they and `maps` are read only
    /// for the outputs that are made from [maps](OutputKind::maps).
    #[inline(always)]
    pub(super) fn write_truth<S: Simd>(
        &self,
        batch: &mut Batch<S, Self>,
        maps: &[CoreValues<S>],
        normals: &[Vec3<S>],
    ) {
        // One short loop for each output.
        macro_rules! write {
            ($attachment:ident, |$index:pat_param, $pixels:pat_param| $value:expr) => {
                for index in 0..batch.len() {
                    let ($index, $pixels) = (index, &batch.fragment(index));
                    let value = $value;
                    batch.outputs(index).set($attachment, value);
                }
            };
        }
        let (labels, last) = (&self.labels, normals.len().saturating_sub(1));
        outlined!(
            S,
            for (at, output) in self.frame.outputs.iter().enumerate() {
                match output {
                    OutputKind::Color | OutputKind::Depth => {}
                    OutputKind::Normals => write!(at, |index, _| normals[index.min(last)]),
                    OutputKind::CameraNormals => {
                        write!(at, |index, _| self.frame.to_camera * normals[index.min(last)]);
                    }
                    OutputKind::Ids => write!(at, |_, _| I32::<S>::splat(labels.object as i32)),
                    OutputKind::NodeIds => write!(at, |_, _| I32::<S>::splat(labels.node as i32)),
                    OutputKind::Faces => {
                        write!(at, |_, pixels| labels.face(pixels.primitive_index()))
                    }
                    OutputKind::Barycentrics => write!(at, |_, pixels| pixels.barycentrics()),
                    OutputKind::Uvs => write!(at, |_, pixels| pixels.field(Attributes::uv0)),
                    OutputKind::Albedo => write!(at, |index, pixels| {
                        MapValues(&maps[index]).vector(Map::BaseColor) * self.tint(pixels).xyz()
                    }),
                    OutputKind::Motion => write!(at, |_, pixels| self.motion(pixels)),
                }
            }
        );
    }

    /// Finds the same point of the same face in both pictures, by the same arithmetic, so that what
    /// stands still moves by exactly nothing.
    #[inline(always)]
    fn motion<S: Simd>(&self, pixels: &Pixels<S>) -> Vec2<S> {
        let Mesh { positions, indices, to_clip, topology, .. } = self.mesh;
        let first = pixels.primitive_index() * topology.corners() as i32;
        let now = Placement { positions, indices, to_clip }.place(first, pixels.barycentrics());
        let before = self.labels.previous.place(first, pixels.barycentrics());
        let moved = (now.xy() / now.w - before.xy() / before.w) * self.frame.pixels_per_clip;
        moved.if_else(before.w.gt(0.0), vec2::<S>(F32::splat(f32::NAN), f32::NAN))
    }
}

impl Labels<'_> {
    #[inline(always)]
    fn face<S: Simd>(&self, index: I32<S>) -> I32<S> {
        if self.faces.is_empty() {
            index + self.first_face as i32
        } else {
            u32::gather(self.faces, index)
        }
    }
}

impl Placement<'_> {
    /// The point with these weights in the face whose corners start at the index `first`.
    #[inline(always)]
    fn place<S: Simd>(&self, first: I32<S>, weights: Vec3<S>) -> Vec4<S> {
        outlined!(S, {
            let [a, b, c, _] = first.gather(self.indices);
            let mut point = Vec3::splat(0.0);
            for (vertex, weight) in [(a, weights.x), (b, weights.y), (c, weights.z)] {
                point = glam::Vec3::gather(self.positions, vertex).mul_add(weight, point);
            }
            self.to_clip.apply(point)
        })
    }
}
