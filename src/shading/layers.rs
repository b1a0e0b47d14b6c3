//! What glTF's material extensions add to a surface.

use super::Frame;
use super::brdf::f0_of_ior;
use super::maps::{Map, MapValues};
use super::material::{MaterialShader, Pixels};
use super::occlusion::Surroundings;
use super::surface::{Surface, TangentFrame};
use super::transmission::Transmission;
use crate::math::{F32, Simd, Vec2, Vec3, vec2};
use crate::scene;

/// A material pays only for the layers that it has.
pub struct Layers<S: Simd> {
    /// The reflectance of the non-metal at normal and at grazing incidence.
    pub f0: Vec3<S>,
    pub f90: F32<S>,
    pub coat: Option<Coat<S>>,
    pub sheen: Option<Sheen<S>>,
    pub anisotropy: Option<Anisotropy<S>>,
    pub film: Option<Film<S>>,
    pub transmission: Option<Transmission<S>>,
    /// With ambient occlusion.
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
            transmission: None,
            surroundings: None,
        }
    }

    /// [`Frame::glossy_light`], less what the model hides of it.
    #[inline(always)]
    pub fn glossy_light(&self, frame: &Frame, direction: Vec3<S>, roughness: F32<S>) -> Vec3<S> {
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
        if let Some(layer) = &factors.specular_glossiness {
            layers.f0 = (maps.vector(Map::SpecularColor) * layer.specular).min(1.0);
            surface.metallic = F32::splat(0.0);
        } else if let Some(layer) = &factors.specular {
            layers.f90 = maps.number(Map::Specular) * layer.factor;
            layers.f0 =
                (layers.f0 * maps.vector(Map::SpecularColor) * layer.color).min(1.0) * layers.f90;
        }
        if let Some(layer) = &factors.clearcoat {
            let mapped = layer.normal_texture.is_some();
            layers.coat = Some(Coat {
                weight: maps.number(Map::Coat) * layer.factor,
                roughness: self.steadied(pixels, maps.number(Map::CoatRoughness) * layer.roughness),
                normal: if mapped {
                    axes.bent(maps.vector(Map::CoatNormal), layer.normal_scale).normalize()
                } else {
                    axes.normal
                },
            });
        }
        if let Some(layer) = &factors.sheen {
            layers.sheen = Some(Sheen {
                color: maps.vector(Map::SheenColor) * layer.color,
                roughness: (maps.number(Map::SheenRoughness) * layer.roughness).clamp(0.07, 1.0),
            });
        }
        if let Some(layer) = &factors.anisotropy {
            layers.anisotropy =
                Some(anisotropy(layer, maps.vector(Map::Anisotropy), &axes, surface.normal));
        }
        if let Some(layer) = &factors.iridescence {
            let [thinnest, thickest] = layer.thickness;
            layers.film = Some(Film {
                weight: maps.number(Map::Iridescence) * layer.factor,
                ior: layer.ior,
                nanometres: maps.number(Map::FilmThickness).mul_add(thickest - thinnest, thinnest),
            });
        }
        if let Some(layer) = &factors.transmission {
            let weight = maps.number(Map::Transmission) * layer.factor;
            layers.transmission =
                Some(self.transmission(surface, weight, maps.number(Map::Thickness)));
        }
        layers.surroundings = self.surroundings(pixels, surface);
        layers
    }

    #[inline(always)]
    pub(super) fn surroundings<S: Simd>(
        &self,
        pixels: &Pixels<S>,
        surface: &mut Surface<S>,
    ) -> Option<Surroundings<S>> {
        Some(self.frame.occlusion?.surroundings(self.frame, surface, self.geometric_normal(pixels)))
    }
}

#[inline(always)]
fn anisotropy<S: Simd>(
    layer: &scene::Anisotropy,
    texel: Vec3<S>,
    axes: &TangentFrame<S>,
    normal: Vec3<S>,
) -> Anisotropy<S> {
    let direction: Vec2<S> =
        if layer.texture.is_some() { texel.xy().mul_add(2.0, -1.0) } else { vec2(1.0, 0.0) };
    let direction = glam::Mat2::from_angle(layer.rotation) * direction;
    let along = axes.tangent.mul_add(direction.x, axes.bitangent * direction.y);
    let bitangent = normal.cross(along).normalize();
    let axes = TangentFrame { tangent: bitangent.cross(normal), bitangent, normal };
    Anisotropy { strength: (texel.z * layer.strength).saturate(), axes }
}
