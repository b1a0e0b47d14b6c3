//! The settings' list of lights, each written as its flag takes it.

use egui::{RichText, TextEdit, Ui};

use super::{cards, theme, widgets};
use crate::renderer::{Setting, SettingKind, Settings};

pub(super) fn show(ui: &mut Ui, settings: &mut Settings) {
    let kinds = Settings::all().iter().filter(|setting| setting.kind() == SettingKind::List);
    settings.lights.retain(|light| {
        let alone = Settings { lights: vec![*light], ..Settings::default() };
        let describe =
            |kind: &Setting| Some(format!("{} {}", kind.label(), kind.values(&alone).pop()?));
        let (text, mut stays) = (kinds.clone().find_map(describe).unwrap_or_default(), true);
        cards::titled(ui, RichText::new(text).small(), |ui| stays = !ui.button("×").clicked());
        stays
    });
    for kind in kinds {
        widgets::note(ui, format!("Add a {}", kind.label().to_lowercase()));
        field(ui, kind, settings);
    }
}

/// Enter adds the light that has been typed, or says what is wrong with it.
fn field(ui: &mut Ui, kind: &Setting, settings: &mut Settings) {
    let id = ui.id().with(kind.flag());
    let (mut text, mut refusal): (String, Option<String>) =
        ui.data(|data| data.get_temp(id)).unwrap_or_default();
    let field = TextEdit::singleline(&mut text).id(id).hint_text(kind.placeholder());
    let field = ui.add(field.desired_width(f32::INFINITY)).on_hover_text(kind.help());
    if widgets::is_entered(&field) {
        refusal = kind.apply(&text, settings).err().filter(|_| !text.is_empty());
        if refusal.is_none() {
            text.clear();
        }
    }
    if let Some(refusal) = &refusal {
        ui.label(RichText::new(refusal).small().color(theme::ERROR));
    }
    ui.data_mut(|data| data.insert_temp(id, (text, refusal)));
}
