//! Bounds the work of composition before openusd begins it.
//!
//! openusd cannot be stopped while it composes one prim. A small file can make that work grow
//! exponentially, and a cycle of classes overflows its stack. So each prim that has arcs is first
//! composed here, within limits and without its properties: each layer is cut down to an
//! [`outline`], those are merged into [`stacks`], and a prim's arcs are followed in its [`index`].

mod clips;
mod index;
mod outline;
mod stacks;

use std::collections::HashMap;

use super::layers::Assets;
use super::screen::MOST_NESTING;
use crate::load::context::Context;
use crate::load::limits::check_limit;
use crate::{Error, Result};
use index::{Index, Shape, check_depth, check_steps};
use stacks::Stacks;

/// openusd composes each copy of an asset anew, unless it is an instance.
const MOST_COPIED_PRIMS: u64 = 1_000_000;
/// Stands for all the children of a prim that have no arcs of their own.
const ANY_CHILD: &str = "*/";

/// Fails if the arcs of any prim form a cycle or exceed the limits.
pub(super) fn check(assets: &mut Assets, context: &Context) -> Result<()> {
    let mut stacks = Stacks::new(assets, context);
    // What is wrong with the model's own sublayers belongs to no prim.
    stacks.root()?;
    let (sizes, visits) = Default::default();
    Checker { stacks, context, sizes, copied_prims: 0, visits }.walk("").map(drop)
}

pub(super) fn cycle(arcs: &str) -> Error {
    Error::malformed(format!("its {arcs} form a cycle"))
}

struct Checker<'s, 'a> {
    stacks: Stacks<'s, 'a>,
    context: &'s Context<'s>,
    /// How many prims were counted below the first prim of each shape.
    sizes: HashMap<Shape, u64>,
    copied_prims: u64,
    /// What [`Checker::count_visits`] found for each class, or nothing while it is counting.
    visits: HashMap<String, Option<u64>>,
}

impl Checker<'_, '_> {
    /// Checks a prim and those below it, and counts the ones that a copy of it would compose again.
    fn walk(&mut self, path: &str) -> Result<u64> {
        let here = |error: Error| error.at(format_args!("/{}", path.trim_end_matches('/')));
        let index = self.check_prim(path).map_err(here)?;
        let children = index.children();
        if children.is_empty() {
            return Ok(1);
        }
        // The copies of an asset have indices of one shape, so the prims inside are checked once.
        let shape = index.shape();
        let mut size = 0;
        match self.sizes.get(&shape) {
            Some(_) if index.is_instanceable => {}
            Some(&known) => {
                size = known;
                self.copied_prims += known;
                let what = "prims in copies that are not instanceable";
                check_limit(self.copied_prims, MOST_COPIED_PRIMS, what).map_err(here)?;
            }
            None => {
                self.context.reserve(shape.bytes())?;
                for name in children {
                    size += self.walk(&format!("{path}{name}/"))?;
                }
                self.sizes.insert(shape, size);
            }
        }
        Ok(if index.is_instanceable { 1 } else { 1 + size })
    }

    fn check_prim(&mut self, path: &str) -> Result<Index> {
        check_limit(path.matches('/').count() as u64, MOST_NESTING, "levels of prims")?;
        let index = Index::build(path, &mut self.stacks)?;
        self.count_visits(&index, 0)?;
        // A prim's classes are prerequisites of its children, of which the outlines list only some.
        if index.has_class() {
            let child = Index::build(&format!("{path}{ANY_CHILD}"), &mut self.stacks)?;
            self.count_visits(&child, 0)?;
        }
        Ok(index)
    }

    /// openusd visits the prerequisites of a prim, then theirs, and forgets where it has been.
    fn count_visits(&mut self, index: &Index, depth: usize) -> Result<u64> {
        self.context.progress.check()?;
        check_depth(depth)?;
        let mut total = 1;
        for class in index.prerequisites()? {
            total += match self.visits.get(&class) {
                Some(known) => known.ok_or_else(|| cycle("classes"))?,
                None => {
                    self.context.reserve(64 + class.len() as u64)?;
                    self.visits.insert(class.clone(), None);
                    let index = Index::build(&class, &mut self.stacks)?;
                    let count = self.count_visits(&index, depth + 1)?;
                    self.visits.insert(class, Some(count));
                    count
                }
            };
            check_steps(total)?;
        }
        Ok(total)
    }
}
