//! The molecule C₆₀H₆₀ from one point for each atom, written to `spheres.png`. Each point is an
//! impostor: its shader rounds it off and gives it a sphere's depth, so the atoms meet in curves.

use std::sync::Arc;

use rastile::math::{F32, Mask, Simd, Vec3, Vec4, vec4};
use rastile::pipeline::{Antialiasing, Draw, Pass, Pipeline, Topology};
use rastile::shader::{Flat, Fragment, Shader, Vertex};
use rastile::{Target, export, glam, pool::Pool};

const SIZE: u32 = 768;
/// The view is a cube that reaches this many ångströms from the origin. It is orthographic, so a
/// sphere's outline is a circle.
const REACH: f32 = 6.0;

#[derive(Default)]
struct Molecule {
    /// Centres, and radii in w.
    atoms: Vec<glam::Vec4>,
    colors: Vec<glam::Vec3>,
}

impl Molecule {
    /// The sphere's normal under each fragment. Outside its outline z is 0.
    #[inline(always)]
    fn normal<S: Simd>(fragment: &Fragment<S, Self>) -> Vec3<S> {
        let place = (fragment.point_coord() - 0.5) * glam::vec2(2.0, -2.0);
        place.extend((1.0 - place.dot(place)).max(0.0).sqrt())
    }
}

impl Shader for Molecule {
    type Varyings<S: Simd> = (Flat<Vec4<S>>, Flat<Vec3<S>>);

    #[inline(always)]
    fn vertex<S: Simd>(&self, vertex: Vertex<S>) -> (Vec4<S>, Self::Varyings<S>) {
        let atom = vertex.read(&self.atoms) / REACH;
        (vec4(atom.x, atom.y, 0.5, 1.0), (Flat(atom), Flat(vertex.read(&self.colors))))
    }

    #[inline(always)]
    fn point_size<S: Simd>(&self, vertex: Vertex<S>) -> Option<F32<S>> {
        Some(vertex.read(&self.atoms).w / REACH * SIZE as f32)
    }

    fn discards(&self) -> bool {
        true
    }

    #[inline(always)]
    fn keep<S: Simd>(&self, fragment: &Fragment<S, Self>) -> Mask<S> {
        Self::normal(fragment).z.gt(0.0)
    }

    fn writes_depth(&self) -> bool {
        true
    }

    #[inline(always)]
    fn depth<S: Simd>(&self, fragment: &Fragment<S, Self>) -> F32<S> {
        let (Flat(atom), _) = fragment.varyings();
        0.5 - (atom.z + Self::normal(fragment).z * atom.w) * 0.5
    }

    #[inline(always)]
    fn fragment<S: Simd>(&self, fragment: &Fragment<S, Self>) -> Vec4<S> {
        let (normal, (_, Flat(color))) = (Self::normal(fragment), fragment.varyings());
        let sun = normal.dot(glam::vec3(-0.36, 0.48, 0.8)).max(0.0);
        let glint = normal.dot(glam::vec3(-0.19, 0.25, 0.949)).max(0.0).pow(80.0) * 0.4;
        let nearness = (1.1 - self.depth(fragment) * 1.5).saturate();
        ((color * (sun * 0.85 + 0.1) + glint) * nearness).extend(1.0)
    }
}

/// The carbons lie at the corners of a truncated icosahedron: three points, with any signs, and
/// with their axes rotated.
fn carbons() -> Vec<glam::Vec3> {
    let golden = (1.0 + 5f32.sqrt()) / 2.0;
    let mut corners = Vec::new();
    for seed in [
        [0.0, 1.0, 3.0 * golden],
        [1.0, 2.0 + golden, 2.0 * golden],
        [golden, 2.0, 2.0 * golden + 1.0],
    ] {
        for signs in 0..8 {
            let [x, y, z] = [0, 1, 2].map(|axis| seed[axis] * [1.0, -1.0][signs >> axis & 1]);
            for corner in [[x, y, z], [y, z, x], [z, x, y]].map(glam::Vec3::from) {
                if !corners.contains(&corner) {
                    corners.push(corner);
                }
            }
        }
    }
    corners
}

fn main() -> rastile::Result<()> {
    let turn = glam::Mat3::from_rotation_x(0.3) * glam::Mat3::from_rotation_y(0.45);
    let mut molecule = Molecule::default();
    for outward in carbons().into_iter().map(|corner| turn * corner.normalize()) {
        molecule.atoms.extend([(outward * 3.85).extend(1.0), (outward * 4.95).extend(0.55)]);
        molecule.colors.extend([glam::vec3(0.03, 0.33, 0.42), glam::Vec3::splat(0.9)]);
    }
    let draw = Draw::new(&molecule, molecule.atoms.len()).topology(Topology::Points);

    // The shader decides once for each pixel, so MSAA would not smooth the outlines.
    let night = glam::vec4(0.01, 0.012, 0.02, 1.0);
    let pass = Pass::new().clear_color(night).antialiasing(Antialiasing::Fxaa);
    let mut target = Target::new(SIZE, SIZE)?;
    Pipeline::new(Arc::new(Pool::default())).render(&mut target, &pass, &[draw])?;
    export::save(&target.to_image(), "spheres.png")
}
