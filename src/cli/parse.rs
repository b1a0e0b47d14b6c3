//! The values that flags take.

use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::MAX_SIZE;
use crate::pool::Pool;
pub(super) use crate::renderer::text::{Parsed, color, number, point, within};

/// One of a table's names, which help and completions then list.
pub(super) fn one_of<T: Clone + Send + Sync + 'static>(
    table: &'static [(&'static str, T)],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(table.iter().map(|(name, _)| *name)).try_map(|text| {
        let entry = table.iter().find(|(name, _)| name.eq_ignore_ascii_case(&text));
        entry.map(|(_, value)| value.clone()).ok_or("unknown name")
    })
}

pub(super) fn positive(text: &str) -> Parsed<f64> {
    Some(number(text)?).filter(|&number| number > 0.0).ok_or_else(|| "it must be above 0".into())
}

pub(super) fn count(text: &str) -> Parsed<usize> {
    let count = text.trim().parse().ok().filter(|&count| count > 0);
    count.ok_or_else(|| "it must be a whole number above 0".into())
}

pub(super) fn threads(text: &str) -> Parsed<usize> {
    let threads = Some(count(text)?).filter(|&threads| threads <= Pool::MAX_THREADS);
    threads.ok_or(format!("it must be at most {}", Pool::MAX_THREADS))
}

/// A count, or a number with K, M, G or T for powers of 1024, perhaps followed by `B` or `iB`.
pub(super) fn bytes(text: &str) -> Parsed<u64> {
    let text = text.trim().to_ascii_uppercase();
    let text = text.trim_end_matches('B').trim_end_matches('I');
    let mut units = ['K', 'M', 'G', 'T'].into_iter().zip(1..);
    let scaled =
        units.find_map(|(unit, power)| Some((text.strip_suffix(unit)?, 1u64 << (10 * power))));
    let (count, unit) = scaled.unwrap_or((text, 1));
    let count = positive(count).map_err(|_| "it must be a size such as 800M or 4G")?;
    Ok((count * unit as f64) as u64)
}

pub(super) fn seconds(text: &str) -> Parsed<Duration> {
    Duration::try_from_secs_f64(positive(text)?).map_err(|_| "it is too long".into())
}

/// `LOW,HIGH` in degrees, as radians.
pub(super) fn angles(text: &str) -> Parsed<[f64; 2]> {
    let (low, high) = text.split_once(',').ok_or("it must be LOW,HIGH")?;
    Ok([angle(low)?, angle(high)?])
}

/// Degrees, as radians.
pub(super) fn angle(text: &str) -> Parsed<f64> {
    number(text).map(f64::to_radians)
}

pub(super) fn field_of_view(text: &str) -> Parsed<f64> {
    let degrees = Some(positive(text)?).filter(|&degrees| degrees < 180.0);
    degrees.map(f64::to_radians).ok_or_else(|| "it must be below 180 degrees".into())
}

/// `WxH`, or one number for a square.
pub(super) fn size(text: &str) -> Parsed<(u32, u32)> {
    let (width, height) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
    let side = |text: &str| text.trim().parse().ok().filter(|side| (1..=MAX_SIZE).contains(side));
    side(width).zip(side(height)).ok_or(format!("it must be WxH, each from 1 to {MAX_SIZE}"))
}

#[cfg(test)]
mod tests {
    use glam::DVec3;

    use super::*;

    #[test]
    fn values_are_read_as_people_type_them() {
        assert_eq!(size("640X480"), Ok((640, 480)));
        assert_eq!(["4096", "4k", "1.5 GiB"].map(bytes), [Ok(4096), Ok(4096), Ok(3 << 29)]);
        assert_eq!(size("256"), Ok((256, 256)));
        assert_eq!(point("-1, 2.5,1e3"), Ok(DVec3::new(-1.0, 2.5, 1000.0)));
        assert_eq!(color("#Ff8001"), Ok([255, 128, 1]));
        assert_eq!(color("f80"), Ok([255, 136, 0]));
    }

    #[test]
    fn nonsense_is_refused() {
        assert!(["0x1", "16385x1", "1x", "1x2x3", "-4x4"].iter().all(|text| size(text).is_err()));
        assert!(["1,2", "1,2,3,4", "1,nan,3", "inf,0,0"].iter().all(|text| point(text).is_err()));
        assert!(["#12345", "red", "#ééé", ""].iter().all(|text| color(text).is_err()));
    }
}
