//! Any of the renderer's outputs, by the type and the count of its numbers.

use std::io::{Cursor, Seek, Write};

use image::ImageBuffer;
use png::text_metadata::TEXtChunk;
use png::{BitDepth, ColorType};

use super::encoding::{Encoding, encoder_error};
use super::png_writer::Png;
use super::{Format, npy, picture};
use crate::color::nearest_srgb8;
use crate::renderer::{Element, OutputKind};
use crate::target::checked_area;
use crate::{Error, Result};

/// The pixels of one output, row by row from the top left.
#[derive(Clone, Copy)]
pub(crate) struct Plane<'a> {
    pub output: OutputKind,
    pub size: (u32, u32),
    pub values: Values<'a>,
}

/// Colour is in sRGB if it is bytes, and in linear light if it is floats. Its alpha is straight.
#[derive(Clone, Copy)]
pub(crate) enum Values<'a> {
    U8(&'a [u8]),
    F32(&'a [f32]),
    U32(&'a [u32]),
    I32(&'a [i32]),
}

impl<'a> Values<'a> {
    pub fn new(element: Element, words: &'a [u32]) -> Self {
        match element {
            Element::U8 => Self::U8(bytemuck::cast_slice(words)),
            Element::F32 => Self::F32(bytemuck::cast_slice(words)),
            Element::U32 => Self::U32(words),
            Element::I32 => Self::I32(bytemuck::cast_slice(words)),
        }
    }

    fn float(self, index: usize) -> f32 {
        match self {
            Self::U8(values) => values[index].into(),
            Self::F32(values) => values[index],
            Self::U32(values) => values[index] as f32,
            Self::I32(values) => values[index] as f32,
        }
    }
}

/// Where a file goes. As a trait object, it lets the encoders be compiled once.
pub(crate) trait WriteSeek: Write + Seek {}

impl<T: Write + Seek> WriteSeek for T {}

impl Format {
    /// The formats that can hold an output, by their extensions.
    pub(crate) fn holding(output: OutputKind) -> &'static [Self] {
        use Format::{Apng, Exr, Gif, Jpeg, Npy, Png, WebP};
        match (output.element(), output.channels()) {
            (Element::U8, _) => &[Png, Jpeg, WebP, Exr, Npy, Gif, Apng],
            // Pairs are offsets and coordinates, which have no range to scale to.
            (_, 2) => &[Npy, Exr],
            _ => &[Npy, Exr, Png],
        }
    }

    pub(crate) fn check_holds(self, output: OutputKind) -> Result<()> {
        let formats = Self::holding(output);
        if formats.contains(&self) {
            return Ok(());
        }
        let mut names = Vec::from_iter(formats.iter().map(Self::to_string));
        let last = names.pop().unwrap_or_default();
        let content = output.name().replace('_', " ");
        Err(self.cannot_hold(&content, &format!("{} or {last}", names.join(", "))))
    }
}

impl<'a> Plane<'a> {
    /// Colour is taken as floats if there are enough bytes for that.
    pub fn of_bytes(output: OutputKind, size: (u32, u32), bytes: &'a [u8]) -> Result<Self> {
        let count = checked_area(size.0, size.1)? * output.channels();
        let values = match (output.element(), bytemuck::try_cast_slice(bytes)) {
            (Element::U8, _) if bytes.len() == count => Values::U8(bytes),
            (Element::U8, Ok(words)) if words.len() == count => Values::new(Element::F32, words),
            (element, Ok(words)) if words.len() == count => Values::new(element, words),
            _ => {
                let (name, (width, height)) = (output.name(), size);
                return Err(Error::misuse(format!(
                    "these are not {width} × {height} pixels of {name}"
                )));
            }
        };
        Ok(Self { output, size, values })
    }

    pub fn to_bytes(self, encoding: impl Into<Encoding>) -> Result<Vec<u8>> {
        let mut bytes = Cursor::new(Vec::new());
        self.encode(encoding.into(), &mut bytes).map(|()| bytes.into_inner())
    }

    /// Converts a row or a tile at a time, so that there is no second copy of the picture.
    pub fn encode(self, encoding: Encoding, out: &mut dyn WriteSeek) -> Result<()> {
        let (format, channels) = (encoding.format, self.output.channels());
        format.check_holds(self.output)?;
        match (self.values, format) {
            (Values::U8(bytes), _) => {
                let picture = ImageBuffer::from_raw(self.size.0, self.size.1, bytes);
                let picture = picture.ok_or_else(|| Error::misuse("the picture is cut short"))?;
                picture::write(&picture, encoding, out)
            }
            (Values::F32(values), Format::Npy) => npy::write(self.size, channels, values, out),
            (Values::U32(values), Format::Npy) => npy::write(self.size, channels, values, out),
            (Values::I32(values), Format::Npy) => npy::write(self.size, channels, values, out),
            (Values::F32(_), Format::Exr) => self.exr(out),
            (Values::F32(depths), _) if channels == 1 => self.depth_png(depths, encoding, out),
            (Values::F32(vectors), _) if channels == 3 => self.vector_png(vectors, out),
            (Values::F32(_), _) => Err(format.cannot_hold("linear light", "EXR or NPY")),
            (Values::U32(values), _) => self.integers(values, u16::MAX, format, out),
            // In 16 bits, −1 takes the place of the largest number.
            (Values::I32(values), _) => self.integers(values, u16::MAX - 1, format, out),
        }
    }

    /// One channel goes into R, G and B alike. Of two, B is 0.
    fn exr(self, out: impl Write + Seek) -> Result<()> {
        use exr::prelude::{Image, SpecificChannels, Vec2, WritableImage};
        let (size, channels) =
            ((self.size.0 as usize, self.size.1 as usize), self.output.channels());
        let value = |index| self.values.float(index);
        let start = |Vec2(x, y): Vec2<usize>| (y * size.0 + x) * channels;
        if channels == 4 {
            // The format defines its colours as multiplied by alpha.
            let pixels = SpecificChannels::rgba(|at| {
                let [red, green, blue, alpha] = [0, 1, 2, 3].map(|part| value(start(at) + part));
                (red * alpha, green * alpha, blue * alpha, alpha)
            });
            Image::from_channels(size, pixels).write().non_parallel().to_buffered(out)
        } else {
            let pixels = SpecificChannels::rgb(|at| {
                <(f32, f32, f32)>::from([0, 1, 2].map(|part| match channels {
                    1 => value(start(at)),
                    _ if part < channels => value(start(at) + part),
                    _ => 0.0,
                }))
            });
            Image::from_channels(size, pixels).write().non_parallel().to_buffered(out)
        }
        .map_err(encoder_error)
    }

    fn depth_png(self, depths: &[f32], encoding: Encoding, out: impl Write) -> Result<()> {
        let scale = encoding.depth_scale;
        let deepest = f64::from(depths.iter().copied().fold(0.0, f32::max));
        if deepest * scale > f64::from(u16::MAX) {
            return Err(Error::limit(format!(
                "a depth of {deepest:.3} at a scale of {scale} does not fit in 16 bits: \
                 lower the depth scale, or use NPY or EXR"
            )));
        }
        let step =
            |&depth: &f32| ((f64::from(depth) * scale + 0.5) as u16).max((depth > 0.0).into());
        let mut png = Png::new(self.size, ColorType::Grayscale, BitDepth::Sixteen);
        png.info.uncompressed_latin1_text.push(TEXtChunk::new("depth_scale", scale.to_string()));
        png.write(depths, |depth| step(depth).to_be_bytes(), out)
    }

    /// Directions have −1 to 1 as 0 to 255, colours are in sRGB, and the rest have 0 to 1.
    fn vector_png(self, vectors: &[f32], out: impl Write) -> Result<()> {
        let bytes = |vector: &[f32; 3]| match self.output {
            _ if *vector == [0.0; 3] => [0; 3],
            OutputKind::Normals | OutputKind::CameraNormals => {
                vector.map(|x| (x * 127.5 + 128.0) as u8)
            }
            OutputKind::Albedo => vector.map(nearest_srgb8),
            _ => vector.map(|x| (x * 255.0 + 0.5) as u8),
        };
        Png::new(self.size, ColorType::Rgb, BitDepth::Eight).write(
            vectors.as_chunks().0,
            bytes,
            out,
        )
    }

    fn integers<T: Copy + Ord + Sync + Into<i64>>(
        self,
        values: &[T],
        most_in_png: u16,
        format: Format,
        out: impl Write + Seek,
    ) -> Result<()> {
        let largest = values.iter().copied().max().map_or(0, Into::into);
        match format {
            Format::Exr if largest <= 1 << f32::MANTISSA_DIGITS => self.exr(out),
            Format::Png if largest <= most_in_png.into() => {
                let png = Png::new(self.size, ColorType::Grayscale, BitDepth::Sixteen);
                png.write(values, |&value| (value.into() as u16).to_be_bytes(), out)
            }
            _ => Err(format.cannot_hold(&format!("the number {largest}"), "NPY")),
        }
    }
}

#[cfg(test)]
mod tests {
    use image::DynamicImage;

    use super::*;
    use crate::ErrorKind;

    fn encoded(output: OutputKind, width: u32, values: Values, format: Format) -> Result<Vec<u8>> {
        Plane { output, size: (width, 1), values }.to_bytes(format)
    }

    fn decoded(output: OutputKind, width: u32, values: Values, format: Format) -> DynamicImage {
        image::load_from_memory(&encoded(output, width, values, format).unwrap()).unwrap()
    }

    #[test]
    fn a_depth_png_keeps_zero_for_nothing_and_states_its_scale() {
        let depths = Values::F32(&[0.0, 0.0001, 1.2346]);
        let bytes = encoded(OutputKind::Depth, 3, depths, Format::Png).unwrap();
        assert_eq!(*image::load_from_memory(&bytes).unwrap().into_luma16(), [0, 1, 1235]);
        assert!(bytes.windows(16).any(|text| text == b"depth_scale\x001000"));
    }

    #[test]
    fn values_that_do_not_fit_are_refused() {
        let png = |output, values| encoded(output, 1, values, Format::Png);
        assert_eq!(
            png(OutputKind::Depth, Values::F32(&[66.0])).unwrap_err().kind(),
            ErrorKind::Limit
        );
        assert!(png(OutputKind::NodeIds, Values::U32(&[65_536])).is_err());
        assert!(png(OutputKind::Faces, Values::I32(&[65_535])).is_err());
        assert!(png(OutputKind::Motion, Values::F32(&[0.0, 0.0])).is_err());
    }

    #[test]
    fn vectors_map_to_the_usual_colours() {
        let png =
            |output, values| decoded(output, 2, Values::F32(values), Format::Png).into_bytes();
        assert_eq!(
            png(OutputKind::Normals, &[0.0, 0.0, 0.0, 0.0, -1.0, 1.0]),
            [0, 0, 0, 128, 0, 255]
        );
        let halves = &[0.0, 0.0, 0.0, 0.0, 0.5, 1.0];
        assert_eq!(png(OutputKind::Albedo, halves), [0, 0, 0, 0, 188, 255]);
        assert_eq!(png(OutputKind::Barycentrics, halves), [0, 0, 0, 0, 128, 255]);
    }

    #[test]
    fn pairs_and_signed_numbers_keep_their_values() {
        let exr = |output, values| decoded(output, 1, values, Format::Exr).into_rgb32f().into_raw();
        assert_eq!(exr(OutputKind::Motion, Values::F32(&[-3.5, 2.0])), [-3.5, 2.0, 0.0]);
        assert_eq!(exr(OutputKind::Faces, Values::I32(&[-1])), [-1.0; 3]);
        let faces = decoded(OutputKind::Faces, 2, Values::I32(&[-1, 7]), Format::Png);
        assert_eq!(*faces.into_luma16(), [65_535, 7]);
    }
}
