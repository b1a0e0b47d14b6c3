//! What happens once the view has stopped.

use crate::desktop::{Desktop, wait_for};
use crate::{RED, area, holds, open};

#[test]
#[ignore = "needs Xvfb"]
fn a_picture_is_refined_at_rest_but_not_in_motion_and_then_nothing_runs() {
    let desktop = Desktop::open(&[], &["--floor"]);
    desktop.wait_for_title("Rocket");
    desktop.wait_until_it_shows("the sky", |shown| shown[(790, 300)][2] > 40);
    desktop.xdotool("mousemove 600 300 mousedown 1 mousemove 560 320");
    let command = desktop.command();
    assert!(command.contains(" --ao") && command.contains(" --supersample 2"), "{command}");
    let refined = desktop.render(&command);
    assert!(!holds(&desktop.look(), &refined));

    desktop.xdotool("mouseup 1");
    desktop.wait_until_it_shows("the refined picture", |shown| holds(shown, &refined));
    wait_for("the threads to sleep", || {
        let before = desktop.drawing_time();
        // The window has gone through some turns when these have come back.
        (0..5).for_each(|_| drop(desktop.command()));
        (desktop.drawing_time() == before).then_some(())
    });
}

#[test]
#[ignore = "needs Xvfb"]
fn an_uncovered_window_gets_its_pixels_back() {
    let desktop = open(&["square.obj"]);
    desktop.remap();
    desktop.wait_until_it_shows("the square", |shown| area(shown, RED) > 10_000);
}
