//! A material's texture maps, and what they give at a fragment.

use std::sync::{Arc, OnceLock};

use crate::math::{F32, Simd, Vec3, vec3};
use crate::scene::{AlphaMode, Map, Material};
use crate::texture::{Sampler, TextureStack};

/// From this alpha on, nothing shows through a blended surface in eight bits.
pub const SOLID_ALPHA: f32 = 0.995;
const CLAY: glam::Vec3 = glam::vec3(0.56, 0.5, 0.44);

/// Where each map's first value is in [`MapValues`], and last how many values there are.
const PLACES: [usize; Map::ALL.len() + 1] = {
    let (mut places, mut map) = ([0; _], 0);
    while map < Map::ALL.len() {
        places[map + 1] = places[map] + Map::ALL[map].channels().count();
        map += 1;
    }
    places
};

/// How many values the maps of the core material take, and all maps.
pub const CORE_VALUES: usize = place(Map::Specular);
pub const ALL_VALUES: usize = PLACES[Map::ALL.len()];

#[inline(always)]
pub const fn place(map: Map) -> usize {
    PLACES[map as usize]
}

pub type CoreValues<S> = [F32<S>; CORE_VALUES];

/// Some maps, as a bit for each of their places in [`MapValues`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct MapSet(u64);

impl MapSet {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self((1 << ALL_VALUES) - 1);

    pub const fn of(maps: &[Map]) -> Self {
        match maps {
            [] => Self::NONE,
            [map, rest @ ..] => {
                Self(((1 << map.channels().count()) - 1) << place(*map) | Self::of(rest).0)
            }
        }
    }

    #[inline(always)]
    pub fn has(self, map: Map) -> bool {
        self.0 >> place(map) & 1 == 1
    }

    /// A group's places with those of other maps struck out, unless none is left.
    #[inline(always)]
    pub fn keep(self, places: [u8; 16]) -> Option<[u8; 16]> {
        if self == Self::ALL {
            return Some(places);
        }
        let kept = places.map(|at| if self.0 >> at.min(63) & 1 == 1 { at } else { u8::MAX });
        (kept != [u8::MAX; 16]).then_some(kept)
    }
}

impl std::ops::BitOr for MapSet {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// What the first maps give at a fragment. A missing one gives 1.
#[derive(Clone, Copy)]
pub struct MapValues<'a, S: Simd>(pub &'a [F32<S>]);

impl<S: Simd> MapValues<'_, S> {
    #[inline(always)]
    pub fn number(self, map: Map) -> F32<S> {
        self.0[place(map)]
    }

    #[inline(always)]
    pub fn vector(self, map: Map) -> Vec3<S> {
        vec3(self.0[place(map)], self.0[place(map) + 1], self.0[place(map) + 2])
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
    /// Whether it is blended, yet may reach [`SOLID_ALPHA`].
    pub has_solid_parts: bool,
    /// The maps that have textures.
    mapped: MapSet,
    clay: OnceLock<Box<Self>>,
}

impl PreparedMaterial {
    pub fn new(factors: Material, groups: Vec<MapGroup>) -> Self {
        let alpha = groups.iter().enumerate().find_map(|(index, group)| {
            Some((index, group.places.iter().position(|&at| usize::from(at) == place(Map::Alpha))?))
        });
        let layers =
            [Map::Clearcoat, Map::SheenColor, Map::Anisotropy, Map::Iridescence, Map::Transmission];
        let layered = layers.into_iter().any(|layer| factors.uses(layer))
            || (factors.specular, factors.specular_color) != (1.0, glam::Vec3::ONE)
            || factors.uses(Map::DiffuseTransmission)
            || factors.glossiness.is_some()
            || factors.textures.keys().any(|&map| place(map) >= CORE_VALUES);
        let is_sampled = |place| groups.iter().any(|group| group.places.contains(&(place as u8)));
        let unsampled = std::array::from_fn(|place| if is_sampled(place) { 0.0 } else { 1.0 });
        let mapped = MapSet::of(&Vec::from_iter(factors.textures.keys().copied()));
        let has_solid_parts = has_solid_parts(&factors);
        Self {
            factors,
            groups,
            unsampled,
            alpha,
            layered,
            has_solid_parts,
            mapped,
            clay: OnceLock::new(),
        }
    }

    /// A plain matte material that keeps only this one's alpha and its sides.
    pub fn in_clay(&self) -> &Self {
        self.clay.get_or_init(|| {
            let Material { base_color, alpha_mode, double_sided, .. } = self.factors;
            let plastic = Material::plastic(CLAY.extend(base_color.w));
            let factors = Material { roughness: 0.75, alpha_mode, double_sided, ..plastic };
            let alpha_alone = |group: &MapGroup| {
                let places = MapSet::of(&[Map::Alpha]).keep(group.places)?;
                Some(MapGroup { stack: Arc::clone(&group.stack), places, ..*group })
            };
            let clay = Self::new(factors, self.groups.iter().filter_map(alpha_alone).collect());
            Box::new(Self { has_solid_parts: self.has_solid_parts, ..clay })
        })
    }

    /// Whether its normal map is stored without z.
    #[inline(always)]
    pub fn lacks_normal_z(&self) -> bool {
        self.unsampled[place(Map::Normal)..][..3] == [0.0, 0.0, 1.0]
    }

    /// Whether the map has a texture.
    #[inline(always)]
    pub fn has(&self, map: Map) -> bool {
        self.mapped.has(map)
    }

    /// The first of the [`unsampled`](Self::unsampled) values, in every lane.
    #[inline(always)]
    pub fn before_sampling<S: Simd, const N: usize>(&self) -> [F32<S>; N] {
        let mut values = [F32::splat(0.0); N];
        for place in 0..N {
            values[place] = F32::splat(self.unsampled[place]);
        }
        values
    }
}

fn has_solid_parts(material: &Material) -> bool {
    let is_solid = |alpha: u8| f32::from(alpha) / 255.0 * material.base_color.w >= SOLID_ALPHA;
    let alphas = || {
        let texture = material.texture(Map::Alpha)?;
        texture.image.channel(texture.channel.unwrap_or(3).min(3))
    };
    material.alpha_mode == AlphaMode::Blend
        && is_solid(u8::MAX)
        && alphas().is_none_or(|mut alphas| alphas.any(is_solid))
}
