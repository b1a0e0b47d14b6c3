//! Textures of one size, of which each lane picks its own.

use glam::{UVec2, UVec3};
use image::DynamicImage;

use super::encoding::Sums;
use super::filter::for_each_taps;
use super::flat::Texels;
use super::{Coords, Sampler, Wrap};
use crate::math::{F32, I32, Simd, Vec4};
use crate::pool::Pool;
use crate::simd::{Widen, outlined};
use crate::target::{Format, Target};
use crate::{Error, Result};

/// Layers that are each sampled as a [`Texture`](super::Texture). Filtering never mixes them.
#[derive(Clone)]
pub struct TextureArray {
    texels: Texels,
    layers: u32,
}

impl std::fmt::Debug for TextureArray {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "TextureArray({} of {})", self.layers, self.size())
    }
}

impl TextureArray {
    /// Layers of zeros with every mip level, to be filled by [`copy_from`](Self::copy_from).
    ///
    /// # Errors
    /// If a side or the number of layers is 0 or above [`MAX_SIZE`](crate::MAX_SIZE), the whole
    /// would be too large, or the format is of integers.
    pub fn new(width: u32, height: u32, layers: u32, format: Format) -> Result<Self> {
        let texels = Texels::new(UVec3::new(width, height, 1), format, layers as usize)?;
        Ok(Self { texels, layers })
    }

    /// A layer for each image, with mipmaps made in linear light.
    ///
    /// # Errors
    /// As for [`new`](Self::new), and if the images are not of one size.
    pub fn from_images(images: &[DynamicImage], format: Format, pool: &Pool) -> Result<Self> {
        let (width, height) =
            images.first().map_or((1, 1), |first| (first.width(), first.height()));
        let mut array =
            Self::new(width, height, images.len().try_into().unwrap_or(u32::MAX), format)?;
        array.texels.write_images(images, pool)?;
        array.make_mipmaps(pool);
        Ok(array)
    }

    /// Replaces one mip level of one layer with what was drawn.
    ///
    /// # Errors
    /// As for [`Texture::copy_from`](super::Texture::copy_from), and if there is no such layer.
    pub fn copy_from(
        &mut self,
        target: &Target,
        layer: u32,
        level: u32,
        pool: &Pool,
    ) -> Result<()> {
        if layer >= self.layers {
            return Err(Error::misuse(format!("the texture has no layer {layer}")));
        }
        self.texels.write_target((layer as usize, level as usize), target, pool)
    }

    /// Makes the smaller levels anew from the largest.
    pub fn make_mipmaps(&mut self, pool: &Pool) {
        (0..self.layers as usize).for_each(|layer| self.texels.mipmap.shrink_levels(layer, pool));
    }

    /// The width and height of the largest level.
    pub fn size(&self) -> UVec2 {
        self.texels.mipmap.layout.size
    }

    /// How many layers there are.
    pub fn layers(&self) -> u32 {
        self.layers
    }

    /// As [`Texture::sample`](super::Texture::sample), in the layer that is nearest to `layer`.
    #[inline(always)]
    pub fn sample<S: Simd>(
        &self,
        sampler: &Sampler,
        coords: Coords<S>,
        layer: impl Widen<I32<S>>,
    ) -> Vec4<S> {
        self.filter((sampler, &coords), self.start(layer.widen()))
    }

    /// As [`Texture::compare`](super::Texture::compare), in the layer that is nearest to `layer`.
    #[inline(always)]
    pub fn compare<S: Simd>(
        &self,
        sampler: &Sampler,
        coords: Coords<S>,
        layer: impl Widen<I32<S>>,
        depth: F32<S>,
    ) -> F32<S> {
        self.texels.compare((sampler, &coords), self.start(layer.widen()), depth)
    }

    #[inline(always)]
    fn start<S: Simd>(&self, layer: I32<S>) -> I32<S> {
        layer.clamp(0, self.layers as i32 - 1) * self.texels.mipmap.layout.face_len()
    }

    #[inline(always)]
    fn filter<S: Simd>(&self, (sampler, coords): (&Sampler, &Coords<S>), start: I32<S>) -> Vec4<S> {
        let source = self.texels.mipmap.source();
        outlined!(S, {
            let (mut sums, mut inside) = (Sums::zero(), F32::splat(0.0));
            for_each_taps(
                source.layout,
                sampler,
                coords,
                #[inline(always)]
                |taps| {
                    sums.add(source.encodings, &taps.moved(start).read(&source), taps.weights);
                    inside += taps.total_weight();
                },
            );
            if sampler.wrap.contains(&Wrap::Border) {
                self.texels.bordered(sampler, &sums, inside)
            } else {
                self.texels.color(&sums)
            }
        })
    }
}
