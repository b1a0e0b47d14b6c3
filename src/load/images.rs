//! Decodes images within the limits, each as its own pool task.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::io::Cursor;
use std::path::PathBuf;

use image::{
    ColorType, DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, RgbImage,
    RgbaImage,
};

use super::archive::Archive;
use super::context::{Context, contain};
use super::detect::wrong_kind;
use super::ktx2;
use crate::color::nearest_srgb8;
use crate::scene::{Channels, Material, eight_bit};
use crate::{Error, Result};

/// Where a texture's encoded bytes are.
pub(super) enum ImageSource<'a> {
    /// A file that [`Context::find`] returned.
    File(PathBuf),
    /// Bytes inside the model, and what to call them in a warning.
    Embedded { name: String, bytes: Cow<'a, [u8]> },
    /// Why there are none.
    Missing(Error),
}

impl From<Result<PathBuf>> for ImageSource<'_> {
    fn from(found: Result<PathBuf>) -> Self {
        found.map_or_else(Self::Missing, Self::File)
    }
}

impl ImageSource<'_> {
    pub fn encoded_size(&self) -> u64 {
        match self {
            Self::File(path) => path.metadata().map_or(0, |metadata| metadata.len()),
            Self::Embedded { bytes, .. } => bytes.len() as u64,
            Self::Missing(_) => 0,
        }
    }
}

impl<B: AsRef<[u8]> + Clone> Archive<B> {
    /// Unpacks a texture. Only a limit or cancellation is an error.
    pub fn image(&self, entry: usize, context: &Context) -> Result<ImageSource<'static>> {
        match self.read(entry, context) {
            Ok(bytes) => {
                Ok(ImageSource::Embedded { name: self.name(entry).to_owned(), bytes: bytes.into() })
            }
            Err(e) if e.is_fatal() => Err(e),
            Err(error) => Ok(ImageSource::Missing(error)),
        }
    }
}

/// What a texture holds. Floats are linear either way, but eight bits hold colours as sRGB.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Content {
    Color,
    /// Such as normals or roughness.
    Numbers,
}

impl Content {
    /// Of each of `count` images. One that any material reads as a colour is a colour.
    pub fn of_images(materials: &[Material<usize>], count: usize) -> Vec<Self> {
        let mut contents = vec![Self::Numbers; count];
        for (map, texture) in materials.iter().flat_map(|material| &material.textures) {
            if map.channels() == Channels::Color {
                contents[texture.image] = Self::Color;
            }
        }
        contents
    }
}

impl Context<'_> {
    /// Decodes textures to eight bits a channel, for `Scene::set_images`. One that is missing or
    /// damaged is a warning and `None`; only a limit or cancellation is an error.
    pub fn decode_textures(&self, sources: &[ImageSource]) -> Result<Vec<Option<DynamicImage>>> {
        self.decode_maps(sources, |_| Content::Color)
    }

    /// The same, for images of which some may not be colours. `content` takes an image's index.
    pub fn decode_maps(
        &self,
        sources: &[ImageSource],
        content: impl Fn(usize) -> Content + Sync,
    ) -> Result<Vec<Option<DynamicImage>>> {
        let mut images = vec![None; sources.len()];
        let mut tasks: Vec<_> = sources.iter().zip(images.iter_mut().enumerate()).collect();
        // Largest first, so that no thread is left with a long decode at the end.
        tasks.sort_by_cached_key(|(source, _)| Reverse(source.encoded_size()));
        self.run_each(&mut tasks, |(source, (index, image))| {
            self.decode_map(source, content(*index)).map(|decoded| **image = decoded)
        })?;
        Ok(images)
    }

    /// One of [`decode_maps`](Self::decode_maps).
    pub fn decode_map(
        &self,
        source: &ImageSource,
        content: Content,
    ) -> Result<Option<DynamicImage>> {
        let skip = |cause: &Error| {
            self.warn(format_args!("a texture is left out: {cause}"));
            Ok(None)
        };
        let decode = |bytes: &[u8]| {
            let image = self.decode_image(bytes)?;
            let is_linear = matches!(image.color(), ColorType::Rgb32F | ColorType::Rgba32F);
            let is_exr = image::guess_format(bytes).is_ok_and(|kind| kind == ImageFormat::OpenExr);
            Ok(match content {
                Content::Color if is_linear => srgb_from_light(image, is_exr),
                _ => eight_bit(image),
            })
        };
        let decoded: Result<_> = match source {
            ImageSource::File(path) => (self.read(path))
                .and_then(|bytes| decode(&bytes))
                .map_err(|error| error.in_file(path)),
            ImageSource::Embedded { name, bytes } => decode(bytes).map_err(|e| e.at(name)),
            ImageSource::Missing(cause) => return skip(cause),
        };
        match decoded {
            Ok(image) => Ok(Some(image)),
            Err(error) if error.is_fatal() => Err(error),
            Err(error) => skip(&error),
        }
    }

    /// Decodes an image by its content, at the depth it was saved in.
    pub fn decode_image(&self, bytes: &[u8]) -> Result<DynamicImage> {
        if bytes.starts_with(ktx2::SIGNATURE) {
            return contain("KTX2", || ktx2::decode(bytes, self));
        }
        // TGA is the one format without a signature.
        let format = match image::guess_format(bytes) {
            Ok(format) => format,
            Err(_) if looks_like_tga(bytes) => ImageFormat::Tga,
            Err(_) => {
                let cause = wrong_kind(bytes).unwrap_or("this is not an image in a known format");
                return Err(Error::malformed(cause));
            }
        };
        contain("image", || {
            let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
            let mut limits = image::Limits::no_limits();
            limits.max_alloc = Some(self.limits.decompressed_bytes);
            reader.limits(limits);
            let decoder = reader.into_decoder().map_err(image_error)?;
            self.admit_image(decoder.dimensions(), decoder.color_type().bytes_per_pixel())?;
            check_backed(decoder.dimensions(), format, bytes.len())?;
            DynamicImage::from_decoder(decoder).map_err(image_error)
        })
    }
}

fn srgb_from_light(image: DynamicImage, is_premultiplied: bool) -> DynamicImage {
    let (width, height) = (image.width(), image.height());
    if !image.color().has_alpha() {
        let light = image.into_rgb32f();
        return RgbImage::from_fn(width, height, |x, y| light[(x, y)].0.map(nearest_srgb8).into())
            .into();
    }
    let light = image.into_rgba32f();
    let pixel = |x, y| {
        let [red, green, blue, alpha] = light[(x, y)].0;
        let share = if is_premultiplied && alpha > 0.0 { alpha.min(1.0) } else { 1.0 };
        let [red, green, blue] = [red, green, blue].map(|channel| nearest_srgb8(channel / share));
        [red, green, blue, (alpha * 255.0 + 0.5) as u8].into()
    };
    RgbaImage::from_fn(width, height, pixel).into()
}

/// Refuses a size that the file is too short to hold. WebP has no such bound.
fn check_backed((width, height): (u32, u32), format: ImageFormat, length: usize) -> Result<()> {
    /// Deflate at its best, on one bit a pixel.
    const MOST_PIXELS_PER_BYTE: u64 = 1032 * 8;
    let least_length = u64::from(width) * u64::from(height) / MOST_PIXELS_PER_BYTE;
    if format != ImageFormat::WebP && least_length > length as u64 {
        return Err(Error::malformed(format!(
            "{length} bytes cannot hold {width} × {height} pixels"
        )));
    }
    Ok(())
}

fn looks_like_tga(bytes: &[u8]) -> bool {
    matches!(bytes, [_, 0 | 1, 1..=3 | 9..=11, ..])
        && matches!(bytes.get(16), Some(8 | 15 | 16 | 24 | 32))
}

pub(super) fn image_error(error: ImageError) -> Error {
    match error {
        ImageError::Limits(_) => Error::limit(error),
        ImageError::Unsupported(_) => Error::unsupported(error),
        _ => Error::malformed(error),
    }
}
