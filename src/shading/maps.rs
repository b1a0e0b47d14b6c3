//! A material's texture maps, and what they give at a fragment.

use std::sync::Arc;

use crate::math::{F32, Simd, Vec3, vec3};
use crate::scene::Material;
use crate::texture::{Sampler, TextureStack};

/// What a map means. The number is its first place in [`MapValues`]; vectors take three.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Map {
    BaseColor = 0,
    Emissive = 3,
    Normal = 6,
    Alpha = 9,
    Roughness,
    Metallic,
    Occlusion,
    Specular,
    Coat,
    CoatRoughness,
    SheenRoughness,
    Iridescence,
    FilmThickness,
    Transmission,
    Thickness,
    SpecularColor = 21,
    SheenColor = 24,
    CoatNormal = 27,
    Anisotropy = 30,
}

/// How many values the maps of the core material take, and all maps.
pub const CORE_VALUES: usize = Map::Occlusion as usize + 1;
pub const ALL_VALUES: usize = Map::Anisotropy as usize + 3;

/// What the first maps give at a fragment. A missing one gives 1.
#[derive(Clone, Copy)]
pub struct MapValues<'a, S: Simd>(pub &'a [F32<S>]);

impl<S: Simd> MapValues<'_, S> {
    #[inline(always)]
    pub fn number(self, map: Map) -> F32<S> {
        self.0[map as usize]
    }

    #[inline(always)]
    pub fn vector(self, map: Map) -> Vec3<S> {
        vec3(self.0[map as usize], self.0[map as usize + 1], self.0[map as usize + 2])
    }
}

/// Maps that share a stack, a sampler and coordinates.
pub struct MapGroup {
    pub stack: Arc<TextureStack>,
    pub sampler: Sampler,
    pub uv_set: usize,
    pub transform: Option<glam::Affine2>,
    /// For each channel of the stack, its place in [`MapValues`], or one past all places.
    pub places: [u8; 16],
}

pub struct PreparedMaterial {
    pub factors: Material,
    pub groups: Vec<MapGroup>,
    /// What samples are added to: 0 for a map in a group, and otherwise its value all over.
    pub unsampled: [f32; ALL_VALUES],
    /// The group and the channel of the alpha map.
    pub alpha: Option<(usize, usize)>,
    /// Whether it uses anything beyond the core of glTF.
    pub layered: bool,
}

impl PreparedMaterial {
    pub fn new(factors: Material, groups: Vec<MapGroup>) -> Self {
        let alpha = groups.iter().enumerate().find_map(|(index, group)| {
            Some((index, group.places.iter().position(|&place| place == Map::Alpha as u8)?))
        });
        let layered = factors.specular.is_some()
            || factors.specular_glossiness.is_some()
            || factors.clearcoat.is_some()
            || factors.sheen.is_some()
            || factors.anisotropy.is_some()
            || factors.iridescence.is_some()
            || factors.transmission.is_some();
        let is_sampled = |place| groups.iter().any(|group| group.places.contains(&(place as u8)));
        let unsampled = std::array::from_fn(|place| if is_sampled(place) { 0.0 } else { 1.0 });
        Self { factors, groups, unsampled, alpha, layered }
    }

    /// The first of the [`unsampled`](Self::unsampled) values, in every lane.
    #[inline(always)]
    pub fn before_sampling<S: Simd, const N: usize>(&self) -> [F32<S>; N] {
        let mut values = [F32::splat(0.0); N];
        for (value, &unsampled) in values.iter_mut().zip(&self.unsampled) {
            *value = F32::splat(unsampled);
        }
        values
    }
}
