//! The glTF material under the sky and the punctual lights.

use std::f32::consts::PI;

use super::Uniforms;
use super::brdf::*;
use super::dfg::{ggx_albedo, sheen_albedo};
use super::iridescence::iridescent_f0;
use super::layers::{Anisotropy, Layers};
use super::light::NearLights;
use super::surface::{Surface, TangentFrame};
use crate::math::{F32, Simd, Vec2, Vec3, vec2, vec3};
use crate::simd::outlined;

const COAT_F0: f32 = 0.04;

/// What a smooth surface reflects: its two parts head on, and the non-metal at a grazing angle.
pub struct Reflectance<S: Simd> {
    pub dielectric: Vec3<S>,
    pub metal: Vec3<S>,
    pub grazing: F32<S>,
}

impl<S: Simd> Reflectance<S> {
    /// That of the core material.
    #[inline(always)]
    pub fn plain(f0: f32, metal: Vec3<S>) -> Self {
        Self { dielectric: Vec3::splat(f0), metal, grazing: F32::splat(1.0) }
    }
}

/// How a surface divides the light that reaches it, for one view.
pub struct Lobes<S: Simd> {
    view: Vec3<S>,
    n_v: F32<S>,
    f0: Vec3<S>,
    f90: F32<S>,
    /// The factor that puts back light which bounces between microfacets more than once (Turquin,
    /// "Practical Multiple Scattering Compensation for Microfacet Models", 2019).
    scattering: Vec3<S>,
    /// The albedos of the specular lobe, and of all that is under it.
    specular: Vec3<S>,
    diffuse: Vec3<S>,
}

impl<S: Simd> Lobes<S> {
    #[inline(always)]
    fn new(view: Vec3<S>, surface: &Surface<S>, layers: &Layers<S>) -> Self {
        let n_v = view_cosine(surface.normal, view);
        let mut reflectance =
            Reflectance { dielectric: layers.f0, grazing: layers.f90, metal: surface.color };
        if let Some(film) = &layers.film {
            reflectance.dielectric = iridescent_f0(film, layers.f0, n_v);
            reflectance.metal = iridescent_f0(film, surface.color, n_v);
        }
        Self::with_albedo(view, surface, reflectance, ggx_albedo(n_v, surface.roughness))
    }

    #[inline(always)]
    pub fn with_albedo(
        view: Vec3<S>,
        surface: &Surface<S>,
        Reflectance { dielectric, grazing, metal }: Reflectance<S>,
        albedo: Vec2<S>,
    ) -> Self {
        let n_v = view_cosine(surface.normal, view);
        let (f0, f90) =
            (dielectric.mix(metal, surface.metallic), grazing.mix(1.0, surface.metallic));
        let lost = 1.0 / (albedo.x + albedo.y) - 1.0;
        let scattering = f0.mul_add(lost, 1.0);
        let strongest = dielectric.max_element();
        let reflected =
            strongest.mul_add(albedo.x, grazing * albedo.y) * strongest.mul_add(lost, 1.0);
        Self {
            view,
            n_v,
            f0,
            f90,
            scattering,
            specular: f0.mul_add(albedo.x, f90 * albedo.y).max(0.0) * scattering,
            diffuse: surface.color * ((1.0 - surface.metallic) * (1.0 - reflected)),
        }
    }

    /// What leaves toward the eye, of the light in the specular lobe and on the whole surface.
    #[inline(always)]
    pub fn reflect(&self, glossy: Vec3<S>, irradiance: Vec3<S>) -> Vec3<S> {
        glossy.mul_add(self.specular, irradiance * self.diffuse)
    }
}

#[inline(always)]
pub fn view_cosine<S: Simd>(normal: Vec3<S>, view: Vec3<S>) -> F32<S> {
    normal.dot(view).abs().clamp(1e-4, 1.0)
}

/// Light toward the eye, kept apart by the layer that it leaves from.
struct Reflected<S: Simd> {
    base: Vec3<S>,
    sheen: Vec3<S>,
    coat: Vec3<S>,
}

/// The light that leaves a surface toward the eye.
#[inline(always)]
pub fn shade<S: Simd>(
    (frame, lights): (&Uniforms, &NearLights),
    surface: &Surface<S>,
    layers: &Layers<S>,
) -> Vec3<S> {
    let mut lobes = Lobes::new(frame.view(surface.position), surface, layers);
    let mut transmitted = Vec3::splat(0.0);
    if let Some(transmission) = &layers.transmission {
        transmitted = lobes.diffuse * transmission.weight * transmission.light;
        lobes.diffuse *= 1.0 - transmission.weight;
    }
    if let Some(translucency) = &layers.translucency {
        let mut entering = (1.0 - surface.metallic) * (1.0 - lobes.specular.max_element());
        if let Some(transmission) = &layers.transmission {
            entering *= 1.0 - transmission.weight;
        }
        transmitted += translucency.light * (translucency.weight * entering);
        lobes.diffuse *= 1.0 - translucency.weight;
    }
    let mut reflected = from_sky(frame, surface, layers, &lobes);
    if lights.len() > 0 {
        add_punctual(&mut reflected, (frame, lights), (surface, layers, &lobes));
    }

    let mut light = reflected.base + transmitted;
    if let Some(sheen) = &layers.sheen {
        let taken = sheen.color.max_element() * sheen_albedo(lobes.n_v, sheen.roughness);
        light = light.mul_add(1.0 - taken, sheen.color * reflected.sheen);
    }
    light += surface.emissive;
    if let Some(coat) = &layers.coat {
        let fresnel =
            F32::splat(COAT_F0).mix(1.0, schlick_weight(coat.normal.dot(lobes.view).abs()));
        light = light.mul_add(1.0 - coat.weight * fresnel, reflected.coat * coat.weight);
    }
    light
}

#[inline(always)]
fn from_sky<S: Simd>(
    frame: &Uniforms,
    surface: &Surface<S>,
    layers: &Layers<S>,
    lobes: &Lobes<S>,
) -> Reflected<S> {
    let Surface { normal, roughness, .. } = *surface;
    let (mut irradiance, mut open) = (frame.diffuse_light(normal), surface.occlusion);
    if let Some(surroundings) = &layers.surroundings {
        (irradiance, open) = (surroundings.diffuse_light(irradiance), surroundings.occlusion);
    }
    let mirror_normal = match &layers.anisotropy {
        Some(anisotropy) => stretched_normal(anisotropy, lobes.view, roughness),
        None => normal,
    };
    let direction = lobe_direction(lobes.view, mirror_normal, roughness);
    let base = lobes.reflect(layers.glossy_light(frame, direction, roughness), irradiance);

    let mut reflected =
        Reflected { base: base * open, sheen: Vec3::splat(0.0), coat: Vec3::splat(0.0) };
    if let Some(sheen) = &layers.sheen {
        reflected.sheen = irradiance * (sheen_albedo(lobes.n_v, sheen.roughness) * open);
    }
    if let Some(coat) = &layers.coat {
        let albedo = ggx_albedo(coat.normal.dot(lobes.view).abs(), coat.roughness);
        let direction = lobe_direction(lobes.view, coat.normal, coat.roughness);
        reflected.coat = layers.glossy_light(frame, direction, coat.roughness)
            * (albedo.x.mul_add(COAT_F0, albedo.y) * open);
    }
    reflected
}

/// A rough lobe leans from the mirror direction toward the normal (Lagarde and de Rousiers, "Moving
/// Frostbite to Physically Based Rendering", 2014).
#[inline(always)]
pub fn lobe_direction<S: Simd>(view: Vec3<S>, normal: Vec3<S>, roughness: F32<S>) -> Vec3<S> {
    (-view).reflect(normal).mix(normal, roughness * roughness)
}

/// The normal that reflects a stretched sky (McAuley, "Rendering the World of Far Cry 4", 2015).
#[inline(always)]
fn stretched_normal<S: Simd>(
    anisotropy: &Anisotropy<S>,
    view: Vec3<S>,
    roughness: F32<S>,
) -> Vec3<S> {
    let TangentFrame { bitangent, normal, .. } = anisotropy.axes;
    let straight = 1.0 - anisotropy.strength * (1.0 - roughness);
    bitangent
        .cross(view)
        .cross(bitangent)
        .mix(normal, (straight * straight) * (straight * straight))
        .normalize()
}

/// Adds the punctual lights to what the core material reflects of the sky.
#[inline(always)]
pub fn with_punctual<S: Simd>(
    base: Vec3<S>,
    lights: (&Uniforms, &NearLights),
    material: (&Surface<S>, &Layers<S>, &Lobes<S>),
) -> Vec3<S> {
    let mut reflected = Reflected { base, sheen: Vec3::splat(0.0), coat: Vec3::splat(0.0) };
    add_punctual(&mut reflected, lights, material);
    reflected.base
}

#[inline(always)]
fn add_punctual<S: Simd>(
    reflected: &mut Reflected<S>,
    (frame, lights): (&Uniforms, &NearLights),
    (surface, layers, lobes): (&Surface<S>, &Layers<S>, &Lobes<S>),
) {
    outlined!(
        S,
        for place in 0..lights.len() {
            let Some((light, irradiance)) = frame.incoming(lights.number(place), surface) else {
                continue;
            };
            let n_l = surface.normal.dot(light).saturate();
            if layers.coat.is_none() && !n_l.gt(0.0).any() {
                continue;
            }
            let half = (light + lobes.view).normalize();
            let (v_h, alpha) = (lobes.view.dot(half), surface.roughness * surface.roughness);
            let microfacets = match &layers.anisotropy {
                Some(anisotropy) => anisotropic_lobe(anisotropy, [light, lobes.view, half], alpha),
                None => isotropic_lobe(surface.normal, [light, lobes.view, half], alpha),
            };
            let specular =
                fresnel_schlick(lobes.f0, lobes.f90, v_h).max(0.0) * lobes.scattering * microfacets;
            reflected.base += lobes.diffuse.mul_add(1.0 / PI, specular) * irradiance * n_l;

            if let Some(sheen) = &layers.sheen {
                let alpha = sheen.roughness * sheen.roughness;
                let fibres = distribution_charlie(sine_squared(surface.normal, half), alpha)
                    * visibility_charlie(n_l, lobes.n_v, alpha);
                reflected.sheen += irradiance * (fibres * n_l);
            }
            if let Some(coat) = &layers.coat {
                let microfacets = isotropic_lobe(
                    coat.normal,
                    [light, lobes.view, half],
                    coat.roughness * coat.roughness,
                );
                let fresnel = F32::splat(COAT_F0).mix(1.0, schlick_weight(v_h));
                reflected.coat +=
                    irradiance * (microfacets * fresnel * coat.normal.dot(light).saturate());
            }
        }
    );
}

#[inline(always)]
fn isotropic_lobe<S: Simd>(
    normal: Vec3<S>,
    [light, view, half]: [Vec3<S>; 3],
    alpha: F32<S>,
) -> F32<S> {
    let (n_l, n_v) = (normal.dot(light).saturate(), normal.dot(view).abs());
    distribution_ggx(sine_squared(normal, half), alpha) * visibility_smith_ggx(n_l, n_v, alpha)
}

#[inline(always)]
fn anisotropic_lobe<S: Simd>(
    anisotropy: &Anisotropy<S>,
    directions: [Vec3<S>; 3],
    alpha: F32<S>,
) -> F32<S> {
    let TangentFrame { tangent, bitangent, normal } = anisotropy.axes;
    let mut local = directions;
    for direction in &mut local {
        *direction =
            vec3(direction.dot(tangent), direction.dot(bitangent), direction.dot(normal).abs());
    }
    let [light, view, half] = local;
    let alpha = vec2(alpha.mix(1.0, anisotropy.strength * anisotropy.strength), alpha);
    distribution_ggx_anisotropic(half, alpha) * visibility_smith_ggx_anisotropic(light, view, alpha)
}

#[inline(always)]
fn sine_squared<S: Simd>(a: Vec3<S>, b: Vec3<S>) -> F32<S> {
    a.cross(b).dot(a.cross(b))
}
