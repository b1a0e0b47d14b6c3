//! Primitives that are not one plain triangle: clipped ones, lines and points. Each becomes a few
//! screen triangles, its pieces, which are then covered like any others.

use glam::{DMat3, DVec4, IVec2, Vec4, Vec4Swizzles};

use super::clip::{Polygon, clipped_line};
use super::{PixelRect, Rules, Shape, Triangles, Viewport};
use crate::math::{F32, I32, Simd};
use crate::simd::{LANES, Lanes};

/// A corner on the screen.
#[derive(Clone, Copy)]
pub struct Snapped {
    position: IVec2,
    depth: f32,
}

pub type Piece = [Snapped; 3];

/// Rounds exactly as `Triangles::project` does.
#[inline(always)]
fn snap(clip: DVec4, viewport: &Viewport) -> Snapped {
    let clip = clip.as_vec4();
    let device = clip.xyz() * (1.0 / clip.w);
    let subpixels = device.truncate().max(-viewport.guard).min(viewport.guard) * viewport.scale;
    let position =
        IVec2::new(subpixels.x.round_ties_even() as i32, subpixels.y.round_ties_even() as i32);
    Snapped { position: position + viewport.centre, depth: device.z }
}

/// Calls `emit` with each piece of a primitive. One that is culled or not finite has none.
pub fn for_each_piece(rules: &Rules, corners: [Vec4; 3], emit: &mut dyn FnMut(Piece)) {
    let [a, b, c] = corners;
    if !corners.iter().all(|corner| corner.is_finite()) {
        return;
    }
    match rules.shape {
        Shape::Line => line(rules, a, b, emit),
        Shape::Point => point(rules, a, emit),
        _ if is_culled(rules, corners) => {}
        Shape::Triangle => fan(rules, corners, emit),
        Shape::Edges => {
            [(a, b), (b, c), (c, a)].into_iter().for_each(|(a, b)| line(rules, a, b, emit))
        }
        Shape::Corners => corners.into_iter().for_each(|corner| point(rules, corner, emit)),
    }
}

/// The pixels that a primitive's pieces may touch, if any.
pub(super) fn reach(rules: &Rules, corners: [Vec4; 3]) -> Option<PixelRect> {
    let mut rect = PixelRect { min: IVec2::MAX, max: IVec2::MIN };
    for_each_piece(rules, corners, &mut |piece| {
        for pixel in piece.map(|corner| corner.position >> 8) {
            rect = PixelRect { min: rect.min.min(pixel), max: rect.max.max(pixel) };
        }
    });
    Some(rect.intersect(rules.scissor)).filter(|rect| !rect.is_empty())
}

/// Filled triangles are left to `Setup`, which judges them by their snapped corners.
fn is_culled(rules: &Rules, corners: [Vec4; 3]) -> bool {
    rules.shape != Shape::Triangle
        && if is_clockwise(corners) { rules.cull_clockwise } else { rules.cull_counterclockwise }
}

/// The winding of a triangle in clip space. It holds even if a corner is behind the eye.
pub fn is_clockwise(corners: [Vec4; 3]) -> bool {
    let [a, b, c] = corners.map(|corner| corner.as_dvec4().xyw());
    DMat3::from_cols(a, b, c).determinant() < 0.0
}

fn fan(rules: &Rules, corners: [Vec4; 3], emit: &mut dyn FnMut(Piece)) {
    let polygon = Polygon::clipped(corners, &rules.viewport);
    if let [first, rest @ ..] = polygon.corners()
        && polygon.corners().iter().all(|corner| corner.w > 0.0)
    {
        for pair in rest.windows(2) {
            emit([*first, pair[0], pair[1]].map(|corner| snap(corner, &rules.viewport)));
        }
    }
}

fn snapped_line(rules: &Rules, from: Vec4, to: Vec4) -> Option<[Snapped; 2]> {
    let ends = clipped_line(from, to, &rules.viewport)?;
    ends.iter().all(|end| end.w > 0.0).then(|| ends.map(|end| snap(end, &rules.viewport)))
}

/// As in OpenGL: a rectangle when multisampled, else a slanted stack of whole columns or rows.
fn line(rules: &Rules, from: Vec4, to: Vec4, emit: &mut dyn FnMut(Piece)) {
    let Some([from, to]) = snapped_line(rules, from, to) else { return };
    let along = to.position - from.position;
    let across = if rules.spread > 0 {
        (along.perp().as_dvec2().normalize_or_zero() * f64::from(rules.radius)).round().as_ivec2()
    } else if along.x.abs() >= along.y.abs() {
        IVec2::Y * rules.radius
    } else {
        IVec2::X * rules.radius
    };
    band(from, to, across, emit);
}

fn point(rules: &Rules, centre: Vec4, emit: &mut dyn FnMut(Piece)) {
    let Some([centre, _]) = snapped_line(rules, centre, centre) else { return };
    let (right, down) = (IVec2::X * rules.radius, IVec2::Y * rules.radius);
    band(moved(centre, -right), moved(centre, right), down, emit);
}

/// The parallelogram that reaches `across` to either side of a segment.
fn band(from: Snapped, to: Snapped, across: IVec2, emit: &mut dyn FnMut(Piece)) {
    emit([moved(from, -across), moved(to, -across), moved(to, across)]);
    emit([moved(from, -across), moved(to, across), moved(from, across)]);
}

fn moved(corner: Snapped, by: IVec2) -> Snapped {
    Snapped { position: corner.position + by, ..corner }
}

/// Pieces in order, sixteen to a group, each with a number for the primitive that it is of.
#[derive(Default)]
pub struct PieceQueue {
    groups: Vec<PieceGroup>,
    len: usize,
}

#[derive(Clone, Default)]
struct PieceGroup {
    x: [Lanes<i32>; 3],
    y: [Lanes<i32>; 3],
    z: [Lanes<f32>; 3],
    owners: Lanes<i32>,
}

impl PieceQueue {
    pub fn clear(&mut self) {
        self.len = 0;
    }

    pub fn push(&mut self, piece: Piece, owner: i32) {
        let (group, lane) = (self.len / LANES, self.len % LANES);
        if group == self.groups.len() {
            self.groups.push(PieceGroup::default());
        }
        let group = &mut self.groups[group];
        for (corner, Snapped { position, depth }) in piece.into_iter().enumerate() {
            (group.x[corner][lane], group.y[corner][lane]) = position.into();
            group.z[corner][lane] = depth;
        }
        group.owners[lane] = owner;
        self.len += 1;
    }

    pub fn groups(&self) -> usize {
        self.len.div_ceil(LANES)
    }

    /// One group's triangles, their owners, and the lanes in use.
    #[inline(always)]
    pub fn group<S: Simd>(&self, index: usize) -> (Triangles<S>, I32<S>, u16) {
        let PieceGroup { x, y, z, owners } = &self.groups[index];
        let triangles = Triangles {
            x: [I32::load(&x[0]), I32::load(&x[1]), I32::load(&x[2])],
            y: [I32::load(&y[0]), I32::load(&y[1]), I32::load(&y[2])],
            z: [F32::load(&z[0]), F32::load(&z[1]), F32::load(&z[2])],
        };
        (triangles, I32::load(owners), crate::simd::first_bits(self.len - index * LANES))
    }
}
