//! What minifb lacks on X11, from a connection of our own.
//!
//! - When minifb gives up on a display that it has opened, it frees the screen's default graphics
//!   context, and closing the display frees that again. It gives up if pixels are not 32 bits wide,
//!   or if it gets no input context. So both are tried here first.
//! - It keeps only the last state of each button, which loses a tap on a touchpad or through a
//!   remote desktop. So the mouse's events come here instead.
//! - It knows nothing of the screen's density, and does not tell when the window is uncovered.

#![allow(unsafe_code)]

use std::ffi::{CStr, c_int, c_long, c_void};
use std::mem::MaybeUninit;
use std::ptr::{NonNull, null, null_mut};

use egui::{Event, Modifiers, MouseWheelUnit, PointerButton, pos2, vec2};
use minifb::{Window, WindowOptions};
use raw_window_handle::{HasDisplayHandle, RawDisplayHandle};
use x11_dl::xlib::{self, Xlib};

pub(super) struct Platform {
    server: Connection,
    has_alpha: bool,
    density: f32,
    is_exposed: bool,
}

impl Platform {
    /// The error says what is wrong.
    pub fn open(
        options: WindowOptions,
        open: impl FnOnce(WindowOptions) -> Result<Window, String>,
    ) -> Result<(Window, Self), String> {
        // With no Xlib or no server, minifb fails cleanly and names the cause.
        let Some(server) = Connection::open() else {
            return open(options).and(Err("the display takes no second connection".into()));
        };
        let (window, has_alpha) = open_window(&server, options, open)?;
        server.take_mouse(&window)?;
        let density = server.dots_per_inch().map_or(1.0, |dots| dots / 96.0);
        Ok((window, Self { server, has_alpha, density, is_exposed: false }))
    }

    /// Whether the window takes the top byte of a pixel for alpha.
    pub fn has_alpha(&self) -> bool {
        self.has_alpha
    }

    /// Pixels for each point, as the desktop has set it.
    pub fn density(&self) -> f32 {
        self.density
    }

    /// Gives `add` what the mouse has done, in pixels.
    pub fn read_mouse(&mut self, _: &Window, _: Modifiers, mut add: impl FnMut(Event)) {
        while let Some(event) = self.server.next_event() {
            self.is_exposed |= event.get_type() == xlib::Expose;
            mouse_event(event).into_iter().for_each(&mut add);
        }
    }

    /// Whether the window may have lost pixels since this last said so.
    pub fn take_damage(&mut self) -> bool {
        std::mem::take(&mut self.is_exposed)
    }
}

fn mouse_event(event: xlib::XEvent) -> Option<Event> {
    const DRAGGING: u32 = xlib::Button1Mask | xlib::Button2Mask | xlib::Button3Mask;
    let place = |x, y| pos2(x as f32, y as f32);
    let pressed = match event.get_type() {
        xlib::MotionNotify => {
            let xlib::XMotionEvent { x, y, .. } = event.into();
            return Some(Event::PointerMoved(place(x, y)));
        }
        xlib::EnterNotify | xlib::LeaveNotify => {
            let xlib::XCrossingEvent { type_, x, y, state, mode, .. } = event.into();
            let is_gone =
                type_ == xlib::LeaveNotify && mode != xlib::NotifyGrab && state & DRAGGING == 0;
            return Some(if is_gone {
                Event::PointerGone
            } else {
                Event::PointerMoved(place(x, y))
            });
        }
        xlib::ButtonPress => true,
        xlib::ButtonRelease => false,
        _ => return None,
    };
    let xlib::XButtonEvent { x, y, state, button, .. } = event.into();
    let modifiers = Modifiers { shift: state & xlib::ShiftMask != 0, ..Modifiers::NONE };
    let (pos, unit) = (place(x, y), MouseWheelUnit::Line);
    let click = |button| Some(Event::PointerButton { pos, button, pressed, modifiers });
    let notch = |x, y| pressed.then_some(Event::MouseWheel { unit, delta: vec2(x, y), modifiers });
    match button {
        1 => click(PointerButton::Primary),
        2 => click(PointerButton::Middle),
        3 => click(PointerButton::Secondary),
        4 => notch(0.0, 1.0),
        5 => notch(0.0, -1.0),
        6 => notch(1.0, 0.0),
        7 => notch(-1.0, 0.0),
        _ => None,
    }
}

/// Also says whether the window's pixels have alpha.
fn open_window(
    server: &Connection,
    options: WindowOptions,
    open: impl FnOnce(WindowOptions) -> Result<Window, String>,
) -> Result<(Window, bool), String> {
    let depth = server.default_depth();
    // A shallow screen usually offers windows with alpha too, and converts their pixels itself.
    let has_alpha = server.bits_per_pixel(depth) != Some(32);
    if has_alpha && !server.has_visual_with_alpha() {
        return Err(format!(
            "the display has {depth}-bit colour, and the window needs 24 (start its server with `-depth 24`)"
        ));
    }
    if !server.has_input_method() {
        choose_built_in_input_method();
        if !server.has_input_method() {
            return Err("Xlib has no input method for this locale (is its data installed?)".into());
        }
    }
    // minifb grants alpha only to a window with no border, so the border is put back afterwards.
    let mut window =
        open(WindowOptions { transparency: has_alpha, borderless: has_alpha, ..options })?;
    if has_alpha {
        server.restore_border(&mut window);
    }
    Ok((window, has_alpha))
}

/// Replaces the input method that `XMODIFIERS` names with Xlib's own, which needs no server.
///
/// Nothing else reaches minifb: it has Xlib read the variable just before it asks for the method.
fn choose_built_in_input_method() {
    if std::env::var_os("XMODIFIERS").is_some() {
        // SAFETY: Rust's readers of the environment take a lock, and those in C do not. But the
        // variable exists, so the C library only swaps one pointer in its table and moves nothing.
        // A reader finds the old text or the new, and an inherited text is never freed.
        unsafe { std::env::set_var("XMODIFIERS", "@im=none") };
    }
}

struct Connection {
    xlib: Xlib,
    /// Open until the drop.
    display: NonNull<xlib::Display>,
}

impl Connection {
    fn open() -> Option<Self> {
        let xlib = Xlib::open().ok()?;
        // SAFETY: a null name means `DISPLAY`. minifb turns on Xlib's locks, which has to happen
        // before any other call, so it is done here too.
        let display = unsafe {
            (xlib.XInitThreads)();
            (xlib.XOpenDisplay)(null())
        };
        Some(Self { display: NonNull::new(display)?, xlib })
    }

    fn default_depth(&self) -> c_int {
        let (xlib, display) = (&self.xlib, self.display.as_ptr());
        // SAFETY: the display is open, and the screen is one of its own.
        unsafe { (xlib.XDefaultDepth)(display, (xlib.XDefaultScreen)(display)) }
    }

    fn bits_per_pixel(&self, depth: c_int) -> Option<c_int> {
        let (xlib, display, mut count) = (&self.xlib, self.display.as_ptr(), 0);
        // SAFETY: the display is open. The list has `count` entries, and is freed after its last use.
        unsafe {
            let list = NonNull::new((xlib.XListPixmapFormats)(display, &mut count))?;
            let formats = std::slice::from_raw_parts(list.as_ptr(), count as usize);
            let bits = formats.iter().find(|it| it.depth == depth).map(|it| it.bits_per_pixel);
            (xlib.XFree)(list.as_ptr().cast());
            bits
        }
    }

    fn has_visual_with_alpha(&self) -> bool {
        let (xlib, display, mut found) = (&self.xlib, self.display.as_ptr(), MaybeUninit::uninit());
        // SAFETY: the display is open, and `found` is only written.
        unsafe {
            let screen = (xlib.XDefaultScreen)(display);
            (xlib.XMatchVisualInfo)(display, screen, 32, xlib::TrueColor, found.as_mut_ptr()) != 0
        }
    }

    /// Asks for the same method and style of context as minifb does.
    fn has_input_method(&self) -> bool {
        let (xlib, display) = (&self.xlib, self.display.as_ptr());
        // SAFETY: the display is open. Names end in NUL, the list of arguments ends in null, and
        // each handle is checked before its use and released once.
        unsafe {
            (xlib.XSetLocaleModifiers)(c"".as_ptr());
            let method = (xlib.XOpenIM)(display, null_mut(), null_mut(), null_mut());
            if method.is_null() {
                return false;
            }
            let style = (xlib::XIMPreeditNothing | xlib::XIMStatusNothing) as c_long;
            let context =
                (xlib.XCreateIC)(method, xlib::XNInputStyle_0.as_ptr(), style, null::<c_void>());
            if !context.is_null() {
                (xlib.XDestroyIC)(context);
            }
            (xlib.XCloseIM)(method);
            !context.is_null()
        }
    }

    fn dots_per_inch(&self) -> Option<f32> {
        let (xlib, display) = (&self.xlib, self.display.as_ptr());
        // SAFETY: the display is open and the names end in NUL. So does the text, which Xlib owns.
        let text = unsafe {
            let text = NonNull::new((xlib.XGetDefault)(display, c"Xft".as_ptr(), c"dpi".as_ptr()))?;
            CStr::from_ptr(text.as_ptr())
        };
        text.to_str().ok()?.trim().parse().ok()
    }

    /// Only one connection may hear a window's buttons, so minifb's lets go of them first.
    fn take_mouse(&self, window: &Window) -> Result<(), String> {
        const LEFT: c_long = xlib::StructureNotifyMask
            | xlib::KeyPressMask
            | xlib::KeyReleaseMask
            | xlib::FocusChangeMask;
        const TAKEN: c_long = xlib::ButtonPressMask
            | xlib::ButtonReleaseMask
            | xlib::PointerMotionMask
            | xlib::EnterWindowMask
            | xlib::LeaveWindowMask
            | xlib::ExposureMask;
        let minifbs = match window.display_handle().map(|handle| handle.as_raw()) {
            Ok(RawDisplayHandle::Xlib(handle)) => handle.display,
            _ => None,
        };
        let minifbs = minifbs.ok_or("the window is not one of X11")?.as_ptr().cast();
        for (display, mask) in [(minifbs, LEFT), (self.display.as_ptr(), TAKEN)] {
            // SAFETY: both displays are open while `window` lives, and its handle is its id.
            unsafe {
                (self.xlib.XSelectInput)(display, window.get_window_handle() as xlib::Window, mask);
                (self.xlib.XSync)(display, xlib::False);
            }
        }
        Ok(())
    }

    fn next_event(&self) -> Option<xlib::XEvent> {
        let (xlib, display, mut event) =
            (&self.xlib, self.display.as_ptr(), xlib::XEvent { pad: [0; _] });
        // SAFETY: the display is open. With an event pending, the second call does not wait.
        unsafe {
            ((xlib.XPending)(display) > 0).then(|| {
                (xlib.XNextEvent)(display, &mut event);
                event
            })
        }
    }

    fn restore_border(&self, window: &mut Window) {
        // Makes a round trip, so that the server has minifb's hint before it is asked to delete it.
        window.update();
        let (xlib, display) = (&self.xlib, self.display.as_ptr());
        // SAFETY: the display is open and the name ends in NUL. On X11 the handle is a window's id.
        unsafe {
            let hints = (xlib.XInternAtom)(display, c"_MOTIF_WM_HINTS".as_ptr(), xlib::False);
            (xlib.XDeleteProperty)(display, window.get_window_handle() as xlib::Window, hints);
        }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        // SAFETY: the display is open, and nothing uses it afterwards.
        unsafe { (self.xlib.XCloseDisplay)(self.display.as_ptr()) };
    }
}
