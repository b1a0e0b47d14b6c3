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

/// The sRGB byte that is nearest to a value in linear light. NaN is black.
pub(crate) fn nearest_srgb8(linear: f32) -> u8 {
    let table = linear_table();
    let above = table.partition_point(|&step| step < linear).clamp(1, 255);
    above as u8 - u8::from(linear - table[above - 1] < table[above] - linear || linear.is_nan())
}

/// Linear light to sRGB in `0..=1`, within a tenth of an 8-bit step.
#[inline(always)]
pub fn encode_srgb<S: Simd>(linear: Vec3<S>) -> Vec3<S> {
    vec3(encoded(linear.x, 1.0), encoded(linear.y, 1.0), encoded(linear.z, 1.0))
}

/// A linear colour and its alpha as the bytes of a word, red lowest.
#[inline(always)]
pub(crate) fn pack_srgb<S: Simd>(Vec4 { x, y, z, w }: Vec4<S>) -> I32<S> {
    pack(vec4(encoded(x, 255.0), encoded(y, 255.0), encoded(z, 255.0), w.saturate() * 255.0))
}

/// One channel in `0..=white`. The power is that of the exponent, from a table, times that of the
/// mantissa. Eight exponents reach nearly down to the straight part, which is tilted to meet them.
#[inline(always)]
fn encoded<S: Simd>(linear: F32<S>, white: f32) -> F32<S> {
    /// 1.055 × 2^(e / 2.4) for e from -7 to -1, and -8.
    const SCALES: [f32; 8] = [
        0.1397167, 0.18649942, 0.24894685, 0.33230418, 0.44357285, 0.5920987, 0.790357, 0.10466926,
    ];
    let linear = linear.clamp(0.0, 1f32.next_down());
    let scale = (linear.to_bits() >> 23).lookup_short(bytemuck::must_cast(SCALES)).as_f32_bits();
    let terms = [0.45901588 * white, 0.6929694 * white, -0.17629394 * white, 0.024393186 * white];
    let curve = linear.mantissa().polynomial(terms).mul_add(scale, -0.055 * white);
    (linear * (12.805 * white)).if_else(linear.lt(1.0 / 256.0), curve)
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
    pack(values * 255.0)
}

#[inline(always)]
fn pack<S: Simd>(Vec4 { x, y, z, w }: Vec4<S>) -> I32<S> {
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
                assert!(pack_srgb(linear.extend(bytes.w)).eq(word).all(), "{byte}");
            }
        }
    }

    #[test]
    fn encoding_follows_the_standard() {
        for step in 0..=2000 {
            let linear = (f64::from(step) / 2000.0).powi(3);
            let exact = match linear {
                ..=0.0031308 => linear * 12.92,
                _ => 1.055 * linear.powf(1.0 / 2.4) - 0.055,
            };
            let found = encode_srgb(Vec3::<Portable>::splat(glam::Vec3::splat(linear as f32)));
            assert!((f64::from(found.first().x) - exact).abs() < 0.1 / 255.0, "{linear}");
        }
    }
}
