//! Values as people type them.

use std::ops::RangeInclusive;

use glam::DVec3;

/// A value, or what is wrong with its text. The caller adds whose value it is.
pub(crate) type Parsed<T> = Result<T, String>;

pub(crate) fn number(text: &str) -> Parsed<f64> {
    let number = text.trim().parse().ok().filter(|number: &f64| number.is_finite());
    number.ok_or_else(|| format!("{text:?} is not a number"))
}

pub(crate) fn within(range: RangeInclusive<f32>) -> impl Fn(&str) -> Parsed<f32> + Clone {
    move |text| {
        let number = Some(number(text)? as f32).filter(|number| range.contains(number));
        number.ok_or_else(|| format!("it must be from {:?} to {:?}", range.start(), range.end()))
    }
}

pub(crate) fn point(text: &str) -> Parsed<DVec3> {
    let numbers = text.split(',').map(number).collect::<Parsed<Vec<_>>>()?;
    <[f64; 3]>::try_from(numbers).map(DVec3::from).map_err(|_| "it must be X,Y,Z".into())
}

/// `#rrggbb` or `#rgb`. The `#`, which starts a comment in a shell, may be left out.
pub(crate) fn color(text: &str) -> Parsed<[u8; 3]> {
    let digits =
        text.strip_prefix('#').unwrap_or(text).chars().map(|c| Some(c.to_digit(16)? as u8));
    match digits.collect::<Option<Vec<_>>>().as_deref() {
        Some(&[red, green, blue]) => Ok([red, green, blue].map(|digit| 17 * digit)),
        Some(&[r, rr, g, gg, b, bb]) => Ok([16 * r + rr, 16 * g + gg, 16 * b + bb]),
        _ => Err(format!("{text:?} is not a colour such as #ff8800")),
    }
}

pub(crate) fn hex([red, green, blue]: [u8; 3]) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

pub(crate) fn degrees(radians: f64) -> String {
    rounded(radians.to_degrees(), 4)
}

/// A number with at most so many decimals, and no trailing zeros.
pub(crate) fn rounded(number: f64, decimals: usize) -> String {
    let text = format!("{number:.decimals$}");
    if decimals == 0 { text } else { text.trim_end_matches('0').trim_end_matches('.').into() }
}
