//! The vertex normals that trimesh would give, in a small part of its time.

use numpy::PyArrayDyn;
use pyo3::prelude::*;
use rastile::glam;
use rastile::math::{F32, I32, Simd};
use rastile::shader::Attribute;
use rastile::simd::{Kernel, LANES, Level};

use crate::arrays::{Array, hand_over, rows};
use crate::errors::misuse;
use crate::threads::detached;

/// The mean of the normals of the faces around each vertex, each weighed by its angle there.
#[pyfunction]
pub fn pyrender_normals<'py>(
    py: Python<'py>,
    positions: Array<'py, f32>,
    faces: Array<'py, u32>,
) -> PyResult<Bound<'py, PyArrayDyn<f32>>> {
    let mesh = Triangles { positions: rows(&positions)?, faces: rows(&faces)? };
    let count = mesh.positions.len();
    let normals = detached(py, || match mesh.faces.as_flattened().iter().max() {
        Some(&index) if index as usize >= count => {
            Err(misuse(format!("a face names vertex {index}, but there are {count}")))
        }
        _ => Ok(Level::best().run(mesh)),
    })?;
    hand_over(py, bytemuck::cast_vec(normals), &[count, 3])
}

#[derive(Clone, Copy)]
struct Triangles<'a> {
    positions: &'a [glam::Vec3],
    faces: &'a [[u32; 3]],
}

impl Kernel for Triangles<'_> {
    type Output = Vec<glam::Vec3>;

    #[inline(always)]
    fn run<S: Simd>(self) -> Self::Output {
        let mut sums = vec![glam::Vec4::ZERO; self.positions.len()];
        for faces in self.faces.chunks(LANES) {
            let mut indices = [[0; LANES]; 3];
            for (lane, face) in faces.iter().enumerate() {
                (0..3).for_each(|corner| indices[corner][lane] = face[corner] as i32);
            }
            let a = Attribute::gather(self.positions, I32::<S>::load(&indices[0]));
            let b = Attribute::gather(self.positions, I32::<S>::load(&indices[1]));
            let c = Attribute::gather(self.positions, I32::<S>::load(&indices[2]));
            // Edges of about unit length keep the products below in range, at any scale.
            let scale = 1.0 / ((b - a).abs() + (c - a).abs()).max_element();
            let (ab, bc, ca) = ((b - a) * scale, (c - b) * scale, (a - c) * scale);
            let cross = ca.cross(ab);
            let area = cross.length();
            let is_sound = area.gt(0.0);
            let normal = (cross / area).if_else(is_sound, 0.0);
            let at_a = area.atan2(-ca.dot(ab)).if_else(is_sound, 0.0);
            let at_b = area.atan2(-ab.dot(bc)).if_else(is_sound, 0.0);
            let at_c: F32<S> = std::f32::consts::PI - at_a - at_b;

            let [x, y, z] = [normal.x.to_array(), normal.y.to_array(), normal.z.to_array()];
            let angles = [at_a.to_array(), at_b.to_array(), at_c.to_array()];
            for (lane, face) in faces.iter().enumerate() {
                let normal = glam::vec4(x[lane], y[lane], z[lane], 0.0);
                for corner in 0..3 {
                    if let Some(sum) = sums.get_mut(face[corner] as usize) {
                        *sum += normal * angles[corner][lane];
                    }
                }
            }
        }
        sums.iter().map(|sum| sum.truncate().normalize_or_zero()).collect()
    }
}
