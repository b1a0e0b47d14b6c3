//! What the mouse, and the keys that are held, do in the picture.

use std::time::Duration;

use egui::{Event, Key, PointerButton, Pos2, Rect, Response, Sense, Ui};
use glam::{DVec2, DVec3, dvec2, dvec3};

use crate::camera::Lens;
use crate::viewer::app::App;
use crate::viewer::navigation::{self, FIELDS_OF_VIEW};
use crate::viewer::surfaces::Hit;

/// Seconds after the last movement until the view counts as resting.
const SETTLE: f64 = 0.2;
/// The wheel's movement in egui's points that doubles the model's size, or the speed of flight.
const SCROLL_TO_DOUBLE: f64 = 240.0;
/// The most seconds between the clicks of a double click, and the most points.
const DOUBLE_CLICK: (f64, f32) = (0.5, 6.0);
/// Seconds to fly along the diagonal of the models' box.
const CROSSING_TIME: f64 = 8.0;
/// How many times as fast Shift makes it.
const HURRY: f64 = 4.0;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tool {
    Orbit,
    Fly,
    Measure,
}

#[derive(Clone, Copy)]
struct Click {
    place: Pos2,
    is_second: bool,
}

pub(super) struct Viewport {
    pub tool: Tool,
    /// A factor on the speed of flight.
    pub speed: f64,
    /// What an orthographic view goes back to, in radians.
    angle: f64,
    /// Whether Shift was down when the drag began.
    pans: bool,
    /// Where the wheel began to turn, and what was there.
    anchor: Option<(Pos2, DVec3)>,
    last_click: Option<(Pos2, f64)>,
    /// These wait for a frame that knows what is at each pixel.
    clicks: Vec<Click>,
    last_move: f64,
    last_turn: f64,
    pub is_moving: bool,
}

impl Viewport {
    pub fn new() -> Self {
        Self {
            tool: Tool::Orbit,
            speed: 1.0,
            angle: 30f64.to_radians(),
            pans: false,
            anchor: None,
            last_click: None,
            clicks: Vec::new(),
            last_move: -SETTLE,
            last_turn: 0.0,
            is_moving: false,
        }
    }

    pub fn set_tool(&mut self, app: &mut App, tool: Tool) {
        self.tool = tool;
        app.ruler.clear();
        // With parallel rays, flying forward would change nothing.
        if tool == Tool::Fly && is_orthographic(app) {
            self.set_orthographic(app, false);
        }
    }

    pub fn toggle_tool(&mut self, app: &mut App, tool: Tool) {
        self.set_tool(app, if self.tool == tool { Tool::Orbit } else { tool });
    }

    pub fn set_orthographic(&mut self, app: &mut App, is_wanted: bool) {
        self.angle = self.field_of_view(app).to_radians();
        app.steer(|orbit| navigation::set_orthographic(orbit, is_wanted, self.angle));
    }

    /// The vertical field of view, in degrees.
    pub fn field_of_view(&self, app: &App) -> f64 {
        match app.orbit().map(|orbit| orbit.lens) {
            Some(Lens::Perspective { vertical_angle }) => vertical_angle.to_degrees(),
            _ => self.angle.to_degrees(),
        }
    }

    pub fn set_field_of_view(&mut self, app: &mut App, degrees: f64) {
        self.angle = degrees.clamp(*FIELDS_OF_VIEW.start(), *FIELDS_OF_VIEW.end()).to_radians();
        if !is_orthographic(app) {
            app.steer(|orbit| orbit.lens = Lens::Perspective { vertical_angle: self.angle });
        }
    }

    /// Says whether a click has selected something.
    pub fn follow_input(&mut self, ui: &mut Ui, app: &mut App, has_keys: bool) -> bool {
        let (rect, now) = (ui.max_rect(), ui.input(|input| input.time));
        let pixels = (rect.size() * ui.pixels_per_point()).round();
        app.size = [pixels.x, pixels.y].map(|side| (side as u32).max(1));
        let (response, before) = (ui.allocate_rect(rect, Sense::CLICK | Sense::DRAG), app.eye);

        self.follow_drag(&response, app);
        self.follow_wheel(&response, app);
        if self.tool == Tool::Fly && has_keys {
            // After a rest, the time since the last turn was not spent flying.
            self.fly(ui, app, (now - self.last_turn).min(if self.is_moving { 0.25 } else { 0.02 }));
        }
        if app.eye != before {
            self.last_move = now;
        }
        let is_settling = now - self.last_move < SETTLE;
        if is_settling {
            ui.ctx().request_repaint_after(Duration::from_secs_f64(SETTLE / 2.0));
        } else {
            self.anchor = None;
        }
        (self.is_moving, self.last_turn) = (is_settling || ui.ctx().dragged_id().is_some(), now);

        if let Some(place) = response.interact_pointer_pos().filter(|_| response.clicked()) {
            let is_near = |&(last, time): &(Pos2, f64)| {
                now - time < DOUBLE_CLICK.0 && last.distance(place) < DOUBLE_CLICK.1
            };
            let is_second = self.last_click.take().filter(is_near).is_some();
            self.last_click = (!is_second).then_some((place, now));
            self.clicks.push(Click { place, is_second });
        }
        self.resolve_clicks(rect, app)
    }

    fn follow_drag(&mut self, response: &Response, app: &mut App) {
        let shift = response.ctx.input(|input| {
            for event in &input.events {
                if let Event::PointerButton { pressed: true, modifiers, .. } = event {
                    self.pans = modifiers.shift;
                }
            }
            input.modifiers.shift
        });
        let drag = response.drag_delta() / response.rect.height().max(1.0);
        let drag = dvec2(drag.x.into(), drag.y.into());
        if drag == DVec2::ZERO {
            return;
        }
        app.steer(|orbit| match (response.dragged_by(PointerButton::Primary), self.tool) {
            (true, Tool::Fly) => navigation::look_around(orbit, drag),
            (true, _) if !shift && !self.pans => navigation::turn(orbit, drag),
            _ => orbit.pan(drag),
        });
    }

    fn follow_wheel(&mut self, response: &Response, app: &mut App) {
        let scroll = f64::from(response.ctx.input(|input| input.smooth_scroll_delta.y));
        let Some(pointer) = response.hover_pos().filter(|_| scroll != 0.0) else { return };
        let (factor, rect) = ((scroll / SCROLL_TO_DOUBLE).exp2(), response.rect);
        if self.tool == Tool::Fly {
            self.speed = (self.speed * factor).clamp(0.01, 100.0);
            return;
        }
        let Some(orbit) = app.orbit() else { return };
        let kept = self.anchor.filter(|&(place, _)| place == pointer).map(|(_, point)| point);
        let anchor = kept.unwrap_or_else(|| {
            // Over nothing, the depth of the pivot serves.
            let (camera, [width, height]) = (orbit.camera(), app.size);
            let depth =
                hit(app, rect, pointer).map(|hit| camera.project(hit.point, width, height).z);
            let pixel = within(rect, pointer) * dvec2(width.into(), height.into());
            let depth = depth.filter(|&depth| depth > 0.0).unwrap_or(orbit.distance);
            camera.unproject(pixel.extend(depth), width, height)
        });
        self.anchor = Some((pointer, anchor));
        app.steer(|orbit| navigation::zoom_toward(orbit, anchor, factor));
    }

    fn fly(&self, ui: &Ui, app: &mut App, seconds: f64) {
        let (way, hurries) = ui.input(|input| {
            let held = |key| f64::from(u8::from(input.key_down(key) || input.key_pressed(key)));
            let axis = |more, less| held(more) - held(less);
            let way = dvec3(axis(Key::D, Key::A), axis(Key::E, Key::Q), axis(Key::W, Key::S));
            (way.try_normalize(), input.modifiers.shift)
        });
        let (Some(way), Some(subject)) = (way, app.subject()) else { return };
        let speed = self.speed * subject.bounds().size().length() / CROSSING_TIME;
        let distance = seconds * if hurries { speed * HURRY } else { speed };
        app.steer(|orbit| navigation::fly(orbit, way * distance));
        ui.ctx().request_repaint();
    }

    fn resolve_clicks(&mut self, rect: Rect, app: &mut App) -> bool {
        if self.clicks.is_empty() || app.frame().is_none_or(|frame| frame.surfaces.is_none()) {
            return false;
        }
        let selected = app.parts.selected;
        for Click { place, is_second } in self.clicks.drain(..) {
            match (hit(app, rect, place), is_second, self.tool) {
                (Some(hit), true, _) => app.steer(|orbit| navigation::pivot_on(orbit, hit.point)),
                (Some(hit), false, Tool::Measure) => {
                    app.ruler.truncate(app.ruler.len() % 2);
                    app.ruler.push(hit.point);
                }
                (hit, false, Tool::Orbit | Tool::Fly) => app.edit_parts(|parts, tree| {
                    parts.select(tree, hit.and_then(|hit| tree.row_of_id(hit.id)));
                }),
                (None, ..) => {}
            }
        }
        app.parts.selected != selected
    }
}

pub(super) fn is_orthographic(app: &App) -> bool {
    app.orbit().is_some_and(|orbit| matches!(orbit.lens, Lens::Orthographic { .. }))
}

/// A place in the picture, from 0 to 1 across and down.
fn within(rect: Rect, place: Pos2) -> DVec2 {
    let share = (place - rect.min) / rect.size();
    dvec2(share.x.into(), share.y.into())
}

/// What the picture on the screen has at a place.
fn hit(app: &App, rect: Rect, place: Pos2) -> Option<Hit> {
    app.frame()?.surfaces.as_ref()?.0.at(within(rect, place))
}
