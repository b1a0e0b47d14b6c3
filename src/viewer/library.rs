//! The jobs that load models and skies.

use std::sync::Arc;

use super::Viewer;
use super::catalogue::Entry;
use super::picker::Loaded;
use crate::batch::{Sky, View, Views};
use crate::environment::Environment;
use crate::load::Loader;
use crate::pool::{Job, Pool, Progress};
use crate::renderer::Model;
use crate::{Result, assets};

/// A model, and how it is first shown.
pub(super) struct Subject {
    pub model: Model,
    pub view: View,
    pub variant: Option<usize>,
}

/// Loads a model, and finds its opening view for a picture of `size`.
pub(super) fn load_model(
    entry: &Entry<()>,
    options: &Viewer,
    size: [u32; 2],
    pool: &Arc<Pool>,
) -> Job<Loaded<Subject>> {
    let path = entry.path.clone();
    start(options, pool, move |loader, options, pool| {
        let scene = match (&path, options.up) {
            (Some(path), Some(up)) => loader.up(up).model(path)?,
            (Some(path), None) => loader.model(path)?,
            (None, _) => assets::model(&loader)?,
        };
        scene.warnings().iter().for_each(|warning| log::warn!("{warning}"));
        let view = Views { size: size.into(), ..options.views.clone() }.of(&scene, pool)?[0];
        let variant = options.variant.as_ref().map(|name| name.variant_of(&scene)).transpose()?;
        let files = path.map_or_else(Vec::new, |_| scene.files().to_vec());
        let mut model = Model::new(scene, pool)?;
        model.set_time(view.moment, pool)?;
        Ok(Loaded { value: Arc::new(Subject { model, view, variant }), files })
    })
}

pub(super) fn load_sky(
    entry: &Entry<Sky>,
    options: &Viewer,
    pool: &Arc<Pool>,
) -> Job<Loaded<Environment>> {
    let (sky, path) = (entry.source.clone(), entry.path.clone());
    start(options, pool, move |loader, _, pool| {
        let value = Arc::new(Environment::new(&sky.load(&loader)?, pool));
        Ok(Loaded { value, files: path.map(Loader::sky_files).unwrap_or_default() })
    })
}

fn start<T: Send + 'static>(
    options: &Viewer,
    pool: &Arc<Pool>,
    load: impl FnOnce(Loader<'_>, &Viewer, &Pool) -> Result<T> + Send + 'static,
) -> Job<T> {
    let (options, shared) = (options.clone(), Arc::clone(pool));
    Job::start(pool, move |progress: &Progress| {
        // One step stands for preparing what the loader has read.
        progress.add_total(1);
        let loader = Loader::new(&shared).limits(options.limits.clone()).confine(options.confine);
        load(loader.progress(progress.clone()), &options, &shared)
    })
}
