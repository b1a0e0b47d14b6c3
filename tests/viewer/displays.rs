//! Displays and input methods that are not the usual ones.

use crate::desktop::{Desktop, Server, wait_for};
use crate::{BLUE, RED, RED_PAINT, SQUARE, area};

/// Checks that a red square reaches the screen, and that both letters and other keys are heard.
fn shows_a_model_and_takes_keys(server: Server, variables: &[(&str, &str)]) {
    let files = [("square.obj", SQUARE), ("paint.mtl", RED_PAINT)];
    let flags = "square.obj --shading unlit --tonemap none --background #00f";
    let mut desktop =
        Desktop::open_on(server, variables, &files, &Vec::from_iter(flags.split(' ')));
    wait_for("red on blue", || {
        let screen = desktop.look_at_screen();
        (area(&screen, RED) > 10_000 && area(&screen, BLUE) > 10_000).then_some(())
    });
    assert!(desktop.command().contains("square.obj -o "));
    desktop.press("Escape");
    assert_eq!(desktop.wait_for_exit(), "");
}

/// What the viewer says when it gives up.
fn complaint(server: Server) -> String {
    let output = server.viewer().output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(1), "{}: {message}", output.status);
    assert!(message.contains("rastile render"), "{message}");
    message
}

#[test]
#[ignore = "needs Xvfb"]
fn it_opens_when_the_input_method_is_not_running() {
    shows_a_model_and_takes_keys(Server::start(24, &[]), &[("XMODIFIERS", "@im=fcitx")]);
}

#[test]
#[ignore = "needs Xvfb"]
fn it_opens_on_a_16_bit_display() {
    shows_a_model_and_takes_keys(Server::start(16, &[]), &[]);
}

#[test]
#[ignore = "needs Xvfb"]
fn a_shallow_display_that_cannot_convert_pixels_is_named() {
    for depth in [8, 16] {
        let message = complaint(Server::start(depth, &["-extension", "Composite"]));
        assert!(message.contains(&format!("{depth}-bit colour")), "{message}");
    }
}
