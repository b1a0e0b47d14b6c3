//! A grid of points on surfaces, with the view of the sky from each.
//!
//! The grid is traced, then blurred along its surfaces, which joins the sharp shadows of the sky's
//! patches into one soft one (the à-trous filter of Dammertz et al., "Edge-Avoiding À-Trous Wavelet
//! Transform for Fast Global Illumination Filtering", 2010).

use arrayvec::ArrayVec;
use glam::UVec2;

use super::bounce::{Bounce, BounceGrid};
use super::occlusion::{BUNDLE, PatchMaps, SkyView};
use crate::math::{F32, I32, Simd, Vec2, Vec3, vec3};
use crate::pool::Pool;
use crate::simd::{LANES, Level, dispatch};

/// How many probes apart the taps of each turn of the blur are.
const STEPS: [usize; 5] = [1, 2, 4, 8, 16];
/// Each row of a plane has this many probes with no surface at either end, for the longest step.
const PADDING: usize = 16;
/// The planes of a row: a position and a normal, or a view and its blur.
const PLANES: usize = 6;

/// The coordinates of a probe that hit no surface, which put it far from any pixel.
const NOWHERE: f32 = 1e9;

/// Where the probes of a grid are.
pub trait ProbeSites: Sync {
    /// Whether they all lie in one plane. Neighbours then always mix, so that the outline of an
    /// object that stands on it is not jagged.
    const IS_FLAT: bool = false;

    /// The positions and the normals of sixteen in a row, of which some may be past its end. The
    /// normal is zero where there is no surface.
    fn shapes<S: Simd>(&self, x: I32<S>, y: usize) -> [Vec3<S>; 2];

    /// A unit vector, or zero if they serve every camera.
    fn toward_eye<S: Simd>(&self, position: Vec3<S>) -> Vec3<S>;
}

#[derive(Default)]
pub struct Probes {
    size: UVec2,
    /// A position, and a normal in three times ten bits.
    sites: Vec<[u32; 4]>,
    /// The square roots of the matte shares in ten bits each, and the other two in sixteen.
    views: Vec<[u32; 2]>,
    /// Packed, once they have been added.
    bounces: Vec<[u32; 2]>,
    /// Working memory, row by row and plane by plane.
    shapes: Vec<f32>,
    blurring: [Vec<f32>; 2],
}

/// The planes of one row.
#[derive(Clone, Copy)]
struct Row<'a>(&'a [f32]);

impl Row<'_> {
    /// `x` counts the padding.
    #[inline(always)]
    fn load<S: Simd>(self, x: usize) -> [Vec3<S>; 2] {
        let mut planes = [F32::splat(0.0); PLANES];
        for plane in 0..PLANES {
            let values = &self.0[plane * (self.0.len() / PLANES) + x..][..LANES];
            planes[plane] = F32::load(&values.as_chunks().0[0]);
        }
        let [a, b, c, d, e, f] = planes;
        [vec3(a, b, c), vec3(d, e, f)]
    }
}

#[inline(always)]
fn store<S: Simd>(row: &mut [f32], x: usize, [first, second]: [Vec3<S>; 2]) {
    let (planes, stride) =
        ([first.x, first.y, first.z, second.x, second.y, second.z], row.len() / PLANES);
    for plane in 0..PLANES {
        row[plane * stride + x..][..LANES].copy_from_slice(&planes[plane].to_array());
    }
}

impl Probes {
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// `to_bounds` is an offset, and in w a scale, from the space of `sites` to that of `maps`.
    pub fn fill<Sites: ProbeSites>(
        &mut self,
        (size, sites): (UVec2, &Sites),
        (maps, to_bounds): (&PatchMaps, glam::Vec4),
        pool: &Pool,
        simd: Level,
    ) {
        let (width, height) = (size.x as usize, size.y as usize);
        let row_len = PLANES * (width.next_multiple_of(LANES) + 2 * PADDING);
        let Self { shapes, blurring: [from, to], .. } = self;
        if std::mem::replace(&mut self.size, size) != size {
            for planes in [&mut *shapes, from, to] {
                planes.clear();
                planes.resize(row_len * height, 0.0);
            }
            // A lookup at the last probe reads on, to the right and down.
            self.sites.clear();
            self.sites.resize(width * (height + 1) + 1, [0; 4]);
            self.views.clear();
            self.views.resize(self.sites.len(), [0; 2]);
        }
        pool.for_each_chunk(shapes, row_len, |y, row| {
            dispatch!(simd, |simd| place_row(simd, sites, (width, y), row));
        });
        let shapes = Grid { planes: shapes, row_len, width };
        pool.for_each_chunk(from, BUNDLE * row_len, |band, rows| {
            let job = (sites, maps, to_bounds);
            dispatch!(simd, |simd| trace_rows(simd, job, shapes, band * BUNDLE, rows));
        });
        for step in STEPS {
            let views = Grid { planes: from, ..shapes };
            let least = if Sites::IS_FLAT && step == 1 { 1.0 } else { 0.0 };
            pool.for_each_chunk(to, row_len, |y, row| {
                dispatch!(simd, |simd| blur_row(simd, [shapes, views], (y, step, least), row));
            });
            std::mem::swap(from, to);
        }
        let views = Grid { planes: from, ..shapes };
        pool.for_each_chunk(&mut self.sites[..width * height], width, |y, row| {
            dispatch!(simd, |simd| pack_sites(simd, shapes.row(y), row));
        });
        pool.for_each_chunk(&mut self.views[..width * height], width, |y, row| {
            dispatch!(simd, |simd| pack_views(simd, views.row(y), row));
        });
    }

    /// Gives the probes that have been [filled](Self::fill) their bounced light.
    pub fn add_bounce(&mut self, grid: (&BounceGrid, glam::Vec4), pool: &Pool, simd: Level) {
        let (width, height) = (self.size.x as usize, self.size.y as usize);
        let shapes = Grid { planes: &self.shapes, row_len: self.shapes.len() / height, width };
        self.bounces.resize(self.sites.len(), [0; 2]);
        pool.for_each_chunk(&mut self.bounces[..width * height], width, |y, row| {
            dispatch!(simd, |simd| pack_bounces(simd, grid, shapes.row(y), row));
        });
    }

    /// The first of the four probes around a place, and their weights and views.
    #[inline(always)]
    fn around<S: Simd>(&self, place: Vec2<S>) -> (I32<S>, [F32<S>; 4], [SkyView<S>; 4]) {
        let place = place.max(0.0).min(self.size.as_vec2() - 1.0);
        let (corner, width) = (place.floor(), self.size.x as usize);
        let first = corner.y.to_i32() * width as i32 + corner.x.to_i32();
        let [[a, b, c, d], [e, f, g, h]] =
            (first << 1).gather_at(self.views.as_flattened(), [0, 2 * width]);
        let (part, rest) = (place - corner, 1.0 - (place - corner));
        let weights = [rest.x * rest.y, part.x * rest.y, rest.x * part.y, part.x * part.y];
        (first, weights, [unpack(a, b), unpack(c, d), unpack(e, f), unpack(g, h)])
    }

    /// The view between probes that all lie on one surface.
    #[inline(always)]
    pub(super) fn between<S: Simd>(&self, place: Vec2<S>) -> SkyView<S> {
        let ((_, weights, views), mut sum) = (self.around(place), SkyView::splat(0.0));
        for corner in 0..4 {
            sum = views[corner].mul_add(weights[corner], sum);
        }
        sum
    }

    /// The weighted sums of the probes around `place` that are on a point's own surface, and the
    /// sum of the weights. `spacing` is the distance between probes there.
    #[inline(always)]
    pub(super) fn on_surface<S: Simd>(
        &self,
        place: Vec2<S>,
        (position, normal): (Vec3<S>, Vec3<S>),
        spacing: F32<S>,
    ) -> (SkyView<S>, Bounce<S>, F32<S>) {
        let ((first, weights, views), below) = (self.around(place), 4 * self.size.x as usize);
        let sites = (first << 2).gather_at(self.sites.as_flattened(), [0, 4, below, below + 4]);
        let bounces = (first << 1).gather_at(self.bounces.as_flattened(), [0, below / 2]);
        let mut bounce = Bounce::none();
        let (mut sum, mut total, falloff) = (SkyView::splat(0.0), F32::splat(0.0), -0.7 / spacing);
        for corner in 0..4 {
            let [x, y, z, packed] = sites[corner];
            let offset = vec3(x.as_f32_bits(), y.as_f32_bits(), z.as_f32_bits()) - position;
            let [x, y, z] = [(packed << 22) >> 22, (packed << 12) >> 22, (packed << 2) >> 22];
            let cosine = normal.dot(vec3(x.to_f32(), y.to_f32(), z.to_f32()));
            let is_alike = cosine.mul_add(2.0 / 511.0, -1.0).saturate();
            let is_near = normal.dot(offset).abs().mul_add(falloff, 1.0).saturate();
            // Even the furthest of the four counts, if it is the only one on the surface.
            let weight = (weights[corner] + 0.01) * is_near * is_alike * is_alike;
            // A bevel or a groove that no probe has hit takes the view of what is right beside it.
            let is_beside = offset.dot(offset).mul_add(falloff * falloff / -12.0, 1.0).saturate()
                * cosine.mul_add(2.0 / 511.0, 1.0).saturate();
            let weight = is_beside.mul_add(weights[corner].mul_add(0.01, 0.003), weight);
            (sum, total) = (views[corner].mul_add(weight, sum), total + weight);
            let words = &bounces[corner / 2][corner % 2 * 2..];
            bounce = Bounce::unpack(words[0], words[1]).mul_add(weight, bounce);
        }
        (sum, bounce, total)
    }
}

#[derive(Clone, Copy)]
struct Grid<'a> {
    planes: &'a [f32],
    row_len: usize,
    width: usize,
}

impl Grid<'_> {
    fn row(&self, y: usize) -> Row<'_> {
        Row(&self.planes[y * self.row_len..][..self.row_len])
    }
}

#[inline(always)]
fn place_row<S: Simd>(_: S, sites: &impl ProbeSites, (width, y): (usize, usize), row: &mut [f32]) {
    for x in (0..width).step_by(LANES) {
        let columns = I32::<S>::lane_index() + x as i32;
        let [position, normal] = sites.shapes(columns, y);
        let exists = columns.lt(width as i32) & normal.dot(normal).gt(0.5);
        store(row, x + PADDING, [position.if_else(exists, 0.0), normal.if_else(exists, 0.0)]);
    }
}

/// Traces a band of rows, a square of probes at a time.
#[inline(always)]
fn trace_rows<S: Simd>(
    _: S,
    (sites, maps, to_bounds): (&impl ProbeSites, &PatchMaps, glam::Vec4),
    shapes: Grid,
    top: usize,
    rows: &mut [f32],
) {
    for x in (PADDING..PADDING + shapes.width).step_by(LANES) {
        let (mut points, mut places) = (ArrayVec::<_, BUNDLE>::new(), ArrayVec::<_, BUNDLE>::new());
        for (y, row) in (top..).zip(rows.chunks_mut(shapes.row_len)) {
            let [position, normal] = shapes.row(y).load::<S>(x);
            if normal.dot(normal).gt(0.0).any() {
                let in_bounds = position.mul_add(to_bounds.w, to_bounds.truncate());
                points.push(maps.seen_from(sites.toward_eye(position), in_bounds, normal));
                places.push(row);
            }
        }
        if !points.is_empty() {
            for (row, &(view, blur)) in places.into_iter().zip(&maps.trace(&points)) {
                let blur = (blur / to_bounds.w).clamp(0.0, 1e9);
                store(row, x, [view.matte, vec3(view.mirror, view.open, blur)]);
            }
        }
    }
}

/// Where there are no probes, `row` keeps whatever it held, which is finite and gets no weight.
/// A tap that faces the same way gets at least the share `least` of its weight.
#[inline(always)]
fn blur_row<S: Simd>(
    _: S,
    [shapes, views]: [Grid; 2],
    (y, step, least): (usize, usize, f32),
    row: &mut [f32],
) {
    /// Probes mix up to about this many times the width of their blur apart.
    const REACH: f32 = 1.5;
    /// A greater step in the light is a real edge, and not the shadow of one patch.
    const EDGE: f32 = 0.25;
    let height = shapes.planes.len() / shapes.row_len;
    for x in (PADDING..PADDING + shapes.width).step_by(LANES) {
        let [position, normal] = shapes.row(y).load::<S>(x);
        if !normal.dot(normal).gt(0.0).any() {
            continue;
        }
        let [matte, rest] = views.row(y).load::<S>(x);
        let (mut sums, mut total) = ([matte, rest], F32::splat(1.0));
        for (y, down) in [(y.wrapping_sub(step), 0.5), (y, 1.0), (y + step, 0.5)] {
            for (x, across) in [(x - step, 0.5), (x, 1.0), (x + step, 0.5)] {
                if y >= height || across * down == 1.0 {
                    continue;
                }
                let [their_position, their_normal] = shapes.row(y).load::<S>(x);
                let [their_matte, their_rest] = views.row(y).load::<S>(x);
                let (offset, reach) = (their_position - position, rest.z.max(their_rest.z) * REACH);
                let (squared, height) = (offset.dot(offset), normal.dot(offset));
                let is_related = (2.0 - squared / (reach * reach)).saturate()
                    * (height * height / squared).mul_add(-8.0, 1.0).saturate()
                    * (their_matte.y - matte.y).abs().mul_add(-1.0 / EDGE, 1.0).saturate();
                let is_alike = normal.dot(their_normal).mul_add(5.0, -4.0).saturate();
                let weight = is_related.max(least) * is_alike * (across * down);
                sums = [their_matte.mul_add(weight, sums[0]), their_rest.mul_add(weight, sums[1])];
                total += weight;
            }
        }
        let scale = 1.0 / total;
        store(row, x, [sums[0] * scale, sums[1] * scale]);
    }
}

#[inline(always)]
fn pack_sites<S: Simd>(_: S, shapes: Row, row: &mut [[u32; 4]]) {
    for (x, row) in (PADDING..).step_by(LANES).zip(row.chunks_mut(LANES)) {
        let [position, normal] = shapes.load::<S>(x);
        let Vec3 { x, y, z } = position.if_else(normal.dot(normal).gt(0.0), NOWHERE);
        interleave([x.to_bits(), y.to_bits(), z.to_bits(), ten_bits(normal * 511.0)], row);
    }
}

#[inline(always)]
fn pack_views<S: Simd>(_: S, views: Row, row: &mut [[u32; 2]]) {
    for (x, row) in (PADDING..).step_by(LANES).zip(row.chunks_mut(LANES)) {
        let [matte, rest] = views.load::<S>(x);
        let rest = rest.saturate() * 65535.0;
        let rest = rest.x.round_to_i32() | rest.y.round_to_i32() << 16;
        interleave([ten_bits(matte.saturate().sqrt() * 1023.0), rest], row);
    }
}

#[inline(always)]
fn pack_bounces<S: Simd>(
    _: S,
    (grid, to_bounds): (&BounceGrid, glam::Vec4),
    shapes: Row,
    row: &mut [[u32; 2]],
) {
    for (x, row) in (PADDING..).step_by(LANES).zip(row.chunks_mut(LANES)) {
        let [position, normal] = shapes.load::<S>(x);
        if normal.dot(normal).gt(0.0).any() {
            let position = position.mul_add(to_bounds.w, to_bounds.truncate());
            interleave(grid.at(position, normal).pack(), row);
        }
    }
}

#[inline(always)]
fn ten_bits<S: Simd>(Vec3 { x, y, z }: Vec3<S>) -> I32<S> {
    (x.round_to_i32() & 1023) | (y.round_to_i32() & 1023) << 10 | (z.round_to_i32() & 1023) << 20
}

#[inline(always)]
fn interleave<S: Simd, const N: usize>(words: [I32<S>; N], row: &mut [[u32; N]]) {
    for word in 0..N {
        for (probe, lane) in row.iter_mut().zip(words[word].to_array()) {
            probe[word] = lane as u32;
        }
    }
}

#[inline(always)]
fn unpack<S: Simd>(matte: I32<S>, rest: I32<S>) -> SkyView<S> {
    let roots =
        vec3((matte & 1023).to_f32(), ((matte >> 10) & 1023).to_f32(), (matte >> 20).to_f32());
    SkyView {
        matte: roots * roots * (1.0 / (1023.0 * 1023.0)),
        mirror: (rest & 0xffff).to_f32() * (1.0 / 65535.0),
        open: rest.shr_unsigned(16).to_f32() * (1.0 / 65535.0),
    }
}
