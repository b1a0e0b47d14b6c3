//! Meshes, materials and textures from code.

use rastile::glam::{Vec2, Vec4, vec2, vec3};
use rastile::image::{Rgb, RgbImage};
use rastile::scene::{Image, Map, Material, TextureRef};
use rastile::texture::Sampler;
use rastile::world::Per;

use super::*;

const UVS: [Vec2; 4] = [Vec2::Y, Vec2::ONE, Vec2::X, Vec2::ZERO];

fn plan(mesh: Mesh) -> Framebuffer {
    draw_all(&world_of(model(mesh)), &plan_view())
}

fn textured(map: Map, left: [u8; 3], right: [u8; 3]) -> Material {
    let image = Image::new(RgbImage::from_fn(2, 1, |x, _| Rgb([left, right][x as usize])));
    let mut texture = TextureRef::new(image.unwrap());
    texture.sampler = Sampler::NEAREST;
    Material::plastic(Vec4::ONE).with_texture(map, texture)
}

#[test]
fn a_wrong_index_or_length_is_an_error_that_names_it() {
    let build = |mesh: Mesh| Model::from_mesh(&mesh, &POOL);
    let stray = Mesh::triangles(&Vec3::AXES, &[[0, 1, 2], [0, 3, 1]]);
    assert_says(build(stray), "face 1 has the vertex index 3, but there are 3 vertices");
    assert_says(build(square().normals(Per::Vertex, &Vec3::AXES)), "3 normals for 4 vertices");
    assert_says(build(square().uvs(Per::Corner, &UVS)), "4 uvs for 6 corners");
    assert_says(build(square().colors(Per::Face, &[Vec4::ONE])), "1 colors for 2 faces");
    assert_says(model(square()).set_positions(&Vec3::AXES, &POOL), "3 positions for 4 vertices");
    assert_says(Image::new(RgbImage::new(0, 1)), "empty");
}

#[test]
fn attributes_belong_to_vertices_faces_or_corners() {
    let (red, blue) = (Vec4::new(1.0, 0.0, 0.0, 1.0), Vec4::new(0.0, 0.0, 0.25, 1.0));
    let by_face =
        square().colors(Per::Face, &[red, blue]).normals(Per::Face, &[Vec3::Z * 3.0, Vec3::ONE]);
    let frame = plan(by_face.uvs(Per::Corner, &[0, 1, 2, 0, 2, 3].map(|vertex| UVS[vertex])));
    let (lower, upper) = (at(0.5, -0.5), at(-0.5, 0.5));
    assert_near(frame.get(OutputKind::Albedo)[lower], red.truncate(), 0.0);
    assert_near(frame.get(OutputKind::Albedo)[upper], blue.truncate(), 0.0);
    assert_near(frame.get(OutputKind::Normals)[lower], Vec3::Z, 1e-4);
    assert_near(frame.get(OutputKind::Normals)[upper], Vec3::ONE.normalize(), 1e-4);
    assert_same(
        &frame,
        &plan(square().uvs(Per::Vertex, &UVS)),
        &[OutputKind::Uvs, OutputKind::Faces],
    );
    // That pixel's centre is half a pixel, a 96th of the square, past the point.
    assert!(
        frame.get::<Vec2>(OutputKind::Uvs)[upper].abs_diff_eq(vec2(0.25, 0.25) + 1.0 / 96.0, 1e-5)
    );
}

#[test]
fn a_ridge_is_sharp_if_it_is_steep_or_flat_faces_are_asked_for() {
    let is_sharp = |height: f32, shade: fn(Mesh) -> Mesh| {
        let corners = [vec3(0.0, -1.0, height), vec3(0.0, 1.0, height), Vec3::NEG_X, Vec3::X];
        let frame = plan(shade(Mesh::triangles(&corners, &[[0, 1, 2], [1, 0, 3]])));
        let face = vec3(height, 0.0, 1.0).normalize();
        frame.get::<Vec3>(OutputKind::Normals)[at(0.1, 0.0)].abs_diff_eq(face, 1e-3)
    };
    assert!(is_sharp(1.0, |mesh| mesh) && !is_sharp(0.2, |mesh| mesh));
    assert!(!is_sharp(1.0, |mesh| mesh.smooth(true)) && is_sharp(0.2, |mesh| mesh.smooth(false)));
}

#[test]
fn what_is_not_finite_is_left_out_and_renumbers_no_face() {
    let corners = [Vec3::NAN, Vec3::ZERO, Vec3::X, Vec3::Y];
    let mut material = Material::plastic(Vec4::ONE);
    (material.roughness, material.emissive, material.ior) = (f32::NAN, -Vec3::ONE, -3.0);
    let repaired = model(Mesh::triangles(&corners, &[[0, 1, 2], [1, 2, 3]]).material(material));
    assert!(repaired.scene().warnings()[0].contains("not finite"));
    let material = repaired.scene().materials().next().unwrap();
    assert_eq!((material.roughness, material.emissive, material.ior), (0.0, Vec3::ZERO, 1.0));
    assert_eq!(
        draw_all(&world_of(repaired), &plan_view()).get::<i32>(OutputKind::Faces)[at(0.2, 0.2)],
        1
    );

    let nothing = plan(Mesh::triangles(&[Vec3::ZERO; 0], &[]));
    assert!(nothing.get::<u32>(OutputKind::Ids).iter().all(|&id| id == 0));
}

#[test]
fn lines_and_points_are_numbered_and_glow() {
    let ends = [vec3(-1.0, 0.52, 0.0), vec3(1.0, 0.52, 0.0), vec3(1.0, -0.52, 0.0)];
    let mut glowing = Material::plastic(Vec4::W);
    glowing.emissive = Vec3::Y;
    let lines = plan(Mesh::lines(&ends, &[[1, 2], [0, 1]]).material(glowing));
    assert_eq!(lines.get::<i32>(OutputKind::Faces)[at(0.0, 0.52)], 1);
    let [red, green, ..] = lines.get::<[u8; 4]>(OutputKind::Color)[at(0.0, 0.52)];
    assert!(red < 50 && green > 200);
    assert_eq!(plan(Mesh::points(&ends)).get::<i32>(OutputKind::Faces)[at(1.0, -0.52)], 2);
}

#[test]
fn an_override_is_the_objects_own_and_gets_the_tangents_that_it_needs() {
    let paint = textured(Map::BaseColor, [255, 0, 0], [0, 188, 0]);
    let shared = model(square().uvs(Per::Vertex, &UVS).material(paint));
    let mut bumpy = shared.clone();
    bumpy
        .set_material(Some(&textured(Map::Normal, [128, 128, 255], [218, 128, 218])), &POOL)
        .unwrap();
    let [own, overridden] = [shared, bumpy].map(|model| draw_all(&world_of(model), &plan_view()));
    assert_near(own.get(OutputKind::Albedo)[at(0.5, 0.0)], [0.0, 0.503, 0.0], 1e-3);
    assert_near(own.get(OutputKind::Normals)[at(0.5, 0.0)], Vec3::Z, 1e-4);
    assert_near(overridden.get(OutputKind::Albedo)[at(0.5, 0.0)], Vec3::ONE, 0.0);
    assert_near(
        overridden.get(OutputKind::Normals)[at(0.5, 0.0)],
        vec3(1.0, 0.0, 1.0).normalize(),
        0.01,
    );
}

/// A large map of unit normals is kept without its z, and any other with it.
#[test]
fn a_normal_map_points_the_same_way_at_any_length() {
    let texel = |x: u32, y: u32, length: f32| {
        let normal = vec3(x as f32 - 32.0, y as f32 - 20.0, 40.0).normalize() * length;
        (normal * 127.5 + 128.0).to_array().map(|value| value as u8)
    };
    for length in [1.0, 0.6] {
        let image = Image::new(RgbImage::from_fn(64, 64, |x, y| Rgb(texel(x, y, length))));
        let material =
            Material::plastic(Vec4::ONE).with_texture(Map::Normal, TextureRef::new(image.unwrap()));
        let frame = plan(square().uvs(Per::Vertex, &UVS).material(material));
        for (x, y) in [(-0.75, 0.75), (0.0, 0.0), (0.5, -0.75)] {
            let (column, row) = ((x + 1.0) * 32.0, (1.0 - y) * 32.0);
            let expected = vec3(column as f32 - 32.0, row as f32 - 20.0, 40.0).normalize();
            assert_near(frame.get(OutputKind::Normals)[at(x, y)], expected, 0.025);
        }
    }
}
