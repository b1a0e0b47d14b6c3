//! Depth, normals and object ids.

use image::ExtendedColorType;
use png::text_metadata::TEXtChunk;
use png::{BitDepth, ColorType};

use super::picture::{Png, exr};
use super::{Format, npy};
use crate::renderer::GroundTruth;
use crate::{Error, Result};

const FORMATS: &str = "NPY, EXR or PNG";

/// Encodes depths, with 0 where nothing is.
///
/// NPY holds float32, and EXR the same value in R, G and B. A 16-bit PNG holds the depth times
/// `png_scale`, rounded but at least 1, and states that scale in a text chunk named `depth_scale`.
///
/// # Errors
/// The format is another, or a scaled depth does not fit in 16 bits.
pub fn encode_depth(truth: &GroundTruth, format: Format, png_scale: f64) -> Result<Vec<u8>> {
    depth_image((truth.width(), truth.height()), truth.depths(), format, png_scale)
}

fn depth_image(size: (u32, u32), depth: &[f32], format: Format, png_scale: f64) -> Result<Vec<u8>> {
    match format {
        Format::Npy => Ok(npy::encode(size, 1, depth)),
        Format::Exr => grey_exr(size, depth.iter().copied()),
        Format::Png => {
            let deepest = f64::from(depth.iter().copied().fold(0.0, f32::max));
            if deepest * png_scale > f64::from(u16::MAX) {
                return Err(Error::limit(format!(
                    "a depth of {deepest:.3} at a scale of {png_scale} does not fit in 16 bits: \
                     lower the depth scale, or use NPY or EXR"
                )));
            }
            let step = |&depth: &f32| {
                ((f64::from(depth) * png_scale + 0.5) as u16).max(u16::from(depth > 0.0))
            };
            let mut png = Png::new(size, ColorType::Grayscale, BitDepth::Sixteen);
            let scale = TEXtChunk::new("depth_scale", png_scale.to_string());
            png.info.uncompressed_latin1_text.push(scale);
            png.encode(&big_endian(depth.iter().map(step)))
        }
        _ => Err(format.cannot_hold("depth", FORMATS)),
    }
}

/// Encodes unit normals, with zeros where nothing is.
///
/// NPY and EXR hold them as they are. An 8-bit PNG holds (n + 1) / 2, and black where nothing is.
///
/// # Errors
/// The format is another.
pub fn encode_normals(truth: &GroundTruth, format: Format) -> Result<Vec<u8>> {
    normal_image((truth.width(), truth.height()), bytemuck::cast_slice(truth.normals()), format)
}

fn normal_image(size: (u32, u32), normals: &[f32], format: Format) -> Result<Vec<u8>> {
    match format {
        Format::Npy => Ok(npy::encode(size, 3, normals)),
        Format::Exr => exr(size, ExtendedColorType::Rgb32F, normals),
        Format::Png => {
            let colour = |normal: &[f32; 3]| match normal {
                [0.0, 0.0, 0.0] => [0; 3],
                _ => normal.map(|part| (part * 127.5 + 128.0) as u8),
            };
            let colours: Vec<_> = normals.as_chunks().0.iter().map(colour).collect();
            Png::new(size, ColorType::Rgb, BitDepth::Eight).encode(colours.as_flattened())
        }
        _ => Err(format.cannot_hold("normals", FORMATS)),
    }
}

/// Encodes object ids, with 0 where nothing is.
///
/// NPY holds uint32, EXR the same float in R, G and B, and PNG 16-bit grey.
///
/// # Errors
/// The format is another, or cannot hold the largest id exactly.
pub fn encode_ids(truth: &GroundTruth, format: Format) -> Result<Vec<u8>> {
    id_image((truth.width(), truth.height()), truth.ids(), format)
}

fn id_image(size: (u32, u32), ids: &[u32], format: Format) -> Result<Vec<u8>> {
    let largest = ids.iter().copied().max().unwrap_or(0);
    match format {
        Format::Npy => Ok(npy::encode(size, 1, ids)),
        Format::Exr if largest <= 1 << f32::MANTISSA_DIGITS => {
            grey_exr(size, ids.iter().map(|&id| id as f32))
        }
        Format::Png if largest <= u16::MAX.into() => {
            let png = Png::new(size, ColorType::Grayscale, BitDepth::Sixteen);
            png.encode(&big_endian(ids.iter().map(|&id| id as u16)))
        }
        Format::Exr | Format::Png => Err(format.cannot_hold(&format!("the id {largest}"), "NPY")),
        _ => Err(format.cannot_hold("ids", FORMATS)),
    }
}

fn grey_exr(size: (u32, u32), values: impl Iterator<Item = f32>) -> Result<Vec<u8>> {
    let grey: Vec<_> = values.map(|value| [value; 3]).collect();
    exr(size, ExtendedColorType::Rgb32F, grey.as_flattened())
}

fn big_endian(values: impl Iterator<Item = u16>) -> Vec<u8> {
    values.map(u16::to_be_bytes).collect::<Vec<_>>().into_flattened()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ErrorKind;

    #[test]
    fn a_depth_png_keeps_zero_for_nothing_and_states_its_scale() {
        let bytes = depth_image((3, 1), &[0.0, 0.0001, 1.2346], Format::Png, 1000.0).unwrap();
        assert_eq!(*image::load_from_memory(&bytes).unwrap().into_luma16(), [0, 1, 1235]);
        assert!(bytes.windows(16).any(|text| text == b"depth_scale\x001000"));
    }

    #[test]
    fn values_that_do_not_fit_are_refused() {
        assert_eq!(
            depth_image((1, 1), &[66.0], Format::Png, 1e3).unwrap_err().kind(),
            ErrorKind::Limit
        );
        assert!(id_image((1, 1), &[65_536], Format::Png).is_err());
    }

    #[test]
    fn normals_map_to_the_usual_colours() {
        let bytes = normal_image((2, 1), &[0.0, 0.0, 0.0, 0.0, -1.0, 1.0], Format::Png).unwrap();
        assert_eq!(*image::load_from_memory(&bytes).unwrap().into_rgb8(), [0, 0, 0, 128, 0, 255]);
    }
}
