//! A material whose last details wait for its images to be decoded.

use glam::{Affine2, Vec2, Vec3};

use crate::Result;
use crate::load::pixels::{Images, Reading};
use crate::scene::{AlphaMode, Map, Material, TextureRef};

/// A texture that takes the place of a material's constant. If its image is missing, the constant
/// stays.
#[derive(Clone)]
pub(crate) struct Texture {
    pub reference: TextureRef<usize>,
    /// The file's name for its set of texture coordinates.
    pub uv_set: String,
    pub reading: Reading,
    /// Multiplies it. A map of one number takes `x`.
    pub factor: Vec3,
}

impl Texture {
    pub fn new(image: usize, uv_set: &str) -> Self {
        let (reference, uv_set) = (TextureRef::new(image), uv_set.to_owned());
        Self { reference, uv_set, reading: Reading::AsIs, factor: Vec3::ONE }
    }

    #[must_use]
    pub fn read_as(self, reading: Reading) -> Self {
        Self { reading, ..self }
    }
}

#[derive(Clone)]
pub(crate) struct Surface {
    /// The factors. The textures join them once their images are decoded.
    pub material: Material<usize>,
    /// Whether the file itself says that the vertex colours multiply this material's.
    pub reads_vertex_colors: bool,
    /// Whether holes in the alpha of the colour texture count, though no map asks for them.
    pub may_be_cut_out: bool,
    pub(super) uv_sets: Vec<String>,
    textures: Vec<(Map, Texture)>,
}

impl Surface {
    pub fn new(material: Material<usize>) -> Self {
        let (uv_sets, textures) = Default::default();
        Self { material, reads_vertex_colors: false, may_be_cut_out: false, uv_sets, textures }
    }

    /// A mesh has two sets of texture coordinates, so a texture on a third takes the first.
    pub fn set(&mut self, map: Map, texture: Option<Texture>) {
        let Some(mut texture) = texture else { return };
        if self.uv_sets.len() < 2 && !self.uv_sets.contains(&texture.uv_set) {
            self.uv_sets.push(texture.uv_set.clone());
        }
        let place = self.uv_sets.iter().position(|name| *name == texture.uv_set);
        texture.reference.uv_set = place.unwrap_or(0);
        self.textures.push((map, texture));
    }

    pub(super) fn into_material(self, images: &mut Images) -> Result<Material<usize>> {
        let mut material = self.material;
        for (map, Texture { reference, reading, factor, .. }) in self.textures {
            let Some(reference) = images.read(reference, reading)? else {
                // The constant under a lost map would make all of the surface glow, or metal.
                match map {
                    Map::Emissive => material.emissive = Vec3::ZERO,
                    Map::Metallic => material.metallic = 0.0,
                    _ => {}
                }
                continue;
            };
            material.textures.insert(map, reference);
            match map {
                Map::BaseColor => material.base_color = factor.extend(material.base_color.w),
                Map::Alpha => material.base_color.w = factor.x,
                Map::Normal => material.normal_scale = factor.x,
                Map::Roughness if material.glossiness.is_some() => {
                    material.glossiness = Some(factor.x);
                }
                Map::Roughness => material.roughness = factor.x,
                Map::Metallic => material.metallic = factor.x,
                Map::Emissive => material.emissive = factor,
                Map::SpecularColor => material.specular_color = factor,
                Map::Clearcoat => material.clearcoat = factor.x,
                Map::ClearcoatRoughness => material.clearcoat_roughness = factor.x,
                _ => {}
            }
        }
        let mut mode_of = |map| material.textures.get(&map).map(|t| images.alpha_mode(t));
        material.alpha_mode = match (material.alpha_mode, mode_of(Map::Alpha)) {
            (AlphaMode::Mask(cutoff), _) => AlphaMode::Mask(cutoff),
            _ if material.base_color.w < 1.0 => AlphaMode::Blend,
            (_, Some(mode)) => mode,
            // A soft alpha that no map asks for is as likely to hold gloss or height.
            (_, None) => mode_of(Map::BaseColor)
                .filter(|&mode| self.may_be_cut_out && mode != AlphaMode::Blend)
                .unwrap_or_default(),
        };
        Ok(material)
    }
}

/// Restates a transform of texture coordinates that start at the bottom left, for ours.
pub(crate) fn flip_transform(transform: Affine2) -> Affine2 {
    let flip = Affine2::from_cols(Vec2::X, Vec2::NEG_Y, Vec2::Y);
    if transform.is_finite() { flip * transform * flip } else { Affine2::IDENTITY }
}
