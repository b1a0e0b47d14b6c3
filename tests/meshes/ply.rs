use rastile::glam::{DVec3, Vec2, Vec3};
use rastile::image::RgbImage;
use rastile::load::Loader;
use rastile::scene::Topology;

use crate::samples::terrain;
use crate::{POOL, assert_refused, corners, load, per_corner, triangles};

/// A square, with more `header` lines and their `records`.
fn square(header: &str, records: &str) -> String {
    let vertices = "element vertex 4\nproperty float x\nproperty float y\nproperty float z";
    format!(
        "ply\nformat ascii 1.0\n{vertices}\n{header}\nend_header\n0 0 0\n1 0 0\n1 1 0\n0 1 0\n{records}\n"
    )
}

#[test]
fn every_number_type_is_read_in_both_byte_orders() {
    let numbers: [(&str, &[u8], f64); 10] = [
        ("char", &(-2_i8).to_le_bytes(), -2.0),
        ("uint8", &[200], 200.0),
        ("short", &(-300_i16).to_le_bytes(), -300.0),
        ("ushort", &40_000_u16.to_le_bytes(), 40e3),
        ("int32", &(-70_000_i32).to_le_bytes(), -70e3),
        ("uint", &4_000_000_000_u32.to_le_bytes(), 4e9),
        ("int64", &(-5_000_000_000_i64).to_le_bytes(), -5e9),
        ("uint64", &5_000_000_000_u64.to_le_bytes(), 5e9),
        ("float32", &1.5_f32.to_le_bytes(), 1.5),
        ("double", &0.1_f64.to_le_bytes(), 0.1),
    ];
    for (kind, little, value) in numbers {
        let big: Vec<_> = little.iter().rev().copied().collect();
        for (order, number) in [("little", little), ("big", &big)] {
            let properties =
                ["z", "other", "y", "x"].map(|name| format!("property {kind} {name}\n"));
            let header = format!("ply\nformat binary_{order}_endian 1.0\nelement vertex 1\n");
            let header = header + &properties.concat() + "end_header\r\n";
            let scene = load("m.ply", [header.as_bytes(), &number.repeat(4)].concat());
            assert_eq!(corners(&scene, Topology::Points), [DVec3::splat(value)], "{kind} {order}");
        }
    }
}

#[test]
fn vertices_carry_normals_colours_and_texture_coordinates() {
    for (kind, full) in [("uchar", 255), ("ushort", 65535), ("float", 1), ("float", 255)] {
        let floats =
            ["x", "y", "z", "nx", "ny", "nz", "s", "t"].map(|n| format!("property float {n}\n"));
        let colors = ["blue", "green", "red"].map(|name| format!("property {kind} {name}\n"));
        let (floats, colors) = (floats.concat(), colors.concat());
        let header = format!("ply\nformat ascii 1.0\nelement vertex 1\n{floats}{colors}end_header");
        let scene = load("m.ply", format!("{header}\n1 2 3 0 5 0 0.5 0.25 0 0 {full}\n"));
        let cloud = &scene.primitives()[0];
        assert_eq!((cloud.topology(), cloud.normals()), (Topology::Points, &[Vec3::Y][..]));
        assert_eq!(cloud.uvs(0), [Vec2::new(0.5, 0.75)]);
        assert_eq!(cloud.colors(), [[1.0, 0.0, 0.0, 1.0]], "{kind} {full}");
    }
}

#[test]
fn strips_edges_and_unknown_elements_are_read() {
    let header = "element camera 1\nproperty list uchar float lens\nBlender left this bare\n\
                  element tristrips 1\nproperty list int int vertex_indices\n\
                  element edge 1\nproperty int vertex1\nproperty int vertex2";
    let scene = load("m.ply", square(header, "2 35 1.4\n8 0 1 3 2 -1 0 1 2\n0 2"));
    let facing = triangles(&scene).into_iter().map(|[a, b, c]| (b - a).cross(c - a));
    assert!(facing.eq([DVec3::Z; 3]));
    assert_eq!(corners(&scene, Topology::Lines), [DVec3::ZERO, DVec3::new(1.0, 1.0, 0.0)]);
}

#[test]
fn faces_carry_colours() {
    let header = "element face 2\nproperty list uchar int vertex_index\n\
                  property uchar red\nproperty uchar green\nproperty uchar blue";
    let scene = load("m.ply", square(header, "3 0 1 2 255 0 0\n3 0 2 3 0 0 255"));
    let expected = [[[1.0, 0.0, 0.0, 1.0]; 3], [[0.0, 0.0, 1.0, 1.0]; 3]].concat();
    assert_eq!(per_corner(&scene, scene.primitives()[0].colors()), expected);
}

#[test]
fn faces_choose_among_textures() {
    let folder = tempfile::tempdir().unwrap();
    RgbImage::new(2, 1).save(folder.path().join("first map.png")).unwrap();
    RgbImage::new(3, 1).save(folder.path().join("second.png")).unwrap();
    let header = "comment TextureFile first map.png\ncomment TextureFile second.png\n\
                  element face 2\nproperty list uchar int vertex_indices\n\
                  property list uchar float texcoord\nproperty int texnumber";
    let text = square(header, "3 0 1 2 6 0 0 0 0 0 0 1\n3 0 2 3 6 0 1 1 1 1 0 0");
    let loader = Loader::new(&POOL).folder(folder.path());
    let scene = loader.model_from_bytes(text.as_bytes(), "m.ply").unwrap();
    assert_eq!(scene.texture_sizes(), [(2, 1), (3, 1)]);
    assert_eq!(scene.primitives()[0].uvs(0), [Vec2::ZERO, Vec2::X, Vec2::ONE]);
    assert_eq!(scene.primitives()[1].uvs(0), [Vec2::Y; 3]);
}

#[test]
fn faults_are_refused_with_their_place() {
    let text = terrain(1).ply_text();
    for (from, to, message) in [
        ("vertex 4", "vertex 4000000000", "cut short after 6 of 4000000000 vertex records"),
        ("face 2", "face 3", "cut short after 2 of 3 face records"),
        ("face 2", "face -2", "line 7: expected a count"),
        ("3 0 2 3", "3 0 2 4", "line 14: vertex 4 is out of range"),
        ("3 0 2 3", "3 0 2 -1", "line 14: vertex -1 is out of range"),
        ("3 0 2 3", "3 0 2", "line 14: expected a number"),
        ("3 0 2 3", "4e9 0 2 3", "line 14: 4000000000 cannot be the length of a list"),
        ("float x", "half x", "line 4: expected the name of a number type"),
        ("float x", "float w", "a vertex needs x and y"),
        ("ascii", "utf8", "line 2: expected `ascii`"),
        ("end_header\n", "", "line 9: expected `end_header`"),
    ] {
        assert_refused("m.ply", text.replace(from, to), message);
    }
    let bytes = terrain(1).ply_binary("little", u32::to_le_bytes);
    assert_refused("m.ply", &bytes[..bytes.len() - 1], "cut short after 1 of 2 face records");
    assert_refused("m.ply", &bytes[..bytes.len() - 30], "cut short after 3 of 4 vertex records");
}

#[test]
fn a_binary_file_may_start_with_a_byte_order_mark() {
    let mesh = terrain(1);
    let bytes = ["\u{FEFF}".as_bytes(), &mesh.ply_binary("little", u32::to_le_bytes)].concat();
    assert_eq!(triangles(&load("m.ply", bytes)), mesh.triangles());
}

#[test]
fn sixteen_bit_colours_that_never_pass_255_are_bytes() {
    let red = |records: &str| {
        let header = "ply\nformat ascii 1.0\nelement vertex 2\nproperty float x\nproperty float y\n\
                      property ushort red\nproperty ushort green\nproperty ushort blue\nend_header";
        load("m.ply", format!("{header}\n{records}\n")).primitives()[0].colors()[0]
    };
    assert_eq!(red("0 0 255 0 0\n1 1 9 9 255"), [1.0, 0.0, 0.0, 1.0]);
    assert!(red("0 0 255 0 0\n1 1 9 9 256")[0] < 0.001);
}

#[test]
fn compressed_splats_are_unpacked_by_their_chunks() {
    let splats = |chunks: &[&str], colors: &str| {
        let ranges = format!("min_x min_y min_z max_x max_y max_z {colors}");
        let ranges: String =
            ranges.split_whitespace().map(|name| format!("property float {name}\n")).collect();
        // The top of x and z and the bottom of y, in full red.
        let records = format!("{} 0 {}\n", 0xFFE0_07FF_u32, 0xFF00_0080_u32).repeat(257);
        format!(
            "ply\nformat ascii 1.0\nelement chunk {}\n{ranges}element vertex 257\n\
             property uint packed_position\nproperty uint packed_scale\n\
             property uint packed_color\nend_header\n{}\n{records}",
            chunks.len(),
            chunks.join("\n")
        )
    };
    let chunks = ["0 1 2 3 4 5 0 0 0 9 1 1", "-1 -1 -1 1 1 1 0 1 0 0 1 0"];
    let scene = load("m.ply", splats(&chunks, "min_r min_g min_b max_r max_g max_b"));
    let places = [DVec3::new(3.0, 1.0, 5.0), DVec3::new(1.0, -1.0, 1.0)];
    assert_eq!(corners(&scene, Topology::Points)[255..], places);
    assert_eq!(scene.primitives()[0].colors()[255..], [[1., 0., 0., 1.], [0., 1., 0., 1.]]);

    let older = load("m.ply", splats(&["0 0 0 1 1 1"; 2], ""));
    assert_eq!(older.primitives()[0].colors()[0], [1.0, 0.0, 0.0, 1.0]);
    assert_refused("m.ply", splats(&["0 0 0 1 1 1"], ""), "1 chunks cannot place 257");
}
