//! Writes a view as the `rastile render` command that draws it, for a POSIX shell.

use std::fmt::{Display, Write};
use std::path::Path;

use glam::{DVec3, Vec3};

use super::navigation::Eye;
use super::render::Request;
use crate::batch::Sky;
use crate::camera::{Lens, Orbit};
use crate::load::Up;
use crate::renderer::{Background, Light, Settings};

/// Where the things in a request came from.
pub(super) struct Origins<'a> {
    pub model: Option<&'a Path>,
    pub sky: Option<&'a Sky>,
    pub up: Option<Up>,
}

pub(super) fn render_command(request: &Request, origins: &Origins) -> String {
    let mut command = Command("rastile render".into());
    if let Some(path) = origins.model {
        command.word(quoted(path));
        command.option("up", origins.up.map(name));
    } else {
        command.word("--embedded");
    }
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
    command.settings(&request.settings);
    request.settings.lights.iter().for_each(|light| command.light(light));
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
        let values = |settings: &Settings| {
            let background = match settings.background {
                Background::Color([r, g, b]) => format!("'#{r:02x}{g:02x}{b:02x}'"),
                other => name(other),
            };
            [
                ("shading", name(settings.shading)),
                ("background", background),
                ("tonemap", name(settings.tone_map)),
                ("exposure", settings.exposure.to_string()),
                ("aa", name(settings.antialiasing)),
                ("sky-rotation", degrees(settings.sky_rotation.into())),
                ("sky-blur", settings.sky_blur.to_string()),
                ("ambient", power(settings.ambient)),
                ("anisotropy", settings.anisotropy.to_string()),
            ]
        };
        for ((flag, value), (_, default)) in
            values(settings).into_iter().zip(values(&Settings::default()))
        {
            self.option(flag, (value != default).then_some(value));
        }
        self.option("point-size", settings.point_size);
        let switches = [
            ("--shadows", settings.shadows),
            ("--floor", settings.floor),
            ("--ao", settings.ambient_occlusion),
            ("--wireframe", settings.wireframe),
            ("--axes", settings.axes),
            ("--light-markers", settings.light_markers),
            ("--no-sky-light", !settings.image_light),
            ("--no-mipmaps", !settings.mipmaps),
            ("--no-culling", !settings.culling),
            ("--no-depth-test", !settings.depth_test),
            ("--no-reverse-z", !settings.reverse_z),
        ];
        switches.into_iter().filter(|(_, is_on)| *is_on).for_each(|(flag, _)| self.word(flag));
    }

    fn light(&mut self, light: &Light) {
        let point = |point: DVec3| format!("{},{},{}", point.x, point.y, point.z);
        let along = light.direction().unwrap_or_default();
        let (flag, place) = match (light.position(), light.cone()) {
            (Some(position), Some([_, outer])) => {
                let parts = [point(position), point(position + along), degrees(outer.into())];
                ("spot-light", parts.join(":"))
            }
            (Some(position), None) => ("point-light", point(position)),
            (None, _) => ("directional-light", point(along)),
        };
        self.value(flag, format_args!("{place}:{}", power(light.intensity())));
    }
}

/// The flags' words are the variants' names in lower case.
fn name(variant: impl std::fmt::Debug) -> String {
    format!("{variant:?}").to_lowercase()
}

fn power(light: Vec3) -> String {
    format!("{},{},{}", light.x, light.y, light.z)
}

fn degrees(radians: f64) -> String {
    rounded(radians.to_degrees(), 4)
}

fn rounded(number: f64, decimals: usize) -> String {
    let text = format!("{number:.decimals$}");
    if decimals == 0 { text } else { text.trim_end_matches('0').trim_end_matches('.').into() }
}

/// An absolute path works from any folder, and cannot be taken for a flag or an embedded sky.
fn quoted(path: &Path) -> String {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    // Quoting fails only for a NUL, which no file's name holds.
    shlex::try_quote(&path.to_string_lossy()).unwrap_or_default().into_owned()
}
