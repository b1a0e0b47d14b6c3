//! From a fragment and its maps to the properties of the surface there.

use super::maps::{MapGroup, MapSet, MapValues};
use super::material::{MaterialShader, Pixels};
use super::mesh::Attributes;
use crate::math::{F32, Simd, Transform, Vec3, Vec4, vec3};
use crate::scene::{Map, Topology};
use crate::texture::Coords;

/// Below this, a highlight is too small to be sampled once per pixel.
pub const MIN_ROUGHNESS: f32 = 0.03;

/// The core of a glTF material at sixteen points.
#[derive(Clone, Copy)]
pub struct Surface<S: Simd> {
    pub position: Vec3<S>,
    pub normal: Vec3<S>,
    /// Before any normal map, once it is [made ready](MaterialShader::for_shadows) for shadows.
    pub geometric_normal: Vec3<S>,
    pub color: Vec3<S>,
    pub alpha: F32<S>,
    pub metallic: F32<S>,
    /// Perceptual: the square root of GGX's alpha.
    pub roughness: F32<S>,
    pub occlusion: F32<S>,
    pub emissive: Vec3<S>,
}

/// The axes of the geometry, before any normal map.
#[derive(Clone, Copy)]
pub struct TangentFrame<S: Simd> {
    pub tangent: Vec3<S>,
    pub bitangent: Vec3<S>,
    pub normal: Vec3<S>,
}

impl<S: Simd> TangentFrame<S> {
    /// The direction, of about unit length, that a normal map's texel stands for.
    #[inline(always)]
    pub fn bent(&self, texel: Vec3<S>, scale: f32) -> Vec3<S> {
        let local =
            texel.mul_add(glam::vec3(scale, scale, 1.0) * 2.0, -glam::vec3(scale, scale, 1.0));
        self.tangent.mul_add(local.x, self.bitangent.mul_add(local.y, self.normal * local.z))
    }
}

impl MapGroup {
    #[inline(always)]
    pub fn coords<S: Simd>(&self, pixels: &Pixels<S>) -> Coords<S> {
        let set = || Attributes::<S>::uv0.shifted(2 * self.uv_set.min(3));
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
    /// Adds the samples of the `wanted` maps at each of some fragments to its values.
    #[inline(always)]
    pub(super) fn sample_maps<S: Simd, const N: usize>(
        &self,
        wanted: MapSet,
        coords: impl Fn(&MapGroup, usize) -> Coords<S>,
        values: &mut [[F32<S>; N]],
    ) {
        for group in &self.material.groups {
            let Some(places) = wanted.keep(group.places) else { continue };
            group.stack.add_samples(
                &self.frame.sampler(group.sampler),
                #[inline(always)]
                |index| coords(group, index),
                &places,
                values,
            );
        }
    }

    #[inline(always)]
    pub(super) fn stage_position<S: Simd>(&self, pixels: &Pixels<S>) -> Vec3<S> {
        pixels.field(Attributes::offset) + self.mesh.middle
    }

    /// A direction of the front as one of the side that is seen. Points have no winding, so their
    /// normals themselves say which side that is.
    #[inline(always)]
    fn on_seen_side<S: Simd>(&self, pixels: &Pixels<S>, direction: Vec3<S>) -> Vec3<S> {
        let is_front = if self.mesh.topology == Topology::Points {
            self.frame.toward_eye(self.stage_position(pixels)).dot(direction).ge(0.0)
        } else {
            pixels.front_facing()
        };
        if is_front.all() { direction } else { direction.if_else(is_front, -direction) }
    }

    /// The base colour and alpha, before their maps.
    #[inline(always)]
    pub(super) fn tint<S: Simd>(&self, pixels: &Pixels<S>) -> Vec4<S> {
        let factor = Vec4::splat(self.material.factors.base_color);
        if self.mesh.colors.is_empty() { factor } else { factor * pixels.field(Attributes::color) }
    }

    #[inline(always)]
    pub(super) fn surface<S: Simd>(
        &self,
        pixels: &Pixels<S>,
        maps: MapValues<S>,
        (normal, roughness): (Vec3<S>, F32<S>),
    ) -> Surface<S> {
        let (factors, tint) = (&self.material.factors, self.tint(pixels));
        Surface {
            position: self.stage_position(pixels),
            normal,
            geometric_normal: normal,
            color: maps.vector(Map::BaseColor) * tint.xyz(),
            alpha: maps.number(Map::Alpha) * tint.w,
            metallic: maps.number(Map::Metallic) * factors.metallic,
            roughness,
            occlusion: (maps.number(Map::Occlusion) - 1.0).mul_add(factors.occlusion_strength, 1.0),
            emissive: maps.vector(Map::Emissive) * factors.emissive,
        }
    }

    #[inline(always)]
    pub(super) fn roughness<S: Simd>(&self, pixels: &Pixels<S>, maps: MapValues<S>) -> F32<S> {
        widened(self.given_roughness(maps), normal_variance(pixels))
    }

    /// As the material has it.
    #[inline(always)]
    pub(super) fn given_roughness<S: Simd>(&self, maps: MapValues<S>) -> F32<S> {
        let (factors, mapped) = (&self.material.factors, maps.number(Map::Roughness));
        match factors.glossiness {
            Some(glossiness) => mapped.mul_add(-glossiness, 1.0),
            None => mapped * factors.roughness,
        }
    }

    /// The normal of the side that is seen, bent by any normal map. It is of about unit length.
    #[inline(always)]
    pub(super) fn mapped_normal<S: Simd>(&self, pixels: &Pixels<S>, maps: MapValues<S>) -> Vec3<S> {
        let (factors, mut normal) = (&self.material.factors, self.front_normal(pixels));
        if self.material.has(Map::Normal) && !self.mesh.tangents.is_empty() {
            let axes = self.front_axes(pixels, normal);
            let mut texel = maps.vector(Map::Normal);
            if self.material.lacks_normal_z() {
                let across = texel.xy() - 0.5;
                let z_squared = (0.25 - across.dot(across)).max(1e-6);
                texel.z = z_squared.mul_add(z_squared.rough_inverse_sqrt(), 0.5);
            }
            normal = axes.bent(texel, factors.normal_scale);
        }
        self.on_seen_side(pixels, normal)
    }

    /// The unit normal of the side that is seen, before any normal map.
    #[inline(always)]
    pub(super) fn geometric_normal<S: Simd>(&self, pixels: &Pixels<S>) -> Vec3<S> {
        self.seen_normal(pixels).normalize()
    }

    /// The same, of about unit length.
    #[inline(always)]
    pub(super) fn seen_normal<S: Simd>(&self, pixels: &Pixels<S>) -> Vec3<S> {
        self.on_seen_side(pixels, self.front_normal(pixels))
    }

    /// The axes of the side that is seen, with a unit normal.
    #[inline(always)]
    pub(super) fn tangent_frame<S: Simd>(&self, pixels: &Pixels<S>) -> TangentFrame<S> {
        let normal = self.geometric_normal(pixels);
        if self.mesh.tangents.is_empty() {
            let tangent = vec3(normal.z, 0.0, -normal.x + 1e-6).normalize();
            return TangentFrame { tangent, bitangent: normal.cross(tangent), normal };
        }
        let axes = self.front_axes(pixels, normal);
        TangentFrame { tangent: axes.tangent.if_else(pixels.front_facing(), -axes.tangent), ..axes }
    }

    /// Of about unit length. Without normals, triangles are flat.
    #[inline(always)]
    fn front_normal<S: Simd>(&self, pixels: &Pixels<S>) -> Vec3<S> {
        if !self.mesh.normals.is_empty() {
            return pixels.field(Attributes::normal);
        }
        let [across, down] = pixels.gradients(Attributes::offset);
        // That is the seen side's normal, and turning it over a second time undoes the first.
        self.on_seen_side(pixels, down.cross(across) * self.frame.handedness).normalize()
    }

    /// MikkTSpace wants the interpolated axes as they are, neither normalised nor squared up.
    #[inline(always)]
    fn front_axes<S: Simd>(&self, pixels: &Pixels<S>, normal: Vec3<S>) -> TangentFrame<S> {
        let tangent = pixels.field(Attributes::tangent);
        let bitangent = normal.cross(tangent.xyz()) * tangent.w;
        TangentFrame { tangent: tangent.xyz(), bitangent, normal }
    }
}

/// How far the normal turns within the pixel, as what that adds to the square of GGX's alpha.
#[inline(always)]
pub(super) fn normal_variance<S: Simd>(pixels: &Pixels<S>) -> F32<S> {
    const PIXEL_VARIANCE: f32 = 0.15;
    const MOST_ADDED: f32 = 0.18;
    let [across, down] = pixels.gradients(Attributes::normal);
    ((across.dot(across) + down.dot(down)) * (2.0 * PIXEL_VARIANCE)).min(MOST_ADDED)
}

/// Widens a lobe by the [`normal_variance`], so that a small bright light does not sparkle
/// (Tokuyoshi and Kaplanyan, "Improved Geometric Specular Antialiasing", 2019).
#[inline(always)]
pub(super) fn widened<S: Simd>(roughness: F32<S>, variance: F32<S>) -> F32<S> {
    let curved = variance.gt(0.0);
    if !curved.any() {
        return roughness.clamp(MIN_ROUGHNESS, 1.0);
    }
    let alpha = roughness * roughness;
    let fourth_root = alpha.mul_add(alpha, variance).rough_inverse_sqrt().rough_inverse_sqrt();
    fourth_root.if_else(curved, roughness).clamp(MIN_ROUGHNESS, 1.0)
}
