//! Running the models of a batch side by side.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use super::artist::Artist;
use super::job::Job;
use super::outputs::Clash;
use super::{Batch, Event, Outcome, Report, Shard, Source};
use crate::environment::Environment;
use crate::load::Loader;
use crate::pool::Pool;
use crate::{Error, ErrorKind, Result};

/// A checked [`Batch`], with the models that fall to its shard.
#[derive(Debug)]
pub struct Plan<'a> {
    batch: &'a Batch,
    sources: &'a [Source],
    /// Each model's index, and the file that an earlier model takes from it.
    models: Vec<(usize, Option<Clash>)>,
    frames: Shard,
}

/// What the models of one run share.
pub(super) struct Run<'a> {
    pub batch: &'a Batch,
    pub pool: &'a Pool,
    pub loader: &'a Loader<'a>,
    /// The share of each model's views.
    pub frames: Shard,
    pub observe: &'a (dyn Fn(Event) + Sync),
    sky: OnceLock<Result<Environment>>,
}

impl<'a> Plan<'a> {
    pub(super) fn new(batch: &'a Batch, sources: &'a [Source]) -> Result<Self> {
        let by_view = sources.len() == 1 && batch.outputs.are_separate_files();
        let (models, frames) =
            if by_view { (Shard::ALL, batch.shard) } else { (batch.shard, Shard::ALL) };
        // Every shard looks at every model, so that all agree on who owns a name.
        let clashes = batch.outputs.clashes(sources, batch.views.count().unwrap_or(1))?;
        let models = clashes.into_iter().enumerate().filter(|(index, _)| models.takes(*index));
        Ok(Self { batch, sources, models: models.collect(), frames })
    }

    /// How many models there will be reports on.
    pub fn model_count(&self) -> usize {
        self.models.len()
    }

    /// Draws and writes everything. `observe` is called from any of the pool's threads.
    ///
    /// A model that fails says so in its [`Report`], and the rest go on. Of two models that would
    /// write the same file, the later one fails.
    ///
    /// # Errors
    /// The sky cannot be loaded. Nothing has been drawn then.
    pub fn run(
        &self,
        pool: &Arc<Pool>,
        loader: &Loader,
        observe: impl Fn(Event) + Sync,
    ) -> Result<()> {
        let (batch, frames) = (self.batch, self.frames);
        let run = Run { batch, pool, loader, frames, observe: &observe, sky: OnceLock::new() };
        let next = AtomicUsize::new(0);
        let lanes = batch.models_at_once.clamp(1, pool.threads()).min(self.models.len());
        // The first item prepares the sky while the others load their first models.
        pool.for_each(1 + lanes, |lane| {
            if lane == 0 {
                // A failure is kept, and returned below.
                return drop(run.sky());
            }
            let mut artist = Artist::new(pool, batch);
            while let Some(model) = self.models.get(next.fetch_add(1, Ordering::Relaxed)) {
                let report = self.process(model, &run, &mut artist);
                if run.sky().is_err() {
                    return;
                }
                if matches!(&report.outcome, Outcome::Failed(e) if e.kind() == ErrorKind::Thread) {
                    artist = Artist::new(pool, batch);
                }
                observe(Event::Finished(&report));
            }
        });
        run.sky.into_inner().transpose().map(drop)
    }

    fn process(&self, model: &(usize, Option<Clash>), run: &Run, artist: &mut Artist) -> Report {
        let (source, start) = (&self.sources[model.0], Instant::now());
        let mut report = Report::new(source.path());
        let result = match &model.1 {
            Some(Clash { owner, .. }) if self.sources[*owner].path() == source.path() => Ok(false),
            Some(Clash { owner, file }) => Err(Error::misuse(format!(
                "{} is the output of {}: put {{dir}} or {{ext}} in the name to tell them apart",
                file.display(),
                self.sources[*owner].path().display()
            ))),
            None => {
                catch_unwind(AssertUnwindSafe(|| Job { run, source }.work(artist, &mut report)))
                    .unwrap_or_else(|_| Err(Error::new(ErrorKind::Thread, "drawing it panicked")))
            }
        };
        report.outcome = match result {
            Ok(true) => Outcome::Done,
            Ok(false) => Outcome::Skipped,
            Err(error) => Outcome::Failed(error.in_file(source.path())),
        };
        report.duration = start.elapsed();
        report
    }
}

impl Run<'_> {
    /// Prepares the sky, or waits for the thread that is doing so.
    pub fn sky(&self) -> Result<&Environment> {
        let prepare = || Ok(Environment::new(&self.batch.sky.load(self.loader)?, self.pool));
        let sky = self.sky.get_or_init(prepare).as_ref();
        sky.map_err(|_| Error::new(ErrorKind::Cancelled, "there is no sky"))
    }
}
