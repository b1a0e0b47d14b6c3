//! The window thread: it takes input, lays out the panel and presents, and otherwise sleeps.

use std::time::{Duration, Instant};

use egui::epaint::ClippedShape;
use egui::{RawInput, ViewportId};

use super::Viewer;
use super::app::App;
use super::paint::Painter;
use super::panel::{self, Panel};
use super::screen::Picture;
use super::window::Window;
use crate::Result;
use crate::pool::MainQueue;

/// minifb cannot wait for input, so it is polled: often while the user is active, then less so.
const ACTIVE_POLL: Duration = Duration::from_millis(6);
const IDLE_POLL: Duration = Duration::from_millis(25);
const ACTIVE_TIME: Duration = Duration::from_secs(2);
/// Nor does it tell when a part of the window has been uncovered, so the pixels are sent again.
const RESEND: Duration = Duration::from_secs(1);

pub(super) fn run(options: Viewer) -> Result<()> {
    let (size, mut queue) = (options.size, MainQueue::new());
    let mut app = App::new(options, queue.poster())?;
    let mut window = Window::open(size)?;
    let mut display = Display::new()?;
    app.size[0] = size[0].saturating_sub(panel::WIDTH as u32).max(1);
    app.load_model(0);
    app.load_sky(0);

    let (mut last_input, mut has_news) = (Instant::now(), true);
    loop {
        let scale = display.panel.scale();
        let input = window.exchange(display.picture_to_send(), scale)?;
        if !input.events.is_empty() || window.size() != display.screen.size {
            (last_input, has_news) = (Instant::now(), true);
        }
        has_news |= run_posts(&mut queue, &mut app);
        if std::mem::take(&mut has_news) || display.is_due() {
            display.update(&mut app, input, window.size())?;
            window.set_title(display.panel.title(&app));
        }
        app.is_closing |= !window.is_open();
        if app.is_closing && app.try_to_close()? {
            run_posts(&mut queue, &mut app);
            return Ok(());
        }
        let poll = if last_input.elapsed() < ACTIVE_TIME { ACTIVE_POLL } else { IDLE_POLL };
        has_news = receive_reports(&mut app, display.time_to_spare().min(poll))?;
    }
}

/// Says whether there were any.
fn run_posts(queue: &mut MainQueue<App>, app: &mut App) -> bool {
    let has_posts = queue.wait_timeout(Duration::ZERO);
    if has_posts {
        queue.run(app).into_iter().for_each(|panic| app.tell(Err(panic)));
    }
    has_posts
}

/// Waits at most `timeout` for the render worker, and says whether it had anything to report.
fn receive_reports(app: &mut App, mut timeout: Duration) -> Result<bool> {
    let mut reports = Vec::new();
    while app.canvas.worker.receive(timeout, |report| reports.push(report))? {
        timeout = Duration::ZERO;
    }
    let has_reports = !reports.is_empty();
    reports.into_iter().for_each(|report| app.receive(report));
    Ok(has_reports)
}

/// The window's contents, made anew only as far as they change.
struct Display {
    context: egui::Context,
    panel: Panel,
    painter: Painter,
    screen: Picture,
    /// What `screen` shows: the panel's shapes, and the number of the model's frame.
    shapes: Vec<ClippedShape>,
    frame: u64,
    /// When `screen` was sent to the window, unless it has changed since.
    sent: Option<Instant>,
    /// When the panel wants to be laid out again even without input.
    due: Option<Instant>,
}

impl Display {
    fn new() -> Result<Self> {
        let context = egui::Context::default();
        let (panel, painter) = (Panel::new(&context), Painter::new()?);
        let (screen, shapes) = Default::default();
        Ok(Self { context, panel, painter, screen, shapes, frame: 0, sent: None, due: None })
    }

    fn is_due(&self) -> bool {
        self.due.is_some_and(|due| due <= Instant::now())
    }

    fn time_to_spare(&self) -> Duration {
        match (self.sent, self.due) {
            (None, _) => Duration::ZERO,
            (_, Some(due)) => due.saturating_duration_since(Instant::now()),
            (_, None) => Duration::MAX,
        }
    }

    fn picture_to_send(&mut self) -> Option<&Picture> {
        if self.screen.pixels.is_empty() || self.sent.is_some_and(|sent| sent.elapsed() < RESEND) {
            return None;
        }
        self.sent = Some(Instant::now());
        Some(&self.screen)
    }

    fn update(&mut self, app: &mut App, input: RawInput, size: [u32; 2]) -> Result<()> {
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
