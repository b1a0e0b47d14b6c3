//! One thing chosen from a list: loaded in the background, and loaded again when its files change.

use std::path::PathBuf;
use std::sync::Arc;

use super::catalogue::Entry;
use super::watch::{Alarm, Watch};
use crate::pool::Job;

/// What a load gives.
pub(super) struct Loaded<T> {
    pub value: Arc<T>,
    /// Every file that it was read from.
    pub files: Vec<PathBuf>,
}

/// How what has just been loaded relates to what was shown before.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Arrival {
    Another,
    Reloaded,
}

/// What is shown stays until something else has loaded well.
pub(super) struct Picker<S, T> {
    entries: Vec<Entry<S>>,
    wanted: usize,
    shown: Option<(usize, Loaded<T>)>,
    job: Option<Job<Loaded<T>>>,
    error: Option<String>,
    alarm: Alarm,
    watch: Option<Watch>,
}

impl<S, T> Picker<S, T> {
    /// There must be at least one entry. `alarm` is rung when the wanted one changes on disk.
    pub fn new(entries: Vec<Entry<S>>, alarm: Alarm) -> Self {
        Self { entries, wanted: 0, shown: None, job: None, error: None, alarm, watch: None }
    }

    pub fn entries(&self) -> &[Entry<S>] {
        &self.entries
    }

    /// Gives the index of an entry, which is added unless its source is there already.
    pub fn offer(&mut self, entry: Entry<S>) -> usize
    where
        S: PartialEq,
    {
        self.entries.iter().position(|known| known.source == entry.source).unwrap_or_else(|| {
            self.entries.push(entry);
            self.entries.len() - 1
        })
    }

    /// The index of what was last chosen, whether it is shown, loading or has failed.
    pub fn wanted(&self) -> usize {
        self.wanted
    }

    pub fn shown(&self) -> Option<(&Entry<S>, &Arc<T>)> {
        self.shown.as_ref().map(|(index, loaded)| (&self.entries[*index], &loaded.value))
    }

    /// The name of what is loading, and how far it has come.
    pub fn loading(&self) -> Option<(&str, f32)> {
        self.job.as_ref().map(|job| (self.entries[self.wanted].name.as_str(), job.progress()))
    }

    pub fn error(&self) -> Option<&str> {
        self.error.as_deref()
    }

    /// Makes `job`, which loads entry `index`, the one to wait for. An earlier one is cancelled.
    pub fn start(&mut self, index: usize, job: Job<Loaded<T>>) {
        (self.wanted, self.job, self.error) = (index, Some(job), None);
        self.watch_files();
    }

    /// Forgets the load or its failure, and stays with what is shown.
    pub fn give_up(&mut self) {
        if self.job.take().is_none() && self.error.take().is_none() {
            return;
        }
        self.wanted = self.shown.as_ref().map_or(self.wanted, |(index, _)| *index);
        self.watch_files();
    }

    /// Takes the result of a load that has ended.
    pub fn poll(&mut self) -> Option<Arrival> {
        let mut result = None;
        self.job.as_mut()?.poll(|outcome| result = Some(outcome));
        let result = result?;
        self.job = None;
        match result {
            Ok(loaded) => {
                let before = self.shown.replace((self.wanted, loaded));
                self.watch_files();
                let is_same = before.is_some_and(|(index, _)| index == self.wanted);
                Some(if is_same { Arrival::Reloaded } else { Arrival::Another })
            }
            Err(error) => {
                log::warn!("{error}");
                self.error = Some(error.to_string());
                None
            }
        }
    }

    fn watch_files(&mut self) {
        let shown = self.shown.iter().filter(|(index, _)| *index == self.wanted);
        let known = shown.flat_map(|(_, loaded)| &loaded.files);
        let files: Vec<_> = self.entries[self.wanted].path.iter().chain(known).cloned().collect();
        let watch = (!files.is_empty()).then(|| Watch::new(&files, self.alarm.clone()));
        self.watch = watch.transpose().unwrap_or_else(|cause| {
            log::warn!("changes to {} will not be noticed: {cause}", files[0].display());
            None
        });
    }
}
