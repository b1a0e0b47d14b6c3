//! The input is the model's XML: a mutated archive would seldom get past its checksum.
#![no_main]

use std::io::{Cursor, Write};

use rastile_fuzz::{check_model, loader};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

libfuzzer_sys::fuzz_target!(|xml: &[u8]| {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    archive.start_file("3D/3dmodel.model", stored).unwrap();
    archive.write_all(xml).unwrap();
    check_model(&loader(), archive.finish().unwrap().get_ref(), "model.3mf");
});
