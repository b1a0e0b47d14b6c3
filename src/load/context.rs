//! What every format's reader shares: side files, warnings, limits and progress.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};

use super::limits::check_limit;
use super::{Limits, Loader, files};
use crate::pool::{Pool, Progress};
use crate::{Error, ErrorKind, Result};

/// The state of one load. Pool tasks share it.
pub(super) struct Context<'a> {
    pub pool: &'a Pool,
    pub limits: &'a Limits,
    pub progress: &'a Progress,
    /// Where side files are. A model from bytes may have none.
    folder: Option<PathBuf>,
    confine: bool,
    unpacked: AtomicU64,
    // Sorted sets, so that the order does not depend on which task came first.
    warnings: Mutex<BTreeSet<String>>,
    files: Mutex<BTreeSet<PathBuf>>,
}

impl<'a> Context<'a> {
    /// `path` is the main file, if it is on disk.
    pub fn new(loader: &'a Loader<'_>, path: Option<&Path>) -> Self {
        Self {
            pool: loader.pool,
            limits: &loader.limits,
            progress: &loader.progress,
            folder: loader.folder.clone().or_else(|| Some(path?.parent()?.to_owned())).map(
                |folder| if folder.as_os_str().is_empty() { PathBuf::from(".") } else { folder },
            ),
            confine: loader.confine,
            unpacked: AtomicU64::new(0),
            warnings: Mutex::default(),
            files: Mutex::default(),
        }
    }

    /// Records a warning. The same text counts once.
    pub fn warn(&self, warning: impl Display) {
        self.warnings.lock().unwrap_or_else(PoisonError::into_inner).insert(warning.to_string());
    }

    /// Counts bytes about to be unpacked, and fails past the limit or after cancellation.
    pub fn reserve(&self, bytes: u64) -> Result<()> {
        self.progress.check()?;
        let limit = self.limits.decompressed_bytes;
        check_limit(bytes, limit, "unpacked bytes")?;
        let before = self.unpacked.fetch_add(bytes, Ordering::Relaxed);
        check_limit(before.saturating_add(bytes), limit, "unpacked bytes")
    }

    /// Runs `task` on each item in parallel, as one step of progress each. A failure skips the
    /// later items, so the one reported is the first in order, whichever thread was faster.
    pub fn run_each<T: Send>(
        &self,
        items: &mut [T],
        task: impl Fn(&mut T) -> Result<()> + Sync,
    ) -> Result<()> {
        self.progress.add_total(items.len());
        let failures = Mutex::new(BTreeMap::new());
        let failures_so_far = || failures.lock().unwrap_or_else(PoisonError::into_inner);
        self.pool.for_each_chunk(items, 1, |index, item| {
            let skipped = failures_so_far().range(..index).next().is_some();
            if !skipped && let Err(error) = self.progress.check().and_then(|()| task(&mut item[0]))
            {
                failures_so_far().insert(index, error);
            }
            self.progress.advance(1);
        });
        let first = failures_so_far().pop_first();
        first.map_or(Ok(()), |(_, error)| Err(error))
    }

    /// Finds a file that the model names.
    pub fn find(&self, name: &str) -> Result<PathBuf> {
        self.find_beside(None, name)
    }

    /// Finds a file that a side file names: beside that `referrer`, or else beside the model.
    pub fn find_beside(&self, referrer: Option<&Path>, name: &str) -> Result<PathBuf> {
        let search = || {
            let unknown = "a model read from bytes has no folder to look in";
            let folder = self.folder.as_ref().ok_or_else(|| Error::new(ErrorKind::Io, unknown))?;
            let fence = self.confine.then(|| folder.canonicalize()).transpose()?;
            let look_in = |folder| files::find(folder, name, fence.as_deref());
            let beside = referrer.and_then(Path::parent).and_then(|near| look_in(near).ok());
            beside.map_or_else(|| look_in(folder), Ok)
        };
        search().map_err(|error| error.in_file(name))
    }

    /// Reads a file that the user named, or that [`find`](Self::find) returned.
    pub fn read(&self, path: &Path) -> Result<Vec<u8>> {
        self.progress.check()?;
        let bytes =
            files::read_regular(path, self.limits.file_bytes).map_err(|e| e.in_file(path))?;
        self.files.lock().unwrap_or_else(PoisonError::into_inner).insert(path.to_owned());
        Ok(bytes)
    }

    /// The warnings, and the files that were read.
    pub fn into_record(self) -> (Vec<String>, Vec<PathBuf>) {
        let warnings = self.warnings.into_inner().unwrap_or_else(PoisonError::into_inner);
        let files = self.files.into_inner().unwrap_or_else(PoisonError::into_inner);
        (warnings.into_iter().collect(), files.into_iter().collect())
    }
}

/// Runs a third-party decoder, and turns its panic into an error.
pub(super) fn contain<T>(decoder: &str, decode: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(decode))
        .unwrap_or_else(|_| Err(Error::malformed(format!("the {decoder} data is damaged"))))
}
