//! Messages at the top of the picture: progress, failures and notices.

use std::time::{Duration, Instant};

use egui::{Align, Align2, Area, Context, Layout, ProgressBar, Rect, RichText, Ui, vec2};

use super::theme;
use crate::viewer::app::App;
use crate::viewer::picker::Picker;

/// How often a load is looked at.
const LOAD_POLL: Duration = Duration::from_millis(40);

pub(super) fn show(context: &Context, viewport: Rect, app: &mut App) {
    app.notice.take_if(|notice| notice.until <= Instant::now());
    let area = Area::new("cards".into()).pivot(Align2::CENTER_TOP).fade_in(false);
    area.fixed_pos(viewport.center_top() + vec2(0.0, 12.0)).show(context, |ui| {
        ui.set_width((viewport.width() - 32.0).clamp(200.0, 460.0));
        let is_paused = app.pool.is_paused();
        if load_card(ui, &mut app.models, is_paused) {
            app.load_model(app.models.wanted());
        }
        if load_card(ui, &mut app.skies, is_paused) {
            app.load_sky(app.skies.wanted());
        }
        if let Some(notice) = &app.notice {
            let color = if notice.is_error { theme::ERROR } else { theme::TEXT };
            card(ui, |ui| ui.colored_label(color, &notice.text));
            context.request_repaint_after(notice.until.saturating_duration_since(Instant::now()));
        }
        if app.is_closing {
            card(ui, |ui| ui.label("Closing once the screenshots have been written"));
        }
    });
    // After the cards, one of which may have started a load.
    if app.models.loading().or(app.skies.loading()).is_some() || app.background.is_some() {
        context.request_repaint_after(LOAD_POLL);
    }
}

/// Says whether the user wants another try.
fn load_card<S, T>(ui: &mut Ui, picker: &mut Picker<S, T>, is_paused: bool) -> bool {
    let (mut gives_up, mut retries) = (false, false);
    if let Some((name, progress)) = picker.loading() {
        card(ui, |ui| {
            let state = if is_paused { " (the pool is paused)" } else { "" };
            titled(ui, format!("Loading {name}{state}").into(), |ui| {
                gives_up = ui.button("Cancel").clicked();
            });
            ui.add(ProgressBar::new(progress).desired_height(6.0).fill(theme::ACCENT));
        });
    } else if let Some(error) = picker.error() {
        let name = &picker.entries()[picker.wanted()].name;
        card(ui, |ui| {
            titled(ui, RichText::new(format!("Cannot open {name}")).color(theme::ERROR), |ui| {
                gives_up = ui.button("Dismiss").clicked();
                retries = ui.button("Retry").clicked();
            });
            ui.label(error);
        });
    }
    if gives_up {
        picker.give_up();
    }
    retries
}

fn card<R>(ui: &mut Ui, contents: impl FnOnce(&mut Ui) -> R) {
    theme::card().show(ui, |ui| {
        ui.set_width(ui.available_width());
        contents(ui)
    });
}

/// A title, with buttons from the right.
pub(super) fn titled(ui: &mut Ui, title: RichText, buttons: impl FnOnce(&mut Ui)) {
    ui.horizontal(|ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            buttons(ui);
            let rest = Layout::left_to_right(Align::Center);
            ui.with_layout(rest, |ui| ui.add(egui::Label::new(title).truncate()));
        });
    });
}
