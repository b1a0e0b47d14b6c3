//! What the library logs as a warning, kept for Python's `warnings`.

use std::sync::Mutex;

use rastile::Result;

use crate::threads::lock;

struct Collector(Mutex<Vec<String>>);

static LOGGED: Collector = Collector(Mutex::new(Vec::new()));

/// The result of `work`, and the warnings that were logged meanwhile.
pub fn collecting<T>(work: impl FnOnce() -> Result<T>) -> Result<(T, Vec<String>)> {
    // Not on import, since the command has a logger of its own.
    if log::set_logger(&LOGGED).is_ok() {
        log::set_max_level(log::LevelFilter::Warn);
    }
    let result = work();
    let warnings = std::mem::take(&mut *lock(&LOGGED.0));
    Ok((result?, warnings))
}

impl log::Log for Collector {
    fn enabled(&self, metadata: &log::Metadata) -> bool {
        metadata.target().starts_with("rastile")
    }

    fn log(&self, record: &log::Record) {
        if self.enabled(record.metadata()) {
            lock(&self.0).push(record.args().to_string());
        }
    }

    fn flush(&self) {}
}
