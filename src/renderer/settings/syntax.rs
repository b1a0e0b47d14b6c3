//! How each type of setting is read from text, written as text, and checked.

use std::f64::consts::TAU;
use std::ops::RangeInclusive;

use super::text::{self, Parsed};
use super::{Background, Settings};

/// The texts that a setting takes.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum SettingKind {
    /// `true` or `false`.
    Switch,
    /// A number.
    #[non_exhaustive]
    Number {
        /// The numbers that are allowed.
        range: RangeInclusive<f64>,
        /// The part that a slider should cover.
        usual: RangeInclusive<f64>,
        /// Whether ratios matter rather than differences.
        is_logarithmic: bool,
        /// Whether fractions are refused.
        is_whole: bool,
        /// What may stand in place of a number, such as `auto`.
        words: &'static [&'static str],
    },
    /// A number of degrees.
    Angle,
    /// One of some words.
    #[non_exhaustive]
    Choice {
        /// The words.
        words: Vec<&'static str>,
        /// What a panel calls each.
        labels: Vec<&'static str>,
    },
    /// `#rrggbb`.
    Color,
    /// `skybox`, `transparent` or `#rrggbb`.
    Background,
    /// An amount of light: a number, a number and `:#rrggbb`, or linear `R,G,B`.
    Power,
    /// `none`, or the side that is cut away and where: `x`, `-y` or `X,Y,Z`, and then a distance as
    /// in `:0.5` or a share as in `:50%`.
    Plane,
    /// An item in the form of the setting's placeholder, such as a light. Setting it
    /// again adds another.
    List,
}

/// The text form of a `T`: one field of [`Settings`], or all of them.
pub(super) trait Syntax<T>: Sync {
    fn kind(&self) -> SettingKind;

    /// What stands for the value in help.
    fn placeholder(&self) -> &'static str;

    /// Changes `value`. The caller then [checks](Self::check) it.
    fn read(&self, text: &str, value: &mut T) -> Parsed<()>;

    /// The texts that make `value` when they are read in order. There is one, except for lists and
    /// for what is not given.
    fn write(&self, value: &T) -> Vec<String>;

    /// Whether `value` is in range, however it was set.
    fn check(&self, _value: &T) -> Parsed<()> {
        Ok(())
    }
}

/// Applies a syntax to one field.
pub(super) struct Field<T, S> {
    pub get: fn(&Settings) -> &T,
    pub get_mut: fn(&mut Settings) -> &mut T,
    pub syntax: S,
}

impl<T, S: Syntax<T>> Syntax<Settings> for Field<T, S> {
    fn kind(&self) -> SettingKind {
        self.syntax.kind()
    }

    fn placeholder(&self) -> &'static str {
        self.syntax.placeholder()
    }

    fn read(&self, text: &str, settings: &mut Settings) -> Parsed<()> {
        self.syntax.read(text, (self.get_mut)(settings))
    }

    fn write(&self, settings: &Settings) -> Vec<String> {
        self.syntax.write((self.get)(settings))
    }

    fn check(&self, settings: &Settings) -> Parsed<()> {
        self.syntax.check((self.get)(settings))
    }
}

/// A flag with no value, which sets its field to this.
pub(super) struct Switch(pub bool);

pub(super) fn boolean(text: &str) -> Parsed<bool> {
    text.to_ascii_lowercase().parse().map_err(|_| "it must be true or false".into())
}

impl Syntax<bool> for Switch {
    fn kind(&self) -> SettingKind {
        SettingKind::Switch
    }

    fn placeholder(&self) -> &'static str {
        ""
    }

    fn read(&self, text: &str, value: &mut bool) -> Parsed<()> {
        boolean(text).map(|is_given| *value = is_given == self.0)
    }

    fn write(&self, value: &bool) -> Vec<String> {
        vec![(*value == self.0).to_string()]
    }
}

/// One of some values, each with its word and its label.
pub(super) struct OneOf<T: 'static>(pub &'static [(&'static str, &'static str, T)]);

impl<T: Copy + PartialEq + Sync> Syntax<T> for OneOf<T> {
    fn kind(&self) -> SettingKind {
        let (words, labels) = self.0.iter().map(|&(word, label, _)| (word, label)).unzip();
        SettingKind::Choice { words, labels }
    }

    fn placeholder(&self) -> &'static str {
        "KIND"
    }

    fn read(&self, text: &str, value: &mut T) -> Parsed<()> {
        let chosen = self.0.iter().find(|(word, ..)| word.eq_ignore_ascii_case(text));
        chosen.map(|&(.., chosen)| *value = chosen).ok_or_else(|| {
            let words = Vec::from_iter(self.0.iter().map(|&(word, ..)| word));
            format!("it must be one of {}", words.join(", "))
        })
    }

    fn write(&self, value: &T) -> Vec<String> {
        self.0.iter().filter(|(.., one)| one == value).map(|&(word, ..)| word.into()).collect()
    }
}

/// The largest value of a number that only has to be finite.
pub(super) const ANY: f64 = f32::MAX as f64;

/// A number in a range.
pub(super) struct Number {
    placeholder: &'static str,
    range: RangeInclusive<f64>,
    usual: RangeInclusive<f64>,
    is_logarithmic: bool,
}

impl Number {
    pub const fn new(placeholder: &'static str, least: f64, most: f64) -> Self {
        Self { placeholder, range: least..=most, usual: least..=most, is_logarithmic: false }
    }

    /// Narrows the part that a slider covers.
    pub const fn usually(self, least: f64, most: f64) -> Self {
        Self { usual: least..=most, ..self }
    }

    /// Gives a slider equal steps for equal ratios.
    pub const fn logarithmic(self) -> Self {
        Self { is_logarithmic: true, ..self }
    }

    fn kind_with(&self, is_whole: bool, words: &'static [&'static str]) -> SettingKind {
        let (range, usual) = (self.range.clone(), self.usual.clone());
        SettingKind::Number { range, usual, is_logarithmic: self.is_logarithmic, is_whole, words }
    }

    fn admit(&self, number: f64) -> Parsed<f64> {
        match self.range.clone().into_inner() {
            _ if self.range.contains(&number) => Ok(number),
            (least, ANY) if least == -ANY => Err("it must be finite".into()),
            (least, ANY) => Err(format!("it must be finite and at least {least}")),
            (least, most) => Err(format!("it must be from {least} to {most}")),
        }
    }
}

/// A type that a [`Number`] is kept in.
pub(super) trait Scalar: Copy + Into<f64> + ToString {
    const IS_WHOLE: bool = false;

    fn nearest(number: f64) -> Self;
}

impl Scalar for f64 {
    fn nearest(number: f64) -> Self {
        number
    }
}

impl Scalar for f32 {
    fn nearest(number: f64) -> Self {
        number as Self
    }
}

impl Scalar for u8 {
    const IS_WHOLE: bool = true;

    fn nearest(number: f64) -> Self {
        number as Self
    }
}

impl<T: Scalar> Syntax<T> for Number {
    fn kind(&self) -> SettingKind {
        self.kind_with(T::IS_WHOLE, &[])
    }

    fn placeholder(&self) -> &'static str {
        self.placeholder
    }

    fn read(&self, text: &str, value: &mut T) -> Parsed<()> {
        let number = self.admit(text::number(text)?)?;
        if T::IS_WHOLE && number.fract() != 0.0 {
            return Err("it must be a whole number".into());
        }
        *value = T::nearest(number);
        Ok(())
    }

    fn write(&self, value: &T) -> Vec<String> {
        vec![value.to_string()]
    }

    fn check(&self, value: &T) -> Parsed<()> {
        // The ends are rounded as the value was, so that 0.1 as an `f32` is at most 0.1.
        let ends = [self.range.start(), self.range.end()].map(|&end| T::nearest(end).into());
        let number = (*value).into();
        if ends.contains(&number) { Ok(()) } else { self.admit(number).map(drop) }
    }
}

/// A number, or `auto` for none.
pub(super) struct OrAuto(pub Number);

impl<T: Scalar> Syntax<Option<T>> for OrAuto {
    fn kind(&self) -> SettingKind {
        self.0.kind_with(T::IS_WHOLE, &["auto"])
    }

    fn placeholder(&self) -> &'static str {
        self.0.placeholder
    }

    fn read(&self, text: &str, value: &mut Option<T>) -> Parsed<()> {
        *value = None;
        if text == "auto" { Ok(()) } else { self.0.read(text, value.insert(T::nearest(0.0))) }
    }

    fn write(&self, value: &Option<T>) -> Vec<String> {
        value.map_or_else(|| vec!["auto".into()], |number| self.0.write(&number))
    }

    fn check(&self, value: &Option<T>) -> Parsed<()> {
        value.map_or(Ok(()), |number| self.0.check(&number))
    }
}

/// Degrees, which are kept as radians.
pub(super) struct Angle;

impl Syntax<f32> for Angle {
    fn kind(&self) -> SettingKind {
        SettingKind::Angle
    }

    fn placeholder(&self) -> &'static str {
        "DEG"
    }

    fn read(&self, text: &str, radians: &mut f32) -> Parsed<()> {
        text::number(text).map(|degrees| *radians = (degrees.to_radians() % TAU) as f32)
    }

    fn write(&self, radians: &f32) -> Vec<String> {
        vec![text::degrees((*radians).into())]
    }

    fn check(&self, radians: &f32) -> Parsed<()> {
        Number::new("", -ANY, ANY).check(radians)
    }
}

/// An sRGB colour.
pub(super) struct Color;

impl Syntax<[u8; 3]> for Color {
    fn kind(&self) -> SettingKind {
        SettingKind::Color
    }

    fn placeholder(&self) -> &'static str {
        "#rrggbb"
    }

    fn read(&self, text: &str, color: &mut [u8; 3]) -> Parsed<()> {
        text::color(text).map(|read| *color = read)
    }

    fn write(&self, color: &[u8; 3]) -> Vec<String> {
        vec![text::hex(*color)]
    }
}

/// `skybox`, `transparent` or a colour.
pub(super) struct Backdrop;

impl Syntax<Background> for Backdrop {
    fn kind(&self) -> SettingKind {
        SettingKind::Background
    }

    fn placeholder(&self) -> &'static str {
        "WHAT"
    }

    fn read(&self, text: &str, background: &mut Background) -> Parsed<()> {
        *background = match text {
            "skybox" => Background::Sky,
            "transparent" => Background::Transparent,
            _ => {
                let mut color = [0; 3];
                let rule = "it must be skybox, transparent or a colour such as '#ff8800'";
                Color.read(text, &mut color).map_err(|_| rule)?;
                Background::Color(color)
            }
        };
        Ok(())
    }

    fn write(&self, background: &Background) -> Vec<String> {
        match background {
            Background::Sky => vec!["skybox".into()],
            Background::Transparent => vec!["transparent".into()],
            Background::Color(color) => Color.write(color),
        }
    }
}
