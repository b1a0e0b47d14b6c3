//! Two-dimensional textures.

use glam::{UVec2, UVec3};
use image::DynamicImage;

use super::encoding::{Encoding, IN_ORDER, Sums, color_word};
use super::filter::for_each_taps;
use super::mipmap::{BAND_WIDTH, Mipmap};
use super::{Coords, Sampler, Wrap};
use crate::color::linear_table;
use crate::math::{F32, I32, Simd, Vec4, vec4};
use crate::pool::Pool;
use crate::simd::outlined;
use crate::target::{Format, Target, to_bytes};
use crate::{Error, Result};

/// An image with mipmaps, laid out for sampling.
#[derive(Clone)]
pub struct Texture(Texels);

impl std::fmt::Debug for Texture {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Texture").field("size", &self.size()).finish_non_exhaustive()
    }
}

/// The faces, layers or slices of a texture that has a [`Format`].
#[derive(Clone)]
pub(super) struct Texels {
    pub mipmap: Mipmap,
    pub format: Format,
}

impl Texture {
    /// A texture of zeros with every mip level, to be filled by [`copy_from`](Self::copy_from).
    ///
    /// # Errors
    /// If a side is 0 or above [`MAX_SIZE`](crate::MAX_SIZE).
    pub fn new(width: u32, height: u32, format: Format) -> Result<Self> {
        Texels::new(UVec3::new(width, height, 1), format, 1).map(Self)
    }

    /// A texture of an image, with mipmaps made in linear light. Choose [`Format::Srgba8`] for
    /// colours, [`Format::Rgba8`] for data such as normals, and [`Format::Float`] for HDR images.
    ///
    /// # Errors
    /// If a side is 0 or above [`MAX_SIZE`](crate::MAX_SIZE).
    pub fn from_image(image: &DynamicImage, format: Format, pool: &Pool) -> Result<Self> {
        let mut texture = Self::new(image.width(), image.height(), format)?;
        texture.0.write_image(0, image, pool);
        texture.make_mipmaps(pool);
        Ok(texture)
    }

    /// A texture of what was drawn, in the target's format, with mipmaps.
    ///
    /// # Errors
    /// If the texture would be too large.
    pub fn from_target(target: &Target, pool: &Pool) -> Result<Self> {
        let mut texture = Self::new(target.width(), target.height(), target.format())?;
        texture.copy_from(target, 0, pool)?;
        texture.make_mipmaps(pool);
        Ok(texture)
    }

    /// Replaces one mip level with what was drawn. A depth texture takes the target's depths.
    ///
    /// # Errors
    /// If there is no such level, the target is not of its size, or it keeps no depths.
    pub fn copy_from(&mut self, target: &Target, level: u32, pool: &Pool) -> Result<()> {
        self.0.write_target((0, level as usize), target, pool)
    }

    /// Makes the smaller levels anew from the largest.
    pub fn make_mipmaps(&mut self, pool: &Pool) {
        self.0.mipmap.shrink_levels(0, pool);
    }

    /// The width and height of the largest level.
    pub fn size(&self) -> UVec2 {
        self.0.mipmap.layout.size
    }

    /// How many mip levels there are.
    pub fn levels(&self) -> u32 {
        self.0.mipmap.layout.levels as u32
    }

    /// The filtered linear colour. A depth texture gives its depth as grey.
    #[inline(always)]
    pub fn sample<S: Simd>(&self, sampler: &Sampler, coords: Coords<S>) -> Vec4<S> {
        let mut sums = Sums::zero();
        let inside = self.0.mipmap.source().filter((sampler, &coords), &IN_ORDER, &mut sums.0);
        if sampler.wrap.contains(&Wrap::Border) {
            self.0.bordered(sampler, &sums, inside)
        } else {
            self.0.color(&sums)
        }
    }

    /// The filtered share of a depth texture's texels against which `depth` passes the sampler's
    /// [`compare`](Sampler::compare) test: a shadow lookup. Other formats give 0.
    #[inline(always)]
    pub fn compare<S: Simd>(&self, sampler: &Sampler, coords: Coords<S>, depth: F32<S>) -> F32<S> {
        self.0.compare((sampler, &coords), I32::splat(0), depth)
    }
}

impl Texels {
    pub fn new(size: UVec3, format: Format, faces: usize) -> Result<Self> {
        let encodings = match format {
            Format::Srgba8 => vec![Encoding::Color, Encoding::Bytes(1)],
            Format::Rgba8 => vec![Encoding::Bytes(4)],
            Format::R32Uint | Format::R32Sint => {
                return Err(Error::misuse(format!(
                    "a texture cannot filter {format:?}; read the target with `fetch_integer`"
                )));
            }
            _ => vec![Encoding::Float; format.color_words().max(1)],
        };
        Ok(Self { mipmap: Mipmap::with_depth(size, encodings, faces)?, format })
    }

    #[inline(always)]
    pub fn color<S: Simd>(&self, sums: &Sums<S>) -> Vec4<S> {
        let first = sums.word(0);
        match self.format {
            Format::Srgba8 => first.xyz().extend(sums.word(1).x),
            Format::Rgba8 => first,
            Format::Float => vec4(first.x, sums.word(1).x, sums.word(2).x, sums.word(3).x),
            Format::Depth => vec4(first.x, first.x, first.x, 1.0),
            // The sums of words that a texel lacks stay 0.
            _ => vec4(first.x, sums.word(1).x, sums.word(2).x, 1.0),
        }
    }

    /// The colour of `sums`, with the border's for the weight that did not fall `inside`.
    #[inline(always)]
    pub fn bordered<S: Simd>(&self, sampler: &Sampler, sums: &Sums<S>, inside: F32<S>) -> Vec4<S> {
        Vec4::splat(sampler.border).mul_add(1.0 - inside, self.color(sums))
    }

    /// [`Texture::compare`] in the layer whose words begin at `start`.
    #[inline(always)]
    pub fn compare<S: Simd>(
        &self,
        (sampler, coords): (&Sampler, &Coords<S>),
        start: I32<S>,
        depth: F32<S>,
    ) -> F32<S> {
        if self.format != Format::Depth {
            return F32::splat(0.0);
        }
        let source = self.mipmap.source();
        outlined!(S, {
            let (mut passed, mut outside) = (F32::splat(0.0), F32::splat(1.0));
            for_each_taps(
                source.layout,
                sampler,
                coords,
                #[inline(always)]
                |taps| {
                    for (texel, weight) in taps.moved(start).read(&source).iter().zip(taps.weights)
                    {
                        let stored = texel[0].as_f32_bits();
                        passed += weight.if_else(sampler.compare.passes(depth, stored), 0.0);
                    }
                    outside -= taps.total_weight();
                },
            );
            let border = sampler.compare.passes(depth, F32::splat(sampler.border.x));
            passed + outside.if_else(border & sampler.wrap.contains(&Wrap::Border), 0.0)
        })
    }

    /// Fills the largest level of a face from an image of its size.
    pub fn write_image(&mut self, face: usize, image: &DynamicImage, pool: &Pool) {
        if self.format == Format::Srgba8 {
            let bytes = image.to_rgba8();
            self.write((face, 0), pool, |index| {
                let [r, g, b, alpha] = bytes.as_raw().as_chunks().0[index];
                let [r, g, b] = [r, g, b].map(|byte| linear_table()[usize::from(byte)]);
                [r, g, b, f32::from(alpha) / 255.0]
            });
        } else {
            let floats = image.to_rgba32f();
            self.write((face, 0), pool, |index| floats.as_raw().as_chunks().0[index]);
        }
    }

    /// Fills the largest level of every layer or slice.
    pub fn write_images(&mut self, images: &[DynamicImage], pool: &Pool) -> Result<()> {
        let UVec2 { x, y } = self.mipmap.layout.size;
        if let Some(odd) = images.iter().position(|image| (image.width(), image.height()) != (x, y))
        {
            return Err(Error::misuse(format!("image {odd} is not {x}×{y}, as the first is")));
        }
        images.iter().enumerate().for_each(|(number, image)| self.write_image(number, image, pool));
        Ok(())
    }

    pub fn write_target(
        &mut self,
        place: (usize, usize),
        target: &Target,
        pool: &Pool,
    ) -> Result<()> {
        let (layout, level) = (&self.mipmap.layout, place.1);
        if level >= layout.levels {
            return Err(Error::misuse(format!("the texture has no mip level {level}")));
        }
        let UVec2 { x, y } = layout.level_size(level);
        if (x, y) != (target.width(), target.height()) {
            return Err(Error::misuse(format!("mip level {level} is {x}×{y}, unlike {target:?}")));
        }
        if self.format == Format::Depth {
            let depths =
                target.depths().ok_or_else(|| Error::misuse("the target keeps no depths"))?;
            self.write(place, pool, |index| [depths[index]; 4]);
        } else {
            self.write(place, pool, |index| target.pixel(index));
        }
        Ok(())
    }

    /// Fills a level from the linear colour of each pixel, counted row by row.
    pub fn write(
        &mut self,
        place: (usize, usize),
        pool: &Pool,
        pixel: impl Fn(usize) -> [f32; 4] + Sync,
    ) {
        let (format, width) = (self.format, self.mipmap.layout.level_size(place.1).x as usize);
        self.mipmap.fill(place, pool, |mut band| {
            let mut row = [[0; BAND_WIDTH]; 4];
            for y in 0..band.height {
                for (column, x) in band.columns.clone().enumerate() {
                    for (row, word) in row.iter_mut().zip(texel(format, pixel(y * width + x))) {
                        row[column] = word;
                    }
                }
                band.write_row(y, &row);
            }
        });
    }
}

fn texel(format: Format, color: [f32; 4]) -> [u32; 4] {
    match format {
        Format::Srgba8 => {
            [color_word(glam::Vec3::from_slice(&color)), to_bytes(color)[3].into(), 0, 0]
        }
        Format::Rgba8 => [u32::from_le_bytes(to_bytes(color)), 0, 0, 0],
        // An infinity would spoil its neighbours even at weight 0.
        _ => color.map(
            |value| if value.is_nan() { 0 } else { value.clamp(f32::MIN, f32::MAX).to_bits() },
        ),
    }
}
