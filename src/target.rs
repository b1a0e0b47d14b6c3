//! The pictures that the pipeline draws into.

use image::{Rgba32FImage, RgbaImage};

use crate::color::{decode_srgb, linear_table, pack_bytes, pack_srgb, unpack_bytes};
use crate::math::{I32, Simd, Vec4, vec4};
use crate::simd::Buffer;
use crate::{Error, Result};

/// The most pixels on a side of a target or a texture.
pub const MAX_SIZE: u32 = 16_384;

/// How a target or a texture holds its values. Shaders see linear floats, or integers.
///
/// Channels are packed with no padding. A channel that a format lacks reads as 0, and alpha as 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// Four bytes: sRGB colour, and linear alpha. Blending and filtering are in linear light.
    #[default]
    Srgba8,
    /// Four bytes, each `0..=1` in equal steps.
    Rgba8,
    /// Four 32-bit floats.
    Float,
    /// One 32-bit float of depth, and no colour.
    Depth,
    /// One 32-bit float.
    R32Float,
    /// Two 32-bit floats.
    Rg32Float,
    /// Three 32-bit floats.
    Rgb32Float,
    /// One unsigned 32-bit integer.
    R32Uint,
    /// One signed 32-bit integer.
    R32Sint,
}

impl Format {
    /// How many 32-bit words a pixel's colour takes.
    #[inline]
    pub(crate) fn color_words(self) -> usize {
        match self {
            Self::Depth => 0,
            Self::Srgba8 | Self::Rgba8 | Self::R32Float | Self::R32Uint | Self::R32Sint => 1,
            Self::Rg32Float => 2,
            Self::Rgb32Float => 3,
            Self::Float => 4,
        }
    }

    /// Whether a pixel is four bytes, each of which stands for `0..=1`.
    #[inline]
    pub(crate) fn is_bytes(self) -> bool {
        matches!(self, Self::Srgba8 | Self::Rgba8)
    }

    pub(crate) fn is_integer(self) -> bool {
        matches!(self, Self::R32Uint | Self::R32Sint)
    }

    /// A colour as words, of which the first [`color_words`](Self::color_words) count. An
    /// integer is the bits of red, here and in [`decode`](Self::decode).
    #[inline(always)]
    pub(crate) fn encode<S: Simd>(self, color: Vec4<S>) -> [I32<S>; 4] {
        let Vec4 { x, y, z, w } = color;
        let first = match self {
            Self::Srgba8 => pack_srgb(color),
            Self::Rgba8 => pack_bytes(color.saturate()),
            _ => x.to_bits(),
        };
        [first, y.to_bits(), z.to_bits(), w.to_bits()]
    }

    /// The inverse of [`encode`](Self::encode).
    #[inline(always)]
    pub(crate) fn decode<S: Simd>(self, [x, y, z, w]: [I32<S>; 4]) -> Vec4<S> {
        match self {
            Self::Srgba8 => decode_srgb(unpack_bytes(x).xyz()).extend(unpack_bytes(x).w),
            Self::Rgba8 => unpack_bytes(x),
            Self::Float | Self::Depth => {
                vec4(x.as_f32_bits(), y.as_f32_bits(), z.as_f32_bits(), w.as_f32_bits())
            }
            Self::Rgb32Float => vec4(x.as_f32_bits(), y.as_f32_bits(), z.as_f32_bits(), 1.0),
            Self::Rg32Float => vec4(x.as_f32_bits(), y.as_f32_bits(), 0.0, 1.0),
            Self::R32Float | Self::R32Uint | Self::R32Sint => vec4(x.as_f32_bits(), 0.0, 0.0, 1.0),
        }
    }
}

/// A picture in memory, row by row from the top left, and optionally its depths and stencil values.
///
/// Depth testing works without [`with_depth`](Self::with_depth): within one pass, depths live in
/// the tiles. Keep them only to read them, or to test against them in a later pass. The same goes
/// for [`with_stencil`](Self::with_stencil).
#[derive(Clone)]
pub struct Target {
    width: u32,
    height: u32,
    format: Format,
    pub(crate) color: Buffer,
    /// A float for each pixel, or empty unless depths are kept.
    pub(crate) depth: Buffer,
    /// A word for each pixel, or empty.
    pub(crate) stencil: Buffer,
    /// How many samples of each pixel last between passes, or 0.
    pub(crate) sample_count: usize,
    /// Those samples of the colours, the depths and the stencil, laid out as the tiles hold them.
    pub(crate) samples: [Buffer; 3],
}

/// Kept samples come in whole tiles of this side.
pub(crate) const SAMPLE_TILE: usize = 64;

impl Target {
    /// A transparent black [`Format::Srgba8`] target.
    ///
    /// # Errors
    /// If a side is 0 or above [`MAX_SIZE`].
    pub fn new(width: u32, height: u32) -> Result<Self> {
        Self::with_format(width, height, Format::default())
    }

    /// A target of any format, filled with zeros.
    ///
    /// # Errors
    /// If a side is 0 or above [`MAX_SIZE`].
    pub fn with_format(width: u32, height: u32, format: Format) -> Result<Self> {
        let pixels = checked_area(width, height)?;
        let color = Buffer::zeroed(pixels * format.color_words());
        let (depth, stencil, samples) = Default::default();
        let target =
            Self { width, height, format, color, depth, stencil, sample_count: 0, samples };
        Ok(if format == Format::Depth { target.with_depth() } else { target })
    }

    /// Makes the target keep its depths after a pass.
    #[must_use]
    pub fn with_depth(mut self) -> Self {
        self.depth = Buffer::zeroed(self.width as usize * self.height as usize);
        self.fit_samples();
        self
    }

    /// Makes the target keep its stencil values after a pass.
    #[must_use]
    pub fn with_stencil(mut self) -> Self {
        self.stencil = Buffer::zeroed(self.width as usize * self.height as usize);
        self.fit_samples();
        self
    }

    /// Makes the target keep all 2, 4 or 8 samples of each pixel, and not just their mean, so that
    /// one multisampled pass can go on where another stopped. Every pass must then have that many.
    ///
    /// # Errors
    /// For any other count.
    pub fn with_samples(mut self, count: u32) -> Result<Self> {
        if ![2, 4, 8].contains(&count) {
            return Err(Error::misuse(format!("a pixel has 2, 4 or 8 samples, not {count}")));
        }
        self.sample_count = count as usize;
        self.fit_samples();
        Ok(self)
    }

    fn fit_samples(&mut self) {
        let padded = |side: u32| (side as usize).next_multiple_of(SAMPLE_TILE);
        let plane =
            padded(self.width) * padded(self.height) * self.sample_count.next_multiple_of(4);
        let kept = |buffer: &Buffer| usize::from(!buffer.is_empty());
        let words = [self.format.color_words(), kept(&self.depth), kept(&self.stencil)];
        for (samples, words) in self.samples.iter_mut().zip(words) {
            samples.resize(plane * words);
        }
    }

    /// Changes the size, reusing the memory. The contents are then unspecified.
    ///
    /// # Errors
    /// If a side is 0 or above [`MAX_SIZE`].
    pub fn resize(&mut self, width: u32, height: u32) -> Result<()> {
        let pixels = checked_area(width, height)?;
        (self.width, self.height) = (width, height);
        self.color.resize(pixels * self.format.color_words());
        for buffer in [&mut self.depth, &mut self.stencil] {
            if !buffer.is_empty() {
                buffer.resize(pixels);
            }
        }
        self.fit_samples();
        Ok(())
    }

    /// The width in pixels.
    #[inline]
    pub fn width(&self) -> u32 {
        self.width
    }

    /// The height in pixels.
    #[inline]
    pub fn height(&self) -> u32 {
        self.height
    }

    /// How the pixels are held.
    #[inline]
    pub fn format(&self) -> Format {
        self.format
    }

    /// The pixels as they are held: the [`Format`]'s channels, in the machine's byte order.
    pub fn as_bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.color)
    }

    /// The depths, if they are kept. After a multisampled pass they are those of the first sample.
    pub fn depths(&self) -> Option<&[f32]> {
        (!self.depth.is_empty()).then(|| bytemuck::cast_slice(&self.depth))
    }

    /// The stencil values, from 0 to 255, if they are kept. After a multisampled pass they are
    /// those of the first sample.
    pub fn stencil_values(&self) -> Option<&[u32]> {
        (!self.stencil.is_empty()).then_some(&self.stencil)
    }

    /// A copy in bytes. Floats are clamped to `0..=1` and not otherwise encoded.
    pub fn to_image(&self) -> RgbaImage {
        let bytes = match self.format {
            Format::Srgba8 | Format::Rgba8 => self.as_bytes().to_vec(),
            _ => self.pixels().flat_map(to_bytes).collect(),
        };
        RgbaImage::from_raw(self.width, self.height, bytes).unwrap_or_default()
    }

    /// A copy in linear floats. A depth target comes out grey.
    pub fn to_float_image(&self) -> Rgba32FImage {
        let floats = self.pixels().flatten().collect();
        Rgba32FImage::from_raw(self.width, self.height, floats).unwrap_or_default()
    }

    /// Replaces the contents of `buffer` with the pixels as `0x00RRGGBB`, which minifb and
    /// softbuffer show.
    pub fn copy_to_0rgb(&self, buffer: &mut Vec<u32>) {
        let to_0rgb = |rgba: [u8; 4]| u32::from_be_bytes(rgba) >> 8;
        buffer.clear();
        match self.format {
            Format::Srgba8 | Format::Rgba8 => {
                buffer.extend(self.color.iter().map(|word| to_0rgb(word.to_le_bytes())));
            }
            _ => buffer.extend(self.pixels().map(to_bytes).map(to_0rgb)),
        }
    }

    /// The linear colours of sixteen pixels, for a shader of a later pass. Coordinates are clamped
    /// to the picture. A depth target gives its depth in every component.
    #[inline(always)]
    pub fn fetch<S: Simd>(&self, x: I32<S>, y: I32<S>) -> Vec4<S> {
        let words = self.words_at(x, y);
        match self.format {
            Format::Depth => Vec4::splat(words[0].as_f32_bits()),
            Format::R32Sint => vec4(words[0].to_f32(), 0.0, 0.0, 1.0),
            Format::R32Uint => {
                let (high, low) = (words[0].shr_unsigned(16), words[0] & 0xffff);
                vec4(high.to_f32().mul_add(65_536.0, low.to_f32()), 0.0, 0.0, 1.0)
            }
            format => format.decode(words),
        }
    }

    /// As [`fetch`](Self::fetch), but exact for the integer formats. The others give the bits of
    /// each pixel's first four bytes.
    #[inline(always)]
    pub fn fetch_integer<S: Simd>(&self, x: I32<S>, y: I32<S>) -> I32<S> {
        self.words_at(x, y)[0]
    }

    /// The depths of four pixels in a row from each `x` on, which cost as much as one: the taps of
    /// a shadow filter. A row that would reach outside the picture is moved into it. Without
    /// depths, or in a picture under four pixels wide, the result is unspecified.
    #[inline(always)]
    pub fn fetch_depths<S: Simd>(&self, x: I32<S>, y: I32<S>) -> Vec4<S> {
        let (width, height) = (self.width as i32, self.height as i32);
        let first = y.clamp(0, height - 1) * width + x.min(width - 4).max(0);
        Format::Depth.decode(first.gather(&self.depth))
    }

    /// The words of sixteen pixels as they are held.
    #[inline(always)]
    pub(crate) fn words_at<S: Simd>(&self, x: I32<S>, y: I32<S>) -> [I32<S>; 4] {
        let (width, height) = (self.width as i32, self.height as i32);
        let pixel = y.clamp(0, height - 1) * width + x.clamp(0, width - 1);
        let words = if self.format == Format::Depth { &self.depth } else { &self.color };
        (pixel * self.format.color_words().max(1) as i32).gather(words)
    }

    /// One pixel's linear colour.
    pub(crate) fn pixel(&self, index: usize) -> [f32; 4] {
        let unit = |byte| f32::from(byte) / 255.0;
        match self.format {
            Format::Srgba8 => {
                let [r, g, b, a] = self.color[index].to_le_bytes();
                let [r, g, b] = [r, g, b].map(|byte| linear_table()[usize::from(byte)]);
                [r, g, b, unit(a)]
            }
            Format::Rgba8 => self.color[index].to_le_bytes().map(unit),
            Format::Float => self.color.as_chunks().0[index].map(f32::from_bits),
            Format::R32Float | Format::Rg32Float | Format::Rgb32Float => {
                let (mut color, words) = ([0.0, 0.0, 0.0, 1.0], self.format.color_words());
                let floats: &[f32] = bytemuck::cast_slice(&self.color);
                color[..words].copy_from_slice(&floats[index * words..][..words]);
                color
            }
            Format::R32Uint => [self.color[index] as f32, 0.0, 0.0, 1.0],
            Format::R32Sint => [self.color[index] as i32 as f32, 0.0, 0.0, 1.0],
            Format::Depth => {
                glam::Vec3::splat(f32::from_bits(self.depth[index])).extend(1.0).into()
            }
        }
    }

    fn pixels(&self) -> impl Iterator<Item = [f32; 4]> {
        (0..self.width as usize * self.height as usize).map(|index| self.pixel(index))
    }
}

impl std::fmt::Debug for Target {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Target({}×{}, {:?})", self.width, self.height, self.format)
    }
}

pub(crate) fn to_bytes(color: [f32; 4]) -> [u8; 4] {
    color.map(|value| (value * 255.0 + 0.5) as u8)
}

/// The number of pixels, if the size is allowed.
pub(crate) fn checked_area(width: u32, height: u32) -> Result<usize> {
    if width == 0 || height == 0 {
        Err(Error::misuse(format!("a picture of {width}×{height} pixels is empty")))
    } else if width.max(height) > MAX_SIZE {
        Err(Error::limit(format!("{width}×{height} pixels is over the limit of {MAX_SIZE} a side")))
    } else {
        Ok(width as usize * height as usize)
    }
}
