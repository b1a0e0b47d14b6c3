//! Converts nodes, with their instances, lights and cameras.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};
use std::f64::consts::PI;

use glam::{DAffine3, DMat4, DQuat, DVec3, Vec3};

use super::File;
use super::hierarchy::Entry;
use super::json::{self, Attributes};
use crate::load::limits::check_limit;
use crate::scene::{
    Lens, Light, LightKind, Node, Transform, Viewpoint, finite, positive, unit_quaternion,
};
use crate::{Error, Result};

/// Returns the node, and the index of the mesh that the caller is to give it.
pub fn read_node(entry: &Entry, file: &File) -> Result<(Node, Option<usize>)> {
    let document = file.document;
    let json = &document.nodes[entry.source];
    let name = json.name.clone().unwrap_or_default();
    let (parent, is_hidden) = (entry.parent, json.is_hidden());
    let mut node = Node { name, parent, transform: transform(json), is_hidden, ..Node::default() };
    if !entry.in_scene {
        return Ok((node, None));
    }
    if let Some((index, camera)) = json.camera.follow(&document.cameras, "camera")? {
        node.camera = read_camera(camera, &node.name);
        if node.camera.is_none() {
            file.context.warn(format_args!("camera {index} is left out: it has no field of view"));
        }
    }
    if !entry.visible {
        return Ok((node, None));
    }
    let lights = &document.extensions.lights.lights;
    if let Some((index, light)) = json.extensions.light.light.follow(lights, "light")? {
        node.light = read_light(light);
        if node.light.is_none() {
            file.context.warn(format_args!("light {index} is left out: its type is unknown"));
        }
    }
    let Some((index, mesh)) = json.mesh.follow(&document.meshes, "mesh")? else {
        return Ok((node, None));
    };
    if node.name.is_empty() {
        node.name = mesh.name.clone().unwrap_or_default();
    }
    node.skin = json.skin.follow(&document.skins, "skin")?.map(|(skin, _)| skin);
    let weights = json.weights.as_ref().unwrap_or(&mesh.weights);
    // Every node has a copy of its mesh's weights, which are as a rule all zero.
    let weights = &weights[..weights.iter().rposition(|&w| w != 0.0).map_or(0, |last| last + 1)];
    file.context.reserve((size_of_val(weights) + node.name.len()) as u64)?;
    node.morph_weights = weights.iter().copied().map(finite).collect();
    match read_copies(&json.extensions.instancing.attributes, file)? {
        Some(copies) if copies.is_empty() => Ok((node, None)),
        copies => Ok((Node { copies: copies.unwrap_or_default(), ..node }, Some(index))),
    }
}

fn transform(json: &json::Node) -> Transform {
    // Some exporters write an identity matrix beside the real parts.
    match json.matrix.as_ref().map(DMat4::from_cols_array).filter(|m| *m != DMat4::IDENTITY) {
        Some(matrix) => Transform::Matrix(DAffine3::from_mat4(matrix)),
        None => Transform::Parts {
            translation: json.translation.into(),
            rotation: unit_quaternion(DQuat::from_array(json.rotation)),
            scale: json.scale.map_or(DVec3::ONE, DVec3::from),
        },
    }
}

/// `None` if the node is not instanced.
fn read_copies(attributes: &Attributes, file: &File) -> Result<Option<Vec<DAffine3>>> {
    let Some(&any) = attributes.values().next() else { return Ok(None) };
    let count = file.accessor(any, 1..=16)?.count()?;
    check_limit(count as u64, file.context.limits.instances, "instances")?;
    file.context.reserve((count * size_of::<DAffine3>()) as u64)?;
    let part = |name: &str, width, default: [f32; 4]| {
        let Some(&link) = attributes.get(name) else { return Ok(vec![default; count]) };
        let values = file.accessor(link, width..=width)?.read_all()?;
        let uneven =
            || Error::malformed(format!("{name} has {} instances of {count}", values.len()));
        if values.len() == count { Ok(values) } else { Err(uneven()) }
    };
    let translations = part("TRANSLATION", 3, [0.0; 4])?;
    let rotations = part("ROTATION", 4, [0.0; 4])?;
    let scales = part("SCALE", 3, [1.0; 4])?;
    let copy = |index: usize| {
        DAffine3::from_scale_rotation_translation(
            Vec3::from_slice(&scales[index]).as_dvec3(),
            unit_quaternion(DQuat::from_array(rotations[index].map(f64::from))),
            Vec3::from_slice(&translations[index]).as_dvec3(),
        )
    };
    Ok(Some((0..count).map(copy).collect()))
}

fn read_light(json: &json::Light) -> Option<Light> {
    let kind = match json.kind.as_str() {
        "directional" => LightKind::Directional,
        "point" => LightKind::Point,
        "spot" => {
            let outer = json.spot.outer_cone_angle.unwrap_or(FRAC_PI_4).clamp(0.0, FRAC_PI_2);
            LightKind::Spot { inner: json.spot.inner_cone_angle.clamp(0.0, outer), outer }
        }
        _ => return None,
    };
    let color = json.color.map_or(Vec3::ONE, |color| color.map(positive).into());
    Some(Light {
        kind,
        intensity: color * json.intensity.map_or(1.0, positive),
        range: json.range.filter(|&range| range > 0.0).unwrap_or(f32::INFINITY),
        position: DVec3::ZERO,
        direction: DVec3::NEG_Z,
    })
}

fn read_camera(json: &json::Camera, node_name: &str) -> Option<Viewpoint> {
    let (view, lens) = match (&json.perspective, &json.orthographic) {
        (Some(view), _) if view.yfov > 0.0 && view.yfov < PI => {
            (view, Lens::Perspective { fov: view.yfov })
        }
        (_, Some(view)) if view.ymag.is_normal() => {
            (view, Lens::Orthographic { height: 2.0 * view.ymag.abs() })
        }
        _ => return None,
    };
    Some(Viewpoint {
        name: json.name.as_deref().filter(|name| !name.is_empty()).unwrap_or(node_name).to_owned(),
        eye: DVec3::ZERO,
        forward: DVec3::NEG_Z,
        up: DVec3::Y,
        lens,
        clip: view.znear.map(|near| [near, view.zfar.unwrap_or(f64::INFINITY)]),
    })
}
