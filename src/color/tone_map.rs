//! Fitting unbounded light into what a display can show.

use glam::Mat3;

use crate::math::{Simd, Vec3};

/// A curve from scene light to display light.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ToneMap {
    /// Khronos PBR Neutral: true colours up to 0.8, then a roll-off to white.
    #[default]
    Neutral,
    /// Stephen Hill's fit of the ACES film look, brightened by 1/0.6 as in three.js.
    Aces,
    /// Light is left as it is, so an 8-bit target clips it at 1.
    None,
}

impl ToneMap {
    /// Maps linear scene light to linear display light.
    #[inline(always)]
    pub fn apply<S: Simd>(self, light: Vec3<S>) -> Vec3<S> {
        match self {
            Self::Neutral => neutral(light),
            Self::Aces => aces(light),
            Self::None => light,
        }
    }
}

#[inline(always)]
fn neutral<S: Simd>(light: Vec3<S>) -> Vec3<S> {
    const KNEE: f32 = 0.76;
    const HEADROOM: f32 = 1.0 - KNEE;
    const DESATURATION: f32 = 0.15;

    // Takes out the 4% that a dielectric reflects, so base colours come out as they were painted.
    let darkest = light.min_element().min(0.08);
    let light = light - darkest * darkest.mul_add(-6.25, 1.0);

    let peak = light.max_element();
    let bright = peak.ge(KNEE);
    if !bright.any() {
        return light;
    }
    let new_peak = 1.0 - HEADROOM * HEADROOM / (peak + (HEADROOM - KNEE));
    let saturation = 1.0 / (peak - new_peak).mul_add(DESATURATION, 1.0);
    Vec3::splat(new_peak).mix(light * (new_peak / peak), saturation).if_else(bright, light)
}

#[inline(always)]
fn aces<S: Simd>(light: Vec3<S>) -> Vec3<S> {
    const INPUT: Mat3 = Mat3::from_cols_array(&[
        0.59719, 0.07600, 0.02840, 0.35458, 0.90834, 0.13383, 0.04823, 0.01566, 0.83777,
    ]);
    const OUTPUT: Mat3 = Mat3::from_cols_array(&[
        1.60475, -0.10208, -0.00327, -0.53108, 1.10813, -0.07276, -0.07367, -0.00605, 1.07602,
    ]);
    let v = INPUT * (light * (1.0 / 0.6));
    let curve =
        v.mul_add(v + 0.0245786, -0.000090537) / v.mul_add(v.mul_add(0.983729, 0.432951), 0.238081);
    (OUTPUT * curve).saturate()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::Portable;

    fn mapped(tone_map: ToneMap, light: glam::Vec3) -> glam::Vec3 {
        tone_map.apply(Vec3::<Portable>::splat(light)).first()
    }

    #[test]
    fn neutral_returns_a_lit_dielectric_to_its_base_colour() {
        let base = glam::vec3(0.7, 0.3, 0.05);
        assert!(mapped(ToneMap::Neutral, base + 0.04).abs_diff_eq(base, 1e-6));
    }

    #[test]
    fn curves_rise_from_black_to_white() {
        for tone_map in [ToneMap::Neutral, ToneMap::Aces] {
            let grey = |step| mapped(tone_map, glam::Vec3::splat(1e-4 * 1.1f32.powi(step))).y;
            let greys: Vec<f32> = (0..160).map(grey).collect();
            assert!(greys.is_sorted() && greys[0] < 1e-4 && (0.999..=1.0).contains(&greys[159]));
        }
    }
}
