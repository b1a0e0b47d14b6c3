//! Shadows that are sharp at a contact and soften with distance (after Fernando, "Percentage-Closer
//! Soft Shadows", 2005).
//!
//! A search finds how far away the blockers are, and so how wide the penumbra is. The filter then
//! reads the mipmaps of that width. Neither takes random samples, so there is no noise.

use arrayvec::ArrayVec;

use super::shadow_map::{DepthTest, LEVELS, ShadowMap};
use crate::math::{F32, I32, Mask, Simd, Transform, Vec2, Vec3, vec2};
use crate::simd::outlined;

/// How many finer maps may follow that of a face.
pub const MAX_CASCADES: usize = 3;
/// A point is looked up this many texels off its surface, which clears the narrowest filter.
const NORMAL_OFFSET: f32 = 1.5;
/// The filter over texels of this size is as wide as a disc of radius 1.
const TEXEL_PER_RADIUS: f32 = 0.87;
/// Surfaces that are turned further from the light than this tangent are tested as if they were not.
const MAX_SLOPE: f32 = 8.0;
/// A finer map takes over along this many of its texels.
const FADE: f32 = 16.0;

/// What a light sees: one face if it is distant, or else up to six. A face has a map of all the
/// objects, and then cascades: finer maps of what the camera sees from near, each inside the last.
pub struct Shadow<'a> {
    /// As [`StageLight::place`](super::StageLight::place).
    pub light: glam::Vec4,
    pub faces: ArrayVec<ArrayVec<PlacedMap<'a>, { MAX_CASCADES + 1 }>, 6>,
}

/// A map on one camera's stage.
#[derive(Clone, Copy)]
pub struct PlacedMap<'a> {
    pub map: &'a ShadowMap,
    /// After the division by w, the corners of texels are at whole x and y, and z is the depth.
    pub stage_to_texel: glam::Mat4,
    /// The least and the greatest place that it serves.
    pub region: [glam::Vec2; 2],
    /// The width of a texel where w is 1.
    pub texel: f32,
    /// A step of a texel's width toward the light adds this to the depth, and this times the depth.
    pub depth_step: [f32; 2],
    /// The radius of a penumbra in texels, for each unit of depth between blocker and surface.
    pub softness: f32,
}

/// Points of a surface in a map.
struct Receiver<S: Simd> {
    place: Vec2<S>,
    depth: F32<S>,
    /// The depth of a texel's width, and how much the surface's own changes over that width.
    step: F32<S>,
    rise: F32<S>,
}

/// The shadow at some points.
#[derive(Clone, Copy)]
pub(super) struct Penumbra<S: Simd> {
    /// How much of the light arrives.
    pub lit: F32<S>,
    /// Under a distant light: the radius of the filter, in stage space.
    pub radius: F32<S>,
}

impl Shadow<'_> {
    /// How much of the light reaches each point, from 0 to 1. `normal` is that of the geometry.
    #[inline(always)]
    pub fn visibility<S: Simd>(&self, position: Vec3<S>, normal: Vec3<S>) -> F32<S> {
        self.penumbra(position, normal).lit
    }

    #[inline(always)]
    pub(super) fn penumbra<S: Simd>(&self, position: Vec3<S>, normal: Vec3<S>) -> Penumbra<S> {
        outlined!(S, {
            let toward = position.mul_add(-self.light.w, self.light.truncate());
            let along = normal.dot(toward);
            let slope = (toward.dot(toward) / (along * along) - 1.0).max(0.0).sqrt().min(MAX_SLOPE);
            let (mut lit, mut radius) = (F32::splat(1.0), F32::splat(0.0));
            let mut open = Mask::splat(true);
            for maps in &self.faces {
                let inside = open & maps[0].room(position).gt(0.0);
                if inside.any() {
                    let found = through_cascades(maps, (position, normal, slope), inside);
                    lit = found.lit.if_else(inside, lit);
                    radius = found.radius.if_else(inside, radius);
                    open &= !inside;
                }
            }
            Penumbra { lit, radius }
        })
    }

    /// No penumbra of a distant light has a greater radius.
    #[inline(always)]
    pub(super) fn widest_penumbra(&self) -> f32 {
        self.faces.first().map_or(0.0, |maps| maps[0].softness * maps[0].texel)
    }
}

/// Starts from the coarsest map, which alone sees every blocker of a wide penumbra, and goes on to
/// a finer one where the penumbra is too narrow for it.
#[inline(always)]
fn through_cascades<S: Simd>(
    maps: &[PlacedMap],
    (position, normal, slope): (Vec3<S>, Vec3<S>, F32<S>),
    lanes: Mask<S>,
) -> Penumbra<S> {
    let (mut lit, mut left) = (F32::splat(0.0), F32::splat(1.0).if_else(lanes, 0.0));
    let mut radius = F32::splat(0.0);
    for (number, map) in maps.iter().enumerate() {
        let receiver = map.receiver(position, normal, slope);
        let (distance, is_dark) = map.search(&receiver);
        if number == 0 {
            radius = distance * (map.softness * map.texel);
        }
        left = left.if_else(!is_dark, 0.0);
        let passed_on = match maps.get(number + 1) {
            Some(finer) => {
                let is_sharp = distance.mul_add(-map.softness, 2.0).saturate();
                left * is_sharp * (finer.room(position) * (1.0 / FADE)).saturate()
            }
            None => F32::splat(0.0),
        };
        if left.gt(passed_on).any() {
            lit = map.filter(&receiver, distance).mul_add(left - passed_on, lit);
        }
        left = passed_on;
        if !left.gt(0.0).any() {
            break;
        }
    }
    Penumbra { lit, radius }
}

impl PlacedMap<'_> {
    /// How many texels inside its region a point is.
    #[inline(always)]
    fn room<S: Simd>(&self, position: Vec3<S>) -> F32<S> {
        let projected = self.stage_to_texel.apply(position);
        let place = projected.xy() * (1.0 / projected.w);
        let room = (place - self.region[0]).min(-place + self.region[1]).min_element();
        room.if_else(projected.w.gt(0.0), 0.0)
    }

    #[inline(always)]
    fn receiver<S: Simd>(&self, position: Vec3<S>, normal: Vec3<S>, slope: F32<S>) -> Receiver<S> {
        let w = position.extend(1.0).dot(self.stage_to_texel.row(3));
        let position = normal.mul_add(w * (self.texel * NORMAL_OFFSET), position);
        let projected = self.stage_to_texel.apply(position);
        let place = projected.xyz() * (1.0 / projected.w);
        let step = place.z.mul_add(self.depth_step[1], self.depth_step[0]);
        Receiver { place: place.xy(), depth: place.z, step, rise: step * slope }
    }

    /// The mean depth from a point to its blockers, and whether they hide all of the light.
    ///
    /// Every other level is asked for the blockers that are far enough for their penumbra to span
    /// its texels. No one level would do: a coarse one cannot tell a low blocker from the surface.
    #[inline(always)]
    fn search<S: Simd>(&self, at: &Receiver<S>) -> (F32<S>, Mask<S>) {
        let (mut found, mut is_dark) = (vec2(0.0, 0.0), Mask::splat(false));
        // Depths span about 1, so no penumbra is wider than `softness`.
        let levels = [7, 5, 3, 1].into_iter().filter(|it| (1 << it) as f32 <= 4.0 * self.softness);
        for (turn, level) in levels.enumerate() {
            let texel = (1 << level) as f32;
            let least =
                (at.rise.mul_add(1.25, at.step * 0.25) * texel).max(texel / (8.0 * self.softness));
            let test = DepthTest { from: at.depth + least, rate: 2.0 / least };
            let blockers = self.map.blockers(at.place, level, test);
            found += blockers;
            if turn == 0 {
                is_dark = blockers.x.gt(0.9999);
                if is_dark.all() {
                    break;
                }
            }
        }
        // As the last blocker leaves the search, the filter narrows without a jump.
        ((found.y - at.depth * found.x).max(0.0) / (found.x + 0.01), is_dark)
    }

    #[inline(always)]
    fn filter<S: Simd>(&self, at: &Receiver<S>, distance: F32<S>) -> F32<S> {
        let texel = (distance * (self.softness * TEXEL_PER_RADIUS)).max(1.0);
        let level = texel.log2().clamp(0.0, LEVELS as f32 - 1.001);
        let (finer, blend) = (level.to_i32(), level.fract());
        let lit = self.map.filtered(at.place, finer, at.test(finer, distance));
        if !blend.gt(0.0).any() {
            return lit;
        }
        lit.mix(self.map.filtered(at.place, finer + 1, at.test(finer + 1, distance)), blend)
    }
}

impl<S: Simd> Receiver<S> {
    /// A test that the surface passes under the whole filter of a level, as long as that leaves
    /// blockers at `distance` their shadow.
    #[inline(always)]
    fn test(&self, level: I32<S>, distance: F32<S>) -> DepthTest<S> {
        let wider = ((I32::splat(1) << level) - 1).to_f32();
        let bias = (self.rise * wider * 1.3).min(distance * 0.4);
        let ramp = (self.step.mul_add(0.5, self.rise) * wider).min(distance * 0.3);
        DepthTest { from: self.depth + bias, rate: 1.0 / self.step.mul_add(0.25, ramp) }
    }
}
