//! One mesh, written in each format.

use std::io::{Cursor, Write};

use rastile::glam::DVec3;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

pub struct Mesh {
    pub points: Vec<DVec3>,
    pub faces: Vec<[u32; 3]>,
}

/// Rolling ground of `2 * side * side` triangles, at coordinates that `f32` holds exactly.
pub fn terrain(side: u32) -> Mesh {
    let point = |x: u32, z: u32| {
        let height = (f64::from(x) * 0.1).sin() * (f64::from(z) * 0.13).cos();
        DVec3::new(f64::from(x) / 8.0, (height * 256.0).round() / 256.0, f64::from(z) / 8.0)
    };
    let grid = |count: u32| (0..count).flat_map(move |z| (0..count).map(move |x| (x, z)));
    let faces = grid(side).flat_map(|(x, z)| {
        let (near, far) = (z * (side + 1) + x, (z + 1) * (side + 1) + x);
        [[near, far, far + 1], [near, far + 1, near + 1]]
    });
    Mesh { points: grid(side + 1).map(|(x, z)| point(x, z)).collect(), faces: faces.collect() }
}

pub fn in_every_format(mesh: &Mesh) -> [(&'static str, Vec<u8>); 7] {
    [
        ("m.obj", mesh.obj().into_bytes()),
        ("text.stl", mesh.stl_text().into_bytes()),
        ("binary.stl", mesh.stl_binary()),
        ("text.ply", mesh.ply_text().into_bytes()),
        ("little.ply", mesh.ply_binary("little", u32::to_le_bytes)),
        ("big.ply", mesh.ply_binary("big", u32::to_be_bytes)),
        ("m.3mf", mesh.three_mf()),
    ]
}

impl Mesh {
    pub fn triangles(&self) -> Vec<[DVec3; 3]> {
        self.faces.iter().map(|face| face.map(|index| self.points[index as usize])).collect()
    }

    pub fn obj(&self) -> String {
        let points = self.points.iter().map(|p| format!("v {} {} {}\n", p.x, p.y, p.z));
        let faces = self.faces.iter().map(|[a, b, c]| format!("f {} {} {}\n", a + 1, b + 1, c + 1));
        points.chain(faces).collect()
    }

    pub fn stl_text(&self) -> String {
        let facets = self.triangles().into_iter().map(|corners| {
            let corners = corners.map(|p| format!("vertex {} {} {}\n", p.x, p.y, p.z)).concat();
            format!("facet normal 0 0 0\nouter loop\n{corners}endloop\nendfacet\n")
        });
        format!("solid part\n{}endsolid part\n", facets.collect::<String>())
    }

    pub fn stl_binary(&self) -> Vec<u8> {
        let mut bytes = [&[b' '; 80][..], &(self.faces.len() as u32).to_le_bytes()].concat();
        for corners in self.triangles() {
            bytes.extend([0; 12]);
            let numbers = corners.into_iter().flat_map(|p| p.as_vec3().to_array());
            bytes.extend(numbers.flat_map(f32::to_le_bytes).chain([0; 2]));
        }
        bytes
    }

    pub fn ply_text(&self) -> String {
        let points = self.points.iter().map(|p| format!("{} {} {}\n", p.x, p.y, p.z));
        let faces = self.faces.iter().map(|[a, b, c]| format!("3 {a} {b} {c}\n"));
        [self.ply_header("ascii")].into_iter().chain(points).chain(faces).collect()
    }

    pub fn ply_binary(&self, order: &str, encode: fn(u32) -> [u8; 4]) -> Vec<u8> {
        let mut bytes = self.ply_header(&format!("binary_{order}_endian")).into_bytes();
        let numbers = self.points.iter().flat_map(|p| p.as_vec3().to_array());
        bytes.extend(numbers.map(f32::to_bits).flat_map(encode));
        for face in &self.faces {
            bytes.push(3);
            bytes.extend(face.map(encode).as_flattened());
        }
        bytes
    }

    fn ply_header(&self, format: &str) -> String {
        format!(
            "ply\nformat {format} 1.0\nelement vertex {}\n\
             property float x\nproperty float y\nproperty float z\n\
             element face {}\nproperty list uchar int vertex_indices\nend_header\n",
            self.points.len(),
            self.faces.len()
        )
    }

    pub fn three_mf(&self) -> Vec<u8> {
        let point = |p: &DVec3| format!("<vertex x='{}' y='{}' z='{}'/>\n", p.x, p.y, p.z);
        let face = |[a, b, c]: &[u32; 3]| format!("<triangle v1='{a}' v2='{b}' v3='{c}'/>\n");
        let model = format!(
            "<model><resources><object id='1'><mesh><vertices>{}</vertices><triangles>{}\
             </triangles></mesh></object></resources><build><item objectid='1'/></build></model>",
            self.points.iter().map(point).collect::<String>(),
            self.faces.iter().map(face).collect::<String>()
        );
        zipped(&[("3D/3dmodel.model", model.as_bytes())])
    }
}

pub fn zipped(parts: &[(&str, &[u8])]) -> Vec<u8> {
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Deflated);
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in parts {
        archive.start_file(*name, options.compression_level(Some(1))).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}
