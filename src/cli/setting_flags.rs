//! A flag for each of the renderer's settings.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::builder::{OsStringValueParser, PossibleValuesParser, TypedValueParser};
use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};

use crate::renderer::{Setting, SettingGroup, SettingKind, Settings};

/// The settings after their flags were applied from left to right, so that a flag can override
/// part of what an earlier one set.
#[derive(Default)]
pub(super) struct SettingFlags {
    pub settings: Settings,
    /// The image that `--background` names, which is yet to be read.
    pub background_file: Option<PathBuf>,
}

pub(super) fn heading(group: SettingGroup) -> &'static str {
    match group {
        SettingGroup::Background => "Background",
        SettingGroup::Light => "Light (POWER is a number, a number and :#rrggbb, or linear R,G,B)",
        SettingGroup::Look => "Look",
        SettingGroup::Pipeline => "Pipeline",
    }
}

/// A setting's flag, and its opposite if it has one.
fn flags(setting: &Setting) -> impl Iterator<Item = String> {
    std::iter::once(setting.flag().into()).chain(setting.opposite())
}

/// Whether `text` names a background's image. A word that is neither a file nor named like an image
/// is more likely a slip.
fn is_image(setting: &Setting, text: &OsString) -> bool {
    setting.kind() == SettingKind::Background
        && setting.apply(&text.to_string_lossy(), &mut Settings::default()).is_err()
        && (image::ImageFormat::from_path(text).is_ok() || Path::new(text).is_file())
}

fn argument(setting: &'static Setting, flag: String) -> Arg {
    let argument = Arg::new(&flag).hide(flag != setting.flag()).long(flag);
    let argument = argument.action(ArgAction::Append).help_heading(heading(setting.group()));
    let mut help = setting.help().to_owned();
    let check =
        |text: OsString| match setting.apply(&text.to_string_lossy(), &mut Settings::default()) {
            Err(cause) if !is_image(setting, &text) => Err(cause),
            _ => Ok(text),
        };
    let checked = OsStringValueParser::new().try_map(check);
    let argument = match setting.kind() {
        SettingKind::Switch => {
            return argument
                .help(help)
                .num_args(0)
                .default_missing_value("true")
                .value_parser(checked);
        }
        SettingKind::Choice { words, .. } => {
            argument.value_parser(PossibleValuesParser::new(words).map(OsString::from))
        }
        SettingKind::Background => {
            help += "; or an image, which is scaled and cropped to cover the picture";
            argument.value_parser(checked)
        }
        _ => argument.allow_hyphen_values(true).value_parser(checked),
    };
    argument.value_name(setting.placeholder()).help(match &setting.values(&Settings::default())[..]
    {
        [default] => format!("{help} [default: {default}]"),
        _ => help,
    })
}

impl Args for SettingFlags {
    fn augment_args(command: Command) -> Command {
        let arguments = |setting| flags(setting).map(move |flag| argument(setting, flag));
        command.args(Settings::all().iter().flat_map(arguments))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for SettingFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut flags = Self::default();
        flags.update_from_arg_matches(matches).map(|()| flags)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        let mut given = Vec::new();
        for setting in Settings::all() {
            for flag in flags(setting) {
                let places = matches.indices_of(&flag).into_iter().flatten();
                let texts = matches.get_many::<OsString>(&flag).into_iter().flatten();
                given.extend(
                    places.zip(texts).map(|(place, text)| (place, setting, flag.clone(), text)),
                );
            }
        }
        given.sort_by_key(|&(place, ..)| place);
        for (_, setting, flag, text) in given {
            if setting.kind() == SettingKind::Background {
                self.background_file = is_image(setting, text).then(|| text.into());
            }
            if !is_image(setting, text) {
                let applied = self.settings.set(&flag, &text.to_string_lossy());
                applied.map_err(|error| clap::Error::raw(ErrorKind::ValueValidation, error))?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::renderer::{Background, ToneMap};

    fn parse(line: &str) -> Result<Settings, clap::Error> {
        let command = SettingFlags::augment_args(Command::new("test")).no_binary_name(true);
        let matches = command.try_get_matches_from(line.split_whitespace())?;
        SettingFlags::from_arg_matches(&matches).map(|flags| flags.settings)
    }

    #[test]
    fn later_flags_override_earlier_ones() {
        let line =
            "--shadows --exposure 3 --no-floor --no-shadows --floor --exposure 2 --no-culling";
        let expected =
            Settings { floor: true, exposure: 2.0, culling: false, ..Settings::default() };
        // An exposure that is given is not second-guessed.
        let expected = Settings { exposure_guard: false, ..expected };
        assert_eq!(parse(line).unwrap(), expected);
        assert_eq!(parse("").unwrap(), Settings::default());
    }

    #[test]
    fn values_out_of_range_are_refused() {
        for line in
            ["--sky-blur 1.1", "--anisotropy 2.5", "--exposure -1", "--aa x", "--ambient 1,2"]
        {
            assert!(parse(line).is_err(), "{line}");
        }
    }

    #[test]
    fn what_is_written_reads_back() {
        let line = "--background f80 --tonemap aces --sky-rotation -40 --ambient 0.1:#f80 --ao \
            --point-size 3 --point-light -1,2,3:9 --directional-light 0,-1,0:2 --no-mipmaps \
            --spot-light 0,3,0:0,0,0:12:40 --point-light 0,0,0:1 --anisotropy 4 --sky-blur 0.1";
        let (given, mut copy) = (parse(line).unwrap(), Settings::default());
        assert_eq!(
            (given.background, given.tone_map),
            (Background::Color([255, 136, 0]), ToneMap::Aces)
        );
        for setting in Settings::all() {
            setting.values(&given).iter().for_each(|text| copy.set(&setting.name(), text).unwrap());
        }
        assert_eq!((copy.lights.len(), &copy), (4, &given));
    }
}
