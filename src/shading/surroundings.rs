//! What the objects around a point do to the sky's light there: they hide some, and bounce some.

use std::f32::consts::PI;

use super::bounce::{Bounce, guess_bounce};
use super::maps::{CORE_VALUES, MapValues};
use super::material::{MaterialShader, Pixels};
use super::occlusion::SkyView;
use super::surface::Surface;
use super::{Shadow, Uniforms};
use crate::color::luminance;
use crate::math::{F32, Simd, Vec2, Vec3, Vec4};
use crate::scene::Map;
use crate::simd::outlined;

/// The shadow of the sky's sun or, if it has none, of its brightest part.
pub struct KeyShadow<'a> {
    pub shadow: Shadow<'a>,
    /// On a surface that faces it.
    pub irradiance: glam::Vec3,
    /// For a sun: the most that a reflection shows in its shadow.
    pub sunless: Option<glam::Vec3>,
}

impl KeyShadow<'_> {
    /// The cosine at which its light falls on a surface, or 0 from behind.
    #[inline(always)]
    pub(super) fn facing<S: Simd>(&self, normal: Vec3<S>) -> F32<S> {
        normal.dot(self.shadow.light.truncate()).max(0.0)
    }

    /// How much of the light reaches a surface with this normal and this normal of its geometry.
    #[inline(always)]
    pub(super) fn visibility<S: Simd>(
        &self,
        position: Vec3<S>,
        [normal, geometric_normal]: [Vec3<S>; 2],
    ) -> F32<S> {
        if self.facing(normal).gt(0.0).any() {
            self.shadow.visibility(position, geometric_normal)
        } else {
            F32::splat(0.0)
        }
    }
}

#[derive(Clone, Copy)]
pub struct Surroundings<S: Simd> {
    /// The shares of the sky's light that reach a matte surface, and a glossy one.
    pub matte: Vec3<S>,
    glossy: F32<S>,
    /// How much of the sun is hidden, and [`KeyShadow::sunless`].
    shade: F32<S>,
    sunless: glam::Vec3,
    /// The share of a matte surface's view that objects fill, and what they give off toward it.
    blocked: F32<S>,
    bounced: Vec3<S>,
    /// Replaces the surface's own occlusion, so that a crease does not darken twice.
    pub occlusion: F32<S>,
}

impl<S: Simd> Surroundings<S> {
    /// What becomes of [`Uniforms::diffuse_light`].
    #[inline(always)]
    pub fn diffuse_light(&self, open: Vec3<S>) -> Vec3<S> {
        open.mul_add(self.matte, self.bounced * self.blocked)
    }

    /// What becomes of [`Uniforms::glossy_light`].
    #[inline(always)]
    pub fn glossy_light(&self, open: Vec3<S>) -> Vec3<S> {
        let open = open.min(self.sunless).mix(open, 1.0 - self.shade);
        self.bounced.mix(open, self.glossy)
    }
}

impl MaterialShader<'_> {
    /// Whether anything can hide the sky from it.
    #[inline(always)]
    fn has_surroundings(&self) -> bool {
        self.frame.key_shadow.is_some() || self.has_patches()
    }

    /// Adds the normal of the geometry, which nothing but shadows needs.
    #[inline(always)]
    pub(super) fn for_shadows<S: Simd>(
        &self,
        pixels: &Pixels<S>,
        mut surface: Surface<S>,
    ) -> Surface<S> {
        if self.material.has(Map::Normal)
            && (self.has_surroundings() || !self.frame.shadows.is_empty())
        {
            surface.geometric_normal = self.geometric_normal(pixels);
        }
        surface
    }

    #[inline(always)]
    pub(super) fn surroundings<S: Simd>(&self, surface: &Surface<S>) -> Option<Surroundings<S>> {
        if !self.has_surroundings() {
            return None;
        }
        Some(self.look_around(surface, self.frame.diffuse_light(surface.normal)))
    }

    /// Whether it has the sky's light from the patches of occlusion, which hold all but the sun's.
    #[inline(always)]
    pub(super) fn has_patches(&self) -> bool {
        self.frame.occlusion.is_some() || (self.is_floor && self.frame.floor.is_some())
    }

    /// The shadow of the key light, unless the patches hold that light.
    #[inline(always)]
    pub(super) fn key_shadow(&self) -> Option<&KeyShadow<'_>> {
        self.frame.key_shadow.filter(|key| !self.has_patches() || key.sunless.is_some())
    }

    /// `sky` is the surface's diffuse light in the open.
    #[inline(always)]
    fn look_around<S: Simd>(&self, surface: &Surface<S>, sky: Vec3<S>) -> Surroundings<S> {
        outlined!(S, {
            let mut around = self.occluded(*surface, sky);
            if let Some(key) = self.key_shadow() {
                let Surface { position, normal, geometric_normal, .. } = *surface;
                let lit = key.visibility(position, [normal, geometric_normal]);
                around.add_shadow(key, normal, sky, lit);
            }
            around
        })
    }

    /// The same, less the key light's shadow.
    #[inline(always)]
    pub(super) fn occluded<S: Simd>(&self, surface: Surface<S>, sky: Vec3<S>) -> Surroundings<S> {
        outlined!(S, {
            let (frame, Surface { position, geometric_normal, .. }) = (self.frame, surface);
            let mut around = Surroundings::open(surface.occlusion);
            let view = match (frame.floor, frame.occlusion) {
                (Some(floor), _) if self.is_floor => (floor.sky_view(position), Bounce::none()),
                (_, Some(occlusion)) => occlusion.sky_view(frame, position, geometric_normal),
                _ => return around,
            };
            around.add_occlusion(frame, &surface, view, sky);
            around
        })
    }

    /// Black, with an alpha of the share of the light that the objects take from the floor.
    #[inline(always)]
    pub(super) fn caught_shadow<S: Simd>(&self, pixels: &Pixels<S>) -> Vec4<S> {
        let (frame, normal) = (self.frame, Vec3::splat(glam::Vec3::Y));
        let maps = self.material.before_sampling::<S, CORE_VALUES>();
        let surface = &self.surface(pixels, MapValues(&maps), (normal, F32::splat(1.0)));
        let sky = frame.diffuse_light(normal);
        let shaded = sky * self.look_around(surface, sky).matte;
        let mut light = [luminance(shaded) * PI, luminance(sky) * PI];
        for (light, frame) in light.iter_mut().zip([frame, &Uniforms { shadows: &[], ..*frame }]) {
            for number in 0..frame.lights.len() {
                let Some((toward, irradiance)) = frame.incoming(number, surface) else { continue };
                *light += luminance(irradiance) * normal.dot(toward).max(0.0);
            }
        }
        let mut lost = (1.0 - light[0] / light[1]).saturate();
        if frame.fades_shadow {
            lost = faded(lost, pixels.position().xy() / frame.pixels_per_clip.abs());
        }
        Vec3::splat(0.0).extend(lost * surface.alpha)
    }
}

/// What is left of a shadow at a place that runs from 0 to 2 across the picture. The deeper it is,
/// the nearer to the edges it fades, so that the model still touches the ground.
#[inline(always)]
fn faded<S: Simd>(shadow: F32<S>, place: Vec2<S>) -> F32<S> {
    let (room, lit) = (place * (2.0 - place), 1.0 - shadow);
    shadow * (room.x * room.y).smoothstep(0.0, (lit * lit).mul_add(0.65, 0.05))
}

impl<S: Simd> Surroundings<S> {
    /// Nothing is around a surface with this occlusion of its own.
    #[inline(always)]
    pub(super) fn open(occlusion: F32<S>) -> Self {
        let (zero, one) = (F32::splat(0.0), F32::splat(1.0));
        Self {
            matte: Vec3::splat(one),
            glossy: one,
            shade: zero,
            sunless: glam::Vec3::MAX,
            blocked: zero,
            bounced: Vec3::splat(zero),
            occlusion,
        }
    }

    #[inline(always)]
    fn add_occlusion(
        &mut self,
        frame: &Uniforms,
        surface: &Surface<S>,
        (view, bounce): (SkyView<S>, Bounce<S>),
        sky: Vec3<S>,
    ) {
        let (open, view) = (view.open, view.at_strength(frame.occlusion_strength));
        (self.matte, self.blocked) = (view.matte, 1.0 - view.open);
        // A rough lobe leans toward the normal by this same share.
        self.glossy = view.mirror.mix(luminance(view.matte), surface.roughness * surface.roughness);
        self.occlusion = (surface.occlusion / view.open.max(1e-3)).min(1.0);
        let guess = guess_bounce(frame, [surface.normal, surface.color, sky], self.blocked);
        self.bounced = bounce.light_or(guess, open);
    }

    #[inline(always)]
    pub(super) fn add_shadow(
        &mut self,
        key: &KeyShadow,
        normal: Vec3<S>,
        sky: Vec3<S>,
        lit: F32<S>,
    ) {
        /// A sky with no sun has no single light, and is given shadows that still show.
        const SOFT_SHARE: std::ops::Range<f32> = 0.55..0.85;
        /// The sky's diffuse light is a fit, which may leave less beside the sun than there is.
        const SUN_SHARE: f32 = 0.97;
        let facing = key.facing(normal);
        let from_key = Vec3::splat(key.irradiance / PI) * facing;
        if let Some(sunless) = key.sunless {
            self.matte = self.matte.mix(lit, (from_key / sky).max(0.0).min(SUN_SHARE));
            // Toward the terminator the sun sets, whatever the map says.
            (self.shade, self.sunless) = (1.0 - lit * (facing * 20.0).min(1.0), sunless);
        } else {
            let share = luminance(from_key) / luminance(sky);
            self.glossy =
                1.0 - share.clamp(facing * SOFT_SHARE.start, SOFT_SHARE.end) * (1.0 - lit);
            self.matte = Vec3::splat(self.glossy);
        }
    }
}
