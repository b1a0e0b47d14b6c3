//! Something to draw: a trefoil knot, and tiles to cover it with.

use std::f32::consts::TAU;

use rastile::glam::{Mat3, Vec2, Vec3, vec2, vec3};
use rastile::image::{Rgb, RgbImage};

#[derive(Default)]
pub struct Mesh {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub uvs: Vec<Vec2>,
    pub indices: Vec<u32>,
}

/// A tube of `rings × sides` quads.
pub fn mesh(rings: u32, sides: u32) -> Mesh {
    let curve = |along: f32| {
        let [one, two, three] = [1.0, 2.0, 3.0].map(|turns| Vec2::from_angle(turns * along * TAU));
        vec3(one.y + 2.0 * two.y, one.x - 2.0 * two.x + 0.45, -three.y)
    };
    let mut mesh = Mesh::default();
    for (ring, side) in (0..=rings).flat_map(|ring| (0..=sides).map(move |side| (ring, side))) {
        let (along, around) = (ring as f32 / rings as f32, side as f32 / sides as f32);
        let forward = (curve(along + 0.002) - curve(along - 0.002)).normalize();
        let normal =
            Mat3::from_axis_angle(forward, around * TAU) * forward.cross(Vec3::Z).normalize();
        if ring < rings && side < sides {
            let (here, ahead) =
                (mesh.positions.len() as u32, mesh.positions.len() as u32 + sides + 1);
            mesh.indices.extend([here, here + 1, ahead, ahead, here + 1, ahead + 1]);
        }
        mesh.positions.push(curve(along) + normal * 0.62);
        mesh.normals.push(normal);
        mesh.uvs.push(vec2(along * 6.0, around + along * 3.0));
    }
    mesh
}

/// Glazed tiles with dark joints.
pub fn tiles() -> RgbImage {
    const GLAZES: [[u8; 3]; 4] = [[16, 110, 140], [40, 165, 170], [235, 225, 200], [230, 130, 45]];
    RgbImage::from_fn(512, 512, |x, y| {
        let (column, row) = (x as usize / 32, y as usize / 32);
        let glaze = GLAZES[[0, 1, 0, 0, 1, 2, 3, 2][(row + column % 2) % 8]];
        Rgb(if x % 32 < 2 || y % 32 < 2 { [20, 28, 36] } else { glaze })
    })
}
