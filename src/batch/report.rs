//! What became of each model.

use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::{Value, json};

use super::Shard;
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
    /// The share of the batch that it was part of.
    pub shard: Shard,
}

impl Report {
    pub(super) fn new(model: &Path, shard: Shard) -> Self {
        Self {
            model: model.into(),
            outcome: Outcome::Skipped,
            written: Vec::new(),
            warnings: Vec::new(),
            triangles: None,
            duration: Duration::ZERO,
            shard,
        }
    }

    /// The record as one line of JSON, without a line end.
    pub fn to_json(&self) -> String {
        let (status, error) = match &self.outcome {
            Outcome::Done => ("ok", None),
            Outcome::Skipped => ("skipped", None),
            Outcome::Failed(error) => ("failed", Some(error.to_string())),
        };
        let mut record = json!({
            "version": 1,
            "model": path_text(&self.model),
            "status": status,
            "error": error,
            "outputs": Vec::from_iter(self.written.iter().map(|path| path_text(path))),
            "warnings": self.warnings,
            "triangles": self.triangles,
            "seconds": self.duration.as_millis() as f64 / 1e3,
        });
        if self.shard != Shard::ALL {
            record["shard"] = self.shard.to_string().into();
        }
        if self.model.to_str().is_none() {
            record["model_bytes"] = self.model.as_os_str().as_encoded_bytes().into();
        }
        terminal_safe(&record.to_string())
    }
}

/// Writes each byte that is not Unicode as `\xff`, so that two such names stay apart.
pub(crate) fn path_text(path: &Path) -> String {
    let chunks = path.as_os_str().as_encoded_bytes().utf8_chunks();
    chunks.map(|chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii())).collect()
}

/// Escapes the control characters that JSON lets stand. They can only be inside strings.
pub(crate) fn terminal_safe(json: &str) -> String {
    let escape = |letter: char| match letter {
        '\x7f'..='\u{9f}' => format!("\\u{:04x}", u32::from(letter)),
        _ => letter.into(),
    };
    json.chars().map(escape).collect()
}

/// Whether a regular file is empty or starts as a report does, and so is nobody's input.
pub(super) fn is_report(path: &Path) -> bool {
    const LONGEST_LINE: u64 = 1 << 26;
    let Ok(file) = std::fs::File::open(path) else { return false };
    BufReader::new(file.take(LONGEST_LINE)).lines().next().is_none_or(|line| {
        let record: Value = line.ok().and_then(|line| line.parse().ok()).unwrap_or_default();
        ["model", "status", "outputs"].iter().all(|key| record.get(key).is_some())
    })
}
