//! A scene made ready to draw.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use image::DynamicImage;

use super::stage::Stage;
use crate::pool::Pool;
use crate::scene::{AlphaMode, Material, Moment, Pose, Scene};
use crate::shading::{PreparedMaterial, prepare_materials};
use crate::{Error, Result};

/// From this alpha on, nothing shows through a blended surface in eight bits.
pub(super) const SOLID_ALPHA: f32 = 0.995;

/// A [`Scene`] with its textures prepared, in one pose and one material variant.
///
/// Clones share the geometry and the textures, and can be posed apart.
#[derive(Clone)]
pub struct Model {
    scene: Arc<Scene>,
    materials: Arc<[PreparedMaterial]>,
    /// For each material, whether it is blended yet may reach [`SOLID_ALPHA`].
    solid_parts: Arc<[bool]>,
    pose: Arc<Pose>,
    variant: Option<usize>,
    /// Differs between any two models that may look different.
    revision: u64,
}

fn next_revision() -> u64 {
    static REVISIONS: AtomicU64 = AtomicU64::new(0);
    REVISIONS.fetch_add(1, Ordering::Relaxed)
}

fn has_solid_parts(material: &Material, images: &[DynamicImage]) -> bool {
    let is_solid = |alpha: u8| f32::from(alpha) / 255.0 * material.base_color.w >= SOLID_ALPHA;
    let image = material.base_color_texture.map(|texture| &images[texture.image]);
    material.alpha_mode == AlphaMode::Blend
        && match image.filter(|image| image.color().has_alpha()) {
            Some(image) => {
                let texels = image.as_bytes().chunks_exact(image.color().channel_count().into());
                texels.filter_map(|texel| texel.last().copied()).any(is_solid)
            }
            None => is_solid(u8::MAX),
        }
}

impl Model {
    /// Prepares a scene in its rest pose.
    ///
    /// # Errors
    /// If a texture is over [`MAX_SIZE`](crate::MAX_SIZE) on a side, or the scene is a copy of
    /// another model's, which has given up its images.
    pub fn new(mut scene: Scene, pool: &Pool) -> Result<Self> {
        let images = std::mem::take(&mut scene.images);
        if images.len() != scene.texture_sizes().len() {
            return Err(Error::misuse("this scene's images went into a model; clone that model"));
        }
        let materials = prepare_materials(&scene.materials, &images, pool)?.into();
        let solid_parts =
            pool.map(&scene.materials, |material| has_solid_parts(material, &images)).into();
        let pose = scene.pose(None, pool)?.into();
        Ok(Self {
            scene: scene.into(),
            materials,
            solid_parts,
            pose,
            variant: None,
            revision: next_revision(),
        })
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
        self.solid_parts[self.scene.primitives[primitive].material_in(self.variant)]
    }

    pub(super) fn stage(&self) -> Stage {
        Stage::around(self.pose.bounds())
    }

    pub(super) fn is_transmissive(&self) -> bool {
        (0..self.scene.primitives.len())
            .any(|primitive| self.material(primitive).factors.transmission.is_some())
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
