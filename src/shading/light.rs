//! Directional, point and spot lights, as `KHR_lights_punctual` defines them.

use std::ops::Range;

use super::surface::Surface;
use super::{MaterialShader, Uniforms};
use crate::math::{Simd, Vec3};
use crate::scene::{Light, LightKind};
use crate::shader::Batch;
use crate::simd::{Stack, outlined};

/// A light in stage space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StageLight {
    /// A position if w is 1; for a directional light, the direction to it, with w 0.
    pub place: glam::Vec4,
    /// The irradiance at a distance of 1.
    intensity: glam::Vec3,
    inverse_range_squared: f32,
    /// Its dot product with the direction to the light, extended by 1, is the spot's fall-off.
    cone: glam::Vec4,
}

impl StageLight {
    /// Moves a light to the stage with this centre and radius.
    pub fn new(light: &Light, centre: glam::DVec3, radius: f64) -> Self {
        let toward = -light.direction.as_vec3();
        let distant = Self { intensity: light.intensity, ..Self::distant(toward) };
        let cone = match light.kind {
            LightKind::Directional => return distant,
            LightKind::Point => glam::Vec4::W,
            LightKind::Spot { inner, outer } => {
                let (inner, outer) = (libm::cosf(inner), libm::cosf(outer));
                toward.extend(-outer) / (inner - outer).max(1e-3)
            }
        };
        let inverse_range = (radius / f64::from(light.range)) as f32;
        Self {
            place: ((light.position - centre) / radius).as_vec3().extend(1.0),
            intensity: (light.intensity.as_dvec3() / (radius * radius)).as_vec3(),
            inverse_range_squared: inverse_range * inverse_range,
            cone,
        }
    }

    /// False for a light so far away that the square of its distance overflows.
    pub fn reaches_stage(&self) -> bool {
        self.place.truncate().length_squared().is_finite()
    }

    fn distant(toward: glam::Vec3) -> Self {
        Self {
            place: toward.extend(0.0),
            intensity: glam::Vec3::ONE,
            inverse_range_squared: 0.0,
            cone: glam::Vec4::W,
        }
    }
}

/// The lights that may reach a batch of fragments, in their order.
pub struct NearLights {
    listed: Stack<usize, { Self::ROOM }>,
    /// Those that were not looked at, for lack of room.
    rest: Range<usize>,
}

impl NearLights {
    const ROOM: usize = 64;

    #[inline(always)]
    pub fn all(lights: &[StageLight]) -> Self {
        Self { listed: Stack::new(), rest: 0..lights.len() }
    }

    /// Leaves out those whose range ends before a box.
    #[inline(always)]
    fn reaching(lights: &[StageLight], [min, max]: [glam::Vec3; 2]) -> Self {
        let mut near = Self::all(lights);
        while near.listed.len() < Self::ROOM
            && let Some(number) = near.rest.next()
        {
            let place = lights[number].place.truncate();
            let distance_squared = place.max(min).min(max).distance_squared(place);
            let is_beyond = distance_squared * lights[number].inverse_range_squared > 1.001;
            if !is_beyond {
                near.listed.push(number);
            }
        }
        near
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.listed.len() + self.rest.len()
    }

    /// The number of the light at a place below [`len`](Self::len).
    #[inline(always)]
    pub fn number(&self, place: usize) -> usize {
        match self.listed.get(place) {
            Some(&number) => number,
            None => self.rest.start + place - self.listed.len(),
        }
    }
}

impl MaterialShader<'_> {
    /// Culls the lights against the box around a batch.
    #[inline(always)]
    pub(super) fn near_lights<S: Simd>(&self, batch: &Batch<S, Self>) -> NearLights {
        /// Fewer are as quickly tried at each fragment.
        const FEWEST: usize = 3;
        let lights = self.frame.lights;
        if lights.len() < FEWEST {
            return NearLights::all(lights);
        }
        outlined!(S, {
            let (mut min, mut max) = (Vec3::<S>::splat(f32::MAX), Vec3::<S>::splat(f32::MIN));
            for index in 0..batch.len() {
                let position = self.stage_position(&batch.fragment(index));
                (min, max) = (position.min(min), position.max(max));
            }
            let min = glam::vec3(min.x.min_lane(), min.y.min_lane(), min.z.min_lane());
            let max = -glam::vec3((-max.x).min_lane(), (-max.y).min_lane(), (-max.z).min_lane());
            NearLights::reaching(lights, [min, max])
        })
    }
}

impl Uniforms<'_> {
    /// The direction to one of the lights, and its irradiance on a surface that faces it, less its
    /// shadow. `None` if it reaches no lane.
    #[inline(always)]
    pub(super) fn incoming<S: Simd>(
        &self,
        number: usize,
        surface: &Surface<S>,
    ) -> Option<(Vec3<S>, Vec3<S>)> {
        let light = &self.lights[number];
        let offset = surface.position.mul_add(-light.place.w, light.place.truncate());
        let distance_squared = offset.dot(offset).max(1e-12);
        let reach = distance_squared * light.inverse_range_squared;
        if !reach.lt(1.0).any() {
            return None;
        }
        let inverse_distance = distance_squared.inverse_sqrt();
        let toward = offset * inverse_distance;
        let spot = toward.extend(1.0).dot(light.cone).saturate();
        let mut strength =
            (1.0 - reach * reach).max(0.0) * (spot * inverse_distance) * (spot * inverse_distance);
        if !strength.gt(0.0).any() {
            return None;
        }
        if let Some(shadow) = self.shadows.get(number) {
            strength *= shadow.visibility(surface.position, surface.geometric_normal);
        }
        Some((toward, Vec3::splat(light.intensity) * strength))
    }
}
