//! Damaged files end in a sound scene or in an error that names them, and never in a panic.

use super::*;
use crate::loading::assert_sound;

const ROUNDS: usize = 1200;
const WORDS: [&str; 9] = ["0", "-1", "7", "4294967295", "1e308", "1e-320", "nan", " ", "\n"];

fn damage(bytes: &mut Vec<u8>, is_text: bool, random: &mut fastrand::Rng) {
    let start = random.usize(..=bytes.len());
    let end = bytes.len().min(start + random.usize(1..12));
    match random.u8(..8) {
        0 => bytes.truncate(start),
        1 => _ = bytes.drain(start..end),
        // Most other damage to text ends in its lexer, and a changed number goes further.
        2..7 if is_text => {
            let digit = bytes[start..].iter().position(u8::is_ascii_digit);
            let range = digit.map_or(start..start, |at| start + at..start + at + 1);
            bytes.splice(range, WORDS[random.usize(..WORDS.len())].bytes());
        }
        2 | 3 => bytes[start..end].fill([0, 0x7F, 0xFF][random.usize(..3)]),
        _ => bytes[start..end].iter_mut().take(1).for_each(|byte| *byte ^= 1 << random.u8(..8)),
    }
}

fn survives(name: &str, original: &[u8]) {
    let mut limits = Limits::default();
    limits.decompressed_bytes = 1 << 24;
    let loader = Loader::new(&POOL).limits(limits).confine(true);
    assert!(loader.model_from_bytes(original, name).unwrap().triangle_count() > 0);
    let mut random = fastrand::Rng::with_seed(19);
    for round in 0..ROUNDS {
        let mut bytes = original.to_vec();
        (0..=round % 3).for_each(|_| damage(&mut bytes, original.is_ascii(), &mut random));
        match loader.model_from_bytes(&bytes, name) {
            Ok(scene) => assert_sound(&scene),
            Err(error) => assert!(error.to_string().starts_with(name), "{error}"),
        }
    }
}

#[test]
fn damaged_off() {
    survives("m.off", include_bytes!("seeds/rich.off"));
}

#[test]
fn damaged_collada() {
    let text = include_bytes!("seeds/rich.dae");
    survives("m.dae", text);
    survives("m.zae", &samples::zipped(&[("m.dae", text)]));
}

#[test]
#[cfg(feature = "fbx")]
fn damaged_fbx() {
    survives("m.fbx", include_bytes!("seeds/rich.fbx"));
}

#[test]
#[cfg(feature = "usd")]
fn damaged_usd() {
    let text = include_str!("seeds/rich.usda");
    survives("m.usda", text.as_bytes());
    survives("m.usdc", &writers::usdc(text));
}
