//! A tile-binned software rasterizer: 3D models to pixels with no GPU, GL or display.
//!
//! | To | Start at |
//! |---|---|
//! | Draw a model file | [`renderer`], with [`load`], [`camera`], [`environment`] and [`export`] |
//! | Draw a scene that changes | [`world`], and then [`renderer`] |
//! | Make thumbnails or a data set | [`batch`] |
//! | Draw with your own shaders | [`pipeline`] and [`shader`], with [`math`] and [`texture`] |
//! | Run your own work on the same threads | [`pool`] and [`simd`] |
//!
//! Pixels are the same, bit for bit, at any thread count and SIMD level.
//!
//! The default features `cli` and `viewer` add the command line and the window, and `fbx` and `usd`
//! those formats. A program that only draws needs none of them.

pub mod assets;
pub mod batch;
#[doc(hidden)]
pub mod bindings;
pub mod camera;
#[cfg(feature = "cli")]
pub mod cli;
pub mod color;
pub mod environment;
mod error;
pub mod export;
pub mod load;
pub mod math;
pub mod pipeline;
#[allow(unsafe_code)]
pub mod pool;
mod raster;
pub mod renderer;
pub mod scene;
pub mod shader;
mod shading;
#[allow(unsafe_code)]
pub mod simd;
mod target;
pub mod texture;
#[cfg(feature = "viewer")]
pub mod viewer;
pub mod world;

pub use error::{Error, ErrorKind, Result};
pub use target::{Format, MAX_SIZE, Target};
pub use {glam, image};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct LibraryManual;

#[cfg(doctest)]
#[doc = include_str!("../docs/pipeline.md")]
struct PipelineManual;

#[cfg(doctest)]
#[doc = include_str!("../docs/formats.md")]
struct FormatsManual;

#[cfg(doctest)]
#[doc = include_str!("../docs/pool.md")]
struct PoolManual;
