//! Still colour pictures.

use std::io::Write;

use image::codecs::jpeg::JpegEncoder;
use image::codecs::webp::WebPEncoder;
use image::{
    ExtendedColorType, GenericImageView, ImageBuffer, ImageEncoder, Rgb, Rgba, Rgba32FImage,
    RgbaImage,
};
use png::{BitDepth, ColorType};

use super::{Encoding, Format, Plane, Values, animation, encoder_error};
use crate::renderer::OutputKind;
use crate::{Error, Result};

/// An sRGB picture with straight alpha, in someone else's memory.
pub(crate) type Picture<'a> = ImageBuffer<Rgba<u8>, &'a [u8]>;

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

pub(super) fn write(picture: &Picture, encoding: Encoding, out: impl Write) -> Result<()> {
    let (width, height) = picture.dimensions();
    match encoding.format {
        Format::Png | Format::Apng => write_png(picture, out),
        Format::Jpeg => {
            // The encoder writes a byte at a time.
            let mut out = std::io::BufWriter::new(out);
            let mut encoder = JpegEncoder::new_with_quality(&mut out, encoding.quality);
            encoder.encode_image(&OverWhite(picture)).map_err(encoder_error)?;
            Ok(out.flush()?)
        }
        Format::WebP => WebPEncoder::new_lossless(out)
            .write_image(picture, width, height, ExtendedColorType::Rgba8)
            .map_err(encoder_error),
        Format::Gif => animation::still_gif(picture, out),
        format @ (Format::Exr | Format::Npy) => {
            Err(format.cannot_hold("an 8-bit picture", "PNG, JPEG, WebP or GIF"))
        }
    }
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

fn write_png(picture: &Picture, out: impl Write) -> Result<()> {
    let png = |colour| Png::new(picture.dimensions(), colour, BitDepth::Eight);
    let (pixels, _) = picture.as_chunks::<4>();
    if pixels.iter().fold(u8::MAX, |all, pixel| all & pixel[3]) < u8::MAX {
        return png(ColorType::Rgba).write(pixels, |&pixel| pixel, out);
    }
    png(ColorType::Rgb).write(pixels, |&[red, green, blue, _]| [red, green, blue], out)
}

struct OverWhite<'a>(&'a Picture<'a>);

impl GenericImageView for OverWhite<'_> {
    type Pixel = Rgb<u8>;

    fn dimensions(&self) -> (u32, u32) {
        self.0.dimensions()
    }

    fn get_pixel(&self, x: u32, y: u32) -> Rgb<u8> {
        let [red, green, blue, alpha] = self.0[(x, y)].0;
        let ink = |value: u8| (u16::from(255 - value) * u16::from(alpha) + 127) / 255;
        Rgb([red, green, blue].map(|value| 255 - ink(value) as u8))
    }
}

/// A PNG's header, and the choice of speed over size that every PNG here shares.
pub(super) struct Png {
    pub info: png::Info<'static>,
}

impl Png {
    pub fn new((width, height): (u32, u32), colour: ColorType, depth: BitDepth) -> Self {
        let mut info = png::Info::with_size(width, height);
        (info.color_type, info.bit_depth) = (colour, depth);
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

#[cfg(test)]
mod tests {
    use super::*;

    fn decoded(picture: &RgbaImage, format: Format) -> RgbaImage {
        image::load_from_memory(&encode(picture, format, 95).unwrap()).unwrap().into_rgba8()
    }

    #[test]
    fn an_empty_picture_or_a_buffer_with_spare_bytes_is_an_error() {
        for picture in [RgbaImage::new(0, 0), RgbaImage::from_raw(1, 1, vec![0; 8]).unwrap()] {
            for format in [Format::Png, Format::Jpeg, Format::WebP, Format::Gif] {
                assert!(encode(&picture, format, 90).is_err(), "{format}");
            }
        }
    }

    #[test]
    fn lossless_formats_keep_every_pixel() {
        for alpha in [255, 100] {
            let pixel = |x, y| Rgba([7 * x as u8, 11 * y as u8, (x ^ y) as u8, alpha]);
            let picture = RgbaImage::from_fn(33, 17, pixel);
            assert_eq!(decoded(&picture, Format::Png), picture);
            assert_eq!(decoded(&picture, Format::WebP), picture);
        }
    }

    #[test]
    fn jpeg_is_white_where_the_picture_is_transparent() {
        assert!(decoded(&RgbaImage::new(8, 8), Format::Jpeg).iter().all(|&value| value == 255));
    }

    #[test]
    fn exr_is_premultiplied_and_keeps_values_above_one() {
        let picture = Rgba32FImage::from_pixel(3, 2, Rgba([1e6, 0.25, 1e-6, 0.5]));
        let bytes = encode_linear(&picture, Format::Exr).unwrap();
        let read = image::load_from_memory(&bytes).unwrap().into_rgba32f();
        assert_eq!(read, Rgba32FImage::from_pixel(3, 2, Rgba([5e5, 0.125, 5e-7, 0.5])));
    }
}
