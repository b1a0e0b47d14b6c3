//! The window thread: it takes input, lays out the panel and presents, and otherwise sleeps.

use std::time::{Duration, Instant};

use super::Viewer;
use super::app::App;
use super::display::Display;
use super::panel;
use super::window::Window;
use crate::Result;
use crate::pool::MainQueue;

/// minifb cannot wait for input, so it is polled: often while the user is active, then less so.
const ACTIVE_POLL: Duration = Duration::from_millis(6);
const IDLE_POLL: Duration = Duration::from_millis(25);
const ACTIVE_TIME: Duration = Duration::from_secs(2);

pub(super) fn run(options: Viewer) -> Result<()> {
    let (size, mut queue) = (options.size, MainQueue::new());
    let mut app = App::new(options, queue.poster())?;
    let mut window = Window::open(size)?;
    let mut display = Display::new()?;
    app.size[0] = size[0].saturating_sub((panel::WIDTH * window.density()) as u32).max(1);
    app.load_model(0);
    app.load_sky(0);

    let (mut last_input, mut has_news) = (Instant::now(), true);
    loop {
        let scale = window.density() * display.panel.zoom();
        let picture = display.picture_to_send(window.take_damage());
        let input = window.exchange(picture, scale)?;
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
        let spare = if window.has_backlog() { Duration::ZERO } else { display.time_to_spare() };
        has_news = receive_reports(&mut app, spare.min(poll))?;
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
