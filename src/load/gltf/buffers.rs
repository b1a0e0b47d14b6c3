//! Reads buffers, and cuts or decompresses them into views.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::PathBuf;

use data_url::DataUrl;
use percent_encoding::percent_decode_str;

use super::json::{Buffer, BufferView, Document, Link, Whole};
use super::meshopt;
use crate::load::context::Context;
use crate::load::detect::wrong_kind;
use crate::{Error, Result};

pub type Bytes<'a> = Cow<'a, [u8]>;

/// The buffers that some view needs. The others, such as meshopt's fallback, are not read.
pub struct Buffers<'a> {
    /// One for each URI.
    pub distinct: Vec<Bytes<'a>>,
    /// For each of the file's buffers, its index into `distinct`.
    distinct_indices: Vec<usize>,
}

pub fn read_buffers<'a>(
    document: &Document,
    binary: Option<&'a [u8]>,
    context: &Context,
) -> Result<Buffers<'a>> {
    let (mut needed, mut by_uri) = (Vec::new(), BTreeMap::new());
    let mut distinct_indices = vec![None; document.buffers.len()];
    for (index, view) in document.buffer_views.iter().enumerate() {
        let link = view.extensions.meshopt.as_ref().map_or(view.buffer, |packed| packed.buffer);
        let found = link.require(&document.buffers, "buffer");
        let (buffer, json) =
            found.map_err(|error| error.at(format_args!("buffer view {index}")))?;
        distinct_indices[buffer].get_or_insert_with(|| {
            *by_uri.entry(&json.uri).or_insert_with(|| {
                needed.push(buffer);
                needed.len() - 1
            })
        });
    }
    let read = |&index: &usize| {
        let bytes = read_buffer(&document.buffers[index], binary, context);
        bytes.map_err(|error| error.at(format_args!("buffer {index}")))
    };
    let distinct = context.pool.map(&needed, read).into_iter().collect::<Result<_>>()?;
    Ok(Buffers {
        distinct,
        distinct_indices: distinct_indices.into_iter().map(Option::unwrap_or_default).collect(),
    })
}

fn read_buffer<'a>(
    buffer: &Buffer,
    binary: Option<&'a [u8]>,
    context: &Context,
) -> Result<Bytes<'a>> {
    let Some(uri) = buffer.uri.as_deref().filter(|uri| !uri.is_empty()) else {
        let missing = "it has no URI, and the file has no binary chunk";
        return binary.map(Cow::Borrowed).ok_or_else(|| Error::malformed(missing));
    };
    if let Some(bytes) = decode_data_uri(uri) {
        return bytes.map(Cow::Owned);
    }
    let path = find_uri(uri, context)?;
    // Counted, since one file has any number of spellings.
    context.reserve(path.metadata()?.len())?;
    let bytes = context.read(&path)?;
    match wrong_kind(&bytes) {
        Some(cause) => Err(Error::malformed(cause).in_file(path)),
        None => Ok(bytes.into()),
    }
}

/// A URI means the file that it decodes to, even if another has its very spelling.
pub fn find_uri(uri: &str, context: &Context) -> Result<PathBuf> {
    let decoded = percent_decode_str(uri).decode_utf8_lossy();
    let meant = (decoded != uri).then(|| context.find(&decoded).ok()).flatten();
    let meant = meant.filter(|path| path.ends_with(decoded.trim_start_matches("./")));
    meant.map_or_else(|| context.find(uri), Ok)
}

/// `None` if `uri` is not a data URI.
pub fn decode_data_uri(uri: &str) -> Option<Result<Vec<u8>>> {
    let decoded = DataUrl::process(uri).ok()?.decode_to_vec();
    Some(decoded.map(|(bytes, _)| bytes).map_err(|error| Error::malformed(error).at("data URI")))
}

pub fn read_views<'a>(
    document: &Document,
    buffers: &'a Buffers,
    context: &Context,
) -> Result<Vec<Bytes<'a>>> {
    let cut = |link: Link, Whole(offset), Whole(length)| -> Result<&'a [u8]> {
        let (index, &distinct_index) = link.require(&buffers.distinct_indices, "buffer")?;
        let buffer = &buffers.distinct[distinct_index];
        buffer.get(offset..).and_then(|rest| rest.get(..length)).ok_or_else(|| {
            let uri =
                document.buffers[index].uri.as_deref().filter(|uri| !uri.starts_with("data:"));
            let name = uri.map_or_else(|| format!("buffer {index}"), str::to_owned);
            let (has, needed) = (buffer.len(), offset.saturating_add(length));
            Error::malformed(format!("{name} is cut short: it has {has} bytes of {needed}"))
        })
    };
    let read = |view: &BufferView| match &view.extensions.meshopt {
        None => cut(view.buffer, view.byte_offset, view.byte_length).map(Cow::Borrowed),
        Some(packed) => {
            let source = cut(packed.buffer, packed.byte_offset, packed.byte_length)?;
            meshopt::unpack(packed, source, context).map(Cow::Owned)
        }
    };
    let views = context.pool.map(&document.buffer_views, read).into_iter().enumerate();
    views.map(|(index, view)| view.map_err(|e| e.at(format_args!("buffer view {index}")))).collect()
}
