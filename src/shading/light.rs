//! Directional, point and spot lights, as `KHR_lights_punctual` defines them.

use super::Uniforms;
use super::surface::Surface;
use crate::math::{Simd, Vec3};
use crate::scene::{Light, LightKind};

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
        let toward = offset / distance_squared.sqrt();
        let reach = distance_squared * light.inverse_range_squared;
        let spot = toward.extend(1.0).dot(light.cone).saturate();
        let mut strength = (1.0 - reach * reach).max(0.0) * spot * spot / distance_squared;
        if !strength.gt(0.0).any() {
            return None;
        }
        if let Some(shadow) = self.shadows.get(number) {
            strength *= shadow.visibility(surface.position, surface.geometric_normal);
        }
        Some((toward, Vec3::splat(light.intensity) * strength))
    }
}
