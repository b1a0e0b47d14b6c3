//! `scene`: materials, their maps and their images.

use rastile::glam::{Affine2, Vec3, Vec4};
use rastile::scene::{AlphaMode, Image, Map, Material, TextureRef};
use rastile::texture::Sampler;
use rastile::{Result, export, image, load::Loader, pool::Pool};

use crate::{assert_fields, square};

#[test]
fn a_material_starts_as_that_of_gltf() {
    let material: Material = Material::default();
    assert!(material.name.is_empty() && material.textures.is_empty());
    assert_fields! { material {
        base_color: Vec4 = Vec4::ONE,
        metallic: f32 = 1.0,
        roughness: f32 = 1.0,
        normal_scale: f32 = 1.0,
        occlusion_strength: f32 = 1.0,
        emissive: Vec3 = Vec3::ZERO,
        alpha_mode: AlphaMode = AlphaMode::Opaque,
        double_sided: bool = false,
        unlit: bool = false,
        ior: f32 = 1.5,
        specular: f32 = 1.0,
        specular_color: Vec3 = Vec3::ONE,
        glossiness: Option<f32> = None,
        clearcoat: f32 = 0.0,
        clearcoat_roughness: f32 = 0.0,
        clearcoat_normal_scale: f32 = 1.0,
        sheen_color: Vec3 = Vec3::ZERO,
        sheen_roughness: f32 = 0.0,
        anisotropy: f32 = 0.0,
        anisotropy_rotation: f32 = 0.0,
        iridescence: f32 = 0.0,
        iridescence_ior: f32 = 1.3,
        iridescence_thickness: [f32; 2] = [100.0, 400.0],
        transmission: f32 = 0.0,
        thickness: f32 = 0.0,
        attenuation_distance: f32 = f32::INFINITY,
        attenuation_color: Vec3 = Vec3::ONE,
        dispersion: f32 = 0.0,
        diffuse_transmission: f32 = 0.0,
        diffuse_transmission_color: Vec3 = Vec3::ONE,
    }}
    assert_eq!(<Material>::plastic(Vec4::splat(0.5)).alpha_mode, AlphaMode::Blend);
}

#[test]
fn maps_keep_their_names() -> Result<()> {
    for (map, name) in [
        (Map::BaseColor, "base_color"),
        (Map::Alpha, "alpha"),
        (Map::Normal, "normal"),
        (Map::Roughness, "roughness"),
        (Map::Metallic, "metallic"),
        (Map::Occlusion, "occlusion"),
        (Map::Emissive, "emissive"),
        (Map::Specular, "specular"),
        (Map::SpecularColor, "specular_color"),
        (Map::Clearcoat, "clearcoat"),
        (Map::ClearcoatRoughness, "clearcoat_roughness"),
        (Map::ClearcoatNormal, "clearcoat_normal"),
        (Map::SheenColor, "sheen_color"),
        (Map::SheenRoughness, "sheen_roughness"),
        (Map::Iridescence, "iridescence"),
        (Map::IridescenceThickness, "iridescence_thickness"),
        (Map::Anisotropy, "anisotropy"),
        (Map::Transmission, "transmission"),
        (Map::Thickness, "thickness"),
        (Map::DiffuseTransmission, "diffuse_transmission"),
        (Map::DiffuseTransmissionColor, "diffuse_transmission_color"),
    ] {
        assert_eq!((map.name(), name.parse::<Map>()?), (name, map));
        assert!(Map::ALL.contains(&map));
    }
    Ok(())
}

#[test]
fn a_loader_gives_images_and_materials() -> Result<()> {
    let (pool, folder) = (Pool::new(1)?, tempfile::tempdir()?);
    let path = folder.path().join("a.png");
    export::save(&image::RgbaImage::new(3, 2), &path)?;
    let image: Image = Loader::new(&pool).image(path)?;
    assert_eq!(image.pixels().width(), 3);
    let texture = TextureRef::new(image.clone());
    assert_fields! { texture {
        image: Image = image,
        uv_set: usize = 0,
        transform: Affine2 = Affine2::IDENTITY,
        sampler: Sampler = Sampler::TRILINEAR,
        channel: Option<usize> = None,
    }}
    let materials: Vec<Material> = square(&pool)?.materials().collect();
    assert_eq!(materials[1].base_color, Vec4::new(0.0, 1.0, 0.0, 1.0));
    Ok(())
}
