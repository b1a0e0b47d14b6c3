//! Light by direction, on an octahedron unfolded into a square.
//!
//! Texels sit on the corners of the grid, the square's edges included. Where the square folds, both
//! sides then hold the same texels, and filtering needs neither wrapping nor an apron.

use super::shared_exponent::{Sum, encode};
use crate::math::{F32, I32, Simd, Vec2, Vec3, vec2, vec3};
use crate::pool::Pool;
use crate::simd::{Buffer, LANES, Level, dispatch};

#[derive(Clone)]
pub struct SphereMap {
    words: Buffer,
    /// A side has this many cells, and one more texel.
    cells: i32,
}

/// The cell around each of some places, and how far across and down it they are.
pub type Cells<S> = ([I32<S>; 2], [F32<S>; 2]);

/// Light as a function of the place in the square.
pub trait Field: Sync {
    fn light<S: Simd>(&self, place: Vec2<S>) -> Vec3<S>;
}

/// Where a direction of any length lies in the square from -1 to 1. Up is at the centre.
#[inline(always)]
pub fn fold<S: Simd>(direction: Vec3<S>) -> Vec2<S> {
    let size = direction.abs();
    let upper = vec2(size.x, size.z) * (1.0 / (size.x + size.y + size.z));
    let place = vec2(1.0 - upper.y, 1.0 - upper.x).if_else(direction.y.lt(0.0), upper).min(1.0);
    vec2(place.x.copysign(direction.x), place.y.copysign(direction.z))
}

/// The point of the octahedron at a place in the square, or just outside it.
#[inline(always)]
pub fn unfold<S: Simd>(place: Vec2<S>) -> Vec3<S> {
    let y = 1.0 - place.x.abs() - place.y.abs();
    let below = (-y).max(0.0);
    vec3(place.x - below.copysign(place.x), y, place.y - below.copysign(place.y))
}

#[inline(always)]
pub fn locate<S: Simd>(place: Vec2<S>, cells: F32<S>) -> Cells<S> {
    let position = place.mul_add(cells * 0.5, cells * 0.5);
    let (x, y) = (position.x.to_i32(), position.y.to_i32());
    ([x, y], [position.x - x.to_f32(), position.y - y.to_f32()])
}

/// Rows are padded to whole registers, which also lets a lookup at the last texel read on.
#[inline]
pub const fn row_len(cells: i32) -> i32 {
    cells + LANES as i32
}

impl SphereMap {
    /// Evaluates a field on a side of `cells`, a multiple of sixteen.
    pub fn new(cells: i32, field: &impl Field, pool: &Pool) -> Self {
        let (row_len, rows, level) =
            (row_len(cells) as usize, cells as usize + 1, Level::default());
        let mut words = Buffer::zeroed(row_len * (rows + 1));
        pool.for_each_chunk(&mut words[..row_len * rows], row_len, |y, row| {
            dispatch!(level, |simd| fill_row(simd, field, (cells, y), row));
        });
        Self { words, cells }
    }

    pub fn cells(&self) -> i32 {
        self.cells
    }

    /// How far apart the texels lie along the horizon, which is a square of diagonal `cells`.
    pub fn texel_angle(&self) -> f32 {
        std::f32::consts::TAU / (self.cells as f32 * 2.0 * std::f32::consts::SQRT_2)
    }

    pub fn words(&self) -> &[u32] {
        &self.words
    }

    #[inline(always)]
    pub fn locate<S: Simd>(&self, place: Vec2<S>) -> Cells<S> {
        locate(place, F32::splat(self.cells as f32))
    }

    #[inline(always)]
    pub fn read<S: Simd>(&self, &([x, y], fraction): &Cells<S>) -> Vec3<S> {
        let corners = match self.corners_in_window(x, y) {
            Some(corners) => corners,
            None => {
                let row_len = row_len(self.cells);
                let [[a, b, ..], [c, d, ..]] =
                    (y * row_len + x).gather_at(&self.words, [0, row_len as usize]);
                [a, b, c, d]
            }
        };
        let mut sum = Sum::zero();
        sum.add_bilinear(corners, fraction, F32::splat(1.0));
        sum.light()
    }

    /// A background is usually magnified. Then 4×4 texels serve all lanes, from one register.
    #[inline(always)]
    fn corners_in_window<S: Simd>(&self, x: I32<S>, y: I32<S>) -> Option<[I32<S>; 4]> {
        const MIDDLE_LANE: usize = 5;
        let (left, top) = (x.to_array()[MIDDLE_LANE] - 1, y.to_array()[MIDDLE_LANE] - 1);
        let (x, y, row_len) = (x - left, y - top, row_len(self.cells));
        if !(x.le_unsigned(2) & y.le_unsigned(2)).all() {
            return None;
        }
        let rows =
            self.words.get((top * row_len + left) as usize..)?.get(..3 * row_len as usize + 4)?;
        let mut window = [[0; 4]; 4];
        for row in 0..4 {
            window[row] = *rows[row * row_len as usize..].first_chunk()?;
        }
        let (window, first) = (bytemuck::must_cast_ref(&window), (y << 2) + x);
        Some([
            first.lookup(window),
            (first + 1).lookup(window),
            (first + 4).lookup(window),
            (first + 5).lookup(window),
        ])
    }
}

impl Field for SphereMap {
    #[inline(always)]
    fn light<S: Simd>(&self, place: Vec2<S>) -> Vec3<S> {
        self.read(&self.locate(place))
    }
}

#[inline(always)]
fn fill_row<S: Simd>(_: S, field: &impl Field, (cells, y): (i32, usize), row: &mut [u32]) {
    let step = 2.0 / cells as f32;
    for (group, words) in bytemuck::cast_slice_mut(row).as_chunks_mut().0.iter_mut().enumerate() {
        let x = (I32::<S>::lane_index() + (group * LANES) as i32).min(cells);
        encode(field.light(vec2(x.to_f32(), y as f32).mul_add(step, -1.0))).store(words);
    }
}
