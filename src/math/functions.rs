//! Elementary functions as minimax polynomials, accurate to a few parts in ten million.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use crate::simd::{F32, Simd, Widen};

impl<S: Simd> F32<S> {
    /// This value at `amount` 0, and `other` at 1.
    #[inline(always)]
    pub fn mix(self, other: impl Widen<Self>, amount: impl Widen<Self>) -> Self {
        (other.widen() - self).mul_add(amount, self)
    }

    /// The nearest value in `0..=1`; NaN becomes 0.
    #[inline(always)]
    pub fn saturate(self) -> Self {
        self.clamp(0.0, 1.0)
    }

    /// What lies above the [`floor`](Self::floor).
    #[inline(always)]
    pub fn fract(self) -> Self {
        self - self.floor()
    }

    /// A smooth rise from 0 at `low` to 1 at `high`.
    #[inline(always)]
    pub fn smoothstep(self, low: impl Widen<Self>, high: impl Widen<Self>) -> Self {
        let t = ((self - low) / (high.widen() - low)).saturate();
        t * t * t.mul_add(-2.0, 3.0)
    }

    /// The polynomial with these coefficients, the constant one first.
    #[inline(always)]
    pub fn polynomial<const N: usize>(self, coefficients: [f32; N]) -> Self {
        let mut sum = Self::splat(coefficients.last().copied().unwrap_or(0.0));
        for power in 1..N {
            sum = sum.mul_add(self, coefficients[N - 1 - power]);
        }
        sum
    }

    /// One over the square root of a positive number. Zero gives a large finite number.
    #[inline(always)]
    pub fn inverse_sqrt(self) -> Self {
        let estimate = self.scaled_inverse_sqrt();
        estimate * (self * estimate * estimate).mul_add(-0.17441795, 1.0559218)
    }

    /// [`inverse_sqrt`](Self::inverse_sqrt) to seven parts in ten thousand.
    #[inline(always)]
    pub(crate) fn rough_inverse_sqrt(self) -> Self {
        self.scaled_inverse_sqrt() * 0.70394767
    }

    /// A guess from halving the exponent, after one step of Newton's method less its factor. The
    /// CPU's own estimate would differ between makers, and its exact root and division are slow.
    #[inline(always)]
    fn scaled_inverse_sqrt(self) -> Self {
        let guess = (0x5f20_0000 - self.to_bits().shr_unsigned(1)).as_f32_bits();
        guess * (self * guess).mul_add(-guess, 2.3892548)
    }

    /// The least of the lanes, none of which may be NaN.
    #[inline(always)]
    pub(crate) fn min_lane(self) -> f32 {
        let mut lanes = self.to_array();
        for half in [8, 4, 2, 1] {
            for lane in 0..half {
                lanes[lane] = lanes[lane].min(lanes[lane + half]);
            }
        }
        lanes[0]
    }

    /// The value scaled by a power of two into `1..2`.
    #[inline(always)]
    pub(crate) fn mantissa(self) -> Self {
        ((self.to_bits() & 0x007f_ffff) | 0x3f80_0000).as_f32_bits()
    }

    /// Two to this power, which is first clamped to `-127..=127`. At -127 the result is 0.
    #[inline(always)]
    pub fn exp2(self) -> Self {
        let power = self.clamp(-127.0, 127.0);
        let whole = power.floor();
        let scale = ((whole.to_i32() + 127) << 23).as_f32_bits();
        let terms = [1.0, 0.6931513, 0.24016444, 0.055799913, 0.009017029, 0.0018671307];
        (power - whole).polynomial(terms) * scale
    }

    /// The base-2 logarithm of a positive number. Zero gives -127.
    #[inline(always)]
    pub fn log2(self) -> Self {
        let exponent = (self.to_bits() - std::f32::consts::FRAC_1_SQRT_2.to_bits() as i32) >> 23;
        let x = (self.to_bits() - (exponent << 23)).as_f32_bits() - 1.0;
        let terms = [
            1.4426948,
            -0.72135687,
            0.48093894,
            -0.3600959,
            0.28671783,
            -0.24999337,
            0.23681502,
            -0.14587174,
        ];
        x.polynomial(terms).mul_add(x, exponent.to_f32())
    }

    /// This value to a power; 0 where the value is not positive.
    #[inline(always)]
    pub fn pow(self, power: impl Widen<Self>) -> Self {
        (self.log2() * power).exp2().if_else(self.gt(0.0), 0.0)
    }

    /// The sine of an angle in radians.
    #[inline(always)]
    pub fn sin(self) -> Self {
        sine_of_turns(self * (1.0 / TAU))
    }

    /// The cosine of an angle in radians.
    #[inline(always)]
    pub fn cos(self) -> Self {
        sine_of_turns(self.mul_add(1.0 / TAU, 0.25))
    }

    /// The angle of the point (`x`, `self`), in `-π..=π`.
    #[inline(always)]
    pub fn atan2(self, x: Self) -> Self {
        let (rise, run) = (self.abs(), x.abs());
        let slope = rise.min(run) / rise.max(run).max(f32::MIN_POSITIVE);
        let terms =
            [0.9999963, -0.33317798, 0.19810767, -0.13242513, 0.0797662, -0.033712436, 0.006843765];
        let octant = (slope * slope).polynomial(terms) * slope;
        let quadrant = (FRAC_PI_2 - octant).if_else(rise.gt(run), octant);
        (PI - quadrant).if_else(x.lt(0.0), quadrant).copysign(self)
    }
}

#[inline(always)]
fn sine_of_turns<S: Simd>(turns: F32<S>) -> F32<S> {
    let nearest = turns - (turns + 0.5).floor();
    let folded = nearest.abs().min(0.5 - nearest.abs()).copysign(nearest);
    (folded * folded).polynomial([TAU, -41.34166, 81.60116, -76.55282, 39.556942]) * folded
}
