//! Converts materials.

use glam::{Vec3, Vec4};

use super::material_json::{self as json, MaterialExtensions, TextureInfo};
use super::textures::Textures;
use crate::scene::{AlphaMode, Map, Material};
use crate::{Error, Result};

/// `animated` is its index, if an animation changes it.
pub fn read_material(
    json: &json::Material,
    animated: Option<usize>,
    textures: &mut Textures,
) -> Result<Material<usize>> {
    let mut material = Material { animated, ..factors(json)?.repaired(|_| None) };
    for (map, _, info) in maps(json) {
        // An image that would change nothing is not decoded.
        if material.may_use(map) {
            material.textures.extend(textures.get(info)?.map(|texture| (map, texture)));
        }
    }
    if let (Some(_), Some(texture)) =
        (material.glossiness, material.textures.get_mut(&Map::Roughness))
    {
        texture.channel = Some(3);
    }
    Ok(material)
}

fn factors(json: &json::Material) -> Result<Material<usize>> {
    let (pbr, extensions) = (&json.pbr_metallic_roughness, &json.extensions);
    let color = extensions.glossy.as_ref().map_or(pbr.base_color_factor, |g| g.diffuse_factor);
    let unlit = Material {
        name: json.name.clone().unwrap_or_default(),
        base_color: color.map_or(Vec4::ONE, Vec4::from),
        alpha_mode: alpha_mode(json)?,
        double_sided: json.double_sided,
        unlit: extensions.unlit.is_some(),
        ..Material::default()
    };
    if unlit.unlit {
        return Ok(unlit);
    }
    let strength = extensions.emission.emissive_strength.unwrap_or(1.0).max(0.0);
    let core = Material {
        normal_scale: normal_scale(&json.normal_texture),
        occlusion_strength: json.occlusion_texture.as_ref().and_then(|t| t.strength).unwrap_or(1.0),
        emissive: Vec3::from(json.emissive_factor) * strength,
        ..unlit
    };
    Ok(match &extensions.glossy {
        Some(glossy) => Material {
            metallic: 0.0,
            glossiness: glossy.glossiness_factor.or(Some(1.0)),
            specular_color: glossy.specular_factor.map_or(Vec3::ONE, Vec3::from),
            ..core
        },
        None => Material {
            metallic: pbr.metallic_factor.unwrap_or(1.0),
            roughness: pbr.roughness_factor.unwrap_or(1.0),
            ..with_layers(core, extensions)
        },
    })
}

fn with_layers(core: Material<usize>, extensions: &MaterialExtensions) -> Material<usize> {
    let MaterialExtensions { specular, clearcoat, sheen, anisotropy, iridescence, volume, .. } =
        extensions;
    let [thinnest, thickest] = core.iridescence_thickness;
    Material {
        ior: extensions.ior.ior.unwrap_or(core.ior),
        specular: specular.specular_factor.unwrap_or(1.0),
        specular_color: specular.specular_color_factor.map_or(Vec3::ONE, Vec3::from),
        clearcoat: clearcoat.clearcoat_factor,
        clearcoat_roughness: clearcoat.clearcoat_roughness_factor,
        clearcoat_normal_scale: normal_scale(&clearcoat.clearcoat_normal_texture),
        sheen_color: sheen.sheen_color_factor.into(),
        sheen_roughness: sheen.sheen_roughness_factor,
        anisotropy: anisotropy.anisotropy_strength,
        anisotropy_rotation: anisotropy.anisotropy_rotation,
        iridescence: iridescence.iridescence_factor,
        iridescence_ior: iridescence.iridescence_ior.unwrap_or(core.iridescence_ior),
        iridescence_thickness: [
            iridescence.iridescence_thickness_minimum.unwrap_or(thinnest),
            iridescence.iridescence_thickness_maximum.unwrap_or(thickest),
        ],
        transmission: extensions.transmission.transmission_factor,
        thickness: volume.thickness_factor,
        attenuation_distance: volume.attenuation_distance.unwrap_or(f32::INFINITY),
        attenuation_color: volume.attenuation_color.map_or(Vec3::ONE, Vec3::from),
        dispersion: extensions.dispersion.dispersion,
        diffuse_transmission: extensions.translucency.diffuse_transmission_factor,
        diffuse_transmission_color: (extensions.translucency.diffuse_transmission_color_factor)
            .map_or(Vec3::ONE, Vec3::from),
        ..core
    }
}

/// Each map's texture, and the key that the file keeps it under.
pub fn maps(json: &json::Material) -> Vec<(Map, &'static str, &Option<TextureInfo>)> {
    let (pbr, extensions) = (&json.pbr_metallic_roughness, &json.extensions);
    let MaterialExtensions { specular, clearcoat, sheen, iridescence, translucency, .. } =
        extensions;
    let mut maps = match &extensions.glossy {
        Some(glossy) => vec![
            (Map::BaseColor, "diffuseTexture", &glossy.diffuse_texture),
            (Map::SpecularColor, "specularGlossinessTexture", &glossy.specular_glossiness_texture),
            (Map::Roughness, "specularGlossinessTexture", &glossy.specular_glossiness_texture),
        ],
        None => vec![
            (Map::BaseColor, "baseColorTexture", &pbr.base_color_texture),
            (Map::Roughness, "metallicRoughnessTexture", &pbr.metallic_roughness_texture),
            (Map::Metallic, "metallicRoughnessTexture", &pbr.metallic_roughness_texture),
            (Map::Specular, "specularTexture", &specular.specular_texture),
            (Map::SpecularColor, "specularColorTexture", &specular.specular_color_texture),
        ],
    };
    maps.extend([
        (Map::Normal, "normalTexture", &json.normal_texture),
        (Map::Occlusion, "occlusionTexture", &json.occlusion_texture),
        (Map::Emissive, "emissiveTexture", &json.emissive_texture),
        (Map::Clearcoat, "clearcoatTexture", &clearcoat.clearcoat_texture),
        (
            Map::ClearcoatRoughness,
            "clearcoatRoughnessTexture",
            &clearcoat.clearcoat_roughness_texture,
        ),
        (Map::ClearcoatNormal, "clearcoatNormalTexture", &clearcoat.clearcoat_normal_texture),
        (Map::SheenColor, "sheenColorTexture", &sheen.sheen_color_texture),
        (Map::SheenRoughness, "sheenRoughnessTexture", &sheen.sheen_roughness_texture),
        (Map::Iridescence, "iridescenceTexture", &iridescence.iridescence_texture),
        (
            Map::IridescenceThickness,
            "iridescenceThicknessTexture",
            &iridescence.iridescence_thickness_texture,
        ),
        (Map::Anisotropy, "anisotropyTexture", &extensions.anisotropy.anisotropy_texture),
        (Map::Transmission, "transmissionTexture", &extensions.transmission.transmission_texture),
        (Map::Thickness, "thicknessTexture", &extensions.volume.thickness_texture),
        (
            Map::DiffuseTransmission,
            "diffuseTransmissionTexture",
            &translucency.diffuse_transmission_texture,
        ),
        (
            Map::DiffuseTransmissionColor,
            "diffuseTransmissionColorTexture",
            &translucency.diffuse_transmission_color_texture,
        ),
    ]);
    maps
}

fn alpha_mode(json: &json::Material) -> Result<AlphaMode> {
    match json.alpha_mode.as_deref().map(str::to_ascii_uppercase).as_deref() {
        None | Some("OPAQUE") => Ok(AlphaMode::Opaque),
        Some("MASK") => Ok(AlphaMode::Mask(json.alpha_cutoff.unwrap_or(0.5))),
        Some("BLEND") => Ok(AlphaMode::Blend),
        Some(other) => Err(Error::malformed(format!("unknown alpha mode `{other}`"))),
    }
}

fn normal_scale(texture: &Option<TextureInfo>) -> f32 {
    texture.as_ref().and_then(|texture| texture.scale).unwrap_or(1.0)
}
