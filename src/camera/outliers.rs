//! Finds the stray vertices of a scan or a damaged mesh, which would shrink it to a dot.
//!
//! Vertices are outliers if they are few, lie far outside the rest, and what they draw would be too
//! small to see in a view that holds them. So a ground plane of four vertices is none.

use glam::DVec3;

use crate::scene::{Bounds, Instance, Pose, Scene, Topology};

/// How many vertices are looked at to find where most of them are.
const SAMPLES: usize = 512;
/// The largest share of the vertices that can be outliers.
const MOST_STRAYS: f64 = 0.02;
/// How many times as large outliers must make the model.
const LEAST_GROWTH: f64 = 3.0;
/// The longest line that cannot be seen, as a share of the diagonal of everything. Its square
/// bounds the area of the outliers' triangles.
const UNSEEN: f64 = 0.01;

/// The part of a posed model that a view should show.
#[derive(Clone, Copy)]
pub(crate) struct Inliers {
    pub bounds: Bounds,
    /// How many vertices are outside the bounds.
    pub outliers: u64,
}

impl Inliers {
    pub fn all(pose: &Pose) -> Self {
        Self { bounds: pose.bounds(), outliers: 0 }
    }

    /// An ordinary model is told by a sample, with no look at each vertex.
    pub fn find(scene: &Scene, pose: &Pose) -> Self {
        let (whole, count) = (diagonal(pose.bounds()), scene.vertex_count());
        let core = core(scene, pose, count as usize);
        // A wider fence takes in parts that have few vertices, such as the body under a dense head.
        let mut margin = diagonal(core) / 2.0;
        while margin > 0.0 && 2.0 * LEAST_GROWTH * margin < whole {
            let fence = Bounds { min: core.min - margin, max: core.max + margin };
            if is_unseen_outside(fence, scene, pose, whole) {
                let mut outliers = 0;
                let inside = pose.vertices(scene).filter(|&vertex| {
                    outliers += u64::from(!holds(fence, vertex));
                    holds(fence, vertex)
                });
                let bounds = Bounds::around(inside);
                let are_few = outliers as f64 <= MOST_STRAYS * count as f64;
                if are_few && LEAST_GROWTH * diagonal(bounds) < whole {
                    return Self { bounds, outliers };
                }
            }
            margin = (4.0 * margin).max(whole / 4096.0);
        }
        Self::all(pose)
    }

    pub fn holds(&self, vertex: DVec3) -> bool {
        self.outliers == 0 || holds(self.bounds, vertex)
    }
}

fn diagonal(bounds: Bounds) -> f64 {
    bounds.size().length()
}

fn holds(bounds: Bounds, point: DVec3) -> bool {
    point.cmpge(bounds.min).all() && point.cmple(bounds.max).all()
}

/// The box around all but the most extreme vertices of a sample, along each axis.
fn core(scene: &Scene, pose: &Pose, count: usize) -> Bounds {
    let step = count.div_ceil(SAMPLES).max(1);
    let (mut sample, mut next) = (Vec::with_capacity(SAMPLES), step / 2);
    for instance in pose.instances() {
        let positions = instance.positions(scene);
        while let Some(position) = positions.get(next) {
            sample.push(instance.transform().transform_point3(position.as_dvec3()));
            next += step;
        }
        next -= positions.len();
    }
    // Twice the share, since a sample may hold more than its part of the outliers.
    let trim = (2.0 * MOST_STRAYS * sample.len() as f64) as usize;
    let Some(last) = sample.len().checked_sub(1 + trim) else { return Bounds::EMPTY };
    let mut corner = |rank: usize| {
        DVec3::from([0, 1, 2].map(|axis| {
            sample.select_nth_unstable_by(rank, |a, b| a[axis].total_cmp(&b[axis])).1[axis]
        }))
    };
    Bounds { min: corner(trim), max: corner(last) }
}

/// Whether the lines and triangles that reach out of `fence` vanish in a view as large as `whole`.
fn is_unseen_outside(fence: Bounds, scene: &Scene, pose: &Pose, whole: f64) -> bool {
    let reaches_out = |instance: &&Instance| {
        let bounds =
            scene.primitives()[instance.primitive()].bounds.transformed(&instance.transform());
        instance.deformed.is_some() || !(holds(fence, bounds.min) && holds(fence, bounds.max))
    };
    let mut area = 0.0;
    pose.instances().iter().filter(reaches_out).all(|instance| {
        let (mesh, positions) =
            (&scene.primitives()[instance.primitive()], instance.positions(scene));
        let place =
            |i: u32| instance.transform().transform_point3(positions[i as usize].as_dvec3());
        let is_inside = |corners: &[DVec3]| corners.iter().all(|&corner| holds(fence, corner));
        match mesh.topology() {
            Topology::Points => true,
            Topology::Lines => mesh.indices().as_chunks().0.iter().all(|ends: &[u32; 2]| {
                let [a, b] = ends.map(place);
                is_inside(&[a, b]) || a.distance(b) < UNSEEN * whole
            }),
            Topology::Triangles => mesh.indices().as_chunks().0.iter().all(|corners: &[u32; 3]| {
                let [a, b, c] = corners.map(place);
                area +=
                    if is_inside(&[a, b, c]) { 0.0 } else { (b - a).cross(c - a).length() / 2.0 };
                area < (UNSEEN * whole) * (UNSEEN * whole)
            }),
        }
    })
}
