//! The zip archives that hold a model together with its side files: 3MF, ZAE and USDZ.

use std::collections::HashMap;
use std::io::{Cursor, Read};
use std::ops::Range;

use percent_encoding::percent_decode_str;
use zip::ZipArchive;

use super::context::{Context, contain};
use crate::{Error, ErrorKind, Result};

pub(super) const SIGNATURE: &[u8] = b"PK\x03\x04";

/// An archive in `bytes`, which are cheap to clone. Entries go by their number.
pub(super) struct Archive<B> {
    zip: ZipArchive<Cursor<B>>,
    by_path: HashMap<String, usize>,
    by_file_name: HashMap<String, usize>,
}

impl<B: AsRef<[u8]> + Clone> Archive<B> {
    pub fn open(bytes: B) -> Result<Self> {
        let damaged =
            |cause| Error::malformed(format!("the archive is damaged or cut short: {cause}"));
        let zip = contain("zip", || ZipArchive::new(Cursor::new(bytes)).map_err(damaged))?;
        let mut archive = Self { zip, by_path: HashMap::new(), by_file_name: HashMap::new() };
        for entry in archive.entries() {
            let path = normalized(archive.name(entry));
            archive.by_file_name.entry(file_name(&path).to_owned()).or_insert(entry);
            archive.by_path.entry(path).or_insert(entry);
        }
        Ok(archive)
    }

    pub fn entries(&self) -> Range<usize> {
        0..self.zip.len()
    }

    pub fn name(&self, entry: usize) -> &str {
        self.zip.name_for_index(entry).unwrap_or_default()
    }

    /// The first entry with one of these extensions, other than the shadows that macOS adds.
    pub fn first_of(&self, extensions: &[&str]) -> Option<usize> {
        self.entries().find(|&entry| {
            let path = normalized(self.name(entry));
            let extension = path.rsplit_once('.').map_or("", |(_, extension)| extension);
            extensions.contains(&extension) && !file_name(&path).starts_with("._")
        })
    }

    /// Finds what `referrer` means by `name`: beside it, from the top, or by the file name alone.
    pub fn find(&self, referrer: Option<usize>, name: &str) -> Result<usize> {
        let referrer = referrer.map_or("", |entry| self.name(entry));
        let search = |name: &str| {
            let (beside, path) = (normalized(&format!("{referrer}/../{name}")), normalized(name));
            let exact = self.by_path.get(&beside).or_else(|| self.by_path.get(&path));
            exact.or_else(|| self.by_file_name.get(file_name(&path))).copied()
        };
        (search(name).or_else(|| search(&percent_decode_str(name).decode_utf8_lossy())))
            .ok_or_else(|| Error::new(ErrorKind::Io, "no such file in the archive").in_file(name))
    }

    pub fn read(&self, entry: usize, context: &Context) -> Result<Vec<u8>> {
        let unpack = || {
            let mut zip = self.zip.clone();
            let file = zip.by_index(entry).map_err(Error::malformed)?;
            let size = file.size();
            context.reserve(size)?;
            // The buffer grows with what is really there. One byte more reaches the checksum.
            let mut bytes = Vec::new();
            file.take(size.saturating_add(1)).read_to_end(&mut bytes).map_err(Error::malformed)?;
            if bytes.len() as u64 != size {
                return Err(Error::malformed("the entry is not as long as the archive says"));
            }
            Ok(bytes)
        };
        contain("zip", unpack).map_err(|error| error.at(self.name(entry)))
    }
}

/// The one spelling of a path: in lower case, with forward slashes and no `.` or `..`.
fn normalized(path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.trim().split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop(),
            name => parts.push(name),
        }
    }
    parts.join("/").to_lowercase()
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
