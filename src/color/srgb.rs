//! The sRGB transfer function (IEC 61966-2-1), and bytes.

use std::sync::LazyLock;

use crate::math::{F32, I32, Simd, Vec3, Vec4, vec3, vec4};

/// The exact linear value of every sRGB byte.
pub(crate) fn linear_table() -> &'static [f32; 256] {
    static TABLE: LazyLock<[f32; 256]> = LazyLock::new(|| {
        std::array::from_fn(|byte| match byte as f64 / 255.0 {
            dark @ ..=0.04045 => (dark / 12.92) as f32,
            value => libm::pow((value + 0.055) / 1.055, 2.4) as f32,
        })
    });
    &TABLE
}

/// The linear light of a colour as it is typed, such as `[0xff, 0x80, 0x00]`.
pub fn linear_from_srgb8(color: [u8; 3]) -> glam::Vec3 {
    color.map(|byte| linear_table()[usize::from(byte)]).into()
}

/// Linear light to sRGB in `0..=1`, within a fortieth of an 8-bit step.
#[inline(always)]
pub fn encode_srgb<S: Simd>(linear: Vec3<S>) -> Vec3<S> {
    #[inline(always)]
    fn channel<S: Simd>(linear: F32<S>) -> F32<S> {
        // The power is that of the exponent, from a table, times that of the mantissa.
        const SCALES: [f32; 16] = [
            0.0138616515,
            0.018503085,
            0.024698656,
            0.03296875,
            0.044008,
            0.058743633,
            0.078413345,
            0.10466926,
            0.1397167,
            0.18649942,
            0.24894685,
            0.33230418,
            0.44357285,
            0.5920987,
            0.790357,
            1.055,
        ];
        let scale = (linear.to_bits() >> 23).lookup(bytemuck::must_cast_ref(&SCALES)).as_f32_bits();
        let power = linear.mantissa().polynomial([0.45901588, 0.6929694, -0.17629394, 0.024393186]);
        (linear * 12.92).if_else(linear.le(0.0031308), power.mul_add(scale, -0.055))
    }
    let linear = linear.saturate();
    vec3(channel(linear.x), channel(linear.y), channel(linear.z))
}

/// sRGB in `0..=1` to linear light, within a fiftieth of an 8-bit step.
#[inline(always)]
pub fn decode_srgb<S: Simd>(encoded: Vec3<S>) -> Vec3<S> {
    #[inline(always)]
    fn channel<S: Simd>(encoded: F32<S>) -> F32<S> {
        let terms = [0.00091689, 0.03274609, 0.51938194, 0.66716063, -0.30737746, 0.08728227];
        (encoded * (1.0 / 12.92)).if_else(encoded.le(0.04045), encoded.polynomial(terms))
    }
    vec3(channel(encoded.x), channel(encoded.y), channel(encoded.z))
}

/// Four values in `0..=1` as the bytes of a word, the first lowest.
#[inline(always)]
pub(crate) fn pack_bytes<S: Simd>(values: Vec4<S>) -> I32<S> {
    let Vec4 { x, y, z, w } = values * 255.0;
    x.round_to_i32() | y.round_to_i32() << 8 | z.round_to_i32() << 16 | w.round_to_i32() << 24
}

/// The inverse of [`pack_bytes`].
#[inline(always)]
pub(crate) fn unpack_bytes<S: Simd>(word: I32<S>) -> Vec4<S> {
    let [x, y, z, w] = [word & 255, word >> 8 & 255, word >> 16 & 255, word.shr_unsigned(24)];
    vec4(x.to_f32(), y.to_f32(), z.to_f32(), w.to_f32()) * (1.0 / 255.0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::Portable;

    #[test]
    fn every_byte_survives_both_round_trips() {
        for byte in 0..=255 {
            let word = I32::<Portable>::splat(i32::from_le_bytes([byte; 4]));
            let bytes = unpack_bytes(word);
            for linear in [decode_srgb(bytes.xyz()), Vec3::splat(linear_from_srgb8([byte; 3]))] {
                assert!(pack_bytes(encode_srgb(linear).extend(bytes.w)).eq(word).all(), "{byte}");
            }
        }
    }
}
