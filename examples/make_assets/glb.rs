//! Just enough of a binary glTF writer for one model.

use std::io::Cursor;

use rastile::glam::Vec3;
use rastile::image::RgbImage;
use rastile::image::codecs::jpeg::JpegEncoder;
use rastile::image::codecs::png::{CompressionType, FilterType, PngEncoder};
use serde_json::{Value, json};

use crate::Result;
use crate::mesh::Mesh;

const FLOAT: u32 = 5126;
const UNSIGNED_SHORT: u32 = 5123;

pub struct Glb {
    document: Value,
    buffer: Vec<u8>,
}

impl Glb {
    pub fn new() -> Self {
        let document = json!({
            "asset": {"version": "2.0", "generator": "rastile make_assets"},
            "scene": 0,
        });
        Self { document, buffer: Vec::new() }
    }

    /// Adds a losslessly stored texture, and returns a material's reference to it.
    pub fn png(&mut self, image: &RgbImage) -> Result<Value> {
        let mut bytes = Vec::new();
        let (best, filter) = (CompressionType::Best, FilterType::Adaptive);
        image.write_with_encoder(PngEncoder::new_with_quality(&mut bytes, best, filter))?;
        Ok(self.texture(&bytes, "image/png"))
    }

    /// Adds a texture with too much grain to store losslessly.
    pub fn jpeg(&mut self, image: &RgbImage) -> Result<Value> {
        let mut bytes = Cursor::new(Vec::new());
        image.write_with_encoder(JpegEncoder::new_with_quality(&mut bytes, 92))?;
        Ok(self.texture(bytes.get_ref(), "image/jpeg"))
    }

    fn texture(&mut self, bytes: &[u8], mime_type: &str) -> Value {
        let view = self.view(bytes);
        let source = self.push("images", json!({"bufferView": view, "mimeType": mime_type}));
        json!({"index": self.push("textures", json!({"source": source}))})
    }

    /// Adds a node with one mesh, named after its material.
    pub fn part(&mut self, mesh: &Mesh, material: Value) {
        let position = self.accessor(&mesh.positions, "VEC3", FLOAT);
        let corners = mesh.positions.iter().copied();
        let accessor = &mut self.document["accessors"][position];
        accessor["min"] = json!(corners.clone().fold(Vec3::MAX, Vec3::min).to_array());
        accessor["max"] = json!(corners.fold(Vec3::MIN, Vec3::max).to_array());
        let normal = self.accessor(&mesh.normals, "VEC3", FLOAT);
        let mut attributes = json!({"POSITION": position, "NORMAL": normal});
        if !material["pbrMetallicRoughness"]["baseColorTexture"].is_null() {
            attributes["TEXCOORD_0"] = self.accessor(&mesh.uvs, "VEC2", FLOAT).into();
        }
        if !material["normalTexture"].is_null() {
            let tangents: Vec<_> = mesh.tangents.iter().map(|along| along.extend(1.0)).collect();
            attributes["TANGENT"] = self.accessor(&tangents, "VEC4", FLOAT).into();
        }
        let name = material["name"].clone();
        let primitive = json!({
            "attributes": attributes,
            "indices": self.accessor(&mesh.indices, "SCALAR", UNSIGNED_SHORT),
            "material": self.push("materials", material),
        });
        let mesh = self.push("meshes", json!({"name": name, "primitives": [primitive]}));
        self.push("nodes", json!({"name": name, "mesh": mesh}));
    }

    pub fn finish(mut self) -> Vec<u8> {
        let nodes = self.document["nodes"].as_array().map_or(0, Vec::len);
        self.push("scenes", json!({"nodes": (0..nodes).collect::<Vec<_>>()}));
        self.push("buffers", json!({"byteLength": self.buffer.len()}));
        let mut text = self.document.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let word = |value: usize| (value as u32).to_le_bytes();
        let length = 28 + text.len() + self.buffer.len();
        let head = [*b"glTF", word(2), word(length), word(text.len()), *b"JSON"];
        [head.as_flattened(), &text, &word(self.buffer.len()), b"BIN\0", &self.buffer].concat()
    }

    fn accessor<T: bytemuck::Pod>(&mut self, items: &[T], kind: &str, component: u32) -> usize {
        let accessor = json!({
            "bufferView": self.view(bytemuck::cast_slice(items)),
            "componentType": component,
            "count": items.len(),
            "type": kind,
        });
        self.push("accessors", accessor)
    }

    fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.buffer.len(), "byteLength": bytes.len()});
        self.buffer.extend(bytes);
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        self.push("bufferViews", view)
    }

    /// Appends to one of the document's lists, and returns the index.
    fn push(&mut self, list: &str, item: Value) -> usize {
        let mut items: Vec<Value> = self.document[list].as_array().cloned().unwrap_or_default();
        let index = items.len();
        items.push(item);
        self.document[list] = items.into();
        index
    }
}
