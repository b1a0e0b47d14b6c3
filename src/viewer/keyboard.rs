//! minifb's keys as egui's events.

use std::sync::mpsc::{self, Receiver, Sender};

use egui::{Event, Modifiers};
use minifb::{InputCallback, Key};

/// macOS types these for the arrows and the function keys.
const FUNCTION_KEYS: std::ops::RangeInclusive<char> = '\u{f700}'..='\u{f8ff}';

enum Stroke {
    Typed(u32),
    Key(Key, bool),
}

/// Hears every key, where polling would miss one that is pressed and released between two polls.
struct Listener(Sender<Stroke>);

// The receiver goes only when the window does, so sending does not fail.
impl InputCallback for Listener {
    fn add_char(&mut self, code: u32) {
        let _ = self.0.send(Stroke::Typed(code));
    }

    fn set_key_state(&mut self, key: Key, is_down: bool) {
        let _ = self.0.send(Stroke::Key(key, is_down));
    }
}

pub(super) struct Keyboard {
    strokes: Receiver<Stroke>,
    held: Vec<Key>,
}

impl Keyboard {
    pub fn new() -> (Self, Box<dyn InputCallback>) {
        let (sender, strokes) = mpsc::channel();
        (Self { strokes, held: Vec::new() }, Box::new(Listener(sender)))
    }

    pub fn modifiers(&self) -> Modifiers {
        let either = |left, right| self.held.contains(&left) || self.held.contains(&right);
        let (shift, ctrl) =
            (either(Key::LeftShift, Key::RightShift), either(Key::LeftCtrl, Key::RightCtrl));
        let mac_cmd = cfg!(target_os = "macos") && either(Key::LeftSuper, Key::RightSuper);
        let command = if cfg!(target_os = "macos") { mac_cmd } else { ctrl };
        Modifiers { shift, ctrl, mac_cmd, command, alt: false }
    }

    /// For when the window loses the focus, and so will not hear of their release.
    pub fn release_all(&mut self) {
        self.held.clear();
    }

    /// After Command-Tab, minifb on macOS tells neither of the lost focus nor of Command's release.
    /// No click uses that key, so the click that comes back to the window can let go of it.
    pub fn release_command(&mut self) {
        self.held.retain(|key| !matches!(key, Key::LeftSuper | Key::RightSuper));
    }

    pub fn read(&mut self, mut add: impl FnMut(Event)) {
        while let Ok(stroke) = self.strokes.try_recv() {
            let event = match stroke {
                // With Command, a letter on macOS is a shortcut, yet minifb passes it on as text.
                Stroke::Typed(code) => char::from_u32(code)
                    .filter(|typed| !typed.is_control() && !FUNCTION_KEYS.contains(typed))
                    .filter(|_| !self.modifiers().mac_cmd)
                    .map(|typed| Event::Text(typed.into())),
                Stroke::Key(key, pressed) => {
                    self.held.retain(|&held| held != key);
                    self.held.extend(pressed.then_some(key));
                    let (modifiers, physical_key) = (self.modifiers(), None);
                    translated(key).map(|key| Event::Key {
                        key,
                        physical_key,
                        pressed,
                        repeat: false,
                        modifiers,
                    })
                }
            };
            event.into_iter().for_each(&mut add);
        }
    }
}

/// The keys that edit text, and those that are held to fly.
fn translated(key: Key) -> Option<egui::Key> {
    Some(match key {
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
        Key::W => egui::Key::W,
        Key::A => egui::Key::A,
        Key::S => egui::Key::S,
        Key::D => egui::Key::D,
        Key::Q => egui::Key::Q,
        Key::E => egui::Key::E,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_has_the_modifiers_of_its_moment_and_an_arrow_types_nothing() {
        let ((mut keyboard, mut listener), mut events) = (Keyboard::new(), Vec::new());
        listener.set_key_state(Key::RightShift, true);
        listener.set_key_state(Key::Left, true);
        listener.add_char(0xf702);
        listener.set_key_state(Key::RightShift, false);
        keyboard.read(|event| events.push(event));
        assert!(
            matches!(events[..], [Event::Key { modifiers: Modifiers::SHIFT, .. }]),
            "{events:?}"
        );
        assert_eq!(keyboard.modifiers(), Modifiers::NONE);
    }
}
