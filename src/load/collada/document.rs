//! A COLLADA file as a tree of elements that refer to each other by id.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt::Display;

use percent_encoding::percent_decode_str;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use crate::load::context::Context;
use crate::load::limits::check_limit;
use crate::load::soup::quoted;
use crate::{Error, Result};

/// Attributes are searched one by one, so their number must stay small.
const MOST_ATTRIBUTES: u64 = 256;

pub(super) struct Document<'a> {
    text: &'a str,
    /// The elements, in the order in which they open.
    entries: Vec<Entry<'a>>,
    /// By name and id. Exporters repeat ids, above all between kinds of element.
    by_id: HashMap<(String, String), Vec<usize>>,
}

struct Entry<'a> {
    name: String,
    attributes: Vec<(String, String)>,
    text: Cow<'a, str>,
    /// The index after its last descendant.
    end: usize,
    /// Where it is in the file.
    offset: usize,
}

impl<'a> Document<'a> {
    pub fn parse(text: &'a str, context: &Context) -> Result<Self> {
        let mut document = Self { text, entries: Vec::new(), by_id: HashMap::new() };
        let mut reader = Reader::from_str(text);
        reader.config_mut().expand_empty_elements = true;
        reader.config_mut().allow_dangling_amp = true;
        let read = document.read(&mut reader, context);
        read.map_err(|error| error.at(document.line(reader.buffer_position() as usize)))?;
        Ok(document)
    }

    pub fn root(&self) -> Element<'_> {
        Element { document: self, index: 0 }
    }

    fn read(&mut self, reader: &mut Reader<&'a [u8]>, context: &Context) -> Result<()> {
        let mut open = Vec::new();
        loop {
            let text = match reader.read_event().map_err(Error::malformed)? {
                Event::Start(tag) => {
                    context.reserve((size_of::<Entry>() + 2 * tag.len()) as u64)?;
                    open.push(self.entries.len());
                    self.add(&tag, reader.buffer_position() as usize)?;
                    continue;
                }
                Event::End(_) => {
                    let end = self.entries.len();
                    open.pop().into_iter().for_each(|index| self.entries[index].end = end);
                    if open.is_empty() {
                        return Ok(());
                    }
                    continue;
                }
                Event::Eof => return Err(Error::malformed("the file is cut short")),
                Event::Text(text) => text.into_inner(),
                Event::CData(text) => text.into_inner(),
                Event::GeneralRef(name) => {
                    let written = format!("&{};", &*name);
                    unescape(&written).unwrap_or_default().into_owned().into()
                }
                _ => continue,
            };
            let Some(&index) = open.last() else { continue };
            let is_leaf = index + 1 == self.entries.len();
            match &mut self.entries[index].text {
                known if known.is_empty() => *known = text,
                known if is_leaf => known.to_mut().push_str(&text),
                _ => {}
            }
        }
    }

    fn add(&mut self, tag: &BytesStart, offset: usize) -> Result<()> {
        let name = tag.local_name().into_inner().to_owned();
        let mut attributes = Vec::new();
        for attribute in tag.attributes().with_checks(false) {
            let attribute = attribute.map_err(Error::malformed)?;
            let value = attribute.normalized_value(XmlVersion::Implicit1_0);
            let value = value.unwrap_or_else(|_| attribute.value.clone()).into_owned();
            let key = attribute.key.local_name().into_inner();
            if key == "id" {
                let same = self.by_id.entry((name.clone(), value.clone())).or_default();
                same.push(self.entries.len());
            }
            attributes.push((key.to_owned(), value));
            check_limit(attributes.len() as u64, MOST_ATTRIBUTES, "attributes in one tag")?;
        }
        self.entries.push(Entry { name, attributes, text: "".into(), end: 0, offset });
        Ok(())
    }

    fn line(&self, offset: usize) -> String {
        let read = &self.text.as_bytes()[..offset.min(self.text.len())];
        format!("line {}", memchr::memchr_iter(b'\n', read).count() + 1)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Element<'a> {
    document: &'a Document<'a>,
    /// Tells it from every other element.
    pub index: usize,
}

impl<'a> Element<'a> {
    fn entry(self) -> &'a Entry<'a> {
        &self.document.entries[self.index]
    }

    pub fn name(self) -> &'a str {
        &self.entry().name
    }

    pub fn text(self) -> &'a str {
        self.entry().text.trim()
    }

    pub fn get(self, attribute: &str) -> Option<&'a str> {
        let found = self.entry().attributes.iter().find(|(key, _)| key == attribute);
        found.map(|(_, value)| value.as_str())
    }

    /// A whole number in an attribute, or else the `default`.
    pub fn count(self, attribute: &str, default: usize) -> Result<usize> {
        let Some(text) = self.get(attribute) else { return Ok(default) };
        let count = text.trim().parse::<u32>().map(|count| count as usize);
        count.map_err(|_| self.error(format!("{} is no {attribute}", quoted(text.as_bytes()))))
    }

    /// What to call it in the scene.
    pub fn label(self) -> &'a str {
        self.get("name").filter(|name| !name.is_empty()).or(self.get("id")).unwrap_or_default()
    }

    /// How many elements it holds at any depth, itself included.
    pub fn size(self) -> usize {
        self.entry().end - self.index
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        let at = move |index| (index < self.entry().end).then_some(Self { index, ..self });
        std::iter::successors(at(self.index + 1), move |child| at(child.entry().end))
    }

    pub fn all(self, name: &'static str) -> impl Iterator<Item = Self> {
        self.children().filter(move |child| child.name() == name)
    }

    pub fn child(self, name: &'static str) -> Option<Self> {
        self.all(name).next()
    }

    /// The elements of this name at any depth.
    pub fn descendants(self, name: &'static str) -> impl Iterator<Item = Self> {
        let all = (self.index + 1..self.entry().end).map(move |index| Self { index, ..self });
        all.filter(move |element| element.name() == name)
    }

    pub fn descendant(self, name: &'static str) -> Option<Self> {
        self.descendants(name).next()
    }

    /// The element of this `name` that a URL or a bare id means. Of several with the same id, it
    /// is the last before this one.
    pub fn find(self, name: &str, url: &str) -> Option<Self> {
        let id = url.trim().strip_prefix('#').unwrap_or(url.trim());
        let look_up = |id: &str| self.document.by_id.get(&(name.to_owned(), id.to_owned()));
        let same = look_up(id).or_else(|| look_up(&percent_decode_str(id).decode_utf8_lossy()))?;
        let before = same.partition_point(|&index| index < self.index);
        Some(Self { index: same[before.saturating_sub(1)], ..self })
    }

    /// The element of this `name` that an attribute refers to.
    pub fn follow(self, attribute: &str, name: &str) -> Option<Self> {
        self.find(name, self.get(attribute)?)
    }

    /// Like [`follow`](Self::follow), where nothing can be done without it.
    pub fn require(self, attribute: &str, name: &str) -> Result<Self> {
        self.follow(attribute, name).ok_or_else(|| {
            let url = quoted(self.get(attribute).unwrap_or_default().as_bytes());
            self.error(format_args!("there is no <{name}> {url}"))
        })
    }

    /// An error that names this element and its line.
    pub fn error(self, cause: impl Display) -> Error {
        let error = Error::malformed(format!("<{}>: {cause}", self.name()));
        error.at(self.document.line(self.entry().offset))
    }
}
