//! Looping GIF and APNG files, a few frames at a time.

use std::io::Write;

use png::{BitDepth, ColorType};

use super::Format;
use super::encoding::{Picture, encoder_error};
use super::palette::gif_frame;
use super::png_writer::Png;
use crate::pool::Pool;
use crate::{Error, Result};

/// An animation that is being encoded.
pub(crate) struct Animation<W: Write> {
    encoder: Encoder<W>,
    size: (u32, u32),
    frames_per_second: f64,
    added: u32,
}

enum Encoder<W: Write> {
    Gif(gif::Encoder<W>),
    Apng(png::Writer<W>),
}

impl<W: Write> Animation<W> {
    pub fn new(
        out: W,
        format: Format,
        size: (u32, u32),
        (frames, frames_per_second): (u32, f64),
    ) -> Result<Self> {
        let encoder = if format == Format::Gif {
            let mut encoder = gif_encoder(out, size)?;
            encoder.set_repeat(gif::Repeat::Infinite).map_err(encoder_error)?;
            Encoder::Gif(encoder)
        } else {
            let mut encoder = Png::new(size, ColorType::Rgba, BitDepth::Eight).encoder(out)?;
            encoder.set_animated(frames, 0).map_err(encoder_error)?;
            Encoder::Apng(encoder.write_header().map_err(encoder_error)?)
        };
        Ok(Self { encoder, size, frames_per_second, added: 0 })
    }

    pub fn add(&mut self, pictures: &[Picture], pool: &Pool) -> Result<()> {
        if pictures.iter().any(|picture| picture.dimensions() != self.size) {
            return Err(Error::misuse("the frames of an animation must all have one size"));
        }
        let frames = self.added..;
        self.added += pictures.len() as u32;
        match &mut self.encoder {
            Encoder::Gif(encoder) => {
                for (mut frame, index) in pool.map(pictures, gif_frame).into_iter().zip(frames) {
                    // Browsers slow down frames that are shorter than two hundredths.
                    frame.delay = ticks(index, 100.0 / self.frames_per_second).max(2);
                    encoder.write_lzw_pre_encoded_frame(&frame).map_err(encoder_error)?;
                }
            }
            Encoder::Apng(writer) => {
                for (picture, index) in pictures.iter().zip(frames) {
                    writer
                        .set_frame_delay(ticks(index, 1000.0 / self.frames_per_second), 1000)
                        .and_then(|()| writer.write_image_data(picture))
                        .map_err(encoder_error)?;
                }
            }
        }
        Ok(())
    }

    pub fn finish(self) -> Result<()> {
        match self.encoder {
            Encoder::Gif(encoder) => encoder.into_inner().map(drop).map_err(encoder_error),
            Encoder::Apng(writer) => writer.finish().map_err(encoder_error),
        }
    }
}

pub(super) fn still_gif(picture: &Picture, out: impl Write) -> Result<()> {
    let mut encoder = gif_encoder(out, picture.dimensions())?;
    encoder.write_lzw_pre_encoded_frame(&gif_frame(picture)).map_err(encoder_error)
}

/// The length of a frame in whole ticks, rounded so that the errors do not add up.
fn ticks(frame: u32, ticks_per_frame: f64) -> u16 {
    let start = |frame: u32| (f64::from(frame) * ticks_per_frame).round();
    (start(frame + 1) - start(frame)) as u16
}

fn gif_encoder<W: Write>(out: W, size: (u32, u32)) -> Result<gif::Encoder<W>> {
    let (Ok(width @ 1..), Ok(height @ 1..)) = (size.0.try_into(), size.1.try_into()) else {
        return Err(Error::limit("a GIF is from 1 to 65,535 pixels a side"));
    };
    gif::Encoder::new(out, width, height, &[]).map_err(encoder_error)
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;

    use image::codecs::gif::GifDecoder;
    use image::codecs::png::PngDecoder;
    use image::{AnimationDecoder, Frame, Rgba, RgbaImage};

    use super::*;

    fn pictures() -> [RgbaImage; 3] {
        [0, 1, 2].map(|frame| {
            RgbaImage::from_fn(24, 8, |x, y| match x / 8 == frame {
                true => Rgba([200, 20 * y as u8, 30, 255]),
                false => Rgba([0; 4]),
            })
        })
    }

    fn encoded(format: Format) -> Cursor<Vec<u8>> {
        let mut bytes = Vec::new();
        let mut animation = Animation::new(&mut bytes, format, (24, 8), (3, 30.0)).unwrap();
        let pictures = pictures();
        let views =
            pictures.each_ref().map(|one| Picture::from_raw(24, 8, &one.as_raw()[..]).unwrap());
        animation.add(&views, &Pool::new(2).unwrap()).unwrap();
        animation.finish().unwrap();
        Cursor::new(bytes)
    }

    fn check(frames: &[Frame], tolerance: u8) {
        let length = frames.iter().map(|frame| std::time::Duration::from(frame.delay()));
        assert_eq!(length.sum::<std::time::Duration>().as_millis(), 100);
        for (frame, picture) in frames.iter().zip(pictures()) {
            for (got, wanted) in frame.buffer().pixels().zip(picture.pixels()) {
                let near =
                    (0..3).all(|channel| got[channel].abs_diff(wanted[channel]) <= tolerance);
                assert!(got[3] == wanted[3] && (near || got[3] == 0), "{got:?} for {wanted:?}");
            }
        }
    }

    #[test]
    fn a_gif_keeps_time_and_leaves_no_trail() {
        let decoder = GifDecoder::new(encoded(Format::Gif)).unwrap();
        check(&decoder.into_frames().collect_frames().unwrap(), 8);
    }

    #[test]
    fn an_apng_is_exact() {
        let decoder = PngDecoder::new(encoded(Format::Apng)).unwrap().apng().unwrap();
        check(&decoder.into_frames().collect_frames().unwrap(), 0);
    }

    #[test]
    fn an_empty_picture_makes_a_transparent_gif() {
        let bytes = crate::export::encode(&RgbaImage::new(2, 2), Format::Gif, 0).unwrap();
        let picture = image::load_from_memory(&bytes).unwrap().into_rgba8();
        assert!(picture.pixels().all(|pixel| pixel[3] == 0));
    }
}
