//! NeRF's `transforms.json`, with the keys that Instant NGP and Nerfstudio added to it.

use glam::{DAffine3, DMat4};
use serde_json::{Map, Value, json};

use super::file::{Entry, Shot, check_rotation, portable};
use super::{Camera, Intrinsics, Lens};
use crate::{Error, Result};

/// The model whose focal lengths are in pixels per unit of the world.
const ORTHOGRAPHIC: &str = "ORTHOPHOTO";
const MATRIX: &str = "transform_matrix";

pub(super) fn encode(shots: &[Shot]) -> Value {
    let lenses: Vec<_> = shots.iter().map(lens_keys).collect();
    // Older readers look for the lens at the top of the file only.
    let shared = lenses.first().filter(|first| lenses.iter().all(|lens| lens == *first));
    let frames = shots.iter().zip(&lenses).map(|(shot, lens)| {
        let mut frame = if shared.is_some() { Value::Object(Map::new()) } else { lens.clone() };
        frame[MATRIX] = json!(DMat4::from(shot.camera.pose()).transpose().to_cols_array_2d());
        for (key, path) in [("file_path", &shot.picture), ("depth_file_path", &shot.depth)] {
            if let Some(path) = path {
                frame[key] = portable(path);
            }
        }
        frame
    });
    let mut document = shared.cloned().unwrap_or_default();
    document["version"] = 1.into();
    document["frames"] = frames.collect();
    document
}

fn lens_keys(shot: &Shot) -> Value {
    let Intrinsics { fx, fy, cx, cy, width, height } = shot.camera.lens().intrinsics(shot.size);
    let mut keys = json!({"fl_x": fx, "fl_y": fy, "cx": cx, "cy": cy, "w": width, "h": height});
    if shot.camera.is_orthographic() {
        keys["camera_model"] = ORTHOGRAPHIC.into();
    } else {
        keys["camera_model"] = "OPENCV".into();
        keys["camera_angle_x"] = (2.0 * libm::atan(f64::from(width) / 2.0 / fx)).into();
        keys["camera_angle_y"] = (2.0 * libm::atan(f64::from(height) / 2.0 / fy)).into();
    }
    keys
}

pub(super) fn decode(entry: &Entry, size: (u32, u32)) -> Result<Shot> {
    let size = entry.size(["w", "h"], size)?;
    let lens = match entry.get("camera_model").and_then(Value::as_str).unwrap_or("PINHOLE") {
        "OPENCV" | "PINHOLE" | "SIMPLE_PINHOLE" | "RADIAL" | "SIMPLE_RADIAL" => {
            Lens::Pinhole(intrinsics(entry, size)?)
        }
        ORTHOGRAPHIC => {
            Lens::Orthographic { height: f64::from(size.1) / intrinsics(entry, size)?.fy }
        }
        other => {
            return Err(Error::unsupported(format!("the camera model {other} is not a pinhole")));
        }
    };
    let rows = match entry.array::<12>(MATRIX) {
        Ok(top) => std::array::from_fn(|index| top.get(index).copied().unwrap_or(0.0)),
        Err(_) => entry.array::<16>(MATRIX)?,
    };
    let columns = DMat4::from_cols_array(&rows).transpose();
    let pose = DAffine3::from_mat4(columns);
    check_rotation(pose.matrix3, MATRIX)?;
    Ok(Shot::new(Camera::new(pose, lens)?, size))
}

fn intrinsics(entry: &Entry, (width, height): (u32, u32)) -> Result<Intrinsics> {
    let (half_width, half_height) = (f64::from(width) / 2.0, f64::from(height) / 2.0);
    let focal = |length, angle, half_side: f64| -> Result<_> {
        let from_angle = entry.number(angle)?.map(|angle| half_side / libm::tan(angle / 2.0));
        Ok(entry.number(length)?.or(from_angle))
    };
    let fx = focal("fl_x", "camera_angle_x", half_width)?;
    let fy = focal("fl_y", "camera_angle_y", half_height)?;
    let (fx, fy) = (fx.or(fy).zip(fy.or(fx)))
        .ok_or_else(|| Error::malformed("there is neither \"fl_x\" nor \"camera_angle_x\""))?;
    let cx = entry.number("cx")?.unwrap_or(half_width);
    let cy = entry.number("cy")?.unwrap_or(half_height);
    Ok(Intrinsics { fx, fy, cx, cy, width, height })
}
