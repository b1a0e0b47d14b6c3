//! Phong's highlights as roughness.

use glam::Vec3;

/// The roughness of a material that asks for no highlight.
pub(super) const MATTE: f32 = 0.9;

/// The roughness whose highlight is as wide as Blinn-Phong's (Walter et al. 2007, section 5.2).
pub(super) fn roughness_of_exponent(exponent: f32) -> f32 {
    (2.0 / (exponent.max(0.0) + 2.0)).sqrt().sqrt().min(MATTE)
}

/// The roughness of a material with this highlight. One with a black highlight is matte.
pub(super) fn phong_roughness(specular: Vec3, exponent: f32) -> f32 {
    if specular.max_element() < 0.02 { MATTE } else { roughness_of_exponent(exponent) }
}
