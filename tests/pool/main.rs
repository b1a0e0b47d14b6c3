//! The pool and the mechanisms beside it, through their public API.

mod events;
mod jobs;
mod loops;
mod main_queue;
#[cfg(target_os = "linux")]
mod process;
mod tasks;
mod worker;

use std::time::{Duration, Instant};

use rastile::pool::{Event, Pool};

/// Longer than anything here takes. It only turns a hang into a failure.
const PATIENCE: Duration = Duration::from_secs(60);
/// For waits that are expected to time out.
const MOMENT: Duration = Duration::from_millis(20);

fn wait_until(condition: impl Fn() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < PATIENCE, "the condition never came true");
        std::thread::sleep(Duration::from_millis(1));
    }
}

/// Keeps every thread of an idle pool inside a background task until the event is set.
fn occupy(pool: &Pool) -> Event {
    let release = Event::manual_reset();
    for _ in 0..pool.threads() {
        let release = release.clone();
        pool.spawn(move |_| assert!(release.wait_timeout(PATIENCE)));
    }
    wait_until(|| pool.running() == pool.threads());
    release
}

fn panic_text(work: impl FnOnce()) -> String {
    let payload = std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).unwrap_err();
    payload.downcast_ref::<&str>().expect("a literal message").to_string()
}
