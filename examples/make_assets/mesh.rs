//! Meshes made by sampling smooth surfaces.

use std::f32::consts::TAU;

use rastile::glam::{Affine3A, Vec2, Vec3, vec2, vec3};

#[derive(Clone, Default)]
pub struct Mesh {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub tangents: Vec<Vec3>,
    pub uvs: Vec<Vec2>,
    pub indices: Vec<u16>,
}

impl Mesh {
    /// Samples a surface over the unit square. Its front is where u runs right and v runs up.
    pub fn surface([columns, rows]: [u16; 2], point: impl Fn(f32, f32) -> Vec3) -> Self {
        const STEP: f32 = 2e-3;
        let mut mesh = Self::default();
        for (row, column) in (0..=rows).flat_map(|row| (0..=columns).map(move |at| (row, at))) {
            let (u, v) = (f32::from(column) / f32::from(columns), f32::from(row) / f32::from(rows));
            // A surface may close to a point at either end, where it has no tangent.
            let inner = v.clamp(2.0 * STEP, 1.0 - 2.0 * STEP);
            let along_u = (point(u + STEP, inner) - point(u - STEP, inner)).normalize();
            let along_v = (point(u, inner + STEP) - point(u, inner - STEP)).normalize();
            mesh.positions.push(point(f32::from(column % columns) / f32::from(columns), v));
            mesh.normals.push(along_u.cross(along_v).normalize());
            mesh.tangents.push(along_u);
            mesh.uvs.push(vec2(u, 1.0 - v));
            if row < rows && column < columns {
                let low = row * (columns + 1) + column;
                let high = low + columns + 1;
                mesh.indices.extend([low, low + 1, high + 1, low, high + 1, high]);
            }
        }
        mesh
    }

    /// Turns a profile of (radius, height) about +Y. The middle of the texture faces +Z.
    pub fn lathe(steps: [u16; 2], profile: impl Fn(f32) -> Vec2) -> Self {
        Self::surface(steps, |u, v| {
            let (around, Vec2 { x: radius, y }) = (circle(u - 0.5), profile(v));
            vec3(radius * around.y, y, radius * around.x)
        })
    }

    /// A ring about +Y.
    pub fn torus(steps: [u16; 2], radius: f32, thickness: f32) -> Self {
        Self::lathe(steps, |v| vec2(radius, 0.0) + circle(v - 0.5) * thickness)
    }

    /// An ellipsoid about +Y.
    pub fn ball(steps: u16, radius: f32, half_height: f32) -> Self {
        Self::lathe([2 * steps, steps], |v| circle(v / 2.0 - 0.25) * vec2(radius, half_height))
    }

    /// Adds a copy of `part`, turned and moved.
    pub fn add(&mut self, part: &Self, place: Affine3A) {
        let first = self.positions.len() as u16;
        self.indices.extend(part.indices.iter().map(|index| first + index));
        self.positions.extend(part.positions.iter().map(|&point| place.transform_point3(point)));
        self.normals.extend(part.normals.iter().map(|&normal| place.transform_vector3(normal)));
        self.tangents.extend(part.tangents.iter().map(|&along| place.transform_vector3(along)));
        self.uvs.extend(&part.uvs);
    }
}

/// The point of the unit circle this many turns from +X.
pub fn circle(turns: f32) -> Vec2 {
    Vec2::from_angle(turns * TAU)
}

/// The Bézier curve with these control points.
pub fn bezier<const N: usize>(points: [[f32; 2]; N], t: f32) -> Vec2 {
    let mut points = points.map(Vec2::from);
    for count in (1..N).rev() {
        for index in 0..count {
            points[index] = points[index].lerp(points[index + 1], t);
        }
    }
    points[0]
}

/// A polyline with rounded corners: a quadratic B-spline that starts and ends at the end points.
pub fn rounded(points: &[[f32; 2]], t: f32) -> Vec2 {
    let spans = points.len() - 2;
    let span = ((t * spans as f32) as usize).min(spans - 1);
    let [before, corner, after] = [0, 1, 2].map(|offset| Vec2::from(points[span + offset]));
    let start = if span == 0 { before } else { before.midpoint(corner) };
    let end = if span == spans - 1 { after } else { corner.midpoint(after) };
    bezier([start, corner, end].map(Into::into), t * spans as f32 - span as f32)
}
