//! Binary STL: an 80-byte header, a count, and 50 bytes for each facet.

use glam::{Vec3, Vec4};

use super::facets::Facets;
use crate::load::context::Context;
use crate::load::soup::{ABSENT, Corner, Soup, check_elements, parse_in_order};
use crate::{Error, Result};

const FACETS_PER_PIECE: usize = 8192;

type Record = [u8; 50];

/// The ways in which programs keep a colour, five bits a channel, in a facet's spare bytes.
#[derive(Clone, Copy)]
enum Coloring {
    /// VisCAM and SolidView: a set top bit means a colour, with blue lowest.
    Flagged,
    /// Materialise Magics: a set top bit means the header's colour, and red is lowest.
    Magics(Vec4),
    /// MeshLab's imitation of that: a set top bit means a colour, and red is lowest.
    MeshLab,
}

impl Coloring {
    fn of(header: &[u8]) -> Self {
        if header.starts_with(b"COLOR=\x7F\x7F\x7F MATERIAL=\x7F\x7F\x7F ") {
            return Self::MeshLab;
        }
        let color = header.windows(10).find_map(|field| match field.strip_prefix(b"COLOR=")? {
            &[r, g, b, _] => Some(Vec3::from([r, g, b].map(f32::from)) / 255.0),
            _ => None,
        });
        color.map_or(Self::Flagged, |color| Self::Magics(color.extend(1.0)))
    }

    fn color(self, bits: u16) -> Option<Vec4> {
        let [low, green, high] = [0, 5, 10].map(|shift| f32::from(bits >> shift & 31) / 31.0);
        match (self, bits >> 15 == 1) {
            (Self::Flagged, is_set) => is_set.then(|| Vec4::new(high, green, low, 1.0)),
            (Self::MeshLab, is_set) => is_set.then(|| Vec4::new(low, green, high, 1.0)),
            // Many programs copy the header's field and leave every facet at zero.
            (Self::Magics(overall), is_set) if is_set || bits == 0 => Some(overall),
            (Self::Magics(_), _) => Some(Vec4::new(low, green, high, 1.0)),
        }
    }
}

fn split(bytes: &[u8]) -> Option<(&[u8; 80], usize, &[u8])> {
    let (header, rest) = bytes.split_first_chunk()?;
    let (count, body) = rest.split_first_chunk()?;
    Some((header, u32::from_le_bytes(*count) as usize, body))
}

/// Whether the file is exactly as long as the count in its header says.
pub fn has_exact_length(bytes: &[u8]) -> bool {
    split(bytes).is_some_and(|(_, count, body)| count.checked_mul(50) == Some(body.len()))
}

pub(super) fn read(bytes: &[u8], soup: &mut Soup, context: &Context) -> Result<()> {
    let (header, count, body) =
        split(bytes).ok_or_else(|| Error::malformed("the file is cut short in its header"))?;
    let records = records(count, body, context)?;
    check_elements(records.len() as u64, context)?;
    let coloring = Coloring::of(header);
    let pieces: Vec<_> = records.chunks(FACETS_PER_PIECE).collect();
    parse_in_order(
        &pieces,
        context,
        |records| Ok(parse(records, coloring)),
        |piece| soup.append(&piece, soup.next_indices(), context),
    )
}

fn records<'a>(count: usize, body: &'a [u8], context: &Context) -> Result<&'a [Record]> {
    let (records, rest) = body.as_chunks();
    let found = records.len();
    if count > found {
        let cause =
            format!("the header promises {count} triangles, but the file has room for {found}");
        return Err(Error::malformed(format!("{cause}: it is cut short, or not STL")).at("byte 80"));
    }
    // Programs that write as they go sometimes never return to fill in the count.
    if count == 0 && found > 0 && rest.is_empty() {
        context.warn(format_args!("the header counts no triangles, but {found} follow it"));
        return Ok(records);
    }
    if count < found {
        let extra = body.len() - 50 * count;
        context.warn(format_args!("{extra} bytes after the last triangle are ignored"));
    }
    Ok(&records[..count])
}

fn parse(records: &[Record], coloring: Coloring) -> Soup {
    let mut facets = Facets::new();
    for record in records {
        let numbers = record.as_chunks::<4>().0;
        let color = coloring.color(u16::from_le_bytes([record[48], record[49]]));
        let colors = &mut facets.soup.colors;
        let color = color.map_or(ABSENT, |color| match colors.indexed.last() {
            Some(&last) if last == color => colors.indexed.len() as u32 - 1,
            _ => colors.add(color),
        });
        for first in [3, 6, 9] {
            let position = Vec3::from([0, 1, 2].map(|i| f32::from_le_bytes(numbers[first + i])));
            let corner = Corner { color, ..Corner::at(facets.vertex(position.as_dvec3())) };
            facets.soup.triangles.push(corner);
        }
    }
    facets.soup
}
