//! Walking one triangle's blocks.

use super::setup::Edge;
use super::{BLOCK, SUBPIXELS, Setup, TILE_BLOCKS, sample_offsets};
use crate::math::{F32, I32, Mask, Simd};
use crate::simd::LANES;

/// Receives the blocks that a triangle may touch.
pub trait BlockVisitor<S: Simd, const SAMPLES: usize> {
    /// For each sample position: which pixels are inside the triangle, and its depth there.
    fn visit(&mut self, block: usize, inside: [Mask<S>; SAMPLES], depths: [F32<S>; SAMPLES]);
}

/// One triangle's edge function over the pixels of a block.
#[derive(Clone, Copy)]
struct Walker<S: Simd> {
    value: I32<S>,
    per_column: I32<S>,
    per_row: I32<S>,
}

impl<S: Simd> Walker<S> {
    #[inline(always)]
    fn new(edge: &Edge, lane: usize) -> Self {
        let (a, b) = (I32::splat(edge.per_column[lane]), I32::splat(edge.per_row[lane]));
        let pixel = I32::lane_index();
        let value = a * (pixel & 3) + b * (pixel >> 2) + edge.start[lane];
        Self { value, per_column: a * BLOCK, per_row: b * BLOCK }
    }

    /// For sixteen blocks in a row, a value that no sample in the block exceeds.
    #[inline(always)]
    fn block_maxima(edge: &Edge, lane: usize, samples: usize) -> I32<S> {
        let (a, b) = (edge.per_column[lane], edge.per_row[lane]);
        let slack = if samples == 1 { 0 } else { a.abs() + b.abs() };
        let first = edge.start[lane] + (BLOCK - 1) * (a.max(0) + b.max(0)) + slack;
        I32::lane_index() * (a * BLOCK) + first
    }
}

/// Visits the blocks of one triangle of `setup`, row by row.
#[inline(always)]
pub fn cover<S: Simd, const SAMPLES: usize>(
    setup: &Setup,
    lane: usize,
    visitor: &mut impl BlockVisitor<S, SAMPLES>,
) {
    let lane = lane % LANES;
    let [a, b, c] = &setup.edges;
    let mut edges = [Walker::<S>::new(a, lane), Walker::new(b, lane), Walker::new(c, lane)];
    let columns = setup.columns[lane];
    // In a wide triangle, one test per row finds the blocks worth visiting.
    let wide = columns > 2;
    let mut maxima = [I32::<S>::splat(0); 3];
    if wide {
        for (maxima, edge) in maxima.iter_mut().zip(&setup.edges) {
            *maxima = Walker::block_maxima(edge, lane, SAMPLES);
        }
    }

    let [start, across, down] = [setup.depth[0][lane], setup.depth[1][lane], setup.depth[2][lane]];
    let pixel = I32::<S>::lane_index();
    let (x, mut y) = ((pixel & 3).to_f32(), (pixel >> 2).to_f32());
    let mut row_start = setup.first_block[lane] as usize;
    for _ in 0..setup.rows[lane] {
        let (mut first, mut end) = (0, columns);
        let (mut values, mut x) = ([edges[0].value, edges[1].value, edges[2].value], x);
        if wide {
            let touched = (maxima[0] | maxima[1] | maxima[2]).gt(-1).to_bits();
            let touched = touched & crate::simd::first_bits(columns as usize);
            (first, end) = (touched.trailing_zeros() as i32, 16 - touched.leading_zeros() as i32);
            x += (first * BLOCK) as f32;
            for edge in 0..3 {
                values[edge] += edges[edge].per_column * first;
                maxima[edge] += edges[edge].per_row;
            }
        }
        let row_depth = y.mul_add(down, start);
        for column in first..end {
            let centre_depth = x.mul_add(across, row_depth);
            let mut inside = [(values[0] | values[1] | values[2]).gt(-1); SAMPLES];
            let mut depths = [centre_depth; SAMPLES];
            if SAMPLES > 1 {
                for (sample, [right, below]) in sample_offsets(SAMPLES).iter().enumerate() {
                    depths[sample] +=
                        (across * *right as f32 + down * *below as f32) / SUBPIXELS as f32;
                }
                for step in 0..SAMPLES - 1 {
                    let signs = (values[0] + a.sample_steps[step][lane])
                        | (values[1] + b.sample_steps[step][lane])
                        | (values[2] + c.sample_steps[step][lane]);
                    inside[step + 1] = signs.gt(-1);
                }
            }
            visitor.visit(row_start + column as usize, inside, depths);
            x += BLOCK as f32;
            for edge in 0..3 {
                values[edge] += edges[edge].per_column;
            }
        }
        y += BLOCK as f32;
        row_start += TILE_BLOCKS;
        for edge in &mut edges {
            edge.value += edge.per_row;
        }
    }
}
