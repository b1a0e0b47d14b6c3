//! Normals for a cloud that has nothing else to show its shape by.
//!
//! A point's normal is that of the plane that best fits its nearest neighbours (Hoppe et al. 1992).
//! They are looked for only in its own cell of a k-d tree: a point at a cell's edge then has all
//! its neighbours on one side, but they lie in the same surface.

use glam::{DMat3, DVec3, Vec3};

use crate::Result;
use crate::load::context::Context;
use crate::scene::{Primitive, Topology};

/// Points in a cell. Fewer than that in all are markers, not samples of a surface.
const CELL: usize = 64;
const NEIGHBOURS: usize = 14;
const POINTS_PER_TASK: usize = 32 * CELL;

/// A position, and the index of its vertex.
type Point = (Vec3, u32);

pub(super) fn add_missing_normals(primitive: &mut Primitive, context: &Context) -> Result<()> {
    let Primitive { topology, positions, normals, colors, bounds, .. } = primitive;
    let is_bare = *topology == Topology::Points && normals.is_empty() && colors.is_empty();
    if !is_bare || positions.len() < CELL {
        return Ok(());
    }
    // At about unit size, squared distances neither overflow nor vanish.
    let (centre, scale) = (bounds.center(), bounds.size().max_element().max(1e-300).recip());
    let scaled = positions.iter().map(|p| ((p.as_dvec3() - centre) * scale).as_vec3());
    let mut points: Vec<Point> = scaled.zip(0..).collect();
    let mut size = points.len().next_power_of_two();
    while size > CELL {
        context.progress.check()?;
        context.pool.for_each_chunk(&mut points, size.max(POINTS_PER_TASK), |_, points| {
            points.chunks_mut(size).for_each(|node| split(node, size / 2));
        });
        size /= 2;
    }

    let mut found = vec![Vec3::ZERO; points.len()];
    context.pool.for_each_chunk(&mut found, CELL, |index, normals| {
        // The last cell may be short, and then borrows from the one before.
        let cell = points[..index * CELL + normals.len()].last_chunk().expect("a cell is full");
        for (normal, &(point, _)) in normals.iter_mut().zip(&points[index * CELL..]) {
            *normal = fit_plane(point, cell);
        }
    });
    normals.resize(points.len(), Vec3::ZERO);
    for ((point, vertex), normal) in points.into_iter().zip(found) {
        // A point has no back, so either sign would do. Outward is right for most.
        normals[vertex as usize] = if normal.dot(point) < 0.0 { -normal } else { normal };
    }
    Ok(())
}

/// Moves to the front the `count` points that come first along the longest side.
fn split(points: &mut [Point], count: usize) {
    if points.len() > count {
        let widen = |(low, high): (Vec3, Vec3), &(p, _): &Point| (low.min(p), high.max(p));
        let (low, high) = points.iter().fold((Vec3::MAX, Vec3::MIN), widen);
        let axis = (high - low).max_position();
        points.select_nth_unstable_by(count, |a, b| a.0[axis].total_cmp(&b.0[axis]));
    }
}

fn fit_plane(point: Vec3, cell: &[Point; CELL]) -> Vec3 {
    // The bits of a positive float sort as it does, and its last few can hold a place in the cell.
    let key =
        |at: usize| cell[at].0.distance_squared(point).to_bits() & !(CELL as u32 - 1) | at as u32;
    let mut keys: [u32; CELL] = std::array::from_fn(key);
    let nearest = keys.select_nth_unstable(NEIGHBOURS).0;
    let (mut sum, mut products) = (DVec3::ZERO, DMat3::ZERO);
    for &mut key in nearest {
        let offset = (cell[key as usize % CELL].0 - point).as_dvec3();
        sum += offset;
        products += outer_square(offset);
    }
    least_axis(products - outer_square(sum) / NEIGHBOURS as f64).as_vec3()
}

fn outer_square(v: DVec3) -> DMat3 {
    DMat3::from_cols(v * v.x, v * v.y, v * v.z)
}

/// The eigenvector of a covariance matrix with the least eigenvalue. For the adjugate it is the
/// one with the greatest, so every column of a high power of that points along it.
fn least_axis(DMat3 { x_axis: x, y_axis: y, z_axis: z }: DMat3) -> DVec3 {
    let mut power = DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y));
    for _ in 0..3 {
        power /= power.diagonal().element_sum();
        power *= power;
    }
    power.col(power.diagonal().max_position()).normalize_or(DVec3::Y)
}
