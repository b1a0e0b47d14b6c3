//! Everything that egui shows: the side panel, and what floats over the picture.

mod cards;
mod controls;
mod header;
mod keys;
mod pool;
mod tabs;
mod theme;
mod transport;
mod widgets;

use std::time::Duration;

use egui::{
    CentralPanel, Context, Frame, Margin, ScrollArea, Sense, SidePanel, TopBottomPanel, Ui,
};

use super::app::App;
use pool::Overlay;
pub(super) use theme::PANEL;

/// The side panel's width in points.
pub(super) const WIDTH: f32 = 300.0;
/// Seconds after the wheel's last movement until the picture is refined.
const SETTLE: f64 = 0.2;

#[derive(Clone, Copy, PartialEq)]
enum Tab {
    Scene,
    Light,
    Render,
    Pool,
}

pub(super) struct Panel {
    is_shown: bool,
    shows_keys: bool,
    tab: Tab,
    overlay: Overlay,
    scale: f32,
    last_move: f64,
    is_moving: bool,
    /// Whether a number was being typed in the last turn, so that keys, Esc too, belong to it.
    is_editing: bool,
}

impl Panel {
    pub fn new(context: &Context) -> Self {
        theme::apply(context);
        Self {
            is_shown: true,
            shows_keys: false,
            tab: Tab::Scene,
            overlay: Overlay::Off,
            scale: 1.0,
            last_move: -SETTLE,
            is_moving: false,
            is_editing: false,
        }
    }

    /// Pixels in a point.
    pub fn scale(&self) -> f32 {
        self.scale
    }

    /// Whether the user is in the middle of changing the picture.
    pub fn is_moving(&self) -> bool {
        self.is_moving
    }

    pub fn title(&self, app: &App) -> String {
        let loading = app.models.loading().map(|(name, _)| format!("Loading {name}"));
        let name = loading.or_else(|| app.models.shown().map(|(entry, _)| entry.name.clone()));
        let frame = app.canvas.frame().filter(|_| !self.is_shown);
        let time = frame.map(|frame| widgets::milliseconds(frame.time));
        Vec::from_iter(name.into_iter().chain(time).chain(["rastile".into()])).join(" - ")
    }

    pub fn show(&mut self, context: &Context, app: &mut App) {
        self.obey_keys(context, app);
        if self.is_shown {
            let frame = Frame::new().inner_margin(Margin::symmetric(14, 12));
            let side = SidePanel::left("side").exact_width(WIDTH).resizable(false).frame(frame);
            side.show_separator_line(false).show(context, |ui| self.side(ui, app));
        }
        let central = CentralPanel::default().frame(Frame::NONE);
        let viewport = central.show(context, |ui| self.viewport(ui, app)).inner;
        if self.is_shown {
            transport::show(context, viewport, app);
        }
        cards::show(context, viewport, app);
        self.is_editing = context.wants_keyboard_input();
        if self.shows_keys {
            keys::show(context, viewport);
        }

        if let Some(subject) = app.subject().cloned() {
            app.playback.advance(context.input(|i| i.time), subject.model.scene().animations());
            if app.playback.is_playing() {
                context.request_repaint();
            }
        }
    }

    fn side(&mut self, ui: &mut Ui, app: &mut App) {
        let frame = Frame::new().inner_margin(Margin { top: 8, ..Margin::ZERO });
        let footer = TopBottomPanel::bottom("actions").frame(frame).show_separator_line(false);
        footer.show_inside(ui, |ui| header::actions(ui, app));

        header::brand(ui, &mut self.shows_keys);
        header::timing(ui, app);
        header::pickers(ui, app);
        ui.add_space(4.0);
        let tabs = [
            (Tab::Scene, "Scene"),
            (Tab::Light, "Light"),
            (Tab::Render, "Render"),
            (Tab::Pool, "Pool"),
        ];
        widgets::tab_bar(ui, &mut self.tab, &tabs);
        ScrollArea::vertical().id_salt(self.tab as u8).auto_shrink(false).show(ui, |ui| match self
            .tab
        {
            Tab::Scene => tabs::scene(ui, app),
            Tab::Light => tabs::light(ui, &mut app.look),
            Tab::Render => tabs::render(ui, &mut app.look.settings),
            Tab::Pool => pool::tab(ui, app, &mut self.overlay),
        });
    }

    fn viewport(&mut self, ui: &mut Ui, app: &mut App) -> egui::Rect {
        let rect = ui.max_rect();
        let pixels = (rect.size() * ui.pixels_per_point()).round();
        app.size = [pixels.x, pixels.y].map(|side| (side as u32).max(1));

        let (response, now) = (ui.allocate_rect(rect, Sense::DRAG), ui.input(|i| i.time));
        if let (Some(mut eye), Some(model)) = (app.eye, app.model())
            && eye.follow_mouse(&response, model)
        {
            (app.eye, self.last_move) = (Some(eye), now);
        }
        let is_settling = now - self.last_move < SETTLE;
        if is_settling {
            ui.ctx().request_repaint_after(Duration::from_secs_f64(SETTLE / 2.0));
        }
        self.is_moving = is_settling || ui.ctx().dragged_id().is_some();

        if let Some(frame) = app.canvas.frame() {
            self.overlay.paint(ui.painter(), rect, frame);
        }
        rect
    }
}
