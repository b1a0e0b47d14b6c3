//! What is written for each model, and where.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap};
use std::io::Write;
use std::path::{Path, PathBuf};

use super::Source;
use super::inputs::RealPaths;
use super::template::Template;
use crate::camera::Convention;
use crate::export::{self, DEFAULT_QUALITY, Encoding, Format, Spool};
use crate::renderer::OutputKind;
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

    pub fn write(&self, spool: Spool) -> Result<()> {
        let mut content = spool.into_reader().map_err(|cause| self.blame(cause.into()))?;
        if let Self::File(path) = self {
            return export::copy(&mut content, path);
        }
        let mut stdout = std::io::stdout().lock();
        let written = std::io::copy(&mut content, &mut stdout).and_then(|_| stdout.flush());
        written.map_err(|cause| self.blame(cause.into()))
    }
}

/// The files to write for each model. The default is none. [`set`](Self::set) asks for any of the
/// renderer's outputs; the four most used are fields too.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outputs {
    /// The colour picture. EXR and NPY are in linear light; GIF and APNG hold all views in one file.
    pub picture: Option<Output>,
    /// Depth along the view axis, as [`export::encode_depth`] stores it.
    pub depth: Option<Output>,
    /// World-space normals, as [`export::encode_normals`] stores them.
    pub normals: Option<Output>,
    /// Node ids, as [`export::encode_ids`] stores them. A JSON table of names goes beside them,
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
    others: BTreeMap<OutputKind, Option<Output>>,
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
            others: BTreeMap::new(),
        }
    }
}

impl Outputs {
    /// Where one of the renderer's outputs goes.
    pub fn get(&self, kind: OutputKind) -> Option<&Output> {
        match kind {
            OutputKind::Color => &self.picture,
            OutputKind::Depth => &self.depth,
            OutputKind::Normals => &self.normals,
            OutputKind::NodeIds => &self.ids,
            _ => self.others.get(&kind)?,
        }
        .as_ref()
    }

    /// Sends one of the renderer's outputs somewhere, or with `None` nowhere. Ids of either kind get
    /// a table of names. Motion is measured from the view before, and is zero in the first.
    pub fn set(&mut self, kind: OutputKind, output: Option<Output>) {
        *match kind {
            OutputKind::Color => &mut self.picture,
            OutputKind::Depth => &mut self.depth,
            OutputKind::Normals => &mut self.normals,
            OutputKind::NodeIds => &mut self.ids,
            _ => self.others.entry(kind).or_default(),
        } = output;
    }

    pub(super) fn images(&self) -> impl Iterator<Item = (OutputKind, &Output)> {
        OutputKind::ALL.iter().filter_map(|&kind| Some((kind, self.get(kind)?)))
    }

    pub(super) fn encoding(&self, kind: OutputKind) -> Option<Encoding> {
        let Self { quality, depth_scale, .. } = *self;
        Some(Encoding { format: self.get(kind)?.format, quality, depth_scale })
    }

    /// How the pixels are held until they are encoded.
    pub(super) fn pixel_format(&self, kind: OutputKind) -> crate::Format {
        match (kind, self.get(kind).map(|output| output.format)) {
            (OutputKind::Color, Some(Format::Exr | Format::Npy)) => crate::Format::Float,
            _ => kind.format(),
        }
    }

    pub(super) fn cameras_path(&self, source: &Source) -> Option<PathBuf> {
        Some(Template::new(self.cameras.as_ref()?).fill(&source.fields(), 0))
    }

    /// The tables that say what each id stands for.
    pub(super) fn names_paths(
        &self,
        source: &Source,
    ) -> impl Iterator<Item = (OutputKind, PathBuf)> {
        [OutputKind::Ids, OutputKind::NodeIds].into_iter().filter_map(|ids| {
            let template = self.get(ids)?.template.as_ref()?.with_frame_as("names");
            Some((ids, template.fill(&source.fields(), 0).with_extension("json")))
        })
    }

    /// Whether each view is written on its own, so that views can be shared out among processes.
    pub(super) fn are_separate_files(&self) -> bool {
        let separate = |output: &Output| output.template.is_some() && !output.format.is_animated();
        self.images().all(|(_, output)| separate(output))
    }

    /// Every file of a model that has this many views, and what a message calls it.
    pub(super) fn files(&self, source: &Source, views: usize) -> Vec<(PathBuf, String)> {
        let words = |kind: OutputKind| kind.name().replace('_', " ");
        let mut files = Vec::new();
        for (kind, output) in self.images() {
            let role = match kind {
                OutputKind::Color => "the picture".into(),
                _ => format!("the image of {}", words(kind)),
            };
            for frame in 0..if output.format.is_animated() { 1 } else { views } {
                files.extend(
                    output
                        .destination(source, frame)
                        .file()
                        .map(|file| (file.into(), role.clone())),
                );
            }
        }
        let names = self.names_paths(source);
        files.extend(names.map(|(ids, path)| (path, format!("the names of the {}", words(ids)))));
        files.extend(self.cameras_path(source).map(|path| (path, "the saved cameras".into())));
        files
    }

    /// Refuses outputs that cannot hold what this many models and views give.
    pub(super) fn check(&self, models: usize, views: Option<usize>) -> Result<()> {
        self.images().try_for_each(|(kind, output)| output.format.check_holds(kind))?;
        if !(self.depth_scale > 0.0 && self.depth_scale.is_finite()) {
            return Err(Error::misuse("the depth scale must be positive"));
        }
        let images = || self.images().map(|(_, output)| output);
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
        let mut templates = self.images().flat_map(|(_, output)| &output.template);
        let views = if templates.all(|template| template.pads(views)) { 1 } else { views };
        let (mut owners, mut real) = (HashMap::new(), RealPaths::default());
        let claim = |(index, source): (usize, &Source)| {
            for (file, role) in self.files(source, views) {
                match owners.entry(real.key(&file)) {
                    Entry::Vacant(free) => drop(free.insert((index, role))),
                    Entry::Occupied(owner) if owner.get().0 == index => {
                        return Err(shared_path(&owner.get().1, &role).in_file(file));
                    }
                    Entry::Occupied(owner) => {
                        return Ok(Some(Clash { owner: owner.get().0, file }));
                    }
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

pub(super) fn shared_path(role: &str, other: &str) -> Error {
    Error::misuse(format!("two outputs have this name: {role} and {other}"))
}
