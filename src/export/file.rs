//! Files that appear whole or not at all.

use std::fs::{self, File, Metadata};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

use tempfile::{NamedTempFile, SpooledTempFile};

use crate::{Error, Result};

/// Writes a file so that it appears all at once, and makes any missing folders.
///
/// If writing fails or the process is killed, an earlier file of that name stays as it was. If it
/// succeeds, the new file has the earlier one's permissions. A symbolic link is followed, and a
/// pipe or a device is written to, not replaced.
///
/// # Errors
/// The folder or the file cannot be made, or the disk is full.
pub fn write(path: impl AsRef<Path>, mut bytes: &[u8]) -> Result<()> {
    copy(&mut bytes, path.as_ref())
}

/// As [`write()`], but fails if something has that name.
#[cfg(feature = "viewer")]
pub(crate) fn write_new(path: &Path, mut bytes: &[u8]) -> Result<()> {
    let written = stage(&mut bytes, path, None).and_then(|file| Ok(file.persist_noclobber(path)?));
    written.map(drop).map_err(|cause| Error::from(cause).in_file(path))
}

/// As [`write()`], for all that `content` holds.
pub(crate) fn copy(content: &mut impl Read, path: &Path) -> Result<()> {
    let mut write = || -> io::Result<()> {
        match fs::metadata(path) {
            Ok(earlier) if !earlier.is_file() => drop(io::copy(content, &mut File::create(path)?)?),
            Ok(earlier) => {
                let real = fs::canonicalize(path)?;
                stage(content, &real, Some(&earlier))?.persist(&real)?;
            }
            Err(_) => drop(stage(content, path, None)?.persist(path)?),
        }
        Ok(())
    };
    write().map_err(|cause| Error::from(cause).in_file(path))
}

/// Writes a hidden file beside `path`.
fn stage(
    content: &mut impl Read,
    path: &Path,
    earlier: Option<&Metadata>,
) -> io::Result<NamedTempFile> {
    let folder = path.parent().unwrap_or(Path::new(""));
    fs::create_dir_all(folder)?;
    let mut builder = tempfile::Builder::new();
    builder.prefix(".rastile-").suffix(".tmp");
    // A temporary file is private to its owner, which a new output must not be.
    let mut file = match earlier {
        Some(_) => builder.tempfile_in(folder)?,
        None => builder.make_in(folder, |temporary| File::create_new(temporary))?,
    };
    io::copy(content, file.as_file_mut())?;
    earlier.inspect(|earlier| inherit_access(file.as_file(), earlier));
    Ok(file)
}

/// Where a step is refused, as on a file system with no owners, the file stays more private.
#[cfg(unix)]
fn inherit_access(file: &File, earlier: &Metadata) {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
    let group = if fchown(file, None, Some(earlier.gid())).is_ok() { 0o070 } else { 0 };
    let _ = file.set_permissions(fs::Permissions::from_mode(earlier.mode() & (0o707 | group)));
    let _ = fchown(file, Some(earlier.uid()), None);
}

#[cfg(not(unix))]
fn inherit_access(file: &File, earlier: &Metadata) {
    let _ = file.set_permissions(earlier.permissions());
}

/// Encoded bytes that wait to become a file. A few are held in memory. Many go into a file that
/// has no name, so that a kill leaves nothing behind.
pub(crate) struct Spool {
    content: SpooledTempFile,
    /// An encoder may write as it is dropped, and then cannot report a failure.
    failure: Option<io::ErrorKind>,
}

impl Spool {
    /// The most bytes in memory.
    pub const MEMORY: usize = 8 << 20;

    /// Spills onto the disk that `path` is on, since the temporary folder may itself be memory.
    pub fn new(path: Option<&Path>) -> Self {
        let path = path.filter(|path| path.is_file() || !path.exists());
        let path = path.and_then(|path| std::path::absolute(path).ok()).unwrap_or_default();
        let folder = path.ancestors().find(|folder| folder.is_dir());
        let folder = folder.map_or_else(std::env::temp_dir, Into::into);
        Self { content: tempfile::spooled_tempfile_in(Self::MEMORY, folder), failure: None }
    }

    /// All that was written.
    pub fn into_reader(mut self) -> io::Result<impl Read> {
        self.failure.map_or(Ok(()), Err)?;
        self.content.rewind()?;
        Ok(io::BufReader::with_capacity(1 << 18, self.content))
    }
}

impl Write for Spool {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.content.write_all(bytes);
        written.map(|()| bytes.len()).inspect_err(|cause| self.failure = Some(cause.kind()))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.content.flush()
    }
}

impl Seek for Spool {
    fn seek(&mut self, place: SeekFrom) -> io::Result<u64> {
        self.content.seek(place)
    }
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

    #[test]
    fn a_spool_gives_back_more_than_it_holds_in_memory() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("new/file");
        let bytes = Vec::from_iter((0..Spool::MEMORY + 999).map(|index| (index % 251) as u8));
        let mut spool = Spool::new(Some(&path));
        bytes.chunks(100_000).for_each(|chunk| spool.write_all(chunk).unwrap());
        // Windows names the file, and removes it when it is closed.
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), usize::from(cfg!(windows)));
        copy(&mut spool.into_reader().unwrap(), &path).unwrap();
        assert!(fs::read(&path).unwrap() == bytes);
    }

    #[cfg(unix)]
    #[test]
    fn a_replaced_file_keeps_its_permissions() {
        use std::os::unix::fs::PermissionsExt;
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("file");
        for mode in [0o600, 0o664] {
            fs::write(&path, b"first").unwrap();
            fs::set_permissions(&path, fs::Permissions::from_mode(mode)).unwrap();
            write(&path, b"second").unwrap();
            assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o777, mode);
        }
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
