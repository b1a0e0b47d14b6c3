//! What an instance draws: a geometry, perhaps through a morph and a skin.

use std::rc::Rc;

use glam::DAffine3;

use super::Reader;
use super::document::Element;
use super::material::Bindings;
use super::source::{indices, input, matrix, names, numbers};
use crate::Result;
use crate::load::assembly::Part;
use crate::load::soup::{Soup, quoted};

/// A mesh with its materials bound.
pub(super) struct Drawable<'a> {
    pub part: Part,
    /// Each joint's name and inverse bind matrix.
    pub joints: Vec<(&'a str, DAffine3)>,
    /// Places the vertices that no joint moves.
    pub bind_shape: DAffine3,
    pub weights: Vec<f32>,
    /// The id by which animations know the weights.
    pub weights_id: Option<&'a str>,
}

impl<'a> Reader<'a> {
    /// Reads a `<geometry>` or `<controller>`, once for each way of binding its materials.
    pub(super) fn drawable(
        &mut self,
        instance: Element<'a>,
        target: Element<'a>,
    ) -> Result<Option<Rc<Drawable<'a>>>> {
        let listed = instance.descendants("instance_material");
        let bindings: Bindings = listed.filter_map(|it| Some((it.get("symbol")?, it))).collect();
        let key = (target.index, bindings.iter().map(|(&s, it)| (s, it.get("target"))).collect());
        if let Some(known) = self.drawables.get(&key) {
            return Ok(known.clone());
        }
        let drawable = self.read_drawable(target, &bindings)?.map(Rc::new);
        self.drawables.insert(key, drawable.clone());
        Ok(drawable)
    }

    fn read_drawable(
        &mut self,
        mut target: Element<'a>,
        bindings: &Bindings<'a>,
    ) -> Result<Option<Drawable<'a>>> {
        let mut peel = |kind| -> Result<_> {
            let Some(controller) = target.child(kind) else { return Ok(None) };
            let inner =
                controller.follow("source", "controller").filter(|it| it.index != target.index);
            target = inner.map_or_else(|| controller.require("source", "geometry"), Ok)?;
            Ok(Some(controller))
        };
        let (skin, morph) = (peel("skin")?, peel("morph")?);
        let size = [Some(target), skin, morph].into_iter().flatten().map(Element::size);
        self.context.reserve(size.sum::<usize>() as u64 * 16)?;
        let Some(mesh) = target.child("mesh").or(target.child("convex_mesh")) else {
            let name = quoted(target.label().as_bytes());
            self.context.warn(format_args!("the geometry {name} is left out: it is not a mesh"));
            return Ok(None);
        };
        let mut soup = self.soup(mesh, bindings)?;
        let (weights, weights_id) = match morph {
            Some(morph) => self.add_morph(morph, &mut soup)?,
            None => Default::default(),
        };
        let bind_shape = skin.and_then(|skin| skin.child("bind_shape_matrix"));
        let bind_shape = matrix(&bind_shape.map(numbers).unwrap_or_default());
        let mut joints = skin.map_or(Ok(Vec::new()), |skin| self.add_skin(skin, &mut soup))?;
        joints.iter_mut().for_each(|(_, inverse_bind)| *inverse_bind *= bind_shape);
        let part = self.assembly.add_part(soup)?;
        Ok(Some(Drawable { part, joints, bind_shape, weights, weights_id }))
    }

    fn add_morph(
        &mut self,
        morph: Element<'a>,
        soup: &mut Soup,
    ) -> Result<(Vec<f32>, Option<&'a str>)> {
        let of = |semantic| input(morph.child("targets")?, semantic);
        let (Some(targets), Some(weights)) = (of("MORPH_TARGET"), of("MORPH_WEIGHT")) else {
            return Err(morph.error("it has no targets or no weights"));
        };
        let targets = names(targets, self.context)?;
        for id in &targets {
            let mesh = morph.find("geometry", id).and_then(|geometry| geometry.child("mesh"));
            let mut offsets = mesh.map_or(Ok(Vec::new()), |mesh| self.positions(mesh))?;
            if morph.get("method") != Some("RELATIVE") {
                offsets.iter_mut().zip(&soup.positions).for_each(|(to, from)| *to -= from);
            }
            soup.add_morph_target(offsets.into_iter().enumerate(), self.context)?;
        }
        let source = self.sources.of(weights, self.context)?;
        let weight = |at| source.get(at).map_or(0.0, |w| crate::scene::finite(w[0] as f32));
        let id = weights.get("source").map(|url| url.trim_start_matches('#'));
        Ok(((0..targets.len()).map(weight).collect(), id))
    }

    fn add_skin(&mut self, skin: Element<'a>, soup: &mut Soup) -> Result<Vec<(&'a str, DAffine3)>> {
        let lacks = |what| move || skin.error(format_args!("it has no {what}"));
        let joints = skin.child("joints").ok_or_else(lacks("joints"))?;
        let table = skin.child("vertex_weights").ok_or_else(lacks("weights"))?;
        let names = names(input(joints, "JOINT").ok_or_else(lacks("joints"))?, self.context)?;
        if names.is_empty() {
            return Ok(Vec::new());
        }
        let binds = input(joints, "INV_BIND_MATRIX").ok_or_else(lacks("bind matrices"))?;
        let binds = self.sources.of(binds, self.context)?;

        let joint = input(table, "JOINT").ok_or_else(lacks("weights"))?.count("offset", 0)?;
        let weight = input(table, "WEIGHT").ok_or_else(lacks("weights"))?;
        let (weights, weight) =
            (self.sources.of(weight, self.context)?, weight.count("offset", 1)?);
        let list = |name| table.child(name).map_or(Ok(Vec::new()), |it| indices(it, self.context));
        let (counts, pairs) = (list("vcount")?, list("v")?);
        let (stride, mut rest, weights) = (joint.max(weight) + 1, &pairs[..], &weights);
        soup.set_influences(names.len(), self.context, |vertex| {
            let count = counts.get(vertex).map_or(0, |&count| count as usize);
            let own = rest.split_off(..count.saturating_mul(stride)).unwrap_or_default();
            own.chunks_exact(stride).filter_map(move |pair| {
                Some((pair[joint] as usize, weights.get(pair[weight] as usize)?[0]))
            })
        })?;
        let bind = |at| matrix(binds.get(at).unwrap_or_default());
        Ok(names.into_iter().enumerate().map(|(at, name)| (name, bind(at))).collect())
    }
}
