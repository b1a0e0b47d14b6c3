//! What the header of an image file tells.

use std::fs::File;
use std::io::{Cursor, Read};
use std::path::Path;

use image::{ImageFormat, ImageReader};

/// The width and height of an image whose name gives its format.
///
/// It decodes from memory, as the loader does. `image::image_dimensions` reads from a file, and so
/// would compile every decoder a second time.
pub(crate) fn image_size(path: &Path) -> Option<(u32, u32)> {
    let format = ImageFormat::from_path(path).ok()?;
    let (mut file, mut bytes) = (File::open(path).ok()?, Vec::new());
    // A header is mostly at the start, but TIFF's may be at the end.
    [1 << 16, 1 << 20, 1 << 30].into_iter().find_map(|more| {
        (&mut file).take(more).read_to_end(&mut bytes).ok()?;
        ImageReader::with_format(Cursor::new(&bytes[..]), format).into_dimensions().ok()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_size_is_found_in_files_longer_than_the_first_read() {
        let (folder, mut random) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(1));
        let noise = image::RgbImage::from_fn(500, 300, |_, _| [0; 3].map(|_| random.u8(..)).into());
        let noise = image::DynamicImage::from(noise);
        let light = noise.to_rgb32f().into();
        for name in ["a.png", "a.jpg", "a.webp", "a.tiff", "a.tga", "a.bmp", "a.exr", "a.hdr"] {
            let path = folder.path().join(name);
            if name == "a.exr" || name == "a.hdr" { &light } else { &noise }.save(&path).unwrap();
            assert!(path.metadata().unwrap().len() > 1 << 16, "{name}");
            assert_eq!(image_size(&path), Some((500, 300)), "{name}");
            std::fs::write(&path, "no").unwrap();
            assert_eq!(image_size(&path), None, "{name}");
        }
    }
}
