//! The tabs that decide what the picture looks like.

use egui::{Button, RichText, Ui};

use super::browser::Browser;
use super::viewport::{Viewport, is_orthographic};
use super::widgets::{self, Scale, heading, row};
use super::{controls, lights, theme};
use crate::color::nearest_srgb8;
use crate::load::Up;
use crate::renderer::SettingGroup;
use crate::scene::Scene;
use crate::viewer::app::App;
use crate::viewer::listing::Kind;
use crate::viewer::look::Look;
use crate::viewer::navigation::{Eye, FIELDS_OF_VIEW, SIDES};
use crate::viewer::subject::Subject;

/// Z comes first for the key that goes through them, since a model on its back mostly needs it.
pub(super) const UP_AXES: [(Option<Up>, &str); 4] =
    [(None, "File"), (Some(Up::Z), "Z"), (Some(Up::Y), "Y"), (Some(Up::X), "X")];

pub(super) fn view(ui: &mut Ui, app: &mut App, viewport: &mut Viewport) {
    heading(ui, "Camera");
    own_cameras(ui, app);
    let (mut is_parallel, lenses) =
        (is_orthographic(app), [(false, "Perspective"), (true, "Orthographic")]);
    if row(ui, "Lens", |ui| widgets::segments(ui, &mut is_parallel, &lenses)) {
        viewport.set_orthographic(app, is_parallel);
    }
    ui.add_enabled_ui(!is_parallel, |ui| {
        let (mut degrees, scale) = (viewport.field_of_view(app), Scale::linear(FIELDS_OF_VIEW, 0));
        let slider =
            |ui: &mut Ui| widgets::slider(ui, &mut degrees, Scale { suffix: "°", ..scale });
        if row(ui, "Field of view", slider).changed() {
            viewport.set_field_of_view(app, degrees);
        }
    });
    for (line, label) in ["Look from", ""].into_iter().enumerate() {
        let (mut side, sides) = (None, [0, 2, 4].map(|column| SIDES[column + line]));
        row(ui, label, |ui| {
            widgets::segments(ui, &mut side, &sides.map(|(name, side)| (Some(side), name)))
        });
        if side.is_some() {
            app.fit(None, side);
        }
    }
    let frame = |ui: &mut Ui| ui.add_sized(ui.available_size(), Button::new("Frame everything"));
    if row(ui, " ", frame).clicked() {
        app.fit(None, None);
    }
    widgets::note(ui, "Double-click the model to orbit that point.");

    heading(ui, "Model");
    let mut up = app.up();
    let is_file = app.subject().is_some_and(|subject| !subject.paths.is_empty());
    let axes = |ui: &mut Ui| row(ui, "Up axis", |ui| widgets::segments(ui, &mut up, &UP_AXES));
    if ui.add_enabled_ui(is_file, axes).inner {
        app.set_up(up);
    }
}

fn own_cameras(ui: &mut Ui, app: &mut App) {
    let Some(subject) = app.subject().filter(|subject| !subject.cameras.is_empty()).cloned() else {
        return;
    };
    let mut own = if let Some(Eye::Own(index)) = app.eye { Some(index) } else { None };
    let names = ("Free", subject.cameras.iter().map(String::as_str));
    if row(ui, "Camera", |ui| widgets::optional_list(ui, ui.available_width(), &mut own, names)) {
        app.eye = own.map(Eye::Own).or(app.orbit().map(Eye::Orbit)).or(app.eye);
    }
}

pub(super) fn scene(ui: &mut Ui, app: &mut App, browser: &mut Option<Browser>) {
    heading(ui, "Background");
    let has_image = app.look.settings.background_image.is_some();
    if row(ui, "Image", |ui| ui.button(if has_image { "Remove" } else { "Open" })).clicked() {
        app.look.settings.background_image = None;
        *browser = (!has_image).then(|| Browser::new(Kind::Background, app));
    }
    controls::group(ui, &mut app.look.settings, SettingGroup::Background);

    let Some(subject) = app.subject().cloned() else { return };
    heading(ui, "Model");
    if !subject.variants().is_empty() {
        let names = ("Default", subject.variants().iter().map(String::as_str));
        row(ui, "Variant", |ui| {
            widgets::optional_list(ui, ui.available_width(), &mut app.variant, names)
        });
    }
    stand_in(ui, app, &subject);
    facts(ui, &subject);
}

/// The material of a model that came with none.
fn stand_in(ui: &mut Ui, app: &mut App, subject: &Subject) {
    let mut materials = subject.scenes().flat_map(|scene| &scene.materials);
    let Some(shown) = materials.find(|material| material.is_stand_in) else { return };
    let wanted = &mut app.look.material;
    let mut color =
        wanted.color.unwrap_or(shown.base_color.truncate().to_array().map(nearest_srgb8));
    if row(ui, "Paint", |ui| ui.color_edit_button_srgb(&mut color)).changed() {
        wanted.color = Some(color);
    }
    for (label, wanted, shown) in [
        ("Metalness", &mut wanted.metallic, shown.metallic),
        ("Roughness", &mut wanted.roughness, shown.roughness),
    ] {
        let mut factor = wanted.unwrap_or(shown);
        if row(ui, label, |ui| widgets::slider(ui, &mut factor, Scale::linear(0.0..=1.0, 2)))
            .changed()
        {
            *wanted = Some(factor);
        }
    }
    if !ui.input(|input| input.pointer.any_down()) {
        app.apply_material();
    }
}

fn facts(ui: &mut Ui, subject: &Subject) {
    let sum = |count: fn(&Scene) -> usize| subject.scenes().map(count).sum::<usize>().to_string();
    let formats = std::collections::BTreeSet::from_iter(subject.scenes().map(Scene::format));
    ui.spacing_mut().item_spacing.y = 0.0;
    widgets::fact(ui, "Format", Vec::from_iter(formats).join(", "));
    widgets::fact(ui, "Vertices", widgets::count(subject.vertices));
    widgets::fact(ui, "Materials", sum(|scene| scene.material_names().len()));
    widgets::fact(ui, "Textures", sum(|scene| scene.texture_sizes().len()));
    if !subject.bounds().is_empty() {
        widgets::fact(ui, "Size", widgets::lengths(&subject.bounds().size().to_array()));
    }
    for warning in subject.scenes().flat_map(Scene::warnings) {
        ui.add_space(6.0);
        ui.label(RichText::new(warning).small().color(theme::WARNING));
    }
}

pub(super) fn light(ui: &mut Ui, Look { settings, lamp, .. }: &mut Look) {
    heading(ui, "Environment");
    controls::group(ui, settings, SettingGroup::Light);

    heading(ui, "Point light");
    ui.checkbox(&mut lamp.is_on, "On");
    ui.add_enabled_ui(lamp.is_on, |ui| {
        row(ui, "Strength", |ui| controls::glow(ui, &mut lamp.glow, 5.0));
        row(ui, "Angle", |ui| widgets::angle(ui, &mut lamp.direction.azimuth, 180.0));
        row(ui, "Height", |ui| widgets::angle(ui, &mut lamp.direction.elevation, 90.0));
    });
    ui.add_space(5.0);
    ui.collapsing(widgets::title("More lights"), |ui| lights::show(ui, settings));
}

pub(super) fn render(ui: &mut Ui, Look { settings, refines, .. }: &mut Look) {
    heading(ui, "Look");
    controls::group(ui, settings, SettingGroup::Look);
    heading(ui, "Pipeline");
    ui.checkbox(refines, "Refine at rest")
        .on_hover_text("Add supersampling and occlusion once the view stops");
    controls::group(ui, settings, SettingGroup::Pipeline);
}
