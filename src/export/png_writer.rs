//! PNG files, a row at a time.

use std::io::Write;

use png::{BitDepth, ColorType};

use super::encoding::encoder_error;
use crate::Result;

/// A PNG's header, and the choice of speed over size that every PNG here shares.
pub(super) struct Png {
    pub info: png::Info<'static>,
}

impl Png {
    pub fn new((width, height): (u32, u32), color: ColorType, depth: BitDepth) -> Self {
        let mut info = png::Info::with_size(width, height);
        (info.color_type, info.bit_depth) = (color, depth);
        Self { info }
    }

    pub fn encoder<W: Write>(self, out: W) -> Result<png::Encoder<'static, W>> {
        let mut encoder = png::Encoder::with_info(out, self.info).map_err(encoder_error)?;
        encoder.set_compression(png::Compression::Fast);
        encoder.set_filter(png::Filter::Paeth);
        Ok(encoder)
    }

    /// Turns `pixels` into their `bytes` a row at a time.
    pub fn write<T, const N: usize>(
        self,
        pixels: &[T],
        bytes: impl Fn(&T) -> [u8; N],
        out: impl Write,
    ) -> Result<()> {
        let width = self.info.width as usize;
        let mut writer = self.encoder(out)?.write_header().map_err(encoder_error)?;
        let mut stream = writer.stream_writer_with_size(1 << 16).map_err(encoder_error)?;
        for row in pixels.chunks(width) {
            stream.write_all(Vec::from_iter(row.iter().map(&bytes)).as_flattened())?;
        }
        stream.finish().map_err(encoder_error)?;
        writer.finish().map_err(encoder_error)
    }
}
