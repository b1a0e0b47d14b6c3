//! What every format's reader shares: side files, warnings, limits and progress.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use super::limits::check_limit;
use super::timeout::TimedProgress;
use super::{Limits, Loader, files};
use crate::error::by_name_or_index;
use crate::pool::{Pool, unpoisoned};
use crate::{Error, ErrorKind, Result};

/// The state of one load. Pool tasks share it.
pub(super) struct Context<'a> {
    pub pool: &'a Pool,
    pub limits: &'a Limits,
    pub progress: TimedProgress<'a>,
    /// Where side files are. A model from bytes may have none.
    folder: Option<PathBuf>,
    confine: bool,
    scene: Option<&'a str>,
    /// In a survey, which reads no images, every side file that was found.
    found: Option<&'a Mutex<Vec<PathBuf>>>,
    unpacked: AtomicU64,
    /// The estimate of the memory that the load has taken or is about to.
    memory: AtomicU64,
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
            progress: TimedProgress::start(&loader.progress, loader.limits.timeout),
            folder: loader.folder.clone().or_else(|| Some(path?.parent()?.to_owned())).map(
                |folder| if folder.as_os_str().is_empty() { PathBuf::from(".") } else { folder },
            ),
            confine: loader.confine,
            scene: loader.scene.as_deref(),
            found: None,
            unpacked: AtomicU64::new(0),
            memory: AtomicU64::new(0),
            warnings: Mutex::default(),
            files: Mutex::default(),
        }
    }

    /// Makes it a survey, which reads no images and adds each side file that it finds to `found`.
    pub fn surveying(self, found: &'a Mutex<Vec<PathBuf>>) -> Self {
        Self { found: Some(found), ..self }
    }

    /// Records a warning. The same text counts once.
    pub fn warn(&self, warning: impl Display) {
        unpoisoned(self.warnings.lock()).insert(warning.to_string());
    }

    /// Which of a file's scenes the user asked for, if any.
    pub fn chosen_scene(&self, names: &[String]) -> Result<Option<usize>> {
        let wanted = self.scene.filter(|_| !names.is_empty());
        let pick = |wanted| by_name_or_index("scene", wanted, names.iter().map(String::as_str));
        wanted.map(pick).transpose()
    }

    /// Counts bytes about to be unpacked, and fails past the limit or after cancellation.
    pub fn reserve(&self, bytes: u64) -> Result<()> {
        self.progress.check()?;
        let limit = self.limits.decompressed_bytes;
        check_limit(bytes, limit, "unpacked bytes")?;
        let before = self.unpacked.fetch_add(bytes, Ordering::Relaxed);
        check_limit(before.saturating_add(bytes), limit, "unpacked bytes")?;
        // What is unpacked gets normals and tangents, or mipmaps.
        self.expect_memory(bytes.saturating_mul(2))
    }

    /// Checks an image's size against the limits, before it is decoded.
    pub fn admit_image(&self, (width, height): (u32, u32), bytes_per_pixel: u8) -> Result<()> {
        let pixels = u64::from(width) * u64::from(height);
        if pixels == 0 {
            return Err(Error::malformed("the image has no pixels"));
        }
        check_limit(pixels, self.limits.texture_pixels, "pixels in one image")?;
        self.reserve(pixels.saturating_mul(bytes_per_pixel.into()))
    }

    /// Counts bytes of memory about to be allocated, and fails past the limit.
    pub fn expect_memory(&self, bytes: u64) -> Result<()> {
        self.limits.check_memory(bytes)?;
        let before = self.memory.fetch_add(bytes, Ordering::Relaxed);
        self.limits.check_memory(before.saturating_add(bytes))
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
        let failures_so_far = || unpoisoned(failures.lock());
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
        let path = search().map_err(|error| error.in_file(name))?;
        if let Some(found) = self.found {
            unpoisoned(found.lock()).push(path.clone());
        }
        Ok(path)
    }

    /// Reads a file that the user named, or that [`find`](Self::find) returned.
    pub fn read(&self, path: &Path) -> Result<Vec<u8>> {
        if self.found.is_some() && image::ImageFormat::from_path(path).is_ok() {
            return Err(Error::new(ErrorKind::Io, "a survey reads no images"));
        }
        let read = || -> Result<_> {
            self.progress.check()?;
            let length = path.metadata()?.len();
            check_limit(length, self.limits.file_bytes, "bytes in one file")?;
            self.expect_memory(length)?;
            files::read_regular(path, self.limits.file_bytes)
        };
        let bytes = read().map_err(|error| error.in_file(path))?;
        unpoisoned(self.files.lock()).insert(path.to_owned());
        Ok(bytes)
    }

    /// The warnings, and the files that were read.
    pub fn into_record(self) -> (Vec<String>, Vec<PathBuf>) {
        let warnings = unpoisoned(self.warnings.into_inner());
        let files = unpoisoned(self.files.into_inner());
        (warnings.into_iter().collect(), files.into_iter().collect())
    }
}

/// Runs a third-party decoder, and turns its panic into an error.
pub(super) fn contain<T>(decoder: &str, decode: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(decode))
        .unwrap_or_else(|_| Err(Error::malformed(format!("the {decoder} data is damaged"))))
}
