//! Instanceable prims and point instancers, whose copies share their meshes.

use std::collections::HashSet;
use std::iter::successors;
use std::rc::Rc;

use glam::{DAffine3, DVec3};
use openusd::pcp::{self, ArcType, LayerId};
use openusd::sdf::{ChildrenKey, Path};
use openusd::usd::Prim;

use super::Reader;
use super::prims::Scope;
use super::stage::Stage;
use crate::Result;
use crate::load::assembly::Track;
use crate::load::limits::check_limit;
use crate::scene::{Node, Transform};

/// What the first instance of a prototype added to the scene.
pub(super) struct Prototype {
    /// The number that the first of `nodes` had.
    first: usize,
    nodes: Vec<Node>,
    tracks: Vec<Track>,
}

/// A prim that the content of an instance comes from.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Source {
    layer: LayerId,
    path: Path,
    /// The bits of the offset and the scale of its time.
    timing: [u64; 2],
}

/// Instances with the same sources have the same content. openusd's own prototypes will not do: it
/// makes one for each instance whose ancestor has a class or a variant.
fn sources(stage: &Stage, instance: &Prim) -> Vec<Source> {
    let index = stage.index(instance);
    let parent = |node: &pcp::Node| node.parent().map(|parent| index.node(parent));
    let is_own_arc = |node: &pcp::Node| {
        let depth = usize::from(node.namespace_depth());
        node.arc() != ArcType::Root
            && parent(node).is_some_and(|parent| parent.path().prim_element_count() <= depth)
    };
    let is_class_or_variant = |node: &pcp::Node| {
        !matches!(node.arc(), ArcType::Root | ArcType::Reference | ArcType::Payload)
    };
    let is_source = |node: &&pcp::Node| {
        let arcs = || successors(Some(*node), |node| parent(node));
        // openusd lets the classes and variants of an ancestor reach into an instance.
        arcs().any(is_own_arc) || arcs().any(is_class_or_variant) && has_children(stage, node)
    };
    let source = |node: &pcp::Node| {
        let time = node.map_to_root().time_offset();
        let timing = [time.offset, time.scale].map(f64::to_bits);
        Source { layer: node.layer_id(), path: node.path().clone(), timing }
    };
    index.nodes().filter(|node| node.has_specs()).filter(is_source).map(source).collect()
}

fn has_children(stage: &Stage, node: &pcp::Node) -> bool {
    let stage = &stage.composed;
    let layers = stage.node_layer_stack(node).into_iter();
    layers
        .filter_map(|(layer, _)| stage.layer(&stage.layer_identifier(layer)?))
        .any(|layer| layer.data().has_field(node.path(), ChildrenKey::PrimChildren.as_str()))
}

impl Reader<'_> {
    /// Only the first instance is walked. The rest, if they inherit the same, copy its nodes.
    pub(super) fn add_instance(&mut self, prim: &Prim, node: usize, scope: Scope) -> Result<()> {
        let key = (sources(self.stage, prim), scope);
        let first = self.assembly.scene.nodes.len();
        let Some(known) = self.prototypes.get(&key).map(Rc::clone) else {
            let (tracks, skins) = (self.tracks.0.len(), self.skinned.len());
            self.add_children(prim, Some(node), &key.1)?;
            // A skin is bound by the paths of its own instance.
            if self.skinned.len() == skins {
                let nodes = self.assembly.scene.nodes[first..].to_vec();
                let tracks = self.tracks.0[tracks..].to_vec();
                self.prototypes.insert(key, Rc::new(Prototype { first, nodes, tracks }));
            }
            return Ok(());
        };
        let moved = |old: usize| old.checked_sub(known.first).map_or(node, |place| first + place);
        for copy in &known.nodes {
            self.context.reserve(size_of_val(&copy.copies[..]) as u64)?;
            self.assembly.add_node(Node { parent: copy.parent.map(moved), ..copy.clone() })?;
        }
        for track in &known.tracks {
            self.context.reserve((8 * track.times.len() + 4 * track.values.len()) as u64)?;
            self.tracks.0.push(Track { node: moved(track.node), ..track.clone() });
        }
        Ok(())
    }

    pub(super) fn add_point_instances(
        &mut self,
        prim: &Prim,
        node: usize,
        scope: &Scope,
    ) -> Result<()> {
        let stage = self.stage;
        let [kinds, positions, scales, ids, hidden] =
            ["protoIndices", "positions", "scales", "ids", "invisibleIds"]
                .map(|name| stage.numbers(prim, name));
        let turns = ["orientationsf", "orientations"].map(|name| stage.numbers(prim, name));
        check_limit(kinds.len() as u64, self.context.limits.instances, "instances")?;
        self.context.reserve((kinds.len() * size_of::<DAffine3>()) as u64)?;
        let hidden: HashSet<_> = hidden.indices().collect();
        let prototypes = stage.targets(prim, "prototypes");
        let mut placements = vec![Vec::new(); prototypes.len()];
        for (at, kind) in kinds.indices().enumerate() {
            if let Some(list) = placements.get_mut(kind)
                && !hidden.contains(&ids.index(at).unwrap_or(at))
            {
                list.push(DAffine3::from_scale_rotation_translation(
                    scales.vector(at).unwrap_or(DVec3::ONE),
                    turns.iter().find_map(|turns| turns.rotation(at)).unwrap_or_default(),
                    positions.vector(at).unwrap_or_default(),
                ));
            }
        }
        let (tracks, skins) = (self.tracks.0.len(), self.skinned.len());
        for (path, placements) in prototypes.iter().zip(placements).filter(|(_, it)| !it.is_empty())
        {
            let first = self.assembly.scene.nodes.len();
            self.add_prim(&stage.prim(path), Some(node), scope)?;
            self.multiply(first, &placements)?;
        }
        let moves = self.tracks.0.drain(tracks..).any(|track| !track.times.is_empty());
        if moves || self.skinned.len() > skins || !stage.signal(prim, "positions").keys.is_empty() {
            self.context.warn("the instances of a point instancer stay as they start");
        }
        self.skinned.truncate(skins);
        Ok(())
    }

    /// Folds the transforms of the nodes from `first` on into one copy for each placement.
    fn multiply(&mut self, first: usize, placements: &[DAffine3]) -> Result<()> {
        let mut within: Vec<DAffine3> = Vec::new();
        for number in first..self.assembly.scene.nodes.len() {
            let node = &mut self.assembly.scene.nodes[number];
            let parent = node.parent.and_then(|parent| within.get(parent.checked_sub(first)?));
            let matrix = parent.copied().unwrap_or_default() * node.transform.matrix();
            within.push(matrix);
            node.transform = Transform::default();
            let (mesh, mut own) = (node.mesh.clone(), std::mem::take(&mut node.copies));
            if mesh.is_empty() {
                continue;
            }
            own.extend(own.is_empty().then_some(DAffine3::IDENTITY));
            let total = own.len().saturating_mul(placements.len());
            self.assembly.count(mesh, total - own.len())?;
            self.context.reserve((total * size_of::<DAffine3>()) as u64)?;
            let copies =
                placements.iter().flat_map(|&at| own.iter().map(move |&it| at * matrix * it));
            self.assembly.scene.nodes[number].copies = copies.collect();
        }
        Ok(())
    }
}
