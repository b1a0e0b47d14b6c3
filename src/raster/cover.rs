//! Walking the blocks of sixteen triangles, one triangle after the other.

use bytemuck::Zeroable;

use super::setup::Edge;
use super::{BLOCK, BLOCKS, Setup, TILE_BLOCKS};
use crate::math::{F32, I32, Simd};
use crate::simd::{LANES, Lanes, first_bits, set_bits};

/// Receives the blocks that triangles may touch.
pub trait BlockVisitor<S: Simd, const SAMPLES: usize> {
    /// Takes a triangle's lane and a block, and for each sample position a number per pixel that
    /// is negative outside the triangle, and the triangle's depth there.
    fn visit(&mut self, place: (usize, usize), signs: [I32<S>; SAMPLES], depths: [F32<S>; SAMPLES]);
}

/// A large triangle is walked in patches of four by four blocks, one block to a lane.
const PATCH: i32 = 4 * BLOCK;
const PATCHES: usize = BLOCKS / LANES;

/// Room for walking one large triangle. Its patches are numbered as if the tile began at its origin.
#[derive(Zeroable)]
pub struct Walk {
    /// For each edge, a value that no sample in each block exceeds.
    maxima: [[Lanes<i32>; PATCHES]; 3],
    /// The depth at each block's first pixel.
    depths: [Lanes<f32>; PATCHES],
    /// The blocks to visit: in the lowest byte a place in the above, and over it one in the tile.
    blocks: [i32; BLOCKS + LANES],
}

/// The x of a block's pixels in the first two columns of blocks, and their y in the first two rows.
static PIXELS: [[Lanes<i32>; 2]; 2] = {
    let mut pixels = [[Lanes([0; LANES]); 2]; 2];
    let mut at = 0;
    while at < 2 * LANES {
        let (block, lane) = (at / LANES, at % LANES);
        pixels[0][block].0[lane] = (4 * block + lane % 4) as i32;
        pixels[1][block].0[lane] = (4 * block + lane / 4) as i32;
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
            triangle.visit_one(bit & 1, bit >> 1 & 1, visitor);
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
    /// Visits a block in the first two columns and rows from the origin.
    #[inline(always)]
    fn visit_one<S: Simd, const SAMPLES: usize>(
        self,
        column: usize,
        row: usize,
        visitor: &mut impl BlockVisitor<S, SAMPLES>,
    ) {
        let (Setup { edges: [a, b, c], depth, first_block, .. }, lane) = (self.setup, self.lane);
        let (x, y) = (I32::<S>::load(&PIXELS[0][column]), I32::<S>::load(&PIXELS[1][row]));
        let values = [
            a.rise(lane, x, y) + a.start[lane],
            b.rise(lane, x, y) + b.start[lane],
            c.rise(lane, x, y) + c.start[lane],
        ];
        let block = first_block[lane] as usize + row * TILE_BLOCKS + column;
        self.visit(block, values, self.depth(x, y, depth[0][lane]), visitor);
    }

    /// One test per patch finds the blocks worth visiting. They too make one flat list.
    #[inline(always)]
    fn visit_all<S: Simd, const SAMPLES: usize>(
        self,
        walk: &mut Walk,
        visitor: &mut impl BlockVisitor<S, SAMPLES>,
    ) {
        let (Setup { edges, depth, columns, rows, first_block, .. }, lane) =
            (self.setup, self.lane);
        // These serve as a pixel's place in its block, and as a block's in its patch.
        let (x, y) = (I32::<S>::load(&PIXELS[0][0]), I32::<S>::load(&PIXELS[1][0]));
        let (mut first_maxima, mut below_maximum) = ([x; 3], [x; 3]);
        for edge in 0..3 {
            let (rise, most) = (edges[edge].rise(lane, x, y), edges[edge].most_rise(lane, SAMPLES));
            first_maxima[edge] = rise * BLOCK + (edges[edge].start[lane] + most);
            below_maximum[edge] = rise - most;
        }
        let first_places =
            (y * TILE_BLOCKS as i32 + x + first_block[lane]) << 8 | I32::lane_index();

        let in_patches = |blocks: i32| (blocks as usize).div_ceil(4).min(4);
        let patches = (first_bits(in_patches(columns[lane])) * 0x1111)
            & first_bits(4 * in_patches(rows[lane]));
        let mut count = 0;
        for patch in set_bits(patches) {
            let (across, down) = (patch as i32 % 4, patch as i32 / 4);
            let (column, row) = (x + 4 * across, y + 4 * down);
            let mut signs = I32::splat(0);
            for edge in 0..3 {
                let Edge { per_column, per_row, .. } = &edges[edge];
                let maxima =
                    first_maxima[edge] + (per_column[lane] * across + per_row[lane] * down) * PATCH;
                maxima.store(&mut walk.maxima[edge][patch]);
                signs |= maxima;
            }
            self.depth(column * BLOCK, row * BLOCK, depth[0][lane]).store(&mut walk.depths[patch]);
            let touched = (signs.gt(-1) & column.lt(columns[lane]) & row.lt(rows[lane])).to_bits();
            let block = 4 * (down * TILE_BLOCKS as i32 + across);
            (first_places + (block << 8 | (patch * LANES) as i32))
                .compress(touched, &mut walk.blocks[count..]);
            count += touched.count_ones() as usize;
        }

        let depth_rise = self.depth(x, y, 0.0);
        for &places in &walk.blocks[..count] {
            let (place, mut values) = (places as usize % BLOCKS, below_maximum);
            for edge in 0..3 {
                let maxima: &[i32; BLOCKS] = bytemuck::must_cast_ref(&walk.maxima[edge]);
                values[edge] += maxima[place];
            }
            let depths: &[f32; BLOCKS] = bytemuck::must_cast_ref(&walk.depths);
            self.visit(places as usize >> 8, values, depth_rise + depths[place], visitor);
        }
    }

    /// The depth this many pixels across and down from one that has the depth `start`.
    #[inline(always)]
    fn depth<S: Simd>(self, x: I32<S>, y: I32<S>, start: f32) -> F32<S> {
        let [_, across, down] = &self.setup.depth;
        x.to_f32().mul_add(across[self.lane], y.to_f32().mul_add(down[self.lane], start))
    }

    /// Visits a block of the tile, given the edge functions at its pixels' first samples, and the
    /// depth at their centres.
    #[inline(always)]
    fn visit<S: Simd, const SAMPLES: usize>(
        self,
        block: usize,
        values: [I32<S>; 3],
        depth: F32<S>,
        visitor: &mut impl BlockVisitor<S, SAMPLES>,
    ) {
        let ([a, b, c], lane) = (&self.setup.edges, self.lane);
        let mut signs = [values[0] | values[1] | values[2]; SAMPLES];
        let mut depths = [depth; SAMPLES];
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
        visitor.visit((lane, block), signs, depths);
    }
}

impl Edge {
    /// How much the function rises over this many pixels across and down.
    #[inline(always)]
    fn rise<S: Simd>(&self, lane: usize, x: I32<S>, y: I32<S>) -> I32<S> {
        x * self.per_column[lane] + y * self.per_row[lane]
    }

    /// The most by which it rises from a block's first sample to any other.
    #[inline(always)]
    fn most_rise(&self, lane: usize, samples: usize) -> i32 {
        let (a, b) = (self.per_column[lane], self.per_row[lane]);
        let slack = if samples == 1 { 0 } else { a.abs() + b.abs() };
        (BLOCK - 1) * (a.max(0) + b.max(0)) + slack
    }
}
