//! One model part of a 3MF file: its objects, and the items to build.

use std::collections::BTreeMap;

use glam::{DAffine3, DVec3};

use super::package::{Package, part_name};
use super::paint::{Paint, Palette};
use super::xml::{Step, Tag, walk};
use crate::load::context::Context;
use crate::load::soup::{
    ABSENT, Corner, Shape, Soup, Style, check_elements, check_vertices, quoted,
};
use crate::{Error, Result};

/// The extensions whose models are drawn rightly, by a word of their namespace.
const EXTENSIONS: [&str; 5] =
    ["/material/", "/production/", "/slice/", "/beamlattice/", "/trianglesets/"];

/// A build item or a component.
pub(super) struct Placement {
    /// The name of the part that defines the object, and its id there.
    pub object: (String, u32),
    pub transform: DAffine3,
}

pub(super) struct Object {
    pub name: String,
    pub shape: Shape,
    pub components: Vec<Placement>,
}

pub(super) struct Part {
    pub name: String,
    pub palette: Palette,
    pub objects: BTreeMap<u32, Object>,
    pub items: Vec<Placement>,
    open: OpenObject,
}

#[derive(Default)]
struct OpenObject {
    id: u32,
    name: String,
    /// The property group and index of triangles that name none.
    paint: (Option<u32>, Option<usize>),
    soup: Soup,
    components: Vec<Placement>,
}

impl Part {
    pub fn read(name: &str, package: &Package, context: &Context) -> Result<Self> {
        let (objects, items, open) = Default::default();
        let mut part =
            Self { name: name.to_owned(), palette: Palette::new(), objects, items, open };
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
                self.open.soup.add_polyline(&ends);
            }
            "beamlattice" => context.warn("the beams of a lattice are drawn as lines"),
            "object" => {
                self.open = OpenObject {
                    id: tag.required("id")?,
                    name: tag.text("name").unwrap_or_default().into_owned(),
                    paint: (tag.optional("pid")?, tag.optional("pindex")?),
                    ..OpenObject::default()
                };
            }
            "component" => self.open.components.push(self.placement(tag)?),
            "item" => self.items.push(self.placement(tag)?),
            "model" => check_extensions(tag)?,
            _ => self.palette.read(tag)?,
        }
        Ok(())
    }

    fn close_object(&mut self, context: &Context) -> Result<()> {
        let OpenObject { id, name, soup, components, .. } = std::mem::take(&mut self.open);
        self.objects.insert(id, Object { name, shape: soup.build(context)?, components });
        Ok(())
    }

    fn add_triangle(&mut self, tag: &Tag, context: &Context) -> Result<()> {
        let corners = [self.corner(tag, "v1")?, self.corner(tag, "v2")?, self.corner(tag, "v3")?];
        let paints = self.paints(tag, context)?;
        let soup = &mut self.open.soup;
        // Of opaque and clear colours, the clear have the higher number.
        let colored = paints.iter().filter(|paint| paint.color.is_some());
        let material = colored.map(|paint| paint.material).max().unwrap_or(paints[0].material);
        soup.restyle(soup.mark(), Style { material, ..Style::default() });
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
        Ok(Placement { object: (part, tag.required("objectid")?), transform })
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
