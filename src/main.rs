//! The `rastile` program.

fn main() -> std::process::ExitCode {
    rastile::cli::main(std::env::args_os())
}
