//! MikkTSpace tangents, for primitives whose material needs them.

use bevy_mikktspace::{Geometry, Ops, TangentSpace};
use glam::{Affine2, Vec2, Vec3};

use super::repair::select_vertices;
use crate::scene::{Material, Primitive, TextureRef, Topology};

/// Adds tangents unless they are there already, or are of no use. The bounds must be known.
pub(super) fn add_missing(primitive: &mut Primitive, materials: &[Material]) {
    let variants = primitive.variant_materials.iter().map(|&(_, material)| material);
    let mut used = std::iter::once(primitive.material).chain(variants);
    let Some(texture) = used.find_map(|material| directed_texture(&materials[material])) else {
        return;
    };
    let uvs = &primitive.uvs[texture.uv_set];
    if primitive.topology != Topology::Triangles || !primitive.tangents.is_empty() || uvs.is_empty()
    {
        return;
    }
    let mut corners = Corners {
        primitive,
        uvs,
        uv_transform: texture.transform,
        scale: unit_scale(primitive),
        tangents: vec![[1.0, 0.0, 0.0, 1.0]; primitive.indices.len()],
    };
    if bevy_mikktspace::generate_tangents(&mut corners).is_ok() {
        let tangents = corners.tangents;
        assign(primitive, &tangents);
    }
}

/// The texture whose coordinates the tangents must follow.
fn directed_texture(material: &Material) -> Option<TextureRef> {
    let coat = || material.clearcoat.as_ref()?.normal_texture;
    let brushing = || Some(material.anisotropy.as_ref()?.texture.unwrap_or_default());
    material.normal_texture.or_else(coat).or_else(brushing)
}

/// A power of two that brings the primitive near unit size, where squared lengths stay in range.
fn unit_scale(primitive: &Primitive) -> f32 {
    let (_, exponent) = libm::frexp(primitive.bounds.size().max_element());
    libm::ldexpf(1.0, -exponent.clamp(-100, 100))
}

/// Gives each vertex its corners' tangent, and splits it where they differ, as on a mirror seam.
fn assign(primitive: &mut Primitive, corner_tangents: &[[f32; 4]]) {
    /// Copies of one vertex that are searched for a match, which bounds the time on a huge fan.
    const SEARCHED: usize = 16;
    let count = primitive.positions.len();
    let mut tangents: Vec<Option<[f32; 4]>> = vec![None; count];
    let mut sources: Vec<_> = (0..count as u32).collect();
    let mut next_copy: Vec<Option<u32>> = vec![None; count];
    for (index, &tangent) in primitive.indices.iter_mut().zip(corner_tangents) {
        let original = *index as usize;
        let copies = std::iter::successors(Some(*index), |&copy| next_copy[copy as usize]);
        let fits = |&copy: &u32| tangents[copy as usize].is_none_or(|other| other == tangent);
        *index = copies.take(SEARCHED).find(fits).unwrap_or(sources.len() as u32);
        if *index as usize == sources.len() {
            sources.push(original as u32);
            tangents.push(None);
            let older = next_copy[original].replace(*index);
            next_copy.push(older);
        }
        tangents[*index as usize] = Some(tangent);
    }
    if sources.len() > count {
        select_vertices(primitive, &sources);
    }
    primitive.tangents = tangents.into_iter().flatten().collect();
}

struct Corners<'a> {
    primitive: &'a Primitive,
    uvs: &'a [Vec2],
    uv_transform: Affine2,
    scale: f32,
    tangents: Vec<[f32; 4]>,
}

impl Corners<'_> {
    fn vertex(&self, face: usize, corner: usize) -> usize {
        self.primitive.indices[3 * face + corner] as usize
    }
}

impl Geometry<Portable> for Corners<'_> {
    fn num_faces(&self) -> usize {
        self.tangents.len() / 3
    }

    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        (self.primitive.positions[self.vertex(face, corner)] * self.scale).into()
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        let flat = || {
            let [a, b, c] = [0, 1, 2].map(|corner| Vec3::from(self.position(face, corner)));
            (b - a).cross(c - a).normalize_or(Vec3::Z)
        };
        self.primitive.normals.get(self.vertex(face, corner)).copied().unwrap_or_else(flat).into()
    }

    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        // MikkTSpace, like the green of a normal map, has v pointing up.
        let uv = self.uv_transform.transform_point2(self.uvs[self.vertex(face, corner)]);
        [uv.x, -uv.y]
    }

    fn set_tangent(&mut self, space: Option<TangentSpace>, face: usize, corner: usize) {
        let usable = |tangent: &[f32; 4]| Vec3::from_slice(tangent).is_normalized();
        let any =
            || Vec3::from(self.normal(face, corner)).any_orthonormal_vector().extend(1.0).into();
        let tangent = space.map(|space| space.tangent_encoded()).filter(usable).unwrap_or_else(any);
        self.tangents[3 * face + corner] = tangent;
    }
}

/// Maths that gives the same bits on every platform.
struct Portable;

impl Ops for Portable {
    fn sqrt(x: f32) -> f32 {
        x.sqrt()
    }

    fn acos(x: f32) -> f32 {
        libm::acosf(x)
    }
}
