//! The `rastile` program. It needs the `cli` feature.

mod bench;
mod camera_flags;
mod console;
mod info;
mod load_flags;
mod look_flags;
pub(crate) mod options;
mod output_flags;
mod parse;
mod path_list;
mod render;
mod report_file;
mod setting_flags;
mod tally;
mod timings;
#[cfg(feature = "viewer")]
mod view;

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::Error;
use crate::pool::Pool;

/// Draws 3D models on the CPU: no GPU, GL or display is needed.
#[derive(Parser)]
#[command(name = "rastile", bin_name = "rastile", version, propagate_version = true)]
#[command(args_override_self = true, max_term_width = 100)]
struct Program {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Look at models in a window
    #[cfg(feature = "viewer")]
    View(Box<view::Arguments>),
    /// Write pictures, turntables and data sets
    Render(Box<render::Arguments>),
    /// Time the drawing of frames
    Bench(Box<bench::Arguments>),
    /// Say what a model holds
    Info(info::Arguments),
    /// Print a shell's completion script
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

/// Why a command did not succeed.
enum Failure {
    /// The arguments are wrong.
    Usage(Error),
    /// An input could not be read or an output written.
    Input(Error),
    /// The same, and the user has been told already.
    Reported,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Input(error)
    }
}

/// Runs the program on its arguments, of which the first is the program's own name.
///
/// The status is 0 on success, 1 if a file could not be read or written, and 2 for wrong usage.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    console::show_logged_warnings();
    let outcome = match Program::try_parse_from(arguments) {
        Ok(program) => program.command.run(),
        Err(message) => {
            // It may quote a file's name. There is nowhere left to report a failure to print.
            let lines = message
                .to_string()
                .lines()
                .map(|line| console::printable(line) + "\n")
                .collect::<String>();
            let _ = match message.use_stderr() {
                true => io::stderr().write_all(lines.as_bytes()),
                false => message.print(),
            };
            return ExitCode::from(if message.use_stderr() { 2 } else { 0 });
        }
    };
    if let Err(Failure::Usage(error) | Failure::Input(error)) = &outcome {
        console::error(error);
    }
    ExitCode::from(match outcome {
        Ok(()) => 0,
        Err(Failure::Input(_) | Failure::Reported) => 1,
        Err(Failure::Usage(_)) => 2,
    })
}

impl Command {
    fn run(self) -> Result<(), Failure> {
        match &self {
            #[cfg(feature = "viewer")]
            Self::View(arguments) => arguments.look.simd().make_default(),
            Self::Render(arguments) => arguments.look.simd().make_default(),
            Self::Bench(arguments) => arguments.look.simd().make_default(),
            Self::Info(_) | Self::Completions { .. } => {}
        }
        match self {
            #[cfg(feature = "viewer")]
            Self::View(arguments) => arguments.run(),
            Self::Render(arguments) => arguments.run(),
            Self::Bench(arguments) => arguments.run(),
            Self::Info(arguments) => arguments.run(),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Program::command(), "rastile", &mut script);
                Ok(console::print(String::from_utf8_lossy(&script))?)
            }
        }
    }
}

/// A pool of the given size, by default with a thread for each logical core.
fn pool(threads: Option<usize>) -> Result<Pool, Error> {
    let cores = || std::thread::available_parallelism().map_or(1, usize::from);
    Pool::new(threads.unwrap_or_else(|| cores().min(Pool::MAX_THREADS)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_flags_are_consistent() {
        Program::command().debug_assert();
    }
}
