//! What the jobs of one run share.

use std::sync::{Arc, OnceLock};

use super::guard::Guard;
use super::{Batch, Event, Shard};
use crate::environment::Environment;
use crate::load::Loader;
use crate::pool::Pool;
use crate::{Error, ErrorKind, Result};

pub(super) struct Run<'a> {
    pub batch: &'a Batch,
    pub pool: &'a Arc<Pool>,
    pub loader: &'a Loader<'a>,
    /// The share of each model's views.
    pub frames: Shard,
    pub guard: &'a Guard<'a>,
    pub observe: &'a (dyn Fn(Event) + Sync),
    pub sky: OnceLock<Result<Environment>>,
}

impl Run<'_> {
    /// Prepares the sky, or waits for the thread that is doing so.
    pub fn sky(&self) -> Result<&Environment> {
        // The time limit is for models.
        let mut limits = self.loader.current_limits().clone();
        limits.timeout = None;
        let load = || self.batch.sky.load(&self.loader.clone().limits(limits));
        let sky = self.sky.get_or_init(|| Ok(Environment::new(&load()?, self.pool))).as_ref();
        sky.map_err(|_| Error::new(ErrorKind::Cancelled, "there is no sky"))
    }
}
