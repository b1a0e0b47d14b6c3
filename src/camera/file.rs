//! Lists of cameras as JSON files, in the conventions that vision tools use.

use std::path::Path;

use serde_json::Value;

use super::entry::Entry;
use super::{Shot, nerf, opencv};
use crate::{Error, Result};

/// The convention of a file of cameras.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Convention {
    /// NeRF's `transforms.json`: camera-to-world matrices, the camera looking down −Z with +Y up,
    /// and the first pixel's centre at (0.5, 0.5).
    #[default]
    Nerf,
    /// OpenCV's `K`, `R` and `t`: world to camera, the camera looking down +Z with +Y down, and
    /// the first pixel's centre at (0, 0).
    OpenCv,
    /// [`Nerf`](Self::Nerf) for the first NeRF program and others that read its synthetic scenes.
    /// They add `.png` to each name, take +Z for up, and know only one centred lens.
    NerfSynthetic,
    /// [`Nerf`](Self::Nerf) for Instant NGP: +Z is up, and `scale` and `offset` bring what the
    /// cameras look at into its unit cube.
    InstantNgp,
}

impl Shot {
    /// Reads a file of cameras, as [`decode`] does. A camera that states no size takes that of its
    /// picture, if the picture exists, and otherwise `size`.
    ///
    /// # Errors
    /// The file cannot be read, or `decode` refuses it.
    pub fn read_all(path: impl AsRef<Path>, size: (u32, u32)) -> Result<Vec<Self>> {
        let path = path.as_ref();
        let read = || decode_beside(&std::fs::read(path)?, path.parent(), size);
        read().map_err(|error| error.in_file(path))
    }
}

/// Writes shots as JSON.
///
/// # Errors
/// The convention cannot describe a camera or name its picture. Only [`Convention::Nerf`] has
/// orthographic cameras, and none has projection matrices.
pub fn encode(shots: &[Shot], convention: Convention) -> Result<String> {
    if shots.iter().any(|shot| matches!(shot.camera.lens(), super::Lens::Projection(_))) {
        return Err(Error::unsupported("a camera file cannot hold a projection matrix"));
    }
    let document = match convention {
        Convention::Nerf => nerf::encode(shots),
        Convention::NerfSynthetic => nerf::encode_synthetic(shots)?,
        Convention::InstantNgp => nerf::encode_instant_ngp(shots)?,
        Convention::OpenCv => opencv::encode(shots)?,
    };
    Ok(format!("{document:#}\n"))
}

/// Reads the JSON of any [`Convention`]. `size` serves cameras that do not state their own.
///
/// # Errors
/// The JSON is in no convention, holds no camera or holds an impossible one.
pub fn decode(json: &[u8], size: (u32, u32)) -> Result<Vec<Shot>> {
    decode_beside(json, None, size)
}

/// `folder` is where the pictures are that the file names.
fn decode_beside(json: &[u8], folder: Option<&Path>, size: (u32, u32)) -> Result<Vec<Shot>> {
    let (text, ..) = encoding_rs::UTF_8.decode(json);
    let document: Value = serde_json::from_str(&text).map_err(Error::malformed)?;
    if let Some(version) = document.get("version").filter(|version| version.as_f64() > Some(1.0)) {
        return Err(Error::unsupported(format!(
            "version {version} is newer than this program's 1"
        )));
    }
    let (list, decode): (_, fn(&Entry, _) -> _) = match document.get("frames") {
        Some(_) => ("frames", nerf::decode),
        None => ("cameras", opencv::decode),
    };
    let entries = document[list].as_array().filter(|entries| !entries.is_empty());
    let entries = entries.ok_or_else(|| {
        Error::malformed("it lists neither \"frames\" (NeRF) nor \"cameras\" (OpenCV)")
    })?;
    let entries = entries.iter().map(|own| Entry { own, shared: &document });
    if entries.clone().any(|entry| entry.is_distorted()) {
        log::warn!("the cameras' lens distortion is ignored: the pictures are undistorted");
    }
    let shots = entries.enumerate().map(|(index, entry)| {
        let size = folder.and_then(|folder| entry.picture_size(folder)).unwrap_or(size);
        decode(&entry, size).map_err(|error| error.at(format!("{list}[{index}]")))
    });
    shots.collect()
}

#[cfg(test)]
mod tests {
    use glam::DVec3;

    use super::*;
    use crate::camera::{Camera, Intrinsics, Lens};

    fn shot(lens: Lens) -> Shot {
        Shot::new(Camera::look_at(DVec3::new(1.0, 2.0, 3.0), DVec3::X, lens).unwrap(), (640, 480))
    }

    #[test]
    fn saved_cameras_project_as_before() {
        let pinhole =
            Intrinsics { fx: 250.0, fy: 210.0, cx: 150.0, cy: 130.0, width: 320, height: 240 };
        let shots =
            [Lens::default(), Lens::Pinhole(pinhole), Lens::Orthographic { height: 2.0 }].map(shot);
        for (convention, shots) in [
            (Convention::Nerf, &shots[..]),
            (Convention::OpenCv, &shots[..2]),
            (Convention::InstantNgp, &shots[..2]),
            (Convention::NerfSynthetic, &shots[..1]),
        ] {
            let again = decode(encode(shots, convention).unwrap().as_bytes(), (1, 1)).unwrap();
            assert_eq!(again.len(), shots.len());
            for (before, after) in shots.iter().zip(again) {
                let pixel = |shot: &Shot| shot.camera.project(DVec3::splat(0.3), 640, 480);
                assert!(pixel(before).abs_diff_eq(pixel(&after), 1e-9), "{convention:?}");
                assert_eq!(after.size, (640, 480));
            }
        }
        assert!(encode(&shots, Convention::OpenCv).is_err());
    }

    #[test]
    fn the_first_nerf_files_state_only_a_horizontal_angle() {
        let json = "\u{feff}{\"camera_angle_x\": 1.5707963267948966, \"frames\": [
            {\"transform_matrix\": [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 2], [0, 0, 0, 1]]}]}";
        let camera = decode(json.as_bytes(), (200, 100)).unwrap()[0].camera;
        let pixel = camera.project(DVec3::new(2.0, 1.0, 0.0), 200, 100);
        assert!(pixel.abs_diff_eq(DVec3::new(200.0, 0.0, 2.0), 1e-9), "{pixel}");
    }

    const AT_Z_4: &str = r#""transform_matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 4]"#;

    #[test]
    fn an_orthographic_camera_keeps_its_focal_lengths_and_centre() {
        for fl_x in [30.0, 12.0] {
            let lens = format!(r#""fl_x": {fl_x}, "fl_y": 30, "cx": 10, "cy": 45"#);
            let json =
                format!(r#"{{"camera_model": "ORTHOPHOTO", {lens}, "frames": [{{{AT_Z_4}}}]}}"#);
            let camera = decode(json.as_bytes(), (80, 60)).unwrap()[0].camera;
            let pixel = camera.project(DVec3::new(2.0, 1.0, 1.0), 80, 60);
            assert!(pixel.abs_diff_eq(DVec3::new(10.0 + 2.0 * fl_x, 15.0, 3.0), 1e-9), "{pixel}");
        }
    }

    #[test]
    fn a_camera_with_no_size_takes_that_of_its_picture() {
        let folder = tempfile::tempdir().unwrap();
        image::RgbImage::new(7, 5).save(folder.path().join("r_0.png")).unwrap();
        let frames = ["./r_0", "r_0.png", "lost"]
            .map(|name| format!(r#"{{"file_path": "{name}", {AT_Z_4}}}"#));
        let path = folder.path().join("transforms.json");
        std::fs::write(
            &path,
            format!(r#"{{"camera_angle_x": 1, "frames": [{}]}}"#, frames.join(",")),
        )
        .unwrap();
        let sizes = Shot::read_all(&path, (9, 9)).unwrap().into_iter().map(|shot| shot.size);
        assert!(sizes.eq([(7, 5), (7, 5), (9, 9)]));
    }

    #[test]
    fn the_first_nerf_gets_names_without_png_and_a_world_with_z_up() {
        let named = |name: &str| [Shot { picture: Some(name.into()), ..shot(Lens::default()) }];
        let saved = encode(&named("train/0.5.png"), Convention::NerfSynthetic).unwrap();
        let frame = &serde_json::from_str::<Value>(&saved).unwrap()["frames"][0];
        assert_eq!(frame["file_path"], "train/0.5");
        assert_eq!([0, 1, 2].map(|row| &frame["transform_matrix"][row][3]), [1.0, -3.0, 2.0]);
        assert!(encode(&named("0.jpg"), Convention::NerfSynthetic).is_err());
        let zoom = [0.5, 0.6].map(|vertical_angle| shot(Lens::Perspective { vertical_angle }));
        assert!(encode(&zoom, Convention::NerfSynthetic).is_err());
    }

    #[test]
    fn instant_ngp_finds_the_subject_in_its_unit_cube() {
        let (target, lens) =
            (DVec3::new(50.0, 20.0, -10.0), Lens::Perspective { vertical_angle: 1.0 });
        let first = Camera::look_at(target + DVec3::new(0.0, 60.0, 80.0), target, lens).unwrap();
        let shots: Vec<_> = first.turntable(target, 5).map(|c| Shot::new(c, (64, 64))).collect();
        let saved: Value =
            serde_json::from_str(&encode(&shots, Convention::InstantNgp).unwrap()).unwrap();
        let offset = DVec3::from([0, 1, 2].map(|at| saved["offset"][at].as_f64().unwrap()));
        let scale = saved["scale"].as_f64().unwrap();
        assert!(
            (DVec3::new(50.0, 10.0, 20.0) * scale + offset).abs_diff_eq(DVec3::splat(0.5), 1e-9)
        );
        assert!((100.0 * 0.5_f64.tan() * scale - 0.5).abs() < 1e-9);
    }

    #[test]
    fn mistakes_are_named() {
        let k = r#""K": [9, 0, 4, 0, 9, 4, 0, 0, 1], "t": [0, 0, 1]"#;
        for (json, message) in [
            ("[]".into(), "neither"),
            (r#"{"version": 2, "cameras": [{}]}"#.into(), "version 2"),
            (r#"{"frames": [{"fl_x": 9}]}"#.into(), "frames[0]: \"transform_matrix\" is missing"),
            (r#"{"camera_model": "OPENCV_FISHEYE", "frames": [{}]}"#.into(), "OPENCV_FISHEYE"),
            (r#"{"is_fisheye": true, "frames": [{}]}"#.into(), "is_fisheye"),
            (format!(r#"{{"cameras": [{{{k}, "R": [1, 0, 0]}}]}}"#), "\"R\" must be 9 numbers"),
            (format!(r#"{{"cameras": [{{{k}, "R": [1, 0, 0, 0, 1, 0, 0, 0, -1]}}]}}"#), "mirrors"),
        ] {
            let error = decode(json.as_bytes(), (8, 8)).unwrap_err().to_string();
            assert!(error.contains(message), "{error}");
        }
    }
}
