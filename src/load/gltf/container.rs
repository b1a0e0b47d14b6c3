//! From the bytes of a `.gltf` or `.glb` file to a document that we can draw.

use super::json::{Asset, Document, Header};
use crate::load::context::Context;
use crate::{Error, Result};

const SUPPORTED_EXTENSIONS: &[&str] = &[
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_animation_pointer",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_diffuse_transmission",
    "KHR_materials_dispersion",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_iridescence",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_materials_volume",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_basisu",
    "KHR_texture_transform",
    // Metadata, which changes no picture.
    "KHR_xmp",
    "KHR_xmp_json_ld",
];

/// Returns the document, and the binary chunk of a GLB.
pub fn parse<'a>(bytes: &'a [u8], context: &Context) -> Result<(Document, Option<&'a [u8]>)> {
    let (json, binary) = if bytes.starts_with(b"glTF") { split_glb(bytes)? } else { (bytes, None) };
    let (text, ..) = encoding_rs::UTF_8.decode(json);
    let text = text.trim_end_matches(['\0', ' ']);
    let document: Document = parse_json(text).or_else(|error| {
        // A document of another version, or of another kind, has a better explanation.
        if let Ok(Header { asset }) = serde_json::from_str(text) {
            check_version(asset.as_ref())?;
        }
        let what = if error.is_eof() { "the JSON is cut short" } else { "not valid glTF" };
        Err(Error::malformed(error).at(what))
    })?;
    check_version(document.asset.as_ref())?;
    check_extensions(&document, context)?;
    Ok((document, binary))
}

/// Of two members with the same name, glTF has the last count. Only a tree of values can replace
/// a member, and since that is slower it is built only for such a file.
fn parse_json(text: &str) -> serde_json::Result<Document> {
    match serde_json::from_str(text) {
        Err(error) if error.to_string().starts_with("duplicate field") => {
            // Through text again, since `from_value` would compile the whole schema a second time.
            let rewritten = serde_json::from_str::<serde_json::Value>(text)?.to_string();
            serde_json::from_str(&rewritten).map_err(|error| {
                let place = format!(" at line {} column {}", error.line(), error.column());
                serde::de::Error::custom(error.to_string().trim_end_matches(&place))
            })
        }
        parsed => parsed,
    }
}

fn check_version(asset: Option<&Asset>) -> Result<()> {
    let asset =
        asset.ok_or_else(|| Error::malformed("this JSON is not glTF: it has no `asset`"))?;
    let version = asset.version.as_ref().map_or("2".into(), |version| version.to_string());
    match version.trim_matches('"') {
        version if version.split('.').next() == Some("2") => Ok(()),
        version => Err(other_version(version)),
    }
}

fn other_version(version: impl std::fmt::Display) -> Error {
    Error::unsupported(format!("this is glTF version {version}, and only version 2 is read"))
}

fn check_extensions(document: &Document, context: &Context) -> Result<()> {
    let unknown = |names: &[String]| -> Vec<String> {
        names
            .iter()
            .filter(|name| !SUPPORTED_EXTENSIONS.contains(&name.as_str()))
            .cloned()
            .collect()
    };
    let required = unknown(&document.extensions_required).join(", ");
    if !required.is_empty() {
        return Err(Error::unsupported(format!(
            "a required extension is not supported: {required}"
        )));
    }
    for name in unknown(&document.extensions_used) {
        context
            .warn(format_args!("the optional extension {name} is not supported, and is ignored"));
    }
    Ok(())
}

fn split_glb(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    let cut_short = |needed: usize| {
        Error::malformed(format!("the file is cut short: it has {} bytes of {needed}", bytes.len()))
    };
    let word = |at: usize| {
        let word = bytes.get(at..).and_then(|rest| rest.first_chunk());
        word.map(|&word| u32::from_le_bytes(word) as usize).ok_or_else(|| cut_short(at + 4))
    };
    let (version, length) = (word(4)?, word(8)?);
    if version != 2 {
        return Err(other_version(version));
    }
    // The chunks' own lengths decide, since exporters get the total wrong.
    let (mut json, mut binary, mut at) = (None, None, 12);
    while binary.is_none() && at + 8 <= bytes.len() && (json.is_none() || at < length) {
        let end = (at + 8).saturating_add(word(at)?);
        let chunk = bytes.get(at + 8..end).ok_or_else(|| cut_short(end.max(length)))?;
        match &bytes[at + 4..at + 7] {
            b"JSO" => json = json.or(Some(chunk)),
            b"BIN" => binary = Some(chunk),
            _ => {}
        }
        at = end;
    }
    if binary.is_none() && length > bytes.len() {
        return Err(cut_short(length));
    }
    Ok((json.ok_or_else(|| Error::malformed("the file has no JSON chunk"))?, binary))
}
