//! Sixteen booleans.

use std::fmt;

use super::{Simd, Widen, operators};

/// Sixteen `bool`s: the result of a comparison, and the condition of an `if_else`.
#[derive(Clone, Copy)]
pub struct Mask<S: Simd>(pub(super) S::Flags);

operators! { Mask, bool:
    BitAnd bitand BitAndAssign bitand_assign = flags_and;
    BitOr bitor BitOrAssign bitor_assign = flags_or;
    BitXor bitxor BitXorAssign bitxor_assign = flags_xor;
}

impl<S: Simd> Mask<S> {
    /// The same value in every lane.
    #[inline(always)]
    pub fn splat(value: bool) -> Self {
        Self::from_bits(if value { u16::MAX } else { 0 })
    }

    /// Lane `n` is bit `n`.
    #[inline(always)]
    pub fn from_bits(bits: u16) -> Self {
        Self(S::flags_from_bits(bits))
    }

    /// Bit `n` is lane `n`.
    #[inline(always)]
    pub fn to_bits(self) -> u16 {
        S::flags_to_bits(self.0)
    }

    /// Whether any lane is set.
    #[inline(always)]
    pub fn any(self) -> bool {
        self.to_bits() != 0
    }

    /// Whether every lane is set.
    #[inline(always)]
    pub fn all(self) -> bool {
        self.to_bits() == u16::MAX
    }
}

impl<S: Simd> std::ops::Not for Mask<S> {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        self ^ true
    }
}

impl<S: Simd> fmt::Debug for Mask<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016b}", self.to_bits())
    }
}
