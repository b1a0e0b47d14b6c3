//! The jobs that load models, skies and backgrounds.

use std::path::PathBuf;
use std::sync::Arc;

use super::Viewer;
use super::catalogue::{self, Entry};
use super::picker::Loaded;
use super::subject::{Posed, Subject};
use super::tree::Tree;
use crate::batch::{Selector, Sky, Views};
use crate::environment::Environment;
use crate::load::Loader;
use crate::pool::{Job, Pool, Progress};
use crate::scene::{Image, Scene};
use crate::world::Model;
use crate::{Result, assets};

/// Loads models, or with no path the embedded one, and finds the opening view for a picture of
/// `size`.
pub(super) fn load_models(
    paths: Vec<PathBuf>,
    options: &Viewer,
    size: [u32; 2],
    pool: &Arc<Pool>,
) -> Job<Loaded<Subject>> {
    start(options, pool, move |loader, options, pool| {
        let embedded = paths.is_empty().then(|| assets::model(&loader)).transpose()?;
        let (mut scenes, up) = (Vec::from_iter(embedded), options.up.filter(|_| !paths.is_empty()));
        let loader = options.scene.iter().fold(loader, Loader::scene);
        let loader = up.into_iter().fold(loader, Loader::up);
        for path in &paths {
            scenes.push(loader.model(path)?);
        }
        scenes.iter_mut().for_each(|scene| options.material.apply(scene));
        let views = Views { size: size.into(), ..options.views.clone() };
        let view = views.of_all(&Vec::from_iter(&scenes), pool, &Progress::default())?[0];
        let warnings = scenes.iter().flat_map(Scene::warnings).cloned();
        warnings.chain(view.warning()).for_each(|warning| log::warn!("{warning}"));
        let variants = Selector::variants_of(options.variant.as_ref(), &scenes)?;
        let variant = variants.into_iter().flatten().next();

        let (mut tree, mut cameras) = (Tree::default(), Vec::new());
        for (index, scene) in scenes.iter().enumerate() {
            tree.add(&catalogue::name_of(paths.get(index..=index).unwrap_or_default()), scene);
            cameras.extend(scene.camera_names().skip(cameras.len()).map(String::from));
        }
        let triangles = scenes.iter().map(Scene::triangle_count).sum();
        let vertices = scenes.iter().map(Scene::vertex_count).sum();
        let files =
            scenes.iter().flat_map(Scene::files).filter(|_| !paths.is_empty()).cloned().collect();
        let models = scenes.into_iter().map(|scene| Model::new(scene, pool));
        let opening =
            Posed::new(models.collect::<Result<_>>()?, view.moment, variant, pool)?.into();
        let subject =
            Subject { paths, up, opening, view, variant, tree, triangles, vertices, cameras };
        Ok(Loaded { value: Arc::new(subject), files })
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

pub(super) fn load_background(
    path: PathBuf,
    options: &Viewer,
    pool: &Arc<Pool>,
) -> Job<(PathBuf, Image)> {
    start(options, pool, move |loader, _, _| loader.image(&path).map(|image| (path, image)))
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
