//! Fast approximate anti-aliasing, after Lottes, "FXAA", 2009.

use crate::color::{luminance, unpack_bytes};
use crate::math::{F32, I32, Mask, Simd, Vec2, Vec4};
use crate::shader::ScreenShader;
use crate::simd::outlined;
use crate::target::Target;

/// The least contrast that counts as an edge: of the brightest neighbour, and outright.
const RELATIVE_THRESHOLD: f32 = 0.125;
const ABSOLUTE_THRESHOLD: f32 = 0.0312;
/// How strongly details of a single pixel are softened.
const SUBPIXEL_BLUR: f32 = 0.5;
/// The distances at which the end of an edge is looked for.
const SEARCH: [i32; 9] = [1, 2, 3, 4, 6, 8, 11, 16, 24];

pub(super) struct Fxaa<'a>(pub &'a Target);

/// A pixel, or a step between pixels.
type Pixel<S> = [I32<S>; 2];

/// The border between a pixel and its most different neighbour.
struct Edge<S: Simd> {
    pixel: Pixel<S>,
    across: Pixel<S>,
    /// The mean brightness of the two sides, and the change in it that ends the edge.
    level: F32<S>,
    tolerance: F32<S>,
}

#[inline(always)]
fn stepped<S: Simd>([x, y]: Pixel<S>, [right, down]: Pixel<S>, count: i32) -> Pixel<S> {
    [x + right * count, y + down * count]
}

impl Fxaa<'_> {
    /// Perceived brightness. Alpha counts too, so that dark shapes on nothing have edges.
    #[inline(always)]
    fn luma<S: Simd>(&self, [x, y]: Pixel<S>) -> F32<S> {
        outlined!(S, {
            let color = if self.0.format().is_bytes() {
                unpack_bytes(self.0.words_at(x, y)[0])
            } else {
                self.0.fetch(x, y).saturate().sqrt()
            };
            color.w.mul_add(0.25, luminance(color.xyz()))
        })
    }

    /// How far the edge runs one way, and whether it ends toward the darker side.
    #[inline(always)]
    fn follow<S: Simd>(&self, edge: &Edge<S>, direction: i32) -> (F32<S>, Mask<S>) {
        let along = [edge.across[1] * edge.across[1], edge.across[0] * edge.across[0]];
        let (mut distance, mut change, mut open) =
            (F32::splat(0.0), F32::splat(0.0), Mask::splat(true));
        for step in SEARCH {
            let here = stepped(edge.pixel, along, step * direction);
            let level = (self.luma(here) + self.luma(stepped(here, edge.across, 1))) * 0.5;
            distance = F32::splat(step as f32 - 0.5).if_else(open, distance);
            change = (level - edge.level).if_else(open, change);
            open &= change.abs().lt(edge.tolerance);
            if !open.any() {
                break;
            }
        }
        (distance, change.lt(0.0))
    }
}

impl ScreenShader for Fxaa<'_> {
    #[inline(always)]
    fn color<S: Simd>(&self, centre: Vec2<S>) -> Vec4<S> {
        let pixel @ [x, y] = [centre.x.to_i32(), centre.y.to_i32()];
        let (color, middle) = (self.0.fetch(x, y), self.luma(pixel));
        let (north, south) = (self.luma([x, y - 1]), self.luma([x, y + 1]));
        let (west, east) = (self.luma([x - 1, y]), self.luma([x + 1, y]));
        let brightest = middle.max(north).max(south).max(west).max(east);
        let contrast = brightest - middle.min(north).min(south).min(west).min(east);
        let on_edge = contrast.ge((brightest * RELATIVE_THRESHOLD).max(ABSOLUTE_THRESHOLD));
        if !on_edge.any() {
            return color;
        }

        let (north_west, north_east) = (self.luma([x - 1, y - 1]), self.luma([x + 1, y - 1]));
        let (south_west, south_east) = (self.luma([x - 1, y + 1]), self.luma([x + 1, y + 1]));
        let bend_down = bend(north_west, west, south_west)
            + bend(north, middle, south) * 2.0
            + bend(north_east, east, south_east);
        let bend_across = bend(north_west, north, north_east)
            + bend(west, middle, east) * 2.0
            + bend(south_west, south, south_east);
        let horizontal = bend_down.ge(bend_across);

        let (before, after) = (north.if_else(horizontal, west), south.if_else(horizontal, east));
        let toward_before = (before - middle).abs().ge((after - middle).abs());
        let (other, step) =
            (before.if_else(toward_before, after), I32::splat(-1).if_else(toward_before, 1));
        let across = [step.if_else(!horizontal, 0), step.if_else(horizontal, 0)];
        let tolerance = ((other - middle).abs() * 0.25).if_else(on_edge, 0.0);
        let edge = Edge { pixel, across, level: (middle + other) * 0.5, tolerance };

        // A pixel near the end of a step is mostly covered by the other side.
        let ((back, back_darker), (ahead, ahead_darker)) =
            (self.follow(&edge, -1), self.follow(&edge, 1));
        let nearer_is_darker = (back.lt(ahead) & back_darker) | (back.ge(ahead) & ahead_darker);
        let coverage = (0.5 - back.min(ahead) / (back + ahead))
            .if_else(nearer_is_darker ^ middle.lt(edge.level), 0.0);

        let around = (north + south + west + east)
            .mul_add(2.0, north_west + north_east + south_west + south_east);
        let detail = (around.mul_add(1.0 / 12.0, -middle).abs() / contrast).smoothstep(0.0, 1.0);
        let amount = coverage.max(detail * detail * SUBPIXEL_BLUR).if_else(on_edge, 0.0);
        color.mix(self.0.fetch(x + across[0], y + across[1]), amount)
    }
}

/// The size of the second difference.
#[inline(always)]
fn bend<S: Simd>(before: F32<S>, middle: F32<S>, after: F32<S>) -> F32<S> {
    middle.mul_add(-2.0, before + after).abs()
}
