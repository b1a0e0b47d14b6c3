//! Drawing shadow maps that fit the model, and keeping them while nothing moves.

use glam::{DVec3, UVec2, Vec4};

use super::draw_list::{Content, DrawList, Selection};
use super::stage::{Stage, View};
use super::{Model, Settings};
use crate::Result;
use crate::camera::{Camera, Lens};
use crate::pipeline::{Pass, Pipeline};
use crate::shading::{Frame, Look, ShadowFace, ShadowMap};
use crate::target::{Format, Target};
use crate::texture::Texture;

/// How many lights cast shadows, besides the sky.
pub(super) const MAX_CASTERS: usize = 8;
/// Texels on a side: for a light outside the model, and for each face of one inside it.
const SIZE: u32 = 1024;
const FACE_SIZE: u32 = 768;
/// Pushes depths away from the light by this many texels' worth of slope.
const SLOPE_BIAS: f32 = -1.0;

#[derive(Default)]
pub(super) struct Shadows {
    pub maps: Vec<ShadowMap>,
    /// Of the model that the maps show.
    revision: u64,
}

impl Shadows {
    /// Makes one map for each light, given as [`ShadowMap::light`].
    pub fn update(
        &mut self,
        model: &Model,
        lights: impl Iterator<Item = Vec4>,
        (list, pipeline): (&mut DrawList, &mut Pipeline),
    ) -> Result<()> {
        if std::mem::replace(&mut self.revision, model.revision()) != model.revision() {
            self.maps.clear();
        }
        let mut count = 0;
        for light in lights {
            if self.maps.get(count).is_none_or(|map| map.light != light) {
                self.maps.truncate(count);
                self.maps.push(draw_map(model, light, list, pipeline)?);
            }
            count += 1;
        }
        self.maps.truncate(count);
        Ok(())
    }
}

fn draw_map(
    model: &Model,
    light: Vec4,
    list: &mut DrawList,
    pipeline: &mut Pipeline,
) -> Result<ShadowMap> {
    let (stage, place) = (Stage::around(model.pose().bounds()), light.truncate().as_dvec3());
    let outside = light.w == 0.0 || place.length() > 1.2;
    let (eye, lens, window) = match (light.w == 0.0, outside) {
        (true, _) => (place * 2.0, Lens::Orthographic { height: 2.02 }, 2.02),
        (false, true) => perspective(place, 1.01 / (place.length_squared() - 1.0).sqrt()),
        (false, false) => perspective(place, 1.0),
    };
    let all_around = [DVec3::X, DVec3::NEG_X, DVec3::Y, DVec3::NEG_Y, DVec3::Z, DVec3::NEG_Z];
    let (directions, size) =
        if outside { (&[-place][..], SIZE) } else { (&all_around[..], FACE_SIZE) };

    let mut target = Target::with_format(size, size, Format::Depth)?;
    let settings = Settings { culling: false, ..Settings::default() };
    let frame = Frame { look: Look::Truth, ..Frame::UNLIT };
    let mut faces = Vec::new();
    for &direction in directions {
        // The camera is placed in stage space already.
        let unit = Stage { centre: DVec3::ZERO, radius: 1.0 };
        let view = View::new(
            &Camera::look_at(eye, eye + direction, lens)?,
            &unit,
            UVec2::splat(size),
            true,
        );
        let content = Content {
            model,
            props: None,
            selection: Selection::Solid,
            stage,
            view: &view,
            frame: &frame,
            settings: &settings,
            slope_bias: SLOPE_BIAS,
        };
        list.render(&content, Pass::new(), pipeline, &mut target)?;
        let mut depths = Texture::new(size, size, Format::Depth)?;
        depths.copy_from(&target, 0, pipeline.pool())?;
        faces.push(ShadowFace { stage_to_clip: view.stage_to_clip.as_mat4(), depths });
    }
    Ok(ShadowMap { faces, light, texel: window as f32 / size as f32 })
}

/// The eye, the lens and its window's side for a cone with this tangent of its half angle.
fn perspective(eye: DVec3, tangent: f64) -> (DVec3, Lens, f64) {
    (eye, Lens::Perspective { vertical_angle: 2.0 * libm::atan(tangent) }, 2.0 * tangent)
}
