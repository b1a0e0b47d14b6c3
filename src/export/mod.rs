//! Pictures, ground truth and animations as files.
//!
//! Encoders return bytes, and [`write()`] makes them appear as a file all at once. Equal pixels always
//! give equal bytes.

mod animation;
mod file;
mod format;
mod npy;
mod palette;
mod picture;
mod plane;
mod truth;

use std::path::Path;

use image::RgbaImage;

pub(crate) use animation::Animation;
pub use file::write;
#[cfg(feature = "viewer")]
pub(crate) use file::write_new;
pub(crate) use file::{Spool, copy};
pub use format::Format;
pub(crate) use picture::Picture;
pub use picture::{encode, encode_linear};
pub(crate) use plane::{Encoding, Plane, Values};
pub use truth::{encode_depth, encode_ids, encode_normals};

use crate::pipeline::PixelData;
use crate::renderer::OutputKind;
use crate::{Error, ErrorKind, Result};

/// The JPEG quality used unless another is asked for.
pub(crate) const DEFAULT_QUALITY: u8 = 90;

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

fn encoder_error(cause: impl std::error::Error + Send + Sync + 'static) -> Error {
    Error::new(ErrorKind::Io, cause)
}
