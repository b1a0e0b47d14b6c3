//! Buffer views compressed with meshopt.

use bytemuck::{Pod, cast_slice_mut};
use optimesh::indexcodec::{self, IndexWrite};
use optimesh::{vertexcodec, vertexfilter};

use super::json::{Meshopt, Whole};
use crate::load::context::{Context, contain};
use crate::{Error, Result};

pub fn unpack(json: &Meshopt, source: &[u8], context: &Context) -> Result<Vec<u8>> {
    /// A block of 256 unchanging values still takes two bits for each byte of the stride.
    const BEST_RATIO: usize = 1024;
    let (Whole(count), Whole(stride)) = (json.count, json.byte_stride);
    let length = count.saturating_mul(stride);
    if length / BEST_RATIO > source.len() {
        let cause = format!("{} bytes of meshopt data cannot hold {count} elements", source.len());
        return Err(Error::malformed(cause));
    }
    context.reserve(length as u64)?;
    contain("meshopt", || match (json.mode.as_str(), stride) {
        ("ATTRIBUTES", 4..=256) if stride.is_multiple_of(4) => {
            // Words, since the filters need their alignment.
            let mut words = vec![0u32; length / 4];
            vertexcodec::decode_vertex_buffer(cast_slice_mut(&mut words), count, stride, source)
                .map_err(|_| damaged())?;
            undo_filter(json.filter.as_deref().unwrap_or("NONE"), stride, &mut words)?;
            Ok(bytemuck::pod_collect_to_vec(&words))
        }
        ("TRIANGLES" | "INDICES", 2) => unpack_indices::<u16>(json, source),
        ("TRIANGLES" | "INDICES", 4) => unpack_indices::<u32>(json, source),
        (mode, _) => Err(no_such("mode", mode, stride)),
    })
}

fn unpack_indices<T: IndexWrite + Pod>(json: &Meshopt, source: &[u8]) -> Result<Vec<u8>> {
    let mut indices = vec![T::zeroed(); json.count.0];
    let decoded = match json.mode.as_str() {
        "INDICES" => indexcodec::decode_index_sequence(&mut indices, source),
        _ if indices.len().is_multiple_of(3) => {
            indexcodec::decode_index_buffer(&mut indices, source)
        }
        _ => return Err(damaged()),
    };
    decoded.map(|()| bytemuck::pod_collect_to_vec(&indices)).map_err(|_| damaged())
}

fn undo_filter(filter: &str, stride: usize, words: &mut [u32]) -> Result<()> {
    match (filter, stride) {
        ("NONE", _) => {}
        ("OCTAHEDRAL", 4) => vertexfilter::decode_filter_oct8(cast_slice_mut(words)),
        ("OCTAHEDRAL", 8) => vertexfilter::decode_filter_oct16(cast_slice_mut(words)),
        ("QUATERNION", 8) => vertexfilter::decode_filter_quat(cast_slice_mut(words)),
        ("EXPONENTIAL", _) => vertexfilter::decode_filter_exp(words),
        ("COLOR", 4) => vertexfilter::decode_filter_color8(cast_slice_mut(words)),
        ("COLOR", 8) => vertexfilter::decode_filter_color16(cast_slice_mut(words)),
        _ => return Err(no_such("filter", filter, stride)),
    }
    Ok(())
}

fn damaged() -> Error {
    Error::malformed("the meshopt data is damaged")
}

fn no_such(what: &str, name: &str, stride: usize) -> Error {
    Error::malformed(format!("meshopt has no {what} `{name}` for a stride of {stride}"))
}
