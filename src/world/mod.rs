//! A scene that is kept and edited: objects and lights, by their handles.
//!
//! A [`Model`] is prepared once, from a file or a [`Mesh`]. A [`World`] places any number of them,
//! and a [`Renderer`](crate::renderer::Renderer) draws it.
//!
//! ```
//! use rastile::glam::{DAffine3, DVec3, Vec3};
//! use rastile::world::{Mesh, Model, World};
//!
//! let pool = rastile::pool::Pool::default();
//! let sail = Model::from_mesh(&Mesh::triangles(&Vec3::AXES, &[[0, 1, 2]]), &pool)?;
//!
//! let mut world = World::new();
//! let (main, jib) = (world.add(sail.clone()), world.add(sail));
//! world.set_parent(jib, Some(main))?;
//! world.set_pose(main, DAffine3::from_translation(DVec3::X))?;
//! assert_eq!(world.world_pose(jib)?.translation, DVec3::X);
//! # Ok::<(), rastile::Error>(())
//! ```

mod lamps;
mod light;
mod model;
mod slots;

use glam::{DAffine3, DVec3};

pub use light::Light;
pub use model::Model;
pub(crate) use model::Totals;
use slots::Slots;

pub use crate::load::mesh::{Mesh, Per};
use crate::pool::Pool;
use crate::scene::{Bounds, next_serial};
use crate::{Error, Result};

/// Names an object of one [`World`] and of its clones. Once the object is removed it names nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectHandle(u64);

/// Names a light, as an [`ObjectHandle`] names an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LightHandle(u64);

/// Objects and lights. The picture depends only on what it holds, in the order of their adding,
/// and never on how it came to be so. A clone is a snapshot that shares all geometry and textures.
///
/// Every call that takes a handle fails with [`Misuse`](crate::ErrorKind::Misuse) if the handle is
/// stale or from another world.
#[derive(Clone, Default)]
pub struct World {
    objects: Slots<Object>,
    lights: Slots<Light>,
    last_id: u32,
    /// Differs between any two worlds whose objects may look different.
    revision: u64,
}

#[derive(Clone)]
struct Object {
    model: Option<Model>,
    id: u32,
    parent: Option<ObjectHandle>,
    children: Vec<ObjectHandle>,
    pose: DAffine3,
    visible: bool,
    /// `pose` and `visible`, combined with those of its ancestors.
    world_pose: DAffine3,
    shown: bool,
}

/// An object with a model, as the renderer sees it.
#[derive(Clone, Copy)]
pub(crate) struct Placed<'a> {
    pub handle: ObjectHandle,
    /// Its slot in the world's list. Unlike its id, no other object has the same.
    pub place: u32,
    pub model: &'a Model,
    pub to_world: &'a DAffine3,
    pub id: u32,
    pub shown: bool,
}

impl World {
    /// A world with nothing in it.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a model, in its own coordinates. Objects get the ids 1, 2, 3 and so on.
    pub fn add(&mut self, model: Model) -> ObjectHandle {
        self.add_object(Some(model))
    }

    /// Adds an object that draws nothing, to be the parent of others.
    pub fn add_group(&mut self) -> ObjectHandle {
        self.add_object(None)
    }

    /// Removes an object, and all that hangs from it.
    pub fn remove(&mut self, object: ObjectHandle) -> Result<()> {
        self.detach(object)?;
        let mut doomed = vec![object];
        while let Some(ObjectHandle(key)) = doomed.pop() {
            doomed.extend(self.objects.remove(key).into_iter().flat_map(|object| object.children));
        }
        Ok(())
    }

    /// Every object, in the order of their adding.
    pub fn objects(&self) -> impl Iterator<Item = ObjectHandle> {
        self.objects.iter().map(|(key, _)| ObjectHandle(key))
    }

    /// The transform from an object's coordinates to its parent's, or to the world's.
    pub fn pose(&self, object: ObjectHandle) -> Result<DAffine3> {
        Ok(self.object(object)?.pose)
    }

    /// The transform from an object's coordinates to the world's.
    pub fn world_pose(&self, object: ObjectHandle) -> Result<DAffine3> {
        Ok(self.object(object)?.world_pose)
    }

    /// Moves an object, and with it all that hangs from it. The pose may scale, shear and mirror,
    /// but must be finite.
    pub fn set_pose(&mut self, object: ObjectHandle, pose: DAffine3) -> Result<()> {
        self.edit(object)?.pose = checked_pose(pose)?;
        self.inherit(object)
    }

    /// What an object hangs from.
    pub fn parent(&self, object: ObjectHandle) -> Result<Option<ObjectHandle>> {
        Ok(self.object(object)?.parent)
    }

    /// Hangs an object from another, or from none. It keeps its [`pose`](Self::pose). To hang it
    /// from itself, or from what hangs from it, is an error.
    pub fn set_parent(&mut self, object: ObjectHandle, parent: Option<ObjectHandle>) -> Result<()> {
        // Only an object with children can close a cycle further up.
        let (is_leaf, mut above) = (self.object(object)?.children.is_empty(), parent);
        while let Some(ancestor) = above {
            if ancestor == object {
                return Err(Error::misuse("an object cannot be its own ancestor"));
            }
            above = self.object(ancestor)?.parent.filter(|_| !is_leaf);
        }
        self.detach(object)?;
        if let Some(parent) = parent {
            self.edit(parent)?.children.push(object);
        }
        self.edit(object)?.parent = parent;
        self.inherit(object)
    }

    /// Whether an object is visible, whatever its ancestors are.
    pub fn is_visible(&self, object: ObjectHandle) -> Result<bool> {
        Ok(self.object(object)?.visible)
    }

    /// Hides or shows an object, and with it all that hangs from it.
    pub fn set_visible(&mut self, object: ObjectHandle, visible: bool) -> Result<()> {
        self.edit(object)?.visible = visible;
        self.inherit(object)
    }

    /// What [`OutputKind::Ids`](crate::renderer::OutputKind::Ids) holds where the object is.
    pub fn id(&self, object: ObjectHandle) -> Result<u32> {
        Ok(self.object(object)?.id)
    }

    /// Gives an object any id, such as the number of its class. Objects may share one.
    pub fn set_id(&mut self, object: ObjectHandle, id: u32) -> Result<()> {
        self.objects.get_mut(object.0).ok_or_else(|| stale("object"))?.id = id;
        Ok(())
    }

    /// An object's model. It is an error to ask a group.
    pub fn model(&self, object: ObjectHandle) -> Result<&Model> {
        self.object(object)?.model.as_ref().ok_or_else(no_model)
    }

    /// The same, to set its time, its nodes, its material or its vertices, or to replace it. Other
    /// objects that were made from the same model stay as they are.
    pub fn model_mut(&mut self, object: ObjectHandle) -> Result<&mut Model> {
        self.edit(object)?.model.as_mut().ok_or_else(no_model)
    }

    /// Adds a light.
    pub fn add_light(&mut self, light: Light) -> LightHandle {
        LightHandle(self.lights.add(light))
    }

    /// Replaces a light, as by the same one [moved](Light::transformed).
    pub fn set_light(&mut self, handle: LightHandle, light: Light) -> Result<()> {
        *self.lights.get_mut(handle.0).ok_or_else(|| stale("light"))? = light;
        Ok(())
    }

    /// Removes a light.
    pub fn remove_light(&mut self, handle: LightHandle) -> Result<()> {
        self.lights.remove(handle.0).map(drop).ok_or_else(|| stale("light"))
    }

    /// One of the lights.
    pub fn light(&self, handle: LightHandle) -> Result<Light> {
        self.lights.get(handle.0).copied().ok_or_else(|| stale("light"))
    }

    /// The lights that were added, in that order. Models may have more of their own.
    pub fn lights(&self) -> impl Iterator<Item = (LightHandle, Light)> {
        self.lights.iter().map(|(key, &light)| (LightHandle(key), light))
    }

    /// Every vertex of the visible objects, in the world's coordinates, as
    /// [`Framing::fit_points`](crate::camera::Framing::fit_points) takes them.
    pub fn vertices(&self) -> impl Iterator<Item = DVec3> + Clone {
        self.placed(0, usize::MAX).filter(|object| object.shown).flat_map(|object| {
            let vertices = object.model.unmeasured_pose().vertices(object.model.scene());
            vertices.map(|vertex| object.to_world.transform_point3(vertex))
        })
    }

    /// The smallest box around the [`vertices`](Self::vertices).
    pub fn bounds(&self) -> Bounds {
        Bounds::around(self.vertices())
    }

    /// Objects lie in this many numbered places, of which some may be empty.
    pub(crate) fn places(&self) -> usize {
        self.objects.places()
    }

    /// The objects with models in `count` places from `first` on.
    pub(crate) fn placed(
        &self,
        first: usize,
        count: usize,
    ) -> impl Iterator<Item = Placed<'_>> + Clone {
        let objects = self.objects.within(first, count);
        objects.filter_map(|(place, key, object)| object.placed(place, ObjectHandle(key)))
    }

    pub(crate) fn find_placed(&self, handle: ObjectHandle) -> Option<Placed<'_>> {
        self.objects.get(handle.0)?.placed(self.objects.place(handle.0)?, handle)
    }

    pub(crate) fn revision(&self) -> u64 {
        self.revision
    }

    /// A box around the visible objects with their models at rest, though not always a tight one.
    pub(crate) fn rest_bounds(&self) -> Bounds {
        let objects = self.placed(0, usize::MAX).filter(|object| object.shown);
        let boxes =
            objects.map(|object| object.model.scene().bounds().transformed(object.to_world));
        boxes.fold(Bounds::EMPTY, Bounds::union)
    }

    /// A copy in which each visible object has the model that is made of its own and its world pose.
    pub(crate) fn with_models(
        &self,
        pool: &Pool,
        make: impl Fn(&Model, &DAffine3) -> Result<Model> + Sync,
    ) -> Result<Self> {
        let objects = Vec::from_iter(self.placed(0, usize::MAX).filter(|object| object.shown));
        let models = pool.map(&objects, |object| make(object.model, object.to_world));
        let mut copy = Self { revision: next_serial(), ..self.clone() };
        for (object, model) in objects.iter().zip(models) {
            *copy.model_mut(object.handle)? = model?;
        }
        Ok(copy)
    }

    /// Brings such a copy up to date with the edits that leave a revision as it is.
    pub(crate) fn copy_ids_and_lights(&mut self, original: &Self) {
        for (copy, (_, object)) in self.objects.values_mut().zip(original.objects.iter()) {
            copy.id = object.id;
        }
        self.lights.copy_from(&original.lights);
    }

    /// Lends an empty world one model. For the same model it has the same revision each time, so
    /// that what was computed of it can be kept.
    pub(crate) fn with_lone<R>(&mut self, model: &Model, work: impl FnOnce(&Self) -> R) -> R {
        self.last_id = 0;
        let object = self.add(model.clone());
        self.revision = model.revision();
        let result = work(self);
        self.objects.remove(object.0);
        result
    }

    fn add_object(&mut self, model: Option<Model>) -> ObjectHandle {
        (self.last_id, self.revision) = (self.last_id.checked_add(1).unwrap_or(1), next_serial());
        ObjectHandle(self.objects.add(Object {
            model,
            id: self.last_id,
            parent: None,
            children: Vec::new(),
            pose: DAffine3::IDENTITY,
            visible: true,
            world_pose: DAffine3::IDENTITY,
            shown: true,
        }))
    }

    fn object(&self, handle: ObjectHandle) -> Result<&Object> {
        self.objects.get(handle.0).ok_or_else(|| stale("object"))
    }

    fn edit(&mut self, handle: ObjectHandle) -> Result<&mut Object> {
        let object = self.objects.get_mut(handle.0).ok_or_else(|| stale("object"))?;
        self.revision = next_serial();
        Ok(object)
    }

    fn detach(&mut self, object: ObjectHandle) -> Result<()> {
        if let Some(parent) = self.edit(object)?.parent.take() {
            self.edit(parent)?.children.retain(|&child| child != object);
        }
        Ok(())
    }

    /// Passes pose and visibility down from an object's parent to it, and to all below it.
    fn inherit(&mut self, top: ObjectHandle) -> Result<()> {
        let (mut next, mut waiting) = (Some(top), Vec::new());
        while let Some(handle) = next {
            let parent = self.parent(handle)?.map(|parent| self.object(parent)).transpose()?;
            let above = parent.map(|parent| (parent.world_pose, parent.shown));
            let object = self.edit(handle)?;
            (object.world_pose, object.shown) = match above {
                Some((pose, shown)) => (pose * object.pose, shown && object.visible),
                None => (object.pose, object.visible),
            };
            waiting.extend(&object.children);
            next = waiting.pop();
        }
        Ok(())
    }
}

impl Object {
    fn placed(&self, place: usize, handle: ObjectHandle) -> Option<Placed<'_>> {
        // Finite poses can still multiply up to one that is not.
        let shown = self.shown && self.world_pose.is_finite();
        let (model, to_world) = (self.model.as_ref()?, &self.world_pose);
        Some(Placed { handle, place: place as u32, model, to_world, id: self.id, shown })
    }
}

impl std::fmt::Debug for World {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (objects, lights) = (self.objects().count(), self.lights().count());
        f.debug_struct("World").field("objects", &objects).field("lights", &lights).finish()
    }
}

fn checked_pose(pose: DAffine3) -> Result<DAffine3> {
    if pose.is_finite() { Ok(pose) } else { Err(Error::misuse("a pose must be finite")) }
}

fn stale(thing: &str) -> Error {
    Error::misuse(format!("the {thing} has been removed, or is in another scene"))
}

fn no_model() -> Error {
    Error::misuse("the object is a group, and has no model")
}
