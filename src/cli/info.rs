//! `rastile info`.

use std::path::PathBuf;

use clap::Args;
use glam::DVec3;
use serde_json::{Value, json};

use super::load_flags::LoadFlags;
use super::{Failure, console};
use crate::batch::{path_text, terminal_safe};
use crate::scene::Scene;

#[derive(Args)]
pub(super) struct Arguments {
    /// The model file
    model: PathBuf,
    /// Print JSON instead of a table
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    load: LoadFlags,
}

impl Arguments {
    pub fn run(&self) -> Result<(), Failure> {
        let scene = self.load.loader(&super::pool(None)?).model(&self.model)?;
        let text = if self.json {
            terminal_safe(&format!("{:#}", as_json(&scene)))
        } else {
            as_table(&scene)
        };
        Ok(console::print(text)?)
    }
}

fn as_json(scene: &Scene) -> Value {
    let bounds = Some(scene.bounds()).filter(|bounds| !bounds.is_empty());
    let animations = scene.animations().iter();
    let textures = scene.texture_sizes().iter();
    json!({
        "version": 1,
        "format": scene.format(),
        "triangles": scene.triangle_count(),
        "vertices": scene.vertex_count(),
        "bounds": bounds.map(|bounds| json!({"min": bounds.min.to_array(), "max": bounds.max.to_array()})),
        "objects": scene.object_names().count(),
        "materials": Value::from_iter(scene.material_names()),
        "textures": Value::from_iter(textures.map(|(w, h)| json!({"width": w, "height": h}))),
        "animations": Value::from_iter(animations.map(|a| json!({"name": a.name(), "seconds": a.duration()}))),
        "cameras": Value::from_iter(scene.camera_names()),
        "lights": scene.light_count(),
        "variants": scene.variants(),
        "scenes": scene.scene_names(),
        "extensions": scene.extensions(),
        "files": Value::from_iter(scene.files().iter().map(|path| path_text(path))),
        "warnings": scene.warnings(),
    })
}

fn as_table(scene: &Scene) -> String {
    let bounds = scene.bounds();
    let digits = |size: f64| (4.0 - libm::floor(libm::log10(size))).clamp(0.0, 15.0) as usize;
    let digits = digits(Some(bounds.size().max_element()).filter(|&s| s > 0.0).unwrap_or(1.0));
    let point = |DVec3 { x, y, z }| format!("{x:.digits$}, {y:.digits$}, {z:.digits$}");
    let corners = format!("({}) to ({})", point(bounds.min), point(bounds.max));
    let animations = scene.animations().iter();
    let animations =
        animations.map(|one| format!("{} ({:.2} s)", named(one.name()), one.duration()));
    let textures = scene.texture_sizes().iter().map(|(width, height)| format!("{width}×{height}"));
    let one = |value: &dyn ToString| vec![value.to_string()];
    let rows = [
        ("format", one(&scene.format())),
        ("triangles", one(&scene.triangle_count())),
        ("vertices", one(&scene.vertex_count())),
        ("bounds", Vec::from_iter((!bounds.is_empty()).then_some(corners))),
        ("size", one(&point(bounds.size()))),
        ("objects", one(&scene.object_names().count())),
        ("materials", one(&summary(scene.material_names().map(named)))),
        ("textures", one(&summary(textures))),
        ("animations", numbered(animations)),
        ("cameras", numbered(scene.camera_names().map(named))),
        ("lights", one(&scene.light_count())),
        ("variants", numbered(scene.variants().iter().map(|name| named(name)))),
        ("scenes", numbered(scene.scene_names().iter().map(|name| named(name)))),
        ("extensions", scene.extensions().into()),
        ("warnings", scene.warnings().into()),
    ];
    let row = |(label, lines): (&str, Vec<String>)| {
        let lines =
            Vec::from_iter(lines.iter().map(console::printable)).join(&format!("\n{:12}", ""));
        format!("{label:12}{}", if lines.is_empty() { "none" } else { &lines })
    };
    rows.map(row).join("\n")
}

fn named(name: &str) -> String {
    if name.is_empty() { "(unnamed)" } else { name }.into()
}

/// Puts before each item the index by which a flag can pick it.
fn numbered(items: impl Iterator<Item = String>) -> Vec<String> {
    items.enumerate().map(|(index, item)| format!("{index}: {item}")).collect()
}

/// The count, and the first few.
fn summary(items: impl ExactSizeIterator<Item = String>) -> String {
    const SHOWN: usize = 6;
    let count = items.len();
    let first = Vec::from_iter(items.take(SHOWN)).join(", ");
    match count {
        0 => String::new(),
        1..=SHOWN => format!("{count} ({first})"),
        _ => format!("{count} ({first}, …)"),
    }
}
