//! Layer stacks: a layer and its sublayers, with their outlines merged into one tree of prims.

use std::collections::{BTreeMap, HashMap};
use std::path::is_separator;
use std::rc::Rc;

use openusd::sdf::{PathComponent, Value, expr};

use super::clips::ClipTimes;
use super::cycle;
use super::outline::{BYTES_PER_OPINION, Opinion, Outline, Variables};
use crate::load::context::Context;
use crate::load::limits::check_limit;
use crate::load::usd::layers::{Assets, MOST_LEVELS, number};
use crate::{Error, ErrorKind, Result};

const MOST_SUBLAYERS: u64 = 4096;
const MOST_VARIABLE_LEVELS: u64 = 8;
const MOST_VARIABLE_BYTES: u64 = 1 << 16;

pub(super) struct Stack {
    pub root: Rc<Spec>,
    /// A layer counts once for each way that leads to it.
    pub layer_count: u64,
    default_prim: String,
    /// An index into [`Stacks::variables`].
    variables: usize,
}

/// A prim or a variant. It is in the tree only if it, or one below it, bears on composition.
#[derive(Clone, Default)]
pub(super) struct Spec {
    pub arcs: Vec<Arc>,
    pub is_instanceable: bool,
    /// Pairs of a variant set and the choice in it.
    pub selections: Vec<(String, String)>,
    /// The children of each of these are its variants.
    pub variant_sets: BTreeMap<String, Rc<Spec>>,
    pub children: BTreeMap<String, Rc<Spec>>,
}

#[derive(Clone)]
pub(super) struct Arc {
    pub is_class: bool,
    /// The layer that names an asset, and the name. Without one, the arc stays in its stack.
    asset: Option<(usize, String)>,
    /// See [`prim_path`]. It is empty for the default prim.
    prim: String,
}

/// Spells `/a/b` as `a/b/`, so that a prim's path begins with those of its ancestors and no others.
fn prim_path(path: &str) -> String {
    path.split('/').filter(|name| !name.is_empty()).flat_map(|name| [name, "/"]).collect()
}

/// Opens each layer and each stack once, when it is first needed.
pub(super) struct Stacks<'s, 'a> {
    assets: &'s mut Assets<'a>,
    context: &'s Context<'s>,
    located: HashMap<(usize, String), Option<usize>>,
    outlines: HashMap<usize, Rc<Outline>>,
    /// By the root layer, and the variables that its referrer hands down.
    stacks: HashMap<(usize, usize), Rc<Stack>>,
    variables: Vec<Variables>,
    clips: ClipTimes,
}

impl<'s, 'a> Stacks<'s, 'a> {
    pub fn new(assets: &'s mut Assets<'a>, context: &'s Context<'s>) -> Self {
        let (located, outlines, stacks, clips) = Default::default();
        Self { assets, context, located, outlines, stacks, variables: vec![HashMap::new()], clips }
    }

    pub fn root(&mut self) -> Result<Rc<Stack>> {
        self.open(0, 0)
    }

    /// The stack and the prim that an arc of the stack `from` leads to, unless its file or its
    /// default prim is missing.
    pub fn follow(&mut self, from: &Rc<Stack>, arc: &Arc) -> Result<Option<(Rc<Stack>, String)>> {
        let stack = match &arc.asset {
            Some((layer, name)) => match self.locate(*layer, name.clone())? {
                Some(root) => self.open(root, from.variables)?,
                None => return Ok(None),
            },
            None => Rc::clone(from),
        };
        let uses_default = arc.prim.is_empty() && !arc.is_class;
        let prim = if uses_default { &stack.default_prim } else { &arc.prim }.clone();
        Ok((!prim.is_empty()).then_some((stack, prim)))
    }

    fn open(&mut self, root: usize, handed_down: usize) -> Result<Rc<Stack>> {
        if let Some(known) = self.stacks.get(&(root, handed_down)) {
            return Ok(Rc::clone(known));
        }
        let outline = self.outline(root)?;
        let variables = self.add_variables(&outline.variables, handed_down)?;
        let mut layers = Vec::new();
        self.list_layers(root, variables, &mut Vec::new(), &mut layers)?;
        let layer_count = layers.len() as u64;
        layers.sort_unstable();
        layers.dedup();
        let mut tree = Rc::default();
        for layer in layers {
            let outline = self.outline(layer)?;
            self.context.reserve((1 + outline.opinions.len() as u64) * BYTES_PER_OPINION)?;
            merge(&mut tree, layer, &outline, &self.variables[variables]);
        }
        let default_prim = prim_path(&outline.default_prim);
        let stack = Rc::new(Stack { root: tree, layer_count, default_prim, variables });
        self.stacks.insert((root, handed_down), Rc::clone(&stack));
        Ok(stack)
    }

    /// Adds a layer and all below it to `layers`. Like openusd, it walks a shared one each time.
    fn list_layers(
        &mut self,
        layer: usize,
        variables: usize,
        above: &mut Vec<usize>,
        layers: &mut Vec<usize>,
    ) -> Result<()> {
        if above.contains(&layer) {
            return Err(cycle("sublayers"));
        }
        layers.push(layer);
        check_limit(above.len() as u64, MOST_LEVELS, "levels of layers")?;
        check_limit(layers.len() as u64, MOST_SUBLAYERS, "sublayers, counting repeats,")?;
        above.push(layer);
        for name in &self.outline(layer)?.sublayers {
            self.context.progress.check()?;
            let Some(name) = expr::evaluate_string(name, &self.variables[variables]).value else {
                continue;
            };
            // openusd drops the dots from a sublayer's path, even where that changes its meaning.
            let parts: Vec<_> = name.split(is_separator).filter(|&part| part != ".").collect();
            if let Some(sublayer) = self.locate(layer, parts.join("/"))? {
                self.list_layers(sublayer, variables, above, layers)?;
            }
        }
        above.pop();
        Ok(())
    }

    fn locate(&mut self, referrer: usize, name: String) -> Result<Option<usize>> {
        // openusd would follow this to whichever layer gets the number.
        if number(&name).is_some() {
            return Err(Error::unsupported(format!("the layer name {name} is reserved")));
        }
        let look_up = |(_, name): &(usize, String)| self.assets.locate(referrer, name).ok();
        Ok(*self.located.entry((referrer, name)).or_insert_with_key(look_up))
    }

    fn outline(&mut self, layer: usize) -> Result<Rc<Outline>> {
        if let Some(known) = self.outlines.get(&layer) {
            return Ok(Rc::clone(known));
        }
        let outline = Rc::new(match self.assets.preview(layer) {
            Ok(bytes) => Outline::read(bytes, &mut self.clips, self.context)?,
            Err(error) if matches!(error.kind(), ErrorKind::Limit | ErrorKind::Cancelled) => {
                return Err(error);
            }
            // openusd will meet the same error, and report it if the layer matters.
            Err(_) => Outline::default(),
        });
        self.outlines.insert(layer, Rc::clone(&outline));
        Ok(outline)
    }

    /// The variables that a referrer hands down win over a stack's own.
    fn add_variables(&mut self, own: &Variables, handed_down: usize) -> Result<usize> {
        let stronger = &self.variables[handed_down];
        if own.keys().all(|name| stronger.contains_key(name)) {
            return Ok(handed_down);
        }
        let mut all = own.clone();
        expr::compose_over(&mut all, stronger);
        self.context.reserve(all.len() as u64 * BYTES_PER_OPINION)?;
        all.keys().try_for_each(|name| check_variable(name, &all, 1, &mut 0))?;
        self.variables.push(all);
        Ok(self.variables.len() - 1)
    }
}

/// A variable may be an expression of others, which are evaluated anew at each mention.
fn check_variable(name: &str, all: &Variables, level: u64, bytes: &mut u64) -> Result<()> {
    let Some(Value::String(text)) = all.get(name) else { return Ok(()) };
    *bytes += text.len() as u64;
    check_limit(level, MOST_VARIABLE_LEVELS, "levels of expression variables")?;
    check_limit(*bytes, MOST_VARIABLE_BYTES, "bytes in an expression variable")?;
    let mentions = text.split("${").skip(1).filter(|_| expr::is_expression(text));
    (mentions.filter_map(|rest| rest.split_once('}')))
        .try_for_each(|(name, _)| check_variable(name, all, level + 1, bytes))
}

fn merge(tree: &mut Rc<Spec>, layer: usize, outline: &Outline, variables: &Variables) {
    fn entry<'m>(specs: &'m mut BTreeMap<String, Rc<Spec>>, name: &str) -> &'m mut Spec {
        Rc::make_mut(specs.entry(name.to_owned()).or_default())
    }
    let evaluate = |text| expr::evaluate_string(text, variables).value;
    for (path, opinion) in &outline.opinions {
        let spec = path.components().fold(Rc::make_mut(tree), |spec, step| match step {
            PathComponent::Prim(name) => entry(&mut spec.children, name),
            PathComponent::Variant { set, selection } => {
                entry(&mut entry(&mut spec.variant_sets, set).children, selection)
            }
        });
        match opinion {
            Opinion::Reference { asset, prim } if !prim.contains_prim_variant_selection() => {
                spec.arcs.extend(evaluate(asset).map(|name| Arc {
                    is_class: false,
                    asset: (!name.is_empty()).then_some((layer, name)),
                    prim: prim_path(prim.as_str()),
                }));
            }
            Opinion::Class(class) if !class.is_prim_variant_selection_path() => {
                let prim = prim_path(class.strip_all_variant_selections().as_str());
                spec.arcs.push(Arc { is_class: true, asset: None, prim });
            }
            // USD allows no arc to a variant.
            Opinion::Reference { .. } | Opinion::Class(_) => {}
            Opinion::Instanceable => spec.is_instanceable = true,
            Opinion::VariantSet(set) => _ = entry(&mut spec.variant_sets, set),
            Opinion::Selection { set, choice } => {
                spec.selections.extend(evaluate(choice).map(|choice| (set.clone(), choice)));
            }
        }
    }
}
