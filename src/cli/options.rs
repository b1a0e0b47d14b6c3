//! The command's options for the Python package. A flag that is added to the command reaches it
//! with no edit.

use std::ffi::OsString;
use std::fmt;

use clap::{Args, FromArgMatches};

use super::load_flags::LoadFlags;
use super::{Failure, render};
use crate::batch::Event;
use crate::load::Loader;
use crate::pool::Pool;
use crate::{Error, ErrorKind, Result};

/// The arguments of `rastile render`.
pub struct RenderOptions(Box<render::Arguments>);

/// The flags that `rastile render --help` lists under "Loading".
pub struct LoadOptions(LoadFlags);

impl RenderOptions {
    /// Reads what would follow `rastile render`.
    ///
    /// # Errors
    /// [`Unsupported`](ErrorKind::Unsupported) for an unknown flag, and otherwise
    /// [`Misuse`](ErrorKind::Misuse).
    pub fn parse(arguments: impl IntoIterator<Item: Into<OsString>>) -> Result<Self> {
        parse(arguments).map(Self)
    }

    /// Does what the command does, but tells `observe` of each model, and not the terminal or a
    /// report file.
    ///
    /// # Errors
    /// As for [`Batch::plan`](crate::batch::Batch::plan) and [`Plan::run`](crate::batch::Plan::run).
    pub fn run(&self, observe: impl Fn(Event) + Sync) -> Result<()> {
        self.0.run_for(Some(&observe)).map_err(|failure| match failure {
            Failure::Usage(error) | Failure::Input(error) => error,
            Failure::Reported => Error::new(ErrorKind::Io, "a folder could not be searched"),
        })
    }
}

impl LoadOptions {
    /// Reads the flags.
    ///
    /// # Errors
    /// As for [`RenderOptions::parse`].
    pub fn parse(arguments: impl IntoIterator<Item: Into<OsString>>) -> Result<Self> {
        parse(arguments).map(Self)
    }

    /// The loader that the command would use.
    pub fn loader<'a>(&self, pool: &'a Pool) -> Loader<'a> {
        self.0.loader(pool)
    }
}

fn parse<T: Args + FromArgMatches>(
    arguments: impl IntoIterator<Item: Into<OsString>>,
) -> Result<T> {
    let command = clap::Command::new("rastile").no_binary_name(true).disable_help_flag(true);
    let command = T::augment_args(command.args_override_self(true));
    let matches = command.try_get_matches_from(arguments.into_iter().map(Into::into));
    matches.and_then(|matches| T::from_arg_matches(&matches)).map_err(|error| {
        let is_unknown = error.kind() == clap::error::ErrorKind::UnknownArgument;
        // What follows the first paragraph is advice for a shell.
        let text = error.to_string();
        let first = text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
        let message = Vec::from_iter(first.lines().map(str::trim)).join(" ");
        Error::new(if is_unknown { ErrorKind::Unsupported } else { ErrorKind::Misuse }, message)
    })
}

impl fmt::Debug for RenderOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RenderOptions").finish_non_exhaustive()
    }
}

impl fmt::Debug for LoadOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LoadOptions").finish_non_exhaustive()
    }
}
