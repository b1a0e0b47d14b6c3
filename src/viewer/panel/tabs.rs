//! The tabs that decide what the picture looks like.

use egui::{RichText, Ui};

use super::widgets::{self, heading, row};
use super::{controls, theme};
use crate::renderer::{SettingGroup, Settings};
use crate::scene::Scene;
use crate::viewer::app::App;
use crate::viewer::look::Look;
use crate::viewer::navigation::Eye;

pub(super) fn scene(ui: &mut Ui, app: &mut App) {
    heading(ui, "Background");
    controls::group(ui, &mut app.look.settings, SettingGroup::Background);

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

pub(super) fn light(ui: &mut Ui, Look { settings, lamp }: &mut Look) {
    heading(ui, "Environment");
    controls::group(ui, settings, SettingGroup::Light);

    heading(ui, "Point light");
    ui.checkbox(&mut lamp.is_on, "On");
    ui.add_enabled_ui(lamp.is_on, |ui| {
        row(ui, "Strength", |ui| controls::glow(ui, &mut lamp.glow, 5.0));
        row(ui, "Angle", |ui| widgets::angle(ui, &mut lamp.direction.azimuth, 180.0));
        row(ui, "Height", |ui| widgets::angle(ui, &mut lamp.direction.elevation, 90.0));
    });
}

pub(super) fn render(ui: &mut Ui, settings: &mut Settings) {
    heading(ui, "Look");
    controls::group(ui, settings, SettingGroup::Look);
    heading(ui, "Pipeline");
    controls::group(ui, settings, SettingGroup::Pipeline);
}
