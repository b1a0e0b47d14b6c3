//! What can be asked of each pixel. This is the one list of it.

use crate::target::Format;
use crate::{Error, Result};

/// The type of the numbers in one [kind of output](OutputKind).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Element {
    /// `u8`.
    U8,
    /// `f32`.
    F32,
    /// `u32`.
    U32,
    /// `i32`.
    I32,
}

macro_rules! outputs {
    ($($(#[doc = $doc:literal])+ $output:ident $name:literal $format:ident;)*) => {
        /// A picture that the renderer can make.
        ///
        /// All but colour are ground truth: the values of the nearest surface at each pixel's
        /// centre, never mixed at edges, and zero where nothing is unless they say otherwise. A
        /// see-through surface counts like a solid one. Only the world's objects count: not the
        /// floor, the axes, the markers of lights or draws of your own.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum OutputKind {
            $($(#[doc = $doc])+ $output),*
        }

        impl OutputKind {
            /// Every output.
            pub const ALL: &[Self] = &[$(Self::$output),*];

            /// Its name in snake case, which also parses.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$output => $name),*
                }
            }

            /// What it holds, in a sentence or two.
            pub fn description(self) -> &'static str {
                match self {
                    $(Self::$output => concat!($($doc),+).trim_start()),*
                }
            }

            /// How its pixels are held.
            pub const fn format(self) -> Format {
                match self {
                    $(Self::$output => Format::$format),*
                }
            }
        }
    };
}

outputs! {
    /// The picture, in sRGB with straight alpha.
    Color "color" Srgba8;
    /// The distance along the view axis, in the world's units.
    Depth "depth" R32Float;
    /// The unit shading normal in the world's axes, normal maps included.
    Normals "normals" Rgb32Float;
    /// The same normal in the camera's axes: X to the right, Y up and Z toward the eye.
    CameraNormals "camera_normals" Rgb32Float;
    /// The id of the object.
    Ids "ids" R32Uint;
    /// The node, counting from 1 through the nodes with geometry of each object in turn.
    NodeIds "node_ids" R32Uint;
    /// The face, counting from 0 as its mesh or its file does, or -1 where nothing is.
    Faces "faces" R32Sint;
    /// The perspective-correct weights of the triangle's corners, in their order.
    Barycentrics "barycentrics" Rgb32Float;
    /// The first texture coordinates, with the origin at the top left of the image.
    Uvs "uvs" Rg32Float;
    /// The base colour in linear light, with its texture and the vertex colours.
    Albedo "albedo" Rgb32Float;
    /// How many pixels the surface has moved to the right and down since the previous picture. It
    /// is NaN if the surface was behind that camera.
    Motion "motion" Rg32Float;
}

impl OutputKind {
    /// The type of its numbers.
    pub fn element(self) -> Element {
        match self.format() {
            Format::Srgba8 => Element::U8,
            Format::R32Uint => Element::U32,
            Format::R32Sint => Element::I32,
            _ => Element::F32,
        }
    }

    /// How many numbers a pixel has.
    pub fn channels(self) -> usize {
        if self.element() == Element::U8 { 4 } else { self.format().color_words() }
    }
}

impl std::str::FromStr for OutputKind {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        crate::error::by_name("output", name, Self::ALL, Self::name)
    }
}
