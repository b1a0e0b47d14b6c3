//! Ambient occlusion: which patches of the sky a point sees, by a depth map for each.
//!
//! Every point asks the same maps, so there is no noise, and the camera plays no part in what is
//! hidden, so there are no halos around silhouettes. Asking them all is slow, so it is done at
//! [probes](super::Probes), between which pixels interpolate.

use arrayvec::ArrayVec;

use super::bounce::Bounce;
use super::{BounceGrid, PatchMap, Probes, Uniforms};
use crate::color::LUMINANCE;
use crate::environment::SkyPatch;
use crate::math::{F32, Simd, Transform, Vec2, Vec3, vec2};
use crate::simd::outlined;

/// A point is looked up this many texels off its surface.
const NORMAL_OFFSET: f32 = 0.5;
/// How many patches the lobe of a mirror spans, which keeps single ones from showing.
const MIRROR_PATCHES: f32 = 12.0;
/// The maps together outgrow the caches, so texels are asked for this many lookups before their use.
const LOOKUPS_AHEAD: usize = 8;
/// From -1 to 1, a probe at `u` across the floor lies at `u / (1 - FLOOR_WARP * |u|)`, so that
/// they are densest under the objects.
pub const FLOOR_WARP: f32 = 0.66;

/// Patches of the sky, and the objects as seen from each, in the sphere around them.
#[derive(Default)]
pub struct PatchMaps {
    pub patches: Vec<SkyPatch>,
    pub maps: Vec<PatchMap>,
    /// The side of a texel, which is the same in all maps.
    pub texel: f32,
}

/// Points whose view of the sky is wanted.
#[derive(Clone, Copy)]
pub struct Points<S: Simd> {
    pub position: Vec3<S>,
    /// That of the geometry, or zero where there is no point.
    pub normal: Vec3<S>,
    /// The direction that a mirror would show.
    pub mirror: Vec3<S>,
}

/// How much of the sky a point sees.
#[derive(Clone, Copy)]
pub struct SkyView<S: Simd> {
    /// The shares of its light that reach a matte surface, and a mirror.
    pub matte: Vec3<S>,
    pub mirror: F32<S>,
    /// The share of a matte surface's view that it fills.
    pub open: F32<S>,
}

impl<S: Simd> SkyView<S> {
    #[inline(always)]
    pub fn splat(share: f32) -> Self {
        Self { matte: Vec3::splat(share), mirror: F32::splat(share), open: F32::splat(share) }
    }

    #[inline(always)]
    pub fn mul_add(self, factor: F32<S>, addend: Self) -> Self {
        Self {
            matte: self.matte.mul_add(factor, addend.matte),
            mirror: self.mirror.mul_add(factor, addend.mirror),
            open: self.open.mul_add(factor, addend.open),
        }
    }

    #[inline(always)]
    fn ratio(self, whole: Self) -> Self {
        Self {
            matte: self.matte / whole.matte,
            mirror: self.mirror / whole.mirror,
            open: self.open / whole.open,
        }
    }

    /// What is left of the whole sky if this view, times `factor`, is taken from it.
    #[inline(always)]
    fn taken(self, factor: f32) -> Self {
        let Self { matte, mirror, open } = self.mul_add(F32::splat(-factor), Self::splat(1.0));
        Self { matte: matte.saturate(), mirror: mirror.saturate(), open: open.saturate() }
    }
}

/// The most [`Points`] that are traced together.
pub const BUNDLE: usize = 16;

impl PatchMaps {
    /// Points that a camera sees along `-toward_eye`.
    ///
    /// In a concave corner, the texels around a point are partly on the other wall, and would draw
    /// a dark line there. The way to the eye leads clear of both walls, so points move along it.
    #[inline(always)]
    pub fn seen_from<S: Simd>(
        &self,
        toward_eye: Vec3<S>,
        position: Vec3<S>,
        normal: Vec3<S>,
    ) -> Points<S> {
        let position = toward_eye.mul_add(self.texel, position);
        Points { position, normal, mirror: (-toward_eye).reflect(normal) }
    }

    /// Gives the view of each of some points, and the width over which its shadows should blur,
    /// since each patch casts a sharp one. Points that lie together share their reads of a map.
    #[inline(always)]
    pub fn trace<S: Simd>(&self, points: &[Points<S>]) -> ArrayVec<(SkyView<S>, F32<S>), BUNDLE> {
        outlined!(S, {
            let mut sums = ArrayVec::<_, BUNDLE>::new();
            for _ in points {
                sums.push((SkyView::splat(1e-20), SkyView::splat(0.0), F32::splat(0.0)));
            }
            let sharpness = self.patches.len() as f32 / (2.0 * MIRROR_PATCHES);
            let lead = LOOKUPS_AHEAD.div_ceil(points.len().max(1));
            for (number, (patch, map)) in self.patches.iter().zip(&self.maps).enumerate() {
                let ahead = self.patches.get(number + lead).zip(self.maps.get(number + lead));
                for (at, (whole, hidden, blur)) in points.iter().zip(&mut sums) {
                    let position = at.normal.mul_add(self.texel * NORMAL_OFFSET, at.position);
                    if let Some((patch, map)) = ahead
                        && at.normal.dot(patch.toward).gt(0.0).any()
                    {
                        map.prefetch(position);
                    }
                    let cosine = at.normal.dot(patch.toward).max(0.0);
                    if !cosine.gt(0.0).any() {
                        continue;
                    }
                    let lobe = (at.mirror.dot(patch.toward) - 1.0).mul_add(sharpness, 1.0).max(0.0);
                    let light = SkyView {
                        matte: Vec3::splat(patch.power),
                        // Where no patch is in the lobe, a mirror sees what a matte surface does.
                        mirror: lobe.mul_add(lobe, 1e-3) * patch.power.dot(LUMINANCE),
                        open: F32::splat(patch.solid_angle),
                    };
                    *whole = light.mul_add(cosine, *whole);
                    if let Some(Vec2 { x: share, y: distance }) =
                        map.blockers(position, at.normal, cosine)
                    {
                        *hidden = light.mul_add(cosine * share, *hidden);
                        *blur = (cosine * share * distance)
                            .mul_add(patch.solid_angle * patch.spread, *blur);
                    }
                }
            }
            let mut views = ArrayVec::new();
            for &(whole, hidden, blur) in &sums {
                views.push((hidden.ratio(whole).taken(1.0), blur / (hidden.open + 1e-6)));
            }
            views
        })
    }
}

/// Ambient occlusion on one camera's stage.
#[derive(Clone, Copy)]
pub struct Occlusion<'a> {
    pub maps: &'a PatchMaps,
    pub bounce: &'a BounceGrid,
    pub probes: &'a Probes,
    /// After the division by w, probes are at whole x and y.
    pub stage_to_probe: glam::Mat4,
    /// The distance between probes where w is 1.
    pub spacing: f32,
}

impl Occlusion<'_> {
    #[inline(always)]
    pub(super) fn sky_view<S: Simd>(
        &self,
        frame: &Uniforms,
        position: Vec3<S>,
        normal: Vec3<S>,
    ) -> (SkyView<S>, Bounce<S>) {
        let projected = self.stage_to_probe.apply(position);
        let place = projected.xy() * (1.0 / projected.w);
        let (mut sum, mut bounce, mut total) =
            self.probes.on_surface(place, (position, normal), projected.w * self.spacing);
        // What is too thin for a probe to have hit it, or is seen through, asks the maps itself.
        let missing = total.mul_add(-500.0, 1.0).max(0.0);
        if missing.gt(0.0).any() {
            let normal = normal.if_else(missing.gt(0.0), 0.0);
            let points =
                self.maps.seen_from(frame.view(position), frame.in_bounds(position), normal);
            let weight = missing * 0.01;
            (sum, total) = (self.maps.trace(&[points])[0].0.mul_add(weight, sum), total + weight);
            bounce = self.bounce.at(points.position, normal).mul_add(weight, bounce);
        }
        let scale = 1.0 / total;
        (sum.mul_add(scale, SkyView::splat(0.0)), bounce.mul_add(scale, Bounce::none()))
    }
}

/// The sky's shadows on the floor, which are the same for every camera.
#[derive(Clone, Copy)]
pub struct FloorLight<'a> {
    pub probes: &'a Probes,
    /// An offset, and in w a scale, from stage space to where the outermost probes have a `u` of 1.
    pub to_floor: glam::Vec4,
}

impl FloorLight<'_> {
    #[inline(always)]
    pub(super) fn sky_view<S: Simd>(&self, position: Vec3<S>) -> SkyView<S> {
        let place = position.mul_add(self.to_floor.w, self.to_floor.truncate());
        let place = vec2(place.x, place.z);
        let half = (self.probes.size().as_vec2() - 1.0) / 2.0;
        self.probes.between((place / place.abs().mul_add(FLOOR_WARP, 1.0)).mul_add(half, half))
    }
}

impl<S: Simd> SkyView<S> {
    /// The view with what is hidden of it multiplied by `strength`.
    #[inline(always)]
    pub(super) fn at_strength(self, strength: f32) -> Self {
        if strength == 1.0 { self } else { self.taken(1.0).taken(strength) }
    }
}
