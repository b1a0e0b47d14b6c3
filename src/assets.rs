//! The model and the skies that are built in. `examples/make_assets` makes them.
//!
//! ```
//! use rastile::{assets, load::Loader, pool::Pool};
//!
//! let pool = Pool::default();
//! let rocket = assets::model(&Loader::new(&pool))?;
//! assert!(rocket.triangle_count() > 0);
//! # Ok::<(), rastile::Error>(())
//! ```

use crate::Result;
use crate::environment::SkyImage;
use crate::load::Loader;
use crate::scene::Scene;

/// A tin rocket on a stand, with textures, a normal map, metal and paint.
///
/// # Errors
/// The loader is cancelled, or its limits are too low.
pub fn model(loader: &Loader) -> Result<Scene> {
    loader.model_from_bytes(include_bytes!("../assets/rocket.glb"), "rocket.glb")
}

/// A bright, neutral photo studio: the default light.
///
/// # Errors
/// The loader is cancelled, or its limits are too low.
pub fn studio(loader: &Loader) -> Result<SkyImage> {
    loader.sky_from_bytes(include_bytes!("../assets/studio.hdr"), "studio.hdr")
}

/// A sunny afternoon on a lake.
///
/// # Errors
/// The loader is cancelled, or its limits are too low.
pub fn outdoors(loader: &Loader) -> Result<SkyImage> {
    loader.sky_from_bytes(include_bytes!("../assets/outdoors.hdr"), "outdoors.hdr")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pool::Pool;

    #[test]
    fn everything_loads_without_a_warning() {
        let pool = Pool::default();
        let loader = Loader::new(&pool);
        assert_eq!(model(&loader).unwrap().warnings(), [""; 0]);
        assert!(studio(&loader).is_ok() && outdoors(&loader).is_ok());
    }
}
