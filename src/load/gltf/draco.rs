//! Primitives compressed with Draco.

use draco_core::{DataType, DecodeLimits, DecoderBuffer, ErrorKind, Mesh, MeshDecoder};

use super::File;
use super::accessor::normalize;
use super::json::Draco;
use crate::load::context::contain;
use crate::{Error, Result};

pub struct Decoded<'a> {
    mesh: Mesh,
    json: &'a Draco,
}

impl<'a> Decoded<'a> {
    pub fn new(json: &'a Draco, file: &File) -> Result<Self> {
        /// What the decoder holds for each face, with its corner table.
        const BYTES_PER_FACE: u64 = 64;
        let (_, bytes) = json.buffer_view.require(file.views, "buffer view")?;
        let limits = file.context.limits;
        let limits = DecodeLimits::default()
            .with_max_faces(limits.triangles.min(limits.decompressed_bytes / BYTES_PER_FACE))
            .with_max_points(limits.triangles.saturating_mul(3))
            .with_max_decoded_bytes(limits.decompressed_bytes);
        let mesh = contain("Draco", || {
            let (mut mesh, mut input) =
                (Mesh::new(), DecoderBuffer::new(bytes).with_limits(limits));
            match MeshDecoder::new().decode(&mut input, &mut mesh) {
                Ok(()) => Ok(mesh),
                Err(error) if error.kind() == ErrorKind::LimitExceeded => Err(Error::limit(error)),
                Err(error) => Err(Error::malformed(error).at("Draco data")),
            }
        })?;
        file.context.reserve(12 * mesh.num_faces() as u64)?;
        Ok(Self { mesh, json })
    }

    pub fn vertex_count(&self) -> usize {
        self.mesh.num_points()
    }

    /// `None` for a point cloud.
    pub fn indices(&self) -> Option<Vec<u32>> {
        let faces = self.mesh.faces();
        (!faces.is_empty()).then(|| faces.as_flattened().iter().map(|point| point.0).collect())
    }

    pub fn has(&self, name: &str) -> bool {
        self.json.attributes.contains_key(name)
    }

    /// Components that the attribute lacks are taken from `fill`.
    pub fn read<const N: usize>(
        &self,
        name: &str,
        normalized: bool,
        fill: [f32; N],
    ) -> Result<Vec<[f32; N]>> {
        let id = self.json.attributes.get(name).and_then(|id| u32::try_from(id.0?).ok());
        let attribute = id.and_then(|id| self.mesh.attribute_by_unique_id(id));
        let attribute = attribute.ok_or_else(|| Error::malformed("the Draco data lacks it"))?;
        let mut values = attribute.read_f32s(self.vertex_count(), N);
        match attribute.data_type() {
            _ if !normalized => {}
            DataType::Int8 => normalize(&mut values, i8::MAX.into()),
            DataType::Uint8 => normalize(&mut values, u8::MAX.into()),
            DataType::Int16 => normalize(&mut values, i16::MAX.into()),
            DataType::Uint16 => normalize(&mut values, u16::MAX.into()),
            _ => {}
        }
        let width = usize::from(attribute.num_components()).min(N);
        let complete = |&(mut element): &[f32; N]| {
            element[width..].copy_from_slice(&fill[width..]);
            element
        };
        Ok(values.as_chunks().0.iter().map(complete).collect())
    }
}
