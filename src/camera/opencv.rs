//! Cameras as the `K`, `R` and `t` that OpenCV's functions take.

use glam::{DAffine3, DMat3, DQuat, DVec3};
use serde_json::{Value, json};

use super::entry::{Entry, check_rotation, portable};
use super::{Camera, Intrinsics, Lens, Shot};
use crate::{Error, Result};

/// Between our camera axes and OpenCV's, in either direction.
const FLIP: DMat3 = DMat3::from_diagonal(DVec3::new(1.0, -1.0, -1.0));
/// Our coordinate of the pixel centre that OpenCV calls 0.
const FIRST_CENTRE: f64 = 0.5;

pub(super) fn encode(shots: &[Shot]) -> Result<Value> {
    if shots.iter().any(|shot| shot.camera.is_orthographic()) {
        return Err(Error::misuse("OpenCV has no orthographic camera: use the NeRF convention"));
    }
    let cameras = shots.iter().map(|shot| {
        let Intrinsics { fx, fy, cx, cy, width, height } = shot.camera.lens().intrinsics(shot.size);
        let view = shot.camera.world_to_camera();
        json!({
            "width": width,
            "height": height,
            "K": [[fx, 0.0, cx - FIRST_CENTRE], [0.0, fy, cy - FIRST_CENTRE], [0.0, 0.0, 1.0]],
            "R": (FLIP * view.matrix3).transpose().to_cols_array_2d(),
            "t": (FLIP * view.translation).to_array(),
            "image": shot.picture.as_deref().map(portable),
            "depth": shot.depth.as_deref().map(portable),
        })
    });
    Ok(json!({"version": 1, "cameras": cameras.collect::<Value>()}))
}

pub(super) fn decode(entry: &Entry, size: (u32, u32)) -> Result<Shot> {
    let (width, height) = entry.size(["width", "height"], size)?;
    let [fx, 0.0, cx, 0.0, fy, cy, 0.0, 0.0, 1.0] = entry.array("K")? else {
        return Err(Error::unsupported("\"K\" must be [[fx, 0, cx], [0, fy, cy], [0, 0, 1]]"));
    };
    let (cx, cy) = (cx + FIRST_CENTRE, cy + FIRST_CENTRE);
    let lens = Lens::Pinhole(Intrinsics { fx, fy, cx, cy, width, height });
    let to_world = if entry.get("R").is_none() && entry.get("rvec").is_some() {
        DMat3::from_quat(DQuat::from_scaled_axis(-DVec3::from(entry.array("rvec")?)))
    } else {
        // Rows read as columns are the transpose, which is the inverse.
        DMat3::from_cols_array(&entry.array("R")?)
    };
    check_rotation(to_world, "R")?;
    let translation = entry.array(if entry.get("tvec").is_some() { "tvec" } else { "t" })?;
    let eye = to_world * -DVec3::from(translation);
    let pose = DAffine3::from_mat3_translation(to_world * FLIP, eye);
    Ok(Shot::new(Camera::new(pose, lens)?, (width, height)))
}

#[cfg(test)]
mod tests {
    use glam::{DVec2, DVec3};
    use serde_json::Value;

    use crate::camera::{Convention, decode, encode};

    const CAMERA: &str = r#"{"cameras": [{"width": 640, "height": 480,
        "K": [[520, 0, 301.5], [0, 470, 255.25], [0, 0, 1]],
        "rvec": [[2.6], [0.4], [-0.5]], "tvec": [0.2, -0.1, 4]}]}"#;

    /// The pixels are those of OpenCV 5.1's `projectPoints`.
    #[test]
    fn points_land_where_opencv_puts_them() {
        let camera = decode(CAMERA.as_bytes(), (1, 1)).unwrap()[0].camera;
        for (point, pixel) in [
            ([0.0, 0.0, 0.0], [327.5, 243.5]),
            ([1.0, 0.5, -0.25], [476.241_658_060_564_3, 230.147_267_373_794_36]),
            ([-0.75, 1.0, 0.5], [271.244_284_108_069_3, 108.034_422_858_121_33]),
        ] {
            let ours = camera.project(DVec3::from(point), 640, 480).truncate() - 0.5;
            assert!(ours.abs_diff_eq(DVec2::from(pixel), 1e-9), "{ours}");
        }
    }

    /// The row is that of OpenCV 5.1's `Rodrigues`.
    #[test]
    fn the_saved_rotation_is_opencvs() {
        let shots = decode(CAMERA.as_bytes(), (1, 1)).unwrap();
        let saved = encode(&shots, Convention::OpenCv).unwrap();
        let saved = &serde_json::from_str::<Value>(&saved).unwrap()["cameras"][0];
        let vector = |value: &Value| DVec3::from([0, 1, 2].map(|at| value[at].as_f64().unwrap()));
        let row = DVec3::new(0.191_216_759_595_67, -0.852_039_183_625_45, -0.487_304_197_002_86);
        assert!(vector(&saved["R"][1]).abs_diff_eq(row, 1e-12));
        assert!(vector(&saved["t"]).abs_diff_eq(DVec3::new(0.2, -0.1, 4.0), 1e-12));
        assert_eq!(vector(&saved["K"][1]), DVec3::new(0.0, 470.0, 255.25));
    }
}
