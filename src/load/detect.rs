//! Tells a file's format by its content, and failing that by its name.

use std::path::Path;

use super::stl;
use crate::{Error, Result};

/// How much of a file is looked at.
const HEAD_BYTES: usize = 4096;
const KNOWN: &str = "the formats read are glTF, GLB, OBJ, STL, PLY and 3MF";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Format {
    Gltf,
    Obj,
    Stl,
    Ply,
    ThreeMf,
}

impl Format {
    pub fn name(self) -> &'static str {
        match self {
            Self::Gltf => "glTF",
            Self::Obj => "OBJ",
            Self::Stl => "STL",
            Self::Ply => "PLY",
            Self::ThreeMf => "3MF",
        }
    }

    pub fn from_extension(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "gltf" | "glb" | "vrm" => Some(Self::Gltf),
            "obj" => Some(Self::Obj),
            "stl" => Some(Self::Stl),
            "ply" => Some(Self::Ply),
            "3mf" => Some(Self::ThreeMf),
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
            _ if bytes.starts_with(b"PK\x03\x04") => Some(Self::ThreeMf),
            _ if head.starts_with('{') && named != Some(Self::Stl) => Some(Self::Gltf),
            "ply" => Some(Self::Ply),
            "solid" => Some(Self::Stl),
            _ => None,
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
    const SIGNATURES: [(&[u8], &str); 13] = [
        (b"Kaydara FBX", "an FBX model"),
        (b"; FBX", "an FBX model"),
        (b"BLENDER-", "a Blender file"),
        (b"BLENDER_", "a Blender file"),
        (b"ISO-10303-21", "a STEP file"),
        (b"PXR-USDC", "a USD file"),
        (b"#usda", "a USD file"),
        (b"<?xml", "an XML document"),
        (b"%PDF-", "a PDF document"),
        (b"\x1F\x8B\x08", "a gzip archive"),
        (b"Rar!\x1A", "a RAR archive"),
        (b"\x89PNG", "a PNG image"),
        (b"\xFF\xD8\xFF", "a JPEG image"),
    ];
    SIGNATURES.iter().find(|(signature, _)| bytes.starts_with(signature)).map(|&(_, kind)| kind)
}

/// The start of the file as lower-case text.
pub(super) fn head(bytes: &[u8]) -> String {
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes[..bytes.len().min(HEAD_BYTES)]);
    text.trim_start().to_ascii_lowercase()
}
