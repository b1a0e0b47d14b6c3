//! The zip archive that holds a 3MF file's parts.

use std::collections::HashMap;

use percent_encoding::percent_decode_str;

use super::xml::{Step, walk};
use crate::load::archive::Archive;
use crate::load::context::Context;
use crate::{Error, Result};

const RELATIONSHIPS: &str = "_rels/.rels";
const USUAL_ROOT: &str = "3d/3dmodel.model";

pub(super) struct Package<'a> {
    archive: Archive<&'a [u8]>,
    entries: HashMap<String, usize>,
}

/// The one spelling of a part's name, which may be escaped, in any case, and start with a slash.
pub(super) fn part_name(name: &str) -> String {
    let name = percent_decode_str(name).decode_utf8_lossy().replace('\\', "/");
    name.trim_start_matches("./").trim_start_matches('/').to_lowercase()
}

impl<'a> Package<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        let archive = Archive::open(bytes)?;
        let entries = archive.entries().map(|at| (part_name(archive.name(at)), at)).collect();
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
        let entry = self.entries.get(name).ok_or_else(|| Error::malformed("no such part").at(name));
        self.archive.read(*entry?, context)
    }
}
