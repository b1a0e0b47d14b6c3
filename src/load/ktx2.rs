//! KTX2 textures compressed with Basis Universal.

use basisu::{DecodeFlags, TargetFormat, Transcoder};
use image::{DynamicImage, RgbaImage};

use super::context::Context;
use crate::{Error, Result};

pub(super) const SIGNATURE: &[u8] = b"\xABKTX 20\xBB";
const FIRST_LEVEL_INFLATED_LENGTH: usize = 96;

/// Decodes the full-size level.
pub(super) fn decode(bytes: &[u8], context: &Context) -> Result<DynamicImage> {
    let unreadable = || Error::malformed("the KTX2 data is damaged, or is not Basis Universal");
    let texture = Transcoder::new(bytes).map_err(|_| unreadable())?;
    let (width, height) = texture.base_dimensions();
    context.admit_image((width, height), 4)?;
    // The transcoder allocates whatever the first level claims to inflate to: a byte a pixel.
    let inflated = bytes.get(FIRST_LEVEL_INFLATED_LENGTH..).and_then(|rest| rest.first_chunk());
    let padded_pixels = u64::from(width.div_ceil(4)) * u64::from(height.div_ceil(4)) * 16;
    if inflated.is_none_or(|&length| u64::from_le_bytes(length) > padded_pixels) {
        return Err(unreadable());
    }
    let pixels = texture.transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE);
    let image = pixels.ok().and_then(|pixels| RgbaImage::from_raw(width, height, pixels));
    let image = DynamicImage::from(image.ok_or_else(unreadable)?);
    Ok(if texture.has_alpha() { image } else { image.into_rgb8().into() })
}
