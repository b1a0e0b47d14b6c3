//! Checks all that a run writes against all that it reads.
//!
//! An output can only destroy a file that is there already. So a run into a fresh folder, or one
//! that skips what exists, opens no model for this.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::OnceLock;

use super::inputs::{Inputs, RealPaths};
use super::outputs::shared_path;
use super::{Batch, Source, report};
use crate::Result;
use crate::load::Loader;
use crate::scene::Scene;

#[derive(Debug)]
pub(super) struct Guard<'a> {
    batch: &'a Batch,
    /// All the models of the batch, those of other shards too.
    sources: &'a [Source],
    /// The caller's own files, with their roles.
    other_inputs: Vec<(PathBuf, &'a str)>,
    other_outputs: Vec<(PathBuf, &'a str)>,
    /// Set once the run has passed its check.
    inputs: OnceLock<Inputs>,
}

impl<'a> Guard<'a> {
    pub fn new(batch: &'a Batch, sources: &'a [Source]) -> Self {
        let (other_inputs, other_outputs, inputs) = Default::default();
        Self { batch, sources, other_inputs, other_outputs, inputs }
    }

    #[cfg(feature = "cli")]
    pub fn add_input(&mut self, path: PathBuf, role: &'a str) {
        self.other_inputs.push((path, role));
        self.inputs.take();
    }

    #[cfg(feature = "cli")]
    pub fn add_output(&mut self, path: PathBuf, role: &'a str) {
        self.other_outputs.push((path, role));
        self.inputs.take();
    }

    /// Checks the whole run. `writers` are the models that this shard writes files for.
    pub fn check_run<'s>(
        &self,
        writers: impl Iterator<Item = &'s Source>,
        loader: &Loader,
    ) -> Result<()> {
        if self.inputs.get().is_some() {
            return Ok(());
        }
        let (views, real) = (self.batch.views.count(), &mut RealPaths::default());
        let mut replaced = Vec::new();
        for source in writers {
            replaced.extend(self.replaced(source, views.unwrap_or(1), real)?);
        }
        let may_replace = !replaced.is_empty() || (views.is_none() && !self.batch.skip_existing);
        // A lone job loads all that is read before it writes, and is checked then.
        let mut needs_survey = may_replace && self.batch.named_after(self.sources).len() > 1;
        for (path, role) in &self.other_outputs {
            if real.of(path).is_file() {
                needs_survey |= !report::is_report(&real.of(path));
                replaced.push((path.clone(), (*role).into()));
            }
        }

        let mut inputs = Inputs::default();
        if may_replace || !replaced.is_empty() {
            let models = Vec::from_iter(self.sources.iter().filter_map(Source::file));
            let side_files = if needs_survey { loader.side_files(&models) } else { Vec::new() };
            for (index, model) in models.iter().enumerate() {
                inputs.add_model(model, side_files.get(index).map_or(&[], Vec::as_slice));
            }
            inputs.add_sky(&self.batch.sky);
            self.other_inputs.iter().for_each(|(path, role)| inputs.add(path, role));
        }
        replaced.iter().try_for_each(|(path, role)| inputs.check(path, role, real))?;
        self.inputs.get_or_init(|| inputs);
        Ok(())
    }

    /// Checks a job again, now that its files and the number of its views are certain.
    pub fn check_job(&self, sources: &[Source], scenes: &[Scene], views: usize) -> Result<()> {
        let (mut own, real) = (Inputs::default(), &mut RealPaths::default());
        let replaced = self.replaced(&sources[0], views, real)?;
        for (model, scene) in sources.iter().map(Source::file).zip(scenes) {
            if let Some(model) = model.filter(|_| !replaced.is_empty()) {
                own.add_model(model, scene.files());
            }
        }
        for inputs in self.inputs.get().into_iter().chain([&own]) {
            replaced.iter().try_for_each(|(path, role)| inputs.check(path, role, real))?;
        }
        Ok(())
    }

    /// The outputs of a model that would replace a file. Fails if any two share a path.
    fn replaced(
        &self,
        source: &Source,
        views: usize,
        real: &mut RealPaths,
    ) -> Result<Vec<(PathBuf, String)>> {
        let others = self.other_outputs.iter().map(|(path, role)| (real.key(path), (*role).into()));
        let mut roles: HashMap<PathBuf, String> = others.collect();
        let mut replaced = Vec::new();
        for (path, role) in self.batch.outputs.files(source, views) {
            let key = real.key(&path);
            let is_replaced = key.is_file() && !(self.batch.skip_existing && path.is_file());
            if let Some(other) = roles.insert(key, role.clone()) {
                return Err(shared_path(&other, &role).in_file(path));
            }
            replaced.extend(is_replaced.then_some((path, role)));
        }
        Ok(replaced)
    }
}
