//! USD whose composition would never end, and large scenes that must not be mistaken for it.

use super::*;
use crate::samples::zipped;
use crate::usd::layer;

const DEPTH: &str = "levels of references, classes and variants exceed the limit of 64";
const STEPS: &str = "steps to compose its references, classes and variants exceed the limit";
const CUBE: &str = "def Cube 'cube' {}";

/// The lines that `line` makes of each number below `count`, and of the next number.
fn lines(count: usize, line: impl Fn(usize, usize) -> String) -> String {
    (0..count).map(|at| line(at, at + 1) + "\n").collect()
}

/// A package of `0.usda`, `1.usda` and so on, whose first is the model.
fn package(bodies: impl IntoIterator<Item = String>) -> Vec<u8> {
    let files: Vec<_> =
        (0..).zip(bodies).map(|(at, body)| (format!("{at}.usda"), layer(&body))).collect();
    zipped(&files.iter().map(|(name, text)| (&name[..], text.as_bytes())).collect::<Vec<_>>())
}

#[track_caller]
fn assert_body_refused(body: &str, message: &str) {
    assert_refused("m.usda", layer(body), message);
    assert_refused("m.usdc", writers::usdc(&layer(body)), message);
}

#[track_caller]
fn cubes(bodies: impl IntoIterator<Item = String>) -> u64 {
    let scene = load("m.usdz", package(bodies));
    assert_eq!(scene.warnings(), [""; 0]);
    scene.triangle_count() / 12
}

#[test]
fn a_long_chain_is_refused_and_is_not_called_a_cycle() {
    for arc in ["references", "payload", "inherits", "specializes"] {
        let chain = |links| {
            let chain = lines(links, |at, next| format!("def 'p{at}' ({arc} = </p{next}>) {{}}"));
            format!("{chain} over 'p{links}' {{ {CUBE} }}")
        };
        assert_eq!(cubes([chain(64)]), 64);
        assert_body_refused(&chain(65), &format!("/p0: 65 {DEPTH}"));
        assert_body_refused(&chain(300), DEPTH);
    }
}

#[test]
fn arcs_that_double_at_each_level_are_refused() {
    for arc in ["references", "payload", "inherits", "specializes"] {
        let doubling = |levels| {
            let level = lines(levels, |at, next| {
                let arcs = format!("({arc} = [</a{next}>, </b{next}>])");
                format!("over 'a{at}' {arcs} {{}}\nover 'b{at}' {arcs} {{}}")
            });
            format!("def 'top' (references = </a0>) {{}}\n{level} over 'a{levels}' {{ {CUBE} }}")
        };
        assert_eq!(cubes([doubling(5)]), 1);
        assert_body_refused(&doubling(40), STEPS);
    }
    // Each class is implied again at every level above it.
    let classes = lines(32, |at, next| format!("def 'p{at}' (inherits = </p{next}/c>) {{}}"));
    assert_body_refused(&classes, STEPS);
}

#[test]
fn files_that_each_bring_in_the_next_twice_are_refused() {
    let files =
        |body: &str| package((1..40).map(|next| body.replace("NEXT", &format!("{next}.usda"))));
    for body in [
        "def 'p' (references = @NEXT@</p>\npayload = @NEXT@</p>) {}",
        "(defaultPrim = 'p')\ndef 'p' (references = [@NEXT@, @NEXT@ (offset = 1)]) {}",
        // Through an ancestor's arc, and through the selected variant.
        "def 'p' (references = @NEXT@</q>) { def 'c' (references = @NEXT@</p/c>) {} }
         def 'q' { def 'c' (references = [@NEXT@</p/c>, @NEXT@</q/c>]) {} }",
        "def 'p' (variants = { string v = 'x' }) { variantSet 'v' = {
         'x' (references = @NEXT@</p>\npayload = @NEXT@</p>) {} } }",
        "def 'p' (references = @`'NEXT'`@</p>\npayload = @`'NEXT'`@</p>) {}",
    ] {
        assert_refused("m.usdz", files(body), STEPS);
    }
    for body in ["(subLayers = [@NEXT@, @./NEXT@])", "(subLayers = [@NEXT/.@, @./NEXT/.@])"] {
        assert_refused("m.usdz", files(body), "sublayers, counting repeats, exceed the limit");
    }
}

#[test]
fn a_layer_cannot_be_reached_by_the_name_that_openusd_has_for_it() {
    assert_body_refused("def 'p' (references = @/layer/0.usd@</q>) {}", "is reserved");
    assert_body_refused("(subLayers = [@/layer/./1.usd@])", "is reserved");
}

#[test]
fn copies_that_double_at_each_level_are_refused() {
    let files = |count| {
        let level = |next| {
            let part = |name| format!("def '{name}' (references = @{next}.usda@</p>) {{}}");
            format!("def 'p' {{ {}\n{} }}", part("a"), part("b"))
        };
        (1..=count).map(level).chain([format!("def 'p' {{ {CUBE} }}")])
    };
    assert_eq!(cubes(files(5)), 1 << 5);
    assert_refused("m.usdz", package(files(20)), "copies that are not instanceable exceed");
}

#[test]
fn arcs_are_found_among_arrays_and_in_names_that_look_like_them() {
    let model = "def Mesh 'm' { point3f[] points.timeSamples = { 1: [(0, -1, 2e+3)] } # [1
        int[] faceVertexCounts = [] }\ndef 'p' (references = @a[1].usda@</p>) {}";
    let chain = lines(300, |at, next| format!("def 'p{at}' (references = </p{next}>) {{}}"));
    let [model, part] = [model, &format!("def 'p' (references = </p0>) {{}}\n{chain}")].map(layer);
    let files = [("m.usda", model.as_bytes()), ("a[1].usda", part.as_bytes())];
    assert_refused("m.usdz", zipped(&files), &format!("/p: 65 {DEPTH}"));
}

#[test]
fn relocations_count_as_arcs() {
    let moves = lines(300, |at, next| format!("</p/c{next}>: </p/c{at}>,"));
    assert_body_refused(&format!("(relocates = {{ {moves} }})\ndef 'p' {{}}"), DEPTH);
    let moved = "(relocates = { </p/cube>: </p/box> })\ndef 'p' (references = @1.usda@</q>) {}";
    assert_eq!(cubes([moved.into(), format!("def 'q' {{ {CUBE} }}")]), 1);
}

#[test]
fn variants_count_only_where_they_are_selected() {
    let choose = |choice| {
        format!(
            "def 'p' (variants = {{ string v = '{choice}' }}) {{ variantSet 'v' = {{
             'sound' {{ {CUBE} }}\n'endless' (references = </p>) {{}} }} }}"
        )
    };
    assert_eq!(cubes([choose("sound")]), 1);
    assert_body_refused(&choose("endless"), "cycle");

    let sets = lines(1000, |at, _| format!("variantSet 'v{at}' = {{ 'x' {{}} }}"));
    assert_body_refused(&format!("def 'p' {{ {sets} }}"), STEPS);
}

#[test]
fn cycles_of_classes_are_errors() {
    let siblings = "def 'p' { def 'a' (inherits = </p/b>) {}\ndef 'b' (inherits = </p/a>) {}
        def 'c' (inherits = </p/a>) {} }";
    assert_body_refused(siblings, "/p/a: its classes form a cycle");
    let inside = "def 'p' (references = </q>) { def 'a' {} }\nover 'q' (inherits = </p/c>) {}";
    assert_body_refused(inside, "cycle");
    // Through the reference, the class is another name for the prim that inherits from it.
    let renamed = "def 'p' (references = </q>) { def 'a' (inherits = </q/a>) { def 'b' {} } }";
    assert_body_refused(renamed, "/p/a: its classes form a cycle");
    let reached = "def 'p' (references = </q/a/b>) {}\nover 'q' (references = </q/c>) {}";
    assert_body_refused(reached, "/p: its references form a cycle");
    // Neither asset has a cycle until both are on one prim.
    let asset = |from, to| format!("def 'q' {{ def '{from}' (inherits = </q/{to}>) {{}} }}");
    let both = "def 'p' (references = [@1.usda@</q>, @2.usda@</q>]) {}".into();
    assert_refused("m.usdz", package([both, asset("a", "b"), asset("b", "a")]), "cycle");
}

#[test]
fn templates_of_clips_and_expression_variables_are_bounded() {
    for [start, end, stride] in [[0.0, 1e12, 1.0], [1.0, 1.0, 1e-30], [1e30, 1e30, 1.0]] {
        let body = format!(
            "def Cube 'c' (clips = {{ dictionary default = {{ string templateAssetPath = 'c.#.usda'
             double templateStartTime = {start:e}\ndouble templateEndTime = {end:e}
             double templateStride = {stride:e} }} }}) {{}}"
        );
        assert_body_refused(&body, "value clips in a template");
    }
    let variables = |levels, mentions| {
        let variables = lines(levels, |at, next| {
            format!("string V{at} = '`\\'{}\\'`'", format!("${{V{next}}}").repeat(mentions))
        });
        format!(
            "(expressionVariables = {{ {variables} }})\ndef 'p' (references = @`${{V0}}`@) {{}}"
        )
    };
    assert_refused("m.usda", layer(&variables(1000, 1)), "levels of expression variables");
    assert_refused("m.usda", layer(&variables(7, 100)), "bytes in an expression variable");
}

#[test]
fn a_set_of_many_assets_with_many_variants_opens() {
    let set = lines(300, |at, _| {
        format!(
            "def 'a{at}' (instanceable = true\nreferences = @1.usda@
             variants = {{ string model = 'm{}' }}) {{}}",
            at % 3
        )
    });
    let models = lines(5000, |at, _| format!("'m{at}' (payload = @2.usda@</geo>) {{}}"));
    let asset = format!(
        "(defaultPrim = 'a')\nclass 'classes' {{ class 'a' {{}} }}
         def 'a' (inherits = </classes/a>) {{ variantSet 'model' = {{ {models} }} }}"
    );
    let geometry = format!(
        "def 'geo' {{ class 'base' {{ {CUBE} }}\ndef 'part' (specializes = </geo/base>) {{}} }}"
    );
    assert_eq!(cubes([set, asset, geometry]), 300);
}

#[test]
fn thousands_of_references_open() {
    let asset = || format!("(defaultPrim = 'a')\ndef 'a' {{ {CUBE} }}");
    let side_by_side = lines(5000, |at, _| format!("def 'p{at}' (references = @1.usda@) {{}}"));
    assert_eq!(cubes([side_by_side, asset()]), 5000);

    // Each cube is composed through all the references, so only every hundredth brings one.
    let parts = lines(1000, |at, _| match at % 100 {
        99 => format!("over 'p{at}' {{ def Cube 'c{at}' {{}} }}"),
        _ => format!("over 'p{at}' {{}}"),
    });
    let arcs = lines(1000, |at, _| format!("</p{at}>,"));
    assert_eq!(cubes([format!("def 'all' (references = [{arcs}]) {{}}\n{parts}")]), 10);
}

#[test]
fn a_prim_counts_as_memory_once_for_each_arc_above_it() {
    let mut limits = Limits::default();
    limits.decompressed_bytes = 1 << 22;
    let load_with_arcs = |count| {
        let arcs = lines(count, |at, _| format!("</p{at}>,"));
        let parts = lines(100, |at, _| format!("over 'p{at}' {{}}"));
        let cubes = lines(100, |at, _| format!("def Cube 'c{at}' {{}}"));
        let text = layer(&format!("def 'all' (references = [{arcs}]) {{ {cubes} }}\n{parts}"));
        Loader::new(&POOL).limits(limits.clone()).model_from_bytes(text.as_bytes(), "m.usda")
    };
    assert_eq!(load_with_arcs(1).unwrap().triangle_count(), 1200);
    assert_eq!(load_with_arcs(100).unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn instances_share_meshes_wherever_they_stand_and_only_if_they_are_alike() {
    let kit = "(defaultPrim = 'kit')\nclass 'shape' { double size = 2 }
        def 'kit' (variants = { string v = 'small' }\nvariantSets = 'v') {
        def Cube 'cube' (inherits = </shape>) {}
        variantSet 'v' = { 'small' {}\n'large' { over 'cube' {
        float3 xformOp:scale = (2, 2, 2)\nuniform token[] xformOpOrder = ['xformOp:scale'] } } } }";
    let larger = "class 'shape' { double size = 6 }\ndef 'kit' (references = @2.usda@) {}";
    let copies = [
        "references = @2.usda@",
        "references = @2.usda@\nvariants = { string v = 'large' }",
        "references = @3.usda@</kit>",
    ];
    let copies =
        lines(6, |at, _| format!("def 'p{at}' (instanceable = true\n{}) {{}}", copies[at % 3]));
    for set in [
        "def 'set' { COPIES }",
        "class 'c' {}\ndef 'set' (inherits = </c>) { COPIES }",
        "class 'c' { COPIES }\ndef 'set' (specializes = </c>) {}",
        "def 'set' (variants = { string s = 'x' }\nvariantSets = 's') { variantSet 's' = { 'x' { COPIES } } }",
    ] {
        for instanceable in [false, true] {
            let model = format!(
                "def 'a' {{ def 'b' (instanceable = {instanceable}\nreferences = @1.usda@</set>) {{}} }}"
            );
            let scene = load(
                "m.usdz",
                package([model, set.replace("COPIES", &copies), kit.into(), larger.into()]),
            );
            let sizes: Vec<_> =
                corners(&scene).iter().step_by(36).map(|it| 2.0 * it.x.abs()).collect();
            assert_eq!((scene.primitives().len(), sizes), (3, [2.0, 4.0, 6.0].repeat(2)), "{set}");
        }
    }
}

#[test]
fn nested_assemblies_open() {
    // Each level has a class of its own and two instances of the next.
    let level = |next| {
        let part =
            |name| format!("def '{name}' (instanceable = true\npayload = @{next}.usda@</p>) {{}}");
        format!("def 'p' (inherits = </classes/c{next}>) {{ {}\n{} }}", part("a"), part("b"))
    };
    let scene =
        load("m.usdz", package((1..=12).map(level).chain([format!("def 'p' {{ {CUBE} }}")])));
    assert_eq!((scene.primitives().len(), scene.triangle_count()), (1, 12 << 12));
    assert_eq!(scene.warnings(), [""; 0]);

    let own_class = "class 'c' (references = @1.usda@</p>) {}\ndef 'p' (inherits = </c>) {}";
    assert_eq!(cubes([own_class.into(), format!("def 'p' (inherits = </c>) {{ {CUBE} }}")]), 1);
}
