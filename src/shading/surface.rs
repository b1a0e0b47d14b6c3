//! From a fragment and its maps to the properties of the surface there.

use super::maps::{Map, MapGroup, MapValues};
use super::material::{MaterialShader, Pixels};
use super::mesh::Attributes;
use crate::math::{F32, Simd, Transform, Vec3, Vec4, vec3};
use crate::texture::Coords;

/// Below this, a highlight is too small to be sampled once per pixel.
pub const MIN_ROUGHNESS: f32 = 0.03;

/// The core of a glTF material at sixteen points.
#[derive(Clone, Copy)]
pub struct Surface<S: Simd> {
    pub position: Vec3<S>,
    pub normal: Vec3<S>,
    pub color: Vec3<S>,
    pub alpha: F32<S>,
    pub metallic: F32<S>,
    /// Perceptual: the square root of GGX's alpha.
    pub roughness: F32<S>,
    pub occlusion: F32<S>,
    pub emissive: Vec3<S>,
}

/// The axes of the geometry, before any normal map, on the side that is seen.
#[derive(Clone, Copy)]
pub struct TangentFrame<S: Simd> {
    pub tangent: Vec3<S>,
    pub bitangent: Vec3<S>,
    pub normal: Vec3<S>,
}

impl<S: Simd> TangentFrame<S> {
    /// The normal that a normal map's texel stands for.
    #[inline(always)]
    pub fn bent(&self, texel: Vec3<S>, scale: f32) -> Vec3<S> {
        let local =
            texel.mul_add(glam::vec3(scale, scale, 1.0) * 2.0, -glam::vec3(scale, scale, 1.0));
        self.tangent
            .mul_add(local.x, self.bitangent.mul_add(local.y, self.normal * local.z))
            .normalize()
    }
}

impl MapGroup {
    #[inline(always)]
    pub fn coords<S: Simd>(&self, pixels: &Pixels<S>) -> Coords<S> {
        let set = || if self.uv_set == 0 { Attributes::uv0 } else { Attributes::uv1 };
        let (uv, [ddx, ddy]) = (pixels.field(set()), pixels.gradients(set()));
        match &self.transform {
            Some(transform) => {
                Coords::new(transform.apply(uv), transform.matrix2 * ddx, transform.matrix2 * ddy)
            }
            None => Coords::new(uv, ddx, ddy),
        }
    }
}

impl MaterialShader<'_> {
    /// Overwrites the values of the maps that the material has.
    #[inline(always)]
    pub(super) fn sample_maps<S: Simd>(&self, pixels: &Pixels<S>, values: &mut MapValues<S>) {
        values.take_flat(self.material);
        for group in &self.material.groups {
            values.take(
                group,
                &group.stack.sample(&self.frame.sampler(group.sampler), group.coords(pixels)),
            );
        }
    }

    /// The base colour and alpha, before their maps.
    #[inline(always)]
    pub(super) fn tint<S: Simd>(&self, pixels: &Pixels<S>) -> Vec4<S> {
        let factor = Vec4::splat(self.material.factors.base_color);
        if self.mesh.colors.is_empty() { factor } else { factor * pixels.field(Attributes::color) }
    }

    #[inline(always)]
    pub(super) fn surface<S: Simd, const N: usize>(
        &self,
        pixels: &Pixels<S>,
        maps: &MapValues<S, N>,
        normal: Vec3<S>,
    ) -> Surface<S> {
        let (factors, tint) = (&self.material.factors, self.tint(pixels));
        let roughness = match &factors.specular_glossiness {
            Some(layer) => maps.number(Map::Roughness).mul_add(-layer.glossiness, 1.0),
            None => maps.number(Map::Roughness) * factors.roughness,
        };
        Surface {
            position: pixels.field(Attributes::position),
            normal,
            color: maps.vector(Map::BaseColor) * tint.xyz(),
            alpha: maps.number(Map::Alpha) * tint.w,
            metallic: maps.number(Map::Metallic) * factors.metallic,
            roughness: self.steadied(pixels, roughness),
            occlusion: (maps.number(Map::Occlusion) - 1.0).mul_add(factors.occlusion_strength, 1.0),
            emissive: maps.vector(Map::Emissive) * factors.emissive,
        }
    }

    /// The geometric `normal`, bent by the normal map if there is one.
    #[inline(always)]
    pub(super) fn mapped_normal<S: Simd>(
        &self,
        pixels: &Pixels<S>,
        normal: Vec3<S>,
        texel: Vec3<S>,
    ) -> Vec3<S> {
        let factors = &self.material.factors;
        if factors.normal_texture.is_none() || self.mesh.tangents.is_empty() {
            return normal;
        }
        self.tangent_frame(pixels, normal).bent(texel, factors.normal_scale)
    }

    /// The unit normal of the side that is seen. Without normals, triangles are flat.
    #[inline(always)]
    pub(super) fn geometric_normal<S: Simd>(&self, pixels: &Pixels<S>) -> Vec3<S> {
        if self.mesh.normals.is_empty() {
            let [across, down] = pixels.gradients(Attributes::position);
            return down.cross(across).normalize();
        }
        let normal = pixels.field(Attributes::normal).normalize();
        normal.if_else(pixels.front_facing(), -normal)
    }

    #[inline(always)]
    pub(super) fn tangent_frame<S: Simd>(
        &self,
        pixels: &Pixels<S>,
        normal: Vec3<S>,
    ) -> TangentFrame<S> {
        if self.mesh.tangents.is_empty() {
            let tangent = vec3(normal.z, 0.0, -normal.x + 1e-6).normalize();
            return TangentFrame { tangent, bitangent: normal.cross(tangent), normal };
        }
        // MikkTSpace wants the interpolated tangent as it is, neither normalised nor squared up.
        let tangent = pixels.field(Attributes::tangent);
        let bitangent = normal.cross(tangent.xyz()) * tangent.w;
        TangentFrame {
            tangent: tangent.xyz().if_else(pixels.front_facing(), -tangent.xyz()),
            bitangent,
            normal,
        }
    }

    /// Widens a lobe by how far the normal turns within the pixel, so that a small bright light
    /// does not sparkle (Tokuyoshi and Kaplanyan, "Improved Geometric Specular Antialiasing", 2019).
    #[inline(always)]
    pub(super) fn steadied<S: Simd>(&self, pixels: &Pixels<S>, roughness: F32<S>) -> F32<S> {
        const PIXEL_VARIANCE: f32 = 0.15;
        const MOST_ADDED: f32 = 0.18;
        let [across, down] = pixels.gradients(Attributes::normal);
        let added =
            ((across.dot(across) + down.dot(down)) * (2.0 * PIXEL_VARIANCE)).min(MOST_ADDED);
        let alpha = roughness * roughness;
        alpha.mul_add(alpha, added).sqrt().sqrt().clamp(MIN_ROUGHNESS, 1.0)
    }
}
