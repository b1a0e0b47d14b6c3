//! Files that appear whole or not at all.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use crate::{Error, Result};

/// Writes a file so that it appears all at once, and makes any missing folders.
///
/// If writing fails or the process is killed, an earlier file of that name stays as it was. A
/// symbolic link is followed, and a pipe or a device is written to, not replaced.
///
/// # Errors
/// The folder or the file cannot be made, or the disk is full.
pub fn write(path: impl AsRef<Path>, bytes: &[u8]) -> Result<()> {
    let path = path.as_ref();
    let written = match fs::metadata(path) {
        Ok(existing) if !existing.is_file() => fs::write(path, bytes),
        Ok(_) => fs::canonicalize(path).and_then(|real| replace(&real, bytes)),
        Err(_) => replace(path, bytes),
    };
    written.map_err(|cause| Error::from(cause).in_file(path))
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(Path::new(""));
    fs::create_dir_all(folder)?;
    // Opened as any other file is, since a temporary file's default is private to its owner.
    let mut file = tempfile::Builder::new()
        .prefix(".rastile-")
        .suffix(".tmp")
        .make_in(folder, |temporary| fs::File::create_new(temporary))?;
    file.as_file_mut().write_all(bytes)?;
    file.persist(path)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folders_are_made_and_nothing_else_is_left() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a/b/file");
        write(&path, b"first").unwrap();
        write(&path, b"second").unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"second");
        assert_eq!(fs::read_dir(path.parent().unwrap()).unwrap().count(), 1);
    }

    #[test]
    fn a_failure_names_the_file() {
        let folder = tempfile::tempdir().unwrap();
        assert_eq!(write(folder.path(), b"").unwrap_err().path(), Some(folder.path()));
    }

    #[cfg(unix)]
    #[test]
    fn links_are_followed_and_permissions_are_ordinary() {
        let folder = tempfile::tempdir().unwrap();
        let (real, link) = (folder.path().join("real"), folder.path().join("link"));
        fs::write(&real, b"first").unwrap();
        let ordinary = fs::metadata(&real).unwrap().permissions();
        std::os::unix::fs::symlink(&real, &link).unwrap();
        write(&link, b"second").unwrap();
        assert_eq!(fs::read(&real).unwrap(), b"second");
        assert_eq!(fs::metadata(&real).unwrap().permissions(), ordinary);
    }
}
