//! Turns whatever moves a node in a file into keyframes of translation, rotation and scale.

use std::sync::Arc;

use glam::DAffine3;

use crate::Result;
use crate::load::context::Context;
use crate::scene::{
    Animation, Channel, Curve, Interpolation, Property, Scene, finite, unit_quaternion,
};

/// A curve is sampled this often in a second, with at least `STEPS.0` and at most `STEPS.1` steps
/// between two keys that are more than a frame apart.
const SAMPLE_RATE: f64 = 30.0;
const STEPS: (f64, f64) = (4.0, 120.0);

/// Programs count frames from 0 or from 1, and the frame numbered 1 is no later than this.
const FIRST_FRAME: f64 = 0.1;

/// The part of a file's time line that an animation plays, in seconds.
#[derive(Clone, Copy, Default)]
pub(crate) struct Span {
    /// By default, the time of the first key.
    pub start: Option<f64>,
    pub end: Option<f64>,
}

impl Span {
    /// The times at which to sample something that has these `keys`. If it `is_curved`, straight
    /// lines between the keys would not do: an angle may make a whole turn from one to the next.
    pub fn sample_times(self, mut keys: Vec<f64>, is_curved: bool) -> Vec<f64> {
        keys.retain(|time| time.is_finite());
        for time in &mut keys {
            *time = time.max(self.start.unwrap_or(f64::MIN)).min(self.end.unwrap_or(f64::MAX));
        }
        keys.sort_by(f64::total_cmp);
        keys.dedup();
        if !is_curved {
            return keys;
        }
        let between = keys.windows(2).flat_map(|pair| {
            let (from, length) = (pair[0], pair[1] - pair[0]);
            let frames = (length * SAMPLE_RATE).round();
            let steps = if frames < 2.0 { 1.0 } else { frames.clamp(STEPS.0, STEPS.1) };
            (0..steps as u32).map(move |step| from + length * (f64::from(step) / steps))
        });
        between.chain(keys.last().copied()).collect()
    }
}

/// A [`Channel`] whose times are still the file's.
#[derive(Clone)]
pub(crate) struct Track {
    pub node: usize,
    pub property: Property,
    pub interpolation: Interpolation,
    pub times: Vec<f64>,
    /// The keys' values in a row, with as many numbers for each.
    pub values: Vec<f32>,
}

/// The tracks of one animation.
#[derive(Default)]
pub(crate) struct Tracks(pub Vec<Track>);

impl Tracks {
    /// Samples a property that has `width` numbers. `value` appends them, for one time.
    pub fn sample(
        &mut self,
        (node, property): (usize, Property),
        times: &[f64],
        width: usize,
        context: &Context,
        mut value: impl FnMut(f64, &mut Vec<f32>),
    ) -> Result<()> {
        context.reserve((times.len() as u64).saturating_mul(4 * width as u64 + 8))?;
        let mut values = Vec::new();
        for (key, &time) in times.iter().enumerate() {
            value(time, &mut values);
            values.resize((key + 1) * width, 0.0);
        }
        let (times, interpolation) = (times.to_vec(), Interpolation::Linear);
        self.0.push(Track { node, property, interpolation, times, values });
        Ok(())
    }

    /// Samples a node's whole transform. Shear is lost.
    pub fn sample_transform(
        &mut self,
        node: usize,
        times: &[f64],
        context: &Context,
        mut matrix: impl FnMut(f64) -> DAffine3,
    ) -> Result<()> {
        context.reserve(times.len() as u64 * 64)?;
        let mut parts = [Vec::new(), Vec::new(), Vec::new()];
        for &time in times {
            context.progress.check()?;
            let (scale, rotation, translation) = matrix(time).to_scale_rotation_translation();
            parts[0].extend(translation.to_array().map(|x| x as f32));
            parts[1].extend(unit_quaternion(rotation).to_array().map(|x| x as f32));
            parts[2].extend(scale.to_array().map(|x| x as f32));
        }
        let properties = [Property::Translation, Property::Rotation, Property::Scale];
        self.0.extend(properties.into_iter().zip(parts).map(|(property, values)| {
            let (times, interpolation) = (times.to_vec(), Interpolation::Linear);
            Track { node, property, interpolation, times, values }
        }));
        Ok(())
    }

    /// Adds an animation whose time is zero at `start`, if anything moves. One that starts at the
    /// first frame keeps its times, as it would in a glTF file of the same scene.
    pub fn add_to(mut self, scene: &mut Scene, name: &str, start: Option<f64>) {
        self.0.retain(|track| !track.values.is_empty());
        let first_key = self.0.iter().map(|track| track.times[0]).reduce(f64::min);
        let Some(start) = first_key.map(|first| start.unwrap_or(first)) else { return };
        let start = if (0.0..=FIRST_FRAME).contains(&start) { 0.0 } else { start };
        let mut channels = Vec::new();
        for Track { node, property, interpolation, times, mut values } in self.0 {
            if property.is_of_transform() {
                scene.nodes[node].transform.decompose();
            }
            values.iter_mut().for_each(|value| *value = finite(*value));
            let times = Arc::new(times.iter().map(|time| finite((time - start) as f32)).collect());
            let curve = Curve { interpolation, times, values: values.into() };
            channels.push(Channel { node, property, curve });
        }
        scene.animations.push(Animation { name: name.to_owned(), channels, pointers: Vec::new() });
    }
}
