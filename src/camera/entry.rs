//! What the JSON of one camera has in every convention.

use std::path::Path;

use serde_json::Value;

use crate::{Error, Result};

/// One camera in a file. What it does not state, it takes from the top of the file.
pub(super) struct Entry<'a> {
    pub own: &'a Value,
    pub shared: &'a Value,
}

impl Entry<'_> {
    pub fn get(&self, key: &str) -> Option<&Value> {
        [&self.own[key], &self.shared[key]].into_iter().find(|value| !value.is_null())
    }

    pub fn number(&self, key: &str) -> Result<Option<f64>> {
        self.get(key).map(|_| self.array(key).map(|[number]| number)).transpose()
    }

    /// Exactly `N` numbers in reading order, however they are nested.
    pub fn array<const N: usize>(&self, key: &str) -> Result<[f64; N]> {
        let value =
            self.get(key).ok_or_else(|| Error::malformed(format!("\"{key}\" is missing")))?;
        let wanted = if N == 1 { "a number".into() } else { format!("{N} numbers") };
        flatten(value)
            .and_then(|numbers| numbers.try_into().ok())
            .ok_or_else(|| Error::malformed(format!("\"{key}\" must be {wanted}")))
    }

    pub fn size(&self, keys: [&str; 2], default: (u32, u32)) -> Result<(u32, u32)> {
        let side = |key, default| match self.number(key)? {
            None => Ok(default),
            Some(side) if side >= 1.0 && side == f64::from(side as u32) => Ok(side as u32),
            Some(_) => Err(Error::malformed(format!("\"{key}\" must be a whole number of pixels"))),
        };
        Ok((side(keys[0], default.0)?, side(keys[1], default.1)?))
    }

    /// The size of the camera's picture, if the file does not state one.
    pub fn picture_size(&self, folder: &Path) -> Option<(u32, u32)> {
        if self.get("w").or(self.get("width")).and(self.get("h").or(self.get("height"))).is_some() {
            return None;
        }
        let name = self.get("file_path").or(self.get("image"))?.as_str()?.replace('\\', "/");
        let paths =
            ["", ".png", ".jpg", ".jpeg", ".exr"].map(|end| folder.join(name.clone() + end));
        crate::scene::image_size(paths.iter().find(|path| path.is_file())?)
    }

    pub fn is_distorted(&self) -> bool {
        let keys = ["k1", "k2", "k3", "k4", "p1", "p2", "dist"];
        keys.iter().filter_map(|key| flatten(self.get(key)?)).flatten().any(|term| term != 0.0)
    }
}

fn flatten(value: &Value) -> Option<Vec<f64>> {
    match value {
        Value::Array(items) => {
            Some(items.iter().map(flatten).collect::<Option<Vec<_>>>()?.concat())
        }
        _ => Some(vec![value.as_f64()?]),
    }
}

/// A path with forward slashes, which every system reads.
pub(super) fn portable(path: &Path) -> Value {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/").into()
}

/// Refuses a matrix that mirrors or shears, which usually means that an axis convention is wrong.
pub(super) fn check_rotation(matrix: glam::DMat3, key: &str) -> Result<()> {
    let axes = [matrix.x_axis, matrix.y_axis, matrix.z_axis].map(glam::DVec3::normalize_or_zero);
    if axes[0].cross(axes[1]).dot(axes[2]) > 0.9999 {
        return Ok(());
    }
    Err(Error::malformed(format!("\"{key}\" is not a rotation: it mirrors, shears or is singular")))
}
