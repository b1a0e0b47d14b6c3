//! The fields that are changed from their defaults, in `renderer`, `batch` and `load`.

use std::f64::consts::FRAC_PI_2;
use std::time::Duration;

use rastile::batch::{Batch, DefaultMaterial, Selector};
use rastile::camera::Framing;
use rastile::glam::DVec3;
use rastile::load::{Limits, Loader, Up};
use rastile::renderer::{ClipPlane, Settings, Shading};
use rastile::{Result, pool::Pool, scene::Image, texture::Filter};

use crate::{SQUARE, assert_fields};

#[test]
fn settings_keep_their_defaults() {
    let settings = Settings::default();
    assert_fields! { settings {
        background_image: Option<Image> = None,
        shadow_catcher: bool = false,
        fade_shadow: bool = false,
        floor_height: Option<f64> = None,
        light_degrees: f32 = 2.0,
        light_radius: Option<f64> = None,
        occlusion_strength: f32 = 1.0,
        model_lights: bool = true,
        clay: bool = false,
        auto_exposure: bool = false,
        exposure_guard: bool = true,
        edges: bool = false,
        edge_width: f32 = 1.5,
        edge_color: [u8; 3] = [0; 3],
        crease_degrees: f32 = 30.0,
        clip: Option<ClipPlane> = None,
        caps: bool = true,
        cap_color: [u8; 3] = [214, 96, 62],
        pixel_ratio: f32 = 1.0,
        texture_filter: Option<Filter> = None,
    }}
}

#[test]
fn settings_are_set_by_name() -> Result<()> {
    let mut settings = Settings::default();
    for (word, shading) in [
        ("base-color", Shading::BaseColor),
        ("roughness", Shading::Roughness),
        ("metallic", Shading::Metallic),
        ("uvs", Shading::Uvs),
        ("occlusion", Shading::Occlusion),
        ("depth", Shading::Depth),
        ("ids", Shading::Ids),
        ("overdraw", Shading::Overdraw),
    ] {
        settings.set("shading", word)?;
        assert_eq!(settings.shading, shading);
    }
    for (text, plane) in
        [("x:2", ClipPlane::new(DVec3::X, 2.0)), ("y:25%", ClipPlane::across(DVec3::Y, 0.25))]
    {
        settings.set("clip", text)?;
        assert_eq!(settings.clip, Some(plane));
    }
    Ok(())
}

#[test]
fn a_batch_keeps_its_defaults() {
    let batch = Batch::default();
    let (views, material): (_, DefaultMaterial) = (&batch.views, batch.material);
    assert_fields! { batch {
        together: bool = false,
        variant: Option<Selector> = None,
    }}
    assert_fields! { views {
        margin: f64 = Framing::MARGIN,
        keep_outliers: bool = false,
        elevations: [f64; 2] = [-FRAC_PI_2, FRAC_PI_2],
        seed: Option<u64> = None,
        spin: bool = false,
    }}
    assert_fields! { material {
        color: Option<[u8; 3]> = None,
        metallic: Option<f32> = None,
        roughness: Option<f32> = None,
    }}
    let _: rastile::batch::Choice = Selector::from("green");
}

#[test]
fn a_loader_has_limits_for_uploads() -> Result<()> {
    let limits = Limits::default();
    assert_fields! { limits {
        memory_bytes: Option<u64> = None,
        timeout: Option<Duration> = None,
    }}
    assert!(Limits::untrusted().triangles < limits.triangles);
    let pool = Pool::new(1)?;
    let loader = Loader::new(&pool).untrusted().up(Up::Auto).scene("any");
    let scene = loader.model_from_bytes(SQUARE, "square.gltf")?;
    assert!(scene.scene_names().is_empty());
    assert_eq!(Selector::from("green").variant_of(&scene)?, 0);
    Ok(())
}
