//! OBJ, STL, PLY and 3MF, through the public loader.

mod loading;
mod mutation;
mod obj;
mod ply;
mod samples;
mod stl;
mod surfaces;
mod threemf;

use rastile::ErrorKind;
use rastile::glam::DVec3;
use rastile::load::{Limits, Loader};
use rastile::pool::{Pool, Progress};
use rastile::scene::{Scene, Topology};

use loading::{POOL, assert_refused, corners_of, load, per_corner, triangles, try_load};

fn corners(scene: &Scene, topology: Topology) -> Vec<DVec3> {
    corners_of(scene, topology, None)
}

#[test]
fn every_format_gives_the_same_triangles_at_any_thread_count() {
    // Large enough to be parsed in several pieces.
    let mesh = samples::terrain(120);
    let expected = mesh.triangles();
    for (name, bytes) in samples::in_every_format(&mesh) {
        let [one, three] = [1, 3].map(|threads| {
            let pool = Pool::new(threads).unwrap();
            Loader::new(&pool).up(rastile::load::Up::Y).model_from_bytes(&bytes, name).unwrap()
        });
        assert!(triangles(&one) == expected, "{name}");
        assert!(triangles(&three) == expected, "{name}");
        assert!(one.primitives()[0].normals() == three.primitives()[0].normals(), "{name}");
        assert!(one.vertex_count() < expected.len() as u64, "{name} shares too few vertices");
        assert_eq!(one.warnings(), [""; 0], "{name}");
    }
}

#[test]
fn every_format_keeps_to_the_triangle_limit() {
    for (name, bytes) in samples::in_every_format(&samples::terrain(4)) {
        let load_within = |triangles| {
            let mut limits = Limits::default();
            limits.triangles = triangles;
            Loader::new(&POOL).limits(limits).model_from_bytes(&bytes, name)
        };
        assert_eq!(load_within(32).unwrap().triangle_count(), 32);
        assert_eq!(load_within(31).unwrap_err().kind(), ErrorKind::Limit, "{name}");
    }
}

#[test]
fn every_format_can_be_cancelled() {
    let progress = Progress::default();
    progress.cancel();
    for (name, bytes) in samples::in_every_format(&samples::terrain(2)) {
        let result = Loader::new(&POOL).progress(progress.clone()).model_from_bytes(&bytes, name);
        assert_eq!(result.unwrap_err().kind(), ErrorKind::Cancelled, "{name}");
    }
}

#[test]
fn text_reads_the_same_however_it_was_saved() {
    let mesh = samples::terrain(3);
    for (name, text) in
        [("m.obj", mesh.obj()), ("m.stl", mesh.stl_text()), ("m.ply", mesh.ply_text())]
    {
        let utf16 = |order: fn(u16) -> [u8; 2]| {
            format!("\u{FEFF}{text}").encode_utf16().flat_map(order).collect::<Vec<_>>()
        };
        let savings = [
            text.replace('\n', "\r\n").into_bytes(),
            text.replace('\n', "\r").into_bytes(),
            text.replace('\n', "  \n\n\t").into_bytes(),
            text.replace(' ', " \t ").into_bytes(),
            text.replace('.', ",").into_bytes(),
            text.trim_end().into(),
            text.to_uppercase().into_bytes(),
            format!("\u{FEFF}{text}").into_bytes(),
            format!("\n\n{text}\x1A").into_bytes(),
            utf16(u16::to_le_bytes),
            utf16(u16::to_be_bytes),
        ];
        for (index, bytes) in savings.iter().enumerate() {
            assert_eq!(triangles(&load(name, bytes)), mesh.triangles(), "{name} {index}");
        }
    }
}
