//! Reads one mesh primitive's indices and vertices.

use std::collections::HashMap;

use bytemuck::allocation::cast_vec;
use glam::{Vec2, Vec3};

use super::File;
use super::accessor::{Rows, zero_non_finite};
use super::draco::Decoded;
use super::json::{self, Attributes, Link};
use crate::load::repair::check_indices;
use crate::scene::{Influences, MorphTarget, Offsets, Primitive, Topology};
use crate::{Error, Result};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Points,
    Lines,
    LineLoop,
    LineStrip,
    Triangles,
    TriangleStrip,
    TriangleFan,
}

impl Mode {
    fn of(json: &json::Primitive) -> Result<Self> {
        use Mode::*;
        let code = json.mode.map_or(Triangles as usize, |mode| mode.0);
        let modes = [Points, Lines, LineLoop, LineStrip, Triangles, TriangleStrip, TriangleFan];
        modes.get(code).copied().ok_or_else(|| Error::malformed(format!("unknown mode {code}")))
    }

    fn topology(self) -> Topology {
        match self {
            Self::Points => Topology::Points,
            Self::Lines | Self::LineLoop | Self::LineStrip => Topology::Lines,
            Self::Triangles | Self::TriangleStrip | Self::TriangleFan => Topology::Triangles,
        }
    }

    /// Lists each line's or triangle's own corners.
    fn expand(self, mut indices: Vec<u32>) -> Vec<u32> {
        if self == Self::LineLoop && indices.len() > 1 {
            indices.push(indices[0]);
        }
        let triples = indices.windows(3);
        match self {
            Self::Points | Self::Lines | Self::Triangles => indices,
            Self::LineLoop | Self::LineStrip => indices.windows(2).flatten().copied().collect(),
            Self::TriangleStrip => {
                triples.enumerate().flat_map(|(i, w)| [w[0], w[1 + i % 2], w[2 - i % 2]]).collect()
            }
            Self::TriangleFan => triples.flat_map(|w| [w[1], w[2], indices[0]]).collect(),
        }
    }
}

/// How many triangles, lines or points the primitive says it has, before anything is read.
pub fn stated_elements(json: &json::Primitive, file: &File) -> Result<u64> {
    let counted = json.indices.0.or_else(|| json.attributes.get("POSITION")?.0);
    let Some((_, accessor)) = Link(counted).follow(&file.document.accessors, "accessor")? else {
        return Ok(0);
    };
    let corners = match json.extensions.draco {
        Some(_) => accessor.count.0,
        None => file.accessor(Link(counted), 1..=4)?.count()?,
    };
    Ok(match Mode::of(json)? {
        mode @ (Mode::Lines | Mode::Triangles) => corners / mode.topology().corners(),
        Mode::Points | Mode::LineLoop => corners,
        Mode::LineStrip => corners.saturating_sub(1),
        Mode::TriangleStrip | Mode::TriangleFan => corners.saturating_sub(2),
    } as u64)
}

/// `uv_sets` names the file's two to four sets of texture coordinates that are wanted.
pub fn read_primitive(json: &json::Primitive, uv_sets: &[usize], file: &File) -> Result<Primitive> {
    let mut mode = Mode::of(json)?;
    let Some(&position) = json.attributes.get("POSITION") else {
        file.context.warn("a primitive without positions is left out");
        return Ok(Primitive::default());
    };
    let draco =
        json.extensions.draco.as_ref().map(|draco| Decoded::new(draco, file)).transpose()?;
    let (count, indices) = match &draco {
        Some(draco) => {
            let faces = draco.indices();
            mode = if faces.is_some() { Mode::Triangles } else { Mode::Points };
            (draco.vertex_count(), faces)
        }
        None => {
            let indices =
                json.indices.0.map(|_| file.accessor(json.indices, 1..=1)?.read_indices());
            (file.accessor(position, 3..=4)?.count()?, indices.transpose()?)
        }
    };
    let mut indices = match indices {
        Some(indices) => check_indices(&indices, count).map(|()| indices)?,
        None => {
            file.context.reserve(4 * count as u64)?;
            (0..u32::try_from(count).map_err(Error::limit)?).collect()
        }
    };
    // Many primitives may share one long list of vertices: each reads only its own.
    let used = (draco.is_none() && indices.len() < count).then(|| renumber(&mut indices));
    let rows = used.as_deref().map_or(Rows::First(count), Rows::Listed);
    let vertices = Vertices { file, attributes: &json.attributes, draco: draco.as_ref(), rows };
    let primitive = vertices.read(uv_sets)?;
    let mut known = KnownOffsets::new();
    let targets = json.targets.iter().enumerate().map(|(index, attributes)| {
        let offsets = Vertices { attributes, draco: None, ..vertices };
        let target = offsets.read_morph_target(uv_sets, &mut known);
        target.map_err(|error| error.at(format_args!("morph target {index}")))
    });
    Ok(Primitive {
        topology: mode.topology(),
        indices: mode.expand(indices),
        morph_targets: targets.collect::<Result<_>>()?,
        ..primitive
    })
}

/// Returns the vertices in use, and makes `indices` point into that list.
fn renumber(indices: &mut [u32]) -> Vec<u32> {
    let mut used = indices.to_vec();
    used.sort_unstable();
    used.dedup();
    for index in indices {
        *index = used.partition_point(|vertex| vertex < index) as u32;
    }
    used
}

/// What has been read for a primitive's morph targets, by accessor and width.
type KnownOffsets<'a> = HashMap<(&'a json::Accessor, usize), Offsets>;

/// Named attributes, from accessors or from Draco data.
#[derive(Clone, Copy)]
struct Vertices<'a> {
    file: &'a File<'a>,
    attributes: &'a Attributes,
    draco: Option<&'a Decoded<'a>>,
    rows: Rows<'a>,
}

impl<'a> Vertices<'a> {
    fn read(&self, uv_sets: &[usize]) -> Result<Primitive> {
        let uvs = |set| self.attribute::<2>(&format!("TEXCOORD_{set}"), 2).map(cast_vec);
        let normals: Vec<Vec3> = cast_vec(self.attribute::<3>("NORMAL", 3)?);
        let mut more_uvs = Vec::new();
        for (place, &set) in uv_sets[2..].iter().enumerate() {
            let set: Vec<Vec2> = uvs(set)?;
            more_uvs.resize(self.rows.len(), [0.0; 4]);
            for (both, uv) in more_uvs.iter_mut().zip(set) {
                uv.write_to_slice(&mut both[2 * place..]);
            }
        }
        Ok(Primitive {
            more_uvs: zero_non_finite(more_uvs),
            positions: cast_vec(self.attribute::<3>("POSITION", 3)?),
            // glTF has tangents ignored where there are no normals.
            tangents: if normals.is_empty() { Vec::new() } else { self.attribute("TANGENT", 3)? },
            normals,
            uvs: [uvs(uv_sets[0])?, uvs(uv_sets[1])?],
            colors: self.attribute("COLOR_0", 3)?,
            influences: self.read_influences()?,
            ..Primitive::default()
        })
    }

    fn read_influences(&self) -> Result<Vec<Influences>> {
        let mut sets = Vec::new();
        loop {
            let joints = self.attribute::<4>(&format!("JOINTS_{}", sets.len()), 4)?;
            let weights = self.attribute(&format!("WEIGHTS_{}", sets.len()), 4)?;
            if joints.is_empty() || weights.is_empty() {
                return Ok(sets);
            }
            let joints = joints.iter().map(|four| four.map(|joint| joint as u16)).collect();
            sets.push(Influences { joints, weights: zero_non_finite(weights) });
        }
    }

    fn read_morph_target(
        &self,
        uv_sets: &[usize],
        known: &mut KnownOffsets<'a>,
    ) -> Result<MorphTarget> {
        let mut uvs: [Offsets; 2] = Default::default();
        for (offsets, set) in uvs.iter_mut().zip(uv_sets) {
            *offsets = self.offsets::<2>(&format!("TEXCOORD_{set}"), 2, known)?;
        }
        Ok(MorphTarget {
            uvs,
            colors: self.offsets::<4>("COLOR_0", 3, known)?,
            positions: self.offsets::<3>("POSITION", 3, known)?,
            normals: self.offsets::<3>("NORMAL", 3, known)?,
            tangents: self.offsets::<3>("TANGENT", 3, known)?,
        })
    }

    fn offsets<const N: usize>(
        &self,
        name: &str,
        least_width: usize,
        known: &mut KnownOffsets<'a>,
    ) -> Result<Offsets> {
        let link = self.attributes.get(name).copied().unwrap_or_default();
        let mut read = || -> Result<_> {
            let accessors = &self.file.document.accessors;
            let Some((_, json)) = link.follow(accessors, "accessor")? else { return Ok(None) };
            if let Some(offsets) = known.get(&(json, N)) {
                return Ok(offsets.clone());
            }
            let accessor = self.file.accessor(link, least_width..=4)?;
            let offsets = match accessor.read_sparse::<N>(self.rows)? {
                Some(moved) => MorphTarget::sparse(moved),
                None => MorphTarget::dense(zero_non_finite(accessor.read(self.rows, [0.0; N])?)),
            };
            known.insert((json, N), offsets.clone());
            Ok(offsets)
        };
        read().map_err(|error| error.at(name))
    }

    /// Empty if the primitive lacks it. A missing fourth component is 1.
    fn attribute<const N: usize>(&self, name: &str, least_width: usize) -> Result<Vec<[f32; N]>> {
        let Some(&link) = self.attributes.get(name).filter(|link| link.0.is_some()) else {
            return Ok(Vec::new());
        };
        // Integers can only mean fractions here, whatever the accessor says.
        let is_fraction = name.starts_with("COLOR") || name.starts_with("WEIGHTS");
        let read = || match self.draco.filter(|draco| draco.has(name)) {
            Some(draco) => {
                let (_, accessor) = link.require(&self.file.document.accessors, "accessor")?;
                self.file.context.reserve(4 * N as u64 * self.rows.len() as u64)?;
                draco.read(name, is_fraction || accessor.normalized, [1.0; N])
            }
            None => {
                let accessor = self.file.accessor(link, least_width..=4)?;
                if is_fraction { accessor.normalized() } else { accessor }.read(self.rows, [1.0; N])
            }
        };
        read().map_err(|error| error.at(name))
    }
}
