//! The part of the JSON document that describes materials and textures.

use super::json_types::{Link, Whole, objects};

type Slot = Option<TextureInfo>;
type Color = Option<[f32; 3]>;

objects! {
    Image { uri: Option<String>, buffer_view: Link }
    Sampler { mag_filter: Link, min_filter: Link, wrap_s: Link, wrap_t: Link }
    Texture { source: Link, sampler: Link, extensions: TextureExtensions }
    TextureExtensions {
        #[serde(rename = "EXT_texture_webp")] webp: Source,
        #[serde(rename = "KHR_texture_basisu")] basisu: Source,
    }
    Source { source: Link }

    TextureInfo {
        index: Link,
        tex_coord: Whole,
        scale: Option<f32>,
        strength: Option<f32>,
        extensions: InfoExtensions,
    }
    InfoExtensions { #[serde(rename = "KHR_texture_transform")] transform: UvTransform }
    UvTransform { offset: [f32; 2], rotation: f32, scale: Option<[f32; 2]>, tex_coord: Link }

    Material {
        name: Option<String>,
        pbr_metallic_roughness: MetallicRoughness,
        normal_texture: Slot,
        occlusion_texture: Slot,
        emissive_texture: Slot,
        emissive_factor: [f32; 3],
        alpha_mode: Option<String>,
        alpha_cutoff: Option<f32>,
        double_sided: bool,
        extensions: MaterialExtensions,
    }
    MetallicRoughness {
        base_color_factor: Option<[f32; 4]>,
        base_color_texture: Slot,
        metallic_factor: Option<f32>,
        roughness_factor: Option<f32>,
        metallic_roughness_texture: Slot,
    }
    MaterialExtensions {
        #[serde(rename = "KHR_materials_unlit")] unlit: Option<Unlit>,
        #[serde(rename = "KHR_materials_emissive_strength")] emission: EmissiveStrength,
        #[serde(rename = "KHR_materials_ior")] ior: Ior,
        #[serde(rename = "KHR_materials_dispersion")] dispersion: Dispersion,
        #[serde(rename = "KHR_materials_specular")] specular: Specular,
        #[serde(rename = "KHR_materials_clearcoat")] clearcoat: Clearcoat,
        #[serde(rename = "KHR_materials_sheen")] sheen: Sheen,
        #[serde(rename = "KHR_materials_anisotropy")] anisotropy: Anisotropy,
        #[serde(rename = "KHR_materials_iridescence")] iridescence: Iridescence,
        #[serde(rename = "KHR_materials_transmission")] transmission: Transmission,
        #[serde(rename = "KHR_materials_diffuse_transmission")] translucency: DiffuseTransmission,
        #[serde(rename = "KHR_materials_volume")] volume: Volume,
        #[serde(rename = "KHR_materials_pbrSpecularGlossiness")] glossy: Option<SpecularGlossiness>,
    }
    Unlit {}
    EmissiveStrength { emissive_strength: Option<f32> }
    Ior { ior: Option<f32> }
    Dispersion { dispersion: f32 }
    Specular {
        specular_factor: Option<f32>,
        specular_texture: Slot,
        specular_color_factor: Color,
        specular_color_texture: Slot,
    }
    Clearcoat {
        clearcoat_factor: f32,
        clearcoat_texture: Slot,
        clearcoat_roughness_factor: f32,
        clearcoat_roughness_texture: Slot,
        clearcoat_normal_texture: Slot,
    }
    Sheen {
        sheen_color_factor: [f32; 3],
        sheen_color_texture: Slot,
        sheen_roughness_factor: f32,
        sheen_roughness_texture: Slot,
    }
    Anisotropy { anisotropy_strength: f32, anisotropy_rotation: f32, anisotropy_texture: Slot }
    Iridescence {
        iridescence_factor: f32,
        iridescence_texture: Slot,
        iridescence_ior: Option<f32>,
        iridescence_thickness_minimum: Option<f32>,
        iridescence_thickness_maximum: Option<f32>,
        iridescence_thickness_texture: Slot,
    }
    Transmission { transmission_factor: f32, transmission_texture: Slot }
    DiffuseTransmission {
        diffuse_transmission_factor: f32,
        diffuse_transmission_texture: Slot,
        diffuse_transmission_color_factor: Color,
        diffuse_transmission_color_texture: Slot,
    }
    Volume {
        thickness_factor: f32,
        thickness_texture: Slot,
        attenuation_distance: Option<f32>,
        attenuation_color: Color,
    }
    SpecularGlossiness {
        diffuse_factor: Option<[f32; 4]>,
        diffuse_texture: Slot,
        specular_factor: Color,
        glossiness_factor: Option<f32>,
        specular_glossiness_texture: Slot,
    }
}
