use std::io::Cursor;

use rastile::ErrorKind;
use rastile::glam::{DVec3, Vec2, Vec3, Vec4};
use rastile::image::{ImageFormat, RgbImage, Rgba, RgbaImage};
use rastile::load::{Limits, Loader, Up};
use rastile::scene::{Map, Scene};
use rastile::texture::{Filter, Sampler};

use crate::samples::zipped;
use crate::{POOL, assert_refused, load, triangles, try_load};

/// Object 1: a triangle, with these attributes on the object and on the triangle.
fn triangle(object: &str, triangle: &str) -> String {
    format!(
        "<object id='1' {object}><mesh><vertices>\n\
         <vertex x='1' y='0' z='0'/><vertex x='0' y='1' z='0'/><vertex x='0' y='0' z='1'/>\n\
         </vertices><triangles><triangle v1='0' v2='1' v3='2' {triangle}/></triangles></mesh></object>"
    )
}

fn model(resources: &str, items: &str) -> String {
    format!("<model><resources>{resources}</resources><build>{items}</build></model>")
}

fn package(resources: &str, object: u32) -> Vec<u8> {
    let model = model(resources, &format!("<item objectid='{object}'/>"));
    zipped(&[("3D/3dmodel.model", model.as_bytes())])
}

fn group(id: u32, members: &[u32]) -> String {
    let members: String =
        members.iter().map(|id| format!("<component objectid='{id}'/>")).collect();
    format!("<object id='{id}'><components>{members}</components></object>")
}

#[test]
fn z_is_up() {
    let scene = load("m.3mf", package(&triangle("name='nut &amp; bolt'", ""), 1));
    assert_eq!(triangles(&scene), [[DVec3::X, DVec3::NEG_Z, DVec3::Y]]);
    assert!(scene.object_names().eq(["nut & bolt"]));
}

#[test]
fn items_place_components_from_other_parts() {
    let relationships = "<Relationships><Relationship Target='/thumb.png' Type='a/thumbnail'/>\
                         <Relationship Target='/My%20Plate.model' Type='a/3dmodel'/></Relationships>";
    let quarter_turn = "<object id='1'><components><component objectid='1' p:path='/3D/Part.model' \
                        transform='0 1 0 -1 0 0 0 0 1 0 0 0'/></components></object>";
    let items = "<item objectid='1' transform='2 0 0 0 2 0 0 0 2 10 0 0'/><item objectid='1'/>";
    let bytes = zipped(&[
        ("_rels/.rels", relationships.as_bytes()),
        ("my plate.model", model(quarter_turn, items).as_bytes()),
        ("3D/part.model", model(&triangle("", ""), "").as_bytes()),
    ]);
    let scene = Loader::new(&POOL).up(Up::Y).model_from_bytes(&bytes, "m.3mf").unwrap();
    let turned = [DVec3::Y, DVec3::NEG_X, DVec3::Z];
    assert_eq!(triangles(&scene), [turned.map(|p| p * 2.0 + DVec3::X * 10.0), turned]);
}

#[test]
fn a_triangle_takes_its_own_paint_or_its_objects() {
    let groups = "<basematerials id='2'><base name='PLA' displaycolor='#FF0000'/>\
                  <base name='PETG' displaycolor='#00FF00FF'/></basematerials>\
                  <m:colorgroup id='3'><m:color color='#FF0000'/><m:color color='#0000FF33'/></m:colorgroup>\
                  <m:multiproperties id='4' pids='3 2'><m:multi pindices='0 1'/></m:multiproperties>";
    let painted = |paint| {
        load("m.3mf", package(&(groups.to_owned() + &triangle("pid='2' pindex='0'", paint)), 1))
    };
    assert!(painted("").material_names().eq(["PLA"]));
    assert!(painted("p1='1'").material_names().eq(["PETG"]));
    assert!(painted("pid='4' p1='0'").material_names().eq(["PETG"]));
    assert_eq!(painted("p1='2'").warnings().len(), 1);
    // Outside a multi-property, a colour's alpha does not count.
    assert_eq!(painted("pid='3' p1='1'").primitives()[0].colors(), [[0.0, 0.0, 1.0, 1.0]; 3]);
}

#[test]
fn textures_come_from_the_archive() {
    let mut image = Cursor::new(Vec::new());
    RgbImage::new(4, 2).write_to(&mut image, ImageFormat::Png).unwrap();
    let groups = "<m:texture2d id='2' path='/3D/map.png'/><m:texture2dgroup id='3' texid='2'>\
                  <m:tex2coord u='0' v='0'/><m:tex2coord u='1' v='1'/></m:texture2dgroup>";
    let resources = groups.to_owned() + &triangle("", "pid='3' p1='0' p2='1' p3='1'");
    let model = model(&resources, "<item objectid='1'/>");
    let bytes = zipped(&[("3D/3dmodel.model", model.as_bytes()), ("3D/map.png", image.get_ref())]);
    let scene = load("m.3mf", bytes);
    assert_eq!(scene.texture_sizes(), [(4, 2)]);
    assert_eq!(scene.primitives()[0].uvs(0), [Vec2::Y, Vec2::X, Vec2::X]);
    assert_eq!(load("m.3mf", package(&resources, 1)).warnings().len(), 1);
}

#[test]
fn faults_are_refused_with_their_place() {
    let object = triangle("", "");
    let whole = package(&object, 1);
    let encrypted = b"<model xmlns:s='http://example.com/securecontent/' requiredextensions='s'/>";
    for (bytes, message) in [
        (package(&object.replace("v3='2'", "v3='3'"), 1), "line 3: vertex 3 is out of range"),
        (package(&object.replace("x='1'", "x='one'"), 1), "line 2: \"one\" cannot be the x"),
        (package(&object, 7), "there is no object 7"),
        (package(&(group(2, &[3]) + &group(3, &[2])), 2), "a component of itself"),
        (whole[..whole.len() - 30].to_vec(), "cut short"),
        (zipped(&[("3D/3dmodel.model", b"<model><resources>")]), "cut short"),
        (zipped(&[("3D/3dmodel.model", encrypted)]), "securecontent"),
        (zipped(&[("chair.obj", b"v 0 0 0")]), "unpack it first"),
    ] {
        assert_refused("m.3mf", bytes, message);
    }
}

#[test]
fn a_small_file_cannot_ask_for_too_much() {
    let doublings: String = (2..70).map(|id| group(id, &[id - 1; 2])).collect();
    let error = try_load("m.3mf", package(&(triangle("", "") + &doublings), 69)).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Limit);

    let mut limits = Limits::default();
    limits.decompressed_bytes = 10_000;
    let padded = package(&(triangle("", "") + &" ".repeat(10_000)), 1);
    let error = Loader::new(&POOL).limits(limits).model_from_bytes(&padded, "m.3mf").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Limit);
}

#[test]
fn objects_of_the_type_other_are_not_built() {
    for (kind, count) in [("other", 0), ("support", 1), ("surface", 1)] {
        let resources = triangle(&format!("type='{kind}'"), "") + &group(2, &[1]);
        assert_eq!(load("m.3mf", package(&resources, 2)).triangle_count(), count, "{kind}");
    }
}

#[test]
fn gradients_run_evenly_in_srgb() {
    let colors = "<colorgroup id='2'><color color='#000000'/><color color='#FFFFFF'/></colorgroup>";
    let resources = colors.to_owned() + &triangle("", "pid='2' p1='1' p2='0' p3='0'");
    let scene = load("m.3mf", package(&resources, 1));
    let primitive = &scene.primitives()[0];
    for corners in primitive.indices().chunks(3) {
        let mean = |of: &dyn Fn(usize) -> f32| corners.iter().map(|&i| of(i as usize) / 3.0).sum();
        let (x, light): (f32, f32) =
            (mean(&|i| primitive.positions()[i].x), mean(&|i| primitive.colors()[i][0]));
        let srgb =
            if light < 0.003 { light * 12.92 } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 };
        assert!((srgb - x).abs() < 5.0 / 255.0, "{srgb} at {x}");
    }
    assert_eq!(shares(&scene).len(), 1);
}

#[test]
fn layers_and_composites_are_blended() {
    let groups = "<basematerials id='2'><base displaycolor='#FF0000'/><base displaycolor='#00FF00'/>\
                  </basematerials><colorgroup id='3'><color color='#0000FF33'/></colorgroup>\
                  <multiproperties id='4' pids='2 3'><multi pindices='0'/></multiproperties>\
                  <compositematerials id='5' matid='2' matindices='0 1'><composite values='0.3 0.1'/>\
                  </compositematerials>";
    for (group, expected) in [(4, [0.8, 0.0, 0.2, 1.0]), (5, [0.75, 0.25, 0.0, 1.0])] {
        let resources = groups.to_owned() + &triangle(&format!("pid='{group}' pindex='0'"), "");
        let color = load("m.3mf", package(&resources, 1)).primitives()[0].colors()[0];
        assert!(Vec4::from(color).abs_diff_eq(expected.into(), 0.01), "{color:?}");
    }
}

#[test]
fn a_texture_keeps_its_filter_and_lets_the_layer_below_show() {
    let mut image = Cursor::new(Vec::new());
    let decal = RgbaImage::from_fn(2, 1, |x, _| Rgba([0, 0, 255, 255 * x as u8]));
    decal.write_to(&mut image, ImageFormat::Png).unwrap();
    let groups = "<basematerials id='2'><base displaycolor='#FF0000'/></basematerials>\
                  <texture2d id='3' path='/a.png' filter='nearest'/>\
                  <texture2dgroup id='4' texid='3'><tex2coord u='0' v='0'/></texture2dgroup>\
                  <multiproperties id='5' pids='2 4'><multi pindices='0 0'/></multiproperties>";
    let model =
        model(&(groups.to_owned() + &triangle("pid='5' pindex='0'", "")), "<item objectid='1'/>");
    let bytes = zipped(&[("3D/3dmodel.model", model.as_bytes()), ("a.png", image.get_ref())]);
    let material = load("m.3mf", bytes).materials().next().unwrap();
    let texture = &material.textures[&Map::BaseColor];
    assert_eq!(texture.sampler, Sampler::TRILINEAR.filters(Filter::Nearest, Filter::Nearest));
    assert_eq!(texture.image.pixels().as_bytes(), [255, 0, 0, 0, 0, 255]);
}

/// Each colour that is drawn, and its area in multiples of that of [`triangle`].
fn shares(scene: &Scene) -> Vec<(Vec3, f32)> {
    let colors: Vec<_> = scene.materials().map(|material| material.base_color.truncate()).collect();
    // In these files each primitive is drawn once, and has the next material.
    assert_eq!(scene.primitives().len(), colors.len());
    let area = |primitive: &rastile::scene::Primitive| {
        let areas = primitive.indices().chunks(3).map(|corners| {
            let [a, b, c] = [0, 1, 2].map(|at| primitive.positions()[corners[at] as usize]);
            (b - a).cross(c - a).x
        });
        areas.sum()
    };
    colors.into_iter().zip(scene.primitives().iter().map(area)).collect()
}

fn project(resources: &str, items: &str, settings: [(&str, &str); 2]) -> Scene {
    let model = model(resources, items);
    let [a, b] = settings.map(|(name, text)| (name, text.as_bytes()));
    load("m.3mf", zipped(&[("3D/3dmodel.model", model.as_bytes()), a, b]))
}

const SPOOLS: (&str, &str) = (
    "Metadata/project_settings.config",
    r##"{"filament_colour": ["#FF0000", "#00FF00FF", "#0000FF"],
        "mixed_filament_definitions": "1,2,0,0,50,0,g;1,3,1,1,25,0,g,u2;1,2,1,1,0,0,g,u3,1233"}"##,
);

#[test]
fn a_bambu_project_shows_each_printed_part_in_its_filament() {
    let object = |id, extruder, part: &str| {
        format!("<object id='{id}'><metadata key='extruder' value='{extruder}'/>{part}</object>")
    };
    let settings = [
        object(2, 2, "<part id='1' subtype='normal_part'/><part id='1' subtype='modifier_part'/>"),
        object(3, 2, "<part id='1'><metadata key='extruder' value='3'/></part>"),
        object(4, 1, "<part id='1' subtype='support_blocker'/>"),
        object(5, 4, ""),
        object(6, 5, ""),
    ];
    let settings = format!("<config>{}</config>", settings.concat());
    let groups: String = (3..7).map(|id| group(id, &[1])).collect();
    let items: String = (2..7).map(|id| format!("<item objectid='{id}'/>")).collect();
    let resources = triangle("", "") + &group(2, &[1, 1]) + &groups;
    let scene =
        project(&resources, &items, [SPOOLS, ("Metadata/model_settings.config", &settings)]);
    let colors = [Vec3::Y, Vec3::Z, Vec3::new(0.75, 0.0, 0.25), Vec3::new(0.25, 0.25, 0.5)];
    assert_eq!((shares(&scene), scene.triangle_count()), (colors.map(|c| (c, 1.0)).to_vec(), 4));
}

#[test]
fn a_prusa_project_has_its_volumes_in_one_mesh() {
    let face = "<triangle v1='0' v2='1' v3='2' />";
    let painted = face.replace("/>", "slic3rpe:mmu_segmentation='0C'/>");
    let resources = triangle("", "").replace(face, &(face.repeat(4) + &painted));
    let volume = |first, last, key, value| {
        format!(
            "<volume firstid='{first}' lastid='{last}'><metadata key='{key}' value='{value}'/></volume>"
        )
    };
    let volumes = volume(0, 0, "volume_type", "ModelPart")
        + &volume(1, 2, "volume_type", "NegativeVolume")
        + &volume(3, 4, "extruder", "2");
    let settings = format!("<config><object id='1'>{volumes}</object></config>");
    let colors =
        "; extruder_colour = \"\";\"#00FF00\";\"\"\n; filament_colour = #FF0000;#FFFFFF;#0000FF";
    let parts =
        [("Metadata/Slic3r_PE.config", colors), ("Metadata/Slic3r_PE_model.config", &settings)];
    let scene = project(&resources, "<item objectid='1'/>", parts);
    assert_eq!(shares(&scene), [(Vec3::X, 1.0), (Vec3::Y, 1.0), (Vec3::Z, 1.0)]);
    assert!(matches!(scene.warnings(), [only] if only.contains("negative")));
}

#[test]
fn a_painting_cuts_its_triangle() {
    let painted = |code: &str| {
        let resources = triangle("", &format!("paint_color='{code}'"));
        project(&resources, "<item objectid='1'/>", [SPOOLS, ("notes", "")])
    };
    // Two sides are halved, at the second corner. The tip is green, and the far half blue.
    let scene = painted("800C6");
    assert_eq!(shares(&scene), [(Vec3::X, 0.25), (Vec3::Y, 0.25), (Vec3::Z, 0.5)]);
    assert!(scene.primitives()[1].positions().contains(&Vec3::Y));
    assert_eq!(shares(&painted("88803")), [(Vec3::X, 0.25), (Vec3::Y, 0.75)]);
    assert_eq!(shares(&painted("z333")), [(Vec3::X, 1.0)]);
}
