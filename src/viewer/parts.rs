//! What the user has done to a [`Tree`]: which part is selected, and which are hidden or listed.

use std::sync::Arc;

use super::same::Same;
use super::tree::Tree;

/// Parts are told by their rows in one tree.
pub(super) struct Parts {
    pub selected: Option<usize>,
    /// A new list takes its place at each change, so comparing two requests takes no time.
    pub hidden: Same<Vec<bool>>,
    hidden_count: usize,
    closed: Vec<bool>,
    query: String,
    listed: Vec<usize>,
}

impl Parts {
    pub fn new(tree: &Tree) -> Self {
        let (none, listed) = (vec![false; tree.rows.len()], (0..tree.rows.len()).collect());
        let (hidden, query) = (Same(Arc::new(none.clone())), String::new());
        Self { selected: None, hidden, hidden_count: 0, closed: none, query, listed }
    }

    /// The rows that match the search or, with none, those that are in no closed branch.
    pub fn listed(&self) -> &[usize] {
        &self.listed
    }

    pub fn query(&self) -> &str {
        &self.query
    }

    pub fn is_hidden(&self, row: usize) -> bool {
        self.hidden.0[row]
    }

    pub fn hides_any(&self) -> bool {
        self.hidden_count > 0
    }

    pub fn is_open(&self, row: usize) -> bool {
        !self.closed[row]
    }

    pub fn search(&mut self, tree: &Tree, query: String) {
        self.query = query;
        self.list(tree);
    }

    pub fn toggle_open(&mut self, tree: &Tree, row: usize) {
        self.closed[row] ^= true;
        self.list(tree);
    }

    /// Selects a row, and opens the branches that lead to it.
    pub fn select(&mut self, tree: &Tree, row: Option<usize>) {
        self.selected = row;
        let parent = |&row: &usize| tree.rows[row].parent;
        std::iter::successors(row, parent).skip(1).for_each(|above| self.closed[above] = false);
        self.list(tree);
    }

    /// Hides or shows a row with all that hangs from it.
    pub fn toggle_hidden(&mut self, tree: &Tree, row: usize) {
        let mut hidden = Vec::clone(&self.hidden.0);
        hidden[tree.branch(row)].fill(!self.is_hidden(row));
        self.set_hidden(hidden);
    }

    /// Hides all but one branch or, if that is so already, shows everything.
    pub fn toggle_isolated(&mut self, tree: &Tree, row: usize) {
        let mut hidden = vec![true; tree.rows.len()];
        hidden[tree.branch(row)].fill(false);
        if hidden == *self.hidden.0 { self.show_all() } else { self.set_hidden(hidden) }
    }

    pub fn show_all(&mut self) {
        self.set_hidden(vec![false; self.closed.len()]);
    }

    fn set_hidden(&mut self, hidden: Vec<bool>) {
        self.hidden_count = hidden.iter().filter(|&&is_hidden| is_hidden).count();
        self.hidden = Same(Arc::new(hidden));
    }

    fn list(&mut self, tree: &Tree) {
        let (query, count) = (self.query.to_lowercase(), tree.rows.len());
        let next =
            |&row: &usize| Some(if self.closed[row] { tree.branch(row).end } else { row + 1 });
        self.listed = if query.is_empty() {
            let next = |row: &usize| next(row).filter(|&next| next < count);
            std::iter::successors((count > 0).then_some(0), next).collect()
        } else {
            (0..count).filter(|&row| tree.rows[row].folded.contains(&query)).collect()
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::viewer::tree::tests::cars;

    #[test]
    fn closed_branches_are_left_out_unless_they_are_searched_or_selected() {
        let tree = cars();
        let mut parts = Parts::new(&tree);
        [1, 6].into_iter().for_each(|row| parts.toggle_open(&tree, row));
        assert_eq!(parts.listed(), [0, 1, 5, 6]);
        parts.search(&tree, "wHE".into());
        assert_eq!(parts.listed(), [3, 9]);
        parts.search(&tree, String::new());
        parts.select(&tree, Some(3));
        assert_eq!(parts.listed(), [0, 1, 2, 3, 4, 5, 6]);
    }

    #[test]
    fn hiding_and_isolating_take_whole_branches() {
        let tree = cars();
        let mut parts = Parts::new(&tree);
        let shown = |parts: &Parts| Vec::from_iter((0..12).filter(|&row| !parts.is_hidden(row)));
        parts.toggle_isolated(&tree, 1);
        parts.toggle_hidden(&tree, 2);
        assert_eq!(shown(&parts), [1, 4]);
        parts.toggle_hidden(&tree, 2);
        parts.toggle_isolated(&tree, 1);
        assert!(!parts.hides_any());
    }
}
