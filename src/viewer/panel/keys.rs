//! The keys: what they do, and the card that lists them.

use egui::{Align2, Area, Context, Event, Grid, Key, Order, Rect, RichText};

use super::{Panel, theme};
use crate::viewer::app::App;

const KEYS: [(&str, &str); 14] = [
    ("Drag", "Orbit"),
    ("Shift-drag, right-drag", "Pan"),
    ("Wheel", "Zoom"),
    ("F", "Frame the model"),
    ("R", "Reset the view"),
    ("N, B", "Next model, and back"),
    ("K", "Next skybox"),
    ("Space", "Play or pause the animation"),
    ("S", "Save a screenshot"),
    ("P", "Print this view as a command"),
    ("H", "Hide or show the panel"),
    ("+, -", "Make the panel larger or smaller"),
    ("?", "Show or hide this list"),
    ("Esc", "Close"),
];

impl Panel {
    pub(super) fn obey_keys(&mut self, context: &Context, app: &mut App) {
        if self.is_editing {
            return;
        }
        for event in context.input(|input| input.events.clone()) {
            match event {
                Event::Text(typed) => self.obey(&typed.to_lowercase(), context, app),
                Event::Key { key: Key::Escape, pressed: true, .. } => {
                    let closes_list = egui::Popup::is_any_open(context);
                    app.is_closing |= !closes_list && !std::mem::take(&mut self.shows_keys);
                }
                _ => {}
            }
        }
    }

    /// Keys are told by what they type, so they are where the user's layout says.
    fn obey(&mut self, typed: &str, context: &Context, app: &mut App) {
        let (models, model) = (app.models.entries().len(), app.models.wanted());
        match typed {
            "f" => app.frame_model(),
            "r" => app.reset_camera(),
            "n" => app.load_model((model + 1) % models),
            "b" => app.load_model((model + models - 1) % models),
            "k" => app.load_sky((app.skies.wanted() + 1) % app.skies.entries().len()),
            " " => app.playback.toggle(context.input(|input| input.time)),
            "s" => app.screenshot(),
            "p" => app.print_command(),
            "h" => self.is_shown ^= true,
            "+" | "=" => self.scale = (self.scale + 0.25).min(3.0),
            "-" => self.scale = (self.scale - 0.25).max(0.75),
            "?" => self.shows_keys ^= true,
            _ => {}
        }
    }
}

pub(super) fn show(context: &Context, viewport: Rect) {
    let area = Area::new("keys".into()).pivot(Align2::CENTER_CENTER).order(Order::Foreground);
    area.fixed_pos(viewport.center()).show(context, |ui| {
        theme::card().inner_margin(20).show(ui, |ui| {
            ui.label(RichText::new("Mouse and keys").size(18.0));
            Grid::new("keys").spacing([28.0, 2.0]).show(ui, |ui| {
                for (key, action) in KEYS {
                    ui.colored_label(theme::ACCENT, key);
                    ui.label(action);
                    ui.end_row();
                }
            });
        });
    });
}
