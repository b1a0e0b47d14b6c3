//! The work on one model, or on all that are drawn together.

use std::path::Path;

use super::budget::Share;
use super::draw::{Frame, Task, ViewRenderer};
use super::outputs::Destination;
use super::run::Run;
use super::sink::Sink;
use super::subject::Subject;
use super::{Event, Report, Source, View, empty, tables};
use crate::Result;
use crate::export::{self, Animation, Spool};
use crate::load::memory::{self, Shortage};
use crate::pool::{Pool, Progress};
use crate::renderer::{OutputKind, Request};
use crate::scene::Scene;

pub(super) struct Job<'a, 'r> {
    pub run: &'r Run<'r>,
    /// The first names the files.
    pub sources: &'a [Source],
    pub share: Share,
    /// Cancelled when time is up.
    pub progress: &'a Progress,
}

impl<'r> Job<'_, 'r> {
    /// Returns whether there was anything to do. `spare` is a renderer that the last job left.
    pub fn work(&self, spare: &mut Option<ViewRenderer<'r>>, report: &mut Report) -> Result<bool> {
        let Run { batch, pool, guard, .. } = *self.run;
        if batch.views.count().is_some_and(|count| self.is_complete(count)) {
            return Ok(false);
        }
        let scenes = self.load(report)?;
        let needed = self.share.needed_for(&scenes);
        Shortage::check(needed, self.share.bytes)?;
        let views = batch.views.of_all(&Vec::from_iter(&scenes), pool, self.progress)?;
        if self.is_complete(views.len()) {
            return Ok(false);
        }
        guard.check_job(self.sources, &scenes, views.len())?;
        if batch.views.is_animated() && scenes.iter().all(|scene| scene.animations().is_empty()) {
            report.warnings.push("there is no animation, so the model is drawn at rest".into());
        }
        report.warnings.extend(views.iter().find_map(View::warning));
        let mut tables = Vec::new();
        for (ids, path) in batch.outputs.names_paths(&self.sources[0]) {
            tables.extend(
                self.is_wanted(&path).then(|| (path, tables::names(ids, self.sources, &scenes))),
            );
        }
        if let Some(path) =
            batch.outputs.cameras_path(&self.sources[0]).filter(|p| self.is_wanted(p))
        {
            let text = tables::cameras(&path, &batch.outputs, &self.sources[0], &views)?;
            tables.push((path, text));
        }

        let mut subject = Subject::new(scenes, &batch.views, batch.variant.as_ref(), pool)?;
        report.warnings.extend(Request::new(subject.at(None, pool)?, &batch.settings).warnings());
        let mut renderer = spare.take().unwrap_or_else(|| ViewRenderer::new(pool, batch));
        self.write_images(&mut renderer, &mut subject, &views, report)?;
        // A renderer keeps the memory of its largest model, which the next one's estimate ignores.
        *spare = (needed - self.share.pictures < self.share.bytes / 8).then_some(renderer);
        for (path, text) in tables {
            export::write(&path, text.as_bytes())?;
            report.written.push(path);
        }
        Ok(true)
    }

    fn load(&self, report: &mut Report) -> Result<Vec<Scene>> {
        Shortage::check(self.share.pictures, self.share.bytes)?;
        let (mut scenes, mut free) = (Vec::new(), self.share.bytes);
        for source in self.sources {
            let mut limits = self.run.loader.current_limits().clone();
            limits.memory_bytes = Some(free);
            let mut scene = source.load(&self.run.loader.clone().limits(limits))?;
            self.progress.check()?;
            self.run.batch.material.apply(&mut scene);
            free = free.saturating_sub(memory::footprint(&scene));
            *report.triangles.get_or_insert(0) += scene.triangle_count();
            report.warnings.extend(scene.warnings().iter().map(|warning| match scenes.len() {
                0 => warning.clone(),
                _ => format!("{}: {warning}", source.path().display()),
            }));
            scenes.push(scene);
        }
        Ok(scenes)
    }

    fn is_wanted(&self, file: &Path) -> bool {
        !(self.run.batch.skip_existing && file.is_file())
    }

    fn is_complete(&self, views: usize) -> bool {
        let (outputs, source) = (&self.run.batch.outputs, &self.sources[0]);
        let names = outputs.names_paths(source).map(|(_, path)| path);
        !names.chain(outputs.cameras_path(source)).any(|path| self.is_wanted(&path))
            && (0..views).all(|frame| self.destinations(frame).is_empty())
    }

    /// The images of a view that are still wanted, and where they go.
    fn destinations(&self, frame: usize) -> Vec<(OutputKind, Destination)> {
        let images = self.run.batch.outputs.images().filter(|_| self.run.frames.takes(frame));
        let places =
            images.map(|(output, files)| (output, files.destination(&self.sources[0], frame)));
        places.filter(|(_, place)| place.file().is_none_or(|file| self.is_wanted(file))).collect()
    }

    /// Draws each round of views while the round before it is encoded and written.
    fn write_images(
        &self,
        renderer: &mut ViewRenderer,
        subject: &mut Subject,
        views: &[View],
        report: &mut Report,
    ) -> Result<()> {
        let Run { batch, pool, observe, .. } = *self.run;
        let sky = self.run.sky()?;
        let task = |(index, &view): (usize, _)| {
            let (previous, outputs) = (views[index.saturating_sub(1)], self.destinations(index));
            (!outputs.is_empty()).then_some(Task { index, view, previous, outputs })
        };
        let mut tasks = views.iter().enumerate().filter_map(task);
        let mut draw = || -> Result<Vec<Frame>> {
            let round = tasks.by_ref().take(self.share.round);
            let draw = |task| {
                self.progress.check()?;
                renderer.draw(task, subject, (sky, self.progress))
            };
            round.map(draw).collect()
        };

        let mut film =
            self.animation_place().map(|(format, place)| (format, Spool::new(place.file()), place));
        let timing = (views.len() as u32, batch.views.frames_per_second);
        let animation = film
            .as_mut()
            .map(|(format, spool, _)| Animation::new(spool, *format, views[0].size, timing));
        let mut sink = Sink::new(&batch.outputs, animation.transpose()?, &mut report.written);
        let (mut drawn, mut empty_views) = (draw()?, Vec::new());
        while !drawn.is_empty() {
            empty_views.extend(drawn.iter().filter(|f| f.is_empty).map(|f| f.task.index));
            let ahead = || self.share.overlaps.then(&mut draw);
            let (next, written) = join(pool, ahead, || sink.write(&drawn, pool));
            written?;
            observe(Event::Advanced(drawn.len() as f64 / views.len() as f64));
            drop(drawn);
            drawn = next.unwrap_or_else(&mut draw)?;
        }
        sink.finish()?;
        if let Some((_, spool, place)) = film {
            place.write(spool)?;
            report.written.extend(place.file().map(Into::into));
        }
        report.warnings.extend(empty::warning(subject, views, &empty_views, pool));
        Ok(())
    }

    fn animation_place(&self) -> Option<(export::Format, Destination)> {
        let format = self.run.batch.outputs.picture.as_ref()?.format;
        let (_, place) =
            self.destinations(0).into_iter().find(|(output, _)| *output == OutputKind::Color)?;
        format.is_animated().then_some((format, place))
    }
}

/// Runs two pieces of work at once if the pool has a thread to spare.
fn join<A: Send, B: Send>(
    pool: &Pool,
    mut first: impl FnMut() -> A + Send,
    mut second: impl FnMut() -> B + Send,
) -> (A, B) {
    let (mut a, mut b) = (None, None);
    let mut halves: [&mut (dyn FnMut() + Send); 2] =
        [&mut || a = Some(first()), &mut || b = Some(second())];
    pool.for_each_chunk(&mut halves, 1, |_, half| half[0]());
    a.zip(b).expect("a loop runs all of its items")
}
