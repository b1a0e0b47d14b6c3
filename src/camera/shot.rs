//! A camera together with its picture.

use std::path::PathBuf;

use super::Camera;

/// A camera to be saved, with what is known of its picture.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Shot {
    /// The camera.
    pub camera: Camera,
    /// The picture's width and height.
    pub size: (u32, u32),
    /// The colour picture, relative to the file of cameras.
    pub picture: Option<PathBuf>,
    /// The depth image, relative to the file of cameras.
    pub depth: Option<PathBuf>,
}

impl Shot {
    /// A shot whose pictures have no names.
    pub fn new(camera: Camera, size: (u32, u32)) -> Self {
        Self { camera, size, picture: None, depth: None }
    }
}
