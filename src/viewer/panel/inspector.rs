//! The card that says what the selected part is made of.

use egui::{Align2, Area, Context, Rect, RichText, ScrollArea, Ui, vec2};

use super::widgets::{self, fact};
use super::{cards, gizmo, outliner, theme};
use crate::scene::{Material, Scene};
use crate::viewer::app::App;
use crate::viewer::render::Posing;
use crate::viewer::subject::Contents;

const WIDTH: f32 = 256.0;
/// A whole model can have thousands.
const MOST_MATERIALS: usize = 32;

/// Keeps a part's figures, since they take a look at each of its vertices.
#[derive(Default)]
pub(super) struct Inspector(Option<((Posing, usize), Contents)>);

impl Inspector {
    pub fn show(&mut self, context: &Context, viewport: Rect, app: &mut App) {
        let Some((frame, row)) = app.frame().zip(app.parts.selected) else { return self.0 = None };
        let (mut posing, posed) = (frame.request.posing.clone(), frame.posed.clone());
        let (subject, variant) = (posing.subject.0.clone(), posing.variant);
        // While an animation plays, the size stays that of one moment.
        posing.moment.take_if(|_| app.playback.is_playing());
        let key = (posing, row);
        self.0.take_if(|(kept, _)| *kept != key);
        let (_, contents) =
            self.0.get_or_insert_with(|| (key, posed.contents(&subject.tree, row, variant)));
        let row = &subject.tree.rows[row];

        let area = Area::new("inspector".into()).pivot(Align2::RIGHT_TOP).fade_in(false);
        area.fixed_pos(viewport.right_top() + vec2(-10.0, gizmo::SIZE)).show(context, |ui| {
            theme::card().show(ui, |ui| {
                ui.set_width(WIDTH);
                cards::titled(ui, RichText::new(&row.name).size(16.0), |ui| {
                    if ui.button("×").on_hover_text("Select nothing (Esc)").clicked() {
                        app.parts.selected = None;
                    }
                });
                outliner::actions(ui, app);
                ui.spacing_mut().item_spacing.y = 0.0;
                let height = (viewport.height() - gizmo::SIZE - 170.0).max(60.0);
                ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(
                    ui,
                    |ui| {
                        facts(ui, contents, posed.models[row.model].scene());
                    },
                );
            });
        });
    }
}

fn facts(ui: &mut Ui, Contents { bounds, triangles, materials }: &Contents, scene: &Scene) {
    if !bounds.is_empty() {
        fact(ui, "Size", widgets::lengths(&bounds.size().to_array()));
    }
    fact(ui, "Triangles", widgets::count(*triangles));
    for &index in materials.iter().take(MOST_MATERIALS) {
        ui.add_space(3.0);
        ui.separator();
        material(ui, &scene.materials[index], scene);
    }
    if materials.len() > MOST_MATERIALS {
        widgets::note(ui, format!("and {} more materials", materials.len() - MOST_MATERIALS));
    }
}

fn material(ui: &mut Ui, material: &Material<usize>, scene: &Scene) {
    fact(ui, "Material", if material.name.is_empty() { "Unnamed" } else { &material.name });
    widgets::row(ui, "Factors", |ui| {
        let [red, green, blue, _] = material.base_color.into();
        egui::color_picker::show_color(
            ui,
            egui::Rgba::from_rgb(red, green, blue),
            vec2(14.0, 14.0),
        );
        widgets::note(
            ui,
            format!("metal {:.2}, rough {:.2}", material.metallic, material.roughness),
        );
    });
    if material.textures.is_empty() {
        fact(ui, "Maps", "None");
    }
    for (line, (map, texture)) in material.textures.iter().enumerate() {
        let (name, (width, height)) =
            (map.name().replace('_', " "), scene.images[texture.image].size());
        ui.push_id(line, |ui| {
            fact(ui, if line == 0 { "Maps" } else { "" }, format!("{name}, {width} × {height}"))
        });
    }
}
