//! Converts skins and animations.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use glam::{DAffine3, DMat4};

use super::File;
use super::accessor::{Rows, zero_non_finite};
use super::hierarchy::Hierarchy;
use super::json::{self, Link};
use super::pointer::{self, Holders, Pointee};
use crate::scene::{
    Animation, Channel, Curve, Interpolation, Node, PointerChannel, Property, Skin,
};
use crate::{Error, Result};

pub fn read_skin(json: &json::Skin, hierarchy: &Hierarchy, file: &File) -> Result<Skin> {
    let mut binds = vec![DAffine3::IDENTITY; json.joints.len()];
    if json.inverse_bind_matrices.0.is_some() {
        let accessor = file.accessor(json.inverse_bind_matrices, 16..=16)?;
        let (count, joints) = (accessor.count()?, binds.len());
        if count < joints {
            return Err(Error::malformed(format!("{joints} joints have {count} matrices")));
        }
        let matrices = zero_non_finite(accessor.read(Rows::First(joints), [0.0; 16])?);
        for (bind, matrix) in binds.iter_mut().zip(matrices) {
            *bind = DAffine3::from_mat4(DMat4::from_cols_array(&matrix.map(f64::from)));
        }
    }
    let joints =
        json.joints.iter().zip(binds).map(|(&node, bind)| Ok((hierarchy.index_of(node)?, bind)));
    Ok(Skin { joints: joints.collect::<Result<_>>()? })
}

/// Reads animations, and shares the keyframes that several channels use.
pub struct Animations<'a> {
    file: &'a File<'a>,
    hierarchy: &'a Hierarchy,
    holders: Holders,
    keys: HashMap<(&'a json::Accessor, usize), Arc<Vec<f32>>>,
}

impl<'a> Animations<'a> {
    pub fn new(file: &'a File<'a>, hierarchy: &'a Hierarchy) -> Self {
        let document = file.document;
        let mut holders = Holders {
            lights: vec![Vec::new(); document.extensions.lights.lights.len()],
            cameras: vec![Vec::new(); document.cameras.len()],
        };
        for (place, entry) in hierarchy.entries.iter().enumerate() {
            let node = &document.nodes[entry.source];
            let light = node.extensions.light.light.0.and_then(|it| holders.lights.get_mut(it));
            let camera = node.camera.0.and_then(|it| holders.cameras.get_mut(it));
            light.into_iter().chain(camera).for_each(|nodes| nodes.push(place));
        }
        Self { file, hierarchy, holders, keys: HashMap::new() }
    }

    /// An animated node that has a matrix gets separate parts instead.
    pub fn read(&mut self, json: &json::Animation, nodes: &mut [Node]) -> Result<Animation> {
        let (mut channels, mut pointed) = (Vec::new(), Vec::new());
        for (index, channel) in json.channels.iter().enumerate() {
            let pointer = channel.target.extensions.pointer.pointer.as_str();
            let mut read = || -> Result<()> {
                let curve = || channel.sampler.require(&json.samplers, "sampler").map(|it| it.1);
                if let Some((node, property, width)) = node_target(&channel.target) {
                    let curve = self.curve(curve()?, width)?;
                    let node = self.hierarchy.index_of(Link(Some(node)))?;
                    channels.extend(curve.map(|curve| Channel { node, property, curve }));
                } else if let Some(pointee) = self.resolve(pointer) {
                    let curve = self.curve(curve()?, Some(pointee.width))?;
                    pointed.extend(curve.map(|curve| (pointer, pointee, curve)));
                } else if !pointer.is_empty() {
                    let name = pointer.replace(|letter: char| letter.is_ascii_digit(), "");
                    let name = crate::load::soup::quoted(name.replace("//", "/*/").as_bytes());
                    self.file.context.warn(format_args!("an animation of {name} is left out"));
                }
                Ok(())
            };
            read().map_err(|error| error.at(format_args!("channel {index}")))?;
        }
        for channel in channels.iter().filter(|channel| channel.property.is_of_transform()) {
            nodes[channel.node].transform.decompose();
        }
        let name = json.name.clone().unwrap_or_default();
        Ok(Animation { name, channels, pointers: self.pointers(pointed)? })
    }

    fn resolve(&self, pointer: &str) -> Option<Pointee> {
        pointer::resolve(pointer, self.file.document, &self.holders)
    }

    /// Completes each product of two factors, and puts the one that multiplies after the other.
    fn pointers(&self, pointed: Vec<(&str, Pointee, Curve)>) -> Result<Vec<PointerChannel>> {
        let animated: HashSet<_> = pointed.iter().map(|&(pointer, ..)| pointer).collect();
        let (mut stages, mut seen) = ([Vec::new(), Vec::new()], HashSet::new());
        let mut add = |pointee: &Pointee, curve: &Curve| {
            let multiplies = pointee.partner.as_ref().is_some_and(|partner| partner.is_first);
            let pointers = pointee
                .targets
                .iter()
                .map(|&target| PointerChannel { target, curve: curve.clone() });
            stages[usize::from(multiplies)].extend(pointers);
            self.file.context.reserve((pointee.targets.len() * size_of::<PointerChannel>()) as u64)
        };
        for (_, pointee, curve) in pointed.iter().filter(|(pointer, ..)| seen.insert(*pointer)) {
            add(pointee, curve)?;
            if let Some(partner) = &pointee.partner
                && !animated.contains(partner.pointer.as_str())
                && let Some(other) = self.resolve(&partner.pointer)
            {
                add(&other, &Curve::constant(partner.rest.clone()))?;
            }
        }
        Ok(stages.concat())
    }

    /// With no `width`, a value may have any number of parts.
    fn curve(&mut self, json: &json::Curve, width: Option<usize>) -> Result<Option<Curve>> {
        let interpolation = match json.interpolation.as_deref() {
            None | Some("LINEAR") => Interpolation::Linear,
            Some("STEP") => Interpolation::Step,
            Some("CUBICSPLINE") => Interpolation::Cubic,
            Some(other) => {
                return Err(Error::malformed(format!("unknown interpolation `{other}`")));
            }
        };
        let times = self.keys(json.input, 1)?;
        let values = self.keys(json.output, width.unwrap_or(1))?;
        let parts = times.len() * if interpolation == Interpolation::Cubic { 3 } else { 1 };
        let fits = match width {
            None => values.len().is_multiple_of(parts),
            Some(width) => values.len() == parts * width,
        };
        if values.is_empty() || !fits {
            self.file
                .context
                .warn("an animation channel is left out: its times and values do not match");
            return Ok(None);
        }
        Ok(Some(Curve { interpolation, times, values }))
    }

    fn keys(&mut self, link: Link, width: usize) -> Result<Arc<Vec<f32>>> {
        let (_, json) = link.require(&self.file.document.accessors, "accessor")?;
        if let Some(keys) = self.keys.get(&(json, width)) {
            return Ok(Arc::clone(keys));
        }
        let accessor = self.file.accessor(link, width..=width)?;
        let keys = Arc::new(match width {
            1 => accessor.read_all::<1>()?.into_flattened(),
            2 => accessor.read_all::<2>()?.into_flattened(),
            3 => accessor.read_all::<3>()?.into_flattened(),
            _ => accessor.read_all::<4>()?.into_flattened(),
        });
        self.keys.insert((json, width), Arc::clone(&keys));
        Ok(keys)
    }
}

/// The file's node that a channel moves, whether by a path or by a pointer, with the property and
/// the width of its values.
fn node_target(target: &json::Target) -> Option<(usize, Property, Option<usize>)> {
    let by_pointer = pointer::split(&target.extensions.pointer.pointer, "/nodes/");
    let (node, path) = by_pointer.or_else(|| Some((target.node.0?, target.path.as_str())))?;
    let (property, width) = match path {
        "translation" => (Property::Translation, Some(3)),
        "rotation" => (Property::Rotation, Some(4)),
        "scale" => (Property::Scale, Some(3)),
        "weights" => (Property::MorphWeights, None),
        pointer::VISIBLE => (Property::Visibility, Some(1)),
        _ => return None,
    };
    Some((node, property, width))
}
