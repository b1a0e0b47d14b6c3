//! Noise and soft edges, from which the textures and skies are painted.

use rastile::glam::{FloatExt, IVec3, Vec3};

/// Rises smoothly from 0 at `from` to 1 at `to`, which may be the smaller.
pub fn ramp(from: f32, to: f32, value: f32) -> f32 {
    ease(((value - from) / (to - from)).clamp(0.0, 1.0))
}

fn ease(t: f32) -> f32 {
    t * t * (3.0 - 2.0 * t)
}

/// How far `value` is from the nearest multiple of `period`, with a sign.
pub fn repeat(value: f32, period: f32) -> f32 {
    value - (value / period).round() * period
}

/// Cloudy noise about 0, mostly within ±0.5.
pub fn fractal(mut point: Vec3, octaves: u32) -> f32 {
    let (mut sum, mut weight) = (0.0, 1.0);
    for _ in 0..octaves {
        sum += weight * gradient_noise(point);
        weight *= 0.5;
        point = point * 2.03 + 17.3;
    }
    sum
}

fn gradient_noise(point: Vec3) -> f32 {
    let (cell, inside) = (point.floor().as_ivec3(), point - point.floor());
    let corner = |x, y, z| {
        let offset = IVec3::new(x, y, z);
        gradient(cell + offset).dot(inside - offset.as_vec3())
    };
    let row = |y, z| corner(0, y, z).lerp(corner(1, y, z), ease(inside.x));
    let slab = |z| row(0, z).lerp(row(1, z), ease(inside.y));
    slab(0).lerp(slab(1), ease(inside.z))
}

fn gradient(cell: IVec3) -> Vec3 {
    let hash = cell.to_array().into_iter().fold(1u32, |hash, coordinate| {
        let mixed = (hash ^ coordinate as u32).wrapping_mul(0x9e37_79b1);
        (mixed ^ (mixed >> 15)).wrapping_mul(0x85eb_ca6b).rotate_left(13)
    });
    let [x, y, z, _] = hash.to_le_bytes().map(f32::from);
    Vec3::new(x, y, z) / 127.5 - 1.0
}
