//! Materials, as glTF and its extensions define them.

use std::collections::BTreeMap;

use glam::{Vec3, Vec4};

use super::{Image, Map, TextureRef};

/// Stands in for an unbounded range, and leaves room for arithmetic.
pub(crate) const HUGE: f32 = 1e12;

/// What a material's alpha does.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum AlphaMode {
    /// Nothing.
    #[default]
    Opaque,
    /// The surface exists only where alpha is at least this cut-off.
    Mask(f32),
    /// The surface is blended over what is behind it.
    Blend,
}

/// Declares the material with each factor's default, and the repair that brings it into range.
macro_rules! material {
    ($($(#[$doc:meta])* $field:ident: $type:ty = $default:expr, $repair:expr;)*) => {
        /// What a surface is made of: everything that glTF can say. Colours are in linear light,
        /// and a value outside its range is clamped.
        ///
        /// Start from [`plastic`](Self::plastic), or from the default, which is glTF's white, rough
        /// metal, and change fields. Inside a loaded scene, `I` is an image's number.
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        pub struct Material<I = Image> {
            /// It may be empty.
            pub name: String,
            $($(#[$doc])* pub $field: $type,)*
            /// The texture of each map that has one.
            pub textures: BTreeMap<Map, TextureRef<I>>,
            /// Whether a loader made it up, since the file names no material.
            pub(crate) is_stand_in: bool,
            /// If an animation changes it, its number in the file, which copies keep.
            pub(crate) animated: Option<usize>,
        }

        impl<I> Default for Material<I> {
            fn default() -> Self {
                Self {
                    name: String::new(),
                    $($field: $default,)*
                    textures: BTreeMap::new(),
                    is_stand_in: false,
                    animated: None,
                }
            }
        }

        impl<I> Material<I> {
            /// A copy with every factor in its range, and only the textures that have an effect.
            /// `image` gives each of those its new image, or drops it.
            pub(crate) fn repaired<J>(&self, image: impl Fn(&I) -> Option<J>) -> Material<J> {
                let mut copy = Material {
                    name: self.name.clone(),
                    $($field: $repair(self.$field),)*
                    textures: BTreeMap::new(),
                    is_stand_in: self.is_stand_in,
                    animated: self.animated,
                };
                for (&map, texture) in &self.textures {
                    if copy.may_use(map) && let Some(image) = image(&texture.image) {
                        copy.textures.insert(map, texture.with_image(image));
                    }
                }
                copy
            }
        }
    };
}

material! {
    /// The colour, and in `w` the alpha.
    base_color: Vec4 = Vec4::ONE, |color: Vec4| color.map(fraction);
    /// From 0 to 1.
    metallic: f32 = 1.0, fraction;
    /// From 0, a mirror, to 1.
    roughness: f32 = 1.0, fraction;
    /// How far the normal map bends the normal.
    normal_scale: f32 = 1.0, finite;
    /// How much of the occlusion map applies.
    occlusion_strength: f32 = 1.0, fraction;
    /// The light that it gives off. It may exceed 1.
    emissive: Vec3 = Vec3::ZERO, |color: Vec3| color.map(positive);
    /// What alpha does.
    alpha_mode: AlphaMode = AlphaMode::Opaque, cutoff;
    /// Whether the back of a face is drawn too.
    double_sided: bool = false, bool::from;
    /// Whether it shows its base colour, whatever the light.
    unlit: bool = false, bool::from;
    /// The index of refraction: at least 1, or 0 for a Fresnel term of 1.
    ior: f32 = 1.5, |ior: f32| if ior == 0.0 { 0.0 } else { positive(ior).max(1.0) };
    /// The strength of a non-metal's reflection.
    specular: f32 = 1.0, fraction;
    /// The tint of that reflection.
    specular_color: Vec3 = Vec3::ONE, |color: Vec3| color.map(positive);
    /// Makes it a specular-glossiness material. The base colour is then the diffuse colour, the
    /// specular colour is the reflectance, and `metallic` and `roughness` do not count.
    glossiness: Option<f32> = None, |value: Option<f32>| value.map(fraction);
    /// The weight of a layer of varnish.
    clearcoat: f32 = 0.0, fraction;
    /// The roughness of the varnish.
    clearcoat_roughness: f32 = 0.0, fraction;
    /// How far its own normal map bends the varnish.
    clearcoat_normal_scale: f32 = 1.0, finite;
    /// The colour of a velvety layer. Black is none.
    sheen_color: Vec3 = Vec3::ZERO, |color: Vec3| color.map(fraction);
    /// The roughness of that layer.
    sheen_roughness: f32 = 0.0, fraction;
    /// How far highlights stretch, as on brushed metal.
    anisotropy: f32 = 0.0, fraction;
    /// The way that they stretch, in radians from the tangent toward the bitangent.
    anisotropy_rotation: f32 = 0.0, finite;
    /// The weight of a thin film, as on a soap bubble.
    iridescence: f32 = 0.0, fraction;
    /// The film's index of refraction.
    iridescence_ior: f32 = 1.3, |ior| positive(ior).max(1.0);
    /// Its thickness in nanometres where the map is 0 and 1. Without a map the second applies.
    iridescence_thickness: [f32; 2] = [100.0, 400.0], |both: [f32; 2]| both.map(positive);
    /// The share of the diffuse light that goes through instead, as through glass.
    transmission: f32 = 0.0, fraction;
    /// The depth of the volume under a transmissive surface, in the mesh's units. 0 is a thin wall.
    thickness: f32 = 0.0, positive;
    /// How far light goes through the volume, in the world's units, to take on the next colour.
    attenuation_distance: f32 = f32::INFINITY, |far| if far > 0.0 { far } else { f32::INFINITY };
    /// What white light becomes over that distance.
    attenuation_color: Vec3 = Vec3::ONE, |color: Vec3| color.map(fraction);
    /// How far the volume splits colours: 20 over the Abbe number.
    dispersion: f32 = 0.0, positive;
    /// The share of the diffuse light that is scattered out of the other side, as by a leaf.
    diffuse_transmission: f32 = 0.0, fraction;
    /// The tint of that light.
    diffuse_transmission_color: Vec3 = Vec3::ONE, |color: Vec3| color.map(fraction);
}

impl<I> Material<I> {
    /// A satin non-metal that is seen from both sides. With an alpha below 1 it is blended.
    pub fn plastic(color: Vec4) -> Self {
        Self {
            base_color: color,
            metallic: 0.0,
            roughness: 0.5,
            alpha_mode: if color.w < 1.0 { AlphaMode::Blend } else { AlphaMode::Opaque },
            double_sided: true,
            ..Self::default()
        }
    }

    /// Gives a map its texture.
    #[must_use]
    pub fn with_texture(mut self, map: Map, texture: TextureRef<I>) -> Self {
        self.textures.insert(map, texture);
        self
    }

    /// The texture that a map is read from.
    pub(crate) fn texture(&self, map: Map) -> Option<&TextureRef<I>> {
        let stand_in = || self.textures.get(&Map::BaseColor).filter(|_| map == Map::Alpha);
        self.textures.get(&map).or_else(stand_in).filter(|_| self.uses(map))
    }

    /// Whether it [`uses`](Self::uses) a map, or an animation could make it.
    pub(crate) fn may_use(&self, map: Map) -> bool {
        self.uses(map) || self.animated.is_some()
    }

    /// Whether a texture for this map would change anything.
    pub(crate) fn uses(&self, map: Map) -> bool {
        match map {
            Map::BaseColor => true,
            Map::Alpha => self.alpha_mode != AlphaMode::Opaque,
            _ if self.unlit => false,
            Map::Normal | Map::Roughness | Map::Occlusion | Map::SpecularColor => true,
            Map::Metallic => self.metallic > 0.0 && self.glossiness.is_none(),
            Map::Specular => self.glossiness.is_none(),
            Map::Emissive => self.emissive != Vec3::ZERO,
            Map::Clearcoat | Map::ClearcoatRoughness | Map::ClearcoatNormal => self.clearcoat > 0.0,
            Map::SheenColor | Map::SheenRoughness => self.sheen_color != Vec3::ZERO,
            Map::Iridescence | Map::IridescenceThickness => self.iridescence > 0.0,
            Map::Anisotropy => self.anisotropy > 0.0,
            Map::DiffuseTransmission | Map::DiffuseTransmissionColor => {
                self.diffuse_transmission > 0.0
            }
            Map::Transmission => self.transmission > 0.0,
            Map::Thickness => self.transmission > 0.0 && self.thickness > 0.0,
        }
    }
}

/// Clamps to `0..=1`. Like `positive` and `finite`, it takes NaN for zero.
fn fraction(value: f32) -> f32 {
    positive(value).min(1.0)
}

pub(crate) fn positive(value: f32) -> f32 {
    finite(value).max(0.0)
}

pub(crate) fn finite(value: f32) -> f32 {
    if value.is_nan() { 0.0 } else { value.clamp(-HUGE, HUGE) }
}

fn cutoff(mode: AlphaMode) -> AlphaMode {
    if let AlphaMode::Mask(cutoff) = mode { AlphaMode::Mask(positive(cutoff)) } else { mode }
}
