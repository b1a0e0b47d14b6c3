//! The few kinds of control that the panel is made of.

use std::ops::RangeInclusive;
use std::time::Duration;

use egui::{
    Align, Align2, Button, ComboBox, DragValue, Layout, Response, RichText, Sense, Slider,
    SliderClamping, Stroke, TextStyle, Ui, vec2,
};

use super::theme::{self, ROW_HEIGHT};

const LABEL_WIDTH: f32 = 82.0;
const VALUE_WIDTH: f32 = 52.0;

pub(super) fn heading(ui: &mut Ui, text: &str) {
    ui.add_space(5.0);
    ui.label(title(text));
}

pub(super) fn title(text: &str) -> RichText {
    RichText::new(text.to_uppercase()).size(11.0).extra_letter_spacing(1.0).color(theme::ACCENT)
}

pub(super) fn note(ui: &mut Ui, text: impl Into<String>) {
    ui.label(RichText::new(text).small().color(theme::DIM));
}

/// A label in a column of its own, and controls beside it.
pub(super) fn row<R>(ui: &mut Ui, label: &str, controls: impl FnOnce(&mut Ui) -> R) -> R {
    let size = vec2(ui.available_width(), ROW_HEIGHT);
    let contents = |ui: &mut Ui| {
        let (_, rect) = ui.allocate_space(vec2(LABEL_WIDTH, ROW_HEIGHT));
        let font = TextStyle::Body.resolve(ui.style());
        ui.painter().text(rect.left_center(), Align2::LEFT_CENTER, label, font, theme::DIM);
        controls(ui)
    };
    ui.push_id(label, |ui| {
        ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), contents).inner
    })
    .inner
}

pub(super) fn fact(ui: &mut Ui, label: &str, value: impl Into<String>) {
    row(ui, label, |ui| ui.add(egui::Label::new(value.into()).truncate()));
}

/// A number's range and how it is written.
pub(super) struct Scale {
    pub range: RangeInclusive<f64>,
    pub decimals: usize,
    pub suffix: &'static str,
    pub is_logarithmic: bool,
}

impl Scale {
    pub const fn linear(range: RangeInclusive<f64>, decimals: usize) -> Self {
        Self { range, decimals, suffix: "", is_logarithmic: false }
    }
}

/// Fills the rest of a row. A value outside the range is left alone until it is edited.
pub(super) fn slider(ui: &mut Ui, value: &mut impl egui::emath::Numeric, scale: Scale) -> Response {
    let Scale { range, decimals, suffix, is_logarithmic } = scale;
    let spare = ui.available_width() - VALUE_WIDTH - ui.spacing().item_spacing.x;
    ui.spacing_mut().slider_width = spare.max(10.0);
    ui.spacing_mut().button_padding.x = 2.0;
    let mut number = value.to_f64();
    let bar = Slider::new(&mut number, range.clone()).logarithmic(is_logarithmic).show_value(false);
    let bar = ui.add(bar.clamping(SliderClamping::Edits).max_decimals(decimals));
    let speed = (range.end() - range.start()) / 300.0;
    let field =
        DragValue::new(&mut number).range(range).clamp_existing_to_range(false).speed(speed);
    let field = field.fixed_decimals(decimals).suffix(suffix);
    let response = bar | ui.add_sized([VALUE_WIDTH, ROW_HEIGHT], field);
    if response.changed() && number.is_finite() {
        *value = egui::emath::Numeric::from_f64(number);
    }
    response
}

/// A slider in degrees, from `-limit` to `limit`, for an angle in radians.
pub(super) fn angle<N: egui::emath::Numeric>(ui: &mut Ui, radians: &mut N, limit: f64) {
    let mut degrees = radians.to_f64().to_degrees();
    if slider(ui, &mut degrees, Scale { suffix: "°", ..Scale::linear(-limit..=limit, 0) }).changed()
    {
        *radians = N::from_f64(degrees.to_radians());
    }
}

/// The width that makes `count` controls fill the rest of a row.
pub(super) fn share(ui: &Ui, count: usize) -> f32 {
    let gap = ui.spacing().item_spacing.x;
    ((ui.available_width() + gap) / count as f32 - gap).floor().max(1.0)
}

/// Buttons side by side, of which one is chosen. Says whether another was clicked.
pub(super) fn segments<T: Copy + PartialEq>(
    ui: &mut Ui,
    value: &mut T,
    options: &[(T, &str)],
) -> bool {
    let before = *value;
    ui.spacing_mut().item_spacing.x = 2.0;
    ui.spacing_mut().button_padding.x = 0.0;
    let font = egui::FontId::proportional(12.5);
    for (index, &(option, label)) in options.iter().enumerate() {
        // A long label takes its room from those that follow.
        let text = ui.painter().layout_no_wrap(label.into(), font.clone(), theme::TEXT);
        let width = share(ui, options.len() - index).max(text.size().x.ceil() + 4.0);
        let button = Button::new(RichText::new(label).font(font.clone()));
        if ui.add_sized([width, ROW_HEIGHT], button.selected(*value == option)).clicked() {
            *value = option;
        }
    }
    *value != before
}

pub(super) fn tab_bar<T: Copy + PartialEq>(ui: &mut Ui, value: &mut T, tabs: &[(T, &str)]) {
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 0.0;
        let size = vec2(share(ui, tabs.len()), 28.0);
        for &(tab, label) in tabs {
            let (rect, response) = ui.allocate_exact_size(size, Sense::click());
            if response.clicked() {
                *value = tab;
            }
            let is_chosen = *value == tab;
            let color = if is_chosen || response.hovered() { theme::TEXT } else { theme::DIM };
            let font = egui::FontId::proportional(13.0);
            ui.painter().text(rect.center(), Align2::CENTER_CENTER, label, font, color);
            let line = if is_chosen { theme::ACCENT } else { theme::CONTROL };
            ui.painter().hline(rect.x_range(), rect.bottom(), Stroke::new(2.0, line));
        }
    });
}

/// A drop-down list of `names`. Gives the index of the one that is clicked.
pub(super) fn list(ui: &mut Ui, width: f32, current: usize, names: &[&str]) -> Option<usize> {
    let shown = names.get(current).copied().unwrap_or_default();
    let combo = ComboBox::from_id_salt("list").width(width).height(420.0).truncate();
    let choose = |ui: &mut Ui| {
        ui.spacing_mut().item_spacing.y = 2.0;
        let mut clicked = None;
        for (index, name) in names.iter().enumerate() {
            if ui.selectable_label(index == current, *name).clicked() {
                clicked = Some(index);
            }
        }
        clicked
    };
    let contents = |ui: &mut Ui| combo.selected_text(shown).show_ui(ui, choose).inner.flatten();
    ui.allocate_ui(vec2(width, ROW_HEIGHT), contents).inner
}

/// A list of a model's own things, which may have no names, below an entry for none of them.
pub(super) fn optional_list<'a>(
    ui: &mut Ui,
    width: f32,
    value: &mut Option<usize>,
    (none, names): (&str, impl Iterator<Item = &'a str>),
) -> bool {
    let name = |(index, name): (usize, &str)| match name {
        "" => format!("Unnamed ({index})"),
        name => name.into(),
    };
    let names: Vec<String> = names.enumerate().map(name).collect();
    let names: Vec<&str> = std::iter::once(none).chain(names.iter().map(String::as_str)).collect();
    let clicked = list(ui, width, value.map_or(0, |index| index + 1), &names);
    *value = clicked.map_or(*value, |index| index.checked_sub(1));
    clicked.is_some()
}

/// Whether Enter has just been pressed in a text field.
pub(super) fn is_entered(field: &Response) -> bool {
    field.lost_focus() && field.ctx.input(|input| input.key_pressed(egui::Key::Enter))
}

/// The option that follows `current`, in a circle.
pub(super) fn after<T: Copy + PartialEq>(options: &[T], current: T) -> T {
    let place = options.iter().position(|&option| option == current);
    options[place.map_or(0, |place| (place + 1) % options.len())]
}

/// Lengths as text, with four significant digits in the longest.
pub(super) fn lengths(lengths: &[f64]) -> String {
    let longest = lengths.iter().copied().fold(0.0, f64::max);
    let decimals = (3.0 - longest.log10().floor()).clamp(0.0, 9.0) as usize;
    Vec::from_iter(lengths.iter().map(|length| format!("{length:.decimals$}"))).join(" × ")
}

pub(super) fn milliseconds(time: Duration) -> String {
    format!("{:.1} ms", time.as_secs_f64() * 1e3)
}

/// A number with commas between the thousands.
pub(super) fn count(number: u64) -> String {
    match number / 1000 {
        0 => number.to_string(),
        thousands => format!("{},{:03}", count(thousands), number % 1000),
    }
}
