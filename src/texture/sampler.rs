//! How a texture is filtered and wrapped.

use crate::math::{F32, Mask, Simd};

/// How to choose between texels, or between mip levels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Filter {
    /// The nearest one.
    Nearest,
    /// A weighted mean of the neighbours.
    Linear,
}

/// What lies outside `0..1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Wrap {
    /// The image again.
    Repeat,
    /// The image again, mirrored every other time.
    Mirror,
    /// The nearest texel of the edge.
    Edge,
    /// The sampler's [`border`](Sampler::border) colour.
    Border,
}

/// A test of a new value against a stored one, for depths and shadows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Compare {
    /// Nothing passes.
    Never,
    /// `new < stored`
    Less,
    /// `new == stored`
    Equal,
    /// `new <= stored`
    LessEqual,
    /// `new > stored`
    Greater,
    /// `new != stored`
    NotEqual,
    /// `new >= stored`
    GreaterEqual,
    /// Everything passes.
    Always,
}

impl Compare {
    #[inline(always)]
    pub(super) fn passes<S: Simd>(self, new: F32<S>, stored: F32<S>) -> Mask<S> {
        match self {
            Self::Never => Mask::splat(false),
            Self::Less => new.lt(stored),
            Self::Equal => new.eq(stored),
            Self::LessEqual => new.le(stored),
            Self::Greater => new.gt(stored),
            Self::NotEqual => !new.eq(stored),
            Self::GreaterEqual => new.ge(stored),
            Self::Always => Mask::splat(true),
        }
    }
}

/// Filter and wrap settings, with the meanings that they have in OpenGL.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sampler {
    pub(super) magnify: Filter,
    pub(super) minify: Filter,
    pub(super) mipmaps: Option<Filter>,
    pub(super) wrap: [Wrap; 2],
    pub(super) wrap_w: Wrap,
    pub(super) border: glam::Vec4,
    pub(super) anisotropy: u8,
    pub(super) compare: Compare,
}

impl Sampler {
    /// Trilinear and repeating: the default.
    pub const TRILINEAR: Self = Self {
        magnify: Filter::Linear,
        minify: Filter::Linear,
        mipmaps: Some(Filter::Linear),
        wrap: [Wrap::Repeat; 2],
        wrap_w: Wrap::Repeat,
        border: glam::Vec4::ZERO,
        anisotropy: 1,
        compare: Compare::LessEqual,
    };
    /// Bilinear in the largest level, and repeating.
    pub const LINEAR: Self = Self::TRILINEAR.mipmaps(None);
    /// The nearest texel of the largest level, and repeating.
    pub const NEAREST: Self = Self::LINEAR.filters(Filter::Nearest, Filter::Nearest);

    /// Sets the filters for texels that are larger, and smaller, than a pixel.
    #[must_use]
    pub const fn filters(self, magnify: Filter, minify: Filter) -> Self {
        Self { magnify, minify, ..self }
    }

    /// Sets the filter between mip levels. With `None`, only the largest level is used.
    #[must_use]
    #[inline]
    pub const fn mipmaps(self, mipmaps: Option<Filter>) -> Self {
        Self { mipmaps, ..self }
    }

    /// Sets the wrap modes across and down.
    #[must_use]
    pub const fn wrap(self, u: Wrap, v: Wrap) -> Self {
        Self { wrap: [u, v], ..self }
    }

    /// Sets the wrap mode through the slices of a [`Texture3d`](super::Texture3d).
    #[must_use]
    pub const fn wrap_w(self, wrap_w: Wrap) -> Self {
        Self { wrap_w, ..self }
    }

    /// Sets the linear colour for [`Wrap::Border`]; a depth texture takes its first component. The
    /// default is transparent black.
    #[must_use]
    pub const fn border(self, border: glam::Vec4) -> Self {
        Self { border, ..self }
    }

    /// Takes up to this many samples (at most 16) along a slanted pixel. The default is 1.
    #[must_use]
    #[inline]
    pub fn anisotropy(self, samples: u8) -> Self {
        Self { anisotropy: samples.clamp(1, 16), ..self }
    }

    /// Sets the test of [`Texture::compare`](super::Texture::compare). The default is `LessEqual`.
    #[must_use]
    pub const fn compare(self, compare: Compare) -> Self {
        Self { compare, ..self }
    }

    pub(crate) const fn magnify(self, magnify: Filter) -> Self {
        Self { magnify, ..self }
    }

    /// Reads the nearest mip level, if it reads any but the largest.
    #[inline(always)]
    pub(crate) fn in_one_level(self) -> Self {
        self.mipmaps(self.mipmaps.map(|_| Filter::Nearest))
    }

    pub(crate) fn wraps(&self) -> [Wrap; 2] {
        self.wrap
    }
}

impl Default for Sampler {
    fn default() -> Self {
        Self::TRILINEAR
    }
}
