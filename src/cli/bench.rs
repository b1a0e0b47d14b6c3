//! `rastile bench`.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use clap::Args;
use serde_json::json;

use super::camera_flags::CameraFlags;
use super::load_flags::LoadFlags;
use super::look_flags::LookFlags;
use super::timings::Timings;
use super::{Failure, console, parse};
use crate::batch::{Inputs, MAX_VIEWS, RealPaths, View};
use crate::environment::Environment;
use crate::export::{self, Format};
use crate::image::RgbaImage;
use crate::pool::Pool;
use crate::renderer::{Model, Renderer, Settings};
use crate::{Result, Target, assets};

/// Frames that are drawn first and not timed, spread over the turn so that all buffers have grown.
const WARM_UP: usize = 4;

#[derive(Args)]
pub(super) struct Arguments {
    /// The model file [default: the embedded one]
    model: Option<PathBuf>,
    /// Frames in the turn about the model
    #[arg(long, value_name = "N", default_value_t = 60)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=MAX_VIEWS as i64))]
    frames: u32,
    /// The thread counts to time [default: 1, 2, 4 … up to the logical cores]
    #[arg(long, value_name = "N,...", value_parser = parse::threads, value_delimiter = ',')]
    threads: Vec<usize>,
    /// Print JSON instead of a table
    #[arg(long)]
    json: bool,
    /// Save the first timed frame
    #[arg(short, long, value_name = "FIRST.png")]
    output: Option<PathBuf>,
    #[command(flatten)]
    camera: CameraFlags,
    #[command(flatten)]
    pub look: LookFlags,
    #[command(flatten)]
    load: LoadFlags,
}

struct Subject {
    model: Model,
    sky: Environment,
    view: View,
    settings: Settings,
}

impl Arguments {
    pub fn run(&self) -> Result<(), Failure> {
        self.output.as_deref().map(Format::of).transpose().map_err(Failure::Usage)?;
        let (subject, thread_counts) = {
            let pool = super::pool(None)?;
            (self.load(&pool)?, self.thread_counts(pool.threads()))
        };
        self.check_output(&subject).map_err(Failure::Usage)?;
        let mut runs = Vec::new();
        for threads in thread_counts {
            let (timings, first) = self.time(&subject, threads)?;
            if let Some(path) = self.output.as_ref().filter(|_| runs.is_empty()) {
                export::save(&first, path)?;
            }
            runs.push(timings);
        }
        let (width, height) = subject.view.size;
        let (triangles, simd) = (subject.model.scene().triangle_count(), self.look.simd());
        if self.json {
            let runs = Vec::from_iter(runs.iter().map(Timings::as_json));
            let result = json!({
                "version": 1, "triangles": triangles, "width": width, "height": height,
                "frames": self.frames, "simd": simd.to_string(), "runs": runs,
            });
            return Ok(console::print(format!("{result:#}"))?);
        }
        let heading = format!("{triangles} triangles, {width}×{height}, {} frames", self.frames);
        Ok(console::print(format!("{heading}, {simd}\n\n{}", Timings::as_tables(&runs)))?)
    }

    fn check_output(&self, subject: &Subject) -> Result<()> {
        let Some(output) = &self.output else { return Ok(()) };
        let mut inputs = Inputs::default();
        self.model.iter().for_each(|model| inputs.add_model(model, subject.model.scene().files()));
        inputs.add_sky(&self.look.sky());
        self.look.background_file().inspect(|path| inputs.add(path, "the background"));
        inputs.check(output, "the picture", &mut RealPaths::default())
    }

    fn thread_counts(&self, cores: usize) -> Vec<usize> {
        if !self.threads.is_empty() {
            return self.threads.clone();
        }
        (0..).map(|power| 1 << power).take_while(|&count| count < cores).chain([cores]).collect()
    }

    fn load(&self, pool: &Pool) -> Result<Subject> {
        let loader = self.load.loader(pool);
        let mut scene = match &self.model {
            Some(path) => loader.model(path)?,
            None => assets::model(&loader)?,
        };
        scene.warnings().iter().for_each(console::warning);
        self.look.material().apply(&mut scene);
        let sky = self.look.sky().load(&loader)?;
        let view = self.camera.views().of(&scene, pool)?[0];
        view.warning().iter().for_each(console::warning);
        let variant = self.look.variant().map(|choice| choice.variant_of(&scene)).transpose()?;
        let mut model = Model::new(scene, pool)?;
        model.set_variant(variant)?;
        model.set_time(view.moment, pool)?;
        Ok(Subject {
            model,
            sky: Environment::new(&sky, pool),
            view,
            settings: self.look.settings(&loader)?,
        })
    }

    /// Returns the first timed frame too.
    fn time(&self, subject: &Subject, threads: usize) -> Result<(Timings, RgbaImage)> {
        let Subject { model, sky, view, settings } = subject;
        let mut renderer = Renderer::new(Arc::new(Pool::new(threads)?)).with_simd(self.look.simd());
        let mut target = Target::new(view.size.0, view.size.1)?;
        for camera in view.camera.turntable(view.target, WARM_UP) {
            renderer.render(model, sky, &camera, settings, &mut target)?;
        }
        let (mut timings, mut first) = (Timings::new(threads), None);
        for camera in view.camera.turntable(view.target, self.frames as usize) {
            let start = Instant::now();
            renderer.render(model, sky, &camera, settings, &mut target)?;
            timings.add(start.elapsed(), renderer.stats());
            first.get_or_insert_with(|| target.to_image());
        }
        Ok((timings, first.unwrap_or_default()))
    }
}
