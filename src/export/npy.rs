//! NumPy's array file, version 1.0.

/// A four-byte number that an array can hold.
pub(super) trait Element: Copy {
    /// NumPy's name for it.
    const TYPE: &str;

    fn to_le_bytes(self) -> [u8; 4];
}

impl Element for f32 {
    const TYPE: &str = "<f4";

    fn to_le_bytes(self) -> [u8; 4] {
        f32::to_le_bytes(self)
    }
}

impl Element for u32 {
    const TYPE: &str = "<u4";

    fn to_le_bytes(self) -> [u8; 4] {
        u32::to_le_bytes(self)
    }
}

/// An array of height × width, or height × width × channels if there are several.
pub(super) fn encode<T: Element>((width, height): (u32, u32), channels: u8, data: &[T]) -> Vec<u8> {
    const MAGIC: &[u8] = b"\x93NUMPY\x01\x00";
    /// Puts the data at a multiple of 64 bytes, with room for any shape.
    const HEADER_LENGTH: u16 = 118;
    let channels = if channels > 1 { format!(", {channels}") } else { String::new() };
    let header = format!(
        "{{'descr': '{}', 'fortran_order': False, 'shape': ({height}, {width}{channels}), }}",
        T::TYPE
    );
    let header = format!("{header:0$}\n", usize::from(HEADER_LENGTH) - 1);
    let mut bytes = [MAGIC, &HEADER_LENGTH.to_le_bytes(), header.as_bytes()].concat();
    bytes.extend(data.iter().flat_map(|value| value.to_le_bytes()));
    bytes
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_bytes_are_those_that_numpy_saves() {
        let bytes = super::encode((2, 1), 1, &[1.0f32, -2.0]);
        let header = "{'descr': '<f4', 'fortran_order': False, 'shape': (1, 2), }";
        assert_eq!(&bytes[..10], b"\x93NUMPY\x01\x00v\x00");
        assert_eq!(str::from_utf8(&bytes[10..127]).unwrap().trim_end_matches(' '), header);
        assert_eq!(&bytes[127..], b"\n\x00\x00\x80\x3f\x00\x00\x00\xc0");
    }
}
