//! Reads skyboxes: panoramas, unfolded cubes and sets of six faces.

mod names;
mod seams;
#[cfg(test)]
mod tests;

use std::io::Cursor;
use std::path::{Path, PathBuf};

use image::codecs::hdr::HdrDecoder;
use image::{DynamicImage, GenericImageView, ImageBuffer, ImageDecoder, Pixel};

use super::Loader;
use super::context::{Context, contain};
use super::images::image_error;
use super::limits::check_limit;
use crate::environment::SkyImage;
use crate::environment::image::Projection;
use crate::{Error, Result};

/// What an infinite pixel becomes: it overflowed a half float, and this is the largest of those.
const HALF_MAX: f32 = 65504.0;
/// Far above any sun, and low enough for sums over a whole picture to stay finite.
const BRIGHTEST: f32 = 1e12;

/// An unfolded cube: its columns and rows, and the cell of each face.
type Net = ([u32; 2], [[u32; 2]; 6]);

const HORIZONTAL_CROSS: Net = ([4, 3], [[2, 1], [0, 1], [1, 0], [1, 2], [1, 1], [3, 1]]);
const VERTICAL_CROSS: Net = ([3, 4], [[2, 1], [0, 1], [1, 0], [1, 2], [1, 1], [1, 3]]);
const ROW: Net = ([6, 1], [[0, 0], [1, 0], [2, 0], [3, 0], [4, 0], [5, 0]]);
const COLUMN: Net = ([1, 6], [[0, 0], [0, 1], [0, 2], [0, 3], [0, 4], [0, 5]]);

impl Loader<'_> {
    /// Reads a skybox: a panorama, an unfolded cube, a folder of six faces, or one of those faces.
    ///
    /// # Errors
    /// If a file cannot be read, is damaged or exceeds a limit, or a face is missing.
    pub fn sky(&self, path: impl AsRef<Path>) -> Result<SkyImage> {
        let path = path.as_ref();
        let context = Context::new(self, None);
        let read = || {
            if path.is_dir() {
                return read_faces(&names::set_in(path)?, &context);
            }
            match names::set_with(path) {
                Some(faces) => read_faces(&faces, &context),
                None => Ok(unfold(decode(&context.read(path)?, &context)?)),
            }
        };
        read().map(SkyImage).map_err(|error| error.in_file(path))
    }

    /// What [`sky`](Self::sky) reads for `path`: the path itself, or the six faces that it means.
    pub(crate) fn sky_files(path: impl AsRef<Path>) -> Vec<PathBuf> {
        let path = path.as_ref();
        let faces = if path.is_dir() { names::set_in(path).ok() } else { names::set_with(path) };
        faces.map_or_else(|| vec![path.to_owned()], Vec::from)
    }

    /// Reads a panorama or an unfolded cube from memory. `name` appears in messages.
    ///
    /// # Errors
    /// If the image is damaged or exceeds a limit.
    pub fn sky_from_bytes(&self, bytes: &[u8], name: impl AsRef<Path>) -> Result<SkyImage> {
        let context = Context::new(self, None);
        check_limit(bytes.len() as u64, self.limits.file_bytes, "bytes in one file")
            .and_then(|()| decode(bytes, &context))
            .map(|picture| SkyImage(unfold(picture)))
            .map_err(|error| error.in_file(name.as_ref()))
    }
}

fn read_faces(paths: &[PathBuf; 6], context: &Context) -> Result<Projection> {
    context.progress.add_total(paths.len());
    let decoded = context.pool.map(paths, |path| {
        let face = decode(&context.read(path)?, context).map_err(|error| error.in_file(path))?;
        context.progress.advance(1);
        match face.dimensions() {
            (width, height) if width == height => Ok(face),
            (width, height) => {
                let cause = format!("a face must be square, and this one is {width} × {height}");
                Err(Error::malformed(cause).in_file(path))
            }
        }
    });
    let mut faces: [DynamicImage; 6] = Default::default();
    for (face, decoded) in faces.iter_mut().zip(decoded) {
        *face = decoded?;
    }
    if faces.iter().any(|face| face.color() != faces[0].color()) {
        return Err(Error::malformed("some faces have a high dynamic range and some do not"));
    }
    // The bottom is seldom seen, and so is often saved small.
    let side = faces.iter().map(DynamicImage::width).fold(0, u32::max);
    for face in faces.iter_mut().filter(|face| face.width() < side) {
        context.admit_image((side, side), face.color().bytes_per_pixel())?;
        *face = match std::mem::take(face) {
            DynamicImage::ImageRgb32F(linear) => enlarge(&linear, side).into(),
            other => enlarge(&other.into_rgb8(), side).into(),
        };
    }
    Ok(cube(faces))
}

/// Repeats pixels, because `image`'s own resizing clamps them to 1.
fn enlarge<P: Pixel>(
    face: &ImageBuffer<P, Vec<P::Subpixel>>,
    side: u32,
) -> ImageBuffer<P, Vec<P::Subpixel>> {
    let source = |at: u32| (u64::from(at) * u64::from(face.width()) / u64::from(side)) as u32;
    ImageBuffer::from_fn(side, side, |x, y| face[(source(x), source(y))])
}

/// Tells an unfolded cube from a panorama by its proportions.
fn unfold(picture: DynamicImage) -> Projection {
    let (width, height) = picture.dimensions();
    let fits = |&([columns, rows], _): &Net| {
        let side = width / columns;
        // Crosses that were scaled are a pixel or two off.
        side > 0 && side == height / rows && (width % columns).max(height % rows) <= side / 16
    };
    let Some(net) = [HORIZONTAL_CROSS, VERTICAL_CROSS, ROW, COLUMN].into_iter().find(fits) else {
        if (width / 2).abs_diff(height) > height / 8 + 1 {
            log::warn!("a skybox of {width} × {height} is not 2:1, and is stretched to a panorama");
        }
        return Projection::Panorama(picture);
    };
    let ([columns, rows], cells) = net;
    let side = width / columns;
    let start = |cell: u32, length: u32, cells: u32| cell * side + cell * (length % cells) / cells;
    let mut faces = cells.map(|[column, row]| {
        picture.crop_imm(start(column, width, columns), start(row, height, rows), side, side)
    });
    if net == VERTICAL_CROSS {
        faces[5] = faces[5].rotate180();
    }
    cube(faces)
}

fn cube(mut faces: [DynamicImage; 6]) -> Projection {
    seams::close(&mut faces);
    Projection::Cube(Box::new(faces))
}

/// Decodes a picture to one of the two pixel types that [`Projection`] allows.
fn decode(bytes: &[u8], context: &Context) -> Result<DynamicImage> {
    let picture = if bytes.starts_with(b"#?") {
        contain("Radiance", || decode_radiance(bytes, context))?
    } else {
        context.decode_image(bytes)?
    };
    if !matches!(picture, DynamicImage::ImageRgb32F(_) | DynamicImage::ImageRgba32F(_)) {
        return Ok(picture.into_rgb8().into());
    }
    let mut linear = picture.into_rgb32f();
    for value in linear.iter_mut() {
        *value = match *value {
            f32::INFINITY => HALF_MAX,
            light if light > 0.0 => light.min(BRIGHTEST),
            _ => 0.0,
        };
    }
    Ok(linear.into())
}

/// Any program's name may follow the `#?`, which `image` allows only when told not to be strict.
fn decode_radiance(bytes: &[u8], context: &Context) -> Result<DynamicImage> {
    /// Run-length coding needs eight bytes for 127 pixels.
    const MOST_PIXELS_PER_BYTE: u64 = 16;
    let decoder = HdrDecoder::new_nonstrict(Cursor::new(bytes)).map_err(image_error)?;
    let (width, height) = decoder.dimensions();
    if u64::from(width) * u64::from(height) / MOST_PIXELS_PER_BYTE > bytes.len() as u64 {
        return Err(Error::malformed(format!(
            "the file is too short for {width} × {height} pixels"
        )));
    }
    context.admit_image((width, height), decoder.color_type().bytes_per_pixel())?;
    DynamicImage::from_decoder(decoder).map_err(image_error)
}
