//! Running the models of a batch side by side.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Instant;

use super::budget::{self, Share};
use super::deadline::Deadline;
use super::draw::ViewRenderer;
use super::guard::Guard;
use super::job::Job;
use super::outputs::Clash;
use super::run::Run;
use super::{Batch, Event, Outcome, Report, Shard, Source};
use crate::load::Loader;
use crate::load::memory::Shortage;
use crate::pool::{Pool, unpoisoned};
use crate::{Error, ErrorKind, Result};

/// A checked [`Batch`], with the models that fall to its shard.
#[derive(Debug)]
pub struct Plan<'a> {
    batch: &'a Batch,
    sources: &'a [Source],
    entries: Vec<Entry<'a>>,
    frames: Shard,
    guard: Guard<'a>,
}

/// What one report is about.
#[derive(Debug)]
struct Entry<'a> {
    /// One model, or all if they are drawn together. The first names the files.
    sources: &'a [Source],
    /// The file that an earlier model takes from it.
    clash: Option<Clash>,
}

impl<'a> Plan<'a> {
    pub(super) fn new(batch: &'a Batch, sources: &'a [Source]) -> Result<Self> {
        let named = batch.named_after(sources);
        let by_view = named.len() == 1 && batch.outputs.are_separate_files();
        let (models, frames) =
            if by_view { (Shard::ALL, batch.shard) } else { (batch.shard, Shard::ALL) };
        // Every shard looks at every model, so that all agree on who owns a name.
        let clashes = batch.outputs.clashes(named, batch.views.count().unwrap_or(1))?;
        let groups = sources.chunks(if batch.together { sources.len().max(1) } else { 1 });
        let entries = groups.zip(clashes).enumerate().filter(|(index, _)| models.takes(*index));
        let entries = entries.map(|(_, (sources, clash))| Entry { sources, clash }).collect();
        Ok(Self { batch, sources, entries, frames, guard: Guard::new(batch, sources) })
    }

    /// How many models there will be reports on. Those that are drawn together count as one.
    pub fn model_count(&self) -> usize {
        self.entries.len()
    }

    /// Names a file that the caller reads for this run, so that no output replaces it. `role` is for
    /// messages, such as "the camera file".
    #[cfg(feature = "cli")]
    pub(crate) fn reading(mut self, path: &std::path::Path, role: &'a str) -> Self {
        self.guard.add_input(path.into(), role);
        self
    }

    /// Names a file that the caller will write, such as "the report", once
    /// [`check_files`](Self::check_files) has passed.
    #[cfg(feature = "cli")]
    pub(crate) fn writing(mut self, path: &std::path::Path, role: &'a str) -> Self {
        self.guard.add_output(path.into(), role);
        self
    }

    /// Makes sure that no output replaces a model, one of its buffers, materials or textures, the
    /// sky or another output. [`run`](Self::run) does so first, unless that has been done.
    ///
    /// Models are opened only if an output would replace some file, and then only to find the files
    /// that they name. What cannot be known before a model is loaded, such as the names of its
    /// frames in real time, is checked before anything of that model is written.
    ///
    /// # Errors
    /// One would. The message names both roles.
    pub(crate) fn check_files(&self, loader: &Loader) -> Result<()> {
        let writers = self.entries.iter().filter(|entry| entry.clash.is_none());
        self.guard.check_run(writers.map(|entry| &entry.sources[0]), loader)
    }

    /// Draws and writes everything. `observe` is called from any of the pool's threads.
    ///
    /// A model that fails says so in its [`Report`], and the rest go on. Of two models that would
    /// write the same file, the later one fails.
    ///
    /// The loader's [`memory_bytes`](crate::load::Limits::memory_bytes) are shared out equally
    /// among the models that are in memory at once. Those that need more wait until the others are
    /// done, and then have all of it in turn. Its [`timeout`](crate::load::Limits::timeout) covers
    /// the loading, drawing and writing of each model.
    ///
    /// # Errors
    /// An output would replace a model, one of its files, the sky or another output; or the sky
    /// cannot be loaded. Nothing has been drawn then.
    pub fn run(
        &self,
        pool: &Arc<Pool>,
        loader: &Loader,
        observe: impl Fn(Event) + Sync,
    ) -> Result<()> {
        self.check_files(loader)?;
        let (batch, frames, guard) = (self.batch, self.frames, &self.guard);
        let run =
            Run { batch, pool, loader, frames, guard, observe: &observe, sky: OnceLock::new() };
        let memory = budget::for_models(batch, loader);
        let share = |slots: usize| Share::new(batch, memory / slots as u64, pool.threads());
        let most = batch.models_at_once.min(pool.threads()).min(self.entries.len());
        let leaves_room = |&slots: &usize| share(slots).pictures <= share(slots).bytes / 2;
        let slots = (2..=most).rev().find(leaves_room).unwrap_or(1);
        let large = self.run_in_slots(&run, Vec::from_iter(&self.entries), slots, share(slots));
        if !large.is_empty() {
            self.run_in_slots(&run, large, 1, share(1));
        }
        run.sky.into_inner().transpose().map(drop)
    }

    /// Works on `slots` models at once. Returns those that are too large for a share of the memory.
    fn run_in_slots<'e>(
        &self,
        run: &Run,
        entries: Vec<&'e Entry<'a>>,
        slots: usize,
        share: Share,
    ) -> Vec<&'e Entry<'a>> {
        let (next, large) = (AtomicUsize::new(0), Mutex::new(Vec::new()));
        // The first item prepares the sky while the others load their first models.
        run.pool.for_each(1 + slots, |slot| {
            if slot == 0 {
                // A failure is kept, and returned by `run`.
                return drop(run.sky());
            }
            let mut renderer = None;
            while let Some(&entry) = entries.get(next.fetch_add(1, Ordering::Relaxed)) {
                let report = self.process(entry, run, share, &mut renderer);
                match &report.outcome {
                    _ if run.sky().is_err() => return,
                    Outcome::Failed(error) if slots > 1 && Shortage::is_cause_of(error) => {
                        unpoisoned(large.lock()).push(entry);
                    }
                    _ => (run.observe)(Event::Finished(&report)),
                }
            }
        });
        unpoisoned(large.into_inner())
    }

    fn process<'r>(
        &self,
        entry: &Entry,
        run: &'r Run<'r>,
        share: Share,
        renderer: &mut Option<ViewRenderer<'r>>,
    ) -> Report {
        let (Entry { sources, clash }, start) = (entry, Instant::now());
        let model = sources[0].path();
        let mut report = Report::new(model, self.batch.shard);
        let work = || {
            let deadline = Deadline::start(run.loader.current_limits().timeout);
            let job = Job { run, sources, share, progress: deadline.progress() };
            job.work(renderer, &mut report).map_err(|error| deadline.explain(error))
        };
        let result = match clash {
            Some(Clash { owner, .. }) if self.sources[*owner].path() == model => Ok(false),
            Some(Clash { owner, file }) => Err(Error::misuse(format!(
                "{} is the output of {}: put {{dir}} or {{ext}} in the name to tell them apart",
                file.display(),
                self.sources[*owner].path().display()
            ))),
            None => catch_unwind(AssertUnwindSafe(work))
                .unwrap_or_else(|_| Err(Error::new(ErrorKind::Thread, "drawing it panicked"))),
        };
        report.outcome = match result {
            Ok(true) => Outcome::Done,
            Ok(false) => Outcome::Skipped,
            Err(error) if sources.len() > 1 && error.path().is_some() => Outcome::Failed(error),
            Err(error) => Outcome::Failed(error.in_file(model)),
        };
        report.duration = start.elapsed();
        report
    }
}
