//! Which views of a model are drawn, and at which moments.

use std::borrow::Cow;
use std::f64::consts::{FRAC_PI_2, TAU};

use glam::{DAffine3, DVec3};

use super::Selector;
use crate::camera::{Camera, Direction, Framing, Lens, Orbit, Shot, Sweep};
use crate::pool::{Pool, Progress};
use crate::scene::{Animation, Bounds, Moment, Pose, Scene};
use crate::{Error, Result};

/// The most views of one model.
pub(crate) const MAX_VIEWS: usize = 1_000_000;

/// Where the cameras are.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub enum Placement {
    /// One three-quarter view that fits the model.
    #[default]
    Automatic,
    /// A view from each of these sides, fitted on its own.
    Sides(Vec<Direction>),
    /// This many views spread over a sphere, or over a [band](Views::elevations) of it, all at one
    /// distance.
    Sphere(usize),
    /// One view from this point.
    Eye(DVec3),
    /// A camera of the model's own. It moves with the animation.
    Own(Selector),
    /// These cameras, each with its own picture size.
    Listed(Vec<Shot>),
}

/// How many frames an animation is played in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Playback {
    /// It is not played: every view shows the same moment.
    #[default]
    Paused,
    /// One for each view if there are several, and otherwise as many as real time needs.
    Natural,
    /// This many.
    Frames(usize),
}

/// A recipe for the views of any model. The default is one automatic view at rest.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Views {
    /// The width and height of the pictures. Default: 1024 × 768.
    pub size: (u32, u32),
    /// Where the cameras are.
    pub placement: Placement,
    /// What the cameras look at, unless they are listed or the model's own. Default: its middle.
    pub target: Option<DVec3>,
    /// The lens of those cameras.
    pub lens: Lens,
    /// Whether an orthographic lens takes the height that fits the model. Default: true.
    pub fit_height: bool,
    /// The share of a fitted picture that is free on each side. Default: [`Framing::MARGIN`].
    pub margin: f64,
    /// Whether a fitted view shows [outliers](Framing::keep_outliers) too. Default: false.
    pub keep_outliers: bool,
    /// The lowest and highest elevation of a [`Placement::Sphere`], in radians. Default: the poles.
    pub elevations: [f64; 2],
    /// Scatters the views of that sphere at random. The same seed gives the same views everywhere.
    pub seed: Option<u64>,
    /// Turns each camera once about the vertical axis through its target, in this many views.
    pub turntable: Option<usize>,
    /// Whether the sky and the added lights go round with the turntable, so that the model seems to
    /// spin under them.
    pub spin: bool,
    /// The animation. Default: the first if there is a time or playback, and otherwise none.
    pub animation: Option<Selector>,
    /// The moment shown, or the start of playback, in seconds. Default: 0.
    pub time: Option<f64>,
    /// Whether the animation runs, in equal steps up to but not including its end.
    pub playback: Playback,
    /// The rate of natural playback and of animated files. Default: 25.
    pub frames_per_second: f64,
}

/// One picture of one model.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct View {
    /// The camera.
    pub camera: Camera,
    /// The point that it looks at.
    pub target: DVec3,
    /// The picture's width and height.
    pub size: (u32, u32),
    /// What the model is doing, or `None` at rest.
    pub moment: Option<Moment>,
    /// How far the sky and the added lights are turned about the vertical axis through the target,
    /// in radians.
    pub spin: f64,
    /// How many vertices the fit left out.
    pub outliers: u64,
}

impl View {
    /// What the user should be told about it.
    pub(crate) fn warning(&self) -> Option<String> {
        let count = Some(self.outliers).filter(|&count| count > 0)?;
        let what = if count == 1 { "outlier, a stray vertex" } else { "outliers, stray vertices" };
        Some(format!("the view leaves out {count} {what} far from the rest; `--fit all` shows all"))
    }
}

impl Default for Views {
    fn default() -> Self {
        Self {
            size: (1024, 768),
            placement: Placement::Automatic,
            target: None,
            lens: Lens::default(),
            fit_height: true,
            margin: Framing::MARGIN,
            keep_outliers: false,
            elevations: [-FRAC_PI_2, FRAC_PI_2],
            seed: None,
            turntable: None,
            spin: false,
            animation: None,
            time: None,
            playback: Playback::Paused,
            frames_per_second: 25.0,
        }
    }
}

impl Views {
    /// The views of one model. There are from one to a million.
    ///
    /// # Errors
    /// The recipe contradicts itself, or names an animation or a camera that the model lacks.
    pub fn of(&self, scene: &Scene, pool: &Pool) -> Result<Vec<View>> {
        self.of_all(&[scene], pool, &Progress::default())
    }

    /// The views of models that are drawn together. Their moments are those of the first that has
    /// the animation.
    pub(crate) fn of_all(
        &self,
        scenes: &[&Scene],
        pool: &Pool,
        progress: &Progress,
    ) -> Result<Vec<View>> {
        self.check()?;
        let animations = self.animations(scenes)?;
        let moments = self.moments(scenes, &animations)?;
        let models = scenes.iter().copied().zip(animations.iter().copied());
        let posed_at = |moment| {
            models.clone().map(move |(scene, animation)| {
                progress.check()?;
                Ok((scene, scene.pose(moment_in(animation, moment), pool)?))
            })
        };
        let first = posed_at(moments[0]).collect::<Result<Vec<_>>>()?;
        let later = moments[1..].iter().filter(|moment| moment.is_some());
        let later = later.flat_map(|&moment| posed_at(moment)).map_while(Result::ok);
        let posed = first.iter().map(|(scene, pose)| (*scene, Cow::Borrowed(pose)));
        let posed = posed.chain(later.map(|(scene, pose)| (scene, Cow::Owned(pose))));
        let mut starts = self.place(&first, |framing| framing.fit_scenes(posed.clone()))?;
        progress.check()?;
        if let Some(count) = self.turntable {
            let turn = |start: View| {
                let spin =
                    move |step| if self.spin { TAU * step as f64 / count as f64 } else { 0.0 };
                let cameras = start.camera.turntable(start.target, count).enumerate();
                cameras.map(move |(step, camera)| View { camera, spin: spin(step), ..start })
            };
            starts = starts.into_iter().flat_map(turn).collect();
        }
        let view = |index: usize| {
            let moment = moments[index % moments.len()];
            let mut view = View { moment, ..starts[index % starts.len()] };
            if let (Placement::Own(selector), None) = (&self.placement, self.turntable) {
                view.camera = own_camera(selector, &posed_at(moment).collect::<Result<Vec<_>>>()?)?;
            }
            Ok(view)
        };
        (0..starts.len().max(moments.len())).map(view).collect()
    }

    /// The number of views, unless it depends on the length of a model's animation.
    pub(super) fn count(&self) -> Option<usize> {
        match (self.playback, self.camera_count()) {
            (Playback::Natural, 1) => None,
            (Playback::Frames(frames), 1) => Some(frames),
            (_, cameras) => Some(cameras),
        }
    }

    pub(super) fn sizes(&self) -> Vec<(u32, u32)> {
        match &self.placement {
            Placement::Listed(shots) => shots.iter().map(|shot| shot.size).collect(),
            _ => vec![self.size],
        }
    }

    pub(super) fn is_animated(&self) -> bool {
        self.playback != Playback::Paused || self.time.is_some()
    }

    /// Refuses what is wrong whatever the model.
    pub(super) fn check(&self) -> Result<()> {
        let (cameras, count) = (self.camera_count(), self.count().unwrap_or(1));
        check_count(count)?;
        if matches!(self.playback, Playback::Frames(frames) if frames != count) {
            return Err(Error::misuse(format!("{cameras} views need as many animation frames")));
        }
        if !(self.frames_per_second >= 0.02 && self.frames_per_second <= 1000.0) {
            return Err(Error::misuse("the frame rate must be from 0.02 to 1000 a second"));
        }
        let [lowest, highest] = self.elevations;
        if !(-FRAC_PI_2 <= lowest && lowest <= highest && highest <= FRAC_PI_2) {
            return Err(Error::misuse(
                "elevations go from low to high, within 90° of the horizontal",
            ));
        }
        if !(-0.45..=0.45).contains(&self.margin) {
            return Err(Error::misuse("the margin must be from -0.45 to 0.45"));
        }
        match (&self.placement, self.target) {
            (Placement::Eye(eye), Some(target)) => Camera::look_at(*eye, target, self.lens),
            _ => {
                Camera::new(DAffine3::from_translation(self.target.unwrap_or_default()), self.lens)
            }
        }
        .map(drop)
    }

    fn camera_count(&self) -> usize {
        let placed = match &self.placement {
            Placement::Automatic | Placement::Eye(_) | Placement::Own(_) => 1,
            Placement::Sides(sides) => sides.len(),
            Placement::Sphere(count) => *count,
            Placement::Listed(shots) => shots.len(),
        };
        placed.saturating_mul(self.turntable.unwrap_or(1))
    }

    /// The animation that each of the models plays.
    pub(crate) fn animations(&self, scenes: &[&Scene]) -> Result<Vec<Option<usize>>> {
        let first =
            |scene: &&Scene| (self.is_animated() && !scene.animations().is_empty()).then_some(0);
        let Some(selector) = &self.animation else { return Ok(scenes.iter().map(first).collect()) };
        Selector::in_any(scenes.iter().map(|scene| {
            selector.among("animation", scene.animations().iter().map(Animation::name))
        }))
    }

    /// One moment for all views, or one for each. The longest animation sets the length.
    fn moments(
        &self,
        scenes: &[&Scene],
        animations: &[Option<usize>],
    ) -> Result<Vec<Option<Moment>>> {
        let playing = self.playback != Playback::Paused;
        let Some(&index) = animations.iter().flatten().next() else {
            return Ok(vec![None; if playing { self.count().unwrap_or(1) } else { 1 }]);
        };
        let played = scenes.iter().zip(animations);
        let ends = played.filter_map(|(scene, &index)| Some(scene.animations()[index?].duration()));
        let start = self.time.unwrap_or(0.0);
        let length = ends.map(|end| end - start).fold(0.0, f64::max);
        let natural = ((length * self.frames_per_second).round() as usize).max(1);
        let count = if playing { self.count().unwrap_or(natural) } else { 1 };
        check_count(count)?;
        let time = |frame| start + length * frame as f64 / count as f64;
        Ok((0..count).map(|frame| Some(Moment::new(index, time(frame)))).collect())
    }

    /// The views before any turntable or playback.
    fn place(
        &self,
        posed: &[(&Scene, Pose)],
        fit: impl Fn(Framing) -> (Orbit, u64),
    ) -> Result<Vec<View>> {
        let view = |camera, target| View {
            camera,
            target,
            size: self.size,
            moment: None,
            spin: 0.0,
            outliers: 0,
        };
        let on_orbit = |(orbit, outliers): (Orbit, u64)| {
            let lens = if self.fit_height { orbit.lens } else { self.lens };
            View { outliers, ..view(Orbit { lens, ..orbit }.camera(), orbit.target) }
        };
        let sweep = if self.turntable.is_some() { Sweep::Turntable } else { Sweep::Still };
        let framing = Framing::new(self.size.0, self.size.1).lens(self.lens).sweep(sweep);
        let framing = framing.margin(self.margin).keep_outliers(self.keep_outliers);
        let framing = self.target.map_or(framing, |target| framing.target(target));
        let bounds = std::cell::LazyCell::new(|| {
            let parts = posed.iter().map(|(scene, pose)| framing.bounds(scene, pose));
            parts.fold(Bounds::EMPTY, Bounds::union)
        });
        let aimed = |camera: Camera| {
            let depth = (bounds.center() - camera.eye()).dot(camera.forward());
            let depth = if depth > 0.0 { depth } else { bounds.size().length() / 2.0 };
            view(camera, camera.eye() + camera.forward() * depth)
        };
        Ok(match &self.placement {
            Placement::Automatic => vec![on_orbit(fit(framing))],
            Placement::Sides(sides) => {
                sides.iter().map(|&side| on_orbit(fit(framing.direction(side)))).collect()
            }
            Placement::Sphere(count) => {
                let (orbit, outliers) = fit(framing.sweep(Sweep::Sphere));
                let sides = Direction::over_band(*count, self.elevations, self.seed);
                sides.map(|direction| on_orbit((Orbit { direction, ..orbit }, outliers))).collect()
            }
            Placement::Eye(eye) => {
                let target = self.target.unwrap_or_else(|| bounds.center());
                let mut lens = self.lens;
                if self.fit_height && matches!(lens, Lens::Orthographic { .. }) {
                    lens =
                        fit(framing.target(target).direction(Direction::of(eye - target))).0.lens;
                }
                vec![view(Camera::look_at(*eye, target, lens)?, target)]
            }
            Placement::Own(selector) => vec![aimed(own_camera(selector, posed)?)],
            Placement::Listed(shots) => {
                shots.iter().map(|shot| View { size: shot.size, ..aimed(shot.camera) }).collect()
            }
        })
    }
}

/// The camera that `selector` names, in the first model that has one of that name or index.
fn own_camera(selector: &Selector, posed: &[(&Scene, Pose)]) -> Result<Camera> {
    let found = posed.iter().map(|(scene, _)| selector.among("camera", scene.camera_names()));
    let mut found = Selector::in_any(found)?.into_iter().zip(posed);
    let viewpoint = found.find_map(|(index, (_, pose))| pose.cameras().get(index?));
    Camera::from_viewpoint(viewpoint.ok_or_else(|| Error::misuse("there is no model"))?)
}

fn check_count(count: usize) -> Result<()> {
    if (1..=MAX_VIEWS).contains(&count) {
        return Ok(());
    }
    Err(Error::misuse(format!("a model can have from 1 to {MAX_VIEWS} views, not {count}")))
}

/// The same time in another model's animation.
pub(super) fn moment_in(animation: Option<usize>, moment: Option<Moment>) -> Option<Moment> {
    Some(Moment::new(animation?, moment?.seconds))
}
