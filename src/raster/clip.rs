//! Cutting single primitives to the depth range and the guard band.

use glam::{DVec4, Vec4};

use super::Viewport;

/// A triangle gains at most one corner from each plane.
const MAX_CORNERS: usize = 3 + 6;

/// The planes of the clip volume, each positive inside.
fn planes(viewport: &Viewport) -> [DVec4; 6] {
    let guard = viewport.guard.as_dvec2();
    [
        DVec4::Z,
        DVec4::W - DVec4::Z,
        DVec4::W * guard.x + DVec4::X,
        DVec4::W * guard.x - DVec4::X,
        DVec4::W * guard.y + DVec4::Y,
        DVec4::W * guard.y - DVec4::Y,
    ]
}

/// Always measured from the inside, so that both triangles on an edge get the same point.
fn crossing(plane: DVec4, inside: DVec4, outside: DVec4) -> DVec4 {
    let (near, far) = (plane.dot(inside), plane.dot(outside));
    (inside * -far + outside * near) / (near - far)
}

/// A convex polygon in clip space.
pub struct Polygon {
    corners: [DVec4; MAX_CORNERS],
    len: usize,
}

impl Polygon {
    const EMPTY: Self = Self { corners: [DVec4::ZERO; MAX_CORNERS], len: 0 };

    /// What is inside of a triangle (Sutherland and Hodgman).
    pub fn clipped(triangle: [Vec4; 3], viewport: &Viewport) -> Self {
        let mut polygon = Self::EMPTY;
        triangle.iter().for_each(|corner| polygon.push(corner.as_dvec4()));
        for plane in planes(viewport) {
            if !polygon.corners().iter().all(|&corner| plane.dot(corner) >= 0.0) {
                polygon = polygon.cut(plane);
            }
        }
        polygon
    }

    pub fn corners(&self) -> &[DVec4] {
        &self.corners[..self.len]
    }

    fn cut(&self, plane: DVec4) -> Self {
        let mut kept = Self::EMPTY;
        for (index, &from) in self.corners().iter().enumerate() {
            let to = self.corners[if index + 1 == self.len { 0 } else { index + 1 }];
            match (plane.dot(from) >= 0.0, plane.dot(to) >= 0.0) {
                (true, true) => kept.push(from),
                (true, false) => {
                    kept.push(from);
                    kept.push(crossing(plane, from, to));
                }
                (false, true) => kept.push(crossing(plane, to, from)),
                (false, false) => {}
            }
        }
        kept
    }

    /// Rounding can make a degenerate polygon cross a plane too often; the excess has no area.
    fn push(&mut self, corner: DVec4) {
        if let Some(slot) = self.corners.get_mut(self.len) {
            *slot = corner;
            self.len += 1;
        }
    }
}

/// What is inside of a line; or of a point, given twice.
pub fn clipped_line(from: Vec4, to: Vec4, viewport: &Viewport) -> Option<[DVec4; 2]> {
    planes(viewport).into_iter().try_fold([from.as_dvec4(), to.as_dvec4()], |[from, to], plane| {
        match (plane.dot(from) >= 0.0, plane.dot(to) >= 0.0) {
            (true, true) => Some([from, to]),
            (true, false) => Some([from, crossing(plane, from, to)]),
            (false, true) => Some([crossing(plane, to, from), to]),
            (false, false) => None,
        }
    })
}
