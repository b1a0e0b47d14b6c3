//! The nodes of some models, as the rows of an outline.

use std::ops::Range;

use crate::scene::Scene;

/// A model, or one of its nodes.
#[derive(Clone, Default)]
pub(super) struct Row {
    pub name: String,
    /// The name in lower case, for searching.
    pub folded: String,
    pub model: usize,
    /// Its number in the model's scene, unless it stands for the whole model.
    pub node: Option<usize>,
    pub parent: Option<usize>,
    pub depth: usize,
    /// How many rows hang from it, at any depth.
    pub descendants: usize,
    /// Whether it or any of those draws something.
    pub has_geometry: bool,
}

/// Rows are in depth-first order, so a row with all that hangs from it is one range.
#[derive(Default)]
pub(super) struct Tree {
    pub rows: Vec<Row>,
    /// The row of each node with geometry, in the order of their ids.
    drawn: Vec<usize>,
    /// Where each model's nodes start in `drawn`.
    first_drawn: Vec<usize>,
}

impl Tree {
    /// Models must come in the order of their world.
    pub fn add(&mut self, name: &str, scene: &Scene) {
        let (nodes, root, model) = (&scene.nodes, self.rows.len(), self.first_drawn.len());
        // Parents come before their children, so sums go backward and places forward.
        let mut sums = Vec::from_iter(nodes.iter().map(|node| (0, !node.mesh.is_empty())));
        for (index, node) in nodes.iter().enumerate().rev() {
            if let Some(parent) = node.parent {
                let (below, draws) = sums[index];
                sums[parent] = (sums[parent].0 + below + 1, sums[parent].1 || draws);
            }
        }
        let named =
            |name: String| Row { folded: name.to_lowercase(), name, model, ..Row::default() };
        self.rows.resize(root + 1 + nodes.len(), Row::default());
        self.rows[root] =
            Row { descendants: nodes.len(), has_geometry: true, ..named(name.into()) };
        self.first_drawn.push(self.drawn.len());

        // `taken` counts the rows below each row of this model that have been given out.
        let (mut places, mut taken) = (Vec::new(), vec![0; nodes.len() + 1]);
        for (index, (node, (descendants, has_geometry))) in nodes.iter().zip(sums).enumerate() {
            let parent: usize = node.parent.map_or(root, |parent| places[parent]);
            let place = parent + 1 + taken[parent - root];
            taken[parent - root] += descendants + 1;
            places.push(place);
            self.drawn.extend((!node.mesh.is_empty()).then_some(place));
            let name =
                if node.name.is_empty() { format!("Node {index}") } else { node.name.clone() };
            let (node, depth, parent) = (Some(index), self.rows[parent].depth + 1, Some(parent));
            self.rows[place] =
                Row { node, parent, depth, descendants, has_geometry, ..named(name) };
        }
    }

    /// Whether a row means the same in both.
    pub fn has_rows_of(&self, other: &Self) -> bool {
        let [own, others] =
            [self, other].map(|tree| tree.rows.iter().map(|row| (&row.name, row.parent)));
        own.eq(others)
    }

    /// A row, and all that hang from it.
    pub fn branch(&self, row: usize) -> Range<usize> {
        row..row + 1 + self.rows[row].descendants
    }

    /// The row of a value of [`OutputKind::NodeIds`](crate::renderer::OutputKind::NodeIds).
    pub fn row_of_id(&self, id: u32) -> Option<usize> {
        self.drawn.get(id.checked_sub(1)? as usize).copied()
    }

    /// The row of a model's [`Instance::object`](crate::scene::Instance::object).
    pub fn row_of_object(&self, model: usize, object: usize) -> usize {
        self.drawn[self.first_drawn[model] + object]
    }
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;
    use crate::scene::Node;

    /// Two copies of a car. Its nodes are not in depth-first order, and `Axle` draws nothing.
    pub fn cars() -> Tree {
        let node = |name: &str, parent, draws: bool| Node {
            name: name.into(),
            parent,
            mesh: 0..usize::from(draws),
            ..Node::default()
        };
        let nodes = vec![
            node("Body", None, true),
            node("", None, false),
            node("Axle", Some(0), false),
            node("Door", Some(0), true),
            node("Wheel", Some(2), true),
        ];
        let (scene, mut tree) = (Scene { nodes, ..Scene::default() }, Tree::default());
        ["a", "b"].into_iter().for_each(|name| tree.add(name, &scene));
        tree
    }

    #[test]
    fn rows_are_depth_first_and_ids_run_through_the_models() {
        let tree = cars();
        let line = |row: &Row| " ".repeat(row.depth) + &row.name;
        let second = Vec::from_iter(tree.rows[tree.branch(6)].iter().map(line));
        assert_eq!(second, ["b", " Body", "  Axle", "   Wheel", "  Door", " Node 1"]);
        let rows = Vec::from_iter((0..8).map(|id| tree.row_of_id(id)));
        assert_eq!(rows, [None, Some(1), Some(4), Some(3), Some(7), Some(10), Some(9), None]);
        assert!(tree.rows[2].has_geometry && !tree.rows[5].has_geometry);
    }
}
