//! A tile's colours: where they start from, and how they get to the target.

use bytemuck::zeroed_box;

use super::attachment::{Load, Slot};
use super::coarse::CoarseGrid;
use super::frame::Work;
use super::transfer::{Surface, fill, prefetch_rows, store};
use super::visibility::Plane;
use crate::math::{I32, Mask, Simd};
use crate::raster::{BLOCK, BLOCKS, PixelRect, TILE_BLOCKS};
use crate::shader::{BatchData, Column};
use crate::simd::{first_bits, outlined, set_bits};
use crate::target::Format;

/// A tile's samples of one attachment, with a plane for each word of its format.
#[derive(Default)]
pub(super) struct Colors {
    pub format: Format,
    /// Whether the background is in place.
    pub started: bool,
    /// Those past the format's words are kept for another pass.
    planes: Vec<Plane>,
    words: usize,
    /// With eight samples, the planes of the round before.
    earlier: Vec<Plane>,
    grid: Option<Box<CoarseGrid>>,
}

impl Colors {
    pub fn begin_tile(&mut self, format: Format) {
        (self.format, self.words, self.started) = (format, format.color_words(), false);
    }

    /// Gives the surface what the slot starts from, if that needs no planes, and says whether it did.
    #[inline(always)]
    pub fn bypass<S: Simd>(&self, slot: &Slot, surface: &mut Surface) -> bool {
        match slot.load {
            Load::Keep => !slot.straight_alpha,
            Load::Clear(words) => {
                let alpha = match self.format {
                    Format::Float => f32::from_bits(words[3] as u32),
                    _ => f32::from(words[0].to_le_bytes()[3]) / 255.0,
                };
                let is_final = !(slot.straight_alpha && alpha > 0.0 && alpha < 1.0);
                if is_final {
                    fill::<S>(surface, &words[..self.words]);
                }
                is_final
            }
            Load::Backdrop(_) => false,
        }
    }

    #[inline(always)]
    pub fn planes_mut(&mut self) -> &mut [Plane] {
        &mut self.planes[..self.words]
    }

    /// The words of sixteen samples. Those that the format lacks hold anything.
    #[inline(always)]
    pub fn get<S: Simd>(&self, at: usize) -> [I32<S>; 4] {
        read(&self.planes[..self.words], at)
    }

    #[inline(always)]
    pub fn set<S: Simd>(&mut self, at: usize, words: [I32<S>; 4], mask: Mask<S>) {
        words[0].store_where(mask, &mut self.planes[0][at]);
        if self.words > 1 {
            for word in 1..4 {
                if word < self.words {
                    words[word].store_where(mask, &mut self.planes[word][at]);
                }
            }
        }
    }

    /// Whether each pixel of a block has the same colour in all its samples.
    #[inline(always)]
    pub fn is_uniform<S: Simd, const SAMPLES: usize>(&self, block: usize) -> bool {
        SAMPLES == 1 || self.matches_first::<S, SAMPLES>(&self.planes, block, 1)
    }

    /// Whether a block's samples in `planes`, from number `start` on, equal its very first.
    #[inline(always)]
    fn matches_first<S: Simd, const SAMPLES: usize>(
        &self,
        planes: &[Plane],
        block: usize,
        start: usize,
    ) -> bool {
        let mut differences = I32::<S>::splat(0);
        for (own, plane) in self.planes[..self.words].iter().zip(planes) {
            for sample in &plane.as_chunks::<SAMPLES>().0[block][start..] {
                differences |= I32::load(sample) ^ I32::load(&own[block * SAMPLES]);
            }
        }
        differences.eq(0).all()
    }

    /// Puts the background into the `bare` blocks of each row. The others will be drawn over.
    #[inline(always)]
    pub fn start<S: Simd, const SAMPLES: usize>(
        &mut self,
        (work, slot, tile): (&Work, &Slot, PixelRect),
        bare: &[u16; TILE_BLOCKS],
        surface: &mut Surface,
        scratch: &mut BatchData,
    ) {
        self.started = true;
        outlined!(S, {
            if self.planes.len() < self.words {
                self.planes.resize_with(self.words, bytemuck::Zeroable::zeroed);
            }
            if let Load::Keep = slot.load {
                return surface.load(self.planes_mut(), SAMPLES, work.pattern.round);
            }
            let (mut bare, mut pixel_rows) = (*bare, surface.cached_rows());
            if let Load::Backdrop(shader) = slot.load
                && work.pass.coarse_backdrop
                && self.format.is_bytes()
            {
                let (grid, to) = (self.grid.get_or_insert_with(zeroed_box), &mut self.planes[0]);
                let backdrop = (shader, self.format);
                bare = grid.paint::<S, SAMPLES>(
                    (work, tile),
                    backdrop,
                    bare,
                    (to, &mut pixel_rows, scratch),
                );
            }
            for (row, &columns) in bare.iter().enumerate() {
                prefetch_rows(&mut pixel_rows, BLOCK);
                match slot.load {
                    Load::Clear(words) => {
                        for (plane, word) in self.planes_mut().iter_mut().zip(words) {
                            let blocks =
                                &mut plane.as_chunks_mut::<SAMPLES>().0[row * TILE_BLOCKS..];
                            for column in set_bits(columns) {
                                for sample in &mut blocks[column] {
                                    I32::<S>::splat(word).store(sample);
                                }
                            }
                        }
                    }
                    Load::Backdrop(shader) if columns != 0 => {
                        let (mut corners, count) =
                            ([glam::Vec2::ZERO; TILE_BLOCKS], columns.count_ones() as usize);
                        for (corner, column) in corners.iter_mut().zip(set_bits(columns)) {
                            *corner = (tile.min + glam::ivec2(column as i32, row as i32) * BLOCK)
                                .as_vec2();
                        }
                        shader.paint(work.level, (&corners[..count], 1), scratch);
                        scratch.output.complete(0, first_bits(count));
                        let painted = &mut scratch.output.values[0];
                        encode_columns::<S>(self.format, painted, count);
                        for (plane, words) in self.planes_mut().iter_mut().zip(painted) {
                            for (column, words) in set_bits(columns).zip(words) {
                                plane.as_chunks_mut().0[row * TILE_BLOCKS + column] =
                                    [*words; SAMPLES];
                            }
                        }
                    }
                    _ => {}
                }
            }
        });
    }

    /// Ends a round. After the last, which is that of the first samples, the pixels are written.
    #[inline(always)]
    pub fn finish<S: Simd, const SAMPLES: usize>(
        &mut self,
        work: &Work,
        slot: &Slot,
        surface: &mut Surface,
    ) {
        surface.save(&self.planes[..self.words], work.pattern.round);
        if work.pattern.round > 0 {
            return std::mem::swap(&mut self.planes, &mut self.earlier);
        }
        self.resolve::<S, SAMPLES>(
            SAMPLES > 1 && work.pattern.count > SAMPLES,
            slot.straight_alpha,
        );
        store::<S>(&self.planes[..self.words], SAMPLES, surface);
    }

    /// Leaves each pixel's final colour in its first sample. Integers have no mean, and stay.
    #[inline(always)]
    fn resolve<S: Simd, const SAMPLES: usize>(&mut self, two_rounds: bool, straight_alpha: bool) {
        if (SAMPLES == 1 && !straight_alpha) || self.format.is_integer() {
            return;
        }
        let count = SAMPLES << usize::from(two_rounds);
        for block in 0..BLOCKS {
            let first = block * SAMPLES;
            let mixed = !self.is_uniform::<S, SAMPLES>(block)
                || (two_rounds && !self.matches_first::<S, SAMPLES>(&self.earlier, block, 0));
            if !mixed && !straight_alpha {
                continue;
            }
            let mut color = self.format.decode(self.get::<S>(first));
            if mixed {
                for sample in 1..count {
                    let planes = if sample < SAMPLES { &self.planes } else { &self.earlier };
                    color +=
                        self.format.decode(read(&planes[..self.words], first + sample % SAMPLES));
                }
                color *= 1.0 / count as f32;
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
}

/// Turns a shader's floats into the words of a format, in place.
#[inline(always)]
pub(super) fn encode_columns<S: Simd>(format: Format, columns: &mut [Column; 4], count: usize) {
    if !format.is_bytes() {
        return;
    }
    outlined!(S, {
        let [red, green, blue, alpha] = columns;
        for at in 0..count.min(red.len()) {
            let bits = [
                I32::<S>::load(&red[at]),
                I32::load(&green[at]),
                I32::load(&blue[at]),
                I32::load(&alpha[at]),
            ];
            format.encode(Format::Float.decode(bits))[0].store(&mut red[at]);
        }
    });
}

#[inline(always)]
fn read<S: Simd>(planes: &[Plane], at: usize) -> [I32<S>; 4] {
    let mut words = [I32::load(&planes[0][at]); 4];
    if planes.len() > 1 {
        for word in 1..4 {
            words[word] = I32::load(&planes[word.min(planes.len() - 1)][at]);
        }
    }
    words
}
