//! Walking the blocks of sixteen triangles, one triangle after the other.

use bytemuck::Zeroable;

use super::setup::Edge;
use super::{BLOCK, BLOCKS, Setup, TILE_BLOCKS};
use crate::math::{F32, I32, Simd};
use crate::simd::{LANES, Lanes, first_bits};

/// Receives the blocks that triangles may touch.
pub trait BlockVisitor<S: Simd, const SAMPLES: usize> {
    /// Takes a triangle's lane and a block, and for each sample position a number per pixel that
    /// is negative outside the triangle, and the triangle's depth there.
    fn visit(&mut self, place: (usize, usize), signs: [I32<S>; SAMPLES], depths: [F32<S>; SAMPLES]);
}

/// Room for walking one large triangle. Its blocks are numbered as if the tile began at its origin.
#[derive(Zeroable)]
pub struct Walk {
    /// For each edge, a value that no sample in each block exceeds.
    maxima: [[Lanes<i32>; TILE_BLOCKS]; 3],
    blocks: [i32; BLOCKS + LANES],
}

/// The x of a block's pixels in each column of blocks, and their y in each row.
static PIXELS: [[Lanes<f32>; TILE_BLOCKS]; 2] = {
    let mut pixels = [[Lanes([0.0; LANES]); TILE_BLOCKS]; 2];
    let mut at = 0;
    while at < TILE_BLOCKS * LANES {
        let (block, lane) = (at / LANES, at % LANES);
        pixels[0][block].0[lane] = (4 * block + lane % 4) as f32;
        pixels[1][block].0[lane] = (4 * block + lane / 4) as f32;
        at += 1;
    }
    pixels
};

/// Visits the blocks of the live triangles, in order.
///
/// The blocks of all triangles that fit in two by two make one flat list. Loops over their rows and
/// columns would mispredict a branch for nearly every triangle of a dense mesh.
#[inline(always)]
pub fn cover<S: Simd, const SAMPLES: usize>(
    setup: &Setup,
    walk: &mut Walk,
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
            triangle.visit(
                row * TILE_BLOCKS as i32 + column,
                triangle.values(column, row),
                visitor,
            );
        } else {
            triangle.visit_all(walk, visitor);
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
    /// One test per row finds the blocks worth visiting. They too make one flat list.
    #[inline(always)]
    fn visit_all<S: Simd, const SAMPLES: usize>(
        self,
        walk: &mut Walk,
        visitor: &mut impl BlockVisitor<S, SAMPLES>,
    ) {
        let (Setup { edges, columns, rows, .. }, lane) = (self.setup, self.lane);
        let (mut maxima, mut below_maximum) = ([I32::<S>::splat(0); 3], self.values::<S>(0, 0));
        for edge in 0..3 {
            let first = edges[edge].block_maximum(lane, SAMPLES);
            maxima[edge] = I32::lane_index() * (edges[edge].per_column[lane] * BLOCK) + first;
            below_maximum[edge] -= first;
        }
        let (in_bounds, mut count) = (first_bits(columns[lane] as usize), 0);
        for row in 0..(rows[lane] as usize).min(TILE_BLOCKS) {
            let touched = (maxima[0] | maxima[1] | maxima[2]).gt(-1).to_bits() & in_bounds;
            (I32::<S>::lane_index() + (row * TILE_BLOCKS) as i32)
                .compress(touched, &mut walk.blocks[count..]);
            count += touched.count_ones() as usize;
            for edge in 0..3 {
                maxima[edge].store(&mut walk.maxima[edge][row]);
                maxima[edge] += edges[edge].per_row[lane] * BLOCK;
            }
        }
        for &block in &walk.blocks[..count] {
            let mut values = below_maximum;
            for edge in 0..3 {
                let maxima: &[i32; BLOCKS] = bytemuck::must_cast_ref(&walk.maxima[edge]);
                values[edge] += maxima[block as usize % BLOCKS];
            }
            self.visit(block, values, visitor);
        }
    }

    /// The edge functions at the first samples of a block, which is counted from the origin.
    #[inline(always)]
    fn values<S: Simd>(self, column: i32, row: i32) -> [I32<S>; 3] {
        let ([a, b, c], pixel) = (&self.setup.edges, I32::<S>::lane_index());
        let (x, y) = ((pixel & 3) + column * BLOCK, (pixel >> 2) + row * BLOCK);
        [a.at(self.lane, x, y), b.at(self.lane, x, y), c.at(self.lane, x, y)]
    }

    /// Visits a block, which is numbered as if the tile began at the origin.
    #[inline(always)]
    fn visit<S: Simd, const SAMPLES: usize>(
        self,
        block: i32,
        values: [I32<S>; 3],
        visitor: &mut impl BlockVisitor<S, SAMPLES>,
    ) {
        let (Setup { edges: [a, b, c], depth, first_block, .. }, lane) = (self.setup, self.lane);
        let x = F32::<S>::load(&PIXELS[0][block as usize % TILE_BLOCKS]);
        let y = F32::<S>::load(&PIXELS[1][block as usize / TILE_BLOCKS % TILE_BLOCKS]);
        let mut signs = [values[0] | values[1] | values[2]; SAMPLES];
        let mut depths =
            [x.mul_add(depth[1][lane], y.mul_add(depth[2][lane], depth[0][lane])); SAMPLES];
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
        visitor.visit((lane, (first_block[lane] + block) as usize), signs, depths);
    }
}

impl Edge {
    /// The function at the first sample of pixels, which are counted from the origin.
    #[inline(always)]
    fn at<S: Simd>(&self, lane: usize, x: I32<S>, y: I32<S>) -> I32<S> {
        x * self.per_column[lane] + y * self.per_row[lane] + self.start[lane]
    }

    /// A value that no sample in the first block exceeds.
    #[inline(always)]
    fn block_maximum(&self, lane: usize, samples: usize) -> i32 {
        let (a, b) = (self.per_column[lane], self.per_row[lane]);
        let slack = if samples == 1 { 0 } else { a.abs() + b.abs() };
        self.start[lane] + (BLOCK - 1) * (a.max(0) + b.max(0)) + slack
    }
}
