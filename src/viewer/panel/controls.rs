//! A control for each of the renderer's settings, chosen by its kind. A control is given the
//! setting's text, and returns a new one when it is edited.

use egui::{DragValue, Ui};

use super::theme::ROW_HEIGHT;
use super::widgets::{self, Scale, row, segments, slider};
use crate::renderer::{Setting, SettingGroup, SettingKind, Settings, text};
use crate::viewer::look::Glow;

/// Settings that are listed only while the first has been changed, since they have no effect before.
const DETAILS: [(&str, &[&str]); 6] = [
    ("ao", &["ao-strength"]),
    ("edges", &["edge-width", "edge-color", "crease-angle"]),
    ("clip", &["no-caps", "cap-color"]),
    ("floor", &["floor-height"]),
    ("shadow-catcher", &["fade-shadow", "floor-height", "light-angle", "light-radius"]),
    ("shadows", &["light-angle", "light-radius"]),
];

pub(super) fn group(ui: &mut Ui, settings: &mut Settings, group: SettingGroup) {
    let shown = |setting: &&Setting| setting.group() == group && matters(setting, settings);
    let members = Vec::from_iter(Settings::all().iter().filter(shown));
    let is_switch = |setting: &Setting| setting.kind() == SettingKind::Switch;
    for run in members.chunk_by(|one, next| is_switch(one) && is_switch(next)) {
        if is_switch(run[0]) {
            switches(ui, settings, run);
        } else if run[0].kind() != SettingKind::Background || settings.background_image.is_none() {
            edit(run[0], settings, |value| control(ui, run[0], value));
        }
    }
}

fn matters(setting: &Setting, settings: &Settings) -> bool {
    let is_changed = |flag| {
        named(flag).is_some_and(|head| head.values(settings) != head.values(&Settings::default()))
    };
    let mut heads =
        DETAILS.iter().filter(|(_, details)| details.contains(&setting.flag())).peekable();
    heads.peek().is_none() || heads.any(|(head, _)| is_changed(head))
}

fn named(flag: &str) -> Option<&'static Setting> {
    Settings::all().iter().find(|setting| setting.flag() == flag)
}

/// The control of one setting, as in its group.
pub(super) fn one(ui: &mut Ui, settings: &mut Settings, flag: &str) {
    if let Some(setting) = named(flag) {
        edit(setting, settings, |value| control(ui, setting, value));
    }
}

/// The setting of the shading, with its words and their labels.
fn shadings() -> Option<(&'static Setting, Vec<(&'static str, &'static str)>)> {
    let setting = named("shading")?;
    let SettingKind::Choice { words, labels } = setting.kind() else { return None };
    Some((setting, words.into_iter().zip(labels).collect()))
}

pub(super) fn shading(ui: &mut Ui, settings: &mut Settings) {
    if let Some((setting, options)) = shadings() {
        edit(setting, settings, |value| choice(ui, value, &options));
    }
}

pub(super) fn next_shading(settings: &mut Settings) {
    let Some((setting, options)) = shadings() else { return };
    let words = Vec::from_iter(options.iter().map(|&(word, _)| word));
    set(setting, widgets::after(&words, &value(setting, settings)), settings);
}

fn edit(setting: &Setting, settings: &mut Settings, control: impl FnOnce(&str) -> Option<String>) {
    if let Some(edited) = control(&value(setting, settings)) {
        set(setting, &edited, settings);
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
    for pair in switches.chunks(2) {
        ui.columns(2, |columns| {
            for (ui, setting) in columns.iter_mut().zip(pair) {
                edit(setting, settings, |value| {
                    let mut is_on = (value == "true") != is_negative(setting);
                    let is_clicked = ui.checkbox(&mut is_on, setting.label()).changed();
                    is_clicked.then(|| (is_on != is_negative(setting)).to_string())
                });
            }
        });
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
        SettingKind::Plane => plane(ui, label, value),
        SettingKind::Switch | SettingKind::List => None,
    }
}

/// The axis of a cut, and below it which way it faces and where it is.
fn plane(ui: &mut Ui, label: &str, value: &str) -> Option<String> {
    let (side, place) = value.split_once(':').unwrap_or((value, ""));
    let axes = [("none", "None"), ("x", "X"), ("y", "Y"), ("z", "Z")];
    let chosen = row(ui, label, |ui| choice(ui, side.trim_start_matches('-'), &axes));
    if place.is_empty() {
        return chosen;
    }
    let edited = row(ui, "", |ui| {
        let flipped = ui.button("Flip").clicked().then(|| flipped(side, place)).flatten();
        let moved = match place.strip_suffix('%') {
            Some(share) => {
                let scale = Scale { suffix: "%", ..Scale::linear(0.0..=100.0, 1) };
                number(ui, share, &[], scale).map(|share| share + "%")
            }
            None => {
                let mut distance = text::number(place).ok()?;
                let speed = distance.abs().max(0.1) / 100.0;
                let is_moved = ui.add(DragValue::new(&mut distance).speed(speed)).changed();
                is_moved.then(|| distance.to_string())
            }
        };
        flipped.or(moved.map(|place| format!("{side}:{place}")))
    });
    edited.or(chosen)
}

/// The same plane, cutting away its other side.
fn flipped(side: &str, place: &str) -> Option<String> {
    let negated = |part: &str| part.strip_prefix('-').map_or(format!("-{part}"), String::from);
    let side = Vec::from_iter(side.split(',').map(negated)).join(",");
    Some(match place.strip_suffix('%') {
        Some(share) => format!("{side}:{}%", 100.0 - text::number(share).ok()?),
        None => format!("{side}:{}", negated(place)),
    })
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
    const MOST_SEGMENTS: usize = 4;
    if options.len() > MOST_SEGMENTS {
        let current = options.iter().position(|&(word, _)| word == value).unwrap_or(usize::MAX);
        let labels = Vec::from_iter(options.iter().map(|&(_, label)| label));
        return widgets::list(ui, ui.available_width(), current, &labels)
            .map(|index| options[index].0.into());
    }
    let mut chosen = value;
    segments(ui, &mut chosen, options).then(|| chosen.into())
}

fn color(ui: &mut Ui, value: &str) -> Option<String> {
    let mut color = text::color(value).unwrap_or_default();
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
