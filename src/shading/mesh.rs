//! The vertex stage of every built-in material.

use crate::math::{Simd, Transform, Vec2, Vec3, Vec4};
use crate::scene::Topology;
use crate::shader::Vertex;

/// One placed primitive. Attributes other than positions may be empty.
#[derive(Clone, Copy)]
pub struct Mesh<'a> {
    pub topology: Topology,
    pub indices: &'a [u32],
    pub positions: &'a [glam::Vec3],
    pub normals: &'a [glam::Vec3],
    pub tangents: &'a [[f32; 4]],
    pub uvs: [&'a [glam::Vec2]; 2],
    pub more_uvs: &'a [[f32; 4]],
    pub colors: &'a [[f32; 4]],
    pub to_clip: glam::Mat4,
    /// To stage space, less the mesh's `middle` there. Offsets keep the detail of small triangles
    /// however far from the eye they are.
    pub to_offset: glam::Affine3,
    pub middle: glam::Vec3,
    /// For normals: the inverse transpose of `to_offset`, at about unit scale.
    pub normals_to_stage: glam::Mat3,
    /// Whether `to_offset` turns the mesh inside out.
    pub mirrored: bool,
}

crate::varyings! {
    pub struct Attributes<S> {
        pub offset: Vec3<S>,
        pub normal: Vec3<S>,
        /// With the sign of the bitangent in w.
        pub tangent: Vec4<S>,
        pub uv0: Vec2<S>,
        pub uv1: Vec2<S>,
        /// Or a third and a fourth set of texture coordinates, which follow the first two.
        pub color: Vec4<S>,
    }
}

impl Mesh<'_> {
    /// How many floats the [`Attributes`] have up to the end of these fields.
    pub const VARYINGS_WITH_NORMAL: usize = 3 + 3;
    pub const VARYINGS_WITH_UV0: usize = Self::VARYINGS_WITH_NORMAL + 4 + 2;

    #[inline(always)]
    pub fn vertex<S: Simd>(&self, vertex: Vertex<S>) -> (Vec4<S>, Attributes<S>) {
        let position = vertex.read(self.positions);
        let mut attributes = Attributes {
            offset: self.to_offset.apply(position),
            normal: Vec3::splat(0.0),
            tangent: Vec4::splat(0.0),
            uv0: Vec2::splat(0.0),
            uv1: Vec2::splat(0.0),
            color: Vec4::splat(1.0),
        };
        if !self.normals.is_empty() {
            attributes.normal = (self.normals_to_stage * vertex.read(self.normals)).normalize();
        }
        if !self.tangents.is_empty() {
            let tangent = vertex.read(self.tangents);
            let sign = if self.mirrored { -tangent.w } else { tangent.w };
            attributes.tangent = (self.to_offset.matrix3 * tangent.xyz()).normalize().extend(sign);
        }
        for (uv, values) in [(&mut attributes.uv0, self.uvs[0]), (&mut attributes.uv1, self.uvs[1])]
        {
            if !values.is_empty() {
                *uv = vertex.read(values);
            }
        }
        let colors = if self.colors.is_empty() { self.more_uvs } else { self.colors };
        if !colors.is_empty() {
            attributes.color = vertex.read(colors);
        }
        (self.to_clip.apply(position), attributes)
    }
}
