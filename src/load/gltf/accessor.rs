//! The one checked way from an accessor to numbers.

use std::ops::RangeInclusive;

use super::File;
use super::json::{self, Link, SparsePart, Whole};
use crate::load::context::Context;
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Component {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    F32,
}

impl Component {
    fn from_code(Whole(code): Whole) -> Result<Self> {
        let all = [Self::I8, Self::U8, Self::I16, Self::U16, Self::I32, Self::U32, Self::F32];
        let component = code.checked_sub(5120).and_then(|index| all.get(index).copied());
        component.ok_or_else(|| Error::malformed(format!("unknown component type {code}")))
    }

    fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
        }
    }

    /// The value that stands for 1 when normalized.
    fn full_scale(self) -> Option<f32> {
        match self {
            Self::I8 => Some(127.0),
            Self::U8 => Some(255.0),
            Self::I16 => Some(32767.0),
            Self::U16 => Some(65535.0),
            Self::I32 | Self::U32 | Self::F32 => None,
        }
    }
}

/// Which elements to read.
#[derive(Clone, Copy)]
pub enum Rows<'a> {
    First(usize),
    /// Only these rows, which are in increasing order.
    Listed(&'a [u32]),
}

impl Rows<'_> {
    pub fn len(self) -> usize {
        match self {
            Self::First(count) => count,
            Self::Listed(rows) => rows.len(),
        }
    }

    /// One past the last row.
    fn end(self) -> usize {
        match self {
            Self::First(count) => count,
            Self::Listed(rows) => rows.last().map_or(0, |&last| last as usize + 1),
        }
    }

    fn position(self, row: u32) -> Option<usize> {
        match self {
            Self::First(count) => Some(row as usize).filter(|&row| row < count),
            Self::Listed(rows) => rows.binary_search(&row).ok(),
        }
    }
}

/// Elements in a buffer view, known to lie inside it.
#[derive(Clone, Copy)]
struct Elements<'a> {
    bytes: &'a [u8],
    stride: usize,
    component: Component,
    width: usize,
}

impl Elements<'_> {
    /// Components beyond the element's width are taken from `fill`.
    fn floats<const N: usize>(self, rows: Rows, fill: [f32; N]) -> Vec<[f32; N]> {
        match self.component {
            Component::I8 => self.gather(rows, fill, |bytes| i8::from_le_bytes(bytes).into()),
            Component::U8 => self.gather(rows, fill, |bytes| u8::from_le_bytes(bytes).into()),
            Component::I16 => self.gather(rows, fill, |bytes| i16::from_le_bytes(bytes).into()),
            Component::U16 => self.gather(rows, fill, |bytes| u16::from_le_bytes(bytes).into()),
            Component::I32 => self.gather(rows, fill, |bytes| i32::from_le_bytes(bytes) as f32),
            Component::U32 => self.gather(rows, fill, |bytes| u32::from_le_bytes(bytes) as f32),
            Component::F32 => self.gather(rows, fill, f32::from_le_bytes),
        }
    }

    fn indices(self, rows: Rows) -> Result<Vec<u32>> {
        let indices = match self.component.size() {
            _ if self.component == Component::F32 => {
                return Err(Error::malformed("indices must be integers"));
            }
            1 => self.gather(rows, [0], |bytes| u8::from_le_bytes(bytes).into()),
            2 => self.gather(rows, [0], |bytes| u16::from_le_bytes(bytes).into()),
            _ => self.gather(rows, [0], u32::from_le_bytes),
        };
        Ok(indices.into_flattened())
    }

    fn gather<T: Copy, const SIZE: usize, const N: usize>(
        self,
        rows: Rows,
        fill: [T; N],
        convert: impl Fn([u8; SIZE]) -> T,
    ) -> Vec<[T; N]> {
        let element = |components: &[[u8; SIZE]]| {
            let mut element = fill;
            element.iter_mut().zip(components).for_each(|(out, &bytes)| *out = convert(bytes));
            element
        };
        let at = |row: usize| {
            element(self.bytes[row * self.stride..][..self.width * SIZE].as_chunks().0)
        };
        match rows {
            // With every length known, this compiles to a plain copy or widening loop.
            Rows::First(count) if self.width == N && self.stride == N * SIZE => {
                let packed = self.bytes.as_chunks::<SIZE>().0.as_chunks::<N>().0;
                packed[..count].iter().map(|components| element(components)).collect()
            }
            Rows::First(count) => (0..count).map(at).collect(),
            Rows::Listed(rows) => rows.iter().map(|&row| at(row as usize)).collect(),
        }
    }
}

/// Elements, each with its index among the rows that were asked for.
type Placed<const N: usize> = Vec<(u32, [f32; N])>;

/// An accessor whose type and extent have been checked.
pub struct Accessor<'a> {
    index: usize,
    count: usize,
    /// Set if integers stand for fractions.
    full_scale: Option<f32>,
    component: Component,
    /// The elements before any sparse replacement. `None` means that all are zero.
    dense: Option<Elements<'a>>,
    /// The rows to replace, and their values.
    sparse: Option<(Vec<u32>, Elements<'a>)>,
    /// The most elements that the file's length can account for.
    backed: usize,
    context: &'a Context<'a>,
}

impl File<'_> {
    /// Opens an accessor whose elements must have a number of components in `widths`.
    pub fn accessor(&self, link: Link, widths: RangeInclusive<usize>) -> Result<Accessor<'_>> {
        let (index, json) = link.require(&self.document.accessors, "accessor")?;
        self.open(index, json, widths).map_err(|error| error.at(format_args!("accessor {index}")))
    }

    fn open(
        &self,
        index: usize,
        json: &json::Accessor,
        widths: RangeInclusive<usize>,
    ) -> Result<Accessor<'_>> {
        let shapes = [("SCALAR", 1), ("VEC2", 2), ("VEC3", 3), ("VEC4", 4), ("MAT4", 16)];
        let shape =
            shapes.iter().find(|(name, width)| *name == json.shape && widths.contains(width));
        let unfit = || Error::malformed(format!("the type `{}` does not fit its use", json.shape));
        let (&(_, width), Whole(count)) = (shape.ok_or_else(unfit)?, json.count);
        let component = Component::from_code(json.component_type)?;

        let place = SparsePart {
            buffer_view: json.buffer_view,
            byte_offset: json.byte_offset,
            ..Default::default()
        };
        let dense = json.buffer_view.0.map(|_| self.elements(&place, count, (component, width)));
        let sparse = json.sparse.as_ref().map(|sparse| {
            let row_type = Component::from_code(sparse.indices.component_type)?;
            let rows = self.elements(&sparse.indices, sparse.count.0, (row_type, 1))?;
            let rows = rows.indices(Rows::First(sparse.count.0))?;
            if let Some(row) = rows.iter().find(|&&row| row as usize >= count) {
                return Err(Error::malformed(format!("index {row} is past its {count} elements")));
            }
            Ok((rows, self.elements(&sparse.values, sparse.count.0, (component, width))?))
        });
        Ok(Accessor {
            index,
            count,
            full_scale: component.full_scale().filter(|_| json.normalized),
            component,
            dense: dense.transpose()?,
            sparse: sparse.transpose().map_err(|error| error.at("sparse data"))?,
            backed: self.data_length.max(1 << 16),
            context: self.context,
        })
    }

    fn elements(
        &self,
        place: &SparsePart,
        count: usize,
        (component, width): (Component, usize),
    ) -> Result<Elements<'_>> {
        let (index, view) = place.buffer_view.require(self.views, "buffer view")?;
        let size = component.size() * width;
        let stride = match self.document.buffer_views[index].byte_stride.0 {
            0 => size,
            stride if stride >= size => stride,
            stride => {
                let cause = format!(
                    "buffer view {index} has a stride of {stride} for elements of {size} bytes"
                );
                return Err(Error::malformed(cause));
            }
        };
        let length =
            count.checked_sub(1).map_or(0, |n| n.saturating_mul(stride).saturating_add(size));
        let bytes = view.get(place.byte_offset.0..).and_then(|rest| rest.get(..length));
        let cause = || {
            format!(
                "{count} elements do not fit in the {} bytes of buffer view {index}",
                view.len()
            )
        };
        Ok(Elements {
            bytes: bytes.ok_or_else(|| Error::malformed(cause()))?,
            stride,
            component,
            width,
        })
    }
}

impl Accessor<'_> {
    /// The number of elements, if the file could hold so many.
    pub fn count(&self) -> Result<usize> {
        if self.dense.is_none() && self.count > self.backed {
            return Err(self.fault(format!("it claims {} elements but has no data", self.count)));
        }
        Ok(self.count)
    }

    /// Reads integers as fractions even if the file forgot to say so.
    pub fn normalized(self) -> Self {
        Self { full_scale: self.component.full_scale(), ..self }
    }

    /// Components that the elements lack are taken from `fill`.
    pub fn read<const N: usize>(&self, rows: Rows, fill: [f32; N]) -> Result<Vec<[f32; N]>> {
        let fill = fill.map(|value| value * self.full_scale.unwrap_or(1.0));
        let mut values =
            self.assemble(rows, [0.0; N], |elements, rows| Ok(elements.floats(rows, fill)))?;
        if let Some(full_scale) = self.full_scale {
            normalize(values.as_flattened_mut(), full_scale);
        }
        Ok(values)
    }

    /// Every element, with zero for what is not a finite number.
    pub fn read_all<const N: usize>(&self) -> Result<Vec<[f32; N]>> {
        self.read(Rows::First(self.count()?), [0.0; N]).map(zero_non_finite)
    }

    /// The elements among `rows` that may not be zero. `None` unless the file lists only those.
    pub fn read_sparse<const N: usize>(&self, rows: Rows) -> Result<Option<Placed<N>>> {
        if self.dense.is_some() {
            return Ok(None);
        }
        self.check_rows(rows)?;
        let Some((listed, values)) = &self.sparse else { return Ok(Some(Vec::new())) };
        let mut values = zero_non_finite(values.floats(Rows::First(listed.len()), [0.0; N]));
        if let Some(full_scale) = self.full_scale {
            normalize(values.as_flattened_mut(), full_scale);
        }
        let place = |(&row, value)| Some((rows.position(row)? as u32, value));
        let placed: Vec<_> = listed.iter().zip(values).filter_map(place).collect();
        self.context.reserve(size_of_val(&placed[..]) as u64)?;
        Ok(Some(placed))
    }

    pub fn read_indices(&self) -> Result<Vec<u32>> {
        let place = |error: Error| error.at(format_args!("accessor {}", self.index));
        self.assemble(Rows::First(self.count()?), 0, |elements, rows| {
            elements.indices(rows).map_err(place)
        })
    }

    fn assemble<T: Copy>(
        &self,
        rows: Rows,
        zero: T,
        read: impl Fn(Elements, Rows) -> Result<Vec<T>>,
    ) -> Result<Vec<T>> {
        self.check_rows(rows)?;
        self.context.reserve((rows.len() as u64).saturating_mul(size_of::<T>() as u64))?;
        let mut values =
            self.dense.map_or_else(|| Ok(vec![zero; rows.len()]), |dense| read(dense, rows))?;
        if let Some((replaced, replacements)) = &self.sparse {
            for (&row, value) in
                replaced.iter().zip(read(*replacements, Rows::First(replaced.len()))?)
            {
                if let Some(position) = rows.position(row) {
                    values[position] = value;
                }
            }
        }
        Ok(values)
    }

    fn check_rows(&self, rows: Rows) -> Result<()> {
        if rows.end() > self.count {
            return Err(self.fault(format!("it has {} elements of {}", self.count, rows.end())));
        }
        Ok(())
    }

    fn fault(&self, cause: String) -> Error {
        Error::malformed(cause).at(format_args!("accessor {}", self.index))
    }
}

/// Turns integers into fractions of `full_scale`. The most negative one is also -1.
pub fn normalize(values: &mut [f32], full_scale: f32) {
    values.iter_mut().for_each(|value| *value = (*value / full_scale).max(-1.0));
}

pub fn zero_non_finite<const N: usize>(mut values: Vec<[f32; N]>) -> Vec<[f32; N]> {
    for value in values.as_flattened_mut() {
        *value = if value.is_finite() { *value } else { 0.0 };
    }
    values
}
