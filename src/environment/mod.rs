//! The surroundings that light a model and fill the background.

mod glossy;
pub(crate) mod image;
mod irradiance;
mod patches;
mod prefilter;
mod resample;
mod shared_exponent;
mod sphere_map;
mod summed;
#[cfg(test)]
mod tests;

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

pub(crate) use self::glossy::GlossyMap;
pub use self::image::SkyImage;
use self::irradiance::Irradiance;
pub(crate) use self::patches::{SkyPatch, SkyPatches};
pub(crate) use self::prefilter::KeyLight;
use self::prefilter::Prefiltered;
pub(crate) use self::prefilter::{ggx_half_vector, hammersley};
use self::sphere_map::Field;
pub(crate) use self::sphere_map::{SphereMap, fold};
use crate::math::{F32, Simd, Vec3};
use crate::pool::Pool;
use crate::simd::{Level, Widen};

/// A skybox, prepared for lighting: sharp, and blurred for every roughness.
///
/// Preparing takes some tens of milliseconds, so keep one for as many pictures as use it.
#[derive(Clone)]
pub struct Environment {
    pub(crate) sharp: SphereMap,
    pub(crate) glossy: GlossyMap,
    irradiance: Irradiance,
    key: KeyLight,
    /// Made when the sky first casts shadows.
    patches: OnceLock<SkyPatches>,
    /// Tells skies apart in caches. Only clones share one.
    pub(crate) serial: u64,
}

impl Environment {
    /// Prepares a decoded skybox.
    pub fn new(image: &SkyImage, pool: &Pool) -> Self {
        let sharp = resample::resample(&image.0, pool);
        let Prefiltered { glossy, irradiance, key } = prefilter::prefilter(&sharp, pool);
        static SERIAL: AtomicU64 = AtomicU64::new(0);
        Self {
            sharp,
            glossy,
            irradiance,
            key,
            patches: OnceLock::new(),
            serial: SERIAL.fetch_add(1, Ordering::Relaxed),
        }
    }

    /// The same linear light from every direction.
    pub fn uniform(light: glam::Vec3, pool: &Pool) -> Self {
        let light = light.max(glam::Vec3::ZERO).min(glam::Vec3::splat(f32::MAX));
        let panorama = ::image::Rgb32FImage::from_pixel(2, 1, light.to_array().into());
        Self::new(&SkyImage(image::Projection::Panorama(panorama.into())), pool)
    }

    /// The light that arrives from a direction of any length.
    #[inline(always)]
    pub fn sky<S: Simd>(&self, direction: Vec3<S>) -> Vec3<S> {
        self.sharp.light(fold(direction))
    }

    /// The light from around a direction, weighted by the GGX lobe of a perceptual `roughness`.
    #[inline(always)]
    pub fn radiance<S: Simd>(&self, direction: Vec3<S>, roughness: impl Widen<F32<S>>) -> Vec3<S> {
        self.glossy.read(&self.glossy.aim(fold(direction), roughness.widen()))
    }

    /// What a white matte surface with this unit normal gives off: its irradiance over π.
    #[inline(always)]
    pub fn diffuse<S: Simd>(&self, normal: Vec3<S>) -> Vec3<S> {
        self.irradiance.at(normal)
    }

    pub(crate) fn key(&self) -> KeyLight {
        self.key
    }

    pub(crate) fn patches(&self, level: Level) -> &SkyPatches {
        self.patches.get_or_init(|| SkyPatches::new(self, level))
    }
}

impl std::fmt::Debug for Environment {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Environment").field("key", &self.key).finish_non_exhaustive()
    }
}
