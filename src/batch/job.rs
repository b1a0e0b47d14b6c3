//! The work on one model.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::artist::{Artist, Order};
use super::outputs::{Destination, Output};
use super::plan::Run;
use super::sink::Sink;
use super::{Event, Report, Source, View, empty};
use crate::Result;
use crate::camera::{self, Shot};
use crate::export::{self, Animation};
use crate::pool::Pool;
use crate::renderer::Model;
use crate::scene::Scene;

/// Bounds the memory of the frames that wait to be encoded, unless one alone is larger.
const PIXELS_PER_ROUND: usize = 16 << 20;

pub(super) struct Job<'a> {
    pub run: &'a Run<'a>,
    pub source: &'a Source,
}

impl Job<'_> {
    /// Returns whether there was anything to do.
    pub fn work(&self, artist: &mut Artist, report: &mut Report) -> Result<bool> {
        let Run { batch, pool, loader, .. } = *self.run;
        if batch.views.count().is_some_and(|count| self.is_complete(count)) {
            return Ok(false);
        }
        let scene = self.source.load(loader)?;
        report.triangles = Some(scene.triangle_count());
        report.warnings.extend_from_slice(scene.warnings());
        let views = batch.views.of(&scene, pool)?;
        if self.is_complete(views.len()) {
            return Ok(false);
        }
        if batch.views.is_animated() && scene.animations().is_empty() {
            report.warnings.push("there is no animation, so the model is drawn at rest".into());
        }
        let variant = batch.variant.as_ref().map(|choice| choice.variant_of(&scene)).transpose()?;
        let tables = self.tables(&scene, &views)?;
        let mut model = Model::new(scene, pool)?;
        model.set_variant(variant)?;
        self.write_images(artist, &mut model, &views, report)?;
        for (path, text) in tables {
            export::write(&path, text.as_bytes())?;
            report.written.push(path);
        }
        Ok(true)
    }

    fn is_wanted(&self, file: &Path) -> bool {
        !(self.run.batch.skip_existing && file.is_file())
    }

    fn is_complete(&self, views: usize) -> bool {
        let outputs = &self.run.batch.outputs;
        let tables = [outputs.names_path(self.source), outputs.cameras_path(self.source)];
        !tables.iter().flatten().any(|path| self.is_wanted(path))
            && (0..views).all(|frame| self.destinations(frame).is_none())
    }

    /// Where the colour, depth, normals and ids of a view are still to go, if anywhere.
    fn destinations(&self, frame: usize) -> Option<[Option<Destination>; 4]> {
        let places = self.run.batch.outputs.images().map(|output| {
            let place = output?.destination(self.source, frame);
            place.file().is_none_or(|file| self.is_wanted(file)).then_some(place)
        });
        (self.run.frames.takes(frame) && places.iter().any(Option::is_some)).then_some(places)
    }

    /// Draws each round of views while the round before it is encoded and written.
    fn write_images(
        &self,
        artist: &mut Artist,
        model: &mut Model,
        views: &[View],
        report: &mut Report,
    ) -> Result<()> {
        let Run { batch, pool, observe, .. } = *self.run;
        let sky = self.run.sky()?;
        let order = |(index, view)| Some(Order { index, view, places: self.destinations(index)? });
        let mut orders = views.iter().copied().enumerate().filter_map(order);
        let pixels = views.iter().map(|view| view.size.0 as usize * view.size.1 as usize);
        let round = (PIXELS_PER_ROUND / pixels.max().unwrap_or(1)).clamp(1, pool.threads());

        let (mut film, film_place) = (Vec::new(), self.animation_place());
        let timing = (views.len() as u32, batch.views.frames_per_second);
        let animation = film_place
            .as_ref()
            .map(|(output, _)| Animation::new(&mut film, output.format, views[0].size, timing));
        let mut sink = Sink::new(&batch.outputs, animation.transpose()?, &mut report.written);
        let (mut drawn, mut empty_views) = (Vec::new(), Vec::new());
        loop {
            let draw = || -> Result<Vec<_>> {
                orders.by_ref().take(round).map(|order| artist.draw(model, sky, order)).collect()
            };
            let (next, written) = join(pool, draw, || sink.write(&drawn, pool));
            written?;
            observe(Event::Advanced(drawn.len() as f64 / views.len() as f64));
            drawn = next?;
            if drawn.is_empty() {
                break;
            }
            empty_views.extend(drawn.iter().filter(|f| f.is_empty).map(|f| f.order.index));
        }
        sink.finish()?;
        if let Some((_, place)) = film_place {
            place.write(&film)?;
            report.written.extend(place.file().map(Into::into));
        }
        report.warnings.extend(empty::warning(model.scene(), views, &empty_views, pool));
        Ok(())
    }

    fn animation_place(&self) -> Option<(&Output, Destination)> {
        let output = self.run.batch.outputs.picture.as_ref().filter(|o| o.format.is_animated())?;
        let [picture, ..] = self.destinations(0)?;
        Some((output, picture?))
    }

    /// The files of names and of cameras that are still wanted, with their text.
    fn tables(&self, scene: &Scene, views: &[View]) -> Result<Vec<(PathBuf, String)>> {
        let outputs = &self.run.batch.outputs;
        let mut tables = Vec::new();
        if let Some(path) = outputs.names_path(self.source).filter(|path| self.is_wanted(path)) {
            let objects = (1..).zip(scene.object_names());
            let objects = objects.map(|(id, name): (u32, _)| json!({"id": id, "name": name}));
            let table = json!({"version": 1, "objects": Vec::from_iter(objects)});
            tables.push((path, format!("{table:#}\n")));
        }
        if let Some(path) = outputs.cameras_path(self.source).filter(|path| self.is_wanted(path)) {
            let file = std::path::absolute(&path)?;
            let relative = |output: &Option<Output>, frame| {
                let image = output.as_ref()?.destination(self.source, frame);
                pathdiff::diff_paths(std::path::absolute(image.file()?).ok()?, file.parent()?)
            };
            let shot = |(frame, view): (usize, &View)| Shot {
                picture: relative(&outputs.picture, frame),
                depth: relative(&outputs.depth, frame),
                ..Shot::new(view.camera, view.size)
            };
            let shots = Vec::from_iter(views.iter().enumerate().map(shot));
            tables.push((path, camera::encode(&shots, outputs.convention)?));
        }
        Ok(tables)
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
