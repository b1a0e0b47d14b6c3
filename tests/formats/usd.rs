use std::f64::consts::PI;

use rastile::scene::{Map, Moment};

use super::*;
use crate::samples::zipped;

const RICH: &str = include_str!("seeds/rich.usda");
const TRIANGLE: &str = "point3f[] points = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]
    int[] faceVertexCounts = [3]
    int[] faceVertexIndices = [0, 1, 2]\n";
const SQUARE: &str = "point3f[] points = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)]
    int[] faceVertexCounts = [3, 3]
    int[] faceVertexIndices = [0, 1, 2, 0, 2, 3]\n";

/// In `body`, single quotes stand for double ones.
pub fn layer(body: &str) -> String {
    format!("#usda 1.0\n{}\n", body.replace('\'', "\""))
}

#[track_caller]
fn stage(body: &str) -> Scene {
    load("m.usda", layer(body))
}

fn part() -> String {
    layer(&format!("(defaultPrim = 'part')\ndef Mesh 'part' {{ {TRIANGLE} }}"))
}

#[test]
fn a_skeleton_and_a_blend_shape_play_from_time_zero_in_every_encoding() {
    let (image, binary) = (png(&[[9; 4], [255; 4]]), writers::usdc(RICH));
    let package = zipped(&[("in/m.usdc", &binary), ("in/my map.png", &image)]);
    let beside = |bytes| load_with("m.usd", bytes, &[("my map.png", &image)]);
    for scene in [beside(RICH.as_bytes()), beside(&binary), load("m.usdz", package)] {
        assert_is_rich(&scene);
        assert_corners(&scene, Some(1.0), &[[0.0, 0.0, 8.0], [1.0, 1.0, 0.0], [0.0, 2.0, 0.0]]);
        let material = only_material(&scene);
        assert_eq!(material.base_color, Vec4::new(1.0, 1.0, 0.5, 1.0));
        assert_eq!((material.metallic, material.roughness), (0.75, 0.5));
        let roughness = &material.textures[&Map::Roughness];
        assert_eq!(roughness.channel, Some(2));
        // The file's (1, 1) is scaled to (2, 3). Ours count down from the top.
        assert_eq!(roughness.transform.transform_point2(Vec2::X), Vec2::new(2.0, -2.0));
    }
    let bare = load("m.usda", RICH);
    assert_eq!(only_material(&bare).base_color, Vec4::new(0.1, 0.2, 0.3, 1.0));
    assert_warns(&bare, "my map.png");
}

#[test]
fn every_interpolation_of_a_primvar() {
    for (interpolation, reds) in [
        ("uniform", [0, 0, 0, 1, 1, 1]),
        ("vertex", [0, 1, 2, 0, 2, 3]),
        ("varying", [0, 1, 2, 0, 2, 3]),
        ("faceVarying", [0, 1, 2, 3, 4, 5]),
    ] {
        let values = (0..6)
            .map(|at| format!("({}, 0, 1)", f64::from(at) / 8.0))
            .collect::<Vec<_>>()
            .join(",");
        let color = format!(
            "color3f[] primvars:displayColor = [{values}] (interpolation = '{interpolation}')"
        );
        let scene = stage(&format!("def Mesh 'm' {{ {SQUARE} {color} }}"));
        assert_eq!(colors(&scene), reds.map(|red| Vec4::new(red as f32 / 8.0, 0.0, 1.0, 1.0)));
    }
    let inherited = stage(&format!(
        "def Xform 'x' {{ color3f[] primvars:displayColor = [(0.25, 0, 1)]
         def Mesh 'm' {{ {SQUARE} float[] primvars:displayOpacity = [0.5] }} }}"
    ));
    assert_eq!(only_material(&inherited).base_color, Vec4::new(0.25, 0.0, 1.0, 0.5));
}

#[test]
fn subsets_bindings_holes_and_handedness() {
    let material = |name| {
        format!(
            "def Material '{name}' {{ token outputs:surface.connect = </{name}/s.outputs:surface>\ndef Shader 's' {{}} }}\n"
        )
    };
    let names = |outer: &str| {
        let scene = stage(&format!(
            "{}{}def Xform 'x' {{ {outer}\ndef Mesh 'm' {{ {SQUARE}
             def GeomSubset 's' {{ int[] indices = [1]\nrel material:binding = </b> }} }} }}",
            material("a"),
            material("b")
        ));
        assert_eq!(scene.triangle_count(), 2);
        scene.material_names().collect::<String>()
    };
    assert_eq!(names("rel material:binding = </a>"), "ab");
    assert_eq!(
        names("rel material:binding = </a> (bindMaterialAs = 'strongerThanDescendants')"),
        "a"
    );
    let collection = "rel collection:c:includes = </x/m>\nrel material:binding:collection:c = [</x.collection:c>, </a>]";
    assert_eq!(names(collection), "ab");

    let scene = stage(&format!(
        "def Mesh 'm' {{ {SQUARE} int[] holeIndices = [0]\ntoken orientation = 'leftHanded' }}"
    ));
    assert_eq!(area(&scene), DVec3::Z * -0.5);
}

#[test]
fn the_basic_shapes_have_their_volumes_and_sizes() {
    for (kind, settings, volume, size) in [
        ("Cube", "double size = 3", 27.0, [3.0; 3]),
        ("Sphere", "", 4.0 * PI / 3.0, [2.0; 3]),
        ("Cylinder", "double height = 5\ntoken axis = 'X'", 5.0 * PI, [5.0, 2.0, 2.0]),
        ("Cone", "double height = 3\ntoken axis = 'Y'", PI, [2.0, 3.0, 2.0]),
        ("Capsule", "", PI / 4.0 + PI / 6.0, [1.0, 1.0, 2.0]),
        ("Plane", "double width = 4", 0.0, [4.0, 2.0, 0.0]),
    ] {
        let scene = stage(&format!("def {kind} 's' {{ {settings} }}"));
        let found: f64 =
            corners(&scene).as_chunks().0.iter().map(|&[a, b, c]| a.dot(b.cross(c)) / 6.0).sum();
        assert!((found - volume).abs() <= 0.01 * volume, "{kind} {found}");
        assert!(scene.bounds().size().abs_diff_eq(size.into(), 1e-6), "{kind}");
    }
}

#[test]
fn transforms_axes_and_units() {
    let scene = stage(&format!(
        "(upAxis = 'Z'\nmetersPerUnit = 0.5)\ndef Mesh 'm' {{ {TRIANGLE}
         float3 xformOp:translate:pivot = (1, 0, 0)
         float3 xformOp:rotateZYX = (90, 0, 90)
         token[] xformOpOrder = ['xformOp:translate:pivot', 'xformOp:rotateZYX', '!invert!xformOp:translate:pivot'] }}"
    ));
    assert_corners(&scene, None, &[[0.5, -0.5, 0.0], [0.5, 0.0, 0.0], [0.0, -0.5, 0.0]]);
}

#[test]
fn angles_points_and_visibility_change_in_time() {
    let at = |samples: &str, seconds| {
        let scene =
            stage(&format!("(timeCodesPerSecond = 4)\ndef Mesh 'm' {{ {TRIANGLE} {samples} }}"));
        (corners_of(&scene, Topology::Triangles, Some(seconds))[1] * 100.0).round() / 100.0
    };
    let spin = "float xformOp:rotateZ.timeSamples = { 4: 0, 8: 360 }\ntoken[] xformOpOrder = ['xformOp:rotateZ']";
    assert_eq!(at(spin, 0.25), DVec3::Y);
    let flow = "point3f[] points.timeSamples = { 0: [(0,0,0), (1,0,0), (0,1,0)], 4: [(0,0,0), (3,0,0), (0,1,0)] }";
    assert_eq!(at(flow, 0.5), DVec3::X * 2.0);
    let blink = "token visibility.timeSamples = { 0: 'inherited', 4: 'invisible' }";
    let scene = stage(&format!("(timeCodesPerSecond = 4)\ndef Mesh 'm' {{ {TRIANGLE} {blink} }}"));
    let is_gone = |at| scene.pose(Some(Moment::new(0, at)), &POOL).unwrap().bounds().is_empty();
    assert_eq!([is_gone(0.9), is_gone(1.0)], [false, true]);
    // It starts at the first frame, so its times stay those of the file.
    let slide = "double xformOp:translateX.timeSamples = { 0.25: 0, 4.25: 1.5, 8.25: 2 }
        token[] xformOpOrder = ['xformOp:translateX']";
    assert_eq!([at(slide, 0.5625).x, at(slide, 1.5625).x], [1.75, 2.75]);
}

#[test]
fn only_what_is_meant_to_be_rendered_is() {
    let shown = |(opening, setting): (&str, &str)| {
        stage(&format!("{opening} {{ {setting}\ndef Mesh 'm' {{ {TRIANGLE} }} }}")).triangle_count()
    };
    assert_eq!(shown(("def 'x'", "token purpose = 'render'")), 1);
    let hidden = [
        ("def 'x'", "token purpose = 'proxy'"),
        ("def 'x'", "token purpose = 'guide'"),
        ("def 'x'", "token visibility = 'invisible'"),
        ("def 'x' (active = false)", ""),
        ("class 'x'", ""),
        ("over 'x'", ""),
    ];
    assert_eq!(hidden.map(shown), [0; 6]);
    assert_warns(&stage("def Cube 'c' {}\ndef Volume 'a' {}\ndef Volume 'b' {}"), "Volume");
}

#[test]
fn instances_share_their_meshes() {
    let copy = |name, x| {
        format!("def Xform '{name}' (instanceable = true\nreferences = </kit>) {{
            double3 xformOp:translate = ({x}, 0, 0)\ntoken[] xformOpOrder = ['xformOp:translate'] }}\n")
    };
    let scene = stage(&format!(
        "class 'kit' {{ def Mesh 'm' {{ {TRIANGLE} }} }}\n{}{}",
        copy("a", 0),
        copy("b", 5)
    ));
    assert_eq!((scene.primitives().len(), corners(&scene)[3]), (1, DVec3::X * 5.0));

    let scene = stage(&format!(
        "def PointInstancer 'p' {{ rel prototypes = [</p/kit/m>]
         int[] protoIndices = [0, 0, 0]\nint64[] invisibleIds = [0]
         point3f[] positions = [(0, 0, 0), (0, 0, 1), (0, 0, 2)]
         float3[] scales = [(1, 1, 1), (1, 1, 1), (3, 3, 3)]
         over 'kit' {{ def Mesh 'm' {{ {TRIANGLE} double3 xformOp:translate = (1, 0, 0)
         token[] xformOpOrder = ['xformOp:translate'] }} }} }}"
    ));
    assert_eq!((scene.primitives().len(), scene.triangle_count()), (1, 2));
    assert_eq!(
        [corners(&scene)[0], corners(&scene)[3]],
        [DVec3::new(1.0, 0.0, 1.0), DVec3::new(3.0, 0.0, 2.0)]
    );
}

#[test]
fn references_payloads_and_sublayers_are_found_on_disk_and_in_packages() {
    let root = layer(
        "(subLayers = [@part.usda@])\ndef 'a' (references = @./part.usda@) {}
         def 'b' (payload = @kit.usdz@) {}\ndef 'c' (references = @kit.usdz[deep/part.usda]@) {}",
    );
    let top = layer("(defaultPrim = 'top')\ndef 'top' (references = @./deep/part.usda@) {}");
    let kit = zipped(&[("top.usda", top.as_bytes()), ("deep/part.usda", part().as_bytes())]);
    let part = part();
    let files = [("m.usda", root.as_bytes()), ("part.usda", part.as_bytes()), ("kit.usdz", &kit)];
    for scene in [load_with("m.usda", &root, &files), load("m.usdz", zipped(&files))] {
        assert_eq!((scene.triangle_count(), scene.warnings()), (4, &[][..]));
    }
}

#[test]
fn confinement_holds_for_references() {
    let folder = tempfile::tempdir().unwrap();
    let (outside, model) = (folder.path().join("part.usda"), folder.path().join("in/m.usda"));
    std::fs::create_dir(model.parent().unwrap()).unwrap();
    std::fs::write(&outside, part()).unwrap();
    std::fs::write(&model, layer("def Cube 'c' {}\ndef 'a' (references = @../part.usda@) {}"))
        .unwrap();
    let [free, confined] =
        [false, true].map(|it| Loader::new(&POOL).confine(it).model(&model).unwrap());
    assert_eq!((free.triangle_count(), free.files().len(), confined.triangle_count()), (13, 2, 12));
    assert_warns(&confined, "part.usda: no such file inside the model's folder");
}

#[test]
fn a_cycle_is_an_error() {
    let to = |other| {
        layer(&format!("(defaultPrim = 'p')\ndef 'p' (references = @./{other}.usda@) {{}}"))
    };
    let under = |other| layer(&format!("(subLayers = [@{other}.usda@])"));
    for [a, b] in [[to("b"), to("a")], [under("b"), under("a")]] {
        assert_refused(
            "m.usdz",
            zipped(&[("a.usda", a.as_bytes()), ("b.usda", b.as_bytes())]),
            "cycle",
        );
    }
    assert_refused("m.usda", layer("def 'a' { def 'b' (references = </a>) {} }"), "cycle");
    let itself = "def PointInstancer 'p' { rel prototypes = </p>\nint[] protoIndices = [0] }";
    assert_refused("m.usda", layer(itself), "levels of prims");
}

#[test]
fn nesting_cannot_overflow_the_stack() {
    let nested = |depth| {
        layer(&format!("{}def Cube 'c' {{}}{}", "def 'a' {\n".repeat(depth), "}".repeat(depth)))
    };
    assert_eq!(load("m.usda", nested(120)).triangle_count(), 12);
    assert_refused("m.usda", nested(100_000), "levels of brackets");
    let chain: String =
        (0..300).map(|at| format!("def 'p{at}' (references = </p{}/c>) {{}}\n", at + 1)).collect();
    assert_refused("m.usda", layer(&chain), "levels of references");
}

#[test]
fn damage_is_refused_with_its_place() {
    assert_refused("m.usda", layer("def Mesh 'm' {\nint[] a = [1, }"), "line 3");
    assert_refused(
        "m.usda",
        layer(&format!("def Mesh 'm' {{ {} }}", TRIANGLE.replace("1, 2]", "1, 3]"))),
        "/m: vertex index 3",
    );
    assert_refused("m.usda", RICH.replace("</paint/place.", "</pain}/place."), "is no path");
    let binary = writers::usdc(RICH);
    assert_refused("m.usdc", &binary[..binary.len() / 2], "damaged or cut short");
}
