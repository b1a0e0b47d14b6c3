//! glTF 2.0, as JSON or as GLB.

mod accessor;
mod buffers;
mod container;
mod draco;
mod hierarchy;
mod json;
mod json_types;
mod material_json;
mod materials;
mod meshes;
mod meshopt;
mod motion;
mod nodes;
mod pointer;
mod primitive;
#[cfg(test)]
mod tests;
mod textures;

use super::context::Context;
use super::limits::check_limit;
use super::repair;
use crate::Result;
use crate::scene::Scene;
use hierarchy::Hierarchy;
use json::{Document, Link};

/// A document with its binary data at hand.
struct File<'a> {
    document: &'a Document,
    views: &'a [buffers::Bytes<'a>],
    /// Bytes in the longest buffer.
    data_length: usize,
    context: &'a Context<'a>,
}

/// The scene's primitives come out already prepared, since that overlaps with decoding images.
pub(super) fn read(bytes: &[u8], context: &Context) -> Result<Scene> {
    let (mut document, binary) = container::parse(bytes, context)?;
    if document.nodes.is_empty() && document.scenes.is_empty() {
        // A library of meshes: show them all.
        let node = |mesh| json::Node { mesh: Link(Some(mesh)), ..Default::default() };
        document.nodes = (0..document.meshes.len()).map(node).collect();
    }
    let names = document.scenes.iter().map(|scene| scene.name.clone().unwrap_or_default());
    let scene_names: Vec<_> = names.collect();
    document.scene.0 = context.chosen_scene(&scene_names)?.or(document.scene.0);
    let hierarchy = Hierarchy::new(&document, context.limits)?;
    let buffers = buffers::read_buffers(&document, binary, context)?;
    let views = buffers::read_views(&document, &buffers, context)?;
    let data_length = buffers.distinct.iter().map(|buffer| buffer.len()).max().unwrap_or(0);
    let file = File { document: &document, views: &views, data_length, context };

    let (mut scene, mut meshes) = (Scene { scene_names, ..Scene::default() }, Vec::new());
    let mut copies = 0;
    for entry in &hierarchy.entries {
        let read = nodes::read_node(entry, &file);
        let (node, mesh) = read.map_err(|error| error.at(format_args!("node {}", entry.source)))?;
        // Any number of nodes may take their copies from one accessor.
        copies += node.copies.len() as u64;
        check_limit(copies, context.limits.instances, "instances")?;
        scene.nodes.push(node);
        meshes.push(mesh);
    }
    for (index, json) in document.skins.iter().enumerate() {
        let skin = motion::read_skin(json, &hierarchy, &file);
        scene.skins.push(skin.map_err(|error| error.at(format_args!("skin {index}")))?);
    }
    let mut animations = motion::Animations::new(&file, &hierarchy);
    for (index, json) in document.animations.iter().enumerate() {
        let animation = animations.read(json, &mut scene.nodes);
        scene.animations.push(animation.map_err(|e| e.at(format_args!("animation {index}")))?);
    }
    meshes::read_meshes(&mut scene, &meshes, &file)?;
    repair::finish(&mut scene, context)?;

    let variants = document.extensions.variants.variants.iter();
    scene.variants = variants.map(|variant| variant.name.clone().unwrap_or_default()).collect();
    scene.extensions = [&document.extensions_used[..], &document.extensions_required].concat();
    scene.extensions.sort();
    scene.extensions.dedup();
    Ok(scene)
}
