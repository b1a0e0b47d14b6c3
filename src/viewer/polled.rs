//! Windows and macOS, where minifb gives the state of the mouse, and no events.

use std::time::{Duration, Instant};

use egui::{Event, Modifiers, MouseWheelUnit, PointerButton, Pos2, vec2};
use minifb::{MouseButton, MouseMode, Window, WindowOptions};

/// What minifb reports for one notch of the wheel: a tenth of Windows' 120, or one of macOS's lines.
const WHEEL_NOTCH: f32 = if cfg!(windows) { 12.0 } else { 1.0 };
/// macOS multiplies the lines of a wheel that turns fast.
const MOST_NOTCHES: f32 = 3.0;

/// minifb does not tell when the window has been uncovered, so the pixels are sent again this often.
const RESEND: Duration = Duration::from_secs(1);

const BUTTONS: [(MouseButton, PointerButton); 3] = [
    (MouseButton::Left, PointerButton::Primary),
    (MouseButton::Right, PointerButton::Secondary),
    (MouseButton::Middle, PointerButton::Middle),
];

#[derive(Default)]
pub(super) struct Platform {
    pointer: Option<Pos2>,
    buttons_down: [bool; BUTTONS.len()],
    resent: Option<Instant>,
}

impl Platform {
    pub fn open(
        options: WindowOptions,
        open: impl FnOnce(WindowOptions) -> Result<Window, String>,
    ) -> Result<(Window, Self), String> {
        // AppKit would end the process, and minifb does not check.
        if cfg!(target_os = "macos") && std::thread::current().name() != Some("main") {
            return Err("on macOS only the main thread may open a window".into());
        }
        Ok((open(options)?, Self::default()))
    }

    pub fn has_alpha(&self) -> bool {
        false
    }

    /// On a dense screen both systems stretch minifb's window themselves.
    pub fn density(&self) -> f32 {
        1.0
    }

    /// Whether the window may have lost pixels since this last said so.
    pub fn take_damage(&mut self) -> bool {
        let is_due = self.resent.is_none_or(|resent| resent.elapsed() >= RESEND);
        if is_due {
            self.resent = Some(Instant::now());
        }
        is_due
    }

    /// Gives `add` what the mouse has done, in pixels.
    pub fn read_mouse(
        &mut self,
        window: &Window,
        modifiers: Modifiers,
        mut add: impl FnMut(Event),
    ) {
        let is_dragging = self.buttons_down.contains(&true);
        let mode = if is_dragging { MouseMode::Pass } else { MouseMode::Discard };
        let pointer = window.get_mouse_pos(mode).map(Pos2::from);
        if pointer != self.pointer {
            add(pointer.map_or(Event::PointerGone, Event::PointerMoved));
            self.pointer = pointer;
        }
        let Some(pos) = pointer else { return };
        for ((native, button), was_down) in BUTTONS.into_iter().zip(&mut self.buttons_down) {
            let pressed = window.get_mouse_down(native);
            if std::mem::replace(was_down, pressed) != pressed {
                add(Event::PointerButton { pos, button, pressed, modifiers });
            }
        }
        if let Some((x, y)) = window.get_scroll_wheel() {
            let [x, y] = [x, y].map(|turn| (turn / WHEEL_NOTCH).clamp(-MOST_NOTCHES, MOST_NOTCHES));
            add(Event::MouseWheel { unit: MouseWheelUnit::Line, delta: vec2(x, y), modifiers });
        }
    }
}
