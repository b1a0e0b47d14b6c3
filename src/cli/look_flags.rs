//! Flags that decide how a picture looks.

use std::path::PathBuf;

use clap::Args;

use super::light_flags::LightFlags;
use super::parse::{self, Parsed};
use crate::batch::{Choice, Sky};
use crate::renderer::{Antialiasing, Background, Settings, Shading, ToneMap};
use crate::simd::Level;

const SHADINGS: &[(&str, Shading)] = &[
    ("pbr", Shading::Pbr),
    ("phong", Shading::Phong),
    ("unlit", Shading::Unlit),
    ("normals", Shading::Normals),
];
const TONE_MAPS: &[(&str, ToneMap)] =
    &[("neutral", ToneMap::Neutral), ("aces", ToneMap::Aces), ("none", ToneMap::None)];
const ANTIALIASING: &[(&str, Antialiasing)] =
    &[("none", Antialiasing::None), ("msaa4", Antialiasing::Msaa4), ("fxaa", Antialiasing::Fxaa)];

#[derive(Args)]
#[command(next_help_heading = "Look")]
pub(super) struct LookFlags {
    /// What lights the scene: a panorama, a cube-map image, a folder of six faces, or the embedded
    /// studio or outdoors
    #[arg(long, value_name = "PATH", default_value = "studio")]
    skybox: PathBuf,
    /// What is behind the model: skybox, transparent or #rrggbb
    #[arg(long, value_name = "WHAT", value_parser = background, default_value = "skybox")]
    background: Background,
    /// Turn the sky about +Y
    #[arg(long, value_name = "DEG", value_parser = parse::angle, allow_hyphen_values = true)]
    #[arg(default_value = "0")]
    sky_rotation: f64,
    /// Blur the sky as a background, from 0 to 1
    #[arg(long, value_name = "X", value_parser = parse::within(0.0..=1.0), default_value = "0")]
    sky_blur: f32,
    /// How surfaces are coloured
    #[arg(long, value_name = "KIND", value_parser = parse::one_of(SHADINGS), default_value = "pbr")]
    shading: Shading,
    /// The curve from scene light to the display; EXR and NPY pictures have none
    #[arg(long, value_name = "KIND", value_parser = parse::one_of(TONE_MAPS))]
    #[arg(default_value = "neutral")]
    tonemap: ToneMap,
    /// A factor on all light
    #[arg(long, value_name = "X", value_parser = parse::within(0.0..=1e12), default_value = "1")]
    exposure: f32,
    /// Anti-aliasing
    #[arg(long, value_name = "KIND", value_parser = parse::one_of(ANTIALIASING))]
    #[arg(default_value = "msaa4")]
    aa: Antialiasing,
    /// One of the model's material variants
    #[arg(long, value_name = "NAME|INDEX")]
    variant: Option<String>,
    /// Cast shadows
    #[arg(long)]
    shadows: bool,
    /// Add a ground plane that catches shadows
    #[arg(long)]
    floor: bool,
    /// Darken the sky's light where the model blocks it
    #[arg(long)]
    ao: bool,
    /// Draw the edges of triangles
    #[arg(long)]
    wireframe: bool,
    /// Draw the X, Y and Z axes in red, green and blue
    #[arg(long)]
    axes: bool,
    /// The side of points [default: by their density]
    #[arg(long, value_name = "PIXELS", value_parser = parse::within(0.5..=64.0))]
    point_size: Option<f32>,
    #[command(flatten)]
    lights: LightFlags,
    #[command(flatten)]
    pipeline: PipelineFlags,
}

#[derive(Args)]
#[command(next_help_heading = "Pipeline")]
struct PipelineFlags {
    /// auto, avx512, avx2, neon or scalar; all give the same pixels
    #[arg(long, value_name = "LEVEL", default_value = "auto")]
    simd: Level,
    /// The most samples along a slanted texture, from 1 to 16
    #[arg(long, value_name = "N", default_value_t = Settings::default().anisotropy)]
    #[arg(value_parser = clap::value_parser!(u8).range(1..=16))]
    anisotropy: u8,
    /// Sample textures at full size only
    #[arg(long)]
    no_mipmaps: bool,
    /// Draw the backs of one-sided surfaces too
    #[arg(long)]
    no_culling: bool,
    /// Let later surfaces cover nearer ones
    #[arg(long)]
    no_depth_test: bool,
    /// Use the classic, less precise depth range
    #[arg(long)]
    no_reverse_z: bool,
}

impl LookFlags {
    pub fn settings(&self) -> Settings {
        let (lights, pipeline) = (&self.lights, &self.pipeline);
        Settings {
            shading: self.shading,
            background: self.background,
            tone_map: self.tonemap,
            exposure: self.exposure,
            antialiasing: self.aa,
            sky_rotation: (self.sky_rotation % std::f64::consts::TAU) as f32,
            sky_blur: self.sky_blur,
            shadows: self.shadows,
            ambient_occlusion: self.ao,
            floor: self.floor,
            wireframe: self.wireframe,
            axes: self.axes,
            point_size: self.point_size,
            image_light: !lights.no_sky_light,
            ambient: lights.ambient.unwrap_or_default(),
            lights: lights.all(),
            light_markers: lights.light_markers,
            anisotropy: pipeline.anisotropy,
            mipmaps: !pipeline.no_mipmaps,
            culling: !pipeline.no_culling,
            depth_test: !pipeline.no_depth_test,
            reverse_z: !pipeline.no_reverse_z,
        }
    }

    /// A folder with the name of an embedded sky is written `./studio`.
    pub fn sky(&self) -> Sky {
        match self.skybox.to_str() {
            Some("studio") => Sky::Studio,
            Some("outdoors") => Sky::Outdoors,
            _ => Sky::Path(self.skybox.clone()),
        }
    }

    pub fn variant(&self) -> Option<Choice> {
        self.variant.as_deref().map(Choice::from)
    }

    pub fn simd(&self) -> Level {
        self.pipeline.simd
    }
}

fn background(text: &str) -> Parsed<Background> {
    match text {
        "skybox" => Ok(Background::Sky),
        "transparent" => Ok(Background::Transparent),
        _ => parse::colour(text)
            .map(Background::Color)
            .map_err(|_| "it must be skybox, transparent or a colour such as '#ff8800'".into()),
    }
}
