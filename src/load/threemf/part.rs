//! One model part of a 3MF file: its objects, and the items to build.

use std::collections::BTreeMap;

use glam::{DAffine3, DVec3};

use super::package::{Package, part_name};
use super::paint::{Paint, Palette, UNPAINTED};
use super::slicer::{Filament, Project, Settings};
use super::subdivide::{Painting, follow_gradients, follow_paintings};
use super::xml::{Step, Tag, walk};
use crate::load::context::Context;
use crate::load::soup::{
    ABSENT, Corner, Shape, Soup, Style, check_elements, check_vertices, quoted,
};
use crate::scene::Primitive;
use crate::{Error, Result};

/// The extensions whose models are drawn rightly, by a word of their namespace.
const EXTENSIONS: [&str; 5] =
    ["/material/", "/production/", "/slice/", "/beamlattice/", "/trianglesets/"];

/// Triangles are grouped by filament, as a soup's objects. These two groups are not filaments.
const HIDDEN: usize = usize::MAX;
const PAINTED: usize = usize::MAX - 1;

/// A build item or a component.
pub(super) struct Placement {
    /// The name of the part that defines the object, and its id there.
    pub object: (String, u32),
    pub transform: DAffine3,
    /// What prints the object, where that does not say itself.
    pub filament: Filament,
    /// Whether it is printed, if a slicer says.
    pub is_printed: Option<bool>,
}

pub(super) struct Object {
    pub name: String,
    /// Each with the filament that prints it.
    pub primitives: Vec<(Filament, Primitive)>,
    /// Puts the primitives in the object's coordinates.
    pub origin: DAffine3,
    pub filament: Filament,
    /// Whether it is of the type `other`, which is never built.
    pub is_other: bool,
    pub components: Vec<Placement>,
}

pub(super) struct Part<'a> {
    pub name: String,
    pub palette: Palette,
    pub objects: BTreeMap<u32, Object>,
    pub items: Vec<Placement>,
    project: &'a Project,
    is_root: bool,
    open: OpenObject<'a>,
}

#[derive(Default)]
struct OpenObject<'a> {
    settings: Option<&'a Settings>,
    is_other: bool,
    /// By face number, each painting that cuts its triangle, and the filament under it.
    paintings: BTreeMap<u32, (String, Filament)>,
    id: u32,
    name: String,
    /// The property group and index of triangles that name none.
    paint: (Option<u32>, Option<usize>),
    soup: Soup,
    components: Vec<Placement>,
}

impl<'a> Part<'a> {
    pub fn read(
        name: &str,
        is_root: bool,
        package: &Package,
        project: &'a Project,
        context: &Context,
    ) -> Result<Self> {
        let (objects, items, open) = Default::default();
        let mut part = Self {
            name: name.to_owned(),
            palette: Palette::new(),
            objects,
            items,
            project,
            is_root,
            open,
        };
        walk(&package.read(name, context)?, |step| match step {
            Step::Open(tag) => part.open_tag(tag, context),
            Step::Close("object") => part.close_object(context),
            Step::Close(_) => Ok(()),
        })
        .map_err(|error| error.at(name))?;
        Ok(part)
    }

    fn open_tag(&mut self, tag: &Tag, context: &Context) -> Result<()> {
        context.progress.check()?;
        match tag.name {
            // The vertices of a slice have no z.
            "vertex" => {
                if let Some(z) = tag.optional("z")? {
                    let positions = &mut self.open.soup.positions;
                    positions.push(DVec3::new(tag.required("x")?, tag.required("y")?, z));
                    check_vertices(positions.len() as u64)?;
                }
            }
            "triangle" => self.add_triangle(tag, context)?,
            "beam" => {
                let ends = [self.corner(tag, "v1")?, self.corner(tag, "v2")?];
                let soup = &mut self.open.soup;
                if !self.open.paintings.is_empty() {
                    soup.restyle(soup.mark(), Style::default());
                }
                soup.add_polyline(&ends);
            }
            "beamlattice" => context.warn("the beams of a lattice are drawn as lines"),
            "object" => {
                let id = tag.required("id")?;
                self.open = OpenObject {
                    id,
                    settings: self.project.objects.get(&id).filter(|_| self.is_root),
                    is_other: tag.text("type").is_some_and(|kind| kind == "other"),
                    name: tag.text("name").unwrap_or_default().into_owned(),
                    paint: (tag.optional("pid")?, tag.optional("pindex")?),
                    ..OpenObject::default()
                };
            }
            "component" => {
                let mut component = self.placement(tag)?;
                let (place, object) = (self.open.components.len(), component.object.1);
                if let Some(volume) = self.open.settings.and_then(|s| s.component(place, object)) {
                    component.filament = volume.filament;
                    component.is_printed = Some(!volume.is_hidden);
                }
                self.open.components.push(component);
            }
            "item" => self.items.push(self.placement(tag)?),
            "model" => check_extensions(tag)?,
            _ => self.palette.read(tag)?,
        }
        Ok(())
    }

    fn close_object(&mut self, context: &Context) -> Result<()> {
        let OpenObject { id, name, settings, is_other, paintings, soup, components, .. } =
            std::mem::take(&mut self.open);
        let Shape { transform: origin, objects: groups } = soup.build(context)?;
        let mut primitives = Vec::new();
        for (group, members) in groups.into_iter().filter(|&(group, _)| group != HIDDEN) {
            for primitive in members {
                if group == PAINTED {
                    let painting = |face| (Painting(&paintings[&face].0), paintings[&face].1);
                    let loaded = |filament| self.project.loaded(filament);
                    primitives.extend(follow_paintings(primitive, painting, loaded, context)?);
                } else {
                    primitives.push((group, follow_gradients(primitive, context)?));
                }
            }
        }
        let filament = settings.map_or(0, |settings| settings.filament);
        // An object with components has the types of those.
        let is_other = is_other && components.is_empty();
        self.objects
            .insert(id, Object { name, primitives, origin, filament, is_other, components });
        Ok(())
    }

    /// The filament that prints the next triangle, or [`HIDDEN`] or [`PAINTED`].
    fn group(&mut self, tag: &Tag, has_own_paint: bool) -> usize {
        let face = (self.open.soup.triangles.len() / 3) as u32;
        let volume = self.open.settings.and_then(|settings| settings.run(face)).unwrap_or_default();
        if volume.is_hidden || self.project.colors.is_empty() {
            return if volume.is_hidden { HIDDEN } else { 0 };
        }
        let under = if has_own_paint { 0 } else { self.project.loaded(volume.filament) };
        let code = tag.text("paint_color").or_else(|| tag.text("mmu_segmentation"));
        let code = code.unwrap_or_default();
        match Painting(&code).uniform() {
            Some(0) => under,
            Some(filament) => self.project.loaded(filament),
            None => {
                self.open.paintings.insert(face, (code.into_owned(), under));
                PAINTED
            }
        }
    }

    fn add_triangle(&mut self, tag: &Tag, context: &Context) -> Result<()> {
        let corners = [self.corner(tag, "v1")?, self.corner(tag, "v2")?, self.corner(tag, "v3")?];
        let paints = self.paints(tag, context)?;
        // Of opaque and clear colours, the clear have the higher number.
        let colored = paints.iter().filter(|paint| paint.color.is_some());
        let material = colored.map(|paint| paint.material).max().unwrap_or(paints[0].material);
        let object = self.group(tag, material != UNPAINTED);
        // Paint from a slicer covers the file's own.
        let is_covered = object != 0 && object != PAINTED;
        let paints = if is_covered { Default::default() } else { paints };
        let soup = &mut self.open.soup;
        soup.restyle(soup.mark(), Style { object, material, ..Style::default() });
        for (corner, paint) in corners.into_iter().zip(paints) {
            let color = paint.color.map_or(ABSENT, |color| soup.colors.add(color));
            let uv = paint.uv.map_or(ABSENT, |uv| soup.uvs.add(uv));
            soup.triangles.push(Corner { color, uv, ..corner });
        }
        check_elements(soup.triangles.len() as u64 / 3, context)
    }

    fn corner(&self, tag: &Tag, name: &str) -> Result<Corner> {
        let (index, count) = (tag.required::<u32>(name)?, self.open.soup.positions.len());
        if index as usize >= count {
            return Err(Error::malformed(format!(
                "vertex {index} is out of range: the mesh has {count}"
            )));
        }
        Ok(Corner::at(index))
    }

    fn paints(&self, tag: &Tag, context: &Context) -> Result<[Paint; 3]> {
        let (object_group, object_index) = self.open.paint;
        let (group, first) = match tag.optional("p1")? {
            Some(first) => (tag.optional("pid")?.or(object_group), first),
            None => (object_group, object_index.unwrap_or(0)),
        };
        let Some(group) = group else { return Ok(Default::default()) };
        let indices =
            [first, tag.optional("p2")?.unwrap_or(first), tag.optional("p3")?.unwrap_or(first)];
        Ok(indices.map(|index| {
            self.palette.get(group, index).unwrap_or_else(|| {
                context.warn("a stand-in replaces a colour or material that is not defined");
                Paint::default()
            })
        }))
    }

    fn placement(&self, tag: &Tag) -> Result<Placement> {
        let numbers: Vec<f64> = tag.list("transform")?;
        // 3MF multiplies row vectors, so its rows are our columns.
        let transform = match numbers.len() {
            0 => DAffine3::IDENTITY,
            12 if numbers.iter().all(|n| n.is_finite()) => DAffine3::from_cols_slice(&numbers),
            _ => return Err(Error::malformed("a transform must be 12 finite numbers")),
        };
        let part = tag.text("path").map_or_else(|| self.name.clone(), |path| part_name(&path));
        Ok(Placement {
            object: (part, tag.required("objectid")?),
            transform,
            filament: 0,
            is_printed: None,
        })
    }
}

fn check_extensions(model: &Tag) -> Result<()> {
    for prefix in model.list::<String>("requiredextensions")? {
        let namespace = model.text(&prefix).unwrap_or(prefix.into());
        if !EXTENSIONS.iter().any(|known| namespace.contains(known)) {
            let name = quoted(namespace.trim_start_matches("http://schemas.").as_bytes());
            return Err(Error::unsupported(format!(
                "the required extension {name} is not supported"
            )));
        }
    }
    Ok(())
}
