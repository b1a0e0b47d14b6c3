//! `rastile render`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;

use super::camera_flags::{CameraFlags, LENS_FLAGS};
use super::load_flags::LoadFlags;
use super::look_flags::LookFlags;
use super::output_flags::OutputFlags;
use super::tally::Tally;
use super::{Failure, console, parse, path_list};
use crate::batch::{Batch, Event, Placement, Playback, Shard, Source, Views};
use crate::camera::Shot;
use crate::{Error, ErrorKind, Result};

#[derive(Args)]
pub(super) struct Arguments {
    /// Model files, folders of them, or - for a list of paths on standard input
    #[arg(value_name = "MODEL", required_unless_present = "embedded")]
    models: Vec<PathBuf>,
    /// Draw the embedded model
    #[arg(long, conflicts_with = "models")]
    embedded: bool,
    /// Draw all the models as one scene, each in its own coordinates
    #[arg(long)]
    together: bool,
    /// Threads that render, the calling one included [default: the logical cores]
    #[arg(long, value_name = "N", value_parser = parse::threads)]
    threads: Option<usize>,
    #[command(flatten)]
    outputs: OutputFlags,
    /// Draw N times as wide and high, and average down
    #[arg(long, value_name = "N", default_value_t = 1)]
    supersample: u32,
    #[command(flatten)]
    camera: CameraFlags,
    #[command(flatten)]
    series: SeriesFlags,
    #[command(flatten)]
    pub look: LookFlags,
    #[command(flatten)]
    batch: BatchFlags,
    #[command(flatten)]
    load: LoadFlags,
}

#[derive(Args)]
#[command(next_help_heading = "Many views")]
struct SeriesFlags {
    /// N views around the model, with steady framing
    #[arg(long, value_name = "N", value_parser = parse::count)]
    turntable: Option<usize>,
    /// As --turntable N, but the model turns under a fixed light and sky
    #[arg(long, value_name = "N", value_parser = parse::count)]
    spin: Option<Option<usize>>,
    /// N views spread over a sphere
    #[arg(long, value_name = "N", value_parser = parse::count, group = "placement")]
    sphere: Option<usize>,
    /// Keep the sphere's views between these angles above the horizontal [default: -90,90]
    #[arg(long, value_name = "LOW,HIGH", value_parser = parse::angles, requires = "sphere")]
    #[arg(allow_hyphen_values = true)]
    elevations: Option<[f64; 2]>,
    /// Scatter the sphere's views at random; the same seed gives the same views
    #[arg(long, value_name = "N", requires = "sphere")]
    seed: Option<u64>,
    /// The views in a NeRF transforms.json or a file of OpenCV cameras
    #[arg(long, value_name = "FILE", group = "placement", conflicts_with_all = LENS_FLAGS)]
    cameras: Option<PathBuf>,
    /// Play the animation once, from --time: in real time, or over the views if there are several
    #[arg(long)]
    play: bool,
    /// Play it in N frames
    #[arg(long, value_name = "N", value_parser = parse::count)]
    frames: Option<usize>,
    /// Frames a second of --play, GIF and APNG
    #[arg(long, value_name = "X", value_parser = parse::positive)]
    #[arg(default_value_t = Views::default().frames_per_second)]
    fps: f64,
}

#[derive(Args)]
#[command(next_help_heading = "Many models")]
struct BatchFlags {
    /// Leave existing files alone, to resume a batch
    #[arg(long)]
    skip_existing: bool,
    /// Write one line of JSON for each model; - is standard output
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Do one of N equal shares; I counts from 0 or from 1
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// How many models may be in memory at once
    #[arg(long, value_name = "N", value_parser = parse::count)]
    #[arg(default_value_t = Batch::default().models_at_once)]
    models_at_once: usize,
}

impl Arguments {
    pub fn run(&self) -> Result<(), Failure> {
        self.run_for(None)
    }

    /// An observer takes the place of the progress bar, the messages and the report.
    pub fn run_for(&self, observer: Option<&(dyn Fn(Event) + Sync)>) -> Result<(), Failure> {
        let pool = Arc::new(super::pool(self.threads)?);
        let loader = self.load.loader(&pool);
        let batch = Batch {
            outputs: self.outputs.outputs().map_err(Failure::Usage)?,
            views: self.views()?,
            settings: self.look.settings(&loader)?,
            material: self.look.material(),
            together: self.together,
            sky: self.look.sky(),
            variant: self.look.variant(),
            supersample: self.supersample,
            skip_existing: self.batch.skip_existing,
            shard: self.batch.shard.unwrap_or(Shard::ALL),
            models_at_once: self.batch.models_at_once,
            simd: self.look.simd(),
        };
        if self.batch.report.as_deref() == Some(Path::new("-")) && self.outputs.use_stdout() {
            let cause = "the report and an image cannot both go to standard output";
            return Err(Failure::Usage(Error::new(ErrorKind::Misuse, cause)));
        }
        let (sources, found_all) = self.sources()?;
        if self.together && !found_all {
            return Err(Failure::Reported);
        }
        let mut plan = batch.plan(&sources).map_err(Failure::Usage)?;
        let list = self.models.iter().any(|model| model == "-").then_some(Path::new("/dev/stdin"));
        for (path, role) in [
            (self.series.cameras.as_deref(), "the camera file"),
            (self.look.background_file(), "the background"),
            (list, "the list of models"),
        ] {
            plan = path.into_iter().fold(plan, |plan, path| plan.reading(path, role));
        }
        let report = self.batch.report.as_deref();
        if let Some(path) = report.filter(|&path| path != "-") {
            plan = plan.writing(path, "the report");
        }
        plan.check_files(&loader).map_err(Failure::Usage)?;
        if let Some(observe) = observer {
            plan.run(&pool, &loader, observe)?;
            return if found_all { Ok(()) } else { Err(Failure::Reported) };
        }
        let tally = Tally::new(plan.model_count(), report, batch.shard)?;
        let ran = plan.run(&pool, &loader, |event| tally.observe(event));
        let succeeded = tally.finish();
        ran?;
        if succeeded && found_all { Ok(()) } else { Err(Failure::Reported) }
    }

    fn views(&self) -> Result<Views, Failure> {
        let mut views = self.camera.views();
        let series = &self.series;
        if let Some(count) = series.sphere {
            views.placement = Placement::Sphere(count);
        } else if let Some(path) = &series.cameras {
            let mut shots = Shot::read_all(path, views.size)?;
            shots.iter_mut().for_each(|shot| shot.size = self.camera.size.unwrap_or(shot.size));
            views.placement = Placement::Listed(shots);
        }
        views.elevations = series.elevations.unwrap_or(views.elevations);
        views.seed = series.seed;
        (views.turntable, views.spin) = match (series.turntable, series.spin) {
            (count, None) => (count, false),
            (Some(count), Some(None)) | (None, Some(Some(count))) => (Some(count), true),
            _ => {
                let cause = "give the number of views once: --spin N, or --turntable N --spin";
                return Err(Failure::Usage(Error::new(ErrorKind::Misuse, cause)));
            }
        };
        views.frames_per_second = series.fps;
        views.playback = match series.frames {
            Some(count) => Playback::Frames(count),
            None if series.play => Playback::Natural,
            None => Playback::Paused,
        };
        Ok(views)
    }

    /// The models, and whether every folder could be searched.
    fn sources(&self) -> Result<(Vec<Source>, bool)> {
        let mut paths = Vec::new();
        for model in &self.models {
            if model == "-" {
                paths.extend(path_list::read().map_err(|error| error.in_file("standard input"))?);
            } else {
                paths.push(model.clone());
            }
        }
        let (mut sources, mut found_all) =
            (Vec::from_iter(self.embedded.then(Source::embedded)), true);
        for path in paths {
            match Source::find(path) {
                Ok(found) => sources.extend(found),
                Err(error) => {
                    console::error(error);
                    found_all = false;
                }
            }
        }
        Ok((sources, found_all))
    }
}
