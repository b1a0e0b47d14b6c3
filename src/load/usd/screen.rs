//! Checks a layer for what openusd takes on trust.
//!
//! It allocates whatever a count in a binary layer says, and recurses as deep as a layer nests.
//! Either can abort the process, which unlike a panic cannot be caught.

use std::collections::HashSet;
use std::io::Cursor;

use openusd::sdf::Path;
use openusd::usdc::{CrateFile, MAGIC};

use crate::load::context::{Context, contain};
use crate::load::detect::wrong_kind;
use crate::load::limits::check_limit;
use crate::load::soup::quoted;
use crate::{Error, Result};

/// How deep prims, brackets and dictionaries may nest.
pub(super) const MOST_NESTING: u64 = 128;
/// Climbing a path takes time with the square of its length.
const LONGEST_PATH: u64 = 1 << 14;
/// LZ4 shrinks bytes by this much at most, and before it a run of integers takes two bits each.
const BEST_LZ4_RATIO: u64 = 255;

/// Returns a binary layer as it is, and a text layer as UTF-8.
pub(super) fn layer(bytes: Vec<u8>, context: &Context) -> Result<Vec<u8>> {
    if bytes.starts_with(MAGIC) {
        contain("USD", || check_binary(&bytes, context))?;
        return Ok(bytes);
    }
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    let text = text.trim_start();
    if !text.starts_with("#usda") {
        return Err(Error::malformed(wrong_kind(&bytes).unwrap_or("this is not a USD layer")));
    }
    check_text(text)?;
    // With so much as a space after the version, openusd would take the first line for a comment.
    let rest = text.find(['\r', '\n']).map_or("", |end| &text[end..]);
    Ok(["#usda 1.0", rest].concat().into())
}

/// openusd climbs from a path to the root, and some malformed ones are their own parents.
pub(super) fn check_path(path: &Path) -> Result<()> {
    let mut below = path.clone();
    while let Some(above) = below.parent() {
        if above.as_str().len() >= below.as_str().len() {
            return Err(Error::malformed(format!(
                "{} is no path",
                quoted(path.as_str().as_bytes())
            )));
        }
        below = above;
    }
    Ok(())
}

fn check_text(mut text: &str) -> Result<()> {
    let mut depth = 0_u64;
    while let Some(at) = text.bytes().position(|byte| {
        matches!(
            byte,
            b'(' | b')' | b'[' | b']' | b'{' | b'}' | b'#' | b'/' | b'<' | b'"' | b'\'' | b'@'
        )
    }) {
        text = &text[at..];
        match text.as_bytes()[0] {
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {
                if let Some((inside, rest)) = split_quoted(text) {
                    check_expression(inside)?;
                    if text.starts_with('<') && inside.starts_with('/') {
                        check_limit(inside.len() as u64, LONGEST_PATH, "bytes in a path")?;
                        Path::new(inside).iter().try_for_each(check_path)?;
                    }
                    text = rest;
                    continue;
                }
            }
        }
        check_limit(depth, MOST_NESTING, "levels of brackets")?;
        text = &text[1..];
    }
    Ok(())
}

/// What is inside the string, path or comment that `text` starts with, and what comes after it.
pub(super) fn split_quoted(text: &str) -> Option<(&str, &str)> {
    const QUOTES: [(&str, &str); 9] = [
        ("#", "\n"),
        ("/*", "*/"),
        ("<", ">"),
        ("\"\"\"", "\"\"\""),
        ("'''", "'''"),
        ("@@@", "@@@"),
        ("\"", "\""),
        ("'", "'"),
        ("@", "@"),
    ];
    let (text, close) =
        QUOTES.into_iter().find_map(|(open, close)| Some((text.strip_prefix(open)?, close)))?;
    let (bytes, mut at) = (text.as_bytes(), 0);
    while at < bytes.len() {
        if bytes[at..].starts_with(close.as_bytes()) || close == "\n" && bytes[at] == b'\r' {
            return Some((&text[..at], &text[at + close.len()..]));
        }
        at += if bytes[at] == b'\\' && matches!(close, "\"" | "'") { 2 } else { 1 };
    }
    Some((text, ""))
}

/// Text between backticks is an expression, which has a parser of its own.
fn check_expression(text: &str) -> Result<()> {
    let brackets = || text.bytes().filter(|byte| matches!(byte, b'(' | b'[' | b'{')).count() as u64;
    let is_expression = text.starts_with('`') && text.ends_with('`');
    check_limit(
        if is_expression { brackets() } else { 0 },
        MOST_NESTING,
        "brackets in an expression",
    )
}

fn damaged() -> Error {
    Error::malformed("the USD data is damaged or cut short")
}

/// A place in a binary layer. Each method moves past something, and fails if it is not all there.
#[derive(Clone, Copy)]
struct Skim<'a> {
    file: &'a [u8],
    at: u64,
    context: &'a Context<'a>,
}

impl<'a> Skim<'a> {
    fn bytes(&mut self, count: u64) -> Result<&'a [u8]> {
        let end = self.at.checked_add(count).filter(|&end| end <= self.file.len() as u64);
        let start = std::mem::replace(&mut self.at, end.ok_or_else(damaged)?);
        Ok(&self.file[start as usize..self.at as usize])
    }

    fn number(&mut self, size: u64) -> Result<u64> {
        Ok(self.bytes(size)?.iter().rfold(0, |number, &byte| number << 8 | u64::from(byte)))
    }

    /// A count, and as many items of this size.
    fn list(&mut self, size: u64) -> Result<&'a [u8]> {
        let count = self.number(8)?;
        self.bytes(count.saturating_mul(size))
    }

    /// An LZ4 block that unpacks to at least `least` bytes, and at most `most`.
    fn packed(&mut self, least: u64, most: u64) -> Result<&'a [u8]> {
        let block = self.list(1)?;
        if least > block.len() as u64 * BEST_LZ4_RATIO {
            return Err(damaged());
        }
        self.context.reserve(most).map(|()| block)
    }

    fn integers(&mut self, count: u64) -> Result<&'a [u8]> {
        self.packed(count / 4, count.saturating_mul(8))
    }

    /// Follows an offset from here.
    fn jump(&mut self) -> Result<()> {
        self.at = self.at.wrapping_add(self.number(8)?);
        Ok(())
    }
}

fn check_binary(file: &[u8], context: &Context) -> Result<()> {
    let mut skim = Skim { file, at: MAGIC.len() as u64, context };
    let version = skim.bytes(8)?;
    if version[0] != 0 || !(4..=12).contains(&version[1]) {
        let [major, minor] = [version[0], version[1]];
        return Err(Error::unsupported(format!("binary USD {major}.{minor} is not supported")));
    }
    skim.at = skim.number(8)?;
    let sections = skim.list(32)?;
    check_limit(sections.len() as u64 / 32, 64, "sections")?;
    for section in sections.chunks_exact(32) {
        skim.at = Skim { file: section, at: 16, context }.number(8)?;
        check_section(section.split(|&byte| byte == 0).next().unwrap_or_default(), skim)?;
    }
    let parsed = CrateFile::open(Cursor::new(file)).map_err(|_| damaged())?;
    parsed.tokens.iter().try_for_each(|token| check_expression(token))?;
    parsed.paths.iter().try_for_each(check_path)?;
    let mut values = Values { minor: version[1], seen: HashSet::new() };
    parsed.fields.iter().try_for_each(|field| values.check(field.value_rep.0, 0, skim))
}

fn check_section(name: &[u8], mut skim: Skim) -> Result<()> {
    match name {
        b"STRINGS" => _ = skim.list(4)?,
        b"TOKENS" => {
            let (_, size) = (skim.number(8)?, skim.number(8)?);
            skim.packed(size, size)?;
        }
        b"FIELDS" | b"FIELDSETS" | b"SPECS" => {
            let count = skim.number(8)?;
            for _ in 0..if name == b"SPECS" { 3 } else { 1 } {
                skim.integers(count)?;
            }
            if name == b"FIELDS" {
                skim.packed(count.saturating_mul(8), count.saturating_mul(24))?;
            }
        }
        b"PATHS" => {
            let (slots, count) = (skim.number(8)?, skim.number(8)?);
            let [_, _, jumps] =
                [skim.integers(count)?, skim.integers(count)?, skim.integers(count)?];
            skim.context.reserve(slots.saturating_mul(128))?;
            // Only a few paths, such as the empty one, are not in the tree.
            if slots > 2 * count + 16 {
                return Err(damaged());
            }
            check_tree(&unpack_integers(jumps, count as usize).ok_or_else(damaged)?)?;
        }
        _ => {}
    }
    Ok(())
}

/// Paths are a tree in depth-first order. A jump of -1 means a child, 0 a sibling, -2 neither, and
/// more means both, with the sibling so far on. Any other order would have paths built many times.
fn check_tree(jumps: &[i32]) -> Result<()> {
    let (mut siblings, mut depth) = (Vec::new(), 0);
    for (at, &jump) in jumps.iter().enumerate() {
        check_limit(depth, MOST_NESTING, "levels of prims")?;
        siblings.extend((jump > 0).then(|| (at + jump as usize, depth)));
        match jump {
            0 => {}
            -1 | 1.. => depth += 1,
            _ => match siblings.pop() {
                Some((next, level)) if next == at + 1 => depth = level,
                Some(_) => return Err(damaged()),
                None => break,
            },
        }
    }
    if siblings.is_empty() { Ok(()) } else { Err(damaged()) }
}

/// Under the LZ4 are the commonest step between neighbours, two bits for each number that give the
/// size of its step, and the other steps.
fn unpack_integers(block: &[u8], count: usize) -> Option<Vec<i32>> {
    let mut bytes = vec![0; 4 + count.div_ceil(4) + 4 * count];
    if count > 0 {
        lz4_flex::block::decompress_into(block.strip_prefix(&[0])?, &mut bytes).ok()?;
    }
    let (common, rest) = bytes.split_first_chunk()?;
    let (codes, mut steps) = rest.split_at(count.div_ceil(4));
    let mut sum = 0_i32;
    let next = |at: usize| {
        let size = [0, 1, 2, 4][usize::from(codes[at / 4] >> (at % 4 * 2) & 3)];
        sum = sum.wrapping_add(match *steps.split_off(..size)? {
            [a] => (a as i8).into(),
            [a, b] => i16::from_le_bytes([a, b]).into(),
            [a, b, c, d] => i32::from_le_bytes([a, b, c, d]),
            _ => i32::from_le_bytes(*common),
        });
        Some(sum)
    };
    (0..count).map(next).collect()
}

/// A value is 64 bits: three flags, a type from bit 48, and below that itself or its place.
struct Values {
    minor: u8,
    seen: HashSet<u64>,
}

impl Values {
    const DICTIONARY: u64 = 31;
    const TIME_SAMPLES: u64 = 46;

    fn check(&mut self, value: u64, depth: u64, mut skim: Skim) -> Result<()> {
        let [is_array, is_inline, is_packed] = [63, 62, 61].map(|bit| value >> bit & 1 == 1);
        let kind = value >> 48 & 0xFF;
        skim.at = value & ((1 << 48) - 1);
        check_limit(depth, MOST_NESTING / 4, "levels of values")?;
        // What holds other values is walked each time, as openusd will, and so is charged each time.
        if matches!(kind, Self::DICTIONARY | Self::TIME_SAMPLES) {
            skim.context.reserve(256)?;
        } else if !self.seen.insert(value) {
            return Ok(());
        }
        match kind {
            Self::DICTIONARY if is_inline => {}
            Self::DICTIONARY => self.dictionary(depth, &mut skim)?,
            Self::TIME_SAMPLES => {
                skim.jump()?;
                self.check(skim.number(8)?, depth + 1, skim)?;
                skim.jump()?;
                let samples = skim.list(8)?;
                skim.context.reserve(samples.len() as u64)?;
                for &sample in samples.as_chunks().0 {
                    self.check(u64::from_le_bytes(sample), depth + 1, skim)?;
                }
            }
            // Edits of lists: a bit for each list that follows.
            32..=39 | 54 | 55 => {
                for _ in 0..(skim.number(1)? & 0x7E).count_ones() {
                    match kind {
                        35 => self.references(depth, &mut skim)?,
                        37 | 39 => _ = skim.list(8)?,
                        55 => _ = skim.list(if self.minor < 8 { 8 } else { 24 })?,
                        _ => _ = skim.list(4)?,
                    }
                }
            }
            // Plain lists, of indices, pairs of indices, and layer offsets.
            40 | 41 | 50 => _ = skim.list(4)?,
            45 | 58 => _ = skim.list(8)?,
            49 => _ = skim.list(16)?,
            _ if skim.at == 0 && !matches!(kind, 10 | 12 | 57) => {}
            // Arrays of strings, asset paths and path expressions. An empty one has no place.
            10 | 12 | 57 if is_array && skim.at == 0 => {}
            10 | 12 | 57 if is_array => _ = skim.list(4)?,
            _ if is_array || kind == 48 => self.array(kind, is_packed, skim)?,
            _ => {}
        }
        Ok(())
    }

    fn dictionary(&mut self, depth: u64, skim: &mut Skim) -> Result<()> {
        for _ in 0..skim.number(8)? {
            skim.context.reserve(64)?;
            let before = skim.at;
            skim.bytes(4)?;
            skim.jump()?;
            self.check(skim.number(8)?, depth + 1, *skim)?;
            if skim.at <= before {
                return Err(damaged());
            }
        }
        Ok(())
    }

    fn references(&mut self, depth: u64, skim: &mut Skim) -> Result<()> {
        (0..skim.number(8)?)
            .try_for_each(|_| skim.bytes(24).and_then(|_| self.dictionary(depth, skim)))
    }

    fn array(&self, kind: u64, is_packed: bool, mut skim: Skim) -> Result<()> {
        /// The bytes in an element of each type, up to the vectors.
        const SIZES: [u8; 31] = [
            1, 1, 1, 4, 4, 8, 8, 2, 4, 8, 4, 4, 4, 32, 72, 128, 32, 16, 8, 16, 8, 4, 8, 24, 12, 6,
            12, 32, 16, 8, 16,
        ];
        let size = SIZES.get(kind as usize).map_or(8, |&size| size.into());
        skim.bytes(if self.minor < 5 { 4 } else { 0 })?;
        let count = skim.number(if self.minor < 7 { 4 } else { 8 })?;
        match kind {
            3..=6 if is_packed && count >= 4 && self.minor >= 5 => _ = skim.integers(count)?,
            7..=9 | 48 | 56 if is_packed && count >= 4 && self.minor >= 6 => {
                // Floats are packed as whole numbers, or as indices into a table.
                if skim.bytes(1)? == b"t" {
                    let entries = skim.number(4)?;
                    skim.bytes(entries * size)?;
                }
                skim.integers(count)?;
            }
            _ => _ = skim.bytes(count.saturating_mul(size))?,
        }
        Ok(())
    }
}
