//! Normals for the corners that a file gives none.
//!
//! Most vertices lie on a smooth patch and take the average of their faces. Only the rest, those
//! on a crease, pay for a list of their corners.

use std::f32::consts::PI;

use glam::Vec3;

use super::{Smoothing, Soup};
use crate::pool::Pool;

/// Faces that meet at less than 40° are shaded as one surface: a decagon is round, an octagon not.
const COS_CREASE: f32 = 0.766;
const COS_HALF_CREASE: f32 = 0.94;
/// Even within a smoothing group, the two sides of a sheet must not cancel each other.
const COS_FOLD: f32 = -0.5;
/// How many faces around a vertex a corner looks at, which keeps a huge fan linear.
const NEIGHBOURS: usize = 64;
const ITEMS_PER_TASK: usize = 8192;

#[derive(Clone, Copy, Default)]
struct Face {
    /// Zero if the face has no area.
    normal: Vec3,
    /// Area times angle. Large faces stay flat beside a bevel, however they were cut.
    weights: [f32; 3],
    smoothing: Smoothing,
}

impl Face {
    fn new([a, b, c]: [Vec3; 3], smoothing: Smoothing) -> Self {
        let cross = (b - a).cross(c - a);
        let Some(normal) = cross.try_normalize() else { return Self::default() };
        let [ab, bc, ca] = [b - a, c - b, a - c].map(Vec3::normalize_or_zero);
        let (at_a, at_b) = (rough_acos(-ab.dot(ca)), rough_acos(-bc.dot(ab)));
        let angles = Vec3::new(at_a, at_b, PI - at_a - at_b).max(Vec3::splat(1e-4));
        Self { normal, weights: (angles * cross.dot(normal)).into(), smoothing }
    }

    fn blends_with(&self, other: &Self) -> bool {
        let cosine = self.normal.dot(other.normal);
        self.smoothing == other.smoothing
            && match self.smoothing {
                Smoothing::Flat => false,
                Smoothing::ByAngle => cosine > COS_CREASE,
                Smoothing::Group(_) => cosine > COS_FOLD,
            }
    }
}

/// Within 0.0001 of the arc cosine (Abramowitz and Stegun, 4.4.45).
fn rough_acos(cosine: f32) -> f32 {
    let x = cosine.abs().min(1.0);
    let angle =
        (1.0 - x).sqrt() * (1.570_728_8 + x * (-0.212_114_4 + x * (0.074_261 - x * 0.018_729_3)));
    if cosine < 0.0 { PI - angle } else { angle }
}

impl Soup {
    /// Gives a normal to each triangle's corner that lacks one, unless the whole model is flat.
    ///
    /// `size` is about that of the model, and keeps areas within the range of `f32`.
    pub(super) fn add_missing_normals(&mut self, size: f64, pool: &Pool) {
        let all_flat = self.runs().all(|run| run.style.smoothing == Smoothing::Flat);
        if all_flat && self.normals.is_empty()
            || !(0..self.triangles.len()).any(|corner| self.lacks_normal(corner))
        {
            return;
        }
        let faces = self.faces(size, pool);
        let (averages, creased) = self.averages(&faces);
        let around = self.corners_around(&creased);
        let fans: Vec<&[u32]> =
            around.chunk_by(|&a, &b| self.vertex(a) == self.vertex(b)).collect();
        let tasks: Vec<_> = fans.chunks(ITEMS_PER_TASK).collect();
        let split = pool.map(&tasks, |fans| {
            fans.iter().flat_map(|fan| split_normals(fan, &faces)).collect::<Vec<_>>()
        });

        for (&corner, normal) in around.iter().zip(split.into_iter().flatten()) {
            if self.lacks_normal(corner as usize) && normal != Vec3::ZERO {
                let index = self.normals.add(normal);
                self.triangles.normals.set(corner as usize, index);
            }
        }
        let given = std::mem::replace(&mut self.normals.per_vertex, averages);
        for (normal, given) in self.normals.per_vertex.iter_mut().zip(given) {
            if given != Vec3::ZERO {
                *normal = given;
            }
        }
    }

    fn lacks_normal(&self, corner: usize) -> bool {
        self.normal(self.triangles.get(corner)).is_none()
    }

    fn vertex(&self, corner: u32) -> usize {
        self.triangles.positions[corner as usize] as usize
    }

    fn faces(&self, size: f64, pool: &Pool) -> Vec<Face> {
        let triangles = self.triangles.positions.as_chunks::<3>().0;
        let mut faces = vec![Face::default(); triangles.len()];
        for run in self.runs() {
            let [corners, ..] = run.corners;
            for face in &mut faces[corners.start / 3..corners.end / 3] {
                face.smoothing = run.style.smoothing;
            }
        }
        let scale = 1024.0 / size;
        pool.for_each_chunk(&mut faces, ITEMS_PER_TASK, |task, faces| {
            for (face, triangle) in faces.iter_mut().zip(&triangles[task * ITEMS_PER_TASK..]) {
                let [a, b, c] = triangle.map(|vertex| self.positions[vertex as usize]);
                let (b, c) = (((b - a) * scale).as_vec3(), ((c - a) * scale).as_vec3());
                *face = Face::new([Vec3::ZERO, b, c], face.smoothing);
            }
        });
        faces
    }

    /// Each vertex's average normal, and whether some of its faces may need another.
    fn averages(&self, faces: &[Face]) -> (Vec<Vec3>, Vec<bool>) {
        let triangles = self.triangles.positions.as_chunks::<3>().0;
        let faces = || faces.iter().zip(triangles).filter(|(face, _)| face.normal != Vec3::ZERO);
        let mut averages = vec![Vec3::ZERO; self.positions.len()];
        let mut smoothings = vec![Smoothing::default(); self.positions.len()];
        for (face, triangle) in faces() {
            for (&vertex, weight) in triangle.iter().zip(face.weights) {
                averages[vertex as usize] += face.normal * weight;
                smoothings[vertex as usize] = face.smoothing;
            }
        }
        averages.iter_mut().for_each(|sum| *sum = sum.normalize_or_zero());

        let mut creased = vec![false; self.positions.len()];
        for (face, triangle) in faces() {
            let near = if face.smoothing == Smoothing::Flat { 0.999_999 } else { COS_HALF_CREASE };
            for vertex in triangle.map(|vertex| vertex as usize) {
                creased[vertex] |= smoothings[vertex] != face.smoothing
                    || face.normal.dot(averages[vertex]) < near;
            }
        }
        (averages, creased)
    }

    /// The corners at the `chosen` vertices, sorted by vertex.
    fn corners_around(&self, chosen: &[bool]) -> Vec<u32> {
        if !chosen.contains(&true) {
            return Vec::new();
        }
        let corners = || (0..self.triangles.len() as u32).filter(|&at| chosen[self.vertex(at)]);
        let mut slots = vec![0; chosen.len()];
        corners().for_each(|corner| slots[self.vertex(corner)] += 1);
        let total = slots.iter_mut().fold(0, |start, slot| start + std::mem::replace(slot, start));
        let mut sorted = vec![0; total];
        for corner in corners() {
            let slot = &mut slots[self.vertex(corner)];
            sorted[*slot] = corner;
            *slot += 1;
        }
        sorted
    }
}

/// The normal of each corner of the `fan` around one vertex.
fn split_normals<'a>(fan: &'a [u32], faces: &'a [Face]) -> impl Iterator<Item = Vec3> + 'a {
    fan.iter().enumerate().map(|(place, &corner)| {
        let face = &faces[corner as usize / 3];
        let first = place.saturating_sub(NEIGHBOURS / 2).min(fan.len().saturating_sub(NEIGHBOURS));
        let neighbours = fan[first..].iter().take(NEIGHBOURS).map(|&other| {
            let (other, at) = (&faces[other as usize / 3], other as usize % 3);
            if face.blends_with(other) { other.normal * other.weights[at] } else { Vec3::ZERO }
        });
        neighbours.sum::<Vec3>().normalize_or(face.normal)
    })
}
