//! Three-dimensional textures.

use glam::UVec3;
use image::DynamicImage;

use super::coords::level_of_squared;
use super::encoding::Sums;
use super::filter::LevelChoice;
use super::flat::Texels;
use super::taps::{Taps, pair_around};
use super::{Sampler, Wrap};
use crate::Result;
use crate::math::{F32, I32, Simd, Vec3, Vec4};
use crate::pool::Pool;
use crate::simd::{Widen, outlined};
use crate::target::Format;

/// A volume of texels, filtered along all three axes. Each mip level halves all three.
#[derive(Clone)]
pub struct Texture3d(Texels);

impl std::fmt::Debug for Texture3d {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Texture3d").field("size", &self.size()).finish_non_exhaustive()
    }
}

impl Texture3d {
    /// A volume with the linear colour that `texel` gives for each column, row and slice, and
    /// mipmaps.
    ///
    /// # Errors
    /// If a side is 0 or above [`MAX_SIZE`](crate::MAX_SIZE), the whole would be too large, or the
    /// format is of integers.
    pub fn from_fn(
        size: UVec3,
        format: Format,
        pool: &Pool,
        texel: impl Fn(UVec3) -> glam::Vec4 + Sync,
    ) -> Result<Self> {
        let mut texels = Texels::new(size, format, 1)?;
        for z in 0..size.z {
            texels.write((z as usize, 0), pool, |index| {
                texel(UVec3::new(index as u32 % size.x, index as u32 / size.x, z)).into()
            });
        }
        texels.mipmap.shrink_levels(0, pool);
        Ok(Self(texels))
    }

    /// A volume with an image for each slice, and mipmaps made in linear light.
    ///
    /// # Errors
    /// As for [`from_fn`](Self::from_fn), and if the images are not of one size.
    pub fn from_images(slices: &[DynamicImage], format: Format, pool: &Pool) -> Result<Self> {
        let (width, height) =
            slices.first().map_or((1, 1), |first| (first.width(), first.height()));
        let size = UVec3::new(width, height, slices.len().try_into().unwrap_or(u32::MAX));
        let mut texels = Texels::new(size, format, 1)?;
        texels.write_images(slices, pool)?;
        texels.mipmap.shrink_levels(0, pool);
        Ok(Self(texels))
    }

    /// The width, height and depth of the largest level.
    pub fn size(&self) -> UVec3 {
        let layout = &self.0.mipmap.layout;
        layout.size.extend(layout.depth)
    }

    /// The filtered linear colour at a place from (0, 0, 0) to (1, 1, 1), at the level that follows
    /// from how the place changes from pixel to pixel.
    #[inline(always)]
    pub fn sample<S: Simd>(
        &self,
        sampler: &Sampler,
        place: Vec3<S>,
        [ddx, ddy]: [Vec3<S>; 2],
    ) -> Vec4<S> {
        let (across, down) = (ddx * self.size().as_vec3(), ddy * self.size().as_vec3());
        self.filter(sampler, place, level_of_squared(across.dot(across).max(down.dot(down))))
    }

    /// The filtered linear colour at a place, at a given mip level.
    #[inline(always)]
    pub fn sample_level<S: Simd>(
        &self,
        sampler: &Sampler,
        place: Vec3<S>,
        level: impl Widen<F32<S>>,
    ) -> Vec4<S> {
        self.filter(sampler, place, level.widen())
    }

    /// A bilinear lookup in each of two slices, in each of up to two levels.
    #[inline(always)]
    fn filter<S: Simd>(&self, sampler: &Sampler, place: Vec3<S>, level: F32<S>) -> Vec4<S> {
        let source = self.0.mipmap.source();
        outlined!(S, {
            let levels = LevelChoice::new(sampler, source.layout, level);
            let (mut sums, mut inside) = (Sums::zero(), F32::splat(0.0));
            levels.for_each(
                source.layout,
                #[inline(always)]
                |level, weight| {
                    let depth = (I32::splat(source.layout.depth as i32) >> level.number).max(1);
                    let (first, shares) =
                        pair_around(place.z, depth, sampler.wrap_w, levels.linear);
                    let second = (first + 1).if_else((first + 1).lt(depth), 0);
                    for (slice, share) in [(first, shares[0]), (second, shares[1])] {
                        let taps = Taps::bilinear(
                            sampler,
                            level,
                            place.xy(),
                            levels.linear,
                            weight * share,
                        );
                        let texels = taps.moved(slice * level.slice_len()).read(&source);
                        sums.add(source.encodings, &texels, taps.weights);
                        inside += taps.total_weight();
                    }
                },
            );
            if sampler.wrap.contains(&Wrap::Border) || sampler.wrap_w == Wrap::Border {
                self.0.bordered(sampler, &sums, inside)
            } else {
                self.0.color(&sums)
            }
        })
    }
}
