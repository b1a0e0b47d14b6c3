//! Reads PLY, as text or in either byte order.
//!
//! The records are first skimmed, which proves that the file holds as many as its header says and
//! finds where each batch starts. The batches are then parsed in parallel.

mod body;
mod header;
mod records;
mod splats;

use std::collections::BTreeSet;

use glam::Vec4;

use super::context::Context;
use super::images::ImageSource;
use super::repair;
use super::soup::{
    Attribute, Corner, Soup, Style, Words, check_elements, check_vertices, parse_in_order, plastic,
};
use crate::Result;
use crate::scene::{Map, Material, Scene, TextureRef};
use body::{Binary, Body, Text};
use header::{Encoding, Header};
use records::{Layout, Role, Totals};

const RECORDS_PER_BATCH: usize = 8192;

pub(super) fn read(bytes: &[u8], context: &Context) -> Result<Scene> {
    let (header, mut soup) = read_records(bytes, context)?;
    soup.default_to_points();

    let mut scene = Scene::default();
    add_materials(&mut scene, &mut soup, &header.textures, context)?;
    soup.add_to(&mut scene, &[], context)?;
    repair::finish(&mut scene, context)?;
    Ok(scene)
}

/// Only a text file may be decoded, and it takes the header to tell whether this is one.
fn read_records(bytes: &[u8], context: &Context) -> Result<(Header, Soup)> {
    let mut raw = Words::new(bytes);
    if let Ok(header) = Header::read(&mut raw)
        && header.encoding != Encoding::Text
    {
        let body = Binary::after(raw, bytes.len(), header.encoding);
        return read_body(body, &header, context).map(|soup| (header, soup));
    }
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    let mut text = Words::new(text.as_bytes());
    let header = Header::read(&mut text)?;
    read_body(Text::after(text), &header, context).map(|soup| (header, soup))
}

fn read_body(mut body: impl Body, header: &Header, context: &Context) -> Result<Soup> {
    let layouts: Vec<_> = header.elements.iter().map(Layout::of).collect::<Result<_>>()?;
    // What follows the last useful element is not even skimmed.
    let useful = layouts.iter().rposition(Option::is_some).map_or(0, |last| last + 1);
    let mut totals = Totals { vertices: 0, textures: header.textures.len() };
    let (mut batches, mut elements) = (Vec::new(), 0);
    let is_packed = layouts.iter().flatten().any(Layout::is_packed);
    let mut chunks = Vec::new();
    for (element, layout) in header.elements.iter().zip(&layouts).take(useful) {
        if element.properties.is_empty() {
            continue;
        }
        let start = body;
        for first in (0..element.count).step_by(RECORDS_PER_BATCH) {
            let count = RECORDS_PER_BATCH.min(element.count - first);
            batches.extend(layout.as_ref().map(|layout| (layout, body, count)));
            body.skip(element, count).map_err(|held| {
                let (held, promised, name) = (first + held, element.count, &element.name);
                body.error(format!(
                    "the file is cut short after {held} of {promised} {name} records"
                ))
            })?;
        }
        if is_packed && element.name == "chunk" {
            chunks = splats::read_chunks(start, element)?;
        }
        match layout.as_ref().map(|layout| layout.role) {
            Some(Role::Vertex) => totals.vertices += element.count,
            Some(_) => elements += element.count,
            None => {}
        }
    }
    check_vertices(totals.vertices as u64)?;
    check_elements(if elements > 0 { elements } else { totals.vertices } as u64, context)?;

    let mut soup = Soup::default();
    parse_in_order(
        &batches,
        context,
        |&(layout, body, count)| layout.read(body, count, totals),
        |batch| {
            soup.restyle(soup.mark(), Style::default());
            soup.append(&batch, Corner { position: 0, ..soup.next_indices() }, context)
        },
    )?;
    if is_packed {
        splats::expand(&mut soup, &chunks)?;
    }
    for layout in layouts.iter().flatten().filter(|layout| layout.has_16_bit_colors()) {
        let Attribute { per_vertex, indexed } = &mut soup.colors;
        widen_bytes(if layout.role == Role::Vertex { per_vertex } else { indexed });
    }
    Ok(soup)
}

/// Converters from LAS keep its 16-bit fields, in which many scanners store only 8 bits.
fn widen_bytes(colors: &mut [Vec4]) {
    let exceeds_byte = |channel: f32| channel > 255.5 / 65535.0;
    if !colors.iter().any(|color| exceeds_byte(color.truncate().max_element())) {
        let alpha = if colors.iter().any(|color| exceeds_byte(color.w)) { 1.0 } else { 257.0 };
        colors.iter_mut().for_each(|color| *color *= Vec4::new(257.0, 257.0, 257.0, alpha));
    }
}

/// One material for each texture, or else a single one.
fn add_materials(
    scene: &mut Scene,
    soup: &mut Soup,
    files: &[String],
    context: &Context,
) -> Result<()> {
    // MeshLab gives every face a colour when asked to, be it only white.
    let colors = &mut soup.colors;
    if !colors.per_vertex.is_empty() && colors.indexed.windows(2).all(|pair| pair[0] == pair[1]) {
        colors.indexed = Vec::new();
    }
    let distinct: Vec<_> = files.iter().collect::<BTreeSet<_>>().into_iter().collect();
    let sources: Vec<ImageSource> = distinct.iter().map(|file| context.find(file).into()).collect();
    let images = if soup.uvs.is_empty() {
        vec![None; sources.len()]
    } else {
        context.decode_textures(&sources)?
    };
    // Colours beside a texture are a coarser copy of it, and the two would darken each other.
    if images.iter().any(Option::is_some) {
        soup.colors = Default::default();
    }
    let default = soup.default_material();
    for file in files {
        let image = distinct.partition_point(|&other| other < file);
        let textured = Material { roughness: 0.7, ..plastic(file, Vec4::ONE) }
            .with_texture(Map::BaseColor, TextureRef::new(image));
        scene.materials.push(if images[image].is_some() { textured } else { default.clone() });
    }
    scene.materials.extend(files.is_empty().then_some(default));
    scene.set_images(images);
    Ok(())
}
