//! What glTF's material extensions add to a surface.

use super::brdf::f0_of_ior;
use super::maps::MapValues;
use super::material::{MaterialShader, Pixels};
use super::surface::{Surface, TangentFrame, normal_variance, widened};
use super::surroundings::Surroundings;
use super::translucency::{Translucency, light_behind};
use super::transmission::Transmission;
use super::{PreparedMaterial, Uniforms};
use crate::math::{F32, Simd, Vec2, Vec3, vec2};
use crate::scene::Map;

/// A material pays only for the layers that it has.
pub struct Layers<S: Simd> {
    /// The reflectance of the non-metal at normal and at grazing incidence.
    pub f0: Vec3<S>,
    pub f90: F32<S>,
    pub coat: Option<Coat<S>>,
    pub sheen: Option<Sheen<S>>,
    pub anisotropy: Option<Anisotropy<S>>,
    pub film: Option<Film<S>>,
    pub translucency: Option<Translucency<S>>,
    pub transmission: Option<Transmission<S>>,
    /// If anything can hide the sky.
    pub surroundings: Option<Surroundings<S>>,
}

pub struct Coat<S: Simd> {
    pub weight: F32<S>,
    pub roughness: F32<S>,
    pub normal: Vec3<S>,
}

pub struct Sheen<S: Simd> {
    pub color: Vec3<S>,
    pub roughness: F32<S>,
}

pub struct Anisotropy<S: Simd> {
    pub strength: F32<S>,
    /// The highlight stretches along the tangent.
    pub axes: TangentFrame<S>,
}

/// The thin film that makes iridescence.
pub struct Film<S: Simd> {
    pub weight: F32<S>,
    pub ior: f32,
    pub nanometres: F32<S>,
}

impl<S: Simd> Layers<S> {
    #[inline(always)]
    pub fn none(ior: f32) -> Self {
        let (f0, f90) = (Vec3::splat(f0_of_ior(ior)), F32::splat(1.0));
        Self {
            f0,
            f90,
            coat: None,
            sheen: None,
            anisotropy: None,
            film: None,
            translucency: None,
            transmission: None,
            surroundings: None,
        }
    }

    /// [`Uniforms::glossy_light`], less what the model hides of it.
    #[inline(always)]
    pub fn glossy_light(&self, frame: &Uniforms, direction: Vec3<S>, roughness: F32<S>) -> Vec3<S> {
        let open = frame.glossy_light(direction, roughness);
        match &self.surroundings {
            Some(surroundings) => surroundings.glossy_light(open),
            None => open,
        }
    }
}

impl MaterialShader<'_> {
    #[inline(always)]
    pub(super) fn layers<S: Simd>(
        &self,
        pixels: &Pixels<S>,
        maps: MapValues<S>,
        surface: &mut Surface<S>,
    ) -> Layers<S> {
        let factors = &self.material.factors;
        let axes = self.tangent_frame(pixels);
        let mut layers = Layers::none(factors.ior);
        let specular_color = maps.vector(Map::SpecularColor) * factors.specular_color;
        if factors.glossiness.is_some() {
            layers.f0 = specular_color.min(1.0);
            surface.metallic = F32::splat(0.0);
        } else {
            layers.f90 = maps.number(Map::Specular) * factors.specular;
            layers.f0 = (layers.f0 * specular_color).min(1.0) * layers.f90;
        }
        if factors.clearcoat > 0.0 {
            let roughness = maps.number(Map::ClearcoatRoughness) * factors.clearcoat_roughness;
            layers.coat = Some(Coat {
                weight: maps.number(Map::Clearcoat) * factors.clearcoat,
                roughness: widened(roughness, normal_variance(pixels)),
                normal: if self.material.has(Map::ClearcoatNormal) {
                    let texel = maps.vector(Map::ClearcoatNormal);
                    axes.bent(texel, factors.clearcoat_normal_scale).normalize()
                } else {
                    axes.normal
                },
            });
        }
        if factors.sheen_color != glam::Vec3::ZERO {
            let roughness = maps.number(Map::SheenRoughness) * factors.sheen_roughness;
            layers.sheen = Some(Sheen {
                color: maps.vector(Map::SheenColor) * factors.sheen_color,
                roughness: roughness.clamp(0.07, 1.0),
            });
        }
        if factors.anisotropy > 0.0 {
            let texel = maps.vector(Map::Anisotropy);
            layers.anisotropy = Some(anisotropy(self.material, texel, &axes, surface.normal));
        }
        if factors.diffuse_transmission > 0.0 {
            let tint =
                maps.vector(Map::DiffuseTransmissionColor) * factors.diffuse_transmission_color;
            layers.translucency = Some(Translucency {
                weight: maps.number(Map::DiffuseTransmission) * factors.diffuse_transmission,
                light: light_behind(self.frame, surface) * tint,
            });
        }
        if factors.iridescence > 0.0 {
            let [thinnest, thickest] = factors.iridescence_thickness;
            let thickness = maps.number(Map::IridescenceThickness);
            layers.film = Some(Film {
                weight: maps.number(Map::Iridescence) * factors.iridescence,
                ior: factors.iridescence_ior,
                nanometres: thickness.mul_add(thickest - thinnest, thinnest),
            });
        }
        if factors.transmission > 0.0 {
            let weight = maps.number(Map::Transmission) * factors.transmission;
            layers.transmission =
                Some(self.transmission(surface, weight, maps.number(Map::Thickness)));
        }
        layers.surroundings = self.surroundings(surface);
        layers
    }
}

#[inline(always)]
fn anisotropy<S: Simd>(
    material: &PreparedMaterial,
    texel: Vec3<S>,
    axes: &TangentFrame<S>,
    normal: Vec3<S>,
) -> Anisotropy<S> {
    let direction: Vec2<S> =
        if material.has(Map::Anisotropy) { texel.xy().mul_add(2.0, -1.0) } else { vec2(1.0, 0.0) };
    let direction = glam::Mat2::from_angle(material.factors.anisotropy_rotation) * direction;
    let along = axes.tangent.mul_add(direction.x, axes.bitangent * direction.y);
    let bitangent = normal.cross(along).normalize();
    let axes = TangentFrame { tangent: bitangent.cross(normal), bitangent, normal };
    Anisotropy { strength: (texel.z * material.factors.anisotropy).saturate(), axes }
}
