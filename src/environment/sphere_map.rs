//! Light by direction, on an octahedron unfolded into a square.
//!
//! Texels sit on the corners of the grid, the square's edges included. Where the square folds, both
//! sides then hold the same texels, and filtering needs neither wrapping nor an apron.

use std::ops::Range;

use super::shared_exponent::{Sum, encode};
use crate::math::{F32, I32, Simd, Vec2, Vec3, vec2, vec3};
use crate::pool::Pool;
use crate::simd::{LANES, Level, dispatch};

/// Up to sixteen levels, each of its own size.
#[derive(Clone, Default)]
pub struct SphereMap {
    words: Vec<u32>,
    /// A level has this many cells on a side, and one more texel.
    cells: [i32; LANES],
    starts: [i32; LANES],
    levels: usize,
}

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

/// Rows are padded so that whole registers can be written, and a lookup at the last texel can read on.
const fn row_len(cells: i32) -> i32 {
    cells + LANES as i32
}

impl SphereMap {
    pub fn cells(&self, level: usize) -> i32 {
        self.cells[level]
    }

    pub fn levels(&self) -> usize {
        self.levels
    }

    /// Adds a level whose side is a multiple of sixteen cells.
    pub fn push(&mut self, cells: i32, field: &impl Field, pool: &Pool) {
        let (start, row_len) = (self.words.len(), row_len(cells) as usize);
        (self.cells[self.levels], self.starts[self.levels]) = (cells, start as i32);
        self.levels += 1;
        self.words.resize(start + row_len * (cells as usize + 2), 0);
        let (rows, level) =
            (&mut self.words[start..][..row_len * (cells as usize + 1)], Level::best());
        pool.for_each_chunk(rows, row_len, |y, row| {
            dispatch!(level, |simd| fill_row(simd, field, (cells, y), row));
        });
    }

    /// Adds the levels of another map.
    pub fn extend(&mut self, other: &Self, levels: Range<usize>) {
        for level in levels {
            let (cells, start) = (other.cells[level], other.starts[level] as usize);
            (self.cells[self.levels], self.starts[self.levels]) = (cells, self.words.len() as i32);
            self.levels += 1;
            self.words.extend(&other.words[start..][..(row_len(cells) * (cells + 2)) as usize]);
        }
    }

    #[inline(always)]
    pub fn sample<S: Simd>(&self, place: Vec2<S>, level: usize) -> Vec3<S> {
        let mut sum = Sum::zero();
        let level = (I32::splat(self.cells[level]), I32::splat(self.starts[level]));
        self.add_level(&mut sum, place, level, F32::splat(1.0));
        sum.light()
    }

    /// Samples between two levels. `level` must be from 0 to the last.
    #[inline(always)]
    pub fn sample_between<S: Simd>(&self, place: Vec2<S>, level: F32<S>) -> Vec3<S> {
        let first = level.to_i32().min(self.levels as i32 - 2);
        let (second, fraction, mut sum) = (first + 1, level - first.to_f32(), Sum::zero());
        self.add_level(
            &mut sum,
            place,
            (first.lookup(&self.cells), first.lookup(&self.starts)),
            1.0 - fraction,
        );
        self.add_level(
            &mut sum,
            place,
            (second.lookup(&self.cells), second.lookup(&self.starts)),
            fraction,
        );
        sum.light()
    }

    #[inline(always)]
    fn add_level<S: Simd>(
        &self,
        sum: &mut Sum<S>,
        place: Vec2<S>,
        (cells, start): (I32<S>, I32<S>),
        weight: F32<S>,
    ) {
        let half = cells.to_f32() * 0.5;
        let position = place.mul_add(half, half);
        let (x, y, row_len) = (position.x.to_i32(), position.y.to_i32(), cells + row_len(0));
        let offset = y * row_len + x + start;
        let ([a, b, ..], [c, d, ..]) =
            (offset.gather(&self.words), (offset + row_len).gather(&self.words));
        sum.add_bilinear([a, b, c, d], [position.x - x.to_f32(), position.y - y.to_f32()], weight);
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
