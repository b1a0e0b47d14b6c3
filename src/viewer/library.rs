//! The jobs that load models and skies.

use std::path::PathBuf;
use std::sync::Arc;

use super::Viewer;
use super::catalogue::Entry;
use super::picker::Loaded;
use crate::batch::{Selector, Sky, View, Views, moment_in};
use crate::environment::Environment;
use crate::load::Loader;
use crate::pool::{Job, Pool, Progress};
use crate::renderer::Model;
use crate::{Result, assets};

/// A model, and how it is first shown.
pub(super) struct Subject {
    pub model: Model,
    /// The models that are shown together with it.
    pub companions: Vec<Model>,
    /// Of all of them. There is none for the embedded model.
    pub paths: Vec<PathBuf>,
    pub view: View,
    pub variant: Option<usize>,
}

/// Loads models, or with no path the embedded one, and finds the opening view for a picture of
/// `size`.
pub(super) fn load_model(
    paths: Vec<PathBuf>,
    options: &Viewer,
    size: [u32; 2],
    pool: &Arc<Pool>,
) -> Job<Loaded<Subject>> {
    start(options, pool, move |loader, options, pool| {
        let mut scenes =
            Vec::from_iter(paths.is_empty().then(|| assets::model(&loader)).transpose()?);
        let loader = options.scene.iter().fold(loader, Loader::scene);
        let loader = options.up.into_iter().fold(loader, Loader::up);
        for path in &paths {
            scenes.push(loader.model(path)?);
        }
        scenes.iter_mut().for_each(|scene| options.material.apply(scene));
        let (all, views) =
            (Vec::from_iter(&scenes), Views { size: size.into(), ..options.views.clone() });
        let (view, animations) =
            (views.of_all(&all, pool, &Progress::default())?[0], views.animations(&all)?);
        let warnings = scenes.iter().flat_map(|scene| scene.warnings()).cloned();
        warnings.chain(view.warning()).for_each(|warning| log::warn!("{warning}"));
        let variants = Selector::variants_of(options.variant.as_ref(), &scenes)?;
        let files = scenes.iter().flat_map(|scene| scene.files()).cloned().collect();

        let mut companions = Vec::new();
        for ((scene, &animation), &variant) in scenes.into_iter().zip(&animations).zip(&variants) {
            let mut model = Model::new(scene, pool)?;
            model.set_time(moment_in(animation, view.moment), pool)?;
            model.set_variant(variant)?;
            companions.push(model);
        }
        let view = View { moment: moment_in(animations[0], view.moment), ..view };
        let (model, variant) = (companions.remove(0), variants[0]);
        Ok(Loaded { value: Arc::new(Subject { model, companions, paths, view, variant }), files })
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
