//! MikkTSpace tangents, for primitives whose material needs them.
//!
//! For triangles the method comes down to this. Vertices with the same position, normal and
//! texture coordinates are one. Each takes the mean of its faces' u directions, projected on its
//! tangent plane and weighted by the corner's angle. Mirrored faces are averaged apart.

use std::collections::HashMap;

use glam::{DVec2, DVec3, Vec2, Vec3};

use crate::scene::{Map, Material, Primitive, TextureRef, Topology};

/// Adds tangents unless they are there already, or are of no use.
pub(super) fn add_missing(primitive: &mut Primitive, materials: &[Material<usize>]) {
    let variants = primitive.variant_materials.iter().map(|&(_, material)| material);
    for material in std::iter::once(primitive.material).chain(Vec::from_iter(variants)) {
        add_for(primitive, &materials[material]);
    }
}

/// Whether a material needs tangents that a primitive lacks, and could be given.
pub(crate) fn are_missing<I>(primitive: &Primitive, material: &Material<I>) -> bool {
    primitive.topology == Topology::Triangles
        && primitive.tangents.is_empty()
        && directed_texture(material).is_some_and(|map| !primitive.uvs(map.uv_set).is_empty())
}

pub(crate) fn add_for<I>(primitive: &mut Primitive, material: &Material<I>) {
    let Some(texture) = directed_texture(material).filter(|_| are_missing(primitive, material))
    else {
        return;
    };
    let flat = primitive.normals.is_empty();
    if flat {
        add_face_normals(primitive);
    }
    // MikkTSpace, like the green of a normal map, has v pointing up.
    let upright = |&uv| texture.transform.transform_point2(uv) * Vec2::new(1.0, -1.0);
    let uvs: Vec<_> = primitive.uvs[texture.uv_set].iter().map(upright).collect();
    generate(primitive, &uvs);
    if flat {
        // Stored face normals would go stale under a morph target.
        primitive.normals = Vec::new();
    }
}

/// The texture whose coordinates the tangents must follow.
fn directed_texture<I>(material: &Material<I>) -> Option<TextureRef<()>> {
    let maps = [Map::Normal, Map::ClearcoatNormal, Map::Anisotropy];
    let mapped = maps.into_iter().find_map(|map| Some(material.texture(map)?.with_image(())));
    mapped.or((material.anisotropy > 0.0).then(|| TextureRef::new(())))
}

fn add_face_normals(primitive: &mut Primitive) {
    let corners = std::mem::take(&mut primitive.indices);
    primitive.select_vertices(&corners);
    primitive.indices = (0..corners.len() as u32).collect();
    let normals = primitive.positions.as_chunks::<3>().0.iter().flat_map(|corners| {
        let [a, b, c] = corners.map(|corner| corner.as_dvec3());
        [(b - a).cross(c - a).normalize_or(DVec3::Z).as_vec3(); 3]
    });
    primitive.normals = normals.collect();
}

/// Whether a face's texture is mirrored. It indexes pairs.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Plain,
    Mirrored,
}

fn generate(primitive: &mut Primitive, uvs: &[Vec2]) {
    let welded = weld(primitive, uvs);
    let mut sums = vec![[Vec3::ZERO; 2]; uvs.len()];
    let add_face = |corners: &[u32; 3]| {
        let corners = corners.map(|corner| corner as usize);
        let positions = corners.map(|corner| primitive.positions[corner].as_dvec3());
        let (along_u, side) = u_direction(positions, corners.map(|corner| uvs[corner].as_dvec2()))?;
        for (index, &corner) in corners.iter().enumerate() {
            let normal = primitive.normals[corner].as_dvec3();
            let flatten = |vector: DVec3| vector.reject_from_normalized(normal).normalize_or_zero();
            let [next, last] =
                [1, 2].map(|step| flatten(positions[(index + step) % 3] - positions[index]));
            let angle = libm::acosf(next.dot(last).clamp(-1.0, 1.0) as f32);
            sums[welded[corner] as usize][side as usize] += flatten(along_u).as_vec3() * angle;
        }
        Some(side)
    };
    let face_sides: Vec<_> = primitive.indices.as_chunks().0.iter().map(add_face).collect();

    let (sources, sides) = split_mirror_seams(&mut primitive.indices, &face_sides, uvs.len());
    let tangent = |(&source, side): (&u32, Option<Side>)| {
        let (sums, normal) =
            (sums[welded[source as usize] as usize], primitive.normals[source as usize]);
        // A vertex with only degenerate faces borrows from those it is welded to.
        let only_mirrored = sums[0] == Vec3::ZERO && sums[1] != Vec3::ZERO;
        let side = side.unwrap_or(if only_mirrored { Side::Mirrored } else { Side::Plain });
        let direction =
            sums[side as usize].try_normalize().unwrap_or_else(|| normal.any_orthonormal_vector());
        direction.extend(if side == Side::Plain { 1.0 } else { -1.0 }).to_array()
    };
    let tangents = sources.iter().zip(sides).map(tangent).collect();
    if sources.len() > uvs.len() {
        primitive.select_vertices(&sources);
    }
    primitive.tangents = tangents;
}

/// For each vertex, the first one that equals it.
fn weld(primitive: &Primitive, uvs: &[Vec2]) -> Vec<u32> {
    let mut firsts = HashMap::with_capacity(uvs.len());
    let first = |(vertex, uv): (usize, &Vec2)| {
        let (p, n) = (primitive.positions[vertex], primitive.normals[vertex]);
        // Adding zero turns -0 into 0.
        let key = [p.x, p.y, p.z, n.x, n.y, n.z, uv.x, uv.y].map(|value| (value + 0.0).to_bits());
        *firsts.entry(key).or_insert(vertex as u32)
    };
    uvs.iter().enumerate().map(first).collect()
}

/// The way that u grows across a face. `None` if it has no area, in space or in the texture.
fn u_direction([a, b, c]: [DVec3; 3], [at_a, at_b, at_c]: [DVec2; 3]) -> Option<(DVec3, Side)> {
    let (to_b, to_c) = (at_b - at_a, at_c - at_a);
    let area = to_b.perp_dot(to_c);
    let direction = ((b - a) * to_c.y - (c - a) * to_b.y).try_normalize()? * area.signum();
    let side = if area > 0.0 { Side::Plain } else { Side::Mirrored };
    (area.is_normal() && a != b && b != c && c != a).then_some((direction, side))
}

/// Gives a vertex that faces of both sides share a copy, and points `indices` at the right one.
/// Returns the original and the side of every vertex, copies last.
fn split_mirror_seams(
    indices: &mut [u32],
    face_sides: &[Option<Side>],
    vertices: usize,
) -> (Vec<u32>, Vec<Option<Side>>) {
    let mut sources: Vec<_> = (0..vertices as u32).collect();
    let (mut sides, mut copies) = (vec![None; vertices], vec![None; vertices]);
    for (corners, side) in indices.chunks_exact_mut(3).zip(face_sides) {
        let Some(side) = *side else { continue };
        for index in corners {
            if *sides[*index as usize].get_or_insert(side) != side {
                *index = *copies[*index as usize].get_or_insert_with(|| {
                    sources.push(*index);
                    sides.push(Some(side));
                    sources.len() as u32 - 1
                });
            }
        }
    }
    (sources, sides)
}

#[cfg(test)]
mod tests {
    use bevy_mikktspace::{Geometry, TangentSpace};

    use super::*;

    /// The reference algorithm, which answers for each corner.
    struct Reference<'a>(&'a Primitive, Vec<[f32; 4]>);

    impl Geometry for Reference<'_> {
        fn num_faces(&self) -> usize {
            self.0.triangle_count()
        }
        fn num_vertices_of_face(&self, _: usize) -> usize {
            3
        }
        fn position(&self, face: usize, corner: usize) -> [f32; 3] {
            self.0.positions[self.0.indices[3 * face + corner] as usize].into()
        }
        fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
            self.0.normals[self.0.indices[3 * face + corner] as usize].into()
        }
        fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
            let uv = self.0.uvs[0][self.0.indices[3 * face + corner] as usize];
            [uv.x, 1.0 - uv.y]
        }
        fn set_tangent(&mut self, space: Option<TangentSpace>, face: usize, corner: usize) {
            self.1[3 * face + corner] = space.unwrap().tangent_encoded();
        }
    }

    /// A rippled sheet with a warped texture, mirrored down the middle.
    fn sheet() -> Primitive {
        let mut sheet = Primitive::default();
        for (x, y) in (0..81).map(|index| ((index % 9 - 4) as f32, (index / 9) as f32)) {
            sheet.positions.push(Vec3::new(x + 0.3 * y.sin(), y, (x * y).sin() * 0.3));
            sheet.normals.push(Vec3::new(0.3 * x.cos(), 0.2 * y.sin(), 1.0).normalize());
            sheet.uvs[0].push(Vec2::new(x.abs() + 0.04 * y * y, 0.2 * (x * x).sin() - y) / 16.0);
        }
        let cells = (0..72).filter(|index| index % 9 < 8);
        sheet.indices = cells.flat_map(|i| [i, i + 1, i + 10, i, i + 10, i + 9]).collect();
        sheet
    }

    fn corner_tangents(mut primitive: Primitive) -> Vec<glam::Vec4> {
        let mapped = Material::default().with_texture(Map::Normal, TextureRef::new(0));
        add_missing(&mut primitive, &[mapped]);
        assert_eq!(primitive.tangents.len(), primitive.positions.len());
        primitive.indices.iter().map(|&index| primitive.tangents[index as usize].into()).collect()
    }

    #[test]
    fn tangents_match_mikktspace_welded_or_not_and_at_any_scale() {
        let sheet = sheet();
        let mut reference = Reference(&sheet, vec![[0.0; 4]; sheet.indices.len()]);
        bevy_mikktspace::generate_tangents(&mut reference).unwrap();
        assert!([-1.0, 1.0].iter().all(|&sign| reference.1.iter().any(|t| t[3] == sign)));

        let (mut unwelded, mut tiny) = (sheet.clone(), sheet.clone());
        unwelded.select_vertices(&sheet.indices);
        unwelded.indices = (0..sheet.indices.len() as u32).collect();
        tiny.positions.iter_mut().for_each(|position| *position *= 1e-25);
        for primitive in [sheet.clone(), unwelded, tiny] {
            for (ours, &theirs) in corner_tangents(primitive).into_iter().zip(&reference.1) {
                assert!(ours.abs_diff_eq(theirs.into(), 1e-4), "{ours} and {theirs:?}");
            }
        }
    }

    #[test]
    fn flat_faces_get_tangents_in_their_own_planes() {
        let flat = Primitive { normals: Vec::new(), ..sheet() };
        let tangents = corner_tangents(flat.clone());
        for (corners, tangents) in flat.indices.as_chunks::<3>().0.iter().zip(tangents.chunks(3)) {
            let [a, b, c] = corners.map(|index| flat.positions[index as usize]);
            assert!(tangents.iter().all(|t| t.truncate().dot((b - a).cross(c - a)).abs() < 1e-5));
        }
    }

    #[test]
    fn collapsed_texture_coordinates_still_give_a_frame() {
        let collapsed = Primitive { uvs: [vec![Vec2::ZERO; 81], Vec::new()], ..sheet() };
        assert!(corner_tangents(collapsed).iter().all(|t| t.truncate().is_normalized()));
    }
}
