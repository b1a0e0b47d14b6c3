//! What became of each model.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::json;

use crate::Error;

/// News from a running batch.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// Some views have been written: this share of one model's, from 0 to 1.
    Advanced(f64),
    /// The work on a model has ended.
    Finished(&'a Report),
}

/// How the work on one model ended.
#[derive(Debug)]
#[non_exhaustive]
pub enum Outcome {
    /// Its files were written.
    Done,
    /// Its files were there already, or fall to another shard.
    Skipped,
    /// It could not be read, drawn or written.
    Failed(Error),
}

/// The record of one model of a batch.
#[derive(Debug)]
#[non_exhaustive]
pub struct Report {
    /// The model's path.
    pub model: PathBuf,
    /// How it ended.
    pub outcome: Outcome,
    /// The files that this run wrote.
    pub written: Vec<PathBuf>,
    /// What was missing, repaired or odd.
    pub warnings: Vec<String>,
    /// The model's triangles, if it was loaded.
    pub triangles: Option<u64>,
    /// The time from the start of loading to the last file.
    pub duration: Duration,
}

impl Report {
    pub(super) fn new(model: &Path) -> Self {
        Self {
            model: model.into(),
            outcome: Outcome::Skipped,
            written: Vec::new(),
            warnings: Vec::new(),
            triangles: None,
            duration: Duration::ZERO,
        }
    }

    /// The record as one line of JSON, without a line end.
    pub fn to_json(&self) -> String {
        let (status, error) = match &self.outcome {
            Outcome::Done => ("ok", None),
            Outcome::Skipped => ("skipped", None),
            Outcome::Failed(error) => ("failed", Some(error.to_string())),
        };
        let record = json!({
            "version": 1,
            "model": self.model.to_string_lossy(),
            "status": status,
            "error": error,
            "outputs": Vec::from_iter(self.written.iter().map(|path| path.to_string_lossy())),
            "warnings": self.warnings,
            "triangles": self.triangles,
            "seconds": self.duration.as_millis() as f64 / 1e3,
        });
        record.to_string()
    }
}
