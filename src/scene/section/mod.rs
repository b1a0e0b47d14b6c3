//! Cutting a posed scene with a plane. What lies where the plane's equation is negative is kept.

mod cap;
mod solids;

use std::collections::{BTreeMap, HashMap};

use glam::{DMat4, DVec4, Vec3, Vec4};

use super::{Bounds, Instance, Pose, Primitive, Scene, Topology};
use crate::pool::Pool;

/// A place on the way from one vertex to another.
#[derive(Clone, Copy)]
struct Crossing {
    ends: [u32; 2],
    share: f32,
}

/// The least and the most that a plane's equation is in a box.
pub(crate) fn reach(plane: DVec4, bounds: &Bounds) -> [f64; 2] {
    let middle = plane.dot(bounds.center().extend(1.0));
    let half = plane.truncate().abs().dot(bounds.size()) / 2.0;
    [middle - half, middle + half]
}

/// A scene that is good only for drawing the pose that comes with it. Instances keep their numbers
/// and their bounds, and caps come after them, in the material numbered `cap_material`.
pub(crate) fn cut(
    (scene, pose): (&Scene, &Pose),
    plane: DVec4,
    cap_material: Option<usize>,
    pool: &Pool,
) -> (Scene, Pose) {
    // A solid of several materials is several instances.
    let meshes = pose.instances.chunk_by(|a, b| (a.object, a.transform) == (b.object, b.transform));
    let meshes = Vec::from_iter(meshes);
    let results = pool.map(&meshes, |&mesh| {
        let plane = DMat4::from(mesh[0].transform).transpose() * plane;
        let bounds = mesh.iter().fold(Bounds::EMPTY, |all, instance| all.union(instance.bounds));
        match reach(plane, &bounds) {
            [_, most] if most <= 0.0 => Fate::Kept,
            [least, _] if least < 0.0 => {
                let cap = cap_material.and_then(|material| {
                    Some(Primitive { material, bounds, ..cap::of(scene, mesh, plane)? })
                });
                Fate::Cut(mesh.iter().map(|one| cut_instance(scene, one, plane)).collect(), cap)
            }
            _ => Fate::Removed,
        }
    });

    let (mut primitives, mut copied) = (vec![Primitive::default()], BTreeMap::new());
    let mut add = |primitive| {
        primitives.push(primitive);
        primitives.len() - 1
    };
    let (mut instances, mut caps) = (Vec::new(), Vec::new());
    for (mesh, fate) in meshes.into_iter().zip(results) {
        match fate {
            Fate::Kept => instances.extend(mesh.iter().map(|one| {
                let copy = || add(scene.primitives[one.primitive].clone());
                Instance {
                    primitive: *copied.entry(one.primitive).or_insert_with(copy),
                    ..one.clone()
                }
            })),
            Fate::Removed => instances.extend(mesh.iter().map(|one| Instance {
                primitive: 0,
                deformed: None,
                bounds: Bounds::EMPTY,
                ..*one
            })),
            Fate::Cut(parts, cap) => {
                let mut place = |one: &Instance, part: Primitive| Instance {
                    bounds: part.bounds,
                    primitive: add(part),
                    deformed: None,
                    ..*one
                };
                instances.extend(mesh.iter().zip(parts).map(|(one, part)| place(one, part)));
                caps.extend(cap.map(|cap| place(&mesh[0], cap)));
            }
        }
    }
    instances.append(&mut caps);
    let (nodes, materials) = (scene.nodes.clone(), scene.materials.clone());
    let mut pose = pose.clone();
    pose.instances = instances;
    (Scene { primitives, nodes, materials, bounds: scene.bounds, ..Scene::default() }, pose)
}

#[expect(clippy::large_enum_variant, reason = "there is one for each mesh, for a moment")]
enum Fate {
    Kept,
    Removed,
    /// What is left of each instance, and any cap.
    Cut(Vec<Primitive>, Option<Primitive>),
}

/// The plane's equation at a point: negative on the side that is kept.
fn signed_distance(plane: DVec4, position: Vec3) -> f64 {
    plane.dot(position.as_dvec3().extend(1.0))
}

/// How far from a kept point toward a removed one the plane lies.
fn share(plane: DVec4, [kept, removed]: [Vec3; 2]) -> f32 {
    let below = signed_distance(plane, kept);
    (below / (below - signed_distance(plane, removed))) as f32
}

/// The old vertices keep their numbers, and those on the plane come after them.
fn cut_instance(scene: &Scene, instance: &Instance, plane: DVec4) -> Primitive {
    let (whole, positions) = (&scene.primitives[instance.primitive], instance.positions(scene));
    let is_kept =
        Vec::from_iter(positions.iter().map(|&position| signed_distance(plane, position) < 0.0));
    let (mut crossings, mut known) = (Vec::new(), HashMap::new());
    let mut crossing = |ends: [u32; 2]| {
        *known.entry(ends).or_insert_with(|| {
            let share = share(plane, ends.map(|end| positions[end as usize]));
            crossings.push(Crossing { ends, share });
            (positions.len() + crossings.len() - 1) as u32
        })
    };

    let (per_face, mut indices, mut faces) = (whole.topology.corners(), Vec::new(), Vec::new());
    for (number, corners) in whole.indices.chunks_exact(per_face).enumerate() {
        let mut left = arrayvec::ArrayVec::<u32, 4>::new();
        for (at, &here) in corners.iter().enumerate() {
            let next = corners[(at + 1) % per_face];
            let has_side = whole.topology == Topology::Triangles || at == 0;
            left.extend(is_kept[here as usize].then_some(here));
            match (is_kept[here as usize], is_kept[next as usize]) {
                (true, false) if has_side => left.push(crossing([here, next])),
                (false, true) if has_side => left.push(crossing([next, here])),
                _ => {}
            }
        }
        if left.len() == 4 {
            indices.extend([0, 1, 2, 0, 2, 3].map(|corner| left[corner]));
        } else {
            indices.extend(left);
        }
        faces.resize(indices.len() / per_face, whole.face_number(number));
    }

    let mix = |a: [f32; 4], b: [f32; 4], share| Vec4::from(a).lerp(b.into(), share).to_array();
    Primitive {
        topology: whole.topology,
        bounds: if indices.is_empty() { Bounds::EMPTY } else { instance.bounds },
        positions: extended(positions, &crossings, Vec3::lerp),
        normals: extended(instance.normals(scene), &crossings, Vec3::lerp),
        tangents: extended(instance.tangents(scene), &crossings, mix),
        uvs: std::array::from_fn(|set| {
            extended(instance.uvs(scene, set), &crossings, glam::Vec2::lerp)
        }),
        more_uvs: extended(&whole.more_uvs, &crossings, mix),
        colors: extended(instance.colors(scene), &crossings, mix),
        material: whole.material,
        variant_materials: whole.variant_materials.clone(),
        indices,
        faces,
        ..Primitive::default()
    }
}

/// An attribute, and after it its values at the crossings.
fn extended<T: Copy>(values: &[T], crossings: &[Crossing], mix: impl Fn(T, T, f32) -> T) -> Vec<T> {
    let at = |&Crossing { ends: [a, b], share }: &Crossing| {
        Some(mix(*values.get(a as usize)?, values[b as usize], share))
    };
    values.iter().copied().chain(crossings.iter().filter_map(at)).collect()
}
