//! Many pictures of many models: thumbnails, turntables and data sets.
//!
//! ```no_run
//! use std::sync::Arc;
//!
//! use rastile::batch::{Batch, Event, Output, Source};
//! use rastile::{load::Loader, pool::Pool};
//!
//! let mut batch = Batch::default();
//! batch.views.size = (256, 256);
//! batch.outputs.picture = Some(Output::files("thumbs/{name}.png")?);
//!
//! let (pool, sources) = (Arc::new(Pool::default()), Source::find("models")?);
//! batch.plan(&sources)?.run(&pool, &Loader::new(&pool), |event| {
//!     if let Event::Finished(report) = event {
//!         println!("{}", report.to_json());
//!     }
//! })?;
//! # Ok::<(), rastile::Error>(())
//! ```

mod budget;
mod deadline;
mod draw;
mod empty;
mod guard;
mod inputs;
mod job;
mod outputs;
mod plan;
mod report;
mod run;
mod selector;
mod sink;
mod sky;
mod source;
mod subject;
pub(crate) mod supersample;
mod tables;
mod template;
mod views;

#[cfg(feature = "cli")]
pub(crate) use inputs::{Inputs, RealPaths};
pub use outputs::{Output, Outputs};
pub use plan::Plan;
pub use report::{Event, Outcome, Report};
#[cfg(feature = "cli")]
pub(crate) use report::{path_text, terminal_safe};
/// Another name for [`Selector`].
pub use selector::Selector as Choice;
pub use selector::Selector;
pub use sky::Sky;
pub use source::{Shard, Source};
pub use subject::DefaultMaterial;
#[cfg(feature = "cli")]
pub(crate) use views::MAX_VIEWS;
pub use views::{Placement, Playback, View, Views};

use crate::renderer::Settings;
use crate::simd::Level;
use crate::target::checked_area;
use crate::{Error, Result};

/// What to draw of each model, and where to put it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Batch {
    /// The cameras, the moments and the size of the pictures.
    pub views: Views,
    /// How the pictures look.
    pub settings: Settings,
    /// What lights the models.
    pub sky: Sky,
    /// A material variant.
    pub variant: Option<Selector>,
    /// The material of whatever has none.
    pub material: DefaultMaterial,
    /// Draws all the models as one scene, each in its own coordinates. The first names the files
    /// and the report. An animation, a camera or a variant is taken from those that have it.
    pub together: bool,
    /// Draws colour this many times as wide and high, and averages it down. Default: 1.
    pub supersample: u32,
    /// The files to write.
    pub outputs: Outputs,
    /// Leaves files that exist alone, and does not load a model that has all of its own.
    pub skip_existing: bool,
    /// The share of the models to draw. A lone model's views are shared out instead, if each has
    /// files of its own.
    pub shard: Shard,
    /// How many models may be in memory at once. There are never more than threads. Default: 8.
    pub models_at_once: usize,
    /// The instruction set. Default: the best.
    pub simd: Level,
}

impl Default for Batch {
    fn default() -> Self {
        Self {
            views: Views::default(),
            settings: Settings::default(),
            sky: Sky::default(),
            variant: None,
            material: DefaultMaterial::default(),
            together: false,
            supersample: 1,
            outputs: Outputs::default(),
            skip_existing: false,
            shard: Shard::ALL,
            models_at_once: 8,
            simd: Level::best(),
        }
    }
}

impl Batch {
    /// Checks the batch and shares out its work. It opens no file.
    ///
    /// # Errors
    /// The batch cannot work whatever the models hold: a name lacks `{name}` or `{frame}`, a format
    /// cannot hold its content, a size is over the limit, or the views contradict each other.
    pub fn plan<'a>(&'a self, sources: &'a [Source]) -> Result<Plan<'a>> {
        self.views.check()?;
        self.outputs.check(self.named_after(sources).len(), self.views.count())?;
        if !(1..=16).contains(&self.supersample) {
            return Err(Error::misuse("supersampling must be from 1 to 16"));
        }
        for (width, height) in self.views.sizes() {
            checked_area(width, height)?;
            checked_area(width * self.supersample, height * self.supersample)
                .map_err(|error| error.at("with supersampling"))?;
        }
        Plan::new(self, sources)
    }

    /// The models that files are named after.
    fn named_after<'a>(&self, sources: &'a [Source]) -> &'a [Source] {
        if self.together { &sources[..sources.len().min(1)] } else { sources }
    }
}
