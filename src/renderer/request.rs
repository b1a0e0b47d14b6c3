//! What a call of the renderer is to draw, other than from where and into what.

use super::Settings;
use crate::camera::Camera;
use crate::environment::Environment;
use crate::pipeline::Draw;
use crate::pool::Progress;
use crate::world::World;
use crate::{Error, Result};

/// A world, and all that decides how it looks.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Request<'a> {
    pub(super) world: &'a World,
    pub(super) settings: &'a Settings,
    pub(super) sky: Option<&'a Environment>,
    pub(super) previous_world: &'a World,
    pub(super) previous_cameras: Option<&'a [Camera]>,
    pub(super) draws: &'a [Draw<'a>],
    pub(super) progress: Option<&'a Progress>,
}

impl<'a> Request<'a> {
    /// Enough for ground truth. Colour needs a [`sky`](Self::sky) too.
    pub fn new(world: &'a World, settings: &'a Settings) -> Self {
        let (sky, previous_cameras, draws, progress) = Default::default();
        Self { world, settings, sky, previous_world: world, previous_cameras, draws, progress }
    }

    /// Sets the environment, which lights the world and is seen behind it.
    pub fn sky(self, sky: &'a Environment) -> Self {
        Self { sky: Some(sky), ..self }
    }

    /// For [`OutputKind::Motion`](super::OutputKind::Motion): a clone of the world as it was.
    /// An object that it lacks, or whose faces have changed, counts as standing still.
    pub fn previous_world(self, previous_world: &'a World) -> Self {
        Self { previous_world, ..self }
    }

    /// For [`OutputKind::Motion`](super::OutputKind::Motion): where each of the cameras was.
    pub fn previous_cameras(self, cameras: &'a [Camera]) -> Self {
        Self { previous_cameras: Some(cameras), ..self }
    }

    /// Adds draws of your own to the colour pass of one camera. They come after the world's solid
    /// surfaces and before its blended ones, and share their depth buffer: place them with
    /// [`Renderer::clip_space`](super::Renderer::clip_space).
    pub fn draws(self, draws: &'a [Draw<'a>]) -> Self {
        Self { draws, ..self }
    }

    /// Stops drawing, with an error, soon after `progress` is cancelled.
    pub fn progress(self, progress: &'a Progress) -> Self {
        Self { progress: Some(progress), ..self }
    }

    /// What its pictures do that was not asked for, and that a user should be told of.
    pub fn warnings(&self) -> Vec<String> {
        let dims = self.settings.model_lights && self.settings.is_guarded();
        let objects = self.world.placed(0, if dims { usize::MAX } else { 0 });
        let gains = objects.filter(|object| object.shown).map(|object| object.model.lamp_gain());
        let gain = gains.fold(1.0, f32::min);
        Vec::from_iter((gain < 1.0).then(|| {
            format!(
                "the model's lights would burn it white, and are dimmed {:.0} times; \
                 give an exposure to keep them as they are",
                1.0 / gain
            )
        }))
    }

    pub(super) fn check(&self, cameras: usize) -> Result<()> {
        if let Some(previous) = self.previous_cameras.filter(|previous| previous.len() != cameras) {
            let cause = format!("there are {} previous cameras for {cameras}", previous.len());
            return Err(Error::misuse(cause));
        }
        if cameras > 1 && !self.draws.is_empty() {
            return Err(Error::misuse("draws of your own are placed for one camera, not several"));
        }
        self.settings.check()
    }
}
