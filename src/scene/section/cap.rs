//! The face that closes a solid where a plane has cut it.
//!
//! Each triangle that crosses the plane leaves a segment of the outline. A line sweeps up the plane
//! and cuts the inside into trapezoids, so holes, islands and solids that overlap need no sorting
//! out beforehand.

use std::collections::BTreeMap;

use glam::{DVec2, DVec4, Vec3};

use super::solids::Solids;
use super::{share, signed_distance};
use crate::scene::{Instance, Primitive, Scene, Topology};

/// The sweep stops no more than this often between two corners, to let segments cross.
const MAX_CROSSINGS: usize = 64;

struct Segment {
    low: DVec2,
    high: DVec2,
    /// 1 if it runs up, and -1 if down.
    winding: i32,
}

impl Segment {
    fn x_at(&self, y: f64) -> f64 {
        let share = (y - self.low.y) / (self.high.y - self.low.y);
        self.low.x * (1.0 - share) + self.high.x * share
    }
}

/// The part of the inside between two heights and two segments.
struct Trapezoid {
    heights: [f64; 2],
    sides: [usize; 2],
}

/// The cap of a mesh, in its coordinates, if it has any.
pub(super) fn of(scene: &Scene, mesh: &[Instance], plane: DVec4) -> Option<Primitive> {
    let mut corners = Vec::new();
    for instance in mesh {
        let (primitive, positions) =
            (&scene.primitives[instance.primitive], instance.positions(scene));
        if primitive.topology == Topology::Triangles && !instance.bounds.is_empty() {
            corners.extend(primitive.indices.iter().map(|&index| positions[index as usize]));
        }
    }
    let solids = Solids::among(&corners);
    let normal = plane.truncate().try_normalize()?;
    let origin = normal * -plane.w / plane.truncate().length();
    let right = normal.any_orthonormal_vector();
    let up = normal.cross(right);
    let flat =
        |point: Vec3| DVec2::new(point.as_dvec3().dot(right), point.as_dvec3().dot(up)) + 0.0;

    let segment = |triangle| {
        let [from, to] = crossings(triangle, plane)?.map(flat);
        let (low, high, winding) = if from.y < to.y { (from, to, 1) } else { (to, from, -1) };
        (low.y < high.y).then_some(Segment { low, high, winding })
    };
    let mut outline = Vec::from_iter(solids.triangles.iter().filter_map(segment));
    outline.sort_by(|a, b| a.low.y.total_cmp(&b.low.y));
    let points = triangulate(&outline, &sweep(&outline, solids.are_oriented));
    (!points.is_empty()).then(|| Primitive {
        positions: points.iter().map(|at| (origin + right * at.x + up * at.y).as_vec3()).collect(),
        normals: vec![normal.as_vec3(); points.len()],
        indices: (0..points.len() as u32).collect(),
        faces: vec![u32::MAX; points.len() / 3],
        ..Primitive::default()
    })
}

/// Where a triangle's rim leaves the side that is kept, and where it comes back.
fn crossings(&[a, b, c]: &[Vec3; 3], plane: DVec4) -> Option<[Vec3; 2]> {
    let crossing = |sides: [[Vec3; 2]; 3]| {
        let leaves = |[from, to]: &[Vec3; 2]| {
            signed_distance(plane, *from) < 0.0 && signed_distance(plane, *to) >= 0.0
        };
        sides.into_iter().find(leaves).map(|ends| ends[0].lerp(ends[1], share(plane, ends)))
    };
    Some([crossing([[a, b], [b, c], [c, a]])?, crossing([[b, a], [c, b], [a, c]])?])
}

/// `outline` is in the order of the lower ends. A point is inside if the outline winds around it,
/// or, where its direction means nothing, if an odd number of segments lie to its left.
fn sweep(outline: &[Segment], is_oriented: bool) -> Vec<Trapezoid> {
    let mut stops = Vec::from_iter(outline.iter().flat_map(|it| [it.low.y, it.high.y]));
    stops.sort_by(f64::total_cmp);
    stops.dedup();
    let is_inside = |winding: i32| if is_oriented { winding != 0 } else { winding % 2 != 0 };
    let (mut trapezoids, mut open) = (Vec::<Trapezoid>::new(), BTreeMap::<_, usize>::new());
    let (mut active, mut waiting) = (Vec::<usize>::new(), (0..outline.len()).peekable());
    for stop in stops.windows(2) {
        let mut bottom = stop[0];
        active.retain(|&segment| outline[segment].high.y > bottom);
        active
            .extend(std::iter::from_fn(|| waiting.next_if(|&next| outline[next].low.y <= bottom)));
        for crossings in 0.. {
            let mut top = stop[1];
            sort_above(&mut active, outline, [bottom, top]);
            if crossings < MAX_CROSSINGS {
                top = first_crossing(&active, outline, [bottom, top]);
            }
            let (mut winding, mut left, mut still_open) = (0, 0, BTreeMap::new());
            for &segment in &active {
                let was_inside = is_inside(winding);
                winding += outline[segment].winding;
                if !was_inside {
                    left = segment;
                } else if !is_inside(winding) {
                    let sides = [left, segment];
                    let number = open.get(&sides).copied().unwrap_or_else(|| {
                        trapezoids.push(Trapezoid { heights: [bottom, top], sides });
                        trapezoids.len() - 1
                    });
                    trapezoids[number].heights[1] = top;
                    still_open.insert(sides, number);
                }
            }
            (open, bottom) = (still_open, top);
            if top == stop[1] {
                break;
            }
        }
    }
    trapezoids
}

/// A height just above the bottom of a band, where segments that meet on the bottom have parted.
fn just_above([bottom, top]: [f64; 2]) -> f64 {
    bottom + 1e-4 * (top - bottom)
}

fn sort_above(active: &mut [usize], outline: &[Segment], band: [f64; 2]) {
    let y = just_above(band);
    active.sort_by(|&a, &b| outline[a].x_at(y).total_cmp(&outline[b].x_at(y)));
}

/// The lowest height in a band at which two of the sorted segments cross, or else its top.
fn first_crossing(active: &[usize], outline: &[Segment], band: [f64; 2]) -> f64 {
    let (start, top) = (just_above(band), band[1]);
    let crossing = |pair: &[usize]| {
        let [below, above] =
            [start, top].map(|y| outline[pair[1]].x_at(y) - outline[pair[0]].x_at(y));
        (above < 0.0).then(|| start + (top - start) * below / (below - above))
    };
    active.windows(2).filter_map(crossing).fold(top, f64::min)
}

/// The corners of counterclockwise triangles. A trapezoid's level sides take in the corners of its
/// neighbours, since a corner in the middle of another triangle's side would open a crack.
fn triangulate(outline: &[Segment], trapezoids: &[Trapezoid]) -> Vec<DVec2> {
    let corners_of = |trapezoid: &Trapezoid| {
        trapezoid.heights.map(|y| trapezoid.sides.map(|side| DVec2::new(outline[side].x_at(y), y)))
    };
    let mut corners = Vec::from_iter(trapezoids.iter().flat_map(corners_of).flatten());
    let order = |a: &DVec2, b: &DVec2| a.y.total_cmp(&b.y).then(a.x.total_cmp(&b.x));
    corners.sort_by(order);
    corners.dedup();
    let along = |[left, right]: [DVec2; 2]| {
        let place = |corner| corners.partition_point(|other| order(other, &corner).is_lt());
        let (first, last) = (place(left), place(right));
        &corners[first..=last.max(first)]
    };
    let mut points = Vec::new();
    for [bottom, top] in trapezoids.iter().map(|trapezoid| corners_of(trapezoid).map(along)) {
        points.extend(bottom.windows(2).flat_map(|pair| [pair[0], pair[1], top[0]]));
        points.extend(top.windows(2).flat_map(|pair| [pair[1], pair[0], bottom[bottom.len() - 1]]));
    }
    points
}
