//! Light that has come off other surfaces: how it is kept and looked up, and what it starts from.

use std::f32::consts::PI;

use glam::UVec3;

use super::occlusion::{PatchMaps, Points};
use super::surface::Surface;
use super::{KeyShadow, Uniforms};
use crate::color::luminance;
use crate::math::{F32, I32, Simd, Vec3, vec3};
use crate::simd::outlined;

/// A cell holds the surfaces that face most nearly +X, -X, +Y, -Y, +Z and -Z apart, so that the
/// two sides of a wall never mix.
pub const SIDES: usize = 6;

/// What rays from a surface have found.
#[derive(Clone, Copy)]
pub struct Bounce<S: Simd> {
    /// What a white matte surface would give off of the light that they met.
    pub light: Vec3<S>,
    /// The share of them that hit a surface.
    pub cover: F32<S>,
}

impl<S: Simd> Bounce<S> {
    #[inline(always)]
    pub(super) fn none() -> Self {
        Self { light: Vec3::splat(0.0), cover: F32::splat(0.0) }
    }

    #[inline(always)]
    pub(super) fn mul_add(self, factor: F32<S>, addend: Self) -> Self {
        Self {
            light: self.light.mul_add(factor, addend.light),
            cover: self.cover.mul_add(factor, addend.cover),
        }
    }

    /// The mean light of the objects around a point that sees the share `open` of the sky. `guess`
    /// stands for those that are too small or too near for the rays to have met.
    #[inline(always)]
    pub(super) fn light_or(self, guess: Vec3<S>, open: F32<S>) -> Vec3<S> {
        /// Shares of a view that differ by less than this are as good as the same.
        const SLACK: f32 = 0.05;
        // A point that sees far less sky than the rays did is in a crack, or behind a wall from them.
        let trust = (2.0 * (open + SLACK) / (1.0 + SLACK - self.cover)).min(1.0);
        let unmet = (1.0 - open - self.cover * trust).max(1e-4);
        self.light.mul_add(trust, guess * unmet) / self.cover.mul_add(trust, unmet)
    }

    /// The upper half of each of its four floats, rounded.
    #[inline(always)]
    pub(super) fn pack(self) -> [I32<S>; 2] {
        let (Vec3 { x, y, z }, half) = (self.light, 0x8000);
        [
            (x.to_bits() + half) & !0xffff | (y.to_bits() + half).shr_unsigned(16),
            (z.to_bits() + half) & !0xffff | (self.cover.to_bits() + half).shr_unsigned(16),
        ]
    }

    #[inline(always)]
    pub(super) fn unpack(first: I32<S>, second: I32<S>) -> Self {
        let [x, y, z, cover] = [first & !0xffff, first << 16, second & !0xffff, second << 16];
        let light = vec3(x.as_f32_bits(), y.as_f32_bits(), z.as_f32_bits());
        Self { light, cover: cover.as_f32_bits() }
    }
}

/// A [`Bounce`] for each side of each cell of a grid that has a surface there.
#[derive(Default)]
pub struct BounceGrid {
    size: UVec3,
    /// An offset, and in w a scale, from the space of the occlusion maps to cells.
    to_cells: glam::Vec4,
    /// Packed, side by side, then along Z, Y and X. Where there is no surface, they are zero.
    words: Vec<[u32; 2]>,
}

impl BounceGrid {
    /// Each of `values` is a place in the grid, and a light with its cover in w.
    pub fn fill(
        &mut self,
        (size, to_cells): (UVec3, glam::Vec4),
        values: impl Iterator<Item = (usize, glam::Vec4)>,
    ) {
        (self.size, self.to_cells) = (size, to_cells);
        self.words.clear();
        self.words.resize(SIDES * size.element_product() as usize, [0; 2]);
        for (place, value) in values {
            // Some cover tells a surface that sees nothing from no surface.
            let value = value.max(glam::Vec4::W * 1e-6).min(glam::Vec4::splat(1e30));
            let [x, y, z, cover] = value.to_array().map(|it| (it.to_bits() + 0x8000) >> 16);
            self.words[place] = [x << 16 | y, z << 16 | cover];
        }
    }

    /// Interpolates between the surfaces near a point that face its way.
    #[inline(always)]
    pub(super) fn at<S: Simd>(&self, position: Vec3<S>, normal: Vec3<S>) -> Bounce<S> {
        outlined!(S, {
            let place = position.mul_add(self.to_cells.w, self.to_cells.truncate() - 0.5);
            let place = place.max(0.0).min(self.size.as_vec3() - 1.001);
            let (corner, part) = (place.floor(), place - place.floor());
            let (row, layer) = (self.size.x as usize, (self.size.x * self.size.y) as usize);
            let cells = self.size.element_product() as i32;
            let first = corner.dot(glam::vec3(1.0, row as f32, layer as f32)).to_i32();
            let (y, z) = ([1.0 - part.y, part.y], [1.0 - part.z, part.z]);
            let (mut sum, mut total) = (Bounce::none(), F32::splat(1e-3));
            for (axis, cosine) in (0..).zip([normal.x, normal.y, normal.z]) {
                if !cosine.abs().gt(0.0).any() {
                    continue;
                }
                let side = I32::splat(cells).if_else(cosine.lt(0.0), 0) + 2 * axis * cells;
                let steps = [0, 2 * row, 2 * layer, 2 * (row + layer)];
                let rows = ((first + side) << 1).gather_at(self.words.as_flattened(), steps);
                for (number, [a, b, c, d]) in rows.into_iter().enumerate() {
                    let weight = cosine * cosine * y[number % 2] * z[number / 2];
                    for (value, share) in
                        [(Bounce::unpack(a, b), 1.0 - part.x), (Bounce::unpack(c, d), part.x)]
                    {
                        let weight = (weight * share).if_else(value.cover.gt(0.0), 0.0);
                        (sum, total) = (value.mul_add(weight, sum), total + weight);
                    }
                }
            }
            sum.mul_add(1.0 / total, Bounce::none())
        })
    }
}

/// What the objects that fill the share `blocked` of a point's view give off, summed over all
/// bounces. They are taken to be as bright as it is but greyer, to be somewhat less hidden, and
/// partly to face it. `sky` is the point's diffuse light in the open.
#[inline(always)]
pub(super) fn guess_bounce<S: Simd>(
    frame: &Uniforms,
    [normal, color, sky]: [Vec3<S>; 3],
    blocked: F32<S>,
) -> Vec3<S> {
    const GREYER: f32 = 0.7;
    const FACING: f32 = 0.35;
    let light = sky.mix(frame.fitted_diffuse_light(-normal), FACING);
    let albedo = color.saturate();
    let albedo = albedo.mix(luminance(albedo).min(1.0), GREYER);
    let hidden = (blocked * blocked).min(0.9999);
    light * albedo * (1.0 - hidden) / albedo.mul_add(-hidden, 1.0)
}

/// The light on a patch of surface before any bounce is traced, as a white one would give it off.
pub struct FirstLight<S: Simd> {
    /// From the sky and the lights.
    pub direct: Vec3<S>,
    /// The share of its view that objects fill, and a guess at what they give off.
    pub blocked: F32<S>,
    pub bounced: Vec3<S>,
}

impl Uniforms<'_> {
    /// The patches are about one unit of the stage wide.
    #[inline(always)]
    pub fn first_light<S: Simd>(
        &self,
        maps: &PatchMaps,
        [position, normal, color]: [Vec3<S>; 3],
    ) -> FirstLight<S> {
        let (one, emissive) = (F32::splat(1.0), Vec3::splat(0.0));
        let (geometric_normal, [alpha, metallic, roughness, occlusion]) = (normal, [one; 4]);
        let surface = &Surface {
            position,
            normal,
            geometric_normal,
            color,
            alpha,
            metallic,
            roughness,
            occlusion,
            emissive,
        };
        let points = Points { position: self.in_bounds(position), normal, mirror: normal };
        let (view, sky) = (maps.trace(&[points])[0].0, self.glossy_light(normal, one));
        let mut direct = sky * view.matte;
        // The patches hold all of the sky's light but its sun.
        if let Some(KeyShadow { shadow, irradiance, .. }) = self.key_shadow {
            let sun = Vec3::splat(*irradiance / PI) * normal.dot(shadow.light.truncate()).max(0.0);
            direct = (sky - sun).max(0.0) * view.matte + sun * shadow.visibility(position, normal);
        }
        for (number, light) in self.lights.iter().enumerate() {
            let Some((toward, irradiance)) = self.incoming(number, surface) else { continue };
            // A lamp that is next to one point of a patch is not next to all of it.
            let offset = position.mul_add(-light.place.w, light.place.truncate());
            let spread = offset.dot(offset) / (offset.dot(offset) + light.place.w / PI);
            direct += irradiance * (normal.dot(toward).max(0.0) * spread / PI);
        }
        let blocked = 1.0 - view.open;
        FirstLight { direct, blocked, bounced: guess_bounce(self, [normal, color, sky], blocked) }
    }
}
