//! Converts materials.

use glam::{Vec3, Vec4};

use super::material_json::{self as json, MaterialExtensions, TextureInfo};
use super::textures::Textures;
use crate::scene::{AlphaMode, Map, Material};
use crate::{Error, Result};

pub fn read_material(json: &json::Material, textures: &mut Textures) -> Result<Material<usize>> {
    let mut material = factors(json)?.repaired(|_| None);
    for (map, info) in maps(json) {
        // An image that would change nothing is not decoded.
        if material.uses(map) {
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
        ..core
    }
}

/// Where the file keeps each map's texture.
fn maps(json: &json::Material) -> Vec<(Map, &Option<TextureInfo>)> {
    let (pbr, extensions) = (&json.pbr_metallic_roughness, &json.extensions);
    let MaterialExtensions { specular, clearcoat, sheen, iridescence, .. } = extensions;
    let mut maps = match &extensions.glossy {
        Some(glossy) => vec![
            (Map::BaseColor, &glossy.diffuse_texture),
            (Map::SpecularColor, &glossy.specular_glossiness_texture),
            (Map::Roughness, &glossy.specular_glossiness_texture),
        ],
        None => vec![
            (Map::BaseColor, &pbr.base_color_texture),
            (Map::Roughness, &pbr.metallic_roughness_texture),
            (Map::Metallic, &pbr.metallic_roughness_texture),
            (Map::Specular, &specular.specular_texture),
            (Map::SpecularColor, &specular.specular_color_texture),
        ],
    };
    maps.extend([
        (Map::Normal, &json.normal_texture),
        (Map::Occlusion, &json.occlusion_texture),
        (Map::Emissive, &json.emissive_texture),
        (Map::Clearcoat, &clearcoat.clearcoat_texture),
        (Map::ClearcoatRoughness, &clearcoat.clearcoat_roughness_texture),
        (Map::ClearcoatNormal, &clearcoat.clearcoat_normal_texture),
        (Map::SheenColor, &sheen.sheen_color_texture),
        (Map::SheenRoughness, &sheen.sheen_roughness_texture),
        (Map::Iridescence, &iridescence.iridescence_texture),
        (Map::IridescenceThickness, &iridescence.iridescence_thickness_texture),
        (Map::Anisotropy, &extensions.anisotropy.anisotropy_texture),
        (Map::Transmission, &extensions.transmission.transmission_texture),
        (Map::Thickness, &extensions.volume.thickness_texture),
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
