//! The section plane in the picture: its frame, and the knob that drags it along its normal.

use egui::{Pos2, Rect, Response, Sense, Stroke, Ui, Vec2};
use glam::{DVec3, dvec2};

use super::marks::on_screen;
use super::theme;
use crate::renderer::ClipPlane;
use crate::viewer::app::App;
use crate::viewer::render::Frame;

/// The radius of the plane's handle, in points.
const KNOB: f32 = 8.0;
/// Half the frame's side, in sides of the models' box.
const REACH: f64 = 0.55;
/// With a greater cosine between the normal and the view, the knob's path is too short to follow.
const HEAD_ON: f64 = 0.95;

/// Cuts away the half that faces the eye, or ends the cut.
pub(super) fn toggle(app: &mut App) {
    let Some(to_eye) = app.orbit().map(|orbit| orbit.direction.to_eye()) else { return };
    let axis = to_eye.abs().max_position();
    let mut normal = DVec3::ZERO;
    normal[axis] = to_eye[axis].signum();
    let clip = &mut app.look.settings.clip;
    *clip = clip.is_none().then(|| ClipPlane::across(normal, 0.5));
}

pub(super) fn show(ui: &mut Ui, viewport: Rect, app: &mut App) {
    let Some((frame, plane)) = app.frame().zip(app.look.settings.clip) else { return };
    let bounds = frame.request.posing.subject.0.bounds();
    let equation = plane.equation(&bounds);
    let (normal, middle) = (equation.truncate(), bounds.center());
    let extent = |way: DVec3| way.abs().dot(bounds.size());
    let offset = -equation.dot(middle.extend(1.0));
    let centre = middle + normal * offset;

    let (across, up) = normal.any_orthonormal_pair();
    let [across, up] = [across, up].map(|way| way * extent(way) * REACH);
    let corners = [across + up, across - up, -across - up, up - across];
    let corners = corners.map(|corner| on_screen(frame, viewport, centre + corner));
    for side in 0..4 {
        if let Some(ends) = corners[side].zip(corners[(side + 1) % 4]) {
            ui.painter().line_segment(ends.into(), Stroke::new(1.5, theme::ACCENT));
        }
    }

    let Some(place) = on_screen(frame, viewport, centre) else { return };
    let grip = Rect::from_center_size(place, Vec2::splat(3.0 * KNOB));
    let knob = ui.interact(grip, ui.id().with("section"), Sense::DRAG);
    let knob = knob.on_hover_text("Drag to move the cut");
    let fill = if knob.hovered() || knob.dragged() { theme::TEXT } else { theme::ACCENT };
    ui.painter().circle(place, KNOB, fill, Stroke::new(2.0, theme::WELL));

    if let Some(moved) = dragged(&knob, frame, viewport, (middle, normal), extent(normal)) {
        // Few digits keep the printed command short.
        let share = ((0.5 + (offset + moved) / extent(normal)) * 1e5).round() / 1e5;
        if share.is_finite() {
            app.look.settings.clip = Some(ClipPlane::across(normal, share.clamp(0.0, 1.0)));
        }
    }
}

/// How far the knob has just been dragged along its path, a line given by a point and a direction.
fn dragged(
    knob: &Response,
    frame: &Frame,
    viewport: Rect,
    (start, way): (DVec3, DVec3),
    length: f64,
) -> Option<f64> {
    let (pointer, drag) = (knob.interact_pointer_pos()?, knob.drag_delta());
    let facing = way.dot(frame.camera.forward());
    if drag == Vec2::ZERO {
        return None;
    } else if facing.abs() > HEAD_ON {
        // Upward pushes it away, and half the picture's height takes it through the models.
        return Some(f64::from(-2.0 * drag.y / viewport.height()) * facing.signum() * length);
    }
    // The point of the path that is nearest to the ray under the pointer. The step between the two
    // lines is square to both, which gives two linear equations.
    let along = |pointer: Pos2| {
        let ([width, height], share) =
            (frame.request.size, (pointer - viewport.min) / viewport.size());
        let pixel = dvec2(share.x.into(), share.y.into()) * dvec2(width.into(), height.into());
        let [near, far] = [length, 2.0 * length]
            .map(|depth| frame.camera.unproject(pixel.extend(depth), width, height));
        let (ray, to_ray) = ((far - near).normalize(), near - start);
        let cosine = way.dot(ray);
        (to_ray.dot(way) - cosine * to_ray.dot(ray)) / (1.0 - cosine * cosine)
    };
    Some(along(pointer) - along(pointer - drag))
}
