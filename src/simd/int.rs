//! Sixteen integers.

use std::fmt;

use super::{F32, LANES, Mask, Simd, Widen, operators};

/// Sixteen `i32`s. Wherever one is expected, a plain `i32` does too.
///
/// Arithmetic wraps, and shift counts are taken modulo 32.
#[derive(Clone, Copy)]
pub struct I32<S: Simd>(pub(super) S::Reg);

operators! { I32, i32:
    Add add AddAssign add_assign = int_add;
    Sub sub SubAssign sub_assign = int_sub;
    Mul mul MulAssign mul_assign = int_mul;
    BitAnd bitand BitAndAssign bitand_assign = and;
    BitOr bitor BitOrAssign bitor_assign = or;
    BitXor bitxor BitXorAssign bitxor_assign = xor;
}

impl<S: Simd> I32<S> {
    /// The same value in every lane.
    #[inline(always)]
    pub fn splat(value: i32) -> Self {
        Self(S::splat(value as u32))
    }

    /// Each lane's own number, 0 to 15.
    #[inline(always)]
    pub fn lane_index() -> Self {
        Self::load(&[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15])
    }

    /// One lane from each element.
    #[inline(always)]
    pub fn load(values: &[i32; LANES]) -> Self {
        Self(S::load(bytemuck::must_cast_ref(values)))
    }

    /// Writes one element from each lane.
    #[inline(always)]
    pub fn store(self, values: &mut [i32; LANES]) {
        *values = self.to_array();
    }

    /// The lanes as an array.
    #[inline(always)]
    pub fn to_array(self) -> [i32; LANES] {
        bytemuck::must_cast(S::words(self.0))
    }

    /// The smaller value.
    #[inline(always)]
    pub fn min(self, other: impl Widen<Self>) -> Self {
        Self(S::int_min(self.0, other.widen().0))
    }

    /// The larger value.
    #[inline(always)]
    pub fn max(self, other: impl Widen<Self>) -> Self {
        Self(S::int_max(self.0, other.widen().0))
    }

    /// The nearest value in `low..=high`.
    #[inline(always)]
    pub fn clamp(self, low: impl Widen<Self>, high: impl Widen<Self>) -> Self {
        self.max(low).min(high)
    }

    /// Shifts right and fills with zeros, where `>>` fills with the sign.
    #[inline(always)]
    pub fn shr_unsigned(self, count: impl Widen<Self>) -> Self {
        Self(S::shift_right(self.0, count.widen().shift_count()))
    }

    /// The nearest float.
    #[inline(always)]
    pub fn to_f32(self) -> F32<S> {
        F32(S::int_to_float(self.0))
    }

    /// The same bits as floats.
    #[inline(always)]
    pub fn as_f32_bits(self) -> F32<S> {
        F32(self.0)
    }

    /// `self == other` in each lane.
    #[inline(always)]
    pub fn eq(self, other: impl Widen<Self>) -> Mask<S> {
        Mask(S::int_eq(self.0, other.widen().0))
    }

    /// `self < other` in each lane.
    #[inline(always)]
    pub fn lt(self, other: impl Widen<Self>) -> Mask<S> {
        Mask(S::int_lt(self.0, other.widen().0))
    }

    /// `self > other` in each lane.
    #[inline(always)]
    pub fn gt(self, other: impl Widen<Self>) -> Mask<S> {
        other.widen().lt(self)
    }

    /// This value where `mask` is set, and `other` elsewhere.
    #[inline(always)]
    pub fn if_else(self, mask: Mask<S>, other: impl Widen<Self>) -> Self {
        Self(S::select(mask.0, self.0, other.widen().0))
    }

    /// `self <= other`, reading both as unsigned.
    #[inline(always)]
    pub(crate) fn le_unsigned(self, other: impl Widen<Self>) -> Mask<S> {
        Mask(S::unsigned_le(self.0, other.widen().0))
    }

    /// Instruction sets disagree about counts above 31, so counts wrap.
    #[inline(always)]
    fn shift_count(self) -> S::Reg {
        (self & 31).0
    }
}

impl<S: Simd, T: Widen<I32<S>>> std::ops::Shl<T> for I32<S> {
    type Output = Self;

    #[inline(always)]
    fn shl(self, count: T) -> Self {
        Self(S::shift_left(self.0, count.widen().shift_count()))
    }
}

impl<S: Simd, T: Widen<I32<S>>> std::ops::Shr<T> for I32<S> {
    type Output = Self;

    #[inline(always)]
    fn shr(self, count: T) -> Self {
        Self(S::shift_right_signed(self.0, count.widen().shift_count()))
    }
}

impl<S: Simd> fmt::Debug for I32<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_array().fmt(f)
    }
}
