//! What the FBX, COLLADA and USD readers share: putting a scene together from nodes that share
//! meshes, within the limits.

mod surface;
mod tracks;

use std::collections::HashMap;
use std::hash::Hash;

use glam::{DAffine3, DMat3, DVec3, Vec3};

use super::context::Context;
use super::images::ImageSource;
use super::limits::{check_drawn, check_limit};
use super::pixels::Images;
pub(super) use super::pixels::Reading;
use super::soup::Soup;
use crate::Result;
use crate::scene::{
    Lens, Light, LightKind, Material, Mesh, Node, Primitive, Scene, Skin, Viewpoint, positive,
};
pub(super) use surface::{Surface, Texture, flip_transform};
#[cfg(any(feature = "fbx", feature = "usd"))]
pub(super) use tracks::Track;
pub(super) use tracks::{Span, Tracks};

/// The material of faces to which the file gives none.
pub(super) const NO_MATERIAL: usize = usize::MAX;

/// A mesh that nodes can draw.
#[derive(Clone)]
pub(super) struct Part {
    mesh: Mesh,
    origin: DAffine3,
}

/// A scene in the making. `K` is how its format tells one image from another.
pub(super) struct Assembly<'a, K> {
    pub scene: Scene,
    context: &'a Context<'a>,
    /// These become the scene's materials.
    surfaces: Vec<Surface>,
    images: Vec<ImageSource<'a>>,
    image_numbers: HashMap<K, usize>,
    stand_ins: Vec<usize>,
    /// For a surface, its copy that shows vertex colours.
    painted: HashMap<usize, usize>,
    depths: Vec<u64>,
    elements: u64,
    instances: u64,
}

impl<'a, K: Eq + Hash> Assembly<'a, K> {
    pub fn new(context: &'a Context<'a>) -> Self {
        Self {
            scene: Scene::default(),
            context,
            surfaces: Vec::new(),
            images: Vec::new(),
            image_numbers: HashMap::new(),
            stand_ins: Vec::new(),
            painted: HashMap::new(),
            depths: Vec::new(),
            elements: 0,
            instances: 0,
        }
    }

    /// The number of an image. `source` is called when the `key` is new.
    pub fn image(
        &mut self,
        key: K,
        source: impl FnOnce() -> Result<ImageSource<'a>>,
    ) -> Result<usize> {
        if let Some(&number) = self.image_numbers.get(&key) {
            return Ok(number);
        }
        self.images.push(source()?);
        self.image_numbers.insert(key, self.images.len() - 1);
        Ok(self.images.len() - 1)
    }

    /// Returns its number, by which the styles of a `Soup` name it.
    pub fn add_surface(&mut self, surface: Surface) -> usize {
        self.surfaces.push(surface);
        self.surfaces.len() - 1
    }

    /// The names of the sets of texture coordinates that a material reads: none, one or two.
    pub fn uv_sets(&self, material: usize) -> &[String] {
        self.surfaces.get(material).map_or(&[], |surface| &surface.uv_sets)
    }

    pub fn add_node(&mut self, node: Node) -> Result<usize> {
        let depth = node.parent.map_or(1, |parent| self.depths[parent] + 1);
        check_limit(depth, self.context.limits.node_depth, "levels of nodes")?;
        let owned = node.name.len() + size_of_val(&node.morph_weights[..]);
        self.context.reserve((size_of::<Node>() + owned) as u64)?;
        self.count(node.mesh.clone(), node.copies.len().max(1))?;
        self.depths.push(depth);
        self.scene.nodes.push(node);
        Ok(self.scene.nodes.len() - 1)
    }

    pub fn add_part(&mut self, soup: Soup) -> Result<Part> {
        let stand_in = soup.default_material();
        let shape = soup.build(self.context)?;
        let mut primitives: Vec<_> = shape.objects.into_values().flatten().collect();
        self.context.reserve(size_of_val(&primitives[..]) as u64)?;
        for primitive in &mut primitives {
            primitive.material = match primitive.material {
                NO_MATERIAL => self.stand_in(&stand_in),
                _ => self.material_under_colors(primitive),
            };
        }
        Ok(Part { mesh: self.scene.add_mesh(primitives), origin: shape.transform })
    }

    /// Has `node` draw a part, under a transform that its children do not inherit. Returns the
    /// node that does, which is a new child if this one has a mesh already.
    pub fn attach(&mut self, mut node: usize, part: &Part, transform: DAffine3) -> Result<usize> {
        if !self.scene.nodes[node].mesh.is_empty() {
            let name = self.scene.nodes[node].name.clone();
            node = self.add_node(Node { name, parent: Some(node), ..Node::default() })?;
        }
        self.count(part.mesh.clone(), 1)?;
        let (holder, transform) = (&mut self.scene.nodes[node], transform * part.origin);
        holder.mesh = part.mesh.clone();
        holder.copies.extend((transform != DAffine3::IDENTITY).then_some(transform));
        Ok(node)
    }

    /// Binds the mesh of `node` to joints, which are nodes with their inverse bind matrices.
    /// Vertices without weights stay with the node, as if there were no skin.
    pub fn bind(&mut self, node: usize, mut joints: Vec<(usize, DAffine3)>) -> Result<()> {
        let holder = &mut self.scene.nodes[node];
        joints.push((node, holder.copies.pop().unwrap_or(DAffine3::IDENTITY)));
        holder.skin = Some(self.scene.skins.len());
        // Every pose holds a copy of the vertices for each skinned node.
        let primitives = &self.scene.primitives[holder.mesh.clone()];
        let vertices: usize = primitives.iter().map(|primitive| primitive.positions.len()).sum();
        self.context.reserve((size_of_val(&joints[..]) + 24 * vertices) as u64)?;
        self.scene.skins.push(Skin { joints });
        Ok(())
    }

    /// Counts more copies of a mesh against the limits.
    pub fn count(&mut self, mesh: Mesh, copies: usize) -> Result<()> {
        let faces: usize = self.scene.primitives[mesh.clone()].iter().map(|p| p.face_count()).sum();
        let add = |sum: u64, each: usize| sum.saturating_add(each.saturating_mul(copies) as u64);
        (self.elements, self.instances) =
            (add(self.elements, faces), add(self.instances, mesh.len()));
        check_drawn(self.elements, self.instances, self.context.limits)
    }

    /// Decodes the textures. `axes` turns the file's axes into ours, and `metres` is its unit.
    pub fn finish(mut self, axes: DAffine3, metres: f64) -> Result<Scene> {
        let metres = if (1e-12..1e12).contains(&metres) { metres } else { 1.0 };
        self.scene.root = axes * DAffine3::from_mat3(DMat3::IDENTITY * metres);
        settle_lights_and_cameras(&mut self.scene, metres);
        let images = self.context.decode_textures(&self.images)?;
        let mut images = Images::new(images, self.context);
        for surface in self.surfaces {
            self.scene.materials.push(surface.into_material(&mut images)?);
        }
        images.give_to(&mut self.scene);
        Ok(self.scene)
    }

    fn stand_in(&mut self, material: &Material<usize>) -> usize {
        let known = self.stand_ins.iter().find(|&&at| self.surfaces[at].material == *material);
        known.copied().unwrap_or_else(|| {
            self.stand_ins.push(self.surfaces.len());
            self.add_surface(Surface::new(material.clone()))
        })
    }

    /// Vertex colours multiply a material's colour. Exporters write sets that were never painted,
    /// all white or all black, and leave their default grey under those that were.
    fn material_under_colors(&mut self, primitive: &mut Primitive) -> usize {
        let all = |color: [f32; 3]| primitive.colors.iter().all(|c| c[..3] == color);
        let surface = &self.surfaces[primitive.material];
        let color = surface.material.base_color;
        let spread = color.truncate().max_element() - color.truncate().min_element();
        if surface.reads_vertex_colors {
            return primitive.material;
        } else if all([0.0; 3]) || all([1.0; 3]) {
            primitive.colors = Vec::new();
        }
        if primitive.colors.is_empty() || spread > 0.05 || color.truncate() == Vec3::ONE {
            return primitive.material;
        }
        *self.painted.entry(primitive.material).or_insert_with(|| {
            let mut copy = self.surfaces[primitive.material].clone();
            copy.material.base_color = Vec3::ONE.extend(color.w);
            self.surfaces.push(copy);
            self.surfaces.len() - 1
        })
    }
}

/// These formats have no unit of light, and most of their lights do not fade with distance. So each
/// is made to shine on the origin with its own strength, up to 1, and all together with up to 2.
fn settle_lights_and_cameras(scene: &mut Scene, metres: f64) {
    let strength = |light: &Light| light.intensity.max_element().min(1.0);
    let total: f32 = scene.nodes.iter().filter_map(|node| node.light.as_ref()).map(strength).sum();
    let mut world: Vec<DAffine3> = Vec::with_capacity(scene.nodes.len());
    for node in &mut scene.nodes {
        let matrix = node.parent.map_or(scene.root, |at| world[at]) * node.transform.matrix();
        world.push(matrix);
        if let Some(light) = &mut node.light {
            let is_distant = light.kind == LightKind::Directional;
            let reach = if is_distant { 1.0 } else { matrix.translation.length_squared() as f32 };
            let share = reach / light.intensity.max_element().max(1.0) / (total / 2.0).max(1.0);
            light.intensity = (light.intensity * share).map(positive);
        }
        if let Some(Viewpoint { lens: Lens::Orthographic { height }, .. }) = &mut node.camera {
            *height *= metres;
        }
    }
}

/// A light at its node's origin that shines down -Z.
pub(super) fn light(kind: LightKind, intensity: Vec3) -> Light {
    let (position, direction) = (DVec3::ZERO, DVec3::NEG_Z);
    Light { kind, intensity: intensity.map(positive), range: f32::INFINITY, position, direction }
}

/// A spot light, from the full angles of its cones in degrees.
pub(super) fn spot(inner: f64, outer: f64) -> LightKind {
    let half = |degrees: f64| positive(degrees as f32 / 2.0).min(90.0).to_radians();
    LightKind::Spot { inner: half(inner).min(half(outer)), outer: half(outer) }
}
