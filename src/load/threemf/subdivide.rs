//! Cuts triangles whose colours three corners cannot describe: gradients, and a slicer's painting.
//!
//! It works on finished primitives, so the pieces keep their triangle's normals and face number.

use std::collections::{BTreeMap, HashMap};

use glam::{Vec3, Vec4};

use super::slicer::Filament;
use crate::Result;
use crate::color::nearest_srgb8;
use crate::load::context::Context;
use crate::load::repair::with_triangles;
use crate::load::soup::{check_elements, linear};
use crate::scene::{Bounds, Primitive};

type Triangle = [u32; 3];

/// Adds vertices to a primitive, at the middles of edges.
struct Cutter<'a> {
    primitive: Primitive,
    middles: HashMap<(u32, u32), u32>,
    context: &'a Context<'a>,
}

impl<'a> Cutter<'a> {
    fn new(primitive: Primitive, context: &'a Context<'a>) -> Self {
        Self { primitive, middles: HashMap::new(), context }
    }

    /// Halves one, two or three `sides`. One is the side that faces the `special` corner, and two
    /// are those that meet in it. The pieces are in the order that slicers give them.
    fn cut(&mut self, triangle: Triangle, sides: usize, special: usize) -> Result<Vec<Triangle>> {
        /// About what a new triangle and its share of the vertices take.
        const BYTES_PER_PIECE: u64 = 80;
        self.context.reserve(sides as u64 * BYTES_PER_PIECE)?;
        let [a, b, c] = [0, 1, 2].map(|step| triangle[(special + step) % 3]);
        Ok(if sides == 1 {
            let bc = self.middle(b, c);
            vec![[a, b, bc], [bc, c, a]]
        } else if sides == 2 {
            let (ab, ca) = (self.middle(a, b), self.middle(c, a));
            vec![[a, ab, ca], [ab, b, ca], [b, c, ca]]
        } else {
            let (ab, bc, ca) = (self.middle(a, b), self.middle(b, c), self.middle(c, a));
            vec![[a, ab, ca], [ab, b, bc], [bc, c, ca], [ab, bc, ca]]
        })
    }

    fn middle(&mut self, a: u32, b: u32) -> u32 {
        fn add<T: Copy>(values: &mut Vec<T>, [a, b]: [u32; 2], mean: impl Fn(T, T) -> T) {
            if !values.is_empty() {
                values.push(mean(values[a as usize], values[b as usize]));
            }
        }
        let Primitive { positions, normals, uvs, colors, .. } = &mut self.primitive;
        *self.middles.entry((a.min(b), a.max(b))).or_insert_with(|| {
            add(positions, [a, b], Vec3::midpoint);
            add(normals, [a, b], |a, b| (a + b).normalize_or(a));
            add(&mut uvs[0], [a, b], glam::Vec2::midpoint);
            add(colors, [a, b], |a, b| {
                linear(srgb(a).midpoint(srgb(b)) / 255.0).extend(a[3].midpoint(b[3])).into()
            });
            positions.len() as u32 - 1
        })
    }

    /// The triangles that the primitive had, with their face numbers.
    fn take_triangles(&mut self) -> Vec<(Triangle, u32)> {
        let triangles = self.primitive.indices.as_chunks().0.iter().enumerate();
        let numbered = triangles.map(|(at, &triangle)| (triangle, self.primitive.face_number(at)));
        let numbered = numbered.collect();
        (self.primitive.indices, self.primitive.faces) = Default::default();
        numbered
    }

    fn primitive_of(&self, pieces: &[(Triangle, u32)]) -> Result<Primitive> {
        check_elements(pieces.len() as u64, self.context)?;
        let indices = pieces.iter().flat_map(|&(triangle, _)| triangle).collect();
        Ok(with_triangles(&self.primitive, indices, pieces.iter().map(|&(_, face)| face).collect()))
    }
}

/// A linear colour in sRGB, from 0 to 255.
fn srgb([red, green, blue, _]: [f32; 4]) -> Vec3 {
    [red, green, blue].map(|light| f32::from(nearest_srgb8(light))).into()
}

/// 3MF interpolates colours in sRGB, and the renderer in linear light. This halves each edge on
/// which that shows. Since only the edge decides, its two triangles agree and leave no crack.
pub(super) fn follow_gradients(primitive: Primitive, context: &Context) -> Result<Primitive> {
    /// How far the colour at the middle of an edge may be off, in levels of sRGB.
    const TOLERANCE: f32 = 3.0;
    /// No shorter edge is cut. It is a share of the primitive's size: a few pixels in a picture.
    const SHORTEST_EDGE: f32 = 1.0 / 200.0;
    const MOST_HALVINGS: u32 = 5;
    if primitive.colors.is_empty() || primitive.triangle_count() == 0 {
        return Ok(primitive);
    }
    let shortest =
        Bounds::of_positions(&primitive.positions).size().length() as f32 * SHORTEST_EDGE;
    let strays = |primitive: &Primitive, ends: [u32; 2]| {
        let [a, b] = ends.map(|vertex| primitive.colors[vertex as usize]);
        let [from, to] = ends.map(|vertex| primitive.positions[vertex as usize]);
        let drawn = || srgb(Vec4::from(a).midpoint(b.into()).into());
        a != b
            && from.distance(to) > shortest
            && !drawn().abs_diff_eq(srgb(a).midpoint(srgb(b)), TOLERANCE)
    };
    // For each corner, whether the side that faces it must be halved.
    let sides = |primitive: &Primitive, [a, b, c]: Triangle| {
        [[b, c], [c, a], [a, b]].map(|ends| strays(primitive, ends))
    };
    if primitive.indices.as_chunks().0.iter().all(|&t| sides(&primitive, t) == [false; 3]) {
        return Ok(primitive);
    }
    let mut cutter = Cutter::new(primitive, context);
    let (mut pieces, mut stack) = (Vec::new(), Vec::new());
    for (triangle, face) in cutter.take_triangles() {
        stack.push((triangle, 0));
        while let Some((triangle, depth)) = stack.pop() {
            let halved = sides(&cutter.primitive, triangle);
            let count = halved.iter().filter(|&&side| side).count();
            if count == 0 || depth == MOST_HALVINGS {
                pieces.push((triangle, face));
                continue;
            }
            let special = halved.iter().position(|&side| side == (count == 1)).unwrap_or(0);
            let smaller = cutter.cut(triangle, count, special)?;
            stack.extend(smaller.into_iter().map(|piece| (piece, depth + 1)));
        }
    }
    cutter.primitive_of(&pieces)
}

/// A slicer's painting of one triangle: a tree of cuts, depth first, as hexadecimal digits from
/// last to first. A digit's low two bits count the sides that are halved. Its high two name the
/// special corner, or if there is no cut, the filament.
pub(super) struct Painting<'a>(pub &'a str);

enum Stroke {
    Cut { sides: usize, special: usize },
    Fill(Filament),
}

impl Painting<'_> {
    /// The filament, if the triangle is not cut.
    pub fn uniform(mut self) -> Option<Filament> {
        if let Stroke::Fill(filament) = self.next() { Some(filament) } else { None }
    }

    /// What is damaged or missing is unpainted.
    fn next(&mut self) -> Stroke {
        let digit = self.digit();
        match (digit & 3, digit >> 2) {
            // From 3 on, the filament is a sum of digits that goes on while they are 15.
            (0, 3) => {
                let mut filament = 3;
                loop {
                    let more = self.digit();
                    filament += more;
                    if more < 15 {
                        return Stroke::Fill(filament);
                    }
                }
            }
            (0, filament) => Stroke::Fill(filament),
            (sides, special) => Stroke::Cut { sides, special },
        }
    }

    fn digit(&mut self) -> usize {
        let mut letters = self.0.chars();
        let digit = letters.next_back().and_then(|letter| letter.to_digit(16));
        self.0 = letters.as_str();
        digit.unwrap_or(0) as usize
    }
}

/// Cuts a primitive as it is painted, and returns the part that each filament prints. `painting`
/// takes a face number, and also gives the filament of what is left unpainted. `loaded` gives the
/// filament that is used for one that is named.
pub(super) fn follow_paintings<'a>(
    primitive: Primitive,
    painting: impl Fn(u32) -> (Painting<'a>, Filament),
    loaded: impl Fn(Filament) -> Filament,
    context: &Context,
) -> Result<Vec<(Filament, Primitive)>> {
    let mut cutter = Cutter::new(primitive, context);
    let (mut parts, mut stack) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
    for (triangle, face) in cutter.take_triangles() {
        let (mut strokes, unpainted) = painting(face);
        stack.push(triangle);
        // The last piece of a cut is described first.
        while let Some(triangle) = stack.pop() {
            match strokes.next() {
                Stroke::Cut { sides, special } => {
                    stack.extend(cutter.cut(triangle, sides, special)?)
                }
                Stroke::Fill(filament) => {
                    let filament = if filament == 0 { unpainted } else { filament };
                    parts.entry(loaded(filament)).or_default().push((triangle, face));
                }
            }
        }
    }
    parts.into_iter().map(|(filament, part)| Ok((filament, cutter.primitive_of(&part)?))).collect()
}
