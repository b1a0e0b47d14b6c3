//! The light in a world, which is the same for every camera: lamps, shadows and occlusion.

use super::draw_list::DrawList;
use super::occlusion::OcclusionMaps;
use super::shadows::{MAX_CASTERS, Shadows};
use super::summary::Summary;
use super::view::Stage;
use super::{Request, Shading};
use crate::scene::Light;
use crate::shading::{SkyLight, StageLight, Uniforms};
use crate::{Error, Result};

/// Maps that are kept from frame to frame, until an object or their light changes.
#[derive(Default)]
pub(super) struct LightCache {
    lights: Vec<Light>,
    shadows: Shadows,
    occlusion: OcclusionMaps,
}

pub(super) struct Lighting<'a> {
    /// Whether or not it gives light.
    pub sky: SkyLight<'a>,
    lights: &'a [Light],
    /// Only the fields that are about light count.
    uniforms: Uniforms<'a>,
}

impl LightCache {
    pub fn update<'a>(
        &'a mut self,
        request: &Request<'a>,
        summary: &Summary,
        list: &mut DrawList,
    ) -> Result<Lighting<'a>> {
        let Self { lights, shadows, occlusion } = self;
        let (Request { world, settings, .. }, bounds) =
            (request, Stage::around(summary.sums.bounds));
        let in_bounds = |light: &Light| StageLight::new(light, bounds.centre, bounds.radius);
        lights.clear();
        let added = settings.lights.iter().copied().chain(world.lights().map(|(_, light)| light));
        lights.extend(added.map(|light| light.0).chain(summary.lights().copied()));
        lights.retain(|light| in_bounds(light).reaches_stage());

        let environment = request.sky.ok_or_else(|| Error::misuse("colour needs a sky"))?;
        let rotation = glam::Vec2::from_angle(settings.sky_rotation);
        let sky = SkyLight { environment, rotation, shadow: None };
        let mut uniforms = Uniforms {
            sky: settings.image_light.then_some(sky),
            ambient: settings.ambient,
            ..Uniforms::DARK
        };
        let is_lit = matches!(settings.shading, Shading::Pbr | Shading::Phong);
        if (is_lit || settings.shading == Shading::Occlusion) && settings.ambient_occlusion {
            uniforms.occlusion = Some(occlusion.update((world, summary), &uniforms, list)?);
        }
        if is_lit && settings.shadows {
            // Ambient occlusion already holds all of the sky's shadows.
            let key = uniforms.sky.as_mut().filter(|_| !settings.ambient_occlusion);
            let lamps = lights.iter().take(MAX_CASTERS).map(|light| in_bounds(light).place);
            let sun = key.as_ref().map(|sky| sky.key().toward.extend(0.0));
            uniforms.shadows =
                shadows.update((world, summary), sun.into_iter().chain(lamps), list)?;
            if let Some(sky) = key {
                sky.shadow = uniforms.shadows.split_off_first();
            }
        }
        Ok(Lighting { sky, lights, uniforms })
    }
}

impl Lighting<'_> {
    /// Adds the light to one camera's uniforms. `placed` is memory for the lamps on its stage.
    pub fn light_up<'a>(
        &'a self,
        uniforms: Uniforms<'a>,
        stage: &Stage,
        placed: &'a mut Vec<StageLight>,
    ) -> Uniforms<'a> {
        placed.clear();
        placed.extend(self.lights.iter().map(|l| StageLight::new(l, stage.centre, stage.radius)));
        let Uniforms { sky, ambient, shadows, occlusion, .. } = self.uniforms;
        Uniforms { sky, ambient, lights: placed, shadows, occlusion, ..uniforms }
    }
}
