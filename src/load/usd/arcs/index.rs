//! The index of a prim: a tree with a node for each place that an arc leads to.
//!
//! An arc is a reference, payload, class, variant or relocation. This index is built from the
//! outlines of the layers and within a budget, to foresee the one that openusd will build. It errs
//! on the large side, because it ignores which opinion is strongest: it keeps an arc that another
//! layer deletes, and enters every variant that any of its nodes selects.

use std::collections::{BTreeMap, BTreeSet};
use std::iter::successors;
use std::rc::Rc;

use super::cycle;
use super::stacks::{Spec, Stack, Stacks};
use crate::Result;
use crate::load::limits::check_limit;
use crate::load::usd::screen::MOST_NESTING;

/// This must stay below 100, past which openusd takes any chain for a cycle.
const MOST_DEPTH: u64 = 64;
/// A step is about the work of one plain reference. openusd's time grows with their square.
const MOST_STEPS: u64 = 4096;
/// Each time that openusd enters a variant, it tries all the undecided sets again.
const STEPS_PER_VARIANT_SET: u64 = 16;
/// Looking a path up in a layer, or taking it through an arc, is far less work.
const LOOKUPS_PER_STEP: u64 = 64;

pub(super) fn check_depth(depth: usize) -> Result<()> {
    check_limit(depth as u64, MOST_DEPTH, "levels of references, classes and variants")
}

pub(super) fn check_steps(steps: u64) -> Result<()> {
    check_limit(steps, MOST_STEPS, "steps to compose its references, classes and variants")
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Reference,
    Class,
    /// See [`Index::imply`].
    ImpliedClass,
    Variant,
}

/// A prim in a layer stack, and the arc that leads to it. Its path spells `/a/b` as `a/b/`.
#[derive(Clone)]
struct Node {
    stack: Rc<Stack>,
    path: String,
    kind: Kind,
    parent: Option<usize>,
    /// If the arc is an ancestor's, the path goes on below its target by this many bytes, which end
    /// the parent's path too. If `/a` references `/b`, then `/a/c` has a node `b/c/`
    /// whose tail is `c/`.
    tail: usize,
    /// Where to start reading opinions: at the root of the stack, or in a variant.
    spec: Rc<Spec>,
    /// How many bytes of the path lead to `spec`.
    head: usize,
}

impl Node {
    fn root(stack: &Rc<Stack>, path: &str) -> Self {
        let (stack, spec, path) = (Rc::clone(stack), Rc::clone(&stack.root), path.into());
        Self { stack, path, kind: Kind::Reference, parent: None, tail: 0, spec, head: 0 }
    }

    fn target(&self) -> &str {
        self.without(self.tail)
    }

    fn without(&self, tail: usize) -> &str {
        &self.path[..self.path.len() - tail]
    }

    fn is_at(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.stack, &other.stack) && self.path == other.path
    }

    /// What the parent calls a path at or below the target.
    fn translate(&self, path: &str, parent: &Self) -> Option<String> {
        let below = path.strip_prefix(self.target())?;
        Some(format!("{}{below}", parent.without(self.tail)))
    }

    /// Whether the target or a prim below it has arcs, which proves that it exists.
    fn is_outlined(&self) -> bool {
        let mut names = self.target().split_terminator('/');
        names.try_fold(&self.stack.root, |spec, name| spec.children.get(name)).is_some()
    }
}

struct VariantSet {
    name: String,
    /// The node that each variant gets, except that it starts at the set.
    node: Node,
    entered: BTreeSet<String>,
}

#[derive(Default)]
pub(super) struct Index {
    pub is_instanceable: bool,
    nodes: Vec<Node>,
    steps: u64,
    /// The choices that have been made in each variant set.
    selections: BTreeMap<String, BTreeSet<String>>,
    variant_sets: Vec<VariantSet>,
    /// The nodes whose prims have children in an outline.
    parents: Vec<(usize, Rc<Spec>)>,
}

/// All that decides the indices of the prims below one, apart from names. Stacks and specs outlive
/// every index, so their addresses identify them.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Shape {
    nodes: Vec<(*const Stack, Option<usize>)>,
    parents: Vec<(usize, *const Spec)>,
}

impl Shape {
    pub fn bytes(&self) -> u64 {
        (size_of::<Self>() + size_of_val(&self.nodes[..]) + size_of_val(&self.parents[..])) as u64
    }
}

impl Index {
    /// Follows arcs breadth first. Variants wait until no other arc is left to bring a selection.
    pub fn build(path: &str, stacks: &mut Stacks) -> Result<Self> {
        let mut index = Self { nodes: vec![Node::root(&stacks.root()?, path)], ..Self::default() };
        let mut next = 0;
        while next < index.nodes.len() {
            index.expand(next, stacks)?;
            next += 1;
            if next == index.nodes.len() {
                index.enter_variants()?;
            }
        }
        Ok(index)
    }

    /// The names of the children that may have arcs of their own, or prims with arcs below them.
    pub fn children(&self) -> BTreeSet<&String> {
        self.parents.iter().flat_map(|(_, spec)| spec.children.keys()).collect()
    }

    /// Whether the prim itself, and not just an ancestor, has a class.
    pub fn has_class(&self) -> bool {
        self.nodes.iter().any(|node| node.kind == Kind::Class && node.tail == 0)
    }

    /// The prims that openusd composes before this one. They are the classes that the parent's nodes
    /// give to the parent or to this prim, under each name that any of those nodes has for them.
    pub fn prerequisites(&self) -> Result<BTreeSet<String>> {
        let name = self.nodes[0].path.split_inclusive('/').next_back().unwrap_or_default();
        let is_parents =
            |node: &Node| self.chain(node).all(|it| it.parent.is_none() || it.tail > 0);
        let classes = self.nodes.iter().filter(|node| {
            let owner = node.parent.map(|parent| &self.nodes[parent]);
            node.kind == Kind::Class && node.tail <= name.len() && owner.is_some_and(is_parents)
        });
        let classes: BTreeSet<_> = classes.map(Node::target).collect();
        let nodes: Vec<_> = self.nodes.iter().filter(|node| is_parents(node)).collect();
        check_steps(self.steps + (classes.len() * nodes.len()) as u64 / LOOKUPS_PER_STEP)?;
        let names = |class| nodes.iter().filter_map(move |node| self.name_at_root(node, class));
        Ok(classes.into_iter().flat_map(names).collect())
    }

    /// A path outside an arc's target keeps its name within a stack, and has none in another.
    fn name_at_root(&self, node: &Node, path: &str) -> Option<String> {
        let mut arcs = self.chain(node).zip(self.chain(node).skip(1));
        arcs.try_fold(path.to_owned(), |path, (arc, parent)| {
            arc.translate(&path, parent).or(Rc::ptr_eq(&arc.stack, &parent.stack).then_some(path))
        })
    }

    pub fn shape(&self) -> Shape {
        let nodes = self.nodes.iter().map(|node| (Rc::as_ptr(&node.stack), node.parent));
        let parents = self.parents.iter().map(|(node, spec)| (*node, Rc::as_ptr(spec)));
        Shape { nodes: nodes.collect(), parents: parents.collect() }
    }

    /// Reads the opinions of a node's prim and of its ancestors, from the top down.
    fn expand(&mut self, at: usize, stacks: &mut Stacks) -> Result<()> {
        let node = self.nodes[at].clone();
        let (mut spec, mut head) = (&node.spec, node.head);
        loop {
            let below = &node.path[head..];
            let (parent, tail) = (Some(at), below.len());
            self.spend(spec.selections.len() as u64)?;
            for (set, choice) in &spec.selections {
                self.selections.entry(set.clone()).or_default().insert(choice.clone());
            }
            self.spend(spec.variant_sets.len() as u64 * STEPS_PER_VARIANT_SET)?;
            for (name, set) in &spec.variant_sets {
                let (name, spec) = (name.clone(), Rc::clone(set));
                let node = Node { kind: Kind::Variant, parent, tail, spec, head, ..node.clone() };
                self.variant_sets.push(VariantSet { name, node, entered: BTreeSet::new() });
            }
            for arc in &spec.arcs {
                match stacks.follow(&node.stack, arc)? {
                    Some((stack, target)) => {
                        let kind = if arc.is_class { Kind::Class } else { Kind::Reference };
                        let root = Node::root(&stack, &(target + below));
                        self.add_arc(Node { kind, parent, tail, ..root })?;
                    }
                    None => self.spend(1)?,
                }
            }
            let Some((name, _)) = below.split_once('/') else { break };
            let Some(child) = spec.children.get(name) else { return Ok(()) };
            (spec, head) = (child, head + name.len() + 1);
        }
        self.is_instanceable |= spec.is_instanceable;
        if !spec.children.is_empty() {
            self.parents.push((at, Rc::clone(spec)));
        }
        Ok(())
    }

    fn add_arc(&mut self, node: Node) -> Result<()> {
        self.check_cycle(&node)?;
        self.add(node.clone())?;
        if node.kind == Kind::Class { self.imply(node) } else { Ok(()) }
    }

    fn enter_variants(&mut self) -> Result<()> {
        let mut variants = Vec::new();
        for VariantSet { name, node, entered } in &mut self.variant_sets {
            for choice in self.selections.get(name).into_iter().flatten() {
                let Some(spec) = node.spec.children.get(choice) else { continue };
                if entered.insert(choice.clone()) {
                    variants.push(Node { spec: Rc::clone(spec), ..node.clone() });
                }
            }
        }
        variants.into_iter().try_for_each(|variant| self.add(variant))
    }

    /// A class is also looked up in each stack on the way back to the root, under the name that it
    /// has there. USD calls these *implied* classes.
    fn imply(&mut self, mut class: Node) -> Result<()> {
        while let Some(arc) = class.parent.map(|parent| &self.nodes[parent]) {
            let Some(host) = arc.parent.map(|parent| &self.nodes[parent]) else { break };
            let path = match arc.translate(class.target(), host) {
                Some(target) => target + &class.path[class.target().len()..],
                None => class.path,
            };
            // The base of a class, or a class in a variant, is in the same stack already.
            let is_new = match arc.kind {
                Kind::Reference => true,
                Kind::Class | Kind::ImpliedClass => arc.tail != class.tail,
                Kind::Variant => false,
            };
            let tail = class.tail.min(arc.tail);
            class = Node {
                kind: Kind::ImpliedClass,
                parent: arc.parent,
                tail,
                ..Node::root(&host.stack, &path)
            };
            // A class may itself reference the asset that inherits from it.
            if class.is_at(host) && tail == arc.tail {
                break;
            }
            if is_new {
                self.check_cycle(&class)?;
                // openusd skips a class that it has met, but only one that exists.
                if !(class.is_outlined() && self.nodes.iter().any(|node| node.is_at(&class))) {
                    self.add(class.clone())?;
                }
            }
        }
        Ok(())
    }

    /// A node, its parent, and so on up to the root.
    fn chain<'i>(&'i self, node: &'i Node) -> impl Iterator<Item = &'i Node> {
        successors(Some(node), |node| node.parent.map(|parent| &self.nodes[parent]))
    }

    /// An arc may not lead to a prim that it came from, nor to an ancestor or descendant of one.
    fn check_cycle(&self, node: &Node) -> Result<()> {
        // The paths are compared as they were for the first prim that had all the arcs between.
        let mut tail = node.tail;
        for above in self.chain(node).skip(1) {
            let (from, to) = (above.without(tail), node.without(tail));
            if Rc::ptr_eq(&above.stack, &node.stack)
                && (from.starts_with(to) || to.starts_with(from))
            {
                let arcs = if node.kind == Kind::Reference { "references" } else { "classes" };
                return Err(cycle(arcs));
            }
            tail = tail.min(above.tail);
        }
        Ok(())
    }

    fn add(&mut self, node: Node) -> Result<()> {
        check_depth(self.chain(&node).count() - 1)?;
        check_limit(node.path.matches('/').count() as u64, MOST_NESTING, "levels of prims")?;
        // A target below a root prim gets an index of its own, which is then copied. So a node is
        // handled again for each such target above it, unless that was composed for an ancestor.
        let is_inner = |arc: &&Node| {
            arc.parent.is_some() && arc.tail <= node.tail && arc.target().matches('/').count() > 1
        };
        let copies = 1 + self.chain(&node).filter(is_inner).count() as u64;
        self.spend(copies * node.stack.layer_count.div_ceil(LOOKUPS_PER_STEP))?;
        self.nodes.push(node);
        Ok(())
    }

    fn spend(&mut self, steps: u64) -> Result<()> {
        self.steps += steps;
        check_steps(self.steps)
    }
}
