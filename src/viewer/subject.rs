//! What is shown: one model, or several as one scene.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use glam::DVec3;

use super::tree::Tree;
use crate::Result;
use crate::batch::View;
use crate::load::Up;
use crate::pool::Pool;
use crate::scene::{Animation, Bounds, Instance, Moment, Scene, Viewpoint};
use crate::world::{Model, World};

/// Loaded models, and how they are first shown. An animation, a variant or a camera is chosen by its
/// number, and taken from the models that have one of that number, as `render --together` does.
pub(super) struct Subject {
    /// There is none for the embedded model.
    pub paths: Vec<PathBuf>,
    /// The axis that they were loaded with.
    pub up: Option<Up>,
    pub opening: Arc<Posed>,
    pub view: View,
    pub variant: Option<usize>,
    pub tree: Tree,
    /// These take a walk through all the nodes, which is too slow for each turn of the panel.
    pub triangles: u64,
    pub vertices: u64,
    pub cameras: Vec<String>,
}

impl Subject {
    pub fn scenes(&self) -> impl Iterator<Item = &Scene> + Clone {
        self.opening.models.iter().map(Model::scene)
    }

    /// The box around the models at rest, with nothing hidden.
    pub fn bounds(&self) -> Bounds {
        self.scenes().map(Scene::bounds).fold(Bounds::EMPTY, Bounds::union)
    }

    /// The animations of the model that has most.
    pub fn animations(&self) -> &[Animation] {
        self.scenes().map(Scene::animations).max_by_key(|list| list.len()).unwrap_or_default()
    }

    /// The variants of the model that has most.
    pub fn variants(&self) -> &[String] {
        self.scenes().map(Scene::variants).max_by_key(|list| list.len()).unwrap_or_default()
    }

    /// `hidden` has a flag for each row of the tree.
    pub fn pose(
        &self,
        (moment, variant): (Option<Moment>, Option<usize>),
        hidden: &[bool],
        pool: &Pool,
    ) -> Result<Posed> {
        let (mut models, mut root) = (self.opening.models.clone(), 0);
        for model in &mut models {
            let rows = self.tree.branch(root);
            root = rows.end;
            let nodes = rows.filter(|&row| hidden[row]).filter_map(|row| self.tree.rows[row].node);
            model.set_hidden_nodes(nodes, pool)?;
        }
        Posed::new(models, moment, variant, pool)
    }
}

/// The models in one pose, and their world.
pub(super) struct Posed {
    pub models: Vec<Model>,
    pub world: World,
}

/// What a branch of the tree draws.
#[derive(Default)]
pub(super) struct Contents {
    /// The box around what is not hidden.
    pub bounds: Bounds,
    pub triangles: u64,
    /// Indices into its scene's.
    pub materials: BTreeSet<usize>,
}

impl Posed {
    pub fn new(
        mut models: Vec<Model>,
        moment: Option<Moment>,
        variant: Option<usize>,
        pool: &Pool,
    ) -> Result<Self> {
        let mut world = World::new();
        for model in &mut models {
            let (animations, variants) = (model.scene().animations(), model.scene().variants());
            let variant = variant.filter(|&variant| variant < variants.len());
            model.set_time(moment.filter(|moment| moment.animation < animations.len()), pool)?;
            model.set_variant(variant)?;
            world.add(model.clone());
        }
        Ok(Self { models, world })
    }

    pub fn camera(&self, index: usize) -> Option<&Viewpoint> {
        self.models.iter().find_map(|model| model.unmeasured_pose().cameras().get(index))
    }

    /// A box around what is shown, though not always a tight one.
    pub fn bounds(&self) -> Bounds {
        self.models.iter().map(Model::loose_bounds).fold(Bounds::EMPTY, Bounds::union)
    }

    /// The vertices of a branch of the tree that are not hidden.
    pub fn vertices(&self, tree: &Tree, row: usize) -> impl Iterator<Item = DVec3> + Clone {
        let scene = self.models[tree.rows[row].model].scene();
        self.instances(tree, row).filter(|one| !one.bounds.is_empty()).flat_map(move |instance| {
            let place =
                |position: &glam::Vec3| instance.transform.transform_point3((*position).into());
            instance.positions(scene).iter().map(place)
        })
    }

    pub fn contents(&self, tree: &Tree, row: usize, variant: Option<usize>) -> Contents {
        let (scene, bounds) =
            (self.models[tree.rows[row].model].scene(), Bounds::around(self.vertices(tree, row)));
        let mut contents = Contents { bounds, ..Contents::default() };
        for primitive in self.instances(tree, row).map(|one| &scene.primitives[one.primitive]) {
            contents.triangles += primitive.triangle_count() as u64;
            contents.materials.insert(primitive.material_in(variant));
        }
        contents
    }

    fn instances(&self, tree: &Tree, row: usize) -> impl Iterator<Item = &Instance> + Clone {
        let (model, branch) = (tree.rows[row].model, tree.branch(row));
        let all = self.models[model].unmeasured_pose().instances().iter();
        all.filter(move |instance| branch.contains(&tree.row_of_object(model, instance.object)))
    }
}
