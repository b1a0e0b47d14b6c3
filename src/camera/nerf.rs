//! NeRF's `transforms.json`, with the keys that Instant NGP and Nerfstudio added to it.

use glam::{DAffine3, DMat3, DMat4, DVec3};
use serde_json::{Map, Value, json};

use super::entry::{Entry, check_rotation, portable};
use super::{Camera, Intrinsics, Lens, Shot};
use crate::{Error, Result};

/// The model whose focal lengths are in pixels per unit of the world.
const ORTHOGRAPHIC: &str = "ORTHOPHOTO";
const MATRIX: &str = "transform_matrix";
/// Our own key, which marks a file whose world was turned by [`Z_UP`].
const TURNED: &str = "turned_z_up";
const Z_UP: DMat3 = DMat3::from_cols(DVec3::X, DVec3::Z, DVec3::NEG_Y);
/// The keys with which Instant NGP asks for other lenses.
const OTHER_LENSES: [&str; 5] =
    ["is_fisheye", "ftheta_p0", "latlong", "equirectangular", "orthographic"];

pub(super) fn encode(shots: &[Shot]) -> Value {
    encode_turned(shots, DMat3::IDENTITY)
}

pub(super) fn encode_synthetic(shots: &[Shot]) -> Result<Value> {
    let mut document = encode_z_up(shots)?;
    let is_plain = |shot: &Shot| {
        let Intrinsics { fx, fy, cx, cy, width, height } = shot.camera.lens().intrinsics(shot.size);
        let errors = [fx - fy, 2.0 * cx - f64::from(width), 2.0 * cy - f64::from(height)];
        errors.iter().all(|error| error.abs() < 1e-3) && lens_keys(shot) == lens_keys(&shots[0])
    };
    if !shots.iter().all(is_plain) {
        return Err(Error::misuse(
            "the synthetic NeRF convention has one centred lens with square pixels for all views",
        ));
    }
    for (index, shot) in shots.iter().enumerate() {
        let Some(path) = &shot.picture else { continue };
        if path.extension().is_none_or(|extension| extension != "png") {
            return Err(Error::misuse("the synthetic NeRF convention needs pictures named *.png"));
        }
        document["frames"][index]["file_path"] = portable(&path.with_extension(""));
    }
    Ok(document)
}

pub(super) fn encode_instant_ngp(shots: &[Shot]) -> Result<Value> {
    let mut document = encode_z_up(shots)?;
    if let Some((centre, radius)) = subject(shots) {
        let scale = 0.5 / radius;
        document["scale"] = scale.into();
        document["offset"] = json!((0.5 - Z_UP * centre * scale).to_array());
    }
    Ok(document)
}

/// The point nearest to all the cameras' axes, and half the widest view of it. `None` unless they
/// all look toward it.
fn subject(shots: &[Shot]) -> Option<(DVec3, f64)> {
    let (mut matrix, mut sum) = (DMat3::ZERO, DVec3::ZERO);
    for Shot { camera, .. } in shots {
        let axis = camera.forward();
        let across =
            DMat3::IDENTITY - DMat3::from_cols(axis * axis.x, axis * axis.y, axis * axis.z);
        matrix += across / shots.len() as f64;
        sum += across * camera.eye() / shots.len() as f64;
    }
    let centre = (matrix.determinant() > 1e-6).then(|| matrix.inverse() * sum)?;
    let radius = shots.iter().try_fold(0.0, |radius: f64, Shot { camera, size, .. }| {
        let depth = (centre - camera.eye()).dot(camera.forward());
        let side = camera.window(size.0, size.1).diagonal().abs().max_element();
        (depth > 0.0).then(|| radius.max(depth * side / 2.0))
    });
    Some((centre, radius?))
}

fn encode_z_up(shots: &[Shot]) -> Result<Value> {
    if shots.iter().any(|shot| shot.camera.is_orthographic()) {
        return Err(Error::misuse("only the plain NeRF convention has orthographic cameras"));
    }
    let mut document = encode_turned(shots, Z_UP);
    document[TURNED] = true.into();
    Ok(document)
}

fn encode_turned(shots: &[Shot], turn: DMat3) -> Value {
    let lenses: Vec<_> = shots.iter().map(lens_keys).collect();
    // Older readers look for the lens at the top of the file only.
    let shared = lenses.first().filter(|first| lenses.iter().all(|lens| lens == *first));
    let frames = shots.iter().zip(&lenses).map(|(shot, lens)| {
        let mut frame = if shared.is_some() { Value::Object(Map::new()) } else { lens.clone() };
        let pose = DAffine3::from_mat3(turn) * shot.camera.pose();
        frame[MATRIX] = json!(DMat4::from(pose).transpose().to_cols_array_2d());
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
    let is_set = |key| entry.get(key).is_some_and(|value| *value != false);
    if let Some(key) = OTHER_LENSES.into_iter().find(|&key| is_set(key)) {
        return Err(Error::unsupported(format!("a camera with \"{key}\" is not a pinhole")));
    }
    let (lens, shift) = match entry.get("camera_model").and_then(Value::as_str).unwrap_or("PINHOLE")
    {
        "OPENCV" | "PINHOLE" | "SIMPLE_PINHOLE" | "RADIAL" | "SIMPLE_RADIAL" => {
            (Lens::Pinhole(intrinsics(entry, size)?), DVec3::ZERO)
        }
        ORTHOGRAPHIC => orthographic(intrinsics(entry, size)?)?,
        other => {
            return Err(Error::unsupported(format!("the camera model {other} is not a pinhole")));
        }
    };
    let rows = match entry.array::<12>(MATRIX) {
        Ok(top) => std::array::from_fn(|index| top.get(index).copied().unwrap_or(0.0)),
        Err(_) => entry.array::<16>(MATRIX)?,
    };
    let columns = DMat4::from_cols_array(&rows).transpose();
    let mut pose = DAffine3::from_mat4(columns);
    check_rotation(pose.matrix3, MATRIX)?;
    if is_set(TURNED) {
        pose = DAffine3::from_mat3(Z_UP.transpose()) * pose;
    }
    pose.translation += Camera::new(pose, lens)?.pose().matrix3 * shift;
    Ok(Shot::new(Camera::new(pose, lens)?, size))
}

/// A centred lens, and how far to move it along its own axes so that it has the same parallel rays.
fn orthographic(intrinsics: Intrinsics) -> Result<(Lens, DVec3)> {
    /// Only a matrix can have oblong pixels, and it needs a far plane: this many views away.
    const REACH: f64 = 1024.0;
    Lens::Pinhole(intrinsics).check()?;
    let Intrinsics { fx, fy, cx, cy, width, height } = intrinsics;
    let (width, height) = (f64::from(width) / fx, f64::from(height) / fy);
    let shift = DVec3::new(width / 2.0 - cx / fx, cy / fy - height / 2.0, 0.0);
    let (right, top, far) = (width / 2.0, height / 2.0, REACH * width.max(height));
    let matrix = glam::dcamera::rh::proj::opengl::orthographic(-right, right, -top, top, 0.0, far);
    let is_square = (fx / fy - 1.0).abs() < 1e-9;
    Ok((if is_square { Lens::Orthographic { height } } else { Lens::Projection(matrix) }, shift))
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
