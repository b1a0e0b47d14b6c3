//! The bar that plays a model's animations.

use egui::{Align2, Area, Button, Context, Rect, Shape, Stroke, Ui, vec2};

use super::theme;
use super::widgets::{self, Scale};
use crate::scene::Animation;
use crate::viewer::app::App;
use crate::viewer::playback::Playback;

pub(super) fn show(context: &Context, viewport: Rect, app: &mut App) {
    let Some(subject) = app.subject().cloned() else { return };
    let animations = subject.animations();
    if animations.is_empty() {
        return;
    }
    let area = Area::new("transport".into()).pivot(Align2::CENTER_BOTTOM);
    area.fixed_pos(viewport.center_bottom() - vec2(0.0, 16.0)).show(context, |ui| {
        theme::card().show(ui, |ui| {
            ui.set_width((viewport.width() - 64.0).clamp(300.0, 560.0));
            ui.horizontal(|ui| controls(ui, &mut app.playback, animations));
        });
    });
}

fn controls(ui: &mut Ui, playback: &mut Playback, animations: &[Animation]) {
    let now = ui.input(|input| input.time);
    if play_button(ui, playback.is_playing()) {
        playback.toggle(now);
    }
    let names = ("Rest pose", animations.iter().map(Animation::name));
    if widgets::optional_list(ui, 140.0, &mut playback.animation, names) {
        playback.seconds = 0.0;
        if playback.animation.is_some() {
            playback.play(now);
        }
    }
    let length = animations.get(playback.animation.unwrap_or(0)).map_or(0.0, Animation::duration);
    let scale = Scale { suffix: " s", ..Scale::linear(0.0..=length, 2) };
    if widgets::slider(ui, &mut playback.seconds, scale).changed() {
        playback.animation.get_or_insert(0);
        playback.pause();
    }
}

/// Says whether it was clicked.
fn play_button(ui: &mut Ui, is_playing: bool) -> bool {
    let response = ui.add_sized([32.0, theme::ROW_HEIGHT], Button::new("").fill(theme::SELECTED));
    let (middle, painter) = (response.rect.center(), ui.painter());
    if is_playing {
        for x in [-3.0, 3.0] {
            let bar = Rect::from_center_size(middle + vec2(x, 0.0), vec2(3.0, 12.0));
            painter.rect_filled(bar, 0, theme::TEXT);
        }
    } else {
        let corners = [vec2(-4.0, -6.0), vec2(6.0, 0.0), vec2(-4.0, 6.0)].map(|to| middle + to);
        painter.add(Shape::convex_polygon(corners.into(), theme::TEXT, Stroke::NONE));
    }
    response.on_hover_text("Play or pause (Space)").clicked()
}
