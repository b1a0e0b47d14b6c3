//! A control for each of the renderer's settings, chosen by its kind. A control is given the
//! setting's text, and returns a new one when it is edited.

use egui::Ui;

use super::theme::ROW_HEIGHT;
use super::widgets::{self, Scale, row, segments, slider};
use crate::renderer::{Setting, SettingGroup, SettingKind, Settings, text};
use crate::viewer::look::Glow;

pub(super) fn group(ui: &mut Ui, settings: &mut Settings, group: SettingGroup) {
    let shown =
        |setting: &&Setting| setting.group() == group && setting.kind() != SettingKind::List;
    let members = Vec::from_iter(Settings::all().iter().filter(shown));
    let is_switch = |setting: &Setting| setting.kind() == SettingKind::Switch;
    for run in members.chunk_by(|one, next| is_switch(one) && is_switch(next)) {
        if is_switch(run[0]) {
            switches(ui, settings, run);
        } else if run[0].kind() == SettingKind::Background && settings.background_image.is_some() {
            if row(ui, run[0].label(), |ui| ui.button("Remove the image").clicked()) {
                settings.background_image = None;
            }
        } else if let Some(edited) = control(ui, run[0], &value(run[0], settings)) {
            set(run[0], &edited, settings);
        }
    }
}

fn value(setting: &Setting, settings: &Settings) -> String {
    setting.values(settings).pop().unwrap_or_default()
}

fn set(setting: &Setting, text: &str, settings: &mut Settings) {
    // A value that is refused leaves the control where it was.
    let _ = setting.apply(text, settings);
}

/// A box is ticked when its feature is on, also where the flag turns it off.
fn switches(ui: &mut Ui, settings: &mut Settings, switches: &[&Setting]) {
    let is_negative = |setting: &Setting| setting.flag().starts_with("no-");
    let is_on = |setting| (value(setting, settings) == "true") != is_negative(setting);
    let before = Vec::from_iter(switches.iter().map(|setting| (is_on(setting), setting.label())));
    let mut after = before.clone();
    widgets::switches(ui, &mut after);
    for ((setting, (was_on, _)), (is_on, _)) in switches.iter().zip(before).zip(after) {
        if is_on != was_on {
            set(setting, &(is_on != is_negative(setting)).to_string(), settings);
        }
    }
}

fn control(ui: &mut Ui, setting: &Setting, value: &str) -> Option<String> {
    let label = setting.label();
    match setting.kind() {
        SettingKind::Number { usual, is_logarithmic, is_whole, words, .. } => {
            let decimals = if is_whole { 0 } else { 2 };
            let scale = Scale { is_logarithmic, ..Scale::linear(usual, decimals) };
            row(ui, label, |ui| number(ui, value, words, scale))
        }
        SettingKind::Angle => {
            let scale = Scale { suffix: "°", ..Scale::linear(-180.0..=180.0, 0) };
            row(ui, label, |ui| number(ui, value, &[], scale))
        }
        SettingKind::Choice { words, labels } => {
            let options = Vec::from_iter(words.into_iter().zip(labels));
            row(ui, label, |ui| choice(ui, value, &options))
        }
        SettingKind::Color => row(ui, label, |ui| color(ui, value)),
        SettingKind::Background => background(ui, label, value),
        SettingKind::Power => row(ui, label, |ui| power(ui, value)),
        SettingKind::Switch | SettingKind::Plane | SettingKind::List => None,
    }
}

/// While a word stands for the number, the slider rests in its middle.
fn number(ui: &mut Ui, value: &str, words: &[&str], scale: Scale) -> Option<String> {
    let (least, most) = scale.range.clone().into_inner();
    let middle = if scale.is_logarithmic { (least * most).sqrt() } else { least.midpoint(most) };
    let mut number = text::number(value).unwrap_or(middle);
    let mut edited = None;
    for &word in words {
        if ui.selectable_label(value == word, word).clicked() {
            edited = Some(if value == word { number.to_string() } else { word.into() });
        }
    }
    slider(ui, &mut number, scale).changed().then(|| number.to_string()).or(edited)
}

fn choice(ui: &mut Ui, value: &str, options: &[(&str, &str)]) -> Option<String> {
    let mut chosen = value;
    segments(ui, &mut chosen, options);
    (chosen != value).then(|| chosen.into())
}

fn color(ui: &mut Ui, value: &str) -> Option<String> {
    let mut color = text::colour(value).unwrap_or_default();
    ui.color_edit_button_srgb(&mut color).changed().then(|| text::hex(color))
}

/// The colour is remembered while the background is something else.
fn background(ui: &mut Ui, label: &str, value: &str) -> Option<String> {
    let (id, is_color) = (ui.id().with(label), value.starts_with('#'));
    if is_color {
        ui.data_mut(|data| data.insert_temp(id, value.to_owned()));
    }
    let last: String = ui.data(|data| data.get_temp(id)).unwrap_or_else(|| "#262a34".into());
    let options = [("skybox", "Skybox"), (&last, "Colour"), ("transparent", "None")];
    let chosen = row(ui, label, |ui| choice(ui, value, &options));
    is_color.then(|| row(ui, "Colour", |ui| color(ui, value))).flatten().or(chosen)
}

/// The colour is remembered, since a strength of 0 loses it.
fn power(ui: &mut Ui, value: &str) -> Option<String> {
    let (id, light) = (ui.id(), text::point(value).unwrap_or_default().as_vec3());
    let last = ui.data(|data| data.get_temp::<Glow>(id)).filter(|last| last.light() == light);
    let mut edited = last.unwrap_or_else(|| Glow::of(light));
    let is_changed = glow(ui, &mut edited, 1.0);
    ui.data_mut(|data| data.insert_temp(id, edited));
    is_changed.then(|| edited.light().to_array().map(|part| part.to_string()).join(","))
}

/// Returns whether it was edited.
pub(super) fn glow(ui: &mut Ui, glow: &mut Glow, strongest: f64) -> bool {
    ui.spacing_mut().interact_size.x = ROW_HEIGHT;
    // egui rewrites the colour through HSV even when it is not edited.
    let mut color = glow.color;
    let is_recolored = ui.color_edit_button_rgb(&mut color).changed();
    if is_recolored {
        glow.color = color;
    }
    slider(ui, &mut glow.strength, Scale::linear(0.0..=strongest, 2)).changed() || is_recolored
}
