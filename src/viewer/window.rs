//! The operating system's window: pixels go in, and egui's input events come out.

use std::collections::VecDeque;
use std::time::Instant;

use egui::{Event, Pos2, RawInput, Rect, ViewportId, ViewportInfo, pos2};
use minifb::{ScaleMode, WindowOptions};

use super::keyboard::Keyboard;
use super::platform::Platform;
use super::screen::Picture;
use crate::{Error, ErrorKind, MAX_SIZE, Result};

/// A window this high is taken to be on a screen of twice the usual density.
const DENSE_HEIGHT: f32 = 1800.0;
/// The panel is not enlarged beyond what leaves the window this many points.
const LEAST_POINTS: [f32; 2] = [800.0, 560.0];

pub(super) struct Window {
    native: minifb::Window,
    platform: Platform,
    keyboard: Keyboard,
    /// Where the picture is made opaque, if the window takes the top byte of a pixel for alpha.
    opaque: Option<Vec<u32>>,
    /// Events that egui has yet to get. Their places are in pixels.
    events: VecDeque<Event>,
    has_focus: bool,
    opened: Instant,
    title: String,
}

impl Window {
    pub(super) fn open([width, height]: [u32; 2]) -> Result<Self> {
        let options =
            WindowOptions { resize: true, scale_mode: ScaleMode::UpperLeft, ..Default::default() };
        let opened = Platform::open(options, |options| {
            minifb::Window::new("rastile", width as usize, height as usize, options)
                .map_err(|cause| format!("no display to open a window on ({cause})"))
        });
        let (mut native, platform) = opened.map_err(|cause| {
            let advice = "`rastile render MODEL -o picture.png` needs no display";
            Error::new(ErrorKind::Io, format!("{cause}; {advice}"))
        })?;
        // The main loop does its own waiting.
        native.set_target_fps(0);
        let (keyboard, listener) = Keyboard::new();
        native.set_input_callback(listener);
        let (opaque, opened) = (platform.has_alpha().then(Vec::new), Instant::now());
        let (events, has_focus, title) = Default::default();
        Ok(Self { native, platform, keyboard, opaque, events, has_focus, opened, title })
    }

    /// How many pixels a point should have, in quarters.
    pub(super) fn density(&self) -> f32 {
        let [width, height] = self.size().map(|side| side as f32);
        let wanted = self.platform.density().max((2.0 * height / DENSE_HEIGHT).floor());
        let room = (width / LEAST_POINTS[0]).min(height / LEAST_POINTS[1]);
        ((wanted.min(room) * 4.0).floor() / 4.0).max(1.0)
    }

    /// Whether input is left over for the next [`exchange`](Self::exchange).
    pub(super) fn has_backlog(&self) -> bool {
        !self.events.is_empty()
    }

    /// Whether the picture has to be sent again.
    pub(super) fn take_damage(&mut self) -> bool {
        self.platform.take_damage()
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
        self.read_input();
        let (modifiers, events) = (self.keyboard.modifiers(), next_turn(&mut self.events, scale));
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

    fn read_input(&mut self) {
        let mut add = |event| self.events.push_back(event);
        self.platform.read_mouse(&self.native, self.keyboard.modifiers(), &mut add);
        self.keyboard.read(&mut add);
        // On macOS, minifb 0.29 gives the opposite.
        let has_focus = self.native.is_active() != cfg!(target_os = "macos");
        if std::mem::replace(&mut self.has_focus, has_focus) && !has_focus {
            self.keyboard.release_all();
            add(Event::WindowFocused(false));
        }
        if self.events.iter().any(|event| matches!(event, Event::PointerButton { .. })) {
            self.keyboard.release_command();
        }
    }
}

/// egui sees only where the pointer is at the end of a turn, so a button gets a turn of its own.
/// A drag then counts in full even if all of it came during one slow turn.
fn next_turn(events: &mut VecDeque<Event>, scale: f32) -> Vec<Event> {
    let button = events.iter().position(|event| matches!(event, Event::PointerButton { .. }));
    let mut turn = Vec::from_iter(events.drain(..button.map_or(events.len(), |at| at.max(1))));
    for event in &mut turn {
        if let Event::PointerMoved(pos) | Event::PointerButton { pos, .. } = event {
            *pos = *pos / scale;
        }
    }
    turn
}
