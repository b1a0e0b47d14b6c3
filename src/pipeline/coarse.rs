//! Coarse shading: a backdrop that changes slowly is shaded at every other pixel of every other row,
//! and the pixels between are the means of their neighbours. Where neighbours differ by enough for
//! that to show, as at the edge of a lamp, the block is left to be shaded in full.

use bytemuck::Zeroable;
use glam::Vec2;

use super::frame::Work;
use super::resolve::encode_columns;
use super::transfer::prefetch_rows;
use super::visibility::Plane;
use crate::math::{I32, Mask, Simd};
use crate::raster::{BLOCK, PixelRect, TILE, TILE_BLOCKS};
use crate::shader::{BatchData, ScreenProgram};
use crate::simd::{LANES, Lanes, first_bits, outlined, set_bits};
use crate::target::Format;

/// The pixels from one shaded point to the next.
const STEP: i32 = 2;
/// The points are shaded in blocks too. A tile's last pixels need the first points past it.
const GRID_BLOCKS: usize = TILE_BLOCKS / STEP as usize + 1;
const GRID: usize = GRID_BLOCKS * BLOCK as usize;

/// The colours at a tile's points, as bytes.
#[derive(Zeroable)]
pub(super) struct CoarseGrid([[i32; GRID]; GRID]);

impl CoarseGrid {
    /// Paints those of each row's `bare` blocks that are smooth, and returns the others.
    #[inline(always)]
    pub fn paint<'a, S: Simd, const SAMPLES: usize>(
        &mut self,
        (work, tile): (&Work, PixelRect),
        (shader, format): (&dyn ScreenProgram, Format),
        mut bare: [u16; TILE_BLOCKS],
        (plane, pixel_rows, scratch): (
            &mut Plane,
            &mut impl Iterator<Item = &'a mut [u32]>,
            &mut BatchData,
        ),
    ) -> [u16; TILE_BLOCKS] {
        outlined!(S, {
            for row in 0..GRID_BLOCKS {
                prefetch_rows(pixel_rows, BLOCK * STEP);
                let served = (2 * row).saturating_sub(1)..(2 * row + 2).min(TILE_BLOCKS);
                let columns = grid_columns(bare[served].iter().fold(0, |all, row| all | row));
                if columns == 0 {
                    continue;
                }
                let (mut corners, count) =
                    ([Vec2::ZERO; GRID_BLOCKS], columns.count_ones() as usize);
                for (index, column) in set_bits(columns).enumerate() {
                    let corner = glam::ivec2(column as i32, row as i32) * BLOCK * STEP;
                    corners[index] = (tile.min + corner).as_vec2();
                }
                shader.paint(work.level, (&corners[..count], STEP), scratch);
                scratch.output.complete(0, first_bits(count));
                encode_columns::<S>(format, &mut scratch.output.values[0], count);
                for (index, column) in set_bits(columns).enumerate() {
                    let block = scratch.output.values[0][0][index].as_chunks::<4>().0;
                    for y in 0..4 {
                        self.0[4 * row + y].as_chunks_mut().0[column] = block[y];
                    }
                }
            }
            for row in 0..TILE_BLOCKS {
                if bare[row] != 0 {
                    let blocks = &mut plane.as_chunks_mut().0[row * TILE_BLOCKS..][..TILE_BLOCKS];
                    bare[row] &= self.interpolate::<S, SAMPLES>(row, blocks);
                }
            }
            bare
        })
    }

    /// Fills a row of blocks, and returns those that are not smooth.
    #[inline(always)]
    fn interpolate<S: Simd, const SAMPLES: usize>(
        &self,
        row: usize,
        blocks: &mut [[Lanes<i32>; SAMPLES]],
    ) -> u16 {
        let (mut lines, mut rough) = ([[0; TILE as usize]; 4], 0u32);
        for y in 0..2 {
            let (upper, lower) = (&self.0[2 * row + y], &self.0[2 * row + y + 1]);
            for half in 0..2 {
                let (left, right) = (half * LANES, half * LANES + 1);
                let (a, b) =
                    (I32::<S>::load_front(&upper[left..]), I32::load_front(&upper[right..]));
                let (c, d) =
                    (I32::<S>::load_front(&lower[left..]), I32::load_front(&lower[right..]));
                rough |= u32::from(!(are_close(a, d) & are_close(b, c)).to_bits()) << left;
                let (above, below) = (mean_up(a, b), mean_up(c, d));
                let pairs = [[a, above], [mean_down(a, c), mean_down(above, below)]];
                for (line, [even, odd]) in [(2 * y, pairs[0]), (2 * y + 1, pairs[1])] {
                    let (even, odd) = (even.to_array(), odd.to_array());
                    for x in 0..LANES {
                        lines[line].as_chunks_mut().0[left + x] = [even[x], odd[x]];
                    }
                }
            }
        }
        let mut rough_blocks = 0;
        for column in 0..TILE_BLOCKS {
            for y in 0..4 {
                for sample in &mut blocks[column] {
                    sample.as_chunks_mut::<4>().0[y] = lines[y].as_chunks().0[column];
                }
            }
            rough_blocks |= u16::from(rough >> (2 * column) & 3 != 0) << column;
        }
        rough_blocks
    }
}

/// The blocks of points, in one row, that some blocks of pixels lie between.
#[inline(always)]
fn grid_columns(blocks: u16) -> u16 {
    let mut columns = 0;
    for column in 0..GRID_BLOCKS {
        columns |= u16::from((u32::from(blocks) << 1) >> (2 * column) & 0b111 != 0) << column;
    }
    columns
}

/// The mean of each byte. Rounding up across and down downward leaves no bias.
#[inline(always)]
fn mean_up<S: Simd>(a: I32<S>, b: I32<S>) -> I32<S> {
    (a | b) - ((a ^ b).shr_unsigned(1) & 0x7f7f_7f7f)
}

#[inline(always)]
fn mean_down<S: Simd>(a: I32<S>, b: I32<S>) -> I32<S> {
    (a & b) + ((a ^ b).shr_unsigned(1) & 0x7f7f_7f7f)
}

/// Whether no byte differs by more than about sixteen. Quartered, the bytes leave room to subtract
/// all four at once, and a difference from -4 to 3 then gives `0x40` to `0x47`.
#[inline(always)]
fn are_close<S: Simd>(a: I32<S>, b: I32<S>) -> Mask<S> {
    let differences = (a >> 2 & 0x3f3f_3f3f) + 0x4444_4444 - (b >> 2 & 0x3f3f_3f3f);
    (differences & !0x0707_0707).eq(0x4040_4040)
}
