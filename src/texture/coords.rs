//! Where a texture is sampled, and how large the pixel is there.

use super::mipmap::WideLevel;
use crate::math::{F32, Simd, Vec2, vec2};
use crate::simd::Widen;

/// Texture coordinates with their level of detail. (0, 0) is the image's top left corner and
/// (1, 1) its bottom right.
#[derive(Clone, Copy)]
pub struct Coords<S: Simd> {
    pub(super) uv: Vec2<S>,
    /// How `uv` changes to the next pixel on the right, and below.
    gradients: Option<[Vec2<S>; 2]>,
    /// Added to the level that the gradients give.
    pub(super) bias: F32<S>,
    offset: glam::IVec2,
}

impl<S: Simd> std::fmt::Debug for Coords<S> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Coords").field("uv", &self.uv).finish_non_exhaustive()
    }
}

/// The samples that cover a pixel: `count` of them along `axis`, at one level.
pub(super) struct Footprint<S: Simd> {
    pub level: F32<S>,
    pub line: Option<(F32<S>, Vec2<S>)>,
}

impl<S: Simd> Coords<S> {
    /// Coordinates whose level follows from how they change from pixel to pixel.
    #[inline(always)]
    pub fn new(uv: Vec2<S>, ddx: Vec2<S>, ddy: Vec2<S>) -> Self {
        Self { gradients: Some([ddx, ddy]), ..Self::at_level(uv, 0.0) }
    }

    /// Coordinates in a given mip level, where 0 is the largest.
    #[inline(always)]
    pub fn at_level(uv: Vec2<S>, level: impl Widen<F32<S>>) -> Self {
        Self { uv, gradients: None, bias: level.widen(), offset: glam::IVec2::ZERO }
    }

    /// Moves toward smaller levels, or with a negative `bias` toward larger ones.
    #[inline(always)]
    #[must_use]
    pub fn bias(self, bias: impl Widen<F32<S>>) -> Self {
        Self { bias: self.bias + bias, ..self }
    }

    /// Moves by whole texels of whichever level is sampled.
    #[inline(always)]
    #[must_use]
    pub fn offset(self, offset: glam::IVec2) -> Self {
        Self { offset, ..self }
    }

    /// The same lookup, without anisotropy, at the level that it has in a texture of this size.
    #[inline(always)]
    pub(super) fn settled(self, size: glam::Vec2) -> Self {
        Self { gradients: None, bias: self.footprint(size, 1).level, ..self }
    }

    /// The coordinates with their offset.
    #[inline(always)]
    pub(super) fn in_level(&self, level: &WideLevel<S>) -> Vec2<S> {
        if self.offset == glam::IVec2::ZERO {
            return self.uv;
        }
        self.uv
            + Vec2::splat(self.offset.as_vec2()) / vec2(level.width.to_f32(), level.height.to_f32())
    }

    #[inline(always)]
    pub(super) fn footprint(&self, size: glam::Vec2, anisotropy: u8) -> Footprint<S> {
        let Some([ddx, ddy]) = self.gradients else {
            return Footprint { level: self.bias, line: None };
        };
        let (across, down) = (ddx * size, ddy * size);
        let (across, down) = (across.dot(across), down.dot(down));
        let longer = across.max(down);
        if anisotropy == 1 {
            return Footprint { level: level_of_squared(longer) + self.bias, line: None };
        }
        let ratio = (longer / across.min(down).max(1.0)).sqrt();
        let count = (-(-ratio).floor()).clamp(1.0, f32::from(anisotropy));
        Footprint {
            level: level_of_squared(longer / (count * count)) + self.bias,
            line: Some((count, ddx.if_else(across.gt(down), ddy))),
        }
    }
}

/// The level at which a length, given squared and in texels, spans one texel. It is right to
/// 1/2000 of a level, and exact at powers of two.
#[inline(always)]
pub(super) fn level_of_squared<S: Simd>(squared: F32<S>) -> F32<S> {
    let exponent = ((squared.to_bits() >> 23) - 127).to_f32();
    let x = squared.mantissa() - 1.0;
    x.polynomial([1.4245937, -0.5892062, 0.1653834]).mul_add(x, exponent) * 0.5
}
