//! The window's end of the render worker: what has been asked for, and what has come back.

use std::collections::VecDeque;
use std::time::Duration;

use super::render::{Frame, Order, RenderService, Request};
use crate::Result;
use crate::pool::Worker;

/// How many frame times are kept for the graph.
pub(super) const HISTORY: usize = 120;
/// While the view is being moved, the resolution drops until frames should take less than this.
const FLUID: Duration = Duration::from_millis(33);
const MAX_DIVISOR: u32 = 4;

pub(super) struct Canvas {
    pub worker: Worker<RenderService>,
    /// The last request to draw, and what its size was divided by.
    asked: Option<(Request, u32)>,
    frame: Option<Frame>,
    times: VecDeque<Duration>,
    /// How long a picture at full size is expected to take.
    full_time: Duration,
    frames_received: u64,
}

impl Canvas {
    pub fn new(worker: Worker<RenderService>) -> Self {
        let (times, full_time) = Default::default();
        Self { worker, asked: None, frame: None, times, full_time, frames_received: 0 }
    }

    pub fn frame(&self) -> Option<&Frame> {
        self.frame.as_ref()
    }

    pub fn frames_received(&self) -> u64 {
        self.frames_received
    }

    /// Oldest first.
    pub fn times(&self) -> &VecDeque<Duration> {
        &self.times
    }

    /// Has `request` drawn if it is new, or if it was drawn coarsely and the view has come to rest.
    pub fn show(&mut self, request: Request, is_moving: bool) -> Result<()> {
        if let Some((asked, divisor)) = &self.asked
            && *asked == request
            && (*divisor == 1 || is_moving)
        {
            return Ok(());
        }
        let divisor = if is_moving { divisor_for(self.full_time) } else { 1 };
        self.asked = Some((request.clone(), divisor));
        self.worker.post(Order::Draw(request, divisor))
    }

    pub fn accept(&mut self, frame: Frame) {
        if self.times.len() == HISTORY {
            self.times.pop_front();
        }
        self.times.push_back(frame.time);
        // A coarse frame can show that the last full one was slow only because it was the first.
        self.full_time = match frame.divisor {
            1 => frame.time,
            divisor => self.full_time.min(frame.time * divisor.pow(2)),
        };
        self.frames_received += 1;
        self.frame = Some(frame);
    }
}

fn divisor_for(full_time: Duration) -> u32 {
    (1..MAX_DIVISOR).find(|divisor| full_time / divisor.pow(2) <= FLUID).unwrap_or(MAX_DIVISOR)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_slow_scenes_lose_resolution() {
        let divisors = [0, 30, 40, 130, 200, 5000].map(Duration::from_millis).map(divisor_for);
        assert_eq!(divisors, [1, 1, 2, 2, 3, 4]);
    }
}
