//! The operating system's window: pixels go in, and egui's input events come out.

use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Instant;

use egui::{
    Event, Modifiers, PointerButton, Pos2, RawInput, Rect, ViewportId, ViewportInfo, pos2, vec2,
};
use minifb::{InputCallback, Key, MouseButton, MouseMode, ScaleMode, WindowOptions};

use super::screen::Picture;
#[cfg(all(unix, not(target_os = "macos")))]
use super::x11::open_window;
use crate::{Error, ErrorKind, MAX_SIZE, Result};

/// What minifb reports for one notch of the wheel. On X11 it counts the press and the release.
const WHEEL_NOTCH: f32 = if cfg!(windows) {
    12.0
} else if cfg!(target_os = "macos") {
    1.0
} else {
    2.0
};

const BUTTONS: [(MouseButton, PointerButton); 3] = [
    (MouseButton::Left, PointerButton::Primary),
    (MouseButton::Right, PointerButton::Secondary),
    (MouseButton::Middle, PointerButton::Middle),
];

pub(super) struct Window {
    native: minifb::Window,
    /// Where the picture is made opaque, if the window takes the top byte of a pixel for alpha.
    opaque: Option<Vec<u32>>,
    keys: Receiver<Event>,
    opened: Instant,
    title: String,
    pointer: Option<Pos2>,
    buttons_down: [bool; BUTTONS.len()],
}

impl Window {
    pub(super) fn open([width, height]: [u32; 2]) -> Result<Self> {
        let options =
            WindowOptions { resize: true, scale_mode: ScaleMode::UpperLeft, ..Default::default() };
        let opened = open_window(options, |options| {
            minifb::Window::new("rastile", width as usize, height as usize, options)
                .map_err(|cause| format!("no display to open a window on ({cause})"))
        });
        let (mut native, has_alpha) = opened.map_err(|cause| {
            let advice = "`rastile render MODEL -o picture.png` needs no display";
            Error::new(ErrorKind::Io, format!("{cause}; {advice}"))
        })?;
        // The main loop does its own waiting.
        native.set_target_fps(0);
        let (sender, keys) = mpsc::channel();
        native.set_input_callback(Box::new(Keyboard(sender)));
        let (opaque, opened, title) = (has_alpha.then(Vec::new), Instant::now(), String::new());
        Ok(Self { native, opaque, keys, opened, title, pointer: None, buttons_down: [false; _] })
    }

    pub(super) fn is_open(&self) -> bool {
        self.native.is_open()
    }

    pub(super) fn size(&self) -> [u32; 2] {
        let (width, height) = self.native.get_size();
        [width, height].map(|side| side.clamp(1, MAX_SIZE as usize) as u32)
    }

    pub(super) fn set_title(&mut self, title: String) {
        if title != self.title {
            self.native.set_title(&title);
            self.title = title;
        }
    }

    /// Shows `picture`, if given, and gives the input since the last call in points of `scale` pixels.
    ///
    /// These are one call because minifb forgets the wheel's movement whenever it presents.
    pub(super) fn exchange(&mut self, picture: Option<&Picture>, scale: f32) -> Result<RawInput> {
        match picture {
            Some(picture) => self.present(picture)?,
            None => self.native.update(),
        }
        let modifiers = self.modifiers();
        let mut events: Vec<Event> = self.keys.try_iter().collect();
        for event in &mut events {
            if let Event::Key { modifiers: held, .. } = event {
                *held = modifiers;
            }
        }
        self.read_mouse(modifiers, scale, &mut events);
        let [width, height] = self.size().map(|side| side as f32 / scale);
        let viewport = ViewportInfo { native_pixels_per_point: Some(scale), ..Default::default() };
        Ok(RawInput {
            screen_rect: Some(Rect::from_min_max(Pos2::ZERO, pos2(width, height))),
            time: Some(self.opened.elapsed().as_secs_f64()),
            viewports: [(ViewportId::ROOT, viewport)].into_iter().collect(),
            modifiers,
            events,
            ..RawInput::default()
        })
    }

    fn present(&mut self, picture: &Picture) -> Result<()> {
        let (mut pixels, [width, height]) = (&picture.pixels, picture.size);
        if let Some(opaque) = &mut self.opaque {
            opaque.clear();
            opaque.extend(pixels.iter().map(|pixel| pixel | 0xff00_0000));
            pixels = opaque;
        }
        let shown = self.native.update_with_buffer(pixels, width as usize, height as usize);
        shown.map_err(|cause| Error::new(ErrorKind::Io, cause.to_string()))
    }

    fn modifiers(&self) -> Modifiers {
        let either = |left, right| self.native.is_key_down(left) || self.native.is_key_down(right);
        let ctrl = either(Key::LeftCtrl, Key::RightCtrl);
        let shift = either(Key::LeftShift, Key::RightShift);
        Modifiers { shift, ctrl, command: ctrl, ..Modifiers::NONE }
    }

    fn read_mouse(&mut self, modifiers: Modifiers, scale: f32, events: &mut Vec<Event>) {
        let is_dragging = self.buttons_down.contains(&true);
        let mode = if is_dragging { MouseMode::Pass } else { MouseMode::Discard };
        let pointer = self.native.get_mouse_pos(mode).map(|pixel| Pos2::from(pixel) / scale);
        if pointer != self.pointer {
            events.push(pointer.map_or(Event::PointerGone, Event::PointerMoved));
            self.pointer = pointer;
        }
        let Some(pos) = pointer else { return };
        for ((native, button), was_down) in BUTTONS.into_iter().zip(&mut self.buttons_down) {
            let pressed = self.native.get_mouse_down(native);
            if std::mem::replace(was_down, pressed) != pressed {
                events.push(Event::PointerButton { pos, button, pressed, modifiers });
            }
        }
        if let Some((x, y)) = self.native.get_scroll_wheel() {
            let (unit, delta) = (egui::MouseWheelUnit::Line, vec2(x, y) / WHEEL_NOTCH);
            events.push(Event::MouseWheel { unit, delta, modifiers });
        }
    }
}

/// Only X11 needs care.
#[cfg(not(all(unix, not(target_os = "macos"))))]
fn open_window(
    options: WindowOptions,
    open: impl FnOnce(WindowOptions) -> Result<minifb::Window, String>,
) -> Result<(minifb::Window, bool), String> {
    Ok((open(options)?, false))
}

/// Hears every key, where polling would miss one that is pressed and released between two polls.
struct Keyboard(Sender<Event>);

impl Keyboard {
    fn send(&self, event: Event) {
        // The receiver goes only when the window does.
        let _ = self.0.send(event);
    }
}

impl InputCallback for Keyboard {
    fn add_char(&mut self, code: u32) {
        if let Some(typed) = char::from_u32(code).filter(|typed| !typed.is_control()) {
            self.send(Event::Text(typed.into()));
        }
    }

    fn set_key_state(&mut self, key: Key, pressed: bool) {
        let key = match key {
            Key::Escape => egui::Key::Escape,
            Key::Enter | Key::NumPadEnter => egui::Key::Enter,
            Key::Backspace => egui::Key::Backspace,
            Key::Delete => egui::Key::Delete,
            Key::Home => egui::Key::Home,
            Key::End => egui::Key::End,
            Key::Left => egui::Key::ArrowLeft,
            Key::Right => egui::Key::ArrowRight,
            Key::Up => egui::Key::ArrowUp,
            Key::Down => egui::Key::ArrowDown,
            _ => return,
        };
        let modifiers = Modifiers::NONE;
        self.send(Event::Key { key, physical_key: None, pressed, repeat: false, modifiers });
    }
}
