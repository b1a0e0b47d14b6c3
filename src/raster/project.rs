//! From clip space to snapped screen positions, sixteen triangles at once.

use glam::IVec2;

use super::{PixelRect, SUBPIXELS, SampleOffsets};
use crate::math::{F32, I32, Mask, Simd, Vec2, Vec4};

/// Only what reaches further than this many pixels from the viewport's centre is clipped at the
/// sides. With half of the widest line added, edge functions still fit 32 bits within a tile.
const GUARD_BAND: f32 = 16_000.0;

/// From normalised device coordinates to subpixels.
#[derive(Clone, Copy)]
pub struct Viewport {
    pub scale: glam::Vec2,
    pub centre: IVec2,
    /// The guard band in normalised device coordinates.
    pub guard: glam::Vec2,
}

impl Viewport {
    pub fn new(pixels: PixelRect) -> Self {
        let size = (pixels.max - pixels.min + 1).as_vec2();
        Self {
            scale: size * glam::vec2(0.5, -0.5) * SUBPIXELS as f32,
            centre: (pixels.min + pixels.max + 1) * (SUBPIXELS / 2),
            guard: 2.0 * GUARD_BAND / size,
        }
    }
}

/// What is drawn for a primitive's three corners.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Triangle,
    /// The three edges of a triangle.
    Edges,
    /// The three corners of a triangle.
    Corners,
    /// From the first corner to the second.
    Line,
    /// The first corner.
    Point,
}

/// Everything that decides a draw's coverage.
#[derive(Clone, Copy)]
pub struct Rules {
    pub viewport: Viewport,
    /// The viewport, the scissor and the target in one.
    pub scissor: PixelRect,
    pub offsets: &'static SampleOffsets,
    /// How far any sample lies from its pixel's centre along either axis; 0 without multisampling.
    pub spread: i32,
    pub shape: Shape,
    /// Half the width of a line or a point, in subpixels.
    pub radius: i32,
    pub cull_clockwise: bool,
    pub cull_counterclockwise: bool,
}

/// Snapped positions and depths, corner by corner.
#[derive(Clone, Copy)]
pub struct Triangles<S: Simd> {
    pub x: [I32<S>; 3],
    pub y: [I32<S>; 3],
    pub z: [F32<S>; 3],
}

/// Sixteen [`PixelRect`]s.
#[derive(Clone, Copy)]
pub struct Bounds<S: Simd> {
    pub min: [I32<S>; 2],
    pub max: [I32<S>; 2],
}

impl<S: Simd> Triangles<S> {
    /// Projects, and says which lanes needed no clipping; the others hold nothing useful.
    #[inline(always)]
    pub fn project(clip: &[Vec4<S>; 3], viewport: &Viewport) -> (Self, Mask<S>) {
        let zero = I32::splat(0);
        let mut triangles = Self { x: [zero; 3], y: [zero; 3], z: [zero.to_f32(); 3] };
        let mut inside = Mask::splat(true);
        for (corner, clip) in clip.iter().enumerate() {
            // `pieces::snap` must round exactly as this does, or clipped neighbours would crack.
            let inverse_w = 1.0 / clip.w;
            let device = clip.xyz() * inverse_w;
            triangles.x[corner] = (device.x * viewport.scale.x).round_to_i32() + viewport.centre.x;
            triangles.y[corner] = (device.y * viewport.scale.y).round_to_i32() + viewport.centre.y;
            triangles.z[corner] = device.z;
            inside &= clip.z.ge(0.0) & clip.z.le(clip.w) & inverse_w.gt(0.0);
            inside &= device.x.abs().le(viewport.guard.x) & device.y.abs().le(viewport.guard.y);
        }
        (triangles, inside)
    }

    /// Twice the area in subpixels, positive if clockwise. Its sign is exact (Kahan's determinant).
    #[inline(always)]
    pub fn area(&self) -> F32<S> {
        let Self { x, y, .. } = self;
        let (a, b) = ((x[1] - x[0]).to_f32(), (y[1] - y[0]).to_f32());
        let (c, d) = ((x[2] - x[0]).to_f32(), (y[2] - y[0]).to_f32());
        let product = b * c;
        a.mul_add(d, -product) - b.mul_add(c, -product)
    }

    /// The pixels of `limit` whose centre is within `reach` subpixels of the bounding box.
    #[inline(always)]
    pub fn bounds(&self, reach: I32<S>, limit: PixelRect) -> Bounds<S> {
        let mut bounds = Bounds { min: [I32::splat(0); 2], max: [I32::splat(0); 2] };
        for axis in 0..2 {
            let [a, b, c] = if axis == 0 { self.x } else { self.y };
            let first = (a.min(b).min(c) + (SUBPIXELS / 2 - 1 - reach)) >> 8;
            let last = (a.max(b).max(c) + (reach - SUBPIXELS / 2)) >> 8;
            bounds.min[axis] = first.max(limit.min[axis]);
            bounds.max[axis] = last.min(limit.max[axis]);
        }
        bounds
    }
}

impl<S: Simd> Bounds<S> {
    #[inline(always)]
    pub fn is_empty(&self) -> Mask<S> {
        self.min[0].gt(self.max[0]) | self.min[1].gt(self.max[1])
    }
}

impl Rules {
    /// Filled triangles of either winding, over a whole target.
    pub fn new(size: glam::UVec2, offsets: &'static SampleOffsets, spread: i32) -> Self {
        let whole = PixelRect { min: IVec2::ZERO, max: size.as_ivec2() - 1 };
        Self {
            viewport: Viewport::new(whole),
            scissor: whole,
            offsets,
            spread,
            shape: Shape::Triangle,
            radius: 0,
            cull_clockwise: false,
            cull_counterclockwise: false,
        }
    }

    /// The lanes whose winding is drawn.
    #[inline(always)]
    pub fn faces_shown<S: Simd>(&self, area: F32<S>) -> Mask<S> {
        (area.gt(0.0) & !self.cull_clockwise) | (area.lt(0.0) & !self.cull_counterclockwise)
    }

    /// The pixels that each of the `live` primitives may touch, and which primitives touch any.
    /// `radii` take the place of the radius.
    /// `corners` gives one lane of `clip`, for the rare primitive that needs clipping.
    #[inline(always)]
    pub fn reach<S: Simd>(
        &self,
        (clip, radii): (&[Vec4<S>; 3], I32<S>),
        live: u16,
        corners: impl Fn(usize) -> [glam::Vec4; 3],
    ) -> (Bounds<S>, u16) {
        let (triangles, inside) = Triangles::project(clip, &self.viewport);
        let mut bounds = triangles.bounds(radii + self.spread, self.scissor);
        let mut shown = inside & !bounds.is_empty();
        if self.shape == Shape::Triangle {
            shown &= self.faces_shown(triangles.area());
        }
        let mut shown = shown.to_bits() & live;
        if !inside.to_bits() & live != 0 {
            let crossing = !(inside | self.beyond_one_plane(clip, radii)).to_bits() & live;
            for lane in crate::simd::set_bits(crossing) {
                let rules = Self { radius: radii.to_array()[lane], ..*self };
                let Some(rect) = super::pieces::reach(&rules, corners(lane)) else { continue };
                let this_lane = Mask::from_bits(1 << lane);
                for axis in 0..2 {
                    bounds.min[axis] =
                        I32::splat(rect.min[axis]).if_else(this_lane, bounds.min[axis]);
                    bounds.max[axis] =
                        I32::splat(rect.max[axis]).if_else(this_lane, bounds.max[axis]);
                }
                shown |= 1 << lane;
            }
        }
        (bounds, shown)
    }

    /// The lanes with all corners outside the same plane of the view.
    #[inline(always)]
    fn beyond_one_plane<S: Simd>(&self, clip: &[Vec4<S>; 3], radii: I32<S>) -> Mask<S> {
        let side = Vec2::splat(radii.to_f32()) / self.viewport.scale.abs() + 1.0;
        let mut beyond = [Mask::splat(true); 6];
        for &Vec4 { x, y, z, w } in clip {
            let (right, top) = (w * side.x, w * side.y);
            let outside = [z.lt(0.0), z.gt(w), x.gt(right), x.lt(-right), y.gt(top), y.lt(-top)];
            for plane in 0..6 {
                beyond[plane] &= outside[plane];
            }
        }
        beyond[0] | beyond[1] | beyond[2] | beyond[3] | beyond[4] | beyond[5]
    }
}
