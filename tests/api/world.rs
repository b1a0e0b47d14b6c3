//! `world`, and the renderer's calls for it.

use std::sync::Arc;

use rastile::camera::{Camera, Framing, Lens};
use rastile::environment::Environment;
use rastile::glam::{DAffine3, DMat4, DVec3, Vec2, Vec3, Vec4};
use rastile::pool::{Pool, Progress};
use rastile::renderer::{Buffers, Element, Framebuffer, OutputKind, Renderer, Request, Settings};
use rastile::scene::{AlphaMode, Image, Map, Material, TextureRef};
use rastile::world::{Light, Mesh, Model, Per, World};
use rastile::{Result, image};

use crate::square;

#[test]
fn a_world_is_built_edited_and_drawn() -> Result<()> {
    let pool = Arc::new(Pool::new(2)?);
    let texture = TextureRef::new(Image::new(image::RgbImage::new(1, 1))?);
    let mut material = Material::plastic(Vec4::ONE).with_texture(Map::BaseColor, texture);
    material.alpha_mode = AlphaMode::Mask(0.5);
    let mesh = Mesh::triangles(&Vec3::AXES, &[[0, 1, 2]]).uvs(Per::Corner, &[Vec2::ZERO; 3]);

    let mut world = World::new();
    let (group, wall) = (world.add_group(), world.add(Model::new(square(&pool)?, &pool)?));
    let sail = world.add(Model::from_mesh(&mesh.smooth(false), &pool)?);
    world.set_parent(sail, Some(group))?;
    world.set_id(sail, 9)?;
    world.model_mut(sail)?.set_material(Some(&material), &pool)?;
    world.model_mut(sail)?.set_positions(&[DVec3::ZERO, DVec3::X, DVec3::Y], &pool)?;
    world.set_pose(group, DAffine3::from_translation(DVec3::Z))?;
    let lamp = world.add_light(Light::point(DVec3::Z, Vec3::ONE).with_range(5.0));
    world.set_light(lamp, world.light(lamp)?.transformed(&world.world_pose(sail)?))?;

    let (sky, settings) = (Environment::uniform(Vec3::ONE, &pool), Settings::default());
    let progress = Progress::default();
    let request =
        Request::new(&world, &settings).sky(&sky).previous_world(&world).progress(&progress);
    let lens = Lens::Orthographic { height: 4.0 };
    let camera = Camera::look_at(DVec3::Z * 5.0, DVec3::ZERO, lens)?.with_clip(1.0, 9.0)?;
    let (mut renderer, mut frame) = (Renderer::new(pool), Framebuffer::new(8, 8, OutputKind::ALL)?);
    renderer.render_world(&request, &camera, &mut frame)?;
    assert_eq!(frame.get::<u32>(OutputKind::Ids)[3 * 8 + 3..][..2], [world.id(wall)?, 9]);
    assert_eq!((OutputKind::Faces.element(), OutputKind::Motion.channels()), (Element::I32, 2));

    let fitted = Framing::new(8, 8).margin(0.1).fit_points(world.vertices()).camera();
    let by_matrix = Camera::new(DAffine3::IDENTITY, Lens::Projection(DMat4::IDENTITY))?;
    let mut ids = [0u32; 3 * 64];
    let buffers = Buffers::new(8, 8)?.with("ids".parse()?, &mut ids)?;
    renderer.render_many(&request, &[camera, fitted, by_matrix], buffers)?;
    assert_eq!(ids[..64], *frame.get::<u32>(OutputKind::Ids));

    let masks = renderer.masks(&request, &camera, (8, 8))?;
    assert_eq!((masks[0].amodal.count(), masks[1].visible_share()), (16, 1.0));
    assert_eq!(masks[0].amodal.bounds().map(|bounds| (bounds.x, bounds.width)), Some((2, 4)));
    Ok(())
}

#[test]
fn outputs_keep_their_names_and_types() -> Result<()> {
    use rastile::Format::*;
    for (kind, name, format, numbers) in [
        (OutputKind::Color, "color", Srgba8, (Element::U8, 4)),
        (OutputKind::Depth, "depth", R32Float, (Element::F32, 1)),
        (OutputKind::Normals, "normals", Rgb32Float, (Element::F32, 3)),
        (OutputKind::CameraNormals, "camera_normals", Rgb32Float, (Element::F32, 3)),
        (OutputKind::Ids, "ids", R32Uint, (Element::U32, 1)),
        (OutputKind::NodeIds, "node_ids", R32Uint, (Element::U32, 1)),
        (OutputKind::Faces, "faces", R32Sint, (Element::I32, 1)),
        (OutputKind::Barycentrics, "barycentrics", Rgb32Float, (Element::F32, 3)),
        (OutputKind::Uvs, "uvs", Rg32Float, (Element::F32, 2)),
        (OutputKind::Albedo, "albedo", Rgb32Float, (Element::F32, 3)),
        (OutputKind::Motion, "motion", Rg32Float, (Element::F32, 2)),
    ] {
        assert_eq!((kind.name(), name.parse::<OutputKind>()?), (name, kind));
        assert_eq!((kind.format(), (kind.element(), kind.channels())), (format, numbers));
        assert!(!kind.description().is_empty());
    }
    Ok(())
}

#[test]
fn a_world_is_drawn_into_any_memory() -> Result<()> {
    use rastile::renderer::{ClipSpace, ObjectMasks, PixelBox, PixelMask};

    let (pool, mut world) = (Arc::new(Pool::new(1)?), World::new());
    let wall = world.add(Model::new(square(&pool)?, &pool)?);
    let (sky, settings) = (Environment::uniform(Vec3::ONE, &pool), Settings::default());
    let lens = Lens::Orthographic { height: 4.0 };
    let camera = Camera::look_at(DVec3::Z * 5.0, DVec3::ZERO, lens)?.with_clip(1.0, 9.0)?;
    assert_eq!(camera.clip(), Some([1.0, 9.0]));
    let before = [camera];
    let request = Request::new(&world, &settings).sky(&sky).previous_cameras(&before).draws(&[]);
    assert_eq!(request.warnings(), Vec::<String>::new());

    let (mut renderer, mut floats) = (Renderer::new(pool), [Vec4::ZERO; 64]);
    let mut frame = Framebuffer::new(8, 8, &[OutputKind::Color])?;
    let mut target = rastile::Target::new(frame.width(), frame.height())?;
    renderer.render_world(&request, &camera, &mut frame)?;
    renderer.render_world(&request, &camera, &mut target)?;
    renderer.render_world(&request, &camera, Buffers::new(8, 8)?.with_float_color(&mut floats)?)?;
    assert!(frame.to_image() == target.to_image() && floats[3 * 8 + 3].w == 1.0);

    let ClipSpace { world_to_clip, depth_test, .. } =
        renderer.clip_space(&request, &camera, (8, 8))?;
    assert!((world_to_clip.project_point3(DVec3::X).x - 0.5).abs() < 1e-9);
    assert_eq!(depth_test, rastile::pipeline::Compare::GreaterEqual);

    let ObjectMasks { object, id, visible, .. } = &renderer.masks(&request, &camera, (8, 8))?[0];
    let visible: &PixelMask = visible;
    let PixelBox { y, height, .. } = visible.bounds().unwrap_or_default();
    assert_eq!((*object, *id, y, height), (wall, 1, 2, 4));
    assert!(visible.pixels() == [true; 16] && visible.contains(2, 2) && !visible.contains(1, 2));
    Ok(())
}
