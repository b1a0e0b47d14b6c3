//! Finds the files that a model reads, with far less work than loading it.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use percent_encoding::percent_decode_str;
use serde::Deserialize;

use super::context::Context;
use super::detect::{Format, parsing_memory};
use super::memory::Shortage;
use super::{Loader, archive};
use crate::Result;
use crate::pool::unpoisoned;

/// Enough to tell a format, and to hold the header of a PLY file.
const HEAD_BYTES: u64 = 1 << 16;

impl Loader<'_> {
    /// The buffers, materials and textures of each model, as far as it can be read. Some may be
    /// named by a model and yet not be needed.
    pub(crate) fn side_files(&self, models: &[&Path]) -> Vec<Vec<PathBuf>> {
        let mut share = self.clone();
        share.limits.memory_bytes = Some(self.limits.memory() / self.pool.threads() as u64);
        let surveys = self.pool.map(models, |model| share.side_files_of(model));
        // A model that is too large for a share of the memory has all of it afterwards. One that is
        // damaged fails when it is loaded, and the files found so far still count.
        let complete = |((files, end), model): ((_, Result<()>), &&Path)| match end {
            Err(error) if Shortage::is_cause_of(&error) => self.side_files_of(model).0,
            _ => files,
        };
        surveys.into_iter().zip(models).map(complete).collect()
    }

    fn side_files_of(&self, path: &Path) -> (Vec<PathBuf>, Result<()>) {
        let found = Mutex::default();
        let end = self.survey(path, Context::new(self, Some(path)).surveying(&found));
        (unpoisoned(found.into_inner()), end)
    }

    fn survey(&self, path: &Path, context: Context) -> Result<()> {
        let head = start_of(path, HEAD_BYTES)?;
        let has = |word: &[u8]| head.windows(word.len()).any(|at| at.eq_ignore_ascii_case(word));
        let bytes = match Format::detect(&head, path) {
            Ok(Format::Gltf) => return find_uris(&head, path, &context),
            Ok(Format::Stl | Format::Off) => return Ok(()),
            Ok(Format::Ply) if has(b"end_header") && !has(b"TextureFile") => return Ok(()),
            Ok(Format::Obj) => outline(&context.read(path)?).into_bytes(),
            // An archive holds all of its own parts.
            _ if head.starts_with(archive::SIGNATURE) => return Ok(()),
            _ => context.read(path)?,
        };
        context.expect_memory(parsing_memory(&bytes, path))?;
        self.read_model(&bytes, path, context).map(drop)
    }
}

/// A pipe or a device could block for ever, and has no start.
fn start_of(path: &Path, length: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if path.is_file() {
        File::open(path)?.take(length).read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}

/// An OBJ file with the same materials, and one triangle for each.
fn outline(bytes: &[u8]) -> String {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    let mut outline = String::from("v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\n");
    let mut end = 0;
    for at in memchr::memmem::find_iter(text.as_bytes(), "mtl") {
        let start = text[..at].strip_suffix("use").map_or(at, str::len);
        if start >= end && ["mtllib", "usemtl"].iter().any(|word| text[start..].starts_with(word)) {
            end = text[start..].find(['\r', '\n']).map_or(text.len(), |length| start + length);
            outline.extend([&text[start..end], "\n\nf 1/1 2/1 3/1\n"]);
        }
    }
    outline
}

/// Reads only the JSON of a glTF file.
fn find_uris(head: &[u8], path: &Path, context: &Context) -> Result<()> {
    /// A GLB's JSON follows this many bytes, of which four give its length.
    const GLB_HEADERS: usize = 20;

    let json = match head.first_chunk::<GLB_HEADERS>() {
        Some(&[b'g', b'l', b'T', b'F', .., a, b, c, d, b'J', b'S', b'O', b'N']) => {
            let length = u64::from(u32::from_le_bytes([a, b, c, d]));
            context.reserve(length)?;
            // The headers are no text, and do no harm to the search below.
            start_of(path, GLB_HEADERS as u64 + length)?
        }
        _ => context.read(path)?,
    };
    let (text, ..) = encoding_rs::UTF_8.decode(&json);
    // Every string under the key `uri`, wherever an extension may have put it.
    for (at, key) in text.match_indices("\"uri\"") {
        let value = text[at + key.len()..].trim_start().strip_prefix(':').unwrap_or_default();
        if !value.trim_start().starts_with("\"data:")
            && let Ok(uri) = String::deserialize(&mut serde_json::Deserializer::from_str(value))
        {
            let _ =
                (context.find(&uri), context.find(&percent_decode_str(&uri).decode_utf8_lossy()));
        }
    }
    Ok(())
}
