//! Builds small files, and checks what comes out of them.

mod cameras;
mod compression;
mod geometry;
mod materials;
mod motion;
mod mutation;
mod refusals;
mod sharing;
mod side_files;

use std::io::Cursor;
use std::sync::LazyLock;

use glam::{DVec3, Vec3};
use image::{DynamicImage, ImageFormat, RgbImage};
use serde_json::{Value, json};

use crate::load::Loader;
use crate::pool::Pool;
use crate::scene::{Moment, Scene};
use crate::{Error, Result};

static POOL: LazyLock<Pool> = LazyLock::new(|| Pool::new(2).unwrap());

const TRIANGLE: [f32; 9] = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0];
const PRIMITIVE: &str = "/meshes/0/primitives/0";

/// A component type and its code.
trait Number: bytemuck::Pod {
    const CODE: u32;
}

macro_rules! numbers {
    ($($type:ty = $code:literal),*) => { $(impl Number for $type { const CODE: u32 = $code; })* };
}
numbers!(i8 = 5120, u8 = 5121, i16 = 5122, u16 = 5123, u32 = 5125, f32 = 5126);

#[derive(Clone)]
struct Builder {
    json: Value,
    binary: Vec<u8>,
}

impl Builder {
    /// One node with one primitive, whose positions are accessor 0.
    fn with_positions<T: Number>(positions: &[T]) -> Self {
        let json = json!({
            "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{}]}], "buffers": [{}],
        });
        let mut builder = Self { json, binary: Vec::new() };
        builder.attribute("POSITION", "VEC3", positions);
        builder
    }

    fn triangle() -> Self {
        Self::with_positions(&TRIANGLE)
    }

    fn push(&mut self, array: &str, entry: Value) -> usize {
        let mut entries = self.json[array].as_array().cloned().unwrap_or_default();
        entries.push(entry);
        let index = entries.len() - 1;
        self.json[array] = entries.into();
        index
    }

    /// Sets members of the object that a JSON pointer names.
    fn set(&mut self, pointer: &str, members: Value) -> &mut Self {
        let object = self.json.pointer_mut(pointer).unwrap().as_object_mut().unwrap();
        object.extend(members.as_object().unwrap().clone());
        self
    }

    fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len()});
        self.binary.extend(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.push("bufferViews", view)
    }

    fn accessor<T: Number>(&mut self, shape: &str, values: &[T]) -> usize {
        let width = match shape {
            "SCALAR" => 1,
            "MAT4" => 16,
            _ => shape[3..].parse().unwrap(),
        };
        let (view, count) = (self.view(bytemuck::cast_slice(values)), values.len() / width);
        self.push(
            "accessors",
            json!({"bufferView": view, "componentType": T::CODE, "type": shape, "count": count}),
        )
    }

    fn attribute<T: Number>(&mut self, name: &str, shape: &str, values: &[T]) -> &mut Self {
        let accessor = self.accessor(shape, values);
        self.json.pointer_mut(PRIMITIVE).unwrap()["attributes"][name] = accessor.into();
        self
    }

    fn indices<T: Number>(&mut self, indices: &[T]) -> &mut Self {
        let accessor = self.accessor("SCALAR", indices);
        self.set(PRIMITIVE, json!({"indices": accessor}))
    }

    /// Adds a texture with an embedded image.
    fn texture(&mut self, encoded: &[u8]) -> usize {
        let view = self.view(encoded);
        let image = self.push("images", json!({"bufferView": view}));
        self.push("textures", json!({"source": image}))
    }

    fn material(&mut self, material: Value) -> &mut Self {
        let material = self.push("materials", material);
        self.set(PRIMITIVE, json!({"material": material}))
    }

    /// Makes texture 0 the base colour.
    fn painted(&mut self) -> &mut Self {
        self.material(json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}))
    }

    fn glb(&self) -> Vec<u8> {
        let mut text = self.json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let word = |value: usize| (value as u32).to_le_bytes();
        let (total, binary) = (28 + text.len() + self.binary.len(), &self.binary[..]);
        let header = [*b"glTF", word(2), word(total), word(text.len()), *b"JSON"];
        [header.as_flattened(), &text, &word(binary.len()), b"BIN\0", binary].concat()
    }

    fn try_load(&self) -> Result<Scene> {
        load(&self.glb())
    }

    fn load(&self) -> Scene {
        self.try_load().unwrap()
    }

    fn refusal(&self) -> Error {
        self.try_load().unwrap_err()
    }
}

fn loader() -> Loader<'static> {
    Loader::new(&POOL)
}

fn load(bytes: &[u8]) -> Result<Scene> {
    loader().model_from_bytes(bytes, "model.glb")
}

fn encoded(color: [u8; 3], format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    DynamicImage::from(RgbImage::from_pixel(2, 2, color.into()))
        .write_to(&mut bytes, format)
        .unwrap();
    bytes.into_inner()
}

fn png() -> Vec<u8> {
    encoded([200, 100, 50], ImageFormat::Png)
}

/// Every posed vertex, in the world.
fn vertices(scene: &Scene, moment: Option<f64>) -> Vec<DVec3> {
    scene
        .pose(moment.map(|seconds| Moment::new(0, seconds)), &POOL)
        .unwrap()
        .vertices(scene)
        .collect()
}

/// The first primitive's positions, corner by corner.
fn corners(scene: &Scene) -> Vec<Vec3> {
    let primitive = &scene.primitives[0];
    primitive.indices.iter().map(|&index| primitive.positions[index as usize]).collect()
}

#[track_caller]
fn assert_near(found: DVec3, expected: [f64; 3]) {
    assert!(found.abs_diff_eq(expected.into(), 1e-5), "{found} is not {expected:?}");
}

#[track_caller]
fn assert_says(message: impl ToString, words: &str) {
    assert!(message.to_string().contains(words), "`{}` lacks `{words}`", message.to_string());
}
