//! What PrusaSlicer, Bambu Studio and OrcaSlicer keep beside the model: the colours of the
//! filaments, which of them prints each volume, and which volumes are not printed at all.

use std::collections::HashMap;

use glam::Vec3;
use serde::Deserialize;

use super::package::Package;
use super::paint::Hex;
use super::xml::{Step, Tag, walk};
use crate::load::context::Context;
use crate::load::soup::linear;
use crate::{Error, Result};

/// Counted from 1. Number 0 leaves the choice to the object, and in the end is the first.
pub(super) type Filament = usize;

/// A part of an object, as the slicer lists it.
#[derive(Clone, Copy, Default)]
pub(super) struct Volume {
    /// For Bambu Studio a component's object, and for PrusaSlicer the first of a run of triangles.
    id: u32,
    last_triangle: u32,
    pub filament: Filament,
    /// A modifier, a negative volume, or one that blocks or enforces supports.
    pub is_hidden: bool,
}

/// The settings of an object in the root part.
#[derive(Default)]
pub(super) struct Settings {
    pub filament: Filament,
    components: Vec<Volume>,
    /// The volumes, in the order of their first triangles.
    runs: Vec<Volume>,
}

impl Settings {
    /// The volume of the component at this `index`, which draws `object`.
    pub fn component(&self, index: usize, object: u32) -> Option<Volume> {
        let is_its = |volume: &&Volume| volume.id == object;
        let in_order = self.components.get(index).filter(is_its);
        in_order.or_else(|| self.components.iter().take(1024).find(is_its)).copied()
    }

    pub fn run(&self, triangle: u32) -> Option<Volume> {
        let before = &self.runs[..self.runs.partition_point(|run| run.id <= triangle)];
        before.last().filter(|run| triangle <= run.last_triangle).copied()
    }
}

/// What a slicer has stored beside the model. It is empty for a file that no slicer wrote.
#[derive(Default)]
pub(super) struct Project {
    /// The colour of each filament, in linear light.
    pub colors: Vec<Option<Vec3>>,
    pub objects: HashMap<u32, Settings>,
}

type Reader = fn(&mut Project, &[u8], &Context) -> Result<()>;

impl Project {
    /// Settings that are damaged are only a warning, since the model stands without them.
    pub fn read(package: &Package, context: &Context) -> Result<Self> {
        let readers: [(&str, Reader); 4] = [
            ("metadata/slic3r_pe.config", Self::read_prusa_colors),
            ("metadata/project_settings.config", Self::read_bambu_colors),
            ("metadata/slic3r_pe_model.config", Self::read_objects),
            ("metadata/model_settings.config", Self::read_objects),
        ];
        let mut project = Self::default();
        for (name, reader) in readers.into_iter().filter(|(name, _)| package.has(name)) {
            let read =
                |bytes: Vec<u8>| reader(&mut project, &bytes, context).map_err(|e| e.at(name));
            match package.read(name, context).and_then(read) {
                Err(error) if error.is_fatal() => {
                    return Err(error);
                }
                Err(error) => {
                    context.warn(format_args!("a slicer's settings are ignored: {error}"))
                }
                Ok(()) => {}
            }
        }
        project.objects.values_mut().for_each(|object| object.runs.sort_by_key(|run| run.id));
        Ok(project)
    }

    /// For a filament that is not loaded, slicers take the first.
    pub fn loaded(&self, filament: Filament) -> Filament {
        if filament <= self.colors.len() { filament } else { self.colors.len().min(1) }
    }

    /// Lines such as `; filament_colour = #FF8000;#00FF00`. An extruder's colour wins, if it has one.
    fn read_prusa_colors(&mut self, bytes: &[u8], _: &Context) -> Result<()> {
        let (text, ..) = encoding_rs::UTF_8.decode(bytes);
        let list = |key: &str| -> Vec<_> {
            let pairs = text.lines().filter_map(|line| line.split_once('='));
            let mut values = pairs.filter(|(name, _)| name.trim_matches([';', ' ']) == key);
            values.next().map_or(Vec::new(), |(_, list)| list.split(';').map(color).collect())
        };
        let (extruders, filaments) = (list("extruder_colour"), list("filament_colour"));
        let either = |slot| [&extruders, &filaments].iter().find_map(|list| *list.get(slot)?);
        self.colors = (0..extruders.len().max(filaments.len())).map(either).collect();
        Ok(())
    }

    fn read_bambu_colors(&mut self, bytes: &[u8], _: &Context) -> Result<()> {
        #[derive(Default, Deserialize)]
        #[serde(default)]
        struct Json {
            filament_colour: Vec<String>,
            mixed_filament_definitions: String,
        }
        let (text, ..) = encoding_rs::UTF_8.decode(bytes);
        let json: Json = serde_json::from_str(&text).map_err(Error::malformed)?;
        let spools: Vec<_> = json.filament_colour.iter().map(|text| color(text)).collect();
        let rows = json.mixed_filament_definitions.split(';');
        let rows = rows.map(|row| row.split(',').collect::<Vec<_>>());
        let mixes = rows.filter(|row| row.get(2) == Some(&"1")).map(|row| mixed(&row, &spools));
        self.colors = spools.iter().copied().chain(mixes).collect();
        Ok(())
    }

    fn read_objects(&mut self, bytes: &[u8], context: &Context) -> Result<()> {
        let (mut object, mut volume) = (None::<(u32, Settings)>, None::<Volume>);
        walk(bytes, |step| {
            match (step, &mut object) {
                (Step::Open(tag @ Tag { name: "object", .. }), _) => {
                    object = Some((tag.required("id")?, Settings::default()));
                }
                (Step::Open(tag @ Tag { name: "part" | "volume", .. }), Some(_)) => {
                    volume = Some(Volume {
                        id: tag.optional("firstid")?.or(tag.optional("id")?).unwrap_or(0),
                        last_triangle: tag.optional("lastid")?.unwrap_or(0),
                        filament: 0,
                        is_hidden: tag
                            .text("subtype")
                            .is_some_and(|kind| is_hidden(&kind, context)),
                    });
                }
                (Step::Open(tag @ Tag { name: "metadata", .. }), Some((_, settings))) => {
                    let [key, value] =
                        ["key", "value"].map(|name| tag.text(name).unwrap_or_default());
                    match (&*key, &mut volume) {
                        ("extruder", Some(volume)) => volume.filament = value.parse().unwrap_or(0),
                        ("extruder", None) => settings.filament = value.parse().unwrap_or(0),
                        ("volume_type" | "modifier", Some(volume)) => {
                            volume.is_hidden |= is_hidden(&value, context);
                        }
                        _ => {}
                    }
                }
                (Step::Close("part"), Some((_, settings))) => {
                    settings.components.extend(volume.take())
                }
                (Step::Close("volume"), Some((_, settings))) => settings.runs.extend(volume.take()),
                (Step::Close("object"), _) => self.objects.extend(object.take()),
                _ => {}
            }
            Ok(())
        })
    }
}

/// `kind` is a volume's type in either family of slicers, or the old `modifier` flag.
fn is_hidden(kind: &str, context: &Context) -> bool {
    if matches!(kind, "negative_part" | "NegativeVolume") {
        context.warn("a negative volume is left out, and is not cut from its object");
    }
    !matches!(kind, "normal_part" | "ModelPart" | "0" | "")
}

fn color(text: &str) -> Option<Vec3> {
    text.trim().trim_matches('"').parse().ok().map(|Hex(color)| linear(color.truncate()))
}

/// Some builds of OrcaSlicer number mixtures after the real filaments. A row holds two filaments,
/// two flags and the percentage of the second, and may end in a pattern with a digit for each layer.
fn mixed(row: &[&str], spools: &[Option<Vec3>]) -> Option<Vec3> {
    let spool = |number: &str| *spools.get(number.parse::<usize>().ok()?.checked_sub(1)?)?;
    let &[first, second, _, _, percent, ref rest @ ..] = row else { return None };
    let is_pattern = |field: &&&str| !field.is_empty() && field.bytes().all(|b| b.is_ascii_digit());
    let Some(pattern) = rest.iter().skip(1).next_back().filter(is_pattern) else {
        return Some(
            spool(first)?.lerp(spool(second)?, f32::from(percent.parse::<u8>().ok()?) / 100.0),
        );
    };
    let layer = |at| match &pattern[at..=at] {
        "1" => spool(first),
        "2" => spool(second),
        other => spool(other),
    };
    Some((0..pattern.len()).map(layer).sum::<Option<Vec3>>()? / pattern.len() as f32)
}
