//! The zip archive that holds a 3MF file's parts.

use std::collections::HashMap;
use std::io::{Cursor, Read};

use percent_encoding::percent_decode_str;
use zip::ZipArchive;

use super::xml::{Step, walk};
use crate::load::context::{Context, contain};
use crate::{Error, Result};

const RELATIONSHIPS: &str = "_rels/.rels";
const USUAL_ROOT: &str = "3d/3dmodel.model";

pub(super) struct Package<'a> {
    archive: ZipArchive<Cursor<&'a [u8]>>,
    entries: HashMap<String, usize>,
}

/// The one spelling of a part's name, which may be escaped, in any case, and start with a slash.
pub(super) fn part_name(name: &str) -> String {
    let name = percent_decode_str(name).decode_utf8_lossy().replace('\\', "/");
    name.trim_start_matches("./").trim_start_matches('/').to_lowercase()
}

impl<'a> Package<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        let damaged =
            |cause| Error::malformed(format!("the archive is damaged or cut short: {cause}"));
        let archive = contain("zip", || ZipArchive::new(Cursor::new(bytes)).map_err(damaged))?;
        let entry = |index| Some((part_name(archive.name_for_index(index)?), index));
        let entries = (0..archive.len()).filter_map(entry).collect();
        Ok(Self { archive, entries })
    }

    /// The name of the model part that says what to build.
    pub fn root(&self, context: &Context) -> Result<String> {
        let mut root = None;
        if self.has(RELATIONSHIPS) {
            let found = walk(&self.read(RELATIONSHIPS, context)?, |step| {
                if let Step::Open(tag) = step
                    && tag.text("Type").is_some_and(|kind| kind.ends_with("/3dmodel"))
                {
                    root = root.take().or(tag.text("Target").as_deref().map(part_name));
                }
                Ok(())
            });
            found.map_err(|error| error.at(RELATIONSHIPS))?;
        }
        let usual = || self.has(USUAL_ROOT).then(|| USUAL_ROOT.to_owned());
        root.or_else(usual).ok_or_else(|| {
            Error::unsupported("this is a zip archive with no 3MF model in it; unpack it first")
        })
    }

    pub fn has(&self, name: &str) -> bool {
        self.entries.contains_key(name)
    }

    /// Unpacks the part of this [`part_name`].
    pub fn read(&self, name: &str, context: &Context) -> Result<Vec<u8>> {
        let unpack = || {
            let index = self.entries.get(name).ok_or_else(|| Error::malformed("no such part"))?;
            let mut archive = self.archive.clone();
            let entry = archive.by_index(*index).map_err(Error::malformed)?;
            let size = entry.size();
            context.reserve(size)?;
            // The buffer grows with what is really there. One byte more reaches the checksum.
            let mut bytes = Vec::new();
            entry.take(size.saturating_add(1)).read_to_end(&mut bytes).map_err(Error::malformed)?;
            if bytes.len() as u64 != size {
                return Err(Error::malformed("the part is not as long as the archive says"));
            }
            Ok(bytes)
        };
        contain("zip", unpack).map_err(|error| error.at(name))
    }
}
