//! Where a model's animation stands.

use crate::scene::{Animation, Moment};

/// The fewest seconds between two poses while playing. A faster machine rests in between.
const TICK: f64 = 0.015;

#[derive(Default)]
pub(super) struct Playback {
    /// `None` is the rest pose.
    pub animation: Option<usize>,
    pub seconds: f64,
    /// While playing, the clock's reading when `seconds` was last advanced.
    last_tick: Option<f64>,
}

impl Playback {
    pub fn paused_at(moment: Option<Moment>) -> Self {
        let (animation, seconds) = moment.map(|at| (at.animation, at.seconds)).unzip();
        Self { animation, seconds: seconds.unwrap_or(0.0), last_tick: None }
    }

    pub fn moment(&self) -> Option<Moment> {
        self.animation.map(|animation| Moment::new(animation, self.seconds))
    }

    pub fn is_playing(&self) -> bool {
        self.last_tick.is_some()
    }

    /// From the rest pose, this plays the first animation.
    pub fn play(&mut self, now: f64) {
        self.animation.get_or_insert(0);
        self.last_tick = Some(now);
    }

    pub fn pause(&mut self) {
        self.last_tick = None;
    }

    pub fn toggle(&mut self, now: f64) {
        if self.is_playing() { self.pause() } else { self.play(now) }
    }

    /// Follows the clock, in a loop. Goes to rest if the model has no such animation.
    pub fn advance(&mut self, now: f64, animations: &[Animation]) {
        let Some(animation) = self.animation.and_then(|index| animations.get(index)) else {
            *self = Self::default();
            return;
        };
        if let Some(last) = self.last_tick.filter(|last| now - last >= TICK) {
            let length = animation.duration();
            self.seconds = if length > 0.0 { (self.seconds + now - last) % length } else { 0.0 };
            self.last_tick = Some(now);
        }
    }
}
