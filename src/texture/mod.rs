//! Images that shaders sample: [`Texture`], [`TextureArray`], [`Texture3d`], [`CubeTexture`], and
//! [`TextureStack`] for several maps that share their coordinates.
//! A [`Sampler`] says how, and [`Coords`] say where.

mod array;
mod coords;
mod coverage;
mod cube;
mod encoding;
mod filter;
mod flat;
mod mipmap;
mod sampler;
mod stack;
mod taps;
mod usage;
mod volume;

pub use array::TextureArray;
pub use coords::Coords;
pub(crate) use coverage::AlphaTest;
pub(crate) use cube::face_coordinates;
pub use cube::{CubeFace, CubeTexture};
pub use flat::Texture;
pub use sampler::{Compare, Filter, Sampler, Wrap};
pub use stack::{Channels, StackBuilder, TextureStack};
pub(crate) use usage::Usage;
pub use volume::Texture3d;
