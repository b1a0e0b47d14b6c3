//! Makes the files in `assets/`, the same bytes on every x86-64 machine.
//!
//! Run it with `cargo run --example make_assets`, then build again to embed them.
#![allow(clippy::disallowed_types, reason = "the files are made once, and then stored")]

mod glb;
mod mesh;
mod paint;
mod pattern;
mod rocket;
mod skies;

use std::fs;
use std::path::Path;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result<()> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("assets");
    fs::write(folder.join("rocket.glb"), rocket::glb()?)?;
    skies::panorama(256, skies::studio).save(folder.join("studio.hdr"))?;
    skies::panorama(640, skies::outdoors).save(folder.join("outdoors.hdr"))?;
    Ok(())
}
