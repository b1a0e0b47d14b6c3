//! What all encoders take and give.

use image::{ImageBuffer, Rgba};

use super::Format;
use crate::{Error, ErrorKind};

/// The JPEG quality used unless another is asked for.
pub(crate) const DEFAULT_QUALITY: u8 = 90;

/// An sRGB picture with straight alpha, in someone else's memory.
pub(crate) type Picture<'a> = ImageBuffer<Rgba<u8>, &'a [u8]>;

/// A format, with the choices that some formats have.
#[derive(Clone, Copy)]
pub(crate) struct Encoding {
    pub format: Format,
    /// JPEG's quality, from 1 to 100.
    pub quality: u8,
    /// What a length of 1 becomes in a 16-bit PNG.
    pub depth_scale: f64,
}

impl From<Format> for Encoding {
    fn from(format: Format) -> Self {
        Self { format, quality: DEFAULT_QUALITY, depth_scale: 1000.0 }
    }
}

pub(super) fn encoder_error(cause: impl std::error::Error + Send + Sync + 'static) -> Error {
    Error::new(ErrorKind::Io, cause)
}
