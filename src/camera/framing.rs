//! Views that fit a model.

use std::borrow::Borrow;
use std::f64::consts::PI;

use glam::{DVec2, DVec3, DVec4, Vec3Swizzles, Vec4Swizzles};

use super::outliers::Inliers;
use super::{Direction, Lens, Orbit};
use crate::scene::{Bounds, Pose, Scene};

/// The views that one framing must serve.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Sweep {
    /// The one view from the framing's own direction.
    #[default]
    Still,
    /// Every azimuth at its elevation.
    Turntable,
    /// Every direction.
    Sphere,
}

/// Finds the nearest view that shows all of a model but its [outliers](Self::keep_outliers), with a
/// margin.
///
/// ```
/// # fn view(scene: &rastile::scene::Scene, pose: &rastile::scene::Pose) {
/// use rastile::camera::{Direction, Framing};
///
/// let automatic = Framing::new(640, 480).fit(scene, pose).camera();
/// let from_above = Framing::new(640, 480).direction(Direction::TOP).fit(scene, pose).camera();
/// # }
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Framing {
    aspect: f64,
    lens: Lens,
    direction: Option<Direction>,
    target: Option<DVec3>,
    sweep: Sweep,
    /// The share of the picture's width or height that the model fills.
    fill: f64,
    keep_outliers: bool,
}

impl Framing {
    /// The default [`margin`](Self::margin).
    pub const MARGIN: f64 = 0.06;

    /// The automatic view for a picture of this size.
    pub fn new(width: u32, height: u32) -> Self {
        let aspect = f64::from(width.max(1)) / f64::from(height.max(1));
        let (lens, sweep, keep_outliers) = Default::default();
        Self { aspect, lens, direction: None, target: None, sweep, fill: 1.0, keep_outliers }
            .margin(Self::MARGIN)
    }

    /// Sets the lens. The height of an orthographic one is replaced by the one that fits.
    #[must_use]
    pub fn lens(self, lens: Lens) -> Self {
        Self { lens, ..self }
    }

    /// Sets the side to look from. The default is a three-quarter view: from higher up for a flat
    /// model, and from another side if it would show only the back of a one-sided model.
    #[must_use]
    pub fn direction(self, direction: Direction) -> Self {
        Self { direction: Some(direction), ..self }
    }

    /// Sets the point in the middle of the picture. By default the model is centred.
    #[must_use]
    pub fn target(self, target: DVec3) -> Self {
        Self { target: Some(target), ..self }
    }

    /// Leaves this share of the picture free on each side, from −0.45, which crops, to 0.45.
    #[must_use]
    pub fn margin(self, margin: f64) -> Self {
        Self { fill: 1.0 - 2.0 * margin.clamp(-0.45, 0.45), ..self }
    }

    /// Keeps the model in the picture as the orbit turns.
    #[must_use]
    pub fn sweep(self, sweep: Sweep) -> Self {
        Self { sweep, ..self }
    }

    /// Fits every vertex of a scene. By default, outliers are left out: up to 2% of the vertices, if
    /// they make the model over three times as large and what they draw is too small to see then.
    #[must_use]
    pub fn keep_outliers(self, keep_outliers: bool) -> Self {
        Self { keep_outliers, ..self }
    }

    /// The view of a scene in one of its poses.
    ///
    /// # Panics
    /// May panic if `scene` is not the one that was posed.
    pub fn fit(&self, scene: &Scene, pose: &Pose) -> Orbit {
        self.fit_all(scene, std::iter::once(pose))
    }

    /// The view of all of some points, which are gone through twice.
    pub fn fit_points(&self, points: impl Iterator<Item = DVec3> + Clone) -> Orbit {
        let bounds = Bounds::around(points.clone());
        let direction =
            self.direction.unwrap_or_else(|| best_direction(bounds.size(), DVec3::ZERO));
        let mut fit = Fit::new(self, direction, bounds);
        points.for_each(|point| fit.include(point));
        fit.orbit()
    }

    /// One view that shows every pose, as an animation needs. It goes through them twice.
    ///
    /// # Panics
    /// May panic if `scene` is not the one that was posed.
    pub fn fit_all(
        &self,
        scene: &Scene,
        poses: impl Iterator<Item: Borrow<Pose>> + Clone,
    ) -> Orbit {
        self.fit_scenes(poses.map(|pose| (scene, pose))).0
    }

    /// One view of several posed scenes, and the most outliers that it leaves out of any of them.
    pub(crate) fn fit_scenes<'a>(
        &self,
        posed: impl Iterator<Item = (&'a Scene, impl Borrow<Pose>)> + Clone,
    ) -> (Orbit, u64) {
        let parts = posed.clone().map(|(scene, pose)| self.inliers(scene, pose.borrow()));
        let parts = Vec::from_iter(parts);
        let bounds = parts.iter().map(|part| part.bounds).fold(Bounds::EMPTY, Bounds::union);
        let direction = self.direction.unwrap_or_else(|| {
            let facing = posed.clone().next().map(|(scene, pose)| pose.borrow().facing(scene));
            best_direction(bounds.size(), facing.unwrap_or_default())
        });
        let mut fit = Fit::new(self, direction, bounds);
        for ((scene, pose), part) in posed.zip(&parts) {
            let vertices = pose.borrow().vertices(scene);
            vertices.filter(|&vertex| part.holds(vertex)).for_each(|vertex| fit.include(vertex));
        }
        (fit.orbit(), parts.iter().map(|part| part.outliers).max().unwrap_or(0))
    }

    /// The box around what a view of this pose would show.
    pub(crate) fn bounds(&self, scene: &Scene, pose: &Pose) -> Bounds {
        self.inliers(scene, pose).bounds
    }

    fn inliers(&self, scene: &Scene, pose: &Pose) -> Inliers {
        if self.keep_outliers { Inliers::all(pose) } else { Inliers::find(scene, pose) }
    }
}

fn best_direction(size: DVec3, facing: DVec3) -> Direction {
    let Direction { azimuth, mut elevation } = Direction::THREE_QUARTER;
    if size.y < 0.15 * size.xz().min_element() {
        elevation = 45f64.to_radians();
    }
    let azimuths = [azimuth, -azimuth, PI - azimuth, PI + azimuth];
    let one_sided = facing.length() > 0.3;
    // One of these eight mirror images is always this squarely in front.
    [elevation, -elevation]
        .into_iter()
        .flat_map(|elevation| azimuths.map(|azimuth| Direction::new(azimuth, elevation)))
        .find(|side| !one_sided || side.to_eye().dot(facing) > 0.35 * facing.length())
        .unwrap_or(Direction::THREE_QUARTER)
}

/// Pushes the planes of a view outward until every point is inside them.
struct Fit<'a> {
    framing: &'a Framing,
    direction: Direction,
    centre: DVec3,
    /// A length on the model's scale, never zero.
    radius: f64,
    /// How fast the view widens with distance, across and up. Zero if it is orthographic.
    spread: DVec2,
    /// The outward normals of the right, top, left and bottom planes, and of the near one.
    normals: [DVec3; 5],
    /// The farthest that a point lies along each normal, from the centre.
    reach: [f64; 5],
}

impl<'a> Fit<'a> {
    fn new(framing: &'a Framing, direction: Direction, bounds: Bounds) -> Self {
        let window = framing.lens.window(framing.aspect);
        let spread = match framing.lens {
            Lens::Orthographic { .. } => DVec2::ZERO,
            _ => DVec2::new(window.right.min(-window.left), window.top.min(-window.bottom))
                .max(DVec2::splat(1e-6)),
        } * framing.fill;
        let (across, up) = (DVec3::new(1.0, 0.0, spread.x), DVec3::new(0.0, 1.0, spread.y));
        let normals = [across, up, across.with_x(-1.0), up.with_y(-1.0), DVec3::Z]
            .map(|normal| framing.sweep.fold(direction.rotation() * normal));
        let centre = framing.target.unwrap_or(bounds.center());
        let radius = Some(bounds.size().length() / 2.0).filter(|&radius| radius > 0.0);
        let reach = [if bounds.is_empty() { 0.0 } else { f64::NEG_INFINITY }; 5];
        Self { framing, direction, centre, radius: radius.unwrap_or(1.0), spread, normals, reach }
    }

    fn include(&mut self, point: DVec3) {
        let point = self.framing.sweep.fold(point - self.centre);
        for (reach, normal) in self.reach.iter_mut().zip(self.normals) {
            let along = normal.dot(point);
            if along > *reach {
                *reach = along;
            }
        }
    }

    fn orbit(&self) -> Orbit {
        let sides = DVec4::from_slice(&self.reach);
        let may_slide = self.framing.sweep == Sweep::Still && self.framing.target.is_none();
        let slide = if may_slide { (sides.xy() - sides.zw()) / 2.0 } else { DVec2::ZERO };
        let half_size = (sides.xy() - slide).max(sides.zw() + slide);
        let nearest = self.reach[4].max(0.0);
        let (distance, lens) = match self.framing.lens {
            Lens::Orthographic { .. } => {
                let half_height = (half_size.x / self.framing.aspect).max(half_size.y);
                let height = 2.0 * half_height.max(1e-3 * self.radius) / self.framing.fill;
                (nearest + self.radius, Lens::Orthographic { height })
            }
            lens => {
                ((half_size / self.spread).max_element().max(nearest + 0.1 * self.radius), lens)
            }
        };
        let target = self.centre + self.direction.rotation() * slide.extend(0.0);
        Orbit { target, direction: self.direction, distance, lens }
    }
}

impl Sweep {
    /// Turns a vector to a standard place among those that the sweep can turn it to. The dot
    /// product of two folded vectors is the largest that any turn gives.
    fn fold(self, vector: DVec3) -> DVec3 {
        match self {
            Self::Still => vector,
            Self::Turntable => DVec3::new(vector.xz().length(), vector.y, 0.0),
            Self::Sphere => DVec3::X * vector.length(),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::camera::Camera;

    const FILL: f64 = 0.88;

    fn fitted(framing: Framing, points: &[DVec3]) -> Orbit {
        let bounds = Bounds::around(points.iter().copied());
        let mut fit = Fit::new(&framing, Direction::THREE_QUARTER, bounds);
        points.iter().for_each(|&point| fit.include(point));
        fit.orbit()
    }

    /// How far the points reach from the picture's middle, where its edge is 1.
    fn extent(camera: Camera, points: &[DVec3], (width, height): (u32, u32)) -> f64 {
        let half = DVec2::new(width.into(), height.into()) / 2.0;
        let pixels = points.iter().map(|&point| camera.project(point, width, height));
        assert!(pixels.clone().all(|pixel| pixel.z > 0.0));
        pixels.map(|pixel| (pixel.xy() / half - 1.0).abs().max_element()).fold(0.0, f64::max)
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::with_cases(64) })]

        #[test]
        fn a_cloud_just_fits(
            cloud in prop::collection::vec([-1.0..1.0, -1.0..1.0, -1.0..1.0], 20..40),
            size in (16..2000u32, 16..2000u32),
            exponent in -6..7,
            orthographic: bool,
        ) {
            let place = |point: &[f64; 3]| (DVec3::from(*point) + 1e4) * 10f64.powi(exponent);
            let points: Vec<_> = cloud.iter().map(place).collect();
            let lens = if orthographic { Lens::Orthographic { height: 1.0 } } else { Lens::default() };
            let framing = Framing::new(size.0, size.1).lens(lens);
            let reach = |camera| extent(camera, &points, size);

            prop_assert!((reach(fitted(framing, &points).camera()) - FILL).abs() < 1e-6);

            let start = fitted(framing.sweep(Sweep::Turntable), &points);
            let widest = start.camera().turntable(start.target, 720).map(reach).fold(0.0, f64::max);
            prop_assert!((FILL - 0.01..FILL + 1e-6).contains(&widest), "{widest}");

            let sphere = fitted(framing.sweep(Sweep::Sphere), &points);
            for direction in Direction::over_sphere(50) {
                let camera = Orbit { direction, ..sphere }.camera();
                prop_assert!(reach(camera) < FILL + 1e-6);
            }
        }
    }

    #[test]
    fn nothing_or_one_point_still_gives_a_camera() {
        for points in [&[][..], &[DVec3::ONE]] {
            for lens in [Lens::default(), Lens::Orthographic { height: 1.0 }] {
                let orbit = fitted(Framing::new(8, 8).lens(lens), points);
                assert!(Camera::look_at(orbit.camera().eye(), orbit.target, orbit.lens).is_ok());
            }
        }
    }

    #[test]
    fn a_sheet_is_seen_from_its_front() {
        for facing in Direction::over_sphere(200).map(Direction::to_eye) {
            assert!(best_direction(DVec3::ONE, facing).to_eye().dot(facing) > 0.35, "{facing}");
        }
        assert_eq!(best_direction(DVec3::ONE, DVec3::NEG_Z * 0.01), Direction::THREE_QUARTER);
    }
}
