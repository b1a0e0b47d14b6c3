//! Drawing the images of one view.

use std::borrow::Cow;
use std::f32::consts::TAU;
use std::sync::Arc;

use glam::DAffine3;

use super::outputs::Destination;
use super::subject::Subject;
use super::{Batch, View, supersample};
use crate::Result;
use crate::color::ToneMap;
use crate::environment::Environment;
use crate::export::{Plane, Values};
use crate::pool::{Pool, Progress};
use crate::renderer::{Buffers, Element, OutputKind, Renderer, Request, Settings};
use crate::target::{Format, Target};

/// A view to be drawn.
pub(super) struct Task {
    pub index: usize,
    pub view: View,
    /// What motion is measured from.
    pub previous: View,
    /// What is to be drawn, and where it goes.
    pub outputs: Vec<(OutputKind, Destination)>,
}

/// A view that has been drawn.
pub(super) struct Frame {
    pub task: Task,
    /// The pixels of each of the task's outputs.
    planes: Vec<Vec<u32>>,
    color_format: Format,
    /// Whether nothing of the model shows.
    pub is_empty: bool,
}

impl Frame {
    pub fn planes(&self) -> impl Iterator<Item = (Plane<'_>, &Destination)> {
        self.task.outputs.iter().zip(&self.planes).map(|(&(output, ref place), words)| {
            let is_linear = output == OutputKind::Color && self.color_format == Format::Float;
            let element = if is_linear { Element::F32 } else { output.element() };
            (
                Plane { output, size: self.task.view.size, values: Values::new(element, words) },
                place,
            )
        })
    }
}

/// Keeps a renderer's memory from one view and one model to the next.
pub(super) struct ViewRenderer<'a> {
    pool: &'a Pool,
    batch: &'a Batch,
    renderer: Renderer,
    settings: Settings,
    /// The colour before it is averaged down.
    supersampled: Option<Target>,
}

impl<'a> ViewRenderer<'a> {
    pub fn new(pool: &'a Arc<Pool>, batch: &'a Batch) -> Self {
        let renderer = Renderer::new(Arc::clone(pool)).with_simd(batch.simd);
        let mut settings = batch.settings.clone();
        if batch.outputs.pixel_format(OutputKind::Color) == Format::Float {
            settings.tone_map = ToneMap::None;
        }
        Self { pool, batch, renderer, settings, supersampled: None }
    }

    pub fn draw(
        &mut self,
        task: Task,
        subject: &mut Subject,
        (sky, progress): (&Environment, &Progress),
    ) -> Result<Frame> {
        let (View { camera, size: (width, height), .. }, factor) =
            (task.view, self.batch.supersample);
        let mut before = None;
        if task.outputs.iter().any(|(output, _)| *output == OutputKind::Motion) {
            before = Some(subject.at(task.previous.moment, self.pool)?.clone());
        }
        let world = subject.at(task.view.moment, self.pool)?;
        let (settings, cameras_before) = (spun(&self.settings, &task.view), [task.previous.camera]);
        let mut request = Request::new(world, &settings).sky(sky).progress(progress);
        if let Some(before) = &before {
            request = request.previous_world(before).previous_cameras(&cameras_before);
        }

        let format = |output| self.batch.outputs.pixel_format(output);
        let blank =
            |output| vec![0; width as usize * height as usize * format(output).color_words()];
        let mut planes = Vec::from_iter(task.outputs.iter().map(|&(output, _)| blank(output)));
        let (mut buffers, mut reduced) = (Buffers::new(width, height)?, None);
        let color_format = format(OutputKind::Color);
        for (&(output, _), words) in task.outputs.iter().zip(&mut planes) {
            match output {
                OutputKind::Color if factor > 1 => reduced = Some(words),
                OutputKind::Color if color_format == Format::Float => {
                    buffers = buffers.with_float_color(words)?;
                }
                _ => buffers = buffers.with(output, words)?,
            }
        }
        if let Some(buffers) =
            (task.outputs.len() > usize::from(reduced.is_some())).then_some(buffers)
        {
            self.renderer.render_world(&request, &camera, buffers)?;
        }
        if let Some(reduced) = reduced {
            let target = match &mut self.supersampled {
                Some(target) => target,
                empty => empty.insert(Target::with_format(1, 1, color_format)?),
            };
            target.resize(width * factor, height * factor)?;
            let pixel_ratio = settings.pixel_ratio * factor as f32;
            let settings = Settings { pixel_ratio, ..Settings::clone(&settings) };
            let request = Request::new(world, &settings).sky(sky).progress(progress);
            self.renderer.render_world(&request, &camera, &mut *target)?;
            supersample::reduce(target, factor, reduced, self.pool);
        }
        let frame = Frame { task, planes, color_format, is_empty: false };
        Ok(Frame { is_empty: self.shows_nothing(&frame), ..frame })
    }

    fn shows_nothing(&self, frame: &Frame) -> bool {
        // Depths are drawn with no shading, so the count says nothing of them.
        let has_depth = |(plane, _): (Plane, _)| match (plane.output, plane.values) {
            (OutputKind::Depth, Values::F32(depths)) => depths.iter().any(|&depth| depth > 0.0),
            _ => false,
        };
        let is_clear = |(plane, _): (Plane, _)| match plane.values {
            Values::U8(bytes) => bytes.chunks_exact(4).all(|pixel| pixel[3] == 0),
            _ => false,
        };
        frame.planes().any(is_clear)
            || (self.renderer.stats().total().shaded == 0 && !frame.planes().any(has_depth))
    }
}

/// A model that spins is drawn by turning all else, so that ground truth and saved cameras stay in
/// its coordinates.
fn spun<'a>(settings: &'a Settings, view: &View) -> Cow<'a, Settings> {
    if view.spin == 0.0 {
        return Cow::Borrowed(settings);
    }
    let mut turn = DAffine3::from_rotation_y(view.spin);
    turn.translation = view.target - turn.transform_vector3(view.target);
    Cow::Owned(Settings {
        sky_rotation: (settings.sky_rotation + view.spin as f32) % TAU,
        lights: settings.lights.iter().map(|light| light.transformed(&turn)).collect(),
        ..settings.clone()
    })
}
