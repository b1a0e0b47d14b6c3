//! A prim's stack of transform operations, and its visibility, as they change in time.

use glam::{DAffine3, DVec3};
use openusd::usd::Prim;

use super::Reader;
use super::stage::{Numbers, text};
use crate::Result;
use crate::load::assembly::Track;
use crate::scene::{Interpolation, Node, Property, Transform};

impl Reader<'_> {
    /// Adds a prim's node, unless it is never visible.
    pub(super) fn add_node(
        &mut self,
        prim: &Prim,
        parent: Option<usize>,
        is_always_shown: bool,
    ) -> Result<Option<usize>> {
        let stage = self.stage;
        let order = stage.tokens(prim, "xformOpOrder");
        let reset = order.iter().rposition(|name| name == "!resetXformStack!");
        let parent = parent.filter(|_| reset.is_none());

        let visibility = stage.signal(prim, "visibility");
        let is_visible = |time| {
            is_always_shown
                || stage.value_at(&visibility, time).and_then(text).as_deref() != Some("invisible")
        };
        let times = stage.times([&visibility].into_iter(), false);
        let shown: Vec<_> = times.iter().map(|&time| is_visible(Some(time))).collect();
        if !is_visible(None) && !shown.contains(&true) {
            return Ok(None);
        }
        let blinks = shown.contains(&false).then_some((times, shown));

        let operations = order[reset.map_or(0, |at| at + 1)..].iter().map(|listed| {
            let name = listed.strip_prefix("!invert!").unwrap_or(listed);
            (name.split(':').nth(1).unwrap_or_default(), name != listed, stage.signal(prim, name))
        });
        let operations: Vec<_> = operations.collect();
        let matrix = |time| {
            operations.iter().fold(DAffine3::IDENTITY, |product, (kind, is_inverse, signal)| {
                let step = operation(kind, &stage.numbers_at(signal, time)).unwrap_or_default();
                product * if *is_inverse { step.inverse() } else { step }
            })
        };
        let name = prim.path().name().unwrap_or_default().to_owned();
        let transform = Transform::Matrix(matrix(None));
        let is_hidden = !is_visible(None);
        let node = Node { name, parent, transform, is_hidden, ..Node::default() };
        let node = self.assembly.add_node(node)?;
        if let Some((times, shown)) = blinks {
            let (property, interpolation) = (Property::Visibility, Interpolation::Step);
            let values = shown.into_iter().map(f32::from).collect();
            self.tracks.0.push(Track { node, property, interpolation, times, values });
        }
        let is_curved = operations.iter().any(|(kind, is_inverse, signal)| {
            *is_inverse || kind.starts_with("rotate") && !signal.keys.is_empty()
        });
        let times = stage.times(operations.iter().map(|(.., signal)| signal), is_curved);
        if !times.is_empty() {
            self.tracks.sample_transform(node, &times, self.context, |time| matrix(Some(time)))?;
        }
        Ok(Some(node))
    }
}

fn operation(kind: &str, value: &Numbers) -> Option<DAffine3> {
    let axis = |letter| "XYZ".find(letter).map(|at| DVec3::AXES[at]);
    // Some operations act along one axis, which ends their name.
    let along = kind.chars().last().and_then(axis).unwrap_or(DVec3::ONE);
    Some(match kind.trim_end_matches(['X', 'Y', 'Z']) {
        "transform" => value.matrix(0)?,
        "orient" => DAffine3::from_quat(value.rotation(0)?),
        "translate" => DAffine3::from_translation(value.vector(0)? * along),
        "scale" => DAffine3::from_scale(value.vector(0)? * along + (1.0 - along)),
        // The angles are always those about X, Y and Z. The name gives their order, first to last.
        "rotate" => {
            let degrees = value.vector(0)?;
            let turn = |axis| DAffine3::from_axis_angle(axis, degrees.dot(axis).to_radians());
            kind.chars()
                .filter_map(axis)
                .fold(DAffine3::IDENTITY, |before, axis| turn(axis) * before)
        }
        _ => return None,
    })
}
