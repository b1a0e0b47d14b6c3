//! Images that shaders sample: [`Texture`], [`CubeTexture`], and [`TextureStack`] for several maps
//! that share their coordinates. A [`Sampler`] says how, and [`Coords`] say where.

mod coords;
mod cube;
mod encoding;
mod filter;
mod flat;
mod mipmap;
mod sampler;
mod stack;
mod taps;

pub use coords::Coords;
pub(crate) use cube::face_coordinates;
pub use cube::{CubeFace, CubeTexture};
pub use flat::Texture;
pub use sampler::{Compare, Filter, Sampler, Wrap};
pub use stack::{Channels, StackBuilder, TextureStack};
