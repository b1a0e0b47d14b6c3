//! Making one vertex of the corners that agree in position and in every attribute.

use std::ops::Range;

use glam::{DVec3, Vec2, Vec3, Vec4};

use super::{ABSENT, Corner, Corners, Soup};
use crate::scene::Primitive;

/// How many of a position's vertices a corner is compared with, which keeps a huge fan linear.
const SEARCH_DEPTH: usize = 8;

pub(super) struct Welder<'a> {
    soup: &'a Soup,
    origin: DVec3,
    /// For each position, the newest vertex made from it.
    newest: Vec<u32>,
    /// For each vertex, its first corner and the previous vertex with the same position.
    vertices: Vec<(Corner, u32)>,
}

impl<'a> Welder<'a> {
    pub fn new(soup: &'a Soup, origin: DVec3) -> Self {
        Self { soup, origin, newest: vec![ABSENT; soup.positions.len()], vertices: Vec::new() }
    }

    /// The geometry of some `ranges` of `corners`, with vertices in the order of their first use.
    pub fn weld(&mut self, corners: &Corners, ranges: &[Range<usize>]) -> Primitive {
        let mut indices = Vec::with_capacity(ranges.iter().map(Range::len).sum());
        for range in ranges {
            indices.extend(range.clone().map(|at| self.vertex(corners.get(at))));
        }
        let soup = self.soup;
        let position = |c: Corner| (soup.positions[c.position as usize] - self.origin).as_vec3();
        let uv = |c: Corner| soup.uvs.get(c.uv, c.position);
        let color = |c: Corner| soup.colors.get(c.color, c.position).map(|color| color.to_array());
        let second_uv = |c: Corner| soup.second_uvs.get(c.uv as usize).copied();
        let mut primitive = Primitive {
            indices,
            positions: self.vertices.iter().map(|&(corner, _)| position(corner)).collect(),
            normals: self.gather(|corner| soup.normal(corner), Vec3::ZERO),
            uvs: [self.gather(uv, Vec2::ZERO), self.gather(second_uv, Vec2::ZERO)],
            colors: self.gather(color, [1.0; 4]),
            ..Primitive::default()
        };
        soup.rig.apply(&mut primitive, self.vertices.iter().map(|(corner, _)| corner.position));
        for (corner, _) in self.vertices.drain(..) {
            self.newest[corner.position as usize] = ABSENT;
        }
        primitive
    }

    #[inline]
    fn vertex(&mut self, corner: Corner) -> u32 {
        let newest = self.newest[corner.position as usize];
        let mut vertex = newest;
        for _ in 0..SEARCH_DEPTH {
            let Some(&(other, previous)) = self.vertices.get(vertex as usize) else { break };
            if other == corner || self.values(other) == self.values(corner) {
                return vertex;
            }
            vertex = previous;
        }
        let vertex = self.vertices.len() as u32;
        self.newest[corner.position as usize] = vertex;
        self.vertices.push((corner, newest));
        vertex
    }

    fn values(&self, corner: Corner) -> (Option<Vec3>, [Option<Vec2>; 2], Option<Vec4>) {
        let (soup, Corner { position, uv, color, .. }) = (self.soup, corner);
        let uvs = [soup.uvs.get(uv, position), soup.second_uvs.get(uv as usize).copied()];
        (soup.normal(corner), uvs, soup.colors.get(color, position))
    }

    /// An attribute of every vertex, or nothing if none has it.
    fn gather<T: Copy>(&self, value: impl Fn(Corner) -> Option<T>, filler: T) -> Vec<T> {
        let values = || self.vertices.iter().map(|&(corner, _)| value(corner));
        if values().all(|value| value.is_none()) {
            return Vec::new();
        }
        values().map(|value| value.unwrap_or(filler)).collect()
    }
}
