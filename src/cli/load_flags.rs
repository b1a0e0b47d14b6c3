//! Flags about reading models.

use std::time::Duration;

use clap::Args;

use super::parse;
use crate::load::{Limits, Loader, Up};
use crate::pool::Pool;

const AXES: &[(&str, Up)] = &[("x", Up::X), ("y", Up::Y), ("z", Up::Z), ("auto", Up::Auto)];

#[derive(Args)]
#[command(next_help_heading = "Loading")]
pub(super) struct LoadFlags {
    /// The axis that points up in the file; it is turned to +Y. auto also takes z for STL
    /// [default: the axis that the file names, z for 3MF, or else y]
    #[arg(long, value_name = "AXIS", value_parser = parse::one_of(AXES), ignore_case = true)]
    pub up: Option<Up>,
    /// One of the scenes of a glTF or COLLADA file [default: the one that it names]
    #[arg(long, value_name = "NAME|INDEX")]
    pub scene: Option<String>,
    /// Let a model read only files inside its own folder
    #[arg(long)]
    confine: bool,
    /// For uploads: --confine, and far lower defaults for all the limits below
    #[arg(long)]
    untrusted: bool,
    /// Limit on memory, such as 800M or 4G [default: what the process may use]
    #[arg(long, value_name = "BYTES", value_parser = parse::bytes)]
    max_memory: Option<u64>,
    /// Limit on the time to load one model and, for render, to draw it
    #[arg(long, value_name = "SECONDS", value_parser = parse::seconds)]
    timeout: Option<Duration>,
    #[arg(long, value_name = "N")]
    #[arg(help = limit_on("the size of any one file", Limits::default().file_bytes))]
    max_file_bytes: Option<u64>,
    #[arg(long, value_name = "N")]
    #[arg(help = limit_on("triangles, lines and points in all instances", Limits::default().triangles))]
    max_triangles: Option<u64>,
    #[arg(long, value_name = "N")]
    #[arg(help = limit_on("the instances drawn", Limits::default().instances))]
    max_instances: Option<u64>,
    #[arg(long, value_name = "N")]
    #[arg(help = limit_on("the pixels of any one image", Limits::default().texture_pixels))]
    max_texture_pixels: Option<u64>,
    #[arg(long, value_name = "N")]
    #[arg(help = limit_on("the levels of the node hierarchy", Limits::default().node_depth))]
    max_node_depth: Option<u64>,
    #[arg(long, value_name = "N")]
    #[arg(help = limit_on("what one model unpacks to", Limits::default().decompressed_bytes))]
    max_decompressed_bytes: Option<u64>,
}

fn limit_on(what: &str, default: u64) -> String {
    format!("Limit on {what} [default: {default}]")
}

impl LoadFlags {
    pub fn limits(&self) -> Limits {
        let defaults = if self.untrusted { Limits::untrusted() } else { Limits::default() };
        Limits {
            file_bytes: self.max_file_bytes.unwrap_or(defaults.file_bytes),
            triangles: self.max_triangles.unwrap_or(defaults.triangles),
            instances: self.max_instances.unwrap_or(defaults.instances),
            texture_pixels: self.max_texture_pixels.unwrap_or(defaults.texture_pixels),
            node_depth: self.max_node_depth.unwrap_or(defaults.node_depth),
            decompressed_bytes: self.max_decompressed_bytes.unwrap_or(defaults.decompressed_bytes),
            memory_bytes: self.max_memory.or(defaults.memory_bytes),
            timeout: self.timeout.or(defaults.timeout),
        }
    }

    pub fn confines(&self) -> bool {
        self.confine || self.untrusted
    }

    pub fn loader<'a>(&self, pool: &'a Pool) -> Loader<'a> {
        let loader = Loader::new(pool).limits(self.limits()).confine(self.confines());
        let loader = self.scene.iter().fold(loader, Loader::scene);
        self.up.into_iter().fold(loader, Loader::up)
    }
}
