//! Animations: curves that drive single numbers of a transform stack, or morph weights.

use std::collections::{BTreeMap, BTreeSet};

use super::Reader;
use super::document::Element;
use super::nodes::Step;
use super::source::{Source, input, names};
use crate::Result;
use crate::load::assembly::{Span, Tracks};
use crate::scene::Property;

/// How long before the next key a step still has its old value, in seconds.
const STEP_LENGTH: f64 = 1e-4;

/// A `<sampler>`, and the first of the numbers that its channel drives.
struct Curve<'a> {
    times: Vec<f64>,
    values: Source,
    interpolations: Vec<&'a str>,
    /// The in-tangents and the out-tangents of a Bézier curve.
    tangents: Option<[Source; 2]>,
    first: usize,
}

impl Curve<'_> {
    fn keys(&self) -> impl Iterator<Item = f64> {
        let steps = self.times.iter().skip(1).zip(&self.interpolations);
        let steps = steps.filter(|(_, kind)| **kind == "STEP").map(|(time, _)| time - STEP_LENGTH);
        self.times.iter().copied().chain(steps)
    }

    /// Overwrites the numbers that it drives with their values at `time`.
    fn apply(&self, time: f64, numbers: &mut [f64]) {
        let next = self.times.partition_point(|&key| key <= time);
        let (key, next) = (next.saturating_sub(1), next.min(self.times.len() - 1));
        let (Some(from), Some(to)) = (self.values.get(key), self.values.get(next)) else { return };
        let (start, length) = (self.times[key], self.times[next] - self.times[key]);
        let share = if length > 0.0 { (time - start) / length } else { 0.0 };
        let tangents = self.tangents.as_ref().and_then(|[i, o]| Some([o.get(key)?, i.get(next)?]));
        for (at, number) in numbers.iter_mut().skip(self.first).take(from.len()).enumerate() {
            // A control point is a time and a value, or in old files a value alone.
            let control = |tangent: &[f64], third: f64| match tangent.len() / from.len() {
                0 => (third, from[at]),
                1 => (third, tangent[at]),
                _ => ((tangent[2 * at] - start) / length, tangent[2 * at + 1]),
            };
            *number = match (self.interpolations.get(key).copied(), tangents) {
                (Some("STEP"), _) => from[at],
                (Some("BEZIER"), Some([leaving, arriving])) if length > 0.0 => {
                    let (b, c) = (control(leaving, 1.0 / 3.0), control(arriving, 2.0 / 3.0));
                    bezier([from[at], b.1, c.1, to[at]], solve([0.0, b.0, c.0, 1.0], share))
                }
                _ => from[at] + (to[at] - from[at]) * share,
            };
        }
    }
}

fn bezier([a, b, c, d]: [f64; 4], s: f64) -> f64 {
    let r = 1.0 - s;
    r * r * (r * a + 3.0 * s * b) + s * s * (3.0 * r * c + s * d)
}

/// Where a rising Bézier curve reaches `value`, by bisection.
fn solve(points: [f64; 4], value: f64) -> f64 {
    let halve = |(s, step): (f64, f64), _| {
        (if bezier(points, s + step) <= value { s + step } else { s }, step / 2.0)
    };
    (0..24).fold((0.0, 0.5), halve).0
}

/// Splits `node/rotateX.ANGLE` or `weights(2)` into a path and the index of a number.
fn split_target(target: &str) -> (&str, usize) {
    if let Some((path, indices)) = target.split_once('(').filter(|_| target.ends_with(')')) {
        let mut indices = indices.split(['(', ')']).filter_map(|index| index.parse::<u16>().ok());
        let (first, second) = (indices.next().unwrap_or(0).into(), indices.next());
        // Exporters name a matrix's column first.
        return (path, second.map_or(first, |row| 4 * usize::from(row) + first));
    }
    match target.rsplit_once('.') {
        Some((path, "X")) => (path, 0),
        Some((path, "Y")) => (path, 1),
        Some((path, "Z")) => (path, 2),
        Some((path, "ANGLE")) => (path, 3),
        _ => (target, 0),
    }
}

impl<'a> Reader<'a> {
    /// Each clip is an animation. In a file without clips, everything plays together.
    pub(super) fn add_animations(&mut self, root: Element<'a>) -> Result<()> {
        let clips = root.all("library_animation_clips").flat_map(|it| it.all("animation_clip"));
        for clip in clips {
            let time = |name| clip.get(name)?.trim().parse().ok().filter(|t: &f64| t.is_finite());
            let span = Span {
                start: time("start"),
                end: time("end").filter(|&end| Some(end) > time("start")),
            };
            let parts =
                clip.all("instance_animation").filter_map(|it| it.follow("url", "animation"));
            self.add_animation(clip.label(), parts, span)?;
        }
        if self.assembly.scene.animations.is_empty() {
            self.add_animation("", root.all("library_animations"), Span::default())?;
        }
        Ok(())
    }

    fn add_animation(
        &mut self,
        name: &str,
        parts: impl Iterator<Item = Element<'a>>,
        span: Span,
    ) -> Result<()> {
        let mut moved = BTreeMap::<usize, (Element, Vec<(&str, Curve)>)>::new();
        let mut morphed = BTreeMap::<&str, Vec<Curve>>::new();
        let mut seen = BTreeSet::new();
        for part in parts {
            self.context.reserve(part.size() as u64 * 16)?;
            for channel in part.descendants("channel").filter(|it| seen.insert(it.index)) {
                let (path, first) = split_target(channel.get("target").unwrap_or_default());
                let Some(curve) = self.curve(channel, first)? else { continue };
                let (id, sid) = path.split_once('/').unwrap_or((path, path));
                if let Some(node) = channel.find("node", id) {
                    moved.entry(node.index).or_insert((node, Vec::new())).1.push((sid, curve));
                } else if self.morphed.contains_key(sid) {
                    morphed.entry(sid).or_default().push(curve);
                } else {
                    self.warn_of_unplayed_channel();
                }
            }
        }
        let mut tracks = Tracks::default();
        for (node, curves) in moved.into_values() {
            self.move_node(node, curves, span, &mut tracks)?;
        }
        for (id, curves) in morphed {
            let times = self.sample_times(curves.iter(), 0, true, span)?;
            for &node in &self.morphed[id] {
                let rest = &self.assembly.scene.nodes[node].morph_weights;
                let mut weights: Vec<_> = rest.iter().map(|&weight| f64::from(weight)).collect();
                let target = (node, Property::MorphWeights);
                tracks.sample(target, &times, rest.len(), self.context, |time, values| {
                    curves.iter().for_each(|curve| curve.apply(time, &mut weights));
                    values.extend(weights.iter().map(|&weight| weight as f32));
                })?;
            }
        }
        tracks.add_to(&mut self.assembly.scene, name, span.start);
        Ok(())
    }

    fn move_node(
        &self,
        element: Element<'a>,
        curves: Vec<(&str, Curve)>,
        span: Span,
        tracks: &mut Tracks,
    ) -> Result<()> {
        let mut steps = Step::all_of(element);
        let places: BTreeMap<_, _> = steps
            .iter()
            .enumerate()
            .filter_map(|(at, it)| Some((it.element.get("sid")?, at)))
            .collect();
        let mut drivers = Vec::new();
        for (sid, curve) in curves {
            match places.get(sid) {
                Some(&step) => drivers.push((step, curve)),
                None => self.warn_of_unplayed_channel(),
            }
        }
        // Whole matrices are best blended as translation, rotation and scale, as the scene does.
        let is_curved = drivers.iter().any(|(_, curve)| curve.values.stride != 16);
        for &node in self.copies.get(&element.index).into_iter().flatten() {
            let curves = drivers.iter().map(|(_, curve)| curve);
            let times = self.sample_times(curves, steps.len(), is_curved, span)?;
            tracks.sample_transform(node, &times, self.context, |time| {
                drivers.iter().for_each(|(at, curve)| curve.apply(time, &mut steps[*at].numbers));
                Step::product(&steps)
            })?;
        }
        Ok(())
    }

    /// Every curve and step is worked out at every time, and that work counts against the limit.
    fn sample_times<'c>(
        &self,
        curves: impl ExactSizeIterator<Item = &'c Curve<'c>>,
        steps: usize,
        is_curved: bool,
        span: Span,
    ) -> Result<Vec<f64>> {
        let work = (curves.len() + steps) as u64 * 8;
        let times = span.sample_times(curves.flat_map(Curve::keys).collect(), is_curved);
        self.context.reserve(work.saturating_mul(times.len() as u64 + 1))?;
        Ok(times)
    }

    fn curve(&mut self, channel: Element<'a>, first: usize) -> Result<Option<Curve<'a>>> {
        let Some(sampler) = channel.follow("source", "sampler") else { return Ok(None) };
        let mut source = |semantic| {
            input(sampler, semantic).map(|it| self.sources.of(it, self.context)).transpose()
        };
        let (Some(times), Some(values)) = (source("INPUT")?, source("OUTPUT")?) else {
            return Ok(None);
        };
        let tangents = source("IN_TANGENT")?.zip(source("OUT_TANGENT")?).map(<[_; 2]>::from);
        self.context.reserve((times.count + sampler.size()) as u64 * 8)?;
        let times: Vec<_> = times.records().take(values.count).map(|time| time[0]).collect();
        let interpolations = input(sampler, "INTERPOLATION").map(|it| names(it, self.context));
        let interpolations = interpolations.transpose()?.unwrap_or_default();
        Ok((!times.is_empty()).then_some(Curve { times, values, interpolations, tangents, first }))
    }

    fn warn_of_unplayed_channel(&self) {
        self.context.warn("animation of anything but transforms and morph weights is left out");
    }
}
