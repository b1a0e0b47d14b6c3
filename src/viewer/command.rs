//! Writes a view as the `rastile render` command that draws it, for a POSIX shell.

use std::ffi::OsStr;
use std::fmt::{Display, Write};
use std::path::Path;

use glam::DVec3;

use super::navigation::Eye;
use super::render::Request;
use crate::batch::{DefaultMaterial, Sky};
use crate::camera::{Lens, Orbit};
use crate::renderer::text::{degrees, hex, rounded};
use crate::renderer::{SettingKind, Settings};

/// Where the things in a request came from.
pub(super) struct Origins<'a> {
    pub sky: Option<&'a Sky>,
    pub scene: Option<&'a str>,
    pub material: DefaultMaterial,
    pub background: Option<&'a Path>,
}

pub(super) fn render_command(request: &Request, origins: &Origins) -> String {
    let mut command = Command("rastile render".into());
    let (paths, material) = (&request.posing.subject.0.paths, origins.material);
    paths.iter().for_each(|path| command.word(quoted(path)));
    match paths.len() {
        0 => command.word("--embedded"),
        1 => {}
        _ => command.word("--together"),
    }
    command.option("scene", origins.scene.filter(|_| !paths.is_empty()).map(shell_word));
    command.option("up", request.posing.subject.0.up.map(name));
    command.word("-o view.png");
    command.value("size", format!("{}x{}", request.size[0], request.size[1]));
    match origins.sky {
        Some(Sky::Path(path)) => command.value("skybox", quoted(path)),
        Some(Sky::Studio) | None => {}
        Some(embedded) => command.value("skybox", name(embedded)),
    }
    match request.eye {
        Eye::Orbit(orbit) => command.orbit(&orbit),
        Eye::Own(index) => command.value("camera", index),
    }
    if let Some(moment) = request.posing.moment {
        command.value("animation", moment.animation);
        command.value("time", rounded(moment.seconds, 4));
    }
    command.option("variant", request.posing.variant);
    command.option("color", material.color.map(|color| format!("'{}'", hex(color))));
    command.option("metallic", material.metallic);
    command.option("roughness", material.roughness);
    let (settings, supersample) = request.at_rest();
    command.settings(&settings);
    command.option("supersample", Some(supersample).filter(|&factor| factor > 1));
    let photograph = request.settings.background_image.as_ref().and(origins.background);
    command.option("background", photograph.map(quoted));
    command.0
}

struct Command(String);

impl Command {
    fn word(&mut self, word: impl Display) {
        // Writing to a string cannot fail.
        let _ = write!(self.0, " {word}");
    }

    fn value(&mut self, flag: &str, value: impl Display) {
        self.word(format_args!("--{flag} {value}"));
    }

    fn option(&mut self, flag: &str, value: Option<impl Display>) {
        if let Some(value) = value {
            self.value(flag, value);
        }
    }

    fn orbit(&mut self, orbit: &Orbit) {
        // A millionth of the distance is far less than a pixel.
        let decimals = (6.0 - orbit.distance.log10()).clamp(0.0, 60.0) as usize;
        let point = |point: DVec3| point.to_array().map(|x| rounded(x, decimals)).join(",");
        self.value("eye", point(orbit.camera().eye()));
        self.value("target", point(orbit.target));
        match orbit.lens {
            Lens::Perspective { vertical_angle } => self.value("fov", degrees(vertical_angle)),
            Lens::Orthographic { height } => self.value("ortho-height", height as f32),
            // Nothing opens the viewer with such a lens.
            Lens::Pinhole(_) | Lens::Projection(_) => {}
        }
    }

    /// Leaves out whatever has its default value.
    fn settings(&mut self, settings: &Settings) {
        let defaults = Settings::default();
        for setting in Settings::all() {
            let values = setting.values(settings);
            if values == setting.values(&defaults) {
                continue;
            }
            for value in values {
                match setting.kind() {
                    SettingKind::Switch => self.word(format_args!("--{}", setting.flag())),
                    // In a shell, `#` starts a comment.
                    _ if value.starts_with('#') => self.value(setting.flag(), format!("'{value}'")),
                    _ => self.value(setting.flag(), value),
                }
            }
        }
    }
}

/// The flags' words are the variants' names in lower case.
fn name(variant: impl std::fmt::Debug) -> String {
    format!("{variant:?}").to_lowercase()
}

/// An absolute path works from any folder, and cannot be taken for a flag or an embedded sky.
fn quoted(path: &Path) -> String {
    shell_word(std::path::absolute(path).unwrap_or_else(|_| path.to_owned()))
}

fn shell_word(word: impl AsRef<OsStr>) -> String {
    match word.as_ref().to_str().filter(|text| !text.contains(char::is_control)) {
        // Quoting fails only for a NUL, which is a control character.
        Some(text) => shlex::try_quote(text).unwrap_or_default().into_owned(),
        // In these quotes the shell undoes the escapes, so the terminal sees no such byte.
        None => format!("$'{}'", word.as_ref().as_encoded_bytes().escape_ascii()),
    }
}
