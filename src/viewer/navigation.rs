//! The camera, as the mouse moves it.

use std::f64::consts::{FRAC_PI_2, PI};

use egui::{PointerButton, Response};
use glam::dvec2;

use crate::batch::View;
use crate::camera::{Camera, Orbit};
use crate::renderer::Model;
use crate::{Error, ErrorKind, Result};

/// Just short of the pole, where an eye and a target no longer say which way is up.
const STEEPEST: f64 = FRAC_PI_2 - 0.002;
/// The wheel's movement in egui's points that doubles the model's size.
const SCROLL_TO_DOUBLE: f64 = 240.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Eye {
    Orbit(Orbit),
    /// One of the model's own cameras, which moves with its animation.
    Own(usize),
}

impl Eye {
    /// `model` must be posed as `view` says.
    pub fn of(view: &View, model: &Model) -> Self {
        let is_it = |own| Camera::from_viewpoint(own).is_ok_and(|camera| camera == view.camera);
        match model.pose().cameras().iter().position(is_it) {
            Some(index) => Self::Own(index),
            None => {
                Self::Orbit(Orbit::ahead_of(&view.camera, view.camera.eye().distance(view.target)))
            }
        }
    }

    pub fn camera(self, model: &Model) -> Result<Camera> {
        match self {
            Self::Orbit(orbit) => Ok(orbit.camera()),
            Self::Own(index) => match model.pose().cameras().get(index) {
                Some(own) => Camera::from_viewpoint(own),
                None => Err(Error::new(ErrorKind::Misuse, format!("camera {index} is gone"))),
            },
        }
    }

    /// The orbit that starts where this eye is. An own camera turns about the model's depth.
    pub fn orbit(self, model: &Model) -> Option<Orbit> {
        if let Self::Orbit(orbit) = self {
            return Some(orbit);
        }
        let (camera, bounds) = (self.camera(model).ok()?, model.pose().bounds());
        let depth = (bounds.center() - camera.eye()).dot(camera.forward());
        let distance = depth.max(bounds.size().length() / 10.0);
        Some(Orbit::ahead_of(&camera, if distance.is_normal() { distance } else { 1.0 }))
    }

    /// Applies the drags and the wheel that `viewport` received. Says whether there were any.
    pub fn follow_mouse(&mut self, viewport: &Response, model: &Model) -> bool {
        let (scroll, shift) = viewport.ctx.input(|i| (i.smooth_scroll_delta.y, i.modifiers.shift));
        let scroll = if viewport.hovered() { f64::from(scroll) } else { 0.0 };
        let drag = viewport.drag_delta() / viewport.rect.height().max(1.0);
        let drag = dvec2(drag.x.into(), drag.y.into());
        let has_moved = scroll != 0.0 || drag != glam::DVec2::ZERO;
        let Some(mut orbit) = self.orbit(model).filter(|_| has_moved) else { return false };

        if viewport.dragged_by(PointerButton::Primary) && !shift {
            orbit.turn(-PI * drag.x, PI * drag.y);
            orbit.direction.elevation = orbit.direction.elevation.clamp(-STEEPEST, STEEPEST);
        } else {
            orbit.pan(drag);
        }
        orbit.zoom((scroll / SCROLL_TO_DOUBLE).exp2());
        *self = Self::Orbit(orbit);
        true
    }
}
