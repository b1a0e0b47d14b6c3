//! The header of a PLY file: how its records are laid out.

use crate::Result;
use crate::load::soup::Words;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Encoding {
    Text,
    LittleEndian,
    BigEndian,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Type {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F32,
    F64,
}

impl Type {
    pub fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }

    fn read(line: &mut Words) -> Result<Self> {
        let before = *line;
        Ok(match &line.word().to_ascii_lowercase()[..] {
            b"char" | b"int8" => Self::I8,
            b"uchar" | b"uint8" => Self::U8,
            b"short" | b"int16" => Self::I16,
            b"ushort" | b"uint16" => Self::U16,
            b"int" | b"int32" => Self::I32,
            b"uint" | b"uint32" => Self::U32,
            b"int64" => Self::I64,
            b"uint64" => Self::U64,
            b"float" | b"float32" => Self::F32,
            b"double" | b"float64" => Self::F64,
            _ => return Err(before.expected("the name of a number type")),
        })
    }
}

pub(super) struct Property {
    /// The name, in lower case.
    pub name: String,
    pub kind: Type,
    /// The type of the length that comes first, if this is a list.
    pub length: Option<Type>,
}

/// A run of records of one kind.
pub(super) struct Element {
    /// The name, in lower case.
    pub name: String,
    pub count: usize,
    pub properties: Vec<Property>,
}

pub(super) struct Header {
    pub encoding: Encoding,
    pub elements: Vec<Element>,
    /// The files of MeshLab's `TextureFile` comments.
    pub textures: Vec<String>,
}

impl Header {
    /// Leaves `text` at the end of the `end_header` line, before its line break.
    pub fn read(text: &mut Words) -> Result<Self> {
        text.skip_blank_lines();
        // A binary file is not decoded, so a byte-order mark may still be in front.
        if !text.peek().to_ascii_lowercase().ends_with(b"ply") {
            return Err(text.expected("`ply`"));
        }
        let (mut encoding, mut elements, mut textures) = (None, Vec::new(), Vec::new());
        loop {
            text.next_line();
            let before = *text;
            match &text.word().to_ascii_lowercase()[..] {
                b"format" => encoding = Some(read_encoding(text)?),
                b"element" => elements.push(read_element(text)?),
                b"property" => {
                    let element =
                        elements.last_mut().ok_or_else(|| before.expected("`element`"))?;
                    element.properties.push(read_property(text)?);
                }
                b"comment" if text.word().eq_ignore_ascii_case(b"TextureFile") => {
                    textures.push(String::from_utf8_lossy(text.rest()).into_owned());
                }
                b"end_header" => {
                    let encoding = encoding.ok_or_else(|| before.expected("`format`"))?;
                    text.rest();
                    return Ok(Self { encoding, elements, textures });
                }
                _ if text.is_done() => return Err(text.expected("`end_header`")),
                [b'0'..=b'9' | b'-', ..] => return Err(before.expected("`end_header`")),
                // Some programs leave the keyword off a comment.
                _ => {}
            }
        }
    }
}

fn read_encoding(line: &mut Words) -> Result<Encoding> {
    match &line.peek().to_ascii_lowercase()[..] {
        b"ascii" => Ok(Encoding::Text),
        b"binary_little_endian" => Ok(Encoding::LittleEndian),
        b"binary_big_endian" => Ok(Encoding::BigEndian),
        _ => Err(line.expected("`ascii`, `binary_little_endian` or `binary_big_endian`")),
    }
}

fn read_element(line: &mut Words) -> Result<Element> {
    let name = read_name(line);
    let count = String::from_utf8_lossy(line.peek()).parse();
    let count = count.map_err(|_| line.expected("a count"))?;
    Ok(Element { name, count, properties: Vec::new() })
}

fn read_property(line: &mut Words) -> Result<Property> {
    let mut length = None;
    if line.peek().eq_ignore_ascii_case(b"list") {
        line.word();
        length = Some(Type::read(line)?);
    }
    let kind = Type::read(line)?;
    Ok(Property { name: read_name(line), kind, length })
}

fn read_name(line: &mut Words) -> String {
    String::from_utf8_lossy(line.word()).to_lowercase()
}
