//! Opens models in a window. It takes the arguments of `rastile view`:
//!
//! `cargo run --example viewer -- helmet.gltf --skybox lake.hdr`

fn main() -> std::process::ExitCode {
    let command = ["rastile".into(), "view".into()];
    rastile::cli::main(command.into_iter().chain(std::env::args_os().skip(1)))
}
