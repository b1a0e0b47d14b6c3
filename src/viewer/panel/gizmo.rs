//! The axes as the camera sees them. A click on the end of one looks from there.

use egui::{Align2, Color32, FontId, Rect, Sense, Stroke, Ui, Vec2, vec2};

use super::theme;
use crate::viewer::app::App;
use crate::viewer::navigation::SIDES;

/// The length of an axis and the radius of its end, in points.
const ARM: f32 = 30.0;
const KNOB: f32 = 9.0;
/// The side of its square.
pub(super) const SIZE: f32 = 2.0 * (ARM + KNOB + 10.0);

const AXES: [(&str, Color32); 3] = [
    ("X", Color32::from_rgb(240, 96, 96)),
    ("Y", Color32::from_rgb(128, 204, 96)),
    ("Z", Color32::from_rgb(96, 156, 250)),
];

pub(super) fn show(ui: &mut Ui, viewport: Rect, app: &mut App) {
    let Some(frame) = app.frame() else { return };
    let (to_camera, centre) =
        (frame.camera.world_to_camera().matrix3, viewport.right_top() + vec2(-SIZE, SIZE) / 2.0);
    ui.painter().circle_filled(centre, ARM + KNOB + 3.0, theme::WELL.gamma_multiply(0.55));
    let mut ends = SIDES.map(|(name, side)| ((to_camera * side.to_eye()).as_vec3(), name, side));
    ends.sort_by(|one, other| one.0.z.total_cmp(&other.0.z));
    for (seen, name, side) in ends {
        let (way, place) = (side.to_eye(), centre + vec2(seen.x, -seen.y) * ARM);
        let (letter, color) = AXES[way.abs().max_position()];
        let knob = Rect::from_center_size(place, Vec2::splat(2.0 * KNOB));
        let response = ui.interact(knob, ui.id().with(name), Sense::CLICK).on_hover_text(name);
        let (painter, fill) = (ui.painter(), if response.hovered() { theme::TEXT } else { color });
        if way.element_sum() > 0.0 {
            painter.line_segment([centre, place], Stroke::new(2.0, color));
            painter.circle_filled(place, KNOB, fill);
            painter.text(
                place,
                Align2::CENTER_CENTER,
                letter,
                FontId::monospace(12.0),
                theme::WELL,
            );
        } else {
            painter.circle(place, KNOB - 3.0, theme::WELL, Stroke::new(1.5, fill));
        }
        if response.clicked() {
            app.fit(None, Some(side));
        }
    }
}
