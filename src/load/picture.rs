//! Reads a picture that belongs to no model.

use std::io::Cursor;
use std::path::Path;

use image::{ImageDecoder, ImageReader};

use super::Loader;
use super::context::{Context, contain};
use crate::Result;
use crate::scene::Image;

impl Loader<'_> {
    /// Reads an image, such as a photograph for the background. It is turned upright if the camera
    /// was held another way.
    ///
    /// # Errors
    /// If the file cannot be read, is damaged or exceeds a limit.
    pub fn image(&self, path: impl AsRef<Path>) -> Result<Image> {
        let (path, context) = (path.as_ref(), Context::new(self, None));
        let bytes = context.read(path)?;
        let orientation = || {
            let reader = ImageReader::new(Cursor::new(&bytes[..])).with_guessed_format().ok()?;
            reader.into_decoder().ok()?.orientation().ok()
        };
        let upright = context.decode_image(&bytes).and_then(|mut pixels| {
            if let Some(orientation) = contain("image", || Ok(orientation()))? {
                pixels.apply_orientation(orientation);
            }
            Image::new(pixels)
        });
        upright.map_err(|error| error.in_file(path))
    }
}
