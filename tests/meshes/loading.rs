//! Loads models from bytes and looks at them, for the tests of every format.

use std::sync::LazyLock;

use rastile::Result;
use rastile::glam::DVec3;
use rastile::load::Loader;
use rastile::pool::Pool;
use rastile::scene::{Moment, Scene, Topology};

pub static POOL: LazyLock<Pool> = LazyLock::new(|| Pool::new(2).unwrap());

pub fn try_load(name: &str, bytes: impl AsRef<[u8]>) -> Result<Scene> {
    Loader::new(&POOL).model_from_bytes(bytes.as_ref(), name)
}

#[track_caller]
pub fn load(name: &str, bytes: impl AsRef<[u8]>) -> Scene {
    try_load(name, bytes).unwrap()
}

#[track_caller]
pub fn assert_refused(name: &str, bytes: impl AsRef<[u8]>, message: &str) {
    let error = try_load(name, bytes).expect_err(message).to_string();
    assert!(error.starts_with(name) && error.contains(message), "{error}");
}

/// The corners of everything of one topology, in the world, at a time or at rest.
pub fn corners_of(scene: &Scene, topology: Topology, seconds: Option<f64>) -> Vec<DVec3> {
    let mut corners = Vec::new();
    for instance in scene.pose(seconds.map(|at| Moment::new(0, at)), &POOL).unwrap().instances() {
        let primitive = &scene.primitives()[instance.primitive()];
        let position = |&index: &u32| instance.positions(scene)[index as usize].as_dvec3();
        let indices = primitive.indices().iter().filter(|_| primitive.topology() == topology);
        corners.extend(indices.map(|i| instance.transform().transform_point3(position(i))));
    }
    corners
}

pub fn triangles(scene: &Scene) -> Vec<[DVec3; 3]> {
    corners_of(scene, Topology::Triangles, None).as_chunks().0.to_vec()
}

/// An attribute of the first primitive, for each corner.
pub fn per_corner<T: Copy>(scene: &Scene, values: &[T]) -> Vec<T> {
    scene.primitives()[0].indices().iter().map(|&index| values[index as usize]).collect()
}

/// What must hold of a scene however damaged its file was.
#[track_caller]
pub fn assert_sound(scene: &Scene) {
    for primitive in scene.primitives() {
        let count = primitive.positions().len();
        assert!(primitive.indices().iter().all(|&index| (index as usize) < count));
        assert!(primitive.positions().iter().all(|position| position.is_finite()));
        assert!(primitive.normals().iter().all(|normal| (normal.length() - 1.0).abs() < 0.01));
        assert!(primitive.colors().as_flattened().iter().all(|c| (0.0..=1.0).contains(c)));
        let lengths = [primitive.normals().len(), primitive.uvs(0).len(), primitive.colors().len()];
        assert!(lengths.iter().all(|&length| length == 0 || length == count));
    }
    for animation in 0..scene.animations().len() {
        scene.pose(Some(Moment::new(animation, 0.5)), &POOL).unwrap();
    }
}
