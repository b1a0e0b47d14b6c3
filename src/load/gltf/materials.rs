//! Converts materials. Factors are clamped to their legal ranges, and a layer that would change
//! nothing is left out.

use glam::{Vec3, Vec4};

use super::material_json::{self as json, MaterialExtensions, TextureInfo};
use super::textures::Textures;
use crate::scene::{
    AlphaMode, Anisotropy, Clearcoat, Iridescence, Material, Sheen, Specular, SpecularGlossiness,
    Transmission, Volume,
};
use crate::{Error, Result};

/// Stands in for an unbounded range, and leaves room for arithmetic.
const HUGE: f32 = 1e12;

pub fn read_material(json: &json::Material, textures: &mut Textures) -> Result<Material> {
    let (pbr, extensions) = (&json.pbr_metallic_roughness, &json.extensions);
    let (color, color_texture) = match &extensions.glossy {
        Some(glossy) => (glossy.diffuse_factor, &glossy.diffuse_texture),
        None => (pbr.base_color_factor, &pbr.base_color_texture),
    };
    let mut material = Material {
        name: json.name.clone().unwrap_or_default(),
        base_color: color.map_or(Vec4::ONE, |color| color.map(fraction).into()),
        base_color_texture: textures.get(color_texture)?,
        alpha_mode: alpha_mode(json)?,
        double_sided: json.double_sided,
        unlit: extensions.unlit.is_some(),
        ..Material::default()
    };
    if material.unlit {
        return Ok(material);
    }

    material.normal_texture = textures.get(&json.normal_texture)?;
    material.normal_scale = normal_scale(&json.normal_texture);
    material.occlusion_texture = textures.get(&json.occlusion_texture)?;
    material.occlusion_strength =
        json.occlusion_texture.as_ref().and_then(|t| t.strength).map_or(1.0, fraction);
    let strength = extensions.emission.emissive_strength.map_or(1.0, positive);
    material.emissive = Vec3::from(json.emissive_factor.map(positive)) * strength;
    if material.emissive != Vec3::ZERO {
        material.emissive_texture = textures.get(&json.emissive_texture)?;
    }
    if let Some(glossy) = &extensions.glossy {
        let glossiness = glossy.glossiness_factor.map_or(1.0, fraction);
        (material.metallic, material.roughness) = (0.0, 1.0 - glossiness);
        material.specular_glossiness = Some(SpecularGlossiness {
            specular: glossy.specular_factor.map_or(Vec3::ONE, fractions),
            glossiness,
            texture: textures.get(&glossy.specular_glossiness_texture)?,
        });
    } else {
        material.metallic = pbr.metallic_factor.map_or(1.0, fraction);
        material.roughness = pbr.roughness_factor.map_or(1.0, fraction);
        material.metallic_roughness_texture = textures.get(&pbr.metallic_roughness_texture)?;
        add_reflection_layers(&mut material, extensions, textures)?;
        add_transmission(&mut material, extensions, textures)?;
    }
    Ok(material)
}

fn alpha_mode(json: &json::Material) -> Result<AlphaMode> {
    match json.alpha_mode.as_deref().map(str::to_ascii_uppercase).as_deref() {
        None | Some("OPAQUE") => Ok(AlphaMode::Opaque),
        Some("MASK") => Ok(AlphaMode::Mask(json.alpha_cutoff.map_or(0.5, positive))),
        Some("BLEND") => Ok(AlphaMode::Blend),
        Some(other) => Err(Error::malformed(format!("unknown alpha mode `{other}`"))),
    }
}

fn add_reflection_layers(
    material: &mut Material,
    MaterialExtensions { ior, specular, clearcoat, sheen, anisotropy, iridescence, .. }: &MaterialExtensions,
    textures: &mut Textures,
) -> Result<()> {
    material.ior =
        ior.ior.map_or(material.ior, |ior| if ior == 0.0 { 0.0 } else { ior.clamp(1.0, HUGE) });
    let plain = Specular { factor: 1.0, texture: None, color: Vec3::ONE, color_texture: None };
    material.specular = Some(Specular {
        factor: specular.specular_factor.map_or(1.0, fraction),
        texture: textures.get(&specular.specular_texture)?,
        color: specular.specular_color_factor.map_or(Vec3::ONE, |color| color.map(positive).into()),
        color_texture: textures.get(&specular.specular_color_texture)?,
    })
    .filter(|specular| *specular != plain);
    if clearcoat.clearcoat_factor > 0.0 {
        material.clearcoat = Some(Clearcoat {
            factor: fraction(clearcoat.clearcoat_factor),
            texture: textures.get(&clearcoat.clearcoat_texture)?,
            roughness: fraction(clearcoat.clearcoat_roughness_factor),
            roughness_texture: textures.get(&clearcoat.clearcoat_roughness_texture)?,
            normal_texture: textures.get(&clearcoat.clearcoat_normal_texture)?,
            normal_scale: normal_scale(&clearcoat.clearcoat_normal_texture),
        });
    }
    if fractions(sheen.sheen_color_factor) != Vec3::ZERO {
        material.sheen = Some(Sheen {
            color: fractions(sheen.sheen_color_factor),
            color_texture: textures.get(&sheen.sheen_color_texture)?,
            roughness: fraction(sheen.sheen_roughness_factor),
            roughness_texture: textures.get(&sheen.sheen_roughness_texture)?,
        });
    }
    if anisotropy.anisotropy_strength > 0.0 {
        material.anisotropy = Some(Anisotropy {
            strength: fraction(anisotropy.anisotropy_strength),
            rotation: finite(anisotropy.anisotropy_rotation),
            texture: textures.get(&anisotropy.anisotropy_texture)?,
        });
    }
    if iridescence.iridescence_factor > 0.0 {
        material.iridescence = Some(Iridescence {
            factor: fraction(iridescence.iridescence_factor),
            texture: textures.get(&iridescence.iridescence_texture)?,
            ior: iridescence.iridescence_ior.map_or(1.3, |ior| ior.clamp(1.0, HUGE)),
            thickness: [
                iridescence.iridescence_thickness_minimum.map_or(100.0, positive),
                iridescence.iridescence_thickness_maximum.map_or(400.0, positive),
            ],
            thickness_texture: textures.get(&iridescence.iridescence_thickness_texture)?,
        });
    }
    Ok(())
}

fn add_transmission(
    material: &mut Material,
    MaterialExtensions { transmission, volume, dispersion, .. }: &MaterialExtensions,
    textures: &mut Textures,
) -> Result<()> {
    if transmission.transmission_factor <= 0.0 {
        return Ok(());
    }
    material.transmission = Some(Transmission {
        factor: fraction(transmission.transmission_factor),
        texture: textures.get(&transmission.transmission_texture)?,
    });
    if volume.thickness_factor > 0.0 {
        material.dispersion = positive(dispersion.dispersion);
        let distance = volume.attenuation_distance.filter(|&distance| distance > 0.0);
        material.volume = Some(Volume {
            thickness: positive(volume.thickness_factor),
            thickness_texture: textures.get(&volume.thickness_texture)?,
            attenuation_distance: distance.unwrap_or(f32::INFINITY),
            attenuation_color: volume.attenuation_color.map_or(Vec3::ONE, fractions),
        });
    }
    Ok(())
}

fn normal_scale(texture: &Option<TextureInfo>) -> f32 {
    texture.as_ref().and_then(|texture| texture.scale).map_or(1.0, finite)
}

fn fraction(value: f32) -> f32 {
    value.clamp(0.0, 1.0)
}

fn fractions(color: [f32; 3]) -> Vec3 {
    color.map(fraction).into()
}

pub fn positive(value: f32) -> f32 {
    value.clamp(0.0, HUGE)
}

/// A JSON number can overflow an `f32`.
pub fn finite(value: f32) -> f32 {
    value.clamp(-HUGE, HUGE)
}
