//! Coarse shading of wide penumbras, as under a sky with no sun.
//!
//! They cost the most to look up, and change the least from pixel to pixel. So two lanes of every
//! fragment in a batch are looked up first, as two fragments of probes. A plane over the screen goes
//! through a fragment's own probes, and tilts to meet the nearest ones of the fragments before and
//! after it. It stands for the fragment if it does meet them, and if the penumbra is far wider than
//! the fragment.

use super::Shadow;
use crate::math::{F32, I32, Simd, Vec2, Vec3, vec2, vec3};
use crate::simd::{LANES, outlined};

/// Opposite corners of a block. Packing shifts blocks by any number of lanes, and these two always
/// stay in different rows, so that the probes are never all in line.
const PROBED_LANES: [usize; 2] = [3, 12];
/// A penumbra's radius must be this many times the size of the fragment.
const RADIUS_PER_SIZE: f32 = 6.0;
/// A plane may miss a probe by this share of the light, with [`SKY_LIGHT`] added to it. That is
/// about one step of a byte.
const TOLERANCE: f32 = 0.02;
const SKY_LIGHT: f32 = 0.25;
/// With fewer fragments that may be smooth, probes cost more than they save.
const FEWEST: u32 = 4;

/// Points that may be in shadow.
#[derive(Clone, Copy)]
pub struct Sites<S: Simd> {
    pub pixel: Vec2<S>,
    pub position: Vec3<S>,
    /// That of the geometry, of about unit length.
    pub normal: Vec3<S>,
}

/// The shadow of a distant light over a batch, with a lane for each fragment.
pub struct CoarseShadow {
    /// The pixel of the first probe.
    origins: [[f32; LANES]; 2],
    /// The light there, and how it changes across and down.
    planes: [[f32; LANES]; 3],
    /// The square of how far from its first point a plane holds, in stage space.
    reaches: [f32; LANES],
}

impl CoarseShadow {
    pub const NONE: Self =
        Self { origins: [[0.0; LANES]; 2], planes: [[0.0; LANES]; 3], reaches: [0.0; LANES] };

    /// Takes from one to sixteen fragments.
    #[inline(always)]
    pub fn new<S: Simd>(shadow: &Shadow, fragments: &[Sites<S>]) -> Self {
        outlined!(S, {
            let first = one_lane_of_each(fragments, PROBED_LANES[0]);
            let last = one_lane_of_each(fragments, PROBED_LANES[1]);
            let diagonal = (last.position - first.position) * RADIUS_PER_SIZE;
            let widest = shadow.widest_penumbra();
            let is_small = diagonal.dot(diagonal).lt(widest * widest)
                & I32::lane_index().lt(fragments.len() as i32);
            if is_small.to_bits().count_ones() < FEWEST {
                return Self::NONE;
            }
            let at_first = shadow.penumbra(first.position, first.normal.normalize());
            if !at_first.radius.gt(0.0).any() {
                return Self::NONE;
            }
            let at_last = shadow.penumbra(last.position, last.normal.normalize());
            let (first, last) = (first.pixel.extend(at_first.lit), last.pixel.extend(at_last.lit));
            let [before, after] = [neighbours(last, -1), neighbours(first, 1)];
            let (slope, miss) = fit_plane(last - first, [before - first, after - first]);
            let fits = miss.le((first.z + SKY_LIGHT) * TOLERANCE);
            let reach =
                (at_first.radius.min(at_last.radius) * (1.0 / RADIUS_PER_SIZE)).if_else(fits, 0.0);
            Self {
                origins: [first.x.to_array(), first.y.to_array()],
                planes: [first.z.to_array(), slope.x.to_array(), slope.y.to_array()],
                reaches: (reach * reach).to_array(),
            }
        })
    }

    /// How much of the light reaches the fragment at an index, if the probes can tell.
    #[inline(always)]
    pub fn visibility<S: Simd>(&self, index: usize, sites: &Sites<S>) -> Option<F32<S>> {
        let offset = sites.position - sites.position.first();
        if !offset.dot(offset).lt(self.reaches[index]).all() {
            return None;
        }
        let ([x, y], [lit, across, down]) = (&self.origins, &self.planes);
        let steps = sites.pixel - glam::vec2(x[index], y[index]);
        Some(steps.x.mul_add(across[index], steps.y.mul_add(down[index], lit[index])).saturate())
    }
}

/// Lanes past the fragments repeat the last.
#[inline(always)]
fn one_lane_of_each<S: Simd>(fragments: &[Sites<S>], lane: usize) -> Sites<S> {
    let mut rows = [[0.0; LANES]; 8];
    for index in 0..LANES {
        let Sites { pixel, position: at, normal } = &fragments[index.min(fragments.len() - 1)];
        let values = [&pixel.x, &pixel.y, &at.x, &at.y, &at.z, &normal.x, &normal.y, &normal.z];
        for row in 0..8 {
            rows[row][index] = values[row].to_array()[lane];
        }
    }
    let [column, row, x, y, z, u, v, w] = &rows;
    Sites {
        pixel: vec2(F32::load(column), F32::load(row)),
        position: vec3(F32::load(x), F32::load(y), F32::load(z)),
        normal: vec3(F32::load(u), F32::load(v), F32::load(w)),
    }
}

/// In each lane, the probe of the lane that is `step` further on. The ends take their own.
#[inline(always)]
fn neighbours<S: Simd>(mut probes: Vec3<S>, step: i32) -> Vec3<S> {
    let lanes = (I32::<S>::lane_index() + step).clamp(0, LANES as i32 - 1);
    for values in [&mut probes.x, &mut probes.y, &mut probes.z] {
        *values = lanes.lookup(&values.to_bits().to_array()).as_f32_bits();
    }
    probes
}

/// The slope of the plane through the origin and `own` that comes nearest to the `others`, by least
/// squares, and the most by which it misses one. Each point is a pixel and a height.
#[inline(always)]
fn fit_plane<S: Simd>(own: Vec3<S>, others: [Vec3<S>; 2]) -> (Vec2<S>, F32<S>) {
    let length_squared = own.xy().dot(own.xy()).max(1.0);
    let (along, sideways) = (own.xy() * (own.z / length_squared), vec2(-own.y, own.x));
    let [a, b] = others;
    let rises = vec2(a.z - along.dot(a.xy()), b.z - along.dot(b.xy()));
    let runs = vec2(sideways.dot(a.xy()), sideways.dot(b.xy()));
    let tilt = rises.dot(runs) / runs.dot(runs).max(1.0);
    (sideways.mul_add(tilt, along), runs.mul_add(-tilt, rises).abs().max_element())
}
