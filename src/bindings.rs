//! What the Python package needs beyond the public API.
//!
//! Nothing here is promised: it may change in any release. The package can rely on it because the
//! two are built from one commit.

use std::path::{Path, PathBuf};

#[cfg(feature = "cli")]
pub use crate::cli::options::{LoadOptions, RenderOptions};
use crate::load::Loader;
use crate::renderer::Settings;
pub use crate::renderer::settings::setting::{Setting, SettingGroup, SettingKind};

/// Everything that [`Settings::set`] takes, group by group.
pub fn settings() -> &'static [Setting] {
    Settings::all()
}

/// What [`Loader::sky`] reads for `path`: the path itself, or the six faces that it means.
pub fn sky_files(path: &Path) -> Vec<PathBuf> {
    Loader::sky_files(path)
}
