//! Still colour pictures.

use std::io::Write;

use image::codecs::jpeg::JpegEncoder;
use image::codecs::webp::WebPEncoder;
use image::{ExtendedColorType, GenericImageView, ImageEncoder, Rgb};
use png::{BitDepth, ColorType};

use super::encoding::{Encoding, Picture, encoder_error};
use super::png_writer::Png;
use super::{Format, animation};
use crate::Result;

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

fn write_png(picture: &Picture, out: impl Write) -> Result<()> {
    let png = |color| Png::new(picture.dimensions(), color, BitDepth::Eight);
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

#[cfg(test)]
mod tests {
    use image::{Rgba, Rgba32FImage, RgbaImage};

    use super::*;
    use crate::export::{encode, encode_linear};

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
