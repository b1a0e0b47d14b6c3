//! Pictures, ground truth and animations as files.
//!
//! Encoders return bytes, and [`write()`] makes them appear as a file all at once. Equal pixels always
//! give equal bytes.

mod animation;
mod encoding;
mod file;
mod format;
mod npy;
mod palette;
mod picture;
mod plane;
mod png_writer;
mod truth;

use std::path::Path;

use image::{Rgba32FImage, RgbaImage};

pub(crate) use animation::Animation;
pub(crate) use encoding::{DEFAULT_QUALITY, Encoding, Picture};
pub use file::write;
#[cfg(feature = "viewer")]
pub(crate) use file::write_new;
pub(crate) use file::{Spool, copy};
pub use format::Format;
pub(crate) use plane::{Plane, Values};
pub use truth::{encode_depth, encode_ids, encode_normals};

use crate::pipeline::PixelData;
use crate::renderer::OutputKind;
use crate::{Error, Result};

/// Encodes an sRGB picture with straight alpha. `quality`, from 1 to 100, matters to JPEG only.
///
/// # Errors
/// The format is one for floats, or cannot hold a picture of this size; or the picture is empty or
/// shorter than its buffer.
pub fn encode(picture: &RgbaImage, format: Format, quality: u8) -> Result<Vec<u8>> {
    check_length(picture.dimensions(), picture.len())?;
    let (size, values) = (picture.dimensions(), Values::U8(picture));
    Plane { output: OutputKind::Color, size, values }
        .to_bytes(Encoding { quality, ..format.into() })
}

/// Encodes a picture in linear light with straight alpha, as EXR or as a height × width × 4 array.
/// EXR holds the colours multiplied by alpha, as that format defines.
///
/// # Errors
/// The format is another, or the picture is empty or shorter than its buffer.
pub fn encode_linear(picture: &Rgba32FImage, format: Format) -> Result<Vec<u8>> {
    check_length(picture.dimensions(), picture.len())?;
    let (size, values) = (picture.dimensions(), Values::F32(picture));
    Plane { output: OutputKind::Color, size, values }.to_bytes(format)
}

/// Writes a picture in the format that the path's extension names, as [`write()`] does.
///
/// # Errors
/// The extension names no format for 8-bit pictures, or the file cannot be written.
pub fn save(picture: &RgbaImage, path: impl AsRef<Path>) -> Result<()> {
    let path = path.as_ref();
    let bytes = encode(picture, Format::of(path)?, DEFAULT_QUALITY);
    write(path, &bytes.map_err(|error| error.in_file(path))?)
}

/// Writes one output of a picture of this size, as the command's flag for it does. `pixels` are from
/// [`Framebuffer::get`](crate::renderer::Framebuffer::get) or your own buffer, whose colour may be
/// floats.
///
/// # Errors
/// The pixels do not fit the size, the extension names no format that can hold them, or the file
/// cannot be written.
pub fn save_output(
    output: OutputKind,
    size: (u32, u32),
    pixels: &[impl PixelData],
    path: impl AsRef<Path>,
) -> Result<()> {
    let path = path.as_ref();
    let bytes =
        Plane::of_bytes(output, size, bytemuck::cast_slice(pixels))?.to_bytes(Format::of(path)?);
    write(path, &bytes.map_err(|error| error.in_file(path))?)
}

/// `image` lets a buffer be longer than its picture, and its encoders then panic.
fn check_length((width, height): (u32, u32), values: usize) -> Result<()> {
    if values == 0
        || values as u64 / 4 != u64::from(width) * u64::from(height)
        || !values.is_multiple_of(4)
    {
        return Err(Error::misuse(format!("{values} values are no picture of {width}×{height}")));
    }
    Ok(())
}
