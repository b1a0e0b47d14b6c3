//! A tile-binned software rasterizer: 3D models to pixels with no GPU, GL or display.

pub mod assets;
pub mod batch;
pub mod camera;
#[cfg(feature = "cli")]
pub mod cli;
pub mod environment;
mod error;
pub mod export;
pub mod load;
#[allow(unsafe_code)]
pub mod pool;
pub mod scene;
#[cfg(feature = "viewer")]
pub mod viewer;

pub use error::{Error, ErrorKind, Result};
pub use {glam, image};
pub mod color;
pub mod math;
pub mod simd;
mod target;
pub mod texture;
pub use target::{Format, MAX_SIZE, Target};
pub mod pipeline;
mod raster;
pub mod renderer;
pub mod shader;
mod shading;

#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct LibraryManual;
