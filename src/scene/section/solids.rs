//! Which of a mesh's triangles enclose a volume.

use glam::{IVec3, Vec3};

use crate::scene::Bounds;

/// Vertices that round to the same of this many steps across the mesh are one. The two sides of a
/// seam seldom have the very same bits.
const WELD_STEPS: f32 = 262_144.0;

/// The triangles of all shells that have no open edge.
pub(super) struct Solids {
    pub triangles: Vec<[Vec3; 3]>,
    /// Whether neighbours agree on which side is out.
    pub are_oriented: bool,
}

/// Sums over a shell's edges of a hash of each. They cancel if the edges come in pairs, and pairs
/// that run opposite ways.
#[derive(Clone, Copy, Default)]
struct Tally {
    unpaired: u64,
    unopposed: u64,
}

impl Solids {
    pub fn among(corners: &[Vec3]) -> Self {
        let welded = weld(corners);
        let triangles = welded.as_chunks::<3>().0;
        let mut parents = Vec::from_iter(0..corners.len() as u32);
        for &[a, b, c] in triangles {
            for other in [b, c] {
                let (one, other) = (root(&mut parents, a), root(&mut parents, other));
                parents[one.max(other) as usize] = one.min(other);
            }
        }
        let mut tallies = vec![Tally::default(); corners.len()];
        for &[a, b, c] in triangles {
            let tally = &mut tallies[root(&mut parents, a) as usize];
            for (from, to) in [(a, b), (b, c), (c, a)].into_iter().filter(|(from, to)| from != to) {
                let hash = hash(from.min(to), from.max(to));
                tally.unpaired ^= hash;
                let signed = if from < to { hash } else { hash.wrapping_neg() };
                tally.unopposed = tally.unopposed.wrapping_add(signed);
            }
        }
        let is_closed =
            |triangle: &&[u32; 3]| tallies[root(&mut parents, triangle[0]) as usize].unpaired == 0;
        let closed = triangles.iter().filter(is_closed);
        Self {
            triangles: closed.map(|triangle| triangle.map(|at| corners[at as usize])).collect(),
            are_oriented: tallies.iter().all(|tally| tally.unpaired != 0 || tally.unopposed == 0),
        }
    }
}

/// For each corner, the first that lies in the same place.
fn weld(corners: &[Vec3]) -> Vec<u32> {
    let bounds = Bounds::of_positions(corners);
    let (middle, size) = (bounds.center().as_vec3(), bounds.size().max_element() as f32);
    let cell =
        |corner: &Vec3| -> IVec3 { ((corner - middle) / size * WELD_STEPS).round().as_ivec3() };
    let mut sorted =
        Vec::from_iter(corners.iter().map(|corner| cell(corner).to_array()).zip(0u32..));
    sorted.sort_unstable();
    let mut firsts = vec![0; corners.len()];
    for alike in sorted.chunk_by(|a, b| a.0 == b.0) {
        alike.iter().for_each(|&(_, corner)| firsts[corner as usize] = alike[0].1);
    }
    firsts
}

/// The vertex that stands for all of a shell, in a union-find forest.
fn root(parents: &mut [u32], mut vertex: u32) -> u32 {
    while parents[vertex as usize] != vertex {
        parents[vertex as usize] = parents[parents[vertex as usize] as usize];
        vertex = parents[vertex as usize];
    }
    vertex
}

fn hash(low: u32, high: u32) -> u64 {
    let stir = |bits: u64| (bits ^ bits >> 31).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    stir(stir(stir(u64::from(high) << 32 | u64::from(low))))
}
