//! The surroundings that light a model and fill the background.

pub(crate) mod image;
mod prefilter;
mod resample;
mod shared_exponent;
mod sphere_map;
#[cfg(test)]
mod tests;

pub use self::image::SkyImage;
use self::prefilter::ROUGHNESS_STEPS;
pub(crate) use self::prefilter::{ggx_half_vector, hammersley};
use self::sphere_map::{SphereMap, fold};
use crate::math::{F32, Simd, Vec3};
use crate::pool::Pool;
use crate::simd::Widen;

/// A skybox, prepared for lighting: sharp, and blurred for every roughness.
///
/// Preparing takes some tens of milliseconds, so keep one for as many pictures as use it.
#[derive(Clone)]
pub struct Environment {
    sharp: SphereMap,
    /// From a mirror to full roughness in equal steps.
    blurred: SphereMap,
    key: KeyLight,
}

/// The sky's strongest light as a distant one, which is what casts its shadows.
#[derive(Clone, Copy, Debug)]
pub(crate) struct KeyLight {
    pub toward: glam::Vec3,
    /// On a surface that faces it.
    pub irradiance: glam::Vec3,
}

impl Environment {
    /// Prepares a decoded skybox.
    pub fn new(image: &SkyImage, pool: &Pool) -> Self {
        let sharp = resample::resample(&image.0, pool);
        let (blurred, key) = prefilter::prefilter(&sharp, pool);
        Self { sharp, blurred, key }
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
        self.sharp.sample(fold(direction), 0)
    }

    /// The light from around a direction, weighted by the GGX lobe of a perceptual `roughness`.
    #[inline(always)]
    pub fn radiance<S: Simd>(&self, direction: Vec3<S>, roughness: impl Widen<F32<S>>) -> Vec3<S> {
        let level = roughness.widen().saturate() * ROUGHNESS_STEPS as f32;
        self.blurred.sample_between(fold(direction), level)
    }

    /// What a white matte surface with this normal gives off: its irradiance over π.
    #[inline(always)]
    pub fn diffuse<S: Simd>(&self, normal: Vec3<S>) -> Vec3<S> {
        // At full roughness the GGX lobe is the cosine lobe.
        self.blurred.sample(fold(normal), ROUGHNESS_STEPS)
    }

    pub(crate) fn key(&self) -> KeyLight {
        self.key
    }
}

impl std::fmt::Debug for Environment {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Environment").field("key", &self.key).finish_non_exhaustive()
    }
}
