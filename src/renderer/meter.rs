//! Automatic exposure.
//!
//! Like a photographer's incident meter, it measures the light that falls on the objects, and not
//! what they reflect, so that black things stay black and white things white. It reads small
//! pictures from cameras of its own, with the models at rest and the sky unturned. So the result
//! holds still over views, turntables and animations, and owes nothing to an earlier frame.

use glam::{DVec3, Vec3, Vec4};

use super::view::Stage;
use super::{
    Antialiasing, Background, Buffers, Light, OutputKind, Renderer, Request, Settings, ToneMap,
};
use crate::Result;
use crate::camera::{Camera, Lens};
use crate::scene::Bounds;

/// The side of the meter's pictures.
const SIDE: u32 = 32;
/// What even a black surface reflects.
const LEAST_ALBEDO: f32 = 0.04;
/// A picture is exposed by no more than this factor, either way.
const MOST_GAIN: f32 = 65_536.0;
/// From how many of the meter's pixels inside the objects' box they must show, to be a room.
const ENCLOSED: f32 = 0.6;

/// Exposures that bring the well-lit parts of a world to full light.
#[derive(Clone, Copy)]
pub(super) struct Reading {
    outside: f32,
    /// A room is far darker than its outer walls, so a camera within these bounds has its own.
    inside: Option<(Bounds, f32)>,
}

impl Reading {
    pub const NONE: Self = Self { outside: 1.0, inside: None };

    pub fn exposure_at(&self, eye: DVec3) -> f32 {
        let around_eye = self.inside.filter(|(room, _)| eye == eye.max(room.min).min(room.max));
        around_eye.map_or(self.outside, |(_, exposure)| exposure)
    }
}

/// A reading, and all that it was taken of.
pub(super) struct Meter {
    reading: Reading,
    /// The world's revision and the sky's serial number.
    subject: (u64, Option<u64>),
    lights: Vec<Light>,
    settings: Settings,
}

impl Renderer {
    pub(super) fn meter(&mut self, request: &Request) -> Result<Reading> {
        let Request { world, settings, sky, .. } = *request;
        let subject = (world.revision(), sky.map(|sky| sky.serial));
        let lights = || world.lights().map(|(_, light)| light);
        if let Some(kept) = &mut self.meter {
            kept.settings.sky_rotation = settings.sky_rotation;
            if (kept.subject, &kept.settings) == (subject, settings)
                && lights().eq(kept.lights.iter().copied())
            {
                return Ok(kept.reading);
            }
        }
        let (reading, settings) = (self.take_reading(request)?, settings.clone());
        self.meter = Some(Meter { reading, subject, lights: lights().collect(), settings });
        Ok(reading)
    }

    fn take_reading(&mut self, request: &Request) -> Result<Reading> {
        let pool = self.pipeline().pool().clone();
        let world = request.world.with_models(&pool, |model, _| {
            let mut model = model.clone();
            model.set_time(None, &pool).map(|()| model)
        })?;
        let settings = Settings {
            auto_exposure: false,
            exposure: 1.0,
            exposure_guard: request.settings.is_guarded(),
            tone_map: ToneMap::None,
            antialiasing: Antialiasing::None,
            background: Background::Transparent,
            background_image: None,
            sky_rotation: 0.0,
            edges: false,
            pixel_ratio: 1.0,
            ..request.settings.clone()
        };
        let (sky, progress) = (request.sky, request.progress);
        let request = Request { sky, progress, ..Request::new(&world, &settings) };
        let bounds = world.rest_bounds();
        let Stage { centre, radius } = Stage::around(bounds);
        let sides = || DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);

        // Tilted, so that no wall of a box is seen edge-on.
        let tilt = glam::DMat3::from_axis_angle(DVec3::ONE.normalize(), 0.5);
        let lens = Lens::Orthographic { height: 2.0 * radius };
        let outer =
            sides().map(|to| Camera::look_at(centre + tilt * to * 2.0 * radius, centre, lens));
        let outside = exposure_for(self.light_levels(&request, outer)?);

        // Each from a place of its own, since any one place may be inside a pillar.
        let lens = Lens::Perspective { vertical_angle: std::f64::consts::FRAC_PI_2 };
        let inner = sides().map(|to| {
            let eye = centre - tilt * to * bounds.size() / 4.0;
            Camera::look_at(eye, eye + to * radius, lens)
        });
        let levels = self.light_levels(&request, inner)?;
        let is_room = levels.len() as f32 >= ENCLOSED * (6 * SIDE * SIDE) as f32;
        Ok(Reading { outside, inside: is_room.then(|| (bounds, exposure_for(levels))) })
    }

    /// How brightly each surface that the cameras see is lit: 1 under a uniform sky of 1.
    fn light_levels(
        &mut self,
        request: &Request,
        cameras: impl Iterator<Item = Result<Camera>>,
    ) -> Result<Vec<f32>> {
        // There is no camera for a world with no size or place to speak of.
        let cameras = Vec::from_iter(cameras.flatten());
        let count = cameras.len() * (SIDE * SIDE) as usize;
        let (mut colors, mut albedos) = (vec![Vec4::ZERO; count], vec![Vec3::ZERO; count]);
        let mut depths = vec![0.0f32; count];
        let buffers = Buffers::new(SIDE, SIDE)?.with_float_color(&mut colors)?;
        let buffers =
            buffers.with(OutputKind::Albedo, &mut albedos)?.with(OutputKind::Depth, &mut depths)?;
        self.render_many(request, &cameras, buffers)?;
        let level = |pixel: usize| {
            colors[pixel].truncate().max_element() / albedos[pixel].max_element().max(LEAST_ALBEDO)
        };
        Ok((0..count).filter(|&pixel| depths[pixel] > 0.0).map(level).collect())
    }
}

/// The shade is left out, and so are highlights and what glows.
fn exposure_for(mut levels: Vec<f32>) -> f32 {
    levels.retain(|&level| level > 0.0);
    levels.sort_by(f32::total_cmp);
    let lit = &levels[levels.len() / 2..(9 * levels.len()).div_ceil(10)];
    let exposure = lit.len() as f32 / lit.iter().sum::<f32>();
    if exposure.is_nan() { 1.0 } else { exposure.clamp(1.0 / MOST_GAIN, MOST_GAIN) }
}
