//! The models of a batch, and how they are shared out among processes.

use std::ffi::OsStr;
use std::fs;
use std::path::{Component, Path, PathBuf};
use std::str::FromStr;

use super::template::Fields;
use crate::load::Loader;
use crate::scene::Scene;
use crate::{Error, ErrorKind, Result, assets};

/// A model file to be drawn.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    path: PathBuf,
    /// What `{dir}` becomes. It never leads out of the folder that it is put into.
    folder: PathBuf,
    embedded: bool,
}

impl Source {
    /// One file. `{dir}` is its folder as given, without any root or `..`.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self::below(Path::new(""), path.into())
    }

    /// The file at `path`, or every model in and below that folder in the order of their names.
    ///
    /// For a model found in a folder, `{dir}` is the way there from `path`. Names that start with a
    /// dot and links to folders are passed over.
    ///
    /// # Errors
    /// A folder cannot be listed, or holds no model.
    pub fn find(path: impl AsRef<Path>) -> Result<Vec<Self>> {
        let root = path.as_ref();
        if !root.is_dir() {
            return Ok(vec![Self::new(root)]);
        }
        let (mut folders, mut models) = (vec![root.to_owned()], Vec::new());
        while let Some(folder) = folders.pop() {
            let mut list = || -> Result<()> {
                for entry in fs::read_dir(&folder)? {
                    let entry = entry?;
                    if entry.file_name().as_encoded_bytes().starts_with(b".") {
                        continue;
                    } else if entry.file_type()?.is_dir() {
                        folders.push(entry.path());
                    } else if Loader::is_model_path(entry.path()) {
                        models.push(entry.path());
                    }
                }
                Ok(())
            };
            list().map_err(|error| error.in_file(&folder))?;
        }
        if models.is_empty() {
            return Err(Error::new(ErrorKind::Io, "the folder holds no model").in_file(root));
        }
        models.sort();
        Ok(models.into_iter().map(|model| Self::below(root, model)).collect())
    }

    fn below(root: &Path, path: PathBuf) -> Self {
        let way = path.strip_prefix(root).unwrap_or(&path).parent().unwrap_or(Path::new(""));
        let folder = way.components().filter(|part| matches!(part, Component::Normal(_))).collect();
        Self { path, folder, embedded: false }
    }

    /// [`assets::model`], whose `{name}` is `rocket`.
    pub fn embedded() -> Self {
        Self { embedded: true, ..Self::new("rocket.glb") }
    }

    pub(super) fn load(&self, loader: &Loader) -> Result<Scene> {
        if self.embedded { assets::model(loader) } else { loader.model(&self.path) }
    }

    /// Where the model is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Its path, unless it is not on disk.
    pub(super) fn file(&self) -> Option<&Path> {
        (!self.embedded).then_some(&self.path)
    }

    pub(super) fn fields(&self) -> Fields<'_> {
        // The stem of `...stl` would name the parent folder.
        let stem = self.path.file_stem().filter(|stem| *stem != "." && *stem != "..");
        Fields {
            name: stem.or(self.path.file_name()).unwrap_or(OsStr::new("model")),
            extension: self.path.extension().unwrap_or_default(),
            folder: &self.folder,
        }
    }
}

/// One of several equal shares of a batch, written `I/N`.
///
/// Share `I` takes the items whose number leaves the same remainder as `I` when divided by `N`. So
/// counting `I` from 0 to `N − 1` covers everything once, and so does counting from 1 to `N`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    index: usize,
    count: usize,
}

impl Shard {
    /// The whole batch.
    pub const ALL: Self = Self { index: 0, count: 1 };

    /// Share `index` of `count`.
    ///
    /// # Errors
    /// `count` is zero or less than `index`.
    pub fn new(index: usize, count: usize) -> Result<Self> {
        if count == 0 || index > count {
            return Err(Error::misuse(format!("there is no share {index} of {count}")));
        }
        Ok(Self { index: index % count, count })
    }

    /// Whether the two are different shares of one batch.
    #[cfg(feature = "cli")]
    pub(crate) fn is_sibling_of(self, other: Self) -> bool {
        self.count == other.count && self.index != other.index
    }

    pub(super) fn takes(self, item: usize) -> bool {
        item % self.count == self.index
    }
}

impl std::fmt::Display for Shard {
    /// Counts from 0.
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.split_once('/').map(|(index, count)| (index.parse(), count.parse())) {
            Some((Ok(index), Ok(count))) => Self::new(index, count),
            _ => Err(Error::misuse("a shard is written I/N, such as 3/8")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shards_cover_everything_once_from_zero_or_from_one() {
        for first in [0, 1] {
            let shards = [0, 1, 2].map(|index| Shard::new(first + index, 3).unwrap());
            assert!((0..20).all(|item| shards.iter().filter(|s| s.takes(item)).count() == 1));
        }
        assert!(["4/3", "0/0", "1", "-1/3"].iter().all(|text| text.parse::<Shard>().is_err()));
    }

    #[test]
    fn a_models_fields_never_lead_upward() {
        let source = Source::new("/a/../b/...stl");
        assert_eq!(source.fields().folder, Path::new("a/b"));
        assert_eq!(source.fields().name, "...stl");
    }
}
