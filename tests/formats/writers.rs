//! One mesh, written in each format.

use std::fmt::Display;

use crate::samples::{Mesh, zipped};

pub type Writer = fn(&Mesh) -> Vec<u8>;

pub const FILES: &[(&str, Writer)] = &[
    ("plain.off", |mesh| off(mesh).into()),
    ("plain.dae", |mesh| collada(mesh).into()),
    ("plain.zae", |mesh| zipped(&[("model.dae", collada(mesh).as_bytes())])),
    #[cfg(feature = "fbx")]
    ("text.fbx", |mesh| fbx(mesh).into()),
    #[cfg(feature = "usd")]
    ("plain.usda", |mesh| usda(mesh).into()),
    #[cfg(feature = "usd")]
    ("plain.usdc", |mesh| usdc(&usda(mesh))),
    #[cfg(feature = "usd")]
    ("plain.usdz", |mesh| zipped(&[("model.usdc", &usdc(&usda(mesh)))])),
];

fn joined(items: impl Iterator<Item = impl Display>, between: &str) -> String {
    items.map(|item| item.to_string()).collect::<Vec<_>>().join(between)
}

fn coordinates(mesh: &Mesh, between: &str) -> String {
    joined(mesh.points.iter().flat_map(|point| point.to_array()), between)
}

pub fn off(mesh: &Mesh) -> String {
    let points = joined(mesh.points.iter().map(|p| format!("{} {} {}", p.x, p.y, p.z)), "\n");
    let faces = joined(mesh.faces.iter().map(|[a, b, c]| format!("3 {a} {b} {c}")), "\n");
    format!("OFF\n{} {} 0\n{points}\n{faces}\n", mesh.points.len(), mesh.faces.len())
}

pub fn collada(mesh: &Mesh) -> String {
    let (points, indices) = (coordinates(mesh, " "), joined(mesh.faces.iter().flatten(), " "));
    format!(
        r##"<COLLADA><library_geometries><geometry id="g"><mesh>
<source id="p"><float_array id="a">{points}</float_array>
<technique_common><accessor source="#a" stride="3"/></technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
<triangles><input semantic="VERTEX" source="#v" offset="0"/><p>{indices}</p></triangles>
</mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene><node><instance_geometry url="#g"/></node></visual_scene>
</library_visual_scenes></COLLADA>
"##
    )
}

#[cfg(feature = "fbx")]
pub fn fbx(mesh: &Mesh) -> String {
    // A polygon's last index has its bits flipped.
    let indices = mesh.faces.iter().flat_map(|&[a, b, c]| [a as i32, b as i32, !(c as i32)]);
    let (points, indices) = (coordinates(mesh, ","), joined(indices, ","));
    let (point_count, index_count) = (3 * mesh.points.len(), 3 * mesh.faces.len());
    format!(
        r#"; FBX 7.4.0 project file
GlobalSettings: {{
Properties70: {{
P: "UnitScaleFactor", "double", "Number", "",100
}}
}}
Objects: {{
Geometry: 1, "Geometry::g", "Mesh" {{
Vertices: *{point_count} {{ a: {points} }}
PolygonVertexIndex: *{index_count} {{ a: {indices} }}
}}
Model: 2, "Model::m", "Mesh" {{
}}
}}
Connections: {{
C: "OO",2,0
C: "OO",1,2
}}
"#
    )
}

#[cfg(feature = "usd")]
pub fn usda(mesh: &Mesh) -> String {
    let points = joined(mesh.points.iter().map(|p| format!("({}, {}, {})", p.x, p.y, p.z)), ", ");
    let counts = joined(mesh.faces.iter().map(|_| 3), ", ");
    let indices = joined(mesh.faces.iter().flatten(), ", ");
    format!(
        "#usda 1.0\ndef Mesh \"m\" {{\npoint3f[] points = [{points}]\n\
         int[] faceVertexCounts = [{counts}]\nint[] faceVertexIndices = [{indices}]\n}}\n"
    )
}

#[cfg(feature = "usd")]
pub fn usdc(text: &str) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    openusd::usdc::CrateWriter::write(&openusd::usda::parse(text).unwrap(), &mut bytes).unwrap();
    bytes.into_inner()
}
