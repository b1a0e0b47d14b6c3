//! Walking the blocks of sixteen triangles, one triangle after the other.

use super::setup::Edge;
use super::{BLOCK, Setup, TILE_BLOCKS};
use crate::math::{F32, I32, Simd};
use crate::simd::{LANES, first_bits};

/// Receives the blocks that triangles may touch.
pub trait BlockVisitor<S: Simd, const SAMPLES: usize> {
    /// Takes a triangle's lane and a block, and for each sample position a number per pixel that
    /// is negative outside the triangle, and the triangle's depth there.
    fn visit(&mut self, place: (usize, usize), signs: [I32<S>; SAMPLES], depths: [F32<S>; SAMPLES]);
}

/// Visits the blocks of the live triangles, in order.
///
/// The blocks of all triangles that fit in two by two make one flat list. Loops over their rows and
/// columns would mispredict a branch for nearly every triangle of a dense mesh.
#[inline(always)]
pub fn cover<S: Simd, const SAMPLES: usize>(
    setup: &Setup,
    visitor: &mut impl BlockVisitor<S, SAMPLES>,
) {
    let (columns, rows) = (I32::<S>::load(&setup.columns), I32::<S>::load(&setup.rows));
    let small = columns.max(rows).lt(3).to_bits() & setup.live;
    let (wide, tall) = (columns.gt(1).to_bits() & small, rows.gt(1).to_bits() & small);
    // Four bits per triangle, one for each block. A large triangle has the first alone.
    let mut blocks =
        nibbles(setup.live) | nibbles(wide) << 1 | nibbles(tall) << 2 | nibbles(wide & tall) << 3;
    while blocks != 0 {
        let bit = blocks.trailing_zeros() as usize;
        blocks &= blocks - 1;
        let triangle = Triangle { setup, lane: bit / 4 % LANES };
        if small >> triangle.lane & 1 == 1 {
            let (column, row) = (bit as i32 & 1, bit as i32 >> 1 & 1);
            triangle.visit_row(row, column..column + 1, visitor);
        } else {
            triangle.visit_all(visitor);
        }
    }
}

/// Moves bit `n` to bit `4n`.
#[inline(always)]
fn nibbles(bits: u16) -> u64 {
    let bits = u64::from(bits);
    let bits = (bits | bits << 24) & 0x0000_00ff_0000_00ff;
    let bits = (bits | bits << 12) & 0x000f_000f_000f_000f;
    let bits = (bits | bits << 6) & 0x0303_0303_0303_0303;
    (bits | bits << 3) & 0x1111_1111_1111_1111
}

#[derive(Clone, Copy)]
struct Triangle<'a> {
    setup: &'a Setup,
    lane: usize,
}

impl Triangle<'_> {
    /// One test per row finds the blocks worth visiting.
    #[inline(always)]
    fn visit_all<S: Simd, const SAMPLES: usize>(self, visitor: &mut impl BlockVisitor<S, SAMPLES>) {
        let (Setup { edges, columns, rows, .. }, lane) = (self.setup, self.lane);
        let mut maxima = [I32::<S>::splat(0); 3];
        for edge in 0..3 {
            maxima[edge] = edges[edge].block_maxima(lane, SAMPLES);
        }
        for row in 0..rows[lane] {
            let touched = (maxima[0] | maxima[1] | maxima[2]).gt(-1).to_bits()
                & first_bits(columns[lane] as usize);
            self.visit_row(
                row,
                touched.trailing_zeros() as i32..16 - touched.leading_zeros() as i32,
                visitor,
            );
            for edge in 0..3 {
                maxima[edge] += edges[edge].per_row[lane] * BLOCK;
            }
        }
    }

    /// Visits some blocks of one row, both counted from the triangle's origin.
    #[inline(always)]
    fn visit_row<S: Simd, const SAMPLES: usize>(
        self,
        row: i32,
        columns: std::ops::Range<i32>,
        visitor: &mut impl BlockVisitor<S, SAMPLES>,
    ) {
        let (Setup { edges: [a, b, c], depth, first_block, .. }, lane) = (self.setup, self.lane);
        let pixel = I32::<S>::lane_index();
        let (mut x, y) = ((pixel & 3) + columns.start * BLOCK, (pixel >> 2) + row * BLOCK);
        let mut values = [a.at(lane, x, y), b.at(lane, x, y), c.at(lane, x, y)];
        let (across, down) = (depth[1][lane], depth[2][lane]);
        let row_depth = y.to_f32().mul_add(down, depth[0][lane]);
        for column in columns {
            let mut signs = [values[0] | values[1] | values[2]; SAMPLES];
            let mut depths = [x.to_f32().mul_add(across, row_depth); SAMPLES];
            if SAMPLES > 1 {
                for sample in 0..SAMPLES {
                    depths[sample] += self.setup.depth_steps[sample][lane];
                }
                for step in 0..SAMPLES - 1 {
                    signs[step + 1] = (values[0] + a.sample_steps[step][lane])
                        | (values[1] + b.sample_steps[step][lane])
                        | (values[2] + c.sample_steps[step][lane]);
                }
            }
            let block = first_block[lane] + row * TILE_BLOCKS as i32 + column;
            visitor.visit((lane, block as usize), signs, depths);
            x += BLOCK;
            values[0] += a.per_column[lane] * BLOCK;
            values[1] += b.per_column[lane] * BLOCK;
            values[2] += c.per_column[lane] * BLOCK;
        }
    }
}

impl Edge {
    /// The function at the first sample of pixels, which are counted from the origin.
    #[inline(always)]
    fn at<S: Simd>(&self, lane: usize, x: I32<S>, y: I32<S>) -> I32<S> {
        x * self.per_column[lane] + y * self.per_row[lane] + self.start[lane]
    }

    /// For sixteen blocks in a row, a value that no sample in the block exceeds.
    #[inline(always)]
    fn block_maxima<S: Simd>(&self, lane: usize, samples: usize) -> I32<S> {
        let (a, b) = (self.per_column[lane], self.per_row[lane]);
        let slack = if samples == 1 { 0 } else { a.abs() + b.abs() };
        let first = self.start[lane] + (BLOCK - 1) * (a.max(0) + b.max(0)) + slack;
        I32::lane_index() * (a * BLOCK) + first
    }
}
