//! The keys: what they do, and the card that lists them.

use egui::{Align2, Area, Context, Event, Grid, Key, Order, RichText, Ui};

use super::browser::Browser;
use super::tabs::UP_AXES;
use super::viewport::{Tool, is_orthographic};
use super::{Panel, Tab, controls, section, theme, widgets};
use crate::viewer::app::App;
use crate::viewer::listing::Kind;
use crate::viewer::navigation::SIDES;
use crate::viewer::parts::Parts;

type Keys = (&'static str, &'static [(&'static str, &'static str)]);

const MOVING: Keys = (
    "Move",
    &[
        ("Drag", "Orbit"),
        ("Shift-drag, right-drag", "Pan"),
        ("Wheel", "Zoom toward the pointer"),
        ("Double click", "Put the pivot there"),
        ("G", "Fly, with W A S D Q E"),
        ("F", "Frame the model"),
        ("R", "Reset the view"),
        ("1 to 6", "Look from a side"),
        ("O", "Orthographic"),
        ("[, ]", "Field of view"),
        ("U", "Next up axis"),
    ],
);
const FILES: Keys = (
    "Files",
    &[
        ("L", "Open or add a model"),
        ("N, B", "Next model, and back"),
        ("K", "Next skybox"),
        ("S", "Save a screenshot"),
        ("P", "Print this view as a command"),
    ],
);
const INSPECTING: Keys = (
    "Inspect",
    &[
        ("Click", "Select a part"),
        ("/", "Search the parts"),
        ("Z", "Zoom to the part"),
        ("V", "Hide or show the part"),
        ("I", "Isolate the part"),
        ("A", "Show all parts"),
        ("C", "Next shading or channel"),
        ("X", "Cut with a section plane"),
        ("M", "Measure"),
        ("Space", "Play or pause the animation"),
    ],
);
const WINDOW: Keys = (
    "Window",
    &[
        ("H", "Hide or show the panel"),
        ("+, -", "Make the panel larger or smaller"),
        ("?", "Show or hide this list"),
        ("Esc", "Leave a tool, or close"),
    ],
);

/// What a key adds to the field of view, in degrees.
const WIDENING: f64 = 5.0;

impl Panel {
    pub(super) fn obey_keys(&mut self, context: &Context, app: &mut App, had_list: bool) {
        for event in context.input(|input| input.events.clone()) {
            match event {
                // From here on, the keys belong to a text field.
                _ if self.browser.is_some() || self.outliner.searches => return,
                Event::Text(typed) => self.obey(&typed.to_lowercase(), context, app),
                Event::Key { key: Key::Escape, pressed: true, .. } if !had_list => self.escape(app),
                _ => continue,
            }
            context.request_repaint();
        }
    }

    /// Leaves one thing at a time, and last of all the window.
    fn escape(&mut self, app: &mut App) {
        if self.shows_keys {
            self.shows_keys = false;
        } else if self.viewport.tool != Tool::Orbit {
            self.viewport.set_tool(app, Tool::Orbit);
        } else if app.parts.selected.take().is_none() {
            app.is_closing = true;
        }
    }

    /// Keys are told by what they type, so they are where the user's layout says.
    fn obey(&mut self, typed: &str, context: &Context, app: &mut App) {
        let (models, model) = (app.models.entries().len(), app.models.wanted());
        let viewport = &mut self.viewport;
        match typed {
            "w" | "a" | "s" | "d" | "q" | "e" if viewport.tool == Tool::Fly => {}
            "g" => viewport.toggle_tool(app, Tool::Fly),
            "m" => viewport.toggle_tool(app, Tool::Measure),
            "f" => app.fit(None, None),
            "r" => app.reset_camera(),
            "1" | "2" | "3" | "4" | "5" | "6" => {
                app.fit(None, Some(SIDES[usize::from(typed.as_bytes()[0] - b'1')].1));
            }
            "o" => viewport.set_orthographic(app, !is_orthographic(app)),
            "[" => viewport.set_field_of_view(app, viewport.field_of_view(app) - WIDENING),
            "]" => viewport.set_field_of_view(app, viewport.field_of_view(app) + WIDENING),
            "u" => app.set_up(widgets::after(&UP_AXES.map(|(up, _)| up), app.up())),

            "/" => {
                (self.is_shown, self.tab, self.outliner.searches) =
                    (true, Tab::Parts, app.subject().is_some())
            }
            "z" => app.fit(app.parts.selected, None),
            "v" => app.edit_selected(Parts::toggle_hidden),
            "i" => app.edit_selected(Parts::toggle_isolated),
            "a" => app.parts.show_all(),
            "c" => controls::next_shading(&mut app.look.settings),
            "x" => section::toggle(app),
            " " => app.playback.toggle(context.input(|input| input.time)),

            "l" => self.browser = Some(Browser::new(Kind::Model, app)),
            "n" => app.load_model((model + 1) % models),
            "b" => app.load_model((model + models - 1) % models),
            "k" => app.load_sky((app.skies.wanted() + 1) % app.skies.entries().len()),
            "s" => app.screenshot(),
            "p" => app.print_command(),

            "h" => self.is_shown ^= true,
            "+" | "=" => self.zoom = (self.zoom + 0.25).min(3.0),
            "-" => self.zoom = (self.zoom - 0.25).max(0.5),
            "?" => self.shows_keys ^= true,
            _ => {}
        }
    }
}

pub(super) fn show(context: &Context) {
    let area = Area::new("keys".into()).order(Order::Foreground);
    area.anchor(Align2::CENTER_CENTER, [0.0; 2]).show(context, |ui| {
        theme::card().inner_margin(20).show(ui, |ui| {
            ui.label(RichText::new("Mouse and keys").size(18.0));
            ui.horizontal_top(|ui| {
                column(ui, [MOVING, FILES]);
                ui.add_space(20.0);
                column(ui, [INSPECTING, WINDOW]);
            });
        });
    });
}

fn column(ui: &mut Ui, groups: [Keys; 2]) {
    Grid::new(groups[0].0).spacing([20.0, 0.0]).show(ui, |ui| {
        for (title, keys) in groups {
            ui.label(widgets::title(title));
            ui.end_row();
            for &(key, action) in keys {
                ui.colored_label(theme::DIM, key);
                ui.label(action);
                ui.end_row();
            }
        }
    });
}
