//! The parts of the side panel that show whichever tab is open.

use std::time::Duration;

use egui::{Align, Align2, Button, FontId, Layout, Rect, RichText, Sense, Ui, pos2, vec2};

use super::{theme, widgets};
use crate::viewer::app::App;
use crate::viewer::canvas::HISTORY;
use crate::viewer::listing::Kind;
use crate::viewer::picker::Picker;

/// Slower frames than this miss 60 a second.
const BUDGET: Duration = Duration::from_micros(16_667);

pub(super) fn brand(ui: &mut Ui, shows_keys: &mut bool) {
    ui.horizontal(|ui| {
        ui.label(RichText::new("rastile").size(21.0).color(egui::Color32::WHITE));
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            *shows_keys ^= ui.add(Button::new("Keys").selected(*shows_keys)).clicked();
        });
    });
}

/// The last frame's time and size, over a graph of the recent ones.
pub(super) fn timing(ui: &mut Ui, app: &App) {
    let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), 86.0), Sense::hover());
    let (painter, inner) = (ui.painter(), rect.shrink2(vec2(10.0, 8.0)));
    painter.rect_filled(rect, theme::RADIUS, theme::WELL);
    let Some(frame) = app.canvas.frame() else { return };

    let time = widgets::milliseconds(frame.time);
    painter.text(inner.left_top(), Align2::LEFT_TOP, time, FontId::proportional(22.0), theme::TEXT);
    let triangles = widgets::count(frame.request.posing.subject.0.triangles);
    let [width, height] = frame.picture.size;
    let size =
        format!("{}{width} × {height}", if app.canvas.is_refining() { "refining " } else { "" });
    for (line, text) in [(0.0, format!("{triangles} triangles")), (15.0, size)] {
        let corner = inner.right_top() + vec2(0.0, line);
        painter.text(corner, Align2::RIGHT_TOP, text, FontId::proportional(12.0), theme::DIM);
    }

    let times = app.canvas.times();
    let slowest = times.iter().fold(BUDGET, |slowest, &time| slowest.max(time));
    let step = (inner.width() / HISTORY as f32).floor();
    let floor = pos2(inner.center().x + step * HISTORY as f32 / 2.0, inner.bottom());
    for age in 0..HISTORY {
        let time = times.len().checked_sub(age + 1).map(|index| times[index]);
        let color = match time {
            None => theme::CONTROL,
            Some(time) if time > BUDGET => theme::WARNING,
            Some(_) => theme::ACCENT,
        };
        let height = 35.0 * time.unwrap_or_default().div_duration_f32(slowest);
        let right = floor - vec2(age as f32 * step, 0.0);
        painter.rect_filled(
            Rect::from_min_max(right - vec2(step, height.max(1.0)), right),
            0,
            color,
        );
    }
}

/// Gives what the user wants to browse for.
pub(super) fn pickers(ui: &mut Ui, app: &mut App) -> Option<Kind> {
    ui.add_space(2.0);
    let (model, browses_models) = picker(ui, "Model", &app.models);
    let (sky, browses_skies) = picker(ui, "Skybox", &app.skies);
    model.into_iter().for_each(|index| app.load_model(index));
    sky.into_iter().for_each(|index| app.load_sky(index));
    browses_models.then_some(Kind::Model).or(browses_skies.then_some(Kind::Sky))
}

/// Gives the entry that was clicked, and whether the button beside the list was.
fn picker<S, T>(ui: &mut Ui, label: &str, picker: &Picker<S, T>) -> (Option<usize>, bool) {
    const BUTTON: f32 = 52.0;
    let names: Vec<&str> = picker.entries().iter().map(|entry| entry.name.as_str()).collect();
    widgets::row(ui, label, |ui| {
        let width = ui.available_width() - BUTTON - ui.spacing().item_spacing.x;
        let clicked = widgets::list(ui, width, picker.wanted(), &names);
        (clicked, ui.add_sized([BUTTON, theme::ROW_HEIGHT], Button::new("Open")).clicked())
    })
}

pub(super) fn actions(ui: &mut Ui, app: &mut App) {
    let actions = [
        ("Reset view", "Go back to the opening view (R)", App::reset_camera as fn(&mut App)),
        ("Screenshot", "Save the picture in the current folder (S)", App::screenshot),
        ("Command", "Print this view as a rastile render command (P)", App::print_command),
    ];
    ui.horizontal(|ui| {
        let size = [widgets::share(ui, actions.len()), 28.0];
        for (label, hint, action) in actions {
            if ui.add_sized(size, Button::new(label)).on_hover_text(hint).clicked() {
                action(app);
            }
        }
    });
}
