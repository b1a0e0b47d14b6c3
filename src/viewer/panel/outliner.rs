//! The tab with the tree of parts. Only the rows in sight are laid out.

use egui::text::LayoutJob;
use egui::text::TextWrapping;
use egui::{Button, FontId, Rect, ScrollArea, Sense, Shape, Stroke, TextEdit, Ui, pos2, vec2};

use super::theme::{self, ROW_HEIGHT};
use super::widgets;
use crate::viewer::app::App;
use crate::viewer::parts::Parts;
use crate::viewer::tree::Tree;

const INDENT: f32 = 12.0;
/// Deeper rows are indented no further, so that their names still show.
const MOST_INDENTS: usize = 10;

#[derive(Default)]
pub(super) struct Outliner {
    /// Whether to scroll to the selected row.
    pub reveals: bool,
    /// Whether to put the cursor in the search field.
    pub searches: bool,
}

impl Outliner {
    pub fn show(&mut self, ui: &mut Ui, app: &mut App) {
        let Some(subject) = app.subject().cloned() else { return };
        ui.add_space(4.0);
        self.search(ui, &mut app.parts, &subject.tree);
        actions(ui, app);
        if app.parts.listed().is_empty() {
            return widgets::note(ui, "No part has such a name.");
        }

        ui.spacing_mut().item_spacing.y = 0.0;
        let mut area = ScrollArea::vertical().id_salt(app.parts.query()).auto_shrink(false);
        if let Some(row) = app.parts.selected.filter(|_| std::mem::take(&mut self.reveals))
            && let Ok(line) = app.parts.listed().binary_search(&row)
        {
            let offset = line as f32 * ROW_HEIGHT - ui.available_height() / 2.0;
            area = area.vertical_scroll_offset(offset.max(0.0));
        }
        area.show_rows(ui, ROW_HEIGHT, app.parts.listed().len(), |ui, lines| {
            let rows = app.parts.listed().get(lines).unwrap_or_default().to_vec();
            rows.into_iter().for_each(|row| line(ui, app, &subject.tree, row));
        });
    }

    fn search(&mut self, ui: &mut Ui, parts: &mut Parts, tree: &Tree) {
        let mut query = parts.query().to_owned();
        let hint = format!("Search {} parts (/)", widgets::count(tree.rows.len() as u64));
        let field =
            ui.add(TextEdit::singleline(&mut query).hint_text(hint).desired_width(f32::INFINITY));
        if std::mem::take(&mut self.searches) {
            field.request_focus();
        }
        if field.changed() {
            parts.search(tree, query);
        }
        if widgets::is_entered(&field) && !parts.query().is_empty() {
            parts.select(tree, parts.listed().first().copied());
        }
    }
}

/// The buttons that act on the selected part.
pub(super) fn actions(ui: &mut Ui, app: &mut App) {
    let selected = app.parts.selected;
    let hide = if selected.is_some_and(|row| app.parts.is_hidden(row)) { "Show" } else { "Hide" };
    let actions: [(_, _, _, fn(&mut App)); 4] = [
        (hide, "Hide or show the part (V)", selected.is_some(), |app| {
            app.edit_selected(Parts::toggle_hidden)
        }),
        ("Isolate", "Show only the part (I)", selected.is_some(), |app| {
            app.edit_selected(Parts::toggle_isolated)
        }),
        ("Frame", "Zoom to the part (Z)", selected.is_some(), |app| {
            app.fit(app.parts.selected, None)
        }),
        ("Show all", "Show every part (A)", app.parts.hides_any(), |app| app.parts.show_all()),
    ];
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 3.0;
        ui.spacing_mut().button_padding.x = 0.0;
        let size = [widgets::share(ui, actions.len()), ROW_HEIGHT];
        for (label, hint, is_enabled, action) in actions {
            let button = |ui: &mut Ui| ui.add_sized(size, Button::new(label)).on_hover_text(hint);
            if ui.add_enabled_ui(is_enabled, button).inner.clicked() {
                action(app);
            }
        }
    });
}

/// An arrow that opens the row, its name, and an eye that hides it.
fn line(ui: &mut Ui, app: &mut App, tree: &Tree, index: usize) {
    let (row, is_searching) = (&tree.rows[index], !app.parts.query().is_empty());
    let (_, rect) = ui.allocate_space(vec2(ui.available_width(), ROW_HEIGHT));
    let indent = if is_searching { 0.0 } else { row.depth.min(MOST_INDENTS) as f32 * INDENT };
    let square = |left| Rect::from_min_size(pos2(left, rect.top()), vec2(18.0, ROW_HEIGHT));
    let (arrow, eye) = (square(rect.left() + indent), square(rect.right() - 30.0));
    let sense = |rect, part| ui.interact(rect, ui.id().with((index, part)), Sense::CLICK);

    let (response, painter) = (sense(rect, "name"), ui.painter());
    let is_selected = app.parts.selected == Some(index);
    if is_selected || response.contains_pointer() {
        painter.rect_filled(rect, 3, if is_selected { theme::SELECTED } else { theme::CONTROL });
    }
    let is_hidden = app.parts.is_hidden(index);
    let color = if is_hidden || !row.has_geometry { theme::DIM } else { theme::TEXT };
    let mut name =
        LayoutJob::simple_singleline(row.name.clone(), FontId::proportional(13.5), color);
    name.wrap = TextWrapping::truncate_at_width(eye.left() - arrow.right());
    let name = painter.layout_job(name);
    painter.galley(arrow.right_center() - vec2(0.0, name.size().y / 2.0), name, color);

    if row.descendants > 0 && !is_searching {
        let corners = [vec2(-2.5, -4.0), vec2(3.5, 0.0), vec2(-2.5, 4.0)];
        let turned = |to: egui::Vec2| if app.parts.is_open(index) { -to.rot90() } else { to };
        let corners = corners.map(|to| arrow.center() + turned(to));
        painter.add(Shape::convex_polygon(corners.into(), theme::DIM, Stroke::NONE));
        if sense(arrow, "arrow").clicked() {
            app.parts.toggle_open(tree, index);
        }
    }
    if row.has_geometry {
        let stroke = Stroke::new(1.2, color);
        painter.add(Shape::ellipse_stroke(eye.center(), vec2(6.5, 4.0), stroke));
        if is_hidden {
            painter
                .line_segment([-1.0, 1.0].map(|end| eye.center() + vec2(6.0, -6.0) * end), stroke);
        } else {
            painter.circle_filled(eye.center(), 2.0, color);
        }
        if sense(eye, "eye").on_hover_text("Hide or show").clicked() {
            app.parts.toggle_hidden(tree, index);
        }
    }
    if response.clicked() {
        app.parts.selected = Some(index);
    }
    if response.double_clicked() {
        app.fit(Some(index), None);
    }
}
