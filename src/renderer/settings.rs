//! Everything about a picture other than its model, sky, camera and size.

use super::{Antialiasing, Light, ToneMap};
use crate::color::linear_from_srgb8;
use crate::pipeline::Pass;
use crate::shader::ScreenShader;
use crate::{Error, Result};

/// How surfaces are coloured.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Shading {
    /// The glTF material with all its extensions.
    #[default]
    Pbr,
    /// Blinn-Phong.
    Phong,
    /// The base colour alone.
    Unlit,
    /// World-space normals, with -1 to 1 as 0 to 255.
    Normals,
}

/// What is behind the model. It never changes how the model is lit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Background {
    /// The environment, tone mapped like the model.
    #[default]
    Sky,
    /// Nothing. The picture then has straight alpha.
    Transparent,
    /// An sRGB colour, which comes out as it is given.
    Color([u8; 3]),
}

impl Background {
    /// A pass that starts from this background.
    pub(super) fn pass(self, sky: &impl ScreenShader) -> Pass<'_> {
        match self {
            Self::Sky => Pass::new().backdrop(sky),
            Self::Transparent => Pass::new().straight_alpha(true),
            Self::Color(color) => Pass::new().clear_color(linear_from_srgb8(color).extend(1.0)),
        }
    }
}

/// How to draw. Start from the [`Default`] and change fields.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// How surfaces are coloured.
    pub shading: Shading,
    /// What is behind the model.
    pub background: Background,
    /// Use [`ToneMap::None`] with a float target to get the scene's own light.
    pub tone_map: ToneMap,
    /// A factor on all light, before tone mapping. Default 1.
    pub exposure: f32,
    /// Default 4× MSAA.
    pub antialiasing: Antialiasing,
    /// Whether the environment lights the model. Default on.
    pub image_light: bool,
    /// Turns the environment about +Y, in radians.
    pub sky_rotation: f32,
    /// Blurs the environment as a background, from 0 to 1.
    pub sky_blur: f32,
    /// Linear light that arrives equally from everywhere. Default none.
    pub ambient: glam::Vec3,
    /// Lights besides the model's own.
    pub lights: Vec<Light>,
    /// Draws a dot at each point or spot light in [`lights`](Self::lights).
    pub light_markers: bool,
    /// Shadows of the environment's brightest part, and of the first eight lights.
    pub shadows: bool,
    /// Darkens the environment's light and the ambient light where the model blocks them. These
    /// soft shadows take the place of the one that [`shadows`](Self::shadows) gives the environment.
    pub ambient_occlusion: bool,
    /// A ground plane under the model, which catches shadows.
    pub floor: bool,
    /// Draws the edges of triangles instead of their insides.
    pub wireframe: bool,
    /// Draws the world's X, Y and Z axes in red, green and blue.
    pub axes: bool,
    /// The side of points in pixels. By default it follows from how dense they are.
    pub point_size: Option<f32>,
    /// Whether textures use their mipmaps. Default on.
    pub mipmaps: bool,
    /// The most samples along a slanted texture, from 1, the default, to 16.
    pub anisotropy: u8,
    /// Whether the backs of one-sided materials are left out. Default on.
    pub culling: bool,
    /// Whether nearer surfaces hide further ones. Default on.
    pub depth_test: bool,
    /// Whether depth runs from 1 at the eye to 0 far away, which is far more precise. Default on.
    pub reverse_z: bool,
}

impl Settings {
    pub(super) fn check(&self) -> Result<()> {
        let is_amount = |value: f32| (0.0..f32::INFINITY).contains(&value);
        let rules = [
            (is_amount(self.exposure), "exposure must be finite and not negative"),
            (
                self.ambient.to_array().into_iter().all(is_amount),
                "ambient must be finite and not negative",
            ),
            (self.sky_rotation.is_finite(), "sky_rotation must be finite"),
            ((0.0..=1.0).contains(&self.sky_blur), "sky_blur must be from 0 to 1"),
            ((1..=16).contains(&self.anisotropy), "anisotropy must be from 1 to 16"),
        ];
        rules
            .into_iter()
            .try_for_each(|(holds, rule)| holds.then_some(()).ok_or_else(|| Error::misuse(rule)))
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            shading: Shading::default(),
            background: Background::default(),
            tone_map: ToneMap::default(),
            exposure: 1.0,
            antialiasing: Antialiasing::Msaa4,
            image_light: true,
            sky_rotation: 0.0,
            sky_blur: 0.0,
            ambient: glam::Vec3::ZERO,
            lights: Vec::new(),
            light_markers: false,
            shadows: false,
            ambient_occlusion: false,
            floor: false,
            wireframe: false,
            axes: false,
            point_size: None,
            mipmaps: true,
            anisotropy: 1,
            culling: true,
            depth_test: true,
            reverse_z: true,
        }
    }
}
