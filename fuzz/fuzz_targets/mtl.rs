//! The input is the material library of a sound model.
#![no_main]

use rastile::image::DynamicImage;
use rastile_fuzz::{check_model, loader};

const MODEL: &[u8] = include_bytes!("../../tests/meshes/seeds/rich.obj");

libfuzzer_sys::fuzz_target!(|library: &[u8]| {
    let folder = tempfile::tempdir().unwrap();
    DynamicImage::new_rgba8(3, 2).save(folder.path().join("map.png")).unwrap();
    std::fs::write(folder.path().join("rich.mtl"), library).unwrap();
    check_model(&loader().folder(folder.path()), MODEL, "model.obj");
});
