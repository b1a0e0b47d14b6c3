//! Lights that a caller adds to a world or to the settings.

use glam::{DAffine3, DVec3, Vec3};

use crate::scene::{self, LightKind};

/// A punctual light in the world's coordinates, in glTF's units: lux for a directional light and
/// candela for the others. A white surface that faces π lux gives off a light of 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Light(pub(crate) scene::Light);

impl Light {
    /// A distant light that shines along `direction`. `lux` is its linear colour times its strength.
    pub fn directional(direction: DVec3, lux: Vec3) -> Self {
        Self(scene::Light {
            kind: LightKind::Directional,
            intensity: lux,
            range: f32::INFINITY,
            position: DVec3::ZERO,
            direction: direction.normalize_or(DVec3::NEG_Y),
        })
    }

    /// A light that shines all around, and falls off with the square of the distance.
    pub fn point(position: DVec3, candela: Vec3) -> Self {
        Self(scene::Light {
            kind: LightKind::Point,
            position,
            ..Self::directional(DVec3::NEG_Y, candela).0
        })
    }

    /// A point light that fades out between two angles from `direction`, in radians.
    pub fn spot(
        position: DVec3,
        direction: DVec3,
        candela: Vec3,
        [inner, outer]: [f32; 2],
    ) -> Self {
        let kind = LightKind::Spot { inner, outer };
        Self(scene::Light { kind, position, ..Self::directional(direction, candela).0 })
    }

    /// Makes it fade out toward this distance, and light nothing beyond.
    #[must_use]
    pub fn with_range(self, range: f32) -> Self {
        Self(scene::Light { range: if range > 0.0 { range } else { f32::INFINITY }, ..self.0 })
    }

    /// The same light, moved and turned.
    #[must_use]
    pub fn transformed(self, transform: &DAffine3) -> Self {
        Self(self.0.transformed(transform))
    }

    /// How far it reaches, which may be without end.
    pub fn range(&self) -> f32 {
        self.0.range
    }

    /// Where it is, unless it is directional.
    pub fn position(&self) -> Option<DVec3> {
        (self.0.kind != LightKind::Directional).then_some(self.0.position)
    }

    /// The way it shines, unless it shines all around.
    pub fn direction(&self) -> Option<DVec3> {
        (self.0.kind != LightKind::Point).then_some(self.0.direction)
    }

    /// The inner and outer angles of a spot light.
    pub fn cone(&self) -> Option<[f32; 2]> {
        match self.0.kind {
            LightKind::Spot { inner, outer } => Some([inner, outer]),
            _ => None,
        }
    }

    /// Its linear colour times its strength.
    pub fn intensity(&self) -> Vec3 {
        self.0.intensity
    }
}
