//! Keeps outputs from replacing inputs. Files are compared, not the spellings of their paths.

use std::collections::HashMap;
use std::fmt::Display;
use std::path::{Component, Path, PathBuf};

use super::Sky;
use crate::load::Loader;
use crate::{Error, Result};

/// Files that are read, each with what it is to the user.
#[derive(Debug, Default)]
pub(crate) struct Inputs(HashMap<FileId, String>);

impl Inputs {
    /// `role` is such as "the camera file".
    pub fn add(&mut self, path: &Path, role: impl Display) {
        if let Some(id) = FileId::of(path) {
            self.0.entry(id).or_insert_with(|| role.to_string());
        }
    }

    pub fn add_model(&mut self, model: &Path, side_files: &[PathBuf]) {
        self.add(model, format_args!("the model {}", model.display()));
        for file in side_files {
            self.add(file, format_args!("a file that the model {} reads", model.display()));
        }
    }

    pub fn add_sky(&mut self, sky: &Sky) {
        if let Sky::Path(path) = sky {
            Loader::sky_files(path).iter().for_each(|file| self.add(file, "the skybox"));
        }
    }

    /// Refuses to let `output`, which is such as "the report", be written to `path`.
    pub fn check(&self, path: &Path, output: &str, real: &mut RealPaths) -> Result<()> {
        let real = real.of(path);
        let role = FileId::of(&real).and_then(|id| self.0.get(&id)).map(String::as_str);
        // `--report *.obj` takes the first model for the report's name, so that it is no input.
        let is_model = || Loader::is_model_path(path) && real.metadata().is_ok_and(|m| m.len() > 0);
        match role.or_else(|| is_model().then_some("a model")) {
            Some(role) => {
                Err(Error::misuse(format!("{output} would replace {role}")).in_file(path))
            }
            None => Ok(()),
        }
    }
}

/// Equal for all the names of one regular file.
#[derive(Debug, PartialEq, Eq, Hash)]
struct FileId(#[cfg(unix)] [u64; 2], #[cfg(not(unix))] PathBuf);

impl FileId {
    #[cfg(unix)]
    fn of(path: &Path) -> Option<Self> {
        use std::os::unix::fs::MetadataExt;
        path.metadata()
            .ok()
            .filter(|file| file.is_file())
            .map(|file| Self([file.dev(), file.ino()]))
    }

    #[cfg(not(unix))]
    fn of(path: &Path) -> Option<Self> {
        path.canonicalize().ok().filter(|file| file.is_file()).map(Self)
    }
}

/// Finds where files would be written, also in folders that are yet to be made.
#[derive(Default)]
pub(crate) struct RealPaths {
    folders: HashMap<PathBuf, PathBuf>,
}

impl RealPaths {
    /// Absolute, and with no link or `..` in it.
    pub fn of(&mut self, path: &Path) -> PathBuf {
        let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
        let (Some(folder), Some(name)) = (path.parent(), path.components().next_back()) else {
            return path;
        };
        let real_folder = || folder.components().fold(PathBuf::new(), step);
        step(self.folders.entry(folder.into()).or_insert_with(real_folder).clone(), name)
    }

    /// Equal for two paths that would be written to the same place.
    pub fn key(&mut self, path: &Path) -> PathBuf {
        let (real, ignores_case) = (self.of(path), cfg!(any(windows, target_os = "macos")));
        if ignores_case { real.to_string_lossy().to_lowercase().into() } else { real }
    }
}

fn step(mut real: PathBuf, part: Component) -> PathBuf {
    match part {
        Component::ParentDir => drop(real.pop()),
        _ => real.push(part),
    }
    if real.is_symlink() { real.canonicalize().unwrap_or(real) } else { real }
}
