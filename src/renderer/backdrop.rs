//! What is behind the objects: the sky, a colour, an image or nothing.

use glam::UVec2;
use image::imageops::FilterType;

use super::view::View;
use super::{Background, Settings, Shading};
use crate::Result;
use crate::color::linear_from_srgb8;
use crate::math::{Simd, Vec2, Vec4};
use crate::pipeline::Pass;
use crate::scene::Image;
use crate::shader::ScreenShader;
use crate::shading::{SkyLight, SkyShader, Uniforms};
use crate::target::Target;

/// The background image, scaled and cropped to cover a picture.
#[derive(Default)]
pub(super) struct FittedImage(Option<(Image, Target)>);

impl FittedImage {
    pub fn update(&mut self, image: Option<&Image>, UVec2 { x, y }: UVec2) -> Result<()> {
        self.0.take_if(|(kept, fitted)| {
            (Some(&*kept), fitted.width(), fitted.height()) != (image, x, y)
        });
        if let (None, Some(image)) = (&self.0, image) {
            let mut fitted = Target::new(x, y)?;
            let pixels = image.pixels().resize_to_fill(x, y, FilterType::CatmullRom).into_rgba8();
            bytemuck::cast_slice_mut(&mut fitted.color).copy_from_slice(&pixels);
            self.0 = Some((image.clone(), fitted));
        }
        Ok(())
    }
}

/// The shaders that a pass can start from.
pub(super) struct Backdrop<'a> {
    background: Background,
    sky: SkyShader<'a>,
    image: Option<ImageShader<'a>>,
    /// A factor on a colour or an image, which otherwise come out as they are given.
    gain: f32,
}

impl<'a> Backdrop<'a> {
    pub fn new(
        settings: &Settings,
        (sky, FittedImage(image)): (&SkyLight<'a>, &'a FittedImage),
        (view, uniforms): (&View, &'a Uniforms),
        gain: f32,
    ) -> Self {
        let shader = |(_, pixels): &'a (_, Target)| {
            let size = UVec2::new(pixels.width(), pixels.height());
            ImageShader { pixels, step: size.as_vec2() / view.size.as_vec2(), gain }
        };
        let sky = SkyShader::new(sky, view.rays(), settings.sky_blur, uniforms);
        if settings.shading == Shading::Overdraw {
            return Self { background: Background::Color([0; 3]), sky, image: None, gain };
        }
        Self { background: settings.background, sky, image: image.as_ref().map(shader), gain }
    }

    /// A pass that starts from the background.
    pub fn pass(&self) -> Pass<'_> {
        match (&self.image, self.background) {
            (Some(image), _) => Pass::new().backdrop(image).straight_alpha(true),
            (None, Background::Sky) => self.sky_pass(),
            (None, Background::Transparent) => Pass::new().straight_alpha(true),
            (None, Background::Color(color)) => {
                Pass::new().clear_color((linear_from_srgb8(color) * self.gain).extend(1.0))
            }
        }
    }

    /// The same, but with the sky in place of nothing.
    pub fn opaque_pass(&self) -> Pass<'_> {
        let is_nothing = self.image.is_none() && self.background == Background::Transparent;
        if is_nothing { self.sky_pass() } else { self.pass() }
    }

    fn sky_pass(&self) -> Pass<'_> {
        Pass::new().backdrop(&self.sky).coarse_backdrop(self.sky.is_magnified())
    }
}

struct ImageShader<'a> {
    pixels: &'a Target,
    /// How many of the image's pixels one pixel of the pass spans.
    step: glam::Vec2,
    gain: f32,
}

impl ScreenShader for ImageShader<'_> {
    #[inline(always)]
    fn color<S: Simd>(&self, pixel: Vec2<S>) -> Vec4<S> {
        let place = pixel * self.step;
        let color = self.pixels.fetch(place.x.to_i32(), place.y.to_i32());
        (color.xyz() * (color.w * self.gain)).extend(color.w)
    }
}
