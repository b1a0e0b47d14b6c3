//! Vertex colours, and the materials of files that describe none.

use glam::{Vec3, Vec4};

use super::Soup;
use crate::color::linear_from_srgb8;
use crate::pool::Pool;
use crate::scene::{AlphaMode, Material};

/// The colour of a vertex that has none while others do. It becomes white at either scale.
pub(crate) const NO_COLOR: Vec4 = Vec4::NAN;

/// A cool light grey, dark enough for highlights to show.
const STAND_IN: Vec3 = Vec3::new(0.46, 0.49, 0.54);

/// Decodes an sRGB colour, clamped and rounded to the eight bits that it was chosen in.
pub(crate) fn linear(srgb: Vec3) -> Vec3 {
    linear_from_srgb8((srgb * 255.0 + 0.5).to_array().map(|channel| channel as u8))
}

/// A satin material, seen from both sides since these formats keep to no winding.
pub(crate) fn plastic(name: &str, color: Vec4) -> Material<usize> {
    Material { name: name.to_owned(), ..Material::plastic(color) }
}

/// The material of a surface that has no colour of any kind.
pub(crate) fn stand_in() -> Material<usize> {
    Material { is_stand_in: true, ..plastic("default", STAND_IN.extend(1.0)) }
}

impl Soup {
    /// The material that shows the vertex colours, or else the stand-in.
    pub fn default_material(&self) -> Material<usize> {
        if self.colors.is_empty() {
            return stand_in();
        }
        // Scanners leave alpha at zero, which cannot mean that nothing should show.
        let alphas = || self.all_colors().map(|color| color.w);
        let opaque = 0.995 * self.color_scale();
        let blends = alphas().any(|alpha| alpha < opaque) && alphas().any(|alpha| alpha > 0.0);
        let alpha_mode = if blends { AlphaMode::Blend } else { AlphaMode::Opaque };
        Material {
            alpha_mode,
            roughness: 0.7,
            is_stand_in: true,
            ..plastic("vertex colours", Vec4::ONE)
        }
    }

    pub(super) fn make_colors_linear(&mut self, pool: &Pool) {
        let scale = self.color_scale();
        for colors in [&mut self.colors.per_vertex, &mut self.colors.indexed] {
            pool.for_each_chunk(colors, 8192, |_, colors| {
                for color in colors {
                    let unit = (*color / scale).map(|c| if c < 1.0 { c.max(0.0) } else { 1.0 });
                    *color = linear(unit.truncate()).extend(unit.w);
                }
            });
        }
    }

    fn all_colors(&self) -> impl Iterator<Item = &Vec4> {
        self.colors.per_vertex.iter().chain(&self.colors.indexed)
    }

    fn color_scale(&self) -> f32 {
        let is_byte = |color: &Vec4| color.truncate().cmpge(Vec3::splat(2.0)).any();
        if !self.colors_are_linear && self.all_colors().any(is_byte) { 255.0 } else { 1.0 }
    }
}
