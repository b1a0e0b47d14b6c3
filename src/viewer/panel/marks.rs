//! What is drawn over the models, and is no part of their picture: the outline and the ruler.

use std::sync::Arc;

use egui::{Align2, FontId, Mesh, Painter, Pos2, Rect, Shape, Stroke, vec2};
use glam::DVec3;

use super::{theme, widgets};
use crate::viewer::app::App;
use crate::viewer::render::Frame;
use crate::viewer::same::Same;
use crate::viewer::surfaces::Surfaces;

/// The selected part's outline, which is kept while the picture and the part stay.
#[derive(Default)]
pub(super) struct Outline(Option<(Origin, Arc<Mesh>)>);

/// The surfaces, the part's row, and where the picture is.
type Origin = (Same<Surfaces>, usize, Rect);

impl Outline {
    pub fn paint(&mut self, painter: &Painter, viewport: Rect, app: &App) {
        let Some((frame, row)) = app.frame().zip(app.parts.selected) else { return };
        let Some(surfaces) = &frame.surfaces else { return };
        let key = (surfaces.clone(), row, viewport);
        self.0.take_if(|(kept, _)| *kept != key);
        let (_, mesh) = self.0.get_or_insert_with(|| {
            let tree = &frame.request.posing.subject.0.tree;
            let branch = tree.branch(row);
            let is_chosen = |id| tree.row_of_id(id).is_some_and(|row| branch.contains(&row));
            let [width, height] = surfaces.0.size().map(|side| side as f32);
            let pixel = viewport.size() / vec2(width, height);
            let corner = |x: usize, y: usize| viewport.min + vec2(x as f32, y as f32) * pixel;
            let mut mesh = Mesh::default();
            for (y, run) in surfaces.0.outline(is_chosen) {
                let run = Rect::from_min_max(corner(run.start, y), corner(run.end, y + 1));
                mesh.add_colored_rect(run.expand(0.6), theme::MARK);
            }
            (key, mesh.into())
        });
        painter.add(Shape::Mesh(Arc::clone(mesh)));
    }
}

/// Where a point is in the picture on the screen, unless it is behind the eye.
pub(super) fn on_screen(frame: &Frame, viewport: Rect, point: DVec3) -> Option<Pos2> {
    let [width, height] = frame.request.size;
    let pixel = frame.camera.project(point, width, height).as_vec3();
    let share = vec2(pixel.x / width as f32, pixel.y / height as f32);
    let is_ahead = pixel.z > 0.0 || frame.camera.is_orthographic();
    (is_ahead && share.is_finite()).then(|| viewport.min + share * viewport.size())
}

/// The measured distance, once it has two ends.
pub(super) fn distance(app: &App) -> Option<String> {
    let &[from, to] = &app.ruler[..] else { return None };
    Some(widgets::lengths(&[from.distance(to)]))
}

pub(super) fn ruler(painter: &Painter, viewport: Rect, app: &App) {
    let Some(frame) = app.frame() else { return };
    let ends = Vec::from_iter(app.ruler.iter().filter_map(|&end| on_screen(frame, viewport, end)));
    if let &[from, to] = &ends[..] {
        painter.line_segment([from, to], Stroke::new(4.0, theme::WELL));
        painter.line_segment([from, to], Stroke::new(2.0, theme::MARK));
    }
    for &end in &ends {
        painter.circle(end, 4.0, theme::MARK, Stroke::new(1.5, theme::WELL));
    }
    if let (&[from, to], Some(distance)) = (&ends[..], distance(app)) {
        let text = painter.layout_no_wrap(distance, FontId::proportional(15.0), theme::TEXT);
        let middle = viewport.shrink(40.0).clamp(from.lerp(to, 0.5));
        let place = Align2::CENTER_BOTTOM.anchor_size(middle - vec2(0.0, 10.0), text.size());
        painter.rect_filled(place.expand2(vec2(6.0, 3.0)), theme::RADIUS, theme::PANEL);
        painter.galley(place.min, text, theme::TEXT);
    }
}
