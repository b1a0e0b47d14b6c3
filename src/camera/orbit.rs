//! Cameras described by what they look at and from which side.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI, TAU};

use glam::{DAffine3, DMat3, DVec2, DVec3};

use super::{Camera, Lens};

/// The side from which something is seen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Direction {
    /// The angle about the vertical axis: 0 puts the eye at +Z, a quarter turn at +X.
    pub azimuth: f64,
    /// The eye's angle above the horizontal.
    pub elevation: f64,
}

impl Direction {
    /// From +Z, which a glTF model faces.
    pub const FRONT: Self = Self::new(0.0, 0.0);
    /// From −Z.
    pub const BACK: Self = Self::new(PI, 0.0);
    /// From −X.
    pub const LEFT: Self = Self::new(-FRAC_PI_2, 0.0);
    /// From +X.
    pub const RIGHT: Self = Self::new(FRAC_PI_2, 0.0);
    /// From +Y, with the front at the bottom of the picture.
    pub const TOP: Self = Self::new(0.0, FRAC_PI_2);
    /// From −Y, with the front at the top of the picture.
    pub const BOTTOM: Self = Self::new(0.0, -FRAC_PI_2);
    /// From (1, 1, 1), where the three axes look equally long.
    pub const ISOMETRIC: Self = Self::new(FRAC_PI_4, 0.615_479_708_670_387_3);
    /// From the front, somewhat to the right and above.
    pub const THREE_QUARTER: Self = Self::new(35f64.to_radians(), 22f64.to_radians());

    /// Makes a direction from angles in radians.
    pub const fn new(azimuth: f64, elevation: f64) -> Self {
        Self { azimuth, elevation }
    }

    /// The direction of an eye that is `offset` away from its target.
    pub fn of(offset: DVec3) -> Self {
        let horizontal = libm::hypot(offset.x, offset.z);
        Self::new(libm::atan2(offset.x, offset.z), libm::atan2(offset.y, horizontal))
    }

    /// `count` directions spread evenly over the sphere, on a Fibonacci spiral from the top down.
    pub fn over_sphere(count: usize) -> impl ExactSizeIterator<Item = Self> {
        Self::over_band(count, [-FRAC_PI_2, FRAC_PI_2], None)
    }

    /// `count` directions spread evenly over the band between two elevations, from the top down.
    ///
    /// With a `seed`, each lies at random in its own slice of the band, at any azimuth. The same
    /// seed gives the same directions everywhere.
    pub(crate) fn over_band(
        count: usize,
        [lowest, highest]: [f64; 2],
        seed: Option<u64>,
    ) -> impl ExactSizeIterator<Item = Self> {
        let golden_angle = PI * (3.0 - 5f64.sqrt());
        // Slices of equal height have equal areas.
        let (bottom, top) = (libm::sin(lowest), libm::sin(highest));
        (0..count).map(move |index| {
            let draw = |which| Some(random(seed?, 2 * index as u64 + which));
            let down = (index as f64 + draw(0).unwrap_or(0.5)) / count as f64;
            let azimuth = draw(1).map_or(index as f64 * golden_angle % TAU, |turn| turn * TAU);
            Self::new(azimuth, libm::asin((top - (top - bottom) * down).clamp(-1.0, 1.0)))
        })
    }

    /// The unit vector from the target to the eye.
    pub fn to_eye(self) -> DVec3 {
        self.rotation().z_axis
    }

    /// The axes of a level camera that looks from here.
    pub(super) fn rotation(self) -> DMat3 {
        let (sin_azimuth, cos_azimuth) = libm::sincos(self.azimuth);
        let (sin, cos) = libm::sincos(self.elevation);
        let right = DVec3::new(cos_azimuth, 0.0, -sin_azimuth);
        let back = DVec3::new(sin_azimuth * cos, sin, cos_azimuth * cos);
        DMat3::from_cols(right, back.cross(right), back)
    }
}

/// Number `index` of the SplitMix64 sequence, scaled to lie from 0 up to 1.
fn random(seed: u64, index: u64) -> f64 {
    let mut bits = seed.wrapping_add((index + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    ((bits ^ (bits >> 31)) >> 11) as f64 / (1u64 << 53) as f64
}

/// A level camera on a sphere around a target, as a mouse or a turntable moves it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Orbit {
    /// The point on the view axis that the camera turns about.
    pub target: DVec3,
    /// Where the eye is, seen from the target.
    pub direction: Direction,
    /// How far the eye is from the target.
    pub distance: f64,
    /// The lens.
    pub lens: Lens,
}

impl Orbit {
    /// An orbit with the default lens.
    pub fn new(target: DVec3, direction: Direction, distance: f64) -> Self {
        Self { target, direction, distance, lens: Lens::default() }
    }

    /// The orbit of a camera about the point `distance` ahead of it. Any roll is dropped.
    pub fn ahead_of(camera: &Camera, distance: f64) -> Self {
        Self {
            target: camera.eye() + camera.forward() * distance,
            direction: Direction::of(-camera.forward()),
            distance,
            lens: camera.lens(),
        }
    }

    /// The camera at this place of the orbit.
    pub fn camera(&self) -> Camera {
        let rotation = self.direction.rotation();
        let eye = self.target + rotation.z_axis * self.distance;
        Camera { pose: DAffine3::from_mat3_translation(rotation, eye), lens: self.lens, clip: None }
    }

    /// Moves the eye about the target by these angles. It stops at the poles.
    pub fn turn(&mut self, azimuth: f64, elevation: f64) {
        self.direction = Direction::new(
            (self.direction.azimuth + azimuth) % TAU,
            (self.direction.elevation + elevation).clamp(-FRAC_PI_2, FRAC_PI_2),
        );
    }

    /// Slides the view so that what is at the target's depth follows a drag.
    ///
    /// `drag` is in picture heights, to the right and down.
    pub fn pan(&mut self, drag: DVec2) {
        let camera = self.camera();
        let height = -self.lens.window(1.0).diagonal().y * camera.spread_at(self.distance);
        self.target += camera.pose.transform_vector3(DVec3::new(-drag.x, drag.y, 0.0) * height);
    }

    /// Makes what is at the target look `factor` times as large.
    ///
    /// A step that would leave the range in which `f64` can tell the eye from the target is ignored.
    pub fn zoom(&mut self, factor: f64) {
        let length = match &mut self.lens {
            Lens::Orthographic { height } => height,
            _ => &mut self.distance,
        };
        let least = (self.target.abs().max_element() * 1e-12).max(1e-30);
        if (least..1e30).contains(&(*length / factor)) {
            *length /= factor;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn orbit(lens: Lens) -> Orbit {
        let direction = Direction::THREE_QUARTER;
        Orbit { target: DVec3::new(1.0, 2.0, 3.0), direction, distance: 5.0, lens }
    }

    #[test]
    fn an_orbit_is_a_look_at() {
        let orbit = orbit(Lens::default());
        let camera = Camera::look_at(orbit.camera().eye(), orbit.target, orbit.lens).unwrap();
        assert!(camera.pose().abs_diff_eq(orbit.camera().pose(), 1e-12));
        assert!(Orbit::ahead_of(&camera, 5.0).camera().pose().abs_diff_eq(camera.pose(), 1e-12));
    }

    #[test]
    fn named_directions_are_where_they_say() {
        for (direction, eye) in [
            (Direction::FRONT, DVec3::Z),
            (Direction::BACK, DVec3::NEG_Z),
            (Direction::LEFT, DVec3::NEG_X),
            (Direction::RIGHT, DVec3::X),
            (Direction::TOP, DVec3::Y),
            (Direction::BOTTOM, DVec3::NEG_Y),
            (Direction::ISOMETRIC, DVec3::ONE.normalize()),
        ] {
            assert!(direction.to_eye().abs_diff_eq(eye, 1e-12), "{direction:?}");
        }
    }

    #[test]
    fn the_target_follows_a_drag_and_grows_with_zoom() {
        for lens in [Lens::default(), Lens::Orthographic { height: 2.0 }] {
            let mut orbit = orbit(lens);
            let point = orbit.target;
            orbit.pan(DVec2::new(0.1, 0.2));
            orbit.zoom(2.0);
            let pixel = orbit.camera().project(point, 200, 100).truncate();
            assert!(pixel.abs_diff_eq(DVec2::new(120.0, 90.0), 1e-9), "{pixel}");
        }
    }

    #[test]
    fn sphere_directions_are_even() {
        let eyes: Vec<_> = Direction::over_sphere(100).map(Direction::to_eye).collect();
        assert!(eyes.iter().sum::<DVec3>().length() < 0.5);
        for (index, eye) in eyes.iter().enumerate() {
            assert!(eyes[..index].iter().all(|other| other.distance(*eye) > 0.3));
        }
    }
}
