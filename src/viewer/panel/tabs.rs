//! The tabs that decide what the picture looks like.

use egui::{RichText, Ui};

use super::theme;
use super::widgets::{self, Scale, heading, row, segments, slider, switches};
use crate::renderer::{Antialiasing, Background, Settings, Shading, ToneMap};
use crate::scene::Scene;
use crate::viewer::app::App;
use crate::viewer::look::{Glow, Look};
use crate::viewer::navigation::Eye;

pub(super) fn scene(ui: &mut Ui, app: &mut App) {
    let Look { settings, clear_color, .. } = &mut app.look;
    heading(ui, "Background");
    row(ui, "Show", |ui| {
        let color = Background::Color(*clear_color);
        let options =
            [(Background::Sky, "Skybox"), (color, "Colour"), (Background::Transparent, "None")];
        segments(ui, &mut settings.background, &options);
    });
    match &mut settings.background {
        Background::Color(color) => {
            row(ui, "Colour", |ui| ui.color_edit_button_srgb(clear_color));
            *color = *clear_color;
        }
        other => {
            ui.add_enabled_ui(*other == Background::Sky, |ui| {
                row(ui, "Blur", |ui| {
                    slider(ui, &mut settings.sky_blur, Scale::linear(0.0..=1.0, 2))
                });
            });
        }
    }
    switches(ui, [(&mut settings.floor, "Floor"), (&mut settings.axes, "Axes")]);

    if let Some(subject) = app.subject().cloned() {
        heading(ui, "Model");
        variants_and_cameras(ui, app, subject.model.scene());
        facts(ui, subject.model.scene());
    }
}

fn variants_and_cameras(ui: &mut Ui, app: &mut App, scene: &Scene) {
    if !scene.variants().is_empty() {
        let names = ("Default", scene.variants().iter().map(String::as_str));
        row(ui, "Variant", |ui| {
            widgets::optional_list(ui, ui.available_width(), &mut app.variant, names)
        });
    }
    if scene.camera_names().next().is_some() {
        let mut own = if let Some(Eye::Own(index)) = app.eye { Some(index) } else { None };
        let names = ("Free", scene.camera_names());
        if row(ui, "Camera", |ui| widgets::optional_list(ui, ui.available_width(), &mut own, names))
        {
            let free = app.eye.zip(app.model()).and_then(|(eye, model)| eye.orbit(model));
            app.eye = own.map(Eye::Own).or(free.map(Eye::Orbit)).or(app.eye);
        }
    }
}

fn facts(ui: &mut Ui, scene: &Scene) {
    ui.spacing_mut().item_spacing.y = 0.0;
    widgets::fact(ui, "Format", scene.format());
    widgets::fact(ui, "Vertices", widgets::count(scene.vertex_count()));
    widgets::fact(ui, "Materials", scene.material_names().len().to_string());
    widgets::fact(ui, "Textures", scene.texture_sizes().len().to_string());
    if !scene.bounds().is_empty() {
        let size = scene.bounds().size();
        let decimals = (3.0 - size.max_element().log10()).clamp(0.0, 9.0) as usize;
        widgets::fact(ui, "Size", size.to_array().map(|x| format!("{x:.decimals$}")).join(" × "));
    }
    for warning in scene.warnings() {
        ui.add_space(6.0);
        ui.label(RichText::new(warning).small().color(theme::WARNING));
    }
}

pub(super) fn light(ui: &mut Ui, Look { settings, ambient, lamp, .. }: &mut Look) {
    heading(ui, "Environment");
    switches(
        ui,
        [
            (&mut settings.image_light, "Skybox light"),
            (&mut settings.shadows, "Shadows"),
            (&mut settings.ambient_occlusion, "Occlusion"),
        ],
    );
    row(ui, "Rotation", |ui| widgets::angle(ui, &mut settings.sky_rotation, 180.0));
    glow(ui, "Ambient", ambient, 1.0);

    heading(ui, "Point light");
    ui.checkbox(&mut lamp.is_on, "On");
    ui.add_enabled_ui(lamp.is_on, |ui| {
        glow(ui, "Strength", &mut lamp.glow, 5.0);
        row(ui, "Angle", |ui| widgets::angle(ui, &mut lamp.direction.azimuth, 180.0));
        row(ui, "Height", |ui| widgets::angle(ui, &mut lamp.direction.elevation, 90.0));
    });
}

fn glow(ui: &mut Ui, label: &str, glow: &mut Glow, strongest: f64) {
    row(ui, label, |ui| {
        ui.spacing_mut().interact_size.x = theme::ROW_HEIGHT;
        // egui rewrites the colour through HSV even when it is not edited.
        let mut color = glow.color;
        if ui.color_edit_button_rgb(&mut color).changed() {
            glow.color = color;
        }
        slider(ui, &mut glow.strength, Scale::linear(0.0..=strongest, 2));
    });
}

pub(super) fn render(ui: &mut Ui, settings: &mut Settings) {
    heading(ui, "Shading");
    let shadings = [
        (Shading::Pbr, "PBR"),
        (Shading::Phong, "Phong"),
        (Shading::Unlit, "Unlit"),
        (Shading::Normals, "Normals"),
    ];
    ui.horizontal(|ui| segments(ui, &mut settings.shading, &shadings));
    let curves = [(ToneMap::Neutral, "Neutral"), (ToneMap::Aces, "ACES"), (ToneMap::None, "None")];
    row(ui, "Tone map", |ui| segments(ui, &mut settings.tone_map, &curves));
    let stops = Scale { is_logarithmic: true, ..Scale::linear(0.06..=16.0, 2) };
    row(ui, "Exposure", |ui| slider(ui, &mut settings.exposure, stops));

    heading(ui, "Pipeline");
    let methods =
        [(Antialiasing::Msaa4, "MSAA"), (Antialiasing::Fxaa, "FXAA"), (Antialiasing::None, "None")];
    row(ui, "Anti-alias", |ui| segments(ui, &mut settings.antialiasing, &methods));
    row(ui, "Anisotropy", |ui| slider(ui, &mut settings.anisotropy, Scale::linear(1.0..=16.0, 0)));
    switches(
        ui,
        [
            (&mut settings.wireframe, "Wireframe"),
            (&mut settings.mipmaps, "Mipmaps"),
            (&mut settings.culling, "Cull backs"),
            (&mut settings.depth_test, "Depth test"),
            (&mut settings.reverse_z, "Reverse-Z"),
        ],
    );
}
