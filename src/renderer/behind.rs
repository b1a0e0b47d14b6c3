//! Drawing the picture that transmissive surfaces look through to.

use glam::UVec2;

use super::canvas::Canvas;
use super::content::{Content, Selection};
use super::{Background, ToneMap};
use crate::Result;
use crate::color::linear_from_srgb8;
use crate::pipeline::Pass;
use crate::shading::{Behind, Frame, SkyLight};
use crate::target::{Format, Target};
use crate::texture::Texture;

/// The picture's longest side.
const MAX_SIZE: u32 = 1536;

/// The picture as drawn and as sampled.
#[derive(Default)]
pub(super) struct BehindGlass(Option<(Target, Texture)>);

impl BehindGlass {
    /// Draws all but the transmissive surfaces in scene light.
    pub fn update(
        &mut self,
        content: &Content,
        sky: &SkyLight,
        canvas: &mut Canvas,
    ) -> Result<Behind<'_>> {
        let mut view = *content.view;
        view.size = (view.size / view.size.max_element().div_ceil(MAX_SIZE)).max(UVec2::ONE);
        let UVec2 { x: width, y: height } = view.size;
        let (target, picture) = match self.0.take().filter(|(_, kept)| kept.size() == view.size) {
            Some(kept) => self.0.insert(kept),
            None => self.0.insert((
                Target::with_format(width, height, Format::Float)?,
                Texture::new(width, height, Format::Float)?,
            )),
        };
        let frame = Frame { tone_map: ToneMap::None, exposure: 1.0, ..*content.frame };
        let content = Content {
            selection: Selection::NotTransmissive,
            view: &view,
            frame: &frame,
            ..*content
        };
        let backdrop = content.backdrop(sky);
        let pass = match content.settings.background {
            // The glass will be exposed, and the colour beside it will not.
            Background::Color(color) => {
                let light = linear_from_srgb8(color) / content.settings.exposure.max(1e-6);
                Pass::new().clear_color(light.extend(1.0))
            }
            // Glass in front of nothing shows the sky.
            Background::Sky | Background::Transparent => Pass::new().backdrop(&backdrop),
        };
        canvas.draw(&content, pass, target)?;
        picture.copy_from(target, 0, canvas.pipeline.pool())?;
        picture.make_mipmaps(canvas.pipeline.pool());
        let (stage_to_clip, stage_radius) =
            (view.stage_to_clip.as_mat4(), content.stage.radius as f32);
        Ok(Behind { picture, stage_to_clip, stage_radius })
    }
}
