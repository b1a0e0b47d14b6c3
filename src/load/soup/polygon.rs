//! Cutting concave polygons into triangles.

use std::ops::Range;

use earcut::Earcut;
use glam::{DVec2, DVec3};

use super::{Corner, Soup};
use crate::pool::Pool;

/// A concave polygon with more corners stays a fan: ear clipping is cubic at its worst.
pub(super) const MAX_CORNERS: usize = 10_000;

const POLYGONS_PER_TASK: usize = 4096;

impl Soup {
    /// Replaces each fan that does not cover its polygon by as many triangles that do. Returns
    /// whether all could be.
    pub(super) fn cut_concave_polygons(&mut self, pool: &Pool) -> bool {
        let tasks: Vec<_> = self.fans.chunks(POLYGONS_PER_TASK).collect();
        let cutters = pool.map(&tasks, |fans| {
            let mut cutter = Cutter::default();
            fans.iter().for_each(|fan| cutter.cut(self, fan.start as usize..fan.end as usize));
            cutter
        });
        for &(at, corner) in cutters.iter().flat_map(|cutter| &cutter.changes) {
            self.triangles.set(at, corner);
        }
        self.fans = Vec::new();
        cutters.iter().all(|cutter| !cutter.gave_up)
    }
}

#[derive(Default)]
struct Cutter {
    /// The polygon in hand, from its first corner.
    outline: Vec<DVec3>,
    earcut: Earcut<f64>,
    changes: Vec<(usize, Corner)>,
    gave_up: bool,
}

impl Cutter {
    fn cut(&mut self, soup: &Soup, fan: Range<usize>) {
        // A fan's first triangle holds three corners, and each later one ends with one more.
        let slot = |corner: usize| fan.start + if corner < 2 { corner } else { 3 * corner - 4 };
        let point = |corner| soup.positions[soup.triangles.positions[slot(corner)] as usize];
        let count = fan.len() / 3 + 2;
        self.outline.clear();
        self.outline.extend((0..count).map(|corner| point(corner) - point(0)));

        let areas = || self.outline[1..].windows(2).map(|edge| edge[0].cross(edge[1]));
        let normal: DVec3 = areas().sum();
        if !normal.is_finite() || areas().all(|area| area.dot(normal) >= 0.0) {
            return;
        }
        if count > MAX_CORNERS {
            self.gave_up = true;
            return;
        }
        let mut corners = self.ears(normal);
        // Corners in a straight line are left out of the ears, but `n - 2` triangles are counted.
        corners.resize(fan.len(), 0);
        let corners = corners.into_iter().map(|corner| soup.triangles.get(slot(corner)));
        self.changes.extend(fan.clone().zip(corners));
    }

    /// Three corners of the outline for each triangle, anticlockwise about `normal`.
    fn ears(&mut self, normal: DVec3) -> Vec<usize> {
        let axis = normal.abs().max_position();
        let flatten = |p: &DVec3| [p[(axis + 1) % 3], p[(axis + 2) % 3] * normal[axis].signum()];
        let mut corners: Vec<usize> = Vec::new();
        self.earcut.earcut(self.outline.iter().map(flatten), &[], &mut corners);
        for triangle in corners.as_chunks_mut::<3>().0 {
            let [a, b, c] = triangle.map(|corner| DVec2::from(flatten(&self.outline[corner])));
            if (b - a).perp_dot(c - a) < 0.0 {
                triangle.swap(1, 2);
            }
        }
        corners
    }
}
