//! Where the light comes from.

use std::path::PathBuf;

use crate::environment::SkyImage;
use crate::load::Loader;
use crate::{Result, assets};

/// A sky that is built in or on disk.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Sky {
    /// [`assets::studio`].
    #[default]
    Studio,
    /// [`assets::outdoors`].
    Outdoors,
    /// What [`Loader::sky`] takes.
    Path(PathBuf),
}

impl Sky {
    /// Reads the sky.
    ///
    /// # Errors
    /// As for [`Loader::sky`].
    pub fn load(&self, loader: &Loader) -> Result<SkyImage> {
        match self {
            Self::Studio => assets::studio(loader),
            Self::Outdoors => assets::outdoors(loader),
            Self::Path(path) => loader.sky(path),
        }
    }
}
