//! Opens a report that other processes may be writing too.
//!
//! Every process appends whole lines, and holds a shared lock while it runs. Old lines are removed
//! only by a process that finds itself alone, and never those of the other shards of its batch.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Write};
use std::path::Path;

use serde_json::Value;

use crate::batch::Shard;

pub(super) fn open(path: &Path, shard: Shard) -> io::Result<Box<dyn Write + Send>> {
    if path == "-" {
        return Ok(Box::new(io::stdout()));
    }
    if path.exists() && !path.is_file() {
        return Ok(Box::new(File::create(path)?));
    }
    fs::create_dir_all(path.parent().unwrap_or(Path::new("")))?;
    let mut file = File::options().read(true).append(true).create(true).open(path)?;
    // Windows enforces its locks, and a shared one would keep everyone from writing.
    let no_locks = TryLockError::Error(io::ErrorKind::Unsupported.into());
    match if cfg!(windows) { Err(no_locks) } else { file.try_lock() } {
        Ok(()) => {
            start_anew(&mut file, path, shard)?;
            file.unlock()?;
            file.lock_shared()?;
        }
        Err(TryLockError::WouldBlock) => file.lock_shared()?,
        // Without locks, a shard cannot know that it is alone.
        Err(TryLockError::Error(_)) if shard != Shard::ALL => {}
        Err(TryLockError::Error(_)) => start_anew(&mut file, path, shard)?,
    }
    Ok(Box::new(file))
}

fn start_anew(file: &mut File, path: &Path, shard: Shard) -> io::Result<()> {
    let mut before = Vec::new();
    file.read_to_end(&mut before)?;
    let is_from_sibling = |line: &&[u8]| {
        let record: Value = serde_json::from_slice(line).unwrap_or_default();
        let writer = record["shard"].as_str().and_then(|text| text.parse().ok());
        line.ends_with(b"\n") && writer.is_some_and(|writer| shard.is_sibling_of(writer))
    };
    let kept =
        Vec::from_iter(before.split_inclusive(|&byte| byte == b'\n').filter(is_from_sibling))
            .concat();
    // Through a second handle, since Windows cannot shorten a file that is open for appending.
    if kept.len() < before.len() {
        File::options().write(true).open(path)?.set_len(0)?;
        file.write_all(&kept)?;
    }
    Ok(())
}
