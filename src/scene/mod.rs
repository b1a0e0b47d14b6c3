//! What a model file holds, as plain data.
//!
//! A [`Scene`] comes from a [`Loader`](crate::load::Loader). [`Scene::pose`] flattens it into a
//! list of placed primitives. Transforms are `f64`, so that survey coordinates keep their detail.

mod animation;
mod bounds;
mod deform;
mod image;
mod image_file;
mod map;
mod material;
mod mesh;
mod node;
mod pose;
mod properties;
pub(crate) mod section;
mod skin;

use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};

use ::image::DynamicImage;
use glam::DAffine3;

pub use animation::{Animation, Moment};
pub(crate) use animation::{
    Channel, Curve, Interpolation, PointerChannel, PointerTarget, Property, Setter,
};
pub use bounds::Bounds;
pub use image::Image;
pub(crate) use image::{Channels, MipRule, StackContents, channel_values, eight_bit};
pub(crate) use image_file::image_size;
pub use map::{Map, TextureRef};
pub use material::{AlphaMode, Material};
pub(crate) use material::{finite, positive};
pub(crate) use mesh::{Influences, Mesh, MorphTarget, Offsets};
pub use mesh::{Primitive, Topology};
pub use node::Viewpoint;
pub(crate) use node::{Lens, Light, LightKind, Node, Skin, Transform, unit_quaternion};
pub(crate) use pose::Overrides;
pub use pose::{Instance, Pose};

use crate::{Error, Result};

/// A loaded model: geometry, materials, images, nodes and animations.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    pub(crate) primitives: Vec<Primitive>,
    pub(crate) materials: Vec<Material<usize>>,
    pub(crate) images: Vec<Image>,
    /// Parents come before their children.
    pub(crate) nodes: Vec<Node>,
    /// The transform above every node. It turns the file's up axis into +Y, and scales its unit.
    pub(crate) root: DAffine3,
    pub(crate) skins: Vec<Skin>,
    pub(crate) animations: Vec<Animation>,
    pub(crate) variants: Vec<String>,
    pub(crate) scene_names: Vec<String>,
    pub(crate) extensions: Vec<String>,
    pub(crate) warnings: Vec<String>,
    pub(crate) files: Vec<PathBuf>,
    pub(crate) format: &'static str,
    /// The box around the model at rest.
    pub(crate) bounds: Bounds,
    pub(crate) texture_sizes: Vec<(u32, u32)>,
}

impl Scene {
    /// The name of the file's format, such as `glTF` or `OBJ`.
    pub fn format(&self) -> &str {
        self.format
    }

    /// Triangles drawn, counting every instance and degenerate ones too.
    pub fn triangle_count(&self) -> u64 {
        self.count_drawn(Primitive::triangle_count)
    }

    /// Vertices drawn, counting every instance.
    pub fn vertex_count(&self) -> u64 {
        self.count_drawn(|primitive| primitive.positions.len())
    }

    /// The smallest box around the model at rest.
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// The geometry that a [`Pose`] refers to.
    pub fn primitives(&self) -> &[Primitive] {
        &self.primitives
    }

    /// The name of each node that has geometry. Names may be empty or repeat.
    pub fn object_names(&self) -> impl Iterator<Item = &str> {
        self.objects().map(|(_, node)| node.name.as_str())
    }

    /// The name of every node, in the order of their numbers. Parents come before their children.
    pub fn node_names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.nodes.iter().map(|node| node.name.as_str())
    }

    /// The number of the first node with this name.
    ///
    /// # Errors
    /// If there is none.
    pub fn find_node(&self, name: &str) -> Result<usize> {
        let missing = || Error::misuse(format!("the model has no node named {name:?}"));
        self.node_names().position(|own| own == name).ok_or_else(missing)
    }

    /// The number of a node's parent, if it has one.
    ///
    /// # Errors
    /// If there is no such node, as for the next two.
    pub fn node_parent(&self, node: usize) -> Result<Option<usize>> {
        Ok(self.check_node(node)?.parent)
    }

    /// The transform from a node's coordinates to its parent's, as the file has it.
    pub fn node_rest_pose(&self, node: usize) -> Result<DAffine3> {
        Ok(self.check_node(node)?.transform.matrix())
    }

    /// How many morph targets a node's geometry has.
    pub fn morph_target_count(&self, node: usize) -> Result<usize> {
        let primitives = &self.primitives[self.check_node(node)?.mesh.clone()];
        Ok(primitives.iter().map(|primitive| primitive.morph_targets.len()).max().unwrap_or(0))
    }

    /// The name of each material, stand-ins included.
    pub fn material_names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.materials.iter().map(|material| material.name.as_str())
    }

    /// A copy of each material, which shares the scene's images.
    pub fn materials(&self) -> impl ExactSizeIterator<Item = Material> {
        let image = |&image: &usize| self.images.get(image).cloned();
        self.materials.iter().map(move |material| material.repaired(image))
    }

    /// The width and height of each image that a material uses.
    pub fn texture_sizes(&self) -> &[(u32, u32)] {
        &self.texture_sizes
    }

    /// The animations, in the file's order.
    pub fn animations(&self) -> &[Animation] {
        &self.animations
    }

    /// The names of the material variants.
    pub fn variants(&self) -> &[String] {
        &self.variants
    }

    /// The names of all the scenes in the file, for [`Loader::scene`](crate::load::Loader::scene).
    /// There are none if the format has no such thing.
    pub fn scene_names(&self) -> &[String] {
        &self.scene_names
    }

    /// The name of each camera, in the order of [`Pose::cameras`].
    pub fn camera_names(&self) -> impl Iterator<Item = &str> {
        self.nodes.iter().filter_map(|node| Some(node.camera.as_ref()?.name.as_str()))
    }

    /// The number of punctual lights.
    pub fn light_count(&self) -> usize {
        self.nodes.iter().filter(|node| node.light.is_some()).count()
    }

    /// The format extensions that the file says it uses.
    pub fn extensions(&self) -> &[String] {
        &self.extensions
    }

    /// What was missing, ignored or repaired.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Every file that was read, the model's own first.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    pub(crate) fn check_node(&self, node: usize) -> Result<&Node> {
        let count = self.nodes.len();
        let missing = || Error::misuse(format!("there is no node {node}: the model has {count}"));
        self.nodes.get(node).ok_or_else(missing)
    }

    /// Sums a count over every instance.
    pub(crate) fn count_drawn(&self, count: impl Fn(&Primitive) -> usize) -> u64 {
        let mut before = vec![0];
        for primitive in &self.primitives {
            before.push(before[before.len() - 1] + count(primitive) as u64);
        }
        self.nodes.iter().fold(0, |total, node| {
            let once: u64 = before[node.mesh.end] - before[node.mesh.start];
            total.saturating_add(once.saturating_mul(node.copies.len().max(1) as u64))
        })
    }

    /// Stores primitives for nodes to draw.
    pub(crate) fn add_mesh(&mut self, primitives: impl IntoIterator<Item = Primitive>) -> Mesh {
        let start = self.primitives.len();
        self.primitives.extend(primitives);
        start..self.primitives.len()
    }

    /// Adds a root node that draws `mesh`.
    pub(crate) fn add_object(&mut self, name: String, mesh: Mesh, transform: DAffine3) {
        let transform = Transform::Matrix(transform);
        self.nodes.push(Node { name, mesh, transform, ..Node::default() });
    }

    /// Stores a material that has its images already, and those of them that are new.
    pub(crate) fn add_material(&mut self, material: &Material) {
        for TextureRef { image, .. } in material.textures.values() {
            if !self.images.contains(image) {
                self.images.push(image.clone());
                self.texture_sizes.push(image.size());
            }
        }
        let number = |image: &Image| self.images.iter().position(|known| known == image);
        self.materials.push(material.repaired(number));
    }

    /// Takes the images that the materials refer to. A use of one that is `None` is dropped.
    pub(crate) fn set_images(&mut self, images: Vec<Option<DynamicImage>>) {
        let mut kept = 0..;
        let new_index: Vec<_> =
            images.iter().map(|i| i.as_ref().and_then(|_| kept.next())).collect();
        for material in &mut self.materials {
            let before = material.clone();
            *material = before.repaired(|&image| new_index[image]);
            let lost = |map| before.texture(map).is_some() && material.texture(map).is_none();
            // The factor alone would make the whole surface glow, or turn it all to metal.
            let (dark, plastic) = (lost(Map::Emissive), lost(Map::Metallic));
            if dark {
                material.emissive = glam::Vec3::ZERO;
            }
            if plastic {
                material.metallic = 0.0;
            }
        }
        self.images = images.into_iter().flatten().map(Image::of_any_size).collect();
        self.texture_sizes = self.images.iter().map(Image::size).collect();
        let textures = self.materials.iter_mut().flat_map(|material| &mut material.textures);
        for (map, texture) in textures.filter(|(_, texture)| !texture.has_stated_filter) {
            let is_picture = map.channels() == Channels::Color || *map == Map::Alpha;
            if is_picture && self.images[texture.image].is_pixel_art() {
                texture.sampler = texture.sampler.magnify(crate::texture::Filter::Nearest);
            }
        }
    }

    fn objects(&self) -> impl Iterator<Item = (usize, &Node)> {
        self.nodes.iter().enumerate().filter(|(_, node)| !node.mesh.is_empty())
    }
}

/// A number above all that were given out before, for telling things and their revisions apart.
pub(crate) fn next_serial() -> u64 {
    static SERIAL: AtomicU64 = AtomicU64::new(1);
    SERIAL.fetch_add(1, Ordering::Relaxed)
}
