//! Turns MTL's Phong and PBR values into metallic-roughness materials.

use std::f32::consts::TAU;

use glam::Vec3;

use super::library::Found;
use super::maps::{Images, Texture};
use super::mtl::{Definition, Maps};
use crate::Result;
use crate::load::context::Context;
use crate::load::soup::{linear, plastic, stand_in};
use crate::scene::{AlphaMode, Map, Material, Scene};

/// The roughness of a material that asks for no highlight.
const MATTE: f32 = 0.9;

/// Replaces the scene's one default material by one for each of `names`.
pub(super) fn add_all(
    scene: &mut Scene,
    names: &[Option<&[u8]>],
    found: &[Option<Found>],
    context: &Context,
) -> Result<()> {
    let default = scene.materials.pop().unwrap_or_else(stand_in);
    let mut images = Images::decode(found.iter().flatten(), context)?;
    for (name, found) in names.iter().zip(found) {
        let mut material = match found {
            Some(found @ (definition, _)) => {
                let textures = images.textures(found);
                let mut material = untextured(definition, default.base_color.truncate());
                add_textures(&mut material, textures, &mut images)?;
                material
            }
            None => default.clone(),
        };
        if let Some(name) = name {
            material.name = String::from_utf8_lossy(name).into_owned();
        }
        scene.materials.push(material);
    }
    images.give_to(scene);
    Ok(())
}

fn untextured(mtl: &Definition, default_color: Vec3) -> Material<usize> {
    let is_black = |color: Vec3| color.max_element() < 0.02;
    let specular = mtl.specular.unwrap_or(Vec3::splat(0.5));
    // Phong's way to write a metal is a highlight on black. With a texture, black means nothing.
    let is_textured = mtl.maps.color.is_some();
    let is_mirror = !is_textured
        && mtl.metallic.is_none()
        && mtl.diffuse.is_some_and(is_black)
        && specular.max_element() > 0.7;
    let color = match mtl.diffuse {
        _ if is_mirror => linear(specular),
        Some(diffuse) if !(is_textured && is_black(diffuse)) => linear(from_bytes(diffuse)),
        _ => default_color,
    };
    let has_highlight = !is_black(specular) && mtl.illumination.is_none_or(|model| model >= 2.0);
    let phong_roughness = if has_highlight { mtl.exponent.map_or(0.5, roughness) } else { MATTE };
    let plain = plastic("", color.extend(opacity(mtl)));
    Material {
        metallic: mtl.metallic.unwrap_or(f32::from(is_mirror)),
        roughness: mtl.roughness.unwrap_or(phong_roughness),
        emissive: mtl.emissive.unwrap_or_default(),
        // Exporters write 1 when they mean nothing, and that would put out every reflection.
        ior: mtl.ior.filter(|ior| (1.1..=3.0).contains(ior)).unwrap_or(plain.ior),
        clearcoat: mtl.clearcoat.unwrap_or(0.0),
        clearcoat_roughness: mtl.clearcoat_roughness.unwrap_or(0.03),
        sheen_color: mtl.sheen.unwrap_or_default(),
        sheen_roughness: 0.5,
        anisotropy: mtl.anisotropy.unwrap_or(0.0),
        anisotropy_rotation: mtl.anisotropy_rotation.map_or(0.0, |turns| turns.fract() * TAU),
        ..plain
    }
}

/// A few exporters write colours from 0 to 255.
fn from_bytes(color: Vec3) -> Vec3 {
    if color.max_element() > 8.0 { color / 255.0 } else { color }
}

/// The roughness whose highlight is as wide as Blinn-Phong's (Walter et al. 2007, section 5.2).
fn roughness(exponent: f32) -> f32 {
    (2.0 / (exponent.max(0.0) + 2.0)).sqrt().sqrt().min(MATTE)
}

/// `d` wins over `Tr`. Exporters disagree on which way both run, so invisible is taken as opaque.
fn opacity(mtl: &Definition) -> f32 {
    let opacity = mtl.dissolve.or(mtl.transparency.map(|transparency| 1.0 - transparency));
    opacity.filter(|&opacity| opacity > 0.0).map_or(1.0, |opacity| opacity.min(1.0))
}

fn add_textures(
    material: &mut Material<usize>,
    maps: Maps<Option<Texture>>,
    images: &mut Images,
) -> Result<()> {
    // Beside a texture, a grey `Kd` is an exporter's default and would only darken it.
    let color = material.base_color.truncate();
    if maps.color.is_some() && color.max_element() - color.min_element() < 0.1 {
        material.base_color = Vec3::ONE.extend(material.base_color.w);
    }
    let (texture, alpha_mode) = images.color_with_opacity(maps.color, maps.opacity)?;
    material.textures.extend(texture.map(|texture| (Map::BaseColor, texture)));
    if material.alpha_mode == AlphaMode::Opaque {
        material.alpha_mode = alpha_mode;
    }

    // Their usual channels are right for a grey image, and for one that is packed as in glTF.
    if let Some(map) = maps.metallic {
        material.textures.insert(Map::Metallic, map.reference);
        material.metallic = 1.0;
    }
    if let Some(map) = maps.roughness {
        material.textures.insert(Map::Roughness, map.reference);
        material.roughness = 1.0;
    }
    if let Some(map) = maps.normal.or(maps.bump) {
        material.textures.insert(Map::Normal, images.normals(map)?);
        material.normal_scale = map.bump_scale.clamp(-8.0, 8.0);
    }
    if let Some(map) = maps.emissive {
        material.textures.insert(Map::Emissive, map.reference);
        if material.emissive == Vec3::ZERO {
            material.emissive = Vec3::ONE;
        }
    }
    if let Some(map) = maps.sheen {
        material.textures.insert(Map::SheenColor, map.reference);
        material.sheen_color = Vec3::ONE;
    }
    Ok(())
}
