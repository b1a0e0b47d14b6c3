//! Flags that decide how a picture looks.

use std::path::PathBuf;

use clap::Args;

use super::setting_flags::{SettingFlags, heading};
use crate::batch::{Choice, Sky};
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
    /// auto, avx512, avx2, neon or scalar; all give the same pixels
    #[arg(long, value_name = "LEVEL", default_value = "auto")]
    #[arg(help_heading = heading(SettingGroup::Pipeline))]
    simd: Level,
}

impl LookFlags {
    pub fn settings(&self) -> Settings {
        self.settings.0.clone()
    }

    /// A folder with the name of an embedded sky is written `./studio`.
    pub fn sky(&self) -> Sky {
        match self.skybox.to_str() {
            Some("studio") => Sky::Studio,
            Some("outdoors") => Sky::Outdoors,
            _ => Sky::Path(self.skybox.clone()),
        }
    }

    pub fn variant(&self) -> Option<Choice> {
        self.variant.as_deref().map(Choice::from)
    }

    pub fn simd(&self) -> Level {
        self.simd
    }
}
