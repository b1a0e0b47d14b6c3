//! Every depth function as the same three instructions.

use super::{Compare, Draw};
use crate::math::{I32, Mask, Simd};
use crate::raster::{Setup, Triangles};

/// Depths in `0..=1` order like their bits, so each function is a range of the bits' difference.
#[derive(Clone, Copy)]
pub(super) struct DepthTest {
    lowest: i32,
    /// Unsigned; the range may wrap around.
    span: i32,
}

impl DepthTest {
    #[inline]
    pub fn new(compare: Compare) -> Self {
        let (lowest, highest) = match compare {
            // No two depths differ by this much.
            Compare::Never => (i32::MIN, i32::MIN),
            Compare::Less => (i32::MIN, -1),
            Compare::Equal => (0, 0),
            Compare::LessEqual => (i32::MIN, 0),
            Compare::Greater => (1, i32::MAX),
            Compare::NotEqual => (1, -1),
            Compare::GreaterEqual => (0, i32::MAX),
            Compare::Always => (0, -1),
        };
        Self { lowest, span: i32::wrapping_sub(highest, lowest) }
    }

    /// The same test of a depth with this much added to its bits.
    #[inline(always)]
    pub fn with_slack(self, slack: i16) -> Self {
        Self { lowest: self.lowest.wrapping_sub(slack.into()), ..self }
    }

    #[inline(always)]
    pub fn passes<S: Simd>(self, new: I32<S>, stored: I32<S>) -> Mask<S> {
        (new - self.lowest - stored).le_unsigned(self.span)
    }
}

/// For each triangle, the [slack](super::spans::Span::slack) of its spans.
#[inline(always)]
pub(super) fn slacks<S: Simd>(draw: &Draw, setup: &Setup, triangles: &Triangles<S>) -> I32<S> {
    let toward_eye = match draw.depth_test {
        _ if draw.depth_tolerance == 0 => return I32::splat(0),
        Compare::Less | Compare::LessEqual => -1,
        Compare::Greater | Compare::GreaterEqual => 1,
        _ => 0,
    };
    let ulps = setup.snapping_ulps(triangles) + f32::from(draw.depth_tolerance);
    ulps.min(f32::from(i16::MAX)).to_i32() * toward_eye
}
