//! What reaches a texture's mip levels, and how its texels are filtered.

use rastile::glam::{Vec2, Vec3, Vec4, vec2};
use rastile::image::{Rgba, RgbaImage};
use rastile::pool::Pool;
use rastile::renderer::Model;
use rastile::scene::{AlphaMode, Image, Map, Material, TextureRef};
use rastile::world::{Mesh, Per};
use serde_json::json;

use crate::scenes::{Gltf, Shape, unlit};
use crate::{SIZE, Studio};

const GREEN: Rgba<u8> = Rgba([0, 255, 0, 255]);

fn image(side: u32, texel: impl Fn(u32, u32) -> Rgba<u8>) -> Image {
    Image::new(RgbaImage::from_fn(side, side, texel)).unwrap()
}

fn model(shape: &Shape, image: &Image, alpha_mode: AlphaMode) -> Model {
    let mut material =
        Material::plastic(Vec4::ONE).with_texture(Map::BaseColor, TextureRef::new(image.clone()));
    (material.unlit, material.alpha_mode) = (true, alpha_mode);
    let corners = Vec::from_iter(0..shape.positions.len() as u32);
    let mesh = Mesh::triangles(&shape.positions, corners.as_chunks().0);
    let mesh = mesh.uvs(Per::Vertex, &shape.uvs).material(material);
    Model::from_mesh(&mesh, &Pool::new(2).unwrap()).unwrap()
}

#[test]
fn a_fence_keeps_its_coverage_and_its_colour_at_any_distance() {
    for (side, spacing) in [(256, 8), (512, 16), (1024, 8), (1000, 25)] {
        let is_wire = |x, y| x % spacing == 0 || y % spacing == 0;
        let fence = image(side, |x, y| if is_wire(x, y) { GREEN } else { Rgba([255, 0, 0, 0]) });
        // While this one lives, its mip levels must not serve the cut-out.
        let _blended = model(&Shape::square(0.0, 2.0), &fence, AlphaMode::Blend);
        let cut_out = model(&Shape::square(0.0, 2.0), &fence, AlphaMode::Mask(0.5));
        let picture = Studio::new().draw(&cut_out);
        let expected = (2 * spacing - 1) as f32 / (spacing * spacing) as f32;
        let found = picture.covered().count() as f32 / (SIZE * SIZE) as f32;
        assert!((0.7..1.4).contains(&(found / expected)), "{side}: {found} is not {expected}");
        assert!(picture.covered().all(|color| color.abs_diff_eq(Vec3::Y, 0.01)));
    }
}

#[test]
fn only_the_texels_that_a_mesh_uses_reach_its_mip_levels() {
    // Wide gutters, and ones that are narrower than a pixel of a thumbnail.
    let atlas_with = |margin: u32| {
        let is_chart = |at: u32| (margin..64 - margin).contains(&(at % 64));
        let texel = |x, y| if is_chart(x) && is_chart(y) { GREEN } else { Rgba([255, 0, 0, 255]) };
        let (atlas, margin) = (image(1024, texel), margin as f32 / 64.0);
        let charts = (0..256).map(|number| {
            let cell = vec2((number % 16) as f32, (number / 16) as f32);
            let mut chart = Shape::square(0.0, 0.125).moved((cell / 4.0 - 1.875).extend(0.0));
            let within = |uv: &mut Vec2| *uv = (cell + *uv * (1.0 - 2.0 * margin) + margin) / 16.0;
            chart.uvs.iter_mut().for_each(within);
            chart
        });
        let scan = model(&charts.fold(Shape::default(), Shape::join), &atlas, AlphaMode::Opaque);
        assert!(Studio::new().draw(&scan).covered().all(|color| color.abs_diff_eq(Vec3::Y, 0.01)));
        (atlas, scan)
    };
    let [_, (atlas, _scan)] = [1, 8].map(atlas_with);

    // A mesh that uses all of the same image has other mip levels.
    let mut poster = Shape::square(0.0, 0.25);
    poster.uvs.iter_mut().for_each(|uv| *uv *= Vec2::splat(4.0));
    let red = Studio::new().draw(&model(&poster, &atlas, AlphaMode::Opaque)).middle().x;
    assert!((red - (1.0 - 0.75 * 0.75)).abs() < 0.01, "{red}");
}

#[test]
fn pixel_art_is_sharp_unless_the_file_or_the_settings_say_otherwise() {
    let is_blurred = |step: u8, sampler, filter| {
        let checks = RgbaImage::from_fn(4, 4, |x, y| Rgba([255 - step * ((x + y) % 2) as u8; 4]));
        let mut material = unlit([1.0; 3]);
        material["pbrMetallicRoughness"]["baseColorTexture"] = json!({"index": 0});
        let gltf = Gltf::new().with_image(&checks, sampler).with(Shape::square(0.0, 2.0), material);
        let mut studio = Studio::new();
        studio.settings.set("texture-filter", filter).unwrap();
        let mut greys =
            Vec::from_iter(studio.draw(&gltf.model()).covered().map(|c| (c.x * 1e3) as u32));
        greys.retain(|&grey| grey < 998);
        greys.iter().any(|grey| grey.abs_diff(greys[0]) > 1)
    };
    assert!(!is_blurred(200, json!({}), "auto") && is_blurred(200, json!({}), "linear"));
    assert!(is_blurred(10, json!({}), "auto"));
    assert!(is_blurred(200, json!({"magFilter": 9729}), "auto"));
    assert!(!is_blurred(200, json!({"magFilter": 9729}), "nearest"));
}
