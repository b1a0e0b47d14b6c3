//! Builds an arm from code, swings it among loaded models, and writes colour, depth and masks from
//! two cameras into the folder `robot_arm`.

use std::sync::Arc;

use rastile::camera::{Camera, Lens};
use rastile::environment::Environment;
use rastile::glam::{DAffine3, DVec3, Vec4, dvec3, vec3, vec4};
use rastile::image::{Rgba, RgbaImage};
use rastile::renderer::{Framebuffer, OutputKind, Renderer, Request, Settings};
use rastile::scene::Material;
use rastile::world::{Mesh, Model, World};
use rastile::{Result, assets, export, load::Loader, pool::Pool};

const SIZE: (u32, u32) = (640, 480);

/// A bar that rises one unit from the origin.
fn bar(color: Vec4) -> Mesh {
    let corner = |bits: u32| vec3((bits & 1) as f32, (bits >> 1 & 1) as f32, (bits >> 2) as f32);
    let corners =
        Vec::from_iter((0..8).map(|i| corner(i) * vec3(0.2, 1.0, 0.2) - vec3(0.1, 0.0, 0.1)));
    let sides =
        [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
    let faces = sides.map(|[a, b, c, d]| [[a, b, c], [a, c, d]]);
    Mesh::triangles(&corners, faces.as_flattened()).material(Material::plastic(color))
}

fn main() -> Result<()> {
    let pool = Arc::new(Pool::default());
    let (loader, mut world) = (Loader::new(&pool), World::new());
    let link = Model::from_mesh(&bar(vec4(0.9, 0.3, 0.05, 1.0)), &pool)?;
    let [base, upper, lower] = [(); 3].map(|()| world.add(link.clone()));
    world.set_parent(upper, Some(base))?;
    world.set_parent(lower, Some(upper))?;
    world
        .model_mut(base)?
        .set_material(Some(&Material::plastic(vec4(0.1, 0.1, 0.1, 1.0))), &pool)?;

    let rocket = Model::new(assets::model(&loader)?, &pool)?;
    let bounds = rocket.scene().bounds();
    let to_unit = DAffine3::from_scale(DVec3::splat(1.0 / bounds.size().y))
        * DAffine3::from_translation(-bounds.center().with_y(bounds.min.y));
    for place in [dvec3(1.5, 0.0, 0.4), dvec3(-1.0, 0.0, 1.0), dvec3(0.3, 0.0, -1.4)] {
        let object = world.add(rocket.clone());
        world.set_pose(object, DAffine3::from_translation(place) * to_unit)?;
    }

    let (sky, settings) = (Environment::new(&assets::studio(&loader)?, &pool), Settings::default());
    let mut renderer = Renderer::new(pool.clone());
    let mut frame = Framebuffer::new(SIZE.0, SIZE.1, &[OutputKind::Color, OutputKind::Depth])?;
    for step in 0..4 {
        let joint = |angle| DAffine3::from_translation(DVec3::Y) * DAffine3::from_rotation_z(angle);
        world.set_pose(base, DAffine3::from_rotation_y(0.7 * f64::from(step)))?;
        world.set_pose(upper, joint(-0.4 - 0.2 * f64::from(step)))?;
        world.set_pose(lower, joint(-1.2))?;
        for (side, eye) in [("front", dvec3(1.0, 2.5, 7.0)), ("above", dvec3(-4.0, 6.0, -2.0))] {
            let camera = Camera::look_at(eye, DVec3::Y * 0.8, Lens::default())?;
            let (request, name) =
                (Request::new(&world, &settings).sky(&sky), format!("robot_arm/{side}-{step}"));
            renderer.render_world(&request, &camera, &mut frame)?;
            export::save(&frame.to_image(), format!("{name}.png"))?;
            let depths: &[f32] = frame.get(OutputKind::Depth);
            export::save_output(OutputKind::Depth, SIZE, depths, format!("{name}-depth.npy"))?;
            for masks in renderer.masks(&request, &camera, SIZE)? {
                let grey = |x, y| Rgba([255 * u8::from(masks.visible.contains(x, y)); 4]);
                export::save(
                    &RgbaImage::from_fn(SIZE.0, SIZE.1, grey),
                    format!("{name}-mask-{}.png", masks.id),
                )?;
                println!(
                    "{name}: object {} is {:.0}% visible",
                    masks.id,
                    100.0 * masks.visible_share()
                );
            }
        }
    }
    Ok(())
}
