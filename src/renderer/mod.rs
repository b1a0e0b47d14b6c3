//! Pictures and ground truth of a [`World`](crate::world::World) or of one model, with no shader to
//! write.
//!
//! ```
//! use std::sync::Arc;
//!
//! use rastile::camera::Framing;
//! use rastile::environment::Environment;
//! use rastile::renderer::{Model, Renderer, Settings};
//! use rastile::{Target, assets, load::Loader, pool::Pool};
//!
//! let pool = Arc::new(Pool::default());
//! let loader = Loader::new(&pool);
//! let model = Model::new(assets::model(&loader)?, &pool)?;
//! let sky = Environment::new(&assets::studio(&loader)?, &pool);
//! let camera = Framing::new(320, 240).fit(model.scene(), model.pose()).camera();
//!
//! let mut target = Target::new(320, 240)?;
//! Renderer::new(pool.clone()).render(&model, &sky, &camera, &Settings::default(), &mut target)?;
//! # Ok::<(), rastile::Error>(())
//! ```

mod backdrop;
mod buffers;
mod draw_list;
mod edges;
mod floor;
mod frame;
mod light_view;
mod lighting;
mod masks;
mod meter;
mod occlusion;
mod order;
mod overlays;
mod pass;
mod picture;
mod prepass;
mod radiosity;
mod request;
mod scatter;
mod section;
pub(crate) mod settings;
mod shadows;
mod summary;
mod surfels;
mod transmission;
mod truth;
mod view;

pub use buffers::{Buffers, Framebuffer};
pub(crate) use edges::edge_bytes;
pub use frame::{ClipSpace, Renderer};
pub use masks::{ObjectMasks, PixelBox, PixelMask};
pub use request::Request;
pub use settings::{Background, ClipPlane, Settings, Shading};
#[cfg(any(feature = "cli", feature = "viewer"))]
pub(crate) use settings::{
    setting::{Setting, SettingGroup, SettingKind},
    text,
};
pub use truth::GroundTruth;

pub use crate::color::ToneMap;
pub use crate::pipeline::Antialiasing;
pub use crate::shading::{Element, OutputKind};
pub use crate::world::{Light, Model};
