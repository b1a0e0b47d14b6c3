//! What Python hands over for one picture, read from the attributes of pyrender's own classes.

use std::borrow::Cow;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use rastile::glam::{DMat4, Vec2, Vec3, Vec4};
use rastile::pipeline::{Draw, Topology};
use rastile::shader::Shader;

use super::maps::PyrenderMaps;
use crate::arrays::{Array, Matrix, matrix, rows, rows_of_optional};
use crate::first_use::from_attributes;

/// The bits of `RenderFlags`.
pub mod flags {
    pub const DEPTH_ONLY: u32 = 1;
    pub const FLIP_WIREFRAME: u32 = 4;
    pub const ALL_WIREFRAME: u32 = 8;
    pub const ALL_SOLID: u32 = 16;
    pub const SKIP_CULL_FACES: u32 = 1024;
    pub const RGBA: u32 = 2048;
    pub const FLAT: u32 = 4096;
    pub const SEG: u32 = 8192;
}

from_attributes! {
    pub struct Job<'py> {
        pub options: Options,
        /// The primitives of each mesh.
        meshes: Vec<Vec<Source<'py>>>,
        /// For each node, the number of its mesh, its pose in the world and, with `SEG`, its colour.
        mesh_numbers: Vec<usize>,
        poses: Array<'py, f64>,
        labels: Option<Array<'py, f32>>,
    }
}

from_attributes! {
    pub struct Options {
        pub size: (u32, u32),
        pub threads: usize,
        pub flags: u32,
        pub point_size: f32,
        pub camera_pose: Matrix,
        /// From the camera's space to OpenGL's clip space.
        pub projection: Matrix,
        pub znear: f64,
        pub zfar: Option<f64>,
        pub background: [f32; 4],
        pub ambient: [f32; 3],
        pub lights: Vec<Light>,
    }
}

from_attributes! {
    /// A light as Python describes it.
    pub struct Light {
        pub pose: Matrix,
        /// Colour times intensity.
        pub power: [f32; 3],
        pub is_directional: bool,
        /// The cosines of a spot light's inner and outer angles.
        pub cone: Option<(f32, f32)>,
        /// If it casts shadows: from the world to OpenGL's clip space of their map.
        pub shadow_view: Option<Matrix>,
    }
}

from_attributes! {
    /// A `pyrender.Primitive`.
    struct Source<'py> {
        positions: Array<'py, f32>,
        normals: Option<Array<'py, f32>>,
        texcoord_0: Option<Array<'py, f32>>,
        color_0: Option<Array<'py, f32>>,
        indices: Option<Array<'py, u32>>,
        poses: Option<Array<'py, f32>>,
        mode: u8,
        material: Material,
    }
}

from_attributes! {
    /// A `pyrender.MetallicRoughnessMaterial`.
    pub struct Material {
        pub base_color_factor as "baseColorFactor": [f32; 4],
        pub metallic_factor as "metallicFactor": f32,
        pub roughness_factor as "roughnessFactor": f32,
        pub emissive_factor as "emissiveFactor": [f32; 3],
        pub double_sided as "doubleSided": bool,
        pub wireframe: bool,
        alpha_mode as "alphaMode": String,
        alpha_cutoff as "alphaCutoff": f32,
        maps as "_prepared_maps": Option<Py<PyrenderMaps>>,
    }
}

/// A primitive's arrays. Those that it lacks are empty.
pub struct Primitive<'a> {
    pub positions: &'a [Vec3],
    pub normals: &'a [Vec3],
    pub uvs: &'a [Vec2],
    pub colors: &'a [[f32; 4]],
    pub material: &'a Material,
    indices: Option<Cow<'a, [u32]>>,
    topology: Topology,
    poses: Option<&'a [[f32; 16]]>,
    has_vertex_alpha: bool,
}

/// A mesh in the world.
pub struct Node<'a> {
    pub primitives: &'a [Primitive<'a>],
    pub pose: DMat4,
    pub label: Vec4,
}

impl Options {
    pub fn has(&self, flags: u32) -> bool {
        self.flags & flags != 0
    }

    /// How many bytes a pixel of the result has.
    pub fn channels(&self) -> usize {
        if self.has(flags::RGBA) { 4 } else { 3 }
    }
}

impl Job<'_> {
    pub fn meshes(&self) -> PyResult<Vec<Vec<Primitive<'_>>>> {
        self.meshes.iter().map(|mesh| mesh.iter().map(Source::primitive).collect()).collect()
    }

    pub fn nodes<'a>(&self, meshes: &'a [Vec<Primitive<'a>>]) -> PyResult<Vec<Node<'a>>> {
        let labels: &[Vec3] = rows_of_optional(&self.labels)?;
        let nodes = self.mesh_numbers.iter().zip(rows(&self.poses)?).enumerate();
        let nodes = nodes.map(|(index, (&mesh, pose))| Node {
            primitives: meshes.get(mesh).map_or(&[], Vec::as_slice),
            pose: matrix(pose),
            label: labels.get(index).unwrap_or(&Vec3::ZERO).extend(1.0),
        });
        Ok(nodes.collect())
    }
}

impl Source<'_> {
    fn primitive(&self) -> PyResult<Primitive<'_>> {
        const LINE_LOOP: u8 = 2;
        let positions: &[Vec3] = rows(&self.positions)?;
        let mut indices = self.indices.as_ref().map(rows).transpose()?.map(Cow::Borrowed);
        if self.mode == LINE_LOOP {
            let strip = indices.get_or_insert_with(|| (0..positions.len() as u32).collect());
            let first = strip.first().copied();
            strip.to_mut().extend(first);
        }
        let colors: &[[f32; 4]] = rows_of_optional(&self.color_0)?;
        let primitive = Primitive {
            positions,
            normals: rows_of_optional(&self.normals)?,
            uvs: rows_of_optional(&self.texcoord_0)?,
            colors,
            material: &self.material,
            indices,
            topology: match self.mode {
                0 => Topology::Points,
                1 => Topology::Lines,
                LINE_LOOP | 3 => Topology::LineStrip,
                5 => Topology::TriangleStrip,
                6 => Topology::TriangleFan,
                _ => Topology::Triangles,
            },
            poses: self.poses.as_ref().map(rows).transpose()?,
            has_vertex_alpha: colors.iter().any(|color| color[3] != 1.0),
        };
        let counts = [primitive.normals.len(), primitive.uvs.len(), colors.len()];
        if counts.iter().any(|&count| count != 0 && count != positions.len()) {
            return Err(PyValueError::new_err(
                "a primitive's normals, texcoord_0 and color_0 need one row for each position",
            ));
        }
        Ok(primitive)
    }
}

impl Material {
    pub fn maps(&self) -> Option<&PyrenderMaps> {
        self.maps.as_ref().map(Py::get)
    }
}

impl Primitive<'_> {
    /// A draw of its vertices.
    pub fn draw<'a>(&'a self, shader: &'a impl Shader, point_size: f32) -> Draw<'a> {
        let draw = Draw::new(shader, self.positions.len()).topology(self.topology);
        self.indices.as_ref().map_or(draw, |indices| draw.indices(indices)).point_size(point_size)
    }

    /// Whether anything shows through it. trimesh's materials all ask for blending, but where alpha
    /// is 1 that changes nothing, and would only make the pipeline shade what is hidden.
    pub fn blends(&self) -> bool {
        let material = self.material;
        material.alpha_mode == "BLEND"
            && (material.base_color_factor[3] < 1.0
                || self.has_vertex_alpha
                || material.maps().is_some_and(PyrenderMaps::has_alpha))
    }

    /// Whether pyrender draws it after the others. A texture's alpha has no say in that.
    fn is_drawn_late(&self) -> bool {
        let limit = match self.material.alpha_mode.as_str() {
            "BLEND" => 1.0,
            "MASK" => self.material.alpha_cutoff,
            _ => f32::MIN,
        };
        self.material.base_color_factor[3] < limit || self.has_vertex_alpha
    }
}

impl<'a> Node<'a> {
    pub fn is_drawn_late(&self) -> bool {
        self.primitives.iter().any(Primitive::is_drawn_late)
    }

    /// Each copy of each primitive, with its pose in the world.
    pub fn instances(&self) -> impl Iterator<Item = (&'a Primitive<'a>, DMat4)> + use<'a> {
        let pose = self.pose;
        self.primitives.iter().flat_map(move |primitive| {
            let copies = primitive.poses.into_iter().flatten();
            let copies = copies.map(move |copy| pose * matrix(&copy.map(f64::from)));
            copies.chain(primitive.poses.is_none().then_some(pose)).map(move |at| (primitive, at))
        })
    }
}
