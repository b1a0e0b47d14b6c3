//! Which views of a model are drawn, and at which moments.

use std::borrow::Cow;

use glam::{DAffine3, DVec3};

use super::Choice;
use crate::camera::{Camera, Direction, Framing, Lens, Orbit, Shot, Sweep};
use crate::pool::Pool;
use crate::scene::{Animation, Moment, Pose, Scene};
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
    /// This many views spread over a sphere, all at one distance.
    Sphere(usize),
    /// One view from this point.
    Eye(DVec3),
    /// A camera of the model's own. It moves with the animation.
    Own(Choice),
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
    /// Turns each camera once about the vertical axis through its target, in this many views.
    pub turntable: Option<usize>,
    /// The animation. Default: the first if there is a time or playback, and otherwise none.
    pub animation: Option<Choice>,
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
}

impl Default for Views {
    fn default() -> Self {
        Self {
            size: (1024, 768),
            placement: Placement::Automatic,
            target: None,
            lens: Lens::default(),
            fit_height: true,
            turntable: None,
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
        self.check()?;
        let moments = self.moments(scene)?;
        let first = scene.pose(moments[0], pool)?;
        let later = moments[1..].iter().filter_map(|&moment| scene.pose(moment, pool).ok());
        let poses = std::iter::once(Cow::Borrowed(&first)).chain(later.map(Cow::Owned));
        let mut starts =
            self.place(scene, &first, |framing| framing.fit_all(scene, poses.clone()))?;
        if let Some(count) = self.turntable {
            let turn = |start: View| {
                let cameras = start.camera.turntable(start.target, count);
                cameras.map(move |camera| View { camera, ..start })
            };
            starts = starts.into_iter().flat_map(turn).collect();
        }
        let view = |index: usize| {
            let moment = moments[index % moments.len()];
            let mut view = View { moment, ..starts[index % starts.len()] };
            if let (Placement::Own(choice), None) = (&self.placement, self.turntable) {
                view.camera = own_camera(choice, scene, &scene.pose(moment, pool)?)?;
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

    /// One moment for all views, or one for each.
    fn moments(&self, scene: &Scene) -> Result<Vec<Option<Moment>>> {
        let animations = scene.animations();
        let playing = self.playback != Playback::Paused;
        let index = match &self.animation {
            Some(choice) => choice.among("animation", animations.iter().map(Animation::name))?,
            None if self.is_animated() && !animations.is_empty() => 0,
            None => return Ok(vec![None; if playing { self.count().unwrap_or(1) } else { 1 }]),
        };
        let start = self.time.unwrap_or(0.0);
        let length = (animations[index].duration() - start).max(0.0);
        let natural = ((length * self.frames_per_second).round() as usize).max(1);
        let count = if playing { self.count().unwrap_or(natural) } else { 1 };
        check_count(count)?;
        let time = |frame| start + length * frame as f64 / count as f64;
        Ok((0..count).map(|frame| Some(Moment::new(index, time(frame)))).collect())
    }

    /// The views before any turntable or playback.
    fn place(
        &self,
        scene: &Scene,
        pose: &Pose,
        fit: impl Fn(Framing) -> Orbit,
    ) -> Result<Vec<View>> {
        let view = |camera, target| View { camera, target, size: self.size, moment: None };
        let on_orbit = |orbit: Orbit| {
            let lens = if self.fit_height { orbit.lens } else { self.lens };
            view(Orbit { lens, ..orbit }.camera(), orbit.target)
        };
        let sweep = if self.turntable.is_some() { Sweep::Turntable } else { Sweep::Still };
        let framing = Framing::new(self.size.0, self.size.1).lens(self.lens).sweep(sweep);
        let framing = self.target.map_or(framing, |target| framing.target(target));
        let middle = pose.bounds().center();
        let aimed = |camera: Camera| {
            let depth = (middle - camera.eye()).dot(camera.forward());
            let depth = if depth > 0.0 { depth } else { pose.bounds().size().length() / 2.0 };
            view(camera, camera.eye() + camera.forward() * depth)
        };
        Ok(match &self.placement {
            Placement::Automatic => vec![on_orbit(fit(framing))],
            Placement::Sides(sides) => {
                sides.iter().map(|&side| on_orbit(fit(framing.direction(side)))).collect()
            }
            Placement::Sphere(count) => {
                let orbit = fit(framing.sweep(Sweep::Sphere));
                let sides = Direction::over_sphere(*count);
                sides.map(|direction| on_orbit(Orbit { direction, ..orbit })).collect()
            }
            Placement::Eye(eye) => {
                let target = self.target.unwrap_or(middle);
                let mut lens = self.lens;
                if self.fit_height && matches!(lens, Lens::Orthographic { .. }) {
                    lens = fit(framing.target(target).direction(Direction::of(eye - target))).lens;
                }
                vec![view(Camera::look_at(*eye, target, lens)?, target)]
            }
            Placement::Own(choice) => vec![aimed(own_camera(choice, scene, pose)?)],
            Placement::Listed(shots) => {
                shots.iter().map(|shot| View { size: shot.size, ..aimed(shot.camera) }).collect()
            }
        })
    }
}

fn own_camera(choice: &Choice, scene: &Scene, pose: &Pose) -> Result<Camera> {
    Camera::from_viewpoint(&pose.cameras()[choice.among("camera", scene.camera_names())?])
}

fn check_count(count: usize) -> Result<()> {
    if (1..=MAX_VIEWS).contains(&count) {
        return Ok(());
    }
    Err(Error::misuse(format!("a model can have from 1 to {MAX_VIEWS} views, not {count}")))
}
