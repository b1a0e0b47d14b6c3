//! Moving a tile between the attachments, where the words of a pixel lie together in rows, and its
//! planes, where each word has blocks of its own.

use arrayvec::ArrayVec;

use super::Attachment;
use super::visibility::Plane;
use crate::math::Simd;
use crate::pool::{Cell, Grid, Ledger};
use crate::raster::{TILE, TILE_BLOCKS};
use crate::shader::MAX_ATTACHMENTS;
use crate::simd::{LANES, outlined, prefetch};

const SIDE: usize = TILE as usize;

#[derive(Default)]
pub(super) struct Ledgers {
    colors: [Ledger; MAX_ATTACHMENTS],
    depth: Ledger,
}

/// The memory of a pass, cut into tiles.
pub(super) struct Surfaces<'a> {
    colors: ArrayVec<Grid<'a>, MAX_ATTACHMENTS>,
    depth: Grid<'a>,
}

/// A tile's part of the [`Surfaces`].
pub(super) struct Destination<'a> {
    pub colors: ArrayVec<Option<Cell<'a>>, MAX_ATTACHMENTS>,
    pub depth: Option<Cell<'a>>,
}

impl<'a> Surfaces<'a> {
    pub fn new(attachments: &'a mut [Attachment], ledgers: &'a mut Ledgers) -> Self {
        let width = attachments[0].size.x as usize;
        let (mut colors, mut depths) = (ArrayVec::new(), &mut [][..]);
        for (attachment, ledger) in attachments.iter_mut().zip(&mut ledgers.colors) {
            let words = attachment.format.color_words();
            colors.push(Grid::new(attachment.color, width * words, [SIDE * words, SIDE], ledger));
            if !attachment.depth.is_empty() {
                depths = attachment.depth;
            }
        }
        Self { colors, depth: Grid::new(depths, width, [SIDE, SIDE], &mut ledgers.depth) }
    }

    pub fn take(&self, tile: usize) -> Destination<'a> {
        let colors = self.colors.iter().map(|grid| grid.take(tile)).collect();
        Destination { colors, depth: self.depth.take(tile) }
    }
}

/// Without this, the tile's one write to the target would wait for each cache line in turn.
#[inline(always)]
pub(super) fn prefetch_row(row: &[u32]) {
    (0..row.len()).step_by(LANES).for_each(|word| prefetch(row, word));
}

/// Writes the same words to every pixel.
#[inline(always)]
pub(super) fn fill<S: Simd>(cell: &mut Cell, pixel: &[i32]) {
    outlined!(S, {
        // Twelve words are a whole number of pixels in every format.
        let pattern: [u32; 12] = std::array::from_fn(|word| pixel[word % pixel.len()] as u32);
        let line = [pattern; (4 * SIDE).div_ceil(12)];
        for row in cell.rows() {
            row.copy_from_slice(&line.as_flattened()[..row.len()]);
        }
    });
}

/// Copies each pixel of the cell to all of its samples.
pub(super) fn load(cell: &mut Cell, planes: &mut [Plane], samples: usize) {
    let (words, mut line) = (planes.len(), [0; SIDE]);
    for (y, row) in cell.rows().enumerate() {
        let row: &[i32] = bytemuck::cast_slice(row);
        for (word, plane) in planes.iter_mut().enumerate() {
            if words == 1 {
                line[..row.len()].copy_from_slice(row);
            } else {
                line.iter_mut()
                    .zip(row.chunks_exact(words))
                    .for_each(|(to, from)| *to = from[word]);
            }
            let blocks = plane[y / 4 * TILE_BLOCKS * samples..].chunks_exact_mut(samples);
            for (block, pixels) in blocks.zip(line.as_chunks::<4>().0) {
                block.iter_mut().for_each(|sample| sample.as_chunks_mut().0[y % 4] = *pixels);
            }
        }
    }
}

/// Writes each pixel's first sample to the cell.
#[inline(always)]
pub(super) fn store<S: Simd>(planes: &[Plane], samples: usize, cell: &mut Cell) {
    outlined!(S, {
        let mut lines = [[0; SIDE]; 4];
        for (y, row) in cell.rows().enumerate() {
            let row: &mut [i32] = bytemuck::cast_slice_mut(row);
            if let ([plane], Ok(row)) = (planes, (&mut *row).try_into()) {
                read_row(plane, samples, y, row);
                continue;
            }
            for (plane, line) in planes.iter().zip(&mut lines) {
                read_row(plane, samples, y, line);
            }
            match planes.len() {
                1 => interleave::<1>(&lines, row),
                2 => interleave::<2>(&lines, row),
                3 => interleave::<3>(&lines, row),
                _ => interleave::<4>(&lines, row),
            }
        }
    });
}

/// Collects one row of pixels from the sixteen blocks that it crosses.
#[inline(always)]
fn read_row(plane: &Plane, samples: usize, y: usize, row: &mut [i32; SIDE]) {
    let blocks = &plane[y / 4 * TILE_BLOCKS * samples..][..TILE_BLOCKS * samples];
    for (column, pixels) in row.as_chunks_mut::<4>().0.iter_mut().enumerate() {
        *pixels = blocks[column * samples].as_chunks().0[y % 4];
    }
}

/// The compiler turns this loop into shuffles of whole registers.
#[inline(always)]
fn interleave<const WORDS: usize>(lines: &[[i32; SIDE]; 4], row: &mut [i32]) {
    let pixels = row.as_chunks_mut::<WORDS>().0;
    for x in 0..pixels.len().min(SIDE) {
        for word in 0..WORDS {
            pixels[x][word] = lines[word][x];
        }
    }
}
