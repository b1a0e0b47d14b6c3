//! What the JSON pointers of `KHR_animation_pointer` mean for materials, lights and cameras.
//!
//! Some values of a scene are products of two of the file's: a light's colour and intensity, or a
//! texture's rotation and scale. The first then sets the value and the second multiplies it, so an
//! animation that has only one of them is given the other as a constant.

use std::f32::consts::FRAC_PI_2;
use std::f64::consts::PI;

use glam::{Affine2, Mat2, Vec2, Vec3, Vec4};

use super::json::Document;
use super::materials::maps;
use crate::scene::{
    AlphaMode, Lens, Light, LightKind, Material, PointerTarget, Setter, Viewpoint, finite, positive,
};

/// One property of the file.
pub struct Pointee {
    /// The numbers in one value.
    pub width: usize,
    /// A light or camera may be on several nodes, and a texture may serve several maps.
    pub targets: Vec<PointerTarget>,
    /// If it is one factor of a product, the other.
    pub partner: Option<Partner>,
}

pub struct Partner {
    pub pointer: String,
    /// Its value in the file.
    pub rest: Vec<f32>,
    /// Whether it must be applied before the factor whose partner it is.
    pub is_first: bool,
}

pub const VISIBLE: &str = "extensions/KHR_node_visibility/visible";
const STRENGTH: &str = "extensions/KHR_materials_emissive_strength/emissiveStrength";
const TEXTURE_TRANSFORM: &str = "/extensions/KHR_texture_transform/";

/// Splits a pointer into one of the arrays at `prefix` into the index, and the way on from there.
pub fn split<'a>(pointer: &'a str, prefix: &str) -> Option<(usize, &'a str)> {
    let (index, path) = pointer.strip_prefix(prefix)?.split_once('/')?;
    Some((index.parse().ok()?, path))
}

/// The nodes of the scene that hold each of the file's lights, and each of its cameras.
pub struct Holders {
    pub lights: Vec<Vec<usize>>,
    pub cameras: Vec<Vec<usize>>,
}

pub fn resolve(pointer: &str, document: &Document, holders: &Holders) -> Option<Pointee> {
    let partner = |own: &str, other: &str, rest: &[f32], is_first| {
        let pointer = format!("{}{other}", pointer.strip_suffix(own)?);
        Some(Partner { pointer, rest: rest.into(), is_first })
    };
    if let Some((index, path)) = split(pointer, "/cameras/") {
        let set = camera_setter(path)?;
        let nodes = holders.cameras.get(index)?.iter();
        let targets = nodes.map(|&node| PointerTarget::Camera(node, set)).collect();
        return Some(Pointee { width: 1, targets, partner: None });
    }
    if let Some((index, path)) = split(pointer, "/extensions/KHR_lights_punctual/lights/") {
        let (json, (width, set)) =
            (document.extensions.lights.lights.get(index)?, light_setter(path)?);
        let targets = holders.lights[index].iter().map(|&node| PointerTarget::Light(node, set));
        let partner = partner("color", "intensity", &[json.intensity.unwrap_or(1.0)], false)
            .or_else(|| partner("intensity", "color", &json.color.unwrap_or([1.0; 3]), true));
        return Some(Pointee { width, targets: targets.collect(), partner });
    }
    let (index, path) = split(pointer, "/materials/")?;
    let json = document.materials.get(index)?;
    if let Some((slot, part)) = path.split_once(TEXTURE_TRANSFORM) {
        let (width, set) = transform_setter(part)?;
        let name = slot.rsplit('/').next()?;
        let mut maps = maps(json);
        maps.retain(|&(_, own, _)| own == name);
        let rest = &maps.first()?.2.as_ref()?.extensions.transform;
        let targets =
            maps.iter().map(|&(map, ..)| PointerTarget::TextureTransform(index, map, set));
        let partner = partner("rotation", "scale", &rest.scale.unwrap_or([1.0; 2]), false)
            .or_else(|| partner("scale", "rotation", &[rest.rotation], true));
        return Some(Pointee { width, targets: targets.collect(), partner });
    }
    let (width, set) = material_setter(path)?;
    let strength = json.extensions.emission.emissive_strength.unwrap_or(1.0);
    let partner = partner("emissiveFactor", STRENGTH, &[strength], false)
        .or_else(|| partner(STRENGTH, "emissiveFactor", &json.emissive_factor, true));
    Some(Pointee { width, targets: vec![PointerTarget::Material(index, set)], partner })
}

/// A material is brought back into range after it is animated, so these need not do it.
fn material_setter(path: &str) -> Option<(usize, Setter<Material<usize>>)> {
    macro_rules! set {
        (color $field:ident) => { (3, |material, v| material.$field = Vec3::from_slice(v)) };
        ($($place:tt)*) => { (1, |material, v| material.$($place)* = v[0]) };
    }
    // No two extensions use one name, but for `specularFactor`.
    let is_glossy = path.contains("pbrSpecularGlossiness");
    Some(match path.rsplit_once('/').unwrap_or(("", path)) {
        (_, "baseColorFactor" | "diffuseFactor") => (4, |m, v| m.base_color = Vec4::from_slice(v)),
        (_, "metallicFactor") => set!(metallic),
        (_, "roughnessFactor") => set!(roughness),
        (_, "glossinessFactor") => (1, |m, v| m.glossiness = m.glossiness.and(Some(v[0]))),
        (_, "emissiveFactor") => set!(color emissive),
        (_, "emissiveStrength") => (1, |m, v| m.emissive *= v[0]),
        (_, "alphaCutoff") => (1, |m, v| {
            if let AlphaMode::Mask(cutoff) = &mut m.alpha_mode {
                *cutoff = v[0];
            }
        }),
        ("normalTexture", "scale") => set!(normal_scale),
        ("occlusionTexture", "strength") => set!(occlusion_strength),
        (slot, "scale") if slot.ends_with("/clearcoatNormalTexture") => {
            set!(clearcoat_normal_scale)
        }
        (_, "ior") => set!(ior),
        (_, "specularFactor") if is_glossy => set!(color specular_color),
        (_, "specularFactor") => set!(specular),
        (_, "specularColorFactor") => set!(color specular_color),
        (_, "clearcoatFactor") => set!(clearcoat),
        (_, "clearcoatRoughnessFactor") => set!(clearcoat_roughness),
        (_, "sheenColorFactor") => set!(color sheen_color),
        (_, "sheenRoughnessFactor") => set!(sheen_roughness),
        (_, "anisotropyStrength") => set!(anisotropy),
        (_, "anisotropyRotation") => set!(anisotropy_rotation),
        (_, "iridescenceFactor") => set!(iridescence),
        (_, "iridescenceIor") => set!(iridescence_ior),
        (_, "iridescenceThicknessMinimum") => set!(iridescence_thickness[0]),
        (_, "iridescenceThicknessMaximum") => set!(iridescence_thickness[1]),
        (_, "transmissionFactor") => set!(transmission),
        (_, "thicknessFactor") => set!(thickness),
        (_, "attenuationDistance") => set!(attenuation_distance),
        (_, "attenuationColor") => set!(color attenuation_color),
        (_, "diffuseTransmissionFactor") => set!(diffuse_transmission),
        (_, "diffuseTransmissionColorFactor") => set!(color diffuse_transmission_color),
        (_, "dispersion") => set!(dispersion),
        _ => return None,
    })
}

fn transform_setter(path: &str) -> Option<(usize, Setter<Affine2>)> {
    Some(match path {
        "offset" => (2, |uv, v| uv.translation = Vec2::from_slice(v).map(finite)),
        "rotation" => (1, |uv, v| uv.matrix2 = Mat2::from_angle(-finite(v[0]))),
        "scale" => (2, |uv, v| uv.matrix2 *= Mat2::from_diagonal(Vec2::from_slice(v).map(finite))),
        _ => return None,
    })
}

fn light_setter(path: &str) -> Option<(usize, Setter<Light>)> {
    Some(match path {
        "color" => (3, |light, v| light.intensity = Vec3::from_slice(v).map(positive)),
        "intensity" => (1, |light, v| light.intensity *= positive(v[0])),
        "range" => (1, |light, v| light.range = if v[0] > 0.0 { v[0] } else { f32::INFINITY }),
        "spot/innerConeAngle" => (1, |light, v| {
            if let LightKind::Spot { inner, .. } = &mut light.kind {
                *inner = positive(v[0]).min(FRAC_PI_2);
            }
        }),
        "spot/outerConeAngle" => (1, |light, v| {
            if let LightKind::Spot { outer, .. } = &mut light.kind {
                *outer = positive(v[0]).min(FRAC_PI_2);
            }
        }),
        _ => return None,
    })
}

/// A value that no camera can have leaves the file's in place.
fn camera_setter(path: &str) -> Option<Setter<Viewpoint>> {
    Some(match path.split_once('/')? {
        ("perspective", "yfov") => |camera, v| match (&mut camera.lens, f64::from(v[0])) {
            (Lens::Perspective { fov }, new) if new > 0.0 && new < PI => *fov = new,
            _ => {}
        },
        ("orthographic", "ymag") => |camera, v| match &mut camera.lens {
            Lens::Orthographic { height } if v[0].is_normal() => {
                *height = 2.0 * f64::from(v[0].abs());
            }
            _ => {}
        },
        (_, "znear") => |camera, v| camera.clip = camera.clip.map(|[_, far]| [v[0].into(), far]),
        (_, "zfar") => |camera, v| camera.clip = camera.clip.map(|[near, _]| [near, v[0].into()]),
        // The picture decides the aspect ratio.
        (_, "aspectRatio" | "xmag") => |_, _| {},
        _ => return None,
    })
}
