//! The models and skies that the pickers offer.

use std::path::{Path, PathBuf};

use super::listing::{self, Kind};
use crate::batch::{Sky, Source};
use crate::{Error, Result};

/// One line of a picker.
pub(super) struct Entry<S> {
    pub name: String,
    /// `None` for what is embedded.
    pub path: Option<PathBuf>,
    pub source: S,
}

/// The models in `paths`, each alone or all together, and then the embedded one.
pub(super) fn models(paths: &[PathBuf], together: bool) -> Result<Vec<Entry<Vec<PathBuf>>>> {
    let mut files = Vec::new();
    for path in paths {
        files.extend(Source::find(path)?.iter().map(|found| found.path().to_owned()));
    }
    let scenes = files.chunks(if together { files.len().max(1) } else { 1 });
    Ok(told_apart(scenes.map(Vec::from).chain([Vec::new()]).map(scene_entry).collect()))
}

/// Models that are shown together. With no path, it is the embedded one.
pub(super) fn scene_entry(paths: Vec<PathBuf>) -> Entry<Vec<PathBuf>> {
    Entry { name: name_of(&paths), path: paths.last().cloned(), source: paths }
}

pub(super) fn name_of(models: &[PathBuf]) -> String {
    match models {
        [] => "Rocket".into(),
        [one] => last_parts(one, 1),
        [first, others @ ..] => format!("{} and {} more", last_parts(first, 1), others.len()),
    }
}

/// `first`, the embedded skies, and what is in `folders`, each only once.
pub(super) fn skies(first: &Sky, folders: &[PathBuf]) -> Result<Vec<Entry<Sky>>> {
    let mut others = vec![Sky::Studio, Sky::Outdoors];
    for folder in folders {
        let found =
            listing::list(folder, Kind::Sky).map_err(|cause| Error::from(cause).in_file(folder))?;
        others.extend(found.into_iter().map(|item| Sky::Path(item.path)));
    }
    others.retain(|sky| sky != first);
    Ok(told_apart(std::iter::once(first.clone()).chain(others).map(sky_entry).collect()))
}

pub(super) fn sky_entry(source: Sky) -> Entry<Sky> {
    match &source {
        Sky::Studio => Entry { name: "Studio".into(), path: None, source },
        Sky::Outdoors => Entry { name: "Outdoors".into(), path: None, source },
        Sky::Path(path) => Entry { name: last_parts(path, 1), path: Some(path.clone()), source },
    }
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
        assert_eq!(
            names(models(&folders, false)),
            ["a/scene.gltf", "b/scene.gltf", "cup.stl", "Rocket"]
        );
        assert_eq!(names(models(&folders, true)), ["scene.gltf and 2 more", "Rocket"]);
        let offered = names(skies(&Sky::Outdoors, &folders));
        assert_eq!(offered, ["Outdoors", "Studio", "a", "b", "dusk.HDR"]);
    }
}
