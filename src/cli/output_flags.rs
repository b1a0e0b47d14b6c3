//! Flags that say which files `render` writes.

use std::path::{Path, PathBuf};

use clap::{Arg, ArgGroup, ArgMatches, Args, Command, FromArgMatches, ValueHint};

use super::parse;
use crate::Result;
use crate::batch::{Output, Outputs};
use crate::camera::Convention;
use crate::export::Format;
use crate::renderer::OutputKind;

const CONVENTIONS: &[(&str, Convention)] = &[
    ("nerf", Convention::Nerf),
    ("nerf-synthetic", Convention::NerfSynthetic),
    ("instant-ngp", Convention::InstantNgp),
    ("opencv", Convention::OpenCv),
];

#[derive(Args)]
#[command(next_help_heading = "Output")]
#[command(group(ArgGroup::new("files").required(true).multiple(true)))]
pub(super) struct OutputFlags {
    /// The picture: png, jpg, webp, exr, npy, gif or apng, or - for standard output.
    /// Any name may hold {name}, {ext}, {dir} and {frame}
    #[arg(short, long, value_name = "OUT", value_hint = ValueHint::FilePath, group = "files")]
    output: Option<PathBuf>,
    /// The picture's format, as an extension [default: its name's, or png on standard output]
    #[arg(long, value_name = "EXT")]
    format: Option<Format>,
    /// JPEG quality, from 1 to 100
    #[arg(long, value_name = "Q", default_value_t = Outputs::default().quality)]
    #[arg(value_parser = clap::value_parser!(u8).range(1..=100))]
    quality: u8,
    #[command(flatten)]
    truth: TruthFlags,
    /// What one model unit becomes in a depth png
    #[arg(long, value_name = "X", default_value_t = Outputs::default().depth_scale)]
    #[arg(value_parser = parse::positive)]
    depth_scale: f64,
    /// The cameras of all views, as JSON
    #[arg(long, value_name = "FILE", group = "files")]
    save_cameras: Option<PathBuf>,
    /// The convention of the saved cameras
    #[arg(long, value_name = "KIND", value_parser = parse::one_of(CONVENTIONS))]
    #[arg(default_value = "nerf")]
    camera_format: Convention,
}

impl OutputFlags {
    pub fn use_stdout(&self) -> bool {
        self.truth.0.iter().map(|(_, path)| path).chain(&self.output).any(|path| path == "-")
    }

    pub fn outputs(&self) -> Result<Outputs> {
        let mut outputs = Outputs::default();
        let picture = self.output.as_deref().map(|path| output(path, self.format, Format::Png));
        outputs.picture = picture.transpose()?;
        for (kind, path) in &self.truth.0 {
            outputs.set(*kind, Some(output(path, None, Format::Npy)?));
        }
        (outputs.cameras, outputs.convention) = (self.save_cameras.clone(), self.camera_format);
        (outputs.quality, outputs.depth_scale) = (self.quality, self.depth_scale);
        Ok(outputs)
    }
}

fn output(path: &Path, format: Option<Format>, on_stdout: Format) -> Result<Output> {
    match format {
        _ if path == "-" => Ok(Output::stdout(format.unwrap_or(on_stdout))),
        Some(format) => Ok(Output::files_as(path, format)),
        None => Output::files(path),
    }
}

/// A flag for each of the renderer's outputs but the colour.
struct TruthFlags(Vec<(OutputKind, PathBuf)>);

/// A file is one object, so the plain `--ids` are those of its nodes.
fn flags() -> impl Iterator<Item = (OutputKind, String)> {
    OutputKind::ALL.iter().filter_map(|&kind| match kind {
        OutputKind::Color => None,
        OutputKind::NodeIds => Some((kind, "ids".into())),
        OutputKind::Ids => Some((kind, "object-ids".into())),
        _ => Some((kind, kind.name().replace('_', "-"))),
    })
}

impl Args for TruthFlags {
    fn augment_args(command: Command) -> Command {
        command.args(flags().map(|(kind, flag)| {
            let formats = Format::holding(kind).iter().map(|one| one.to_string().to_lowercase());
            let help = format!("{} As {}", kind.description(), Vec::from_iter(formats).join(", "));
            let argument = Arg::new(&flag).long(flag).help(help).group("files");
            let argument =
                argument.visible_alias((kind == OutputKind::NodeIds).then_some("node-ids"));
            argument.value_name("OUT").value_parser(clap::value_parser!(PathBuf))
        }))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for TruthFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given = |(kind, flag): (_, String)| Some((kind, matches.get_one(&flag).cloned()?));
        Ok(Self(flags().filter_map(given).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|flags| *self = flags)
    }
}
