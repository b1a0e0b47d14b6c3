//! The visual scene: nodes, the nodes that they instance, and what hangs from them.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::rc::Rc;

use glam::{DAffine3, DMat3, DVec3};

use super::Reader;
use super::controller::Drawable;
use super::document::Element;
use super::source::{matrix, number, numbers, vector};
use crate::Result;
use crate::load::assembly::{light, spot};
use crate::load::limits::check_limit;
use crate::load::soup::quoted;
use crate::scene::{Lens, Light, LightKind, Node, Transform, Viewpoint};

/// One element of a node's transform stack.
#[derive(Clone)]
pub(super) struct Step<'a> {
    pub element: Element<'a>,
    pub numbers: Vec<f64>,
}

impl<'a> Step<'a> {
    pub fn all_of(node: Element<'a>) -> Vec<Self> {
        let is_step = |it: &Element| {
            matches!(it.name(), "matrix" | "translate" | "rotate" | "scale" | "lookat" | "skew")
        };
        let step = |element| Self { element, numbers: numbers(element) };
        node.children().filter(is_step).map(step).collect()
    }

    pub fn product(steps: &[Self]) -> DAffine3 {
        steps.iter().fold(DAffine3::IDENTITY, |product, step| product * step.matrix())
    }

    fn matrix(&self) -> DAffine3 {
        let at = |first| vector(self.numbers.get(first..).unwrap_or_default());
        match (self.element.name(), &self.numbers[..]) {
            ("matrix", numbers) => matrix(numbers),
            ("translate", _) => DAffine3::from_translation(at(0)),
            ("scale", [_, _, _, ..]) => DAffine3::from_scale(at(0)),
            ("rotate", [_, _, _, degrees, ..]) if at(0) != DVec3::ZERO => {
                DAffine3::from_axis_angle(at(0).normalize_or(DVec3::Z), degrees.to_radians())
            }
            ("lookat", _) => {
                let back = (at(0) - at(3)).normalize_or(DVec3::Z);
                let right = at(6).cross(back).normalize_or(back.any_orthonormal_vector());
                DAffine3::from_cols(right, back.cross(right), back, at(0))
            }
            // As in RenderMan: points slide along the second axis until the first has turned so far.
            ("skew", [degrees, ..]) => {
                let (turned, along) = (at(1).normalize_or_zero(), at(4).normalize_or_zero());
                let across = turned.reject_from_normalized(along).normalize_or_zero();
                let before = libm::atan2(turned.dot(along), turned.dot(across));
                let slope = libm::tan(before + degrees.to_radians()) - libm::tan(before);
                let [x, y, z] = across.to_array().map(|share| along * share * slope);
                DAffine3::from_mat3(DMat3::IDENTITY + DMat3::from_cols(x, y, z))
            }
            _ => DAffine3::IDENTITY,
        }
    }
}

/// A skin that waits for all the nodes to be there.
struct Unbound<'a> {
    node: usize,
    instance: Element<'a>,
    drawable: Rc<Drawable<'a>>,
}

impl<'a> Reader<'a> {
    pub(super) fn add_nodes(&mut self, scene: Element<'a>) -> Result<()> {
        let children = self.link_nodes(scene)?;
        let below = |element: Element, parent| {
            children[&element.index].iter().rev().map(move |&child| (child, parent))
        };
        let mut waiting: Vec<_> = below(scene, None).collect();
        let mut skins = Vec::new();
        while let Some((element, parent)) = waiting.pop() {
            self.context.reserve(element.children().count() as u64 * 16)?;
            let transform = Transform::Matrix(Step::product(&Step::all_of(element)));
            let name = element.label().to_owned();
            let node =
                self.assembly.add_node(Node { name, parent, transform, ..Node::default() })?;
            self.copies.entry(element.index).or_default().push(node);
            for attribute in ["sid", "id", "name"] {
                let named = element.get(attribute).map(|name| (attribute, name));
                named.into_iter().for_each(|key| self.named.entry(key).or_default().push(node));
            }
            for instance in element.children() {
                skins.extend(self.add_instance(instance, node)?);
            }
            waiting.extend(below(element, Some(node)));
        }
        skins.into_iter().try_for_each(|skin| self.bind(&skin))
    }

    /// The child nodes of each node, instanced ones included. A few nested instances can ask for
    /// billions, so they are counted before any is stored.
    fn link_nodes(&self, scene: Element<'a>) -> Result<HashMap<usize, Vec<Element<'a>>>> {
        let (mut children, mut totals) = (HashMap::<_, Vec<Element>>::new(), HashMap::new());
        let mut waiting = vec![(scene, false)];
        while let Some((element, is_leaving)) = waiting.pop() {
            self.context.progress.check()?;
            if is_leaving {
                let below: u64 = children[&element.index]
                    .iter()
                    .map(|it| totals[&it.index])
                    .fold(0, u64::saturating_add);
                let own = element
                    .children()
                    .filter(|it| matches!(it.name(), "instance_geometry" | "instance_controller"));
                let total = below.saturating_add(own.count().max(usize::from(below == 0)) as u64);
                check_limit(total, self.context.limits.instances, "instances")?;
                totals.insert(element.index, total);
            } else if let Entry::Vacant(unlinked) = children.entry(element.index) {
                let nodes = element.children().filter_map(|child| match child.name() {
                    "node" => Some(child),
                    "instance_node" => self.instanced(child, "node"),
                    _ => None,
                });
                let nodes: Vec<_> = nodes.collect();
                waiting.push((element, true));
                waiting.extend(nodes.iter().map(|&node| (node, false)));
                unlinked.insert(nodes);
            } else if !totals.contains_key(&element.index) {
                return Err(element.error("it is an instance inside itself"));
            }
        }
        Ok(children)
    }

    fn instanced(&self, instance: Element<'a>, kind: &str) -> Option<Element<'a>> {
        let target = instance.follow("url", kind);
        if target.is_none() {
            let url = quoted(instance.get("url").unwrap_or_default().as_bytes());
            self.context.warn(format_args!("the {kind} {url} is left out: it is not in this file"));
        }
        target
    }

    fn add_instance(&mut self, instance: Element<'a>, node: usize) -> Result<Option<Unbound<'a>>> {
        let kind = instance.name().strip_prefix("instance_");
        let kind = kind.filter(|it| matches!(*it, "geometry" | "controller" | "camera" | "light"));
        let Some(target) = kind.and_then(|kind| self.instanced(instance, kind)) else {
            return Ok(None);
        };
        let is_mesh = matches!(target.name(), "geometry" | "controller");
        self.context.reserve(if is_mesh { instance.size() } else { target.size() } as u64 * 16)?;
        let holder = &mut self.assembly.scene.nodes[node];
        match target.name() {
            "camera" => holder.camera = read_camera(target, &holder.name),
            "light" => holder.light = read_light(target),
            _ => {
                let Some(drawable) = self.drawable(instance, target)? else { return Ok(None) };
                let node = self.assembly.attach(node, &drawable.part, drawable.bind_shape)?;
                self.context.reserve(size_of_val(&drawable.weights[..]) as u64)?;
                self.assembly.scene.nodes[node].morph_weights = drawable.weights.clone();
                if let Some(id) = drawable.weights_id {
                    self.morphed.entry(id).or_default().push(node);
                }
                return Ok((!drawable.joints.is_empty()).then_some(Unbound {
                    node,
                    instance,
                    drawable,
                }));
            }
        }
        Ok(None)
    }

    /// Joints go by names that only need to differ within one skeleton. Nodes are in depth-first
    /// order, so the right one is the first of its name from the skeleton's root on.
    fn bind(&mut self, Unbound { node, instance, drawable }: &Unbound<'a>) -> Result<()> {
        let roots = instance.all("skeleton").filter_map(|root| root.find("node", root.text()));
        let root = roots.filter_map(|root| self.copies.get(&root.index)?.first()).min();
        let find = |name| {
            let same =
                ["sid", "id", "name"].iter().find_map(|&kind| self.named.get(&(kind, name)))?;
            same.get(same.partition_point(|node| Some(node) < root)).or(same.first()).copied()
        };
        let joints = drawable.joints.iter().map(|&(name, bind)| match find(name) {
            Some(joint) => (joint, bind),
            None => {
                self.context.warn("some joints of a skin are missing; their vertices stay still");
                (*node, drawable.bind_shape)
            }
        });
        self.assembly.bind(*node, joints.collect())
    }
}

fn read_camera(camera: Element, node_name: &str) -> Option<Viewpoint> {
    let optics = camera.descendant("technique_common")?;
    let value = |name| number(optics, name).filter(|value| value.is_normal() && *value > 0.0);
    let aspect = value("aspect_ratio").unwrap_or(1.0);
    let lens = if optics.child("orthographic").is_some() {
        Lens::Orthographic { height: 2.0 * value("ymag").or(value("xmag").map(|x| x / aspect))? }
    } else {
        let from_width = |x: f64| 2.0 * libm::atan(libm::tan(x.to_radians() / 2.0) / aspect);
        let fov = value("yfov").map(f64::to_radians).or(value("xfov").map(from_width));
        Lens::Perspective { fov: fov.filter(|&fov| fov > 0.0 && fov < std::f64::consts::PI)? }
    };
    let name = camera.get("name").unwrap_or(node_name).to_owned();
    Some(Viewpoint {
        name,
        eye: DVec3::ZERO,
        forward: DVec3::NEG_Z,
        up: DVec3::Y,
        lens,
        clip: None,
    })
}

/// Ambient light is left to the sky.
fn read_light(element: Element) -> Option<Light> {
    let source = element.child("technique_common")?.children().next()?;
    let cone = number(source, "falloff_angle").unwrap_or(180.0);
    let kind = match source.name() {
        "directional" => LightKind::Directional,
        "point" => LightKind::Point,
        "spot" => spot(0.8 * cone, cone),
        _ => return None,
    };
    Some(light(kind, vector(&numbers(source.child("color")?)).as_vec3()))
}
