//! The window's end of the render worker: what has been asked for, and what has come back.

use std::collections::VecDeque;
use std::time::Duration;

use super::render::{Frame, Order, Quality, RenderService, Request, Task};
use super::screen::Picture;
use crate::Result;
use crate::pool::{Progress, Worker};

/// How many frame times are kept for the graph.
pub(super) const HISTORY: usize = 120;
/// While the view is being moved, the resolution drops until frames should take less than this.
const FLUID: Duration = Duration::from_millis(33);
const MAX_DIVISOR: u32 = 4;

/// Whether more changes to the picture are on their way.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Activity {
    /// The user is in the middle of one.
    Moving,
    Playing,
    Resting,
}

pub(super) struct Canvas {
    pub worker: Worker<RenderService>,
    asked: Option<Task>,
    frame: Option<Box<Frame>>,
    times: VecDeque<Duration>,
    /// How long a picture at full size is expected to take.
    full_time: Duration,
    pictures_received: u64,
}

impl Canvas {
    pub fn new(worker: Worker<RenderService>) -> Self {
        let (times, full_time) = Default::default();
        Self { worker, asked: None, frame: None, times, full_time, pictures_received: 0 }
    }

    pub fn frame(&self) -> Option<&Frame> {
        self.frame.as_deref()
    }

    pub fn pictures_received(&self) -> u64 {
        self.pictures_received
    }

    /// The times of the last frames, oldest first.
    pub fn times(&self) -> &VecDeque<Duration> {
        &self.times
    }

    /// Whether a better picture of the same view is on its way.
    pub fn is_refining(&self) -> bool {
        let is_refined = |quality| quality == Quality::Refined;
        self.asked
            .as_ref()
            .is_some_and(|asked| is_refined(asked.quality) && !asked.progress.is_cancelled())
            && self.frame().is_some_and(|frame| !is_refined(frame.quality))
    }

    /// Has `request` drawn if it is new, and drawn better if the view has come to rest.
    pub fn show(&mut self, request: Request, activity: Activity, outlines: bool) -> Result<()> {
        let asked = self.asked.as_ref().filter(|asked| asked.request == request);
        let is_full = |frame: &Frame| frame.quality == Quality::Full && frame.request == request;
        let may_refine =
            request.refines && self.frame().is_some_and(is_full) && !self.is_refining();
        let quality = match (asked.map(|asked| asked.quality), activity) {
            (None, Activity::Moving) => {
                Quality::Draft { divisor: divisor_for(self.full_time), outlines }
            }
            (Some(_), Activity::Moving) => return Ok(()),
            (None | Some(Quality::Draft { .. }), _) => Quality::Full,
            (_, Activity::Resting) if may_refine => Quality::Refined,
            _ => return Ok(()),
        };
        // Pictures of one quality must not interrupt each other, or a slow scene would show none.
        let gives_way = |asked: &&Task| match asked.quality {
            Quality::Draft { .. } => false,
            Quality::Full => activity == Activity::Moving && self.frame.is_some(),
            Quality::Refined => true,
        };
        if let Some(asked) = self.asked.as_ref().filter(gives_way) {
            asked.progress.cancel();
        }
        let task = Task { request, quality, progress: Progress::default() };
        self.asked = Some(task.clone());
        self.worker.post(Order::Draw(task))
    }

    /// Stops any refinement. [`show`](Self::show) starts it again.
    pub fn interrupt(&self) {
        if let Some(asked) = self.asked.as_ref().filter(|asked| asked.quality == Quality::Refined) {
            asked.progress.cancel();
        }
    }

    pub fn accept(&mut self, frame: Box<Frame>) {
        if self.times.len() == HISTORY {
            self.times.pop_front();
        }
        self.times.push_back(frame.time);
        // A coarse frame can show that the last full one was slow only because it was the first.
        self.full_time = match frame.quality {
            Quality::Draft { divisor: n @ 2.., .. } => self.full_time.min(frame.time * n.pow(2)),
            _ => frame.time,
        };
        self.pictures_received += 1;
        self.frame = Some(frame);
    }

    pub fn accept_refined(&mut self, picture: Picture) {
        if let Some(frame) = &mut self.frame {
            (frame.picture, frame.quality) = (picture, Quality::Refined);
            self.pictures_received += 1;
        }
    }
}

fn divisor_for(full_time: Duration) -> u32 {
    (1..MAX_DIVISOR).find(|divisor| full_time / divisor.pow(2) <= FLUID).unwrap_or(MAX_DIVISOR)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pool::MainQueue;
    use crate::viewer::Viewer;
    use crate::viewer::app::App;

    #[test]
    fn moving_cancels_a_refinement() {
        let queue = MainQueue::new();
        let mut app = App::new(Viewer::new().size(32, 32).threads(2), queue.poster()).unwrap();
        app.load_model(0);
        while !app.canvas.is_refining() {
            app.poll_loads();
            let mut report = None;
            app.canvas.worker.receive(Duration::from_millis(5), |it| report = Some(it)).unwrap();
            report.into_iter().for_each(|report| app.receive(report));
            if let Some(request) = app.request() {
                app.canvas.show(request, Activity::Resting, false).unwrap();
            }
        }
        let refinement = app.canvas.asked.clone().unwrap().progress;
        assert!(!refinement.is_cancelled());
        app.steer(|orbit| orbit.zoom(2.0));
        app.canvas.show(app.request().unwrap(), Activity::Moving, false).unwrap();
        assert!(refinement.is_cancelled() && !app.canvas.is_refining());
    }

    #[test]
    fn only_slow_scenes_lose_resolution() {
        let divisors = [0, 30, 40, 130, 200, 5000].map(Duration::from_millis).map(divisor_for);
        assert_eq!(divisors, [1, 1, 2, 2, 3, 4]);
    }
}
