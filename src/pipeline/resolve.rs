//! A tile's colours: where they start from, and how they get to the target.

use super::frame::Work;
use super::pass::Background;
use super::visibility::Plane;
use crate::math::{I32, Mask, Simd, Vec4};
use crate::pool::Cell;
use crate::raster::{BLOCK, BLOCKS, PixelRect, TILE_BLOCKS};
use crate::shader::{BatchData, Column};
use crate::simd::{LANES, outlined, prefetch, set_bits};
use crate::target::Format;

/// The samples of a tile in the target's format, with a plane for each word of a colour.
#[derive(Default)]
pub(super) struct Colors {
    pub format: Format,
    /// Whether the background is in place.
    pub started: bool,
    planes: Vec<Plane>,
}

impl Colors {
    pub fn begin_tile(&mut self, format: Format) {
        (self.format, self.started) = (format, false);
        self.planes.resize_with(format.color_words(), bytemuck::Zeroable::zeroed);
    }

    pub fn planes_mut(&mut self) -> &mut [Plane] {
        &mut self.planes
    }

    #[inline(always)]
    pub fn get<S: Simd>(&self, at: usize) -> [I32<S>; 4] {
        match &self.planes[..] {
            [r, g, b, a] => {
                [I32::load(&r[at]), I32::load(&g[at]), I32::load(&b[at]), I32::load(&a[at])]
            }
            planes => [I32::load(&planes[0][at]); 4],
        }
    }

    #[inline(always)]
    pub fn set<S: Simd>(&mut self, at: usize, words: [I32<S>; 4], mask: Mask<S>) {
        let [first, rest @ ..] = &mut self.planes[..] else { return };
        words[0].store_where(mask, &mut first[at]);
        if let [green, blue, alpha] = rest {
            words[1].store_where(mask, &mut green[at]);
            words[2].store_where(mask, &mut blue[at]);
            words[3].store_where(mask, &mut alpha[at]);
        }
    }

    /// Whether each pixel of a block has the same colour in all its samples.
    #[inline(always)]
    pub fn is_uniform<S: Simd, const SAMPLES: usize>(&self, block: usize) -> bool {
        let mut differences = I32::<S>::splat(0);
        for plane in &self.planes {
            let samples = &plane.as_chunks::<SAMPLES>().0[block];
            for sample in &samples[1..] {
                differences |= I32::load(sample) ^ I32::load(&samples[0]);
            }
        }
        SAMPLES == 1 || differences.eq(0).all()
    }

    /// Turns a shader's floats into the target's words, in place.
    #[inline(always)]
    pub fn encode<S: Simd>(&self, [red, green, blue, alpha]: &mut [Column; 4], count: usize) {
        if self.format == Format::Float {
            return;
        }
        for at in 0..count.min(red.len()) {
            let bits = [
                I32::<S>::load(&red[at]),
                I32::load(&green[at]),
                I32::load(&blue[at]),
                I32::load(&alpha[at]),
            ];
            self.format.encode(Format::Float.decode(bits))[0].store(&mut red[at]);
        }
    }

    /// Puts the background into the `bare` blocks of each row.
    #[inline(always)]
    pub fn start<S: Simd, const SAMPLES: usize>(
        &mut self,
        (work, tile): (&Work, PixelRect),
        bare: &[u16; TILE_BLOCKS],
        cell: &mut Cell,
        scratch: &mut BatchData,
    ) {
        self.started = true;
        outlined!(
            S,
            match work.pass.background {
                Background::Keep => load::<SAMPLES>(cell, &mut self.planes),
                Background::Clear(color) => {
                    cell.rows().for_each(|row| prefetch_row(row));
                    for (plane, word) in
                        self.planes.iter_mut().zip(self.format.encode(Vec4::<S>::splat(color)))
                    {
                        for samples in &mut plane[..SAMPLES * BLOCKS] {
                            word.store(samples);
                        }
                    }
                }
                Background::Backdrop(shader) => {
                    let mut pixel_rows = cell.rows();
                    for (row, &columns) in bare.iter().enumerate() {
                        pixel_rows.by_ref().take(BLOCK as usize).for_each(|row| prefetch_row(row));
                        if columns == 0 {
                            continue;
                        }
                        let (mut corners, count) =
                            ([glam::Vec2::ZERO; TILE_BLOCKS], columns.count_ones() as usize);
                        for (corner, column) in corners.iter_mut().zip(set_bits(columns)) {
                            *corner = (tile.min + glam::ivec2(column as i32, row as i32) * BLOCK)
                                .as_vec2();
                        }
                        shader.paint(work.level, &corners[..count], scratch);
                        self.encode::<S>(&mut scratch.output, count);
                        for (plane, words) in self.planes.iter_mut().zip(&scratch.output) {
                            for (column, words) in set_bits(columns).zip(words) {
                                plane.as_chunks_mut().0[row * TILE_BLOCKS + column] =
                                    [*words; SAMPLES];
                            }
                        }
                    }
                }
            }
        );
    }

    /// Leaves each pixel's final colour in its first sample.
    #[inline(always)]
    pub fn resolve<S: Simd, const SAMPLES: usize>(&mut self, straight_alpha: bool) {
        if SAMPLES == 1 && !straight_alpha {
            return;
        }
        for block in 0..BLOCKS {
            let first = block * SAMPLES;
            let mut color = self.format.decode(self.get::<S>(first));
            let mixed = !self.is_uniform::<S, SAMPLES>(block);
            if mixed {
                for sample in 1..SAMPLES {
                    color += self.format.decode(self.get(first + sample));
                }
                color *= 1.0 / SAMPLES as f32;
            }
            let partial = color.w.gt(0.0) & color.w.lt(1.0) & straight_alpha;
            if mixed || partial.any() {
                let straight = (color.xyz() / color.w).extend(color.w);
                self.set(
                    first,
                    self.format.encode(straight.if_else(partial, color)),
                    Mask::splat(true),
                );
            }
        }
    }

    /// Writes each pixel's first sample to the target.
    #[inline(always)]
    pub fn store<const SAMPLES: usize>(&self, cell: &mut Cell) {
        store::<SAMPLES>(&self.planes, cell);
    }
}

/// Without this, the tile's one write to the target would wait for each cache line in turn.
#[inline(always)]
fn prefetch_row(row: &[u32]) {
    (0..row.len()).step_by(LANES).for_each(|word| prefetch(row, word));
}

pub(super) fn load_depths<const SAMPLES: usize>(cell: &mut Cell, depths: &mut Plane) {
    load::<SAMPLES>(cell, std::slice::from_mut(depths));
}

#[inline(always)]
pub(super) fn store_depths<const SAMPLES: usize>(depths: &Plane, cell: &mut Cell) {
    store::<SAMPLES>(std::slice::from_ref(depths), cell);
}

/// Where a pixel is in a plane: its block, and its lane.
#[inline(always)]
fn place(x: usize, y: usize) -> (usize, usize) {
    (y / 4 * TILE_BLOCKS + x / 4, y % 4 * 4 + x % 4)
}

/// Copies each pixel of the target to all of its samples.
fn load<const SAMPLES: usize>(cell: &mut Cell, planes: &mut [Plane]) {
    let words = planes.len();
    for (y, row) in cell.rows().enumerate() {
        let row: &[i32] = bytemuck::cast_slice(row);
        let whole = if words == 1 { row.as_chunks::<4>().0 } else { &[] };
        for (column, pixels) in whole.iter().enumerate() {
            for sample in &mut planes[0].as_chunks_mut::<SAMPLES>().0[place(4 * column, y).0] {
                sample.as_chunks_mut().0[y % 4] = *pixels;
            }
        }
        for (x, pixel) in row.chunks_exact(words).enumerate().skip(4 * whole.len()) {
            let (block, lane) = place(x, y);
            for (plane, &word) in planes.iter_mut().zip(pixel) {
                plane[block * SAMPLES..][..SAMPLES]
                    .iter_mut()
                    .for_each(|sample| sample[lane] = word);
            }
        }
    }
}

#[inline(always)]
fn store<const SAMPLES: usize>(planes: &[Plane], cell: &mut Cell) {
    for (y, row) in cell.rows().enumerate() {
        let row: &mut [i32] = bytemuck::cast_slice_mut(row);
        let mut done = 0;
        if let [plane] = planes {
            let blocks = &plane.as_chunks::<SAMPLES>().0[place(0, y).0..];
            for (pixels, block) in row.as_chunks_mut::<4>().0.iter_mut().zip(blocks) {
                *pixels = block[0].as_chunks().0[y % 4];
            }
            done = row.len() / 4 * 4;
        }
        for (x, pixel) in (done..).zip(row[done..].chunks_exact_mut(planes.len())) {
            let (block, lane) = place(x, y);
            for (word, plane) in pixel.iter_mut().zip(planes) {
                *word = plane[block * SAMPLES][lane];
            }
        }
    }
}
