//! The camera, and the moves that it can make.

use std::f64::consts::{FRAC_PI_2, PI};
use std::ops::RangeInclusive;

use glam::{DVec2, DVec3};

use super::subject::Posed;
use crate::batch::View;
use crate::camera::{Camera, Direction, Lens, Orbit};
use crate::{Error, ErrorKind, Result};

/// Just short of the pole, where an eye and a target no longer say which way is up.
const STEEPEST: f64 = FRAC_PI_2 - 0.002;
/// The fields of view that the user can choose, in degrees.
pub(super) const FIELDS_OF_VIEW: RangeInclusive<f64> = 5.0..=120.0;

/// The keys 1 to 6 go through these.
pub(super) const SIDES: [(&str, Direction); 6] = [
    ("Front", Direction::FRONT),
    ("Back", Direction::BACK),
    ("Left", Direction::LEFT),
    ("Right", Direction::RIGHT),
    ("Top", Direction::TOP),
    ("Bottom", Direction::BOTTOM),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Eye {
    Orbit(Orbit),
    /// One of the model's own cameras, which moves with its animation.
    Own(usize),
}

impl Eye {
    /// The models must be posed as `view` says.
    pub fn of(view: &View, posed: &Posed) -> Self {
        let is_it = |own| Camera::from_viewpoint(own).is_ok_and(|camera| camera == view.camera);
        match (0..).map_while(|index| posed.camera(index)).position(is_it) {
            Some(index) => Self::Own(index),
            None => {
                Self::Orbit(Orbit::ahead_of(&view.camera, view.camera.eye().distance(view.target)))
            }
        }
    }

    pub fn camera(self, posed: &Posed) -> Result<Camera> {
        match self {
            Self::Orbit(orbit) => Ok(orbit.camera()),
            Self::Own(index) => match posed.camera(index) {
                Some(own) => Camera::from_viewpoint(own),
                None => Err(Error::new(ErrorKind::Misuse, format!("camera {index} is gone"))),
            },
        }
    }

    /// The orbit that starts where this eye is. An own camera turns about the model's depth.
    pub fn orbit(self, posed: &Posed) -> Option<Orbit> {
        if let Self::Orbit(orbit) = self {
            return Some(orbit);
        }
        let (camera, bounds) = (self.camera(posed).ok()?, posed.bounds());
        let depth = (bounds.center() - camera.eye()).dot(camera.forward());
        let distance = depth.max(bounds.size().length() / 10.0);
        Some(Orbit::ahead_of(&camera, if distance.is_normal() { distance } else { 1.0 }))
    }
}

/// Goes around the pivot. `drag` is in picture heights, to the right and down.
pub(super) fn turn(orbit: &mut Orbit, drag: DVec2) {
    orbit.turn(-PI * drag.x, PI * drag.y);
    orbit.direction.elevation = orbit.direction.elevation.clamp(-STEEPEST, STEEPEST);
}

/// Turns the head the way of the drag, and takes the pivot along.
pub(super) fn look_around(orbit: &mut Orbit, drag: DVec2) {
    let eye = orbit.camera().eye();
    turn(orbit, drag / 2.0);
    orbit.target = eye - orbit.direction.to_eye() * orbit.distance;
}

/// Moves to the right, to the world's up and forward, by the parts of `step`.
pub(super) fn fly(orbit: &mut Orbit, step: DVec3) {
    let axes = orbit.camera().pose().matrix3;
    orbit.target += axes.x_axis * step.x + DVec3::Y * step.y - axes.z_axis * step.z;
}

/// Makes what is at `anchor` look `factor` times as large, and keeps it at its pixel.
pub(super) fn zoom_toward(orbit: &mut Orbit, anchor: DVec3, factor: f64) {
    let (before, mut offset) = (*orbit, anchor - orbit.target);
    orbit.zoom(factor);
    if matches!(orbit.lens, Lens::Orthographic { .. }) {
        offset = offset.reject_from_normalized(orbit.direction.to_eye());
    }
    if *orbit != before {
        orbit.target += offset * (1.0 - 1.0 / factor);
    }
}

/// Brings `pivot` to the middle of the picture, at the size that it has.
pub(super) fn pivot_on(orbit: &mut Orbit, pivot: DVec3) {
    let depth = (orbit.camera().eye() - pivot).dot(orbit.direction.to_eye());
    if depth.is_normal() && depth > 0.0 {
        (orbit.target, orbit.distance) = (pivot, depth);
    }
}

/// Switches between parallel rays and a perspective of `angle`. The pivot keeps its size.
pub(super) fn set_orthographic(orbit: &mut Orbit, is_wanted: bool, angle: f64) {
    let spread = |angle: f64| 2.0 * (angle / 2.0).tan();
    match (orbit.lens, is_wanted) {
        (Lens::Perspective { vertical_angle }, true) => {
            orbit.lens = Lens::Orthographic { height: orbit.distance * spread(vertical_angle) };
        }
        (Lens::Orthographic { height }, false) => {
            orbit.distance = height / spread(angle);
            orbit.lens = Lens::Perspective { vertical_angle: angle };
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn orbit() -> Orbit {
        Orbit::new(DVec3::new(1.0, 2.0, 3.0), Direction::THREE_QUARTER, 5.0)
    }

    fn pixel(orbit: &Orbit, point: DVec3) -> DVec2 {
        orbit.camera().project(point, 200, 100).truncate()
    }

    #[test]
    fn zooming_spreads_the_picture_about_the_anchor() {
        for is_orthographic in [false, true] {
            let (mut orbit, anchor) = (orbit(), DVec3::new(1.5, 2.2, 4.0));
            set_orthographic(&mut orbit, is_orthographic, 0.5);
            let beside = anchor + orbit.camera().pose().matrix3.x_axis * 0.1;
            let [at, next] = [anchor, beside].map(|point| pixel(&orbit, point));
            zoom_toward(&mut orbit, anchor, 3.0);
            assert!(pixel(&orbit, anchor).abs_diff_eq(at, 1e-9));
            assert!(pixel(&orbit, beside).abs_diff_eq(at + (next - at) * 3.0, 1e-9));
        }
    }

    #[test]
    fn another_projection_keeps_the_size_at_the_pivot() {
        let mut orbit = orbit();
        let point = orbit.target + orbit.camera().pose().matrix3.y_axis;
        let before = pixel(&orbit, point);
        for is_orthographic in [true, false] {
            set_orthographic(&mut orbit, is_orthographic, 1.0);
            assert!(pixel(&orbit, point).abs_diff_eq(before, 1e-9));
        }
    }

    #[test]
    fn looking_right_and_down_leaves_the_eye_where_it_is() {
        let (before, mut orbit) = (orbit(), orbit());
        look_around(&mut orbit, DVec2::splat(0.05));
        assert!(orbit.camera().eye().abs_diff_eq(before.camera().eye(), 1e-12));
        assert!(pixel(&before, orbit.target).cmpgt(DVec2::new(100.0, 50.0)).all());
    }
}
