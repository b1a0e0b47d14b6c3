//! Sixteen floats.

use std::fmt;

use super::{I32, LANES, Mask, Simd, Widen, operators};

/// Sixteen `f32`s. Wherever one is expected, a plain `f32` does too.
///
/// Every operation is correctly rounded, and `a * b + c` is never fused behind your back; ask for
/// that with [`mul_add`](Self::mul_add).
#[derive(Clone, Copy)]
pub struct F32<S: Simd>(pub(super) S::Reg);

operators! { F32, f32:
    Add add AddAssign add_assign = float_add;
    Sub sub SubAssign sub_assign = float_sub;
    Mul mul MulAssign mul_assign = float_mul;
    Div div DivAssign div_assign = float_div;
}

impl<S: Simd> F32<S> {
    /// The same value in every lane.
    #[inline(always)]
    pub fn splat(value: f32) -> Self {
        Self(S::splat(value.to_bits()))
    }

    /// One lane from each element.
    #[inline(always)]
    pub fn load(values: &[f32; LANES]) -> Self {
        Self(S::load(bytemuck::must_cast_ref(values)))
    }

    /// Writes one element from each lane.
    #[inline(always)]
    pub fn store(self, values: &mut [f32; LANES]) {
        *values = self.to_array();
    }

    /// The lanes as an array.
    #[inline(always)]
    pub fn to_array(self) -> [f32; LANES] {
        bytemuck::must_cast(S::words(self.0))
    }

    /// The value of the first lane.
    #[inline(always)]
    pub fn first(self) -> f32 {
        self.to_array()[0]
    }

    /// `self * factor + addend`, rounded once.
    #[inline(always)]
    pub fn mul_add(self, factor: impl Widen<Self>, addend: impl Widen<Self>) -> Self {
        Self(S::mul_add(self.0, factor.widen().0, addend.widen().0))
    }

    /// The smaller value, or `other` if either is NaN.
    #[inline(always)]
    pub fn min(self, other: impl Widen<Self>) -> Self {
        Self(S::float_min(self.0, other.widen().0))
    }

    /// The larger value, or `other` if either is NaN.
    #[inline(always)]
    pub fn max(self, other: impl Widen<Self>) -> Self {
        Self(S::float_max(self.0, other.widen().0))
    }

    /// The nearest value in `low..=high`; NaN becomes `low`.
    #[inline(always)]
    pub fn clamp(self, low: impl Widen<Self>, high: impl Widen<Self>) -> Self {
        self.max(low).min(high)
    }

    /// The absolute value.
    #[inline(always)]
    pub fn abs(self) -> Self {
        (self.to_bits() & i32::MAX).as_f32_bits()
    }

    /// This magnitude with the sign of `sign`.
    #[inline(always)]
    pub fn copysign(self, sign: Self) -> Self {
        (self.abs().to_bits() | (sign.to_bits() & i32::MIN)).as_f32_bits()
    }

    /// The square root.
    #[inline(always)]
    pub fn sqrt(self) -> Self {
        Self(S::sqrt(self.0))
    }

    /// The largest whole number that is not greater.
    #[inline(always)]
    pub fn floor(self) -> Self {
        Self(S::floor(self.0))
    }

    /// Rounds toward zero. NaN, and whatever does not fit, becomes `i32::MIN`.
    #[inline(always)]
    pub fn to_i32(self) -> I32<S> {
        I32(S::truncate_to_int(self.0))
    }

    /// Rounds to the nearest integer, ties to even; otherwise like [`to_i32`](Self::to_i32).
    #[inline(always)]
    pub fn round_to_i32(self) -> I32<S> {
        I32(S::round_to_int(self.0))
    }

    /// The same bits as integers.
    #[inline(always)]
    pub fn to_bits(self) -> I32<S> {
        I32(self.0)
    }

    /// `self < other` in each lane.
    #[inline(always)]
    pub fn lt(self, other: impl Widen<Self>) -> Mask<S> {
        Mask(S::float_lt(self.0, other.widen().0))
    }

    /// `self <= other` in each lane.
    #[inline(always)]
    pub fn le(self, other: impl Widen<Self>) -> Mask<S> {
        Mask(S::float_le(self.0, other.widen().0))
    }

    /// `self > other` in each lane.
    #[inline(always)]
    pub fn gt(self, other: impl Widen<Self>) -> Mask<S> {
        other.widen().lt(self)
    }

    /// `self >= other` in each lane.
    #[inline(always)]
    pub fn ge(self, other: impl Widen<Self>) -> Mask<S> {
        other.widen().le(self)
    }

    /// `self == other` in each lane.
    #[inline(always)]
    pub fn eq(self, other: impl Widen<Self>) -> Mask<S> {
        Mask(S::float_eq(self.0, other.widen().0))
    }

    /// This value where `mask` is set, and `other` elsewhere.
    #[inline(always)]
    pub fn if_else(self, mask: Mask<S>, other: impl Widen<Self>) -> Self {
        Self(S::select(mask.0, self.0, other.widen().0))
    }
}

impl<S: Simd> std::ops::Neg for F32<S> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        (self.to_bits() ^ i32::MIN).as_f32_bits()
    }
}

impl<S: Simd> fmt::Debug for F32<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_array().fmt(f)
    }
}
