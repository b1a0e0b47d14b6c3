//! A mesh's proxy for culling: each triangle's corners, rounded to fit twelve bytes.
//!
//! They lie in order, sixteen triangles to a register, so binning by them needs no index and no
//! gather. Every test allows for the rounding, and the tile decides from the true corners, so the
//! pixels are the same with a proxy as without.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};

use glam::{DMat4, DVec3, DVec4, Mat4, Vec4Swizzles};

use super::{Bounds, PixelRect, Rules, SUBPIXELS};
use crate::math::{F32, I32, Mask, Simd, Vec2, Vec3, vec2, vec3};
use crate::pool::Pool;
use crate::shader::Attribute;
use crate::simd::{LANES, Lanes, Level, Stack, dispatch, prefetch};

/// First corners lie on a grid of this many steps along the mesh's longest side.
const STEPS: f32 = 65_535.0;
/// The others lie up to this many units from the first on each axis. A unit is a power of two steps.
const UNITS: f32 = 63.0;
/// The most, in units, that rounding moves a corner: a little over half a cube's diagonal.
const ROUNDING: f32 = 0.9;
/// The most, in pixels, that snapping moves a corner on each axis, with some to spare.
const SNAPPING: f32 = 1.0 / SUBPIXELS as f32;
/// With more doubt than this many pixels, the true corners bin a triangle better.
const MAX_DOUBT: f32 = 8.0;
/// Windings are judged up to this many pixels outside the scissor.
const BORDER: i32 = 64;

/// The words of sixteen triangles, from the lowest bit up. The first has x and y of the first corner.
/// The second has its z, then x and y of the second corner. The third has the unit's power, z of the
/// second corner, and the third corner.
type Group = [Lanes<i32>; 3];

pub struct Proxy {
    groups: Vec<Group>,
    /// The box around the mesh, and the grid's step.
    min: glam::Vec3,
    max: glam::Vec3,
    step: f32,
}

impl Proxy {
    /// `None` for a mesh of no size, or of one that single precision cannot hold.
    pub fn new(positions: &[glam::Vec3], indices: &[u32], pool: &Pool) -> Option<Self> {
        const GROUPS_PER_TASK: usize = 256;
        let (min, max) = positions
            .iter()
            .fold((glam::Vec3::INFINITY, glam::Vec3::NEG_INFINITY), |(min, max), &position| {
                (min.min(position), max.max(position))
            });
        let step = Some((max - min).max_element() / STEPS).filter(|step| step.is_normal())?;
        let mut groups = vec![Group::default(); (indices.len() / 3).div_ceil(LANES)];
        pool.for_each_chunk(&mut groups, GROUPS_PER_TASK, |task, groups| {
            let indices = &indices[task * GROUPS_PER_TASK * LANES * 3..];
            dispatch!(Level::default(), |simd| fill(
                simd,
                (positions, indices),
                (min, step),
                groups
            ));
        });
        Some(Self { groups, min, max, step })
    }
}

#[inline(always)]
fn fill<S: Simd>(
    _: S,
    (positions, indices): (&[glam::Vec3], &[u32]),
    (min, step): (glam::Vec3, f32),
    groups: &mut [Group],
) {
    for (number, group) in groups.iter_mut().enumerate() {
        let [a, b, c, _] = ((I32::<S>::lane_index() + (number * LANES) as i32) * 3).gather(indices);
        let first = glam::Vec3::gather(positions, a);
        let first = ((first - min) / step + 0.5).floor().max(0.0).min(STEPS);
        let second = (glam::Vec3::gather(positions, b) - min) / step - first;
        let third = (glam::Vec3::gather(positions, c) - min) / step - first;
        let longest = second.abs().max(third.abs()).max_element();
        let power = (((longest / UNITS).to_bits() >> 23) - 126).clamp(0, 15);
        let (second, third) = (second / unit(power), third / unit(power));
        (first.x.to_i32() | first.y.to_i32() << 16).store(&mut group[0]);
        (first.z.to_i32() | pack(second.x, 2) | pack(second.y, 3)).store(&mut group[1]);
        (power | pack(second.z, 0) | pack(third.x, 1) | pack(third.y, 2) | pack(third.z, 3))
            .store(&mut group[2]);
    }
}

#[inline(always)]
fn unit<S: Simd>(power: I32<S>) -> F32<S> {
    ((power + 127) << 23).as_f32_bits()
}

/// A number of units, as one of the four seven-bit fields at the top of a word.
#[inline(always)]
fn pack<S: Simd>(units: F32<S>, field: i32) -> I32<S> {
    (units.round_to_i32() & 127) << (4 + 7 * field)
}

#[inline(always)]
fn unpack<S: Simd>(word: I32<S>, field: i32) -> F32<S> {
    (word << (21 - 7 * field) >> 25).to_f32()
}

/// A [`Proxy`] that is made once its mesh has been drawn often enough to repay it.
#[derive(Default)]
pub struct LazyProxy {
    uses: AtomicU32,
    proxy: OnceLock<Option<Proxy>>,
}

impl LazyProxy {
    const FEWEST_TRIANGLES: usize = 512;
    const USES_BEFORE: u32 = 2;

    /// Counts a use. One caller makes the proxy, and the others go on without it meanwhile.
    pub fn get(&self, positions: &[glam::Vec3], indices: &[u32], pool: &Pool) -> Option<&Proxy> {
        if self.proxy.get().is_none()
            && indices.len() >= 3 * Self::FEWEST_TRIANGLES
            && self.uses.fetch_add(1, Ordering::Relaxed) == Self::USES_BEFORE
        {
            let proxy = Proxy::new(positions, indices, pool);
            self.proxy.get_or_init(|| proxy);
        }
        self.proxy.get()?.as_ref()
    }
}

/// A copy of a mesh may be changed, so it starts anew.
impl Clone for LazyProxy {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl std::fmt::Debug for LazyProxy {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("LazyProxy").finish_non_exhaustive()
    }
}

/// A mesh's proxy, and the matrix by which its vertex shader takes positions to clip space.
#[derive(Clone, Copy)]
pub struct PlacedProxy<'a> {
    pub proxy: &'a Proxy,
    pub to_clip: &'a Mat4,
}

impl<'a> PlacedProxy<'a> {
    /// The least and the greatest depth of the mesh, unless it may reach behind the eye.
    pub fn depth_range(&self) -> Option<[f32; 2]> {
        let (Proxy { min, max, .. }, to_clip) = (self.proxy, self.to_clip.as_dmat4());
        let [z, w] = [2, 3].map(|row| to_clip.row(row));
        let (z_error, w_error) = (self.rounding(z), self.rounding(w));
        let mut range = [f64::INFINITY, f64::NEG_INFINITY];
        for corner in 0..8 {
            let is_far_side = glam::BVec3::from_array([1, 2, 4].map(|bit| corner & bit != 0));
            let place = glam::Vec3::select(is_far_side, *max, *min).as_dvec3().extend(1.0);
            let least_w = Some(w.dot(place) - w_error).filter(|&w| w > 0.0)?;
            let depth = z.dot(place) / w.dot(place);
            let error = (z_error + depth.abs() * w_error) / least_w;
            range = [range[0].min(depth - error), range[1].max(depth + error)];
        }
        Some(range.map(|depth| depth as f32))
    }

    /// The most by which single precision can miss a row's product with any position.
    fn rounding(&self, row: DVec4) -> f64 {
        let furthest = self.proxy.min.abs().max(self.proxy.max.abs()).as_dvec3();
        row.abs().dot(furthest.extend(1.0)) * 4.0 * f64::from(f32::EPSILON)
    }

    /// Prepares the tests for filled triangles under these rules.
    pub fn view(&self, rules: &Rules) -> ProxyView<'a> {
        let (proxy, to_clip, viewport) = (self.proxy, self.to_clip.as_dmat4(), rules.viewport);
        let subpixels = f64::from(SUBPIXELS);
        let (scale, centre) = (viewport.scale.as_dvec2(), viewport.centre.as_dvec2());
        let in_pixels =
            |axis| (to_clip.row(axis) * scale[axis] + to_clip.row(3) * centre[axis]) / subpixels;
        let rows = [in_pixels(0), in_pixels(1), to_clip.row(3)];
        let from_grid = DMat4::from_translation(proxy.min.as_dvec3())
            * DMat4::from_scale(DVec3::splat(proxy.step.into()));
        let [x, y, w] = rows.map(|row| from_grid.transpose() * row);

        // A point shows at `u` if `x - u·w` is zero there. That function's slope is greatest for a
        // `u` at one end of the scissor, and says how far off the proxy's point can then be.
        let PixelRect { min, max } = rules.scissor;
        let ends = [min - 2 * BORDER, max + 2 * BORDER].map(|end| end.as_dvec2());
        let slope = |axis: usize, row: DVec4| {
            ends.iter().map(|end| (row - w * end[axis]).xyz().length()).fold(0.0, f64::max)
        };
        let slope = slope(0, x).max(slope(1, y));
        let furthest = (centre.abs() + scale.abs()).max_element() / subpixels;
        let error = self.rounding(rows[0]).max(self.rounding(rows[1]))
            + 2.0 * furthest * self.rounding(rows[2]);
        ProxyView {
            groups: &proxy.groups,
            // Pixel centres become whole numbers.
            rows: [x - w * 0.5, y - w * 0.5, w].map(|row| row.as_vec4()),
            slope: slope as f32 * ROUNDING,
            error: error as f32,
            depth_slope: w.xyz().length() as f32,
            spread: rules.spread as f32 / SUBPIXELS as f32,
            scissor: [min.as_vec2(), max.as_vec2()],
            culled: f32::from(
                i8::from(rules.cull_clockwise) - i8::from(rules.cull_counterclockwise),
            ),
        }
    }
}

/// The proxy of one draw as the screen sees it.
pub struct ProxyView<'a> {
    groups: &'a [Group],
    /// From the grid to pixels across and down, both times w, and to w.
    rows: [glam::Vec4; 3],
    /// The most that rounding to units of one step, and single precision, add to the first two.
    slope: f32,
    error: f32,
    /// The most that a step adds to w.
    depth_slope: f32,
    /// How far samples lie from their pixel's centre.
    spread: f32,
    scissor: [glam::Vec2; 2],
    /// The sign of the areas that are culled, or 0.
    culled: f32,
}

/// What a proxy tells of sixteen triangles.
#[derive(Clone, Copy)]
pub struct Estimate<S: Simd> {
    /// The pixels that each may touch, if it is known.
    pub bounds: Bounds<S>,
    /// Those that may show.
    pub shown: u16,
    /// Nothing is known of a triangle that comes near the eye, or lies behind it.
    pub known: u16,
}

impl<S: Simd> Estimate<S> {
    /// For primitives that have no proxy.
    #[inline(always)]
    pub fn unknown() -> Self {
        let bounds = Bounds { min: [I32::splat(0); 2], max: [I32::splat(0); 2] };
        Self { bounds, shown: u16::MAX, known: 0 }
    }

    /// Whether all that may show are known.
    #[inline(always)]
    pub fn suffices(&self) -> bool {
        self.shown & !self.known == 0
    }
}

#[derive(Clone, Copy)]
struct Projected<S: Simd> {
    corners: [Vec2<S>; 3],
    /// How far from those the true corners may be, on each axis.
    doubt: F32<S>,
    known: Mask<S>,
}

impl ProxyView<'_> {
    /// Adds the estimates of up to `N` groups, by their numbers in the mesh. Two short loops let
    /// the CPU work on several groups while it waits for a division.
    #[inline(always)]
    pub fn estimate<S: Simd, const N: usize>(
        &self,
        groups: impl Iterator<Item = usize>,
        estimates: &mut Stack<Estimate<S>, N>,
    ) {
        let mut projections = Stack::<_, N>::new();
        for group in groups {
            projections.push(self.project::<S>(group));
        }
        for &projection in &projections {
            estimates.push(self.judge(projection));
        }
    }

    #[inline(always)]
    fn judge<S: Simd>(
        &self,
        Projected { corners: [a, b, c], doubt, known }: Projected<S>,
    ) -> Estimate<S> {
        let (least, most) = (a.min(b).min(c), a.max(b).max(c));
        let ([low, high], reach) = (self.scissor, doubt + self.spread);
        let first = -(-least + reach).min(-low).max(-high - 1.0).floor();
        let last = (most + reach).min(high).max(low - 1.0).floor();
        let mut hidden = first.x.gt(last.x) | first.y.gt(last.y);

        // The edge functions at the first pixel. Their sum is twice the area. Moving the corners by
        // `doubt` changes each by at most `doubt` times the edge's width and height together.
        let (a, b, c, size) = (a - first, b - first, c - first, most - least);
        let edges = vec3(cross(a, b), cross(b, c), cross(c, a));
        let slack = doubt * doubt.mul_add(4.0, size.x + size.y);
        let border = BORDER as f32;
        let near_scissor = (-least + low).max(most - high).max_element().lt(border);
        hidden |= near_scissor & ((edges.x + edges.y + edges.z) * self.culled).gt(slack + slack);
        if self.spread == 0.0 {
            let misses = edges.min_element().lt(-slack) & edges.max_element().gt(slack);
            hidden |= misses & first.x.eq(last.x) & first.y.eq(last.y);
        }
        let bounds = Bounds {
            min: [first.x.to_i32(), first.y.to_i32()],
            max: [last.x.to_i32(), last.y.to_i32()],
        };
        Estimate { bounds, shown: !(hidden & known).to_bits(), known: known.to_bits() }
    }

    #[inline(always)]
    fn project<S: Simd>(&self, group: usize) -> Projected<S> {
        let words = &self.groups[group];
        // The CPU's own prefetching stops at each page.
        for word in 0..3 {
            prefetch(
                bytemuck::must_cast_slice::<_, Lanes<i32>>(self.groups),
                3 * (group + 16) + word,
            );
        }
        let [u, v, w] = [I32::<S>::load(&words[0]), I32::load(&words[1]), I32::load(&words[2])];
        let first = vec3((u & 0xffff).to_f32(), u.shr_unsigned(16).to_f32(), (v & 0xffff).to_f32());
        let unit = unit(w & 15);
        let second = vec3(unpack(v, 2), unpack(v, 3), unpack(w, 0)).mul_add(unit, first);
        let third = vec3(unpack(w, 1), unpack(w, 2), unpack(w, 3)).mul_add(unit, first);

        let (mut corners, mut scales) = ([first.xy(); 3], [unit; 3]);
        for corner in 0..3 {
            let place = [first, second, third][corner];
            scales[corner] = 1.0 / product(self.rows[2], place);
            corners[corner] =
                vec2(product(self.rows[0], place), product(self.rows[1], place)) * scales[corner];
        }
        let scales = vec3(scales[0], scales[1], scales[2]);
        let doubt = unit.mul_add(self.slope, self.error).mul_add(scales.max_element(), SNAPPING);
        let is_precise = (unit * scales.max_element() * self.depth_slope).lt(0.25);
        let known = scales.min_element().gt(0.0) & is_precise & doubt.lt(MAX_DOUBT);
        Projected { corners, doubt, known }
    }
}

#[inline(always)]
fn product<S: Simd>(row: glam::Vec4, point: Vec3<S>) -> F32<S> {
    point.x.mul_add(row.x, point.y.mul_add(row.y, point.z.mul_add(row.z, row.w)))
}

#[inline(always)]
fn cross<S: Simd>(a: Vec2<S>, b: Vec2<S>) -> F32<S> {
    a.x.mul_add(b.y, -(a.y * b.x))
}
