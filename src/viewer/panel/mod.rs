//! Everything that egui shows: the side panel, and what floats over the picture.

mod browser;
mod cards;
mod controls;
mod gizmo;
mod header;
mod inspector;
mod keys;
mod lights;
mod marks;
mod outliner;
mod pool;
mod section;
mod tabs;
mod theme;
mod toolbar;
mod transport;
mod viewport;
mod widgets;

use egui::{CentralPanel, Context, Frame, Margin, Rect, ScrollArea, SidePanel, TopBottomPanel, Ui};

use super::app::App;
use super::canvas::Activity;
use browser::Browser;
use inspector::Inspector;
use marks::Outline;
use outliner::Outliner;
use pool::Overlay;
pub(super) use theme::PANEL;
use viewport::Viewport;

/// The side panel's width in points.
pub(super) const WIDTH: f32 = 300.0;

#[derive(Clone, Copy, PartialEq)]
enum Tab {
    View,
    Parts,
    Scene,
    Light,
    Render,
    Pool,
}

const TABS: [(Tab, &str); 6] = [
    (Tab::View, "View"),
    (Tab::Parts, "Parts"),
    (Tab::Scene, "Scene"),
    (Tab::Light, "Light"),
    (Tab::Render, "Render"),
    (Tab::Pool, "Pool"),
];

pub(super) struct Panel {
    is_shown: bool,
    shows_keys: bool,
    tab: Tab,
    overlay: Overlay,
    zoom: f32,
    viewport: Viewport,
    outliner: Outliner,
    outline: Outline,
    inspector: Inspector,
    browser: Option<Browser>,
    /// Whether text was being typed in the last turn, so that keys, Esc too, belong to it.
    is_editing: bool,
}

impl Panel {
    pub fn new(context: &Context) -> Self {
        theme::apply(context);
        Self {
            is_shown: true,
            shows_keys: false,
            tab: Tab::View,
            overlay: Overlay::Off,
            zoom: 1.0,
            viewport: Viewport::new(),
            outliner: Outliner::default(),
            outline: Outline::default(),
            inspector: Inspector::default(),
            browser: None,
            is_editing: false,
        }
    }

    /// The user's factor on the size of a point.
    pub fn zoom(&self) -> f32 {
        self.zoom
    }

    pub fn activity(&self, app: &App) -> Activity {
        match (self.viewport.is_moving, app.playback.is_playing()) {
            (true, _) => Activity::Moving,
            (_, true) => Activity::Playing,
            _ => Activity::Resting,
        }
    }

    pub fn title(&self, app: &App) -> String {
        let loading = app.models.loading().map(|(name, _)| format!("Loading {name}"));
        let name = loading.or_else(|| app.models.shown().map(|(entry, _)| entry.name.clone()));
        let selected = app.subject().zip(app.parts.selected);
        let part = selected.map(|(subject, row)| subject.tree.rows[row].name.replace('\0', ""));
        let frame = app.canvas.frame().filter(|_| !self.is_shown);
        let time = frame.map(|frame| widgets::milliseconds(frame.time));
        let parts = [name, part, marks::distance(app), time, Some("rastile".into())];
        Vec::from_iter(parts.into_iter().flatten()).join(" - ")
    }

    pub fn show(&mut self, context: &Context, app: &mut App) {
        let had_list = egui::Popup::is_any_open(context);
        if self.is_shown {
            let frame = Frame::new().inner_margin(Margin::symmetric(14, 12));
            let side = SidePanel::left("side").exact_width(WIDTH).resizable(false).frame(frame);
            side.show_separator_line(false).show(context, |ui| self.side(ui, app));
        }
        let central = CentralPanel::default().frame(Frame::NONE);
        let picture = central.show(context, |ui| self.picture(ui, app)).inner;
        let mut below_toolbar = picture;
        if self.is_shown {
            below_toolbar
                .set_top(toolbar::show(context, picture, app, &mut self.viewport).bottom());
            self.inspector.show(context, picture, app);
            transport::show(context, picture, app);
        }
        self.browser.take_if(|browser| !browser.show(context, app));
        if self.shows_keys {
            keys::show(context);
        }
        // After the mouse, so that a key acts on the view that the mouse has left.
        if !self.is_editing {
            self.obey_keys(context, app, had_list);
        }
        self.is_editing = context.wants_keyboard_input() || self.browser.is_some();
        cards::show(context, below_toolbar, app);

        if let Some(subject) = app.subject().cloned() {
            app.playback.advance(context.input(|input| input.time), subject.animations());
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
        if let Some(kind) = header::pickers(ui, app) {
            self.browser = Some(Browser::new(kind, app));
        }
        ui.add_space(4.0);
        widgets::tab_bar(ui, &mut self.tab, &TABS);
        let scrolled = ScrollArea::vertical().id_salt(self.tab as u8).auto_shrink(false);
        let mut scrolled = |tab: &mut dyn FnMut(&mut Ui)| scrolled.clone().show(ui, tab).inner;
        match self.tab {
            Tab::View => scrolled(&mut |ui| tabs::view(ui, app, &mut self.viewport)),
            Tab::Scene => scrolled(&mut |ui| tabs::scene(ui, app, &mut self.browser)),
            Tab::Light => scrolled(&mut |ui| tabs::light(ui, &mut app.look)),
            Tab::Render => scrolled(&mut |ui| tabs::render(ui, &mut app.look)),
            Tab::Pool => scrolled(&mut |ui| pool::tab(ui, app, &mut self.overlay)),
            Tab::Parts => self.outliner.show(ui, app),
        }
    }

    fn picture(&mut self, ui: &mut Ui, app: &mut App) -> Rect {
        let rect = ui.max_rect();
        self.outliner.reveals |= self.viewport.follow_input(ui, app, !self.is_editing);
        if let Some(frame) = app.canvas.frame() {
            self.overlay.paint(ui.painter(), rect, frame);
        }
        self.outline.paint(ui.painter(), rect, app);
        marks::ruler(ui.painter(), rect, app);
        if self.is_shown {
            section::show(ui, rect, app);
            gizmo::show(ui, rect, app);
        }
        rect
    }
}
