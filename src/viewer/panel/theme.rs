//! The panel's colours, type and spacing.

use egui::style::{HandleShape, ScrollStyle};
use egui::{Color32, Context, FontId, Frame, Margin, Stroke, TextStyle, Theme, vec2};

pub(in crate::viewer) const PANEL: Color32 = Color32::from_rgb(24, 26, 32);
pub(super) const WELL: Color32 = Color32::from_rgb(15, 17, 21);
pub(super) const CONTROL: Color32 = Color32::from_rgb(45, 49, 59);
pub(super) const HOVERED: Color32 = Color32::from_rgb(61, 66, 80);
pub(super) const TEXT: Color32 = Color32::from_rgb(226, 229, 236);
pub(super) const DIM: Color32 = Color32::from_rgb(152, 159, 175);
pub(super) const ACCENT: Color32 = Color32::from_rgb(96, 165, 250);
pub(super) const SELECTED: Color32 = Color32::from_rgb(44, 100, 184);
pub(super) const WARNING: Color32 = Color32::from_rgb(245, 190, 90);
/// The colour of what is drawn over the models.
pub(super) const MARK: Color32 = Color32::from_rgb(255, 160, 40);
pub(super) const ERROR: Color32 = Color32::from_rgb(255, 128, 118);

pub(super) const ROW_HEIGHT: f32 = 22.0;
pub(super) const RADIUS: u8 = 5;

/// The frame of what floats over the picture.
pub(super) fn card() -> Frame {
    let frame = Frame::new().fill(PANEL).stroke(Stroke::new(1.0, CONTROL));
    frame.corner_radius(2 * RADIUS).inner_margin(Margin::symmetric(14, 10))
}

pub(super) fn apply(context: &Context) {
    context.set_theme(Theme::Dark);
    context.options_mut(|options| {
        options.zoom_with_keyboard = false;
        // A slow turn of the window between the press and the release must not undo a click.
        options.input_options.max_click_duration = f64::INFINITY;
    });
    context.style_mut(|style| {
        for text in [TextStyle::Body, TextStyle::Button] {
            style.text_styles.insert(text, FontId::proportional(14.0));
        }
        style.text_styles.insert(TextStyle::Small, FontId::proportional(12.0));
        style.interaction.selectable_labels = false;
        style.spacing.item_spacing = vec2(6.0, 6.0);
        style.spacing.button_padding = vec2(8.0, 2.0);
        style.spacing.interact_size.y = ROW_HEIGHT;
        style.spacing.slider_rail_height = 4.0;
        style.spacing.icon_width = 16.0;
        style.spacing.icon_spacing = 7.0;
        style.spacing.scroll = ScrollStyle::thin();

        let visuals = &mut style.visuals;
        (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) = (PANEL, PANEL, WELL);
        visuals.window_stroke = Stroke::new(1.0, HOVERED);
        visuals.selection.bg_fill = SELECTED;
        visuals.selection.stroke = Stroke::new(1.0, Color32::WHITE);
        visuals.slider_trailing_fill = true;
        visuals.handle_shape = HandleShape::Rect { aspect_ratio: 0.55 };
        visuals.text_cursor.blink = false;

        let widgets = &mut visuals.widgets;
        widgets.noninteractive.fg_stroke.color = TEXT;
        widgets.noninteractive.bg_stroke.color = CONTROL;
        for (widget, fill) in [
            (&mut widgets.inactive, CONTROL),
            (&mut widgets.hovered, HOVERED),
            (&mut widgets.active, HOVERED),
            (&mut widgets.open, HOVERED),
        ] {
            (widget.bg_fill, widget.weak_bg_fill, widget.bg_stroke) = (fill, fill, Stroke::NONE);
            (widget.corner_radius, widget.expansion) = (RADIUS.into(), 0.0);
            widget.fg_stroke = Stroke::new(1.5, TEXT);
        }
    });
}
