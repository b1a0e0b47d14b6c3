//! Light and its encodings. Shaders work in linear light with the sRGB primaries.

mod srgb;
mod tone_map;

pub use srgb::{decode_srgb, encode_srgb, linear_from_srgb8};
pub(crate) use srgb::{linear_table, nearest_srgb8, pack_bytes, pack_srgb, unpack_bytes};
pub use tone_map::ToneMap;

use crate::math::{F32, Simd, Vec3};

/// What each primary adds to brightness (ITU-R BT.709).
pub(crate) const LUMINANCE: glam::Vec3 = glam::vec3(0.2126, 0.7152, 0.0722);

/// The brightness of a linear colour.
#[inline(always)]
pub fn luminance<S: Simd>(color: Vec3<S>) -> F32<S> {
    color.dot(LUMINANCE)
}
