//! Damaged files end in a sound scene or in an error that names them, and never in a panic.

use std::fs;
use std::io::Cursor;

use rastile::Result;
use rastile::image::{DynamicImage, ImageFormat};
use rastile::load::{Limits, Loader};
use rastile::scene::Scene;

use crate::loading::{POOL, assert_sound};
use crate::samples::{in_every_format, terrain, zipped};

const ROUNDS: usize = 1500;
const WORDS: [&str; 14] = [
    "0",
    "-1",
    "4294967295",
    "18446744073709551615",
    "1e308",
    "1e-320",
    "nan",
    "\n",
    " ",
    "\\\n",
    "/",
    "#",
    "\"",
    "\0",
];

const OBJ: &[u8] = include_bytes!("seeds/rich.obj");
const MTL: &[u8] = include_bytes!("seeds/rich.mtl");

/// Marsaglia's xorshift.
struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        (self.0 >> 11) as usize % bound
    }

    fn damage(&mut self, bytes: &mut Vec<u8>) {
        let start = self.below(bytes.len() + 1);
        let end = bytes.len().min(start + 1 + self.below(12));
        match self.below(8) {
            0 => bytes.truncate(start),
            1 => _ = bytes.drain(start..end),
            2 => bytes[start..end].fill([0, 0x7F, 0xFF][self.below(3)]),
            3 => {
                let (copy, to) = (bytes[start..end].to_vec(), self.below(bytes.len() + 1));
                bytes.splice(to..to, copy);
            }
            4 | 5 => {
                let digit = bytes[start..].iter().position(u8::is_ascii_digit);
                let range = digit.map_or(start..start, |at| start + at..start + at + 1);
                bytes.splice(range, WORDS[self.below(WORDS.len())].bytes());
            }
            _ => bytes[start..end].iter_mut().take(1).for_each(|byte| *byte ^= 1 << self.below(8)),
        }
    }
}

fn mutants(original: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    let mut random = Random(0x2545_F491_4F6C_DD1D);
    (0..ROUNDS).map(move |round| {
        let mut bytes = original.to_vec();
        (0..=round % 3).for_each(|_| random.damage(&mut bytes));
        bytes
    })
}

fn loader() -> Loader<'static> {
    let mut limits = Limits::default();
    limits.decompressed_bytes = 1 << 24;
    Loader::new(&POOL).limits(limits).confine(true)
}

#[track_caller]
fn assert_survives(result: Result<Scene>, name: &str) {
    match result {
        Ok(scene) => assert_sound(&scene),
        Err(error) => assert!(error.to_string().starts_with(name), "{error}"),
    }
}

#[test]
fn damaged_models() {
    let rich =
        [("rich.obj", OBJ.to_vec()), ("rich.ply", include_bytes!("seeds/rich.ply").to_vec())];
    for (name, original) in in_every_format(&terrain(2)).into_iter().chain(rich) {
        assert!(loader().model_from_bytes(&original, name).unwrap().triangle_count() > 0);
        mutants(&original)
            .for_each(|bytes| assert_survives(loader().model_from_bytes(&bytes, name), name));
    }
}

#[test]
fn damaged_xml_in_a_sound_archive() {
    let load =
        |xml: &[u8]| loader().model_from_bytes(&zipped(&[("3D/3dmodel.model", xml)]), "m.3mf");
    let original = include_bytes!("seeds/rich.model");
    // Two of its six triangles have gradients, and are cut into pieces.
    assert!(load(original).unwrap().triangle_count() > 6);
    mutants(original).for_each(|xml| assert_survives(load(&xml), "m.3mf"));
}

#[test]
fn damaged_materials_never_lose_the_model() {
    let folder = tempfile::tempdir().unwrap();
    DynamicImage::new_rgba8(3, 2).save(folder.path().join("map.png")).unwrap();
    for bytes in mutants(MTL) {
        fs::write(folder.path().join("rich.mtl"), bytes).unwrap();
        let scene = loader().folder(folder.path()).model_from_bytes(OBJ, "rich.obj").unwrap();
        assert_eq!(scene.triangle_count(), 5);
    }
}

#[test]
fn damaged_skies() {
    for (picture, format) in [
        (DynamicImage::new_rgb32f(16, 8), ImageFormat::Hdr),
        (DynamicImage::new_rgb32f(8, 4), ImageFormat::OpenExr),
        (DynamicImage::new_rgb8(8, 6), ImageFormat::Bmp),
    ] {
        let mut original = Cursor::new(Vec::new());
        picture.write_to(&mut original, format).unwrap();
        assert!(loader().sky_from_bytes(original.get_ref(), "sky").is_ok());
        for bytes in mutants(original.get_ref()).step_by(4) {
            let error = loader().sky_from_bytes(&bytes, "sky").err();
            assert!(error.is_none_or(|error| error.to_string().starts_with("sky: ")));
        }
    }
}
