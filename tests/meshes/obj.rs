use std::fs;

use rastile::glam::{DVec3, Vec2, Vec3};
use rastile::load::Loader;
use rastile::scene::Topology;

use crate::{POOL, assert_refused, corners, load, per_corner, samples, triangles};

const THREE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";

#[test]
fn corners_take_their_own_normals_and_texture_coordinates() {
    let text = "vt 0.25 0\nvt 1 0.75\nvn 0 0 2\nvn 0 3 0\nf 1/2/1 2/1/2 3/-1/-2 # a face\n";
    let scene = load("m.obj", format!("{THREE}{text}"));
    let primitive = &scene.primitives()[0];
    assert_eq!(per_corner(&scene, primitive.normals()), [Vec3::Z, Vec3::Y, Vec3::Z]);
    let (first, second) = (Vec2::new(0.25, 1.0), Vec2::new(1.0, 0.25));
    assert_eq!(per_corner(&scene, primitive.uvs(0)), [second, first, second]);
}

#[test]
fn odd_but_clear_faces_are_read() {
    for face in ["f 1// 2// 3//", "f 1/1/1 2/2/2 3/3/3", "f -3 +2 3", "f 1 \\\n 2\\\r\n3"] {
        let scene = load("m.obj", format!("{THREE}{face}"));
        assert_eq!(triangles(&scene), [[DVec3::ZERO, DVec3::X, DVec3::Y]], "{face}");
    }
    assert_eq!(load("m.obj", format!("f 1 2 3\n{THREE}")).triangle_count(), 1);
}

#[test]
fn relative_indices_and_materials_carry_across_pieces() {
    let mesh = samples::terrain(90);
    let mut text = String::from("usemtl first\n");
    for (index, corners) in mesh.triangles().into_iter().enumerate() {
        text.extend(corners.map(|p| format!("v {} {} {}\n", p.x, p.y, p.z)));
        text += if index == 10_000 { "usemtl second\nf -3 -2 -1\n" } else { "f -3 -2 -1\n" };
    }
    let scene = load("m.obj", text);
    assert!(triangles(&scene) == mesh.triangles());
    assert!(scene.material_names().eq(["first", "second"]));
    assert_eq!(scene.primitives()[0].indices().len(), 30_000);
}

#[test]
fn lines_points_and_bare_vertices_are_drawn() {
    let scene = load("m.obj", format!("{THREE}l 1 2 3\np 3 1\n"));
    assert_eq!(corners(&scene, Topology::Lines), [DVec3::ZERO, DVec3::X, DVec3::X, DVec3::Y]);
    assert_eq!(corners(&scene, Topology::Points), [DVec3::Y, DVec3::ZERO]);

    let cloud = load("m.obj", "vn 0 1 0\nv 1 2 3\nvn 1 0 0\nv 4 5 6\n");
    assert_eq!(
        corners(&cloud, Topology::Points),
        [[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]].map(DVec3::from)
    );
    assert_eq!(cloud.primitives()[0].normals(), [Vec3::Y, Vec3::X]);
}

#[test]
fn vertex_colours_are_srgb_at_either_scale() {
    for (full, fifth) in [(1.0, 0.2), (255.0, 51.0)] {
        let scene =
            load("m.obj", format!("v 0 0 0 0.5\nv 1 0 0 {full} {fifth} 0\nv 0 1 0\nf 1 2 3"));
        let [first, [red, green, blue, alpha], last] = *scene.primitives()[0].colors() else {
            panic!("three colours were expected");
        };
        assert_eq!([first, last, [red, alpha, 1.0 - blue, 1.0]], [[1.0; 4]; 3]);
        assert!((green - 0.0331).abs() < 1e-4);
    }
}

#[test]
fn objects_are_named_by_o_or_else_by_g() {
    let groups = format!("{THREE}g left wing\nf 1 2 3\ng tail\nf 1 2 3\ng left wing\nf 3 2 1\n");
    assert!(load("m.obj", &groups).object_names().eq(["left wing", "tail"]));
    assert!(load("m.obj", format!("o plane\n{groups}")).object_names().eq(["plane"]));
}

#[test]
fn faults_are_refused_with_their_line() {
    for (rest, message) in [
        ("f 1 2 4\n", "line 4: vertex 4 is out of range"),
        ("f 0 1 2\n", "line 4: vertex 0 is out of range"),
        ("\r\n\rf 1 2 -4\n", "line 6: vertex -4 is out of range"),
        ("f 1 2 99999999999999999999999\n", "out of range"),
        ("vt 0 0\nf 1/2 2/1 3/1\n", "line 5: texture coordinate 2 is out of range"),
        ("f 1 2 x\n", "line 4: expected a vertex number, found \"x\""),
        ("v 1 two 3\nf 1 2 4\n", "line 4: expected a number, found \"two\""),
        ("f 1 2 3\nf 1 2", "line 5: the file is cut short"),
        ("v 1 2", "line 4: the file is cut short"),
        ("v 1 2 3 \\\nv 1 2 3\nf 1 2 5\n", "backslash"),
    ] {
        assert_refused("m.obj", format!("{THREE}{rest}"), message);
    }
    assert_refused("m.obj", "Dear reader,\n", "no vertices");
}

#[test]
fn harmless_faults_are_warnings() {
    for (rest, warning) in [
        ("v 1 2 3.1+e2\n", "line 5: expected a number"),
        ("f 1 2\n", "fewer than three corners"),
        ("surf 0 1 0 1 1 2 3\n", "free-form"),
    ] {
        let scene = load("m.obj", format!("{THREE}f 1 2 3\n{rest}"));
        assert_eq!(scene.triangle_count(), 1);
        assert!(matches!(scene.warnings(), [only] if only.contains(warning)), "{rest}");
    }
}

#[test]
fn libraries_are_found_as_people_name_them() {
    for (statement, file) in [
        ("mtllib my paints.mtl", "my paints.mtl"),
        ("mtllib \"my paints.mtl\"", "my paints.mtl"),
        ("mtllib other.mtl my\\ paints.mtl", "my paints.mtl"),
        ("mtllib C:\\work\\Paints.MTL", "paints.mtl"),
        ("mtllib before renaming.mtl", "m.mtl"),
        ("", "m.mtl"),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let model = folder.path().join("m.obj");
        fs::write(&model, format!("{THREE}usemtl Red Paint\nf 1 2 3\n{statement}\n")).unwrap();
        fs::write(folder.path().join(file), "newmtl red paint\nKd 1 0 0\n").unwrap();
        let scene = Loader::new(&POOL).model(&model).unwrap();
        assert_eq!(scene.warnings(), [""; 0], "{statement}");
        // Where case does not count, the file opens under the name that the model gives.
        let real = |paths: &[_]| Vec::from_iter(paths.iter().flat_map(fs::canonicalize));
        assert_eq!(real(scene.files()), real(&[model, folder.path().join(file)]));
    }
}

#[test]
fn a_missing_library_is_one_warning() {
    let scene =
        load("m.obj", format!("mtllib lost.mtl\n{THREE}usemtl a\nf 1 2 3\nusemtl b\nf 1 2 3"));
    assert!(matches!(scene.warnings(), [only] if only.contains("lost.mtl")));
    assert!(scene.material_names().eq(["a", "b"]));
}

#[test]
fn a_latin_1_name_finds_its_file_unless_two_fit() {
    let folder = tempfile::tempdir().unwrap();
    let model = [b"mtllib fa\xE7ade.mtl\nusemtl b\xE9ton\nf 1 2 3\n", THREE.as_bytes()].concat();
    let warnings_after_adding = |file: &str| {
        fs::write(folder.path().join(file), b"newmtl b\xE9ton\n").unwrap();
        let loader = Loader::new(&POOL).folder(folder.path());
        loader.model_from_bytes(&model, "m.obj").unwrap().warnings().len()
    };
    assert_eq!(["faade.mtl", "façade.mtl", "fañade.mtl"].map(warnings_after_adding), [1, 0, 1]);
}

#[test]
fn material_names_that_differ_only_in_lost_letters_get_a_warning() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("m.mtl"), b"newmtl \xE9\nnewmtl \xE8\n").unwrap();
    let model = [b"mtllib m.mtl\nusemtl \xE8\nf 1 2 3\n", THREE.as_bytes()].concat();
    let scene = Loader::new(&POOL).folder(folder.path()).model_from_bytes(&model, "m.obj").unwrap();
    assert!(matches!(scene.warnings(), [only] if only.contains("UTF-8")));
}
