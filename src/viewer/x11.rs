//! Keeps minifb off its X11 error path, which crashes.
//!
//! When minifb gives up on a display that it has opened, it frees the screen's default graphics
//! context, and closing the display frees that again. It gives up if pixels are not 32 bits wide, or
//! if it gets no input context. So both are tried here first, on a connection of our own.

#![allow(unsafe_code)]

use std::ffi::{c_int, c_long, c_void};
use std::mem::MaybeUninit;
use std::ptr::{NonNull, null, null_mut};

use minifb::WindowOptions;
use x11_dl::xlib::{self, Xlib};

/// Opens a window, and says whether its pixels have alpha. The error says what is wrong.
pub(super) fn open_window(
    options: WindowOptions,
    open: impl FnOnce(WindowOptions) -> Result<minifb::Window, String>,
) -> Result<(minifb::Window, bool), String> {
    // This stays open until minifb has connected, since a server resets when its last client leaves.
    // With no Xlib or no server, minifb fails cleanly and names the cause.
    let Some(server) = Connection::open() else { return Ok((open(options)?, false)) };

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

    fn restore_border(&self, window: &mut minifb::Window) {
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
