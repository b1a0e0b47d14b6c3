//! Every depth function as the same three instructions.

use super::Compare;
use crate::math::{I32, Mask, Simd};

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

    #[inline(always)]
    pub fn passes<S: Simd>(self, new: I32<S>, stored: I32<S>) -> Mask<S> {
        (new - self.lowest - stored).le_unsigned(self.span)
    }
}
