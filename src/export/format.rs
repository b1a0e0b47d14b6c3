//! The formats that can be written, and their extensions.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use crate::{Error, Result};

/// A file format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// PNG: 8 bits for colour and normals, 16 for depth and ids.
    Png,
    /// JPEG. It has no alpha, so what is transparent comes out white.
    Jpeg,
    /// Lossless WebP.
    WebP,
    /// OpenEXR with 32-bit floats.
    Exr,
    /// A NumPy array.
    Npy,
    /// GIF, still or animated, with 256 dithered colours a frame.
    Gif,
    /// Animated PNG.
    Apng,
}

const EXTENSIONS: [(&str, Format); 8] = [
    ("png", Format::Png),
    ("jpg", Format::Jpeg),
    ("jpeg", Format::Jpeg),
    ("webp", Format::WebP),
    ("exr", Format::Exr),
    ("npy", Format::Npy),
    ("gif", Format::Gif),
    ("apng", Format::Apng),
];

impl Format {
    /// The format that a path's extension names, in either letter case.
    ///
    /// # Errors
    /// The extension is missing or unknown.
    pub fn of(path: &Path) -> Result<Self> {
        let extension = path.extension().unwrap_or_default().to_string_lossy();
        extension.parse().map_err(|error: Error| error.in_file(path))
    }

    /// Whether one file holds many frames.
    pub fn is_animated(self) -> bool {
        matches!(self, Self::Gif | Self::Apng)
    }

    pub(crate) fn cannot_hold(self, content: &str, instead: &str) -> Error {
        Error::misuse(format!("{self} cannot hold {content}: use {instead}"))
    }
}

impl FromStr for Format {
    type Err = Error;

    /// Reads an extension without its dot.
    fn from_str(text: &str) -> Result<Self> {
        let known = EXTENSIONS.iter().find(|(extension, _)| extension.eq_ignore_ascii_case(text));
        known.map(|&(_, format)| format).ok_or_else(|| {
            let all = EXTENSIONS.map(|(extension, _)| extension).join(", ");
            Error::misuse(format!("the extension must be one of {all}"))
        })
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Png => "PNG",
            Self::Jpeg => "JPEG",
            Self::WebP => "WebP",
            Self::Exr => "EXR",
            Self::Npy => "NPY",
            Self::Gif => "GIF",
            Self::Apng => "APNG",
        })
    }
}
