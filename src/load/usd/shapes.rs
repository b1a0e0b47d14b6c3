//! The basic shapes, which a file gives by their measures alone.

use std::f64::consts::{FRAC_PI_2, TAU};

use glam::{DMat3, DVec2, DVec3};
use openusd::usd::Prim;

use super::Reader;
use super::prims::Scope;
use crate::Result;
use crate::load::soup::{Soup, Style, flip_uv};

const SIDES: u32 = 48;
/// The rings in a quarter of a circle.
const RINGS: u32 = SIDES / 4;

/// A point of an outline and its normal, each as a radius and a height.
type Ring = (DVec2, DVec2);

impl Reader<'_> {
    /// `None` if this `kind` of prim is no basic shape.
    pub(super) fn shape(&mut self, prim: &Prim, kind: &str, scope: &Scope) -> Result<Option<Soup>> {
        let stage = self.stage;
        let measure = |name, default| stage.scalar(prim, name).unwrap_or(default);
        let radii = |default| {
            ["radiusBottom", "radiusTop"].map(|end| measure(end, measure("radius", default)))
        };
        // Shapes are made around Z.
        let turn = match stage.token(prim, "axis").as_str() {
            "X" => DMat3::from_cols(DVec3::Y, DVec3::Z, DVec3::X),
            "Y" => DMat3::from_cols(DVec3::X, DVec3::NEG_Z, DVec3::Y),
            _ => DMat3::IDENTITY,
        };
        let quads = match kind {
            "Cube" => cube(measure("size", 2.0) / 2.0),
            "Plane" => {
                let half = DVec3::new(measure("width", 2.0), measure("length", 2.0), 0.0) / 2.0;
                let half =
                    if turn.z_axis == DVec3::X { DVec3::new(half.y, half.x, 0.0) } else { half };
                vec![square(DMat3::from_diagonal(half), DVec3::Z)]
            }
            "Sphere" => revolve(&capsule(radii(1.0), 0.0)),
            "Capsule" | "Capsule_1" => revolve(&capsule(radii(0.5), measure("height", 1.0))),
            "Cylinder" | "Cylinder_1" => revolve(&frustum(radii(1.0), measure("height", 2.0))),
            "Cone" => revolve(&frustum([radii(1.0)[0], 0.0], measure("height", 2.0))),
            _ => return Ok(None),
        };
        self.context.reserve(quads.len() as u64 * 64)?;
        let finish = self.finish(prim, scope)?;
        let mut soup = Soup::default();
        soup.colors_are_linear = true;
        soup.restyle(soup.mark(), Style { material: finish.material, ..Style::default() });
        let (color, mut numbers) =
            (finish.paint.color(Default::default()), std::collections::HashMap::new());
        for quad in quads {
            let mut corners = Vec::from(quad.map(|(position, normal, uv)| {
                // Adding zero makes one of 0 and -0.
                let number = numbers.entry((position + 0.0).to_array().map(f64::to_bits));
                let number = *number.or_insert_with(|| {
                    soup.positions.push(turn * position);
                    soup.positions.len() as u32 - 1
                });
                soup.corner(number, Some(turn * normal), [Some(flip_uv(uv.x, uv.y)), None], color)
            }));
            corners.dedup_by_key(|corner| corner.position);
            soup.add_polygon(&corners);
        }
        Ok(Some(soup))
    }
}

/// Four corners, each a position, a normal and texture coordinates.
type Quad = [(DVec3, DVec3, DVec2); 4];

const SQUARE: [DVec2; 4] = [DVec2::ZERO, DVec2::X, DVec2::ONE, DVec2::Y];

/// The square from -1 to 1 at a height of 1, in these `axes`.
fn square(axes: DMat3, normal: DVec3) -> Quad {
    SQUARE.map(|uv| (axes * (2.0 * uv - 1.0).extend(1.0), normal, uv))
}

fn cube(half: f64) -> Vec<Quad> {
    let face = |at: usize| {
        let (normal, x) = (DVec3::AXES[at % 3] * [1.0, -1.0][at / 3], DVec3::AXES[(at + 1) % 3]);
        square(DMat3::from_cols(x, normal.cross(x), normal) * half, normal)
    };
    (0..6).map(face).collect()
}

fn frustum([bottom, top]: [f64; 2], height: f64) -> Vec<Ring> {
    let (low, high) = (DVec2::new(bottom, -height / 2.0), DVec2::new(top, height / 2.0));
    let side = -(high - low).perp();
    let (down, up) = (DVec2::NEG_Y, DVec2::Y);
    vec![(low * up, down), (low, down), (low, side), (high, side), (high, up), (high * up, up)]
}

fn capsule([bottom, top]: [f64; 2], height: f64) -> Vec<Ring> {
    let cap = |radius: f64, sign: f64, ring: u32| {
        let (sine, cosine) = libm::sincos(FRAC_PI_2 * f64::from(ring) / f64::from(RINGS));
        let normal = DVec2::new(sine, sign * if ring == RINGS { 0.0 } else { cosine });
        (normal * radius + DVec2::Y * sign * height / 2.0, normal)
    };
    let lower = (0..=RINGS).map(|ring| cap(bottom, -1.0, ring));
    lower.chain((0..=RINGS).rev().map(|ring| cap(top, 1.0, ring))).collect()
}

/// Turns an outline, which runs from the bottom up, around Z.
fn revolve(outline: &[Ring]) -> Vec<Quad> {
    let bands: Vec<_> = outline.windows(2).filter(|band| band[0].0 != band[1].0).collect();
    let quad = |(row, side): (usize, u32)| {
        SQUARE.map(|offset| {
            let (point, normal) = bands[row][offset.y as usize];
            let step = f64::from((side + offset.x as u32) % SIDES) / f64::from(SIDES);
            let (sine, cosine) = libm::sincos(TAU * step);
            let around = |flat: DVec2| DVec3::new(flat.x * cosine, flat.x * sine, flat.y);
            let cell = DVec2::new(side.into(), row as f64) + offset;
            (around(point), around(normal), cell / DVec2::new(SIDES.into(), bands.len() as f64))
        })
    };
    (0..bands.len()).flat_map(|row| (0..SIDES).map(move |side| (row, side))).map(quad).collect()
}
