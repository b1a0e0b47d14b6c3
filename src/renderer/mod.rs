//! Pictures of loaded models, with no shader to write.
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

mod behind;
mod canvas;
mod content;
mod frame;
mod item;
mod light;
mod model;
mod occlusion;
mod props;
mod settings;
mod shadows;
mod sky_patches;
mod sorting;
mod stage;
mod truth;

pub use frame::Renderer;
pub use light::Light;
pub use model::Model;
#[cfg(any(feature = "cli", feature = "viewer"))]
pub(crate) use settings::text;
pub use settings::{Background, Setting, SettingGroup, SettingKind, Settings, Shading};
pub use truth::GroundTruth;

pub use crate::color::ToneMap;
pub use crate::load::mesh::{Mesh, Per};
pub use crate::pipeline::Antialiasing;
