//! What a texel's 32-bit words can hold.

use std::sync::LazyLock;

use crate::color::{linear_table, pack_bytes};
use crate::math::{F32, I32, Simd, Vec4, vec4};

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

impl Encoding {
    /// The weighted sum of four words, as up to four channels.
    #[inline(always)]
    pub fn blend<S: Simd>(self, words: [I32<S>; 4], weights: [F32<S>; 4]) -> Vec4<S> {
        // Fields are masked where they lie; their place value is divided out once, at the end.
        macro_rules! sum {
            (|$word:ident| $value:expr) => {{
                let $word = words[0];
                let mut sum = $value * weights[0];
                for tap in 1..4 {
                    let $word = words[tap];
                    sum = $value.mul_add(weights[tap], sum);
                }
                sum
            }};
        }
        match self {
            Self::Color => {
                let full = ROOT_STEPS * glam::vec3(1.0, 2048.0, 1.0);
                let red = sum!(|word| squared(word & 0x7ff));
                let green = sum!(|word| squared(word & 0x7ff << 11));
                let blue = sum!(|word| squared(word.shr_unsigned(22)));
                vec4(red, green, blue, 0.0) * (1.0 / (full * full)).extend(0.0)
            }
            Self::Bytes(count) => {
                let mut bytes = Vec4::splat(0.0);
                bytes.x = sum!(|word| (word & 0xff).to_f32()) * (1.0 / 255.0);
                if count > 1 {
                    bytes.y = sum!(|word| (word & 0xff00).to_f32()) * (1.0 / 0xff00 as f32);
                }
                if count > 2 {
                    bytes.z = sum!(|word| (word & 0xff_0000).to_f32()) * (1.0 / 0xff_0000 as f32);
                }
                if count > 3 {
                    bytes.w = sum!(|word| word.shr_unsigned(24).to_f32()) * (1.0 / 255.0);
                }
                bytes
            }
            Self::Float => vec4(sum!(|word| word.as_f32_bits()), 0.0, 0.0, 0.0),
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
