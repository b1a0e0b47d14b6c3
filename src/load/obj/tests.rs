//! Materials. The geometry is tested from outside.

use std::fs;

use glam::{Vec2, Vec3, Vec4};
use image::{DynamicImage, GrayImage, Luma, Rgb, Rgb32FImage, RgbImage, Rgba, Rgba32FImage};

use crate::load::Loader;
use crate::pool::Pool;
use crate::scene::{AlphaMode, Map, Material, Scene};
use crate::texture::{Sampler, Wrap};

fn scene_with(statements: &str, images: &[(&str, DynamicImage)]) -> Scene {
    let model = "v 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl paint\nf 1 2 3\n";
    load(model, &format!("newmtl paint\n{statements}"), images)
}

fn load(model: &str, library: &str, images: &[(&str, DynamicImage)]) -> Scene {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("m.mtl"), library).unwrap();
    images.iter().for_each(|(name, image)| image.save(folder.path().join(name)).unwrap());
    let pool = Pool::new(1).unwrap();
    Loader::new(&pool).folder(folder.path()).model_from_bytes(model.as_bytes(), "m.obj").unwrap()
}

fn material(statements: &str) -> Material<usize> {
    scene_with(statements, &[]).materials.remove(0)
}

fn plain(color: [u8; 3]) -> DynamicImage {
    RgbImage::from_pixel(2, 2, Rgb(color)).into()
}

#[test]
fn phong_values_become_metallic_roughness() {
    let paint = material("Kd 1 0.2 0\nKs 0.5 0.5 0.5\nNs 30\nNi 1\nillum 2");
    assert!(paint.base_color.abs_diff_eq(Vec4::new(1.0, 0.033, 0.0, 1.0), 1e-3));
    assert_eq!((paint.metallic, paint.roughness, paint.ior), (0.0, 0.5, 1.5));
    assert!(material("Ks 0 0 0\nNs 900").roughness > 0.8);
    let gold = material("Kd 0 0 0\nKs 1 1 0\nNs 900");
    assert_eq!((gold.metallic, gold.base_color), (1.0, Vec4::new(1.0, 1.0, 0.0, 1.0)));
}

#[test]
fn pbr_keywords_win() {
    let paint = material("Ns 900\nPr 0.7\nPm 0.25\nPc 1\nPcr 0.5\nPs 0.5\naniso 0.5\nKe 4 2 0");
    assert_eq!((paint.roughness, paint.metallic), (0.7, 0.25));
    assert_eq!(paint.emissive, Vec3::new(4.0, 2.0, 0.0));
    assert_eq!(paint.clearcoat_roughness, 0.5);
    assert_eq!(paint.sheen_color, Vec3::splat(0.5));
    assert_eq!(paint.anisotropy, 0.5);
}

#[test]
fn opacity_is_d_or_else_tr_and_never_nothing() {
    for (statements, opacity) in
        [("d 0.75\nTr 0.5", 0.75), ("Tr 0.5\nd 0.75", 0.75), ("Tr 0.75", 0.25), ("Tr 1", 1.0)]
    {
        let paint = material(statements);
        assert_eq!(paint.base_color.w, opacity, "{statements}");
        assert_eq!(paint.alpha_mode == AlphaMode::Blend, opacity < 1.0);
    }
}

#[test]
fn options_surround_a_name_with_spaces() {
    let statements = "Kd 0 0 0\nmap_Kd -s 2 4 -mm 0 1 -o 0.5 0.25 0 old 1.png -clamp on # wood";
    let scene = scene_with(statements, &[("old 1.png", plain([9; 3]))]);
    assert_eq!(scene.materials[0].base_color, Vec4::ONE);
    let texture = scene.materials[0].textures[&Map::BaseColor];
    assert_eq!(texture.sampler, Sampler::TRILINEAR.wrap(Wrap::Edge, Wrap::Edge));
    // The file's (1, 0) becomes (2.5, 0.25), and both are stored from the top.
    assert_eq!(texture.transform.transform_point2(Vec2::ONE), Vec2::new(2.5, 0.75));
}

#[test]
fn a_missing_texture_leaves_a_visible_colour() {
    let scene = scene_with("Kd 0 0 0\nmap_Kd lost.png\nmap_d lost.png", &[]);
    assert_eq!(scene.warnings.len(), 1);
    assert!(scene.materials[0].base_color.min_element() > 0.2);
}

#[test]
fn an_opacity_map_is_read_from_its_grey() {
    let mask = GrayImage::from_fn(2, 1, |x, _| Luma([255 * x as u8]));
    let scene = scene_with(
        "map_Kd a.png\nmap_d b.png",
        &[("a.png", plain([1, 2, 3])), ("b.png", mask.into())],
    );
    assert_eq!(scene.materials[0].alpha_mode, AlphaMode::Mask(0.5));
    let alpha = scene.materials[0].textures[&Map::Alpha];
    assert_eq!(scene.images[alpha.image].pixels().as_bytes(), [0, 255]);
    assert_eq!(alpha.channel, Some(1));
}

#[test]
fn roughness_and_metal_maps_replace_their_factors() {
    let images = [("r.png", plain([40; 3])), ("m.png", plain([200; 3]))];
    let scene = scene_with("map_Pr r.png\nmap_Pm m.png", &images);
    assert_eq!((scene.materials[0].roughness, scene.materials[0].metallic), (1.0, 1.0));
    let image = |map| scene.images[scene.materials[0].textures[&map].image].pixels();
    assert_eq!([Map::Roughness, Map::Metallic].map(|map| image(map).as_bytes()[0]), [40, 200]);
}

#[test]
fn a_bump_map_holds_normals_or_heights() {
    let normals = plain([128, 128, 255]);
    assert_eq!(
        scene_with("bump n.png", &[("n.png", normals.clone())]).images[0].pixels(),
        &normals
    );

    // The ground rises to the right and down the image, so it faces left and up.
    let heights =
        GrayImage::from_fn(64, 64, |x, y| Luma([if x + y > 42 { 255 } else { 0 }])).into();
    let scene = scene_with("map_Bump -bm 2 h.png", &[("h.png", heights)]);
    let Rgb([right, up, out]) = scene.images[0].pixels().to_rgb8()[(21, 21)];
    assert!(right < 120 && up > 135 && out > 250, "{right} {up} {out}");
    assert_eq!(scene.materials[0].normal_scale, 2.0);
}

const BLENDER: &str = "# Blender 4.2.1 LTS MTL File: 'jug.blend'\n# www.blender.org\n";
const MESHLAB: &str = "#\n# Wavefront material file\n# Converted by Meshlab Group\n#\n";

fn written_by(header: &str, statements: &str, images: &[(&str, DynamicImage)]) -> Material<usize> {
    let model = "v 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl paint\nf 1 2 3\n";
    load(model, &format!("{header}newmtl paint\n{statements}"), images).materials.remove(0)
}

#[test]
fn blenders_statements_are_the_inputs_of_its_principled_shader() {
    for header in [BLENDER, "# Blender MTL File: 'None'\n# Material Count: 1\n"] {
        let brass = "Ns 562.5\nKa 0.75 0.75 0.75\nKd 0.5 0.2 0.1\nKs 0.5 0.5 0.5\nillum 3";
        let brass = written_by(header, brass, &[]);
        assert_eq!(brass.base_color, Vec4::new(0.5, 0.2, 0.1, 1.0));
        assert_eq!((brass.metallic, brass.roughness, brass.specular), (0.75, 0.25, 1.0));
    }
    let lacquer = written_by(BLENDER, "Ns 1000\nKa 1 1 1\nKd 0 0 0\nKs 1 1 1\nillum 2", &[]);
    assert_eq!((lacquer.metallic, lacquer.roughness), (0.0, 0.0));
    assert_eq!((lacquer.base_color, lacquer.specular_color), (Vec4::W, Vec3::splat(2.0)));
    assert_eq!(written_by(BLENDER, "Pr 0\nTf 1 1 1", &[]).transmission, 1.0);
}

#[test]
fn the_maps_of_highlights_mean_what_their_writer_meant() {
    let images = [("a.png", plain([40; 3]))];
    let statements = "Ns 30\nmap_Ns a.png\nmap_Ks a.png\nmap_refl a.png";
    let blender = written_by(BLENDER, statements, &images);
    assert!(blender.textures.keys().eq(&[Map::Roughness, Map::Metallic, Map::Specular]));
    assert_eq!((blender.roughness, blender.metallic, blender.glossiness), (1.0, 1.0, None));
    let classic = written_by("", statements, &images);
    assert!(classic.textures.keys().eq(&[Map::Roughness, Map::SpecularColor]));
    assert_eq!((classic.metallic, classic.glossiness), (0.0, Some(0.5)));
}

#[test]
fn meshlabs_black_is_no_metal() {
    for (header, exponent) in [(MESHLAB, 50), ("", 0)] {
        let black = written_by(header, &format!("Kd 0 0 0\nKs 1 1 1\nNs {exponent}"), &[]);
        assert_eq!((black.base_color, black.metallic), (Vec4::W, 0.0));
    }
}

#[test]
fn vertex_colours_are_not_darkened_by_what_is_written_beside_them() {
    let model = "v 0 0 0 1 0 0\nv 1 0 0 1 0 0\nv 0 1 0 1 0 0\nv 0 0 1\nv 1 0 1\nv 0 1 1\nvt 0 0\n\
                 usemtl paint\no red\nf 1/1 2/1 3/1\no bare\nf 4 5 6\n";
    let shown = |header: &str, statements: &str| {
        let library = format!("{header}newmtl paint\n{statements}");
        let scene = load(model, &library, &[("a.png", plain([9; 3]))]);
        [0, 1].map(|index| {
            let color = scene.primitives[index].colors.first().map_or(Vec4::ONE, |&c| c.into());
            (color * scene.materials[0].base_color).truncate()
        })
    };
    assert_eq!(shown(BLENDER, "Kd 0.8 0.8 0.8"), [Vec3::X, Vec3::splat(0.8)]);
    assert_eq!(shown(MESHLAB, "Kd 0 1 0"), [Vec3::X, Vec3::Y]);
    assert_eq!(shown("", "Kd 1 1 1\nmap_Kd a.png"), [Vec3::ONE; 2]);
    assert_eq!(shown("", "Kd 1 1 1\nmap_Kd lost.png")[0], Vec3::X);
}

#[test]
fn float_textures_are_linear_and_tiff_is_read() {
    let first = |statement: &str, name: &str, image: DynamicImage| {
        let scene = scene_with(&format!("{statement} {name}"), &[(name, image)]);
        scene.images[0].pixels().to_rgba8()[(0, 0)].0
    };
    let light = || Rgb32FImage::from_pixel(2, 2, Rgb([0.216, 0.0, 7.0])).into();
    assert_eq!(first("map_Kd", "a.exr", light()), [128, 0, 255, 255]);
    assert_eq!(first("map_Pr", "a.exr", light()), [55, 0, 255, 255]);
    let premultiplied = Rgba32FImage::from_pixel(2, 2, Rgba([0.108, 0.5, 0.0, 0.5]));
    assert_eq!(first("map_Kd", "a.exr", premultiplied.into()), [128, 255, 0, 128]);
    assert_eq!(first("map_Kd", "a.tif", plain([1, 2, 3]).into_rgb16().into()), [1, 2, 3, 255]);
}
