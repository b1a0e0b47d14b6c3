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
use crate::simd::{LANES, Stream, outlined, prefetch};
use crate::target::SAMPLE_TILE;

const SIDE: usize = TILE as usize;

/// Attachments of more words than this, all together, would push each other out of the caches.
const CACHED_WORDS: usize = 4 << 20;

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

    fn take(&self, tile: usize, streams: bool) -> Option<Surface<'a>> {
        Some(Surface { pixels: self.pixels.take(tile)?, samples: self.samples.take(tile), streams })
    }
}

/// The memory of a pass, cut into tiles.
pub(super) struct Surfaces<'a> {
    colors: ArrayVec<Tiled<'a>, MAX_ATTACHMENTS>,
    depth: Tiled<'a>,
    stencil: Tiled<'a>,
    streams: bool,
}

/// A tile's part of the [`Surfaces`].
pub(super) struct Destination<'a> {
    pub colors: ArrayVec<Option<Surface<'a>>, MAX_ATTACHMENTS>,
    pub depth: Option<Surface<'a>>,
    pub stencil: Option<Surface<'a>>,
}

/// A tile's part of one picture.
pub(super) struct Surface<'a> {
    pixels: Cell<'a>,
    /// Whether the pixels are written past the caches.
    streams: bool,
    /// One row, with the planes of each round in turn.
    samples: Option<Cell<'a>>,
}

impl<'a> Surfaces<'a> {
    pub fn new(attachments: &'a mut [Attachment], ledgers: &'a mut Ledgers) -> Self {
        let size = attachments[0].size;
        let words: usize = attachments.iter().map(|it| it.color.len() + it.depth.len()).sum();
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
            streams: words > CACHED_WORDS,
        }
    }

    pub fn take(&self, tile: usize) -> Destination<'a> {
        let take = |tiled: &Tiled<'a>| tiled.take(tile, self.streams);
        let colors = self.colors.iter().map(take).collect();
        Destination { colors, depth: take(&self.depth), stencil: take(&self.stencil) }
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

    /// The rows that are worth [prefetching](prefetch_rows).
    #[inline]
    pub fn cached_rows(&mut self) -> impl Iterator<Item = &mut [u32]> {
        self.pixels.rows().take(if self.streams { 0 } else { SIDE })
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
pub(super) fn fill<S: Simd>(surface: &mut Surface, pixel: &[i32]) {
    outlined!(S, {
        // Twelve words are a whole number of pixels in every format.
        let pattern: [u32; 12] = std::array::from_fn(|word| pixel[word % pixel.len()] as u32);
        let line = [pattern; (4 * SIDE).div_ceil(12)];
        let mut stream = surface.streams.then(Stream::default);
        for row in surface.pixels.rows() {
            match &mut stream {
                Some(stream) => stream.copy(row, line.as_flattened()),
                None => row.copy_from_slice(&line.as_flattened()[..row.len()]),
            }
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

/// Writes each pixel's first sample to the surface.
#[inline(always)]
pub(super) fn store<S: Simd>(planes: &[Plane], samples: usize, surface: &mut Surface) {
    outlined!(S, {
        let (mut lines, mut whole) = ([[0; SIDE]; 4], [0; 4 * SIDE]);
        let mut stream = surface.streams.then(Stream::default);
        for (y, row) in surface.pixels.rows().enumerate() {
            let to = if stream.is_some() { &mut whole[..row.len()] } else { &mut *row };
            let to: &mut [i32] = bytemuck::cast_slice_mut(to);
            if let ([plane], Ok(to)) = (planes, (&mut *to).try_into()) {
                read_row(plane, samples, y, to);
            } else {
                for word in 0..planes.len().min(4) {
                    read_row(&planes[word], samples, y, &mut lines[word]);
                }
                match planes.len() {
                    1 => interleave::<1>(&lines, to),
                    2 => interleave::<2>(&lines, to),
                    3 => interleave::<3>(&lines, to),
                    _ => interleave::<4>(&lines, to),
                }
            }
            if let Some(stream) = &mut stream {
                stream.copy(row, &whole);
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
