//! Results on standard output, and messages on standard error.

use std::fmt::Display;
use std::io::{self, Write};

use crate::{Error, Result};

/// Prints a result. A reader that has seen enough, such as `head`, is no failure.
pub(super) fn print(text: impl Display) -> Result<()> {
    let mut stdout = io::stdout().lock();
    match writeln!(stdout, "{text}").and_then(|()| stdout.flush()) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::from(cause).in_file("standard output"))
        }
        _ => Ok(()),
    }
}

pub(super) fn error(message: impl Display) {
    tell("error", message);
}

pub(super) fn warning(message: impl Display) {
    tell("warning", message);
}

fn tell(severity: &str, message: impl Display) {
    // One write keeps the lines of several processes whole. If it fails there is nobody to tell.
    let _ = io::stderr().write_all(format!("{severity}: {}\n", printable(message)).as_bytes());
}

/// Escapes the control characters that a name inside a file might send to the terminal.
pub(super) fn printable(text: impl Display) -> String {
    let escape = |c: char| if c.is_control() { c.escape_default().to_string() } else { c.into() };
    text.to_string().chars().map(escape).collect()
}

/// Shows what the library logs as a warning, unless the caller has a logger of its own.
pub(super) fn show_logged_warnings() {
    if log::set_logger(&Warnings).is_ok() {
        log::set_max_level(log::LevelFilter::Warn);
    }
}

struct Warnings;

impl log::Log for Warnings {
    fn enabled(&self, metadata: &log::Metadata) -> bool {
        metadata.target().starts_with(env!("CARGO_CRATE_NAME"))
    }

    fn log(&self, record: &log::Record) {
        if self.enabled(record.metadata()) {
            warning(record.args());
        }
    }

    fn flush(&self) {}
}
