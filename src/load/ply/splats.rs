//! The compressed Gaussian splats that SuperSplat and PlayCanvas write.
//!
//! A splat's position and colour are each one 32-bit word of fractions. A `chunk` record gives the
//! ranges that those are fractions of, for 256 splats in a row.

use glam::{DVec3, Vec4};

use super::body::Body;
use super::header::Element;
use crate::load::soup::Soup;
use crate::{Error, Result};

const SPLATS_PER_CHUNK: usize = 256;
const RANGES: [&str; 12] = [
    "min_x", "min_y", "min_z", "max_x", "max_y", "max_z", //
    "min_r", "min_g", "min_b", "max_r", "max_g", "max_b",
];

/// The least and greatest position, then the least and greatest colour.
pub(super) struct Chunk([DVec3; 4]);

/// Fractions of 11, 10 and 11 bits, with x highest.
pub(super) fn position_fractions(word: u32) -> DVec3 {
    DVec3::new(fraction(word, 21, 11), fraction(word, 11, 10), fraction(word, 0, 11))
}

/// A byte each, with red highest. The last is the opacity, which a point does not have.
pub(super) fn color_fractions(word: u32) -> Vec4 {
    DVec3::from([24, 16, 8].map(|shift| fraction(word, shift, 8))).as_vec3().extend(f32::NAN)
}

fn fraction(word: u32, shift: u32, bits: u32) -> f64 {
    let full = (1 << bits) - 1;
    f64::from(word >> shift & full) / f64::from(full)
}

pub(super) fn read_chunks(mut body: impl Body, element: &Element) -> Result<Vec<Chunk>> {
    let slots = element.properties.iter().map(|p| RANGES.iter().position(|name| p.name == *name));
    let slots: Vec<_> = slots.collect();
    let has_lists = element.properties.iter().any(|property| property.length.is_some());
    if has_lists || !(0..6).all(|slot| slots.contains(&Some(slot))) {
        return Err(Error::malformed("a chunk needs the numbers min_x to max_z").at("header"));
    }
    let read = |_| {
        // The first version of the format has no ranges for colours.
        let mut ranges = [[0.0; 3], [0.0; 3], [0.0; 3], [1.0; 3]];
        for (property, slot) in element.properties.iter().zip(&slots) {
            let number = body.number(property.kind)?;
            slot.inspect(|&slot| ranges.as_flattened_mut()[slot] = number);
        }
        body.end_record();
        Ok(Chunk(ranges.map(DVec3::from)))
    };
    (0..element.count).map(read).collect()
}

/// Turns the fractions in `soup` into positions and colours.
pub(super) fn expand(soup: &mut Soup, chunks: &[Chunk]) -> Result<()> {
    let splats = soup.positions.len();
    if chunks.len() < splats.div_ceil(SPLATS_PER_CHUNK) {
        let cause = format!("{} chunks cannot place {splats} compressed splats", chunks.len());
        return Err(Error::malformed(cause));
    }
    let each = || chunks.iter().flat_map(|chunk| std::iter::repeat_n(chunk, SPLATS_PER_CHUNK));
    for (position, &Chunk([low, high, ..])) in soup.positions.iter_mut().zip(each()) {
        *position = low + (high - low) * *position;
    }
    for (color, &Chunk([.., low, high])) in soup.colors.per_vertex.iter_mut().zip(each()) {
        let srgb = low + (high - low) * color.truncate().as_dvec3();
        *color = srgb.as_vec3().min(glam::Vec3::ONE).extend(color.w);
    }
    Ok(())
}
