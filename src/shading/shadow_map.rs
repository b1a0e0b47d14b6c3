//! A shadow map with mipmaps, in which a wide filter costs no more than a narrow one.
//!
//! A mean of depths would lie in the air between a blocker and the ground. So each texel holds two
//! depths, and the share of it that the nearer one covers. That also suits glass, which is a near
//! layer that covers little. Depths are reversed: nearer to the light is greater.

use glam::UVec2;

use crate::math::{F32, I32, Simd, Vec2, vec2};
use crate::pool::Pool;
use crate::simd::{LANES, Level, dispatch, outlined};

pub const LEVELS: usize = 8;
/// Empty texels around each level, where lookups beside it end up.
const BORDER: usize = 3;
/// The depth of nothing, which is behind any surface that can be shaded.
const NOTHING: f32 = -16.0;
const EMPTY: Texel = [NOTHING.to_bits(), NOTHING.to_bits() | 0xff];
/// How much of the light glass holds back, in 255ths.
const GLASS_COVER: u32 = 90;
const ROWS_PER_TASK: usize = 16;

/// The near depth, and the far depth with the near one's cover in its lowest byte.
type Texel = [u32; 2];

#[derive(Default)]
pub struct ShadowMap {
    texels: Vec<Texel>,
    size: UVec2,
    /// Where each level's first texel inside its border is.
    starts: [i32; LEVELS],
}

/// A depth test with a soft edge: nothing blocks up to `from`, and all does `1 / rate` above it.
#[derive(Clone, Copy)]
pub struct DepthTest<S: Simd> {
    pub from: F32<S>,
    pub rate: F32<S>,
}

/// The same as a [`Texel`].
struct Layers<S: Simd> {
    near: F32<S>,
    far: F32<S>,
    cover: F32<S>,
}

impl<S: Simd> Layers<S> {
    #[inline(always)]
    fn new(near: I32<S>, far: I32<S>) -> Self {
        let cover = (far & 0xff).to_f32() * (1.0 / 255.0);
        Self { near: near.as_f32_bits(), far: (far & !0xff).as_f32_bits(), cover }
    }
}

impl<S: Simd> DepthTest<S> {
    #[inline(always)]
    fn blocked(&self, depth: F32<S>) -> F32<S> {
        ((depth - self.from) * self.rate).saturate()
    }
}

impl ShadowMap {
    /// A side is a multiple of this, so that every level has whole texels.
    pub const SIDE_STEP: u32 = 1 << (LEVELS - 1);

    /// Takes on the depths of what is solid, and of what lets light through, of which there may be
    /// none. Nothing has a depth of 0.
    pub fn fill(&mut self, size: UVec2, [solid, clear]: [&[f32]; 2], pool: &Pool, simd: Level) {
        let sides = |level: usize| [size.x, size.y].map(|side| (side >> level) as usize);
        let area = |level| sides(level).map(|side| side + 2 * BORDER).iter().product::<usize>();
        self.size = size;
        // A lookup reads one texel more than it needs.
        self.texels.resize((0..LEVELS).map(area).sum::<usize>() + 1, EMPTY);
        let (mut left, mut finer, mut start) = (&mut self.texels[..], &[][..], 0);
        for level in 0..LEVELS {
            let ([width, height], texels) = (sides(level), left.split_off_mut(..area(level)));
            let (texels, stride) = (texels.unwrap_or_default(), width + 2 * BORDER);
            pool.for_each_chunk(texels, ROWS_PER_TASK * stride, |task, rows| {
                for (y, row) in (task * ROWS_PER_TASK..).zip(rows.chunks_mut(stride)) {
                    row.fill(EMPTY);
                    let Some(y) = y.checked_sub(BORDER).filter(|&y| y < height) else { continue };
                    let row = &mut row[BORDER..][..width];
                    if level == 0 {
                        copy_row(row, &solid[y * width..], clear.get(y * width..).unwrap_or(&[]));
                    } else {
                        let stride = 2 * (width + BORDER);
                        let above = &finer[(2 * y + BORDER) * stride + BORDER..];
                        dispatch!(simd, |simd| halve_rows(simd, row, above, stride));
                    }
                }
            });
            self.starts[level] = (start + BORDER * stride + BORDER) as i32;
            (start, finer) = (start + texels.len(), texels);
        }
    }

    /// Two texels at each of some steps, in words, past the texel `first`. Coarse texels are many
    /// pixels wide, so all lanes mostly want the same ones, and need no gather.
    #[inline(always)]
    fn pairs<S: Simd, const N: usize>(&self, first: I32<S>, steps: [usize; N]) -> [[I32<S>; 4]; N] {
        let (words, first): (&[u32], _) = (bytemuck::must_cast_slice(&self.texels), first << 1);
        if !first.is_uniform() {
            return first.gather_at(words, steps);
        }
        let (mut pairs, first) = ([[first; 4]; N], first.to_array()[0] as u32 as usize);
        for pair in 0..N {
            let found =
                words.get(first.wrapping_add(steps[pair])..).and_then(<[u32]>::first_chunk::<4>);
            for word in 0..4 {
                pairs[pair][word] = I32::splat(found.unwrap_or(&[0; 4])[word] as i32);
            }
        }
        pairs
    }

    /// How much of the two by two texels around `place` blocks the light, and that times the mean
    /// depth of what does. `place` counts texels of the first level from its corner.
    #[inline(always)]
    pub fn blockers<S: Simd>(&self, place: Vec2<S>, level: usize, test: DepthTest<S>) -> Vec2<S> {
        let size = self.size >> level as u32;
        let place = place.mul_add(1.0 / (1 << level) as f32, -0.5).max(-2.0).min(size.as_vec2());
        let (corner, stride) = (place.floor(), size.x as usize + 2 * BORDER);
        let first = corner.y.to_i32() * stride as i32 + corner.x.to_i32() + self.starts[level];
        let rows = self.pairs(first, [0, 2 * stride]);
        let (part, mut found) = (place - corner, vec2(0.0, 0.0));
        let [[a, _, b, _], [c, _, d, _]] = rows;
        let highest =
            a.as_f32_bits().max(b.as_f32_bits()).max(c.as_f32_bits().max(d.as_f32_bits()));
        if !highest.gt(test.from).any() {
            return found;
        }
        for (row, down) in [(rows[0], 1.0 - part.y), (rows[1], part.y)] {
            for (at, across) in [(0, 1.0 - part.x), (2, part.x)] {
                let Layers { near, far, cover } = Layers::new(row[at], row[at + 1]);
                let shares = (test.blocked(near) * cover, test.blocked(far) * (1.0 - cover));
                let sums = vec2(shares.0 + shares.1, shares.0.mul_add(near, shares.1 * far));
                found = sums.mul_add(across * down, found);
            }
        }
        found
    }

    /// The share of the light that passes three by three texels, weighted by a quadratic B-spline.
    #[inline(always)]
    pub fn filtered<S: Simd>(&self, place: Vec2<S>, level: I32<S>, test: DepthTest<S>) -> F32<S> {
        outlined!(S, {
            let scale = ((127 - level) << 23).as_f32_bits();
            let size = Vec2::splat(self.size.as_vec2()) * scale;
            let place = (place * scale).max(-1.5).min(size + 1.5);
            let (corner, stride) = (place.floor(), size.x.to_i32() + 2 * BORDER as i32);
            let (part, rest) = (place - corner, 1.0 - (place - corner));
            let weights = [rest * rest * 0.5, part.mul_add(rest, 0.5), part * part * 0.5];
            let mut first = (corner.y.to_i32() - 1) * stride + corner.x.to_i32() - 1;
            first += level.lookup_short(self.starts);
            let mut lit = F32::splat(0.0);
            for row in 0..3 {
                let ([a, b], mut in_row) = (self.pairs(first, [0, 4]), F32::splat(0.0));
                for (column, near, far) in [(0, a[0], a[1]), (1, a[2], a[3]), (2, b[0], b[1])] {
                    let Layers { near, far, cover } = Layers::new(near, far);
                    let blocked = test.blocked(far).mix(test.blocked(near), cover);
                    in_row = (1.0 - blocked).mul_add(weights[column].x, in_row);
                }
                lit = in_row.mul_add(weights[row].y, lit);
                first += stride;
            }
            lit
        })
    }
}

fn copy_row(row: &mut [Texel], solid: &[f32], clear: &[f32]) {
    for (texel, &depth) in row.iter_mut().zip(solid) {
        let depth = if depth > 0.0 { depth } else { NOTHING }.to_bits();
        *texel = [depth, depth | 0xff];
    }
    for ((texel, &solid), &clear) in row.iter_mut().zip(solid).zip(clear) {
        if clear > solid {
            *texel = [clear.to_bits(), texel[1] & !0xff | GLASS_COVER];
        }
    }
}

/// Sorts the eight layers of each two by two texels into two, halfway between their extremes.
#[inline(always)]
fn halve_rows<S: Simd>(_: S, row: &mut [Texel], above: &[Texel], stride: usize) {
    let last = row.len() as i32 - 1;
    for (first, row) in (0..).step_by(LANES).zip(row.chunks_mut(LANES)) {
        let words = (I32::<S>::lane_index() + first).min(last) << 2;
        let [[a, b, c, d], [e, f, g, h]] = words.gather_at(above.as_flattened(), [0, 2 * stride]);
        let texels = [Layers::new(a, b), Layers::new(c, d), Layers::new(e, f), Layers::new(g, h)];
        let (mut highest, mut lowest) = (texels[0].near, texels[0].near);
        for Layers { near, far, cover } in &texels {
            highest = highest.max(*near);
            lowest = lowest.min(near.if_else(cover.ge(1.0), *far));
        }
        // Each is a cover, and its moment about the middle, which keeps a flat surface exact.
        let (middle, mut upper, mut lower) =
            (highest.mix(lowest, 0.5), vec2(0.0, 0.0), vec2(0.0, 0.0));
        for &Layers { near, far, cover } in &texels {
            for (depth, share) in [(near, cover), (far, 1.0 - cover)] {
                let sums = vec2(share, (depth - middle) * share);
                upper += sums.if_else(depth.ge(middle), 0.0);
                lower += sums.if_else(depth.lt(middle), 0.0);
            }
        }
        let near = (middle + upper.y / upper.x.max(1e-9)).to_bits();
        let far = (middle + lower.y / lower.x.max(1e-9)).to_bits() & !0xff;
        let far = far | (upper.x * (255.0 / 4.0)).round_to_i32().clamp(0, 255);
        for ((texel, near), far) in row.iter_mut().zip(near.to_array()).zip(far.to_array()) {
            *texel = [near as u32, far as u32];
        }
    }
}
