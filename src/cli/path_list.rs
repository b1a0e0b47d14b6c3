//! A list of paths on standard input.

use std::io::{self, Read};
use std::path::PathBuf;

use super::console;
use crate::Result;

/// Takes text with a path on each line, or the bytes of paths as `find -print0` separates them.
pub(super) fn read() -> Result<Vec<PathBuf>> {
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes)?;
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    let mut paths: Vec<PathBuf> = if text.contains('\0') {
        bytes.split(|&byte| byte == 0).map(path_from_bytes).collect()
    } else {
        text.split(['\r', '\n']).map(PathBuf::from).collect()
    };
    paths.retain(|path| !path.as_os_str().is_empty());
    if paths.is_empty() {
        console::warning("the list on standard input is empty");
    }
    Ok(paths)
}

#[cfg(unix)]
fn path_from_bytes(bytes: &[u8]) -> PathBuf {
    <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into()
}

#[cfg(not(unix))]
fn path_from_bytes(bytes: &[u8]) -> PathBuf {
    String::from_utf8_lossy(bytes).into_owned().into()
}
