//! What is at each pixel's centre, for data sets.

use super::stage::View;
use crate::target::Target;

/// Depth, normal and object at the centre of each pixel, row by row from the top left.
///
/// Values are never mixed at edges. A see-through surface counts like a solid one, and the floor,
/// the axes and the markers of lights are left out.
#[derive(Clone, Debug)]
pub struct GroundTruth {
    size: glam::UVec2,
    depths: Vec<f32>,
    normals: Vec<glam::Vec3>,
    ids: Vec<u32>,
}

impl GroundTruth {
    /// Reads a float target with normals in its colours, ids in its alpha, and depths.
    pub(super) fn read(target: &Target, view: &View, stage_radius: f64) -> Self {
        let pixels: &[[f32; 4]] = bytemuck::cast_slice(target.as_bytes());
        let depth = |(pixel, &depth): (&[f32; 4], &f32)| {
            if pixel[3] == 0.0 {
                0.0
            } else {
                (view.distance_at(depth.into()) * stage_radius) as f32
            }
        };
        Self {
            size: view.size,
            depths: pixels.iter().zip(target.depths().unwrap_or_default()).map(depth).collect(),
            normals: pixels.iter().map(|pixel| glam::Vec3::from_slice(pixel)).collect(),
            ids: pixels.iter().map(|pixel| pixel[3] as u32).collect(),
        }
    }

    /// The width in pixels.
    pub fn width(&self) -> u32 {
        self.size.x
    }

    /// The height in pixels.
    pub fn height(&self) -> u32 {
        self.size.y
    }

    /// The distance along the view axis in model units, or 0 where nothing is.
    pub fn depths(&self) -> &[f32] {
        &self.depths
    }

    /// The unit shading normal in world space, normal maps included, or zero where there is none.
    pub fn normals(&self) -> &[glam::Vec3] {
        &self.normals
    }

    /// One more than the index into [`Scene::object_names`](crate::scene::Scene::object_names), or
    /// 0 where nothing is.
    pub fn ids(&self) -> &[u32] {
        &self.ids
    }
}
