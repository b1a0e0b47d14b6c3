//! Drawing shadow maps that fit the model, and keeping them while nothing moves.

use glam::{DVec3, Vec4};

use super::draw_list::DrawList;
use super::summary::Summary;
use crate::Result;
use crate::camera::{Camera, Lens};
use crate::shading::{DepthMap, ShadowMap};
use crate::world::World;

/// How many lights cast shadows, besides the sky.
pub(super) const MAX_CASTERS: usize = 8;
/// Texels on a side: for a light outside the model, and for each face of one inside it.
const SIZE: u32 = 1024;
const FACE_SIZE: u32 = 768;
/// Views are wider than they must be by this factor, which leaves room for the filter.
const OVERSCAN: f64 = 1.01;
/// Pushes depths away from the light by this many texels' worth of slope.
const SLOPE_BIAS: f32 = -1.0;
const ALL_AROUND: [DVec3; 6] =
    [DVec3::X, DVec3::NEG_X, DVec3::Y, DVec3::NEG_Y, DVec3::Z, DVec3::NEG_Z];

#[derive(Default)]
pub(super) struct Shadows {
    maps: Vec<ShadowMap>,
    /// The revision of the world that each map shows, once it is complete.
    revisions: Vec<Option<u64>>,
}

impl Shadows {
    /// Gives one map for each light, given as [`ShadowMap::light`].
    pub fn update(
        &mut self,
        objects: (&World, &Summary),
        lights: impl Iterator<Item = Vec4> + Clone,
        list: &mut DrawList,
    ) -> Result<&[ShadowMap]> {
        let count = lights.clone().count();
        self.maps.resize_with(count, ShadowMap::default);
        self.revisions.resize(count, None);
        for ((map, revision), light) in self.maps.iter_mut().zip(&mut self.revisions).zip(lights) {
            if (map.light, *revision) != (light, Some(objects.1.revision)) {
                (map.light, *revision) = (light, None);
                draw_map(objects, map, list)?;
                *revision = Some(objects.1.revision);
            }
        }
        Ok(&self.maps)
    }
}

fn draw_map(objects: (&World, &Summary), map: &mut ShadowMap, list: &mut DrawList) -> Result<()> {
    let (place, is_distant) = (map.light.truncate().as_dvec3(), map.light.w == 0.0);
    let is_outside = is_distant || place.length() > 1.2;
    let (directions, size) =
        if is_outside { (&[-place][..], SIZE) } else { (&ALL_AROUND[..], FACE_SIZE) };
    let fits_model = is_outside && !is_distant;
    let reach = OVERSCAN / if fits_model { (place.length_squared() - 1.0).sqrt() } else { 1.0 };
    let (eye, lens) = if is_distant {
        (place * 2.0, Lens::Orthographic { height: 2.0 * reach })
    } else {
        (place, Lens::Perspective { vertical_angle: 2.0 * libm::atan(reach) })
    };

    map.texel = 2.0 * reach as f32 / size as f32;
    map.faces.truncate(directions.len());
    while map.faces.len() < directions.len() {
        map.faces.push(DepthMap::empty()?);
    }
    for (&direction, face) in directions.iter().zip(&mut map.faces) {
        face.depths.resize(size, size)?;
        list.draw_depths(objects, &Camera::look_at(eye, eye + direction, lens)?, SLOPE_BIAS, face)?;
    }
    Ok(())
}
