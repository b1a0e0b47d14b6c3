//! Finds the MTL files that a model names, and its materials in them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::mtl::{self, Definition};
use crate::load::context::Context;
use crate::load::detect::wrong_kind;
use crate::load::soup::{Words, quoted};
use crate::{Error, Result};

/// A material, and the file that defines it.
pub(super) type Found = (Definition, PathBuf);

/// Looks for each of `names` in the files of the `mtllib` statements.
pub(super) fn look_up(
    names: &[Option<&[u8]>],
    statements: &[&[u8]],
    model: &Path,
    context: &Context,
) -> Result<Vec<Option<Found>>> {
    if names.iter().all(Option::is_none) {
        return Ok(vec![None; names.len()]);
    }
    let mut library = Library::default();
    for statement in statements {
        for file in find_files(&String::from_utf8_lossy(statement), context) {
            library.add(file, context)?;
        }
    }
    // A model that was renamed together with its materials still holds their old name.
    if library.files.is_empty()
        && let Some(name) = model.with_extension("mtl").file_name()
        && let Ok(file) = context.find(&name.to_string_lossy())
    {
        library.add(Ok(file), context)?;
    }

    let found: Vec<_> = names.iter().map(|name| library.get((*name)?).cloned()).collect();
    let missing = names.iter().zip(&found).filter(|(_, found)| found.is_none());
    let missing: Vec<_> = missing.filter_map(|(name, _)| *name).collect();
    if let Some(first) = missing.first() {
        let (first, others) = (quoted(first), missing.len() - 1);
        let more = if others > 0 { format!(" and {others} more") } else { String::new() };
        let cause = library.failure.map_or("not defined".to_owned(), |error| error.to_string());
        context.warn(format_args!("a stand-in replaces the material {first}{more}: {cause}"));
    }
    Ok(found)
}

/// One name that holds spaces, or several names, in which a space is written `\ `.
fn find_files(statement: &str, context: &Context) -> Vec<Result<PathBuf>> {
    let whole = context.find(statement.trim_matches('"'));
    let escaped = statement.replace("\\ ", "\0");
    let parts = escaped.split_whitespace().map(|name| context.find(&name.replace('\0', " ")));
    let parts: Vec<_> = if whole.is_ok() { Vec::new() } else { parts.collect() };
    if parts.iter().any(Result::is_ok) { parts } else { vec![whole] }
}

#[derive(Default)]
struct Library {
    files: Vec<PathBuf>,
    materials: Vec<Found>,
    by_name: HashMap<Vec<u8>, usize>,
    by_lowercase_name: HashMap<Vec<u8>, usize>,
    /// Why the first file that could not be used could not.
    failure: Option<Error>,
}

impl Library {
    fn add(&mut self, file: Result<PathBuf>, context: &Context) -> Result<()> {
        match file.and_then(|file| self.read(file, context)) {
            Err(error) if error.is_fatal() => {
                return Err(error);
            }
            Err(error) => _ = self.failure.get_or_insert(error),
            Ok(()) => {}
        }
        Ok(())
    }

    fn read(&mut self, file: PathBuf, context: &Context) -> Result<()> {
        if self.files.contains(&file) {
            return Ok(());
        }
        let bytes = context.read(&file)?;
        if let Some(cause) = wrong_kind(&bytes) {
            return Err(Error::malformed(cause).in_file(file));
        }
        let (text, _, has_lost_letters) = encoding_rs::UTF_8.decode(&bytes);
        for definition in mtl::parse(Words::new(text.as_bytes())) {
            if has_lost_letters && self.by_name.contains_key(&definition.name) {
                let name = quoted(&definition.name);
                context.warn(format_args!("two materials read as {name}: save the model as UTF-8"));
            }
            let index = self.materials.len();
            self.by_name.entry(definition.name.clone()).or_insert(index);
            self.by_lowercase_name.entry(definition.name.to_ascii_lowercase()).or_insert(index);
            self.materials.push((definition, file.clone()));
        }
        self.files.push(file);
        Ok(())
    }

    fn get(&self, name: &[u8]) -> Option<&Found> {
        let loosely = || self.by_lowercase_name.get(&name.to_ascii_lowercase());
        self.by_name.get(name).or_else(loosely).map(|&index| &self.materials[index])
    }
}
