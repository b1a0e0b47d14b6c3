//! Each take of a file, baked by ufbx into straight lines between keys.

use std::collections::HashMap;

use super::{Reader, allocator, failure};
use crate::Result;
use crate::load::assembly::{Span, Track, Tracks};
use crate::scene::{Interpolation, Property, finite};

pub(super) fn channels(mesh: &ufbx::Mesh) -> impl Iterator<Item = &ufbx::BlendChannel> {
    mesh.blend_deformers.iter().flat_map(|deformer| deformer.channels.iter()).map(AsRef::as_ref)
}

/// Appends the weight of each shape of a channel. As `weight` rises, the surface passes through
/// one shape after the other.
pub(super) fn shape_weights(channel: &ufbx::BlendChannel, weight: f64, weights: &mut Vec<f32>) {
    let (first, keys) = (weights.len(), &channel.keyframes);
    weights.resize(first + keys.len(), 0.0);
    let Some(last) = keys.len().checked_sub(1) else { return };
    let next = keys.partition_point(|key| key.target_weight < weight).min(last);
    let from = next.checked_sub(1).map_or(0.0, |before| keys[before].target_weight);
    let share = finite(((weight - from) / (keys[next].target_weight - from)) as f32);
    weights[first + next] = share;
    if next > 0 {
        weights[first + next - 1] = 1.0 - share;
    }
}

impl Reader<'_> {
    pub(super) fn add_animations(&mut self) -> Result<()> {
        for take in &self.file.anim_stacks {
            let options = ufbx::BakeOpts {
                temp_allocator: allocator(self.context),
                result_allocator: allocator(self.context),
                ..Default::default()
            };
            let baked = ufbx::bake_anim(self.file, &take.anim, options);
            let baked = baked.map_err(|error| failure(&error, self.context))?;
            self.context.reserve(baked.metadata.result_memory_used as u64)?;
            let mut tracks = Tracks::default();
            tracks.0.extend(baked.nodes.iter().flat_map(node_tracks));
            self.add_morph_tracks(&baked, &mut tracks)?;
            let start = (take.time_end > take.time_begin).then_some(take.time_begin);
            tracks.add_to(&mut self.assembly.scene, &take.element.name, start);
        }
        Ok(())
    }

    fn add_morph_tracks(&self, baked: &ufbx::BakedAnim, tracks: &mut Tracks) -> Result<()> {
        let percents = baked.elements.iter().filter_map(|element| {
            let percent = element.props.iter().find(|prop| prop.name == "DeformPercent")?;
            Some((element.element_id, &*percent.keys))
        });
        let percents: HashMap<_, &[ufbx::BakedVec3]> = percents.collect();
        let keys_of = |channel: &ufbx::BlendChannel| percents.get(&channel.element.element_id);
        for &(node, mesh) in self.morphed.iter().filter(|_| !percents.is_empty()) {
            let keys = channels(mesh).filter_map(keys_of).flat_map(|keys| keys.iter());
            let has_stages = channels(mesh).any(|channel| channel.keyframes.len() > 1);
            let times =
                Span::default().sample_times(keys.map(|key| key.time).collect(), has_stages);
            let width = self.assembly.scene.nodes[node].morph_weights.len();
            let target = (node, Property::MorphWeights);
            tracks.sample(target, &times, width, self.context, |time, weights| {
                for channel in channels(mesh) {
                    let percent = keys_of(channel).and_then(|keys| value_at(keys, time));
                    shape_weights(channel, percent.map_or(channel.weight, |p| p / 100.0), weights);
                }
            })?;
        }
        Ok(())
    }
}

fn value_at(keys: &[ufbx::BakedVec3], time: f64) -> Option<f64> {
    let next = keys.partition_point(|key| key.time <= time);
    let from = keys.get(next.saturating_sub(1))?;
    let to = keys.get(next).filter(|to| to.time > from.time);
    let rise = |to: &ufbx::BakedVec3| (to.value.x - from.value.x) / (to.time - from.time);
    Some(from.value.x + to.map_or(0.0, rise) * (time - from.time))
}

fn node_tracks(baked: &ufbx::BakedNode) -> [Track; 3] {
    fn track<const N: usize>(
        baked: &ufbx::BakedNode,
        property: Property,
        keys: impl Iterator<Item = (f64, [f64; N])>,
    ) -> Track {
        let (times, values): (Vec<_>, Vec<_>) = keys.unzip();
        let values = values.as_flattened().iter().map(|&value| value as f32).collect();
        let (node, interpolation) = (baked.typed_id as usize, Interpolation::Linear);
        Track { node, property, interpolation, times, values }
    }
    let vector = |&ufbx::BakedVec3 { time, value: v, .. }: &_| (time, [v.x, v.y, v.z]);
    let quaternion = |&ufbx::BakedQuat { time, value: q, .. }: &_| (time, [q.x, q.y, q.z, q.w]);
    [
        track(baked, Property::Translation, baked.translation_keys.iter().map(vector)),
        track(baked, Property::Rotation, baked.rotation_keys.iter().map(quaternion)),
        track(baked, Property::Scale, baked.scale_keys.iter().map(vector)),
    ]
}
