//! Keyframe animation of nodes, morph weights, materials, lights and cameras.

use std::sync::Arc;

use glam::{Affine2, DQuat, DVec3};

use super::{Light, Map, Material, Transform, Viewpoint, unit_quaternion};

/// One of a scene's animations.
#[derive(Clone, Debug)]
pub struct Animation {
    pub(crate) name: String,
    pub(crate) channels: Vec<Channel>,
    pub(crate) pointers: Vec<PointerChannel>,
}

impl Animation {
    /// The name in the file. It may be empty.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The time of the last keyframe, in seconds.
    pub fn duration(&self) -> f64 {
        let pointers = self.pointers.iter().map(|pointer| &pointer.curve);
        let curves = self.channels.iter().map(|channel| &channel.curve).chain(pointers);
        let ends = curves.filter_map(|curve| curve.times.last());
        ends.fold(0.0, |longest, &end| longest.max(f64::from(end)))
    }
}

/// A time in one of a scene's animations.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Moment {
    /// Index into [`Scene::animations`](super::Scene::animations).
    pub animation: usize,
    /// The time. Outside its keyframes an animation holds still.
    pub seconds: f64,
}

impl Moment {
    /// `seconds` into the animation with this index.
    pub const fn new(animation: usize, seconds: f64) -> Self {
        Self { animation, seconds }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Property {
    Translation,
    Rotation,
    Scale,
    MorphWeights,
    /// Zero hides the node and all below it.
    Visibility,
}

impl Property {
    pub fn is_of_transform(self) -> bool {
        matches!(self, Self::Translation | Self::Rotation | Self::Scale)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Interpolation {
    Step,
    Linear,
    /// Each key holds an in-tangent, a value and an out-tangent.
    Cubic,
}

/// What moves one property of one node.
#[derive(Clone, Debug)]
pub(crate) struct Channel {
    pub node: usize,
    pub property: Property,
    pub curve: Curve,
}

/// The properties of a node that a channel can move.
pub(super) struct NodeState {
    pub transform: Transform,
    pub weights: Vec<f32>,
    pub is_hidden: bool,
}

impl Channel {
    /// Overwrites the animated property with its value at `seconds`.
    pub(super) fn apply(&self, seconds: f64, node: &mut NodeState) {
        let value = self.curve.interpolate(seconds, self.property == Property::Rotation);
        match (self.property, &mut node.transform) {
            (Property::MorphWeights, _) => node.weights = value.iter().map(|&w| w as f32).collect(),
            (Property::Visibility, _) => node.is_hidden = value[0] == 0.0,
            (Property::Translation, Transform::Parts { translation: part, .. })
            | (Property::Scale, Transform::Parts { scale: part, .. }) => {
                *part = DVec3::from_slice(&value);
            }
            (Property::Rotation, Transform::Parts { rotation, .. }) => {
                *rotation = unit_quaternion(DQuat::from_slice(&value));
            }
            // The loader splits the matrix of an animated node into parts.
            (_, Transform::Matrix(_)) => {}
        }
    }
}

/// Writes a curve's value into one property of a `T`.
pub(crate) type Setter<T> = fn(&mut T, &[f32]);

/// A channel that moves a property of a material, a light or a camera, as those of glTF's
/// `KHR_animation_pointer` do. An animation applies them in order.
#[derive(Clone, Debug)]
pub(crate) struct PointerChannel {
    pub target: PointerTarget,
    pub curve: Curve,
}

/// Materials go by their `Material::animated`, and lights and cameras by their node.
#[derive(Clone, Copy, Debug)]
pub(crate) enum PointerTarget {
    Material(usize, Setter<Material<usize>>),
    TextureTransform(usize, Map, Setter<Affine2>),
    Light(usize, Setter<Light>),
    Camera(usize, Setter<Viewpoint>),
}

/// Keyframes. There is at least one, and all are finite.
#[derive(Clone, Debug)]
pub(crate) struct Curve {
    pub interpolation: Interpolation,
    pub times: Arc<Vec<f32>>,
    pub values: Arc<Vec<f32>>,
}

impl Curve {
    pub fn constant(value: Vec<f32>) -> Self {
        Self { interpolation: Interpolation::Step, times: vec![0.0].into(), values: value.into() }
    }

    pub(super) fn sample(&self, seconds: f64) -> Vec<f64> {
        self.interpolate(seconds, false)
    }

    fn interpolate(&self, seconds: f64, is_rotation: bool) -> Vec<f64> {
        let next = self.times.partition_point(|&time| f64::from(time) <= seconds);
        let key = next.saturating_sub(1);
        if next == 0 || next == self.times.len() {
            return self.part(key, 1).collect();
        }
        let start = f64::from(self.times[key]);
        let span = f64::from(self.times[next]) - start;
        let t = if span > 0.0 { ((seconds - start) / span).clamp(0.0, 1.0) } else { 0.0 };
        let (from, to) = (self.part(key, 1), self.part(next, 1));
        match self.interpolation {
            Interpolation::Step => from.collect(),
            Interpolation::Linear if is_rotation => {
                let [from, to] = [from.collect::<Vec<_>>(), to.collect()]
                    .map(|parts| unit_quaternion(DQuat::from_slice(&parts)));
                from.slerp(to, t).to_array().to_vec()
            }
            Interpolation::Linear => from.zip(to).map(|(a, b)| a + (b - a) * t).collect(),
            Interpolation::Cubic => {
                let slopes = self.part(key, 2).zip(self.part(next, 0));
                let curve = |((a, b), (leaving, arriving))| {
                    hermite([a, b], [span * leaving, span * arriving], t)
                };
                from.zip(to).zip(slopes).map(curve).collect()
            }
        }
    }

    /// A key's in-tangent (0), value (1) or out-tangent (2). Only cubic keys have tangents.
    fn part(&self, key: usize, part: usize) -> impl Iterator<Item = f64> {
        let stride = self.values.len() / self.times.len();
        let (width, skip) = match self.interpolation {
            Interpolation::Cubic => (stride / 3, part * (stride / 3)),
            _ => (stride, 0),
        };
        self.values[key * stride + skip..][..width].iter().map(|&value| f64::from(value))
    }
}

fn hermite([from, to]: [f64; 2], [leaving, arriving]: [f64; 2], t: f64) -> f64 {
    let rest = 1.0 - t;
    from + (to - from) * t * t * (3.0 - 2.0 * t) + t * rest * (leaving * rest - arriving * t)
}
