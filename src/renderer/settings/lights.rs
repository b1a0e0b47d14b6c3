//! Lights as text.

use glam::{DVec3, Vec3};

use super::syntax::{ANY, Number, SettingKind, Syntax};
use super::text::{self, Parsed};
use crate::color::linear_from_srgb8;
use crate::renderer::Light;

/// Where a spot light starts to fade, as a share of its angle.
const SPOT_CORE: f32 = 0.8;

/// An amount of light.
pub(super) struct Power;

impl Syntax<Vec3> for Power {
    fn kind(&self) -> SettingKind {
        SettingKind::Power
    }

    fn placeholder(&self) -> &'static str {
        "POWER"
    }

    fn read(&self, text: &str, light: &mut Vec3) -> Parsed<()> {
        power(text).map(|read| *light = read)
    }

    fn write(&self, light: &Vec3) -> Vec<String> {
        vec![commas(light.to_array())]
    }

    fn check(&self, light: &Vec3) -> Parsed<()> {
        light.to_array().iter().try_for_each(|part| Number::new("", 0.0, ANY).check(part))
    }
}

/// The lights of one type in a list of all types.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Lights {
    Directional,
    Point,
    Spot,
}

impl Lights {
    fn of(light: &Light) -> Self {
        match (light.position(), light.cone()) {
            (None, _) => Self::Directional,
            (Some(_), None) => Self::Point,
            (Some(_), Some(_)) => Self::Spot,
        }
    }
}

impl Syntax<Vec<Light>> for Lights {
    fn kind(&self) -> SettingKind {
        SettingKind::List
    }

    fn placeholder(&self) -> &'static str {
        if *self == Self::Spot { "X,Y,Z:X,Y,Z:DEG:POWER" } else { "X,Y,Z:POWER" }
    }

    fn read(&self, text: &str, lights: &mut Vec<Light>) -> Parsed<()> {
        lights.push(match self {
            Self::Directional => directional(text),
            Self::Point => point(text),
            Self::Spot => spot(text),
        }?);
        // Only the first lights cast shadows, and a sun's matter most.
        lights.sort_by_key(Self::of);
        Ok(())
    }

    fn write(&self, lights: &Vec<Light>) -> Vec<String> {
        lights.iter().filter(|light| Self::of(light) == *self).map(describe).collect()
    }
}

fn describe(light: &Light) -> String {
    let along = light.direction().unwrap_or_default();
    let mut parts = vec![commas(light.position().unwrap_or(along).to_array())];
    if let (Some(position), Some([_, outer])) = (light.position(), light.cone()) {
        parts.extend([commas((position + along).to_array()), text::degrees(outer.into())]);
    }
    parts.push(commas(light.intensity().to_array()));
    parts.join(":")
}

fn commas(numbers: [impl ToString; 3]) -> String {
    numbers.map(|number| number.to_string()).join(",")
}

fn directional(text: &str) -> Parsed<Light> {
    let [along, lux] = parts(text)?;
    Ok(Light::directional(direction(text::point(along)?)?, power(lux)?))
}

fn point(text: &str) -> Parsed<Light> {
    let [position, candela] = parts(text)?;
    Ok(Light::point(text::point(position)?, power(candela)?))
}

fn spot(text: &str) -> Parsed<Light> {
    let [position, target, angle, candela] = parts(text)?;
    let position = text::point(position)?;
    let along = direction(text::point(target)? - position)?;
    let angle = text::within(0.1..=90.0)(angle)?.to_radians();
    Ok(Light::spot(position, along, power(candela)?, [SPOT_CORE * angle, angle]))
}

/// The last part keeps any further colons.
fn parts<const N: usize>(text: &str) -> Parsed<[&str; N]> {
    let parts = Vec::from_iter(text.splitn(N, ':'));
    parts.try_into().map_err(|_| format!("it must have {N} parts with colons between them"))
}

fn direction(along: DVec3) -> Parsed<DVec3> {
    along.try_normalize().ok_or_else(|| "the light has no direction".into())
}

fn power(text: &str) -> Parsed<Vec3> {
    let (strength, color) = text.split_once(':').unwrap_or((text, "#fff"));
    let strengths = strength.split(',').map(text::within(0.0..=1e30));
    let strength = match strengths.collect::<Parsed<Vec<_>>>()?[..] {
        [all] => Vec3::splat(all),
        [red, green, blue] => Vec3::new(red, green, blue),
        _ => return Err("a power is one number or three".into()),
    };
    Ok(strength * linear_from_srgb8(text::color(color)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lights_are_read() {
        let position = DVec3::new(-1.0, 2.0, 3.0);
        assert_eq!(point("-1,2,3:5:#f00"), Ok(Light::point(position, Vec3::X * 5.0)));
        assert_eq!(point("-1,2,3:0,1,0"), Ok(Light::point(position, Vec3::Y)));
        assert_eq!(spot("0,2,0:0,0,0:30:1").unwrap().direction(), Some(DVec3::NEG_Y));
        assert!(point("1,2,3").is_err() && directional("0,0,0:1").is_err());
    }
}
