//! A scene at one moment, flattened into a list of things to draw.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use glam::{DAffine3, DVec3, Vec2, Vec3};

use super::animation::NodeState;
use super::deform::{Deformed, VERTICES_PER_TASK, deform};
use super::skin::Joint;
use super::{
    Bounds, Light, LightKind, Moment, Node, PointerTarget, Scene, Topology, Transform, Viewpoint,
};
use crate::pool::Pool;
use crate::{Error, Result};

/// A [`Scene`] at one moment, in world coordinates.
#[derive(Clone, Debug, Default)]
pub struct Pose {
    /// The same primitives in the same order at every moment.
    pub(crate) instances: Vec<Instance>,
    pub(crate) lights: Vec<Light>,
    pub(crate) cameras: Vec<Viewpoint>,
    /// From each node's coordinates to the world's.
    nodes: Vec<DAffine3>,
    /// A box around those of the instances, which takes no look at their vertices.
    pub(crate) loose_bounds: Bounds,
    /// The smallest box around the vertices. It is found before a pose leaves the crate.
    bounds: OnceLock<Bounds>,
}

/// What a program has set on nodes, by their numbers. It wins over the file and its animations.
#[derive(Clone, Debug, Default)]
pub(crate) struct Overrides {
    pub transforms: BTreeMap<usize, DAffine3>,
    pub weights: BTreeMap<usize, Vec<f32>>,
    pub hidden: BTreeSet<usize>,
}

impl Overrides {
    pub fn is_empty(&self) -> bool {
        self.transforms.is_empty() && self.weights.is_empty() && self.hidden.is_empty()
    }
}

/// One primitive, placed in the world.
#[derive(Clone, Debug)]
pub struct Instance {
    pub(crate) primitive: usize,
    pub(crate) transform: DAffine3,
    pub(crate) object: usize,
    /// Replaces the primitive's own vertices, before `transform`.
    pub(crate) deformed: Option<Arc<Deformed>>,
    /// The box around its positions, before `transform`. Empty if it is hidden or has no finite place.
    pub(crate) bounds: Bounds,
}

impl Instance {
    /// Index into [`Scene::primitives`].
    pub fn primitive(&self) -> usize {
        self.primitive
    }

    /// From the coordinates of [`positions`](Self::positions) to the world's. If its determinant
    /// is negative, front faces wind clockwise.
    pub fn transform(&self) -> DAffine3 {
        self.transform
    }

    /// Index into [`Scene::object_names`].
    pub fn object(&self) -> usize {
        self.object
    }

    /// The primitive's positions after morphing and skinning.
    ///
    /// # Panics
    /// May panic if `scene` is not the one that was posed.
    pub fn positions<'a>(&'a self, scene: &'a Scene) -> &'a [Vec3] {
        self.deformed.as_ref().map_or(&scene.primitives[self.primitive].positions, |d| &d.positions)
    }

    /// The primitive's normals after morphing and skinning.
    ///
    /// # Panics
    /// May panic if `scene` is not the one that was posed.
    pub fn normals<'a>(&'a self, scene: &'a Scene) -> &'a [Vec3] {
        self.deformed.as_ref().map_or(&scene.primitives[self.primitive].normals, |d| &d.normals)
    }

    pub(crate) fn tangents<'a>(&'a self, scene: &'a Scene) -> &'a [[f32; 4]] {
        self.deformed.as_ref().map_or(&scene.primitives[self.primitive].tangents, |d| &d.tangents)
    }

    pub(crate) fn uvs<'a>(&'a self, scene: &'a Scene, set: usize) -> &'a [Vec2] {
        let morphed = self.deformed.as_ref().and_then(|deformed| deformed.uvs[set].as_ref());
        morphed.unwrap_or(&scene.primitives[self.primitive].uvs[set])
    }

    pub(crate) fn colors<'a>(&'a self, scene: &'a Scene) -> &'a [[f32; 4]] {
        let morphed = self.deformed.as_ref().and_then(|deformed| deformed.colors.as_ref());
        morphed.unwrap_or(&scene.primitives[self.primitive].colors)
    }

    /// The smallest box around it in the world. `around` finds that of some of its positions.
    fn tight_bounds(&self, scene: &Scene, around: impl Fn(&Self, &[Vec3]) -> Bounds) -> Bounds {
        let axes = self.transform.matrix3.transpose().to_cols_array_2d();
        let keeps_axes = axes.iter().all(|row| row.iter().filter(|&&m| m != 0.0).count() <= 1);
        if keeps_axes || self.bounds.is_empty() {
            self.bounds.transformed(&self.transform)
        } else {
            around(self, self.positions(scene))
        }
    }

    fn in_world(&self, positions: &[Vec3]) -> impl Iterator<Item = DVec3> + Clone {
        positions.iter().map(|position| self.transform.transform_point3(position.as_dvec3()))
    }
}

impl Pose {
    /// What there is to draw.
    pub fn instances(&self) -> &[Instance] {
        &self.instances
    }

    /// The file's own cameras.
    pub fn cameras(&self) -> &[Viewpoint] {
        &self.cameras
    }

    /// The smallest box around every vertex.
    pub fn bounds(&self) -> Bounds {
        self.bounds.get().copied().unwrap_or(self.loose_bounds)
    }

    /// The transform from a [node](Scene::find_node)'s coordinates to the world's.
    pub fn node_transform(&self, node: usize) -> Option<DAffine3> {
        self.nodes.get(node).copied()
    }

    /// Finds the [`bounds`](Self::bounds), once. `scene` is the one that was posed.
    pub(crate) fn measure(&self, scene: &Scene) {
        let around = |one: &Instance, positions: &[Vec3]| Bounds::around(one.in_world(positions));
        let boxes = self.instances.iter().map(|instance| instance.tight_bounds(scene, around));
        self.bounds.get_or_init(|| boxes.fold(Bounds::EMPTY, Bounds::union));
    }

    /// Every vertex in world coordinates. `scene` is the one that was posed.
    pub(crate) fn vertices<'a>(&'a self, scene: &'a Scene) -> impl Iterator<Item = DVec3> + Clone {
        let placed = self.instances.iter().filter(|instance| !instance.bounds.is_empty());
        placed.flat_map(|instance| instance.in_world(instance.positions(scene)))
    }

    /// The mean front direction of the one-sided triangles, weighted by area: of length 1 for a
    /// flat sheet, and near 0 for a closed or double-sided model. Large meshes are sampled.
    pub(crate) fn facing(&self, scene: &Scene) -> DVec3 {
        const SAMPLES: u64 = 1 << 16;
        let step = (scene.triangle_count() / SAMPLES) as usize | 1;
        let (mut sum, mut area) = (DVec3::ZERO, 0.0);
        for instance in &self.instances {
            let primitive = &scene.primitives[instance.primitive];
            if primitive.topology != Topology::Triangles {
                continue;
            }
            let one_sided = !scene.materials[primitive.material].double_sided;
            let weight = step.min(primitive.triangle_count()) as f64;
            let (linear, positions) = (instance.transform.matrix3, instance.positions(scene));
            let sign = if one_sided { linear.determinant().signum() } else { 0.0 };
            for corners in primitive.indices.as_chunks::<3>().0.iter().step_by(step) {
                let [a, b, c] = corners.map(|i| linear * positions[i as usize].as_dvec3());
                let normal = (b - a).cross(c - a) * weight;
                sum += normal * sign;
                area += normal.length();
            }
        }
        if area > 0.0 && area.is_finite() { sum / area } else { DVec3::ZERO }
    }
}

impl Scene {
    /// Poses the scene at a moment of an animation, or with `None` at rest.
    ///
    /// # Errors
    /// If there is no such animation, or the time is not finite.
    pub fn pose(&self, moment: Option<Moment>, pool: &Pool) -> Result<Pose> {
        let pose = self.pose_with(moment, &Overrides::default(), pool)?;
        let around = |instance: &Instance, positions: &[Vec3]| {
            union_over(positions, VERTICES_PER_TASK, pool, |run| {
                Bounds::around(instance.in_world(run))
            })
        };
        let per_task = pose.instances.len().div_ceil(16 * pool.threads());
        let bounds = union_over(&pose.instances, per_task, pool, |instances| {
            let boxes = instances.iter().map(|instance| instance.tight_bounds(self, around));
            boxes.fold(Bounds::EMPTY, Bounds::union)
        });
        Ok(Pose { bounds: bounds.into(), ..pose })
    }

    /// A pose that has yet to be [measured](Pose::measure).
    pub(crate) fn pose_with(
        &self,
        moment: Option<Moment>,
        overrides: &Overrides,
        pool: &Pool,
    ) -> Result<Pose> {
        let at_rest = |node: &Node| NodeState {
            transform: node.transform,
            weights: node.morph_weights.clone(),
            is_hidden: node.is_hidden,
        };
        let mut states: Vec<_> = self.nodes.iter().map(at_rest).collect();
        if let Some(Moment { animation: index, seconds }) = moment {
            let count = self.animations.len();
            let missing = || format!("there is no animation {index}: the model has {count}");
            let animation = self.animations.get(index).ok_or_else(|| Error::misuse(missing()))?;
            if !seconds.is_finite() {
                return Err(Error::misuse(format!("{seconds} is not a time")));
            }
            for channel in &animation.channels {
                channel.apply(seconds, &mut states[channel.node]);
            }
        }
        for (&node, &to) in &overrides.transforms {
            states[node].transform = Transform::Matrix(to);
        }
        overrides.weights.iter().for_each(|(&node, to)| states[node].weights.clone_from(to));
        let mut world: Vec<DAffine3> = Vec::with_capacity(self.nodes.len());
        for (index, node) in self.nodes.iter().enumerate() {
            let above = node.parent.map_or(self.root, |parent| world[parent]);
            world.push(above * states[index].transform.matrix());
            states[index].is_hidden |= node.parent.is_some_and(|parent| states[parent].is_hidden);
        }

        let objects: Vec<_> = self.objects().map(|(index, _)| index).enumerate().collect();
        let place = |&(object, node): &(usize, usize)| {
            let NodeState { weights, is_hidden, .. } = &states[node];
            let placement = Placement { object, node, weights, world: &world };
            let mut instances = placement.instances(self, pool);
            if *is_hidden || overrides.hidden.contains(&node) {
                instances.iter_mut().for_each(|instance| instance.bounds = Bounds::EMPTY);
            }
            instances
        };
        let instances: Vec<_> = pool.map(&objects, place).into_iter().flatten().collect();
        let boxes = instances.iter().map(|one| one.bounds.transformed(&one.transform));
        let (mut lights, cameras) = self.lights_and_cameras(moment);
        lights.retain(|&node, _| !states[node].is_hidden);
        Ok(Pose {
            loose_bounds: boxes.fold(Bounds::EMPTY, Bounds::union),
            bounds: OnceLock::new(),
            instances,
            lights: lights.iter().map(|(&node, light)| light.transformed(&world[node])).collect(),
            cameras: cameras.into_iter().map(|(node, it)| place_camera(it, &world[node])).collect(),
            nodes: world,
        })
    }

    /// The lights and the cameras at a moment, by their nodes and in those nodes' coordinates.
    fn lights_and_cameras(
        &self,
        moment: Option<Moment>,
    ) -> (BTreeMap<usize, Light>, BTreeMap<usize, Viewpoint>) {
        let nodes = || self.nodes.iter().enumerate();
        let mut lights = BTreeMap::from_iter(nodes().filter_map(|(at, it)| Some((at, it.light?))));
        let mut cameras =
            BTreeMap::from_iter(nodes().filter_map(|(at, it)| Some((at, it.camera.clone()?))));
        for (target, value) in self.pointers(moment) {
            match target {
                PointerTarget::Light(node, set) => {
                    _ = lights.get_mut(&node).map(|it| set(it, &value))
                }
                PointerTarget::Camera(node, set) => {
                    _ = cameras.get_mut(&node).map(|it| set(it, &value));
                }
                PointerTarget::Material(..) | PointerTarget::TextureTransform(..) => {}
            }
        }
        for light in lights.values_mut() {
            if let LightKind::Spot { inner, outer } = &mut light.kind {
                *inner = inner.min(*outer);
            }
        }
        (lights, cameras)
    }
}

/// The box around those that `measure` finds for each run of `per_task` items.
fn union_over<T: Sync>(
    items: &[T],
    per_task: usize,
    pool: &Pool,
    measure: impl Fn(&[T]) -> Bounds + Sync,
) -> Bounds {
    if items.len() <= per_task {
        return measure(items);
    }
    let runs = Vec::from_iter(items.chunks(per_task));
    pool.map(&runs, |run| measure(run)).into_iter().fold(Bounds::EMPTY, Bounds::union)
}

/// A node with a mesh, at the moment being posed.
struct Placement<'a> {
    object: usize,
    node: usize,
    weights: &'a [f32],
    world: &'a [DAffine3],
}

impl Placement<'_> {
    fn instances(&self, scene: &Scene, pool: &Pool) -> Vec<Instance> {
        let node = &scene.nodes[self.node];
        let (skin_frame, joints) = self.joints(scene);
        let copies = if node.copies.is_empty() { &[DAffine3::IDENTITY] } else { &node.copies[..] };
        let mut instances = Vec::with_capacity(node.mesh.len() * copies.len());
        for index in node.mesh.clone() {
            let primitive = &scene.primitives[index];
            let skinned = !joints.is_empty() && !primitive.influences.is_empty();
            let (frame, joints) =
                if skinned { (skin_frame, &joints[..]) } else { (self.world[self.node], &[][..]) };
            let deformed = deform(primitive, self.weights, joints, pool).map(Arc::new);
            let bounds = deformed.as_ref().map_or(primitive.bounds, |deformed| {
                union_over(&deformed.positions, VERTICES_PER_TASK, pool, Bounds::of_positions)
            });
            instances.extend(copies.iter().map(|&copy| {
                let transform = frame * copy;
                let Bounds { min, max } = bounds.transformed(&transform);
                // What has no finite place shrinks to a point.
                let is_finite = min.is_finite() && max.is_finite() && transform.is_finite();
                Instance {
                    primitive: index,
                    transform: if is_finite { transform } else { DAffine3::ZERO },
                    object: self.object,
                    deformed: deformed.clone(),
                    bounds: if is_finite { bounds } else { Bounds::EMPTY },
                }
            }));
        }
        instances
    }

    /// A skinned mesh ignores its node's transform. Its joint matrices are relative to a frame at
    /// the first joint, so that single precision is enough far from the origin.
    fn joints(&self, scene: &Scene) -> (DAffine3, Vec<Joint>) {
        let joints = scene.nodes[self.node].skin.map_or(&[][..], |skin| &scene.skins[skin].joints);
        let Some(&(first, bind)) = joints.first() else { return Default::default() };
        let mut frame = DAffine3::from_translation(self.world[first].translation);
        if (self.world[first] * bind).matrix3.determinant() < 0.0 {
            frame.matrix3 = -frame.matrix3;
        }
        let into_frame = frame.inverse();
        let matrix = |&(node, bind): &(usize, DAffine3)| into_frame * self.world[node] * bind;
        (frame, joints.iter().map(|joint| Joint::new(matrix(joint))).collect())
    }
}

fn place_camera(camera: Viewpoint, world: &DAffine3) -> Viewpoint {
    let forward = world.transform_vector3(camera.forward).normalize_or(camera.forward);
    let up = world.transform_vector3(camera.up).reject_from_normalized(forward);
    let up = up.normalize_or(forward.any_orthonormal_vector());
    Viewpoint { eye: world.transform_point3(camera.eye), forward, up, ..camera }
}
