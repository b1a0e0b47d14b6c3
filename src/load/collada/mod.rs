//! Reads COLLADA 1.4 and 1.5, alone or in a ZAE archive.
//!
//! The libraries are read on demand, starting from the visual scene, so what nothing shows costs
//! only its parsing as XML.

mod animation;
mod controller;
mod document;
mod geometry;
mod material;
mod nodes;
mod source;

use std::collections::HashMap;
use std::rc::Rc;

use super::Up;
use super::archive::{self, Archive};
use super::assembly::Assembly;
use super::context::Context;
use super::soup::Words;
use crate::scene::Scene;
use crate::{Error, Result};
use controller::Drawable;
use document::{Document, Element};

/// An archive, and the entry in it that is the model.
type Packed<'a> = Option<(&'a Archive<&'a [u8]>, usize)>;
/// A geometry or controller, and the material that each of its symbols is bound to.
type DrawableKey<'a> = (usize, Vec<(&'a str, Option<&'a str>)>);

/// Reads one document. Its tables are keyed by `Element::index`, unless they say otherwise.
struct Reader<'a> {
    context: &'a Context<'a>,
    archive: Packed<'a>,
    /// The program that wrote the file, in lower case.
    tool: String,
    assembly: Assembly<'a, String>,
    sources: source::Sources,
    materials: HashMap<usize, usize>,
    drawables: HashMap<DrawableKey<'a>, Option<Rc<Drawable<'a>>>>,
    /// The scene's nodes that each `<node>` became.
    copies: HashMap<usize, Vec<usize>>,
    /// The scene's nodes, by the name and value of an attribute.
    named: HashMap<(&'static str, &'a str), Vec<usize>>,
    /// The scene's nodes, by the id of their morph weights.
    morphed: HashMap<&'a str, Vec<usize>>,
}

pub(super) fn read(bytes: &[u8], context: &Context) -> Result<Scene> {
    if !bytes.starts_with(archive::SIGNATURE) {
        return read_document(bytes, None, context);
    }
    let archive = Archive::open(bytes)?;
    let model = find_model(&archive, context)?;
    read_document(&archive.read(model, context)?, Some((&archive, model)), context)
        .map_err(|error| error.at(archive.name(model)))
}

/// The entry that the manifest names, or else the first that is COLLADA.
fn find_model(archive: &Archive<&[u8]>, context: &Context) -> Result<usize> {
    let mut named = None;
    if let Ok(manifest) = archive.find(None, "manifest.xml") {
        let bytes = archive.read(manifest, context)?;
        let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
        let document = Document::parse(&text, context).map_err(|e| e.at("manifest.xml"))?;
        let root = document.root();
        let url = root.descendant("dae_root").unwrap_or(root).text();
        named = url.split('#').next().and_then(|path| archive.find(None, path).ok());
    }
    (named.or_else(|| archive.first_of(&["dae"])))
        .ok_or_else(|| Error::malformed("this is a zip archive with no COLLADA model in it"))
}

fn read_document(bytes: &[u8], archive: Packed, context: &Context) -> Result<Scene> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    let document = Document::parse(&text, context)?;
    let root = document.root();
    if root.name() != "COLLADA" {
        return Err(root.error("this is an XML document, but not COLLADA"));
    }
    let asset = |name| root.child("asset")?.descendant(name);
    let mut reader = Reader {
        context,
        archive,
        tool: asset("authoring_tool").map_or("", Element::text).to_lowercase(),
        assembly: Assembly::new(context),
        sources: source::Sources::default(),
        materials: HashMap::new(),
        drawables: HashMap::new(),
        copies: HashMap::new(),
        named: HashMap::new(),
        morphed: HashMap::new(),
    };
    let scenes = root.all("library_visual_scenes").flat_map(|library| library.all("visual_scene"));
    let scenes: Vec<_> = scenes.collect();
    let names: Vec<_> = scenes.iter().map(|scene| scene.label().to_owned()).collect();
    let chosen = context.chosen_scene(&names)?.map(|index| scenes[index]);
    reader.assembly.scene.scene_names = names;
    let named =
        || root.child("scene")?.child("instance_visual_scene")?.follow("url", "visual_scene");
    if let Some(scene) = chosen.or_else(named).or_else(|| root.descendant("visual_scene")) {
        reader.add_nodes(scene)?;
        reader.add_animations(root)?;
    }
    let up = match asset("up_axis").map(|axis| axis.text().to_ascii_uppercase()).as_deref() {
        Some("X_UP") => Up::X,
        Some("Z_UP") => Up::Z,
        _ => Up::Y,
    };
    let metres = asset("unit").and_then(|unit| Words::new(unit.get("meter")?.as_bytes()).number());
    reader.assembly.finish(up.rotation(), metres.unwrap_or(1.0))
}
