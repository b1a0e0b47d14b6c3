//! A window that shows models, with a panel of settings. It needs the `viewer` feature.
//!
//! ```no_run
//! rastile::viewer::Viewer::new().models(["chair.glb", "scans/"]).run()?;
//! # Ok::<(), rastile::Error>(())
//! ```
//!
//! The calling thread only takes input and presents. Pictures are drawn by a
//! [`Worker`](crate::pool::Worker), and files are loaded by [`Job`](crate::pool::Job)s.

mod app;
mod canvas;
mod catalogue;
mod command;
mod display;
mod event_loop;
mod keyboard;
mod listing;
mod loading;
mod look;
mod navigation;
mod paint;
mod panel;
mod parts;
mod picker;
#[cfg_attr(all(unix, not(target_os = "macos")), path = "x11.rs")]
#[cfg_attr(not(all(unix, not(target_os = "macos"))), path = "polled.rs")]
mod platform;
mod playback;
mod render;
mod same;
mod screen;
mod subject;
mod surfaces;
mod tree;
mod watch;
mod window;

use std::path::PathBuf;

use crate::Result;
use crate::batch::{DefaultMaterial, Selector, Sky, Views};
use crate::load::{Limits, Up};
use crate::renderer::Settings;
use crate::simd::Level;

/// What the window starts with. With nothing set, it shows the embedded model in the studio.
#[derive(Clone, Debug)]
#[must_use]
pub struct Viewer {
    pub(crate) models: Vec<PathBuf>,
    pub(crate) together: bool,
    pub(crate) sky: Sky,
    pub(crate) sky_folders: Vec<PathBuf>,
    pub(crate) size: [u32; 2],
    /// The first model opens at the first of these, in this variant.
    pub(crate) views: Views,
    pub(crate) variant: Option<Selector>,
    pub(crate) settings: Settings,
    /// Where the settings' background image came from.
    pub(crate) background_file: Option<PathBuf>,
    pub(crate) material: DefaultMaterial,
    pub(crate) refines: bool,
    pub(crate) threads: Option<usize>,
    pub(crate) simd: Level,
    pub(crate) limits: Limits,
    pub(crate) confine: bool,
    pub(crate) up: Option<Up>,
    pub(crate) scene: Option<String>,
}

impl Viewer {
    /// A viewer with every default.
    pub fn new() -> Self {
        Self {
            models: Vec::new(),
            together: false,
            sky: Sky::default(),
            sky_folders: Vec::new(),
            size: [1280, 720],
            views: Views::default(),
            variant: None,
            settings: Settings::default(),
            background_file: None,
            material: DefaultMaterial::default(),
            refines: true,
            threads: None,
            simd: Level::best(),
            limits: Limits::default(),
            confine: false,
            up: None,
            scene: None,
        }
    }

    /// Sets the models to choose from: files, or folders to search. The first is shown.
    pub fn models(self, paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self { models: paths.into_iter().map(Into::into).collect(), ..self }
    }

    /// Shows all the models as one scene, each in its own coordinates.
    pub fn together(self, together: bool) -> Self {
        Self { together, ..self }
    }

    /// Sets the sky that is shown first.
    pub fn sky(self, sky: Sky) -> Self {
        Self { sky, ..self }
    }

    /// Offers every image and every folder inside these folders as a sky.
    pub fn sky_folders(self, paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self { sky_folders: paths.into_iter().map(Into::into).collect(), ..self }
    }

    /// Sets the window's size in pixels, the panel included. The default is 1280 × 720.
    pub fn size(self, width: u32, height: u32) -> Self {
        Self { size: [width, height], ..self }
    }

    /// Sets what the panel's controls start at.
    pub fn settings(self, settings: Settings) -> Self {
        Self { settings, ..self }
    }

    /// Sets whether a picture at rest gets supersampling and ambient occlusion, as by default it does.
    pub fn refine(self, refines: bool) -> Self {
        Self { refines, ..self }
    }

    /// Sets how many threads draw at first. By default there is one for each logical core.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: Some(threads), ..self }
    }

    /// Opens the window, and returns when it has been closed. On macOS, call it on the main thread.
    ///
    /// A file that cannot be loaded is reported in the window, and logged as a warning. On X11, if
    /// `XMODIFIERS` names an input method that does not answer, the variable is set to `@im=none`.
    ///
    /// # Errors
    /// There is no display or, on macOS, this is another thread; a folder cannot be listed or holds
    /// no model; or the size or the number of threads is out of range.
    pub fn run(self) -> Result<()> {
        event_loop::run(self)
    }
}

impl Default for Viewer {
    fn default() -> Self {
        Self::new()
    }
}
