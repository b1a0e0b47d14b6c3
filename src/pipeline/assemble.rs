//! From the numbers of primitives to the numbers of their vertices.

use super::plan::Plan;
use super::{Draw, Topology};
use crate::math::{I32, Simd};
use crate::shader::Corners;
use crate::simd::first_bits;

/// Finds the corners of sixteen primitives, which must all exist.
#[inline(always)]
pub(super) fn assemble<S: Simd>(
    draw: &Draw,
    plan: &Plan,
    primitives: I32<S>,
    corners: &mut Corners,
) {
    let mut instance = I32::splat(0);
    if draw.instances > 1 {
        let mut numbers = primitives.to_array();
        for number in &mut numbers {
            *number = (*number as u32 / plan.per_instance.max(1)) as i32;
        }
        instance = I32::load(&numbers);
    }
    let primitive = primitives - instance * plan.per_instance as i32;
    let first = match draw.topology {
        Topology::Triangles => primitive * 3,
        Topology::Lines => primitive * 2,
        _ => primitive,
    };
    let ([a, b, c, _], hub) = match draw.indices {
        Some(indices) => (first.gather(indices), indices.first().map_or(0, |&hub| hub as i32)),
        None => ([first, first + 1, first + 2, first], 0),
    };
    let [a, b, c] = match draw.topology {
        Topology::Points => [a, a, a],
        Topology::Lines | Topology::LineStrip => [a, b, b],
        Topology::Triangles => [a, b, c],
        Topology::TriangleFan => [I32::splat(hub), b, c],
        Topology::TriangleStrip => {
            let even = (primitive & 1).eq(0);
            [a.if_else(even, b), b.if_else(even, a), c]
        }
    };
    a.store(&mut corners.vertices[0]);
    b.store(&mut corners.vertices[1]);
    c.store(&mut corners.vertices[2]);
    instance.store(&mut corners.instance);
    primitive.store(&mut corners.primitive);
}

/// Finds the corners of the first `count` of a list, which must have sixteen elements to spare.
#[inline(always)]
pub(super) fn assemble_list<S: Simd>(
    (draw, plan): (&Draw, &Plan),
    (list, count): (&[i32], usize),
    corners: &mut [Corners],
) {
    for (start, corners) in (0..count).step_by(crate::simd::LANES).zip(corners) {
        let used = crate::math::Mask::from_bits(first_bits(count - start));
        assemble::<S>(
            draw,
            plan,
            I32::load_front(&list[start..]).if_else(used, list[start]),
            corners,
        );
    }
}
