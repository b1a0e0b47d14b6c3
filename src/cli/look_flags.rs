//! Flags that decide how a picture looks.

use std::path::{Path, PathBuf};

use clap::Args;

use super::parse;
use super::setting_flags::{SettingFlags, heading};
use crate::Result;
use crate::batch::{DefaultMaterial, Selector, Sky};
use crate::load::Loader;
use crate::renderer::{SettingGroup, Settings};
use crate::simd::Level;

#[derive(Args)]
pub(super) struct LookFlags {
    /// What lights the scene: a panorama, a cube-map image, a folder of six faces, or the embedded
    /// studio or outdoors
    #[arg(long, value_name = "PATH", default_value = "studio")]
    #[arg(help_heading = heading(SettingGroup::Light))]
    skybox: PathBuf,
    #[command(flatten)]
    settings: SettingFlags,
    /// One of the model's material variants
    #[arg(long, value_name = "NAME|INDEX", help_heading = heading(SettingGroup::Look))]
    variant: Option<String>,
    /// The colour of a model that has no material, such as an STL
    #[arg(long, value_name = "#rrggbb", value_parser = parse::color)]
    #[arg(help_heading = heading(SettingGroup::Look))]
    color: Option<[u8; 3]>,
    /// How much of a metal such a model is, from 0 to 1
    #[arg(long, value_name = "X", value_parser = parse::within(0.0..=1.0))]
    #[arg(help_heading = heading(SettingGroup::Look))]
    metallic: Option<f32>,
    /// How rough such a model is, from 0 to 1
    #[arg(long, value_name = "X", value_parser = parse::within(0.0..=1.0))]
    #[arg(help_heading = heading(SettingGroup::Look))]
    roughness: Option<f32>,
    /// auto, avx512, avx2, neon or scalar; all give the same pixels
    #[arg(long, value_name = "LEVEL", default_value = "auto")]
    #[arg(help_heading = heading(SettingGroup::Pipeline))]
    simd: Level,
}

impl LookFlags {
    /// Reads the background's image, if there is one.
    pub fn settings(&self, loader: &Loader) -> Result<Settings> {
        let background_image = self.background_file().map(|path| loader.image(path)).transpose()?;
        Ok(Settings { background_image, ..self.settings.settings.clone() })
    }

    pub fn background_file(&self) -> Option<&Path> {
        self.settings.background_file.as_deref()
    }

    pub fn material(&self) -> DefaultMaterial {
        DefaultMaterial { color: self.color, metallic: self.metallic, roughness: self.roughness }
    }

    /// A folder with the name of an embedded sky is written `./studio`.
    pub fn sky(&self) -> Sky {
        match self.skybox.to_str() {
            Some("studio") => Sky::Studio,
            Some("outdoors") => Sky::Outdoors,
            _ => Sky::Path(self.skybox.clone()),
        }
    }

    pub fn variant(&self) -> Option<Selector> {
        self.variant.as_deref().map(Selector::from)
    }

    pub fn simd(&self) -> Level {
        self.simd
    }
}
