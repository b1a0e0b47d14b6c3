//! Flags that place the camera and choose the moment.

use clap::Args;
use glam::DVec3;

use super::parse;
use crate::batch::{Placement, Selector, Views};
use crate::camera::{Direction, Framing, Lens};

const SIDES: &[(&str, Direction)] = &[
    ("front", Direction::FRONT),
    ("back", Direction::BACK),
    ("left", Direction::LEFT),
    ("right", Direction::RIGHT),
    ("top", Direction::TOP),
    ("bottom", Direction::BOTTOM),
    ("iso", Direction::ISOMETRIC),
    ("three-quarter", Direction::THREE_QUARTER),
];

const FITS: &[(&str, bool)] = &[("auto", false), ("all", true)];

/// The field of view of an eye that the user places, and so cannot step back to fit the model.
const EYE_ANGLE: f64 = 45f64.to_radians();

#[derive(Args)]
#[command(next_help_heading = "Camera")]
pub(super) struct CameraFlags {
    /// Picture size in pixels; one number gives a square [default: 1024x768]
    #[arg(long, value_name = "WxH", value_parser = parse::size)]
    pub size: Option<(u32, u32)>,
    /// Where the camera is, with +Y up [default: a three-quarter view that fits the model]
    #[arg(long, value_name = "X,Y,Z", value_parser = parse::point, allow_hyphen_values = true)]
    #[arg(group = "placement")]
    eye: Option<DVec3>,
    /// What it looks at [default: the model's middle]
    #[arg(long, value_name = "X,Y,Z", value_parser = parse::point, allow_hyphen_values = true)]
    target: Option<DVec3>,
    /// Vertical field of view [default: 30, or 45 with --eye]
    #[arg(long, value_name = "DEG", value_parser = parse::field_of_view)]
    fov: Option<f64>,
    /// Fitted views from named sides
    #[arg(long, value_name = "SIDE,...", value_parser = parse::one_of(SIDES))]
    #[arg(value_delimiter = ',', group = "placement")]
    view: Vec<Direction>,
    /// A fitted view from this angle about +Y: 0 is from +Z, 90 from +X [default: 35]
    #[arg(long, value_name = "DEG", value_parser = parse::angle, allow_hyphen_values = true)]
    #[arg(conflicts_with = "placement")]
    azimuth: Option<f64>,
    /// A fitted view from this angle above the horizontal [default: 22]
    #[arg(long, value_name = "DEG", value_parser = parse::angle, allow_hyphen_values = true)]
    #[arg(conflicts_with = "placement")]
    elevation: Option<f64>,
    /// An orthographic view that fits the model
    #[arg(long, visible_alias = "orthographic", conflicts_with = "fov")]
    ortho: bool,
    /// An orthographic view this many model units high
    #[arg(long, value_name = "UNITS", value_parser = parse::positive, conflicts_with = "fov")]
    ortho_height: Option<f64>,
    /// The share of a fitted picture that is free on each side; below 0 crops
    #[arg(long, value_name = "X", value_parser = parse::number, allow_hyphen_values = true)]
    #[arg(default_value_t = Framing::MARGIN)]
    margin: f64,
    /// What a fitted view shows: auto leaves out stray outliers
    #[arg(long, value_name = "WHAT", value_parser = parse::one_of(FITS), default_value = "auto")]
    #[arg(action = clap::ArgAction::Set)]
    fit: bool,
    /// One of the model's own cameras
    #[arg(long, value_name = "NAME|INDEX", group = "placement")]
    #[arg(conflicts_with_all = LENS_FLAGS)]
    camera: Option<String>,
    /// The animation to apply [default: the first with --time, otherwise none]
    #[arg(long, value_name = "NAME|INDEX")]
    animation: Option<String>,
    /// The moment of the animation
    #[arg(long, value_name = "SECONDS", value_parser = parse::number, allow_hyphen_values = true)]
    time: Option<f64>,
}

/// The flags that mean nothing to a camera from a file.
pub(super) const LENS_FLAGS: [&str; 4] = ["target", "fov", "ortho", "ortho_height"];

impl CameraFlags {
    pub fn views(&self) -> Views {
        let defaults = Views::default();
        Views {
            size: self.size.unwrap_or(defaults.size),
            placement: self.placement(),
            target: self.target,
            lens: self.lens(),
            fit_height: self.ortho_height.is_none(),
            margin: self.margin,
            keep_outliers: self.fit,
            animation: self.animation.as_deref().map(Selector::from),
            time: self.time,
            ..defaults
        }
    }

    fn placement(&self) -> Placement {
        if let Some(eye) = self.eye {
            Placement::Eye(eye)
        } else if let Some(camera) = self.camera.as_deref() {
            Placement::Own(camera.into())
        } else if !self.view.is_empty() {
            Placement::Sides(self.view.clone())
        } else if self.azimuth.or(self.elevation).is_some() {
            let usual = Direction::THREE_QUARTER;
            let azimuth = self.azimuth.unwrap_or(usual.azimuth);
            Placement::Sides(vec![Direction::new(
                azimuth,
                self.elevation.unwrap_or(usual.elevation),
            )])
        } else {
            Placement::Automatic
        }
    }

    fn lens(&self) -> Lens {
        if self.ortho || self.ortho_height.is_some() {
            return Lens::Orthographic { height: self.ortho_height.unwrap_or(1.0) };
        }
        let angle = self.fov.or(self.eye.map(|_| EYE_ANGLE));
        angle.map_or_else(Lens::default, |vertical_angle| Lens::Perspective { vertical_angle })
    }
}
