//! The spaces of a picture: from the world to the stage, and to clip space.

use glam::{DAffine3, DMat3, DMat4, DVec3, DVec4, UVec2, dvec3, dvec4};

use crate::camera::{Camera, ViewWindow};
use crate::scene::Bounds;

/// Props reach no further than this many radii from the stage's centre.
pub(super) const PROP_REACH: f64 = 4.0;

/// A sphere around the model, which is the unit sphere of stage space.
#[derive(Clone, Copy)]
pub(super) struct Stage {
    pub centre: DVec3,
    pub radius: f64,
}

impl Stage {
    /// Where the world is the stage.
    pub const UNIT: Self = Self { centre: DVec3::ZERO, radius: 1.0 };

    pub fn around(bounds: Bounds) -> Self {
        if bounds.is_empty() {
            return Self::UNIT;
        }
        let radius = bounds.size().length() / 2.0;
        Self { centre: bounds.center(), radius: if radius.is_normal() { radius } else { 1.0 } }
    }

    pub fn place(&self, world: DVec3) -> DVec3 {
        (world - self.centre) / self.radius
    }

    /// A transform into the world as one into stage space.
    pub fn hold(&self, to_world: &DAffine3) -> DAffine3 {
        DAffine3 {
            matrix3: to_world.matrix3 / self.radius,
            translation: self.place(to_world.translation),
        }
    }
}

/// A camera as seen on the stage.
#[derive(Clone, Copy)]
pub(super) struct View {
    pub stage_to_clip: DMat4,
    /// A position, or with w 0 the direction to an orthographic eye.
    pub eye: DVec4,
    pub size: UVec2,
    pub reverse_z: bool,
    /// Its dot product with a position, extended by 1, is the distance along the view axis.
    pub distance: DVec4,
    /// To the right, up, and toward the eye.
    pub axes: DMat3,
    window: ViewWindow,
    /// Depth is `x + y·distance`, over the distance too if the view is in perspective.
    depth: glam::DVec2,
}

impl View {
    pub fn new(camera: &Camera, stage: &Stage, size: UVec2, reverse_z: bool) -> Self {
        let (axes, eye) = (camera.pose().matrix3, stage.place(camera.eye()));
        let (flat, middle) = (camera.is_orthographic(), axes.z_axis.dot(eye));
        let far = middle.max(0.0) + PROP_REACH;
        let depth = match (flat, reverse_z) {
            (false, true) => glam::dvec2(1e-6 * far, 0.0),
            (false, false) => {
                let near = (middle - PROP_REACH).max(far * 1e-3);
                glam::dvec2(-near, 1.0) * far / (far - near)
            }
            (true, _) => {
                let near = (middle - PROP_REACH).max(0.0);
                (if reverse_z { glam::dvec2(far, -1.0) } else { glam::dvec2(-near, 1.0) })
                    / (far - near)
            }
        };

        let window = camera.window(size.x, size.y);
        let unit = if flat { stage.radius } else { 1.0 };
        let along = |axis: DVec3| axis.extend(-axis.dot(eye));
        let distance = -along(axes.z_axis);
        let w = if flat { DVec4::W } else { distance };
        let across = |axis, low: f64, high: f64| {
            (along(axis) * 2.0 * unit - w * (high + low)) / (high - low)
        };
        let rows = DMat4::from_cols(
            across(axes.x_axis, window.left, window.right),
            across(axes.y_axis, window.bottom, window.top),
            dvec4(0.0, 0.0, 0.0, depth.x) + distance * depth.y,
            w,
        );
        let eye = if flat { axes.z_axis.extend(0.0) } else { eye.extend(1.0) };
        Self {
            stage_to_clip: rows.transpose(),
            eye,
            size,
            reverse_z,
            distance,
            axes,
            window,
            depth,
        }
    }

    /// From a pixel, extended by 1, to the direction in which the sky is seen there. An orthographic
    /// view would show one point of it, so it gets the sky of an ordinary lens.
    pub fn rays(&self) -> glam::Mat3 {
        let ViewWindow { left, right, bottom, top, .. } = self.window;
        let corner = if self.eye.w == 0.0 {
            dvec3(left - right, top - bottom, -4.0 * (top - bottom)) / 2.0
        } else {
            dvec3(left, top, -1.0)
        };
        let step = glam::dvec2(right - left, bottom - top) / self.size.as_dvec2();
        (self.axes * DMat3::from_cols(DVec3::X * step.x, DVec3::Y * step.y, corner) / -corner.z)
            .as_mat3()
    }

    /// The distance along the view axis, in stage units, that a stored depth stands for.
    pub fn distance_at(&self, depth: f64) -> f64 {
        if self.eye.w == 0.0 {
            (depth - self.depth.x) / self.depth.y
        } else {
            self.depth.x / (depth - self.depth.y)
        }
    }

    /// Whether a box is wholly beyond one side of the view, or behind the eye.
    pub fn misses(&self, centre: DVec3, half_size: DVec3) -> bool {
        let [x, y, w] = [0, 1, 3].map(|row| self.stage_to_clip.row(row));
        let reach =
            |plane: DVec4| plane.dot(centre.extend(1.0)) + plane.truncate().abs().dot(half_size);
        [w + x, w - x, w + y, w - y, w].into_iter().any(|plane| reach(plane) < 0.0)
    }

    /// How many pixels a unit of stage space spans at a place.
    pub fn pixels_per_unit(&self, place: DVec3) -> f64 {
        let (y, w) = (self.stage_to_clip.row(1), self.stage_to_clip.row(3));
        y.truncate().dot(self.axes.y_axis).abs() * f64::from(self.size.y)
            / 2.0
            / w.dot(place.extend(1.0)).abs()
    }
}
