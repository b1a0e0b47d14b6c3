//! Where a picture is taken from, and through what lens.
//!
//! A [`Camera`] looks down its own −Z axis, with +X to the right and +Y up. Pixel coordinates start
//! at the picture's top left corner, so the centre of the first pixel is (0.5, 0.5). Angles are in
//! radians. Unless a camera is given near and far planes, the renderer fits them to the scene.

mod entry;
mod file;
mod framing;
mod lens;
mod nerf;
mod opencv;
mod orbit;
mod outliers;
mod shot;

use std::f64::consts::TAU;

use glam::{DAffine3, DMat3, DMat4, DVec2, DVec3};

pub use file::{Convention, decode, encode};
pub use framing::{Framing, Sweep};
pub use lens::{Intrinsics, Lens, ViewWindow};
pub use orbit::{Direction, Orbit};
pub use shot::Shot;

use crate::scene::{self, Viewpoint};
use crate::{Error, Result};

/// A position and orientation in the world, and a lens.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    pose: DAffine3,
    lens: Lens,
    clip: Option<[f64; 2]>,
}

impl Camera {
    /// Makes a camera from its camera-to-world transform. Any scale in the transform is dropped.
    ///
    /// # Errors
    /// The transform is singular or not finite, or the lens is impossible.
    pub fn new(pose: DAffine3, lens: Lens) -> Result<Self> {
        Self::aimed(pose.translation, pose.matrix3.z_axis, pose.matrix3.y_axis, lens)
            .ok_or_else(|| Error::misuse("the camera's transform is singular or not finite"))?
            .checked()
    }

    /// Makes a camera at `eye` that looks at `target` with +Y up.
    ///
    /// One that looks straight down has −Z at the top of the picture, and one that looks straight
    /// up has +Z there.
    ///
    /// # Errors
    /// The points are the same or not finite, or the lens is impossible.
    pub fn look_at(eye: DVec3, target: DVec3, lens: Lens) -> Result<Self> {
        let back = eye - target;
        Self::aimed(eye, back, DVec3::Y, lens)
            .or_else(|| Self::aimed(eye, back, DVec3::NEG_Z * back.y.signum(), lens))
            .ok_or_else(|| Error::misuse("the eye and the target must be finite and apart"))?
            .checked()
    }

    /// Makes a camera from one that a model file holds. The picture decides the aspect ratio.
    ///
    /// # Errors
    /// The file's camera is impossible.
    pub fn from_viewpoint(viewpoint: &Viewpoint) -> Result<Self> {
        let lens = match viewpoint.lens {
            scene::Lens::Perspective { fov } => Lens::Perspective { vertical_angle: fov },
            scene::Lens::Orthographic { height } => Lens::Orthographic { height },
        };
        let Viewpoint { eye, forward, up, .. } = *viewpoint;
        let camera = Self::new(DAffine3::from_cols(forward.cross(up), up, -forward, eye), lens)?;
        // Planes that make no sense are no reason to refuse a view.
        Ok(viewpoint
            .clip
            .and_then(|[near, far]| camera.with_clip(near, far).ok())
            .unwrap_or(camera))
    }

    /// Shows only what lies between two distances along the view axis. `far` may be infinite.
    ///
    /// # Errors
    /// `near` is not below `far`, or is not above 0 for a perspective lens. A
    /// [`Lens::Projection`] has planes of its own.
    pub fn with_clip(self, near: f64, far: f64) -> Result<Self> {
        if matches!(self.lens, Lens::Projection(_)) {
            return Err(Error::misuse("a projection matrix has its own near and far planes"));
        }
        if !(near.is_finite() && near < far && (near > 0.0 || self.is_orthographic())) {
            return Err(Error::misuse(format!(
                "the near plane, {near}, must lie before the far one, {far}, and ahead of the eye"
            )));
        }
        Ok(Self { clip: Some([near, far]), ..self })
    }

    /// The distances that [`with_clip`](Self::with_clip) gave it.
    pub fn clip(&self) -> Option<[f64; 2]> {
        self.clip
    }

    fn aimed(eye: DVec3, back: DVec3, up: DVec3, lens: Lens) -> Option<Self> {
        let back = back.try_normalize()?;
        let right = up.cross(back).try_normalize()?;
        let rotation = DMat3::from_cols(right, back.cross(right), back);
        let pose = DAffine3::from_mat3_translation(rotation, eye);
        eye.is_finite().then_some(Self { pose, lens, clip: None })
    }

    fn checked(self) -> Result<Self> {
        self.lens.check().map(|()| self)
    }

    /// The camera-to-world transform: a rotation and a translation.
    pub fn pose(&self) -> DAffine3 {
        self.pose
    }

    /// The world-to-camera transform, also known as the view matrix.
    pub fn world_to_camera(&self) -> DAffine3 {
        let rotation = self.pose.matrix3.transpose();
        DAffine3::from_mat3_translation(rotation, -(rotation * self.pose.translation))
    }

    /// Where the camera is.
    pub fn eye(&self) -> DVec3 {
        self.pose.translation
    }

    /// The unit vector along which the camera looks.
    pub fn forward(&self) -> DVec3 {
        -self.pose.matrix3.z_axis
    }

    /// The lens.
    pub fn lens(&self) -> Lens {
        self.lens
    }

    /// Whether the rays are parallel.
    pub fn is_orthographic(&self) -> bool {
        self.lens.is_orthographic()
    }

    /// One turn about the vertical axis through `pivot` in `count` equal steps.
    ///
    /// The first camera is exactly this one. From +Z the eye moves toward +X.
    pub fn turntable(self, pivot: DVec3, count: usize) -> impl ExactSizeIterator<Item = Self> {
        let offset = self.eye() - pivot;
        (0..count).map(move |step| {
            let turn = DMat3::from_rotation_y(TAU * step as f64 / count as f64);
            let eye = self.eye() + (turn * offset - offset);
            Self { pose: DAffine3::from_mat3_translation(turn * self.pose.matrix3, eye), ..self }
        })
    }

    /// What a picture of this size shows, from which a projection matrix follows.
    pub fn window(&self, width: u32, height: u32) -> ViewWindow {
        self.lens.window(f64::from(width) / f64::from(height))
    }

    /// The pixel coordinates of a point in the world, with its depth along the view axis as `z`.
    pub fn project(&self, point: DVec3, width: u32, height: u32) -> DVec3 {
        let local = self.pose.matrix3.transpose() * (point - self.eye());
        let depth = -local.z;
        if let Lens::Projection(matrix) = self.lens {
            return (clip_to_pixels(width, height) * matrix).project_point3(local).with_z(depth);
        }
        let on_window = local.truncate() / self.spread_at(depth);
        let window = self.window(width, height);
        let fraction = (on_window - window.top_left()) / window.diagonal();
        (fraction * DVec2::new(width.into(), height.into())).extend(depth)
    }

    /// The point in the world at pixel coordinates `x`, `y` and depth `z`. Undoes [`Self::project`].
    pub fn unproject(&self, pixel: DVec3, width: u32, height: u32) -> DVec3 {
        if let Lens::Projection(matrix) = self.lens {
            let to_pixels = clip_to_pixels(width, height) * matrix;
            return self.pose.transform_point3(lens::unproject(&to_pixels, pixel));
        }
        let window = self.window(width, height);
        let fraction = pixel.truncate() / DVec2::new(width.into(), height.into());
        let on_window = window.top_left() + fraction * window.diagonal();
        self.pose.transform_point3((on_window * self.spread_at(pixel.z)).extend(-pixel.z))
    }

    /// How many times larger than the view window the view is at this depth.
    fn spread_at(&self, depth: f64) -> f64 {
        if self.is_orthographic() { 1.0 } else { depth }
    }
}

fn clip_to_pixels(width: u32, height: u32) -> DMat4 {
    let half = DVec2::new(width.into(), height.into()) / 2.0;
    DMat4::from_translation(half.extend(0.0)) * DMat4::from_scale(DVec3::new(half.x, -half.y, 1.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_top_edge_is_half_the_vertical_angle_up() {
        let lens = Lens::Perspective { vertical_angle: 90f64.to_radians() };
        let camera = Camera::look_at(DVec3::Z * 2.0, DVec3::ZERO, lens).unwrap();
        let pixel = camera.project(DVec3::new(2.0, 2.0, 0.0), 400, 200);
        assert!(pixel.abs_diff_eq(DVec3::new(300.0, 0.0, 2.0), 1e-9), "{pixel}");
    }

    #[test]
    fn unprojecting_undoes_projecting() {
        let intrinsics =
            Intrinsics { fx: 500.0, fy: 420.0, cx: 300.0, cy: 260.0, width: 640, height: 480 };
        let point = DVec3::new(0.3, -0.2, 0.5);
        let mut skewed = glam::dcamera::rh::proj::opengl::perspective(1.0, 1.5, 0.1, 9.0);
        skewed.y_axis.x = 0.2;
        let lenses = [Lens::Pinhole(intrinsics), Lens::Orthographic { height: 3.0 }];
        for lens in lenses.into_iter().chain([Lens::default(), Lens::Projection(skewed)]) {
            let camera = Camera::look_at(DVec3::new(1.0, 2.0, 3.0), DVec3::ZERO, lens).unwrap();
            let back = camera.unproject(camera.project(point, 640, 480), 640, 480);
            assert!(back.abs_diff_eq(point, 1e-12), "{lens:?}: {back}");
        }
    }

    #[test]
    fn looking_straight_down_keeps_x_to_the_right() {
        let camera = Camera::look_at(DVec3::Y, DVec3::ZERO, Lens::default()).unwrap();
        assert_eq!(camera.pose().matrix3, DMat3::from_cols(DVec3::X, DVec3::NEG_Z, DVec3::Y));
    }

    #[test]
    fn a_turntable_starts_exactly_here_and_keeps_its_aim() {
        let pivot = DVec3::new(0.1, 0.2, 0.3);
        let start = Camera::look_at(pivot + DVec3::Z, pivot, Lens::default()).unwrap();
        let cameras: Vec<_> = start.turntable(pivot, 4).collect();
        assert_eq!(cameras[0], start);
        assert!(cameras[1].eye().abs_diff_eq(pivot + DVec3::X, 1e-12));
        assert!(cameras[1].forward().abs_diff_eq(DVec3::NEG_X, 1e-12));
    }

    #[test]
    fn scale_in_a_pose_is_dropped() {
        let camera = Camera::new(DAffine3::from_scale(DVec3::new(2.0, 3.0, 4.0)), Lens::default());
        assert_eq!(camera.unwrap().pose(), DAffine3::IDENTITY);
    }

    #[test]
    fn impossible_cameras_are_errors() {
        assert!(Camera::look_at(DVec3::ONE, DVec3::ONE, Lens::default()).is_err());
        assert!(Camera::look_at(DVec3::NAN, DVec3::ONE, Lens::default()).is_err());
        assert!(Camera::new(DAffine3::ZERO, Lens::default()).is_err());
        assert!(Camera::new(DAffine3::IDENTITY, Lens::Orthographic { height: 0.0 }).is_err());
        assert!(
            Camera::new(DAffine3::IDENTITY, Lens::Perspective { vertical_angle: 4.0 }).is_err()
        );
    }
}
