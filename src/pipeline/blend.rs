//! Combining a fragment's colour, the source, with the stored one, the destination.

use crate::math::{Simd, Vec4};

/// What a colour is multiplied by before the equation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BlendFactor {
    /// 0.
    Zero,
    /// 1.
    One,
    /// The fragment's colour.
    Source,
    /// 1 − the fragment's colour.
    OneMinusSource,
    /// The target's colour.
    Destination,
    /// 1 − the target's colour.
    OneMinusDestination,
    /// The fragment's alpha.
    SourceAlpha,
    /// 1 − the fragment's alpha.
    OneMinusSourceAlpha,
    /// The target's alpha.
    DestinationAlpha,
    /// 1 − the target's alpha.
    OneMinusDestinationAlpha,
}

/// How the two weighted colours are combined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BlendEquation {
    /// Source plus destination.
    Add,
    /// Source minus destination.
    Subtract,
    /// Destination minus source.
    ReverseSubtract,
    /// The smaller; the factors are ignored.
    Min,
    /// The larger; the factors are ignored.
    Max,
}

/// Blend settings for colour and for alpha. An 8-bit target clamps the source to `0..=1` first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Blend {
    color: Formula,
    alpha: Formula,
}

/// What a draw does to one attachment: wgpu's `ColorTargetState`, less the format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[must_use]
pub struct ColorTarget {
    pub(super) blend: Option<Blend>,
    pub(super) write_mask: [bool; 4],
}

impl ColorTarget {
    /// Writes every channel, with no blending.
    pub const REPLACE: Self = Self { blend: None, write_mask: [true; 4] };
    /// Leaves the attachment as it is.
    pub const UNTOUCHED: Self = Self { blend: None, write_mask: [false; 4] };

    /// Blends every channel. That is an error for an integer format.
    pub const fn blend(blend: Blend) -> Self {
        Self { blend: Some(blend), ..Self::REPLACE }
    }

    /// Sets which of red, green, blue and alpha are written.
    pub const fn write_mask(self, write_mask: [bool; 4]) -> Self {
        Self { write_mask, ..self }
    }

    /// What a fragment makes of the colour under it.
    #[inline(always)]
    pub(super) fn apply<S: Simd>(&self, source: Vec4<S>, old: Vec4<S>) -> Vec4<S> {
        let new = match &self.blend {
            Some(blend) => blend.apply(source, old),
            None => source,
        };
        let [red, green, blue, alpha] = self.write_mask;
        Vec4 {
            x: if red { new.x } else { old.x },
            y: if green { new.y } else { old.y },
            z: if blue { new.z } else { old.z },
            w: if alpha { new.w } else { old.w },
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Formula {
    source: BlendFactor,
    equation: BlendEquation,
    destination: BlendFactor,
}

impl Blend {
    /// A source whose colour is already multiplied by its alpha, over the destination.
    pub const PREMULTIPLIED: Self =
        Self::new(BlendFactor::One, BlendEquation::Add, BlendFactor::OneMinusSourceAlpha);
    /// A source with straight alpha over the destination.
    pub const ALPHA: Self = Self {
        color: Formula { source: BlendFactor::SourceAlpha, ..Self::PREMULTIPLIED.color },
        ..Self::PREMULTIPLIED
    };
    /// The sum of both.
    pub const ADD: Self = Self::new(BlendFactor::One, BlendEquation::Add, BlendFactor::One);

    /// The same formula for colour and alpha.
    pub const fn new(
        source: BlendFactor,
        equation: BlendEquation,
        destination: BlendFactor,
    ) -> Self {
        let formula = Formula { source, equation, destination };
        Self { color: formula, alpha: formula }
    }

    /// Gives alpha a formula of its own.
    #[must_use]
    pub const fn alpha(
        self,
        source: BlendFactor,
        equation: BlendEquation,
        destination: BlendFactor,
    ) -> Self {
        Self { alpha: Formula { source, equation, destination }, ..self }
    }

    #[inline(always)]
    fn apply<S: Simd>(&self, source: Vec4<S>, destination: Vec4<S>) -> Vec4<S> {
        if *self == Self::PREMULTIPLIED {
            return source + destination * (1.0 - source.w);
        }
        let color = self.color.apply(source, destination);
        color.xyz().extend(self.alpha.apply(source, destination).w)
    }
}

impl Formula {
    #[inline(always)]
    fn apply<S: Simd>(self, source: Vec4<S>, destination: Vec4<S>) -> Vec4<S> {
        let new = source * self.source.value(source, destination);
        let old = destination * self.destination.value(source, destination);
        match self.equation {
            BlendEquation::Add => new + old,
            BlendEquation::Subtract => new - old,
            BlendEquation::ReverseSubtract => old - new,
            BlendEquation::Min => source.min(destination),
            BlendEquation::Max => source.max(destination),
        }
    }
}

impl BlendFactor {
    #[inline(always)]
    fn value<S: Simd>(self, source: Vec4<S>, destination: Vec4<S>) -> Vec4<S> {
        match self {
            Self::Zero => Vec4::splat(0.0),
            Self::One => Vec4::splat(1.0),
            Self::Source => source,
            Self::OneMinusSource => 1.0 - source,
            Self::Destination => destination,
            Self::OneMinusDestination => 1.0 - destination,
            Self::SourceAlpha => Vec4::splat(source.w),
            Self::OneMinusSourceAlpha => Vec4::splat(1.0 - source.w),
            Self::DestinationAlpha => Vec4::splat(destination.w),
            Self::OneMinusDestinationAlpha => Vec4::splat(1.0 - destination.w),
        }
    }
}
