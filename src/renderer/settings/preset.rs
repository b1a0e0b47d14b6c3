//! Finished looks, each of which is a few other settings.

use super::syntax::{OneOf, SettingKind, Syntax};
use super::text::Parsed;
use super::{Background, Settings};

#[derive(Clone, Copy, PartialEq)]
enum Preset {
    None,
    Product,
    Cad,
    Clay,
}

const PRESETS: OneOf<Preset> = OneOf(&[
    ("none", "None", Preset::None),
    ("product", "Product", Preset::Product),
    ("cad", "CAD", Preset::Cad),
    ("clay", "Clay", Preset::Clay),
]);

impl Preset {
    /// Every preset sets the same fields, so that one leaves nothing behind in the next.
    fn apply(self, settings: &mut Settings) {
        settings.background = match self {
            Self::None => Background::Sky,
            Self::Product | Self::Cad => Background::Color([255; 3]),
            Self::Clay => Background::Color([232, 230, 226]),
        };
        let is_shadowed = matches!(self, Self::Product | Self::Clay);
        settings.ambient_occlusion = is_shadowed;
        settings.shadows = is_shadowed;
        settings.shadow_catcher = is_shadowed;
        settings.fade_shadow = is_shadowed;
        settings.anisotropy = if self == Self::Product { 8 } else { 1 };
        settings.edges = self == Self::Cad;
        settings.clay = self == Self::Clay;
    }
}

/// The name of a preset. It is written only while nothing of it has been overridden.
pub(super) struct Presets;

impl Syntax<Settings> for Presets {
    fn kind(&self) -> SettingKind {
        PRESETS.kind()
    }

    fn placeholder(&self) -> &'static str {
        "NAME"
    }

    fn read(&self, text: &str, settings: &mut Settings) -> Parsed<()> {
        let mut preset = Preset::None;
        PRESETS.read(text, &mut preset).map(|()| preset.apply(settings))
    }

    fn write(&self, settings: &Settings) -> Vec<String> {
        let holds = |preset: Preset| {
            let mut applied = settings.clone();
            preset.apply(&mut applied);
            applied == *settings
        };
        PRESETS.0.iter().filter(|row| holds(row.2)).map(|&(word, ..)| word.into()).collect()
    }
}
