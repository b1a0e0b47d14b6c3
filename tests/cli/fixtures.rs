//! A scratch folder with models in it, and ways to read what the program writes there.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use rastile::image::RgbaImage;
use serde_json::{Value, json};

/// A box from (−1, −0.5, −0.25) to (1, 0.5, 0.25).
pub const BOX: &str = "o box\nv -1 -.5 -.25\nv 1 -.5 -.25\nv 1 .5 -.25\nv -1 .5 -.25\n\
    v -1 -.5 .25\nv 1 -.5 .25\nv 1 .5 .25\nv -1 .5 .25\ns off\n\
    f 5 6 7 8\nf 4 3 2 1\nf 2 3 7 6\nf 1 5 8 4\nf 4 8 7 3\nf 1 2 6 5\n";

/// Holds `box.obj` and `slide.gltf` from the start.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write("box.obj", BOX);
        folder.write("slide.gltf", slide().to_string());
        let floats: [f32; 17] = [
            0., 0., 0., 0., 1., 0., 1., 0., 0., /* times */ 0., 2., /* places */ 0., 0.,
            0., 4., 0., 0.,
        ];
        folder.write("slide.bin", floats.map(f32::to_le_bytes).as_flattened());
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        rastile::export::write(self.path(name), content.as_ref()).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap_or_else(|cause| panic!("{name}: {cause}"))
    }

    /// The program, with arguments that are split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_rastile"));
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        command
    }

    /// Returns standard output of a run that must succeed without a warning.
    pub fn run(&self, arguments: &str) -> Vec<u8> {
        let output = self.with_input(arguments, b"");
        assert_eq!(String::from_utf8_lossy(&output.stderr), "", "{arguments}");
        assert!(output.status.success(), "{arguments}");
        output.stdout
    }

    /// Returns standard error of a run that must end with `status` and print no result.
    pub fn message(&self, status: i32, arguments: &str) -> String {
        let output = self.with_input(arguments, b"");
        let message = String::from_utf8_lossy(&output.stderr).into_owned();
        assert_eq!(output.status.code(), Some(status), "{arguments}: {message}");
        assert!(output.stdout.is_empty() && !message.contains("panicked"), "{message}");
        message
    }

    pub fn with_input(&self, arguments: &str, input: &[u8]) -> Output {
        let mut command = self.command(arguments);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        child.stdin.take().unwrap().write_all(input).unwrap();
        child.wait_with_output().unwrap()
    }

    /// What `render` draws with these arguments, at 64 × 48 unless they say otherwise.
    pub fn draw(&self, arguments: &str) -> RgbaImage {
        decode(&self.run(&format!("render --size 64x48 {arguments} -o -")))
    }

    pub fn picture(&self, name: &str) -> RgbaImage {
        decode(&self.read(name))
    }

    pub fn json(&self, name: &str) -> Value {
        serde_json::from_slice(&self.read(name)).unwrap()
    }

    /// The numbers of a NumPy file whose header must state this type and shape.
    pub fn array<T: bytemuck::Pod>(&self, name: &str, kind: &str, shape: &str) -> Vec<T> {
        let bytes = self.read(name);
        let (header, data) = bytes[10..].split_at(u16::from_le_bytes([bytes[8], bytes[9]]).into());
        let header = str::from_utf8(header).unwrap();
        assert!(header.contains(kind) && header.contains(shape), "{header}");
        bytemuck::pod_collect_to_vec(data)
    }

    /// Every file directly in a folder, but for temporary ones that a kill left.
    pub fn contents(&self, name: &str) -> BTreeMap<String, Vec<u8>> {
        let name_of = |path: &Path| path.file_name().unwrap().to_string_lossy().into_owned();
        let paths = fs::read_dir(self.path(name)).into_iter().flatten().map(|e| e.unwrap().path());
        let paths = paths.filter(|path| !name_of(path).starts_with(".rastile-"));
        paths.map(|path| (name_of(&path), fs::read(&path).unwrap())).collect()
    }
}

pub fn decode(bytes: &[u8]) -> RgbaImage {
    rastile::image::load_from_memory(bytes).unwrap().into_rgba8()
}

/// The left, top, right and bottom edges of what is not transparent.
pub fn extent(picture: &RgbaImage) -> [u32; 4] {
    let covered = picture.enumerate_pixels().filter(|(.., pixel)| pixel[3] > 0);
    let boxes = covered.map(|(x, y, _)| [x, y, x + 1, y + 1]);
    let union =
        |a: [u32; 4], b: [u32; 4]| [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])];
    boxes.reduce(union).expect("the picture should show something")
}

pub fn has_margin(picture: &RgbaImage) -> bool {
    let [left, top, right, bottom] = extent(picture);
    left > 0 && top > 0 && right < picture.width() && bottom < picture.height()
}

/// Two one-sided triangles that face −Z. One slides 4 units along +X in 2 seconds. There is an
/// orthographic camera in front of them, and a variant that makes them green.
fn slide() -> Value {
    let accessor = |offset, count, kind| json!({"bufferView": 0, "byteOffset": offset, "componentType": 5126, "count": count, "type": kind});
    let paint = |colour: [f32; 4]| json!({"pbrMetallicRoughness": {"baseColorFactor": colour}});
    json!({
        "asset": {"version": "2.0"},
        "extensionsUsed": ["KHR_materials_variants"],
        "extensions": {"KHR_materials_variants": {"variants": [{"name": "green"}]}},
        "scenes": [{"nodes": [0, 1, 2]}],
        "nodes": [
            {"name": "moving \"one\"", "mesh": 0},
            {"name": "still", "mesh": 0, "translation": [0, 0.25, 0.5]},
            {"camera": 0, "translation": [0, 0, -3], "rotation": [0, 1, 0, 0]},
        ],
        "cameras": [{
            "name": "plan", "type": "orthographic",
            "orthographic": {"xmag": 2, "ymag": 2, "znear": 0.1, "zfar": 9},
        }],
        "meshes": [{"primitives": [{
            "attributes": {"POSITION": 0}, "material": 0,
            "extensions": {"KHR_materials_variants": {"mappings": [{"material": 1, "variants": [0]}]}},
        }]}],
        "materials": [paint([1.0, 0.0, 0.0, 1.0]), paint([0.0, 1.0, 0.0, 1.0])],
        "animations": [{
            "name": "slide",
            "samplers": [{"input": 1, "output": 2}],
            "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}],
        }],
        "accessors": [accessor(0, 3, "VEC3"), accessor(36, 2, "SCALAR"), accessor(44, 2, "VEC3")],
        "bufferViews": [{"buffer": 0, "byteLength": 68}],
        "buffers": [{"uri": "slide.bin", "byteLength": 68}],
    })
}
