//! Still colour pictures.

use std::io::Cursor;

use image::codecs::jpeg::JpegEncoder;
use image::codecs::openexr::OpenExrEncoder;
use image::codecs::webp::WebPEncoder;
use image::{ExtendedColorType, ImageEncoder, Rgba32FImage, RgbaImage};
use png::{BitDepth, ColorType};

use super::{Animation, Format, encoder_error, npy};
use crate::{Error, Result};

/// Encodes an sRGB picture with straight alpha. `quality`, from 1 to 100, matters to JPEG only.
///
/// # Errors
/// The format is one for floats, or cannot hold a picture of this size; or the picture is empty or
/// shorter than its buffer.
pub fn encode(picture: &RgbaImage, format: Format, quality: u8) -> Result<Vec<u8>> {
    check_length(picture.dimensions(), picture.len())?;
    let (width, height) = picture.dimensions();
    let mut bytes = Vec::new();
    match format {
        Format::Png | Format::Apng => return encode_png(picture),
        Format::Jpeg => JpegEncoder::new_with_quality(&mut bytes, quality)
            .write_image(&over_white(picture), width, height, ExtendedColorType::Rgb8)
            .map_err(encoder_error)?,
        Format::WebP => WebPEncoder::new_lossless(&mut bytes)
            .write_image(picture, width, height, ExtendedColorType::Rgba8)
            .map_err(encoder_error)?,
        Format::Gif => Animation::still_gif(&mut bytes, picture)?,
        Format::Exr | Format::Npy => {
            return Err(format.cannot_hold("an 8-bit picture", "PNG, JPEG, WebP or GIF"));
        }
    }
    Ok(bytes)
}

/// Encodes a picture in linear light with straight alpha, as EXR or as a height × width × 4 array.
///
/// # Errors
/// The format is another, or the picture is empty or shorter than its buffer.
pub fn encode_linear(picture: &Rgba32FImage, format: Format) -> Result<Vec<u8>> {
    check_length(picture.dimensions(), picture.len())?;
    match format {
        Format::Exr => exr(picture.dimensions(), ExtendedColorType::Rgba32F, picture),
        Format::Npy => Ok(npy::encode(picture.dimensions(), 4, picture)),
        _ => Err(format.cannot_hold("linear light", "EXR or NPY")),
    }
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

fn encode_png(picture: &RgbaImage) -> Result<Vec<u8>> {
    let mut png = Png::new(picture.dimensions(), ColorType::Rgba, BitDepth::Eight);
    let (pixels, _) = picture.as_chunks::<4>();
    if pixels.iter().fold(u8::MAX, |all, pixel| all & pixel[3]) < u8::MAX {
        return png.encode(picture);
    }
    png.info.color_type = ColorType::Rgb;
    let opaque: Vec<[u8; 3]> =
        pixels.iter().map(|&[red, green, blue, _]| [red, green, blue]).collect();
    png.encode(opaque.as_flattened())
}

fn over_white(picture: &RgbaImage) -> Vec<u8> {
    let blend = |&[red, green, blue, alpha]: &[u8; 4]| {
        let ink = |value: u8| (u16::from(255 - value) * u16::from(alpha) + 127) / 255;
        [red, green, blue].map(|value| 255 - ink(value) as u8)
    };
    picture.as_chunks().0.iter().flat_map(blend).collect()
}

pub(super) fn exr(size: (u32, u32), layout: ExtendedColorType, data: &[f32]) -> Result<Vec<u8>> {
    let mut bytes = Cursor::new(Vec::new());
    OpenExrEncoder::new(&mut bytes)
        .write_image(bytemuck::cast_slice(data), size.0, size.1, layout)
        .map_err(encoder_error)?;
    Ok(bytes.into_inner())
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

    pub fn encoder(self, bytes: &mut Vec<u8>) -> Result<png::Encoder<'static, &mut Vec<u8>>> {
        let mut encoder = png::Encoder::with_info(bytes, self.info).map_err(encoder_error)?;
        encoder.set_compression(png::Compression::Fast);
        encoder.set_filter(png::Filter::Paeth);
        Ok(encoder)
    }

    pub fn encode(self, data: &[u8]) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let mut writer = self.encoder(&mut bytes)?.write_header().map_err(encoder_error)?;
        writer.write_image_data(data).and_then(|()| writer.finish()).map_err(encoder_error)?;
        Ok(bytes)
    }
}

#[cfg(test)]
mod tests {
    use image::Rgba;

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
    fn exr_keeps_values_above_one() {
        let picture = Rgba32FImage::from_pixel(3, 2, Rgba([1e6, 0.25, 1e-6, 0.5]));
        let bytes = encode_linear(&picture, Format::Exr).unwrap();
        assert_eq!(image::load_from_memory(&bytes).unwrap().into_rgba32f(), picture);
    }
}
