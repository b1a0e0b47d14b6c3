//! What the fuzz targets share.

use std::sync::LazyLock;

use rastile::load::{Limits, Loader};
use rastile::pool::Pool;
use rastile::scene::Moment;

static POOL: LazyLock<Pool> = LazyLock::new(|| Pool::new(1).unwrap());

/// A loader as a service would set it up, so that no input may take long or use much memory.
pub fn loader() -> Loader<'static> {
    let mut limits = Limits::default();
    limits.triangles = 100_000;
    limits.instances = 10_000;
    limits.decompressed_bytes = 16 << 20;
    Loader::new(&POOL).limits(limits).confine(true)
}

/// Loads a model. If that works, what `Primitive` promises must hold.
pub fn check_model(loader: &Loader, bytes: &[u8], name: &str) {
    let Ok(scene) = loader.model_from_bytes(bytes, name) else { return };
    for primitive in scene.primitives() {
        let positions = primitive.positions();
        assert!(positions.iter().all(|position| position.is_finite()));
        assert!(primitive.indices().iter().all(|&index| (index as usize) < positions.len()));
        for length in [primitive.normals().len(), primitive.colors().len()] {
            assert!(length == 0 || length == positions.len());
        }
    }
    for animation in 0..scene.animations().len().min(4) {
        _ = scene.pose(Some(Moment::new(animation, 0.5)), &POOL);
    }
}
