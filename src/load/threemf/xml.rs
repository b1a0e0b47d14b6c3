//! A walk over the tags of an XML part, which is all that 3MF needs of XML.

use std::borrow::Cow;
use std::str::FromStr;

use quick_xml::events::attributes::Attribute;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use crate::load::limits::check_limit;
use crate::load::soup::quoted;
use crate::{Error, Result};

/// Attributes are searched one by one, so their number must stay small.
const MOST_ATTRIBUTES: u64 = 256;

pub(super) enum Step<'a> {
    Open(&'a Tag<'a>),
    /// The tag of this name closes.
    Close(&'a str),
}

/// Names are compared without their namespace prefix.
pub(super) struct Tag<'a> {
    pub name: &'a str,
    attributes: Vec<(&'a str, Attribute<'a>)>,
}

impl<'a> Tag<'a> {
    fn new(start: &'a BytesStart) -> Result<Self> {
        let mut attributes = Vec::with_capacity(8);
        for attribute in start.attributes().with_checks(false) {
            let attribute = attribute.map_err(Error::malformed)?;
            attributes.push((attribute.key.local_name().into_inner(), attribute));
        }
        check_limit(attributes.len() as u64, MOST_ATTRIBUTES, "attributes in one tag")?;
        Ok(Self { name: start.local_name().into_inner(), attributes })
    }

    pub fn text(&self, name: &str) -> Option<Cow<'a, str>> {
        let attribute = self.find(name)?;
        let unescaped = attribute.normalized_value(XmlVersion::Implicit1_0);
        Some(unescaped.unwrap_or_else(|_| attribute.value.clone()))
    }

    pub fn optional<T: FromStr>(&self, name: &str) -> Result<Option<T>> {
        self.find(name).map(|attribute| self.parse(name, attribute.value.trim())).transpose()
    }

    pub fn required<T: FromStr>(&self, name: &str) -> Result<T> {
        self.optional(name)?
            .ok_or_else(|| Error::malformed(format!("<{}> has no {name}", self.name)))
    }

    /// Values with spaces between them. There are none if the attribute is missing.
    pub fn list<T: FromStr>(&self, name: &str) -> Result<Vec<T>> {
        let text = self.text(name).unwrap_or_default();
        text.split_whitespace().map(|word| self.parse(name, word)).collect()
    }

    fn find(&self, name: &str) -> Option<&Attribute<'a>> {
        self.attributes.iter().find(|(key, _)| *key == name).map(|(_, attribute)| attribute)
    }

    fn parse<T: FromStr>(&self, name: &str, word: &str) -> Result<T> {
        word.parse().map_err(|_| {
            let word = quoted(word.as_bytes());
            Error::malformed(format!("{word} cannot be the {name} of <{}>", self.name))
        })
    }
}

/// Visits each tag as it opens and as it closes. An error gets the number of its line.
pub(super) fn walk(bytes: &[u8], mut visit: impl FnMut(Step) -> Result<()>) -> Result<()> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    let mut reader = Reader::from_str(&text);
    let mut depth = 0_usize;
    let mut run = || loop {
        let event = reader.read_event().map_err(Error::malformed)?;
        match &event {
            Event::Start(start) => {
                depth += 1;
                visit(Step::Open(&Tag::new(start)?))?;
            }
            Event::Empty(start) => {
                let tag = Tag::new(start)?;
                visit(Step::Open(&tag))?;
                visit(Step::Close(tag.name))?;
            }
            Event::End(end) => {
                depth = depth.saturating_sub(1);
                visit(Step::Close(end.local_name().into_inner()))?;
            }
            Event::Eof if depth > 0 => return Err(Error::malformed("the part is cut short")),
            Event::Eof => return Ok(()),
            _ => {}
        }
    };
    run().map_err(|error: Error| {
        let read = text.bytes().take(reader.buffer_position() as usize);
        error.at(format_args!("line {}", read.filter(|&byte| byte == b'\n').count() + 1))
    })
}
