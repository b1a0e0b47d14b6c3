//! KTX2 textures compressed with Basis Universal.

use basisu::{DecodeFlags, TargetFormat, Transcoder};
use image::{DynamicImage, RgbaImage};

use super::context::Context;
use crate::{Error, Result};

pub(super) const SIGNATURE: &[u8] = b"\xABKTX 20\xBB";

/// Decodes the full-size level.
pub(super) fn decode(bytes: &[u8], context: &Context) -> Result<DynamicImage> {
    let unreadable = || Error::malformed("the KTX2 data is damaged, or is not Basis Universal");
    let texture = Transcoder::new(bytes).map_err(|_| unreadable())?;
    let (width, height) = texture.base_dimensions();
    context.admit_image((width, height), 4)?;
    let pixels = texture.transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE);
    let image = pixels.ok().and_then(|pixels| RgbaImage::from_raw(width, height, pixels));
    let image = DynamicImage::from(image.ok_or_else(unreadable)?);
    Ok(if texture.has_alpha() { image } else { image.into_rgb8().into() })
}
