//! The uniforms that all draws of a pass share.

use super::maps::MapSet;
use super::{
    Channel, FloorLight, KeyShadow, Occlusion, OutputKind, Peel, Shadow, StageLight,
    TransmissionMap,
};
use crate::color::ToneMap;
use crate::environment::{Environment, KeyLight};
use crate::math::{F32, Simd, Vec3};
use crate::scene::Map;
use crate::simd::outlined;
use crate::texture::{Filter, Sampler};

/// The colour that a material shader computes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Look {
    Pbr,
    Phong,
    Unlit,
    /// The base colour and the emission, for lines and points that have no normals.
    Glowing,
    /// World normals as colours.
    Normals,
    Channel(Channel),
    /// Only the shadow that falls on it.
    Shadow,
    /// No colour.
    None,
}

impl Look {
    /// The maps that it is made from.
    #[inline(always)]
    pub fn maps(self) -> MapSet {
        match self {
            Self::Pbr | Self::Phong => MapSet::ALL,
            Self::Unlit => const { MapSet::of(&[Map::BaseColor, Map::Alpha]) },
            Self::Glowing => const { MapSet::of(&[Map::BaseColor, Map::Alpha, Map::Emissive]) },
            Self::Normals => const { MapSet::of(&[Map::Normal]) },
            Self::Channel(channel) => channel.maps(),
            Self::Shadow | Self::None => MapSet::NONE,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Uniforms<'a> {
    pub look: Look,
    /// A position if w is 1; for an orthographic view, the direction to the eye, with w 0.
    pub eye: glam::Vec4,
    /// What each attachment of the pass holds.
    pub outputs: &'a [OutputKind],
    /// Turns the world's axes to the camera's.
    pub to_camera: glam::Mat3,
    /// From a step in clip space, after the division by w, to one in pixels.
    pub pixels_per_clip: glam::Vec2,
    /// -1 if the view is a mirror image, and otherwise 1.
    pub handedness: f32,
    /// An offset, and in w a scale, from stage space to the space of the occlusion maps,
    /// where the objects fit the unit sphere.
    pub to_bounds: glam::Vec4,
    pub sky: Option<SkyLight<'a>>,
    pub ambient: glam::Vec3,
    pub lights: &'a [StageLight],
    /// One for each of the first lights.
    pub shadows: &'a [Shadow<'a>],
    pub key_shadow: Option<&'a KeyShadow<'a>>,
    pub occlusion: Option<&'a Occlusion<'a>>,
    pub occlusion_strength: f32,
    pub floor: Option<&'a FloorLight<'a>>,
    /// Whether a caught shadow fades out toward the edges of the picture.
    pub fades_shadow: bool,
    pub peel: Option<Peel<'a>>,
    pub behind: Option<TransmissionMap<'a>>,
    pub tone_map: ToneMap,
    pub exposure: f32,
    pub texture_filter: Option<Filter>,
    pub mipmaps: bool,
    pub anisotropy: u8,
}

impl Uniforms<'_> {
    /// For passes that need no light.
    pub const DARK: Self = Self {
        look: Look::None,
        outputs: &[],
        to_camera: glam::Mat3::IDENTITY,
        pixels_per_clip: glam::Vec2::ZERO,
        handedness: 1.0,
        to_bounds: glam::Vec4::W,
        eye: glam::Vec4::Z,
        sky: None,
        ambient: glam::Vec3::ZERO,
        lights: &[],
        shadows: &[],
        key_shadow: None,
        occlusion: None,
        occlusion_strength: 1.0,
        floor: None,
        fades_shadow: false,
        peel: None,
        behind: None,
        tone_map: ToneMap::None,
        exposure: 1.0,
        texture_filter: None,
        mipmaps: true,
        anisotropy: 1,
    };

    /// Whether the shader has ground truth to write. Depth needs none.
    #[inline(always)]
    pub fn has_truth(&self) -> bool {
        self.outputs.iter().any(|output| !matches!(output, OutputKind::Color | OutputKind::Depth))
    }

    /// The maps that the ground truth is made from.
    #[inline(always)]
    pub fn truth_maps(&self) -> MapSet {
        self.outputs.iter().fold(MapSet::NONE, |maps, output| maps | output.maps())
    }

    /// A point of stage space in that of the occlusion maps.
    #[inline(always)]
    pub fn in_bounds<S: Simd>(&self, position: Vec3<S>) -> Vec3<S> {
        position.mul_add(self.to_bounds.w, self.to_bounds.truncate())
    }

    /// The unit vector from a point to the eye.
    #[inline(always)]
    pub fn view<S: Simd>(&self, position: Vec3<S>) -> Vec3<S> {
        self.toward_eye(position).normalize()
    }

    /// The same, of any length.
    #[inline(always)]
    pub fn toward_eye<S: Simd>(&self, position: Vec3<S>) -> Vec3<S> {
        position.mul_add(-self.eye.w, self.eye.truncate())
    }

    /// Scene light as display light.
    #[inline(always)]
    pub fn develop<S: Simd>(&self, light: Vec3<S>) -> Vec3<S> {
        self.tone_map.apply(light * self.exposure)
    }

    /// A material's sampler, with this frame's overrides.
    #[inline(always)]
    pub fn sampler(&self, sampler: Sampler) -> Sampler {
        let sampler = self.texture_filter.map_or(sampler, |filter| sampler.filters(filter, filter));
        if self.mipmaps { sampler.anisotropy(self.anisotropy) } else { sampler.mipmaps(None) }
    }

    /// What a white matte surface gives off under the sky and the ambient light.
    #[inline(always)]
    pub fn diffuse_light<S: Simd>(&self, normal: Vec3<S>) -> Vec3<S> {
        // A picture with occlusion can afford a lookup. At full roughness, the lobe is the cosine's.
        if self.occlusion.is_some() {
            return outlined!(S, self.glossy_light(normal, F32::splat(1.0)));
        }
        self.fitted_diffuse_light(normal)
    }

    /// The same by a formula, which is quicker, and off by some percent.
    #[inline(always)]
    pub fn fitted_diffuse_light<S: Simd>(&self, normal: Vec3<S>) -> Vec3<S> {
        match &self.sky {
            Some(sky) => sky.environment.diffuse(sky.turned(normal)) + self.ambient,
            None => Vec3::splat(self.ambient),
        }
    }

    /// The light of the sky, and the ambient light, in a lobe around a direction.
    #[inline(always)]
    pub fn glossy_light<S: Simd>(&self, direction: Vec3<S>, roughness: F32<S>) -> Vec3<S> {
        match &self.sky {
            Some(sky) => sky.environment.radiance(sky.turned(direction), roughness) + self.ambient,
            None => Vec3::splat(self.ambient),
        }
    }
}

/// The environment as a light.
#[derive(Clone, Copy)]
pub struct SkyLight<'a> {
    pub environment: &'a Environment,
    /// The cosine and sine of its turn about +Y.
    pub rotation: glam::Vec2,
}

impl SkyLight<'_> {
    /// The environment's key light, turned with it.
    pub fn key(&self) -> KeyLight {
        let key = self.environment.key();
        KeyLight { toward: self.in_world(key.toward), ..key }
    }

    /// A direction of the environment as one of the world.
    pub fn in_world(&self, glam::Vec3 { x, y, z }: glam::Vec3) -> glam::Vec3 {
        let glam::Vec2 { x: cos, y: sin } = self.rotation;
        glam::vec3(x * cos + z * sin, y, z * cos - x * sin)
    }

    /// A direction of the world as one of the environment.
    #[inline(always)]
    pub fn turned<S: Simd>(&self, direction: Vec3<S>) -> Vec3<S> {
        if self.rotation == glam::Vec2::X {
            return direction;
        }
        let (Vec3 { x, y, z }, glam::Vec2 { x: cos, y: sin }) = (direction, self.rotation);
        Vec3 { x: x.mul_add(cos, z * -sin), y, z: z.mul_add(cos, x * sin) }
    }
}
