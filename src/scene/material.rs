//! Materials, as glTF and its extensions define them. Colours are in linear light.

use glam::{Affine2, Vec3, Vec4};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Wrap {
    #[default]
    Repeat,
    Mirror,
    Clamp,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Filter {
    Nearest,
    #[default]
    Linear,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Sampler {
    /// Along u, then along v.
    pub wrap: [Wrap; 2],
    pub magnify: Filter,
    pub minify: Filter,
    /// Between mip levels. `None` asks for the full-size image only.
    pub mip: Option<Filter>,
}

impl Default for Sampler {
    fn default() -> Self {
        let linear = Filter::Linear;
        Self { wrap: [Wrap::Repeat; 2], magnify: linear, minify: linear, mip: Some(linear) }
    }
}

/// One use of an image. A grey image stands for the same value in red, green and blue.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct TextureRef {
    /// Index into `Scene::images`.
    pub image: usize,
    /// 0 or 1. A primitive may lack the set.
    pub uv_set: usize,
    pub transform: Affine2,
    pub sampler: Sampler,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum AlphaMode {
    #[default]
    Opaque,
    /// Drawn where alpha is at least this cut-off.
    Mask(f32),
    Blend,
}

/// Each texture multiplies the factor beside it. The default is glTF's: white, rough metal.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Material {
    pub name: String,
    pub base_color: Vec4,
    /// sRGB, with linear alpha.
    pub base_color_texture: Option<TextureRef>,
    pub metallic: f32,
    pub roughness: f32,
    /// Roughness in green, metalness in blue.
    pub metallic_roughness_texture: Option<TextureRef>,
    pub normal_texture: Option<TextureRef>,
    pub normal_scale: f32,
    /// Red.
    pub occlusion_texture: Option<TextureRef>,
    pub occlusion_strength: f32,
    /// With the emissive strength multiplied in.
    pub emissive: Vec3,
    /// sRGB.
    pub emissive_texture: Option<TextureRef>,
    pub alpha_mode: AlphaMode,
    pub double_sided: bool,
    pub unlit: bool,
    /// At least 1, or 0 for a Fresnel term of 1.
    pub ior: f32,
    /// 20 over the Abbe number.
    pub dispersion: f32,
    pub specular: Option<Specular>,
    pub clearcoat: Option<Clearcoat>,
    pub sheen: Option<Sheen>,
    pub anisotropy: Option<Anisotropy>,
    pub iridescence: Option<Iridescence>,
    pub transmission: Option<Transmission>,
    pub volume: Option<Volume>,
    /// Replaces the metallic and roughness values. The base colour is then the diffuse colour.
    pub specular_glossiness: Option<SpecularGlossiness>,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            name: String::new(),
            base_color: Vec4::ONE,
            base_color_texture: None,
            metallic: 1.0,
            roughness: 1.0,
            metallic_roughness_texture: None,
            normal_texture: None,
            normal_scale: 1.0,
            occlusion_texture: None,
            occlusion_strength: 1.0,
            emissive: Vec3::ZERO,
            emissive_texture: None,
            alpha_mode: AlphaMode::Opaque,
            double_sided: false,
            unlit: false,
            ior: 1.5,
            dispersion: 0.0,
            specular: None,
            clearcoat: None,
            sheen: None,
            anisotropy: None,
            iridescence: None,
            transmission: None,
            volume: None,
            specular_glossiness: None,
        }
    }
}

impl Material {
    /// Every place that can hold a texture.
    pub fn texture_slots(&mut self) -> Vec<&mut Option<TextureRef>> {
        let mut slots = vec![
            &mut self.base_color_texture,
            &mut self.metallic_roughness_texture,
            &mut self.normal_texture,
            &mut self.occlusion_texture,
            &mut self.emissive_texture,
        ];
        if let Some(Specular { texture, color_texture, .. }) = &mut self.specular {
            slots.extend([texture, color_texture]);
        }
        if let Some(coat) = &mut self.clearcoat {
            slots.extend([
                &mut coat.texture,
                &mut coat.roughness_texture,
                &mut coat.normal_texture,
            ]);
        }
        if let Some(Sheen { color_texture, roughness_texture, .. }) = &mut self.sheen {
            slots.extend([color_texture, roughness_texture]);
        }
        if let Some(Iridescence { texture, thickness_texture, .. }) = &mut self.iridescence {
            slots.extend([texture, thickness_texture]);
        }
        slots.extend(self.anisotropy.as_mut().map(|layer| &mut layer.texture));
        slots.extend(self.transmission.as_mut().map(|layer| &mut layer.texture));
        slots.extend(self.volume.as_mut().map(|layer| &mut layer.thickness_texture));
        slots.extend(self.specular_glossiness.as_mut().map(|layer| &mut layer.texture));
        slots
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Specular {
    pub factor: f32,
    /// Alpha.
    pub texture: Option<TextureRef>,
    pub color: Vec3,
    /// sRGB.
    pub color_texture: Option<TextureRef>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Clearcoat {
    pub factor: f32,
    /// Red.
    pub texture: Option<TextureRef>,
    pub roughness: f32,
    /// Green.
    pub roughness_texture: Option<TextureRef>,
    pub normal_texture: Option<TextureRef>,
    pub normal_scale: f32,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Sheen {
    pub color: Vec3,
    /// sRGB.
    pub color_texture: Option<TextureRef>,
    pub roughness: f32,
    /// Alpha.
    pub roughness_texture: Option<TextureRef>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Anisotropy {
    pub strength: f32,
    /// Radians from the tangent towards the bitangent.
    pub rotation: f32,
    /// Direction in red and green, strength in blue.
    pub texture: Option<TextureRef>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Iridescence {
    pub factor: f32,
    /// Red.
    pub texture: Option<TextureRef>,
    pub ior: f32,
    /// Nanometres where the texture is 0 and 1. Without a texture the second applies.
    pub thickness: [f32; 2],
    /// Green.
    pub thickness_texture: Option<TextureRef>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Transmission {
    pub factor: f32,
    /// Red.
    pub texture: Option<TextureRef>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Volume {
    /// In the mesh's units.
    pub thickness: f32,
    /// Green.
    pub thickness_texture: Option<TextureRef>,
    /// In world units. Infinite for a clear medium.
    pub attenuation_distance: f32,
    pub attenuation_color: Vec3,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct SpecularGlossiness {
    pub specular: Vec3,
    pub glossiness: f32,
    /// Specular colour in sRGB, glossiness in alpha.
    pub texture: Option<TextureRef>,
}
