//! `rastile view`.

use std::path::PathBuf;

use clap::Args;

use super::camera_flags::CameraFlags;
use super::load_flags::LoadFlags;
use super::look_flags::LookFlags;
use super::{Failure, parse};
use crate::viewer::Viewer;

#[derive(Args)]
#[command(mut_arg("size", |size| size.help("Window size in pixels [default: 1280x720]")))]
pub(super) struct Arguments {
    /// Model files, or folders of them; the first is shown [default: the embedded one]
    #[arg(value_name = "MODEL")]
    models: Vec<PathBuf>,
    /// Show all the models as one scene, each in its own coordinates
    #[arg(long)]
    together: bool,
    /// A folder whose images and sub-folders are offered as skyboxes
    #[arg(long, value_name = "FOLDER")]
    skyboxes: Vec<PathBuf>,
    /// Leave the picture at rest as it is in motion, with no supersampling or occlusion added
    #[arg(long)]
    no_refine: bool,
    /// Threads that render, the calling one included [default: the logical cores]
    #[arg(long, value_name = "N", value_parser = parse::threads)]
    threads: Option<usize>,
    #[command(flatten)]
    camera: CameraFlags,
    #[command(flatten)]
    pub look: LookFlags,
    #[command(flatten)]
    load: LoadFlags,
}

impl Arguments {
    pub fn run(self) -> Result<(), Failure> {
        let viewer = Viewer {
            models: self.models,
            sky: self.look.sky(),
            sky_folders: self.skyboxes,
            size: self.camera.size.map_or(Viewer::new().size, Into::into),
            views: self.camera.views(),
            variant: self.look.variant(),
            settings: self.look.settings(&self.load.loader(&super::pool(Some(1))?))?,
            background_file: self.look.background_file().map(Into::into),
            material: self.look.material(),
            together: self.together,
            refines: !self.no_refine,
            threads: self.threads,
            simd: self.look.simd(),
            limits: self.load.limits(),
            confine: self.load.confines(),
            up: self.load.up,
            scene: self.load.scene,
        };
        Ok(viewer.run()?)
    }
}
