//! The bar at the top of the picture: what the mouse does, and what the surfaces show.

use egui::{Area, Button, Context, Margin, Rect, vec2};

use super::viewport::{Tool, Viewport};
use super::{controls, section, theme, widgets};
use crate::viewer::app::App;

const TOOLS: [(Tool, &str, &str); 3] = [
    (Tool::Orbit, "Orbit", "Drag to go around the model, and click to select a part"),
    (Tool::Fly, "Fly", "Move through the scene (G)"),
    (Tool::Measure, "Measure", "The distance between two points (M)"),
];

/// Gives the room that it takes.
pub(super) fn show(context: &Context, rect: Rect, app: &mut App, viewport: &mut Viewport) -> Rect {
    let area = Area::new("toolbar".into()).fade_in(false).constrain(false);
    let shown = area.fixed_pos(rect.min + vec2(10.0, 10.0)).show(context, |ui| {
        theme::card().inner_margin(Margin::same(5)).show(ui, |ui| {
            ui.horizontal(|ui| {
                ui.spacing_mut().item_spacing.x = 3.0;
                for (tool, label, hint) in TOOLS {
                    let button = Button::new(label).selected(viewport.tool == tool);
                    if ui.add(button).on_hover_text(hint).clicked() {
                        viewport.set_tool(app, tool);
                    }
                }
                ui.add_space(6.0);
                let cut = Button::new("Section").selected(app.look.settings.clip.is_some());
                if ui.add(cut).on_hover_text("Cut the model with a plane (X)").clicked() {
                    section::toggle(app);
                }
                ui.allocate_ui(vec2(112.0, theme::ROW_HEIGHT), |ui| {
                    controls::shading(ui, &mut app.look.settings);
                })
                .response
                .on_hover_text("The shading, or one channel of the surfaces (C)");
            });
            if app.look.settings.clip.is_some() {
                ui.set_max_width(ui.min_rect().width());
                controls::one(ui, &mut app.look.settings, "clip");
            }
            if let Some(hint) = hint(app, viewport) {
                widgets::note(ui, hint);
            }
        });
    });
    shown.response.rect
}

fn hint(app: &App, viewport: &Viewport) -> Option<String> {
    Some(match (viewport.tool, &app.ruler[..]) {
        (Tool::Orbit, _) => return None,
        (Tool::Fly, _) => format!(
            "W A S D move, Q E sink and rise, a drag looks around.\nShift hurries, and the wheel sets the speed: {:.2}×",
            viewport.speed
        ),
        (Tool::Measure, &[from, to]) => {
            format!("Along X, Y and Z: {}", widgets::lengths(&(to - from).abs().to_array()))
        }
        (Tool::Measure, []) => "Click a point of the model".into(),
        (Tool::Measure, _) => "Click a second point".into(),
    })
}
