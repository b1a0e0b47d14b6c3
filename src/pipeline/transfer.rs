//! Moving a tile between the attachments, where the words of a pixel lie together in rows, and its
//! planes, where each word has blocks of its own.

use arrayvec::ArrayVec;
use glam::UVec2;

use super::Attachment;
use super::visibility::Plane;
use crate::math::Simd;
use crate::pool::{Cell, Grid, Ledger};
use crate::raster::{TILE, TILE_BLOCKS, TileGrid};
use crate::shader::MAX_ATTACHMENTS;
use crate::simd::{LANES, outlined, prefetch};
use crate::target::SAMPLE_TILE;

const SIDE: usize = TILE as usize;

const _: () = assert!(SIDE == SAMPLE_TILE);

#[derive(Default)]
pub(super) struct Ledgers {
    colors: [[Ledger; 2]; MAX_ATTACHMENTS],
    depth: [Ledger; 2],
    stencil: [Ledger; 2],
}

/// The pixels of a picture, and the samples that it keeps, cut into tiles.
struct Tiled<'a> {
    pixels: Grid<'a>,
    samples: Grid<'a>,
}

impl<'a> Tiled<'a> {
    fn new(
        (pixels, samples): (&'a mut [u32], &'a mut [u32]),
        (size, words): (UVec2, usize),
        [for_pixels, for_samples]: &'a mut [Ledger; 2],
    ) -> Self {
        let tile_len = samples.len() / TileGrid::new(size).len();
        Self {
            pixels: Grid::new(pixels, size.x as usize * words, [SIDE * words, SIDE], for_pixels),
            samples: Grid::new(samples, tile_len, [tile_len, 1], for_samples),
        }
    }

    fn take(&self, tile: usize) -> Option<Surface<'a>> {
        Some(Surface { pixels: self.pixels.take(tile)?, samples: self.samples.take(tile) })
    }
}

/// The memory of a pass, cut into tiles.
pub(super) struct Surfaces<'a> {
    colors: ArrayVec<Tiled<'a>, MAX_ATTACHMENTS>,
    depth: Tiled<'a>,
    stencil: Tiled<'a>,
}

/// A tile's part of the [`Surfaces`].
pub(super) struct Destination<'a> {
    pub colors: ArrayVec<Option<Surface<'a>>, MAX_ATTACHMENTS>,
    pub depth: Option<Surface<'a>>,
    pub stencil: Option<Surface<'a>>,
}

/// A tile's part of one picture.
pub(super) struct Surface<'a> {
    pub pixels: Cell<'a>,
    /// One row, with the planes of each round in turn.
    samples: Option<Cell<'a>>,
}

impl<'a> Surfaces<'a> {
    pub fn new(attachments: &'a mut [Attachment], ledgers: &'a mut Ledgers) -> Self {
        let size = attachments[0].size;
        let (mut colors, mut depth, mut stencil) =
            (ArrayVec::new(), Default::default(), Default::default());
        for (attachment, ledgers) in attachments.iter_mut().zip(&mut ledgers.colors) {
            let [color_samples, depth_samples, stencil_samples] = &mut attachment.samples;
            let shape = (size, attachment.format.color_words());
            colors.push(Tiled::new((attachment.color, color_samples), shape, ledgers));
            if !attachment.depth.is_empty() {
                depth = (&mut *attachment.depth, &mut **depth_samples);
            }
            if !attachment.stencil.is_empty() {
                stencil = (&mut *attachment.stencil, &mut **stencil_samples);
            }
        }
        Self {
            colors,
            depth: Tiled::new(depth, (size, 1), &mut ledgers.depth),
            stencil: Tiled::new(stencil, (size, 1), &mut ledgers.stencil),
        }
    }

    pub fn take(&self, tile: usize) -> Destination<'a> {
        let colors = self.colors.iter().map(|tiled| tiled.take(tile)).collect();
        Destination { colors, depth: self.depth.take(tile), stencil: self.stencil.take(tile) }
    }
}

impl Destination<'_> {
    pub fn keeps_samples(&self) -> bool {
        self.colors.iter().chain([&self.depth, &self.stencil]).flatten().any(Surface::keeps_samples)
    }
}

impl Surface<'_> {
    pub fn keeps_samples(&self) -> bool {
        self.samples.is_some()
    }

    /// Fills the planes with the samples of a round that were kept, or else with the pixels.
    pub fn load(&mut self, planes: &mut [Plane], samples: usize, round: usize) {
        match self.kept(planes.len(), round) {
            Some(kept) => bytemuck::cast_slice_mut(planes).copy_from_slice(kept),
            None => load(&mut self.pixels, planes, samples),
        }
    }

    /// Keeps the samples of a round, if the picture has room for them.
    pub fn save(&mut self, planes: &[Plane], round: usize) {
        if let Some(kept) = self.kept(planes.len(), round) {
            kept.copy_from_slice(bytemuck::cast_slice(planes));
        }
    }

    fn kept(&mut self, planes: usize, round: usize) -> Option<&mut [u32]> {
        let row = self.samples.as_mut()?.rows().next()?;
        row.chunks_exact_mut(planes * size_of::<Plane>() / 4).nth(round)
    }
}

/// Without this, the tile's one write to the target would wait for each cache line in turn.
#[inline(always)]
pub(super) fn prefetch_rows<'a>(rows: &mut impl Iterator<Item = &'a mut [u32]>, count: i32) {
    for _ in 0..count {
        let Some(row) = rows.next() else { return };
        for line in 0..row.len().div_ceil(LANES) {
            prefetch(row, line * LANES);
        }
    }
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
fn load(cell: &mut Cell, planes: &mut [Plane], samples: usize) {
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
