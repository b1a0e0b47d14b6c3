//! What the user sees of a running batch: a progress bar, messages and the report.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use super::{console, report_file};
use crate::batch::{Event, Outcome, Report, Shard, path_text};
use crate::pool::unpoisoned;
use crate::{Error, Result};

/// Steps of the bar for one model.
const STEPS: f64 = 1e6;
/// A job that is over sooner shows no bar.
const PATIENCE: Duration = Duration::from_millis(300);

pub(super) struct Tally {
    /// Hidden unless standard error is a terminal.
    bar: ProgressBar,
    models: usize,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    report: Option<(PathBuf, Box<dyn Write + Send>)>,
    report_failed: bool,
    finished: usize,
    failed: usize,
    /// How much of the models in progress is done, in models.
    under_way: f64,
}

impl Tally {
    pub fn new(models: usize, report: Option<&Path>, shard: Shard) -> Result<Self> {
        let open = |path: &Path| match report_file::open(path, shard) {
            Ok(writer) => Ok((path.to_owned(), writer)),
            Err(cause) => Err(Error::from(cause).in_file(path)),
        };
        let state = State { report: report.map(open).transpose()?, ..State::default() };
        let style = ProgressStyle::with_template("{wide_bar} {percent:>3}%  {msg}{eta} left");
        let style = style.unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar = ProgressBar::new((models as f64 * STEPS) as u64).with_style(style);
        Ok(Self { bar, models, state: Mutex::new(state) })
    }

    pub fn observe(&self, event: Event) {
        let mut state = unpoisoned(self.state.lock());
        match event {
            Event::Advanced(share) => state.under_way += share,
            Event::Finished(report) => {
                state.under_way = (state.under_way - 1.0).max(0.0);
                state.finished += 1;
                if self.bar.position() > 0 {
                    self.bar.suspend(|| state.record(report));
                } else {
                    state.record(report);
                }
            }
        }
        if self.bar.elapsed() > PATIENCE {
            if self.models > 1 {
                self.bar.set_message(format!("{} of {} models, ", state.finished, self.models));
            }
            self.bar.set_position(((state.finished as f64 + state.under_way) * STEPS) as u64);
        }
    }

    /// Returns whether all went well.
    pub fn finish(self) -> bool {
        self.bar.finish_and_clear();
        let state = unpoisoned(self.state.into_inner());
        if state.failed > 0 && self.models > 1 {
            console::error(format!("{} of {} models failed", state.failed, self.models));
        }
        state.failed == 0 && !state.report_failed
    }
}

impl State {
    fn record(&mut self, report: &Report) {
        for warning in &report.warnings {
            console::warning(format!("{}: {warning}", path_text(&report.model)));
        }
        if let Outcome::Failed(error) = &report.outcome {
            console::error(error);
            self.failed += 1;
        }
        // One write for each line, so that a kill leaves whole lines.
        if let Some((path, writer)) = &mut self.report
            && let Err(cause) = writer.write_all((report.to_json() + "\n").as_bytes())
        {
            console::error(Error::from(cause).in_file(&*path));
            (self.report, self.report_failed) = (None, true);
        }
    }
}
