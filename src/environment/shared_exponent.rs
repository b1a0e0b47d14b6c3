//! High dynamic range in one word: three 9-bit numbers and a 5-bit exponent, as in RGB9E5.
//!
//! The range is moved up to about four million, so that a clear sun keeps all its energy.

use crate::math::{F32, I32, Simd, Vec3, vec3};
use crate::simd::LANES;

/// A word counts steps of two to this power, times two to its exponent, which is at least 1.
const SMALLEST_STEP: i32 = -18;
const LARGEST: f32 = (511u32 << (31 + SMALLEST_STEP)) as f32;
/// Two to the 96th, which keeps weighted words far from the slow, subnormal floats.
const BOOST: f32 = (1u128 << 96) as f32;

#[inline(always)]
pub fn encode<S: Simd>(light: Vec3<S>) -> I32<S> {
    let light = light.max(0.0).min(LARGEST);
    // The factor anticipates a peak that would round up to 512.
    let peak_exponent = ((light.max_element() * 1.001).to_bits() >> 23) - 127;
    let exponent = (peak_exponent - (8 + SMALLEST_STEP)).clamp(1, 31);
    let steps = light * ((127 - SMALLEST_STEP - exponent) << 23).as_f32_bits();
    steps.x.round_to_i32()
        | steps.y.round_to_i32() << 9
        | steps.z.round_to_i32() << 18
        | exponent << 27
}

/// A word's three numbers where they lie, and 2^(exponent - 127). [`Sum::light`] takes out that
/// bias and the place values.
#[inline(always)]
fn split<S: Simd>(word: I32<S>) -> (Vec3<S>, F32<S>) {
    let fields =
        vec3((word & 511).to_f32(), (word & 511 << 9).to_f32(), (word & 511 << 18).to_f32());
    (fields, (word.shr_unsigned(4) & 31 << 23).as_f32_bits())
}

/// Sixteen words, decoded once for all lanes to use.
pub struct Shared([[f32; LANES]; 3]);

impl Shared {
    #[inline(always)]
    pub fn new<S: Simd>(words: I32<S>) -> Self {
        let (fields, scale) = split(words);
        let Vec3 { x, y, z } = fields * scale;
        Self([x.to_array(), y.to_array(), z.to_array()])
    }
}

/// The weights of the four texels around a point, which is `fraction` of the way across and down.
#[inline(always)]
fn bilinear<S: Simd>(fraction: [F32<S>; 2], weight: F32<S>) -> [F32<S>; 4] {
    let weight = weight * BOOST;
    let lower = weight * fraction[1];
    let upper = weight - lower;
    let (upper_right, lower_right) = (upper * fraction[0], lower * fraction[0]);
    [upper - upper_right, upper_right, lower - lower_right, lower_right]
}

/// A weighted sum of words.
#[derive(Clone, Copy)]
pub struct Sum<S: Simd>(Vec3<S>);

impl<S: Simd> Sum<S> {
    #[inline(always)]
    pub fn zero() -> Self {
        Self(Vec3::splat(0.0))
    }

    /// Adds the four words around a point, which is `fraction` of the way across and down.
    #[inline(always)]
    pub fn add_bilinear(&mut self, words: [I32<S>; 4], fraction: [F32<S>; 2], weight: F32<S>) {
        let weights = bilinear(fraction, weight);
        for tap in 0..4 {
            let (fields, scale) = split(words[tap]);
            self.0 = fields.mul_add(scale * weights[tap], self.0);
        }
    }

    /// Adds the same bits as [`add_bilinear`](Self::add_bilinear), where all lanes have the words
    /// at these places in `shared`.
    #[inline(always)]
    pub fn add_shared(
        &mut self,
        (Shared([red, green, blue]), places): (&Shared, [usize; 4]),
        fraction: [F32<S>; 2],
        weight: F32<S>,
    ) {
        let weights = bilinear(fraction, weight);
        for tap in 0..4 {
            let at = places[tap];
            self.0 = vec3(red[at], green[at], blue[at]).mul_add(weights[tap], self.0);
        }
    }

    #[inline(always)]
    pub fn light(self) -> Vec3<S> {
        const UNIT: f32 = (1 << (31 + SMALLEST_STEP)) as f32;
        self.0 * glam::vec3(UNIT, UNIT / 512.0, UNIT / (512.0 * 512.0))
    }
}
