//! The texture maps that a material can have. This is the one list of them.

use glam::Affine2;

use super::{Channels, Image};
use crate::texture::Sampler;
use crate::{Error, Result};

macro_rules! maps {
    ($($(#[$doc:meta])* $map:ident $name:literal $channels:expr;)*) => {
        /// A property of a [`Material`](super::Material) that a texture can vary. The texture
        /// multiplies the factor of the same name, and is read as glTF says.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Map {
            $($(#[$doc])* $map),*
        }

        impl Map {
            /// Every map.
            pub const ALL: &[Self] = &[$(Self::$map),*];

            /// Its name in snake case, which also parses.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$map => $name),*
                }
            }

            pub(crate) const fn channels(self) -> Channels {
                use Channels::*;
                match self {
                    $(Self::$map => $channels),*
                }
            }
        }
    };
}

// The maps of the core material come first, in the order in which they share a texel.
maps! {
    /// sRGB.
    BaseColor "base_color" Color;
    /// Alpha. Without this map, the alpha of the base colour's texture serves.
    Alpha "alpha" One(3);
    /// In tangent space, with green pointing up the image.
    Normal "normal" Vector;
    /// Green. With [`glossiness`](super::Material::glossiness), it is the glossiness.
    Roughness "roughness" One(1);
    /// Blue.
    Metallic "metallic" One(2);
    /// Red.
    Occlusion "occlusion" One(0);
    /// sRGB.
    Emissive "emissive" Color;
    /// Alpha.
    Specular "specular" One(3);
    /// sRGB.
    SpecularColor "specular_color" Color;
    /// Red.
    Clearcoat "clearcoat" One(0);
    /// Green.
    ClearcoatRoughness "clearcoat_roughness" One(1);
    /// Like [`Normal`](Self::Normal).
    ClearcoatNormal "clearcoat_normal" Vector;
    /// sRGB.
    SheenColor "sheen_color" Color;
    /// Alpha.
    SheenRoughness "sheen_roughness" One(3);
    /// Red.
    Iridescence "iridescence" One(0);
    /// Green. It runs between the material's two thicknesses.
    IridescenceThickness "iridescence_thickness" One(1);
    /// The direction in red and green, and the strength in blue.
    Anisotropy "anisotropy" Vector;
    /// Red.
    Transmission "transmission" One(0);
    /// Green.
    Thickness "thickness" One(1);
    /// Alpha.
    DiffuseTransmission "diffuse_transmission" One(3);
    /// sRGB.
    DiffuseTransmissionColor "diffuse_transmission_color" Color;
}

impl std::str::FromStr for Map {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        crate::error::by_name("map", name, Self::ALL, Self::name)
    }
}

/// One use of an image by a material. Inside a loaded scene, `I` is the image's number.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TextureRef<I = Image> {
    /// The pixels.
    pub image: I,
    /// Which of a mesh's sets of texture coordinates it takes: 0, the default, or 1. A glTF file
    /// may have up to four.
    pub uv_set: usize,
    /// Applies to the texture coordinates.
    pub transform: Affine2,
    /// How it is filtered and wrapped.
    pub sampler: Sampler,
    /// For a map of one number, the channel to read in place of its usual one: red is 0 and alpha 3.
    pub channel: Option<usize>,
    /// Whether its file says how to magnify it. If not, that follows from the image.
    pub(crate) has_stated_filter: bool,
}

impl<I> TextureRef<I> {
    /// A trilinear, repeating texture.
    pub fn new(image: I) -> Self {
        let (transform, sampler) = (Affine2::IDENTITY, Sampler::TRILINEAR);
        Self { image, uv_set: 0, transform, sampler, channel: None, has_stated_filter: false }
    }

    /// The same use of another image.
    pub(crate) fn with_image<J>(&self, image: J) -> TextureRef<J> {
        let Self { uv_set, transform, sampler, channel, has_stated_filter, .. } = *self;
        TextureRef { image, uv_set, transform, sampler, channel, has_stated_filter }
    }

    /// What it reads of its image as this map.
    pub(crate) fn channels(&self, map: Map) -> Channels {
        match (map.channels(), self.channel) {
            (Channels::One(_), Some(channel)) => Channels::One(channel.min(3)),
            (usual, _) => usual,
        }
    }
}
