//! Drawing the images of one view.

use std::sync::Arc;

use image::{Rgba32FImage, RgbaImage};

use super::outputs::Destination;
use super::{Batch, View, supersample};
use crate::Result;
use crate::color::ToneMap;
use crate::environment::Environment;
use crate::export;
use crate::pool::Pool;
use crate::renderer::{GroundTruth, Model, Renderer, Settings};
use crate::target::{Format, Target};

/// A view to be drawn.
pub(super) struct Order {
    pub index: usize,
    pub view: View,
    /// Where its colour, depth, normals and ids go. What goes nowhere is not drawn.
    pub places: [Option<Destination>; 4],
}

/// A view that has been drawn.
pub(super) struct Frame {
    pub order: Order,
    pub picture: Option<Picture>,
    pub truth: Option<GroundTruth>,
    /// Whether nothing of the model shows.
    pub is_empty: bool,
}

pub(super) enum Picture {
    Srgb(RgbaImage),
    Linear(Rgba32FImage),
}

/// Keeps a renderer's memory from one view and one model to the next.
pub(super) struct Artist<'a> {
    pool: &'a Pool,
    renderer: Renderer,
    settings: Settings,
    supersample: u32,
    format: Format,
    target: Option<Target>,
}

impl<'a> Artist<'a> {
    pub fn new(pool: &'a Arc<Pool>, batch: &Batch) -> Self {
        let renderer = Renderer::new(Arc::clone(pool)).with_simd(batch.simd);
        let (mut settings, mut format) = (batch.settings.clone(), Format::Srgba8);
        let file_format = batch.outputs.picture.as_ref().map(|output| output.format);
        if matches!(file_format, Some(export::Format::Exr | export::Format::Npy)) {
            (settings.tone_map, format) = (ToneMap::None, Format::Float);
        }
        Self { pool, renderer, settings, supersample: batch.supersample, format, target: None }
    }

    pub fn draw(&mut self, model: &mut Model, sky: &Environment, order: Order) -> Result<Frame> {
        let View { camera, size, moment, .. } = order.view;
        if moment.is_some() {
            model.set_time(moment, self.pool)?;
        }
        self.renderer.pipeline().clear_stats();
        let [picture, truths @ ..] = &order.places;
        let picture =
            picture.as_ref().map(|_| self.picture(model, sky, &order.view)).transpose()?;
        let truth = truths.iter().any(Option::is_some);
        let truth = truth.then(|| self.renderer.ground_truth(model, &camera, &self.settings, size));
        let is_clear = matches!(&picture, Some(Picture::Srgb(p)) if p.pixels().all(|p| p[3] == 0));
        let is_empty = is_clear || self.renderer.stats().total().shaded == 0;
        Ok(Frame { order, picture, truth: truth.transpose()?, is_empty })
    }

    fn picture(&mut self, model: &Model, sky: &Environment, view: &View) -> Result<Picture> {
        let factor = self.supersample;
        let target = match &mut self.target {
            Some(target) => target,
            empty => empty.insert(Target::with_format(1, 1, self.format)?),
        };
        target.resize(view.size.0 * factor, view.size.1 * factor)?;
        self.renderer.render(model, sky, &view.camera, &self.settings, target)?;
        Ok(match self.format {
            Format::Float => Picture::Linear(supersample::to_linear(target, factor, self.pool)),
            _ => Picture::Srgb(supersample::to_srgb(target, factor, self.pool)),
        })
    }
}
