//! The shader that draws a scene's primitives.

use super::light::NearLights;
use super::maps::{ALL_VALUES, MapSet, MapValues};
use super::mesh::Attributes;
use super::{Labels, Look, Mesh, PreparedMaterial, Uniforms, pbr, phong};
use crate::math::{F32, Mask, Simd, Transform, Vec3, Vec4};
use crate::scene::{AlphaMode, Map};
use crate::shader::{Batch, Fragment, Hints, Shader, Vertex};
use crate::simd::outlined;

pub(super) type Pixels<'a, 'b, S> = Fragment<'a, S, MaterialShader<'b>>;

/// Gives premultiplied colours.
#[derive(Clone, Copy)]
pub struct MaterialShader<'a> {
    pub mesh: Mesh<'a>,
    pub material: &'a PreparedMaterial,
    pub frame: &'a Uniforms<'a>,
    /// The frame's, unless this primitive cannot be lit.
    pub look: Look,
    /// The material's, unless this pass cannot blend.
    pub alpha_mode: AlphaMode,
    pub labels: Labels<'a>,
    /// The floor has the sky's shadows from probes of its own.
    pub is_floor: bool,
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
        let is_cut = |cutoff| varies || self.material.factors.base_color.w < cutoff;
        self.cutoff().is_some_and(is_cut) || self.frame.peel.is_some()
    }

    #[inline(always)]
    fn keep<S: Simd>(&self, pixels: &Pixels<S>) -> Mask<S> {
        let mut alpha = self.tint(pixels).w;
        if let Some((group, channel)) = self.material.alpha {
            let group = &self.material.groups[group];
            // Each level has a cut-out's coverage, which a blend of two would not have.
            let is_cut_out = self.material.factors.alpha_mode != AlphaMode::Blend;
            let sampler = self.frame.sampler(group.sampler);
            alpha *= group.stack.sample_data(
                &if is_cut_out { sampler.in_one_level() } else { sampler },
                group.coords(pixels),
                channel,
            );
        }
        // Filtering can leave an alpha of exactly 1 a rounding error short of it.
        let is_kept = (alpha + 1e-6).ge(self.cutoff().unwrap_or(0.0));
        match &self.frame.peel {
            Some(peel) => is_kept & peel.is_behind(pixels.position()),
            None => is_kept,
        }
    }

    #[inline(always)]
    fn fragment<S: Simd>(&self, pixels: &Pixels<S>) -> Vec4<S> {
        self.shade_in_full(pixels, &NearLights::all(self.frame.lights))
    }

    #[inline(always)]
    fn batch<S: Simd>(&self, batch: &mut Batch<S, Self>) {
        let is_general =
            self.look == Look::Phong || (self.look == Look::Pbr && self.material.layered);
        if is_general {
            let lights = self.near_lights(batch);
            for index in 0..batch.len() {
                batch.set_color(index, self.shade_in_full(&batch.fragment(index), &lights));
            }
        }
        self.shade_in_stages(if is_general { Look::None } else { self.look }, batch);
    }

    #[inline(always)]
    fn pipeline_hints(&self) -> Hints<'_> {
        let (mesh, groups) = (&self.mesh, &self.material.groups);
        let shows_uvs = self.frame.has_truth() || matches!(self.look, Look::Channel(_));
        let varyings = if !mesh.colors.is_empty() || groups.iter().any(|it| it.uv_set > 0) {
            usize::MAX
        } else if shows_uvs || !groups.is_empty() || !mesh.tangents.is_empty() {
            Mesh::VARYINGS_WITH_UV0
        } else {
            Mesh::VARYINGS_WITH_NORMAL
        };
        Hints { varyings, arrays: [mesh.positions, mesh.normals] }
    }
}

impl MaterialShader<'_> {
    /// Any material under any light, in one long loop's turn.
    #[inline(always)]
    fn shade_in_full<S: Simd>(&self, pixels: &Pixels<S>, lights: &NearLights) -> Vec4<S> {
        outlined!(S, {
            let mut values = [self.material.before_sampling::<S, ALL_VALUES>()];
            self.sample_maps(
                MapSet::ALL,
                #[inline(always)]
                |group, _| group.coords(pixels),
                &mut values,
            );
            let maps = MapValues(&values[0]);
            let normal = self.mapped_normal(pixels, maps).normalize();
            let surface = self.surface(pixels, maps, (normal, self.roughness(pixels, maps)));
            let mut surface = self.for_shadows(pixels, surface);
            let light = if self.look == Look::Phong {
                phong::shade((self.frame, lights), &surface, self.surroundings(&surface))
            } else {
                let layers = self.layers(pixels, maps, &mut surface);
                pbr::shade((self.frame, lights), &surface, &layers)
            };
            self.finish(light, surface.alpha)
        })
    }

    /// Spares the vertex stage the arrays that neither the look nor the outputs read.
    pub fn without_unread_arrays(mut self) -> Self {
        if !(self.look.maps() | self.frame.truth_maps()).has(Map::Normal) {
            (self.mesh.normals, self.mesh.tangents) = (&[], &[]);
        }
        self
    }

    /// Whether its colours are to be blended.
    #[inline]
    pub fn blends(&self) -> bool {
        self.alpha_mode == AlphaMode::Blend
    }

    #[inline]
    pub(super) fn cutoff(&self) -> Option<f32> {
        if let AlphaMode::Mask(cutoff) = self.alpha_mode { Some(cutoff) } else { None }
    }

    #[inline(always)]
    pub(super) fn finish<S: Simd>(&self, light: Vec3<S>, alpha: F32<S>) -> Vec4<S> {
        let color = self.frame.develop(light).extend(1.0);
        if self.blends() { color * alpha.saturate() } else { color }
    }
}
