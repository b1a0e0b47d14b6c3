//! Reads models and skies, from files or from memory.
//!
//! ```no_run
//! use rastile::{load::Loader, pool::Pool};
//!
//! let pool = Pool::default();
//! let scene = Loader::new(&pool).confine(true).model("upload/chair.glb")?;
//! println!("{} triangles", scene.triangle_count());
//! # Ok::<(), rastile::Error>(())
//! ```

mod archive;
mod assembly;
mod collada;
mod context;
mod detect;
#[cfg(feature = "fbx")]
mod fbx;
mod files;
mod gltf;
mod images;
mod ktx2;
mod limits;
pub(crate) mod mesh;
mod obj;
mod off;
mod phong;
mod picture;
mod pixels;
mod ply;
mod repair;
mod sky;
mod soup;
mod stl;
mod survey;
pub(crate) mod tangents;
mod threemf;
mod timeout;
#[cfg(feature = "usd")]
mod usd;

use std::path::{Path, PathBuf};

use glam::{DAffine3, DMat3, DVec3};

use crate::Result;
use crate::pool::{Pool, Progress};
use crate::scene::{Primitive, Scene};
use context::Context;
use detect::{Format, parsing_memory};
pub use limits::Limits;
pub(crate) use limits::memory;
use limits::{check_drawn, check_limit};
pub(crate) use timeout::timed_out;

/// The axis that points up in a file. Loading turns it to +Y.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Up {
    /// +X is up.
    X,
    /// +Y is up, so nothing is turned.
    Y,
    /// +Z is up and -Y is the front, as in most CAD and printing programs.
    Z,
    /// The axis that the file names, or else its format's custom: +Z for STL and 3MF, which come
    /// from CAD and printing, and +Y for the rest.
    Auto,
}

impl Up {
    fn rotation(self) -> DAffine3 {
        DAffine3::from_mat3(match self {
            Self::X => DMat3::from_cols(DVec3::Y, DVec3::NEG_X, DVec3::Z),
            Self::Y | Self::Auto => DMat3::IDENTITY,
            Self::Z => DMat3::from_cols(DVec3::X, DVec3::NEG_Z, DVec3::Y),
        })
    }
}

/// Reads files on a pool. It never uses the network, and opens regular files only.
#[derive(Clone, Debug)]
pub struct Loader<'a> {
    pool: &'a Pool,
    limits: Limits,
    confine: bool,
    folder: Option<PathBuf>,
    up: Option<Up>,
    scene: Option<String>,
    progress: Progress,
}

impl<'a> Loader<'a> {
    /// A loader with the default [`Limits`] and no confinement.
    pub fn new(pool: &'a Pool) -> Self {
        let (limits, progress) = Default::default();
        Self { pool, limits, confine: false, folder: None, up: None, scene: None, progress }
    }

    /// Sets how much a file may ask for.
    #[must_use]
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Lets a model read only files inside its own folder, with links resolved.
    #[must_use]
    pub fn confine(self, confine: bool) -> Self {
        Self { confine, ..self }
    }

    /// Sets the [limits for uploads](Limits::untrusted), and [confines](Self::confine) each model
    /// to its folder.
    #[must_use]
    pub fn untrusted(self) -> Self {
        self.limits(Limits::untrusted()).confine(true)
    }

    /// Sets where buffers, materials and textures are looked for. By default that is the model's
    /// folder, and a model read from bytes can open no file.
    #[must_use]
    pub fn folder(self, folder: impl Into<PathBuf>) -> Self {
        Self { folder: Some(folder.into()), ..self }
    }

    /// Says which axis is up in the file. By default it is +Y, unless the file or its format
    /// names another.
    #[must_use]
    pub fn up(self, up: Up) -> Self {
        Self { up: Some(up), ..self }
    }

    /// Picks one of the [scenes](Scene::scene_names) of a glTF or COLLADA file, by name or else by
    /// index, in place of its default one. A file with no scenes is read as ever.
    #[must_use]
    pub fn scene(self, name_or_index: impl Into<String>) -> Self {
        Self { scene: Some(name_or_index.into()), ..self }
    }

    /// Reports to `progress`, and stops when it is cancelled.
    #[must_use]
    pub fn progress(self, progress: Progress) -> Self {
        Self { progress, ..self }
    }

    /// Whether `path` has the extension of a model format, for picking models out of a folder.
    pub fn is_model_path(path: impl AsRef<Path>) -> bool {
        Format::from_extension(path.as_ref()).is_some()
    }

    /// Reads a model file. Its content decides the format, and failing that its extension.
    ///
    /// # Errors
    /// If the file cannot be read, is damaged, needs what is not supported or exceeds a limit.
    /// A missing texture or material is only one of the scene's [warnings](Scene::warnings).
    pub fn model(&self, path: impl AsRef<Path>) -> Result<Scene> {
        let path = path.as_ref();
        let context = Context::new(self, Some(path));
        let bytes = context.read(path)?;
        context.expect_memory(parsing_memory(&bytes, path)).map_err(|e| e.in_file(path))?;
        let mut scene = self.read_model(&bytes, path, context).map_err(|e| e.in_file(path))?;
        scene.files.sort_by_key(|file| file != path);
        Ok(scene)
    }

    /// Reads a model from memory. `name` appears in messages, and its extension is a hint at the
    /// format; it is not opened.
    ///
    /// # Errors
    /// As for [`model`](Self::model).
    pub fn model_from_bytes(&self, bytes: &[u8], name: impl AsRef<Path>) -> Result<Scene> {
        let name = name.as_ref();
        self.read_model(bytes, name, Context::new(self, None)).map_err(|e| e.in_file(name))
    }

    pub(crate) fn current_limits(&self) -> &Limits {
        &self.limits
    }

    fn read_model(&self, bytes: &[u8], name: &Path, context: Context) -> Result<Scene> {
        check_limit(bytes.len() as u64, self.limits.file_bytes, "bytes in one file")?;
        let format = Format::detect(bytes, name)?;
        let mut scene: Scene = match format {
            Format::Gltf => gltf::read(bytes, &context),
            Format::Obj => obj::read(bytes, name, &context),
            Format::Stl => stl::read(bytes, &context),
            Format::Ply => ply::read(bytes, &context),
            Format::ThreeMf => threemf::read(bytes, &context),
            Format::Off => off::read(bytes, &context),
            Format::Collada => collada::read(bytes, &context),
            #[cfg(feature = "fbx")]
            Format::Fbx => fbx::read(bytes, &context),
            #[cfg(not(feature = "fbx"))]
            Format::Fbx => Err(format.not_built("fbx")),
            #[cfg(feature = "usd")]
            Format::Usd => usd::read(bytes, name, &context),
            #[cfg(not(feature = "usd"))]
            Format::Usd => Err(format.not_built("usd")),
        }?;
        if format != Format::Gltf {
            prepare_primitives(&mut scene, &context)?;
        }
        scene.format = format.name();
        if let Some(up) = self.up.and_then(|up| format.overriding_axis(up)) {
            // The root scales the file's unit too, and that stays.
            let unit = scene.root.matrix3.x_axis.length();
            scene.root = up.rotation() * DAffine3::from_scale(DVec3::splat(unit));
        }
        finish(&mut scene, &context)?;
        (scene.warnings, scene.files) = context.into_record();
        Ok(scene)
    }
}

fn prepare_primitives(scene: &mut Scene, context: &Context) -> Result<()> {
    let elements = scene.count_drawn(Primitive::face_count);
    check_drawn(elements, scene.count_drawn(|_| 1), context.limits)?;
    let prepare = |primitive: &mut _| repair::prepare(primitive, &scene.materials, context);
    context.run_each(&mut scene.primitives, prepare)
}

/// The steps that follow every format's reader.
fn finish(scene: &mut Scene, context: &Context) -> Result<()> {
    scene.bounds = scene.pose(None, context.pool)?.bounds();
    if scene.bounds.is_empty() {
        context.warn("there is nothing to draw: the model has no triangles, lines or points");
    }
    context.progress.check()
}
