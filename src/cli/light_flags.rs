//! Flags that add lights.

use clap::Args;
use glam::{DVec3, Vec3};

use super::parse::{self, Parsed};
use crate::color::linear_from_srgb8;
use crate::renderer::Light;

/// Where a spot light starts to fade, as a share of its angle.
const SPOT_CORE: f32 = 0.8;

#[derive(Args)]
#[command(next_help_heading = "Lights (POWER is a number, a number and :#rrggbb, or linear R,G,B)")]
pub(super) struct LightFlags {
    /// A distant light that shines along X,Y,Z. POWER is in lux: 3.14 lights white fully
    #[arg(long, value_name = "X,Y,Z:POWER", value_parser = directional, allow_hyphen_values = true)]
    directional_light: Vec<Light>,
    /// A light at a point. POWER is in candela: lux times the square of the distance
    #[arg(long, value_name = "X,Y,Z:POWER", value_parser = point, allow_hyphen_values = true)]
    point_light: Vec<Light>,
    /// A light at a point, aimed at another, that reaches DEG from its axis
    #[arg(long, value_name = "X,Y,Z:X,Y,Z:DEG:POWER", value_parser = spot)]
    #[arg(allow_hyphen_values = true)]
    spot_light: Vec<Light>,
    /// Light from everywhere: 1 lights white fully
    #[arg(long, value_name = "POWER", value_parser = power)]
    pub ambient: Option<Vec3>,
    /// Take no light from the sky
    #[arg(long)]
    pub no_sky_light: bool,
    /// Draw a dot at each point and spot light
    #[arg(long)]
    pub light_markers: bool,
}

impl LightFlags {
    pub fn all(&self) -> Vec<Light> {
        [&self.directional_light[..], &self.point_light, &self.spot_light].concat()
    }
}

fn directional(text: &str) -> Parsed<Light> {
    let [along, lux] = parts(text)?;
    Ok(Light::directional(direction(parse::point(along)?)?, power(lux)?))
}

fn point(text: &str) -> Parsed<Light> {
    let [position, candela] = parts(text)?;
    Ok(Light::point(parse::point(position)?, power(candela)?))
}

fn spot(text: &str) -> Parsed<Light> {
    let [position, target, angle, candela] = parts(text)?;
    let position = parse::point(position)?;
    let along = direction(parse::point(target)? - position)?;
    let angle = parse::within(0.1..=90.0)(angle)?.to_radians();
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
    let (strength, colour) = text.split_once(':').unwrap_or((text, "#fff"));
    let strengths = strength.split(',').map(parse::within(0.0..=1e30));
    let strength = match strengths.collect::<Parsed<Vec<_>>>()?[..] {
        [all] => Vec3::splat(all),
        [red, green, blue] => Vec3::new(red, green, blue),
        _ => return Err("a power is one number or three".into()),
    };
    Ok(strength * linear_from_srgb8(parse::colour(colour)?))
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
