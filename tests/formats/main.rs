//! FBX, COLLADA, USD and OFF, through the public loader.

mod collada;
#[cfg(feature = "usd")]
mod composition;
#[cfg(feature = "fbx")]
mod fbx;
#[path = "../meshes/loading.rs"]
mod loading;
mod mutation;
mod off;
#[path = "../meshes/samples.rs"]
#[allow(dead_code, reason = "the tests of other formats use more of it")]
mod samples;
#[cfg(feature = "usd")]
mod usd;
mod writers;

use std::io::Cursor;

use rastile::ErrorKind;
use rastile::glam::{DVec3, Vec2, Vec4};
use rastile::image::{ImageFormat, RgbaImage};
use rastile::load::{Limits, Loader, Up};
use rastile::pool::{Pool, Progress};
use rastile::scene::{Material, Scene, Topology};

use loading::{POOL, assert_refused, corners_of, load, per_corner, triangles};

/// Loads a model that has these files beside it.
#[track_caller]
fn load_with(name: &str, bytes: impl AsRef<[u8]>, files: &[(&str, &[u8])]) -> Scene {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, bytes)| std::fs::write(folder.path().join(name), bytes).unwrap());
    Loader::new(&POOL).folder(folder.path()).model_from_bytes(bytes.as_ref(), name).unwrap()
}

#[track_caller]
fn assert_warns(scene: &Scene, message: &str) {
    assert!(matches!(scene.warnings(), [one] if one.contains(message)), "{:?}", scene.warnings());
}

fn corners(scene: &Scene) -> Vec<DVec3> {
    corners_of(scene, Topology::Triangles, None)
}

#[track_caller]
fn assert_corners(scene: &Scene, seconds: Option<f64>, expected: &[[f64; 3]]) {
    let found = corners_of(scene, Topology::Triangles, seconds);
    let is_near = |(a, &b): (&DVec3, &[f64; 3])| a.distance(b.into()) < 1e-3;
    assert!(found.len() == expected.len() && found.iter().zip(expected).all(is_near), "{found:?}");
}

/// The sum of the triangles' areas, each along its normal.
fn area(scene: &Scene) -> DVec3 {
    triangles(scene).iter().map(|&[a, b, c]| (b - a).cross(c - a) / 2.0).sum()
}

/// The vertex colour at each corner of the first primitive.
fn colors(scene: &Scene) -> Vec<Vec4> {
    per_corner(scene, scene.primitives()[0].colors()).into_iter().map(Vec4::from).collect()
}

#[track_caller]
fn only_material(scene: &Scene) -> Material {
    assert_eq!(scene.materials().len(), 1);
    scene.materials().next().unwrap()
}

/// An image of one row.
fn png(pixels: &[[u8; 4]]) -> Vec<u8> {
    let image = RgbaImage::from_fn(pixels.len() as u32, 1, |x, _| pixels[x as usize].into());
    let mut bytes = Cursor::new(Vec::new());
    image.write_to(&mut bytes, ImageFormat::Png).unwrap();
    bytes.into_inner()
}

/// The `rich` seeds all hold one triangle, bound at twice its size. Its first corner has a morph
/// target at a quarter weight, and its second follows a joint at (1, 0, 0).
#[track_caller]
fn assert_is_rich(scene: &Scene) {
    assert_corners(scene, None, &[[0.0, 0.0, 2.0], [2.0, 0.0, 0.0], [0.0, 2.0, 0.0]]);
    assert_eq!(scene.animations()[0].duration(), 1.0);
    assert_eq!(scene.primitives()[0].uvs(0), [Vec2::new(0.25, 0.0); 3]);
    assert_eq!(scene.texture_sizes(), [(2, 1)]);
    assert_eq!(scene.camera_names().collect::<Vec<_>>(), ["front"]);
    assert_eq!(scene.warnings(), [""; 0]);
}

fn in_every_format(mesh: &samples::Mesh) -> impl Iterator<Item = (&'static str, Vec<u8>)> {
    writers::FILES.iter().map(|&(name, write)| (name, write(mesh)))
}

#[test]
fn every_format_gives_the_same_triangles_at_any_thread_count_under_any_name() {
    // Large enough to be parsed in several pieces.
    let mesh = samples::terrain(120);
    for (name, bytes) in in_every_format(&mesh) {
        assert!(Loader::is_model_path(name.to_uppercase()));
        for (threads, alias) in [(1, name), (3, "misnamed.obj")] {
            let pool = Pool::new(threads).unwrap();
            let scene = Loader::new(&pool).model_from_bytes(&bytes, alias).unwrap();
            assert!(corners(&scene) == mesh.triangles().as_flattened(), "{name}");
            assert!(scene.vertex_count() < 3 * scene.triangle_count(), "{name}");
            assert_eq!(scene.warnings(), [""; 0], "{name}");
        }
    }
}

#[test]
fn every_format_keeps_to_the_limits_and_can_be_cancelled() {
    let cancelled = Progress::default();
    cancelled.cancel();
    for (name, bytes) in in_every_format(&samples::terrain(4)) {
        let load_within = |triangles, unpacked| {
            let mut limits = Limits::default();
            (limits.triangles, limits.decompressed_bytes) = (triangles, unpacked);
            Loader::new(&POOL).limits(limits).model_from_bytes(&bytes, name)
        };
        assert_eq!(load_within(32, 1 << 22).unwrap().triangle_count(), 32);
        assert_eq!(load_within(31, 1 << 22).unwrap_err().kind(), ErrorKind::Limit, "{name}");
        if !name.ends_with(".off") {
            assert_eq!(load_within(32, 100).unwrap_err().kind(), ErrorKind::Limit, "{name}");
        }
        let result = Loader::new(&POOL).progress(cancelled.clone()).model_from_bytes(&bytes, name);
        assert_eq!(result.unwrap_err().kind(), ErrorKind::Cancelled, "{name}");
    }
}

#[test]
fn text_reads_the_same_however_it_was_saved() {
    let mesh = samples::terrain(3);
    let is_text = |name: &str| ["off", "dae", "fbx", "usda"].iter().any(|it| name.ends_with(it));
    for (name, bytes) in in_every_format(&mesh).filter(|(name, _)| is_text(name)) {
        let text = String::from_utf8(bytes).unwrap();
        let savings = [
            text.replace('\n', "\r\n").into_bytes(),
            text.replace('\n', "\r").into_bytes(),
            text.replace('\n', "  \n\n\t").into_bytes(),
            text.trim_end().into(),
            format!("\u{FEFF}{text}").into_bytes(),
            format!("\n\n{text}").into_bytes(),
            format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        ];
        for (index, bytes) in savings.iter().enumerate() {
            assert_eq!(
                corners(&load(name, bytes)),
                mesh.triangles().as_flattened(),
                "{name} {index}"
            );
        }
    }
}

#[test]
fn up_auto_follows_each_formats_custom_and_each_files_word() {
    let mesh = samples::terrain(2);
    let z_up = "<COLLADA><asset><up_axis>Z_UP</up_axis></asset>";
    let named = ("named.dae", writers::collada(&mesh).replace("<COLLADA>", z_up).into_bytes());
    let files = samples::in_every_format(&mesh).into_iter().chain(in_every_format(&mesh));
    for (name, bytes) in files.chain([named]) {
        let with = |up| corners(&Loader::new(&POOL).up(up).model_from_bytes(&bytes, name).unwrap());
        let is_z_up = [".stl", ".3mf", "named.dae"].iter().any(|end| name.ends_with(end));
        assert_eq!(with(Up::Auto), with(if is_z_up { Up::Z } else { Up::Y }), "{name}");
        assert_ne!(with(Up::Y), with(Up::Z), "{name}");
    }
}
