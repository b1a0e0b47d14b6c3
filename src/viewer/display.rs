//! What the window shows: the model's picture under the panel.

use std::time::{Duration, Instant};

use egui::epaint::ClippedShape;
use egui::{RawInput, ViewportId};

use super::app::App;
use super::paint::Painter;
use super::panel::Panel;
use super::screen::Picture;
use crate::Result;

/// The window's contents, made anew only as far as they change.
pub(super) struct Display {
    context: egui::Context,
    pub panel: Panel,
    painter: Painter,
    pub screen: Picture,
    /// What `screen` shows: the panel's shapes, and the number of the model's frame.
    shapes: Vec<ClippedShape>,
    frame: u64,
    /// Whether the window has `screen` as it is now.
    is_sent: bool,
    /// When the panel wants to be laid out again even without input.
    due: Option<Instant>,
}

impl Display {
    pub fn new() -> Result<Self> {
        let context = egui::Context::default();
        let (panel, painter) = (Panel::new(&context), Painter::new()?);
        let (screen, shapes) = Default::default();
        Ok(Self { context, panel, painter, screen, shapes, frame: 0, is_sent: false, due: None })
    }

    pub fn is_due(&self) -> bool {
        self.due.is_some_and(|due| due <= Instant::now())
    }

    pub fn time_to_spare(&self) -> Duration {
        match (self.is_sent, self.due) {
            (false, _) => Duration::ZERO,
            (_, Some(due)) => due.saturating_duration_since(Instant::now()),
            (_, None) => Duration::MAX,
        }
    }

    pub fn picture_to_send(&mut self, is_damaged: bool) -> Option<&Picture> {
        if self.screen.pixels.is_empty() || (self.is_sent && !is_damaged) {
            return None;
        }
        self.is_sent = true;
        Some(&self.screen)
    }

    pub fn update(&mut self, app: &mut App, input: RawInput, size: [u32; 2]) -> Result<()> {
        let start = Instant::now();
        app.poll_loads();
        let output = self.context.run(input, |context| self.panel.show(context, app));
        let was_refining = app.canvas.is_refining();
        if let Some(request) = app.request().filter(|_| !app.is_closing) {
            app.canvas.show(request, self.panel.activity(app), app.parts.selected.is_some())?;
        }
        // egui asks for "at once" while it animates, which means the next refresh.
        let delay = output.viewport_output.get(&ViewportId::ROOT).map(|root| root.repaint_delay);
        let delay =
            if was_refining == app.canvas.is_refining() { delay } else { Some(Duration::ZERO) };
        self.due = delay.and_then(|delay| start.checked_add(delay.max(Duration::from_millis(16))));

        let has_new_panel = output.shapes != self.shapes
            || !output.textures_delta.is_empty()
            || size != self.screen.size;
        if has_new_panel {
            self.shapes.clone_from(&output.shapes);
            let scale = output.pixels_per_point;
            let primitives = self.context.tessellate(output.shapes, scale);
            self.painter.update_textures(&output.textures_delta)?;
            self.painter.paint(&primitives, size, scale)?;
        }
        if has_new_panel || self.frame != app.canvas.pictures_received() {
            let scene = app.canvas.frame().map(|frame| &frame.picture);
            let left = size[0].saturating_sub(app.size[0]) as usize;
            self.screen.compose(scene, left, self.painter.layer());
            (self.frame, self.is_sent) = (app.canvas.pictures_received(), false);
        }
        Ok(())
    }
}
