//! The numbers of a PLY file's records, as text or as bytes.

use super::header::{Element, Encoding, Type};
use crate::load::soup::Words;
use crate::{Error, Result};

/// A place in the records. A copy lets another thread read on from there.
pub(super) trait Body: Copy + Sync {
    fn number(&mut self, kind: Type) -> Result<f64>;

    /// The length of a list, which is no more than the rest of the file could hold.
    fn length(&mut self, kind: Type) -> Result<usize>;

    fn end_record(&mut self);

    /// Moves past `count` records. If the file ends first, returns how many it held.
    fn skip(&mut self, element: &Element, count: usize) -> Result<(), usize>;

    /// An error that names this place.
    fn error(&self, cause: String) -> Error;
}

/// One record a line.
#[derive(Clone, Copy)]
pub(super) struct Text<'a>(Words<'a>);

impl<'a> Text<'a> {
    pub fn after(header: Words<'a>) -> Self {
        let mut body = Self(header);
        body.end_record();
        body
    }
}

impl Body for Text<'_> {
    #[inline]
    fn number(&mut self, _: Type) -> Result<f64> {
        self.0.expect_number()
    }

    fn length(&mut self, kind: Type) -> Result<usize> {
        // Some writers leave out an empty list's length too.
        if self.0.at_line_end() {
            return Ok(0);
        }
        let length = self.number(kind)?;
        checked_length(length, self.0.unread().len()).map_err(|cause| self.error(cause))
    }

    #[inline]
    fn end_record(&mut self) {
        self.0.next_line();
        self.0.skip_blank_lines();
    }

    fn skip(&mut self, _: &Element, count: usize) -> Result<(), usize> {
        (0..count).try_for_each(|done| {
            if self.0.is_done() {
                return Err(done);
            }
            self.end_record();
            Ok(())
        })
    }

    fn error(&self, cause: String) -> Error {
        self.0.error(cause)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Binary<'a> {
    unread: &'a [u8],
    file_length: usize,
    is_big_endian: bool,
}

impl<'a> Binary<'a> {
    pub fn after(mut header: Words<'a>, file_length: usize, encoding: Encoding) -> Self {
        header.next_line();
        let is_big_endian = encoding == Encoding::BigEndian;
        Self { unread: header.unread(), file_length, is_big_endian }
    }

    /// The next bytes, least significant first.
    #[inline]
    fn take<const N: usize>(&mut self) -> Option<[u8; N]> {
        let (&(mut bytes), rest) = self.unread.split_first_chunk()?;
        self.unread = rest;
        if self.is_big_endian {
            bytes.reverse();
        }
        Some(bytes)
    }

    #[inline]
    fn read(&mut self, kind: Type) -> Option<f64> {
        Some(match kind {
            Type::I8 => i8::from_le_bytes(self.take()?).into(),
            Type::U8 => u8::from_le_bytes(self.take()?).into(),
            Type::I16 => i16::from_le_bytes(self.take()?).into(),
            Type::U16 => u16::from_le_bytes(self.take()?).into(),
            Type::I32 => i32::from_le_bytes(self.take()?).into(),
            Type::U32 => u32::from_le_bytes(self.take()?).into(),
            Type::I64 => i64::from_le_bytes(self.take()?) as f64,
            Type::U64 => u64::from_le_bytes(self.take()?) as f64,
            Type::F32 => f32::from_le_bytes(self.take()?).into(),
            Type::F64 => f64::from_le_bytes(self.take()?),
        })
    }

    fn skip_record(&mut self, element: &Element) -> Option<()> {
        for property in &element.properties {
            let count = property.length.map_or(Some(1.0), |kind| self.read(kind))? as usize;
            self.unread = self.unread.get(count.checked_mul(property.kind.size())?..)?;
        }
        Some(())
    }
}

impl Body for Binary<'_> {
    #[inline]
    fn number(&mut self, kind: Type) -> Result<f64> {
        self.read(kind).ok_or_else(|| self.error("the file is cut short".to_owned()))
    }

    #[inline]
    fn length(&mut self, kind: Type) -> Result<usize> {
        let length = self.number(kind)?;
        checked_length(length, self.unread.len()).map_err(|cause| self.error(cause))
    }

    fn end_record(&mut self) {}

    fn skip(&mut self, element: &Element, count: usize) -> Result<(), usize> {
        if element.properties.iter().any(|property| property.length.is_some()) {
            return (0..count).try_for_each(|done| self.skip_record(element).ok_or(done));
        }
        let size: usize = element.properties.iter().map(|property| property.kind.size()).sum();
        let rest = self.unread.get(size.saturating_mul(count)..);
        self.unread = rest.ok_or_else(|| self.unread.len() / size)?;
        Ok(())
    }

    #[cold]
    fn error(&self, cause: String) -> Error {
        Error::malformed(cause).at(format_args!("byte {}", self.file_length - self.unread.len()))
    }
}

#[inline]
fn checked_length(length: f64, room: usize) -> Result<usize, String> {
    if length as usize as f64 == length && length as usize <= room {
        Ok(length as usize)
    } else {
        Err(format!("{length} cannot be the length of a list here"))
    }
}
