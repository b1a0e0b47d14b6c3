use std::fs;

use glam::{Vec2, Vec3};
use image::{ImageFormat, Rgb, Rgb32FImage, RgbImage, Rgba, Rgba32FImage, imageops};
use tempfile::TempDir;

use super::*;
use crate::environment::image::FACES;
use crate::pool::Pool;

const SIDE: u32 = 32;
const NAMES: &str = "right.png left.png top.png bottom.png front.png back.png";

/// A seamless sky whose colour is its direction.
fn faces() -> [DynamicImage; 6] {
    FACES.map(|face| {
        let color = |x, y| {
            let uv = (Vec2::new(x as f32, y as f32) + 0.5) / SIDE as f32;
            let direction: Vec3 = face.direction(uv).normalize();
            Rgb((direction * 127.0 + 128.0).to_array().map(|channel| channel as u8))
        };
        RgbImage::from_fn(SIDE, SIDE, color).into()
    })
}

fn expected() -> SkyImage {
    SkyImage(Projection::Cube(Box::new(faces())))
}

fn save(faces: &[DynamicImage], names: &str, folder: &TempDir) {
    for (face, name) in faces.iter().zip(names.split(' ')) {
        face.save(folder.path().join(name)).unwrap();
    }
}

fn from_path(path: impl AsRef<Path>) -> Result<SkyImage> {
    Loader::new(&Pool::new(2).unwrap()).sky(path)
}

fn from_faces(faces: &[DynamicImage], names: &str) -> Result<SkyImage> {
    let folder = TempDir::new().unwrap();
    save(faces, names, &folder);
    from_path(&folder)
}

fn from_bytes(bytes: &[u8]) -> Result<SkyImage> {
    Loader::new(&Pool::new(1).unwrap()).sky_from_bytes(bytes, "sky")
}

fn encoded(picture: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    picture.into().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

#[test]
fn faces_are_found_under_their_usual_names() {
    for names in [
        NAMES,
        "Right.PNG Left.bmp Up.png Down.png Front.png Back.png",
        "px.png nx.png py.png ny.png pz.png nz.png",
        "onyx_px_1k.png onyx_nx_1k.png onyx_py_1k.png onyx_ny_1k.png onyx_pz_1k.png onyx_nz_1k.png",
        "pos-x.png neg-x.png pos-y.png neg-y.png pos-z.png neg-z.png",
        "+X.png -X.png +Y.png -Y.png +Z.png -Z.png",
        "loft_rt.tga loft_lf.tga loft_up.tga loft_dn.tga loft_ft.tga loft_bk.tga",
        "0_right.png 1_left.png 2_top.png 3_bottom.png 4_front.png 5_back.png",
    ] {
        assert!(from_faces(&faces(), names).unwrap() == expected(), "{names}");
    }
}

#[test]
fn swapped_and_turned_faces_are_put_right() {
    let mut faces = faces();
    faces.swap(4, 5);
    assert!(from_faces(&faces, NAMES).unwrap() == expected());
    (faces[2], faces[3]) = (faces[2].rotate90(), faces[3].rotate270());
    assert!(from_faces(&faces, NAMES).unwrap() == expected());
}

#[test]
fn faces_that_never_meet_stay_as_named() {
    let faces: [DynamicImage; 6] = std::array::from_fn(|face| {
        let color = |x: u32, y: u32| Rgb([face as u8 * 50, x as u8 * 8, (x * y) as u8]);
        RgbImage::from_fn(SIDE, SIDE, color).into()
    });
    assert!(from_faces(&faces, NAMES).unwrap().0 == Projection::Cube(Box::new(faces)));
}

#[test]
fn a_small_face_is_enlarged() {
    let mut faces = faces();
    faces[3] = RgbImage::from_pixel(1, 1, Rgb([9; 3])).into();
    let sky = from_faces(&faces, NAMES).unwrap();
    faces[3] = RgbImage::from_pixel(SIDE, SIDE, Rgb([9; 3])).into();
    assert!(sky.0 == Projection::Cube(Box::new(faces)));
}

#[test]
fn one_face_picks_its_cube_out_of_several() {
    let folder = TempDir::new().unwrap();
    save(&faces(), NAMES, &folder);
    save(&faces().map(|face| face.grayscale()), &NAMES.replace('.', "_night."), &folder);
    assert!(from_path(&folder).unwrap_err().to_string().contains("several skyboxes"));
    assert!(from_path(folder.path().join("top.png")).unwrap() == expected());
}

#[test]
fn a_faulty_face_is_named() {
    let message = |faces: &[_]| from_faces(faces, NAMES).unwrap_err().to_string();
    let mut faces = faces();
    assert!(message(&faces[..5]).ends_with("no face named back"));
    faces[1] = DynamicImage::new_rgb8(4, 2);
    assert!(message(&faces).contains("left.png: a face must be square"));

    let folder = TempDir::new().unwrap();
    save(&faces, NAMES, &folder);
    fs::write(folder.path().join("right.png"), "").unwrap();
    assert!(from_path(&folder).unwrap_err().to_string().ends_with("right.png: the file is empty"));
}

#[test]
fn crosses_and_strips_fold_into_the_same_cube() {
    // The digits are faces, and the last is upside down in a vertical cross.
    for rows in [".2.. 1405 .3..", ".2. 140 .3. .6.", "012345", "0 1 2 3 4 5"] {
        let rows: Vec<_> = rows.split(' ').collect();
        let pictures = [&faces()[..], &[faces()[5].rotate180()]].concat();
        let mut net = DynamicImage::new_rgb8(rows[0].len() as u32 * SIDE, rows.len() as u32 * SIDE);
        for (row, y) in rows.iter().zip(0..) {
            for (cell, x) in row.chars().zip(0..) {
                let Some(face) = cell.to_digit(10) else { continue };
                let side = i64::from(SIDE);
                imageops::replace(&mut net, &pictures[face as usize], x * side, y * side);
            }
        }
        assert!(from_bytes(&encoded(net, ImageFormat::Png)).unwrap() == expected(), "{rows:?}");
    }
}

#[test]
fn radiance_keeps_its_sun_under_either_signature() {
    let sun = Rgb32FImage::from_pixel(8, 4, Rgb([1_048_576.0, 524_288.0, 0.0]));
    let bytes = encoded(sun.clone(), ImageFormat::Hdr);
    let renamed = [b"#?RGBE", &bytes["#?RADIANCE".len()..]].concat();
    for bytes in [bytes, renamed] {
        assert_eq!(from_bytes(&bytes).unwrap().0, Projection::Panorama(sun.clone().into()));
    }
    let promise = from_bytes(b"#?RADIANCE\n\n-Y 8000 +X 16000\n\x02\x02").unwrap_err();
    assert!(promise.to_string().contains("too short"));
}

#[test]
fn openexr_comes_out_finite_and_not_negative() {
    let pixels = [[f32::INFINITY, f32::NAN, -3.0, 1.0], [2e5, f32::MAX, 0.5, 1.0]];
    let wild = Rgba32FImage::from_fn(2, 1, |x, _| Rgba(pixels[x as usize]));
    let tame = Rgb32FImage::from_vec(2, 1, vec![HALF_MAX, 0.0, 0.0, 2e5, BRIGHTEST, 0.5]).unwrap();
    let sky = from_bytes(&encoded(wild, ImageFormat::OpenExr)).unwrap();
    assert_eq!(sky.0, Projection::Panorama(tame.into()));
}
