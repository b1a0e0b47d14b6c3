//! The plane of a cut, and its text.

use glam::{DVec3, DVec4};

use super::syntax::{SettingKind, Syntax};
use super::text::{self, Parsed};
use crate::scene::Bounds;

/// A plane that cuts the world. What lies on the side that its normal points to is removed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ClipPlane {
    normal: DVec3,
    place: Place,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Place {
    Distance(f64),
    Share(f64),
}

impl ClipPlane {
    /// The plane that is `distance` from the origin along `normal`, which may be of any length.
    pub fn new(normal: DVec3, distance: f64) -> Self {
        Self { normal, place: Place::Distance(distance) }
    }

    /// The plane that keeps this share of the way along `normal` through the box around the objects
    /// at rest: 0.5 cuts through its middle.
    pub fn across(normal: DVec3, share: f64) -> Self {
        Self { normal, place: Place::Share(share) }
    }

    /// Its dot product with a point, extended by 1, is how far into the removed side that lies.
    pub(crate) fn equation(&self, bounds: &Bounds) -> DVec4 {
        let normal = self.normal.normalize();
        normal.extend(-match self.place {
            Place::Distance(distance) => distance,
            Place::Share(share) => {
                normal.dot(bounds.center()) + (share - 0.5) * normal.abs().dot(bounds.size())
            }
        })
    }
}

const AXES: [(&str, DVec3); 6] = [
    ("x", DVec3::X),
    ("y", DVec3::Y),
    ("z", DVec3::Z),
    ("-x", DVec3::NEG_X),
    ("-y", DVec3::NEG_Y),
    ("-z", DVec3::NEG_Z),
];

/// `none`, or a normal and perhaps a place.
pub(super) struct Plane;

impl Syntax<Option<ClipPlane>> for Plane {
    fn kind(&self) -> SettingKind {
        SettingKind::Plane
    }

    fn placeholder(&self) -> &'static str {
        "SIDE[:WHERE]"
    }

    fn read(&self, text: &str, plane: &mut Option<ClipPlane>) -> Parsed<()> {
        *plane = (text != "none").then(|| read(text)).transpose()?;
        Ok(())
    }

    fn write(&self, plane: &Option<ClipPlane>) -> Vec<String> {
        let Some(ClipPlane { normal, place }) = *plane else { return vec!["none".into()] };
        let side = match AXES.iter().find(|&&(_, axis)| axis == normal) {
            Some(&(name, _)) => name.into(),
            None => format!("{},{},{}", normal.x, normal.y, normal.z),
        };
        vec![match place {
            Place::Distance(distance) => format!("{side}:{distance}"),
            Place::Share(share) => format!("{side}:{}%", text::rounded(100.0 * share, 10)),
        }]
    }

    fn check(&self, plane: &Option<ClipPlane>) -> Parsed<()> {
        let Some(ClipPlane { normal, place: Place::Distance(place) | Place::Share(place) }) = plane
        else {
            return Ok(());
        };
        normal.try_normalize().ok_or("the plane has no direction")?;
        if place.is_finite() { Ok(()) } else { Err("the plane's place must be finite".into()) }
    }
}

fn read(text: &str) -> Parsed<ClipPlane> {
    let (side, place) = text.split_once(':').unwrap_or((text, "50%"));
    let normal = match AXES.iter().find(|(name, _)| name.eq_ignore_ascii_case(side)) {
        Some(&(_, axis)) => axis,
        None => text::point(side).map_err(|_| "the side must be x, y, z, -x, -y, -z or X,Y,Z")?,
    };
    Ok(match place.strip_suffix('%') {
        Some(percent) => ClipPlane::across(normal, text::number(percent)? / 100.0),
        None => ClipPlane::new(normal, text::number(place)?),
    })
}
