//! The models and skies that the pickers offer.

use std::fs;
use std::path::{Path, PathBuf};

use image::ImageFormat;

use crate::batch::{Sky, Source};
use crate::{Error, Result};

/// One line of a picker.
pub(super) struct Entry<S> {
    pub name: String,
    /// `None` for what is embedded.
    pub path: Option<PathBuf>,
    pub source: S,
}

/// The models in `paths`, and then the embedded one.
pub(super) fn models(paths: &[PathBuf]) -> Result<Vec<Entry<()>>> {
    let mut entries = Vec::new();
    for path in paths {
        entries.extend(Source::find(path)?.iter().map(|found| on_disk(found.path(), ())));
    }
    entries.push(Entry { name: "Rocket".into(), path: None, source: () });
    Ok(told_apart(entries))
}

/// `first`, the embedded skies, and what is in `folders`, each only once.
pub(super) fn skies(first: &Sky, folders: &[PathBuf]) -> Result<Vec<Entry<Sky>>> {
    let mut others = vec![Sky::Studio, Sky::Outdoors];
    for folder in folders {
        let found = skies_in(folder).map_err(|cause| Error::from(cause).in_file(folder))?;
        others.extend(found.into_iter().map(Sky::Path));
    }
    others.retain(|sky| sky != first);
    let entry = |source: Sky| match &source {
        Sky::Studio => Entry { name: "Studio".into(), path: None, source },
        Sky::Outdoors => Entry { name: "Outdoors".into(), path: None, source },
        Sky::Path(path) => on_disk(path, source.clone()),
    };
    Ok(told_apart(std::iter::once(first.clone()).chain(others).map(entry).collect()))
}

fn skies_in(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
    let mut paths = paths.collect::<std::io::Result<Vec<_>>>()?;
    paths.retain(|path| {
        let is_image = ImageFormat::from_path(path).is_ok_and(|format| format.reading_enabled());
        !last_parts(path, 1).starts_with('.') && (is_image || path.is_dir())
    });
    paths.sort();
    Ok(paths)
}

fn on_disk<S>(path: &Path, source: S) -> Entry<S> {
    Entry { name: last_parts(path, 1), path: Some(path.to_owned()), source }
}

fn last_parts(path: &Path, count: usize) -> String {
    let before = path.components().count().saturating_sub(count);
    PathBuf::from_iter(path.components().skip(before)).display().to_string()
}

/// Puts the folder before each name that occurs twice, as `scene.gltf` often does.
fn told_apart<S>(mut entries: Vec<Entry<S>>) -> Vec<Entry<S>> {
    let mut uses = std::collections::HashMap::<String, usize>::new();
    entries.iter().for_each(|entry| *uses.entry(entry.name.clone()).or_default() += 1);
    for entry in &mut entries {
        if let Some(path) = entry.path.as_deref().filter(|_| uses[&entry.name] > 1) {
            entry.name = last_parts(path, 2);
        }
    }
    entries
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names<S>(entries: Result<Vec<Entry<S>>>) -> Vec<String> {
        entries.unwrap().into_iter().map(|entry| entry.name.replace('\\', "/")).collect()
    }

    #[test]
    fn a_folder_offers_its_models_and_its_skies() {
        let folder = tempfile::tempdir().unwrap();
        for file in ["a/scene.gltf", "b/scene.gltf", "cup.stl", "dusk.HDR", ".old.hdr", "a.txt"] {
            crate::export::write(folder.path().join(file), b"").unwrap();
        }
        let folders = [folder.path().to_owned()];
        assert_eq!(names(models(&folders)), ["a/scene.gltf", "b/scene.gltf", "cup.stl", "Rocket"]);
        let offered = names(skies(&Sky::Outdoors, &folders));
        assert_eq!(offered, ["Outdoors", "Studio", "a", "b", "dusk.HDR"]);
    }
}
