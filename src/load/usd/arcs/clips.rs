//! Bounds the number of files that a template of value clips can name.

use openusd::sdf::Value;

use crate::Result;
use crate::load::limits::check_limit;
use crate::load::usd::stage::Numbers;

const MOST_CLIPS: u64 = 1 << 15;

/// A template of value clips names a file for each stride from its start to its end, and openusd
/// lists them all. Each of the three numbers may come from another layer, so these are the
/// extremes of all the templates so far.
#[derive(Default)]
pub(super) struct ClipTimes {
    start: Option<f64>,
    end: Option<f64>,
    stride: Option<f64>,
}

impl ClipTimes {
    pub fn include(&mut self, clips: &Value) -> Result<()> {
        let Value::Dictionary(sets) = clips else { return Ok(()) };
        for set in sets.values() {
            let Value::Dictionary(set) = set else { continue };
            let number = |key| Numbers::of(set.get(key)?)?.scalar(0);
            let stride = number("templateStride").filter(|&stride| stride > 0.0);
            self.start = self.start.into_iter().chain(number("templateStartTime")).reduce(f64::min);
            self.end = self.end.into_iter().chain(number("templateEndTime")).reduce(f64::max);
            self.stride = self.stride.into_iter().chain(stride).reduce(f64::min);
        }
        let Self { start: Some(start), end: Some(end), stride: Some(stride) } = *self else {
            return Ok(());
        };
        // openusd goes a little past the end, and never arrives if rounding swallows the stride.
        let slack = 1e-4 + 1e-9 * start.abs().max(end.abs());
        let count = (end - start + slack) / stride;
        let count = if count.is_nan() { u64::MAX } else { count as u64 };
        check_limit(count, MOST_CLIPS, "value clips in a template")
    }
}
