//! Turns MTL's Phong and PBR values into metallic-roughness materials.

use std::f32::consts::TAU;

use glam::Vec3;

use super::library::Found;
use super::maps::{ALPHA, GREY, Images, Texture};
use super::mtl::{Definition, Dialect, Maps};
use crate::Result;
use crate::load::context::Context;
use crate::load::phong::{MATTE, roughness_of_exponent};
use crate::load::soup::{linear, plastic, stand_in};
use crate::scene::{AlphaMode, Map, Material, Scene, TextureRef};

const PLASTIC_REFLECTANCE: f32 = 0.04;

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
                add_textures(&mut material, definition, textures, &mut images)?;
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
    settle_vertex_colors(scene, found);
    Ok(())
}

/// MTL has no word for "use the vertex colours", and exporters write them beside a texture that
/// they copy, or beside a `Kd` that nobody chose. Their product would be too dark.
fn settle_vertex_colors(scene: &mut Scene, found: &[Option<Found>]) {
    let mut is_colored = vec![false; found.len()];
    let mut plain = Vec::new();
    for primitive in &mut scene.primitives {
        let has_texture = scene.materials[primitive.material].texture(Map::BaseColor).is_some();
        if has_texture && !primitive.uvs(0).is_empty() {
            primitive.colors = Vec::new();
        } else if primitive.colors.iter().any(|color| color[..3] != [1.0; 3]) {
            is_colored[primitive.material] = true;
        } else {
            plain.push(primitive);
        }
    }
    let mut replaced = vec![None; found.len()];
    for (index, material) in scene.materials.iter_mut().enumerate() {
        // MeshLab makes a material of each face's colour, which it derives from the vertices'.
        let is_copy = matches!(&found[index], Some((mtl, _)) if mtl.dialect == Dialect::MeshLab);
        if is_colored[index] && (is_copy || is_grey(material)) {
            replaced[index] = Some(material.base_color.truncate());
            material.base_color = Vec3::ONE.extend(material.base_color.w);
        }
    }
    // An object that has no colours of its own, among others that do, keeps the material's.
    for primitive in plain {
        if let Some(kd) = replaced[primitive.material].filter(|&kd| kd != Vec3::ONE) {
            primitive.colors.resize(primitive.positions.len(), [1.0; 4]);
            primitive.colors.iter_mut().for_each(|color| kd.write_to_slice(color));
        }
    }
}

fn is_grey(material: &Material<usize>) -> bool {
    let color = material.base_color.truncate();
    color.max_element() - color.min_element() < 0.1
}

fn untextured(mtl: &Definition, default_color: Vec3) -> Material<usize> {
    let plain = match mtl.dialect {
        Dialect::Blender => from_principled(mtl, default_color),
        Dialect::Classic | Dialect::MeshLab => from_phong(mtl, default_color),
    };
    Material {
        metallic: mtl.metallic.unwrap_or(plain.metallic),
        roughness: mtl.roughness.unwrap_or(plain.roughness),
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

fn from_phong(mtl: &Definition, default_color: Vec3) -> Material<usize> {
    let is_black = |color: Vec3| color.max_element() < 0.02;
    let specular = mtl.specular.unwrap_or(Vec3::splat(0.5));
    // Phong's way to write a metal is a highlight on black. With a texture, black means nothing.
    let is_textured = mtl.maps.color.is_some();
    let is_mirror = !is_textured
        && mtl.dialect != Dialect::MeshLab
        && mtl.metallic.is_none()
        && mtl.diffuse.is_some_and(is_black)
        && mtl.exponent != Some(0.0)
        && specular.max_element() > 0.7;
    let color = match mtl.diffuse {
        _ if is_mirror => linear(specular),
        Some(diffuse) if !(is_textured && is_black(diffuse)) => linear(from_bytes(diffuse)),
        _ => default_color,
    };
    let has_highlight = (!is_black(specular) || mtl.maps.specular.is_some())
        && mtl.illumination.is_none_or(|model| model >= 2.0);
    Material {
        metallic: f32::from(is_mirror),
        roughness: if has_highlight {
            mtl.exponent.map_or(0.5, roughness_of_exponent)
        } else {
            MATTE
        },
        ..plastic("", color.extend(opacity(mtl)))
    }
}

/// Undoes what Blender's exporter does to the Principled BSDF.
fn from_principled(mtl: &Definition, default_color: Vec3) -> Material<usize> {
    // `Ka` is 1 for a non-metal too, which only the illumination model tells apart.
    let reflects = mtl.illumination.is_some_and(|model| model == 3.0 || model == 6.0);
    // The specular level is 0.5 for the reflectance that the index of refraction gives.
    let specular = mtl.specular.map_or(1.0, |level| 2.0 * level.x);
    Material {
        metallic: if reflects { mtl.ambient.map_or(1.0, |metallic| metallic.x) } else { 0.0 },
        roughness: mtl.exponent.map_or(0.5, |ns| 1.0 - (ns / 1000.0).clamp(0.0, 1.0).sqrt()),
        specular: specular.min(1.0),
        specular_color: Vec3::splat(specular.max(1.0)),
        transmission: mtl.transmission.map_or(0.0, |weight| weight.x),
        ..plastic("", mtl.diffuse.unwrap_or(default_color).extend(opacity(mtl)))
    }
}

/// A few exporters write colours from 0 to 255.
fn from_bytes(color: Vec3) -> Vec3 {
    if color.max_element() > 8.0 { color / 255.0 } else { color }
}

/// `d` wins over `Tr`. Exporters disagree on which way both run, so invisible is taken as opaque.
fn opacity(mtl: &Definition) -> f32 {
    let opacity = mtl.dissolve.or(mtl.transparency.map(|transparency| 1.0 - transparency));
    opacity.filter(|&opacity| opacity > 0.0).map_or(1.0, |opacity| opacity.min(1.0))
}

fn add_textures(
    material: &mut Material<usize>,
    mtl: &Definition,
    maps: Maps<Option<Texture>>,
    images: &mut Images,
) -> Result<()> {
    let is_blender = mtl.dialect == Dialect::Blender;
    if let Some(map) = maps.color {
        material.textures.insert(Map::BaseColor, map.reference);
        // A grey `Kd` is an exporter's default, and in Blender a texture replaces any.
        if is_blender || is_grey(material) {
            material.base_color = Vec3::ONE.extend(material.base_color.w);
        }
    }
    let alpha_mode = add_opacity(material, &maps, is_blender, images);
    if material.alpha_mode == AlphaMode::Opaque {
        material.alpha_mode = alpha_mode;
    }

    // Their usual channels are right for a grey image, and for one that is packed as in glTF.
    if let Some(map) = maps.metallic {
        material.textures.insert(Map::Metallic, map.reference);
        material.metallic = 1.0;
    }
    if let Some(map) = maps.roughness.or(maps.exponent.filter(|_| is_blender)) {
        material.textures.insert(Map::Roughness, map.reference);
        material.roughness = 1.0;
    } else if let Some(map) = maps.exponent
        && material.metallic == 0.0
        && mtl.roughness.is_none()
    {
        // The map scales the exponent, so white is as glossy as `Ns` says, and black is matte.
        material.textures.insert(Map::Roughness, map.reference);
        material.glossiness =
            Some(1.0 - mtl.exponent.filter(|&ns| ns > 1.0).map_or(0.1, roughness_of_exponent));
        material.specular_color = Vec3::splat(PLASTIC_REFLECTANCE);
    }
    if let Some(Texture { reference, .. }) = maps.specular {
        if is_blender {
            material
                .textures
                .insert(Map::Specular, TextureRef { channel: Some(GREY), ..reference });
            (material.specular, material.specular_color) = (1.0, Vec3::splat(2.0));
        } else {
            material.textures.insert(Map::SpecularColor, reference);
        }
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

/// Returns what the texture that holds the opacity asks for.
fn add_opacity(
    material: &mut Material<usize>,
    maps: &Maps<Option<Texture>>,
    is_blender: bool,
    images: &mut Images,
) -> AlphaMode {
    let image = |map: Option<Texture>| map.map(|map| map.reference.image);
    match (maps.color, maps.opacity) {
        (color, Some(map)) if image(color) != image(Some(map)) => {
            let has_alpha = images.alpha_mode(map, ALPHA) != AlphaMode::Opaque;
            let channel = if has_alpha { ALPHA } else { GREY };
            let mode = images.alpha_mode(map, channel);
            if mode != AlphaMode::Opaque {
                let texture = TextureRef { channel: Some(channel), ..map.reference };
                material.textures.insert(Map::Alpha, texture);
            }
            mode
        }
        (Some(color), Some(_)) => images.alpha_mode(color, ALPHA),
        // Without `map_d`, a soft alpha channel is as likely to hold gloss or height.
        (Some(color), None) if !is_blender => match images.alpha_mode(color, ALPHA) {
            AlphaMode::Blend => AlphaMode::Opaque,
            mode => mode,
        },
        _ => AlphaMode::Opaque,
    }
}
