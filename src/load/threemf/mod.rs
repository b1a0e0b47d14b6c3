//! Reads 3MF: a zip archive of XML parts, which define objects and list the items to build.

mod package;
mod paint;
mod part;
mod slicer;
mod subdivide;
mod xml;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use glam::{DAffine3, Vec3};
use image::{DynamicImage, RgbImage};

use super::context::Context;
use super::images::ImageSource;
use super::limits::check_limit;
use super::soup::plastic;
use super::{Up, repair};
use crate::color::{linear_from_srgb8, nearest_srgb8};
use crate::scene::{Node, Primitive, Scene};
use crate::{Error, Result};
use package::Package;
use paint::{Palette, Picture, UNPAINTED};
use part::{Object, Part, Placement};
use slicer::{Filament, Project};

pub(super) fn read(bytes: &[u8], context: &Context) -> Result<Scene> {
    let package = Package::open(bytes)?;
    let (root, project) = (package.root(context)?, Project::read(&package, context)?);
    let mut root = Part::read(&root, true, &package, &project, context)?;
    let items = std::mem::take(&mut root.items);

    // Only the root may refer to other parts.
    let placements = root.objects.values().flat_map(|object| &object.components).chain(&items);
    let others: BTreeSet<_> = placements.map(|placement| placement.object.0.clone()).collect();
    let others: Vec<_> = others.into_iter().filter(|name| *name != root.name).collect();
    let others =
        context.pool.map(&others, |name| Part::read(name, false, &package, &project, context));

    let mut assembly = Assembly::default();
    for part in [Ok(root)].into_iter().chain(others) {
        assembly.add(part?);
    }
    assembly.place(&items, &project, context)?;
    let Assembly { mut scene, images, .. } = assembly;
    scene.set_images(decode(images, &package, context)?);
    scene.root = Up::Z.rotation();
    repair::finish(&mut scene, context)?;
    Ok(scene)
}

/// A placement, with its object as an index.
#[derive(Clone, Copy)]
struct Link {
    object: usize,
    transform: DAffine3,
    filament: Filament,
}

#[derive(Default)]
struct Assembly {
    scene: Scene,
    /// The number of each image.
    images: BTreeMap<Picture, usize>,
    /// Each with the index of its part's palette.
    objects: Vec<(Object, usize)>,
    palettes: Vec<Palette>,
    by_id: HashMap<(String, u32), usize>,
    /// Where the scene has a palette's material, and a filament's.
    materials: HashMap<(usize, usize), usize>,
    filaments: HashMap<Filament, usize>,
}

impl Assembly {
    fn add(&mut self, part: Part) {
        for (id, object) in part.objects {
            self.by_id.insert((part.name.clone(), id), self.objects.len());
            self.objects.push((object, self.palettes.len()));
        }
        self.palettes.push(part.palette);
    }

    /// Makes a node of each object in each filament that it is printed in.
    fn place(&mut self, items: &[Placement], project: &Project, context: &Context) -> Result<()> {
        let items = self.link(items, context)?;
        let links = self.objects.iter().map(|(object, _)| self.link(&object.components, context));
        let links: Vec<_> = links.collect::<Result<_>>()?;
        // A few nested components can ask for billions, so they are counted before any is stored.
        let mut count = 0;
        visit(&items, &links, context, |_| {
            count += 1;
            check_limit(count, context.limits.instances, "instances")
        })?;
        let mut copies = BTreeMap::<_, Vec<_>>::new();
        visit(&items, &links, context, |Link { object, transform, filament }| {
            let Object { primitives, origin, .. } = &self.objects[object].0;
            if !primitives.is_empty() {
                let key = (object, project.loaded(filament.max(1)));
                copies.entry(key).or_default().push(transform * *origin);
            }
            Ok(())
        })?;
        while let Some(((index, filament), placed)) = copies.pop_first() {
            let (object, palette) = &mut self.objects[index];
            let (name, palette) = (object.name.clone(), *palette);
            let primitives = if copies.first_key_value().is_some_and(|(next, _)| next.0 == index) {
                let size = |(_, p): &(_, Primitive)| 4 * p.indices.len() + 48 * p.positions.len();
                context.reserve(object.primitives.iter().map(size).sum::<usize>() as u64)?;
                object.primitives.clone()
            } else {
                std::mem::take(&mut object.primitives)
            };
            let finished = primitives.into_iter().map(|(own, primitive)| {
                let is_plain = primitive.material == UNPAINTED;
                let filament = if own == 0 && is_plain { filament } else { own };
                let material = self.filament_material(filament, project);
                let material =
                    material.unwrap_or_else(|| self.material(palette, primitive.material));
                Primitive { material, ..primitive }
            });
            let finished: Vec<_> = finished.collect();
            let mesh = self.scene.add_mesh(finished);
            self.scene.nodes.push(Node { name, mesh, copies: placed, ..Node::default() });
        }
        Ok(())
    }

    /// Leaves out what is not printed.
    fn link(&self, placements: &[Placement], context: &Context) -> Result<Vec<Link>> {
        let mut links = Vec::new();
        for &Placement { object: ref id, transform, filament, is_printed } in placements {
            let missing = || Error::malformed(format!("there is no object {}", id.1)).at(&id.0);
            let object = *self.by_id.get(id).ok_or_else(missing)?;
            let (placed, _) = &self.objects[object];
            if is_printed.is_none() && placed.is_other {
                context.warn("an object of the type `other` is left out");
            } else if is_printed != Some(false) {
                let filament = if filament == 0 { placed.filament } else { filament };
                links.push(Link { object, transform, filament });
            }
        }
        Ok(links)
    }

    /// `None` if the filament has no colour.
    fn filament_material(&mut self, filament: Filament, project: &Project) -> Option<usize> {
        let color = (*project.colors.get(filament.checked_sub(1)?)?)?;
        Some(*self.filaments.entry(filament).or_insert_with(|| {
            self.scene.materials.push(plastic(&format!("filament {filament}"), color.extend(1.0)));
            self.scene.materials.len() - 1
        }))
    }

    fn material(&mut self, palette: usize, index: usize) -> usize {
        *self.materials.entry((palette, index)).or_insert_with(|| {
            let Palette { materials, images, .. } = &self.palettes[palette];
            let mut material = materials[index].clone();
            for texture in material.textures.values_mut() {
                let next = self.images.len();
                texture.image = *self.images.entry(images[texture.image].clone()).or_insert(next);
            }
            self.scene.materials.push(material);
            self.scene.materials.len() - 1
        })
    }
}

/// Calls `found` for every object that `items` place, directly or through components.
fn visit(
    items: &[Link],
    components: &[Vec<Link>],
    context: &Context,
    mut found: impl FnMut(Link) -> Result<()>,
) -> Result<()> {
    let mut path = vec![(items.iter(), DAffine3::IDENTITY, 0)];
    while let Some((siblings, parent, inherited)) = path.last_mut() {
        let Some(&Link { object, transform, filament }) = siblings.next() else {
            path.pop();
            continue;
        };
        let transform = *parent * transform;
        let filament = if filament == 0 { *inherited } else { filament };
        if path.len() > components.len() {
            return Err(Error::malformed("an object is a component of itself"));
        }
        check_limit(path.len() as u64, context.limits.node_depth, "levels of components")?;
        found(Link { object, transform, filament })?;
        path.push((components[object].iter(), transform, filament));
    }
    Ok(())
}

fn decode(
    numbers: BTreeMap<Picture, usize>,
    package: &Package,
    context: &Context,
) -> Result<Vec<Option<DynamicImage>>> {
    let mut pictures: Vec<_> = numbers.into_iter().collect();
    pictures.sort_by_key(|&(_, number)| number);
    let sources = pictures.iter().map(|((name, _), _)| match package.read(name, context) {
        Ok(bytes) => ImageSource::Embedded { name: name.clone(), bytes: bytes.into() },
        Err(error) => ImageSource::Missing(error),
    });
    let images = context.decode_textures(&sources.collect::<Vec<_>>())?;
    let finish = |(image, ((_, under), _)): (Option<DynamicImage>, (Picture, _))| match under {
        Some(color) => image.map(|image| laid_over(image, linear_from_srgb8(color))),
        None => image,
    };
    Ok(images.into_iter().zip(pictures).map(finish).collect())
}

fn laid_over(image: DynamicImage, under: Vec3) -> DynamicImage {
    if !image.color().has_alpha() {
        return image;
    }
    let image = image.into_rgba8();
    let pixel = |x, y| match image[(x, y)].0 {
        [red, green, blue, 255] => [red, green, blue].into(),
        [red, green, blue, alpha] => {
            let over = linear_from_srgb8([red, green, blue]);
            under.lerp(over, f32::from(alpha) / 255.0).to_array().map(nearest_srgb8).into()
        }
    };
    RgbImage::from_fn(image.width(), image.height(), pixel).into()
}
