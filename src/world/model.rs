//! A scene or a mesh made ready to draw.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use glam::{DAffine3, DVec3, DVec4, Vec3};

use super::{Mesh, lamps};
use crate::pool::Pool;
use crate::scene::{
    AlphaMode, Bounds, Map, Material, Moment, Overrides, Pose, Primitive, Scene, next_serial,
    section,
};
use crate::shading::{PreparedMaterial, prepare_materials};
use crate::{Error, Result, load};

/// A loaded [`Scene`] or a [`Mesh`], checked and with its textures prepared, in one pose.
///
/// Clones share the geometry and the textures, on any thread. Each is then posed and edited apart.
#[derive(Clone)]
pub struct Model {
    scene: Arc<Scene>,
    /// What it was made from, unless that was a file.
    mesh: Option<Arc<Mesh>>,
    materials: Arc<[PreparedMaterial]>,
    /// Those of `materials` that the animation has changed, by their numbers.
    animated_materials: Arc<BTreeMap<usize, PreparedMaterial>>,
    variant: Option<usize>,
    /// Replaces all of `materials`.
    material_override: Option<Arc<PreparedMaterial>>,
    /// The material of the faces that close a [cut](Self::cut). Its number follows all `materials`.
    cap_material: Option<Arc<PreparedMaterial>>,
    /// The factor that keeps its lights from burning it white, as it was loaded.
    lamp_gain: f32,
    moment: Option<Moment>,
    overrides: Arc<Overrides>,
    pose: Arc<Pose>,
    /// For each animation, once it is needed: the box around all its moments.
    sweeps: Arc<[OnceLock<Bounds>]>,
    totals: Totals,
    /// Differs between any two models that may look different.
    revision: u64,
}

/// What the renderer must know of all of a model before it draws any.
#[derive(Clone, Copy, Default)]
pub(crate) struct Totals {
    pub triangles: u64,
    /// How many nodes have geometry.
    pub nodes: u32,
    pub has_glass: bool,
    pub has_blending: bool,
    /// Whether any of it is other than plain and pale, and other than plain and dark.
    pub shows_on_white: bool,
    pub shows_on_black: bool,
}

impl std::ops::AddAssign for Totals {
    fn add_assign(&mut self, other: Self) {
        self.triangles = self.triangles.saturating_add(other.triangles);
        self.nodes = self.nodes.wrapping_add(other.nodes);
        self.has_glass |= other.has_glass;
        self.has_blending |= other.has_blending;
        self.shows_on_white |= other.shows_on_white;
        self.shows_on_black |= other.shows_on_black;
    }
}

impl Model {
    /// Prepares a scene in its rest pose.
    ///
    /// # Errors
    /// If a texture is over [`MAX_SIZE`](crate::MAX_SIZE) on a side.
    pub fn new(scene: Scene, pool: &Pool) -> Result<Self> {
        let mut model = Self {
            materials: prepare_materials(
                &Vec::from_iter(scene.materials()),
                &scene.primitives,
                pool,
            )?
            .into(),
            pose: scene.pose_with(None, &Overrides::default(), pool)?.into(),
            sweeps: scene.animations.iter().map(|_| OnceLock::new()).collect(),
            scene: scene.into(),
            mesh: None,
            animated_materials: Arc::default(),
            variant: None,
            material_override: None,
            cap_material: None,
            lamp_gain: 1.0,
            moment: None,
            overrides: Arc::default(),
            totals: Totals::default(),
            revision: 0,
        };
        model.recount();
        model.lamp_gain = lamps::gain(&model.scene, &model.pose, &model.materials);
        Ok(model)
    }

    /// Checks a mesh, and gives it the repairs that a file gets. What was repaired is among the
    /// [warnings](Scene::warnings) of its [`scene`](Self::scene).
    ///
    /// # Errors
    /// If an index is out of range, or an attribute has the wrong length.
    pub fn from_mesh(mesh: &Mesh, pool: &Pool) -> Result<Self> {
        Ok(Self { mesh: Some(mesh.clone().into()), ..Self::new(mesh.to_scene(pool)?, pool)? })
    }

    /// What was loaded.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// The current pose, in the model's own coordinates.
    pub fn pose(&self) -> &Pose {
        self.pose.measure(&self.scene);
        &self.pose
    }

    /// Poses the model at a moment of an animation, or with `None` at rest.
    ///
    /// # Errors
    /// If there is no such animation, or the time is not finite.
    pub fn set_time(&mut self, moment: Option<Moment>, pool: &Pool) -> Result<()> {
        if moment == self.moment {
            return Ok(());
        }
        self.repose(moment, self.overrides.clone(), pool)?;
        let (numbers, materials): (Vec<_>, Vec<_>) =
            self.scene.animated_materials(moment).into_iter().unzip();
        if !(materials.is_empty() && self.animated_materials.is_empty()) {
            // The old ones are still held, so their textures are shared and not built again.
            let prepared = prepare_materials(&materials, &[], pool)?;
            self.animated_materials = Arc::new(numbers.into_iter().zip(prepared).collect());
            self.recount();
        }
        Ok(())
    }

    /// Gives nodes, by their [numbers](Scene::find_node), transforms into their parents'
    /// coordinates. These win over the file and its animations, until `None` gives a node back.
    ///
    /// Each call poses the model once, so give it all the joints that have moved.
    ///
    /// # Errors
    /// If there is no such node, or a transform is not finite. Nothing has changed then.
    pub fn set_node_poses(
        &mut self,
        poses: impl IntoIterator<Item = (usize, Option<DAffine3>)>,
        pool: &Pool,
    ) -> Result<()> {
        let mut overrides = Overrides::clone(&self.overrides);
        for (node, pose) in poses {
            self.scene.check_node(node)?;
            match pose {
                Some(pose) => overrides.transforms.insert(node, super::checked_pose(pose)?),
                None => overrides.transforms.remove(&node),
            };
        }
        self.repose(self.moment, overrides.into(), pool)
    }

    /// Sets the weights of a node's morph targets. They win over the file and its animations, until
    /// `None` gives them back.
    ///
    /// # Errors
    /// If there is no such node, or there is not one finite weight for each of its targets.
    pub fn set_morph_weights(
        &mut self,
        node: usize,
        weights: Option<&[f32]>,
        pool: &Pool,
    ) -> Result<()> {
        let (targets, mut overrides) =
            (self.scene.morph_target_count(node)?, Overrides::clone(&self.overrides));
        match weights {
            Some(weights) if weights.len() != targets || !weights.iter().all(|w| w.is_finite()) => {
                let cause =
                    format!("node {node} takes {targets} finite morph weights: {weights:?}");
                return Err(Error::misuse(cause));
            }
            Some(weights) => overrides.weights.insert(node, weights.into()),
            None => overrides.weights.remove(&node),
        };
        self.repose(self.moment, overrides.into(), pool)
    }

    /// Hides the geometry of these nodes, by their [numbers](Scene::find_node), and shows that of
    /// all others, their children included. Every node keeps its id.
    ///
    /// # Errors
    /// If there is no such node. Nothing has changed then.
    pub fn set_hidden_nodes(
        &mut self,
        nodes: impl IntoIterator<Item = usize>,
        pool: &Pool,
    ) -> Result<()> {
        let checked = nodes.into_iter().map(|node| self.scene.check_node(node).map(|_| node));
        let hidden = checked.collect::<Result<_>>()?;
        if hidden == self.overrides.hidden {
            return Ok(());
        }
        self.repose(self.moment, Overrides { hidden, ..(*self.overrides).clone() }.into(), pool)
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
        self.variant = variant;
        self.recount();
        Ok(())
    }

    /// Draws all of the model in one material, or with `None` in its own again.
    ///
    /// # Errors
    /// If a texture is over [`MAX_SIZE`](crate::MAX_SIZE) on a side.
    pub fn set_material(&mut self, material: Option<&Material>, pool: &Pool) -> Result<()> {
        let mut prepared =
            prepare_materials(material.map_or(&[], std::slice::from_ref), &[], pool)?;
        self.material_override = prepared.pop().map(Arc::new);
        self.recount();
        self.add_tangents_for_override(pool)
    }

    /// Moves the vertices of a model that was made [`from_mesh`](Self::from_mesh). Its normals
    /// follow, unless they were given.
    ///
    /// # Errors
    /// If the model is from a file, or the mesh has another number of vertices.
    pub fn set_positions(
        &mut self,
        positions: &[impl Copy + Into<DVec3>],
        pool: &Pool,
    ) -> Result<()> {
        let from_file = || Error::misuse("only a model made from a mesh can be given positions");
        let mesh = self.mesh.as_deref().ok_or_else(from_file)?;
        if positions.len() != mesh.vertex_count() {
            let (given, count) = (positions.len(), mesh.vertex_count());
            return Err(Error::misuse(format!("there are {given} positions for {count} vertices")));
        }
        let mesh = mesh.clone().positions(positions);
        self.scene = mesh.to_scene(pool)?.into();
        self.mesh = Some(mesh.into());
        self.recount();
        self.repose(None, self.overrides.clone(), pool)?;
        self.add_tangents_for_override(pool)
    }

    /// A normal map needs tangents, which the model's own materials may not have asked for.
    fn add_tangents_for_override(&mut self, pool: &Pool) -> Result<()> {
        let Some(material) = self.material_override.clone() else { return Ok(()) };
        let lacks = |primitive| load::tangents::are_missing(primitive, &material.factors);
        if !self.scene.primitives.iter().any(lacks) {
            return Ok(());
        }
        pool.for_each_chunk(&mut Arc::make_mut(&mut self.scene).primitives, 1, |_, primitives| {
            load::tangents::add_for(&mut primitives[0], &material.factors);
        });
        self.repose(self.moment, self.overrides.clone(), pool)
    }

    fn repose(
        &mut self,
        moment: Option<Moment>,
        overrides: Arc<Overrides>,
        pool: &Pool,
    ) -> Result<()> {
        self.pose = self.scene.pose_with(moment, &overrides, pool)?.into();
        (self.moment, self.overrides, self.revision) = (moment, overrides, next_serial());
        Ok(())
    }

    fn recount(&mut self) {
        let materials = || self.scene.primitives.iter().map(|p| &self.material(p).factors);
        let is_colored = self.scene.primitives.iter().any(|p| !p.colors.is_empty())
            || materials().any(|it| it.unlit || it.emissive != Vec3::ZERO || it.transmission > 0.0)
            || materials().any(|it| it.texture(Map::BaseColor).is_some());
        let colors = || materials().map(|material| material.base_color.truncate());
        self.totals = Totals {
            shows_on_white: is_colored || colors().any(|color| color.min_element() < 0.7),
            shows_on_black: is_colored || colors().any(|color| color.max_element() > 0.05),
            triangles: self.scene.triangle_count(),
            nodes: self.scene.object_names().count() as u32,
            has_glass: materials().any(|material| material.transmission > 0.0),
            has_blending: materials().any(|material| material.alpha_mode == AlphaMode::Blend),
        };
        self.revision = next_serial();
    }

    pub(crate) fn material(&self, primitive: &Primitive) -> &PreparedMaterial {
        let number = primitive.material_in(self.variant);
        let own = || self.animated_materials.get(&number).unwrap_or(&self.materials[number]);
        let cap = self.cap_material.as_deref().filter(|_| number == self.materials.len());
        cap.or(self.material_override.as_deref()).unwrap_or_else(own)
    }

    pub(crate) fn lamp_gain(&self) -> f32 {
        self.lamp_gain
    }

    /// What is left where the equation of a plane is negative. It can be drawn, but not edited.
    pub(crate) fn cut(
        &self,
        plane: DVec4,
        cap: Option<&Arc<PreparedMaterial>>,
        pool: &Pool,
    ) -> Self {
        if section::reach(plane, &self.loose_bounds())[1] <= 0.0 {
            return self.clone();
        }
        let cap_number = cap.map(|_| self.materials.len());
        let (scene, pose) = section::cut((&self.scene, &self.pose), plane, cap_number, pool);
        Self { scene: scene.into(), pose: pose.into(), cap_material: cap.cloned(), ..self.clone() }
    }

    /// The pose, without the look at every vertex that [`Pose::bounds`] takes.
    pub(crate) fn unmeasured_pose(&self) -> &Pose {
        &self.pose
    }

    /// A box around the pose, though not always a tight one.
    pub(crate) fn loose_bounds(&self) -> Bounds {
        let is_at_rest = self.moment.is_none() && self.overrides.is_empty();
        if is_at_rest { self.scene.bounds } else { self.pose.loose_bounds }
    }

    /// The box around the model all through the animation that it is in. Empty if it is in none.
    pub(crate) fn swept_bounds(&self, pool: &Pool) -> Bounds {
        const STEPS: u32 = 60;
        let Some(Moment { animation, .. }) = self.moment else { return Bounds::EMPTY };
        *self.sweeps[animation].get_or_init(|| {
            let step = self.scene.animations[animation].duration() / f64::from(STEPS);
            let moments = (0..=STEPS).map(|count| Moment::new(animation, f64::from(count) * step));
            let poses = moments.filter_map(|moment| self.scene.pose(Some(moment), pool).ok());
            poses.fold(Bounds::EMPTY, |all, pose| all.union(pose.bounds()))
        })
    }

    pub(crate) fn totals(&self) -> Totals {
        self.totals
    }

    pub(super) fn revision(&self) -> u64 {
        self.revision
    }
}

impl std::fmt::Debug for Model {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Model").field("triangles", &self.totals.triangles).finish_non_exhaustive()
    }
}
