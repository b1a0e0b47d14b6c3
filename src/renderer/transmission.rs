//! Drawing the picture that transmissive surfaces look through to.

use glam::UVec2;

use super::ToneMap;
use super::backdrop::{Backdrop, FittedImage};
use super::draw_list::DrawList;
use super::pass::{Selection, WorldPass};
use crate::Result;
use crate::pipeline::Pass;
use crate::shading::{Peel, SkyLight, TransmissionMap, Uniforms};
use crate::target::{Format, Target};
use crate::texture::Texture;

/// The picture's longest side.
const MAX_SIZE: u32 = 1536;

/// The picture as drawn and as sampled, and the depths of the nearest transmissive surfaces.
#[derive(Default)]
pub(super) struct TransmissionBuffer(Option<(Target, Texture, Target)>);

impl TransmissionBuffer {
    /// Draws all but the nearest transmissive surfaces, in scene light. Those that it does draw
    /// look through to a first picture, which has none.
    pub fn update(
        &mut self,
        what: &WorldPass,
        background: (&SkyLight, &FittedImage),
        list: &mut DrawList,
    ) -> Result<TransmissionMap<'_>> {
        let mut view = *what.view;
        view.size = (view.size / view.size.max_element().div_ceil(MAX_SIZE)).max(UVec2::ONE);
        let UVec2 { x: width, y: height } = view.size;
        let (target, picture, nearest) =
            match self.0.take().filter(|(_, kept, _)| kept.size() == view.size) {
                Some(kept) => self.0.insert(kept),
                None => self.0.insert((
                    Target::with_format(width, height, Format::Float)?.with_depth(),
                    Texture::new(width, height, Format::Float)?,
                    Target::with_format(width, height, Format::Depth)?,
                )),
            };
        let uniforms = Uniforms {
            tone_map: ToneMap::None,
            exposure: 1.0,
            outputs: &[],
            pixels_per_clip: view.pixels_per_clip(),
            ..*what.uniforms
        };
        // The glass will be exposed, and the colour or the image beside it will not.
        let gain = 1.0 / what.uniforms.exposure.max(1e-6);
        let backdrop = Backdrop::new(what.settings, background, (&view, &uniforms), gain);
        let selection = Selection::NotTransmissive;
        let what =
            WorldPass { selection, view: &view, uniforms: &uniforms, last_draw: None, ..*what };
        list.draw(&what, backdrop.opaque_pass(), &mut [target.into()])?;
        picture.copy_from(target, 0, list.pipeline.pool())?;
        picture.make_mipmaps(list.pipeline.pool());

        let glass = WorldPass {
            selection: Selection::Transmissive,
            overlays: None,
            own_draws: &[],
            ..what
        };
        // Half a pixel's slope further away, so that a surface at a grazing angle peels itself too.
        let slope_bias = if view.reverse_z { -0.5 } else { 0.5 };
        let depths = WorldPass { uniforms: &Uniforms::DARK, slope_bias, ..glass };
        list.draw(&depths, Pass::new(), &mut [nearest.into()])?;

        let (stage_to_clip, stage_radius) =
            (view.stage_to_clip.as_mat4(), view.stage.radius as f32);
        let uniforms = &Uniforms {
            behind: Some(TransmissionMap { picture, stage_to_clip, stage_radius }),
            peel: Some(Peel { nearest, reverse_z: view.reverse_z }),
            ..uniforms
        };
        list.draw_over(
            &WorldPass { uniforms, ..glass },
            Pass::new().keep_color().keep_depth(),
            &mut [target.into()],
        )?;
        picture.copy_from(target, 0, list.pipeline.pool())?;
        picture.make_mipmaps(list.pipeline.pool());
        Ok(TransmissionMap { picture, stage_to_clip, stage_radius })
    }
}
