//! Finds the files that a model names, however the name was written.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::Read;
use std::path::{Component, Path, PathBuf};

use percent_encoding::percent_decode_str;
use unicode_normalization::UnicodeNormalization;

use super::limits::check_limit;
use crate::{Error, ErrorKind, Result};

/// Where exporters put textures when the stored path no longer holds.
const TEXTURE_FOLDERS: [&str; 5] = ["textures", "texture", "tex", "images", "maps"];
const IMAGE_EXTENSIONS: [&str; 9] =
    ["png", "jpg", "jpeg", "webp", "tga", "bmp", "tif", "tiff", "exr"];

/// Reads a regular file. A device or a pipe could block for ever, so it is not even opened.
pub(super) fn read_regular(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        let what = if metadata.is_dir() { "a folder, not a file" } else { "not a regular file" };
        return Err(Error::new(ErrorKind::Io, format!("this is {what}")));
    }
    check_limit(metadata.len(), limit, "bytes in one file")?;
    let mut bytes = Vec::new();
    let length = usize::try_from(metadata.len()).unwrap_or(usize::MAX);
    bytes.try_reserve_exact(length).map_err(Error::limit)?;
    fs::File::open(path)?.take(metadata.len()).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Looks in `folder` for the file that `name` means: as written, then with its escapes decoded,
/// then by ever shorter tails of its path, then in the usual texture folders, then as another kind
/// of image. With `fence`, only files inside it count.
pub(super) fn find(folder: &Path, name: &str, fence: Option<&Path>) -> Result<PathBuf> {
    let name = name.trim().replace('\\', "/");
    let unescaped = percent_decode_str(&name).decode_utf8_lossy();
    let allowed = |path: &PathBuf| {
        fence.is_none_or(|fence| path.canonicalize().is_ok_and(|real| real.starts_with(fence)))
    };
    let spellings = [&name[..], &unescaped];
    let spellings = &spellings[..if unescaped == name { 1 } else { 2 }];
    let stated = spellings.iter().filter(|name| !is_remote(name));
    let stated = stated.map(|name| PathBuf::from(name.strip_prefix("file://").unwrap_or(name)));
    let paths: Vec<_> = stated.chain(spellings.iter().flat_map(|name| guesses(name))).collect();
    let converted = paths.iter().filter(|path| is_image(path));
    let converted =
        converted.flat_map(|path| IMAGE_EXTENSIONS.map(|other| path.with_extension(other)));
    let mut search = Search::default();
    let found = (paths.iter().cloned().chain(converted))
        .find_map(|candidate| search.match_loosely(folder, &candidate).filter(allowed));
    // Under confinement the message must not reveal what exists outside.
    let cause = match fence {
        _ if is_remote(&name) => "this is a network address, and only local files are read",
        Some(_) => "no such file inside the model's folder",
        None => "no such file",
    };
    found.ok_or_else(|| Error::new(ErrorKind::Io, cause))
}

/// A URL, or a Windows share.
fn is_remote(name: &str) -> bool {
    let local = name.strip_prefix("file://").unwrap_or(name);
    local.starts_with("//") || local.find("://").is_some_and(|scheme| scheme > 1)
}

fn guesses(name: &str) -> Vec<PathBuf> {
    const LONGEST_TAIL: usize = 8;
    let mut paths = Vec::new();
    let is_plain = |part: &&str| *part != ".." && !part.contains(':');
    let parts = name.rsplit('/').filter(|part| !matches!(*part, "" | "."));
    let parts: Vec<_> = parts.take_while(is_plain).take(LONGEST_TAIL).collect();
    paths.extend((1..=parts.len()).rev().map(|count| parts[..count].iter().rev().collect()));
    if let Some(file) = parts.first() {
        paths.extend(TEXTURE_FOLDERS.map(|folder| Path::new(folder).join(file)));
    }
    paths
}

fn is_image(path: &Path) -> bool {
    image::ImageFormat::from_path(path).is_ok()
}

/// Lists each folder once, as pairs of a folded name and the real one, in order.
#[derive(Default)]
struct Search(HashMap<PathBuf, Vec<(String, OsString)>>);

impl Search {
    /// Finds a regular file, whatever the letter case and Unicode form of its path.
    fn match_loosely(&mut self, folder: &Path, relative: &Path) -> Option<PathBuf> {
        let mut path = folder.to_owned();
        for component in relative.components() {
            let exact = path.join(component);
            path = match component {
                Component::Normal(name) if !exact.exists() => {
                    let wanted = normalized(name);
                    let listing = self.0.entry(path.clone()).or_insert_with(|| list(&path));
                    let same = listing.iter().find(|(folded, _)| *folded == wanted);
                    path.join(&same.or_else(|| only_lookalike(&wanted, listing))?.1)
                }
                _ => exact,
            };
        }
        path.is_file().then_some(path)
    }
}

/// Letters written in a legacy code page were lost in reading, so the rest must pick out one name.
fn only_lookalike<'a>(
    wanted: &str,
    listing: &'a [(String, OsString)],
) -> Option<&'a (String, OsString)> {
    let ascii = |name: &str| name.replace(|letter: char| !letter.is_ascii(), "");
    let rest = wanted.contains(char::REPLACEMENT_CHARACTER).then(|| ascii(wanted))?;
    let mut alike = listing.iter().filter(|(name, _)| !name.is_ascii() && ascii(name) == rest);
    alike.next().filter(|_| alike.next().is_none())
}

fn list(folder: &Path) -> Vec<(String, OsString)> {
    let names = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.file_name());
    let mut listing: Vec<_> = names.map(|name| (normalized(&name), name)).collect();
    listing.sort();
    listing
}

/// macOS stores an accented letter as two characters, other systems as one.
fn normalized(name: &OsStr) -> String {
    name.to_string_lossy().to_lowercase().nfc().collect()
}
