//! Flags that say which files `render` writes.

use std::path::{Path, PathBuf};

use clap::{Args, ValueHint};

use super::parse;
use crate::Result;
use crate::batch::{Output, Outputs};
use crate::camera::Convention;
use crate::export::Format;

const CONVENTIONS: &[(&str, Convention)] = &[
    ("nerf", Convention::Nerf),
    ("nerf-synthetic", Convention::NerfSynthetic),
    ("instant-ngp", Convention::InstantNgp),
    ("opencv", Convention::OpenCv),
];

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub(super) struct OutputFlags {
    /// The picture: png, jpg, webp, exr, npy, gif or apng, or - for standard output.
    /// Any name may hold {name}, {ext}, {dir} and {frame}
    #[arg(short, long, value_name = "OUT", value_hint = ValueHint::FilePath)]
    #[arg(required_unless_present_any = ["depth", "normals", "ids", "save_cameras"])]
    output: Option<PathBuf>,
    /// The picture's format, as an extension [default: its name's, or png on standard output]
    #[arg(long, value_name = "EXT")]
    format: Option<Format>,
    /// JPEG quality, from 1 to 100
    #[arg(long, value_name = "Q", default_value_t = Outputs::default().quality)]
    #[arg(value_parser = clap::value_parser!(u8).range(1..=100))]
    quality: u8,
    /// Distance along the view axis, 0 where nothing is: npy, exr or 16-bit png
    #[arg(long, value_name = "OUT")]
    depth: Option<PathBuf>,
    /// What one model unit becomes in a depth png
    #[arg(long, value_name = "X", default_value_t = Outputs::default().depth_scale)]
    #[arg(value_parser = parse::positive)]
    depth_scale: f64,
    /// World-space normals: npy, exr or png
    #[arg(long, value_name = "OUT")]
    normals: Option<PathBuf>,
    /// Object ids, 0 where nothing is: npy, exr or 16-bit png. A JSON table of names goes beside it
    #[arg(long, value_name = "OUT")]
    ids: Option<PathBuf>,
    /// The cameras of all views, as JSON
    #[arg(long, value_name = "FILE")]
    save_cameras: Option<PathBuf>,
    /// The convention of the saved cameras
    #[arg(long, value_name = "KIND", value_parser = parse::one_of(CONVENTIONS))]
    #[arg(default_value = "nerf")]
    camera_format: Convention,
}

impl OutputFlags {
    pub fn use_stdout(&self) -> bool {
        [&self.output, &self.depth, &self.normals, &self.ids]
            .into_iter()
            .flatten()
            .any(|p| p == "-")
    }

    pub fn outputs(&self) -> Result<Outputs> {
        let truth = |path: &Option<PathBuf>| {
            path.as_deref().map(|path| output(path, None, Format::Npy)).transpose()
        };
        let picture = self.output.as_deref().map(|path| output(path, self.format, Format::Png));
        Ok(Outputs {
            picture: picture.transpose()?,
            depth: truth(&self.depth)?,
            normals: truth(&self.normals)?,
            ids: truth(&self.ids)?,
            cameras: self.save_cameras.clone(),
            convention: self.camera_format,
            quality: self.quality,
            depth_scale: self.depth_scale,
        })
    }
}

fn output(path: &Path, format: Option<Format>, on_stdout: Format) -> Result<Output> {
    match format {
        _ if path == "-" => Ok(Output::stdout(format.unwrap_or(on_stdout))),
        Some(format) => Ok(Output::files_as(path, format)),
        None => Output::files(path),
    }
}
