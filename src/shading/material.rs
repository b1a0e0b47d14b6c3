//! The shader that draws a scene's primitives.

use super::maps::{ALL_VALUES, MapValues};
use super::mesh::Attributes;
use super::{Frame, Look, Mesh, PreparedMaterial, pbr, phong};
use crate::color::decode_srgb;
use crate::math::{F32, Mask, Simd, Transform, Vec3, Vec4};
use crate::scene::AlphaMode;
use crate::shader::{Batch, Fragment, Shader, Vertex};
use crate::simd::outlined;

pub(super) type Pixels<'a, 'b, S> = Fragment<'a, S, MaterialShader<'b>>;

/// Gives premultiplied colours.
#[derive(Clone, Copy)]
pub struct MaterialShader<'a> {
    pub mesh: Mesh<'a>,
    pub material: &'a PreparedMaterial,
    pub frame: &'a Frame<'a>,
    /// The frame's, unless this primitive cannot be lit.
    pub look: Look,
    /// The material's, unless this pass cannot blend.
    pub alpha_mode: AlphaMode,
    /// What [`Look::Truth`] writes.
    pub id: f32,
}

impl Shader for MaterialShader<'_> {
    type Varyings<S: Simd> = Attributes<S>;

    #[inline(always)]
    fn vertex<S: Simd>(&self, vertex: Vertex<S>) -> (Vec4<S>, Attributes<S>) {
        self.mesh.vertex(vertex)
    }

    #[inline(always)]
    fn position<S: Simd>(&self, vertex: Vertex<S>) -> Vec4<S> {
        self.mesh.to_clip.apply(vertex.read(self.mesh.positions))
    }

    fn discards(&self) -> bool {
        let varies = self.material.alpha.is_some() || !self.mesh.colors.is_empty();
        self.cutoff().is_some_and(|cutoff| varies || self.material.factors.base_color.w < cutoff)
    }

    #[inline(always)]
    fn keep<S: Simd>(&self, pixels: &Pixels<S>) -> Mask<S> {
        let mut alpha = self.tint(pixels).w;
        if let Some((group, channel)) = self.material.alpha {
            let group = &self.material.groups[group];
            alpha *= group.stack.sample_data(
                &self.frame.sampler(group.sampler),
                group.coords(pixels),
                channel,
            );
        }
        // Filtering can leave an alpha of exactly 1 a rounding error short of it.
        (alpha + 1e-6).ge(self.cutoff().unwrap_or(0.0))
    }

    #[inline(always)]
    fn fragment<S: Simd>(&self, pixels: &Pixels<S>) -> Vec4<S> {
        outlined!(S, {
            let mut values = [self.material.before_sampling::<S, ALL_VALUES>()];
            self.sample_maps(
                #[inline(always)]
                |group, _| group.coords(pixels),
                &mut values,
            );
            let maps = MapValues(&values[0]);
            let normal = self.mapped_normal(pixels, maps).normalize();
            let mut surface = self.surface(pixels, maps, (normal, self.roughness(pixels, maps)));
            let light = match self.look {
                Look::Pbr => {
                    let layers = self.layers(pixels, maps, &mut surface);
                    pbr::shade(self.frame, &surface, &layers)
                }
                Look::Phong => {
                    let surroundings = self.surroundings(pixels, &mut surface);
                    phong::shade(self.frame, &surface, surroundings)
                }
                Look::Unlit => surface.color,
                Look::Normals => return decode_srgb(surface.normal.mul_add(0.5, 0.5)).extend(1.0),
                Look::Truth => return surface.normal.extend(self.id),
            };
            self.finish(light, surface.alpha)
        })
    }

    #[inline(always)]
    fn batch<S: Simd>(&self, batch: &mut Batch<S, Self>) {
        if self.look == Look::Pbr && !self.material.layered && self.frame.occlusion.is_none() {
            return self.shade_in_stages(batch);
        }
        for index in 0..batch.len() {
            batch.set_color(index, self.fragment(&batch.fragment(index)));
        }
    }
}

impl MaterialShader<'_> {
    /// Whether its colours are to be blended.
    pub fn blends(&self) -> bool {
        self.alpha_mode == AlphaMode::Blend
    }

    fn cutoff(&self) -> Option<f32> {
        if let AlphaMode::Mask(cutoff) = self.alpha_mode { Some(cutoff) } else { None }
    }

    #[inline(always)]
    pub(super) fn finish<S: Simd>(&self, light: Vec3<S>, alpha: F32<S>) -> Vec4<S> {
        let color = self.frame.develop(light).extend(1.0);
        if self.blends() { color * alpha.saturate() } else { color }
    }
}
