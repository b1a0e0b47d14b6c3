//! Finds the six files of a cube by their names.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::{Error, Result};

/// The words for right, left, top, bottom, front and back.
const NAMINGS: [[&str; 6]; 12] = [
    ["right", "left", "top", "bottom", "front", "back"],
    ["right", "left", "up", "down", "front", "back"],
    ["px", "nx", "py", "ny", "pz", "nz"],
    ["posx", "negx", "posy", "negy", "posz", "negz"],
    ["positivex", "negativex", "positivey", "negativey", "positivez", "negativez"],
    ["xpos", "xneg", "ypos", "yneg", "zpos", "zneg"],
    ["xp", "xn", "yp", "yn", "zp", "zn"],
    ["+x", "-x", "+y", "-y", "+z", "-z"],
    ["x+", "x-", "y+", "y-", "z+", "z-"],
    ["rt", "lf", "up", "dn", "ft", "bk"],
    ["east", "west", "up", "down", "north", "south"],
    ["east", "west", "top", "bottom", "north", "south"],
];

/// The best comes first, for a face that was saved in several formats.
const EXTENSIONS: [&str; 9] = ["exr", "hdr", "png", "tga", "bmp", "webp", "jpg", "jpeg", "gif"];

/// Files that differ only in the word for their face.
struct Set {
    naming: [&'static str; 6],
    files: [Option<PathBuf>; 6],
}

impl Set {
    fn complete(&self) -> Option<[PathBuf; 6]> {
        self.files.iter().cloned().collect::<Option<Vec<_>>>()?.try_into().ok()
    }

    fn missing(&self) -> Vec<&str> {
        let faces = self.naming.iter().zip(&self.files);
        faces.filter(|(_, file)| file.is_none()).map(|(word, _)| *word).collect()
    }
}

/// The faces of the one cube in `folder`.
pub(super) fn set_in(folder: &Path) -> Result<[PathBuf; 6]> {
    let images = images_in(folder)?;
    // Some names say more about each face, as in `sky_2_Left+X`. Then the word alone must do.
    let mut sets = sets_of(&images, |before, after| [before, after].join("/"));
    if images.len() == 6 && sets.iter().all(|set| set.complete().is_none()) {
        sets = sets_of(&images, |_, _| String::new());
    }
    let complete: Vec<_> = sets.iter().filter_map(Set::complete).collect();
    let nearest = sets.iter().map(Set::missing).min_by_key(Vec::len);
    let cause = match (&complete[..], nearest) {
        ([first, rest @ ..], _) if rest.iter().all(|other| other == first) => {
            return Ok(first.clone());
        }
        ([[face, ..], ..], _) => format!(
            "the folder holds several skyboxes; name a face of one, such as {}",
            face.display()
        ),
        (_, Some(missing)) if missing.len() <= 3 => {
            format!("the skybox has no face named {}", missing.join(" or "))
        }
        _ => "the folder has no faces named right, left, top, bottom, front and back, \
              or px, nx, py, ny, pz and nz"
            .to_owned(),
    };
    Err(Error::malformed(cause))
}

/// The faces of the cube that `file` is one of, if there is such a cube.
pub(super) fn set_with(file: &Path) -> Option<[PathBuf; 6]> {
    let folder = file.parent().filter(|folder| !folder.as_os_str().is_empty());
    let mut images = images_in(folder.unwrap_or(Path::new("."))).ok()?;
    images.retain(|image| image.extension() == file.extension());
    let sets = sets_of(&images, |before, after| [before, after].join("/"));
    let mut complete = sets.iter().filter_map(Set::complete);
    complete.find(|faces| faces.iter().any(|face| face.file_name() == file.file_name()))
}

fn images_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let rank = |path: &Path| {
        let hidden = path.file_name()?.as_encoded_bytes().starts_with(b".");
        let extension = path.extension().filter(|_| !hidden)?;
        EXTENSIONS.iter().position(|known| extension.eq_ignore_ascii_case(known))
    };
    let mut images = Vec::new();
    for entry in folder.read_dir()? {
        let path = entry?.path();
        images.extend(rank(&path).map(|rank| (rank, path)));
    }
    images.sort();
    Ok(images.into_iter().map(|(_, path)| path).collect())
}

/// Groups `images` by naming, and by the `key` of what stands before and after the face's word.
fn sets_of(images: &[PathBuf], key: impl Fn(&str, &str) -> String) -> Vec<Set> {
    let mut sets = BTreeMap::new();
    for (index, naming) in NAMINGS.into_iter().enumerate() {
        let is_signed = naming[1].contains('-');
        let is_separator = |c| matches!(c, '_' | ' ' | '.') || c == '-' && !is_signed;
        for image in images {
            let stem = image.file_stem().unwrap_or_default().to_string_lossy();
            let stem = stem.to_lowercase().replace(is_separator, "");
            for (face, word) in naming.into_iter().enumerate() {
                for (at, _) in stem.match_indices(word) {
                    let key = (index, key(&stem[..at], &stem[at + word.len()..]));
                    let set = sets.entry(key).or_insert(Set { naming, files: Default::default() });
                    set.files[face].get_or_insert_with(|| image.clone());
                }
            }
        }
    }
    sets.into_values().collect()
}
