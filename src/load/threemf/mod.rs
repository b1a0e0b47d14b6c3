//! Reads 3MF: a zip archive of XML parts, which define objects and list the items to build.

mod package;
mod paint;
mod part;
mod xml;

use std::collections::{BTreeSet, HashMap};

use glam::DAffine3;

use super::Up;
use super::context::Context;
use super::images::ImageSource;
use super::limits::check_limit;
use crate::scene::{Material, Mesh, Node, Scene};
use crate::{Error, Result};
use package::Package;
use part::{Object, Part, Placement};

pub(super) fn read(bytes: &[u8], context: &Context) -> Result<Scene> {
    let package = Package::open(bytes)?;
    let mut root = Part::read(&package.root(context)?, &package, context)?;
    let items = std::mem::take(&mut root.items);

    // Only the root may refer to other parts.
    let placements = root.objects.values().flat_map(|object| &object.components).chain(&items);
    let others: BTreeSet<_> = placements.map(|placement| placement.object.0.clone()).collect();
    let others: Vec<_> = others.into_iter().filter(|name| *name != root.name).collect();
    let others = context.pool.map(&others, |name| Part::read(name, &package, context));

    let mut assembly = Assembly::default();
    for part in [Ok(root)].into_iter().chain(others) {
        assembly.add(part?);
    }
    let sources = assembly.images.iter().map(|name| match package.read(name, context) {
        Ok(bytes) => ImageSource::Embedded { name: name.clone(), bytes: bytes.into() },
        Err(error) => ImageSource::Missing(error),
    });
    let images = context.decode_textures(&sources.collect::<Vec<_>>())?;
    let mut scene = assembly.place(&items, context)?;
    scene.set_images(images);
    scene.root = Up::Z.rotation();
    Ok(scene)
}

/// An object whose primitives are in the scene.
struct Stored {
    name: String,
    mesh: Mesh,
    origin: DAffine3,
    components: Vec<Placement>,
}

/// Components, with the objects that they place as indices.
type Links = Vec<(usize, DAffine3)>;

#[derive(Default)]
struct Assembly {
    scene: Scene,
    /// The part that holds each image.
    images: Vec<String>,
    objects: Vec<Stored>,
    by_id: HashMap<(String, u32), usize>,
}

impl Assembly {
    /// Stores a part's objects, and the materials that they use.
    fn add(&mut self, part: Part) {
        let mut stored = vec![None; part.palette.materials.len()];
        for (id, Object { name, shape, components }) in part.objects {
            let mut primitives: Vec<_> = shape.objects.into_values().flatten().collect();
            for primitive in &mut primitives {
                let material = &part.palette.materials[primitive.material];
                primitive.material = *stored[primitive.material].get_or_insert_with(|| {
                    self.add_material(material.clone(), &part.palette.images)
                });
            }
            let mesh = self.scene.add_mesh(primitives);
            self.by_id.insert((part.name.clone(), id), self.objects.len());
            self.objects.push(Stored { name, mesh, origin: shape.transform, components });
        }
    }

    fn add_material(&mut self, mut material: Material<usize>, images: &[String]) -> usize {
        for texture in material.textures.values_mut() {
            self.images.push(images[texture.image].clone());
            texture.image = self.images.len() - 1;
        }
        self.scene.materials.push(material);
        self.scene.materials.len() - 1
    }

    fn place(mut self, items: &[Placement], context: &Context) -> Result<Scene> {
        let items = self.link(items)?;
        let links = self.objects.iter().map(|object| self.link(&object.components));
        let links: Vec<_> = links.collect::<Result<_>>()?;
        // A few nested components can ask for billions, so they are counted before any is stored.
        let mut count = 0;
        visit(&items, &links, context, |_, _| {
            count += 1;
            check_limit(count, context.limits.instances, "instances")
        })?;
        let mut copies = vec![Vec::new(); self.objects.len()];
        visit(&items, &links, context, |object, transform| {
            let Stored { mesh, origin, .. } = &self.objects[object];
            copies[object].extend((!mesh.is_empty()).then(|| transform * *origin));
            Ok(())
        })?;
        for (Stored { name, mesh, .. }, copies) in self.objects.into_iter().zip(copies) {
            if !copies.is_empty() {
                self.scene.nodes.push(Node { name, mesh, copies, ..Node::default() });
            }
        }
        Ok(self.scene)
    }

    fn link(&self, placements: &[Placement]) -> Result<Links> {
        let link = |Placement { object, transform }: &Placement| match self.by_id.get(object) {
            Some(&index) => Ok((index, *transform)),
            None => Err(Error::malformed(format!("there is no object {}", object.1)).at(&object.0)),
        };
        placements.iter().map(link).collect()
    }
}

/// Calls `found` for every object that `items` place, directly or through components.
fn visit(
    items: &Links,
    components: &[Links],
    context: &Context,
    mut found: impl FnMut(usize, DAffine3) -> Result<()>,
) -> Result<()> {
    let mut path = vec![(items.iter(), DAffine3::IDENTITY)];
    while let Some((siblings, parent)) = path.last_mut() {
        let Some(&(object, local)) = siblings.next() else {
            path.pop();
            continue;
        };
        let transform = *parent * local;
        if path.len() > components.len() {
            return Err(Error::malformed("an object is a component of itself"));
        }
        check_limit(path.len() as u64, context.limits.node_depth, "levels of components")?;
        found(object, transform)?;
        path.push((components[object].iter(), transform));
    }
    Ok(())
}
