//! The four texels of a bilinear lookup in one level, and their weights.

use super::encoding::FourTexels;
use super::filter::Source;
use super::mipmap::{STRIP_ROW, WideLevel};
use super::{Sampler, Wrap};
use crate::math::{F32, I32, Mask, Simd, Vec2};

#[derive(Clone, Copy)]
pub(super) struct Taps<S: Simd> {
    /// Of the top left texel. The aprons put the others at fixed steps from it.
    offset: I32<S>,
    pub weights: [F32<S>; 4],
}

/// The first of the two texels around a coordinate along one axis, and the weights of both.
#[inline(always)]
pub(super) fn pair_around<S: Simd>(
    coordinate: F32<S>,
    size: I32<S>,
    wrap: Wrap,
    linear: Mask<S>,
) -> (I32<S>, [F32<S>; 2]) {
    let (sides, shift, last) = (size.to_f32(), F32::splat(-0.5).if_else(linear, 0.0), size - 1);
    let position = match wrap {
        Wrap::Repeat => coordinate.fract().max(0.0).mul_add(sides, shift),
        Wrap::Border => coordinate.clamp(-1.0, 2.0).mul_add(sides, shift),
        Wrap::Edge | Wrap::Mirror => {
            let mut inside = coordinate;
            if wrap == Wrap::Mirror {
                inside = 1.0 - (coordinate * 0.5).fract().mul_add(2.0, -1.0).abs();
            }
            inside.mul_add(sides, shift).clamp(0.0, sides - 1.0)
        }
    };
    let (first, fraction) = (position.floor().to_i32(), position.fract().if_else(linear, 0.0));
    let mut weights = [1.0 - fraction, fraction];
    if wrap == Wrap::Border {
        weights[0] = weights[0].if_else(first.le_unsigned(last), 0.0);
        weights[1] = weights[1].if_else((first + 1).le_unsigned(last), 0.0);
    }
    // The texel before the first is the last, whose apron holds the first.
    (first.if_else(first.le_unsigned(last), last), weights)
}

impl<S: Simd> Taps<S> {
    /// The texels around `uv`, whose weights add up to `weight` less the border's share.
    #[inline(always)]
    pub fn bilinear(
        sampler: &Sampler,
        level: &WideLevel<S>,
        uv: Vec2<S>,
        linear: Mask<S>,
        weight: F32<S>,
    ) -> Self {
        let (x, [left, right]) = pair_around(uv.x, level.width, sampler.wrap[0], linear);
        let (y, [upper, lower]) = pair_around(uv.y, level.height, sampler.wrap[1], linear);
        let (upper, lower) = (upper * weight, lower * weight);
        Self {
            offset: level.offset(x, y),
            weights: [upper * left, upper * right, lower * left, lower * right],
        }
    }

    /// The same taps in the layer or slice that starts this many words further on.
    #[inline(always)]
    pub fn moved(&self, words: I32<S>) -> Self {
        Self { offset: self.offset + words, ..*self }
    }

    /// Only the words that `source` has encodings for are meaningful.
    #[inline(always)]
    pub fn read(&self, source: &Source) -> FourTexels<S> {
        let across = source.layout.encodings.len();
        let down = across * STRIP_ROW;
        if across + source.encodings.len() > 4 {
            return self.offset.gather_at(source.words, [0, across, down, down + across]);
        }
        let [upper, lower] = self.offset.gather_at(source.words, [0, down]);
        let ([_, b, c, d], [_, f, g, h]) = (upper, lower);
        match across {
            1 => [upper, [b; 4], lower, [f; 4]],
            2 => [upper, [c, d, d, d], lower, [g, h, h, h]],
            _ => [upper, [d; 4], lower, [h; 4]],
        }
    }

    #[inline(always)]
    pub fn prefetch(&self, source: &Source) {
        let across = source.layout.encodings.len();
        let (right, down) = (2 * across - 1, across * STRIP_ROW);
        self.offset.prefetch(source.words, [0, right, down, down + right]);
    }

    #[inline(always)]
    pub fn total_weight(&self) -> F32<S> {
        (self.weights[0] + self.weights[1]) + (self.weights[2] + self.weights[3])
    }
}
