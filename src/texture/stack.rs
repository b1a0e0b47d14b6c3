//! Several maps interleaved in one texture, so that one lookup and one cache miss serve them all.

use std::borrow::Cow;

use glam::UVec2;
use image::DynamicImage;

use super::encoding::{Encoding, IN_ORDER, Sums, color_word_parts};
use super::filter::LOOKUPS;
use super::mipmap::{BAND_WIDTH, Mipmap};
use super::{AlphaTest, Coords, Sampler, Usage};
use crate::math::{F32, Simd, Vec3};
use crate::pool::Pool;
use crate::simd::Stack;
use crate::{Error, Result};

/// Maps of one size that are sampled together, with mipmaps. It has room for four parts, each
/// either a colour or up to four channels of data. A border reads as zero.
#[derive(Clone)]
pub struct TextureStack(Mipmap);

impl std::fmt::Debug for TextureStack {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("TextureStack").finish_non_exhaustive()
    }
}

/// The filtered values of a [`TextureStack`], by the numbers that its builder gave out.
#[derive(Clone, Copy)]
pub struct Channels<S: Simd>(Sums<S>);

impl<S: Simd> std::fmt::Debug for Channels<S> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Channels").finish_non_exhaustive()
    }
}

/// Collects the maps of a [`TextureStack`].
#[derive(Clone, Default)]
pub struct StackBuilder<'a> {
    parts: Vec<Part<'a>>,
}

impl std::fmt::Debug for StackBuilder<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("StackBuilder").field("size", &self.size()).finish_non_exhaustive()
    }
}

#[derive(Clone)]
enum Part<'a> {
    Color(&'a DynamicImage),
    Data(Vec<(&'a DynamicImage, usize)>),
}

impl<'a> StackBuilder<'a> {
    /// Adds the sRGB colour of an image, and returns its number for [`Channels::color`]. Returns
    /// `None` if the stack is full or the image is of another size.
    pub fn color(&mut self, image: &'a DynamicImage) -> Option<usize> {
        self.push(image, Part::Color(image))
    }

    /// Adds one channel of an image (0 to 3: red, green, blue, alpha) as linear data, and returns
    /// its number for [`Channels::data`]. Returns `None` as [`color`](Self::color) does.
    pub fn data(&mut self, image: &'a DynamicImage, channel: usize) -> Option<usize> {
        if channel > 3 || !self.fits(image) {
            return None;
        }
        for (word, part) in self.parts.iter_mut().enumerate() {
            if let Part::Data(channels) = part
                && channels.len() < 4
            {
                channels.push((image, channel));
                return Some(4 * word + channels.len() - 1);
            }
        }
        self.push(image, Part::Data(vec![(image, channel)]))
    }

    /// Interleaves the maps and makes their mipmaps.
    ///
    /// # Errors
    /// If there is no map, or its size is not allowed.
    pub fn build(&self, pool: &Pool) -> Result<TextureStack> {
        self.build_atlas(None, pool)
    }

    /// Only the texels that `usage` names reach the mip levels. It is of the maps' size.
    pub(crate) fn build_atlas(&self, usage: Option<Usage>, pool: &Pool) -> Result<TextureStack> {
        let mut mipmap = self.largest_level(pool)?;
        mipmap.shrink_seen(0, usage, None, pool);
        Ok(TextureStack(mipmap))
    }

    /// As much of each mip level passes `test` as of the largest, and only what passes there gives
    /// the other channels their values.
    pub(crate) fn build_cut_out(&self, test: AlphaTest, pool: &Pool) -> Result<TextureStack> {
        let mut mipmap = self.largest_level(pool)?;
        let usage = test.usage(&mipmap, pool);
        mipmap.shrink_seen(0, Some(usage), Some(test.channel), pool);
        test.keep_coverage(&mut mipmap, pool);
        Ok(TextureStack(mipmap))
    }

    fn largest_level(&self, pool: &Pool) -> Result<Mipmap> {
        let size = self.size().ok_or_else(|| Error::misuse("a texture stack needs a map"))?;
        let encodings = self.parts.iter().map(|part| match part {
            Part::Color(_) => Encoding::Color,
            Part::Data(channels) => Encoding::Bytes(channels.len() as u8),
        });
        let mut mipmap = Mipmap::new(size, encodings.collect(), 1)?;
        let sources: Vec<Vec<Source>> = self.parts.iter().map(Part::sources).collect();
        mipmap.fill((0, 0), pool, |mut band| {
            for y in 0..band.height {
                let mut row = [[0; BAND_WIDTH]; 4];
                for (words, sources) in row.iter_mut().zip(&sources) {
                    let first = y * size.x as usize + band.columns.start;
                    sources
                        .iter()
                        .for_each(|source| source.add(first, &mut words[..band.columns.len()]));
                }
                band.write_row(y, &row);
            }
        });
        Ok(mipmap)
    }

    fn push(&mut self, image: &DynamicImage, part: Part<'a>) -> Option<usize> {
        (self.parts.len() < 4 && self.fits(image)).then(|| {
            self.parts.push(part);
            4 * (self.parts.len() - 1)
        })
    }

    fn fits(&self, image: &DynamicImage) -> bool {
        self.size().is_none_or(|size| size == UVec2::new(image.width(), image.height()))
    }

    fn size(&self) -> Option<UVec2> {
        let image = match self.parts.first()? {
            Part::Color(image) => image,
            Part::Data(channels) => &channels[0].0,
        };
        Some(UVec2::new(image.width(), image.height()))
    }
}

/// One channel of an image, and the bits that each of its values adds to a word.
struct Source<'a> {
    bytes: Cow<'a, [u8]>,
    stride: usize,
    channel: usize,
    bits: [u32; 256],
}

impl<'a> Part<'a> {
    fn sources(&self) -> Vec<Source<'a>> {
        match self {
            Self::Color(image) => {
                (0..3).map(|c| Source::new(image, c, color_word_parts()[c])).collect()
            }
            Self::Data(channels) => (channels.iter().enumerate())
                .map(|(byte, &(image, channel))| {
                    Source::new(
                        image,
                        channel,
                        std::array::from_fn(|value| (value as u32) << (8 * byte)),
                    )
                })
                .collect(),
        }
    }
}

impl<'a> Source<'a> {
    fn new(image: &'a DynamicImage, channel: usize, mut bits: [u32; 256]) -> Self {
        let stride = usize::from(image.color().channel_count());
        if usize::from(image.color().bytes_per_pixel()) != stride {
            return Self { bytes: image.to_rgba8().into_raw().into(), stride: 4, channel, bits };
        }
        if channel == 3 && !image.color().has_alpha() {
            bits = [bits[255]; 256];
        }
        let channel = match channel {
            3 => stride - 1,
            _ if image.color().has_color() => channel,
            _ => 0,
        };
        Self { bytes: image.as_bytes().into(), stride, channel, bits }
    }

    fn add(&self, first_pixel: usize, words: &mut [u32]) {
        let pixels = self.bytes[first_pixel * self.stride..].chunks_exact(self.stride);
        for (word, pixel) in words.iter_mut().zip(pixels) {
            *word |= self.bits[usize::from(pixel[self.channel])];
        }
    }
}

impl TextureStack {
    /// Filters every map.
    #[inline(always)]
    pub fn sample<S: Simd>(&self, sampler: &Sampler, coords: Coords<S>) -> Channels<S> {
        let mut sums = Sums::zero();
        self.0.source().filter((sampler, &coords), &IN_ORDER, &mut sums.0);
        Channels(sums)
    }

    /// Filters every map for all fragments of a [`Batch`](crate::shader::Batch) together, which
    /// hides the wait for memory.
    ///
    /// Channel `n` at `coords(i)` is added to `sums[i][places[n]]`, if there is such a place. A
    /// colour's red, green and blue are its number and the next two.
    #[inline(always)]
    pub fn add_samples<S: Simd, const N: usize>(
        &self,
        sampler: &Sampler,
        coords: impl Fn(usize) -> Coords<S>,
        places: &[u8; 16],
        sums: &mut [[F32<S>; N]],
    ) {
        let (source, size) = (self.0.source(), self.0.layout.size.as_vec2());
        if sampler.anisotropy > 1 || !(2..=LOOKUPS).contains(&sums.len()) {
            for (index, sums) in sums.iter_mut().enumerate() {
                source.filter((sampler, &coords(index)), places, sums);
            }
            return;
        }
        let mut lookups = Stack::<_, LOOKUPS>::new();
        for index in 0..sums.len() {
            lookups.push(coords(index).settled(size));
        }
        source.filter_many((sampler, &lookups), places, sums.as_flattened_mut());
    }

    /// Filters one channel of data alone, as an alpha test needs.
    #[inline(always)]
    pub fn sample_data<S: Simd>(
        &self,
        sampler: &Sampler,
        coords: Coords<S>,
        number: usize,
    ) -> F32<S> {
        let (mut source, mut sum, mut places) = (self.0.source(), [F32::splat(0.0)], [u8::MAX; 16]);
        let word = (number / 4).min(source.encodings.len() - 1);
        (source.words, source.encodings) = (&source.words[word..], &source.encodings[word..=word]);
        places[number % 4] = 0;
        source.filter((sampler, &coords), &places, &mut sum);
        sum[0]
    }
}

impl<S: Simd> Channels<S> {
    /// A linear colour.
    #[inline(always)]
    pub fn color(&self, number: usize) -> Vec3<S> {
        self.0.word(number / 4).xyz()
    }

    /// A channel of data in `0..=1`.
    #[inline(always)]
    pub fn data(&self, number: usize) -> F32<S> {
        self.0.0[number % 16]
    }
}
