//! Reads buffers, and cuts or decompresses them into views.

use std::borrow::Cow;

use data_url::DataUrl;

use super::json::{Buffer, BufferView, Document, Link, Whole};
use super::meshopt;
use crate::load::context::Context;
use crate::load::detect::wrong_kind;
use crate::{Error, Result};

pub type Bytes<'a> = Cow<'a, [u8]>;

/// Reads the buffers that some view needs. The others, such as meshopt's fallback, stay empty.
pub fn read_buffers<'a>(
    document: &Document,
    binary: Option<&'a [u8]>,
    context: &Context,
) -> Result<Vec<Bytes<'a>>> {
    let mut needed: Vec<_> = (0..document.buffers.len()).map(|index| (index, false)).collect();
    for (index, view) in document.buffer_views.iter().enumerate() {
        let link = view.extensions.meshopt.as_ref().map_or(view.buffer, |packed| packed.buffer);
        let found = link.require(&document.buffers, "buffer");
        needed[found.map_err(|error| error.at(format_args!("buffer view {index}")))?.0].1 = true;
    }
    let read = |&(index, needed): &(usize, bool)| {
        let bytes = if needed {
            read_buffer(&document.buffers[index], binary, context)
        } else {
            Ok(Bytes::default())
        };
        bytes.map_err(|error| error.at(format_args!("buffer {index}")))
    };
    context.pool.map(&needed, read).into_iter().collect()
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
    let path = context.find(uri)?;
    // Counted, since any number of buffers may name the same file.
    context.reserve(path.metadata()?.len())?;
    let bytes = context.read(&path)?;
    match wrong_kind(&bytes) {
        Some(cause) => Err(Error::malformed(cause).in_file(path)),
        None => Ok(bytes.into()),
    }
}

/// `None` if `uri` is not a data URI.
pub fn decode_data_uri(uri: &str) -> Option<Result<Vec<u8>>> {
    let decoded = DataUrl::process(uri).ok()?.decode_to_vec();
    Some(decoded.map(|(bytes, _)| bytes).map_err(|error| Error::malformed(error).at("data URI")))
}

pub fn read_views<'a>(
    document: &Document,
    buffers: &'a [Bytes],
    context: &Context,
) -> Result<Vec<Bytes<'a>>> {
    let cut = |link: Link, Whole(offset), Whole(length)| -> Result<&'a [u8]> {
        let (index, buffer) = link.require(buffers, "buffer")?;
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
