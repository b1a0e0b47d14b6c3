use std::io::Cursor;

use rastile::ErrorKind;
use rastile::glam::{DVec3, Vec2};
use rastile::image::{ImageFormat, RgbImage};
use rastile::load::{Limits, Loader, Up};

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
    let (red, blue) = ([1.0, 0.0, 0.0, 1.0], [0.0, 0.0, 1.0, 0.2]);
    assert_eq!(painted("pid='3' p1='0' p2='1' p3='0'").primitives()[0].colors(), [red, blue, red]);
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
