//! NumPy's array file, version 1.0.

use std::io::Write;

use bytemuck::{Pod, must_cast_slice};

use crate::Result;

/// A four-byte number that an array can hold.
pub(super) trait Element: Pod {
    /// NumPy's name for it.
    const TYPE: &str;
}

impl Element for f32 {
    const TYPE: &str = "<f4";
}

impl Element for u32 {
    const TYPE: &str = "<u4";
}

impl Element for i32 {
    const TYPE: &str = "<i4";
}

/// An array of height × width, or height × width × channels if there are several.
pub(super) fn write<T: Element>(
    (width, height): (u32, u32),
    channels: usize,
    data: &[T],
    mut out: impl Write,
) -> Result<()> {
    const MAGIC: &[u8] = b"\x93NUMPY\x01\x00";
    /// Puts the data at a multiple of 64 bytes, with room for any shape.
    const HEADER_LENGTH: u16 = 118;
    let channels = if channels > 1 { format!(", {channels}") } else { String::new() };
    let header = format!(
        "{{'descr': '{}', 'fortran_order': False, 'shape': ({height}, {width}{channels}), }}",
        T::TYPE
    );
    let header = format!("{header:0$}\n", usize::from(HEADER_LENGTH) - 1);
    out.write_all(&[MAGIC, &HEADER_LENGTH.to_le_bytes(), header.as_bytes()].concat())?;
    for chunk in must_cast_slice::<T, u32>(data).chunks(1 << 14) {
        out.write_all(
            Vec::from_iter(chunk.iter().map(|value| value.to_le_bytes())).as_flattened(),
        )?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_bytes_are_those_that_numpy_saves() {
        let mut bytes = Vec::new();
        super::write((2, 1), 1, &[1.0f32, -2.0], &mut bytes).unwrap();
        let header = "{'descr': '<f4', 'fortran_order': False, 'shape': (1, 2), }";
        assert_eq!(&bytes[..10], b"\x93NUMPY\x01\x00v\x00");
        assert_eq!(str::from_utf8(&bytes[10..127]).unwrap().trim_end_matches(' '), header);
        assert_eq!(&bytes[127..], b"\n\x00\x00\x80\x3f\x00\x00\x00\xc0");
    }
}
