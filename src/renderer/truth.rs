//! The three outputs that data sets want most, by their names.

use super::{Framebuffer, OutputKind};

/// Depth, normal and object at the centre of each pixel, row by row from the top left.
///
/// Values are never mixed at edges. A see-through surface counts like a solid one, and the floor,
/// the axes and the markers of lights are left out.
#[derive(Clone, Debug)]
pub struct GroundTruth(pub(super) Framebuffer);

impl GroundTruth {
    pub(super) const OUTPUTS: [OutputKind; 3] =
        [OutputKind::Depth, OutputKind::Normals, OutputKind::NodeIds];

    /// The width in pixels.
    pub fn width(&self) -> u32 {
        self.0.width()
    }

    /// The height in pixels.
    pub fn height(&self) -> u32 {
        self.0.height()
    }

    /// The distance along the view axis in model units, or 0 where nothing is.
    pub fn depths(&self) -> &[f32] {
        self.0.get(OutputKind::Depth)
    }

    /// The unit shading normal in world space, normal maps included, or zero where there is none.
    pub fn normals(&self) -> &[glam::Vec3] {
        self.0.get(OutputKind::Normals)
    }

    /// One more than the index into [`Scene::object_names`](crate::scene::Scene::object_names), or
    /// 0 where nothing is.
    pub fn ids(&self) -> &[u32] {
        self.0.get(OutputKind::NodeIds)
    }
}
