//! The values that flags take.

use std::ops::RangeInclusive;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use glam::DVec3;

use crate::MAX_SIZE;
use crate::pool::Pool;

pub(super) type Parsed<T> = Result<T, String>;

/// One of a table's names, which help and completions then list.
pub(super) fn one_of<T: Clone + Send + Sync + 'static>(
    table: &'static [(&'static str, T)],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(table.iter().map(|(name, _)| *name)).try_map(|text| {
        let entry = table.iter().find(|(name, _)| name.eq_ignore_ascii_case(&text));
        entry.map(|(_, value)| value.clone()).ok_or("unknown name")
    })
}

pub(super) fn number(text: &str) -> Parsed<f64> {
    let number = text.trim().parse().ok().filter(|number: &f64| number.is_finite());
    number.ok_or_else(|| format!("{text:?} is not a number"))
}

pub(super) fn positive(text: &str) -> Parsed<f64> {
    Some(number(text)?).filter(|&number| number > 0.0).ok_or_else(|| "it must be above 0".into())
}

pub(super) fn within(range: RangeInclusive<f32>) -> impl Fn(&str) -> Parsed<f32> + Clone {
    move |text| {
        let number = Some(number(text)? as f32).filter(|number| range.contains(number));
        number.ok_or_else(|| format!("it must be from {:?} to {:?}", range.start(), range.end()))
    }
}

pub(super) fn count(text: &str) -> Parsed<usize> {
    let count = text.trim().parse().ok().filter(|&count| count > 0);
    count.ok_or_else(|| "it must be a whole number above 0".into())
}

pub(super) fn threads(text: &str) -> Parsed<usize> {
    let threads = Some(count(text)?).filter(|&threads| threads <= Pool::MAX_THREADS);
    threads.ok_or(format!("it must be at most {}", Pool::MAX_THREADS))
}

/// Degrees, as radians.
pub(super) fn angle(text: &str) -> Parsed<f64> {
    number(text).map(f64::to_radians)
}

pub(super) fn field_of_view(text: &str) -> Parsed<f64> {
    let degrees = Some(positive(text)?).filter(|&degrees| degrees < 180.0);
    degrees.map(f64::to_radians).ok_or_else(|| "it must be below 180 degrees".into())
}

pub(super) fn point(text: &str) -> Parsed<DVec3> {
    let numbers = text.split(',').map(number).collect::<Parsed<Vec<_>>>()?;
    <[f64; 3]>::try_from(numbers).map(DVec3::from).map_err(|_| "it must be X,Y,Z".into())
}

/// `WxH`, or one number for a square.
pub(super) fn size(text: &str) -> Parsed<(u32, u32)> {
    let (width, height) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
    let side = |text: &str| text.trim().parse().ok().filter(|side| (1..=MAX_SIZE).contains(side));
    side(width).zip(side(height)).ok_or(format!("it must be WxH, each from 1 to {MAX_SIZE}"))
}

/// `#rrggbb` or `#rgb`. The `#`, which starts a comment in a shell, may be left out.
pub(super) fn colour(text: &str) -> Parsed<[u8; 3]> {
    let digits =
        text.strip_prefix('#').unwrap_or(text).chars().map(|c| Some(c.to_digit(16)? as u8));
    match digits.collect::<Option<Vec<_>>>().as_deref() {
        Some(&[red, green, blue]) => Ok([red, green, blue].map(|digit| 17 * digit)),
        Some(&[r, rr, g, gg, b, bb]) => Ok([16 * r + rr, 16 * g + gg, 16 * b + bb]),
        _ => Err(format!("{text:?} is not a colour such as #ff8800")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_read_as_people_type_them() {
        assert_eq!(size("640X480"), Ok((640, 480)));
        assert_eq!(size("256"), Ok((256, 256)));
        assert_eq!(point("-1, 2.5,1e3"), Ok(DVec3::new(-1.0, 2.5, 1000.0)));
        assert_eq!(colour("#Ff8001"), Ok([255, 128, 1]));
        assert_eq!(colour("f80"), Ok([255, 136, 0]));
    }

    #[test]
    fn nonsense_is_refused() {
        assert!(["0x1", "16385x1", "1x", "1x2x3", "-4x4"].iter().all(|text| size(text).is_err()));
        assert!(["1,2", "1,2,3,4", "1,nan,3", "inf,0,0"].iter().all(|text| point(text).is_err()));
        assert!(["#12345", "red", "#ééé", ""].iter().all(|text| colour(text).is_err()));
    }
}
