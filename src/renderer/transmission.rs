//! Drawing the picture that transmissive surfaces look through to.

use glam::UVec2;

use super::ToneMap;
use super::backdrop::{Backdrop, FittedImage};
use super::draw_list::DrawList;
use super::pass::{Selection, WorldPass};
use crate::Result;
use crate::shading::{SkyLight, TransmissionMap, Uniforms};
use crate::target::{Format, Target};
use crate::texture::Texture;

/// The picture's longest side.
const MAX_SIZE: u32 = 1536;

/// The picture as drawn and as sampled.
#[derive(Default)]
pub(super) struct TransmissionBuffer(Option<(Target, Texture)>);

impl TransmissionBuffer {
    /// Draws all but the transmissive surfaces in scene light.
    pub fn update(
        &mut self,
        what: &WorldPass,
        background: (&SkyLight, &FittedImage),
        list: &mut DrawList,
    ) -> Result<TransmissionMap<'_>> {
        let mut view = *what.view;
        view.size = (view.size / view.size.max_element().div_ceil(MAX_SIZE)).max(UVec2::ONE);
        let UVec2 { x: width, y: height } = view.size;
        let (target, picture) = match self.0.take().filter(|(_, kept)| kept.size() == view.size) {
            Some(kept) => self.0.insert(kept),
            None => self.0.insert((
                Target::with_format(width, height, Format::Float)?,
                Texture::new(width, height, Format::Float)?,
            )),
        };
        let uniforms =
            Uniforms { tone_map: ToneMap::None, exposure: 1.0, outputs: &[], ..*what.uniforms };
        // The glass will be exposed, and the colour or the image beside it will not.
        let gain = 1.0 / what.uniforms.exposure.max(1e-6);
        let backdrop = Backdrop::new(what.settings, background, (&view, &uniforms), gain);
        let selection = Selection::NotTransmissive;
        let what = WorldPass { selection, view: &view, uniforms: &uniforms, ..*what };
        list.draw(&what, backdrop.opaque_pass(), &mut [target.into()])?;

        picture.copy_from(target, 0, list.pipeline.pool())?;
        picture.make_mipmaps(list.pipeline.pool());
        let (stage_to_clip, stage_radius) =
            (view.stage_to_clip.as_mat4(), view.stage.radius as f32);
        Ok(TransmissionMap { picture, stage_to_clip, stage_radius })
    }
}
