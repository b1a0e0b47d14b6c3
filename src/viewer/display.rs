//! What the window shows: the model's picture under the panel.

use std::time::{Duration, Instant};

use egui::epaint::ClippedShape;
use egui::{RawInput, ViewportId};

use super::app::App;
use super::paint::Painter;
use super::panel::Panel;
use super::screen::Picture;
use crate::Result;

/// minifb does not tell when the window has been uncovered, so the pixels are sent again.
const RESEND: Duration = Duration::from_secs(1);

/// The window's contents, made anew only as far as they change.
pub(super) struct Display {
    context: egui::Context,
    pub panel: Panel,
    painter: Painter,
    pub screen: Picture,
    /// What `screen` shows: the panel's shapes, and the number of the model's frame.
    shapes: Vec<ClippedShape>,
    frame: u64,
    /// When `screen` was sent to the window, unless it has changed since.
    sent: Option<Instant>,
    /// When the panel wants to be laid out again even without input.
    due: Option<Instant>,
}

impl Display {
    pub fn new() -> Result<Self> {
        let context = egui::Context::default();
        let (panel, painter) = (Panel::new(&context), Painter::new()?);
        let (screen, shapes) = Default::default();
        Ok(Self { context, panel, painter, screen, shapes, frame: 0, sent: None, due: None })
    }

    pub fn is_due(&self) -> bool {
        self.due.is_some_and(|due| due <= Instant::now())
    }

    pub fn time_to_spare(&self) -> Duration {
        match (self.sent, self.due) {
            (None, _) => Duration::ZERO,
            (_, Some(due)) => due.saturating_duration_since(Instant::now()),
            (_, None) => Duration::MAX,
        }
    }

    pub fn picture_to_send(&mut self) -> Option<&Picture> {
        if self.screen.pixels.is_empty() || self.sent.is_some_and(|sent| sent.elapsed() < RESEND) {
            return None;
        }
        self.sent = Some(Instant::now());
        Some(&self.screen)
    }

    pub fn update(&mut self, app: &mut App, input: RawInput, size: [u32; 2]) -> Result<()> {
        let start = Instant::now();
        app.poll_loads();
        let output = self.context.run(input, |context| self.panel.show(context, app));
        if let Some(request) = app.request() {
            app.canvas.show(request, self.panel.is_moving())?;
        }
        // egui asks for "at once" while it animates, which means the next refresh.
        let delay = output.viewport_output.get(&ViewportId::ROOT).map(|root| root.repaint_delay);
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
        if has_new_panel || self.frame != app.canvas.frames_received() {
            let scene = app.canvas.frame().map(|frame| &frame.picture);
            let left = size[0].saturating_sub(app.size[0]) as usize;
            self.screen.compose(scene, left, self.painter.layer());
            (self.frame, self.sent) = (app.canvas.frames_received(), None);
        }
        Ok(())
    }
}
