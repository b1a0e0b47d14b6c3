//! What deforms a mesh: skeletons, blend shapes, and points that are sampled in time.

use std::collections::HashMap;

use glam::{DAffine3, DQuat, DVec3};
use openusd::sdf::Path;
use openusd::usd::Prim;

use super::Reader;
use super::mesh::Site;
use super::prims::Scope;
use super::stage::Numbers;
use crate::Result;
use crate::load::soup::Soup;
use crate::scene::{Node, Property, Transform, finite};

pub(super) struct Skeleton {
    /// By its path, each joint's node and inverse bind matrix.
    joints: HashMap<String, (usize, DAffine3)>,
    animation: Option<Path>,
}

/// A mesh that waits for its skeleton, which may come later in the file.
pub(super) struct Skinned {
    skeleton: Path,
    joints: Vec<String>,
    bind: DAffine3,
    /// The name of each morph target's weight.
    shapes: Vec<String>,
}

impl Reader<'_> {
    pub(super) fn add_skeleton(&mut self, prim: &Prim, node: usize, scope: &Scope) -> Result<()> {
        let stage = self.stage;
        let [binds, rests] =
            ["bindTransforms", "restTransforms"].map(|name| stage.numbers(prim, name));
        let mut joints = HashMap::<_, (usize, DAffine3)>::new();
        for (index, name) in stage.tokens(prim, "joints").into_iter().enumerate() {
            let above = name.rmatch_indices('/').find_map(|(end, _)| joints.get(&name[..end]));
            let (parent, into_parent) = above.copied().unwrap_or((node, DAffine3::IDENTITY));
            let bind = binds.matrix(index).unwrap_or_default();
            let transform = Transform::Matrix(rests.matrix(index).unwrap_or(into_parent * bind));
            let joint = Node { parent: Some(parent), transform, ..Node::default() };
            joints.insert(name, (self.assembly.add_node(joint)?, bind.inverse()));
        }
        let skeleton = Skeleton { joints, animation: scope.animation.clone() };
        if let Some(animation) = &skeleton.animation {
            self.move_joints(&stage.prim(animation), &skeleton)?;
        }
        self.skeletons.insert(prim.path().clone(), skeleton);
        Ok(())
    }

    fn move_joints(&mut self, animation: &Prim, skeleton: &Skeleton) -> Result<()> {
        let stage = self.stage;
        let signals = ["scales", "rotations", "translations"].map(|it| stage.signal(animation, it));
        let pose = |time| signals.each_ref().map(|signal| stage.numbers_at(signal, time));
        let times = stage.times(signals.iter(), false);
        let (start, poses) = (pose(None), times.iter().map(|&t| pose(Some(t))).collect::<Vec<_>>());
        for (index, name) in stage.tokens(animation, "joints").iter().enumerate() {
            let Some(&(node, _)) = skeleton.joints.get(name) else { continue };
            let matrix = |[scales, rotations, translations]: &[Numbers; 3]| {
                let scale = scales.vector(index).unwrap_or(DVec3::ONE);
                let rotation = rotations.rotation(index).unwrap_or(DQuat::IDENTITY);
                Some(DAffine3::from_scale_rotation_translation(
                    scale,
                    rotation,
                    translations.vector(index)?,
                ))
            };
            let Some(first) = matrix(&start) else { continue };
            self.assembly.scene.nodes[node].transform = Transform::Matrix(first);
            let mut poses = poses.iter();
            self.tracks.sample_transform(node, &times, self.context, |_| {
                poses.next().and_then(matrix).unwrap_or(first)
            })?;
        }
        Ok(())
    }

    /// Gives a soup the weights and blend shapes of its prim, if that is bound to a skeleton.
    pub(super) fn skin(
        &self,
        prim: &Prim,
        scope: &Scope,
        soup: &mut Soup,
    ) -> Result<Option<Skinned>> {
        let (stage, Some(skeleton)) = (self.stage, scope.skeleton.clone()) else { return Ok(None) };
        let [indices, weights, bind] = ["jointIndices", "jointWeights", "geomBindTransform"]
            .map(|name| self.inherited_primvar(prim, &format!("skel:{name}"), scope));
        let mut joints = Vec::new();
        if indices.values.len() > 0 {
            joints = stage.tokens(prim, "skel:joints");
            if joints.is_empty() {
                joints = stage.tokens(&stage.prim(&skeleton), "joints");
            }
            let size = stage.metadata(&prim.attribute("primvars:skel:jointIndices"), "elementSize");
            let size = size.as_ref().and_then(Numbers::of).and_then(|size| size.index(0));
            let size = if indices.is_varying() { size.unwrap_or(1) } else { indices.values.len() };
            let size = size.min(indices.values.len());
            self.context.reserve((size as u64).saturating_mul(soup.positions.len() as u64))?;
            let (indices, weights) = (&indices, &weights);
            soup.set_influences(joints.len(), self.context, |point| {
                let site = Site { point, ..Site::default() };
                (0..size).map_while(move |place| {
                    let at = |element: usize| element.checked_mul(size)?.checked_add(place);
                    let joint = indices.values.index(at(indices.element(site)?)?)?;
                    Some((joint, weights.values.scalar(at(weights.element(site)?)?)?))
                })
            })?;
        }
        let mut shapes = stage.tokens(prim, "skel:blendShapes");
        let targets = stage.targets(prim, "skel:blendShapeTargets");
        shapes.truncate(targets.len());
        for target in targets.iter().take(shapes.len()).map(|path| stage.prim(path)) {
            let [offsets, points] =
                ["offsets", "pointIndices"].map(|it| stage.numbers(&target, it));
            let point = |at| points.index(at).unwrap_or(at);
            let offsets = offsets.vectors().enumerate().map(|(at, offset)| (point(at), offset));
            soup.add_morph_target(offsets, self.context)?;
        }
        let bind = bind.values.matrix(0).unwrap_or_default();
        let is_deformed = !joints.is_empty() || !shapes.is_empty();
        Ok(is_deformed.then_some(Skinned { skeleton, joints, bind, shapes }))
    }

    pub(super) fn bind(&mut self, node: usize, skinned: &Skinned) -> Result<()> {
        let stage = self.stage;
        let Some(skeleton) = self.skeletons.get(&skinned.skeleton) else {
            self.context.warn("a mesh stays still: its skeleton is missing");
            return Ok(());
        };
        if !skinned.joints.is_empty() {
            let joint =
                |name| skeleton.joints.get(name).map(|&(joint, bind)| (joint, bind * skinned.bind));
            let joints =
                skinned.joints.iter().map(|name| joint(name).unwrap_or((node, DAffine3::IDENTITY)));
            self.assembly.bind(node, joints.collect())?;
        }
        let animation = skeleton.animation.as_ref().filter(|_| !skinned.shapes.is_empty());
        let Some(animation) = animation.map(|path| stage.prim(path)) else { return Ok(()) };
        let places: HashMap<_, _> =
            stage.tokens(&animation, "blendShapes").into_iter().zip(0..).collect();
        let signal = stage.signal(&animation, "blendShapeWeights");
        let weights = |time| {
            let all = stage.numbers_at(&signal, time);
            let weight = |name| all.scalar(*places.get(name)?);
            skinned.shapes.iter().map(|name| finite(weight(name).unwrap_or(0.0) as f32)).collect()
        };
        self.assembly.scene.nodes[node].morph_weights = weights(None);
        let (times, width) = (stage.times([&signal].into_iter(), false), skinned.shapes.len());
        self.tracks.sample((node, Property::MorphWeights), &times, width, self.context, |t, out| {
            out.extend::<Vec<_>>(weights(Some(t)));
        })
    }

    /// Makes a morph target of each sample of a prim's points, and returns their times.
    pub(super) fn add_point_samples(&self, prim: &Prim, soup: &mut Soup) -> Result<Vec<f64>> {
        let signal = self.stage.signal(prim, "points");
        let times = self.stage.times([&signal].into_iter(), false);
        let rest = if times.is_empty() { Vec::new() } else { soup.positions.clone() };
        for &time in &times {
            let points = self.stage.numbers_at(&signal, Some(time));
            if points.len() != rest.len() {
                self.context.warn("a mesh whose number of points changes is drawn as it starts");
                return Ok(Vec::new());
            }
            let offsets = points.vectors().zip(&rest).map(|(to, from)| to - from);
            soup.add_morph_target(offsets.enumerate(), self.context)?;
        }
        Ok(times)
    }
}
