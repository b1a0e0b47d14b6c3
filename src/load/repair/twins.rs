//! Back-to-back faces: of two in the same place, the one that looks at the camera wins.
//!
//! SketchUp, and ShapeNet after it, gives a surface two materials by writing it twice, with
//! opposite windings. Drawn from both sides, the twins would fight for every pixel. So they get
//! one-sided copies of their materials, and culling settles it. Lone faces stay as they are.
//!
//! A face's key is a sum over its edges, of a term that changes sign with the edge's direction. Its
//! twin therefore has the opposite key. The cuts inside a polygon cancel, so twins are found
//! however each was cut into triangles.

use std::collections::BTreeMap;
use std::iter::repeat_n;
use std::ops::Range;

use glam::{DAffine3, Vec3};

use super::with_triangles;
use crate::Result;
use crate::load::context::Context;
use crate::scene::{Material, Primitive, Scene};

/// Most models have no twins, so at first only about this many faces look for theirs.
const SAMPLES: usize = 1024;
const TRIANGLES_PER_TASK: usize = 1 << 15;

pub(super) fn make_one_sided(scene: &mut Scene, context: &Context) -> Result<()> {
    let is_two_sided = |primitive: &Primitive| {
        materials(primitive).any(|material| scene.materials[material].double_sided)
    };
    if !scene.primitives.iter().any(is_two_sided) {
        return Ok(());
    }
    let surfaces = scene.primitives.iter().zip(placements(scene));
    let surfaces: Vec<_> =
        surfaces.map(|(primitive, place)| Surface { primitive, place }).collect();
    let two_sided: Vec<_> = surfaces.iter().filter(|s| is_two_sided(s.primitive)).collect();
    if !sample_has_twin(&two_sided, &surfaces, context) {
        return Ok(());
    }

    let keys =
        context.pool.map(&surfaces, |s| s.faces().map(|face| s.key(face)).collect::<Vec<_>>());
    let mut known = keys.concat();
    known.sort_unstable();
    context.progress.check()?;
    let jobs: Vec<_> = surfaces.iter().zip(&keys).collect();
    let has_twin = context.pool.map(&jobs, |(surface, keys)| {
        let faces = surface.faces().zip(*keys).filter(|_| is_two_sided(surface.primitive));
        let spread = |(face, &key): (Range<_>, _)| repeat_n(is_twin_among(&known, key), face.len());
        faces.flat_map(spread).collect::<Vec<_>>()
    });
    separate(scene, &has_twin);
    Ok(())
}

fn materials(primitive: &Primitive) -> impl Iterator<Item = usize> {
    let variants = primitive.variant_materials.iter().map(|&(_, material)| material);
    variants.chain([primitive.material])
}

/// `keys` are sorted. A face with no area has the key 0, and is nobody's twin.
fn is_twin_among(keys: &[u64], key: u64) -> bool {
    key != 0 && keys.binary_search(&key.wrapping_neg()).is_ok()
}

/// A primitive, and a hash of where it is drawn.
struct Surface<'a> {
    primitive: &'a Primitive,
    place: u64,
}

impl Surface<'_> {
    fn triangles(&self) -> &[[u32; 3]] {
        &self.primitive.indices.as_chunks().0[..self.primitive.triangle_count()]
    }

    /// The triangles of each polygon.
    fn faces(&self) -> impl Iterator<Item = Range<usize>> {
        let from = |start| (start < self.triangles().len()).then(|| self.face(start));
        std::iter::successors(from(0), move |face| from(face.end))
    }

    /// The triangles of the polygon that this one was cut from.
    fn face(&self, triangle: usize) -> Range<usize> {
        let numbers = &self.primitive.faces;
        let Some(own) = numbers.get(triangle) else { return triangle..triangle + 1 };
        let before = numbers[..triangle].iter().rev().take_while(|&number| number == own);
        let after = numbers[triangle..].iter().take_while(|&number| number == own);
        triangle - before.count()..triangle + after.count()
    }

    #[inline]
    fn position(&self, vertex: u32) -> Vec3 {
        self.primitive.positions[vertex as usize]
    }

    fn key(&self, face: Range<usize>) -> u64 {
        let corner = |vertex| {
            // Adding zero turns -0 into 0.
            let bits = (self.position(vertex) + 0.0).to_array().map(|x| u64::from(x.to_bits()));
            let hash = mix(mix(self.place, bits[0] << 32 | bits[1]), bits[2]);
            (hash, mix(hash, 1))
        };
        let edge = |a: (u64, u64), b: (u64, u64)| {
            a.0.wrapping_mul(b.1).wrapping_sub(b.0.wrapping_mul(a.1))
        };
        let edges = self.triangles()[face].iter().flat_map(|triangle| {
            let [a, b, c] = triangle.map(corner);
            [edge(a, b), edge(b, c), edge(c, a)]
        });
        edges.fold(0, u64::wrapping_add)
    }
}

fn mix(hash: u64, word: u64) -> u64 {
    const GOLDEN_RATIO: u64 = 0x9E37_79B9_7F4A_7C15;
    let product = u128::from(hash ^ word ^ GOLDEN_RATIO.rotate_left(17)) * u128::from(GOLDEN_RATIO);
    (product >> 64) as u64 ^ product as u64
}

/// For each primitive, a hash of its transforms. Those with the same coincide at every moment.
fn placements(scene: &Scene) -> Vec<u64> {
    let moved = |hash: u64, by: DAffine3| {
        let add = |hash, number: f64| mix(hash, (number + 0.0).to_bits());
        if by == DAffine3::IDENTITY { hash } else { by.to_cols_array().into_iter().fold(hash, add) }
    };
    let mut is_animated = vec![false; scene.nodes.len()];
    let channels = scene.animations.iter().flat_map(|animation| &animation.channels);
    channels.for_each(|channel| is_animated[channel.node] = true);

    let mut frames: Vec<u64> = Vec::with_capacity(scene.nodes.len());
    // Each node adds to a range of primitives, so these are the steps from one to the next.
    let mut steps = vec![0_u64; scene.primitives.len() + 1];
    for (index, node) in scene.nodes.iter().enumerate() {
        let frame = moved(node.parent.map_or(0, |parent| frames[parent]), node.transform.matrix());
        frames.push(if is_animated[index] { mix(frame, index as u64) } else { frame });
        let frame = node.skin.map_or(frames[index], |skin| mix(u64::MAX, skin as u64));
        let alone = node.copies.is_empty().then_some(&DAffine3::IDENTITY);
        let copies = node.copies.iter().chain(alone).map(|&copy| mix(moved(frame, copy), 0));
        let sum = copies.fold(0, u64::wrapping_add);
        steps[node.mesh.start] = steps[node.mesh.start].wrapping_add(sum);
        steps[node.mesh.end] = steps[node.mesh.end].wrapping_sub(sum);
    }
    let sums = steps.into_iter().scan(0_u64, |sum, step| {
        *sum = sum.wrapping_add(step);
        Some(*sum)
    });
    sums.collect()
}

/// Takes evenly spaced faces of `sampled`, with the first and last of each, and looks for their
/// twins in `all`. A twin's corners are those of a sample, which rules out nearly every
/// triangle in a few instructions.
fn sample_has_twin(sampled: &[&Surface], all: &[Surface], context: &Context) -> bool {
    let total: usize = sampled.iter().map(|surface| surface.triangles().len()).sum();
    let step = (total / SAMPLES) | 1;
    let mut corners = BloomFilter::new(3 * (total / step + 2 * sampled.len()));
    let mut keys = Vec::new();
    for surface in sampled {
        let count = surface.triangles().len();
        let mut done = 0;
        for triangle in (0..count).step_by(step).chain(count.checked_sub(1)) {
            if triangle >= done {
                let face = surface.face(triangle);
                let vertices = surface.triangles()[face.clone()].as_flattened();
                vertices.iter().for_each(|&vertex| corners.insert(surface.position(vertex)));
                done = face.end;
                keys.push(surface.key(face));
            }
        }
    }
    keys.sort_unstable();

    let tasks = all.iter().flat_map(|surface| {
        let runs = surface.triangles().chunks(TRIANGLES_PER_TASK).enumerate();
        runs.map(move |(index, run)| (surface, index * TRIANGLES_PER_TASK, run))
    });
    let found = context.pool.map(&tasks.collect::<Vec<_>>(), |&(surface, first, run)| {
        let (positions, mut at) = (&surface.primitive.positions[..], 0);
        let is_suspect = |triangle: &[u32; 3]| {
            triangle.iter().all(|&vertex| corners.may_hold(positions[vertex as usize]))
        };
        while let Some(skipped) = run.get(at..).and_then(|rest| rest.iter().position(is_suspect)) {
            let face = surface.face(first + at + skipped);
            at = face.end - first;
            if is_twin_among(&keys, surface.key(face)) {
                return true;
            }
        }
        false
    });
    found.contains(&true)
}

/// A set of positions that may wrongly say yes, but never no. It uses one hash.
struct BloomFilter {
    flags: Vec<bool>,
    shift: u32,
}

impl BloomFilter {
    fn new(count: usize) -> Self {
        let size = (16 * count).clamp(64, 1 << 24).next_power_of_two();
        Self { flags: vec![false; size], shift: 32 - size.ilog2() }
    }

    /// The multiplier is even, which drops the signs and so takes -0 for 0.
    #[inline]
    fn slot(&self, position: Vec3) -> usize {
        let [x, y, z] = position.to_array().map(f32::to_bits);
        let sum = x.wrapping_add(y.wrapping_mul(3)).wrapping_add(z.wrapping_mul(9));
        (sum.wrapping_mul(0x9E37_79BA) >> self.shift) as usize
    }

    fn insert(&mut self, position: Vec3) {
        let slot = self.slot(position);
        self.flags[slot] = true;
    }

    #[inline]
    fn may_hold(&self, position: Vec3) -> bool {
        self.flags[self.slot(position)]
    }
}

/// Moves the triangles that have twins to primitives of their own, with one-sided materials.
fn separate(scene: &mut Scene, has_twin: &[Vec<bool>]) {
    let mut parts = Vec::new();
    let mut starts = vec![0];
    for (primitive, has_twin) in std::mem::take(&mut scene.primitives).into_iter().zip(has_twin) {
        if has_twin.contains(&true) && has_twin.contains(&false) {
            parts.extend([false, true].map(|twins| {
                let chosen = || (0..has_twin.len()).filter(move |&at| has_twin[at] == twins);
                let indices = chosen().flat_map(|at| primitive.indices.as_chunks::<3>().0[at]);
                let faces = chosen().map(|at| primitive.face_number(at));
                (with_triangles(&primitive, indices.collect(), faces.collect()), twins)
            }));
        } else {
            parts.push((primitive, has_twin.contains(&true)));
        }
        starts.push(parts.len());
    }
    scene
        .nodes
        .iter_mut()
        .for_each(|node| node.mesh = starts[node.mesh.start]..starts[node.mesh.end]);

    // A material that no lone face uses needs no copy.
    let mut is_kept = vec![false; scene.materials.len()];
    let lone = parts.iter().filter(|(_, twins)| !twins);
    lone.flat_map(|(part, _)| materials(part)).for_each(|material| is_kept[material] = true);
    let mut copies = BTreeMap::new();
    for (part, _) in parts.iter_mut().filter(|(_, twins)| *twins) {
        let variants = part.variant_materials.iter_mut().map(|(_, material)| material);
        for material in variants.chain([&mut part.material]) {
            if is_kept[*material] && scene.materials[*material].double_sided {
                *material = *copies.entry(*material).or_insert_with(|| {
                    let copy =
                        Material { double_sided: false, ..scene.materials[*material].clone() };
                    scene.materials.push(copy);
                    scene.materials.len() - 1
                });
            }
            scene.materials[*material].double_sided = false;
        }
    }
    scene.primitives = parts.into_iter().map(|(part, _)| part).collect();
}

#[cfg(test)]
mod tests {
    use std::fmt::Write;

    use super::*;
    use crate::load::Loader;
    use crate::load::mesh::Mesh;
    use crate::pool::Pool;

    /// The numbers of the faces that are drawn from one side only, and of the others.
    fn sides(scene: &Scene) -> [Vec<u32>; 2] {
        [false, true].map(|two_sided| {
            let is_chosen = |p: &&Primitive| scene.materials[p.material].double_sided == two_sided;
            let drawn = scene.nodes.iter().flat_map(|node| &scene.primitives[node.mesh.clone()]);
            let numbers = drawn
                .filter(is_chosen)
                .flat_map(|p| (0..p.face_count()).map(|at| p.face_number(at)));
            let mut numbers: Vec<_> = numbers.collect();
            numbers.sort_unstable();
            numbers.dedup();
            numbers
        })
    }

    fn load(name: &str, text: &str) -> Scene {
        Loader::new(&Pool::new(2).unwrap()).model_from_bytes(text.as_bytes(), name).unwrap()
    }

    #[test]
    fn twins_are_found_across_objects_materials_and_cuts() {
        let square = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n";
        let faces = "o a\nusemtl a\nf 1 2 9\nf 1 2 3 4\nf 2 3 9\no b\nusemtl b\nf 8 7 6 5\nf 2 3 9";
        let scene =
            load("m.obj", &format!("{square}{}v 0 0 1\n{faces}", square.replace('0', "-0")));
        // The last face repeats another, but looks the same way.
        assert_eq!(sides(&scene), [vec![1, 3], vec![0, 2, 4]]);
        assert_eq!(scene.triangle_count(), 7);
        assert!(scene.object_names().eq(["a", "b"]));
    }

    #[test]
    fn a_short_run_of_twins_is_found_in_a_large_model() {
        let mut text = String::new();
        for x in 0..20_000 {
            writeln!(text, "v {x} 0 0\nv {x} 1 0\nv {x} 0 1\nf -3 -2 -1").unwrap();
            if (9000..9020).contains(&x) {
                text += "f -1 -2 -3\n";
            }
        }
        assert!(sides(&load("m.obj", &text))[0].iter().copied().eq(9000..9040));
    }

    #[test]
    fn a_mesh_from_code_has_twins_too() {
        let positions = [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z];
        let mesh = Mesh::triangles(&positions, &[[0, 1, 2], [0, 1, 3], [1, 0, 2]]);
        assert_eq!(sides(&mesh.to_scene(&Pool::new(1).unwrap()).unwrap()), [vec![0, 2], vec![1]]);
    }
}
