//! A world's surfaces as a few thousand flat pieces in a grid, through which rays are quickly cast.
//!
//! A surfel is what lies in one cell and faces one of its six sides. The grid is fixed in the
//! world, so a still object keeps its surfels while others move.

use glam::{DVec3, IVec3, UVec3, Vec3};

use super::Request;
use super::scatter::{Sample, scatter};
use super::summary::Summary;
use super::view::Stage;
use crate::Result;
use crate::pipeline::Pipeline;
use crate::shading::SIDES;

/// All the surfaces together cover at most this many faces of cells.
const AREA: f64 = 4000.0;
/// The most cells in the box around the objects, and along its diagonal.
const CELLS: f64 = 60_000.0;
const DIAGONAL: f64 = 128.0;
/// How far apart the samples that surfels are made of lie, in cells.
const SPACING: f32 = 1.0 / 3.0;
/// Walls often stand at round numbers, which should not be the borders of cells.
const SHIFT: f64 = 0.382;

/// Lengths are in cells.
#[derive(Clone, Copy)]
pub(super) struct Surfel {
    /// Of its cell and side, as in [`BounceGrid`](crate::shading::BounceGrid).
    pub place: usize,
    /// Those of the sample that is nearest to the middle of the cell. A mean could lie under the
    /// surface, in its shadow.
    pub position: Vec3,
    pub normal: Vec3,
    /// The box that it fills of that plane.
    corners: [Vec3; 2],
    pub albedo: Vec3,
    pub emission: Vec3,
    /// How many samples it has.
    pub weight: f32,
}

pub(super) struct Surfels {
    /// The grid's first corner, with the side of a cell.
    pub stage: Stage,
    pub size: UVec3,
    pub all: Vec<Surfel>,
    /// For each place, the number of its surfel.
    numbers: Vec<u32>,
    /// For each cell, a bit for each side that has a surfel.
    sides: Vec<u8>,
}

impl Surfels {
    pub fn new(objects @ (_, summary): (&Request, &Summary), pipeline: &Pipeline) -> Result<Self> {
        let sphere = Stage::around(summary.sums.bounds);
        let extent = (summary.sums.bounds.size() / sphere.radius).max(DVec3::ZERO);
        let (extent, mut cell) = (extent.min(DVec3::splat(2.0)), 0.0);
        let samples = scatter(objects, pipeline, |area| {
            cell = cell_for(extent, area, sphere.radius);
            cell * f64::from(SPACING)
        })?;
        let (side, least) = (cell * sphere.radius, sphere.centre - extent / 2.0 * sphere.radius);
        let centre = ((least / side + SHIFT).floor() - SHIFT) * side;
        let size = (extent / cell).as_uvec3() + 2;
        let cells = size.element_product() as usize;
        let mut surfels = Self {
            stage: Stage { centre, radius: side },
            size,
            all: Vec::new(),
            numbers: vec![0; SIDES * cells],
            sides: vec![0; cells],
        };
        let to_cells = sphere.to(&surfels.stage);
        for &sample in samples.iter().flatten().filter(|sample| sample.opacity > 0.5) {
            let position = sample.position * to_cells.w + to_cells.truncate();
            surfels.add(Sample { position, ..sample });
            if sample.is_two_sided {
                surfels.add(Sample { position, normal: -sample.normal, ..sample });
            }
        }
        Ok(surfels)
    }

    fn add(&mut self, Sample { position, normal, albedo, emission, .. }: Sample) {
        let cell = self.cell(position.floor().as_ivec3());
        let Some(cell) = cell.filter(|_| position.is_finite()) else { return };
        let side = side_of(normal);
        let place = side * self.sides.len() + cell;
        let corners = [position - 0.75 * SPACING, position + 0.75 * SPACING];
        if self.sides[cell] >> side & 1 == 0 {
            self.sides[cell] |= 1 << side;
            self.numbers[place] = self.all.len() as u32;
            let weight = 0.0;
            self.all.push(Surfel { place, position, normal, corners, albedo, emission, weight });
        }
        let surfel = &mut self.all[self.numbers[place] as usize];
        surfel.weight += 1.0;
        surfel.albedo += (albedo - surfel.albedo) / surfel.weight;
        surfel.emission += (emission - surfel.emission) / surfel.weight;
        surfel.corners = [surfel.corners[0].min(corners[0]), surfel.corners[1].max(corners[1])];
        let middle = position.floor() + 0.5;
        if position.distance_squared(middle) < surfel.position.distance_squared(middle) {
            (surfel.position, surfel.normal) = (position, normal);
        }
    }

    fn cell(&self, at: IVec3) -> Option<usize> {
        let (UVec3 { x, y, z }, size) = (at.as_uvec3(), self.size);
        at.as_uvec3().cmplt(size).all().then(|| ((z * size.y + y) * size.x + x) as usize)
    }

    /// The numbers of the surfels on the same side of its cell and of the 26 around, each with the
    /// step to its cell.
    pub fn neighbours(&self, surfel: &Surfel) -> impl Iterator<Item = (usize, IVec3)> {
        let (side, own) = (surfel.place / self.sides.len(), surfel.position.floor().as_ivec3());
        (0..27).filter_map(move |number| {
            let step = IVec3::new(number % 3, number / 3 % 3, number / 9) - 1;
            let cell = self.cell(own + step).filter(|&cell| self.sides[cell] >> side & 1 == 1)?;
            Some((self.numbers[side * self.sides.len() + cell] as usize, step))
        })
    }

    /// The number of the first surfel that a ray meets from the front. It goes from cell to cell
    /// (Amanatides and Woo, "A Fast Voxel Traversal Algorithm for Ray Tracing", 1987).
    pub fn cast(&self, origin: Vec3, direction: Vec3) -> Option<u32> {
        let (mut at, step) = (origin.floor().as_ivec3(), direction.signum().as_ivec3());
        let stride = direction.abs().recip().min(Vec3::splat(1e9));
        let mut next =
            (origin.floor() + direction.signum().max(Vec3::ZERO) - origin).abs() * stride;
        let facing = !(1 << side_of(direction));
        loop {
            let cell = self.cell(at)?;
            let (mut sides, mut nearest) = (self.sides[cell] & facing, (f32::INFINITY, None));
            while sides != 0 {
                let number =
                    self.numbers[sides.trailing_zeros() as usize * self.sides.len() + cell];
                let distance = self.all[number as usize].distance(origin, direction);
                if distance < nearest.0 {
                    nearest = (distance, Some(number));
                }
                sides &= sides - 1;
            }
            if nearest.1.is_some() {
                return nearest.1;
            }
            let crossed = next.cmple(Vec3::splat(next.min_element()));
            at += IVec3::select(crossed, step, IVec3::ZERO);
            next += Vec3::select(crossed, stride, Vec3::ZERO);
        }
    }
}

impl Surfel {
    /// How far a ray goes until it meets its front; without end if it does not.
    fn distance(&self, origin: Vec3, direction: Vec3) -> f32 {
        let (height, descent) =
            (self.normal.dot(origin - self.position), -self.normal.dot(direction));
        let (point, [least, most]) = (origin + direction * (height / descent), self.corners);
        let is_met = height.min(descent) > 0.0 && (point.cmpge(least) & point.cmple(most)).all();
        if is_met { height / descent } else { f32::INFINITY }
    }
}

fn side_of(normal: Vec3) -> usize {
    let axis = normal.abs().max_position();
    2 * axis + usize::from(normal[axis] < 0.0)
}

/// The side of a cell, for a box and an area, all in radii of the objects. In the world it is a
/// power of √2, so that it seldom changes in an animation.
fn cell_for(extent: DVec3, area: f64, radius: f64) -> f64 {
    let least = (area / AREA).sqrt().max(libm::cbrt(extent.element_product() / CELLS));
    let least = least.max(2.0 / DIAGONAL);
    libm::exp2((2.0 * libm::log2(least * radius)).ceil() / 2.0 - libm::log2(radius))
}
