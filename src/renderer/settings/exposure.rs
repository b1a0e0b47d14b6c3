//! The exposure as text.

use super::syntax::{ANY, Number, OrAuto, SettingKind, Syntax};
use super::text::Parsed;
use super::{Background, Settings, Shading, ToneMap};
use crate::world::Totals;

const FACTOR: OrAuto = OrAuto(Number::new("X", 0.0, ANY).usually(0.0625, 16.0).logarithmic());

/// A factor or `auto`. Whoever gives a factor, even 1, has judged the light, and wants no guard.
pub(super) struct Exposure;

impl Syntax<Settings> for Exposure {
    fn kind(&self) -> SettingKind {
        Syntax::<Option<f32>>::kind(&FACTOR)
    }

    fn placeholder(&self) -> &'static str {
        "X"
    }

    fn read(&self, text: &str, settings: &mut Settings) -> Parsed<()> {
        let mut factor = None;
        FACTOR.read(text, &mut factor)?;
        (settings.exposure, settings.auto_exposure) = (factor.unwrap_or(1.0), factor.is_none());
        settings.exposure_guard = factor.is_none();
        Ok(())
    }

    fn write(&self, settings: &Settings) -> Vec<String> {
        FACTOR.write(&(!settings.auto_exposure).then_some(settings.exposure))
    }

    fn check(&self, settings: &Settings) -> Parsed<()> {
        FACTOR.check(&Some(settings.exposure))
    }
}

impl Settings {
    /// Whether the [guard](Self::exposure_guard) acts.
    pub(crate) fn is_guarded(&self) -> bool {
        self.exposure_guard && self.exposure == 1.0
    }

    /// A factor on the exposure that sets off plain, pale objects from a white background, or plain,
    /// dark ones from a black one.
    pub(crate) fn contrast_for(&self, objects: &Totals) -> f32 {
        let is_lit = matches!(self.shading, Shading::Pbr | Shading::Phong) && !self.clay;
        let is_shown = self.tone_map != ToneMap::None && self.background_image.is_none();
        match self.background {
            _ if !(self.is_guarded() && is_lit && is_shown) => 1.0,
            Background::Color([224..=255, 224..=255, 224..=255]) if !objects.shows_on_white => 0.7,
            Background::Color([..32, ..32, ..32]) if !objects.shows_on_black => 3.0,
            _ => 1.0,
        }
    }
}
