//! Tells a file's format by its content, and failing that by its name.

use std::path::Path;

use super::archive::{self, Archive};
use super::soup::{HEAD_BYTES, Words, head};
use super::{Up, off, stl};
use crate::{Error, Result};

const KNOWN: &str = "the formats read are glTF, GLB, OBJ, STL, PLY, 3MF, FBX, COLLADA, USD and OFF";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Format {
    Gltf,
    Obj,
    Stl,
    Ply,
    ThreeMf,
    Fbx,
    Collada,
    Usd,
    Off,
}

impl Format {
    pub fn name(self) -> &'static str {
        match self {
            Self::Gltf => "glTF",
            Self::Obj => "OBJ",
            Self::Stl => "STL",
            Self::Ply => "PLY",
            Self::ThreeMf => "3MF",
            Self::Fbx => "FBX",
            Self::Collada => "COLLADA",
            Self::Usd => "USD",
            Self::Off => "OFF",
        }
    }

    /// The axis that replaces the one which the reader found, when the user asks for `up`.
    pub fn overriding_axis(self, up: Up) -> Option<Up> {
        match (up, self) {
            (Up::Auto, Self::Stl) => Some(Up::Z),
            (Up::Auto, _) => None,
            (axis, _) => Some(axis),
        }
    }

    #[cfg(not(all(feature = "fbx", feature = "usd")))]
    pub fn not_built(self, feature: &str) -> Error {
        let name = self.name();
        Error::unsupported(format!("this is {name}, and rastile was built without `{feature}`"))
    }

    pub fn from_extension(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "gltf" | "glb" | "vrm" => Some(Self::Gltf),
            "obj" => Some(Self::Obj),
            "stl" => Some(Self::Stl),
            "ply" => Some(Self::Ply),
            "3mf" => Some(Self::ThreeMf),
            "fbx" => Some(Self::Fbx),
            "dae" | "zae" => Some(Self::Collada),
            "usd" | "usda" | "usdc" | "usdz" => Some(Self::Usd),
            "off" => Some(Self::Off),
            _ => None,
        }
    }

    pub fn detect(bytes: &[u8], path: &Path) -> Result<Self> {
        // The header of a binary STL may hold anything, so its length is tested first.
        if stl::has_exact_length(bytes) && !bytes.starts_with(b"glTF") {
            return Ok(Self::Stl);
        }
        if let Some(cause) = wrong_kind(bytes) {
            return Err(Error::malformed(cause));
        }
        let (head, named) = (head(bytes), Self::from_extension(path));
        let first_word = head.split_whitespace().next().unwrap_or_default();
        let by_content = match first_word {
            _ if bytes.starts_with(b"glTF") => Some(Self::Gltf),
            _ if bytes.starts_with(archive::SIGNATURE) => Some(Self::of_archive(bytes)),
            _ if bytes.starts_with(b"Kaydara FBX") || is_text_fbx(&head) => Some(Self::Fbx),
            _ if bytes.starts_with(b"PXR-USDC") || first_word == "#usda" => Some(Self::Usd),
            _ if head.starts_with('<')
                && (head.contains("<collada") || named == Some(Self::Collada)) =>
            {
                Some(Self::Collada)
            }
            _ if head.starts_with('{') && named != Some(Self::Stl) => Some(Self::Gltf),
            "ply" => Some(Self::Ply),
            "solid" => Some(Self::Stl),
            _ => is_off(&head).then_some(Self::Off),
        };
        if by_content.is_none()
            && let Some(kind) = foreign_kind(bytes)
        {
            return Err(Error::unsupported(format!("this is {kind}; {KNOWN}")));
        }
        let is_obj_line = |line: &str| {
            matches!(line.split_whitespace().next(), Some("v" | "vn" | "vt" | "mtllib"))
        };
        (by_content.or(named).or_else(|| head.lines().any(is_obj_line).then_some(Self::Obj)))
            .ok_or_else(|| {
                Error::unsupported(format!("this is not a known kind of model; {KNOWN}"))
            })
    }

    /// An archive that holds no other model is left to the 3MF reader, which says what is wrong.
    fn of_archive(bytes: &[u8]) -> Self {
        let Ok(archive) = Archive::open(bytes) else { return Self::ThreeMf };
        let kinds: [(&[&str], _); 3] = [
            (&["model"], Self::ThreeMf),
            (&["usd", "usda", "usdc"], Self::Usd),
            (&["dae"], Self::Collada),
        ];
        let held = kinds.into_iter().find(|(extensions, _)| archive.first_of(extensions).is_some());
        held.map_or(Self::ThreeMf, |(_, format)| format)
    }
}

fn is_text_fbx(head: &str) -> bool {
    let mut statements = head.lines().map(str::trim).filter(|line| !line.starts_with(';'));
    head.starts_with("; fbx")
        || statements
            .find(|line| !line.is_empty())
            .is_some_and(|it| it.starts_with("fbxheaderextension:"))
}

fn is_off(head: &str) -> bool {
    let mut words = Words::new(head.as_bytes());
    words.skip_blank_lines();
    off::Layout::of_keyword(words.word()).is_some()
}

/// Explains a file that is only a placeholder for the one that was wanted.
pub(super) fn wrong_kind(bytes: &[u8]) -> Option<&'static str> {
    let head = head(bytes);
    let starts = |signatures: &[&str]| signatures.iter().any(|s| head.starts_with(s));
    if head.is_empty() && bytes.len() <= HEAD_BYTES {
        Some("the file is empty")
    } else if starts(&["version https://git-lfs"]) {
        Some("this is a Git LFS pointer, not the file itself; run `git lfs pull`")
    } else if starts(&["<"]) && (head.contains("<!doctype html") || head.contains("<html")) {
        Some("this is a saved web page, not the file itself; download the raw file")
    } else if bytes.starts_with(b"\0\x05\x16\x07") {
        Some("this is a macOS resource file, not the file itself")
    } else {
        None
    }
}

fn foreign_kind(bytes: &[u8]) -> Option<&'static str> {
    const SIGNATURES: [(&[u8], &str); 9] = [
        (b"BLENDER-", "a Blender file"),
        (b"BLENDER_", "a Blender file"),
        (b"ISO-10303-21", "a STEP file"),
        (b"<?xml", "an XML document"),
        (b"%PDF-", "a PDF document"),
        (b"\x1F\x8B\x08", "a gzip archive"),
        (b"Rar!\x1A", "a RAR archive"),
        (b"\x89PNG", "a PNG image"),
        (b"\xFF\xD8\xFF", "a JPEG image"),
    ];
    SIGNATURES.iter().find(|(signature, _)| bytes.starts_with(signature)).map(|&(_, kind)| kind)
}

/// What a model takes to parse, besides its file and what its reader reserves. The factors are a
/// little above the peaks measured on plain meshes and clouds.
pub(super) fn parsing_memory(bytes: &[u8], path: &Path) -> u64 {
    let is_binary = bytes[bytes.len() / 2..].iter().take(1024).any(|&byte| byte == 0);
    let factor = match (Format::detect(bytes, path), is_binary) {
        (Ok(Format::Gltf | Format::ThreeMf) | Err(_), _) => 0,
        (Ok(Format::Stl), false) => 1,
        (Ok(Format::Stl), true) => 2,
        (Ok(_), false) => 4,
        (Ok(_), true) => 6,
    };
    factor * bytes.len() as u64
}
