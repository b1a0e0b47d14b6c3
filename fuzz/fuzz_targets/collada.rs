#![no_main]

use rastile_fuzz::{check_model, loader};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| check_model(&loader(), bytes, "model.dae"));
