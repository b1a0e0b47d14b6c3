//! Edge functions and depth planes for sixteen triangles within one tile.
//!
//! The edge from `P` to `Q` has the function `E(S) = a·(Sx − Px) + b·(Sy − Py)`, where
//! `a = Py − Qy` and `b = Qx − Px`. That is the cross product of `Q − P` and `S − P`, or twice the
//! signed area of `PQS`. With y down it is positive on the edge's right, so a sample is inside a
//! clockwise triangle if none of its three functions is negative. `docs/how-it-works.md` has
//! pictures.

use super::{BLOCK, PixelRect, Rules, SUBPIXELS, SampleOffsets, Shape, TILE, Triangles};
use crate::math::{F32, I32, Simd};
use crate::simd::Lanes;

/// A value of `E / 256` that no step within a tile can bring to zero.
///
/// The guard band keeps a triangle's sides below 32,000 pixels on each axis, and the diagonal of
/// the widest line adds at most 512 × √2 to their sum. So `|a| + |b|` is at most 64,724 × 256. The
/// samples of a tile lie less than 63.9 pixels apart on each axis, and their values therefore
/// differ by less than 63.9 × 64,724 × 256, which is just under this number.
/// A larger value can be cut down to it without changing any sign, and with the steps added it
/// still stays below 2³¹.
const FAR_FROM_EDGE: f32 = 1.06e9;

/// Sixteen triangles ready to be covered. Each has its own origin: the top left pixel of the first
/// block of its bounding box.
#[derive(Default)]
pub struct Setup {
    /// The triangles that may cover a sample.
    pub(super) live: u16,
    pub(super) edges: [Edge; 3],
    /// The depth at the origin's centre, and its change per pixel across and down.
    pub(super) depth: [Lanes<f32>; 3],
    /// How the depth at each sample differs from that at the pixel's centre.
    pub(super) depth_steps: [Lanes<f32>; 4],
    /// The first block's number in the tile.
    pub(super) first_block: Lanes<i32>,
    pub(super) columns: Lanes<i32>,
    pub(super) rows: Lanes<i32>,
}

/// `E / 256`, rounded down, which is negative outside the edge. A pixel is 256 subpixels, so a step
/// to the next column adds exactly `a`, and one to the next row `b`.
#[derive(Default)]
pub(super) struct Edge {
    pub per_column: Lanes<i32>,
    pub per_row: Lanes<i32>,
    /// The value at the origin's first sample.
    pub start: Lanes<i32>,
    /// How the other samples differ from the first.
    pub sample_steps: [Lanes<i32>; 3],
}

impl Setup {
    /// Prepares the `live` triangles for the part of a tile in `limit`. `bias` is a constant, and
    /// a factor on the steepest change per pixel, that are added to each depth.
    #[inline(always)]
    pub fn prepare<S: Simd, const SAMPLES: usize>(
        &mut self,
        (triangles, live): (&Triangles<S>, u16),
        rules: &Rules,
        limit: PixelRect,
        bias: [f32; 2],
    ) {
        let spread = I32::splat(if SAMPLES == 1 { 0 } else { rules.spread });
        let (area, bounds) = (triangles.area(), triangles.bounds(spread, limit));
        let shown = if rules.shape == Shape::Triangle {
            rules.faces_shown(area)
        } else {
            area.abs().gt(0.0)
        };
        self.live = (shown & !bounds.is_empty()).to_bits() & live;

        let origin = [bounds.min[0] & -BLOCK, bounds.min[1] & -BLOCK];
        let in_tile = [origin[0] & (TILE - 1), origin[1] & (TILE - 1)];
        // The block's row times the blocks in a row, plus its column; y is a multiple of a block.
        (in_tile[1] * (TILE / BLOCK / BLOCK) + (in_tile[0] >> 2)).store(&mut self.first_block);
        (((bounds.max[0] - origin[0]) >> 2) + 1).store(&mut self.columns);
        (((bounds.max[1] - origin[1]) >> 2) + 1).store(&mut self.rows);

        // From here on, positions are relative to the centre of the origin pixel.
        let Triangles { mut x, mut y, z } = *triangles;
        for corner in 0..3 {
            x[corner] -= origin[0] * SUBPIXELS + SUBPIXELS / 2;
            y[corner] -= origin[1] * SUBPIXELS + SUBPIXELS / 2;
        }
        let (across, down) = self.prepare_depth(&Triangles { x, y, z }, area, bias);
        let offsets = if SAMPLES == 1 { &[[0; 2]; 4] } else { rules.offsets };
        if SAMPLES > 1 {
            for (step, &[x, y]) in self.depth_steps.iter_mut().zip(offsets) {
                ((across * x as f32 + down * y as f32) * (1.0 / SUBPIXELS as f32)).store(step);
            }
        }

        // Swapping two corners reverses the winding, so that the inside is positive for both.
        let clockwise = area.gt(0.0);
        let x = [x[0], x[1].if_else(clockwise, x[2]), x[2].if_else(clockwise, x[1])];
        let y = [y[0], y[1].if_else(clockwise, y[2]), y[2].if_else(clockwise, y[1])];
        self.edges[0].prepare::<S, SAMPLES>([x[0], y[0]], [x[1], y[1]], offsets);
        self.edges[1].prepare::<S, SAMPLES>([x[1], y[1]], [x[2], y[2]], offsets);
        self.edges[2].prepare::<S, SAMPLES>([x[2], y[2]], [x[0], y[0]], offsets);
    }

    /// How far the depths of two triangles in one plane can differ, in units in the last place.
    /// Snapping moves each by up to half a subpixel on each axis, and a float `z` has at most
    /// `2²⁴ / z` units in 1.
    #[inline(always)]
    pub fn snapping_ulps<S: Simd>(&self, Triangles { z, .. }: &Triangles<S>) -> F32<S> {
        let slope = F32::<S>::load(&self.depth[1]).abs() + F32::load(&self.depth[2]).abs();
        let least = z[0].min(z[1]).min(z[2]).max(f32::MIN_POSITIVE);
        let nearby = F32::load(&self.depth[0]).min(z[0].max(z[1]).max(z[2])).max(least);
        slope * ((1 << 24) / SUBPIXELS) as f32 / nearby
    }

    /// Depth is `z / w`, which is linear on the screen. With corner 0 as the origin, the other two
    /// give `z1 = across·x1 + down·y1` and `z2 = across·x2 + down·y2`. Cramer's rule solves these,
    /// and their determinant is `area`. Returns `across` and `down`, per pixel.
    #[inline(always)]
    fn prepare_depth<S: Simd>(
        &mut self,
        Triangles { x, y, z }: &Triangles<S>,
        area: F32<S>,
        bias: [f32; 2],
    ) -> (F32<S>, F32<S>) {
        let (x1, y1, z1) = ((x[1] - x[0]).to_f32(), (y[1] - y[0]).to_f32(), z[1] - z[0]);
        let (x2, y2, z2) = ((x[2] - x[0]).to_f32(), (y[2] - y[0]).to_f32(), z[2] - z[0]);
        let scale = SUBPIXELS as f32 / area;
        let (across, down) =
            (z1.mul_add(y2, -(z2 * y1)) * scale, z2.mul_add(x1, -(z1 * x2)) * scale);
        // From corner 0 back to the origin, along the plane.
        let to_corner = across.mul_add(x[0].to_f32(), down * y[0].to_f32());
        let start = to_corner.mul_add(-1.0 / SUBPIXELS as f32, z[0]);
        (start + across.abs().max(down.abs()).mul_add(bias[1], bias[0])).store(&mut self.depth[0]);
        across.store(&mut self.depth[1]);
        down.store(&mut self.depth[2]);
        (across, down)
    }
}

impl Edge {
    /// `E = a·x + b·y` at the origin, where `(x, y)` leads there from the edge's start. Each factor
    /// has up to 24 bits, so `E` needs 48. But only its sign counts, which `E >> 8` shares, and a
    /// step of a pixel adds a multiple of 256, which never carries from the lowest eight bits.
    ///
    /// Splitting each factor as `256·high + low` drops those bits exactly:
    /// `a·x = 256·(a·x_high + a_high·x_low) + a_low·x_low`, and likewise `b·y`. So `E` is
    /// `256·high + low` with a small `low`, and `E >> 8` is `high + (low >> 8)`.
    #[inline(always)]
    fn prepare<S: Simd, const SAMPLES: usize>(
        &mut self,
        from: [I32<S>; 2],
        to: [I32<S>; 2],
        offsets: &SampleOffsets,
    ) {
        let (a, b) = (from[1] - to[1], to[0] - from[0]);
        let (x, y) = (0 - from[0], 0 - from[1]);
        let (x_low, y_low) = (x & 255, y & 255);
        let high = a * (x >> 8) + b * (y >> 8) + (a >> 8) * x_low + (b >> 8) * y_low;
        // `(a, b)` points inward: to the right from a left edge, and down from a top edge. Those own
        // the samples that lie on them. Taking 1 from any other turns its `E ≥ 0` into `E > 0`.
        let top_left = a.gt(0) | (a.eq(0) & b.gt(0));
        let low = (a & 255) * x_low + (b & 255) * y_low + I32::splat(0).if_else(top_left, -1);

        // `high` wraps around if the edge is far away. Floats cannot be exact, but can tell that.
        let estimate = a.to_f32().mul_add(x.to_f32(), b.to_f32() * y.to_f32()) * (1.0 / 256.0);
        let cut_down = F32::splat(FAR_FROM_EDGE).copysign(estimate).to_i32();
        let high = high.if_else(estimate.abs().lt(FAR_FROM_EDGE), cut_down);

        // A sample lies a fraction of a pixel away, so its step must be added before the shift.
        let first = (low + a * offsets[0][0] + b * offsets[0][1]) >> 8;
        (high + first).store(&mut self.start);
        for sample in 1..SAMPLES {
            let [x, y] = offsets[sample];
            (((low + a * x + b * y) >> 8) - first).store(&mut self.sample_steps[sample - 1]);
        }
        a.store(&mut self.per_column);
        b.store(&mut self.per_row);
    }
}
