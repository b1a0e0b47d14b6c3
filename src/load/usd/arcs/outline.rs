//! What one layer says about composition, without its properties.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io::Cursor;

use openusd::sdf::{AbstractData, ChildrenKey, FieldKey, Path, Value, expr};
use openusd::usda;
use openusd::usdc::{CrateData, MAGIC};

use super::clips::ClipTimes;
use crate::Result;
use crate::load::context::{Context, contain};
use crate::load::usd::screen::split_quoted;
use crate::load::usd::stage::text;

const FIELDS: [&str; 9] = [
    FieldKey::References.as_str(),
    FieldKey::Payload.as_str(),
    FieldKey::InheritPaths.as_str(),
    FieldKey::Specializes.as_str(),
    FieldKey::LayerRelocates.as_str(),
    FieldKey::VariantSelection.as_str(),
    ChildrenKey::VariantSetChildren.as_str(),
    FieldKey::Instanceable.as_str(),
    FieldKey::Clips.as_str(),
];
/// A text layer with none of these words has an empty outline, and need not be parsed.
const KEYWORDS: &str = "references payload inherits specializes relocates variant instanceable \
    clips subLayers expressionVariables";
pub(super) const BYTES_PER_OPINION: u64 = 256;

/// The values that expressions in asset paths and variant selections can use.
pub(super) type Variables = HashMap<String, Value>;

#[derive(Default)]
pub(super) struct Outline {
    pub sublayers: Vec<String>,
    pub default_prim: String,
    pub variables: Variables,
    /// Each with the prim or variant that holds it.
    pub opinions: Vec<(Path, Opinion)>,
}

pub(super) enum Opinion {
    /// A reference or a payload, or the source of a relocation. An empty `asset` means the same
    /// layer stack, and an empty `prim` the default prim.
    Reference {
        asset: String,
        prim: Path,
    },
    /// What the prim inherits or specializes.
    Class(Path),
    VariantSet(String),
    Selection {
        set: String,
        choice: String,
    },
    Instanceable,
}

impl Outline {
    /// Reads a screened layer. A damaged one says nothing here, and openusd reports it later.
    pub fn read(layer: &[u8], clips: &mut ClipTimes, context: &Context) -> Result<Self> {
        let mut outline = Self::default();
        let Ok(Some(data)) = contain("USD", || Ok(parse(layer))) else { return Ok(outline) };
        let field =
            |path: &Path, key| data.try_field(path, key).ok().flatten().map(Cow::into_owned);
        let setting = |key: FieldKey| field(&Path::abs_root(), key.as_str());
        outline.sublayers =
            setting(FieldKey::SubLayers).and_then(|it| it.try_into().ok()).unwrap_or_default();
        outline.default_prim = setting(FieldKey::DefaultPrim).and_then(text).unwrap_or_default();
        outline.variables =
            expr::read_expression_variables(&*data).unwrap_or_default().into_owned();
        for path in data.spec_paths().iter().filter(|path| !path.is_property_path()) {
            let before = outline.opinions.len();
            for value in FIELDS.into_iter().filter_map(|key| field(path, key)) {
                clips.include(&value)?;
                outline.add(path, value);
            }
            context.reserve((outline.opinions.len() - before) as u64 * BYTES_PER_OPINION)?;
        }
        Ok(outline)
    }

    /// The type of a value tells which of the [`FIELDS`] it came from.
    fn add(&mut self, path: &Path, value: Value) {
        let reference = |asset: &str, prim: &Path| Opinion::Reference {
            asset: asset.into(),
            prim: prim.clone(),
        };
        let opinions = match value {
            Value::ReferenceListOp(list) => {
                list.iter().map(|it| reference(&it.asset_path, &it.prim_path)).collect()
            }
            Value::PayloadListOp(list) => {
                list.iter().map(|it| reference(&it.asset_path, &it.prim_path)).collect()
            }
            Value::Payload(it) => vec![reference(&it.asset_path, &it.prim_path)],
            Value::PathListOp(list) => {
                list.iter().map(|class| Opinion::Class(path.make_absolute(class))).collect()
            }
            Value::TokenVec(sets) => {
                sets.into_iter().map(|set| Opinion::VariantSet(set.into())).collect()
            }
            Value::VariantSelectionMap(choices) => choices
                .into_iter()
                .map(|(set, choice)| Opinion::Selection { set, choice })
                .collect(),
            Value::Bool(true) => vec![Opinion::Instanceable],
            Value::Relocates(moves) => {
                let is_valid =
                    |(from, to): &(Path, Path)| !to.is_empty() && !from.is_nested_with(to);
                let moves = moves.into_iter().filter(is_valid);
                return self.opinions.extend(moves.map(|(from, to)| (to, reference("", &from))));
            }
            _ => Vec::new(),
        };
        self.opinions.extend(opinions.into_iter().map(|opinion| (path.clone(), opinion)));
    }
}

fn parse(layer: &[u8]) -> Option<Box<dyn AbstractData + '_>> {
    if layer.starts_with(MAGIC) {
        return Some(Box::new(CrateData::open(Cursor::new(layer), true).ok()?));
    }
    let text = str::from_utf8(layer).ok();
    let text = text.filter(|text| KEYWORDS.split(' ').any(|word| text.contains(word)))?;
    // An expression can look into an array, so a layer with variables keeps its own.
    let short = (!text.contains("expressionVariables")).then(|| without_numbers(text));
    let data = short.and_then(|short| usda::parse(&short).ok());
    Some(Box::new(data.or_else(|| usda::parse(text).ok())?))
}

/// Empties the arrays of numbers in a text layer, which take most of the time to parse it.
fn without_numbers(mut text: &str) -> String {
    let mut short = String::new();
    while let Some(at) = text.find(['[', '#', '/', '<', '"', '\'', '@']) {
        let (before, from) = text.split_at(at);
        if let Some(after) = skip_numbers(from) {
            short.extend([before, "[]"]);
            text = after;
        } else {
            let after = split_quoted(from).map_or(&from[1..], |(_, after)| after);
            short += &text[..text.len() - after.len()];
            text = after;
        }
    }
    short + text
}

/// What follows the array of numbers or tuples that `text` starts with.
fn skip_numbers(text: &str) -> Option<&str> {
    let is_numeric = |byte: u8| {
        byte.is_ascii_whitespace()
            || matches!(byte, b'0'..=b'9' | b'.' | b'-' | b'+' | b'e' | b',' | b'(' | b')')
    };
    let inside = text.strip_prefix('[')?;
    inside[inside.bytes().position(|byte| !is_numeric(byte))?..].strip_prefix(']')
}
