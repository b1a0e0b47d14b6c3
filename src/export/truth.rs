//! Depth, normals and object ids.

use super::{Encoding, Format, Plane, Values};
use crate::Result;
use crate::renderer::{GroundTruth, OutputKind};

/// Encodes depths, with 0 where nothing is.
///
/// NPY holds float32, and EXR the same value in R, G and B. A 16-bit PNG holds the depth times
/// `png_scale`, rounded but at least 1, and states that scale in a text chunk named `depth_scale`.
///
/// # Errors
/// The format is another, or a scaled depth does not fit in 16 bits.
pub fn encode_depth(truth: &GroundTruth, format: Format, png_scale: f64) -> Result<Vec<u8>> {
    let encoding = Encoding { depth_scale: png_scale, ..format.into() };
    plane(truth, OutputKind::Depth, Values::F32(truth.depths())).to_bytes(encoding)
}

/// Encodes unit normals, with zeros where nothing is.
///
/// NPY and EXR hold them as they are. An 8-bit PNG holds (n + 1) / 2, and black where nothing is.
///
/// # Errors
/// The format is another.
pub fn encode_normals(truth: &GroundTruth, format: Format) -> Result<Vec<u8>> {
    plane(truth, OutputKind::Normals, Values::F32(bytemuck::cast_slice(truth.normals())))
        .to_bytes(format)
}

/// Encodes object ids, with 0 where nothing is.
///
/// NPY holds uint32, EXR the same float in R, G and B, and PNG 16-bit grey.
///
/// # Errors
/// The format is another, or cannot hold the largest id exactly.
pub fn encode_ids(truth: &GroundTruth, format: Format) -> Result<Vec<u8>> {
    plane(truth, OutputKind::NodeIds, Values::U32(truth.ids())).to_bytes(format)
}

fn plane<'a>(truth: &GroundTruth, output: OutputKind, values: Values<'a>) -> Plane<'a> {
    Plane { output, size: (truth.width(), truth.height()), values }
}
