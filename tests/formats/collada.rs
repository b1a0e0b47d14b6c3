use rastile::scene::{AlphaMode, Map};

use super::*;
use crate::samples::zipped;

const RICH: &str = include_str!("seeds/rich.dae");
const INPUT: &str = r##"<input semantic="VERTEX" source="#v" offset="0"/>"##;
const INSTANCE: &str = r##"<instance_geometry url="#g"/>"##;

/// Its points are the corners of a square of side 4, and of one of side 2 in its middle.
fn document(head: &str, primitives: &str, nodes: &str) -> String {
    format!(
        r##"<COLLADA>{head}<library_geometries><geometry id="g"><mesh>
        <source id="p"><float_array id="a">0 0 0 4 0 0 4 4 0 0 4 0 1 1 0 3 1 0 3 3 0 1 3 0</float_array>
        <technique_common><accessor source="#a" stride="3"/></technique_common></source>
        <source id="c"><float_array id="b">1 0.5 0</float_array>
        <technique_common><accessor source="#b" stride="3"/></technique_common></source>
        <vertices id="v"><input semantic="POSITION" source="#p"/></vertices>{primitives}
        </mesh></geometry></library_geometries>
        <library_visual_scenes><visual_scene>{nodes}</visual_scene></library_visual_scenes></COLLADA>"##
    )
}

fn triangle(head: &str, inside_node: &str) -> String {
    let primitive = format!(r#"<triangles material="m">{INPUT}<p>0 1 3</p></triangles>"#);
    document(head, &primitive, &format!(r#"<node id="n">{inside_node}</node>"#))
}

fn shaded(tool: &str, settings: &str) -> String {
    let head = format!(
        r##"<asset><contributor><authoring_tool>{tool}</authoring_tool></contributor></asset>
        <library_images><image id="i"><init_from>map.png</init_from></image></library_images>
        <library_effects><effect id="e"><profile_COMMON><technique><lambert>{settings}</lambert>
        </technique></profile_COMMON></effect></library_effects>
        <library_materials><material id="m"><instance_effect url="#e"/></material></library_materials>"##
    );
    triangle(&head, INSTANCE)
}

#[test]
fn every_kind_of_primitive() {
    let with = |kind: &str, lists: &str| {
        let primitive = format!("<{kind}>{INPUT}{lists}</{kind}>");
        load("m.dae", document("", &primitive, &format!("<node>{INSTANCE}</node>")))
    };
    for (kind, lists, expected) in [
        ("triangles", "<p>0 1 2 0 2 3</p>", 16.0),
        ("polylist", "<vcount>4 3</vcount><p>0 1 2 3 4 5 6</p>", 18.0),
        ("polygons", "<p>0 1 2 3</p><p>4 5 6</p>", 18.0),
        ("polygons", "<ph><p>0 1 2 3</p><h>4 5 6 7</h></ph>", 12.0),
        ("polygons", "<ph><p>3 2 1 0</p><h>4 5 6 7</h></ph>", -12.0),
        ("trifans", "<p>0 1 2 3</p>", 16.0),
        ("tristrips", "<p>0 1 3 2</p><p>4 5 7 6</p>", 20.0),
    ] {
        assert_eq!(area(&with(kind, lists)), DVec3::Z * expected, "{lists}");
    }
    for (kind, ends) in [("lines", 4), ("linestrips", 6)] {
        assert_eq!(corners_of(&with(kind, "<p>0 1 2 3</p>"), Topology::Lines, None).len(), ends);
    }
}

#[test]
fn the_transform_stack_applies_from_last_to_first() {
    for (stack, expected) in [
        (
            "<translate>1 0 0</translate><rotate>0 0 1 90</rotate><scale>2 1 1</scale>",
            [[1.0, 0.0, 0.0], [1.0, 8.0, 0.0], [-3.0, 0.0, 0.0]],
        ),
        (
            "<matrix>1 0 0 5 1 1 0 0 0 0 1 0 0 0 0 1</matrix>",
            [[5.0, 0.0, 0.0], [9.0, 4.0, 0.0], [5.0, 4.0, 0.0]],
        ),
        (
            "<lookat>1 0 0 0 0 0 0 1 0</lookat>",
            [[1.0, 0.0, 0.0], [1.0, 0.0, -4.0], [1.0, 4.0, 0.0]],
        ),
        ("<skew>45 0 1 0 1 0 0</skew>", [[0.0, 0.0, 0.0], [4.0, 0.0, 0.0], [4.0, 4.0, 0.0]]),
    ] {
        assert_corners(
            &load("m.dae", triangle("", &format!("{stack}{INSTANCE}"))),
            None,
            &expected,
        );
    }
}

#[test]
fn the_unit_becomes_metres_whichever_axis_is_up() {
    let text = triangle(r#"<asset><unit meter="0.25"/><up_axis>Z_UP</up_axis></asset>"#, INSTANCE);
    assert_corners(&load("m.dae", &text), None, &[[0.0; 3], [1.0, 0.0, 0.0], [0.0, 0.0, -1.0]]);
    let lying = Loader::new(&POOL).up(Up::Y).model_from_bytes(text.as_bytes(), "m.dae").unwrap();
    assert_corners(&lying, None, &[[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]);
}

#[test]
fn instanced_nodes_share_their_mesh_and_are_counted_first() {
    let doubled = |levels: usize, last: &str| {
        let link = |to| format!(r##"<instance_node url="#n{to}"/>"##);
        let node = |at| format!(r#"<node id="n{at}">{}</node>"#, link(at + 1).repeat(2));
        let nodes: String = (0..levels).map(node).collect();
        let library =
            format!(r#"<library_nodes>{nodes}<node id="n{levels}">{last}</node></library_nodes>"#);
        triangle(&library, &link(0))
    };
    let scene = load("m.dae", doubled(3, INSTANCE));
    assert_eq!((scene.triangle_count(), scene.primitives().len()), (8, 1));
    assert_refused("m.dae", doubled(80, INSTANCE), "instances exceed the limit");
    assert_refused("m.dae", doubled(3, r##"<instance_node url="#n1"/>"##), "inside itself");
    assert_warns(
        &load("m.dae", doubled(0, &format!(r##"{INSTANCE}<instance_node url="b.dae#x"/>"##))),
        "b.dae#x",
    );
}

#[test]
fn both_senses_of_transparency() {
    for (tool, mode, color, factor, opacity) in [
        ("", "A_ONE", "0 0 0 0.5", 0.5, 0.25),
        ("", "RGB_ZERO", "0.5 0.5 0.5 1", 0.5, 0.75),
        ("", "RGB_ZERO", "0 0 0 1", 1.0, 1.0),
        ("", "A_ONE", "1 1 1 1", 0.0, 1.0),
        ("Google SketchUp 6.0", "A_ONE", "1 1 1 1", 0.25, 0.75),
    ] {
        let settings = format!(
            r#"<transparent opaque="{mode}"><color>{color}</color></transparent>
            <transparency><float>{factor}</float></transparency>"#
        );
        let material = only_material(&load("m.dae", shaded(tool, &settings)));
        assert!((material.base_color.w - opacity).abs() < 1e-3, "{settings}");
        assert_eq!(material.alpha_mode == AlphaMode::Blend, opacity < 1.0);
    }
    let mask = r#"<transparent opaque="RGB_ZERO"><texture texture="i"/></transparent>"#;
    let scene = load_with("m.dae", shaded("", mask), &[("map.png", &png(&[[55, 55, 55, 255]]))]);
    let material = only_material(&scene);
    let texture = &material.textures[&Map::Alpha];
    assert_eq!(texture.image.pixels().to_rgba8()[(0, 0)][texture.channel.unwrap()], 200);
}

#[test]
fn colours_are_srgb_except_for_blenders_materials() {
    let diffuse = "<diffuse><color>0.5 0.5 0.5 1</color></diffuse>";
    let red = |tool| only_material(&load("m.dae", shaded(tool, diffuse))).base_color.x;
    assert_eq!(red("Blender 4.2"), 0.5);
    assert!((red("SketchUp 22") - 0.216).abs() < 0.01);

    let color =
        format!(r##"{INPUT}<input semantic="COLOR" source="#c" offset="1"/><p>0 0 1 0 3 0</p>"##);
    let scene =
        load("m.dae", shaded("Blender", diffuse).replace(&format!("{INPUT}<p>0 1 3</p>"), &color));
    assert!(colors(&scene)[0].abs_diff_eq(Vec4::new(1.0, 0.216, 0.0, 1.0), 0.01));
    assert!(scene.materials().any(|material| material.base_color == Vec4::ONE));
}

#[test]
fn a_skin_over_a_morph_plays_from_time_zero() {
    let scene = load_with("m.dae", RICH, &[("my map.png", &png(&[[9; 4], [255; 4]]))]);
    assert_is_rich(&scene);
    assert_eq!((only_material(&scene).name.as_str(), scene.light_count()), ("red & green", 1));
    // The two keys are a whole turn apart.
    assert_corners(&scene, Some(0.25), &[[0.0, 0.0, 2.0], [1.0, 1.0, 0.0], [0.0, 2.0, 0.0]]);
    assert_corners(&scene, Some(0.5), &[[0.0, 0.0, 4.0], [0.0, 0.0, 0.0], [0.0, 2.0, 0.0]]);
    assert_warns(&load("m.dae", RICH), "my%20map.png");
}

#[test]
fn clips_steps_and_bezier_curves() {
    let x_at = |kind: &str, clip: &str, seconds| {
        let head = format!(
            r##"<library_animations><animation id="move">
            <source id="t"><float_array>0 3</float_array></source>
            <source id="x"><float_array>0 27</float_array></source>
            <source id="k"><Name_array>{kind} {kind}</Name_array></source>
            <source id="h"><float_array id="ha">1 0 2 0</float_array><accessor source="#ha" stride="2"/></source>
            <sampler id="s"><input semantic="INPUT" source="#t"/><input semantic="OUTPUT" source="#x"/>
            <input semantic="INTERPOLATION" source="#k"/><input semantic="IN_TANGENT" source="#h"/>
            <input semantic="OUT_TANGENT" source="#h"/></sampler><channel source="#s" target="n/at.X"/>
            </animation></library_animations><library_animation_clips>{clip}</library_animation_clips>"##
        );
        let scene = load(
            "m.dae",
            triangle(&head, &format!(r#"<translate sid="at">0 0 0</translate>{INSTANCE}"#)),
        );
        (corners_of(&scene, Topology::Triangles, Some(seconds))[0].x * 100.0).round() / 100.0
    };
    // Those control points make the curve t³.
    assert_eq!(
        [x_at("LINEAR", "", 2.0), x_at("STEP", "", 2.99), x_at("BEZIER", "", 2.0)],
        [18.0, 0.0, 8.0]
    );
    let clip =
        r##"<animation_clip start="1" end="2"><instance_animation url="#move"/></animation_clip>"##;
    assert_eq!([x_at("LINEAR", clip, 0.0), x_at("LINEAR", clip, 5.0)], [9.0, 18.0]);
}

#[test]
fn an_archive_is_opened_at_its_manifest_and_holds_the_textures() {
    let image = png(&[[9; 4], [255; 4]]);
    let manifest = b"<dae_root>./in%20here/m.dae#world</dae_root>";
    let files: [(_, &[u8]); 4] = [
        ("decoy.dae", b"<COLLADA/>"),
        ("in here/m.dae", RICH.as_bytes()),
        ("in here/My Map.png", &image),
        ("manifest.xml", manifest),
    ];
    assert_is_rich(&load("m.zae", zipped(&files)));
    assert_is_rich(&load("m.zae", zipped(&files[1..3])));
}

#[test]
fn damage_is_refused_with_its_line() {
    assert_refused("m.dae", RICH.replace("2 0 1</p>", "3 0 1</p>"), "line 25: <p>: index 3 is out");
    assert_refused("m.dae", RICH.replace("0 0 4 1", "0 x 4 1"), "\"x\" is not a number");
    assert_refused("m.dae", &RICH[..RICH.find("<library_nodes>").unwrap()], "cut short");
    assert_refused("m.dae", "<?xml version=\"1.0\"?><robot/>", "not COLLADA");
}

#[test]
fn another_visual_scene_can_be_chosen() {
    let second =
        format!(r#"<visual_scene name="twice"><node>{INSTANCE}{INSTANCE}</node></visual_scene>"#);
    let text =
        triangle("", INSTANCE).replace("</visual_scene>", &format!("</visual_scene>{second}"));
    let chosen = Loader::new(&POOL).scene("twice").model_from_bytes(text.as_bytes(), "a.dae");
    assert_eq!((load("a.dae", &text).triangle_count(), chosen.unwrap().triangle_count()), (1, 2));
}

#[test]
fn joints_may_have_spaces_in_their_names() {
    let spaced = RICH.replace(">bone<", ">elbow<").replace("elbow", "left elbow");
    let [found, expected] = [&spaced, RICH].map(|text| load("a.dae", text));
    assert_eq!(found.warnings(), expected.warnings());
    let bent = |scene| corners_of(scene, Topology::Triangles, Some(1.0));
    assert_eq!(bent(&found), bent(&expected));
}

#[test]
fn a_lost_emission_map_leaves_no_glow() {
    let glow = r#"<emission><color>1 1 1 1</color><texture texture="i"/></emission>"#;
    assert_eq!(only_material(&load("a.dae", shaded("", glow))).emissive.to_array(), [0.0; 3]);
}
