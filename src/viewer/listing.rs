//! The models or the pictures in one folder.

use std::fs;
use std::path::{Path, PathBuf};

use image::ImageFormat;

use crate::load::Loader;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Model,
    Sky,
    Background,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Item {
    /// First, so that folders sort before files.
    pub is_file: bool,
    /// The name in lower case.
    pub folded: String,
    pub name: String,
    pub path: PathBuf,
}

/// The folders and the files of one kind in `folder`, but for those whose names start with a dot.
pub(super) fn list(folder: &Path, kind: Kind) -> std::io::Result<Vec<Item>> {
    let is_offered = |path: &Path| match kind {
        Kind::Model => Loader::is_model_path(path),
        Kind::Sky | Kind::Background => {
            ImageFormat::from_path(path).is_ok_and(|format| format.reading_enabled())
        }
    };
    let mut items = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let (name, path) = (entry.file_name().to_string_lossy().into_owned(), entry.path());
        // Only a link needs a look of its own, which is slow on a network.
        let is_folder =
            entry.file_type().is_ok_and(|t| t.is_dir() || (t.is_symlink() && path.is_dir()));
        if !name.starts_with('.') && (is_folder || is_offered(&path)) {
            items.push(Item { is_file: !is_folder, folded: name.to_lowercase(), name, path });
        }
    }
    items.sort();
    Ok(items)
}
