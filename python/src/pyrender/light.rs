//! Lights, in a space that has the world's axes and the eye at its origin.

use std::borrow::Cow;

use rastile::glam::{self, DVec3};
use rastile::math::{F32, Simd, Vec3};

use super::job::Light;
use super::shadow::ShadowMap;

/// How many lights of one kind, without shadows, pyrender lets shine on a node.
const MOST_OF_A_KIND: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Directional,
    Point,
    Spot,
}

/// A light, ready for the shader.
#[derive(Clone, Copy)]
pub struct Lamp<'a> {
    kind: Kind,
    position: glam::Vec3,
    /// Against the way that it shines.
    backward: glam::Vec3,
    /// The cosine at which a spot light begins, and how fast it rises from there.
    cone: (f32, f32),
    pub power: glam::Vec3,
    pub shadow: Option<ShadowMap<'a>>,
}

impl Light {
    pub fn lamp<'a>(&self, eye: DVec3, shadow: Option<ShadowMap<'a>>) -> Lamp<'a> {
        let (pose, (inner, outer)) = (self.pose.0, self.cone.unwrap_or_default());
        let backward = pose.z_axis.truncate();
        let (kind, backward) = match self.cone {
            _ if self.is_directional => (Kind::Directional, backward.normalize_or_zero()),
            None => (Kind::Point, backward),
            Some(_) => (Kind::Spot, backward),
        };
        Lamp {
            kind,
            position: (pose.w_axis.truncate() - eye).as_vec3(),
            backward: backward.as_vec3(),
            cone: (outer, 1.0 / (inner - outer).max(0.001)),
            power: self.power.into(),
            shadow,
        }
    }
}

impl Lamp<'_> {
    /// The way from a point to the light, and the share of its power that arrives.
    #[inline(always)]
    pub fn seen_from<S: Simd>(&self, point: Vec3<S>) -> (Vec3<S>, F32<S>) {
        if self.kind == Kind::Directional {
            return (Vec3::splat(self.backward), F32::splat(1.0));
        }
        let offset = Vec3::splat(self.position) - point;
        let nearness = offset.dot(offset).inverse_sqrt();
        let (to_light, mut root) = (offset * nearness, nearness);
        if self.kind == Kind::Spot {
            let (outer, slope) = self.cone;
            root *= ((to_light.dot(self.backward).saturate() - outer) * slope).saturate();
        }
        (to_light, root * root)
    }
}

/// The lamps that shine on a node: of each kind, the few that are nearest to its origin.
pub fn nearest<'a, 'b>(lamps: &'a [Lamp<'b>], origin: glam::Vec3) -> Cow<'a, [Lamp<'b>]> {
    if lamps.len() <= MOST_OF_A_KIND {
        return lamps.into();
    }
    let (mut chosen, mut counts) = (lamps.to_vec(), [0; 3]);
    let distance = |lamp: &Lamp| lamp.position.distance_squared(origin);
    chosen.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
    chosen.retain(|lamp| {
        counts[lamp.kind as usize] += 1;
        counts[lamp.kind as usize] <= MOST_OF_A_KIND || lamp.shadow.is_some()
    });
    chosen.into()
}
