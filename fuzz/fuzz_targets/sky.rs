#![no_main]

use rastile_fuzz::loader;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| drop(loader().sky_from_bytes(bytes, "sky")));
