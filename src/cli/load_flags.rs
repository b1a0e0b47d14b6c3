//! Flags about reading models.

use clap::Args;

use super::parse;
use crate::load::{Limits, Loader, Up};
use crate::pool::Pool;

const AXES: &[(&str, Up)] = &[("x", Up::X), ("y", Up::Y), ("z", Up::Z)];

#[derive(Args)]
#[command(next_help_heading = "Loading")]
pub(super) struct LoadFlags {
    /// The axis that points up in the file; it is turned to +Y [default: y, or z for 3MF]
    #[arg(long, value_name = "AXIS", value_parser = parse::one_of(AXES), ignore_case = true)]
    pub up: Option<Up>,
    /// Let a model read only files inside its own folder
    #[arg(long)]
    pub confine: bool,
    /// Limit on the size of any one file
    #[arg(long, value_name = "N", default_value_t = Limits::default().file_bytes)]
    max_file_bytes: u64,
    /// Limit on triangles, lines and points, counting every instance
    #[arg(long, value_name = "N", default_value_t = Limits::default().triangles)]
    max_triangles: u64,
    /// Limit on the instances drawn
    #[arg(long, value_name = "N", default_value_t = Limits::default().instances)]
    max_instances: u64,
    /// Limit on the pixels of any one image
    #[arg(long, value_name = "N", default_value_t = Limits::default().texture_pixels)]
    max_texture_pixels: u64,
    /// Limit on the levels of the node hierarchy
    #[arg(long, value_name = "N", default_value_t = Limits::default().node_depth)]
    max_node_depth: u64,
    /// Limit on what one model unpacks to
    #[arg(long, value_name = "N", default_value_t = Limits::default().decompressed_bytes)]
    max_decompressed_bytes: u64,
}

impl LoadFlags {
    pub fn limits(&self) -> Limits {
        Limits {
            file_bytes: self.max_file_bytes,
            triangles: self.max_triangles,
            instances: self.max_instances,
            texture_pixels: self.max_texture_pixels,
            node_depth: self.max_node_depth,
            decompressed_bytes: self.max_decompressed_bytes,
        }
    }

    pub fn loader<'a>(&self, pool: &'a Pool) -> Loader<'a> {
        let loader = Loader::new(pool).limits(self.limits()).confine(self.confine);
        match self.up {
            Some(up) => loader.up(up),
            None => loader,
        }
    }
}
