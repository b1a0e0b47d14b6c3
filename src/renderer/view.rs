//! The spaces of a picture: from the world to the stage, where light is computed, and to clip space.

use glam::{DAffine3, DMat3, DMat4, DVec3, DVec4, UVec2, Vec4Swizzles, dvec3, dvec4};

use crate::camera::{Camera, Lens, ViewWindow};
use crate::scene::Bounds;

/// The floor and the axes reach no further than this many radii from the middle of the objects.
pub(super) const REACH: f64 = 4.0;
/// From further than this many radii, single precision about the eye would blur the objects.
const FAR_OFF: f64 = 256.0;

/// The world, moved and scaled so that single precision is enough: a sphere becomes the unit sphere.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Stage {
    pub centre: DVec3,
    pub radius: f64,
}

impl Stage {
    /// Where the world is the stage.
    pub const UNIT: Self = Self { centre: DVec3::ZERO, radius: 1.0 };

    pub fn around(bounds: Bounds) -> Self {
        let (centre, radius) = (bounds.center(), bounds.size().length() / 2.0);
        if !centre.is_finite() {
            return Self::UNIT;
        }
        Self { centre, radius: if radius.is_normal() { radius } else { 1.0 } }
    }

    /// The stage of a picture of what lies in `sphere`. Its origin is the eye, and its scale is a
    /// power of two, which rounds nothing. So no pixel depends on where other objects are.
    fn for_eye(eye: DVec3, sphere: &Self) -> Self {
        let radius = power_of_two_above(sphere.radius);
        let is_far_off = eye.distance(sphere.centre) > FAR_OFF * radius;
        let centre = if is_far_off { (sphere.centre / radius).round() * radius } else { eye };
        Self { centre, radius }
    }

    pub fn place(&self, world: DVec3) -> DVec3 {
        (world - self.centre) / self.radius
    }

    /// Turns a transform into the world into one that goes on into stage space.
    pub fn hold(&self, to_world: &DAffine3) -> DAffine3 {
        DAffine3 {
            matrix3: to_world.matrix3 / self.radius,
            translation: self.place(to_world.translation),
        }
    }

    /// An offset, and in w a scale, from this stage to another.
    pub fn to(&self, other: &Self) -> glam::Vec4 {
        other.place(self.centre).extend(self.radius / other.radius).as_vec4()
    }

    pub fn to_world(self) -> DAffine3 {
        DAffine3::from_mat3_translation(DMat3::IDENTITY * self.radius, self.centre)
    }
}

pub(super) fn power_of_two_above(value: f64) -> f64 {
    libm::ldexp(1.0, libm::frexp(value).1)
}

/// A camera as seen on its stage.
#[derive(Clone, Copy)]
pub(super) struct View {
    pub stage: Stage,
    pub stage_to_clip: DMat4,
    /// A position, or with w 0 the direction to an eye whose rays are parallel.
    pub eye: DVec4,
    pub eye_in_world: DVec3,
    pub size: UVec2,
    pub reverse_z: bool,
    /// The camera's axes: to the right, up, and toward the eye.
    pub axes: DMat3,
    /// Whether the projection shows a mirror image, in which faces wind the other way.
    pub mirrored: bool,
    /// From the camera's axes, in stage units, to clip space.
    pub projection: DMat4,
    pub window: ViewWindow,
}

impl View {
    /// A view of what lies in `sphere`.
    pub fn new(camera: &Camera, sphere: &Stage, size: UVec2, reverse_z: bool) -> Self {
        Self::on(Stage::for_eye(camera.eye(), sphere), camera, sphere, size, reverse_z)
    }

    /// As [`Uniforms::pixels_per_clip`](crate::shading::Uniforms::pixels_per_clip).
    pub fn pixels_per_clip(&self) -> glam::Vec2 {
        self.size.as_vec2() * glam::vec2(0.5, -0.5)
    }

    /// For passes that need nothing of a view but its matrix. Depths are reversed.
    pub fn of(stage: Stage, stage_to_clip: DMat4, size: UVec2) -> crate::Result<Self> {
        let camera = Camera::look_at(DVec3::Z, DVec3::ZERO, Lens::Orthographic { height: 1.0 })?;
        Ok(Self {
            stage,
            stage_to_clip,
            ..Self::on(Stage::UNIT, &camera, &Stage::UNIT, size, true)
        })
    }

    pub fn on(stage: Stage, camera: &Camera, sphere: &Stage, size: UVec2, reverse_z: bool) -> Self {
        let (axes, origin) = (camera.pose().matrix3, stage.place(camera.eye()));
        let window = camera.window(size.x, size.y);
        let [x, y, z, w] = match camera.lens() {
            Lens::Projection(matrix) => given_rows(matrix, stage.radius),
            _ => {
                let middle = axes.z_axis.dot(origin - stage.place(sphere.centre));
                let planes = clip_planes(camera, stage.radius, middle, reverse_z);
                lens_rows(camera.is_orthographic(), window, stage.radius, planes)
            }
        };
        let projection = DMat4::from_cols(x, y, if reverse_z { z } else { w - z }, w).transpose();
        let camera_to_stage = DAffine3::from_mat3_translation(axes, origin);
        let to_camera = DAffine3::from_mat3(axes.transpose()) * DAffine3::from_translation(-origin);

        // The eye is the point with x, y and w all zero in clip space.
        let along = x.xyz().cross(y.xyz());
        let (eye, handedness) = if camera.is_orthographic() {
            ((axes * along.normalize() * along.z.signum()).extend(0.0), along.z)
        } else {
            let rows = DMat3::from_cols(x.xyz(), y.xyz(), w.xyz()).transpose();
            let eye = rows.inverse() * -dvec3(x.w, y.w, w.w);
            (camera_to_stage.transform_point3(eye).extend(1.0), -along.dot(w.xyz()))
        };
        let (stage_to_clip, mirrored) = (projection * DMat4::from(to_camera), handedness < 0.0);
        let eye_in_world = camera.eye();
        Self {
            stage,
            stage_to_clip,
            eye,
            eye_in_world,
            size,
            reverse_z,
            axes,
            mirrored,
            projection,
            window,
        }
    }

    /// From a pixel, extended by 1, to the direction in which the sky is seen there. An orthographic
    /// view would show one point of it, so it gets the sky of an ordinary lens.
    pub fn rays(&self) -> glam::Mat3 {
        let [x, y, w] = [0, 1, 3].map(|row| self.projection.row(row).xyz());
        let clip_to_camera = if self.eye.w == 0.0 {
            let ViewWindow { left, right, bottom, top } = self.window;
            let half = glam::dvec2(right - left, top - bottom) / (4.0 * (top - bottom).abs());
            DMat3::from_diagonal(half.extend(-1.0))
        } else {
            DMat3::from_cols(x, y, w).transpose().inverse()
        };
        (self.axes * clip_to_camera * self.pixel_to_clip()).as_mat3()
    }

    /// Turns one row of the depth buffer into distances along the view axis, in the world's units.
    /// Depth must be reversed, so that 0 is nothing in both.
    pub fn depth_converter(&self) -> impl Fn(usize, &mut [f32]) + Sync + use<> {
        // A distance is the ratio of two linear functions of the pixel and its depth.
        let (inverse, pixel_to_clip) = (self.projection.inverse(), self.pixel_to_clip());
        let rows = [inverse.row(2) * -self.stage.radius, inverse.row(3)];
        let scale = rows[1].abs().max_element();
        let [above, below] = rows.map(|row| {
            let over_pixels = pixel_to_clip.transpose() * row.xyw();
            (over_pixels.extend(row.z) / scale).as_vec4()
        });
        move |y, depths| {
            let start = |row: glam::Vec4| row.x * 0.5 + row.y * (y as f32 + 0.5) + row.z;
            let (first_above, first_below) = (start(above), start(below));
            for (x, depth) in (0..).zip(depths) {
                let distance = (first_above + above.x * x as f32 + above.w * *depth)
                    / (first_below + below.x * x as f32 + below.w * *depth);
                *depth = if *depth > 0.0 { distance } else { 0.0 };
            }
        }
    }

    /// How many pixels a unit of stage space spans at a place.
    pub fn pixels_per_unit(&self, place: DVec3) -> f64 {
        let (y, w) = (self.stage_to_clip.row(1), self.stage_to_clip.row(3));
        y.truncate().dot(self.axes.y_axis).abs() * f64::from(self.size.y)
            / 2.0
            / w.dot(place.extend(1.0)).abs()
    }

    /// From a pixel to x and y in clip space, both extended by 1.
    pub fn pixel_to_clip(&self) -> DMat3 {
        let step = glam::dvec2(2.0, -2.0) / self.size.as_dvec2();
        DMat3::from_cols(DVec3::X * step.x, DVec3::Y * step.y, dvec3(-1.0, 1.0, 1.0))
    }
}

/// Whether a box is wholly beyond one side of the view, or behind the eye.
pub(super) fn is_outside(bounds: &Bounds, to_clip: &DMat4) -> bool {
    let (centre, half_size) = (bounds.min.midpoint(bounds.max), (bounds.max - bounds.min) / 2.0);
    let [x, y, w] = [0, 1, 3].map(|row| to_clip.row(row));
    let reach = |plane: DVec4| plane.dot(centre.extend(1.0)) + plane.xyz().abs().dot(half_size);
    [w + x, w - x, w + y, w - y, w].into_iter().any(|plane| reach(plane) < 0.0)
}

/// The near and far distances in stage units, for objects whose middle is `middle` away. They are
/// rounded, so that they seldom change when objects move.
fn clip_planes(camera: &Camera, unit: f64, middle: f64, reverse_z: bool) -> [f64; 2] {
    let (before, beyond) = ((middle - REACH).floor(), (middle.max(0.0) + REACH).ceil());
    match (camera.clip().map(|planes| planes.map(|plane| plane / unit)), camera.is_orthographic()) {
        (Some(planes), false) => planes,
        // Parallel depths are evenly spaced, so planes far beyond the objects would waste them.
        (Some([near, far]), true) => {
            let far = far.min(near.max(beyond) + 16.0 * REACH);
            [near.max(far.min(before) - 16.0 * REACH), far]
        }
        (None, true) => [before.max(0.0), beyond],
        (None, false) if reverse_z => [power_of_two_above(1e-6 * beyond) / 2.0, f64::INFINITY],
        (None, false) => [before.max(1e-3 * beyond), beyond],
    }
}

/// The rows of a lens's projection, with a depth of 1 at the near plane and 0 at the far one.
fn lens_rows(parallel: bool, window: ViewWindow, unit: f64, [near, far]: [f64; 2]) -> [DVec4; 4] {
    let (z, w, scale) = if parallel {
        (dvec4(0.0, 0.0, 1.0, far) / (far - near), DVec4::W, unit)
    } else {
        (dvec4(0.0, 0.0, near / far, near) / (1.0 - near / far), DVec4::NEG_Z, 1.0)
    };
    let across =
        |axis: DVec4, low: f64, high: f64| (axis * 2.0 * scale - w * (high + low)) / (high - low);
    let x = across(DVec4::X, window.left, window.right);
    [x, across(DVec4::Y, window.bottom, window.top), z, w]
}

/// The same for a matrix of OpenGL's, scaled so that w is about 1 on the stage.
fn given_rows(matrix: DMat4, unit: f64) -> [DVec4; 4] {
    let matrix = matrix * DMat4::from_scale(DVec3::splat(unit));
    let scale = power_of_two_above(matrix.row(3).abs().max_element());
    let [x, y, z, w] = [0, 1, 2, 3].map(|row| matrix.row(row) / scale);
    [x, y, (w - z) / 2.0, w]
}
