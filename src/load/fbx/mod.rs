//! Reads FBX, binary or text, with ufbx.
//!
//! ufbx folds pivots, rotation orders and modes of inheritance into plain transforms, adding helper
//! nodes where it must. Its nodes come parents first, so they keep their numbers here.

mod animation;
mod material;
mod mesh;

use std::collections::HashMap;

use glam::{DAffine3, DMat3, DQuat, DVec3};
use ufbx::{CoordinateAxis, ElementType, ErrorType};

use super::Up;
use super::assembly::{Assembly, Part, light, spot};
use super::context::Context;
use super::memory::Shortage;
use super::soup::quoted;
use crate::scene::{Lens, Light, LightKind, Node, Scene, Transform, Viewpoint, unit_quaternion};
use crate::{Error, Result};

/// Reads one file. Its tables are keyed by ufbx's element ids.
struct Reader<'a> {
    context: &'a Context<'a>,
    file: &'a ufbx::Scene,
    assembly: Assembly<'a, &'a [u8]>,
    materials: HashMap<u32, usize>,
    /// The meshes read so far, by their geometry and the materials that a node gives it.
    parts: HashMap<(u32, Vec<usize>), Part>,
    /// The nodes that have blend shapes.
    morphed: Vec<(usize, &'a ufbx::Mesh)>,
}

pub(super) fn read(bytes: &[u8], context: &Context) -> Result<Scene> {
    let file = if bytes.starts_with(b"Kaydara FBX Binary") {
        parse(bytes, context)
    } else {
        // To ufbx, only a line feed ends a comment.
        let text = encoding_rs::UTF_8.decode(bytes).0;
        let text = if text.contains('\n') { text } else { text.replace('\r', "\n").into() };
        parse(text.as_bytes(), context)
    }?;
    context.reserve(file.metadata.result_memory_used as u64)?;
    let mut reader = Reader {
        context,
        file: &file,
        assembly: Assembly::new(context),
        materials: HashMap::new(),
        parts: HashMap::new(),
        morphed: Vec::new(),
    };
    reader.add_nodes()?;
    reader.add_animations()?;
    if !file.cache_deformers.is_empty() {
        context.warn("geometry caches are not played");
    }
    reader.assembly.finish(upright(file.settings.axes.up), file.settings.unit_meters)
}

fn parse(bytes: &[u8], context: &Context) -> Result<ufbx::SceneRoot> {
    const STEPS: u64 = 64;
    context.progress.add_total(STEPS as usize);
    let mut reported = 0;
    let mut report = |progress: &ufbx::Progress| {
        let done =
            (progress.bytes_read * STEPS / progress.bytes_total.max(1)).clamp(reported, STEPS);
        context.progress.advance((done - std::mem::replace(&mut reported, done)) as usize);
        let go_on = context.progress.check().map(|()| ufbx::ProgressResult::Continue);
        go_on.unwrap_or(ufbx::ProgressResult::Cancel)
    };
    // By default ufbx opens no other file.
    let options = ufbx::LoadOpts {
        temp_allocator: allocator(context),
        result_allocator: allocator(context),
        file_format: ufbx::FileFormat::Fbx,
        node_depth_limit: context.limits.node_depth.clamp(1, u32::MAX.into()) as u32,
        progress_cb: ufbx::ProgressCb::Mut(&mut report),
        index_error_handling: ufbx::IndexErrorHandling::Clamp,
        inherit_mode_handling: ufbx::InheritModeHandling::HelperNodes,
        use_blender_pbr_material: true,
        clean_skin_weights: true,
        skip_mesh_parts: true,
        ..Default::default()
    };
    let file = ufbx::load_memory(bytes, options);
    context.progress.advance((STEPS - reported) as usize);
    let file = file.map_err(|error| failure(&error, context))?;
    for warning in &file.metadata.warnings {
        use ufbx::WarningType::{IndexClamped, MissingGeometryData, TruncatedArray};
        if matches!(warning.type_, IndexClamped | MissingGeometryData | TruncatedArray) {
            context
                .warn("some meshes have missing data or indices out of range, and may look wrong");
        }
    }
    if file.nodes.len() <= 1 && file.metadata.creator.is_empty() {
        return Err(Error::malformed("the FBX data holds no scene"));
    }
    Ok(file)
}

/// ufbx has one allocator for its work and one for its result, and each may take half the memory.
fn allocator(context: &Context) -> ufbx::AllocatorOpts {
    let limit = context.limits.decompressed_bytes.min(context.limits.memory() / 2);
    // To ufbx, zero means no limit.
    let memory_limit = usize::try_from(limit).unwrap_or(usize::MAX).max(1);
    ufbx::AllocatorOpts { memory_limit, ..Default::default() }
}

fn failure(error: &ufbx::Error, context: &Context) -> Error {
    let limits = context.limits;
    context.progress.check().err().unwrap_or_else(|| match error.type_ {
        ErrorType::MemoryLimit | ErrorType::OutOfMemory
            if limits.memory() / 2 < limits.decompressed_bytes =>
        {
            Shortage::past(limits.memory())
        }
        ErrorType::MemoryLimit | ErrorType::AllocationLimit | ErrorType::OutOfMemory => {
            Error::limit(format!(
                "unpacked bytes exceed the limit of {}",
                limits.decompressed_bytes
            ))
        }
        ErrorType::NodeDepthLimit => {
            Error::limit(format!("levels of nodes exceed the limit of {}", limits.node_depth))
        }
        ErrorType::TruncatedFile => Error::malformed("the FBX data is cut short"),
        ErrorType::UnsupportedVersion => Error::unsupported("this version of FBX is not supported"),
        _ => Error::malformed(format!("the FBX data is damaged: {}", error.description)),
    })
}

impl<'a> Reader<'a> {
    fn add_nodes(&mut self) -> Result<()> {
        let mut shown: Vec<bool> = Vec::new();
        for source in &self.file.nodes {
            let parent = source.parent.as_ref().filter(|parent| number(parent) < shown.len());
            shown.push(parent.is_none_or(|it| shown[number(it)] && is_shown_in(source, it)));
            let named = parent.filter(|_| source.is_scale_helper).map_or(source, |it| it.as_ref());
            let ufbx::Transform { translation, rotation: q, scale } = source.local_transform;
            self.assembly.add_node(Node {
                name: named.element.name.to_string(),
                parent: parent.map(|parent| number(parent)),
                transform: Transform::Parts {
                    translation: vector(translation),
                    rotation: unit_quaternion(DQuat::from_xyzw(q.x, q.y, q.z, q.w)),
                    scale: vector(scale),
                },
                ..Node::default()
            })?;
        }
        self.context.progress.add_total(shown.len());
        for (source, shown) in self.file.nodes.iter().zip(shown) {
            if shown {
                self.add_attribute(source)
                    .map_err(|e| e.at(quoted(source.element.name.as_bytes())))?;
            }
            self.context.progress.advance(1);
        }
        Ok(())
    }

    fn add_attribute(&mut self, source: &'a ufbx::Node) -> Result<()> {
        let up = direction(self.file.settings.axes.up);
        let node = &mut self.assembly.scene.nodes[number(source)];
        node.camera = source.camera.as_ref().and_then(|camera| read_camera(camera, source, up));
        node.light = source.light.as_ref().and_then(|light| read_light(light, source));
        let left_out = match source.attrib_type {
            ElementType::NurbsCurve => "NURBS curves",
            ElementType::NurbsTrimSurface => "trimmed NURBS surfaces",
            ElementType::ProceduralGeometry => "procedural geometries",
            _ => return self.add_geometry(source),
        };
        self.context.warn(format_args!("{left_out} are left out"));
        Ok(())
    }
}

/// Of a group of levels of detail, only the first and finest is drawn.
fn is_shown_in(node: &ufbx::Node, parent: &ufbx::Node) -> bool {
    let is_first = parent.children.first().is_some_and(|first| number(first) == number(node));
    node.visible && (parent.attrib_type != ElementType::LodGroup || is_first)
}

/// The way to the node that a camera or light is aimed at, in its own coordinates.
fn aim(node: &ufbx::Node) -> Option<DVec3> {
    let link = node.element.connections_dst.iter().find(|it| it.dst_prop == "LookAtProperty")?;
    let ufbx::ElementData::Node(target) = link.src.as_data() else { return None };
    let place = affine(&target.node_to_world).translation;
    affine(&node.node_to_world).inverse().transform_point3(place).try_normalize()
}

fn read_camera(camera: &ufbx::Camera, node: &ufbx::Node, world_up: DVec3) -> Option<Viewpoint> {
    let (fov, height) = (camera.field_of_view_deg.y, camera.orthographic_size.y);
    let lens = match camera.projection_mode {
        ufbx::ProjectionMode::Perspective if fov > 0.0 && fov < 180.0 => {
            Lens::Perspective { fov: fov.to_radians() }
        }
        ufbx::ProjectionMode::Orthographic if height.is_normal() => {
            Lens::Orthographic { height: height.abs() }
        }
        _ => return None,
    };
    let aimed = aim(node).and_then(|forward| {
        let up = affine(&node.node_to_world).inverse().transform_vector3(world_up);
        Some((forward, up.reject_from_normalized(forward).try_normalize()?))
    });
    // A camera that is not aimed looks along its node's +X.
    let (forward, up) = aimed.unwrap_or((DVec3::X, DVec3::Y));
    let name = node.element.name.to_string();
    Some(Viewpoint { name, eye: DVec3::ZERO, forward, up, lens, clip: None })
}

fn read_light(source: &ufbx::Light, node: &ufbx::Node) -> Option<Light> {
    let kind = match source.type_ {
        ufbx::LightType::Directional => LightKind::Directional,
        ufbx::LightType::Spot => spot(source.inner_angle, source.outer_angle),
        _ => LightKind::Point,
    };
    let direction = aim(node).unwrap_or(vector(source.local_direction).normalize_or(DVec3::NEG_Y));
    let intensity = (vector(source.color) * source.intensity).as_vec3();
    source.cast_light.then_some(Light { direction, ..light(kind, intensity) })
}

/// Turns an axis to +Y, as [`Up`] does.
fn upright(up: CoordinateAxis) -> DAffine3 {
    let up = direction(up);
    let turn = [Up::X, Up::Y, Up::Z][up.abs().max_position()].rotation();
    let over = DAffine3::from_mat3(DMat3::from_diagonal(DVec3::new(1.0, -1.0, -1.0)));
    if up.element_sum() < 0.0 { over * turn } else { turn }
}

fn direction(axis: CoordinateAxis) -> DVec3 {
    match axis {
        CoordinateAxis::PositiveX => DVec3::X,
        CoordinateAxis::NegativeX => DVec3::NEG_X,
        CoordinateAxis::PositiveY | CoordinateAxis::Unknown => DVec3::Y,
        CoordinateAxis::NegativeY => DVec3::NEG_Y,
        CoordinateAxis::PositiveZ => DVec3::Z,
        CoordinateAxis::NegativeZ => DVec3::NEG_Z,
    }
}

fn number(node: &ufbx::Node) -> usize {
    node.element.typed_id as usize
}

fn vector(v: ufbx::Vec3) -> DVec3 {
    DVec3::new(v.x, v.y, v.z)
}

fn affine(m: &ufbx::Matrix) -> DAffine3 {
    DAffine3::from_cols_array(&[
        m.m00, m.m10, m.m20, m.m01, m.m11, m.m21, m.m02, m.m12, m.m22, m.m03, m.m13, m.m23,
    ])
}
