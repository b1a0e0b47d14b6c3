//! The surroundings that light a model and fill the background.

pub(crate) mod image;

pub use self::image::SkyImage;
