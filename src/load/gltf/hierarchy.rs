//! Checks that the nodes form trees, and orders them parents first.

use std::collections::HashSet;

use super::json::{Document, Link};
use super::pointer;
use crate::load::Limits;
use crate::load::limits::check_limit;
use crate::{Error, Result};

pub struct Hierarchy {
    /// The nodes, in the order of `Scene::nodes`.
    pub entries: Vec<Entry>,
    /// For each of the file's nodes, its index into `entries`.
    indices: Vec<usize>,
}

pub struct Entry {
    /// Its index in the file.
    pub source: usize,
    /// An index into `Hierarchy::entries`.
    pub parent: Option<usize>,
    pub in_scene: bool,
    /// Whether it can ever be seen. That applies to meshes and lights, but not to cameras.
    pub visible: bool,
    depth: u64,
}

impl Hierarchy {
    pub fn new(document: &Document, limits: &Limits) -> Result<Self> {
        let parents = find_parents(document)?;
        let listed = listed_in_scene(document)?;
        let animated = document.pointers().filter_map(|it| pointer::split(it, "/nodes/"));
        let blinking: HashSet<_> = animated
            .filter_map(|(node, path)| (path == pointer::VISIBLE).then_some(node))
            .collect();
        let mut indices = vec![None; parents.len()];
        let mut entries: Vec<Entry> = Vec::with_capacity(parents.len());
        let mut stack: Vec<_> =
            (0..parents.len()).rev().filter(|&n| parents[n].is_none()).collect();
        while let Some(source) = stack.pop() {
            // A parent may list the same child twice.
            if indices[source].is_some() {
                continue;
            }
            let node = &document.nodes[source];
            let parent = parents[source].and_then(|parent| indices[parent]);
            let above = parent.map(|index: usize| &entries[index]);
            let entry = Entry {
                source,
                parent,
                in_scene: listed[source] || above.is_some_and(|above| above.in_scene),
                visible: (!node.is_hidden() || blinking.contains(&source))
                    && above.is_none_or(|above| above.visible),
                depth: above.map_or(1, |above| above.depth + 1),
            };
            check_limit(entry.depth, limits.node_depth, "levels of nodes")?;
            indices[source] = Some(entries.len());
            entries.push(entry);
            stack.extend(node.children.iter().rev().filter_map(|child| child.0));
        }
        if let Some(unreached) = indices.iter().position(Option::is_none) {
            // As many steps up as there are nodes must end inside the cycle.
            let node = parents.iter().fold(unreached, |node, _| parents[node].unwrap_or(node));
            return Err(Error::malformed(format!("node {node} is its own ancestor")));
        }
        Ok(Self { entries, indices: indices.into_iter().flatten().collect() })
    }

    /// Where a node of the file is in `Scene::nodes`.
    pub fn index_of(&self, node: Link) -> Result<usize> {
        Ok(*node.require(&self.indices, "node")?.1)
    }
}

fn find_parents(document: &Document) -> Result<Vec<Option<usize>>> {
    let mut parents = vec![None; document.nodes.len()];
    for (parent, node) in document.nodes.iter().enumerate() {
        for child in &node.children {
            let found = child.require(&document.nodes, "node");
            let (child, _) = found.map_err(|error| error.at(format_args!("node {parent}")))?;
            if let Some(other) = parents[child].replace(parent).filter(|&other| other != parent) {
                let cause = format!("node {child} has two parents, nodes {other} and {parent}");
                return Err(Error::malformed(cause));
            }
        }
    }
    Ok(parents)
}

/// The default scene is the one that is named, or else the first. With none, all nodes count.
fn listed_in_scene(document: &Document) -> Result<Vec<bool>> {
    let mut listed = vec![document.scenes.is_empty(); document.nodes.len()];
    if !document.scenes.is_empty() {
        let (index, scene) =
            Link(document.scene.0.or(Some(0))).require(&document.scenes, "scene")?;
        for node in &scene.nodes {
            let found = node.require(&document.nodes, "node");
            listed[found.map_err(|error| error.at(format_args!("scene {index}")))?.0] = true;
        }
    }
    Ok(listed)
}
