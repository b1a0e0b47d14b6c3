//! A scene made ready to draw.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::stage::Stage;
use crate::pool::Pool;
use crate::scene::{Moment, Pose, Scene};
use crate::shading::{PreparedMaterial, prepare_materials};
use crate::{Error, Result};

/// A [`Scene`] with its textures prepared, in one pose and one material variant.
///
/// Clones share the geometry and the textures, and can be posed apart.
#[derive(Clone)]
pub struct Model {
    scene: Arc<Scene>,
    materials: Arc<[PreparedMaterial]>,
    pose: Arc<Pose>,
    variant: Option<usize>,
    /// Differs between any two models that may look different.
    revision: u64,
}

fn next_revision() -> u64 {
    static REVISIONS: AtomicU64 = AtomicU64::new(0);
    REVISIONS.fetch_add(1, Ordering::Relaxed)
}

impl Model {
    /// Prepares a scene in its rest pose.
    ///
    /// # Errors
    /// If a texture is over [`MAX_SIZE`](crate::MAX_SIZE) on a side.
    pub fn new(scene: Scene, pool: &Pool) -> Result<Self> {
        let materials = prepare_materials(&Vec::from_iter(scene.materials()), pool)?.into();
        let pose = scene.pose(None, pool)?.into();
        Ok(Self { scene: scene.into(), materials, pose, variant: None, revision: next_revision() })
    }

    /// Checks and prepares a mesh.
    ///
    /// # Errors
    /// If an index is out of range, or an attribute has the wrong length.
    pub fn from_mesh(mesh: &crate::load::mesh::Mesh, pool: &Pool) -> Result<Self> {
        Self::new(mesh.to_scene(pool)?, pool)
    }

    /// What was loaded.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// The current pose.
    pub fn pose(&self) -> &Pose {
        &self.pose
    }

    /// Poses the model at a moment of an animation, or with `None` at rest.
    ///
    /// # Errors
    /// If there is no such animation, or the time is not finite.
    pub fn set_time(&mut self, moment: Option<Moment>, pool: &Pool) -> Result<()> {
        (self.pose, self.revision) = (self.scene.pose(moment, pool)?.into(), next_revision());
        Ok(())
    }

    /// Selects one of [`Scene::variants`], or with `None` the default materials.
    ///
    /// # Errors
    /// If there is no such variant.
    pub fn set_variant(&mut self, variant: Option<usize>) -> Result<()> {
        let count = self.scene.variants().len();
        if let Some(variant) = variant.filter(|&variant| variant >= count) {
            return Err(Error::misuse(format!(
                "there is no variant {variant}: the model has {count}"
            )));
        }
        (self.variant, self.revision) = (variant, next_revision());
        Ok(())
    }

    pub(super) fn material(&self, primitive: usize) -> &PreparedMaterial {
        &self.materials[self.scene.primitives[primitive].material_in(self.variant)]
    }

    pub(super) fn has_solid_parts(&self, primitive: usize) -> bool {
        self.material(primitive).has_solid_parts
    }

    pub(super) fn stage(&self) -> Stage {
        Stage::around(self.pose.bounds())
    }

    pub(super) fn is_transmissive(&self) -> bool {
        (0..self.scene.primitives.len())
            .any(|primitive| self.material(primitive).factors.transmission > 0.0)
    }

    pub(super) fn revision(&self) -> u64 {
        self.revision
    }
}

impl std::fmt::Debug for Model {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Model")
            .field("triangles", &self.scene.triangle_count())
            .finish_non_exhaustive()
    }
}
