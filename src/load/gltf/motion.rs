//! Converts skins and animations.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DAffine3, DMat4};

use super::File;
use super::accessor::{Rows, zero_non_finite};
use super::hierarchy::Hierarchy;
use super::json::{self, Link};
use crate::scene::{
    Animation, Channel, Interpolation, Node, Property, Skin, Transform, unit_quaternion,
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
        json.joints.iter().zip(binds).map(|(&node, bind)| Ok((hierarchy.place(node)?, bind)));
    Ok(Skin { joints: joints.collect::<Result<_>>()? })
}

/// Reads animations, and shares the keyframes that several channels use.
pub struct Animations<'a> {
    file: &'a File<'a>,
    hierarchy: &'a Hierarchy,
    keys: HashMap<(&'a json::Accessor, usize), Arc<Vec<f32>>>,
}

impl<'a> Animations<'a> {
    pub fn new(file: &'a File<'a>, hierarchy: &'a Hierarchy) -> Self {
        Self { file, hierarchy, keys: HashMap::new() }
    }

    /// An animated node that has a matrix gets separate parts instead.
    pub fn read(&mut self, json: &json::Animation, nodes: &mut [Node]) -> Result<Animation> {
        let mut channels = Vec::new();
        for (index, channel) in json.channels.iter().enumerate() {
            let channel = self.read_channel(channel, &json.samplers);
            channels.extend(channel.map_err(|error| error.at(format_args!("channel {index}")))?);
        }
        for channel in channels.iter().filter(|channel| channel.property != Property::MorphWeights)
        {
            let transform = &mut nodes[channel.node].transform;
            if let Transform::Matrix(matrix) = *transform {
                let (scale, rotation, translation) = matrix.to_scale_rotation_translation();
                let rotation = unit_quaternion(rotation);
                *transform = Transform::Parts { translation, rotation, scale };
            }
        }
        Ok(Animation { name: json.name.clone().unwrap_or_default(), channels })
    }

    fn read_channel(
        &mut self,
        json: &json::Channel,
        curves: &[json::Curve],
    ) -> Result<Option<Channel>> {
        let (property, width) = match json.target.path.as_str() {
            _ if json.target.node.0.is_none() => return Ok(None),
            "translation" => (Property::Translation, 3),
            "rotation" => (Property::Rotation, 4),
            "scale" => (Property::Scale, 3),
            "weights" => (Property::MorphWeights, 1),
            // An extension's path. The extension itself has been warned about.
            _ => return Ok(None),
        };
        let (_, curve) = json.sampler.require(curves, "sampler")?;
        let interpolation = match curve.interpolation.as_deref() {
            None | Some("LINEAR") => Interpolation::Linear,
            Some("STEP") => Interpolation::Step,
            Some("CUBICSPLINE") => Interpolation::Cubic,
            Some(other) => {
                return Err(Error::malformed(format!("unknown interpolation `{other}`")));
            }
        };
        let (times, values) = (self.keys(curve.input, 1)?, self.keys(curve.output, width)?);
        let parts = times.len() * if interpolation == Interpolation::Cubic { 3 } else { 1 };
        let fits = match property {
            Property::MorphWeights => values.len().is_multiple_of(parts),
            _ => values.len() == parts * width,
        };
        if values.is_empty() || !fits {
            self.file
                .context
                .warn("an animation channel is left out: its times and values do not match");
            return Ok(None);
        }
        let node = self.hierarchy.place(json.target.node)?;
        Ok(Some(Channel { node, property, interpolation, times, values }))
    }

    fn keys(&mut self, link: Link, width: usize) -> Result<Arc<Vec<f32>>> {
        let (_, json) = link.require(&self.file.document.accessors, "accessor")?;
        if let Some(keys) = self.keys.get(&(json, width)) {
            return Ok(Arc::clone(keys));
        }
        let accessor = self.file.accessor(link, width..=width)?;
        let keys = Arc::new(match width {
            1 => accessor.read_all::<1>()?.into_flattened(),
            3 => accessor.read_all::<3>()?.into_flattened(),
            _ => accessor.read_all::<4>()?.into_flattened(),
        });
        self.keys.insert((json, width), Arc::clone(&keys));
        Ok(keys)
    }
}
