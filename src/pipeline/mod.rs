//! Drawing with your own shaders.
//!
//! A [`Pipeline`] renders a list of [`Draw`]s into a [`Target`](crate::Target), as one [`Pass`].
//! The result is that of drawing them in order on a GPU, though hidden fragments are never shaded.
//!
//! ```
//! use std::sync::Arc;
//!
//! use rastile::math::{Simd, Vec4, vec4};
//! use rastile::pipeline::{Draw, Pass, Pipeline};
//! use rastile::shader::{Fragment, Shader, Vertex};
//! use rastile::{Target, pool::Pool};
//!
//! struct Orange([[f32; 2]; 3]);
//!
//! impl Shader for Orange {
//!     type Varyings<S: Simd> = ();
//!
//!     #[inline(always)]
//!     fn vertex<S: Simd>(&self, vertex: Vertex<S>) -> (Vec4<S>, ()) {
//!         (vertex.read(&self.0).extend(0.0).extend(1.0), ())
//!     }
//!
//!     #[inline(always)]
//!     fn fragment<S: Simd>(&self, _: &Fragment<S, Self>) -> Vec4<S> {
//!         vec4(1.0, 0.25, 0.0, 1.0)
//!     }
//! }
//!
//! let shader = Orange([[-0.8, -0.8], [0.8, -0.8], [0.0, 0.8]]);
//! let mut target = Target::new(64, 64)?;
//! let mut pipeline = Pipeline::new(Arc::new(Pool::default()));
//! pipeline.render(&mut target, &Pass::new(), &[Draw::new(&shader, 3)])?;
//! assert_eq!(target.to_image()[(32, 32)].0, [255, 137, 0, 255]);
//! # Ok::<(), rastile::Error>(())
//! ```

mod assemble;
mod attachment;
mod blend;
mod call;
mod coarse;
mod depth;
mod draw;
mod frame;
mod fxaa;
mod geometry;
mod look_ahead;
mod multisample;
mod occlusion;
mod pass;
mod plan;
mod resolve;
mod sample_tests;
mod shade;
mod sort;
mod spans;
mod stats;
mod stencil;
mod tile;
mod transfer;
mod visibility;

pub use attachment::{Attachment, PixelData};
pub use blend::{Blend, BlendEquation, BlendFactor, ColorTarget};
pub use draw::{Cull, Draw, PolygonMode, Rect, Topology, Winding};
pub use frame::Pipeline;
pub use pass::{Antialiasing, Pass};
pub use stats::{Stats, ThreadStats, TileStats};
pub use stencil::{Stencil, StencilFace, StencilOperation};

pub use crate::texture::Compare;
