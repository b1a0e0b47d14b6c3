//! Settings by name, for command lines, panels and other languages.

use std::fmt;

use super::Settings;
pub use super::syntax::SettingKind;
use super::syntax::{Syntax, boolean};
use super::text::Parsed;
use crate::{Error, Result};

/// Defines [`Settings`], its [`Default`] and its list of [`Setting`]s from one table of groups.
/// A row is a field, followed by any number of flags that set it:
///
/// ```text
/// /// The field's documentation.
/// field: Type = default
///     => "flag", "Label in a panel", syntax, "Help";
/// ```
///
/// The syntax is a constant that implements [`Syntax`] for the field's type. A flag that sets
/// several fields is written `=> shared "flag", …`, with a syntax for `Settings` itself.
macro_rules! settings {
    ($($group:ident {$(
        $(#[$doc:meta])*
        $field:ident: $type:ty = $default:expr
        $(=> $($shared:ident)? $flag:literal, $label:literal, $syntax:expr, $help:literal)*;
    )*})*) => {
        /// How to draw. Start from the [`Default`], and change fields or [`set`](Self::set) them by
        /// name.
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        pub struct Settings {$($(
            $(#[$doc])*
            pub $field: $type,
        )*)*}

        impl Default for Settings {
            fn default() -> Self {
                Self { $($($field: $default,)*)* }
            }
        }

        static ALL: &[Setting] = &[$($($(Setting {
            flag: $flag,
            label: $label,
            help: $help,
            group: SettingGroup::$group,
            syntax: &settings!(@syntax $field, $syntax $(, $shared)?),
        },)*)*)*];
    };
    (@syntax $field:ident, $syntax:expr) => {
        syntax::Field { get: |all| &all.$field, get_mut: |all| &mut all.$field, syntax: $syntax }
    };
    (@syntax $field:ident, $syntax:expr, shared) => {
        $syntax
    };
}
pub(super) use settings;

/// What a setting is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SettingGroup {
    /// What is behind and around the model.
    Background,
    /// Lights and shadows.
    Light,
    /// How surfaces look.
    Look,
    /// The parts of the pipeline.
    Pipeline,
}

/// One of the [`Settings`]: a flag of the command line, a control of the viewer, a keyword in
/// Python.
pub struct Setting {
    pub(super) flag: &'static str,
    pub(super) label: &'static str,
    pub(super) help: &'static str,
    pub(super) group: SettingGroup,
    pub(super) syntax: &'static dyn Syntax<Settings>,
}

impl Setting {
    /// Its flag without the leading dashes, such as `sky-blur`.
    pub fn flag(&self) -> &'static str {
        self.flag
    }

    /// Its flag in snake case, such as `sky_blur`.
    pub fn name(&self) -> String {
        self.flag.replace('-', "_")
    }

    /// The flag that undoes a switch: `no-shadows` for `shadows`, and `mipmaps` for `no-mipmaps`.
    pub fn opposite(&self) -> Option<String> {
        let positive = self.flag.strip_prefix("no-").map(String::from);
        (self.kind() == SettingKind::Switch)
            .then(|| positive.unwrap_or_else(|| format!("no-{}", self.flag)))
    }

    /// A word or two for a panel. For a switch that starts with `no-`, it names what is turned off.
    pub fn label(&self) -> &'static str {
        self.label
    }

    /// A line of help.
    pub fn help(&self) -> &'static str {
        self.help
    }

    /// What stands for its value in help, such as `DEG`.
    pub fn placeholder(&self) -> &'static str {
        self.syntax.placeholder()
    }

    /// What it is about.
    pub fn group(&self) -> SettingGroup {
        self.group
    }

    /// The texts that it takes.
    pub fn kind(&self) -> SettingKind {
        self.syntax.kind()
    }

    /// Its value in `settings`, as [`Settings::set`] takes it. A list has a text for each item.
    pub fn values(&self, settings: &Settings) -> Vec<String> {
        self.syntax.write(settings)
    }

    /// Leaves `settings` alone if `text` is wrong.
    pub(crate) fn apply(&self, text: &str, settings: &mut Settings) -> Parsed<()> {
        let mut changed = settings.clone();
        self.syntax.read(text, &mut changed)?;
        self.syntax.check(&changed).map(|()| *settings = changed)
    }

    fn refusal(&self, cause: &str) -> Error {
        Error::misuse(format!("{}: {cause}", self.name()))
    }
}

impl fmt::Debug for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Setting({})", self.flag)
    }
}

impl Settings {
    /// Everything that can be [`set`](Self::set), group by group.
    pub(crate) fn all() -> &'static [Setting] {
        super::ALL
    }

    /// Changes a setting as its flag does. `name` is the flag, with dashes or underscores between
    /// its words. A switch takes `true` or `false`, and also goes by its opposite:
    /// `no-shadows` for `shadows`, and `mipmaps` for `no-mipmaps`.
    ///
    /// ```
    /// let mut settings = rastile::renderer::Settings::default();
    /// settings.set("background", "#ffffff")?;
    /// settings.set("no_mipmaps", "true")?;
    /// assert!(!settings.mipmaps);
    /// # Ok::<(), rastile::Error>(())
    /// ```
    ///
    /// # Errors
    /// If there is no such setting, or it does not take `text`. Nothing changes then.
    pub fn set(&mut self, name: &str, text: &str) -> Result<()> {
        let flag = name.replace('_', "-");
        for setting in Self::all() {
            let applied = if setting.flag == flag {
                setting.apply(text, self)
            } else if setting.opposite().is_some_and(|opposite| opposite == flag) {
                boolean(text).and_then(|is_given| setting.apply(&(!is_given).to_string(), self))
            } else {
                continue;
            };
            return applied.map_err(|cause| setting.refusal(&cause));
        }
        let names = Vec::from_iter(Self::all().iter().map(Setting::name)).join(", ");
        Err(Error::misuse(format!("there is no setting `{name}`; choose from {names}")))
    }

    /// Whether every field is in its range.
    pub(crate) fn check(&self) -> Result<()> {
        if !self.pixel_ratio.is_normal() || !(0.0..=64.0).contains(&self.pixel_ratio) {
            return Err(Error::misuse("pixel_ratio: it must be above 0 and at most 64"));
        }
        (Self::all().iter())
            .try_for_each(|setting| setting.syntax.check(self).map_err(|why| setting.refusal(&why)))
    }
}
