//! The light in a world: what all cameras share of it, and what each adds for its own view.

use arrayvec::ArrayVec;

use super::draw_list::DrawList;
use super::floor::{Floor, floor_light};
use super::occlusion::{CameraProbes, OcclusionMaps};
use super::radiosity;
use super::shadows::{Cascades, Caster, MAX_CASTERS, Shadows};
use super::summary::Summary;
use super::surfels::Surfels;
use super::view::{Stage, View, power_of_two_above};
use super::{Request, Settings, Shading};
use crate::environment::{KeyLight, SkyPatch, SkyPatches};
use crate::scene::{Light, LightKind};
use crate::shading::{
    BounceGrid, FloorLight, KeyShadow, Occlusion, PatchMaps, Probes, Shadow, SkyLight, StageLight,
    Uniforms,
};
use crate::{Error, Result};

/// Large worlds get fewer patches of the sky, so that all their maps together draw about this many
/// triangles at most: for ambient occlusion, and for the floor alone.
const OCCLUSION_BUDGET: u64 = 36_000_000;
const FLOOR_BUDGET: u64 = 4_000_000;
/// The tangent of the widest light's angular radius. One map cannot stand for a wider one's views.
const WIDEST_LIGHT: f32 = 0.2;

/// Maps that are kept from frame to frame, until an object or their light changes.
#[derive(Default)]
pub(super) struct LightCache {
    lights: Vec<Light>,
    shadows: Shadows,
    occlusion: OcclusionMaps,
    floor: Floor,
    bounce: KeptBounce,
}

/// Bounced light, with all that it follows from.
#[derive(Default)]
struct KeptBounce {
    grid: BounceGrid,
    source: Option<BounceSource>,
    lights: Vec<StageLight>,
    casters: Vec<Caster>,
}

#[derive(Clone, Copy, PartialEq)]
struct BounceSource {
    /// Those of the occlusion maps, which follow the objects, and of the sky.
    revisions: [u64; 2],
    sky_rotation: f32,
    /// The settings that change the surfaces.
    clay: bool,
    culling: bool,
}

/// What is the same for every camera.
pub(super) struct Lighting<'a> {
    /// Whether or not it gives light.
    pub sky: SkyLight<'a>,
    /// Its middle, with the radius of the objects.
    pub floor: Option<Stage>,
    settings: &'a Settings,
    lights: &'a [Light],
    /// The first is that of `key`, if there is one.
    shadows: &'a Shadows,
    key: Option<Key>,
    occlusion: Option<(&'a PatchMaps, &'a BounceGrid)>,
    floor_probes: Option<&'a Probes>,
}

/// The part of the sky that gets a shadow map.
#[derive(Clone, Copy)]
struct Key {
    light: KeyLight,
    spread: f32,
    /// As in [`KeyShadow`].
    sunless: Option<glam::Vec3>,
}

impl Key {
    fn of(sky: &SkyLight, patches: &SkyPatches, ambient: glam::Vec3) -> Self {
        match patches.sun {
            Some(SkyPatch { toward, power, spread, .. }) => Self {
                light: KeyLight { toward: sky.in_world(toward), irradiance: power },
                spread,
                sunless: Some(2.0 * patches.mean + ambient),
            },
            None => Self { light: sky.key(), spread: patches.bright_spread, sunless: None },
        }
    }

    fn caster(&self) -> Caster {
        // A disc's radius is twice its spread.
        let size = (2.0 * self.spread).min(WIDEST_LIGHT).into();
        Caster { place: self.light.toward.as_dvec3().extend(0.0), size }
    }
}

fn caster(light: &Light, settings: &Settings, objects: &Stage) -> Caster {
    if light.kind == LightKind::Directional {
        let size = libm::tanf(settings.light_degrees.to_radians() / 2.0).into();
        Caster { place: (-light.direction).extend(0.0), size }
    } else {
        let size = settings.light_radius.unwrap_or(power_of_two_above(objects.radius) / 128.0);
        Caster { place: light.position.extend(1.0), size }
    }
}

impl LightCache {
    pub fn update<'a>(
        &'a mut self,
        request: &Request<'a>,
        summary: &Summary,
        list: &mut DrawList,
    ) -> Result<Lighting<'a>> {
        let Self { lights, shadows, occlusion, floor, bounce } = self;
        let (Request { world, settings, .. }, bounds) =
            (request, Stage::around(summary.sums.bounds));
        lights.clear();
        let added = settings.lights.iter().copied().chain(world.lights().map(|(_, light)| light));
        lights.extend(added.map(|light| light.0).chain(summary.lights(settings)));
        lights.retain(|light| StageLight::new(light, bounds.centre, bounds.radius).reaches_stage());
        let environment = request.sky.ok_or_else(|| Error::misuse("colour needs a sky"))?;
        let sky = SkyLight { environment, rotation: glam::Vec2::from_angle(settings.sky_rotation) };

        let is_lit = matches!(settings.shading, Shading::Pbr | Shading::Phong);
        let has_occlusion =
            settings.ambient_occlusion && (is_lit || settings.shading == Shading::Occlusion);
        let has_shadows = is_lit && (settings.shadows || settings.shadow_catcher && !has_occlusion);
        let floor_place = floor.place(request, summary, list.pipeline.pool());
        let (mut key, mut floor_probes) = (None, None);
        if has_shadows || has_occlusion {
            let patches = match settings.image_light {
                true => environment.patches(list.pipeline.simd()),
                false => SkyPatches::dark(),
            };
            // Ambient occlusion holds all of the sky's shadows but the sun's.
            key = Some(Key::of(&sky, patches, settings.ambient))
                .filter(|key| settings.image_light && (key.sunless.is_some() || !has_occlusion));

            let has_sky_light = settings.image_light || settings.ambient != glam::Vec3::ZERO;
            let shaded_floor = floor_place.filter(|_| has_sky_light);
            if has_occlusion || shaded_floor.is_some() {
                let triangles = summary.sums.totals.triangles.max(1);
                let count = match has_occlusion {
                    true => (OCCLUSION_BUDGET / triangles).max(64),
                    false => (FLOOR_BUDGET / triangles).min(64),
                };
                let patches = patches.at_most(count as usize).iter().map(|patch| SkyPatch {
                    toward: sky.in_world(patch.toward),
                    power: patch.power + settings.ambient * patch.solid_angle,
                    ..*patch
                });
                let needed = patches.filter(|patch| has_occlusion || patch.toward.y > 0.0);
                occlusion.update((request, summary), needed, list)?;
            }
            floor_probes =
                shaded_floor.map(|it| floor.trace(it, occlusion, &bounds, &list.pipeline));
        }
        let lamps = lights.iter().take(if has_shadows { MAX_CASTERS } else { 0 });
        let lamps = lamps.map(|light| caster(light, settings, &bounds));
        shadows.update((request, summary), key.iter().map(Key::caster).chain(lamps), list)?;

        let mut lighting = Lighting {
            sky,
            floor: floor_place,
            settings,
            lights,
            shadows,
            key,
            occlusion: None,
            floor_probes,
        };
        if has_occlusion {
            bounce.update(&lighting, (request, summary), occlusion, list)?;
            lighting.occlusion = Some((&occlusion.maps, &bounce.grid));
        }
        Ok(lighting)
    }
}

impl KeptBounce {
    fn update(
        &mut self,
        shared: &Lighting,
        objects @ (_, summary): (&Request, &Summary),
        maps: &OcclusionMaps,
        list: &DrawList,
    ) -> Result<()> {
        let Settings { sky_rotation, clay, culling, .. } = *shared.settings;
        let revisions = [maps.revision, shared.sky.environment.serial];
        let source = Some(BounceSource { revisions, sky_rotation, clay, culling });
        let sphere = Stage::around(summary.sums.bounds);
        if self.source == source
            && self.casters == shared.shadows.casters
            && shared.lights_on(sphere).eq(self.lights.iter().copied())
        {
            return Ok(());
        }
        let surfels = Surfels::new(objects, &list.pipeline)?;
        let (lights, cascades) =
            (Vec::from_iter(shared.lights_on(surfels.stage)), Cascades::default());
        let lighting =
            StageLighting::new(shared, &lights, cascades.placed(shared.shadows, surfels.stage));
        let uniforms = Uniforms { to_bounds: surfels.stage.to(&sphere), ..Uniforms::DARK };
        let uniforms = Uniforms { occlusion_strength: 1.0, ..lighting.light_up(uniforms) };
        radiosity::solve(
            &surfels,
            (&uniforms, &maps.maps, &sphere),
            &list.pipeline,
            &mut self.grid,
        );
        (self.source, self.lights) = (source, shared.lights_on(sphere).collect());
        self.casters.clone_from(&shared.shadows.casters);
        Ok(())
    }
}

impl Lighting<'_> {
    fn lights_on(&self, stage: Stage) -> impl Iterator<Item = StageLight> {
        self.lights.iter().map(move |light| StageLight::new(light, stage.centre, stage.radius))
    }
}

/// The working memory for the light of one camera.
#[derive(Default)]
pub(super) struct CameraLights {
    lights: Vec<StageLight>,
    cascades: Cascades,
    probes: CameraProbes,
}

/// The light on one camera's stage.
pub(super) struct StageLighting<'a> {
    shared: &'a Lighting<'a>,
    lights: &'a [StageLight],
    shadows: ArrayVec<Shadow<'a>, { MAX_CASTERS + 1 }>,
    key_shadow: Option<KeyShadow<'a>>,
    occlusion: Option<Occlusion<'a>>,
    floor: Option<FloorLight<'a>>,
}

impl CameraLights {
    /// `view` has reversed depths.
    pub fn update<'a>(
        &'a mut self,
        shared: &'a Lighting,
        objects: (&Request, &Summary),
        view: &View,
        list: &mut DrawList,
    ) -> Result<StageLighting<'a>> {
        let (Self { lights, cascades, probes }, stage) = (self, &view.stage);
        lights.clear();
        lights.extend(shared.lights_on(*stage));
        let shadows = cascades.update(shared.shadows, objects, view, list)?;
        let occlusion = shared.occlusion.map(|maps| probes.update(maps, objects, view, list));
        let floor =
            shared.floor_probes.zip(shared.floor).map(|(it, at)| floor_light(it, at, stage));
        let occlusion = occlusion.transpose()?;
        Ok(StageLighting { occlusion, floor, ..StageLighting::new(shared, lights, shadows) })
    }
}

impl<'a> StageLighting<'a> {
    /// With no probes. `shadows` are those of all the casters.
    fn new(
        shared: &'a Lighting,
        lights: &'a [StageLight],
        mut shadows: ArrayVec<Shadow<'a>, { MAX_CASTERS + 1 }>,
    ) -> Self {
        let key_shadow = shared.key.map(|Key { light, sunless, .. }| KeyShadow {
            shadow: shadows.remove(0),
            irradiance: light.irradiance,
            sunless,
        });
        Self { shared, lights, shadows, key_shadow, occlusion: None, floor: None }
    }

    /// Adds the light to the camera's uniforms.
    pub fn light_up(&'a self, uniforms: Uniforms<'a>) -> Uniforms<'a> {
        let settings = self.shared.settings;
        Uniforms {
            sky: settings.image_light.then_some(self.shared.sky),
            ambient: settings.ambient,
            lights: self.lights,
            shadows: &self.shadows,
            key_shadow: self.key_shadow.as_ref(),
            occlusion: self.occlusion.as_ref(),
            occlusion_strength: settings.occlusion_strength,
            floor: self.floor.as_ref(),
            fades_shadow: settings.fade_shadow,
            ..uniforms
        }
    }
}
