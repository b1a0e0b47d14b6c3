//! What is written for each model, and where.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::io::Write;
use std::path::{Path, PathBuf};

use super::Source;
use super::template::Template;
use crate::camera::Convention;
use crate::export::{self, DEFAULT_QUALITY, Format};
use crate::{Error, Result};

/// Where one kind of image goes, and in which format.
///
/// A template is a path with fields in it, such as `thumbs/{name}-{frame}.png`.
///
/// | Field | Becomes |
/// |---|---|
/// | `{name}` | The model's file name without its extension |
/// | `{ext}` | That extension |
/// | `{dir}` | The model's folder |
/// | `{frame}` | The view's number, from 0, with at least four digits |
/// | `{frame:N}` | The same with at least N digits, up to 9 |
///
/// Everything else is taken as it is, other braces too. What is filled in is never read again as a
/// template.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Output {
    /// `None` is standard output.
    template: Option<Template>,
    pub(super) format: Format,
}

impl Output {
    /// Files named by a template, in the format that its extension names.
    ///
    /// # Errors
    /// The extension is missing or unknown.
    pub fn files(template: impl AsRef<Path>) -> Result<Self> {
        Ok(Self::files_as(&template, Format::of(template.as_ref())?))
    }

    /// Files named by a template, whatever its extension.
    pub fn files_as(template: impl AsRef<Path>, format: Format) -> Self {
        Self { template: Some(Template::new(template)), format }
    }

    /// Standard output. The views of a model follow each other in order.
    pub fn stdout(format: Format) -> Self {
        Self { template: None, format }
    }

    pub(super) fn destination(&self, source: &Source, frame: usize) -> Destination {
        let frame = if self.format.is_animated() { 0 } else { frame };
        let path = self.template.as_ref().map(|template| template.fill(&source.fields(), frame));
        path.map_or(Destination::Stdout, Destination::File)
    }
}

/// The place of one encoded image.
#[derive(Clone, Debug)]
pub(super) enum Destination {
    File(PathBuf),
    Stdout,
}

impl Destination {
    pub fn file(&self) -> Option<&Path> {
        match self {
            Self::File(path) => Some(path),
            Self::Stdout => None,
        }
    }

    pub fn blame(&self, error: Error) -> Error {
        error.in_file(self.file().unwrap_or(Path::new("standard output")))
    }

    pub fn write(&self, bytes: &[u8]) -> Result<()> {
        if let Self::File(path) = self {
            return export::write(path, bytes);
        }
        let mut stdout = std::io::stdout().lock();
        let written = stdout.write_all(bytes).and_then(|()| stdout.flush());
        written.map_err(|cause| self.blame(cause.into()))
    }
}

/// The files to write for each model. The default is none.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outputs {
    /// The colour picture. EXR and NPY are in linear light; GIF and APNG hold all views in one file.
    pub picture: Option<Output>,
    /// Depth along the view axis, as [`export::encode_depth`] stores it.
    pub depth: Option<Output>,
    /// World-space normals, as [`export::encode_normals`] stores them.
    pub normals: Option<Output>,
    /// Object ids, as [`export::encode_ids`] stores them. A JSON table of names goes beside them,
    /// with `names` in place of any `{frame}`.
    pub ids: Option<Output>,
    /// One file with the cameras of all views. Its name is a template, as for an [`Output`].
    pub cameras: Option<PathBuf>,
    /// The convention of that file.
    pub convention: Convention,
    /// JPEG quality, from 1 to 100. Default: 90.
    pub quality: u8,
    /// What one model unit becomes in a 16-bit depth PNG. Default: 1000.
    pub depth_scale: f64,
}

impl Default for Outputs {
    fn default() -> Self {
        Self {
            picture: None,
            depth: None,
            normals: None,
            ids: None,
            cameras: None,
            convention: Convention::default(),
            quality: DEFAULT_QUALITY,
            depth_scale: 1000.0,
        }
    }
}

impl Outputs {
    pub(super) fn images(&self) -> [Option<&Output>; 4] {
        [&self.picture, &self.depth, &self.normals, &self.ids].map(Option::as_ref)
    }

    pub(super) fn cameras_path(&self, source: &Source) -> Option<PathBuf> {
        Some(Template::new(self.cameras.as_ref()?).fill(&source.fields(), 0))
    }

    pub(super) fn names_path(&self, source: &Source) -> Option<PathBuf> {
        let template = self.ids.as_ref()?.template.as_ref()?.with_frame_as("names");
        Some(template.fill(&source.fields(), 0).with_extension("json"))
    }

    /// Whether each view is written on its own, so that views can be shared out among processes.
    pub(super) fn are_separate_files(&self) -> bool {
        let separate = |output: &Output| output.template.is_some() && !output.format.is_animated();
        self.images().into_iter().flatten().all(separate)
    }

    /// Every file of a model that has this many views.
    fn files(&self, source: &Source, views: usize) -> Vec<PathBuf> {
        let images = self.images().into_iter().flatten().flat_map(|output| {
            let frames = 0..if output.format.is_animated() { 1 } else { views };
            frames.filter_map(|frame| output.destination(source, frame).file().map(Into::into))
        });
        images.chain(self.names_path(source)).chain(self.cameras_path(source)).collect()
    }

    /// Refuses outputs that cannot hold what this many models and views give.
    pub(super) fn check(&self, models: usize, views: Option<usize>) -> Result<()> {
        let [_, truths @ ..] = self.images();
        for (output, content) in truths.into_iter().zip(["depth", "normals", "ids"]) {
            match output.map(|output| output.format) {
                None | Some(Format::Npy | Format::Exr | Format::Png) => {}
                Some(format) => return Err(format.cannot_hold(content, "NPY, EXR or PNG")),
            }
        }
        if !(self.depth_scale > 0.0 && self.depth_scale.is_finite()) {
            return Err(Error::misuse("the depth scale must be positive"));
        }
        let images = || self.images().into_iter().flatten();
        if images().filter(|output| output.template.is_none()).count() * models > 1 {
            return Err(Error::misuse("standard output takes one kind of image of one model"));
        }
        let refuse =
            |template: &Template, cause| Err(Error::misuse(cause).in_file(template.text()));
        for output in images().filter(|output| views != Some(1) && !output.format.is_animated()) {
            if let Some(template) = output.template.as_ref().filter(|t| !t.tells_frames_apart()) {
                return refuse(template, "there are several views, so the name needs {frame}");
            }
        }
        let cameras = self.cameras.as_ref().map(Template::new);
        for template in images().flat_map(|output| &output.template).chain(&cameras) {
            if models > 1 && !template.tells_models_apart() {
                return refuse(template, "there are several models, so the name needs {name}");
            }
        }
        Ok(())
    }

    /// For each model, an earlier one that writes one of the same files, and that file.
    ///
    /// # Errors
    /// A model would overwrite an output of its own.
    pub(super) fn clashes(&self, sources: &[Source], views: usize) -> Result<Vec<Option<Clash>>> {
        // Numbers of one width clash at the first view if at all.
        let mut templates = self.images().into_iter().flatten().flat_map(|output| &output.template);
        let views = if templates.all(|template| template.pads(views)) { 1 } else { views };
        let mut owners = HashMap::new();
        let claim = |(index, source): (usize, &Source)| {
            for file in self.files(source, views) {
                match owners.entry(identity(&file)) {
                    Entry::Vacant(free) => drop(free.insert(index)),
                    Entry::Occupied(owner) if *owner.get() == index => {
                        return Err(Error::misuse("two outputs have this name").in_file(file));
                    }
                    Entry::Occupied(owner) => return Ok(Some(Clash { owner: *owner.get(), file })),
                }
            }
            Ok(None)
        };
        sources.iter().enumerate().map(claim).collect()
    }
}

/// A file that the model at index `owner` writes.
#[derive(Debug)]
pub(super) struct Clash {
    pub owner: usize,
    pub file: PathBuf,
}

/// Equal for two spellings of one path.
fn identity(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
    let ignores_case = cfg!(any(windows, target_os = "macos"));
    if ignores_case { path.to_string_lossy().to_lowercase().into() } else { path }
}
