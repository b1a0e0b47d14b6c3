//! What a texel's 32-bit words can hold.

use std::sync::LazyLock;

use crate::color::{linear_table, pack_bytes};
use crate::math::{F32, I32, Simd, Vec4};

/// The meaning of one word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Encoding {
    /// The square roots of linear red, green and blue in 11, 11 and 10 bits. That is finer than
    /// sRGB bytes everywhere, and one multiplication returns a texel to linear light for filtering.
    Color,
    /// This many bytes, each `0..=1` in equal steps.
    Bytes(u8),
    Float,
}

const ROOT_STEPS: glam::Vec3 = glam::vec3(2047.0, 2047.0, 1023.0);

/// The first four words of each of four texels.
pub(super) type FourTexels<S> = [[I32<S>; 4]; 4];

/// Channels summed over the taps so far: four for each word of a texel.
#[derive(Clone, Copy)]
pub(super) struct Sums<S: Simd>(pub [F32<S>; 16]);

impl<S: Simd> Sums<S> {
    #[inline(always)]
    pub fn zero() -> Self {
        Self([F32::splat(0.0); 16])
    }

    #[inline(always)]
    pub fn word(&self, word: usize) -> Vec4<S> {
        let [x, y, z, w] = self.0.as_chunks().0[word % 4];
        Vec4 { x, y, z, w }
    }

    #[inline(always)]
    pub fn add(&mut self, encodings: &[Encoding], texels: &FourTexels<S>, weights: [F32<S>; 4]) {
        add_channels(encodings, (texels, weights), &IN_ORDER, &mut self.0);
    }
}

/// For each channel of a texel, the number of the sum that it goes to.
pub(super) type Places = [u8; 16];
pub(super) const IN_ORDER: Places = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];

/// Adds the weighted channels of the texels to those of the sums that exist.
#[inline(always)]
pub(super) fn add_channels<S: Simd>(
    encodings: &[Encoding],
    ([a, b, c, d], weights): (&FourTexels<S>, [F32<S>; 4]),
    places: &Places,
    sums: &mut [F32<S>],
) {
    // Unrolled by hand so that the sixteen words stay in registers.
    macro_rules! add_words {
        ($($word:literal)*) => {$(
            let Some(encoding) = encodings.get($word) else { return };
            let words = [a[$word], b[$word], c[$word], d[$word]];
            encoding.add(words, weights, &places.as_chunks().0[$word], sums);
        )*};
    }
    add_words!(0 1 2 3);
}

impl Encoding {
    #[inline(always)]
    fn add<S: Simd>(
        self,
        words: [I32<S>; 4],
        weights: [F32<S>; 4],
        places: &[u8; 4],
        sums: &mut [F32<S>],
    ) {
        // Fields are masked where they lie; their place value is divided out once, at the end.
        // Fused products would gain little, since this waits for memory, and SSE2 must emulate them.
        macro_rules! add {
            ($channel:literal, $full:expr, |$word:ident| $value:expr) => {
                if let Some(total) = sums.get_mut(usize::from(places[$channel])) {
                    let $word = words[0];
                    let mut sum = $value * weights[0];
                    for tap in 1..4 {
                        let $word = words[tap];
                        sum += $value * weights[tap];
                    }
                    *total += sum * (1.0 / $full);
                }
            };
        }
        match self {
            Self::Color => {
                let roots = ROOT_STEPS * glam::vec3(1.0, 2048.0, 1.0);
                let full = roots * roots;
                add!(0, full.x, |word| squared(word & 0x7ff));
                add!(1, full.y, |word| squared(word & 0x7ff << 11));
                add!(2, full.z, |word| squared(word.shr_unsigned(22)));
            }
            Self::Bytes(count) => {
                add!(0, 255.0, |word| (word & 0xff).to_f32());
                if count > 1 {
                    add!(1, 0xff00 as f32, |word| (word & 0xff00).to_f32());
                }
                if count > 2 {
                    add!(2, 0xff_0000 as f32, |word| (word & 0xff_0000).to_f32());
                }
                if count > 3 {
                    add!(3, 255.0, |word| word.shr_unsigned(24).to_f32());
                }
            }
            Self::Float => add!(0, 1.0, |word| word.as_f32_bits()),
        }
    }

    /// The word that holds these channels.
    #[inline(always)]
    pub fn encode<S: Simd>(self, channels: Vec4<S>) -> I32<S> {
        match self {
            Self::Color => {
                let roots = channels.xyz().saturate().sqrt() * ROOT_STEPS;
                roots.x.round_to_i32() | roots.y.round_to_i32() << 11 | roots.z.round_to_i32() << 22
            }
            Self::Bytes(_) => pack_bytes(channels.saturate()),
            Self::Float => channels.x.to_bits(),
        }
    }

    /// The channels that one word holds.
    pub fn channels(self, word: u32) -> glam::Vec4 {
        match self {
            Self::Color => {
                let roots = glam::uvec3(word & 0x7ff, word >> 11 & 0x7ff, word >> 22).as_vec3();
                (roots * roots / (ROOT_STEPS * ROOT_STEPS)).extend(0.0)
            }
            Self::Bytes(_) => glam::Vec4::from(word.to_le_bytes().map(f32::from)) / 255.0,
            Self::Float => glam::Vec4::splat(f32::from_bits(word)),
        }
    }

    /// The one word that holds these channels.
    pub fn word(self, channels: glam::Vec4) -> u32 {
        match self {
            Self::Color => color_word(channels.truncate()),
            Self::Bytes(_) => {
                u32::from_le_bytes((channels * 255.0 + 0.5).to_array().map(|value| value as u8))
            }
            Self::Float => channels.x.to_bits(),
        }
    }
}

#[inline(always)]
fn squared<S: Simd>(field: I32<S>) -> F32<S> {
    field.to_f32() * field.to_f32()
}

/// The [`Encoding::Color`] word of a linear colour.
pub(super) fn color_word(linear: glam::Vec3) -> u32 {
    let roots = linear.clamp(glam::Vec3::ZERO, glam::Vec3::ONE).map(f32::sqrt) * ROOT_STEPS;
    let [red, green, blue] = (roots + 0.5).as_uvec3().to_array();
    red | green << 11 | blue << 22
}

/// For red, green and blue, each sRGB byte's part of an [`Encoding::Color`] word.
pub(super) fn color_word_parts() -> &'static [[u32; 256]; 3] {
    static PARTS: LazyLock<[[u32; 256]; 3]> = LazyLock::new(|| {
        glam::Vec3::AXES.map(|axis| linear_table().map(|linear| color_word(axis * linear)))
    });
    &PARTS
}
