//! Reads USD, as text, binary or a package. openusd composes the layers into one stage, and the
//! schemas on that are read here.

mod arcs;
mod instances;
mod layers;
mod material;
mod mesh;
mod prims;
mod screen;
mod shapes;
mod skeleton;
mod stage;
mod transform;

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Mutex;

use openusd::pcp;
use openusd::sdf::Path;
use openusd::usd::MembershipQuery;

use super::Up;
use super::assembly::{Assembly, Tracks};
use super::context::{Context, contain};
use super::images::ImageSource;
use crate::scene::Scene;
use crate::{Error, Result};
use layers::{Assets, Resolver, lock};
use prims::Scope;
use stage::{Numbers, Stage};

/// See [`Assets::image`].
type FindImage<'a> = dyn Fn(Option<&str>, &str) -> Result<ImageSource<'static>> + 'a;

struct Reader<'a> {
    context: &'a Context<'a>,
    stage: &'a Stage<'a>,
    find_image: &'a FindImage<'a>,
    assembly: Assembly<'a, String>,
    tracks: Tracks,
    /// How many prims are being walked.
    depth: u64,
    /// By their path, and whether they are double-sided.
    materials: HashMap<(Path, bool), Option<material::Shading>>,
    /// Likewise, by the bits of a `displayColor`.
    plain_colors: HashMap<([u32; 4], bool), usize>,
    collections: RefCell<HashMap<Path, Option<MembershipQuery>>>,
    prototypes: HashMap<(Vec<instances::Source>, Scope), Rc<instances::Prototype>>,
    skeletons: HashMap<Path, skeleton::Skeleton>,
    skinned: Vec<(usize, skeleton::Skinned)>,
}

pub(super) fn read(bytes: &[u8], name: &std::path::Path, context: &Context) -> Result<Scene> {
    let assets = Mutex::new(Assets::new(bytes, name, context));
    let scene = Resolver::with(&assets, |resolver| {
        contain("USD", || {
            arcs::check(&mut lock(&assets), context)?;
            let opened =
                openusd::usd::Stage::builder().resolver(resolver).open(&layers::identifier(0));
            let composed =
                opened.map_err(|error| explain(&format!("{:#}", error.root_cause()), &assets))?;
            read_stage(&Stage::new(composed, context), &assets, context)
        })
    });
    let failure = lock(&assets).failure.take();
    failure.map_or(scene, Err)
}

/// Finds the line of a mistake in a text layer, which a stage does not tell.
fn explain(cause: &str, assets: &Mutex<Assets>) -> Error {
    let error = Error::malformed(cause.chars().take(200).collect::<String>());
    let text = lock(assets).layer(0).ok().and_then(|bytes| String::from_utf8(bytes).ok());
    let place = text.and_then(|text| {
        let mut parser = openusd::usda::parser::Parser::new(&text);
        parser.parse().err().and(parser.last_error_highlight())
    });
    match place {
        Some(place) => error.at(format_args!("line {}", place.line)),
        None => error,
    }
}

fn read_stage(stage: &Stage, assets: &Mutex<Assets>, context: &Context) -> Result<Scene> {
    let mut reader = Reader {
        context,
        stage,
        find_image: &|resolved, name| lock(assets).image(resolved, name),
        assembly: Assembly::new(context),
        tracks: Tracks::default(),
        depth: 0,
        materials: HashMap::new(),
        plain_colors: HashMap::new(),
        collections: RefCell::default(),
        prototypes: HashMap::new(),
        skeletons: HashMap::new(),
        skinned: Vec::new(),
    };
    reader.add_children(&stage.prim(&Path::abs_root()), None, &Scope::default())?;
    std::mem::take(&mut reader.skinned).iter().try_for_each(|(node, it)| reader.bind(*node, it))?;
    stage.composed.composition_errors().iter().try_for_each(|it| report(it, assets, context))?;
    let setting = |name| stage.ok(stage.composed.stage_metadata(name));
    let is_z_up = setting("upAxis").and_then(stage::text).is_some_and(|axis| axis == "Z");
    let metres = setting("metersPerUnit").and_then(|unit| Numbers::of(&unit)?.scalar(0));
    stage.check()?;
    reader.tracks.add_to(&mut reader.assembly.scene, "", stage.span.start);
    reader.assembly.finish(if is_z_up { Up::Z } else { Up::Y }.rotation(), metres.unwrap_or(1.0))
}

/// A cycle is an error. Whatever else could not be composed is left out, with a warning.
fn report(problem: &pcp::Error, assets: &Mutex<Assets>, context: &Context) -> Result<()> {
    use pcp::Error::*;
    match problem {
        ArcCycle(cycle) => {
            return Err(arcs::cycle("references").at(&cycle.composing));
        }
        SublayerCycle { .. } => return Err(arcs::cycle("sublayers")),
        UnresolvedLayer { asset_path, .. } | UnresolvedSublayer { asset_path, .. } => {
            let name = asset_path.trim_start_matches("missing:");
            let cause = lock(assets).locate(0, name).err();
            let cause = cause.map_or_else(|| format!("{name}: no such file"), |it| it.to_string());
            context.warn(format_args!("a layer is left out: {cause}"));
        }
        MalformedLayer { asset_path, reason, .. }
        | MalformedSublayer { asset_path, reason, .. } => {
            let name = lock(assets).name(asset_path);
            if name.ends_with(".mtlx") {
                context.warn("the materials in MaterialX files are left out");
            } else {
                context.warn(format_args!("a layer is left out: {name}: {reason}"));
            }
        }
        UnresolvedPrimPath { target_layer: layer, prim_path, .. } => {
            let name = lock(assets).name(layer);
            context.warn(format_args!("a reference is left out: {name} has no {prim_path}"));
        }
        MissingDefaultPrim { layer_id: layer, .. } | InvalidDefaultPrim { layer_id: layer, .. } => {
            let name = lock(assets).name(layer);
            context.warn(format_args!("a reference is left out: {name} has no default prim"));
        }
        _ => context.warn("some opinions are ignored, since they break USD's rules of composition"),
    }
    Ok(())
}
