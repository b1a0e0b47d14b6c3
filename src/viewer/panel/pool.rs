//! The pool made visible: its controls, each thread's share of a frame, and the tiles.

use std::time::Duration;

use egui::ecolor::Hsva;
use egui::{Align2, Button, Color32, FontId, Mesh, Painter, Rect, Sense, Ui, vec2};

use super::theme;
use super::widgets::{self, Scale, heading, row};
use crate::pipeline::{Stats, ThreadStats};
use crate::pool::Pool;
use crate::viewer::app::App;
use crate::viewer::render::Frame;

/// What tiles are coloured by.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Overlay {
    Off,
    Thread,
    Cost,
}

impl Overlay {
    pub fn paint(self, painter: &Painter, viewport: Rect, frame: &Frame) {
        if self == Self::Off {
            return;
        }
        let [width, height] = frame.picture.size.map(|side| side as f32);
        let (scale, slowest) = (viewport.size() / vec2(width, height), slowest_tile(&frame.stats));
        let mut mesh = Mesh::default();
        for tile in &frame.stats.tiles {
            let color = match self {
                Self::Thread => thread_color(tile.thread).gamma_multiply(0.33),
                _ => heat(tile.time.div_duration_f32(slowest)).gamma_multiply(0.55),
            };
            let corner = viewport.min + vec2(tile.corner.x as f32, tile.corner.y as f32) * scale;
            let size = scale * tile.size as f32 - vec2(1.0, 1.0);
            mesh.add_colored_rect(Rect::from_min_size(corner, size), color);
        }
        painter.add(mesh);
    }
}

pub(super) fn tab(ui: &mut Ui, app: &mut App, overlay: &mut Overlay) {
    heading(ui, "Threads");
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let most = (2 * cores).clamp(8, Pool::MAX_THREADS) as f64;
    let mut threads = app.pool.threads();
    row(ui, "Count", |ui| widgets::slider(ui, &mut threads, Scale::linear(1.0..=most, 0)));
    if threads != app.pool.threads() {
        app.set_threads(threads);
    }
    row(ui, "Tasks", |ui| {
        let is_paused = app.pool.is_paused();
        let button = Button::new(if is_paused { "Resume" } else { "Pause" }).selected(is_paused);
        if ui.add_sized([68.0, theme::ROW_HEIGHT], button).clicked() {
            if is_paused { app.pool.resume() } else { app.pool.pause() }
        }
        let (running, queued) = (app.pool.running(), app.pool.queued());
        widgets::note(ui, format!("{running} running, {queued} queued"));
        if running > 0 || (queued > 0 && !is_paused) {
            ui.ctx().request_repaint_after(Duration::from_millis(100));
        }
    });
    if app.pool.is_paused() {
        widgets::note(ui, "Loads wait, and the render worker draws alone.");
    }

    heading(ui, "Tiles");
    let overlays = [(Overlay::Off, "Off"), (Overlay::Thread, "Thread"), (Overlay::Cost, "Cost")];
    row(ui, "Colour by", |ui| widgets::segments(ui, overlay, &overlays));
    let Some(Frame { stats, time, .. }) = app.canvas.frame() else { return };
    if *overlay == Overlay::Cost {
        row(ui, "Scale", |ui| heat_legend(ui, slowest_tile(stats)));
    }

    heading(ui, "Work in the last frame");
    ui.spacing_mut().item_spacing.y = 0.0;
    for (thread, work) in stats.threads.iter().enumerate() {
        row(ui, &format!("Thread {thread}"), |ui| {
            let bar = gauge(ui, widgets::milliseconds(busy_time(work)));
            let share = busy_time(work).div_duration_f32(*time).min(1.0);
            ui.painter().rect_filled(bar, 2, theme::WELL);
            let filled = Rect::from_min_size(bar.min, bar.size() * vec2(share, 1.0));
            ui.painter().rect_filled(filled, 2, thread_color(thread));
        });
    }
}

/// Fills the row with `text` at its end, and gives the place for a bar before it.
fn gauge(ui: &mut Ui, text: String) -> Rect {
    let (rect, _) = ui.allocate_exact_size(ui.available_size(), Sense::hover());
    let font = FontId::proportional(12.0);
    ui.painter().text(rect.right_center(), Align2::RIGHT_CENTER, text, font, theme::TEXT);
    rect.with_max_x(rect.right() - 58.0).shrink2(vec2(0.0, 7.0))
}

fn heat_legend(ui: &mut Ui, slowest: Duration) {
    const STEPS: u8 = 64;
    let bar = gauge(ui, format!("{} µs", slowest.as_micros()));
    let mut mesh = Mesh::default();
    for share in (0..STEPS).map(|step| f32::from(step) / f32::from(STEPS)) {
        mesh.add_colored_rect(bar.with_min_x(bar.left() + share * bar.width()), heat(share));
    }
    ui.painter().add(mesh);
}

fn busy_time(work: &ThreadStats) -> Duration {
    work.geometry + work.visibility + work.shading + work.background + work.output
}

/// Ignores the slowest few, which the system has most likely interrupted.
fn slowest_tile(stats: &Stats) -> Duration {
    let mut times: Vec<Duration> = stats.tiles.iter().map(|tile| tile.time).collect();
    times.sort_unstable();
    let slowest = times.get(times.len() * 98 / 100).copied().unwrap_or_default();
    slowest.max(Duration::from_micros(1))
}

/// Steps of the golden angle keep any number of hues apart.
fn thread_color(thread: usize) -> Color32 {
    Hsva::new((0.6 + 0.381_966 * thread as f32).fract(), 0.9, 0.95, 1.0).into()
}

/// From dark blue at 0 to pale yellow at 1.
fn heat(share: f32) -> Color32 {
    const STOPS: [Color32; 4] = [
        Color32::from_rgb(18, 20, 84),
        Color32::from_rgb(150, 40, 130),
        Color32::from_rgb(244, 110, 40),
        Color32::from_rgb(255, 240, 130),
    ];
    let place = share.clamp(0.0, 0.999) * (STOPS.len() - 1) as f32;
    STOPS[place as usize].lerp_to_gamma(STOPS[place as usize + 1], place.fract())
}
