//! Reading the lines, words and numbers of the text formats, in pieces that threads can share.

use std::fmt;

use crate::{Error, Result};

/// A piece is about this long, whatever the number of threads.
const PIECE_BYTES: usize = 1 << 18;
/// How much of a file is looked at to tell its format.
pub(crate) const HEAD_BYTES: usize = 4096;

/// The start of the file as lower-case text.
pub(crate) fn head(bytes: &[u8]) -> String {
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes[..bytes.len().min(HEAD_BYTES)]);
    text.trim_start().to_ascii_lowercase()
}

/// A word from a file, made fit for a message.
pub(crate) fn quoted(word: &[u8]) -> String {
    format!("{:?}", String::from_utf8_lossy(&word[..word.len().min(60)]))
}

/// A place in a text. Reading words and numbers stops at the end of the line.
#[derive(Clone, Copy)]
pub(crate) struct Words<'a> {
    /// Starts where the file does, so that a line's number can be found when a message needs it.
    text: &'a [u8],
    at: usize,
}

impl<'a> Words<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self { text, at: 0 }
    }

    /// Cuts the rest into pieces, each before a line whose first word `starts_piece`.
    pub fn pieces(mut self, starts_piece: impl Fn(&[u8]) -> bool) -> Vec<Self> {
        let mut pieces = Vec::new();
        while !self.is_done() {
            let start = self.at;
            self.at = self.text.len().min(start + PIECE_BYTES);
            self.next_line();
            while !self.is_done() && !starts_piece(self.peek()) {
                self.next_line();
            }
            pieces.push(Self { text: &self.text[..self.at], at: start });
        }
        pieces
    }

    pub fn is_done(&self) -> bool {
        self.at >= self.text.len()
    }

    /// The bytes not yet read.
    pub fn unread(&self) -> &'a [u8] {
        &self.text[self.at..]
    }

    /// Moves past the rest of this line and its ending: LF, CR LF or CR.
    #[inline]
    pub fn next_line(&mut self) {
        if self.byte() != Some(b'\n') {
            self.at += self.line_length();
            self.skip(b'\r');
        }
        self.skip(b'\n');
    }

    /// Moves to the next word that is not in a comment, on whichever line it is.
    #[inline]
    pub fn skip_blank_lines(&mut self) {
        while self.at_line_end() && !self.is_done() {
            self.next_line();
        }
    }

    /// Whether the line holds nothing more, or only a `#` comment.
    #[inline]
    pub fn at_line_end(&mut self) -> bool {
        self.skip_blanks();
        matches!(self.byte(), None | Some(b'\n' | b'\r' | b'#'))
    }

    /// The next word, which is empty at the end of the line.
    #[inline]
    pub fn word(&mut self) -> &'a [u8] {
        self.skip_blanks();
        let start = self.at;
        while self.byte().is_some_and(|byte| byte > b' ') {
            self.at += 1;
        }
        &self.text[start..self.at]
    }

    /// The next word, without moving past it.
    pub fn peek(&self) -> &'a [u8] {
        { *self }.word()
    }

    /// The rest of the line, trimmed: a name, which may hold spaces.
    pub fn rest(&mut self) -> &'a [u8] {
        let rest = &self.unread()[..self.line_length()];
        self.at += rest.len();
        rest.trim_ascii()
    }

    /// Reads the next word if it is a number.
    #[inline]
    pub fn number(&mut self) -> Option<f64> {
        self.skip_blanks();
        let (number, length) = fast_float2::parse_partial(self.unread()).ok()?;
        if self.unread().get(length).is_some_and(|&next| next > b' ' && next != b'\\') {
            return self.unusual_number(number, length);
        }
        self.at += length;
        Some(number)
    }

    /// Reads the next word, which must be a number.
    #[inline]
    pub fn expect_number(&mut self) -> Result<f64> {
        self.number().ok_or_else(|| self.expected("a number"))
    }

    /// Reads a whole number that starts right here. One too large for `i64` saturates.
    #[inline(always)]
    pub fn integer(&mut self) -> Option<i64> {
        let Some((value, length)) = self.unread().first_chunk().and_then(short_number) else {
            return self.any_integer();
        };
        self.at += length;
        Some(value.into())
    }

    /// Moves past `byte` if it comes next.
    #[inline]
    pub fn skip(&mut self, byte: u8) -> bool {
        let found = self.byte() == Some(byte);
        self.at += usize::from(found);
        found
    }

    /// An error that names this line.
    #[cold]
    pub fn error(&self, cause: impl fmt::Display) -> Error {
        let read = &self.text[..self.at];
        let breaks = memchr::memchr2_iter(b'\n', b'\r', read)
            .filter(|&at| !self.text[at..].starts_with(b"\r\n"));
        Error::malformed(cause.to_string()).at(format_args!("line {}", breaks.count() + 1))
    }

    /// An error that says what should have come next, and what did.
    #[cold]
    pub fn expected(&self, what: &str) -> Error {
        let mut after = *self;
        match after.word() {
            b"" if after.is_done() => {
                self.error(format_args!("the file is cut short before {what}"))
            }
            b"" => self.error(format_args!("expected {what}, found the end of the line")),
            word => self.error(format_args!("expected {what}, found {}", quoted(word))),
        }
    }

    fn any_integer(&mut self) -> Option<i64> {
        let negative = self.byte() == Some(b'-');
        let start = self.at + usize::from(negative || self.byte() == Some(b'+'));
        let (mut end, mut value) = (start, 0_i64);
        while let Some(digit @ b'0'..=b'9') = self.text.get(end) {
            value = value.min(i64::MAX / 16) * 10 + i64::from(digit - b'0');
            end += 1;
        }
        (end > start).then(|| {
            self.at = end;
            if negative { -value } else { value }
        })
    }

    /// Reads a word whose first `length` bytes are `number`, and which goes on.
    #[cold]
    fn unusual_number(&mut self, number: f64, length: usize) -> Option<f64> {
        let word = self.peek();
        let (number, length) = match &word[length..] {
            // `1.#QNAN` and `-1.#IND`, from Microsoft's C library.
            [b'#', b'Q' | b'S' | b'I', ..] => (f64::NAN, word.len()),
            [b'#', ..] => (number, length),
            [b','] => (number, word.len()),
            // The decimal comma of an exporter that ran in a European locale.
            [b',', fraction @ ..] => {
                (fast_float2::parse([&word[..length], b".", fraction].concat()).ok()?, word.len())
            }
            _ => return None,
        };
        self.at += length;
        Some(number)
    }

    #[inline]
    fn byte(&self) -> Option<u8> {
        self.text.get(self.at).copied()
    }

    fn line_length(&self) -> usize {
        memchr::memchr2(b'\n', b'\r', self.unread()).unwrap_or(self.unread().len())
    }

    /// Skips spaces, control characters, and a line break that a backslash cancels.
    #[inline]
    fn skip_blanks(&mut self) {
        loop {
            match self.byte() {
                Some(b'\n' | b'\r') => return,
                Some(0..=b' ') => self.at += 1,
                Some(b'\\') if self.line_is_continued() => self.next_line(),
                _ => return,
            }
        }
    }

    #[cold]
    fn line_is_continued(&self) -> bool {
        let next = self.unread()[1..].iter().find(|byte| !matches!(byte, b' ' | b'\t'));
        matches!(next, Some(b'\n' | b'\r'))
    }
}

/// The value and length of the one to seven digits that start `bytes`, found without a loop.
///
/// Most of an OBJ file is indices. The bytes are taken as the lanes of one word, in which
/// neighbouring digits are joined into pairs, the pairs into fours, and the fours into one.
#[inline(always)]
fn short_number(bytes: &[u8; 8]) -> Option<(u32, usize)> {
    const EACH: u64 = u64::from_le_bytes([1; 8]);
    let digits = u64::from_le_bytes(*bytes) ^ (EACH * u64::from(b'0'));
    let over_nine = (digits | digits.wrapping_add(EACH * 6)) & (EACH * 0xF0);
    let length = over_nine.trailing_zeros() / 8;
    if !(1..8).contains(&length) {
        return None;
    }
    let join = |lanes: u64, scale: u64, bits: u32| lanes.wrapping_mul(scale << bits | 1) >> bits;
    let pairs = join(digits << (64 - 8 * length), 10, 8) & 0x00FF_00FF_00FF_00FF;
    let fours = join(pairs, 100, 16) & 0x0000_FFFF_0000_FFFF;
    Some((join(fours, 10_000, 32) as u32, length as usize))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_integer_of_any_length_ends_at_any_other_byte() {
        for digits in (1..=12).map(|length| &"980706154329"[..length]) {
            for end in (0..=u8::MAX).filter(|byte| !byte.is_ascii_digit()) {
                let text = [digits.as_bytes(), &[end], b"12345678"].concat();
                let mut words = Words::new(&text);
                assert_eq!(words.integer(), digits.parse().ok());
                assert_eq!(words.unread(), &text[digits.len()..]);
            }
        }
    }
}
